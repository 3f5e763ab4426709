"""Each package manager, on a workspace whose settings suit only its authors."""

import gzip
import io
import json
import re
import tarfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from msgspec.structs import replace

from grading.core.log import Phase
from grading.core.task import SourceFile
from grading.languages.interface import WorkArea
from grading.languages.javascript.ecosystem import JavaScript
from grading.languages.javascript.locks import with_registry, without_mirror
from grading.languages.javascript.managers import Manager
from grading.workspace.toolchains.model import ToolKind, numbers
from tests.grading.languages.javascript.projects import A_TEST, Project, manifest

TESTS = {"core/test/add.test.js": A_TEST}


@pytest.fixture
def node(need):
    (found,) = need(ToolKind.NODE)
    return {".nvmrc": str(numbers(found.version)[0])}


def built(project, recipe, trees, folder, lock=""):
    folder.mkdir()
    area = WorkArea(project.config, project.log, folder)
    return JavaScript().build(recipe.environment(lock=lock), trees, area)


def installs(project):
    return sum(entry.title == "Install the packages" for entry in project.log.entries)


@pytest.mark.slow
@pytest.mark.parametrize("manager", ["npm@10.9.0", "yarn@1.22.22", "pnpm@9.15.0", "bun@1.3.12"])
def test_a_workspace_installs_without_its_token_and_its_examples(tmp_path, node, manager):
    root = manifest(private=True, workspaces=["core", "examples/*"], packageManager=manager)
    files = {
        "package.json": root,
        ".npmrc": "//registry.npmjs.org/:_authToken=${NPM_TOKEN}\n",
        "core/package.json": manifest(
            {"show": "node -p \"require('is-number')(7)\""},
            {"is-number": "7.0.0"},
            name="core",
            version="1.0.0",
            engines={"node": "<1"},
        ),
        "examples/a/package.json": manifest(dev={"is-odd": "3.0.1"}, name="a", version="1.0.0"),
    }
    project = Project(tmp_path, node | files, tests=TESTS)
    tree = project.patched.fixed

    testbed = built(project, project.recipe, [tree], tmp_path / "area")

    script = f"cd core && {manager.partition('@')[0]} run show && cd .. && find . -name 'is-odd*'"
    entry = testbed.shell_in(tree, Phase.AFTER_1).run(Phase.AFTER_1, "Look", ["sh", "-c", script])
    assert (entry.exit_code, "true" in entry.output.split()) == (0, True), entry.output
    assert "is-odd" not in entry.output
    assert "is-number" in testbed.environment.lock


@pytest.mark.slow
@pytest.mark.parametrize("manager", ["npm", "yarn@1.22.22", "pnpm@9.15.0"])
def test_a_near_release_takes_the_place_of_a_locked_one_that_is_gone(tmp_path, node, manager):
    files = {"package.json": manifest(dev={"is-odd": "3.0.1", "ms": "2.1.2", "debug": "2.6.8"})}
    project = Project(tmp_path, node | files, tests=TESTS)
    recipe, tree = replace(project.recipe, manager=manager), project.patched.fixed
    lock = built(project, recipe, [tree], tmp_path / "first").environment.lock
    # One is named by the project, and the other only by one of its dependencies.
    changes = {"2.1.2": "2.1.77", "is-number-6.0.0": "is-number-6.0.77"}
    lock = re.sub(r"(is-number(?:@|: |\W+\S*\s+\"?version\W+))6\.0\.0", r"\g<1>6.0.77", lock)
    texts = {Manager(manager).lock_files[-1]: lock, **files}
    for old, new in changes.items():
        texts = {path: text.replace(old, new) for path, text in texts.items()}
    tree = tree.with_files(SourceFile(*item) for item in texts.items())
    assert "6.0.77" in lock

    recipe = replace(recipe, unavailable=("ms@2.1.77", "is-number@6.0.77"))
    shell = built(project, recipe, [tree], tmp_path / "second").shell_in(tree, Phase.AFTER_1)

    script = (
        "[require('is-odd')(1), ...['ms', 'debug'].map((n) => require(`${n}/package.json`).version)].join()"
    )
    found = shell.run(Phase.AFTER_1, "Look", ["node", "-p", script]).output.strip()
    # pnpm prefers the version that another package has brought already.
    assert found == f"true,{'2.0.0' if 'pnpm' in manager else '2.1.3'},2.6.8"


@pytest.fixture
def archives():
    """Serves a package for each manifest that is put in the table, under the package's name."""
    manifests = {}

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            if not (text := manifests.get(self.path.strip("/").removesuffix(".tgz"))):
                return self.send_error(404)
            body, member = io.BytesIO(), tarfile.TarInfo("package/package.json")
            member.size = len(text)
            with tarfile.open(fileobj=body, mode="w") as archive:
                archive.addfile(member, io.BytesIO(text.encode()))
            self.send_response(200)
            self.end_headers()
            return self.wfile.write(gzip.compress(body.getvalue(), mtime=0))

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", manifests
        server.shutdown()


@pytest.mark.slow
@pytest.mark.parametrize("manager", ["npm@10.9.0", "yarn@1.22.22", "pnpm@9.15.0"])
def test_what_a_dependency_takes_from_another_host_is_not_fetched(tmp_path, node, archives, manager):
    address, served = archives
    served["far"] = manifest(name="far", version="1.0.0")
    served["near"] = manifest(name="near", version="1.0.0", dependencies={"far": f"{address}/far.tgz"})
    files = node | {"package.json": manifest(dev={"near": f"{address}/near.tgz"}, packageManager=manager)}
    author = Project(tmp_path / "author", files, tests=TESTS)
    recipe = replace(author.recipe, manager=manager)
    lock = built(author, recipe, [author.patched.fixed], tmp_path / "first").environment.lock
    del served["far"]
    project = Project(tmp_path, files | {Manager(manager).lock_files[-1]: lock}, tests=TESTS)
    tree = project.patched.fixed

    shell = built(project, project.recipe, [tree], tmp_path / "second").shell_in(tree, Phase.AFTER_1)

    script = "node -p \"require('near/package.json').name\" && find node_modules -name far"
    assert shell.run(Phase.AFTER_1, "Look", ["sh", "-c", script]).output.split() == ["near"]


def test_neighbouring_commits_share_an_install(tmp_path, node):
    def state(version):
        lock = {"version": version, "lockfileVersion": 3, "packages": {"": {"version": version}}}
        texts = {
            "package.json": manifest(version=version, main=version),
            "package-lock.json": json.dumps(lock),
        }
        return tree.with_files(SourceFile(*item) for item in texts.items())

    project = Project(tmp_path, {**node, "package.json": manifest()}, tests=TESTS)
    recipe, tree = project.recipe, project.patched.fixed

    for number, day in enumerate(("2025-06-02", "2025-06-09")):
        built(project, replace(recipe, as_of=day), [tree], tmp_path / f"day{number}")
    assert installs(project) == 1
    # It could hold releases that were not out yet.
    built(project, replace(recipe, as_of="2025-06-01"), [tree], tmp_path / "earlier")
    assert installs(project) == 2

    locks = [built(project, recipe, [state(v)], tmp_path / v).environment.lock for v in ("1.0.0", "1.0.1")]
    assert installs(project) == 3
    assert state("1.0.1").blob_id("package-lock.json") in locks[1]


@pytest.mark.slow
def test_npm_starts_from_a_neighbours_install_and_leaves_that_as_it_was(tmp_path, node):
    common = {"is-odd": "3.0.1", "isarray": "2.0.5", "inherits": "2.0.4", "wrappy": "1.0.2"}
    project = Project(tmp_path, {**node, "package.json": manifest()}, tests=TESTS)
    trees = []
    for version in ("2.1.2", "2.1.3"):
        text = manifest(dev={**common, "ms": version})
        tree = project.patched.fixed.with_files([SourceFile("package.json", text)])
        lock = built(project, project.recipe, [tree], tmp_path / version).environment.lock
        trees.append(tree.with_files([SourceFile("package-lock.json", lock)]))

    testbeds = [built(project, project.recipe, [tree], tmp_path / tree.id) for tree in trees]

    assert "changed 1 package" in project.log.entries[-2].output
    argv = ["node", "-p", "require('ms/package.json').version"]
    shells = [testbed.shell_in(tree, Phase.SETUP) for testbed, tree in zip(testbeds, trees, strict=True)]
    assert [shell.run(Phase.SETUP, "Look", argv).output.strip() for shell in shells] == ["2.1.2", "2.1.3"]


def test_npm_trusts_its_cache_only_for_days_before_that_was_begun(tmp_path, node):
    project = Project(tmp_path, {**node, "package.json": manifest()}, tests=TESTS)
    for day in ("2025-06-02", "2999-01-01"):
        built(project, replace(project.recipe, as_of=day), [project.patched.fixed], tmp_path / day)
    commands = [entry.command for entry in project.log.entries if entry.title == "Install the packages"]
    assert ["--prefer-offline" in command for command in commands] == [True, False]


def test_a_least_age_of_releases_gives_way_to_the_commits_day(tmp_path, node):
    files = {**node, "package.json": manifest(), ".npmrc": "min-release-age=7\nsave-exact=true\n"}
    project = Project(tmp_path, files, tests=TESTS)
    testbed = built(project, project.recipe, [project.patched.fixed], tmp_path / "work")
    assert testbed.setup_commands()[0] == "printf %s 'save-exact=true\n' > .npmrc"


def test_a_lock_is_pointed_from_its_authors_mirror_to_the_registry():
    lock = (
        '"resolved": "https://registry.npm.taobao.org/@s/a/download/@s/a-1.0.0.tgz?cache=0"\n'
        'resolved "https://registry.yarnpkg.com/b/-/b-2.0.0.tgz#abc"\n'
        'resolved "https://example.invalid/c/-/c-3.0.0.tgz"'
    )
    assert with_registry(lock, "http://here").splitlines() == [
        '"resolved": "http://here/@s/a/-/a-1.0.0.tgz"',
        'resolved "http://here/b/-/b-2.0.0.tgz#abc"',
        'resolved "https://example.invalid/c/-/c-3.0.0.tgz"',
    ]


def test_buns_stored_lock_does_not_name_the_mirror():
    entry = '"a": ["a@1.0.0", "{}", {{}}, "sha512-x"],'
    assert without_mirror(entry.format("http://here/a/-/a-1.0.0.tgz"), "http://here") == entry.format("")
