"""A folder that all the commands of a piece of work may write to, whichever language runs them."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

from grading.core.config import Config
from grading.workspace.disk.scratch import scratch_folder

_open: ContextVar[tuple[Path, ...]] = ContextVar("drop_boxes", default=())


@contextmanager
def drop_box(config: Config) -> Iterator[Path]:
    """It starts empty, and is removed afterwards."""
    with scratch_folder(config) as folder:
        token = _open.set((*_open.get(), folder))
        try:
            yield folder
        finally:
            _open.reset(token)


def drop_boxes() -> tuple[Path, ...]:
    return _open.get()
