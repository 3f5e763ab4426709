"""Mining from git's history alone."""

import time
from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from heapq import heappop, heappush

from curation.discovery.leads import Found, Lead, Seen, Settled, Skipped
from curation.discovery.mining import fixes, messages, ranking
from curation.discovery.mining.changes import MergedChange, changes
from curation.discovery.options import Mining
from curation.sources.candidate import TextKind
from curation.sources.checks import storable
from curation.sources.parsed_row import FROM_HISTORY, id_in
from curation.sources.same_fix import digest, edits
from grading.core.config import Config
from grading.core.dates import DatedBy, read_time, row_date
from grading.core.log import Log, LogStep, Phase
from grading.patches import read_patch
from grading.workspace.cache.holds import using_cache
from grading.workspace.git.commits import History, open_history
from grading.workspace.sandbox.processes import HEARTBEAT_SECONDS

NO_PARENT = "First commit of this copy"
REPEAT = "Same fix as a newer commit"
STEPS = (fixes.TOO_OLD, fixes.REVERT, fixes.NO_ISSUE, NO_PARENT, *fixes.STEPS, REPEAT)
# A point of rank makes up for being this many changes older.
CHANGES_PER_POINT = 50
_SHORT_ID = 7
_LONGEST_TITLE = 150


def commit_leads(
    options: Mining, config: Config, log: Log, settled: Settled, *, ranked: bool = True
) -> Iterator[Lead]:
    """Newest first, unless `ranked`."""
    with using_cache(config, options.repo):
        history = open_history(options.repo, config, log)
        search = _Search(history, options.since, settled)
        yield from search.leads(_reported(changes(history), log), ranked)


def _reported(found: Iterator[MergedChange], log: Log) -> Iterator[MergedChange]:
    entry = LogStep(Phase.CHECKOUT, "Read the history", "", exit_code=0, finished=True)
    started = due = time.monotonic()
    for change in found:
        if (now := time.monotonic()) >= due:
            entry.output = f"Reached {change.commit.id[:12]}, of {change.commit.day}."
            entry.seconds, due = now - started, now + HEARTBEAT_SECONDS
            log.record(entry)
        yield change


class _Search:
    """Reads changes newest first, so it meets a revert before what that undid."""

    def __init__(self, history: History, since: date | None, settled: Settled) -> None:
        self._history, self._since, self._settled = history, since, settled
        self._undone: set[str] = set()
        self._fixes: set[str] = set()

    def leads(self, newest_first: Iterator[MergedChange], ranked: bool) -> Iterator[Lead]:
        """A change that may make a row waits until no older one could outrank it."""
        waiting: list[tuple[int, int, MergedChange]] = []
        for age, change in enumerate(newest_first):
            while waiting and waiting[0][0] <= age:
                yield self._follow(heappop(waiting)[-1])
            if lead := self._by_message(change):
                yield lead
            else:
                delay = CHANGES_PER_POINT * self._doubt(change) if ranked else 0
                heappush(waiting, (age + delay, age, change))
        while waiting:
            yield self._follow(heappop(waiting)[-1])

    def _doubt(self, change: MergedChange) -> int:
        commit = change.commit
        size = ranking.by_size(self._history.store, commit.parents[0], commit.id)
        whole = "\n".join(each.message for each in change.commits)
        return ranking.BEST - ranking.by_words(change.title, whole) - size

    def _by_message(self, change: MergedChange) -> Lead | None:
        """None if its files must be read."""
        commit = change.commit
        is_undone = self._note_reverts(change)
        if self._since and commit.day < self._since:
            return _skipped(change, fixes.TOO_OLD, lasting=False)
        if commit.id in self._settled:
            return Seen(commit.id)
        if is_undone or messages.is_revert(change.title):
            return _skipped(change, fixes.REVERT, lasting=not is_undone)
        if not change.refers_to_an_issue:
            return _skipped(change, fixes.NO_ISSUE)
        if not commit.parents:
            return _skipped(change, NO_PARENT, lasting=False)
        return None

    def _follow(self, change: MergedChange) -> Lead:
        lead = self._lead(change)
        return self._once(lead, change) if isinstance(lead, Found) else lead

    def _note_reverts(self, change: MergedChange) -> bool:
        """Whether a newer commit undid this change. A revert that was undone counts for nothing."""
        is_undone = any(commit.id[:_SHORT_ID] in self._undone for commit in change.commits)
        if not is_undone:
            for commit in change.commits:
                self._undone.update(name[:_SHORT_ID] for name in messages.reverted_commits(commit.message))
        return is_undone

    def _lead(self, change: MergedChange) -> Found | Skipped:
        commit, history = change.commit, self._history
        name = id_in(history.repo, commit.id[:12])
        # A branch can be read before it is merged.
        times = filter(None, (read_time(each.seconds) for each in change.commits))
        began = row_date(min(times, default=None), DatedBy.COMMIT)
        about = fixes.Fix(
            commit.id, name, _title(change), change.text, TextKind.COMMIT_MESSAGE, FROM_HISTORY, began
        )
        return fixes.lead_from(history.tree(commit.parents[0]), history.tree(commit.id), about)

    def _once(self, lead: Found, change: MergedChange) -> Lead:
        """A fix is known by its edits, so that a cherry-pick of it is the same lead in any later search."""
        code = [file for file in read_patch(lead.candidate.task.gold_patch) if fixes.is_code(file.path)]
        key = digest(edits(code))
        if key in self._fixes:
            return _skipped(change, REPEAT, lasting=False)
        self._fixes.add(key)
        return Seen(key) if key in self._settled else replace(lead, key=key)


def _skipped(change: MergedChange, step: str, *, lasting: bool = True) -> Skipped:
    return Skipped(change.commit.id, step, _title(change), lasting)


def _title(change: MergedChange) -> str:
    return storable(f"{change.commit.id[:_SHORT_ID]} {change.title}"[:_LONGEST_TITLE])
