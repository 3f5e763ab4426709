"""The order in which bugs are tried, and when to give up.

That order depends only on the seed and on how each lead ended, so a resumed search retraces its steps.
"""

import hashlib
from collections import Counter, deque
from collections.abc import Iterator, Mapping, Sequence

from curation.discovery.injection.kept_bugs import HANGS, NO_SETUP, UNREACHED, candidate_of, objection
from curation.discovery.injection.sites import BugSites, sites_of
from curation.discovery.leads import Endings, Found, Lead, SearchFailed, Seen, Skipped
from curation.discovery.options import Injection
from grading.core.config import Config
from grading.core.errors import Blocked
from grading.core.log import Log, Phase
from grading.core.recipes import SavedRecipe
from grading.core.task import Language, SourceFile
from grading.mutation.entry_probes import ProbedFile
from grading.mutation.operators.bug import Bug, shuffled
from grading.mutation.operators.finder import bugs_in
from grading.mutation.planter import SETUP_FAULTS, Planter
from grading.workspace.cache.holds import using_cache
from grading.workspace.git.commits import open_history
from grading.workspace.git.tree import Tree, open_tree

# Bugs skipped in a row, after which each is given up.
MISSES_FOR_FUNCTION = 2
MISSES_FOR_FILE = 6
MISSES_FOR_SEARCH = 50
# Files in a row whose tests cannot be run.
MOST_FAULTS = 5
# Files in a row that no test reaches.
MOST_UNREACHED = 20


def inject(
    options: Injection,
    config: Config,
    log: Log,
    settled: Endings,
    saved: Mapping[Language, Sequence[SavedRecipe]] | None = None,
) -> Iterator[Lead]:
    """`saved` holds the repository's saved recipes."""
    with using_cache(config, options.repo):
        sites = sites_of(_open(options, config, log), options.language)
        offers = saved.get(sites.language, ()) if saved else ()
        with Planter(sites.tree, sites.language, config, log, offers) as planter:
            yield from _Search(sites, planter, options.seed, log, settled).leads()


def language_of(options: Injection, config: Config, log: Log) -> Language:
    with using_cache(config, options.repo):
        return options.language or sites_of(_open(options, config, log), None).language


def _open(options: Injection, config: Config, log: Log) -> Tree:
    if options.commit:
        return open_tree(options.repo, options.commit, config, log)
    history = open_history(options.repo, config, log)
    return history.tree(history.tip)


def _key(bug: Bug, tree: Tree) -> str:
    """It lasts while the file is unchanged, so a later commit does not bring the same bugs again."""
    return _digest(tree.blob_id(bug.path), bug.key)


def _title(bug: Bug) -> str:
    return f"{bug.path}:{bug.line}: {bug.kind.label}"


def _digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:32]


class _Search:
    def __init__(self, sites: BugSites, planter: Planter, seed: int, log: Log, settled: Endings) -> None:
        self.sites, self.planter, self.seed = sites, planter, seed
        self.log, self.settled = log, settled
        self.faults: list[Blocked] = []

    def leads(self) -> Iterator[Lead]:
        endings: Counter[str] = Counter()
        misses = faults = 0
        for lead in self._in_turns():
            yield lead
            if (ending := self._ending(lead)) == UNREACHED:
                continue
            endings[ending] += 1
            misses = misses + 1 if ending else 0
            faults = faults + 1 if ending == NO_SETUP else 0
            if misses == MISSES_FOR_SEARCH or faults == MOST_FAULTS:
                self.log.note(Phase.SETUP, "Give up", f"None of the last {misses} bugs was kept.")
                break
        if not endings:
            raise SearchFailed(f"The tests of {self.sites.tree.repo} reach no function that can take a bug.")
        if self.faults and endings.keys() == {NO_SETUP}:
            raise self.faults[0]

    def _in_turns(self) -> Iterator[Lead]:
        """A file's turn lasts until one of its bugs is kept."""
        files = deque(map(self._leads_in, sorted(self.sites.paths, key=self._lot)))
        unreached = 0
        while files and unreached < MOST_UNREACHED:
            leads, endings = files.popleft(), set()
            for lead in leads:
                yield lead
                endings.add(self._ending(lead))
                if "" in endings:
                    files.append(leads)
                    break
            if endings:
                unreached = unreached + 1 if endings == {UNREACHED} else 0
        if files:
            self.log.note(Phase.SETUP, "Give up", f"No test reached the last {unreached} files.")

    def _leads_in(self, path: str) -> Iterator[Lead]:
        if not (source := self.sites.codebase.handwritten(path)):
            return
        if not (bugs := shuffled(bugs_in(path, source.text), self._lot(path))):
            return
        file = ProbedFile(path, source.text, bugs)
        spent: Counter[str] = Counter()
        misses = 0
        for tests in self.sites.test_groups(source):
            self.log.note(
                Phase.SETUP, "Find places for bugs", f"{len(bugs)} in {path}, for {', '.join(tests)}"
            )
            unreached: set[int] = set()
            for bug in bugs:
                if spent[bug.function] >= MISSES_FOR_FUNCTION or file.function_of(bug) in unreached:
                    continue
                lead = self._lead(bug, file, tests)
                yield lead
                if (ending := self._ending(lead)) == UNREACHED:
                    unreached.add(file.function_of(bug))
                    continue
                # One kept bug is enough for a function.
                spent[bug.function] += 1 if ending else MISSES_FOR_FUNCTION
                misses = misses + 1 if ending else 0
                if misses == MISSES_FOR_FILE or ending == NO_SETUP:
                    return
            if not (bugs := tuple(bug for bug in bugs if file.function_of(bug) in unreached)):
                return

    def _lead(self, bug: Bug, file: ProbedFile, tests: tuple[str, ...]) -> Lead:
        """That a group does not reach a function is a lead too, so that a repeat need not probe again."""
        tree, function = self.sites.tree, file.function_of(bug)
        key = _key(bug, tree)
        unreached_key = _digest(bug.path, function, *map(tree.blob_id, (bug.path, *tests)))
        if settled := next((each for each in (unreached_key, key) if each in self.settled), None):
            return Seen(settled)
        try:
            if function not in self.planter.entered(file, tests):
                return Skipped(unreached_key, UNREACHED, f"{bug.path}:{bug.line}: {bug.function}")
            return self._try(key, bug, tests)
        except Blocked as fault:
            if fault.reason not in SETUP_FAULTS:
                raise
            self.log.note(Phase.SETUP, "Leave a file out", f"{bug.path}: {fault.sentence}")
            self.faults.append(fault)
            return Skipped(key, NO_SETUP, _title(bug), lasting=False)

    def _try(self, key: str, bug: Bug, tests: tuple[str, ...]) -> Found | Skipped:
        sites, sound, title = self.sites, self.sites.tree, _title(bug)
        buggy = sound.with_files([SourceFile(bug.path, bug.applied(sound.text(bug.path) or ""))])
        self.log.note(Phase.SETUP, "Plant a bug", f"{title}\n{sound.diff(buggy)}")
        effect = self.planter.effect(buggy, bug.path, tests)
        if step := objection(effect):
            # A busy host, or one short of memory, also makes tests hang or crash.
            return Skipped(key, step, title, lasting=step != HANGS)
        holding = sites.suite.holding(effect.failures) or tests
        return Found(key, candidate_of(bug, sound, buggy, sites.language, effect, holding))

    def _ending(self, lead: Lead) -> str:
        if isinstance(lead, Seen):
            return self.settled[lead.key]
        return lead.step if isinstance(lead, Skipped) else ""

    def _lot(self, path: str) -> str:
        """A seed for each file, so that they do not all start with the same kind of bug."""
        return _digest(self.seed, path)
