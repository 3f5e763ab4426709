"""Which rows go into a release: the filters, then the gate, the checks asked for, the cap and the quotas."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, fields
from functools import cached_property

from django.db.models import QuerySet

from curation.actions.releases.draws import over_cap, over_quota, shortfalls
from curation.actions.releases.exposed_rows import exposed_rows, rows_to_part
from curation.actions.releases.gate import holds, low_rated_rows, weak_rows
from curation.actions.releases.licence_audit import audit_rows, unaudited
from curation.actions.releases.rows import whole_rows
from curation.actions.review.unread_rows import unread_rows
from curation.actions.trained_rows import trained_rows
from curation.models import Row, State
from curation.models.releases import Hold, LeftOut, LicenceWarning, Plan
from curation.overlap import EvaluationSet, identify
from curation.sources.selection import Selection

# Rows are deleted in no other way.
WITHDRAWN = "It had been withdrawn with its batch."


@dataclass
class Chosen:
    rows: list[Row]
    # A row is here once for each hold on it.
    left_out: list[LeftOut] = field(default_factory=list)
    # A sentence for each quota that is not filled.
    shortfalls: tuple[str, ...] = ()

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
    if plan.ids:
        chosen.leave_out(_listed_in_vain(plan))
    chosen.leave_out(holds(approved, chosen.rows, permissive_only=plan.permissive_only))
    if plan.min_strength:
        chosen.leave_out(weak_rows(approved, plan.min_strength))
    if plan.min_rating:
        chosen.leave_out(low_rated_rows(approved, plan.min_rating))
    if evaluation:
        chosen.leave_out(_overlapping(chosen.rows, evaluation))
    if plan.without_trained:
        chosen.leave_out(trained_rows(chosen.rows))
    # After the others, so that no row gives way to one that cannot go in.
    if plan.without_exposed:
        chosen.leave_out(rows_to_part(chosen.rows))
    # Last, so that a row which cannot go in does not use up a place.
    if plan.limit_per_repo:
        chosen.leave_out(over_cap(chosen.rows, plan.limit_per_repo, plan.seed))
    chosen.leave_out(over_quota(chosen.rows, plan))
    chosen.shortfalls = tuple(shortfalls(chosen.rows, plan))
    return chosen


def matching_rows(plan: Plan) -> QuerySet[Row]:
    filters = {"language__in": plan.language, "source": plan.source, "leak": plan.leak, "batch": plan.batch}
    rows = Row.objects.filter(state=State.APPROVED, **{key: each for key, each in filters.items() if each})
    if plan.ids:
        rows = rows.filter(pk__in=plan.ids)
    if plan.repo:
        repos = rows.order_by().values_list("repo", flat=True).distinct()
        rows = rows.filter(repo__in=list(filter(Selection(repos=plan.repo).has_repo, repos)))
    return rows.exclude(pk__in=unread_rows()) if plan.read_only else rows


def filtered_out(approved: QuerySet[Row], plan: Plan) -> Iterator[tuple[str, str]]:
    """A row's id and a sentence, for each filter that the row does not match."""
    for each in fields(plan):
        alone = Plan(**{each.name: getattr(plan, each.name)})
        if str(alone):
            for row_id in approved.exclude(pk__in=matching_rows(alone)).values_list("pk", flat=True):
                yield row_id, unmatched(alone)


def unmatched(plan: Plan) -> str:
    return "It was not on the list of ids." if plan.ids else f"It did not match the filter “{plan}”."


def _listed_in_vain(plan: Plan) -> Iterator[LeftOut]:
    """A row that was asked for by name must not go missing without a word."""
    listed = Row.objects.filter(pk__in=plan.ids)
    stored = {row_id: (repo, state) for row_id, repo, state in listed.values_list("pk", "repo", "state")}
    sentences = defaultdict(list)
    for row_id, sentence in filtered_out(listed.filter(state=State.APPROVED), plan):
        sentences[row_id].append(sentence)
    for row_id in plan.ids:
        repo, state = stored.get(row_id, ("", None))
        if state != State.APPROVED:
            yield LeftOut(row_id, repo, Hold.UNAPPROVED, f"Its state is “{state}”." if state else WITHDRAWN)
        elif row_id in sentences:
            yield LeftOut(row_id, repo, Hold.FILTERED, " ".join(sentences[row_id]))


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
