import pytest

from curation.sources.id_lists import read_id_file, read_ids


@pytest.mark.parametrize(
    "text",
    [
        "a-1\no/b#2",
        "\ufeff a-1 \r\n\r\no/b#2\u00a0\r\na-1\r\n",
        "a-1\ro/b#2\r",
        "# the best\na-1  # easy, too\no/b#2\n",
        "\"a-1\",\n'o/b#2',\n",
        "a-1, o/b#2",
        "a-1\n# by repo, id\no/b#2\n",
        "title,id\n#7 fails,a-1\n# a comment\nx,o/b#2\n",
        '```jsonl\n// chosen\n{"id": "a-1"},\n{"id": "o/b#2"},\n```\n',
        "Instance ID\na-1\no/b#2\n",
        "a-1\nid\no/b#2\n",
        'title,id\n"Two\nlines, too",a-1\n,\nx,o/b#2\n',
        "Chosen rows;\n\nupstream_id;id\nx;a-1\nupstream_id;id\ny;o/b#2\n",
        "id\tnote\na-1\tgood, short\no/b#2\n",
        '{"id": "a-1", "upstream_id": "x"}\n\n{"instance_id": "o/b#2"}\n',
        '[\n "a-1",\n {"row_id": "o/b#2"}\n]',
    ],
)
def test_a_list_is_read_however_it_was_written(text):
    assert read_ids(text) == ["a-1", "o/b#2"]


def test_a_file_from_powershell_is_read(tmp_path):
    (tmp_path / "ids").write_text("a-1\r\nb-2\r\n", "utf-16")
    assert read_id_file(tmp_path / "ids") == ["a-1", "b-2"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "no id"),
        ("id\n# none yet\n", "no id"),
        ("[]", "no id"),
        ('{"id": "a"}\n{"id": "b', "line 2 is not valid"),
        ('{"id": "a"}\n{"name": "b"}', "line 2 has none of the keys"),
        ("id,note\na,x\n,y\n", "Line 2 below the headings has no id"),
    ],
)
def test_a_list_that_would_lose_rows_is_refused(text, words):
    with pytest.raises(ValueError, match=words):
        read_ids(text)
