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


def messages_for(row: PublicRow, bug_patch: str, options: PromptOptions, config: Config) -> list[Message]:
    """Only retrieval needs `bug_patch`. Raises NoPrompt."""
    is_slice = options.context == SLICE
    code = row.context_files if is_slice else _retrieved(row, bug_patch, options.bm25_characters, config)
    return write_prompt(row, code, () if options.hide_tests else row.test_files, has_gaps=is_slice)


def _retrieved(row: PublicRow, bug_patch: str, characters: int, config: Config) -> list[SourceFile]:
    try:
        base = open_tree(row.repo, row.base_commit, config, Log())
        # A synthetic row's commit holds the fixed code, which a model must not be shown.
        tree = base.patched(bug_patch) if bug_patch else base
        return retrieve(tree, row.language, row.issue_text, characters)
    except (RowError, PatchError, GitFailed) as error:
        raise NoPrompt(str(error)) from error


class Prompter:
    """The prompts of a release folder. Its private files are opened only for a prompt that needs them."""

    def __init__(self, release: PublicRelease, options: PromptOptions, config: Config) -> None:
        self._release, self._options, self._config = release, options, config

    def messages(self, row_id: str) -> list[Message]:
        row = self._release.row(row_id)
        needs_bug = self._options.context != SLICE and row.source != "real"
        bug_patch = self._whole_release.row(row.id).bug_patch if needs_bug else ""
        return messages_for(row, bug_patch, self._options, self._config)

    @cached_property
    def _whole_release(self) -> ReleaseFolder:
        try:
            return open_release(self._release.folder)
        except ReleaseError as error:
            raise NoPrompt(f"Retrieval needs a synthetic row's bug, which is private. {error}") from error
