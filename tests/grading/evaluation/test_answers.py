import difflib
import textwrap

import pytest

from grading.core.config import Config
from grading.core.log import Log
from grading.core.task import SourceFile
from grading.evaluation.answers.application import apply_answer
from grading.evaluation.answers.blocks import apply_blocks, read_blocks
from grading.evaluation.answers.litter import Litter, LitterKind
from grading.patches import PatchError
from grading.patches.gaps import with_gaps
from grading.release.row import ShownFile
from grading.workspace.git.tree import open_tree
from tests.support.repos import Repo

CODE = "a\n\nb\nc\nd\n"
FIXED = CODE.replace("b", "B")
README = "```\nrun\n```\n"
TWIN = "p\nq\nr\ns\nt\nu\nv\n"
# The first twin is hidden, at the very line where the slice shows the second.
TWINS = f"top\ntop2\n{TWIN}x\ny\n{TWIN}end\n"
RANGES = ((1, 1), (12, 19))
SLICE = with_gaps("twins.py", TWINS.splitlines(keepends=True), RANGES)
CONTEXT = [ShownFile("twins.py", SLICE, RANGES, 19)]
MARKER = SLICE.splitlines(keepends=True)[1]


def diff(path, old, new, context=3):
    names = (f"a/{path}" if old else "/dev/null", f"b/{path}")
    return "".join(difflib.unified_diff(old.splitlines(True), new.splitlines(True), *names, n=context))


def block(path, search, replace):
    return f"{path}\n<<<<<<< SEARCH\n{search}=======\n{replace}>>>>>>> REPLACE\n"


def link(path, target):
    return f"diff --git a/{path} b/{path}\nnew file mode 120000\n{diff(path, '', target)}\n\\ No newline\n"


FIX = diff("src/m.py", CODE, FIXED)


@pytest.fixture(scope="module")
def tree(tmp_path_factory):
    folder = tmp_path_factory.mktemp("answers")
    repo = Repo(folder / "base")
    (repo.path / "link").symlink_to("src")
    files = {"src/m.py": CODE, "dos.py": CODE.replace("\n", "\r\n"), "README.md": README, "twins.py": TWINS}
    files["open.py"] = "a\nb"
    config = Config(home=folder / "home", git_base=str(folder / "base"))
    return open_tree(repo.name, repo.commit(files), config, Log())


def changes(applied):
    return {path: applied.tree.text(path) for path in applied.base.changed_paths(applied.tree)}


@pytest.mark.parametrize(
    ("answer", "how"),
    [
        (FIX.rstrip(), "Diff."),
        (FIX.replace(" a/", " ").replace(" b/", " ").replace("\n \n", "\n\n"), "Diff."),
        (FIX.replace("-1,5 +1,5", "-1,2 +1,9"), "Diff. Hunks were counted again."),
        (FIX.replace("-1,5 +1,5", "-7,5 +7,5"), "Diff. Hunks were found at other lines than stated."),
        (f"Was:\n```py\nb\n```\nSo:\n```diff\n{FIX}```\n- done\n```\n{FIX}```", "Fenced diff."),
        ("1. Do:\n" + textwrap.indent(f"~~~\n{FIX}~~~\n", "   ").replace("\n", "\r\n"), "Fenced diff."),
        ("Fix:\n" + block("src/m.py", "b\n", "B\n"), "SEARCH/REPLACE blocks."),
        ("So.\n" + block("**`src/m.py`**\n```py", "b\n", "B\n") + "```", "SEARCH/REPLACE blocks."),
    ],
    ids=range(8),
)
def test_each_form_gives_the_same_tree_and_says_how(tree, answer, how):
    applied = apply_answer(tree, answer)
    assert (changes(applied), applied.how) == ({"src/m.py": FIXED}, how)


@pytest.mark.parametrize("layout", ["{}{}", "```diff\n{}```\nAnd:\n```diff\n{}```\n"])
def test_a_patchs_own_fences_do_not_end_it(tree, layout):
    new = README.replace("run", "go")
    applied = apply_answer(tree, layout.format(diff("README.md", README, new), FIX))
    assert changes(applied) == {"README.md": new, "src/m.py": FIXED}


@pytest.mark.parametrize("answer", [diff("dos.py", CODE, FIXED), block("dos.py", "b\n", "B\n")])
def test_a_file_keeps_its_line_endings(tree, answer):
    assert changes(apply_answer(tree, answer)) == {"dos.py": FIXED.replace("\n", "\r\n")}


@pytest.mark.parametrize(
    "answer",
    [
        diff("twins.py", SLICE, SLICE.replace("\ns\n", "\nS\n")),
        diff("twins.py", SLICE, SLICE.replace("\ns\n", "\nS\n"), context=9),
        diff("twins.py", TWINS, TWINS.replace("s\nt\nu\nv\nend", "S\nt\nu\nv\nend")),
        block("twins.py", "s\n", "S\n"),
    ],
    ids=["slice's numbers", "marker as context", "file's numbers", "unique in the slice"],
)
def test_the_shown_one_of_two_equal_places_is_edited(tree, answer):
    expected = TWINS.replace("s\nt\nu\nv\nend", "S\nt\nu\nv\nend")
    assert changes(apply_answer(tree, answer, CONTEXT)) == {"twins.py": expected}


@pytest.mark.parametrize("new", ["a\n\nb\nnew\nc\nd\n", "new\n" + CODE, CODE + "new\n"])
def test_lines_added_without_context_go_where_the_hunk_says(tree, new):
    assert changes(apply_answer(tree, diff("src/m.py", CODE, new, context=0))) == {"src/m.py": new}


def test_a_diff_that_names_the_whole_files_blob_may_edit_hidden_lines(tree):
    edited = tree.with_files([SourceFile("twins.py", TWINS.replace("s\n", "S\n", 1))])
    assert apply_answer(tree, tree.diff(edited), CONTEXT).tree.id == edited.id


def test_a_context_file_may_also_hold_the_rows_tests(tree):
    tested = TWINS.replace("top\n", "top\nuse\n") + "test\n"
    with_tests = tree.with_files([SourceFile("twins.py", tested)])
    for seen, whole in [(SLICE, TWINS), (tested, tested)]:
        answer = diff("twins.py", seen, seen.replace("end", "END"))
        applied = apply_answer(tree, answer, CONTEXT, with_tests)
        assert changes(applied) == {"twins.py": whole.replace("end", "END")}


def test_answers_apply_with_or_without_the_rows_tests(tree):
    with_tests = tree.with_files([SourceFile("test.py", "theirs\n")])
    for answer, on_tests in [
        (diff("test.py", "", "mine\n"), False),
        (block("test.py", "", "mine\n"), False),
        (diff("test.py", "theirs\n", "mine\n"), True),
        (block("test.py", "theirs\n", "mine\n"), True),
    ]:
        applied = apply_answer(tree, answer, with_tests=with_tests)
        assert (changes(applied), applied.on_tests) == ({"test.py": "mine\n"}, on_tests)


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ("I could not fix it.", "holds no edit: no SEARCH/REPLACE block"),
        (diff("src/m.py", FIXED, CODE), "cannot apply"),
        (FIX + diff("README.md", "no\n", "yes\n"), "cannot apply"),
        (diff("twins.py", SLICE, SLICE.replace(MARKER, "")), "gap marker in 'twins.py'"),
        (block("twins.py", MARKER, "x\n"), "gap marker in 'twins.py'"),
        (block("src/m.py", "b\n", "b\n"), "changes nothing"),
        (block("src/m.py", "z\n", ""), "Block 1 for 'src/m.py' is not found.*'z'"),
        (block("README.md", "```\n", ""), "not unique.*2 times"),
        (block("src/m.py", "", "x\n"), "the file exists"),
        (block("README.md", "run\n", "go\n") + FIX, "mixes"),
        (f"```\n{FIX}```\n```\n@@ ... @@\n-z\n```", "Hunk 2 for 'src/m.py' is not found"),
        (block("no.py", "a\n", ""), "does not exist"),
        (block("src/m.py", "b\n", "B\n")[:-16], "does not end"),
        (block("", "b\n", "B\n"), "no path"),
        (block("src/m.py/x.py", "", "x\n"), "a file for a folder"),
        *(
            (write(path, "", "x\n"), cause)
            for write in (diff, block)
            for path, cause in [
                ("../x.py", "outside"),
                (".git/x", r"into \.git"),
                ("link/x", "symbolic link"),
            ]
        ),
    ],
    ids=range(21),
)
def test_an_answer_that_cannot_apply_whole_fails_by_name(tree, answer, cause):
    with pytest.raises(PatchError, match=cause):
        apply_answer(tree, answer, CONTEXT)


@pytest.mark.parametrize(("path", "target"), [("src/out", "../../x"), ("out", "link/../x"), ("out", "/x")])
def test_a_link_that_leads_out_is_never_written(tree, path, target):
    applied = apply_answer(tree, FIX + link(path, target) + link("in", "src/m.py"))
    assert changes(applied) == {"src/m.py": FIXED, "in": "src/m.py"}
    assert applied.litter == (Litter(path, LitterKind.LINK),)


@pytest.mark.parametrize(
    ("content", "answer", "expected"),
    [
        ("Heading\n=======\nx\n", block("a.rst", "Heading\n=======\nx\n", "y\n"), "y\n"),
        ("x\n", block("a.rst", "x\n", "Heading\n=======\n"), "Heading\n=======\n"),
        ("ab\nb", block("a.py", "b\n", "c\nd\n"), "ab\nc\nd"),
        ("a\n", block("Fix:\nmy file", "a\n", "b\n") + block("And then:", "b\n", "c\n"), "c\n"),
    ],
    ids=["underline searched", "underline added", "whole lines, no last newline", "in order"],
)
def test_blocks_make_exactly_their_edit(content, answer, expected):
    blocks = read_blocks(answer)
    assert (apply_blocks(content, blocks), len({each.path for each in blocks})) == (expected, 1)


def bare(path, body):
    return f"--- a/{path}\n+++ b/{path}\n{body}"


def envelope(body):
    return f"*** Begin Patch\n{body}*** End Patch\n"


def update(path, body):
    return envelope(f"*** Update File: {path}\n{body}")


FIRST_TWIN = TWINS.replace("\ns\n", "\nS\n", 1)
SECOND_TWIN = TWINS.replace("s\nt\nu\nv\nend", "S\nt\nu\nv\nend")


@pytest.mark.parametrize("write", [bare, update])
@pytest.mark.parametrize(
    ("path", "body", "expected"),
    [
        ("src/m.py", "@@\n a\n\n-b\n+B\n@@\n", FIXED),
        ("src/m.py", "@@ ... @@\n-d\n+D\n@@ no such line\n-b\n+B\n   c\n", FIXED.replace("d", "D")),
        ("dos.py", "@@\n-b\n+B\n", FIXED.replace("\n", "\r\n")),
        ("open.py", "@@\n b\n+c\n", "a\nb\nc"),
        ("twins.py", "@@\n r\n-s\n+S\n@@\n x\n", FIRST_TWIN),
        ("twins.py", "@@ top2\n@@ y\n-s\n+S\n", SECOND_TWIN),
        ("twins.py", "@@\n x\n@@\n-s\n+S\n", SECOND_TWIN),
    ],
    ids=range(7),
)
def test_hunks_without_numbers_are_placed_by_their_text(tree, write, path, body, expected):
    assert changes(apply_answer(tree, write(path, body))) == {path: expected}


@pytest.mark.parametrize("write", [bare, update])
@pytest.mark.parametrize("body", ["@@\n-s\n+S\n", f"@@\n top\n {MARKER}@@\n-s\n+S\n"])
def test_a_hunk_without_numbers_edits_the_place_that_was_shown(tree, write, body):
    assert changes(apply_answer(tree, write("twins.py", body), CONTEXT)) == {"twins.py": SECOND_TWIN}


def test_a_diff_without_numbers_may_span_files(tree):
    answer = bare("src/m.py", "@@\n-b\n+B\n") + "--- /dev/null\n+++ b/new.py\n@@\n+n\n"
    applied = apply_answer(tree, f"So:\n```diff\n{answer}```\n- done")
    assert changes(applied) == {"src/m.py": FIXED, "new.py": "n\n"}
    assert applied.how == "Fenced diff. Hunks without line numbers were placed by their text."


@pytest.mark.parametrize("indent", ["", "  "])
def test_openais_format_adds_updates_moves_and_deletes(tree, indent):
    patch = envelope(
        "*** Add File: new/n.py\n+n\n+\n*** Add File: empty.py\n*** Delete File: open.py\n\n"
        "*** Update File: src/m.py\n*** Move to: src/k.py\n-b\n+B\n@@\n+e\n"
        "*** Update File: README.md\n@@\n-```\n+~~~\n*** End of File\n*** Update File: README.md\n ~~~\n+z\n"
        "*** Add File: dos.py\n+over\n"
    )
    applied = apply_answer(
        tree, textwrap.indent(f"```\napply_patch <<'EOF'\n{patch}EOF\n```\n{patch}", indent)
    )
    assert applied.how == "OpenAI's apply_patch format."
    assert changes(applied) == {
        "new/n.py": "n\n\n",
        "empty.py": "",
        "open.py": None,
        "src/m.py": None,
        "src/k.py": FIXED + "e\n",
        "README.md": "```\nrun\n~~~\nz\n",
        "dos.py": "over\r\n",
    }


def test_a_block_may_write_openais_markers_into_a_file(tree):
    text = update("x", "-a\n")
    assert changes(apply_answer(tree, block("new.md", "", text))) == {"new.md": text}


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (bare("src/m.py", "@@\n+x\n"), "neither a line number nor context"),
        (bare("src/m.py", "@@\n-a\n+A\nb\n-c\n"), "starts with no"),
        (FIX + "\nAnd\nalso:\n@@\n-d\n", "follows no file header"),
        (bare("twins.py", "@@\n r\n-s\n+S\n"), "not unique.*fits 2 places"),
        (update("twins.py", "@@ nowhere\n-s\n+S\n"), "not unique"),
        (update("src/m.py", "-b\n+B\n@@\n-b\n+C\n"), "an earlier hunk changed"),
        (update("src/m.py", "-b\n+b\n"), "changes nothing"),
        (update("src/m.py", "-b\nB\n"), "'B' for 'src/m.py' does not start with"),
        (update("src/m.py", "-b\n")[:-14], "cut short"),
        (update("README.md", "-run\n") + FIX, "mixes"),
        (update("src/m.py", "*** Move to: ../x\n"), "outside"),
        (envelope("*** Delete File: no.py\n"), "does not exist"),
        (envelope("*** Add File: link/x\n+x\n"), "symbolic link"),
        (envelope(""), "No file is named"),
    ],
    ids=range(14),
)
def test_an_answer_without_numbers_fails_by_name(tree, answer, cause):
    with pytest.raises(PatchError, match=cause):
        apply_answer(tree, answer)
