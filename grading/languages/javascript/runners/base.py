"""What runners have in common: how a project calls one, and how its options are read."""

import posixpath
import re
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import ClassVar

from grading.languages.common.paths import join_path
from grading.languages.javascript.events import ReportEvent, read_events
from grading.workspace.git.tree import Tree

ASSETS = Path(__file__).resolve().parent.parent / "assets"
_QUOTED = re.compile(r"""["'`]([^"'`\n]*\*[^"'`\n]*)["'`]""")


@dataclass(frozen=True)
class Call:
    """One way in which a project starts a runner."""

    runner: "Runner"
    folder: str
    program: tuple[str, ...]
    options: tuple[str, ...] = ()
    # The files, folders and globs that it names.
    patterns: tuple[str, ...] = ()
    env: Mapping[str, str] = field(default_factory=dict, hash=False)
    # The innermost script that holds it.
    script: str = field(default="", compare=False)

    def without(self, name: str) -> "Call":
        """Less every use of an option that takes a value."""
        pairs = zip(("", *self.options), self.options, strict=False)
        kept = (word for before, word in pairs if name not in (before, word.partition("=")[0]))
        return replace(self, options=tuple(kept))

    def option(self, *names: str) -> str | None:
        for word, following in zip(self.options, (*self.options[1:], ""), strict=False):
            name, has_value, value = word.partition("=")
            if name in names:
                return value if has_value else following
        return None


class Runner(ABC):
    name: ClassVar[str]
    # The commands that start it, the usual one first.
    programs: ClassVar[tuple[tuple[str, ...], ...]]
    # Modules whose import shows that a file is written for it.
    modules: ClassVar[tuple[str, ...]] = ()
    config_files: ClassVar[tuple[str, ...]] = ()
    default_patterns: ClassVar[tuple[str, ...]] = ()
    # Options that take a value, and those that would watch, stop early, measure or report in another way.
    valued: ClassVar[re.Pattern[str]]
    unwanted: ClassVar[re.Pattern[str]]
    # It passes over files that its configuration does not cover, so another call may have to take them.
    selective: ClassVar[bool] = False
    # What it prints when its configuration does not load, as may be in one folder and not in another.
    startup_errors: ClassVar[tuple[str, ...]] = ()
    one_file_a_start: ClassVar[bool] = False
    needs_browser: ClassVar[bool] = False
    # Its reporter tells of each test's start, and can leave out those that are settled.
    resumes: ClassVar[bool] = False
    # It can be made to note whose turn it is, to find the test that hangs.
    notes_turns: ClassVar[bool] = True
    # It takes a file from the others only on clear signs, since releases rely on the choice made without it.
    defers: ClassVar[bool] = False
    # It needs the whole product built and served, so it is left out where another runner has a file to run.
    is_last_resort: ClassVar[bool] = False
    # The registry has it under its name.
    is_a_package: ClassVar[bool] = True

    def call(self, folder: str, program: Sequence[str], words: Sequence[str], env: Mapping[str, str]) -> Call:
        options: list[str] = []
        patterns: list[str] = []
        rest = [word for word in words if word != "--"]
        while rest:
            taken = [rest.pop(0)]
            if rest and not rest[0].startswith("-") and self._takes(taken[0], rest[0]):
                taken.append(rest.pop(0))
            if not taken[0].startswith("-"):
                patterns += taken
            elif not self.unwanted.fullmatch(taken[0].partition("=")[0]) and "$" not in "".join(taken):
                options += taken
        return Call(self, folder, tuple(program), tuple(options), tuple(patterns), env)

    def _takes(self, option: str, word: str) -> bool:
        if not option.startswith("-") or "=" in option:
            return False
        return bool(self.valued.fullmatch(option) or re.fullmatch(r"true|false|\d+\w{0,2}%?", word))

    def config_file(self, call: Call, tree: Tree) -> str | None:
        names = [named] if (named := call.option("--config", "--opts")) else self.config_files
        return next((path for name in names if tree.blob_id(path := join_path(call.folder, name))), None)

    def patterns(self, call: Call, tree: Tree) -> list[str]:
        """From the repository's root: those of the command, or else its configuration's globs."""
        config = self.config_file(call, tree)
        quoted = _QUOTED.findall(tree.text(config) or "") if config else []
        stated = call.patterns or [pattern.removeprefix("<rootDir>/") for pattern in quoted]
        return [join_path(call.folder, pattern) for pattern in stated or self.default_patterns]

    def environment(self, call: Call) -> dict[str, str]:
        return dict(call.env)

    @abstractmethod
    def arguments(self, call: Call, files: Sequence[str], tree: Tree, major: int) -> list[str]:
        """The public command. Files are relative to the call's folder; `major` is the runner's version."""

    @abstractmethod
    def reporting(self, call: Call, arguments: list[str], report: Path) -> list[str]:
        """The same command, made to write a report."""

    def noting_turns(self, arguments: list[str], report: Path) -> list[str]:
        """The reporting command, made to load `turns.cjs` beside the tests."""
        return arguments

    def plan(self, call: Call, files: Sequence[str], tree: Tree, root: Path) -> dict[str, object]:
        """What else its reporter has to know."""
        return {}

    def events(self, report: bytes, output: str) -> list[ReportEvent]:
        """An event that names no file is about the only one that was run."""
        return read_events(report)


def reporters_beside(report: Path) -> Path:
    """Under this name, the hooks with which projects compile what they load leave our reporters alone."""
    return report.parent / "node_modules"


def program_name(word: str) -> str:
    """`jest` for `./node_modules/jest/bin/jest.js`, too."""
    return re.sub(r"\.[cm]?js$", "", posixpath.basename(word)).lstrip("_") if "node_modules" in word else word
