"""The row list's address. Other pages link to their rows through these names."""

from collections.abc import Iterable
from typing import Any

from django import forms
from django.contrib.auth.models import User
from django.db.models import Case, F, OuterRef, Q, QuerySet, Subquery, Value, When
from django.db.models.functions import Coalesce, Lower, NullIf
from django.db.models.lookups import Exact

from curation.actions.review.unread_rows import unread_rows
from curation.forms.word_search import has_word
from curation.models import Cause, Decision, Job, Route, State
from curation.models.rows import language_choices, reason_choices
from curation.screening.findings import Verdict
from curation.sources.candidate import Source

SORTS: dict[str, F | Lower] = {
    "title": Lower("title"),
    "repo": Lower("repo"),
    "state": F("shown_state"),
    "leak": F("leak_score"),
    "fail_to_pass": F("fail_to_pass_count"),
    "pass_to_pass": F("pass_to_pass_count"),
    "strength": F("strength__percent"),
}
STRENGTHS = {
    "full": ("All bugs caught", Q(strength__percent=100)),
    "partial": ("Some survive", Q(strength__percent__lt=100)),
    "weak": ("Most survive", Q(strength__percent__lt=50)),
    "none": ("No score", Q(strength__percent=None)),
}
# The filters that have a control of their own. The others arrive by link, and are shown as chips.
CONTROLS = ("q", "language", "source", "leak", "reason", "strength")
_PLAIN = ("source", "leak", "reason", "batch")


def rejection_cause() -> Coalesce:
    """The cause in the decision that a row follows: its last ruling, or else its first review."""
    decisions = Decision.objects.standing().filter(
        row=OuterRef("pk"), revision__number=OuterRef("revision_number")
    )
    last_ruling_first = Case(When(final=True, then=F("id"))).desc(nulls_last=True)
    followed = decisions.order_by(last_ruling_first, "id").values("cause")[:1]
    # The command line names no cause.
    return Coalesce(NullIf(Subquery(followed), Value("")), Value(Cause.OTHER.value))


def _choice(label: str, choices: Iterable[tuple[str, object]]) -> forms.ChoiceField:
    return forms.ChoiceField(label=label, required=False, choices=[("", f"Any {label.lower()}"), *choices])


def _flag(label: str) -> forms.ChoiceField:
    return forms.ChoiceField(label=label, required=False, choices=[("1", "yes"), ("0", "no")])


class _Several(forms.MultipleChoiceField):
    def to_python(self, value: Any) -> list[str]:
        return [each for each in super().to_python(value) or () if each]


class _Person(forms.ModelChoiceField):  # type: ignore[type-arg]
    """By number, as links have it, or else by username, which is all that a script is told."""

    def to_python(self, value: Any) -> Any:
        try:
            return super().to_python(value)
        except forms.ValidationError as error:
            if error.code == "invalid_choice" and (named := User.objects.filter(username=value).first()):
                return named
            raise


class RowFilter(forms.Form):
    q = forms.CharField(
        label="Search",
        required=False,
        max_length=200,
        widget=forms.SearchInput({"placeholder": "Search by id, repository or title"}),
    )
    language = _Several(required=False, choices=language_choices, widget=forms.CheckboxSelectMultiple)
    source = _choice("Source", [(each.value, each.capitalize()) for each in Source])
    leak = _choice("Leak verdict", [(each.value, each.capitalize()) for each in Verdict])
    reason = _choice("Reason", reason_choices())
    strength = _choice("Strength", [(name, label) for name, (label, _) in STRENGTHS.items()])
    state = _Several(required=False, choices=State.choices)
    cause = _choice("Rejected because", Cause.choices)
    repo = forms.CharField(label="Repository", required=False, max_length=200)
    route = _Several(required=False, choices=Route.choices)
    batch = forms.IntegerField(label="Import", required=False, min_value=1, max_value=2**63 - 1)
    # Named as in the addresses that people have kept.
    run = _choice("Job", [(each.value, each.label) for each in (Job.Status.QUEUED, Job.Status.RUNNING)])
    by_rule = _flag("Approved by rule")
    unread = _flag("Approved unread")
    disputed = _flag("Disputed")
    awaits_second = _flag("Awaits a second review")
    reviewer = _Person(User.objects.all(), label="Reviewed by", required=False)
    sort = _choice("Order", [(sign + name, name) for name in SORTS for sign in ("", "-")])

    def in_any_state(self, rows: QuerySet[Any], blind: Q) -> QuerySet[Any]:
        """The state is left to `in_state`, for the tabs' sake. No filter gives a `blind` row away."""
        if not self.is_valid():
            return rows.none()
        if on_decisions := self._on_decisions():
            rows = rows.filter(*on_decisions).exclude(blind)
        return rows.filter(*self._on_rows())

    def in_state(self, rows: QuerySet[Any]) -> QuerySet[Any]:
        states, sort = self.cleaned_data.get("state"), self.cleaned_data.get("sort")
        if states:
            rows = rows.filter(shown_state__in=states)
        if not sort:
            return rows
        key = SORTS[sort.removeprefix("-")]
        # Rows with no score come last either way, on either database.
        order = key.desc if sort.startswith("-") else key.asc
        return rows.order_by(order(nulls_last=sort.endswith("strength") or None), "position")

    def chips(self) -> list[tuple[str, str]]:
        """The name and a description of each filter that no control or tab shows."""
        chosen = {name: value for name, value in self.cleaned_data.items() if value}
        hidden = {*CONTROLS, "sort", *(["state"] if len(chosen.get("state", ())) == 1 else [])}
        return [(name, self._describe(name)) for name in chosen if name not in hidden]

    def _describe(self, name: str) -> str:
        field, value = self.fields[name], self.cleaned_data[name]
        labels: dict[object, object] = dict(getattr(field, "choices", ())) if name != "reviewer" else {}
        values = value if isinstance(value, list) else [value]
        return f"{self[name].label}: {', '.join(str(labels.get(each, each)) for each in values)}"

    def _on_rows(self) -> list[Q]:
        chosen = {name: value for name, value in self.cleaned_data.items() if value}
        tests = [Q((name, chosen[name])) for name in _PLAIN if name in chosen]
        tests += [Q((f"{name}__in", chosen[name])) for name in ("language", "route") if name in chosen]
        flags = {"by_rule": "approved_by_rule", "disputed": "disputed"}
        tests += [Q((field, chosen[name] == "1")) for name, field in flags.items() if name in chosen]
        if "repo" in chosen:
            tests.append(Q(repo__iexact=chosen["repo"]))
        if "unread" in chosen:
            unread = Q(pk__in=unread_rows())
            tests.append(unread if chosen["unread"] == "1" else ~unread)
        if "strength" in chosen:
            tests.append(STRENGTHS[chosen["strength"]][1])
        if "run" in chosen:
            tests.append(Q(pk__in=Job.objects.verifying().filter(status=chosen["run"]).values("row")))
        return tests + [has_word(word) for word in chosen.get("q", "").split()]

    def _on_decisions(self) -> list[Q]:
        tests = []
        if cause := self.cleaned_data["cause"]:
            tests.append(Q(Exact(rejection_cause(), cause), state=State.REJECTED))
        if awaits := self.cleaned_data["awaits_second"]:
            tests.append(Q(awaits_second=awaits == "1"))
        if reviewer := self.cleaned_data["reviewer"]:
            tests.append(Q(pk__in=Decision.objects.reviews().filter(user=reviewer).values("row")))
        return tests
