"""One file's part of a patch, with all that is needed to write it out again as git would."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from grading.patches.hunks import RawHunk
from grading.patches.paths import quote

PLAIN_FILE = "100644"


@dataclass(frozen=True)
class Section:
    old_path: str | None
    new_path: str | None
    hunks: tuple[RawHunk, ...] = ()
    old_mode: str = ""
    new_mode: str = ""
    # Blob ids from the "index" line, often abbreviated.
    old_blob: str = ""
    new_blob: str = ""
    similarity: str = ""
    copied: bool = False
    binary: bool = False
    # A binary patch's encoded blocks: forward, then backward.
    blocks: tuple[str, ...] = ()

    @property
    def path(self) -> str:
        return self.new_path or self.old_path or ""

    @property
    def is_unnumbered(self) -> bool:
        return any(hunk.cue for hunk in self.hunks)

    @property
    def is_stub(self) -> bool:
        """Says that a binary file differs, but not how."""
        return self.binary and not self.blocks


def render(sections: Iterable[Section]) -> str:
    return "".join(_render(section) for section in sections)


def _render(section: Section) -> str:
    old, new = quote(f"a/{section.old_path or section.path}"), quote(f"b/{section.path}")
    header = [f"diff --git {old} {new}", *_modes(section), *_move(section), *_index(section)]
    old, new = (old if section.old_path else "/dev/null"), (new if section.new_path else "/dev/null")
    if section.blocks:
        header += ["GIT binary patch", *section.blocks]
    elif section.binary:
        header.append(f"Binary files {old} and {new} differ")
    elif section.hunks:
        header += [f"{sign} {name}" + "\t" * (" " in name) for sign, name in (("---", old), ("+++", new))]
    return "\n".join((*header, "")) + "".join(hunk.render() for hunk in section.hunks)


def _modes(section: Section) -> Iterator[str]:
    if section.old_path is None:
        yield f"new file mode {section.new_mode or PLAIN_FILE}"
    elif section.new_path is None:
        yield f"deleted file mode {section.old_mode or PLAIN_FILE}"
    elif section.old_mode != section.new_mode:
        yield f"old mode {section.old_mode or PLAIN_FILE}"
        yield f"new mode {section.new_mode or PLAIN_FILE}"


def _move(section: Section) -> Iterator[str]:
    if section.old_path and section.new_path and section.old_path != section.new_path:
        verb = "copy" if section.copied else "rename"
        if section.similarity:
            yield f"similarity index {section.similarity}"
        yield f"{verb} from {quote(section.old_path)}"
        yield f"{verb} to {quote(section.new_path)}"


def _index(section: Section) -> Iterator[str]:
    if section.old_blob:
        mode = section.old_mode if section.old_mode == section.new_mode else ""
        yield f"index {section.old_blob}..{section.new_blob} {mode}".rstrip()
