"""What one call leaves for the next, so that it need not build the environment again."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

import msgspec

from grading.core.config import Config
from grading.workspace.cache.holds import generation, hold
from grading.workspace.cache.records import CacheRecord
from grading.workspace.disk.layers import Layer
from grading.workspace.sandbox.services import Service
from grading.workspace.toolchains.model import numbers


@dataclass(frozen=True)
class OwnReleases:
    """The project's, in a download cache. A pattern, since that cache goes on growing."""

    folder: Path
    pattern: str
    # The names of those that the row depends on.
    needed: list[str]
    # If given, so are those named by a lower version.
    needed_below: str = ""

    def unneeded(self) -> list[Path]:
        found = (path for path in self.folder.glob(self.pattern) if path.name not in self.needed)
        return [path for path in found if numbers(path.name) >= numbers(self.needed_below)]


@dataclass(frozen=True)
class SavedShell:
    # Tells the checkout from an earlier one at the same path.
    token: str
    # Where commands see the checkout, and the copy of it in which the project was built.
    cwd: Path
    built: Path
    writable: list[Path]
    readable: list[Path]
    env: dict[str, str]
    layers: list[Layer]
    services: list[Service]
    own_address: bool
    # Tracked files that the set-up rewrote, each with the name of its published content's copy.
    adjusted: dict[str, str]
    own_releases: list[OwnReleases]
    # Of each cached folder that it relies on.
    generations: dict[str, str]

    def save(self, file: Path) -> None:
        file.write_text(json.dumps(asdict(self), default=str))

    @classmethod
    def load(cls, file: Path, config: Config) -> "SavedShell | None":
        """With its cached folders held. None if it is absent, or something that it needs has gone."""
        try:
            saved = msgspec.convert(json.loads(file.read_bytes()), cls, dec_hook=lambda _, text: Path(text))
        except (OSError, ValueError, msgspec.ValidationError):
            return None
        is_current = all(
            generation(config, hold(config, Path(folder), shared=True)) == mark
            for folder, mark in saved.generations.items()
        )
        return saved if is_current and all(path.exists() for path in (saved.built, *saved.readable)) else None


def generations_of(paths: list[Path], config: Config) -> dict[str, str]:
    """For the cached folders in which these paths lie."""
    cache = config.cache.resolve()
    places = {place for path in map(Path.resolve, paths) for place in (path, *path.parents)}
    cached = (each for each in places if cache in each.parents and CacheRecord.of(config, each).path.is_dir())
    return {str(folder): generation(config, folder) for folder in cached}
