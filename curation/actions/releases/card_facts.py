"""What a release's card says beyond its rows. All of it is public."""

from collections import defaultdict

from curation.actions.releases.chosen_rows import Chosen
from curation.actions.review.leak_risks import leak_risks
from curation.exports.card import About, LeakBound
from curation.models import Decision, Policy, Release
from curation.models.releases import Hold

_OPTIONAL_HOLDS = {
    Hold.TRAINED: "for being in fine-tuning chats",
    Hold.EXPOSED: "so that none shows another's fix",
}


def describe(release: Release, chosen: Chosen) -> About:
    readers = _readers({row.id for row in chosen.rows})
    languages = {row.language for row in chosen.rows}
    return About(
        name=release.name,
        selection=_selection(release, chosen),
        readers=len(set().union(*readers)),
        read_twice=sum(len(people) > 1 for people in readers),
        leak_bounds=[
            LeakBound(risk.language, risk.read, risk.leaks, risk.bound_percent)
            for risk in leak_risks(Policy.current().leak_limit_percent)
            if risk.language in languages
        ],
        publication=release.publication,
        exposed=sum(each.hold == Hold.EXPOSED for each in chosen.cautions),
        trained=sum(each.hold == Hold.TRAINED for each in chosen.cautions),
    )


def _selection(release: Release, chosen: Chosen) -> list[str]:
    sentences = [f"Approved rows were narrowed to: {release.plan}."] if str(release.plan) else []
    if release.against:
        count = sum(each.hold == Hold.OVERLAP for each in chosen.left_out)
        sentences.append(f"Rows left out for overlapping {release.against}: {count:,}.")
    for hold, why in _OPTIONAL_HOLDS.items():
        if count := sum(each.hold == hold for each in chosen.left_out):
            sentences.append(f"Rows left out {why}: {count:,}.")
    return [*sentences, *chosen.shortfalls]


def _readers(row_ids: set[str]) -> list[set[int]]:
    """The people who decided on a row with it open, for each row that has any."""
    readers = defaultdict(set)
    for row_id, user_id in Decision.objects.by_readers().values_list("row", "user"):
        if row_id in row_ids:
            readers[row_id].add(user_id)
    return list(readers.values())
