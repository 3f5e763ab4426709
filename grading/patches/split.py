"""Split text into sections, passing over any prose between them."""

import re
from dataclasses import replace

from grading.core import limits
from grading.patches import paths
from grading.patches.encoding import encode
from grading.patches.hunks import RawHunk, is_unnumbered, read_hunk, read_unnumbered_hunk
from grading.patches.model import NotADiff, PatchError
from grading.patches.sections import Section

_FIELD = re.compile(
    r"(old mode|new mode|new file mode|deleted file mode|(?:rename|copy) (?:from|to)"
    r"|(?:dis)?similarity index|index) (.+)"
)
_STUB = re.compile(r"Binary files (.{1,4096}?) and (.{1,4096}) differ")
_INDEX = re.compile(r"([0-9a-f]+)\.\.([0-9a-f]+)(?: ([0-7]{6}))?")


def split_patch(text: str, *, unnumbered: bool = False) -> list[Section]:
    """`unnumbered` admits hunks without line numbers, which the caller must place before it renders them."""
    if len(text) > limits.PATCH.most:
        raise PatchError(limits.PATCH.refusal("The patch"))
    encode(text)
    if not text.strip():
        raise PatchError("The patch is empty.")
    sections = _Reader(_lines(text), unnumbered).sections()
    if not sections:
        raise NotADiff("The text is not a unified diff: it has no 'diff --git' or '---' and '+++' lines.")
    return sections


def _lines(text: str) -> list[str]:
    text = text.removeprefix("\ufeff")
    if "\r" in text and "\n" not in text:
        raise PatchError("The patch's lines end in bare carriage returns; convert them to newlines.")
    # No diff tool ends its own lines in CRLF, so such a patch was converted on its way here.
    if text.count("\n") == text.count("\r\n"):
        text = text.replace("\r\n", "\n").removesuffix("\r")
    return text.removesuffix("\n").split("\n")


class _Reader:
    def __init__(self, lines: list[str], unnumbered: bool) -> None:
        self.lines = lines
        self.unnumbered = unnumbered
        self.at = 0

    @property
    def line(self) -> str:
        return self.lines[self.at].rstrip("\r") if self.at < len(self.lines) else ""

    def take(self) -> str:
        line = self.line
        self.at += 1
        return line

    def sections(self) -> list[Section]:
        found = []
        while self.at < len(self.lines):
            if self.line.startswith("diff --git "):
                found.append(self.git_section())
            elif self.line.startswith("--- ") and self.has_markers():
                found.append(self.plain_section())
            elif stub := _STUB.fullmatch(self.line):
                names = (paths.name_in_marker(f"--- {name}") for name in stub.groups())
                found.append(Section(*_one_file(*paths.strip_prefixes(*names)), binary=True))
                self.take()
            elif self.line.startswith(("@@ -", "@@@ -")) or (found and self.at_unnumbered_hunk()):
                raise PatchError(f"The hunk at line {self.at + 1} of the patch follows no file header.")
            else:
                self.take()
        return [_checked(section) for section in found]

    def at_unnumbered_hunk(self) -> bool:
        return self.unnumbered and is_unnumbered(self.line)

    def has_markers(self) -> bool:
        return self.line.startswith("--- ") and "".join(self.lines[self.at + 1 : self.at + 2])[:4] == "+++ "

    def markers(self) -> tuple[str | None, str | None]:
        return paths.name_in_marker(self.take()), paths.name_in_marker(self.take())

    def plain_section(self) -> Section:
        return Section(*_one_file(*paths.strip_prefixes(*self.markers())), self.hunks())

    def git_section(self) -> Section:
        names = paths.names_in_git_line(self.take())
        fields = {}
        while field := _FIELD.fullmatch(self.line):
            fields[field[1]] = field[2]
            self.take()
        old, new = paths.strip_prefixes(*names) if names else (None, None)
        if self.has_markers():
            marked = paths.strip_prefixes(*self.markers())
            same = names and old == new and None in marked
            old, new = (marked[0] and old, marked[1] and new) if same else marked
        section = _described(old, new, fields)
        if self.line == "GIT binary patch":
            self.take()
            return replace(section, binary=True, blocks=self.blocks())
        if self.line.startswith("Binary files "):
            self.take()
            return replace(section, binary=True)
        return replace(section, hunks=self.hunks())

    def hunks(self) -> tuple[RawHunk, ...]:
        found = []
        while self.skip_blank_lines().startswith("@@"):
            read = read_unnumbered_hunk if self.at_unnumbered_hunk() else read_hunk
            hunk, self.at = read(self.lines, self.at)
            if hunk:
                found.append(hunk)
        return tuple(found)

    def blocks(self) -> tuple[str, ...]:
        found = []
        while self.skip_blank_lines().startswith(("literal ", "delta ")):
            found.append("".join(f"{line}\n" for line in iter(self.take, "")))
        return tuple(found)

    def skip_blank_lines(self) -> str:
        while self.at < len(self.lines) and not self.line.strip():
            self.at += 1
        return self.line


def _one_file(old: str | None, new: str | None) -> tuple[str | None, str | None]:
    """Without git's rename lines, two names are a file and its backup, such as x.py.orig."""
    if old and new:
        old = new = old if new.startswith(old) else new
    return old, new


def _described(old: str | None, new: str | None, fields: dict[str, str]) -> Section:
    verb = "copy" if "copy from" in fields else "rename"
    if f"{verb} from" in fields and f"{verb} to" in fields:
        old, new = paths.unquote(fields[f"{verb} from"]), paths.unquote(fields[f"{verb} to"])
    index = _INDEX.fullmatch(fields.get("index", "").strip())
    old_blob, new_blob, mode = index.groups("") if index else ("", "", "")
    return Section(
        old_path=None if "new file mode" in fields else old,
        new_path=None if "deleted file mode" in fields else new,
        old_mode=fields.get("old mode") or fields.get("deleted file mode") or mode,
        new_mode=fields.get("new mode") or fields.get("new file mode") or mode,
        old_blob=old_blob,
        new_blob=new_blob,
        similarity=fields.get("similarity index", ""),
        copied=verb == "copy",
    )


def _checked(section: Section) -> Section:
    if not section.path:
        raise PatchError("A file header in the patch names no file.")
    for path in (section.old_path, section.new_path):
        if path is not None:
            paths.check_path(path)
    same = section.old_path == section.new_path and section.old_mode == section.new_mode
    if same and not section.hunks and not section.binary:
        raise PatchError(f"The patch names {section.path!r} but has no hunk for it.")
    return section
