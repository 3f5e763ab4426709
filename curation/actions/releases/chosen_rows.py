"""Which rows go into a release: the filters, then the gate, the checks asked for, and the cap."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property

from django.db.models import QuerySet

from curation.actions.releases.exposed_rows import exposed_rows, rows_to_part
from curation.actions.releases.gate import holds, weak_rows
from curation.actions.releases.licence_audit import audit_rows, unaudited
from curation.actions.releases.rows import whole_rows
from curation.actions.review.unread_rows import unread_rows
from curation.actions.trained_rows import trained_rows
from curation.models import Row, State
from curation.models.releases import Hold, LeftOut, LicenceWarning, Plan
from curation.overlap import EvaluationSet, identify
from curation.sources.selection import Selection, upstream_repo


@dataclass
class Chosen:
    rows: list[Row]
    # A row is here once for each hold on it.
    left_out: list[LeftOut] = field(default_factory=list)

    @property
    def left_out_count(self) -> int:
        return len({each.id for each in self.left_out})

    @property
    def warnings(self) -> tuple[LicenceWarning, ...]:
        counts = Counter((row.repo, warning) for row in self.rows if (warning := row.terms.warning()))
        return tuple(LicenceWarning(*about, count) for about, count in sorted(counts.items()))

    @cached_property
    def cautions(self) -> tuple[LeftOut, ...]:
        """What an option would hold against rows that go in. The first search for exposed rows is slow."""
        return (*exposed_rows(self.rows), *trained_rows(self.rows))

    def leave_out(self, found: Iterable[LeftOut]) -> None:
        self.left_out += found
        ids = {each.id for each in self.left_out}
        self.rows = [row for row in self.rows if row.id not in ids]

    def why_none(self) -> str:
        if counts := Counter(each.hold for each in self.left_out):
            causes = ", ".join(f"{hold.label.lower()}: {count:,}" for hold, count in counts.items())
            remedy = " `patchbench retry --stale` queues the stale ones." if Hold.STALE in counts else ""
            return f"Every row asked for is kept out ({causes}), so there is nothing to export.{remedy}"
        if Row.objects.filter(state=State.APPROVED).exists():
            return "No approved row matches the filters, so there is nothing to export."
        return "No row is approved yet, so there is nothing to export. Accept some rows first."


def read_licences(plan: Plan) -> None:
    """Those not read yet. It may fetch, so no page calls it. The gate names any that stay unread."""
    audit_rows(matching_rows(plan))


def has_unread_licences(plan: Plan) -> bool:
    return unaudited(matching_rows(plan)).exists()


def choose_rows(plan: Plan, evaluation: EvaluationSet | None = None) -> Chosen:
    approved = matching_rows(plan)
    chosen = Chosen(list(approved.select_related("licence")))
    chosen.leave_out(holds(approved, chosen.rows, permissive_only=plan.permissive_only))
    if plan.min_strength:
        chosen.leave_out(weak_rows(approved, plan.min_strength))
    if evaluation:
        chosen.leave_out(_overlapping(chosen.rows, evaluation))
    if plan.without_trained:
        chosen.leave_out(trained_rows(chosen.rows))
    # After the others, so that no row gives way to one that cannot go in.
    if plan.without_exposed:
        chosen.leave_out(rows_to_part(chosen.rows))
    # Last, so that a row which cannot go in does not use up a place.
    if plan.limit_per_repo:
        chosen.leave_out(_over_cap(chosen.rows, plan.limit_per_repo, plan.seed))
    return chosen


def matching_rows(plan: Plan) -> QuerySet[Row]:
    filters = {"language__in": plan.language, "source": plan.source, "leak": plan.leak, "batch": plan.batch}
    rows = Row.objects.filter(state=State.APPROVED, **{key: each for key, each in filters.items() if each})
    if plan.repo:
        repos = rows.order_by().values_list("repo", flat=True).distinct()
        rows = rows.filter(repo__in=list(filter(Selection(repos=plan.repo).has_repo, repos)))
    return rows.exclude(pk__in=unread_rows()) if plan.read_only else rows


def _overlapping(rows: list[Row], evaluation: EvaluationSet) -> Iterator[LeftOut]:
    for row in whole_rows(rows):
        # Upstream's text and patch too: an evaluation set would hold those, not our edits.
        patches = dict.fromkeys([row.measurement.verification.gold_patch, row.submission.task.gold_patch])
        texts = dict.fromkeys(row.revisions.values_list("issue_text", flat=True))
        matches = {
            match.check: match.evaluation_id
            for text in texts
            for patch in patches
            for match in evaluation.matches(identify(row.id, row.repo, text, patch, row.upstream_id))
        }
        if matches:
            shared = ", ".join(f"its {check} with {other}" for check, other in matches.items())
            yield LeftOut(row.id, row.repo, Hold.OVERLAP, f"It shares {shared}.")


def _over_cap(rows: list[Row], limit: int, seed: int) -> Iterator[LeftOut]:
    """A row's lot depends on it and the seed alone, so a new row displaces one other at most."""
    taken: Counter[str] = Counter()
    for row in sorted(rows, key=lambda row: hashlib.sha256(f"{seed}:{row.fingerprint}".encode()).digest()):
        repo = upstream_repo(row.repo)
        taken[repo] += 1
        if taken[repo] > limit:
            yield LeftOut(row.id, row.repo, Hold.CAP, f"It was not among the {limit:,} drawn from {repo}.")
