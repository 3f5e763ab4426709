"""Rows whose tests are for a runner that we cannot run."""

import pytest

from grading.languages.javascript.unsupported import unsupported_runner
from grading.verification.verifier import verify
from tests.grading.languages.javascript.projects import A_TEST, Project, manifest

UVU = "const { test } = require('uvu');\ntest('adds', () => {});\ntest.run();\n"


@pytest.mark.parametrize(
    ("tests", "runner"),
    [
        ({"test/add.test.js": UVU, "test/helpers.js": "exports.one = 1;\n"}, "uvu"),
        ({"cypress/e2e/add.js": A_TEST}, "Cypress"),
        ({"src/add.cy.ts": A_TEST}, "Cypress"),
        ({"test/add.test.js": f"const assert = require('uvu/assert');\n{A_TEST}"}, ""),
        ({"src/add.cy.ts": A_TEST, "test/add.test.js": A_TEST}, ""),
    ],
)
def test_the_runner_is_named_only_if_all_the_rows_tests_need_it(tmp_path, tests, runner):
    project = Project(tmp_path, {"package.json": manifest()}, tests=tests)
    assert unsupported_runner(project.patched) == runner


def test_the_sentence_names_the_runner_and_the_remedy(tmp_path):
    files = {"package.json": manifest({"test": "cypress run"})}
    project = Project(tmp_path, files, tests={"cypress/e2e/add.cy.js": A_TEST})

    loss = verify(project.task, project.config, project.log).loss

    assert not loss.dropped
    assert loss.sentence.startswith("The row's tests are written for Cypress")
    assert "run_command" in loss.sentence
