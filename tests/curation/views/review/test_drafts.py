import pytest

from curation.actions.review.decisions import review_row, undo_decision
from curation.actions.review.joining import join
from curation.models import Choice, Decision, Policy, State, UnsentNote
from tests.support.builders import make_row


@pytest.fixture
def row(db):
    Policy.objects.create(pk=1, second_percent=0)
    return make_row()


def written(writer, number, version, note=None, edit=None):
    fields = {"writer": writer, "number": number, "version": version, "changed": []}
    if note is not None:
        fields |= {"reason": note, "changed": ["note"]}
    if edit is not None:
        fields |= {"edit_text": edit, "edit_revision": 1, "changed": [*fields["changed"], "edit"]}
    return fields


@pytest.fixture
def save(as_annotator, row):
    return lambda *write, **parts: as_annotator.post(
        f"/rows/{row.pk}/draft/", written(*write, **parts)
    ).json()


@pytest.fixture
def send(as_annotator, row):
    return lambda **fields: as_annotator.post(row.get_absolute_url(), {"revision": 1} | fields)


def test_a_write_replaces_what_its_page_has_seen(save):
    seen = save("one", 1, 1, "First thought")["version"]
    assert save("two", 1, seen, "Second")["parts"]["note"] == "Second"


@pytest.mark.parametrize("order", [(1, 2), (2, 1), (1, 2, 1)])
def test_one_pages_writes_may_arrive_in_any_order(save, order):
    for number in order:
        held = save("one", number, 1, {1: "A long mistake", 2: "Mended"}[number])
    assert (held["parts"]["note"], held["joined"]) == ("Mended", False)


def test_a_write_that_is_sent_again_spares_what_another_page_made_of_it(save):
    seen = save("one", 1, 1, "Old")["version"]
    save("two", 1, seen, "New")
    held = save("one", 1, 1, "Old")
    assert (held["parts"]["note"], held["overtaken"]) == ("New", True)


def test_pages_that_diverge_keep_both_texts(save):
    save("one", 1, 1, "Left", edit="Title\nLeft\nEnd")
    held = save("two", 1, 1, "Right", edit="Title\nRight\nEnd")
    assert held["joined"]
    assert (held["parts"]["note"], held["parts"]["edit"]["text"]) == (
        "Left\nRight",
        "Title\nLeft\nRight\nEnd",
    )
    assert save("two", 2, 1, "Right on")["parts"]["note"] == "Left\nRight on"


def test_pages_that_change_different_parts_do_not_diverge(save):
    save("one", 1, 1, "A note")
    held = save("two", 1, 1, edit="An edit")
    assert (held["parts"]["note"], held["parts"]["edit"]["text"], held["joined"]) == (
        "A note",
        "An edit",
        False,
    )


@pytest.mark.parametrize(
    ("held", "typed", "both"),
    [
        ("Too vague", "", "Too vague"),
        ("Too", "Too vague", "Too vague"),
        ("Too vague", "Too", "Too vague"),
        ("a\n\nb", "a\nb", "a\n\nb"),
        (0, 3, 0),
        (None, 0, 0),
    ],
)
def test_joining_repeats_nothing(held, typed, both):
    assert join(held, typed) == both


@pytest.mark.parametrize("version", [0, 99])
def test_a_note_from_before_versions_yields_to_no_page_that_has_not_seen_it(save, row, annotator, version):
    UnsentNote.objects.create(user=annotator, row=row, note="Stored")
    assert save("one", 1, version, "Typed")["parts"]["note"] == "Stored\nTyped"


def test_a_late_write_brings_back_no_note_after_a_decision(save, send):
    send(choice="accept", **written("one", 2, 1, "Sound"))
    held = save("one", 1, 1, "Sou")
    assert (held["parts"]["note"], held["overtaken"]) == ("", False)
    assert Decision.objects.get().reason == "Sound"
    assert not UnsentNote.objects.holding_work().exists()


def test_a_plain_form_that_is_sent_again_brings_back_no_note(send):
    assert [send(choice="accept", reason="Sound", version=1).status_code for _ in range(2)] == [302, 302]
    assert not UnsentNote.objects.holding_work().exists()


def test_a_stale_skip_spares_the_newer_note(save, send):
    save("one", 1, 1, "Newer")
    send(skip="on", reason="", version=1)
    assert UnsentNote.objects.holding_work().get().note == "Newer"


def test_a_decision_waits_until_the_newer_note_was_shown(save, send):
    save("one", 1, 1, "Newer")
    refusal = send(choice="accept", reason="Mine", version=1)
    assert (refusal.status_code, "changed in another tab" in refusal.text) == (409, True)
    assert "Newer\nMine</textarea>" in refusal.text
    send(choice="accept", reason="Both", version=refusal.context["form"]["version"].value())
    assert Decision.objects.get().reason == "Both"


def test_undo_spares_what_was_typed_after_the_decision(save, row, annotator):
    decision = review_row(annotator, row.pk, Choice.REJECT, revision_seen=1, reason="Vague")
    save("one", 1, 1, "Or is it?")
    undo_decision(annotator, decision.pk)
    assert UnsentNote.objects.get().note == "Or is it?\nVague"


def test_a_long_note_is_kept_whole_and_decides_nothing(send):
    refusal = send(choice="accept", reason="x" * 6000, version=1)
    assert (refusal.status_code, "6,000 characters and the limit is 5,000" in refusal.text) == (409, True)
    assert len(UnsentNote.objects.get().note) == 6000


@pytest.mark.parametrize("address", ["", "draft/", "issue/"])
def test_a_page_made_for_someone_else_changes_nothing(as_admin, row, annotator, address):
    fields = written("one", 1, 1, "Theirs") | {"choice": "accept", "revision": 1, "text": "Theirs"}
    assert as_admin.post(f"/rows/{row.pk}/{address}", fields | {"owner": annotator.pk}).status_code == 403
    assert (UnsentNote.objects.count(), row.decisions.count(), row.revisions.count()) == (0, 0, 1)


@pytest.mark.parametrize("how", [{}, {"overrule": "on"}])
@pytest.mark.parametrize("choice", ["accept", "reject"])
@pytest.mark.parametrize("pending", ["is not saved", "is still being added"])
def test_a_change_that_is_still_to_come_stops_a_decision(as_admin, admin, row, pending, choice, how):
    if pending == "is not saved":
        as_admin.post(f"/rows/{row.pk}/draft/", written("one", 1, 1, edit="Reworded"))
    else:
        row.additions.create(path="cart.py", requested_by=admin, revision_number=1)
    fields = {
        "choice": choice,
        "reason": "Read",
        "revision": 1,
        "turns": row.events.filter(kind="routed").count(),
    }
    refusal = as_admin.post(row.get_absolute_url(), fields | how)
    assert pending in refusal.context["form"].non_field_errors()[0]
    row.refresh_from_db()
    assert (refusal.status_code, row.state, UnsentNote.objects.get().note) == (409, State.REVIEW, "Read")


@pytest.mark.parametrize(("saved", "stays"), [("Reworded", False), ("Another text", True), (" ", True)])
def test_saving_an_edit_takes_only_that_text_out_of_the_draft(as_annotator, save, row, saved, stays):
    save("one", 1, 1, edit=saved if saved.isspace() else "Reworded")
    as_annotator.post(f"/rows/{row.pk}/issue/", {"revision": 1, "text": saved})
    assert UnsentNote.objects.holding_work().exists() == stays
