"""Every language has each part, and shared code finds it."""

import subprocess
import sys

import pytest

from curation.forms.policy import TARGET, PolicyForm
from curation.issue_drafts.censor import steady
from curation.models import Policy, Row
from grading.core.recipes import settings_of
from grading.core.task import Language
from grading.languages.interface import Ecosystem
from grading.languages.registry import PROFILES, ecosystem_for, family_labels
from grading.languages.suffixes import language_name, profile_of
from grading.languages.syntax import syntax_of

each_language = pytest.mark.parametrize("language", Language)


@each_language
def test_a_language_is_known_by_each_of_its_suffixes(language):
    profile = PROFILES[language]
    assert profile.suffixes
    assert len(language) <= Row._meta.get_field("language").max_length
    for suffix in (*profile.suffixes, *profile.other_suffixes):
        assert (profile_of(f"a/b{suffix}"), language_name(f"a/b{suffix}")) == (profile, language.label)
        assert steady(f"src/cart{suffix}:12: wrong", "") == "wrong"


@each_language
def test_an_ecosystem_has_every_part(language):
    ecosystem = ecosystem_for(language)
    assert Ecosystem in type(ecosystem).__mro__
    inherited = {name for name, part in vars(Ecosystem).items() if getattr(type(ecosystem), name) is part}
    assert {name for name in inherited if not name.startswith("_")} <= {
        "check",
        "propose",
        "next_recipes",
        "path_of",
        "plain_name",
        "unsupported_runner",
    }
    recipe = ecosystem.recipe_type.read(ecosystem.example)
    assert settings_of(recipe) == ecosystem.example
    stored = {
        key: value for key, value in ecosystem.example.items() if value or key not in recipe.optional_fields
    }
    assert recipe.environment().recipe == stored
    assert {"commands"} <= set(ecosystem.recipe_type.row_fields) <= set(ecosystem.example)


@each_language
def test_a_grammar_has_the_nodes_that_the_profile_names(language):
    profile = PROFILES[language]
    path = f"a{profile.suffixes[0]}"
    syntax = syntax_of(path)
    grammar = syntax.grammar(path, "")
    assert (list(syntax.outline(path, "")), callable(syntax.resolver([path], {}.get))) == ([], True)
    assert "@comment" in syntax.COMMENTS
    assert profile.nodes.functions
    assert all(grammar.id_for_node_kind(kind, True) for kind in profile.nodes.functions)
    assert "name" in profile.lines.definition.groupindex
    assert profile.tests.definition.groups


def test_a_language_that_the_stored_policy_lacks_has_a_target_of_nought():
    form = PolicyForm(None, Policy(targets={"go": 5}))
    wanted = {TARGET + language: 0 for language in family_labels()} | {TARGET + "go": 5}
    assert {field.name: field.initial for field in form.targets()} == wanted


def test_the_supervisor_loads_no_grammar():
    script = (
        "import sys, django; django.setup(); import curation.jobs, curation.management.commands.worker; "
        "print([name for name in sys.modules if name.startswith('tree_sitter_')])"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "[]\n"
