"""The search behind `inject`, on small Python repositories."""

from contextlib import closing
from dataclasses import replace
from itertools import islice

import pytest

from curation.discovery.injection import kept_bugs, search
from curation.discovery.injection.search import inject, language_of
from curation.discovery.injection.sites import BugSites
from curation.discovery.leads import Found, SearchFailed, Seen, Skipped
from curation.discovery.options import Injection
from curation.sources.candidate import Source, TextKind
from grading.core.dates import DatedBy, row_date
from grading.core.errors import Blocked
from grading.core.log import Log
from grading.core.recipes import SavedRecipe
from grading.core.task import Language, SourceFile
from grading.mutation import baseline
from grading.mutation.baseline import Effect
from grading.mutation.planter import Planter
from grading.workspace.git.tree import open_tree
from tests.support.repos import DATE

SHOP = """\
def price(count):
    return _doubled(count) + 1


def _doubled(count):
    return count * 2


def is_bulk(count):
    return count >= 10


def forgotten(count):
    return count - 1
"""
TESTS = """\
from shop import is_bulk, price

def test_one():
    assert price(3) == 7

def test_two():
    assert is_bulk(10) and is_bulk(11) and not is_bulk(9)

def test_three():
    assert callable(price)

def test_fails_anyway():
    assert price(0) == 99
"""
FILES = {"shop.py": SHOP, "tests/test_shop.py": TESTS}


def leads(bench, settled=(), most=None, saved=None, **options):
    bench.log = Log()
    found = inject(Injection(bench.repo.name, **options), bench.config, bench.log, dict(settled), saved)
    with closing(found):
        return list(islice(found, most))


def endings(found):
    return {lead.key: lead.step if isinstance(lead, Skipped) else "" for lead in found}


def tree_of(bench, files):
    return open_tree(bench.repo.name, bench.repo.commit(files), bench.config, bench.log)


def test_kept_bugs_verify_and_a_search_resumes_where_it_stopped(bench):
    bench.repo.commit(FILES)
    first = leads(bench)
    kept = [lead.candidate for lead in first if isinstance(lead, Found)]
    assert sorted(row.task.fail_to_pass for row in kept) == [
        (f"tests/test_shop.py::test_{name}",) for name in ("one", "one", "two")
    ]
    for row in kept:
        assert (row.source, row.text_kind) == (Source.SYNTHETIC, TextKind.GENERATED)
        assert not any(word in row.upstream_id for word in ("shop", "price", "doubled", "bulk"))
        assert "_doubled" not in row.issue_text
        assert row.date == row_date(DATE, DatedBy.COMMIT)

    result = bench.verify(kept[0].task, widen_seconds=0)
    assert (result.loss, result.fail_to_pass) == (None, kept[0].task.fail_to_pass)
    assert result.buggy_files == ("shop.py",)

    assert leads(bench, endings(first[:-1])) == [*(Seen(lead.key) for lead in first[:-1]), first[-1]]
    assert leads(bench, endings(first)) == [Seen(lead.key) for lead in first]
    assert not [entry for entry in bench.log.entries if entry.command]


def test_a_bug_that_hangs_is_stopped_and_the_next_is_still_judged(bench, monkeypatch):
    sound = tree_of(bench, FILES)
    with Planter(sound, Language.PYTHON, bench.config, bench.log) as planter:

        def judge(text):
            buggy = sound.with_files([SourceFile("shop.py", text)])
            return kept_bugs.objection(planter.effect(buggy, "shop.py", ("tests/test_shop.py",)))

        with monkeypatch.context() as hurry:
            hurry.setattr(baseline, "PATIENCE", 0)
            hurry.setattr(baseline, "GRACE_SECONDS", 0.5)
            assert judge(SHOP + "while True: pass\n") == kept_bugs.HANGS
        assert judge(SHOP + "(\n") == kept_bugs.DOES_NOT_COMPILE


@pytest.mark.parametrize(
    ("passed", "failing", "missing", "step"),
    [
        (3, 1, 0, ""),
        (3, 2, 0, kept_bugs.BREAKS_TOO_MANY),
        (4, 2, 0, ""),
        (4, 0, 0, kept_bugs.SURVIVES),
        (10, 1, 8, kept_bugs.BREAKS_TOO_MANY),
        (900, 25, 0, ""),
        (900, 26, 0, kept_bugs.BREAKS_TOO_MANY),
    ],
)
def test_a_bug_must_break_a_few_tests_but_not_most(passed, failing, missing, step):
    assert kept_bugs.objection(Effect(passed, dict.fromkeys(map(str, range(failing)), ""), missing)) == step


@pytest.fixture
def unnoticed(monkeypatch):
    """No test is run, and none notices a bug."""
    monkeypatch.setattr(Planter, "effect", lambda *_: Effect(3, {}))
    monkeypatch.setattr(Planter, "entered", lambda _, file, tests: file.functions)


@pytest.mark.usefixtures("unnoticed")
def test_files_take_turns_by_the_seed_and_a_fruitless_search_ends(bench):
    numbers = range(14)
    files = {f"shop{n}.py": SHOP for n in numbers}
    bench.repo.commit(files | {f"test_shop{n}.py": TESTS.replace("shop", f"shop{n}") for n in numbers})
    tried = leads(bench)
    assert len(tried) == search.MISSES_FOR_SEARCH
    assert leads(bench, most=3) == tried[:3] != leads(bench, most=3, seed=1)


def test_bugs_go_only_into_the_products_code(bench):
    others = ["examples/demo.py", "docs/conf.py", "setup.py", "pkg/_vendor/six.py", "tests/helpers.py"]
    sites = BugSites(tree_of(bench, FILES | dict.fromkeys([*others, "src/demo/a.py"], SHOP)), Language.PYTHON)
    assert sites.paths == ["shop.py", "src/demo/a.py"]


def test_code_behind_a_table_is_found_by_tests_that_never_name_it(bench, monkeypatch):
    monkeypatch.setattr("curation.discovery.injection.sites.GROUP_SIZES", (1, 1))
    other = "def test_other():\n    pass\n"
    bench.repo.commit(
        {
            "steps.py": "def step_up(n):\n    return n + 1\n\ndef step_down(n):\n    return n - 1\n",
            "table.py": "import steps\n\nTABLE = {name[5:]: each for name, each in vars(steps).items()}\n",
            "test_steps.py": other,
            "test_use.py": f"from table import TABLE\ndef test_it(): assert TABLE['up'](1) == 2\n{other}",
        }
    )
    first = leads(bench)
    assert sorted(endings(first).values()) == ["", *[kept_bugs.UNREACHED] * 3]
    (kept,) = (lead.candidate.task for lead in first if isinstance(lead, Found))
    assert kept.fail_to_pass == ("test_use.py::test_it",)
    assert leads(bench, endings(first)) == [Seen(lead.key) for lead in first]
    assert not [entry for entry in bench.log.entries if entry.command]


def test_a_search_gives_up_on_files_that_no_test_reaches(bench, monkeypatch):
    asked = set()
    monkeypatch.setattr(Planter, "entered", lambda _, file, tests: asked.add(file.path) or frozenset())
    bench.repo.commit(FILES | {f"shop{n}.py": SHOP for n in range(search.MOST_UNREACHED)})
    with pytest.raises(SearchFailed, match="reach no function"):
        leads(bench)
    assert len(asked) == search.MOST_UNREACHED


def test_the_language_is_the_commonest_that_has_tests(bench):
    bench.repo.commit(FILES | {"web/a.js": "let a;\n", "web/b.js": "let b;\n"})
    assert language_of(Injection(bench.repo.name), bench.config, bench.log) is Language.PYTHON


@pytest.mark.parametrize(
    ("files", "language", "cause"),
    [
        ({"shop.py": SHOP}, None, "has no Python tests"),
        (FILES, Language.GO, "has no source file in Go"),
        ({"shop.py": SHOP, "test_it.py": "def test_it():\n    pass\n"}, None, "reach no function"),
    ],
)
def test_a_repository_with_no_place_for_a_bug_is_told_why(bench, files, language, cause):
    bench.repo.commit(files)
    with pytest.raises(SearchFailed, match=cause):
        leads(bench, language=language)


def test_an_admins_recipe_is_followed_and_its_failure_ends_the_search(bench):
    bench.repo.commit(FILES)
    saved = SavedRecipe({"pythons": 3})
    with pytest.raises(Blocked, match="The saved recipe does not fit"):
        leads(bench, saved={Language.PYTHON: [saved]})
    learned = {Language.PYTHON: [replace(saved, learned=True)]}
    assert kept_bugs.NO_SETUP not in endings(leads(bench, most=1, saved=learned)).values()
