"""Taking out of a log what is this installation's own, before it goes to another server."""

import os
import re

from grading.languages.common.causes import without_cache, without_colour
from grading.workspace.sandbox.output import hide_credentials

MASK = "***"
SHORTEST_SECRET = 8
_SECRET_NAME = re.compile(r"(?i)token|secret|passw|credential|auth|key")
_STATED = re.compile(
    r"(?i)((?:token|secret|passw(?:or)?d|_auth|api[_-]?key)[\"']? ?=|authorization[\"']?:|<password>"
    r"|(?:secret|password|[\w-]token|api[_-]?key)[\"']?:) ?(?:(?:bearer|basic|token) )?[^\s<]+"
)
_ADDRESS = re.compile(r"\b[a-z][a-z+]{1,20}://(?:[^/\s'\"]*@)?([^/\s'\"<>)]*)([^\s'\"<>)]*)")
_PUBLIC_HOST = re.compile(
    r"([\w-]+\.)*(github\.com|githubusercontent\.com|gitlab\.com|pypi\.org|pythonhosted\.org|npmjs\.org"
    r"|yarnpkg\.com|crates\.io|golang\.org|apache\.org|gradle\.org)"
)
_PACKAGE_FILE = re.compile(r"[^/]+\.(whl|gz|tgz|zip|jar|pom|crate|conda|bz2)$")
_ACCOUNT = re.compile(r"(?<![\w.])/(?:home|Users)/[^/\s'\":]+")
_PATH = re.compile(r"(?:(?<![\w.~\u2026/<@*-])|(?<=\s-[IL]))(?:/[^\s/'\":,;()<>]+)+(/[^\s/'\":,;()<>]+)")


def without_secrets(text: str) -> str:
    """For any text: the passwords in addresses, and the values of our variables that are named as secrets."""
    values = (value for name, value in os.environ.items() if _SECRET_NAME.search(name))
    for value in sorted(values, key=len, reverse=True):
        text = text.replace(value, MASK) if len(value) >= SHORTEST_SECRET else text
    return hide_credentials(text)


def without_our_own(output: str) -> str:
    """For what commands printed here. It goes by form, since another host's worker may have run them."""
    text = _STATED.sub(rf"\1{MASK}", without_secrets(without_colour(output)))
    text = _ADDRESS.sub(_shown_address, without_cache(text))
    return _PATH.sub("\u2026\\1", _ACCOUNT.sub("\u2026", text))


def _shown_address(found: re.Match[str]) -> str:
    """A mirror may have its token anywhere in its address."""
    host, path = found[1], re.split(r"[?#]", found[2])[0]
    if _PUBLIC_HOST.fullmatch(host):
        return f"https://{host}{path}"
    file = _PACKAGE_FILE.search(path)
    return f"[an address]{f' for {file[0]}' if file else ''}"
