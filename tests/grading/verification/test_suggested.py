"""Verifying a row when a model's recipe is on offer."""

from dataclasses import replace
from datetime import date

from grading.core.recipes import SavedRecipe, choose
from grading.verification.verifier import verify
from tests.support.bench import SUM

DAY = date(2025, 6, 1)


def suggested(changes):
    return SavedRecipe(changes, learned=True, model="tiny")


def test_it_comes_after_an_admins_and_before_one_that_was_learned():
    admins, models, learned = SavedRecipe({}), suggested({}), SavedRecipe({}, DAY, DAY, learned=True)
    assert choose([learned, models, admins], DAY) is admins
    assert choose([learned, models], DAY) is models


def test_the_result_names_the_model(bench):
    result = verify(bench.task(), bench.config, bench.log, saved=[suggested({"project_version": "2"})])
    assert (result.loss, result.recipe_model) == (None, "tiny")


def test_a_row_that_falls_out_under_it_is_verified_as_if_it_were_not_there(bench):
    task = replace(bench.task(), fail_to_pass=(), recipe={"project_version": "2"})
    result = verify(task, bench.config, bench.log, saved=[suggested({"runner_options": ["--deselect", SUM]})])
    assert (result.loss, result.recipe_model) == (None, "")
    assert result.environment.recipe["project_version"] == "2"
