"""When commits were made, as far as this machine can tell without fetching."""

from collections.abc import Iterable

from grading.core.config import Config
from grading.core.dates import DatedBy, RowDate, row_date
from grading.core.errors import RowError
from grading.workspace.git.mirrors import copy_at_hand
from grading.workspace.git.store import GitFailed, Store


def dates_at_hand(repo: str, commits: Iterable[str], config: Config) -> dict[str, RowDate]:
    """`commits` are full ids. Those that are not here, or whose date is absurd, are left out."""
    wanted = "".join(f"{commit}\n" for commit in commits if commit.isalnum())
    try:
        if not (wanted and (folder := copy_at_hand(repo, config))):
            return {}
        listed = Store(folder, GIT_NO_LAZY_FETCH="1", GIT_ALLOW_PROTOCOL="").git(
            "rev-list", "--no-walk", "--timestamp", "--ignore-missing", "--stdin", stdin=wanted.encode()
        )
    except (RowError, GitFailed, OSError):
        return {}
    pairs = (line.split() for line in listed.splitlines())
    return {commit: found for seconds, commit in pairs if (found := row_date(seconds, DatedBy.COMMIT))}
