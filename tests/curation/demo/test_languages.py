"""The rows that need a toolchain, one at a time so that they spread over the cores."""

import json

import pytest

from curation.demo.files import write_demo
from curation.demo.samples import read_samples

pytestmark = pytest.mark.slow

NAMES = sorted(name for sample in read_samples() for name, story in sample.stories.items() if story.needs)


@pytest.mark.parametrize("name", NAMES)
def test_each_other_languages_row_is_sound(new_installation, shared, go_home, tmp_path, name):
    installation = new_installation
    shared.empty_database(installation.home)
    if name.endswith("-go"):
        (go_home / "cache").mkdir(parents=True, exist_ok=True)
        (installation.home / "cache").symlink_to(go_home / "cache")
    lines = write_demo(installation.git_base).read_text().splitlines()
    [line] = [line for line in lines if json.loads(line)["id"] == f"demo-{name}"]
    (tmp_path / "row.jsonl").write_text(line)

    installation.run("import", "row.jsonl")
    installation.run("process", "--workers", 1)

    [row] = installation.rows()
    assert (row["state"], row["leak"]) == ("review", "clean"), row["reason"]
