"""Prints the leak screen's verdicts and times, and its accuracy on rows that have labels."""

import argparse
import sys
import time
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import median

from benchmarks import leak_labels, leak_lengths
from benchmarks.figures import Figure
from benchmarks.leak_labels import Judged, Label
from benchmarks.leak_opinions import Opinions, ask_about
from curation.predicting.replies import ServerUnusable
from curation.preview import Opener, OpenRow, from_diff
from curation.screening.findings import Screening, Verdict
from curation.screening.opinions import with_quotes
from curation.screening.verdict import screen
from curation.sources.candidate import Candidate
from curation.sources.reader import read_rows
from grading.core.config import BadSetting, Config
from grading.core.data_files import UnreadableFile
from grading.patches.model import PatchError

MOST_MS = 50


@dataclass(frozen=True)
class Outcome:
    row: Candidate
    had_base: bool
    screening: Screening
    # CPU time, with parsing but without fetching.
    ms: float


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.leaks", description=__doc__)
    parser.add_argument("files", type=Path, nargs="+", metavar="ROWS_FILE")
    parser.add_argument("--diff-only", action="store_true", help="open no repository")
    parser.add_argument("--long", action="store_true", help="also time issues of up to a megabyte")
    parser.add_argument("--model", action="store_true", help="also send every row to PATCHBENCH_MODEL")
    options = parser.parse_args()
    try:
        read = [row for path in options.files for row in read_rows(path)]
        opener = Opener(Config.from_environment())
        rows = [row for row in read if isinstance(row, Candidate)]
        opinions = ask_about(rows) if options.model else None
    except (UnreadableFile, BadSetting, ServerUnusable) as error:
        sys.exit(str(error))
    labels = {name: label for path in options.files for name, label in leak_labels.read_labels(path).items()}
    print(f"{len(rows)} rows; {len(read) - len(rows)} more could not be read.")
    modes = {"From the diff alone": from_diff} | (
        {} if options.diff_only else {"With base files": opener.open}
    )
    for title, open_task in modes.items():
        outcomes = [outcome for row in rows if (outcome := _measure(row, open_task(row.task)))]
        print("", f"## {title}", "", *report(outcomes, labels), sep="\n")
    if opinions:
        print("", *report_opinions(outcomes, labels, opinions), sep="\n")
    if options.long:
        print("", "## Long issues", "", *leak_lengths.report([row.issue_text for row in rows]), sep="\n")


def report(outcomes: Sequence[Outcome], labels: Mapping[str, Label]) -> Iterator[str]:
    yield "| Language | Rows | Parsed | `leak` | `suspect` | `clean` | Median | 95% | Slowest | Slow |"
    yield "|---" + "|--:" * 9 + "|"
    for language in sorted({str(each.row.task.language) for each in outcomes}):
        yield _line(language, [each for each in outcomes if str(each.row.task.language) == language])
    judged = [
        Judged(each.row.task.repo, labels[each.row.upstream_id], each.screening)
        for each in outcomes
        if each.row.upstream_id in labels
    ]
    if judged:
        yield from ("", *leak_labels.report(judged))


def report_opinions(
    outcomes: Sequence[Outcome], labels: Mapping[str, Label], opinions: Opinions
) -> Iterator[str]:
    """The times stay the rules' own."""

    def joined(each: Outcome, screening: Screening) -> Outcome:
        quotes = opinions.quotes.get(each.row.upstream_id, ())
        return replace(each, screening=with_quotes(screening, each.row.issue_text, opinions.model, quotes))

    yield from ("## The model alone", "", str(opinions), "")
    yield from report([joined(each, Screening(Verdict.CLEAN, 0)) for each in outcomes], labels)
    yield from ("", "## The rules and the model", "")
    yield from report([joined(each, each.screening) for each in outcomes], labels)


def _measure(row: Candidate, opened: OpenRow) -> Outcome | None:
    started = time.process_time()
    try:
        screening = screen(row.issue_text, opened.gold_patch, opened.originals, upstream_id=row.upstream_id)
    except PatchError as error:
        print(f"{row.upstream_id} is left out: {error}", file=sys.stderr)
        return None
    return Outcome(row, bool(opened.originals), screening, 1000 * (time.process_time() - started))


def _line(name: str, outcomes: Sequence[Outcome]) -> str:
    verdicts = Counter(each.screening.verdict for each in outcomes)
    times = [each.ms for each in outcomes]
    cells = (
        *(name, str(len(outcomes)), str(sum(each.had_base for each in outcomes))),
        *(f"{verdicts[verdict] / len(outcomes):.0%}" for verdict in Verdict),
        *(f"{ms:.0f} ms" for ms in (median(times), Figure(name, times).p95, max(times))),
        f"{sum(ms > MOST_MS for ms in times)} over {MOST_MS} ms",
    )
    return f"| {' | '.join(cells)} |"


if __name__ == "__main__":
    main()
