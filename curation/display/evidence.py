"""Leak evidence, tied to where it stands and to the gold diff."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from curation.display.diffs import Diff
from curation.display.places import Mark
from curation.screening.findings import Evidence, Field, Verdict
from curation.screening.opinions import with_whole_quotes


@dataclass(frozen=True)
class Spot:
    label: str = ""
    # The id of its line on the page, if it has one.
    anchor: str = ""


@dataclass(frozen=True)
class Clue:
    """One finding, however often the issue repeats it."""

    number: int
    # By their index in the screen's evidence.
    mentions: Mapping[int, Evidence]
    # What it gives away in the fix.
    target: Spot
    # Where it stands, if not in the issue.
    home: Spot
    # A model's quote reads whole here, though its mentions are the pieces around the rules' evidence.
    quote: str
    times: int

    @property
    def evidence(self) -> Evidence:
        return next(iter(self.mentions.values()))

    @property
    def indexes(self) -> str:
        return " ".join(map(str, self.mentions))

    @property
    def spans(self) -> str:
        return " ".join(f"{each.start}-{each.end}" for each in self._in_issue)

    @property
    def marks(self) -> list[Mark]:
        return [Mark(e.start, e.end, self.number, e.verdict, e.explanation) for e in self._in_issue]

    @property
    def _in_issue(self) -> list[Evidence]:
        return [each for each in self.mentions.values() if each.field is Field.ISSUE_TEXT]


def clues(
    found: Sequence[Evidence], issue_text: str, gold: Diff, tests: Diff, test_files: Mapping[str, str]
) -> list[Clue]:
    """The gravest first. `test_files` are the texts that were screened."""
    alike: dict[Evidence, dict[int, Evidence]] = {}
    whole = with_whole_quotes(found, issue_text)
    for index, each in sorted(enumerate(whole), key=lambda pair: list(Verdict).index(pair[1].verdict)):
        key = replace(each, start=0, end=0) if each.field is Field.ISSUE_TEXT else each
        alike.setdefault(key, {})[index] = found[index]
    return [
        Clue(
            number,
            mentions,
            _target(evidence, gold),
            _home(evidence, tests, test_files),
            evidence.quote,
            times=len({whole[index] for index in mentions}),
        )
        for number, (evidence, mentions) in enumerate(alike.items(), 1)
    ]


def _target(evidence: Evidence, gold: Diff) -> Spot:
    for file in gold.files:
        for line in file.lines if file.patch.path == evidence.path else ():
            # Evidence carries the numbers that the patch claims, which may not be the true ones.
            if (line.stated.old_number, line.stated.new_number) == (evidence.old_line, evidence.new_line):
                label = f"{evidence.path}:{line.old_number or line.new_number}"
                return Spot(label, f"{file.anchor}-{line.label}")
    return Spot(evidence.path)


def _home(evidence: Evidence, tests: Diff, test_files: Mapping[str, str]) -> Spot:
    if evidence.field is Field.ISSUE_TEXT:
        return Spot()
    if evidence.field is Field.TEST_CMDS:
        return Spot(f"Test command {int(evidence.item) + 1}", f"command-{evidence.item}")
    before = test_files.get(evidence.item, "")[: evidence.start]
    number = before.count("\n") + 1
    words = evidence.quote.strip().partition("\n")[0].strip()
    # The patch is never redacted, so an earlier redaction may have moved the line.
    holding = {
        f"{file.anchor}-{line.label}": abs(line.new_number - number)
        for file in tests.files
        for line in (file.lines if file.patch.path == evidence.item else ())
        if line.new_number and words in line.stated.text
    }
    return Spot(f"{evidence.item}:{number}", min(holding, key=holding.__getitem__, default=""))
