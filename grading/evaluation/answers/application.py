"""Tries an answer on each view of the code that it may have been written against, likeliest first."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import partial

from grading.core import limits
from grading.core.task import SourceFile
from grading.evaluation.answers.blocks import Block, apply_blocks, has_blocks, read_blocks
from grading.evaluation.answers.envelopes import has_envelope, read_envelopes
from grading.evaluation.answers.fences import fenced_diff
from grading.evaluation.answers.links import check_parents, check_writable, stray_links
from grading.evaluation.answers.litter import Litter, LitterKind, sweep
from grading.evaluation.answers.placement import Placement, place
from grading.evaluation.answers.views import View, views_of
from grading.patches import PatchError
from grading.patches.model import NotADiff
from grading.patches.sections import Section, render
from grading.patches.split import split_patch
from grading.release.row import ShownFile
from grading.workspace.git.tree import Tree

_COUNTS = re.compile(r"^@@ -\d+(?:,(\d+))? \+\d+(?:,(\d+))? @@", re.MULTILINE)
# A view, and what makes the answer's edits in it: it gives the edited view and what was mended.
_Try = tuple[View, Callable[[], tuple[Tree, tuple[str, ...]]]]


class Form(StrEnum):
    DIFF = "diff"
    FENCED_DIFF = "fenced diff"
    BLOCKS = "SEARCH/REPLACE blocks"
    ENVELOPE = "OpenAI's apply_patch format"


@dataclass(frozen=True)
class AppliedAnswer:
    tree: Tree
    # The state that the answer was written against; `base.changed_paths(tree)` is the model's own work.
    base: Tree
    form: Form
    against_slice: bool
    on_tests: bool
    repairs: tuple[str, ...]
    litter: tuple[Litter, ...] = ()

    @property
    def how(self) -> str:
        where = ", against the slice" * self.against_slice + ", on top of the row's tests" * self.on_tests
        return " ".join((f"{self.form[0].upper()}{self.form[1:]}{where}.", *self.repairs))


def apply_answer(
    untouched: Tree,
    answer: str,
    context: Iterable[ShownFile] = (),
    with_tests: Tree | None = None,
    fixed: Tree | None = None,
) -> AppliedAnswer:
    """Apply all of the answer but its litter to the buggy state, without or with the row's tests.

    Raises PatchError. `fixed` only tells which paths are the project's own.
    """
    answer, form = answer.removeprefix("\ufeff"), Form.DIFF
    litter: tuple[Litter, ...] = ()
    if has_envelope(answer):
        form = Form.ENVELOPE
    elif has_blocks(answer):
        form = Form.BLOCKS
    else:
        if diff := fenced_diff(answer):
            answer, form = diff, Form.FENCED_DIFF
        answer, litter = sweep(answer, [tree for tree in (untouched, with_tests, fixed) if tree])
    if len(answer) > limits.PATCH.most:
        raise PatchError(limits.PATCH.refusal("The answer"))
    if litter and not answer.strip():
        return AppliedAnswer(untouched, untouched, form, False, False, (), litter)
    trees = [untouched, with_tests] if with_tests and with_tests.id != untouched.id else [untouched]
    tries = {Form.BLOCKS: _block_tries, Form.ENVELOPE: _envelope_tries}.get(form, _diff_tries)(
        answer, trees, context
    )
    failures = []
    for view, edit in tries:
        try:
            tree, repairs = edit()
        except PatchError as failure:
            failures.append(failure)
            continue
        if tree.id == view.base.id:
            raise PatchError("The patch changes nothing.")
        links = stray_links(view.base, tree)
        tree = tree.with_paths_of(view.base, links)
        litter += tuple(Litter(path, LitterKind.LINK) for path in links)
        return AppliedAnswer(tree, view.base, form, view.sliced, view.base is not untouched, repairs, litter)
    raise failures[0]


def _diff_tries(diff: str, trees: Sequence[Tree], context: Iterable[ShownFile]) -> list[_Try]:
    try:
        sections = split_patch(diff, unnumbered=True)
    except NotADiff:
        raise PatchError(
            "The answer holds no edit: no SEARCH/REPLACE block, and no diff of a file."
        ) from None
    notes: tuple[str, ...] = ()
    if any(section.is_unnumbered for section in sections):
        notes = ("Hunks without line numbers were placed by their text.",)
    elif _counts(diff) != _counts(render(sections)):
        notes = ("Hunks were counted again.",)
    return _section_tries(sections, diff, trees, context, notes)


def _envelope_tries(answer: str, trees: Sequence[Tree], context: Iterable[ShownFile]) -> list[_Try]:
    return _section_tries(read_envelopes(answer), answer, trees, context, ())


def _section_tries(
    sections: list[Section],
    answer: str,
    trees: Sequence[Tree],
    context: Iterable[ShownFile],
    notes: tuple[str, ...],
) -> list[_Try]:
    check_parents(trees[0], sections)
    views = views_of(trees, context, {section.old_path for section in sections if section.old_path}, answer)
    placed = sorted(((view, place(sections, view)) for view in views), key=lambda pair: pair[1].doubt)
    return [(view, partial(_patch, view, placement, notes)) for view, placement in placed]


def _counts(diff: str) -> list[tuple[str, str]]:
    return [(old or "1", new or "1") for old, new in _COUNTS.findall(diff)]


def _patch(view: View, placement: Placement, notes: tuple[str, ...]) -> tuple[Tree, tuple[str, ...]]:
    if placement.fault:
        raise placement.fault
    if not placement.sections:
        return view.base, ()
    edited = view.tree().patched(render(placement.sections))
    moved = ("Hunks were found at other lines than stated.",) if placement.doubt.distance else ()
    return view.expanded(edited, _moves(placement.sections)), (*notes, *moved, *edited.repairs)


def _moves(sections: Iterable[Section]) -> list[tuple[str, str]]:
    moves = [(part.old_path, part.path) for part in sections if part.old_path]
    return moves + [(part.old_path, part.old_path) for part in sections if part.old_path and part.copied]


def _block_tries(answer: str, trees: Sequence[Tree], context: Iterable[ShownFile]) -> list[_Try]:
    blocks = read_blocks(answer, {path for tree in trees for path in tree.paths()})
    views = views_of(trees, context, {block.path for block in blocks}, answer)
    views.sort(key=lambda view: sum(not view.base.blob_id(block.path) for block in blocks if block.search))
    return [(view, partial(_replace, view, blocks)) for view in views]


def _replace(view: View, blocks: Sequence[Block]) -> tuple[Tree, tuple[str, ...]]:
    paths = list(dict.fromkeys(block.path for block in blocks))
    check_writable(view.base, paths)
    files = [
        SourceFile(path, apply_blocks(view.text(path), [block for block in blocks if block.path == path]))
        for path in paths
    ]
    return view.expanded(view.base.with_files(files), [(path, path) for path in paths]), ()
