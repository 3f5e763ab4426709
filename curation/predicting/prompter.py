"""Chooses what a row's prompt shows."""

from dataclasses import dataclass
from functools import cached_property

from curation.predicting.prompt import Message, write_prompt
from curation.predicting.retrieval import retrieve
from grading.core.config import Config
from grading.core.errors import RowError
from grading.core.log import Log
from grading.core.task import SourceFile
from grading.patches import PatchError
from grading.release.folder import PublicRelease, ReleaseError, ReleaseFolder, open_release
from grading.release.row import PublicRow
from grading.workspace.git.store import GitFailed
from grading.workspace.git.tree import open_tree

SLICE, BM25 = "slice", "bm25"
# About 13,000 tokens.
BM25_CHARACTERS = 52_000


class NoPrompt(Exception):
    """This row's prompt cannot be made, though the others' may."""


@dataclass(frozen=True)
class PromptOptions:
    hide_tests: bool = False
    context: str = SLICE
    bm25_characters: int = BM25_CHARACTERS


class Prompter:
    def __init__(self, release: PublicRelease, options: PromptOptions, config: Config) -> None:
        self._release, self._options, self._config = release, options, config

    def messages(self, row_id: str) -> list[Message]:
        row, is_slice = self._release.row(row_id), self._options.context == SLICE
        code = row.context_files if is_slice else self._retrieved(row)
        return write_prompt(row, code, () if self._options.hide_tests else row.test_files, has_gaps=is_slice)

    def _retrieved(self, row: PublicRow) -> list[SourceFile]:
        # A synthetic row's commit holds the fixed code, which a model must not be shown.
        bug = "" if row.source == "real" else self._whole_release.row(row.id).bug_patch
        try:
            base = open_tree(row.repo, row.base_commit, self._config, Log())
            tree = base.patched(bug) if bug else base
            return retrieve(tree, row.language, row.issue_text, self._options.bm25_characters)
        except (RowError, PatchError, GitFailed) as error:
            raise NoPrompt(str(error)) from error

    @cached_property
    def _whole_release(self) -> ReleaseFolder:
        try:
            return open_release(self._release.folder)
        except ReleaseError as error:
            raise NoPrompt(f"Retrieval needs a synthetic row's bug, which is private. {error}") from error
