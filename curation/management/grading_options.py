"""The flags with which `grade` is told how the predictions were made."""

from argparse import ArgumentTypeError
from dataclasses import fields, replace
from typing import Any

from django.core.management.base import CommandParser

from curation.management.base import argument, whole_number
from grading.evaluation.cutoff import read_cutoff
from grading.evaluation.report import Conditions


def add_conditions(parser: CommandParser) -> None:
    group = parser.add_argument_group("how the predictions were made; by default, what `predict` recorded")
    group.add_argument("--model", default="", metavar="NAME", help="default: as the predictions name it")
    group.add_argument("--agent", metavar="NAME", help="the scaffold that ran the model")
    group.add_argument(
        "--attempts", type=whole_number(1, 10_000), metavar="N", help="tries behind one answer"
    )
    group.add_argument("--network", type=_yes_or_no, metavar="yes|no", help="could it reach the internet?")
    group.add_argument("--visible-tests", type=_yes_or_no, metavar="yes|no", help="was it shown test_files?")
    group.add_argument(
        "--training-cutoff",
        type=argument(read_cutoff),
        metavar="YYYY-MM[-DD]",
        help="split the score at this date",
    )


def conditions_in(options: dict[str, Any], recorded: Conditions) -> Conditions:
    """A flag overrides what the predictions record."""
    flags = {field.name: options[field.name] for field in fields(Conditions)}
    return replace(recorded, **{name: value for name, value in flags.items() if value is not None})


def _yes_or_no(text: str) -> bool:
    if text not in ("yes", "no"):
        raise ArgumentTypeError(f"give yes or no, not {text!r}")
    return text == "yes"
