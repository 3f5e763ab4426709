"""From a merged pull request to a candidate, with the checks that cost no request first."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache, cached_property
from itertools import chain
from urllib.parse import urlsplit

from curation.discovery.leads import Found, Skipped
from curation.discovery.mining import fixes, messages
from curation.discovery.mining.github.client import Api, Missing
from curation.discovery.mining.github.issues import Issues, work_began
from curation.discovery.mining.github.merged_commits import Commit, MergedCommits
from curation.discovery.mining.github.references import closed_by, unindented
from curation.discovery.mining.github.shapes import Pull, PullCommit
from curation.sources.candidate import TextKind
from curation.sources.checks import storable
from curation.sources.parsed_row import id_in
from grading.core.config import Config
from grading.core.dates import DatedBy, row_date
from grading.core.errors import Blocked, Reason
from grading.core.limits import ISSUE
from grading.core.log import Log, Relay
from grading.workspace.git.commits import History, open_history
from grading.workspace.git.mirrors import open_mirror

ORIGIN = "mined"
# GitHub lists no more than this.
MOST_COMMITS = 250

NOT_MERGED = "Not merged"
NO_COMMIT = "Its commits cannot be found"
TOO_MANY_COMMITS = f"Has {MOST_COMMITS} commits or more"
NO_BASE = "Has no single base commit"
NOT_AN_ISSUE = "What it closes is no issue of this repository"
LATE_ISSUE = "The issue was opened after the pull request"
NO_COMMENTS = "The issue's comments cannot be found"
STEPS = (
    NOT_MERGED,
    fixes.TOO_OLD,
    fixes.REVERT,
    fixes.NO_ISSUE,
    NO_COMMIT,
    TOO_MANY_COMMITS,
    NO_BASE,
    *fixes.STEPS,
    NOT_AN_ISSUE,
    LATE_ISSUE,
    NO_COMMENTS,
)


class _Skip(Exception):
    def __init__(self, step: str, lasting: bool = True) -> None:
        self.step, self.lasting = step, lasting


def key_of(pull: Pull) -> str:
    return f"pull-{pull.number}"


def skipped(pull: Pull, step: str, lasting: bool = True) -> Skipped:
    return Skipped(key_of(pull), step, _title(pull), lasting)


def _title(pull: Pull) -> str:
    return storable(f"#{pull.number} {pull.title}")


class Sifter:
    def __init__(self, repo: str, api: Api, config: Config, log: Log) -> None:
        self._repo, self._api, self._config, self._log = repo, api, config, log
        self._issues = Issues(api)
        self._landings: set[str] = set()

    def learn(self, page: Sequence[Pull]) -> None:
        self._issues.rule_out(pull.number for pull in page)
        self._landings.update(pull.merge_commit_sha or "" for pull in page if pull.merged_at)

    def sift(self, pull: Pull) -> Found | Skipped:
        try:
            return self._lead(pull)
        except _Skip as skip:
            return skipped(pull, skip.step, skip.lasting)

    def _lead(self, pull: Pull) -> Found | Skipped:
        if messages.is_revert(pull.title):
            raise _Skip(fixes.REVERT)
        described = self._closed_by(pull, (pull.title, pull.body or ""))
        landing = self._landing(pull, worth_fetching=bool(described))
        if not described:
            self._numbers(pull, described, landing.possible_messages())
        numbers = self._numbers(pull, described, landing.messages())
        lead = self._split(pull, landing)
        if isinstance(lead, Skipped):
            return lead
        text = storable(self._text(pull, numbers, landing))
        if len(text) > ISSUE.most:
            # It may be edited.
            raise _Skip(fixes.LONG_ISSUE, lasting=False)
        return replace(lead, candidate=replace(lead.candidate, issue_text=text))

    def _closed_by(self, pull: Pull, texts: Iterable[str]) -> list[int]:
        names, host = {self._repo.lower(), pull.repo.lower()}, urlsplit(pull.html_url).netloc
        return [number for text in texts for number in closed_by(text, names, host)]

    def _numbers(self, pull: Pull, described: list[int], landed: list[str]) -> list[int]:
        numbers = dict.fromkeys(described + self._closed_by(pull, map(unindented, landed)))
        if not any(map(self._issues.may_exist, numbers)):
            raise _Skip(NOT_AN_ISSUE if numbers else fixes.NO_ISSUE, self._issues.are_settled(numbers))
        return list(numbers)

    @cached_property
    def _history(self) -> History:
        return open_history(self._repo, self._config, self._log)

    def _landing(self, pull: Pull, worth_fetching: bool) -> MergedCommits:
        store, commit = self._history.store, pull.merge_commit_sha
        if not commit or not (store.resolve(commit, "commit") or (worth_fetching and self._fetch(commit))):
            raise _Skip(NO_COMMIT if worth_fetching else fixes.NO_ISSUE, lasting=False)
        return MergedCommits(pull, store, cache(lambda: self._listed_commits(pull)), self._landings)

    def _fetch(self, commit: str) -> bool:
        """For one that was merged a moment ago, or into a branch that is deleted."""
        relay = Relay(self._log)
        try:
            open_mirror(self._repo, commit, self._config, relay)
        except Blocked as error:
            if relay.raised or error.reason is not Reason.NO_COMMIT:
                raise
            return False
        return True

    def _listed_commits(self, pull: Pull) -> list[Commit]:
        pages = self._api.pages(f"repos/{pull.repo}/pulls/{pull.number}/commits", list[PullCommit])
        try:
            commits = [Commit.listed(item) for item in chain.from_iterable(pages)]
        except Missing:
            raise _Skip(NO_COMMIT, lasting=False) from None
        if len(commits) >= MOST_COMMITS:
            # The first commit may be among those left out.
            raise _Skip(TOO_MANY_COMMITS)
        return commits

    def _split(self, pull: Pull, landing: MergedCommits) -> Found | Skipped:
        if not (ends := landing.ends()):
            # A shallow copy can be the cause.
            raise _Skip(NO_BASE, lasting=False)
        base, fixed = map(self._history.tree, ends)
        name, title = id_in(self._repo, pull.number), _title(pull)
        opened = row_date(pull.created_at, DatedBy.CREATED_AT)
        # The title stands in for the text, which costs requests.
        return fixes.lead_from(
            base, fixed, fixes.Fix(key_of(pull), name, title, title, TextKind.REPORT, ORIGIN, opened)
        )

    def _text(self, pull: Pull, numbers: list[int], landing: MergedCommits) -> str:
        issues = {number: issue for number in numbers if (issue := self._issues.get(pull.repo, number))}
        # One written after the pull request describes the fix, not the fault.
        earlier = {number: issue for number, issue in issues.items() if issue.created_at <= pull.created_at}
        if not earlier:
            raise _Skip(LATE_ISSUE if issues else NOT_AN_ISSUE, self._issues.are_settled(numbers))
        # Without comments, the time of the first commit is not worth a request.
        commits = landing.own_commits if any(issue.comments for issue in earlier.values()) else ()
        before = work_began(pull, commits)
        try:
            return "\n\n".join(self._issues.text(pull.repo, *each, before) for each in earlier.items())
        except Missing:
            raise _Skip(NO_COMMENTS, lasting=False) from None
