"""What verification measured."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, field
from enum import StrEnum

from grading.core.errors import Reason
from grading.core.task import SourceFile

# Heads the error of a test that counts as failed because its process ended under it.
ENDED_ITS_PROCESS = "The test ended its process."


class Status(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    ERROR = "error"
    SKIPPED = "skipped"
    EXPECTED_FAILURE = "expected_failure"
    MISSING = "missing"


@dataclass(frozen=True)
class Loss:
    """Why a row goes no further. A row that is not dropped is blocked."""

    dropped: bool
    reason: Reason
    sentence: str
    # The test that the sentence names, if any.
    test: str = ""
    # The gist of the error, where it lies in the set-up and so may block the repository's other rows too.
    setup_cause: str = field(default="", compare=False)


@dataclass(frozen=True)
class Repair:
    """One kind of change made to upstream's test lists, and the names that it touched."""

    sentence: str
    tests: tuple[str, ...] = ()


@dataclass(frozen=True)
class Environment:
    """Enough to build the same environment again on another machine."""

    runner: str = ""
    toolchain: str = ""
    lock: str = ""
    # The language's own settings, as plain JSON values.
    recipe: dict[str, object] = field(default_factory=dict)


@dataclass(frozen=True)
class Wider:
    """What widening added to pass_to_pass."""

    # The targets of each run, as it was measured. They run apart from the row's own, and from each other.
    runs: tuple[tuple[str, ...], ...] = ()
    tests: tuple[str, ...] = ()
    # They follow the row's own in the released test_cmds.
    commands: tuple[str, ...] = ()


@dataclass(frozen=True)
class Verification:
    """A row that fell out keeps whatever had been measured by then."""

    loss: Loss | None = None
    fail_to_pass: tuple[str, ...] = ()
    pass_to_pass: tuple[str, ...] = ()
    # Each test's status in order: before, before, after, after. None for a run that was not needed.
    statuses: dict[str, tuple[Status | None, ...]] = field(default_factory=dict)
    # Members of fail_to_pass that passed on the untouched commit: breaking one is a regression.
    passed_untouched: tuple[str, ...] = ()
    # Some test never ended before the fix, so grading must first learn how long the tests take.
    hangs: bool = False
    repairs: tuple[Repair, ...] = ()
    # The rest of the released pass_to_pass, and what widening has to say. No other field depends on timing.
    wider: Wider = field(default_factory=Wider)
    wider_notes: tuple[Repair, ...] = ()
    # Upstream listed fail_to_pass tests and none was confirmed, so a person must look.
    unconfirmed: bool = False
    # The full commit id, and the patches in the form that applied.
    base_commit: str = ""
    gold_patch: str = ""
    test_patch: str = ""
    buggy_files: tuple[str, ...] = ()
    test_files: tuple[SourceFile, ...] = ()
    # What the row's own runs were given. Empty in a row that was stored without them.
    targets: tuple[str, ...] = ()
    test_cmds: tuple[str, ...] = ()
    env_setup_cmds: tuple[str, ...] = ()
    environment: Environment = field(default_factory=Environment)
    # Packages whose versions may be newer than the commit, since their index or registry gave no dates.
    undated: tuple[str, ...] = ()
    # The model that suggested the recipe which the row started from, if one did. A person must then look.
    recipe_model: str = ""
    # Why a few of fail_to_pass failed before the fix, to draft an issue from. The words vary between runs.
    failures: dict[str, str] = field(default_factory=dict, compare=False)

    @property
    def all_pass_to_pass(self) -> tuple[str, ...]:
        return (*self.pass_to_pass, *self.wider.tests)


@dataclass(frozen=True)
class Run:
    """One run of a row's tests, under their full, stable names."""

    statuses: dict[str, Status] = field(default_factory=dict)
    # The file that holds each test, where the runner tells.
    files: dict[str, str] = field(default_factory=dict)
    _: KW_ONLY
    # What upstream may call a test, where that cannot be told from its name: a docstring's first line.
    titles: dict[str, str] = field(default_factory=dict)
    # Why each failing test failed, in brief.
    errors: dict[str, str] = field(default_factory=dict)
    # Files or packages that could not be compiled or collected, each with the error.
    broken: dict[str, str] = field(default_factory=dict)
    # Starts of the names of tests that were skipped as a whole, and so never reported one by one.
    skipped_prefixes: tuple[str, ...] = ()
    # The project itself could not be built, whatever its tests are.
    unbuilt: bool = False
    # The runner kept dying, so that some tests were never reached.
    cut_short: bool = False
    exit_code: int | None = 0
    # It was stopped, for time or for any other limit.
    timed_out: bool = False
    # Some test never ended, and the runner was started again without it.
    hung: bool = False
    # A signal that we did not send ended a process at the same place in every repeat.
    killed: bool = False

    def status(self, name: str) -> Status:
        absent = Status.SKIPPED if name.startswith(self.skipped_prefixes) else Status.MISSING
        return self.statuses.get(name, absent)

    def joined(self, later: "Run") -> "Run":
        """The two as one run. Where both tell of a test, the first holds."""
        return Run(
            later.statuses | self.statuses,
            later.files | self.files,
            titles=later.titles | self.titles,
            errors=later.errors | self.errors,
            broken=later.broken | self.broken,
            skipped_prefixes=self.skipped_prefixes + later.skipped_prefixes,
            unbuilt=self.unbuilt or later.unbuilt,
            cut_short=self.cut_short or later.cut_short,
            exit_code=None if later.timed_out else self.exit_code or later.exit_code,
            timed_out=self.timed_out or later.timed_out,
            hung=self.hung or later.hung,
            killed=self.killed or later.killed,
        )

    def errors_of(self, names: Sequence[str], most: int = 8) -> dict[str, str]:
        """For the first few that have one. Tests that never ran share the error of what could not load."""
        own = [(name, self.errors[name]) for name in names if self.errors.get(name)]
        # Go fails a test whenever a subtest fails, and says nothing more of it.
        parents = {name.rpartition("/")[0] for name, _ in own}
        own.sort(key=lambda each: each[0] in parents)
        return dict(own[:most] or zip(names[:1], self.broken.values(), strict=False))
