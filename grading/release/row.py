"""A row as a release holds it: plain values, which can travel to a worker that shares no disk."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field

from grading.core.results import Environment, Wider
from grading.core.task import Language, SourceFile, Task
from grading.workspace.git.tree import Tree


@dataclass(frozen=True)
class ShownFile:
    """A context file. `ranges` are the lines of the real file that it keeps: from 1, both ends included."""

    path: str
    content: str
    ranges: tuple[tuple[int, int], ...] = ()
    total_lines: int = 0


@dataclass(frozen=True, kw_only=True)
class PublicRow:
    """What a prompt is made from. It comes from tasks.jsonl alone."""

    id: str
    language: Language
    source: str
    repo: str
    base_commit: str
    issue_text: str
    context_files: tuple[SourceFile, ...]
    test_files: tuple[SourceFile, ...]


@dataclass(frozen=True, kw_only=True)
class ReleasedRow:
    # tasks.jsonl
    id: str
    language: Language
    source: str = "real"
    origin: str = ""
    repo: str
    base_commit: str
    issue_text: str = ""
    context_files: tuple[ShownFile, ...] = ()
    buggy_files: tuple[str, ...] = ()
    test_files: tuple[SourceFile, ...] = ()
    test_cmds: tuple[str, ...] = ()
    # gold.jsonl
    env_setup_cmds: tuple[str, ...] = ()
    fail_to_pass: tuple[str, ...]
    pass_to_pass: tuple[str, ...] = ()
    gold_patch: str
    # provenance.jsonl
    upstream_id: str = ""
    # Such as 2025-03-21T08:23:31Z. Empty if the release gives the row no date.
    created_at: str = ""
    test_patch: str = ""
    bug_patch: str = ""
    environment: Environment = field(default_factory=Environment)
    # Empty in a release that does not store them, where the rules find them from the patches.
    targets: tuple[str, ...] = ()
    passed_untouched: tuple[str, ...] = ()
    hangs: bool = False
    wider: Wider = field(default_factory=Wider)

    @property
    def own_pass_to_pass(self) -> tuple[str, ...]:
        added = set(self.wider.tests)
        return tuple(name for name in self.pass_to_pass if name not in added)

    @property
    def task(self) -> Task:
        """Without what widening added, so that it leads to the row's own targets."""
        return Task(
            self.language,
            self.repo,
            self.base_commit,
            self.gold_patch,
            self.test_patch,
            bug_patch=self.bug_patch,
            fail_to_pass=self.fail_to_pass,
            pass_to_pass=self.own_pass_to_pass,
            command_hints=tuple(line for line in self.test_cmds if line not in self.wider.commands),
        )

    def as_published(self, buggy: Tree) -> Tree:
        """The test patch brings deletions and binary files, but its text is from before any redaction."""
        return buggy.with_files(file for file in self.test_files if buggy.text(file.path) != file.content)


class RowIds:
    """Finds a row by our id or by upstream's, whose letter case differs between copies of a dataset."""

    def __init__(self, upstream_ids: Mapping[str, str]) -> None:
        """`upstream_ids` is keyed by our id, in the release's order."""
        self.ours = tuple(upstream_ids)
        uses = Counter(theirs.casefold() for theirs in upstream_ids.values())
        # An upstream id that two rows share names neither.
        self._rows = {
            theirs.casefold(): ours for ours, theirs in upstream_ids.items() if uses[theirs.casefold()] == 1
        } | {ours.casefold(): ours for ours in upstream_ids}

    def find(self, given: str) -> str | None:
        return self._rows.get(given.casefold()) if given else None
