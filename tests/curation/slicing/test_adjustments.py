"""Finding a definition by name, and adding it to a context or dropping it."""

import pytest

from curation.errors import Refused
from curation.slicing.adjustments import add_span, check_window, drop_span, whole_units
from curation.slicing.catalogue import CodeIndex, Entry, search
from curation.slicing.context import Context
from curation.slicing.shown_units import ShownUnits
from curation.slicing.source import CodeFile
from curation.slicing.spans import Span, definitions, parts_of
from grading.patches.gaps import with_gaps

NAMES = ("open", "add_item", "total", "close")
NOTICE = "// Copyright 2020 Acme\n// All rights reserved.\n\n"


def members(form):
    return "".join(form.replace("NAME", name).replace("BODY", "    use(tax);\n" * 5) for name in NAMES)


BRACED = "import { tax } from 'a';\nexport class Cart {\n" + members("  NAME() {\nBODY  }\n") + "}\n"
SOURCES = {
    "cart.py": "import tax\nimport os\n\nclass Cart:\n" + members("  def NAME(self):\nBODY\n"),
    "cart.go": NOTICE
    + 'package a\nimport "tax"\ntype Cart int\n'
    + members("func (c *Cart) NAME() {\nBODY}\n"),
    "Cart.java": NOTICE
    + "package a;\nimport b.tax;\nclass Cart {\n"
    + members("  void NAME() {\nBODY  }\n")
    + "}\n",
    "cart.rs": "use b::tax;\nimpl Cart {\n" + members("  fn NAME() {\nBODY  }\n") + "}\n",
    "cart.js": NOTICE + BRACED,
    "cart.ts": BRACED,
}
EMPTY = Context((), short=True)
each_language = pytest.mark.parametrize("source", [CodeFile(*each) for each in SOURCES.items()], ids=SOURCES)


def found(source, query):
    entry = Entry(source.path, "", len(source.lines), tuple(definitions(source)))
    return [span for _, span in search(CodeIndex((entry,), {}), query)]


def named(source, name):
    return whole_units(source, found(source, name)[0])


def sliced(source, *names):
    selection = ShownUnits([source])
    selection.add(source, [unit for name in names for unit in source.definitions[name]], "why", 1500)
    return Context(selection.files(), short=True)


@each_language
@pytest.mark.parametrize("query", ["add_item", "Cart.add_item", "cart::ADD_ITEM()", "Cart#add", "item cart"])
def test_a_method_is_found_by_any_spelling(source, query):
    assert found(source, query)[0].name == "Cart.add_item"


@each_language
def test_a_method_comes_with_its_header_and_import_but_no_licence(source):
    (file,) = add_span(EMPTY, source, named(source, "total")).files
    assert file.content == with_gaps(source.path, source.lines, file.ranges)
    assert [name for name in NAMES if name in file.content] == ["total"]
    assert "Cart" in file.content and "Copyright" not in file.content
    assert file.content.count("tax") == 6
    assert file.content.count("{") == file.content.count("}")


@each_language
@pytest.mark.parametrize("shown", [(), ("open",), ("add_item", "close")])
def test_dropping_what_was_added_gives_the_earlier_context(source, shown):
    before = sliced(source, *shown) if shown else EMPTY
    whole = Span(1, len(source.lines))
    spans = [whole_units(source, each) for each in (whole, *definitions(source), *parts_of(source, whole))]
    new = [each for each in spans if not shown or not _has(before, each)]
    assert new
    for span in new:
        assert drop_span(add_span(before, source, span), source, span, {}) == before


def _has(context, span):
    return any(first <= span.first and span.last <= last for first, last in context.files[0].ranges)


@each_language
def test_additions_can_be_dropped_in_any_order(source):
    before, first, second = sliced(source, "open"), named(source, "total"), named(source, "close")
    both = add_span(add_span(before, source, first), source, second)
    assert drop_span(drop_span(both, source, first, {}), source, second, {}) == before


@each_language
def test_a_sliced_unit_is_dropped_unless_the_fix_edits_it(source):
    before, total, close = sliced(source, "total", "close"), named(source, "total"), named(source, "close")
    edited = {source.path: [(close.first, close.last)]}
    after = drop_span(before, source, total, edited)
    assert after == sliced(source, "close")
    assert add_span(after, source, total) == before
    for span in (close, whole_units(source, None)):
        with pytest.raises(Refused, match="The fix edits"):
            drop_span(before, source, span, edited)
    assert drop_span(after, source, close, {}) == EMPTY


def test_the_header_of_a_shown_method_stays():
    source = CodeFile("cart.py", SOURCES["cart.py"])
    with pytest.raises(Refused, match="needs it"):
        drop_span(sliced(source, "total"), source, whole_units(source, Span(4, 4)), {})


def test_tests_inside_a_file_are_neither_found_nor_added():
    tests = "#[cfg(test)]\nmod tests {\n  #[test]\n  fn checks() {\n    a();\n  }\n}\n"
    source = CodeFile("cart.rs", SOURCES["cart.rs"] + tests)
    assert found(source, "checks") == []
    assert "checks" not in add_span(EMPTY, source, whole_units(source, None)).files[0].content


def test_a_short_context_may_go_back_to_its_measured_length_and_no_further():
    source = CodeFile("cart.py", SOURCES["cart.py"])
    measured = sliced(source, "open", "total")
    check_window(sliced(source, *NAMES), measured, measured, "close")
    with pytest.raises(Refused, match="Add something else first"):
        check_window(measured, sliced(source, "open"), measured, "total")
