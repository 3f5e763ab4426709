"""A stored row as a release publishes it."""

from collections.abc import Iterator, Sequence

from curation.actions.review.unread_rows import unread_rows
from curation.actions.verification.dates import commit_date
from curation.errors import Refused
from curation.exports.row import HelpedWith, ModelHelp, ReleaseRow
from curation.models import Revision, Row, SuggestionKind

ROWS_AT_ONCE = 20


def whole_rows(rows: Sequence[Row]) -> Iterator[Row]:
    """With their bulky parts, a few at a time."""
    for start in range(0, len(rows), ROWS_AT_ONCE):
        ids = [row.pk for row in rows[start : start + ROWS_AT_ONCE]]
        parts = ("submission", "measurement", "licence", "strength")
        for row in Row.objects.filter(pk__in=ids).select_related(*parts):
            # A row that an earlier version verified has none, if its repository was away during the upgrade.
            row.date = row.date or commit_date(row, row.measurement.verification.base_commit)
            yield row


def release_row(row: Row) -> ReleaseRow:
    revision = row.current_revision()
    context = revision.shown_context(row.measurement)
    if context is None or revision.screening is None:
        raise Refused(f"{row} is approved, but has no context or was never screened.")
    return ReleaseRow(
        id=row.id,
        upstream_id=row.upstream_id,
        language=row.submission.task.language,
        source=row.source,
        origin=row.origin,
        repo=row.repo,
        issue_text=revision.issue_text,
        bug_patch=row.submission.task.bug_patch,
        verification=revision.published(row.measurement.verification),
        context=context,
        screening=revision.screening,
        approval=_approval(row),
        redacted_tests=revision.redacted_tests,
        stated_setup=row.submission.task.env_setup_cmds,
        text_kind=revision.text_kind,
        terms=row.terms,
        strength=row.strength.score if hasattr(row, "strength") else None,
        date=row.date,
        model_help=_model_help(row, revision),
    )


def _model_help(row: Row, revision: Revision) -> list[ModelHelp]:
    """A text or a recipe that was suggested and not used left no mark on the row."""
    readers = row.suggestions.done(SuggestionKind.LEAKS).values_list("model_name", flat=True)
    found = {
        *(ModelHelp(HelpedWith.LEAKS, name) for name in readers),
        ModelHelp(HelpedWith.ISSUE_TEXT, revision.issue_model),
        ModelHelp(HelpedWith.RECIPE, row.measurement.verification.recipe_model),
    }
    return sorted(each for each in found if each.model)


def _approval(row: Row) -> str:
    if row.approved_by_rule:
        return "rule"
    return "bulk" if unread_rows().contains(row) else "person"
