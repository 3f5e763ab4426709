"""Offering test files to a project's calls, round by round, until each is taken."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from grading.languages.javascript.calls import calls_for
from grading.languages.javascript.runners.base import Call
from grading.languages.javascript.session import Session
from grading.workspace.git.tree import Tree

# How many of a project's own calls a file is offered to.
MOST_CALLS = 3


class Rounds:
    def __init__(self, tree: Tree, stated: Call | None, script: str) -> None:
        """A `stated` call gets every file. Otherwise those of `script` come first."""
        self._tree, self._stated, self._script = tree, stated, script
        # The call that took each file, once one has.
        self._taken: dict[str, Call] = {}

    @property
    def runners(self) -> list[str]:
        return sorted({call.runner.name for call in self._taken.values()})

    def first(self, files: Iterable[str]) -> dict[Call, list[str]]:
        return _grouped({path: self._offers(path) for path in files})

    def play(self, session: Session, files: Sequence[str]) -> None:
        offers = {path: self._offers(path) for path in files}
        while any(offers.values()):
            self._offer(session, offers)
            offers = {path: offers[path][1:] for path in session.tally.unheard(files)}
        if not self._stated and all(self._taken[p].runner.is_last_resort for p in files if p in self._taken):
            self._offer(
                session, {path: self._last_resorts(path) for path in files if path not in self._taken}
            )

    def _offer(self, session: Session, offers: Mapping[str, Sequence[Call]]) -> None:
        for call, group in _grouped(offers).items():
            session.run(call, group)
            self._taken |= dict.fromkeys(set(group).difference(session.tally.unheard(group)), call)

    def _offers(self, path: str) -> list[Call]:
        if known := self._stated or self._taken.get(path):
            return [known]
        every = [call for call in self._calls(path) if not call.runner.is_last_resort]
        calls = every[:MOST_CALLS]
        # A member's scripts must not crowd out the root's, where a shared configuration may have to start.
        outermost = min(every, key=lambda call: len(call.folder), default=None)
        outer = [outermost] if outermost and outermost not in calls else []
        # Each script may name some of a configuration's projects, and none the one that has this file.
        whole = [call.without("--project") for call in calls[:1] if call.option("--project")]
        # A browser or Mocha would take any file, so they get no file that a better call has declined.
        return [*calls[:1], *(call for call in (*calls[1:], *whole, *outer) if call.runner.selective)]

    def _calls(self, path: str) -> list[Call]:
        return calls_for(self._tree, path, script=self._script)

    def _last_resorts(self, path: str) -> list[Call]:
        return [call for call in self._calls(path) if call.runner.is_last_resort]


def _grouped(offers: Mapping[str, Sequence[Call]]) -> dict[Call, list[str]]:
    """The files, by the first call that each is offered to."""
    groups = defaultdict(list)
    for path, calls in offers.items():
        if calls:
            groups[calls[0]].append(path)
    return groups
