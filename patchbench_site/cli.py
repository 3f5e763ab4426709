"""The `patchbench` command."""

import errno
import gc
import io
import os
import sys
from importlib.metadata import version
from typing import NoReturn

import django
from django.core.management import execute_from_command_line, get_commands, load_command_class
from django.db import DatabaseError

from grading.core.config import BadSetting, Config

ACCOUNT_COMMANDS = ("createsuperuser", "changepassword")
NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def main() -> None:
    arguments = sys.argv[1:]
    os.environ["DJANGO_SETTINGS_MODULE"] = "patchbench_site.settings"
    _buffer_output()
    try:
        try:
            _run(arguments)
        finally:
            # Left to the exit, a failure to write would be a traceback.
            if sys.stdout:
                sys.stdout.flush()
    except BadSetting as error:
        _fail(str(error))
    except DatabaseError as error:
        _fail(f"The database failed: {' '.join(str(error).split())}")
    except EOFError:
        _fail("The input ended before every question was answered. Nothing was changed.")
    except KeyboardInterrupt:
        sys.exit(130)
    except BrokenPipeError:
        # The reader, such as `head`, has seen enough.
        _drop_output()
    except OSError as error:
        if error.errno not in NO_ROOM:
            raise
        _drop_output()
        what = error.filename or "all of the output"
        _fail(f"Could not write {what}: {error.strerror}. Make room, and run the command again.")


def _buffer_output() -> None:
    """Under PYTHONUNBUFFERED, a write of which only a part fits on the disk would pass for whole."""
    if isinstance(raw := getattr(sys.stdout, "buffer", None), io.RawIOBase):
        sys.stdout = io.TextIOWrapper(
            io.BufferedWriter(raw), sys.stdout.encoding, sys.stdout.errors, line_buffering=True
        )


def _drop_output() -> None:
    """Or Python would complain again as it flushes at exit."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)


def _run(arguments: list[str]) -> None:
    if arguments == ["--version"]:
        print(version("patchbench"))
        return
    if arguments[:1] == ["serve"] and "--demo" in arguments:
        # Settings are read once, so the demo's home has to be chosen before Django starts.
        os.environ["PATCHBENCH_HOME"] = str(Config.from_environment().home / "demo")
        os.environ.pop("DATABASE_URL", None)
        os.environ.pop("REDIS_URL", None)
    if arguments[:1] == ["exec"]:
        # An agent calls it at every step, and loading the apps would take longer than all the rest.
        load_command_class("curation", "exec").run_from_argv(["patchbench", *arguments])
        return
    _set_up_django()
    if arguments in ([], ["help"], ["--help"], ["-h"]):
        print(_overview())
        return
    if arguments[0] not in (*get_commands(), "help", "version"):
        print(f"{_overview()}\n\npatchbench: There is no command {arguments[0]!r}.", file=sys.stderr)
        sys.exit(2)
    if arguments[0] in ACCOUNT_COMMANDS:
        from curation.db.connection import prepare_database

        _require_answers(arguments)
        prepare_database()
    execute_from_command_line(["patchbench", *arguments])


def _set_up_django() -> None:
    """What the imports make lives until the exit, so looking for garbage in it only costs time."""
    gc.disable()
    django.setup()
    gc.freeze()
    gc.enable()


def _require_answers(arguments: list[str]) -> None:
    """With no terminal to ask at, Django's createsuperuser would create nobody and exit 0."""
    if arguments[0] != "createsuperuser" or {"-h", "--help"} & set(arguments) or sys.stdin.isatty():
        return
    parser = load_command_class("django.contrib.auth", arguments[0]).create_parser("patchbench", arguments[0])
    if parser.parse_known_args(arguments[1:])[0].interactive:
        _fail(
            "Nobody was created: createsuperuser needs a terminal to ask at. In a script, set "
            "DJANGO_SUPERUSER_PASSWORD and add: --noinput --username NAME --email ''"
        )


def _overview() -> str:
    ours = sorted(name for name, app in get_commands().items() if app == "curation")
    lines = [
        f"  {name:<16} {load_command_class(get_commands()[name], name).help}"
        for name in (*ours, *ACCOUNT_COMMANDS)
    ]
    return "\n".join(["usage: patchbench COMMAND [--help]", "", *lines])


def _fail(cause: str) -> NoReturn:
    sys.exit(f"patchbench: {cause}")
