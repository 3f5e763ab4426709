"""Which recipes are tried after a failure, and which failure is then reported."""

import dataclasses
from contextlib import ExitStack

import pytest
from msgspec.structs import replace

from grading.core.errors import Blocked, Reason
from grading.core.log import Phase
from grading.languages.interface import InstallFailed
from grading.languages.python.ecosystem import Python
from grading.languages.python.testbed import PythonTestbed
from grading.verification.recipe_search import RecipeSearch
from grading.verification.tries import Experience
from grading.verification.verifier import verify
from tests.support.bench import TESTS


class Failing(Python):
    """Offers three other interpreters and then a package. Each install fails with the next of the errors."""

    def __init__(self, *errors):
        self.errors, self.built = errors, []

    def remedies(self, patched, setbacks, tried):
        yield from (
            replace(tried[-1], pythons=(f"3.{minor}",))
            for minor in (7, 8, 9)
            if tried[-1].extras != ("more",)
        )
        yield replace(tried[-1], extras=("more",))

    def build(self, environment, trees, area):
        error = self.errors[min(len(self.built), len(self.errors) - 1)]
        self.built.append(
            "extras" if "more" in environment.recipe["extras"] else environment.recipe["pythons"][0]
        )
        raise error if isinstance(error, Blocked) else InstallFailed(f"It failed ({error}).", error)


@pytest.fixture
def search(bench):
    patched = bench.patched(bench.task())

    def search(ecosystem, experience=None):
        with pytest.raises(Blocked) as caught, ExitStack() as folders:
            RecipeSearch(ecosystem, patched, bench.log, experience=experience).best_trial(
                [TESTS], bench.config, folders
            )
        return ecosystem.built[1:], caught.value.sentence

    return search


@pytest.mark.parametrize(
    ("errors", "later_tries"),
    [
        (["Error: getaddrinfo ENOTFOUND cdn.example.com"], ["extras"]),
        (["sh: 1: acme-tool: not found"], ["extras"]),
        (["Cannot connect to the Docker daemon"], []),
        (["Error: /tmp/a/x.c broke at 10:31", "Error: /tmp/b/x.c broke at 10:35"], ["3.7", "extras"]),
        (["error: calc requires Python 3.9"], ["3.7", "3.8", "3.9", "extras"]),
    ],
)
def test_no_change_is_tried_that_cannot_touch_the_error(search, errors, later_tries):
    assert search(Failing(*errors))[0] == later_tries


def test_the_cause_comes_from_the_try_that_got_furthest(search):
    _, sentence = search(Failing("Error: one", "Error: one", "Error: two"))
    assert sentence == "It failed (Error: two). Under the first recipe, the install failed (Error: one)."


def test_a_guess_that_fails_in_its_own_way_does_not_hide_the_cause(search):
    absent = Blocked(Reason.NO_TOOLCHAIN, "There is no such Python.")
    tries, sentence = search(Failing("Error: one", absent, "Error: two", "Error: one"))
    assert (tries, sentence) == (["3.7", "3.8", "3.9", "extras"], "It failed (Error: one).")


def test_a_later_search_for_the_same_row_installs_nothing_again(search):
    ecosystem, experience = Failing("Error: one"), Experience()
    assert (
        search(ecosystem, experience)
        == search(ecosystem, experience)
        == (["3.7", "extras"], "It failed (Error: one).")
    )


@pytest.mark.parametrize(("allowance", "runs"), [(0, 2), (120, 4)])
def test_runs_that_gain_nothing_end_the_search_once_they_have_taken_long(bench, monkeypatch, allowance, runs):
    class Guessing(Python):
        def remedies(self, patched, setbacks, tried):
            yield from (replace(tried[0], runner_options=(option,)) for option in ("-v", "-q", "-ra"))

    seen, run = [], PythonTestbed.run

    def partly_broken(testbed, *arguments):
        seen.append(arguments)
        return dataclasses.replace(run(testbed, *arguments), broken={"other.py": "Error: one"})

    monkeypatch.setattr(PythonTestbed, "run", partly_broken)
    monkeypatch.setattr("grading.verification.recipe_search.MOST_SECONDS_IN_VAIN", allowance)
    with ExitStack() as folders:
        RecipeSearch(Guessing(), bench.patched(bench.task()), bench.log).best_trial(
            [TESTS], bench.config, folders
        )
    assert len(seen) == runs


def test_no_repeat_is_left_out_where_some_tests_ran(bench, monkeypatch):
    phases, run = [], PythonTestbed.run

    def partly_built(testbed, tree, targets, phase, *options):
        phases.append(phase)
        return dataclasses.replace(run(testbed, tree, targets, phase, *options), unbuilt=True)

    monkeypatch.setattr(PythonTestbed, "run", partly_built)
    verify(bench.task(), bench.config, bench.log)
    assert phases[:4] == [Phase.AFTER_1, Phase.AFTER_2, Phase.BEFORE_1, Phase.BEFORE_2]
