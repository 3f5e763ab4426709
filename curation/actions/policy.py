from typing import Any

from django.contrib.auth.models import User
from django.db import transaction

from curation.actions.history import record
from curation.models import Event, Policy, SuggestionKind
from grading.languages.registry import family_labels


@transaction.atomic
def change_policy(actor: User, *, targets: dict[str, int] | None = None, **fields: Any) -> bool:
    """Sets only the fields and targets that are given, and says whether any differed."""
    policy = Policy.current()
    before = _in_words(policy)
    for name, value in fields.items():
        setattr(policy, name, value)
    policy.targets |= targets or {}
    policy.save()
    changes = [sentence for sentence in _in_words(policy) if sentence not in before]
    for sentence in changes:
        record(None, actor, Event.Kind.SETTINGS, sentence)
    return bool(changes)


def _in_words(policy: Policy) -> list[str]:
    # The guidelines are recorded whole, so that an overwritten text can be had again.
    guidelines = f"now read:\n{policy.guidelines}" if policy.guidelines else "are PatchBench's own again."
    automatic = " and ".join(kind.phrase for kind in SuggestionKind if kind in policy.ask_automatically)
    return [
        f"People now read {policy}.",
        f"{policy.second_percent}% of reviewed rows now get a second review.",
        f"The leak limit is now {policy.leak_limit_percent}%.",
        *(
            f"The goal for {label} is now {policy.targets.get(language, 0):,} rows."
            for language, label in family_labels().items()
        ),
        f"The model's budget is now {policy.token_budget:,} tokens.",
        f"The model is now asked automatically for {automatic or 'nothing'}.",
        f"The guidelines {guidelines}",
    ]
