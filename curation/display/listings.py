"""Files under their true line numbers."""

from dataclasses import dataclass

from curation.display.long_texts import clipped
from curation.display.syntax_colour import highlight_file, split_lines
from curation.slicing.context import ContextFile
from curation.slicing.source import CodeFile
from curation.slicing.spans import Span
from grading.core.task import SourceFile


@dataclass(frozen=True)
class Stretch:
    """Lines `first` to `last` of a file. A gap has no `html`."""

    first: int
    last: int
    html: tuple[str, ...] = ()

    @property
    def length(self) -> int:
        return self.last - self.first + 1

    @property
    def numbered(self) -> list[tuple[int, str]]:
        return list(enumerate(self.html, self.first))


@dataclass(frozen=True)
class Listing:
    path: str
    stretches: tuple[Stretch, ...]
    total_lines: int
    why: str = ""
    # The lines that the fix removes, or adds something after.
    edited: frozenset[int] = frozenset()

    @property
    def shown_lines(self) -> int:
        return sum(len(stretch.html) for stretch in self.stretches)


def context_listing(file: ContextFile, edited: frozenset[int] = frozenset()) -> Listing:
    """Gaps come from the ranges, since a file's own line may look like a marker."""
    html = highlight_file(file.path, split_lines(file.content))
    stretches: list[Stretch] = []
    done = at = 0
    for first, last in file.ranges:
        if first > done + 1:
            stretches.append(Stretch(done + 1, first - 1))
            at += 1
        stretches.append(Stretch(first, last, html[at : at + last - first + 1]))
        done, at = last, at + last - first + 1
    if done < file.total_lines:
        stretches.append(Stretch(done + 1, file.total_lines))
    return Listing(file.path, tuple(stretches), file.total_lines, file.why, edited)


def stretch_of(source: CodeFile, span: Span) -> Stretch:
    text = clipped("".join(source.lines[span.first - 1 : span.last]))
    return Stretch(span.first, span.last, highlight_file(source.path, split_lines(text)))


def whole_listing(file: SourceFile) -> Listing:
    html = highlight_file(file.path, split_lines(clipped(file.content)))
    return Listing(file.path, (Stretch(1, len(html), html),) if html else (), len(html))
