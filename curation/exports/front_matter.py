"""The YAML at the head of the card, from which `datasets` and the Hugging Face Hub learn the layout."""

from collections.abc import Mapping, Sequence

import yaml

from curation.exports.parquet import TABLES, ColumnType, Table
from curation.exports.publication import Publication

SPLIT = "test"


class _Dumper(yaml.SafeDumper):
    """Keeps each text on one line, so that no reader takes a part of it for the block's end."""

    def represent_text(self, text: str) -> yaml.ScalarNode:
        return self.represent_scalar("tag:yaml.org,2002:str", text, style='"' if "\n" in text else None)


_Dumper.add_representer(str, _Dumper.represent_text)


def front_matter(title: str, sha256: Mapping[str, str], publication: Publication) -> str:
    tables = [table for table in TABLES if table.file in publication.public_files]
    facts = {
        "pretty_name": title,
        # No one licence covers code from many repositories.
        "license": "other",
        "task_categories": ["text-generation"],
        "tags": ["code", "benchmark", "program-repair"],
        **_given(canary=publication.canary),
        **_layout(tables, sha256, publication),
    }
    return f"---\n{_dump(facts)}---\n"


def all_configs(sha256: Mapping[str, str], publication: Publication) -> str:
    """For those who have the private files too."""
    return _dump(_layout(TABLES, sha256, publication))


def _layout(
    tables: Sequence[Table], sha256: Mapping[str, str], publication: Publication
) -> dict[str, object]:
    texts = _given(description=publication.description, citation=publication.citation)
    return {
        "configs": [_config(table, sha256[table.file]) for table in tables],
        "dataset_info": [
            {"config_name": table.name, **texts, "features": _features(table)} for table in tables
        ],
    }


def _dump(facts: Mapping[str, object]) -> str:
    return yaml.dump(facts, Dumper=_Dumper, sort_keys=False, width=float("inf"))


def _given(**texts: str) -> dict[str, str]:
    return {name: text for name, text in texts.items() if text}


def _config(table: Table, checksum: str) -> dict[str, object]:
    return {
        "config_name": table.name,
        # `datasets` keys its cache on this block and the folder's name, so each release's must differ.
        "description": f"SHA-256 {checksum}",
        "data_files": [{"split": SPLIT, "path": table.file}],
        **({"default": True} if table is TABLES[0] else {}),
    }


def _features(table: Table) -> list[dict[str, object]]:
    return [{"name": name, **_type(column)} for name, column in table.columns.items()]


def _type(column: ColumnType) -> dict[str, object]:
    if column is ColumnType.FILES:
        return {"list": [{"name": part, "dtype": "string"} for part in ("path", "content")]}
    return {"dtype" if column is ColumnType.TEXT else "list": "string"}
