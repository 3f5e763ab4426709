"""Decides which of a file's candidates are new, and which repeat a row."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from curation.actions.imports.known_fixes import Known, KnownFixes
from curation.actions.imports.late_dates import fill_dates
from curation.models import Batch, Measurement, Row
from curation.sources.candidate import Candidate, Repeat
from curation.sources.same_fix import twin_fingerprint
from curation.sources.selection import Quota
from curation.sources.spool import Spool
from grading.core.results import Verification
from grading.core.task import SourceFile, Task


@dataclass
class Admission:
    """One pass over a file. Twins are rows with one fix that a dataset lists under several ids."""

    batch: Batch
    quota: Quota
    # Rows that match one with another id. They are its twins if that id comes later in the file.
    undecided: Spool[Candidate]
    added: int = 0
    over_limit: int = 0
    repeats: list[Repeat] = field(default_factory=list)
    # By fingerprint.
    _known: dict[str, Known] = field(default_factory=dict)
    # What a lost attempt at this batch stored, and this pass has yet to reach.
    _stored_before: set[str] = field(default_factory=set)
    # For each origin and fix, the id in this file that the first row with that fix stands for.
    _holders: dict[tuple[str, str], str] = field(default_factory=dict)
    # The stored rows that the latest candidates may have been released from.
    _exported: dict[tuple[str, ...], str] = field(default_factory=dict)
    # The latest candidates that repeat a stored row, by its id.
    _repeating: dict[str, Candidate] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._fixes = KnownFixes(self.batch)

    def admit(self, candidates: Sequence[Candidate]) -> list[Candidate]:
        """The rows to store. Call it under the import lock, unless nothing will be stored."""
        self._look_up(candidates)
        released = _released(candidates)
        self._exported = _exported(candidates, self.batch)
        self._repeating = {}
        new = [row for candidate in candidates for row in self._sort(candidate, released)]
        if not self.batch.dry_run:
            fill_dates(self._repeating)
        return new

    def settle(self, undecided: Sequence[Candidate]) -> list[Candidate]:
        """Like `admit`, once the whole file has been read."""
        self._look_up(undecided)
        new: list[Candidate] = []
        for candidate in undecided:
            self._hold(candidate)
            new += self._sort(candidate, {})
        return new

    def _sort(self, candidate: Candidate, released: dict[str, Task]) -> Iterator[Candidate]:
        own_id, twin = candidate.upstream_id.lower(), twin_fingerprint(candidate)
        if found := self._fixes.take_found_row(candidate):
            self._known.setdefault(candidate.fingerprint, found)
        first = self._known.get(candidate.fingerprint)
        if first and candidate.named and first.upstream_id.lower() == own_id:
            self._hold(candidate)
        holder = self._holders.get((candidate.origin, candidate.fingerprint))
        if _is_as_released(candidate.task, released.get(candidate.upstream_id)):
            self._repeat(candidate, Known(candidate.upstream_id, candidate.upstream_id))
        elif row_id := self._exported.get(
            _as_measured(candidate.upstream_id, candidate.task.repo, candidate.task)
        ):
            self._repeat(candidate, Known(candidate.upstream_id, row_id))
        elif twin in self._known:
            self._repeat(candidate, self._known[twin])
        elif first is None and (renamed := self._fixes.under_another_name(candidate)):
            self._repeat(candidate, renamed)
        elif first is None:
            yield from self._add(candidate)
        elif holder == own_id or not candidate.named:
            self._repeat(candidate, first)
        elif holder:
            yield from self._add(replace(candidate, fingerprint=twin))
        else:
            self.undecided.add(candidate)

    def _hold(self, candidate: Candidate) -> None:
        self._holders.setdefault((candidate.origin, candidate.fingerprint), candidate.upstream_id.lower())

    def _add(self, candidate: Candidate) -> Iterator[Candidate]:
        if not self.quota.take(candidate.task.repo):
            self.over_limit += 1
            return
        self.added += 1
        known = Known(candidate.upstream_id, repo=candidate.task.repo, line=candidate.line)
        self._known[candidate.fingerprint] = known
        self._fixes.add(candidate, known)
        if candidate.named:
            self._hold(candidate)
        if candidate.fingerprint not in self._stored_before:
            yield candidate

    def _repeat(self, candidate: Candidate, known: Known) -> None:
        self.repeats.append(Repeat(candidate.line, candidate.upstream_id, known.row_id, known.line))
        if known.row_id:
            self._repeating.setdefault(known.row_id, candidate)

    def _look_up(self, candidates: Sequence[Candidate]) -> None:
        self._fixes.look_up(candidates)
        wanted = {key for each in candidates for key in (each.fingerprint, twin_fingerprint(each))}
        rows = Row.objects.only("fingerprint", "upstream_id", "batch_id")
        for key, row in rows.in_bulk(wanted - self._known.keys(), field_name="fingerprint").items():
            if row.batch_id == self.batch.pk:
                self._stored_before.add(key)
            else:
                self._known[key] = Known(row.upstream_id, row.pk)


def _exported(candidates: Sequence[Candidate], batch: Batch) -> dict[tuple[str, ...], str]:
    """Fingerprints are of rows as submitted, and verification may have rewritten the commit and patches."""
    measured = (
        Measurement.objects.filter(
            row__upstream_id__in=[each.upstream_id for each in candidates if each.released]
        )
        .exclude(row__batch_id=batch.pk)
        .select_related("row")
        .defer("context", "originals")
    )
    return {
        _as_measured(each.row.upstream_id, each.row.repo, each.verification): each.row_id for each in measured
    }


def _as_measured(upstream_id: str, repo: str, row: Task | Verification) -> tuple[str, ...]:
    return upstream_id, repo, row.base_commit, row.gold_patch, row.test_patch


def _released(candidates: Sequence[Candidate]) -> dict[str, Task]:
    """Our own rows that these name, as a release gives them: with whole test files and set-up commands."""
    measured = Measurement.objects.filter(row__in=[each.upstream_id for each in candidates])
    return {
        each.row_id: Task(
            language=each.row.submission.task.language,
            repo=each.row.repo,
            base_commit=each.verification.base_commit,
            gold_patch=each.verification.gold_patch,
            test_patch=each.verification.test_patch,
            test_files=_published_files(each),
            env_setup_cmds=each.verification.env_setup_cmds,
        )
        for each in measured.select_related("row__submission").defer("context", "originals")
    }


def _published_files(measurement: Measurement) -> tuple[SourceFile, ...]:
    row, measured = measurement.row, measurement.verification
    return (row.current_revision().published(measured) if row.revision_number > 1 else measured).test_files


def _is_as_released(task: Task, released: Task | None) -> bool:
    """The id alone is not enough: another installation gives the same ids, and a row can be corrected."""
    return (
        released is not None
        and (task.repo, task.base_commit) == (released.repo, released.base_commit)
        and (task.gold_patch, task.env_setup_cmds) == (released.gold_patch, released.env_setup_cmds)
        and (
            task.test_patch == released.test_patch
            if task.test_patch
            else task.test_files == released.test_files
        )
    )
