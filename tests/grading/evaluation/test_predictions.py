import gzip
import json

import pytest

from grading.core.data_files import UnreadableFile
from grading.evaluation.predictions import Predictions, Sample, Usage, read_predictions

ANSWERS = {"acme__widgets-1": "-é\r\n+\u2028\n", "acme__widgets-2": ""}
ROWS = [
    {"instance_id": name, "model_name_or_path": "m", "model_patch": patch or None}
    for name, patch in ANSWERS.items()
]


def lines(*rows):
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        (tmp_path / "file").write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_predictions(tmp_path / "file", **options)

    return read


@pytest.mark.parametrize(
    "content",
    [
        lines(*ROWS),
        lines(*ROWS, ROWS[0]),
        json.dumps(ROWS, indent=2),
        json.dumps({row["instance_id"]: row for row in ROWS}, indent=2),
        json.dumps(ANSWERS),
        json.dumps({key: {n: row[key] for n, row in enumerate(ROWS)} for key in ROWS[0]}),
        json.dumps({name: {"model_patch": patch} for name, patch in ANSWERS.items()}),
        lines(*({"id": name, "model_patch": patch} for name, patch in ANSWERS.items())),
        lines(
            *(
                {"org": "acme", "repo": "widgets", "number": number, "fix_patch": patch}
                for number, patch in enumerate(ANSWERS.values(), start=1)
            )
        ),
        "".join("\ufeff" + lines(row) for row in ROWS).replace("\n", "\r\n"),
        gzip.compress(lines(*ROWS).encode("utf-16"), mtime=0),
    ],
    ids=range(11),
)
def test_every_shape_and_encoding_gives_the_same_answers(read, content):
    assert read(content).answers == ANSWERS


def test_openhands_output_is_read_with_its_failed_runs(read):
    metadata = {"llm_config": {"model": "m"}}
    done = {"instance_id": "a", "test_result": {"git_patch": "x"}, "metadata": metadata, "error": None}
    failed = {"instance_id": "b", "test_result": {}, "metadata": None, "error": "Timeout"}
    older = {"instance_id": "c", "git_patch": "y", "test_result": {"result": {}}}
    found = read(lines(done | {"instance": {"patch": "gold"}}, failed, older))
    assert (found.model, found.answers) == ("m", {"a": "x", "b": "", "c": "y"})


def test_swe_bench_pros_patch_is_read_unless_there_is_a_model_patch(read):
    rows = [
        {"instance_id": "a", "patch": "x", "prefix": "m"},
        {"id": "b", "patch": "gold", "model_patch": None},
    ]
    found = read(json.dumps(rows))
    assert (found.model, found.answers) == ("m", {"a": "x", "b": ""})


def test_samples_are_kept_apart_with_the_usage_that_they_state(read):
    usage = {"prompt_tokens": 5, "completion_tokens": 0}
    later = {"id": "a", "sample": 1, "model_patch": "x", "usage": usage}
    found = read(lines(later, {"id": "a", "sample": 0, "model_patch": "y", "usage": "much"}, later))
    assert list(found.samples.items()) == [
        (0, Sample({"a": "y"})),
        (1, Sample({"a": "x"}, {"a": Usage(5, 0)})),
    ]


def test_a_models_name_may_hold_joined_characters(read):
    assert read(lines(ROWS[0] | {"model_name_or_path": "a\u200db"})).model == "a\u200db"


def test_one_of_several_models_can_be_chosen(read):
    other = ROWS[0] | {"model_name_or_path": "n", "model_patch": "x"}
    assert read(lines(*ROWS, other), model="n") == Predictions("n", {0: Sample({"acme__widgets-1": "x"})})
    with pytest.raises(UnreadableFile, match="no predictions by 'o', only by 'm'"):
        read(lines(*ROWS), model="o")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("[]", "no predictions"),
        (
            lines(ROWS[0] | {"sample": 0}, ROWS[1]),
            "line 1 has a sample number, and the one at line 2 has none",
        ),
        (lines(*({"id": "a", "sample": 1, "model_patch": patch} for patch in "xy")), "different patches"),
        *((lines(ROWS[0] | {"sample": bad}), "line 1 must be a whole number") for bad in (-1, 0.5, True)),
        (lines(*ROWS, ROWS[0] | {"model_patch": "x"}), "different patches at line 1 and line 3"),
        ('{"a": "x", "a": "y"}', "different patches at entry 1 .* and entry 2"),
        (lines(ROWS[0], ROWS[1] | {"model_name_or_path": "n"}), r"mixes models: 'm' \(line 1\), 'n'"),
        (lines(ROWS[0], {"instance_id": "a", "pach": "x"}), "line 2 has no model_patch"),
        (lines({"instance_id": "a", "patch": "x", "test_patch": "y"}), "a dataset's row"),
        (lines(ROWS[0], {"model_patch": "x"}), "line 2 has no instance_id"),
        (lines({"id": "a", "model_patch": ["x"]}), "line 1 must be text or null"),
        (lines({"id": "a\0", "model_patch": ""}), "cannot be printed"),
        (lines(*ROWS) + "oops\n", "not valid JSON at line 3"),
        (lines(*ROWS)[:-9], "cut short.* line 2"),
        (
            lines(ROWS[0]).encode() + b'{"instance_id": "acme__widgets-2", "model_patch": "\xe9"}',
            "Line 2 is not UTF-8",
        ),
        ("[1]", "entry 1 of the list at line 1 is not an object"),
    ],
    ids=range(18),
)
def test_a_bad_file_is_refused_with_its_line(read, content, cause):
    with pytest.raises(UnreadableFile, match=cause):
        read(content)
