"""Finds each hunk's place in a view, so that line numbers are read as they were meant."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from grading.evaluation.answers.line_search import likely_starts
from grading.evaluation.answers.unnumbered import edit_lines, hunks_between
from grading.evaluation.answers.views import View
from grading.languages.syntax import split_lines
from grading.patches import PatchError
from grading.patches.hunks import RawHunk
from grading.patches.sections import Section


@dataclass(order=True)
class Doubt:
    """Signs that a diff was not written against a view, the weightiest first."""

    # Hunks that fit nowhere, and files that should or should not exist.
    missing: int = 0
    # Files that are not the blob that the `index` line names.
    other_blobs: int = 0
    displaced: bool = False
    # Hunks that land on lines which the slice did not show.
    hidden: int = 0
    distance: int = 0


@dataclass
class Placement:
    # With the line numbers at which their hunks were found.
    sections: list[Section] = field(default_factory=list)
    doubt: Doubt = field(default_factory=Doubt)
    # Why a hunk without line numbers has no place.
    fault: PatchError | None = None


def place(sections: Sequence[Section], view: View) -> Placement:
    placement = Placement()
    doubt = placement.doubt
    # For each file, where earlier hunks went and how many lines they added.
    growth: dict[str, list[tuple[int, int]]] = defaultdict(list)
    # The files as earlier sections without line numbers left them.
    edited: dict[str, list[str]] = {}
    for stated in sections:
        section = stated
        path = section.old_path or section.path
        blob = view.base.blob_id(path) or ""
        doubt.missing += bool(blob) != bool(section.old_path)
        if section.is_unnumbered:
            try:
                section = _numbered(section, view, edited, doubt)
            except PatchError as fault:
                doubt.missing += len(section.hunks)
                placement.fault = placement.fault or fault
        elif blob and section.hunks:
            doubt.other_blobs += bool(section.old_blob) and (
                view.is_cut(path) or not blob.startswith(section.old_blob)
            )
            lines = split_lines(view.text(path) or "")
            hunks = tuple(_placed(hunk, lines, growth[path], view, path, doubt) for hunk in section.hunks)
            section = replace(section, hunks=hunks)
        if section.hunks or section.old_path != section.new_path or not stated.is_unnumbered:
            placement.sections.append(section)
    doubt.displaced = doubt.distance > 0
    return placement


def _numbered(section: Section, view: View, edited: dict[str, list[str]], doubt: Doubt) -> Section:
    path = section.old_path or section.path
    exists = path in edited or view.base.blob_id(path)
    if section.old_path and not exists:
        raise PatchError(f"The patch changes {path!r}, which does not exist.")
    old = edited[path] if path in edited else split_lines(view.text(path) or "")
    new, starts = edit_lines(path, old, section.hunks)
    doubt.hidden += sum(view.hides(path, start + 1) for start in starts)
    edited[section.path] = new
    # OpenAI's tool lets an added file replace one that exists.
    replaces = old and any(hunk.cue and hunk.cue.whole_file for hunk in section.hunks)
    return replace(section, old_path=path if replaces else section.old_path, hunks=hunks_between(old, new))


def _placed(
    hunk: RawHunk, lines: list[str], growth: list[tuple[int, int]], view: View, path: str, doubt: Doubt
) -> RawHunk:
    old = hunk.old_lines
    # A hunk with no old lines names the line before it.
    stated = hunk.old_start + (not old)
    if (found := _nearest(old, lines, stated)) is None:
        doubt.missing += 1
        return hunk
    doubt.distance += abs(found - stated)
    doubt.hidden += view.hides(path, found)
    # git looks for a hunk from its new line number, which models seldom get right.
    new_start = found + sum(added for line, added in growth if line <= found)
    growth.append((found, sum(line[0] in " +" for line in hunk.lines) - len(old)))
    return replace(hunk, old_start=found - (not old), new_start=max(new_start, 1))


def _nearest(wanted: list[str], lines: list[str], stated: int) -> int | None:
    if not wanted:
        return stated if stated <= len(lines) + 1 else None
    found = (start + 1 for start in likely_starts(wanted, lines))
    return min(found, key=lambda line: abs(line - stated), default=None)
