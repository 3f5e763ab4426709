"""All that shared code knows about a language. See docs/developing/adding-a-language.md."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field

from grading.core.task import Language, SourceFile
from grading.languages.common.guards import NOTHING, Guards
from grading.workspace.git.tree import Tree
from grading.workspace.toolchains.model import ToolKind

# Pieces that several languages share.
C_COMMENT = r"//|/\*|\*(?:\s|/|$)"
NOT_A_STATEMENT = r"(?!(?:if|else|for|while|switch|catch|try|return|throw|new|await|function|super)\b)"
JUMPS = ("return_statement", "continue_statement", "break_statement")


@dataclass(frozen=True)
class Conventions:
    """How tests are named and written. `file_roles` says which question each part answers."""

    # A test or what serves one, going by the path alone.
    is_test_path: Callable[[str], object]
    # Its last group is the name of a test, or of a class or suite of tests.
    definition: re.Pattern[str]
    # The same for single tests, where `definition` finds classes or hooks too.
    single_test: re.Pattern[str] | None = None
    # Tests are named by sentences, not identifiers.
    titled: bool = False
    # Paths that are never the product's, whatever the file holds and wherever it lies.
    never_product: re.Pattern[str] = NOTHING
    # Whether a file with a doubtful name or folder holds tests. None where the name decides.
    reads_as_test: Callable[[Tree, str], bool] | None = None
    # The start of a comment that a test runs or checks.
    executed_comment: re.Pattern[str] = NOTHING


@dataclass(frozen=True)
class InlineTests:
    """For a language that keeps tests inside its source files."""

    # The first text, with the tests of the second in place of its own.
    splice: Callable[[str, str], str]
    # From the buggy and the fixed tree: the buggy files, with the tests that the fix brings along.
    in_fix: Callable[[Tree, Tree], tuple[SourceFile, ...]]
    # A whole file that the source declares to be for tests.
    is_test_module: Callable[[Tree, str], bool]


@dataclass(frozen=True)
class LinePatterns:
    """For the leak screen, which often has only the lines of a diff."""

    # Matches a function's first line, less its indentation. Captures `name`.
    definition: re.Pattern[str]
    # Matches that same line when the function is private.
    private: re.Pattern[str]
    # Matches a comment or an import: lines that an issue shares with a fix without giving it away.
    boilerplate: re.Pattern[str]
    # Users run it from a bundle, so a frame's file need not be the source's.
    bundled: bool = False
    comment_start: str = r"(?<![\\:])//|/\*(?:(?!\*/).)*+(?:\*/\s*+)?$"
    # Where a file can be cut into pieces that each parse alone.
    top_level: re.Pattern[str] = NOTHING


@dataclass(frozen=True)
class NodeTypes:
    """What the grammar calls the things that planted bugs are made from."""

    # Each holds node types, but for the last three.
    functions: tuple[str, ...]
    blocks: tuple[str, ...]
    # With a `condition` that picks a branch, and with one that repeats.
    branches: tuple[str, ...]
    loops: tuple[str, ...]
    # With a `left`, an `operator` and a `right`.
    operations: tuple[str, ...]
    assignments: tuple[str, ...]
    calls: tuple[str, ...]
    # A variable, or a member of one.
    names: tuple[str, ...]
    # What leaves a function or a loop early.
    exits: tuple[str, ...]
    # Never edited, with all that is inside.
    closed: tuple[str, ...]
    negation: bytes = b"!"
    # A wrong type stops the build, so an edit needs evidence that the types agree.
    typed: bool = True
    # So does a variable or an import that nothing uses.
    forbids_unused: bool = False


@dataclass(frozen=True)
class Probe:
    """Code that tells which functions of one file are entered. It must fail loudly if it cannot tell."""

    # Makes an empty file named `$index` in `$folder`, a string literal that ends in a slash.
    # It must be cheap when repeated. The indexes are below `$count`.
    call: str
    # Goes at the end of the file.
    helper: str = ""
    # Goes at the start of the file, or after its node of this type.
    header: str = ""
    header_after: str = ""
    # The start of a statement that must stay first in its function.
    prologue: re.Pattern[str] = NOTHING
    # The start of a function that can take no probe.
    unfit: re.Pattern[str] = NOTHING


@dataclass(frozen=True)
class Profile:
    language: Language
    # Of the files that its grammar reads, in lower case.
    suffixes: tuple[str, ...]
    # An `Ecosystem` class and a `Syntax` module. Named, not imported, so that they load only when needed.
    ecosystem: str
    syntax: str
    # A host must have these or be able to download them.
    toolchains: tuple[ToolKind, ...]
    # Tests cannot start until the code has been built.
    compiled: bool
    # The names of the files that mark a folder whose tests are built together.
    manifests: re.Pattern[str]
    tests: Conventions
    guards: Guards
    lines: LinePatterns
    nodes: NodeTypes
    # Without one, every function counts as reached.
    probe: Probe = Probe("", unfit=re.compile(""))
    inline_tests: InlineTests | None = None
    # Of source files that count as the language's, although its grammar cannot read them.
    other_suffixes: tuple[str, ...] = ()
    # The names of source files that only build, configure or declare, so that no bug is planted there.
    scaffolding: re.Pattern[str] = NOTHING
    indentation_matters: bool = False
    # Found in a comment that a compiler, bundler or interpreter obeys.
    directive: re.Pattern[str] = NOTHING
    # Found in a file whose comments may hold code.
    compiles_comments: re.Pattern[str] = NOTHING
    # What else must be installed on the host, each with what to say if it is not.
    host_programs: dict[str, str] = field(default_factory=dict)
