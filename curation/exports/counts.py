"""The counts that the card states, gathered while the rows stream past."""

from collections import Counter
from dataclasses import dataclass, field

from curation.exports.row import ModelHelp, ReleaseRow
from grading.core.task import Language


@dataclass
class CardCounts:
    # By language and source.
    kinds: Counter[tuple[Language, str]] = field(default_factory=Counter)
    # By origin and its licence.
    datasets: Counter[tuple[str, str]] = field(default_factory=Counter)
    # By repository, its licence, and whether an admin settled it.
    repositories: Counter[tuple[str, str, bool]] = field(default_factory=Counter)
    # By where the text came from.
    texts: Counter[str] = field(default_factory=Counter)
    approvals: Counter[str] = field(default_factory=Counter)
    # The leak screen's, on the text as released.
    verdicts: Counter[str] = field(default_factory=Counter)
    helped: Counter[ModelHelp] = field(default_factory=Counter)
    # The rows that have a test strength, the bugs planted in them, and those caught.
    measured: int = 0
    planted: int = 0
    caught: int = 0

    def add(self, row: ReleaseRow) -> None:
        self.kinds[row.language, str(row.source)] += 1
        self.datasets[row.origin, row.terms.dataset] += 1
        self.repositories[row.repo, row.terms.repository, row.terms.settled] += 1
        self.texts[str(row.text_kind)] += 1
        self.approvals[row.approval] += 1
        self.verdicts[str(row.screening.verdict)] += 1
        self.helped.update(row.model_help)
        if row.strength and row.strength.counted:
            self.measured += 1
            self.planted += row.strength.counted
            self.caught += row.strength.caught

    @property
    def rows(self) -> int:
        return self.kinds.total()

    @property
    def languages(self) -> Counter[str]:
        return Counter(str(language) for language, _ in self.kinds.elements())
