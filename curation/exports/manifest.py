"""The files of a release, and the manifest that describes them."""

from dataclasses import dataclass

from grading.release.folder import MANIFEST, ROW_FILES

TASKS, GOLD, PROVENANCE = ROW_FILES
TASKS_PARQUET = "tasks.parquet"
GOLD_PARQUET = "gold.parquet"
SWE_BENCH = "swe-bench.jsonl"
CARD = "README.md"
# `datasets` prefers this to the card's configs. It goes wherever gold goes. Older releases have none.
ALL_CONFIGS = ".huggingface.yaml"

# Unless the maker publishes gold, which makes them all public.
PUBLIC_FILES = (TASKS, TASKS_PARQUET, CARD, MANIFEST)
PRIVATE_FILES = (GOLD, GOLD_PARQUET, PROVENANCE, SWE_BENCH, ALL_CONFIGS)


@dataclass(frozen=True)
class Manifest:
    format_version: int
    name: str
    harness_version: str
    rows: int
    languages: dict[str, int]
    public: list[str]
    private: list[str]
    canary: str
    # The rows that hold bytes which are not UTF-8, and so are exact only in JSON Lines.
    inexact_in_parquet: list[str]
    # By file name, for every file but the manifest itself.
    sha256: dict[str, str]
