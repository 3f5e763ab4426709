"""Loading mini-swe-agent. None of the parts that we use imports litellm, which calls home as it loads."""

import os
from functools import cache
from importlib import import_module
from tempfile import TemporaryDirectory
from threading import Lock

from curation.errors import Refused

NAME = "mini-swe-agent"
_loading = Lock()


@cache
def load_agent() -> str:
    """Gives its name and version. Raises Refused if it is not installed."""
    # On import it prints a banner, makes a folder of settings, and takes variables from there.
    with _loading, TemporaryDirectory() as empty:
        quiet = {"MSWEA_SILENT_STARTUP": "1", "MSWEA_GLOBAL_CONFIG_DIR": empty}
        before = {name: os.environ[name] for name in quiet if name in os.environ}
        os.environ.update(quiet)
        try:
            version = import_module("minisweagent").__version__
            import_module("minisweagent.models.utils.actions_text")
        except ImportError as error:
            raise Refused(
                f"Cannot load {NAME}: {error}. Install PatchBench with its `agent` extra: "
                "in its folder, run `pip install '.[agent]'`."
            ) from error
        finally:
            for name in quiet:
                del os.environ[name]
            os.environ.update(before)
    return f"{NAME} {version}"
