"""What a model's recipe may set."""

import pytest

from curation.recipes.changes import BadRecipe
from curation.recipes.limits import checked_proposal, open_fields
from curation.recipes.meanings import described_fields
from grading.core.task import Language

EVIDENCE = 'Failed to build MarkupSafe-2.1.tar.gz. {"@babel/core": "7", "chai": "4", "user": "", "a.tgz": ""}'


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("python", 'pythons = ["3.9"]\n[add]\nrequirements = ["markupsafe>=1,<2.1", "setuptools <58"]'),
        ("python", 'as_of = 2020-01-01\nlock_file = ""\n[add]\nconda_packages = ["zlib=1.2"]'),
        (
            "javascript",
            'manager = "pnpm@9"\npackages = ["@babel/core@^7.1", "chai"]\nleft_out = ["fsevents"]',
        ),
        ("go", 'layout = "gopath"\nimport_path = "example.com/a/b"'),
        ("rust", 'rust = "1.71"\nunset = ["features"]'),
        ("java", 'jdk = "11"\nleft_out_plugins = ["exec:java", "exec@hooks"]'),
    ],
)
def test_versions_and_named_packages_are_open(language, text):
    assert checked_proposal(Language(language), text, EVIDENCE)


@pytest.mark.parametrize(
    ("language", "text", "cause"),
    [
        ("python", 'run_command = "echo ok 1"', "Only a person may set run_command"),
        ("python", '[add.env]\nPYTEST_ADDOPTS = "-k nothing"', "Only a person may set env"),
        ("python", '[add]\nrunner_options = ["-k", "nothing"]', "Only a person may set runner_options"),
        ("python", 'unset = ["commands"]', "Only a person may set commands"),
        ("python", 'requirements = ["markupsafe @ https://example.invalid/a.whl"]', "not a requirement"),
        ("python", '[add]\nrequirements = ["made-up"]', "a guessed name"),
        ("python", 'extras = ["--index-url"]', "not a plain name"),
        ("python", "pythons = 3.9", "must be a list"),
        ("python", "Try Python 3.9!", "not valid TOML"),
        ("python", "#" * 3000, "over 2,000 characters"),
        ("javascript", 'packages = ["chai@https://example.invalid/a"]', "not a plain name"),
        ("javascript", 'packages = ["chai@npm:other"]', "not a plain name"),
        ("javascript", 'packages = ["chai@.."]', "not a plain name"),
        ("javascript", 'packages = ["user/chai"]', "not a plain name"),
        ("javascript", 'packages = ["a.tgz"]', "not a plain name"),
        ("javascript", 'install_options = ["--registry=x"]', "Only a person"),
        ("go", 'test_flags = ["-short"]', "Only a person"),
        ("rust", 'rustflags = ["-Clinker=x"]', "Only a person"),
        ("java", 'options = ["-DskipTests"]', "Only a person"),
    ],
    ids=lambda value: value[:30],
)
def test_the_rest_is_refused_with_the_cause(language, text, cause):
    with pytest.raises(BadRecipe, match=cause):
        checked_proposal(Language(language), text, EVIDENCE)


@pytest.mark.parametrize("language", Language)
def test_each_open_field_is_described_and_listed_in_the_manual(language, pytestconfig):
    names = open_fields(language)
    manual = (pytestconfig.rootpath / "docs/curating/suggested-recipes.md").read_text()
    assert [line.split()[1] for line in described_fields(language, names).splitlines()] == names
    assert [name for name in names if f"`{name}`" not in manual] == []


def test_a_field_is_described_by_its_type_and_its_comment():
    assert described_fields(Language.JAVA, ["tool", "plain_maven"]).splitlines() == [
        '- tool ("ant" or "gradle" or "maven")',
        "- plain_maven (true or false) Whether Maven goes without our extension.",
    ]
