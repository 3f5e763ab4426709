"""Walking a history."""

from dataclasses import replace
from datetime import date

import pytest

from curation.discovery.leads import Found, Seen, Skipped
from curation.discovery.mining import fixes, mine, offline, steps
from curation.discovery.mining.offline import NO_PARENT, REPEAT
from curation.discovery.options import Mining
from curation.sources.candidate import TextKind
from grading.core.dates import DatedBy, row_date
from grading.core.errors import Blocked, Reason
from grading.core.log import Log
from grading.workspace.git import commits
from tests.support.bench import BUGGY, FIXED, NEW_TESTS, OLD_TESTS, TESTS
from tests.support.repos import DATE

ROW = "a row"


def commit(repo, message, files, day=DATE):
    repo.stage(files)
    repo.git("commit", "--quiet", "--allow-empty", f"--message={message}", date=day)
    return repo.git("rev-parse", "HEAD").strip()


def fix(repo, number, **options):
    files = {f"code{number}.py": "a = 1\n", f"tests/test_{number}.py": NEW_TESTS}
    return commit(repo, f"Fix #{number}", files, **options)


def merge(repo, branch, message, into="main"):
    repo.git("checkout", "--quiet", into)
    repo.git("merge", "--quiet", "--no-ff", f"--message={message}", branch)


def leads(config, settled=(), name="acme/widgets", **options):
    return list(mine(Mining(name, offline=True, **options), config, Log(), settled))


def endings(found):
    """Without the first commit's."""
    labels = [ROW if isinstance(lead, Found | Seen) else lead.step for lead in found[:-1]]
    assert set(labels) <= {ROW, *steps(Mining("a/b", offline=True))}
    return labels


def texts(found):
    return [lead.candidate.issue_text for lead in found if isinstance(lead, Found)]


@pytest.fixture(autouse=True)
def root(repo):
    return commit(repo, "Start, for #1", {"calc.py": BUGGY, TESTS: OLD_TESTS})


@pytest.fixture(autouse=True)
def newest_first(monkeypatch):
    monkeypatch.setattr(offline, "CHANGES_PER_POINT", 0)


def test_likely_fixes_come_first_unless_they_are_much_older(repo, config, monkeypatch):
    def change(number, message, lines=1):
        commit(repo, message, {f"code{number}.py": "a = 1\n" * lines, f"tests/test_{number}.py": NEW_TESTS})

    messages = ["Fix a crash, closes #2", "Fix a crash, closes #3", "Add sums, closes #4"]
    for number, message in enumerate(messages):
        change(number, message, 200 if number == 1 else 1)
    monkeypatch.setattr(offline, "CHANGES_PER_POINT", 1)
    ranked = leads(config)
    assert texts(ranked) == messages
    again = leads(config, {lead.key for lead in ranked})
    assert [lead.key for lead in again] == [lead.key for lead in ranked]
    for _ in range(6):
        commit(repo, "Tidy", {})
    change(5, "Add more, closes #5")
    assert texts(leads(config))[0] == "Add more, closes #5"


def test_a_change_to_comments_alone_is_no_fix(repo, config):
    commit(repo, "Fix #2", {"calc.py": f"# Licensed.\n{BUGGY}", TESTS: NEW_TESTS})
    assert endings(leads(config)) == [fixes.ONLY_COMMENTS]


def test_the_text_is_the_message_and_so_goes_to_a_person(repo, config, root):
    fixed = commit(repo, "Add, for #7\n\nSigned-off-by: Test", {"calc.py": FIXED, TESTS: NEW_TESTS})
    row = leads(config)[0].candidate
    assert (row.issue_text, row.text_kind) == ("Add, for #7", TextKind.COMMIT_MESSAGE)
    assert (row.upstream_id, row.task.base_commit) == (f"acme__widgets-{fixed[:12]}", root)


def test_a_branch_with_test_and_fix_apart_gives_one_row(repo, config):
    repo.git("checkout", "--quiet", "-b", "topic")
    commit(repo, "Show the sum of #7", {TESTS: NEW_TESTS})
    commit(repo, "Add", {"calc.py": FIXED})
    repo.git("checkout", "--quiet", "main")
    base = commit(repo, "Meanwhile", {"other.py": "a = 1\n"})
    merge(repo, "main", "Merge branch 'main' into topic", into="topic")
    merge(repo, "topic", "Merge pull request #8 from someone/topic\n\nAdd")
    found = leads(config)
    assert endings(found) == [ROW, fixes.NO_ISSUE]
    assert texts(found) == ["Show the sum of #7\n\nAdd"]
    task = found[0].candidate.task
    assert task.base_commit == base
    assert "other.py" not in task.gold_patch


@pytest.mark.parametrize("stretch", [1, 500])
def test_a_branch_of_several_fixes_gives_each_once(repo, config, monkeypatch, stretch):
    monkeypatch.setattr(commits, "STRETCH", stretch)
    repo.git("checkout", "--quiet", "-b", "work")
    fix(repo, 2)
    merge(repo, "work", "Merge branch 'work'")
    repo.git("checkout", "--quiet", "work")
    fix(repo, 3)
    fix(repo, 4)
    merge(repo, "work", "Merge branch 'work'")
    fix(repo, 5)
    assert texts(leads(config)) == ["Fix #5", "Fix #4", "Fix #3", "Fix #2"]


def test_a_cherry_pick_is_the_same_lead_even_in_a_later_search(repo, config, root):
    picked = fix(repo, 2)
    kept = leads(config)[0].key
    repo.git("checkout", "--quiet", "-b", "stable", root)
    commit(repo, "Release", {"VERSION": "1"})
    repo.git("cherry-pick", "-x", picked)
    merge(repo, "stable", "Merge branch 'stable'")
    found = leads(config, {kept})
    assert (found[0], endings(found)) == (Seen(kept), [ROW, fixes.NO_ISSUE, REPEAT])


def test_a_reverted_fix_counts_only_once_it_is_back(repo, config):
    repo.git("revert", "--no-edit", fix(repo, 2))
    found = leads(config)
    assert endings(found) == [fixes.REVERT, fixes.REVERT]
    repo.git("revert", "--no-edit", "HEAD")
    assert texts(leads(config, {lead.key for lead in found if lead.lasting})) == ["Fix #2"]


def test_since_goes_by_each_commits_own_day(repo, config):
    fix(repo, 2, day="2025-07-01T00:00:00Z")
    fix(repo, 3, day="2025-06-30T23:59:59Z")
    found = leads(config, {lead.key for lead in leads(config)}, since=date(2025, 7, 1))
    assert endings(found) == [fixes.TOO_OLD, ROW]
    assert not found[0].lasting


def test_a_remote_is_fetched_again_and_read_from_its_default_branch(repo, config):
    config = replace(config, git_base=f"file://{config.git_base}")
    repo.git("checkout", "--quiet", "-b", "trunk")
    fix(repo, 2)
    first = leads(config)
    fix(repo, 3)
    assert (texts(first), texts(leads(config, {lead.key for lead in first}))) == (["Fix #2"], ["Fix #3"])


@pytest.mark.parametrize(
    ("flag", "scheme", "expected"),
    [
        ("--depth=2", "", [ROW]),
        ("--depth=2", "file://", [ROW]),
        ("--filter=blob:none", "", [fixes.INCOMPLETE] * 2),
        ("--filter=tree:0", "", [fixes.INCOMPLETE] * 2),
    ],
)
def test_what_a_shallow_or_partial_copy_lacks_is_left_for_later(
    tmp_path, repo, config, flag, scheme, expected
):
    fix(repo, 2)
    fix(repo, 3)
    repo.git("config", "uploadpack.allowFilter", "true")
    repo.git("clone", "--bare", flag, repo.path.as_uri(), str(tmp_path / "copies" / repo.name))
    found = leads(replace(config, git_base=f"{scheme}{tmp_path / 'copies'}"))
    assert endings(found) == expected
    assert found[-1].step == NO_PARENT
    assert not any(lead.lasting for lead in found if isinstance(lead, Skipped))


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("--help", Reason.NO_REPOSITORY),
        ("acme/$(id)", Reason.NO_REPOSITORY),
        ("acme/empty", Reason.NO_COMMIT),
    ],
)
def test_a_repository_that_cannot_be_mined_is_named(repo, config, name, reason):
    repo.git("init", "--quiet", "../empty")
    with pytest.raises(Blocked) as caught:
        leads(config, name=name)
    assert caught.value.reason is reason
    assert name in caught.value.sentence


def test_a_merged_fix_is_dated_by_its_earliest_commit(repo, config):
    commit(repo, "Start", {"a.py": "a = 1\n"}, day="2001-01-01T00:00:00Z")
    repo.git("checkout", "--quiet", "-b", "topic")
    fix(repo, 1, day="2002-02-02T00:00:00Z")
    merge(repo, "topic", "Merge pull request #2 from someone/topic")

    assert leads(config)[0].candidate.date == row_date("2002-02-02", DatedBy.COMMIT)
