"""How a field of a row differs between two releases."""

import json

from curation.display.words import text_difference


def field_differences(name: str, old: object, new: object) -> list[tuple[str, str]]:
    """A heading and a difference, as HTML, for the field or for each file in it that differs."""
    before, after = _files(old), _files(new)
    if before is None or after is None:
        return [(name, text_difference(_text(old), _text(new)))]
    if before == after:
        return [(f"{name}: the order of the files", text_difference(_text([*before]), _text([*after])))]
    notes = dict.fromkeys(before, " (removed)") | dict.fromkeys(after, " (added)")
    notes |= dict.fromkeys(before.keys() & after.keys(), "")
    return [
        (f"{name}: {path}{note}", text_difference(before.get(path, ""), after.get(path, "")))
        for path, note in notes.items()
        if before.get(path) != after.get(path)
    ]


def _files(value: object) -> dict[str, str] | None:
    if isinstance(value, list) and all(isinstance(each, dict) and "content" in each for each in value):
        return {each["path"]: each["content"] for each in value}
    return None


def _text(value: object) -> str:
    if isinstance(value, list) and all(isinstance(each, str) for each in value):
        return "".join(f"{each}\n" for each in value)
    return value if isinstance(value, str) else json.dumps(value, indent=2, ensure_ascii=False)
