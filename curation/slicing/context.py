"""The code that a model is shown."""

from dataclasses import dataclass, field

from curation.slicing.ranges import Range


@dataclass(frozen=True)
class Mending:
    """Where a changed file's lines came from, so that dropping what was added leaves what was there."""

    # What the slicer chose, less what was dropped.
    sliced: tuple[Range, ...]
    # What was asked for, without the headers and imports that came with it.
    added: tuple[Range, ...] = ()


@dataclass(frozen=True)
class ContextFile:
    path: str
    # Kept lines verbatim, and one comment line for each gap.
    content: str
    # The kept lines of the buggy file, counted from 1, both ends included.
    ranges: tuple[Range, ...]
    total_lines: int
    # A phrase for reviewers, such as "calls parse()". Never published.
    why: str
    mending: Mending | None = field(default=None, compare=False)


@dataclass(frozen=True)
class Context:
    files: tuple[ContextFile, ...]
    # Ranking missed the fix, so its units were added among decoys.
    forced: bool = False
    # The repository could not fill the window's lower bound.
    short: bool = False

    @property
    def texts(self) -> dict[str, str]:
        """All that a model sees of it, by path."""
        return {file.path: file.content for file in self.files}

    def file(self, path: str) -> ContextFile | None:
        return next((file for file in self.files if file.path == path), None)
