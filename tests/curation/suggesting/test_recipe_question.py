"""What is sent when a recipe is asked for."""

import pytest

from curation.recipes.setup_files import setup_files
from curation.suggesting.private import without_our_own
from curation.suggesting.recipe import MOST_TRIES, Case, Proposal, Try, judged, recipe_question, telling_part
from grading.core.task import Language
from grading.languages.registry import ecosystem_for


@pytest.mark.parametrize(
    ("line", "shown"),
    [
        ("GET https://bob:hunter2@mirror.corp/hunter2/simple/six/ failed", "GET [an address] failed"),
        ("(http://10.0.0.7:81/hunter2/six-1.0.tar.gz?t=hunter2)", "([an address] for six-1.0.tar.gz)"),
        ("git+https://hunter2@github.com/a/b.git?x=hunter2", "https://github.com/a/b.git"),
        ("_authToken=hunter2 Authorization: Bearer hunter2", "_authToken=*** Authorization:***"),
        ("<password>hunter2</password>", "<password>***</password>"),
        ("denied for value-of-a-variable", "denied for ***"),
        ("in /home/bob and -I/srv/corp/include", "in \u2026 and -I\u2026/include"),
        ('File "/srv/pb/cache/environments/1/lib/site-packages/six/a.py"', 'File "six/a.py"'),
        ("\x1b[31mUnexpected token: tests/unit/a.js\x1b[0m", "Unexpected token: tests/unit/a.js"),
    ],
)
def test_a_log_loses_what_is_ours(line, shown, monkeypatch):
    monkeypatch.setenv("GITHUB_TOKEN", "value-of-a-variable")
    assert without_our_own(line) == shown


@pytest.mark.parametrize("language", Language)
def test_the_longest_question_is_bounded_and_keeps_the_cause(language):
    noise = "compiling something\n" * 5000
    log = telling_part(
        [f"{noise}a.c:1: fatal error: zlib.h\n{noise}", "a later failure"], "a.c:1: fatal error: zlib.h"
    )
    recipe = ecosystem_for(language).example | {"env": {"A": "hunter2"}, "conda_packages": ["x"] * 999}
    files = {"short": "all of it", **{f"file{number}": noise for number in range(7)}}
    tries = [Try("", noise, {}, noise, noise)] * (MOST_TRIES - 1)
    question = recipe_question(Case(language, recipe, noise, log, files), tries)

    sent = question.messages[1]["content"]
    assert question.prompt_tokens + question.reply_tokens < 8192
    assert all(words in sent for words in ("fatal error: zlib.h", "all of it", "file6"))
    assert "hunter2" not in sent


def test_a_later_log_vouches_for_a_package_unless_it_only_echoes_the_model():
    case = Case(Language.PYTHON, {}, "", "", {})
    tries = [Try(text='extras = ["made-up"]', log="No extra named made-up. Could not build lxml.")]
    guessed, seen = (
        judged(case, tries, Proposal("", f'requirements = ["{n}"]')) for n in ("made-up", "lxml")
    )
    assert ("a guessed name" in guessed.fault, seen.changes) == (True, {"requirements": ["lxml"]})


def test_only_the_files_that_tell_of_the_set_up_are_taken(bench):
    wanted = ["lib/pyproject.toml", "tox.ini", ".github/workflows/ci.yml", "README.md"]
    others = ["docs/requirements.txt", ".env", ".npmrc", "lib/README.md"]
    tree = bench.patched(bench.task(dict.fromkeys(wanted + others, "text"))).buggy
    assert list(setup_files(tree, Language.PYTHON, ["lib/calc/a.py"])) == wanted
