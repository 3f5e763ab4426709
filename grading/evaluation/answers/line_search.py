"""Finds a run of lines in a file."""

from collections.abc import Callable, Iterator

_LIKENESSES: tuple[Callable[[str], str], ...] = (lambda line: line.rstrip("\r\n"), str.strip)


def starts_of(wanted: list[str], lines: list[str]) -> list[int]:
    """Every index at which the run of lines occurs, overlapping ones too."""
    return [
        at for at, line in enumerate(lines) if line == wanted[0] and lines[at : at + len(wanted)] == wanted
    ]


def likely_starts(wanted: list[str], lines: list[str], allowed: range | None = None) -> list[int]:
    """Where the lines occur as they are or, failing that, with other white space around them."""
    return next(filter(None, _matches(wanted, lines, range(len(lines)) if allowed is None else allowed)), [])


def _matches(wanted: list[str], lines: list[str], allowed: range) -> Iterator[list[int]]:
    for plain in _LIKENESSES:
        yield [at for at in starts_of(list(map(plain, wanted)), list(map(plain, lines))) if at in allowed]
