import json
import os
from collections.abc import Sequence
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError, CommandParser

from curation.actions.named_rows import listed_ids
from curation.actions.releases.chosen_rows import choose_rows, read_licences
from curation.actions.releases.creation import EVERY_ROW, TASKS_ONLY, check_name, export_to, read_against
from curation.actions.releases.draws import read_quota
from curation.actions.releases.frozen_rows import compared
from curation.actions.releases.stored_files import write_files
from curation.exports.folder import new_folder
from curation.exports.harbor.tasks import write_tasks
from curation.exports.publication import Publication, read_canary, read_text
from curation.management import filters
from curation.management.base import PatchBenchCommand, argument, count_of, whole_number
from curation.models import Release
from curation.models.releases import Contents, Hold, LeftOut, Plan
from curation.models.reviews import RATINGS
from curation.sources.candidate import Source
from curation.sources.checks import storable
from curation.sources.id_lists import read_id_file
from curation.sources.selection import MOST_ROWS
from grading.release.folder import open_release

_CAUTIONS = {
    Hold.EXPOSED: "Rows whose fix can be read in another row: {:,}. --without-exposed leaves none.",
    Hold.TRAINED: "Rows that went into fine-tuning chats: {:,}. --without-trained leaves them out.",
}
# These are counted, not named: a draw is meant to leave many rows out.
_DRAWS = {Hold.CAP: "The cap leaves out {}.", Hold.QUOTA: "The quotas leave out {}."}


class Command(PatchBenchCommand):
    help = "Freeze the approved rows that pass the gate, and write them to a new or empty folder."
    example = "patchbench export releases/v1 --name v1 --limit-per-repo 40"

    def add_arguments(self, parser: CommandParser) -> None:
        add = parser.add_argument
        add("folder", type=Path, metavar="DIR")
        add("--name", default="", help="the release's name, which its card and manifest state")
        add("--dry-run", action="store_true", help="print what keeps each row out, and write nothing")
        add("--again", metavar="RELEASE", help="write an existing release, by name or number, as it was")
        add("--harbor", action="store_true", help="also write each row as a Harbor task, in DIR/harbor")
        add = parser.add_argument_group("which rows to take").add_argument
        add("--ids", metavar="FILE", help="only the rows that it lists, one on each line; - is stdin")
        filters.add_filters(add)
        add("--source", choices=[each.value for each in Source], default="", help="only these")
        add("--permissive-only", action="store_true", help="only repositories under a permissive licence")
        add("--against", type=Path, metavar="FILE", help="leave out rows that overlap this evaluation set")
        add("--min-strength", type=whole_number(1, 100), metavar="PERCENT", help="of planted bugs caught")
        add(
            "--min-rating",
            type=whole_number(1, RATINGS[-1]),
            metavar="N",
            help="only rated rows, with no clarity or fairness below N",
        )
        add("--quota", action="append", default=[], metavar="LANGUAGE=N", help="draw at most N; may repeat")
        add("--limit-per-repo", type=whole_number(1, MOST_ROWS), metavar="N", help="draw at most N from each")
        add("--without-exposed", action="store_true", help="leave out rows until none shows another's fix")
        add("--without-trained", action="store_true", help="leave out rows that went into fine-tuning chats")
        add = parser.add_argument_group("what to publish").add_argument
        add("--publish-gold", action="store_true", help="make every file public, so that anyone can grade")
        add("--description", type=argument(_text), default="", metavar="TEXT", help="heads the card")
        add("--citation", type=argument(_text), default="", metavar="TEXT", help="such as a BibTeX entry")
        add("--canary", type=argument(read_canary), default="", metavar="TEXT", help="a line to filter by")

    def handle(
        self, *, folder: Path, name: str, against: Path | None, again: str | None, **flags: Any
    ) -> None:
        plan = Plan(
            language=tuple(dict.fromkeys(map(str, flags["language"]))),
            source=flags["source"],
            repo=tuple(flags["repo"]),
            permissive_only=flags["permissive_only"],
            min_strength=flags["min_strength"],
            limit_per_repo=flags["limit_per_repo"],
            without_exposed=flags["without_exposed"],
            without_trained=flags["without_trained"],
            min_rating=flags["min_rating"],
            quota=_quota(flags["quota"]),
            ids=() if flags["ids"] is None else _ids(flags["ids"]),
        )
        publication = Publication(**{each.name: flags[each.name] for each in fields(Publication)})
        if again is not None:
            if name or against or flags["dry_run"] or plan != EVERY_ROW or publication != TASKS_ONLY:
                raise CommandError("--again takes no other flag but --harbor.", returncode=2)
            release = _find(again)
            with new_folder(folder) as staging:
                write_files(release, staging, release.contents.files)
        elif flags["dry_run"]:
            check_name(name)
            self._dry_run(plan, against)
            return
        else:
            release = export_to(None, folder, name, plan, against, publication)
            self._report(release.contents, name_all=bool(plan.ids))
        rows = count_of(release.row_count, "row")
        self.say(f"Exported {rows} to {folder}, as release {release.name or release.pk}.")
        if private := [name for name in release.publication.private_files if name in release.contents.files]:
            self.say(f"Keep these private, as they are the answers' files: {', '.join(private)}.")
        else:
            self.say("The whole folder is for publishing, answers included.")
        if flags["harbor"]:
            self._write_tasks(folder)

    def _write_tasks(self, folder: Path) -> None:
        release = open_release(folder)
        left_out = write_tasks(release, folder / "harbor")
        for row_id, reason in left_out.items():
            self.say(f"{row_id} has no Harbor task. {reason}")
        tasks = count_of(len(release.listings) - len(left_out), "Harbor task")
        self.say(
            f"Wrote {tasks} to {folder / 'harbor'}. They hold the answers, so keep them as you keep gold."
        )

    def _dry_run(self, plan: Plan, against: Path | None) -> None:
        evaluation = read_against(against, str(against)) if against else None
        read_licences(plan)
        chosen = choose_rows(plan, evaluation)
        for each in chosen.left_out:
            self.stdout.write(json.dumps(asdict(each)))
        for warning in (*chosen.warnings, *chosen.shortfalls):
            self.say(str(warning))
        for each in chosen.cautions:
            self.say(f"{each.id} would go in. {each.sentence}")
        self._count(chosen.cautions)
        if evaluation:
            self.say(compared(evaluation))
        if not chosen.rows:
            raise CommandError(chosen.why_none())
        self.say(f"{count_of(len(chosen.rows), 'row')} would go in, and {chosen.left_out_count:,} stay out.")

    def _report(self, contents: Contents, *, name_all: bool) -> None:
        for each in contents.left_out:
            if name_all or each.hold not in _DRAWS:
                self.say(f"{each.id} is left out ({each.hold.label.lower()}): {each.sentence}")
        for hold, sentence in _DRAWS.items():
            if count := sum(each.hold == hold for each in contents.left_out):
                self.say(sentence.format(count_of(count, "row")))
        for remark in filter(None, [*contents.warnings, *contents.shortfalls, contents.overlap]):
            self.say(str(remark))
        self._count(contents.cautions)

    def _count(self, cautions: Sequence[LeftOut]) -> None:
        for hold, sentence in _CAUTIONS.items():
            if count := sum(each.hold == hold for each in cautions):
                self.say(sentence.format(count))


def _quota(given: list[str]) -> tuple[tuple[str, int], ...]:
    try:
        if not all(map(read_quota, given)):
            # More likely a script's unset variable than a wish for no limit.
            raise ValueError("The value is empty.")
        return read_quota(",".join(given))
    except ValueError as error:
        raise CommandError(f"--quota: {error}", returncode=2) from None


def _ids(given: str) -> tuple[str, ...]:
    try:
        return listed_ids(read_id_file(Path("/dev/stdin" if given == "-" else given)))
    except ValueError as error:
        source = "on stdin" if given == "-" else f"in {given}"
        raise CommandError(f"The ids {source} cannot be used. {error}") from None


def _text(given: str) -> str:
    """A release cannot change, so a file's name must not be frozen into its card by mistake."""
    if os.path.isfile(given):  # noqa: PTH113, since Path raises for a text that is too long for a name
        raise ValueError(f'That is the name of a file. To give its text, write "$(cat {given})".')
    return read_text(given)


def _find(given: str) -> Release:
    by_number = given.isdecimal() and len(given) < 18
    release = (
        Release.objects.ready().filter(**{"pk" if by_number else "name__iexact": storable(given)}).first()
    )
    if release is None or not given:
        known = ", ".join(each.name or str(each.pk) for each in Release.objects.ready().only("name")[:10])
        raise CommandError(f"There is no finished release {given!r}. The latest are: {known or 'none'}.")
    return release
