from curation.actions.revisions.issue import edit_issue, redact_issue, restore_revision
from tests.support.builders import CLEAN_ISSUE, make_row


def test_the_model_that_wrote_a_text_is_kept_for_as_long_as_its_words_may_be(admin, db):
    row = make_row()
    written = edit_issue(admin, row.pk, "Totals come out too low.")
    written.text_kind, written.issue_model = "generated", "small"
    written.save()
    later = [
        redact_issue(admin, row.pk, [(0, 6)], revision_seen=2),
        edit_issue(admin, row.pk, "All totals come out too low."),
        restore_revision(admin, row.pk, 1, revision_seen=4),
        restore_revision(admin, row.pk, 2, revision_seen=5),
        edit_issue(admin, row.pk, CLEAN_ISSUE),
    ]
    assert [(each.text_kind, each.issue_model) for each in later] == [
        ("generated", "small"),
        ("rewritten", "small"),
        ("report", ""),
        ("generated", "small"),
        ("report", ""),
    ]
