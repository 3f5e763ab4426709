"""How a Rust project is built and tested, and the first guess at it."""

import re
from collections.abc import Iterable, Iterator, Sequence

from msgspec.structs import replace

from grading.core.recipes import Settings, difference
from grading.languages.common.ci import ci_commands, ci_values
from grading.languages.common.paths import join_path
from grading.languages.common.recipe import BaseRecipe, day_problems
from grading.languages.interface import PatchedTask
from grading.languages.rust import versions
from grading.languages.rust.features import all_but, turned_on
from grading.languages.rust.manifests import Project, Target
from grading.languages.rust.modules import Modules
from grading.languages.rust.targets import select

_TEST_COMMAND = re.compile(r"\bcargo\s+(?:\+\S+\s+)?(?:test|nextest\s+run)\b(.*)")
_FEATURE = re.compile(r'\bfeature\s*=\s*"([^"]+)"')
_CFG = re.compile(r"""--cfg(?:=|["',\s]+)(\w+)(?![\w=])""")
# These turn a build into something other than a plain test run.
_SPECIAL_CFG = re.compile(r"docs?_?(rs|cfg)|loom|miri|fuzz|coverage|nightly|exhaustive|sanitize|skip|_no_")


class Recipe(BaseRecipe, frozen=True):
    row_fields = ("as_of", "targets", "test_features", "commands")
    optional_fields = (*BaseRecipe.optional_fields, "env")

    # A release series, such as "1.71", or a range, such as "1.90-1.95", of which an installed one is taken.
    # Empty for the newest that is installed.
    rust: str = ""
    # Let the compiler take `#![feature(…)]`.
    nightly: bool = False
    # The last day from which a dependency may be, where the project's lock file does not decide.
    as_of: str = ""
    # The crates' root files; "#doc" after a library's means its doc tests.
    targets: tuple[str, ...] = ()
    # Cargo's features. A package gets those that it has.
    features: tuple[str, ...] = ()
    # Those that the row's own tests need in order to be compiled.
    test_features: tuple[str, ...] = ()
    all_features: bool = False
    default_features: bool = True
    # Otherwise only the members that the targets need are resolved and fetched.
    whole_workspace: bool = False
    rustflags: tuple[str, ...] = ()
    # Run the tests on one thread.
    serial: bool = False
    # C libraries and tools from conda-forge.
    conda_packages: tuple[str, ...] = ()
    commands: tuple[str, ...] = ()
    env: dict[str, str] = {}

    def runner_name(self) -> str:
        return "cargo"

    def problems(self) -> Iterator[str]:
        if self.rust and not re.fullmatch(r"1\.\d{1,3}(\.\d{1,3})?(-1\.\d{1,3})?", self.rust):
            yield f"rust must be a version such as '1.71', not {self.rust!r}."
        if self.rust and versions.minor(self.rust) < versions.OLDEST:
            yield f"rust must be 1.{versions.OLDEST} or later, not {self.rust}."
        yield from day_problems(self.as_of)

    def options(self, targets: Sequence[Target]) -> list[str]:
        """Cargo's options for some targets of one package."""
        package = targets[0].package
        options = ["--manifest-path", f"./{package.manifest}"] if package.folder else []
        options += [word for target in targets for word in target.selector]
        if self.all_features:
            return [*options, "--all-features"]
        features = package.features.intersection((*self.features, *self.test_features))
        features |= {feature for target in targets for feature in target.required_features}
        options += [] if self.default_features else ["--no-default-features"]
        return options + ([f"--features={','.join(sorted(features))}"] if features else [])

    def variables(self) -> dict[str, str]:
        """A compiler newer than the commit has new lints, which `deny(warnings)` would make fatal."""
        flags = " ".join(["--cap-lints=allow", *self.rustflags])
        variables = {"RUSTFLAGS": flags}
        variables |= {"RUSTDOCFLAGS": flags} if any(key.endswith("#doc") for key in self.targets) else {}
        variables |= {"RUSTC_BOOTSTRAP": "1"} if self.nightly else {}
        return variables | ({"RUST_TEST_THREADS": "1"} if self.serial else {}) | self.env


def first_recipe(patched: PatchedTask) -> Recipe | None:
    selection, project = select(patched), Project(patched.fixed)
    if not selection.targets:
        return None
    workspace, day = selection.targets[0].package.workspace, patched.fixed.date.date()
    channel = versions.pinned_channel(project, workspace)
    hints = [line for hint in patched.task.command_hints for line in hint.splitlines()]
    # Upstream's lists were measured with upstream's command, so its features beat those of the CI.
    options = " ".join(_test_options(hints) or _test_options(_ci_lines(project)))
    known = {feature for target in selection.targets for feature in target.package.features}
    shunned = shunned_features(patched, selection.targets)
    named = known & _named_features(options)
    allowed = {name for target in selection.targets for name in all_but(project, target.package, shunned)}
    defaults = {name for one in selection.targets for name in turned_on(project, one.package, ["default"])}
    # Upstream's lists are a better guide than this.
    avoids = bool(shunned) and not patched.task.fail_to_pass
    if avoids:
        named = (named | (defaults - {"default"} if defaults & shunned else set())) & allowed
    return Recipe(
        rust=versions.choose(project, workspace, channel),
        nightly=channel.startswith("nightly"),
        as_of=day.isoformat(),
        targets=tuple(target.key for target in selection.targets),
        features=tuple(sorted(named)),
        test_features=_stable(selection.features),
        all_features="--all-features" in options and _stable(known) == tuple(sorted(known)) and not avoids,
        default_features=not (avoids and defaults & shunned),
        rustflags=_cfg_flags(project, workspace, hints),
        serial=bool(re.search(r"--test-threads[= ]1\b", options)),
        commands=patched.task.env_setup_cmds,
    )


def shunned_features(patched: PatchedTask, targets: Iterable[Target]) -> set[str]:
    """Those that would shut the row's own tests out."""
    modules = Modules(patched.fixed)
    pairs = [(target, path) for target in targets for path in patched.test_paths]
    return {name for target, path in pairs for name in modules.features_against(target, path)}


def with_most_features(patched: PatchedTask, recipe: Recipe) -> Recipe:
    project, targets = Project(patched.fixed), select(patched).targets
    shunned = shunned_features(patched, targets)
    names = {name for target in targets for name in all_but(project, target.package, shunned)}
    if names == {name for target in targets for name in target.package.features}:
        return replace(recipe, all_features=True)
    return replace(recipe, features=tuple(sorted(names)), all_features=False)


def with_hidden_tests(patched: PatchedTask) -> list[Settings]:
    """A feature can hide a test from far away, through a module or a macro, but some file must name it."""
    if not (recipe := first_recipe(patched)):
        return []
    project, modules, targets = Project(patched.fixed), Modules(patched.fixed), select(patched).targets
    is_hiding = recipe.all_features and bool(shunned_features(patched, targets))
    for target in () if recipe.all_features else targets:
        given = ("default", *recipe.features, *recipe.test_features, *target.required_features)
        texts = (patched.fixed.text(path) or "" for path in modules.files(target).values())
        named = {name for text in texts for name in _FEATURE.findall(text)} & target.package.features
        is_hiding |= not named <= turned_on(project, target.package, given)
    changes = difference(
        recipe.environment().recipe, with_most_features(patched, recipe).environment().recipe
    )
    return [changes] if is_hiding and changes else []


def _ci_lines(project: Project) -> list[str]:
    # The actions-rs/cargo action takes its options apart from its command.
    arguments = [text for text in ci_values(project.tree, "args") if "-D" not in text]
    by_action = arguments if "test" in ci_values(project.tree, "command") else []
    return ci_commands(project.tree) + [f"cargo test {' '.join(text.split())}" for text in by_action]


def _test_options(lines: Iterable[str]) -> list[str]:
    return [f"{match[1]} " for match in map(_TEST_COMMAND.search, lines) if match]


def _named_features(options: str) -> set[str]:
    lists = re.findall(r"""(?:--features[= ]+|\s-F\s*)("[^"]*"|'[^']*'|\S+)""", options)
    return set(_stable(name for names in lists for name in re.findall(r"[\w+-]+", names)))


def _stable(features: Iterable[str]) -> tuple[str, ...]:
    return tuple(sorted(name for name in features if not re.search("nightly|rustc-dep-of-std", name)))


def _cfg_flags(project: Project, workspace: str, hints: Sequence[str]) -> tuple[str, ...]:
    """Our RUSTFLAGS displace the project's own, of which only `--cfg` decides what is compiled."""
    paths = [join_path(folder, f".cargo/config{end}") for folder in {"", workspace} for end in ("", ".toml")]
    lines = [line for path in paths for line in (project.tree.text(path) or "").splitlines()]
    text = "\n".join(line for line in (*lines, *hints) if not line.lstrip().startswith("#"))
    names = {name for name in _CFG.findall(text) if not _SPECIAL_CFG.search(name)}
    return tuple(f"--cfg={name}" for name in sorted(names))
