"""One cached bare repository for each repository that rows name."""

import hashlib
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import unquote, urlsplit

from grading.core.config import Config
from grading.core.errors import Blocked, Reason
from grading.core.log import Log, Phase
from grading.core.task import FIRST_COMMIT
from grading.workspace.cache.holds import hold
from grading.workspace.git.fetches import FetchFailed, fetch, summary
from grading.workspace.git.local_base import borrow, find_repository
from grading.workspace.git.partial_clones import fetch_missing, promising_remote
from grading.workspace.git.store import GitFailed, Store
from grading.workspace.locks import locked
from grading.workspace.sandbox.output import hide_credentials

_REPO = re.compile(r"\w[\w.-]{0,99}/(?!\.\.?$)[\w.-]{1,100}", re.ASCII)
_COMMIT = re.compile(r"\w[\w./+-]{0,199}[~^\d]{0,9}", re.ASCII)
_FULL_ID = re.compile(r"[0-9a-fA-F]{40}")
_EVERYTHING = ("+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*")
_DEFAULT_BRANCH = "refs/default"
_USUAL_BRANCHES = ("refs/heads/main", "refs/heads/master")


def open_mirror(repo: str, commit: str, config: Config, log: Log) -> tuple[Store, str]:
    """A store that holds the commit, and the commit's full id."""
    _check_name(repo)
    if not _COMMIT.fullmatch(commit):
        raise Blocked(Reason.NO_COMMIT, f"{commit!r} is not a commit id; correct the row's base_commit.")
    base = config.git_base
    source, mirror = _source_and_mirror(repo, config)
    # A fetch for one row does not hold up rows whose commit is there already.
    if not source and mirror.path.is_dir() and (found := _resolve(mirror, commit)):
        return mirror, found
    with _writing(mirror, repo, log):
        if source:
            borrow(source, mirror)
        else:
            _fetch_commit(mirror, f"{base}/{repo}", commit, log)
        if not (found := _resolve(mirror, commit)):
            raise _why_absent(mirror, repo, commit, base)
        if source:
            _fill_partial_clone(source, mirror, repo, found, log)
    return mirror, found


def refresh_mirror(repo: str, config: Config, log: Log) -> tuple[Store, str]:
    """A store with all that the repository has now, and the full id of its default branch's tip."""
    _check_name(repo)
    base = config.git_base
    source, mirror = _source_and_mirror(repo, config)
    with _writing(mirror, repo, log):
        if source:
            borrow(source, mirror)
            default = Store(source).resolve("HEAD", "commit")
        else:
            fetch(mirror, f"{base}/{repo}", _EVERYTHING, log)
            fetched = _fetch_if_there(mirror, f"{base}/{repo}", f"+HEAD:{_DEFAULT_BRANCH}", log)
            default = _DEFAULT_BRANCH if fetched else None
        # The HEAD of a bare copy may name a branch that was never made.
        for name in filter(None, (default, *_USUAL_BRANCHES)):
            if tip := mirror.resolve(name, "commit"):
                return mirror, tip
    raise Blocked(
        Reason.NO_COMMIT,
        f"{repo} under {hide_credentials(base)} has no commit on a default branch; "
        "point its HEAD at a branch that has some.",
    )


def folder_of(repo: str, config: Config) -> Path | None:
    """The repository's git directory, if the base is a folder or a file:// address."""
    base = config.git_base
    if base.startswith("file://"):
        return find_repository(Path(unquote(urlsplit(base).path)), repo)
    return _source_and_mirror(repo, config)[0]


def copy_at_hand(repo: str, config: Config) -> Path | None:
    """The git directory of its mirror, or else of its local copy. Nothing is fetched, written or held."""
    _check_name(repo)
    mirror = _mirror_path(repo, config)
    return mirror if mirror.is_dir() else _source(repo, config)


def _check_name(repo: str) -> None:
    if not _REPO.fullmatch(repo):
        raise Blocked(Reason.NO_REPOSITORY, f"{repo!r} is not a repository name of the form owner/name.")


def _source_and_mirror(repo: str, config: Config) -> tuple[Path | None, Store]:
    """The repository's folder if the base is a local one, and its mirror, held against eviction."""
    source, mirror = _source(repo, config), Store(_mirror_path(repo, config))
    hold(config, mirror.path, reader=mirror)
    return source, mirror


def _source(repo: str, config: Config) -> Path | None:
    base = config.git_base
    return find_repository(Path(base), repo) if base.startswith("/") or ":" not in base else None


def _mirror_path(repo: str, config: Config) -> Path:
    digest = hashlib.sha256(os.fsencode(hide_credentials(config.git_base))).hexdigest()[:8]
    return config.cache.resolve() / "mirrors" / f"{repo.lower().replace('/', '+')}-{digest}.git"


@contextmanager
def _writing(mirror: Store, repo: str, log: Log) -> Iterator[None]:
    lock = mirror.path.with_suffix(".lock")
    with locked(lock, log, Phase.CHECKOUT, f"Wait for another worker to fetch {repo}"):
        _create(mirror)
        yield


def _resolve(mirror: Store, commit: str) -> str | None:
    if commit != FIRST_COMMIT:
        return mirror.resolve(commit, "commit")
    for start in (*_USUAL_BRANCHES, "--branches"):
        if roots := mirror.ask("rev-list", "--first-parent", "--max-parents=0", start, "--"):
            return roots.split()[-1]
    return None


def _create(mirror: Store) -> None:
    mirror.path.mkdir(exist_ok=True)
    # We hold the lock, so git's own lock files can only be those of a fetch that was killed.
    for stale in (*mirror.path.glob("*.lock"), *mirror.path.glob("refs/**/*.lock")):
        stale.unlink()
    if not (mirror.path / "objects" / "info").is_dir():
        mirror.git("init", "--quiet", "--bare", "--template=")


def _fetch_commit(mirror: Store, url: str, commit: str, log: Log) -> None:
    if _resolve(mirror, commit):
        return
    fetch(mirror, url, _EVERYTHING, log)
    # A commit of a deleted branch or a pull request is on no branch, but hosts serve it by id.
    if _FULL_ID.fullmatch(commit) and not _resolve(mirror, commit):
        _fetch_if_there(mirror, url, f"{commit}:refs/commits/{commit}", log)


def _fetch_if_there(mirror: Store, url: str, refspec: str, log: Log) -> bool:
    try:
        fetch(mirror, url, (refspec,), log)
    except FetchFailed as failure:
        if not failure.is_absent:
            raise
        return False
    return True


def _fill_partial_clone(source: Path, mirror: Store, repo: str, commit: str, log: Log) -> None:
    if not (url := promising_remote(source)):
        return
    try:
        fetch_missing(mirror, url, commit, log)
    except FetchFailed as failure:
        # Tests may do without a file, but without its folders the tree cannot even be listed.
        if failure.reason is Reason.DISK_FULL:
            raise
        if mirror.ask("ls-tree", "-r", "-d", commit) is None:
            sentence = (
                f"The copy of {repo} is a partial clone that lacks the commit's files. {failure.sentence}"
            )
            raise Blocked(Reason.INCOMPLETE_CHECKOUT, sentence) from failure


def _why_absent(mirror: Store, repo: str, commit: str, base: str) -> Blocked:
    copy = f"{repo} under {hide_credentials(base)}"
    try:
        mirror.git("cat-file", "-t", commit)
    except GitFailed as failure:
        if "error: " in failure.complaint:
            sentence = f"Git cannot read the commit {commit} of {copy} ({summary(failure.complaint)})."
            return Blocked(Reason.NO_COMMIT, sentence)
    if (
        mirror.ask("rev-parse", "--is-shallow-repository") == "true"
        and (mirror.path / "shallow").stat().st_size
    ):
        remedy = "run `git fetch --unshallow` there, or check the commit's id"
        return Blocked(
            Reason.NO_COMMIT, f"{copy} is a shallow clone that lacks the commit {commit}; {remedy}."
        )
    remedy = "check the commit's id, or point PATCHBENCH_GIT_BASE at a copy that has it"
    return Blocked(Reason.NO_COMMIT, f"{copy} has no commit {commit}; {remedy}.")
