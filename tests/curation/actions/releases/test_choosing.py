"""A list of ids, a minimum rating and quotas."""

import json
import zlib
from collections import Counter
from itertools import pairwise

import pytest

from curation.actions.releases.absences import recorded_causes
from curation.actions.releases.chosen_rows import choose_rows
from curation.actions.releases.draws import read_quota
from curation.forms.releases import PlanForm, choices_of
from curation.models import Decision, Release, Row, State
from curation.models.releases import Contents, Plan
from tests.curation.actions.releases.rows import approved
from tests.support.builders import make_row, write_rows

pytestmark = pytest.mark.django_db


def chosen(**plan):
    return {row.id for row in choose_rows(Plan(**plan)).rows}


def rated(*decisions):
    row = approved()
    for fields in decisions:
        Decision.objects.create(row=row, revision=row.current_revision(), choice="accept", **fields)
    return row


def test_every_listed_row_goes_in_or_is_named(command, tmp_path):
    taken, unlisted, go, disputed = approved(), approved(), approved(language="go"), approved(disputed=True)
    waiting = make_row(State.REVIEW)
    command("export", tmp_path / "all")
    ids = write_rows(tmp_path / "ids", taken.upstream_id, taken.id, go.id, disputed.id, waiting.id)

    said = command("export", tmp_path / "v1", "--ids", ids, "--language", "python").stderr

    release = Release.objects.first()
    assert [each.row_id for each in release.rows.all()] == [taken.id]
    assert f"{waiting.id} is left out (listed, but not approved): Its state is “review”." in said
    assert f"{go.id} is left out (listed, but filtered out): It did not match the filter “Python”." in said
    assert f"{disputed.id} is left out (open disagreement)" in said
    assert recorded_causes(release)[unlisted.id] == "It was not on the list of ids."
    assert "a list of 4 ids" in (tmp_path / "v1" / "README.md").read_text()

    write_rows(ids, *command("rows", "--json", "--state", "review").stdout.splitlines())
    dry = command("export", tmp_path / "v2", "--ids", ids, "--dry-run")
    assert (json.loads(dry.stdout)["hold"], "not approved: 1" in dry.error) == ("unapproved", True)


def test_an_unknown_or_shared_id_or_an_empty_list_makes_no_release(command, tmp_path):
    row, _, _ = approved(), approved(upstream_id="twice"), approved(upstream_id="twice")
    for names, words in {
        (row.id, "lost-1"): "'lost-1'",
        ("twice",): "Give one of those",
        (): "no id",
    }.items():
        assert (
            words in command("export", tmp_path / "v1", "--ids", write_rows(tmp_path / "ids", *names)).error
        )
    assert not Release.objects.exists()


def test_the_lowest_standing_rating_of_the_current_revision_decides():
    good = rated({"clarity": 2, "fairness": 3}, {"clarity": 0, "undone": True})
    half = rated({"clarity": 3, "final": True})
    split, zero = rated({"fairness": 3}, {"clarity": 3, "fairness": 1}), rated({"clarity": 0})
    unrated, edited = rated({}), rated({"clarity": 3})
    revision = edited.current_revision()
    revision.pk, revision.number = None, 2
    revision.save()
    Row.objects.filter(pk=edited.pk).update(revision_number=2)

    assert (chosen(min_rating=2), chosen(min_rating=3)) == ({good.id, half.id}, {half.id})
    held = {each.id: each for each in choose_rows(Plan(min_rating=2)).left_out}
    assert {key: each.hold for key, each in held.items()} == {
        **dict.fromkeys((split.id, zero.id), "low_rating"),
        **dict.fromkeys((unrated.id, edited.id), "unrated"),
    }
    assert held[split.id].sentence == "It was rated 1 of 3 for fairness. The minimum is 2."


def test_a_quota_is_spread_and_filled_from_rows_that_can_go_in():
    for repo in ("a/big",) * 5 + ("b/small", "c/small"):
        approved(repo=repo)
    approved(repo="d/held", disputed=True)
    go = approved(language="go")

    draws = [chosen(quota=(("python", size),)) for size in range(1, 8)]
    assert [len(each) for each in draws] == list(range(2, 9))
    assert all(smaller < larger for smaller, larger in pairwise(draws))
    repos = Counter(Row.objects.filter(pk__in=draws[3] - {go.id}).values_list("repo", flat=True))
    assert repos == {"a/big": 2, "b/small": 1, "c/small": 1}
    short = choose_rows(Plan(quota=(("python", 4), ("go", 1)), limit_per_repo=1)).shortfalls
    assert short == ("The quota for Python is not filled: 3 of 4.",)


def test_javascripts_quota_covers_typescript_unless_that_has_its_own(command, as_admin, tmp_path):
    approved(language="javascript"), approved(language="typescript"), approved(language="typescript")
    assert len(chosen(quota=read_quota("javascript=1"))) == 1
    assert len(chosen(quota=read_quota("TypeScript = 1, javascript=5"))) == 2

    flags, short = ("--quota", "javascript=2", "--quota", "go=3"), "Go is not filled: 0 of 3."
    assert short in command("export", tmp_path / "v1", *flags, "--dry-run").stderr
    said = command("export", tmp_path / "v1", *flags).stderr
    assert short in said
    assert "The quotas leave out 1 row." in said
    assert "at most 2 in JavaScript and TypeScript, 3 in Go" in (tmp_path / "v1" / "README.md").read_text()
    for address in (Release.objects.get().get_absolute_url(), "/releases/gate/?quota=go=3"):
        assert short in as_admin.get(address).text


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("go", "LANGUAGE=N"),
        ("go=0", "from 1"),
        ("go=1,000", "'000'"),
        ("c=1", "one of python"),
        ("go=1 go=2", "two"),
    ],
)
def test_a_bad_quota_is_refused(text, words):
    with pytest.raises(ValueError, match=words):
        read_quota(text)


def test_an_empty_quota_makes_no_release(command, tmp_path):
    approved()
    assert "--quota: The value is empty" in command("export", tmp_path / "v1", "--quota", "").error
    assert not Release.objects.exists()


def test_a_plan_comes_back_as_the_form_that_made_it():
    plan = Plan(ids=(approved().id, approved().id), min_rating=2, quota=(("python", 1000), ("go", 2)))
    release = Release.objects.get(pk=Release.objects.create(plan=plan).pk)
    form = PlanForm(choices_of(release))
    assert form.is_valid()
    assert form.plan() == plan


def test_what_was_stored_without_these_fields_loads():
    def load(name, stored):
        return Release._meta.get_field(name).from_db_value(b"\1" + zlib.compress(json.dumps(stored).encode()))

    assert load("plan", {"language": ["go"], "seed": 7}) == Plan(language=("go",), seed=7)
    assert load("contents", {"overlap": ""}) == Contents()
