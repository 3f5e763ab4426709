"""What came of each recipe that was tried for a row, and which further ones that rules out."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import msgspec

from grading.core.errors import Blocked
from grading.core.recipes import Settings
from grading.core.results import Environment, Run
from grading.languages.common.causes import Lack, gist, lack_in, telling_line
from grading.languages.interface import Setback, Testbed
from grading.verification.assessment import Assessment

# So many errors of a run are enough to know it by.
MOST_ERRORS = 50
# Errors that ask for another toolchain. They read alike until the right one is reached.
_ABOUT_TOOLCHAIN = re.compile(
    r"(?i)requires (?:at least |a different )?(?:rustc|go|java|jdk|jvm|node|python)"
    r"|engine \"node\"|unsupported engine"
    r"|(?:source|target) release|release version|class file|major\.minor version|no longer supported|E0658"
    r"|is not in (?:GOROOT|std)|primordials|NODE_MODULE_VERSION"
)
# The field by which each language's recipe chooses the version of its toolchain.
TOOLCHAIN = frozenset({"go_versions", "jdk", "node", "pythons", "rust"})
# Fields that only choose among versions, or order the tests.
_NO_SUPPLY = TOOLCHAIN | {"as_of", "lock_file", "serial"}
# Fields that can leave out the step or the test that wants Docker, or stand in for it.
_ROUND_DOCKER = frozenset(
    {"build", "commands", "env", "options", "services", "tags", "test_flags", "test_roots"}
)


@dataclass(frozen=True)
class Trial:
    recipe: Settings
    testbed: Testbed
    # The first run after the fix.
    run: Run
    seconds: float
    assessment: Assessment
    undated: tuple[str, ...] = ()


@dataclass(frozen=True)
class Try:
    """It has a trial if the recipe installed, and a failure if not."""

    environment: Environment
    errors: tuple[str, ...]
    trial: Trial | None = None
    failure: Blocked | None = None
    # The titles of the set-up's steps that succeeded, and of the last that did not.
    passed: frozenset[str] = frozenset()
    stopped_at: str = ""
    # For a recipe that came from the project's own commands, the try that it builds on.
    base: "Try | None" = None

    @property
    def recipe(self) -> Settings:
        return self.environment.recipe

    @property
    def setback(self) -> Setback | None:
        """None where there is nothing for another recipe to mend."""
        severe = self.trial.assessment.severe if self.trial else True
        if self.trial and (self.trial.run.timed_out or not (self.errors or severe)):
            return None
        used = self.trial.testbed.environment.toolchain if self.trial else ""
        return Setback(
            replace(self.environment, toolchain=used), "\n".join(self.errors), bool(self.trial), severe
        )

    @cached_property
    def gists(self) -> frozenset[str]:
        return frozenset(map(gist, self.errors[:MOST_ERRORS]))

    @cached_property
    def lack(self) -> Lack | None:
        """Only if every error is for want of the same."""
        lacks = set(map(lack_in, self.errors[:MOST_ERRORS]))
        return lacks.pop() if len(lacks) == 1 else None

    @property
    def cause(self) -> str:
        return telling_line(self.errors[0]) if self.errors else ""

    @property
    def blames_toolchain(self) -> bool:
        return any(map(_ABOUT_TOOLCHAIN.search, self.errors))

    def is_further_than(self, earlier: "Try") -> bool:
        if self.trial and earlier.trial:
            ours, theirs = self.trial.assessment.score, earlier.trial.assessment.score
            # Of two under which as many tests pass, the earlier is nearer to what the project asks for.
            if ours != theirs or self.trial.assessment.passed:
                return ours > theirs
        elif self.trial or earlier.trial:
            return bool(self.trial)
        elif self.stopped_at != earlier.stopped_at:
            return self.stopped_at not in earlier.passed
        # At the same place, a new error means that the old one was mended, unless it came of a mere guess.
        is_guess = changed_fields(earlier.recipe, self.recipe) <= TOOLCHAIN
        return self.gists != earlier.gists and (earlier.blames_toolchain or not is_guess)


@dataclass
class Experience:
    """Shared by all the searches for one row, so that none repeats another's work."""

    _tries: dict[tuple[bytes, tuple[str, ...] | None], Try] = field(default_factory=dict)
    # Errors that another toolchain left as they were.
    _unmoved: set[frozenset[str]] = field(default_factory=set)
    # For each batch of the search for the row's tests: its runs after and before the fix.
    probes: dict[str, tuple[Run, Run]] = field(default_factory=dict)
    # What the project's own commands added to the first search by the rules. None until they were asked.
    own_changes: Settings | None = None

    def recall(self, recipe: Settings, targets: Sequence[str]) -> Try | None:
        key = _key(recipe)
        return self._tries.get((key, None)) or self._tries.get((key, tuple(targets)))

    def keep(self, one: Try, targets: Sequence[str]) -> None:
        """A failed install holds for any targets. A trial's folder must last as long as this does."""
        self._tries[_key(one.recipe), tuple(targets) if one.trial else None] = one

    def compare(self, earlier: Try, later: Try) -> None:
        if changed_fields(earlier.recipe, later.recipe) <= TOOLCHAIN and earlier.gists == later.gists:
            self._unmoved.add(later.gists)

    def objection(self, last: Try, recipe: Settings) -> str:
        """Why this recipe cannot mend the last try's error. Empty if it may."""
        fields = changed_fields(last.recipe, recipe)
        if last.lack is Lack.DOCKER and fields.isdisjoint(_ROUND_DOCKER):
            return "No recipe can supply Docker."
        if last.blames_toolchain:
            return ""
        if last.lack and fields <= _NO_SUPPLY:
            return f"The error is about {last.lack}, which other versions cannot mend."
        if last.gists in self._unmoved and fields <= TOOLCHAIN:
            return "Another version of the toolchain has already given the same error."
        return ""


def changed_fields(old: Settings, new: Settings) -> set[str]:
    return {key for key in old | new if (old.get(key) or None) != (new.get(key) or None)}


def _key(recipe: Settings) -> bytes:
    return msgspec.json.encode(recipe, order="sorted")
