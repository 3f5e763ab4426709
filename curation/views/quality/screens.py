"""How the rules and each model agree with this team on which issues leak. Only imported texts count."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

from django.db.models import Exists, OuterRef, Subquery

from curation.models import Cause, Choice, Decision, Revision, Suggestion, SuggestionKind
from curation.screening.findings import Verdict
from curation.suggesting.leaks import Opinion


@dataclass(frozen=True)
class Match:
    name: str
    # Of the issues in which people found a leak, and of those that they accepted: how many were flagged.
    leaks: int
    found: int
    sound: int
    false_alarms: int

    @property
    def rows(self) -> int:
        return self.leaks + self.sound

    @property
    def same(self) -> float:
        return (self.found + self.sound - self.false_alarms) / self.rows


def screen_matches() -> list[Match]:
    """The rules on all judged issues. Then each model, the rules and both, on those that the model read."""
    leaks, by_rules = _judged()
    matches = [_match("The rules", by_rules, leaks)] if leaks else []
    for model, flagged in sorted(_opinions(leaks).items()):
        rules = {key: by_rules[key] for key in flagged}
        either = {key: rules[key] or flagged[key] for key in flagged}
        matches += [
            _match(f"The model {model}", flagged, leaks),
            _match("The rules, on the rows that it read", rules, leaks),
            _match("Either of the two", either, leaks),
        ]
    return matches


def _judged() -> tuple[dict[int, bool], dict[int, bool]]:
    """By revision: whether people found a leak, and whether the rules did."""
    read = Decision.objects.by_readers().filter(row=OuterRef("row"))
    last = read.filter(revision=OuterRef("pk")).order_by("-final", "-pk")
    mended = Revision.objects.filter(row=OuterRef("row"), number__gt=1, removes_leak=True)
    # A redaction in bulk says nothing until somebody has read the row.
    firsts = Revision.objects.filter(Exists(read), number=1, screening__isnull=False).exclude(issue_text="")
    leaks, by_rules = {}, {}
    decided = [Subquery(last.values(name)[:1]) for name in ("choice", "cause")]
    found = firsts.order_by().values_list("pk", "screening", *decided, Exists(mended))
    for key, screening, choice, cause, was_mended in found:
        leaked = was_mended or (choice, cause) == (Choice.REJECT, Cause.LEAK)
        if leaked or choice == Choice.ACCEPT:
            leaks[key], by_rules[key] = leaked, screening.by_rules is not Verdict.CLEAN
    return leaks, by_rules


def _opinions(judged: Mapping[int, bool]) -> dict[str, dict[int, bool]]:
    flagged: dict[str, dict[int, bool]] = defaultdict(dict)
    opinions = Suggestion.objects.done(SuggestionKind.LEAKS).filter(revision__number=1)
    for each in opinions.only("model_name", "revision", "result"):
        if each.revision_id in judged:
            flagged[each.model_name][each.revision_id] = bool(each.result_as(Opinion).quotes)
    return flagged


def _match(name: str, flagged: Mapping[int, bool], leaks: Mapping[int, bool]) -> Match:
    pairs = Counter((leaks[key], said) for key, said in flagged.items())
    found, false_alarms = pairs[True, True], pairs[False, True]
    return Match(name, found + pairs[True, False], found, false_alarms + pairs[False, False], false_alarms)
