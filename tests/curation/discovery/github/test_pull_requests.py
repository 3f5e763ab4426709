from datetime import date

import pytest

from curation.discovery.leads import Found, Seen
from curation.discovery.mining import fixes
from curation.discovery.mining.github import pull_candidates
from curation.discovery.mining.github.pull_candidates import STEPS
from curation.discovery.mining.github.references import closed_by
from curation.sources.candidate import TextKind
from grading.core.dates import DatedBy, row_date
from grading.core.limits import ISSUE
from grading.patches import read_patch
from tests.curation.discovery.github.server import Reply, error


def only(project, number, **fields):
    project.pulls = [pull | fields for pull in project.pulls if pull["number"] == number]


def paths(patch):
    return [file.path for file in read_patch(patch)]


def test_each_kind_of_merge_gets_its_base_and_only_its_own_changes(mine, project, github):
    leads = mine()

    tasks = {number: lead.candidate.task for number, lead in leads.items() if isinstance(lead, Found)}
    assert {number: task.base_commit for number, task in tasks.items()} == project.bases
    for number, task in tasks.items():
        assert paths(task.gold_patch) == [f"code{number}.py"]
        assert paths(task.test_patch) == [f"tests/test_{number}.py"]
        assert leads[number].candidate.upstream_id == f"acme__prices-{number}"
    assert leads[105].candidate.issue_text == "Fault 5"
    opened = next(pull["created_at"] for pull in project.pulls if pull["number"] == 105)
    assert leads[105].candidate.date == row_date(opened, DatedBy.CREATED_AT)
    assert {number: leads[number].step for number in leads.keys() - tasks.keys()} == {
        107: fixes.NO_ISSUE,
        108: fixes.NO_TEST,
        109: pull_candidates.NOT_MERGED,
    }
    assert len(set(STEPS)) == len(STEPS)
    # Nothing for those that are skipped, and commits only where git cannot tell.
    assert sorted(github.paths) == sorted(
        [
            "pulls",
            *(f"issues/{number}" for number in range(1, 7)),
            *(f"pulls/{number}/commits" for number in (103, 104, 105)),
            "issues/3/comments",
        ]
    )


def test_the_likeliest_fixes_of_a_page_come_first(mine, project):
    said = {101: {"labels": [{"name": "bug"}]}, 102: {}, 104: {"title": "Add prices"}}
    project.pulls = [pull | said[pull["number"]] for pull in project.pulls if pull["number"] in said]

    assert list(mine()) == [101, 102, 104]


def test_the_text_holds_only_what_people_had_written_before_the_first_commit(mine, project, github):
    only(project, 103)
    github.page_size = 2

    candidate = mine()[103].candidate

    first, *rest = candidate.issue_text.split("\n\n")
    assert (first, rest[1:]) == ("Wrong value", ["Me too.", "From a deleted account."])
    assert rest[0].encode().startswith(b"It gives 1.\nI expected 2.") and "\0" not in rest[0]
    assert candidate.text_kind == TextKind.REPORT
    assert github.paths.count("issues/3/comments") == 3  # of 4 pages


def test_commits_made_anew_do_not_let_later_comments_in(mine, project):
    only(project, 103, created_at=project.comments[3][1]["created_at"])

    assert mine()[103].candidate.issue_text.endswith("Me too.")


def test_several_issues_are_joined_and_other_numbers_left_out(mine, project, github):
    only(project, 101, body="Fixes #2, fixes #50, fixes #51, fixes #52, fixes #101, closes #1, fixes #2")
    project.deleted.add(50)
    project.pulls.append(project.pull(52, state="open"))

    assert mine()[101].candidate.issue_text == "Fault 2\n\nFault 1"
    assert "issues/101" not in github.paths


def test_an_issue_that_moved_to_another_repository_is_not_ours(mine, project, github):
    only(project, 101)
    elsewhere = f"{github.url}/repos/acme/other"
    moved = Reply(200, project.issues[1] | {"repository_url": elsewhere})
    github.script = [None, error(301, "Moved Permanently", location=f"{elsewhere}/issues/9"), moved]

    assert mine()[101].step == pull_candidates.NOT_AN_ISSUE


@pytest.mark.parametrize(
    ("fields", "step", "lasting"),
    [
        ({"body": "Fixes #3"}, pull_candidates.LATE_ISSUE, True),
        ({"body": "Fixes #99"}, pull_candidates.NOT_AN_ISSUE, False),
        ({"body": "Fixes #101"}, pull_candidates.NOT_AN_ISSUE, True),
        ({"body": "Fixes #3, fixes #99"}, pull_candidates.LATE_ISSUE, False),
        ({"title": 'Revert "Fix #1"'}, fixes.REVERT, True),
        ({"merge_commit_sha": "f" * 40}, pull_candidates.NO_COMMIT, False),
        ({"merge_commit_sha": None}, pull_candidates.NO_COMMIT, False),
        ({"head": {"sha": "f" * 40}}, pull_candidates.NO_BASE, False),
    ],
)
def test_a_pull_request_is_skipped_with_its_cause(mine, project, fields, step, lasting):
    only(project, 101, **fields)

    lead = mine()[101]

    assert (lead.step, lead.lasting) == (step, lasting)
    assert step in STEPS and lead.title.startswith("#101 ")


def test_a_list_of_commits_that_github_cuts_short_is_not_trusted(mine, project, github):
    only(project, 103)
    project.commits[103] *= 70

    assert mine()[103].step == pull_candidates.TOO_MANY_COMMITS
    assert github.paths.count("pulls/103/commits") == 3


def test_commits_that_github_has_lost_do_not_end_the_search(mine, project, github):
    only(project, 103)
    github.script = [None, error(404, "Not Found")]

    assert mine()[103].step == pull_candidates.NO_COMMIT


def test_a_commit_of_a_deleted_base_branch_is_fetched_by_its_id(mine, project, tmp_path):
    only(project, 106, body="Fixes #6")
    copy = tmp_path / project.name
    project.git("clone", "--quiet", "--bare", "--no-tags", ".", str(copy))
    project.git("-C", str(copy), "update-ref", "refs/pull/106/merge", "release")
    project.git("-C", str(copy), "update-ref", "-d", "refs/heads/release")
    project.git("-C", str(copy), "update-ref", "refs/heads/main", project.root)

    leads = mine(git_base=f"file://{tmp_path}")

    assert leads[106].candidate.task.base_commit == project.bases[106]


def test_settled_leads_cost_only_the_listing(mine, github):
    leads = mine(settled={f"pull-{number}" for number in range(101, 110)})

    assert {type(lead) for lead in leads.values()} == {Seen}
    assert github.paths == ["pulls"]


def test_since_goes_by_the_merge_and_stops_paging(mine, project, github):
    only(project, 101, merged_at="2025-03-01T00:00:00Z", updated_at="2025-03-01T00:00:00Z")
    old = {"merged_at": "2025-02-28T23:59:59Z", "updated_at": "2025-04-01T00:00:00Z"}
    project.pulls += [project.pull(200, **old), project.pull(201, **old)]
    project.pulls += [project.pull(number) for number in range(300, 320)]
    github.page_size = 2

    leads = mine(since=date(2025, 3, 1), settled={"pull-201"})

    assert sorted(leads) == [101, 200, 201] and isinstance(leads[101], Found)
    assert {(leads[old].step, leads[old].lasting) for old in (200, 201)} == {(fixes.TOO_OLD, False)}
    assert github.paths.count("pulls") == 2


def test_a_renamed_repository_answers_to_both_names(mine, project, github):
    only(project, 101, body="Fixes acme/costs#1 and fixes acme/prices#2")
    github.name, github.old_name = "acme/costs", "acme/prices"

    candidate = mine()[101].candidate

    assert (candidate.task.repo, candidate.issue_text) == ("acme/prices", "Fault 1\n\nFault 2")
    assert github.paths == ["pulls", "pulls", "issues/1", "issues/2"]


@pytest.mark.parametrize(
    ("text", "numbers"),
    [
        ("close #1 closes #2 closed #3 fix #4 fixes #5 fixed #6", [1, 2, 3, 4, 5, 6]),
        ("Resolve #1, RESOLVES: #2, resolved:#3, **Fixes** GH-4, fixes #1", [1, 2, 3, 4]),
        ("Fixes #1, #2 and #3", [1]),
        ("Fixes Acme/Prices#1, fixes acme/other#2", [1]),
        ("Fixes https://git.example/acme/prices/issues/1#issuecomment-5.", [1]),
        (
            "Fixes [#2](https://git.example/acme/prices/issues/2), fixes <https://git.example/acme/prices/issues/3>",
            [2, 3],
        ),
        ("Fixes [#1](https://git.example/acme/other/issues/1)", []),
        (
            "Fixes https://other.example/acme/prices/issues/1, fixes https://git.example/acme/prices/pull/2",
            [],
        ),
        ("<!-- Say\n\nfixes #1 -->Fixes #2 <!-- fixes #3 -->", [2]),
        ("<!-- never closed\n\nfixes #1", []),
        ("`fixes #1`\n```\nfixes #2\n```\n\n    fixes #3\n\nfixes `x` #4 <code>fixes #5</code>", []),
        ("- [x] Fixes #1\r\n\r\n### Closes\r\n#2", [1, 2]),
        ("prefixes #1, hot-fix #2, see #3, fixes #4a, fixes #0, fixes#5", []),
        ("<div>\n<![odd x]>\nfixes #1", [1]),
    ],
)
def test_closing_keywords(text, numbers):
    assert closed_by(text, {"acme/prices"}, "git.example") == numbers


def test_an_issue_that_is_not_found_settles_none_of_its_pull_requests(mine, project, github):
    project.pulls = [pull | {"body": "Fixes #1"} for pull in project.pulls if pull["number"] in (101, 102)]
    github.script = [None, error(404, "Not Found")]

    assert [lead.lasting for lead in mine().values()] == [False, False]
    assert isinstance(mine()[101], Found)


def test_comments_that_are_not_found_skip_the_pull_request_this_time(mine, project, github):
    only(project, 103)
    github.script = [None, None, None, error(404, "Not Found")]

    lead = mine()[103]

    assert (lead.step, lead.lasting) == (pull_candidates.NO_COMMENTS, False)


def test_an_issue_over_the_limit_makes_no_row(mine, project):
    only(project, 101)
    project.issues[1] = project.issues[1] | {"body": "a" * ISSUE.most}

    assert mine()[101].step == fixes.LONG_ISSUE
