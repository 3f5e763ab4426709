"""All that the row page shows about a row."""

from dataclasses import dataclass
from functools import cached_property

from django.db.models import Exists

from curation.actions.revisions.rewriting import suggested_texts
from curation.actions.revisions.suggested import OfferedIssue, offered_issue
from curation.actions.row_states import VERIFIED
from curation.display.diffs import Diff, read_diff
from curation.display.evidence import Clue, clues
from curation.display.issues import raw_issue, rendered_issue
from curation.display.listings import Listing, context_listing, whole_listing
from curation.display.long_texts import is_too_long, start_of
from curation.display.places import Mark
from curation.display.results import ResultGroup, result_groups
from curation.display.sheets import SHEET_LINES, Sheet, first_sheets
from curation.display.words import count_changes, rewrite_difference
from curation.models import Addition, Measurement, Revision, Row, Suggestion
from curation.screening.findings import Evidence, Screening, Verdict
from curation.screening.opinions import with_whole_quotes
from curation.slicing.adjustments import lines_free, lines_used
from curation.slicing.context import Context
from curation.slicing.shown_units import FEWEST_LINES, MOST_LINES
from grading.core.limits import ISSUE
from grading.core.results import Verification
from grading.core.task import Task


@dataclass
class RowDetails:
    """Each part is read when a template first asks for it. What was not measured is shown as imported."""

    row: Row
    window = (FEWEST_LINES, MOST_LINES)
    issue_limit = ISSUE

    @cached_property
    def revision(self) -> Revision:
        """It says whether there are suggestions, so that a row with none costs no query for them."""
        revisions = Revision.objects.for_pages().annotate(
            has_offer=Exists(suggested_texts().for_present_text().filter(row=self.row)),
            awaits_model=Exists(Suggestion.objects.under_way().filter(row=self.row)),
        )
        return revisions.get(row=self.row, number=self.row.revision_number)

    @cached_property
    def offer(self) -> OfferedIssue | None:
        return offered_issue(self.row) if self.editable and vars(self.revision)["has_offer"] else None

    @cached_property
    def offer_screening(self) -> Screening | None:
        return self.offer.screening(self.row, self.revision, self.measurement) if self.offer else None

    @property
    def offer_evidence(self) -> list[Evidence]:
        if not (self.offer and self.offer_screening):
            return []
        evidence = with_whole_quotes(self.offer_screening.evidence, self.offer.text)
        return list(
            {(hit.rule, hit.quote): hit for hit in evidence if hit.verdict is not Verdict.CLEAN}.values()
        )

    @cached_property
    def offer_difference(self) -> str:
        return rewrite_difference(self.issue_text, self.offer.text) if self.offer else ""

    @property
    def offer_changes(self) -> int:
        """Some may lie below what the pane shows."""
        return count_changes(self.offer_difference)

    @cached_property
    def awaited(self) -> list[Suggestion]:
        under_way = self.row.suggestions.under_way().defer("result")
        return list(under_way) if vars(self.revision)["awaits_model"] else []

    @cached_property
    def issue_text(self) -> str:
        return start_of(self.revision.issue_start)

    @property
    def issue_is_cut(self) -> bool:
        return is_too_long(self.revision.issue_start)

    @cached_property
    def task(self) -> Task:
        return self.row.submission.task

    @cached_property
    def measurement(self) -> Measurement:
        return Measurement.objects.filter(row=self.row).first() or Measurement(verification=Verification())

    @property
    def verification(self) -> Verification:
        return self.measurement.verification

    @cached_property
    def gold_diff(self) -> Diff:
        patch = self.verification.gold_patch or self.task.gold_patch
        return read_diff("gold", patch, self.measurement.originals)

    @cached_property
    def test_diff(self) -> Diff:
        patch = self.verification.test_patch or self.task.test_patch
        return read_diff("test", patch, self.measurement.originals)

    @property
    def gold_sheets(self) -> list[Sheet]:
        return list(first_sheets(self.gold_diff, SHEET_LINES))

    @property
    def test_sheets(self) -> list[Sheet]:
        """They start behind a tab, so fewer lines come with the page."""
        return list(first_sheets(self.test_diff, SHEET_LINES // 5))

    @cached_property
    def whole_test_files(self) -> list[Listing]:
        return [whole_listing(file) for file in self.task.test_files]

    @cached_property
    def published(self) -> Verification:
        return self.revision.published(self.verification)

    @property
    def redacted_files(self) -> list[str]:
        return [file.path for file in self.published.test_files if file not in self.verification.test_files]

    @property
    def context(self) -> Context | None:
        return self.revision.shown_context(self.measurement)

    @cached_property
    def edited_lines(self) -> dict[str, frozenset[int]]:
        return {file.patch.old_path: file.edited for file in self.gold_diff.files if file.patch.old_path}

    @cached_property
    def context_files(self) -> list[Listing]:
        files = self.context.files if self.context else ()
        listings = [context_listing(file, self.edited_lines.get(file.path, frozenset())) for file in files]
        return sorted(listings, key=lambda listing: not listing.edited)

    @cached_property
    def context_lines(self) -> int:
        return lines_used(self.context.files) if self.context else 0

    @property
    def free_lines(self) -> int:
        return lines_free(self.context_lines)

    @cached_property
    def addition(self) -> Addition | None:
        return self.row.additions.last()

    @cached_property
    def results(self) -> list[ResultGroup]:
        return result_groups(self.verification, self.task)

    @cached_property
    def clues(self) -> list[Clue]:
        evidence = self.revision.screening.evidence if self.revision.screening else ()
        texts = {file.path: file.content for file in self.published.test_files}
        return clues(evidence, self.issue_text, self.gold_diff, self.test_diff, texts) if evidence else []

    @property
    def leak_indexes(self) -> str:
        return " ".join(clue.indexes for clue in self.clues if clue.evidence.verdict is not Verdict.CLEAN)

    @property
    def rendered_issue(self) -> str:
        return rendered_issue(self.issue_text, self._marks)

    @property
    def raw_issue(self) -> str:
        return raw_issue(self.issue_text, self._marks)

    @property
    def editable(self) -> bool:
        return self.row.state in VERIFIED

    @property
    def exportable(self) -> bool:
        return self.measurement.context is not None and self.revision.screening is not None

    @property
    def _marks(self) -> tuple[Mark, ...]:
        return tuple(mark for clue in self.clues for mark in clue.marks if mark.end <= len(self.issue_text))
