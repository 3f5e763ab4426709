import json
import signal
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError, CommandParser

from curation.management.base import PatchBenchCommand, count_of
from curation.management.grading_options import add_conditions, conditions_in
from curation.management.grading_summary import summary_of
from curation.management.progress import Progress
from curation.management.worker_groups import add_workers_option
from curation.queue.disk_space import is_disk_full
from curation.workers.children import on_signals
from grading.core.config import Config
from grading.core.data_files import UnreadableFile
from grading.evaluation.matches import Matching, SameRowTwice, match
from grading.evaluation.outcomes import Grade, Outcome
from grading.evaluation.predictions import Predictions, Sample, Usage, read_predictions
from grading.evaluation.release_grader import Reference, ReleaseGrader
from grading.evaluation.report import Heading, build_report
from grading.evaluation.samples_report import whole_report
from grading.evaluation.saved_grades import ReportBusy, open_saved_grades, write_atomically
from grading.release.folder import ReleaseError, ReleaseFolder, open_release


class Command(PatchBenchCommand):
    help = "Grade a model's patches against an exported folder. Run it again to resume."
    example = "patchbench grade releases/v1 predictions.jsonl --report report.json --workers 4"
    needs_database = False

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("folder", type=Path, metavar="DIR", help="an exported release")
        parser.add_argument(
            "predictions",
            metavar="PREDICTIONS",
            help="a file; or, to check the release on this machine, the word gold or unchanged",
        )
        parser.add_argument("--report", type=Path, required=True, metavar="FILE", help="logs go in FILE.logs")
        add_workers_option(parser, fewest=1, work="grade")
        parser.add_argument("--only", nargs="+", default=[], metavar="ID", help="the rest count as missing")
        parser.add_argument("--again", action="store_true", help="do not reuse an earlier run's grades")
        add_conditions(parser)

    def handle(self, *, folder: Path, predictions: str, report: Path, **options: Any) -> None:
        self._options, self._config = options, Config.from_environment()
        reference = next((each for each in Reference if each.value == predictions), None)
        try:
            release = open_release(folder)
            _check_report_path(report, release, Path(predictions))
            read = self._read(release, reference or Path(predictions))
            matchings = _match(release, read.samples, options["only"])
            conditions = conditions_in(options, read.conditions)
            heading = Heading(release.name, release.sha256, read.model, conditions, self._config.test_timeout)
            with (
                on_signals(signal.default_int_handler, (signal.SIGINT, signal.SIGTERM)),
                open_saved_grades(report) as all_saved,
            ):
                reports: dict[int, dict[str, Any]] = {}
                graded: list[tuple[str, Grade]] = []
                for number, matching in matchings.items():
                    # The first sample's grades stay where they are when more samples are added.
                    saved = all_saved.of_sample(number) if reports else all_saved
                    answers = read.samples[number].answers
                    asked = {ours: reference or answers[given] for ours, given in matching.given.items()}
                    label = f"Sample {number}: " if len(matchings) > 1 else ""
                    grades = self._grade(ReleaseGrader(release, asked, saved, self._config), matching, label)
                    logs = {ours: str(saved.log_of(ours).relative_to(report.parent)) for ours in grades}
                    reports[number] = build_report(heading, matching, grades, logs)
                    graded += grades.items()
                content = whole_report(reports, release.listings.values(), _usage(read.samples, reports))
                write_atomically(report, f"{json.dumps(content, indent=2)}\n".encode())
        except KeyboardInterrupt:
            raise CommandError("Stopped. Run the same command again to resume.", returncode=130) from None
        except (ReleaseError, SameRowTwice, ReportBusy, OSError) as error:
            if is_disk_full(error):
                sentence = f"The disk is full, so {report} was not written. Make room, and run this again."
                raise CommandError(sentence) from error
            raise CommandError(error) from error
        self.say(summary_of(content, report))
        if caution := read.caution(release.tasks_sha256):
            self.say(caution)
        _require_success(graded, reference)

    def _read(self, release: ReleaseFolder, source: Reference | Path) -> Predictions:
        if isinstance(source, Reference):
            return Predictions(source.value, {0: Sample(dict.fromkeys(release.listings, ""))})
        try:
            return read_predictions(source, self._options["model"] or None)
        except UnreadableFile as error:
            raise CommandError(f"{source}: {error}") from error

    def _grade(self, grader: ReleaseGrader, matching: Matching, label: str) -> dict[str, Grade]:
        grades = {} if self._options["again"] else grader.earlier_grades()
        due = [ours for ours in matching.given if ours not in grades]
        kept = f"; {len(grades):,} kept from an earlier run" if grades else ""
        self.say(f"{label}Grading {count_of(len(due), 'row')}{kept}.")
        with (
            Progress(self, (grade.outcome for grade in grades.values()), forks=False) as progress,
            grader.grading(due, self._options["workers"]) as results,
        ):
            progress.expect(len(due))
            for ours, grade in results:
                grades[ours] = grade
                cause = "" if grade.outcome is Outcome.RESOLVED else f": {grade.sentence}"
                line = f"{matching.given[ours]} {grade.outcome}{cause}"
                progress.report(" ".join(line.split()), grade.outcome)
        return grades


def _match(release: ReleaseFolder, samples: Mapping[int, Sample], only: list[str]) -> dict[int, Matching]:
    if strangers := [given for given in only if not release.find(given)]:
        raise CommandError(f"--only: {strangers[0]} names no row of the release.")
    chosen = set(map(release.find, only))
    given_ids = {
        number: [given for given in sample.answers if not only or release.find(given) in chosen]
        for number, sample in samples.items()
    }
    matchings = {number: match(release.ids, ids) for number, ids in given_ids.items()}
    if not any(matching.given for matching in matchings.values()):
        example = next((f" The first is for {ids[0]}." for ids in given_ids.values() if ids), "")
        raise CommandError(f"No prediction is for a row to grade in {release.name}.{example}")
    return matchings


def _usage(samples: Mapping[int, Sample], reports: Mapping[int, dict[str, Any]]) -> list[Usage]:
    """Of the answers that were graded."""
    return [
        used
        for number, sample in samples.items()
        for given, used in sample.usage.items()
        if given in reports[number]["rows"]
    ]


def _check_report_path(report: Path, release: ReleaseFolder, predictions: Path) -> None:
    if report.is_dir() or (report.exists() and not report.is_file()):
        raise CommandError(f"{report} is not a plain file; name one, such as report.json.")
    if report.resolve() in (predictions.resolve(), *release.files):
        raise CommandError(f"The report would overwrite {report}; name another file.")


def _require_success(graded: list[tuple[str, Grade]], reference: Reference | None) -> None:
    if errors := len({ours for ours, grade in graded if grade.outcome is Outcome.ERROR}):
        raise CommandError(
            f"{count_of(errors, 'row')} could not be graded; mend the cause and run the same command again."
        )
    if reference and (odd := [ours for ours, grade in graded if not reference.expects(grade)]):
        raise CommandError(
            f"{count_of(len(odd), 'row')} did not behave as when verified, such as {odd[0]}; see the report."
        )
