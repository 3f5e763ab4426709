"""Asking for a recipe that mends a blocked row, and judging what comes back."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from packaging.utils import canonicalize_name

from curation.recipes.changes import BadRecipe
from curation.recipes.limits import MOST_CHARACTERS, checked_proposal, open_fields
from curation.recipes.meanings import described_fields
from curation.suggesting.private import without_our_own, without_secrets
from curation.suggesting.questions import Question, clipped, compose
from grading.core.recipes import Settings, as_toml, changed
from grading.core.task import Language
from grading.languages.common.causes import telling_line
from grading.verification.tries import changed_fields

MOST_TRIES = 4
ANSWER_TOKENS = 400
# In characters. With the task and the reply, all of them together suit a window of 8,192 tokens.
RECIPE, SENTENCE, LOG, FILES, PROPOSAL, LATER_LOG = 1000, 400, 2400, 5600, 300, 1400

_TASK = """
The tests of a {language} project could not be run, because setting the project up failed. Propose the
smallest change to its set-up recipe that mends the error in the log.

Put one sentence on the cause in "reason", and the changes in "changes", as TOML. A field at the top replaces
the recipe's value. A list under [add] extends it, which is nearly always better. For example:

{example}

Only these fields may be changed:
{fields}

Add only packages that the files or the log name, with no address. Each proposal stands alone, so repeat
whatever helped in an earlier try, but never a whole try.
"""
_NAME = re.compile(r"\w+(?:[.-]\w+)*")
_EXAMPLES = {"pythons": ["3.9"], "go_versions": ["1.20"], "rust": "1.71", "jdk": "11", "node": ["18"]}


@dataclass(frozen=True)
class Case:
    """What is known of a blocked row."""

    language: Language
    recipe: Settings
    sentence: str
    # From `telling_part`.
    log: str
    files: dict[str, str]


@dataclass(frozen=True)
class Proposal:
    reason: str
    changes: str


@dataclass
class Try:
    """One proposal and what came of it. A suggestion's result is a list of these."""

    # As the model wrote them.
    reason: str = ""
    text: str = ""
    # Empty if the proposal was refused.
    changes: Settings = field(default_factory=dict)
    # Why it was refused or failed. Empty while it is tried, and if the row met the contract.
    fault: str = ""
    log: str = ""
    # The job that ran it to its end.
    job: int | None = None


def recipe_question(case: Case, tries: Sequence[Try] = (), share: float = 1) -> Question[Proposal]:
    """`share` shortens the log and the files, for a server that found the whole too long."""
    names = open_fields(case.language)
    example = {name: value for name, value in _EXAMPLES.items() if name in names}
    task = _TASK.format(
        language=case.language.label,
        example=as_toml(example | {"add": {"conda_packages": ["zlib"]}}).strip(),
        fields=described_fields(case.language, names),
    )
    material = {
        "files": _shared_out(case.files, int(FILES * share)),
        "recipe": clipped(without_our_own(_in_short(case.recipe, names)), RECIPE),
        "error": clipped(without_our_own(case.sentence), SENTENCE),
        "log": _around_cause(case.log, int(LOG * share)),
    }
    for number, one in enumerate(tries, 1):
        fault = clipped(without_our_own(one.fault), SENTENCE)
        material[f"try-{number}"] = f"{clipped(one.text, PROPOSAL)}\n\nIt did not work: {fault}".strip()
    if logs := [one.log for one in tries if one.log]:
        material["latest-log"] = _around_cause(logs[-1], int(LATER_LOG * share))
    return compose(task, material, Proposal, answer_tokens=ANSWER_TOKENS)


def judged(case: Case, tries: Sequence[Try], proposal: Proposal) -> Try:
    """It has changes if it is worth running, and otherwise a fault."""
    one = Try(clipped(proposal.reason, SENTENCE), clipped(proposal.changes, MOST_CHARACTERS))
    evidence = [as_toml(case.recipe), case.sentence, case.log, *case.files.values()]
    evidence += [_without_echoes(each) for each in tries]
    try:
        changes = checked_proposal(case.language, proposal.changes, "\n".join(evidence))
        _check_new(case.recipe, changes, tries)
    except BadRecipe as error:
        one.fault = str(error)
    else:
        one.changes = changes
    return one


def _without_echoes(one: Try) -> str:
    """A log may repeat what the model guessed, which makes that no better known."""
    said = set(map(canonicalize_name, _NAME.findall(one.text)))
    return _NAME.sub(lambda word: "" if canonicalize_name(word[0]) in said else word[0], one.log)


def _check_new(recipe: Settings, changes: Settings, tries: Sequence[Try]) -> None:
    result = changed(recipe, changes)
    if not changed_fields(recipe, result):
        raise BadRecipe("It changes nothing in the recipe that failed.")
    for number, earlier in enumerate(tries, 1):
        if not changed_fields(changed(recipe, earlier.changes), result):
            raise BadRecipe(f"It repeats try {number}.")


def telling_part(outputs: Sequence[str], sentence: str) -> str:
    """Of the failed commands' outputs, the one that the row's sentence quotes, or else the last."""
    quoted = (output for output in reversed(outputs) if (line := telling_line(output)) and line in sentence)
    return _around_cause(without_our_own(next(quoted, outputs[-1] if outputs else "")), LOG)


def _in_short(recipe: Settings, first: Sequence[str]) -> str:
    """A line for each field, less the tables of variables, which may hold an admin's secrets."""
    keys = sorted(recipe, key=lambda key: (key not in first, len(str(recipe[key]))))
    shown = (key for key in keys if recipe[key] not in ([], "", None) and not isinstance(recipe[key], dict))
    return "\n".join(f"{key} = {json.dumps(recipe[key])}" for key in shown)


def _around_cause(output: str, most: int) -> str:
    """What leads up to the cause says more than what follows it."""
    cause = output.rfind(telling_line(output)[:60])
    end = len(output) if cause < 0 else min(max(cause + most // 3, most), len(output))
    return output[max(end - most, 0) : end]


def _shared_out(files: dict[str, str], room: int) -> str:
    """What a short file leaves of its share goes to the longer ones."""
    shown = {}
    for left, path in enumerate(sorted(files, key=lambda path: len(files[path]))):
        shown[path] = clipped(
            without_secrets(f"==> {path}\n{files[path]}"), max(room, 0) // (len(files) - left)
        )
        room -= len(shown[path])
    return "\n".join(shown[path] for path in files)
