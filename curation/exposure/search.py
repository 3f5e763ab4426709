"""Finds which rows of one repository show which fixes. Each row's files are searched once, for all fixes."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from curation.exposure.graph import Exposures
from curation.exposure.traces import Trace, code_lines, file_name, traces_of

# How much of a fix's traces one other row must show.
LEAST_SHARE = 0.5

_File = tuple[str, tuple[str, ...]]


@dataclass(frozen=True)
class RowCode:
    id: str
    gold_patch: str
    # By path, whatever is known of the code before the fix.
    buggy: Mapping[str, str]
    # The path and text of each context file and test file, as published.
    shown: Sequence[tuple[str, str]]


def find_exposures(rows: Iterable[RowCode]) -> Exposures:
    ids, fixes, shown = [], [], []
    # A repository's rows share most lines, so keeping each once lets thousands of rows fit in memory.
    pool: dict[str, str] = {}
    for row in rows:
        ids.append(row.id)
        fixes.append(traces_of(row.gold_patch, row.buggy))
        split = ((file_name(path), code_lines(text)) for path, text in row.shown)
        shown.append([(name, tuple(map(pool.setdefault, lines, lines))) for name, lines in split])
    index = _Index(fixes, pool)
    shown_in = [0] * len(ids)
    for viewer, files in enumerate(shown):
        for owner, count in index.count(files).items():
            if owner != viewer and count >= len(fixes[owner]) * LEAST_SHARE:
                shown_in[owner] |= 1 << viewer
    return Exposures(tuple(ids), tuple(shown_in))


class _Index:
    def __init__(self, fixes: Iterable[Sequence[Trace]], lines: Iterable[str]) -> None:
        self._owners: list[int] = []
        by_anchor = defaultdict(list)
        for owner, traces in enumerate(fixes):
            for trace in traces:
                by_anchor[trace.passage[trace.anchor].lstrip()].append((len(self._owners), trace))
                self._owners.append(owner)
        self._by_line = {line: found for line in lines if (found := by_anchor.get(line.lstrip()))}

    def count(self, files: Iterable[_File]) -> Counter[int]:
        """How many traces of each fix the files hold."""
        found = {number for name, lines in files for number in self._in_file(name, lines)}
        return Counter(map(self._owners.__getitem__, found))

    def _in_file(self, name: str, lines: tuple[str, ...]) -> Iterator[int]:
        if self._by_line.keys().isdisjoint(lines):
            return
        for at, line in enumerate(lines):
            for number, trace in self._by_line.get(line, ()):
                start = at - trace.anchor
                if trace.file == name or lines[start : start + len(trace.passage)] == trace.passage:
                    yield number
