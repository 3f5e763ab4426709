"""Doing work on a spare core while tests run, from a guess at how they will end."""

from contextlib import suppress
from functools import partial
from threading import Thread
from typing import Any, TypeVar

T = TypeVar("T")


class HeadStart:
    """For functions that change nothing and use no database. A wrong guess only costs the head start."""

    def __init__(self) -> None:
        self._thread: Thread | None = None
        self._done: list[tuple[partial[Any], Any]] = []

    def begin(self, *calls: partial[Any]) -> None:
        self._thread = Thread(target=self._make, args=calls, daemon=True)
        self._thread.start()

    def result(self, call: partial[T]) -> T:
        """That of an equal call that was begun, or else of this one."""
        if self._thread:
            self._thread.join()
        found: list[T] = [
            result for guess, result in self._done if (guess.func, guess.args) == (call.func, call.args)
        ]
        return found[0] if found else call()

    def _make(self, *calls: partial[Any]) -> None:
        for call in calls:
            # If it is needed, it is made again, and fails where the job can tell of it.
            with suppress(Exception):
                self._done.append((call, call()))
