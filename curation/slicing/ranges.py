"""Sets of a file's lines, as ranges: sorted, counted from 1, both ends included."""

from collections.abc import Iterable, Sequence

Range = tuple[int, int]


def lines_in(ranges: Iterable[Range]) -> set[int]:
    return {line for first, last in ranges for line in range(first, last + 1)}


def ranges_of(lines: Iterable[int]) -> tuple[Range, ...]:
    ranges: list[Range] = []
    for line in sorted(lines):
        ranges.append((ranges.pop()[0] if ranges and ranges[-1][1] == line - 1 else line, line))
    return tuple(ranges)


def gaps_in(ranges: Sequence[Range], total_lines: int) -> list[Range]:
    starts = [1, *(last + 1 for _, last in ranges)]
    ends = [*(first - 1 for first, _ in ranges), total_lines]
    return [(start, end) for start, end in zip(starts, ends, strict=True) if start <= end]


def without(ranges: Iterable[Range], cut: range) -> list[Range]:
    if not cut:
        return list(ranges)
    pieces = (((first, min(last, cut.start - 1)), (max(first, cut.stop), last)) for first, last in ranges)
    return [(first, last) for pair in pieces for first, last in pair if first <= last]


def size_of(ranges: Sequence[Range], total_lines: int) -> int:
    """The lines that a model reads, with a marker for each gap."""
    return len(gaps_in(ranges, total_lines)) + sum(last - first + 1 for first, last in ranges)
