import pytest

from curation.screening.findings import Verdict
from tests.curation.screening.shop import CART, ROUNDING, SAVE, check, diff, quotes


@pytest.mark.parametrize("originals", [None, {}])
@pytest.mark.parametrize("issue", ["I think _round_cents is off", "Off\n```\n_round_cents(1.005)\n```"])
def test_naming_a_private_function_is_a_leak(issue, originals):
    screening = check(issue, ROUNDING, originals)
    assert (screening.verdict, quotes(screening)) == (Verdict.LEAK, ["_round_cents"])


def test_a_public_function_in_prose_is_suspect():
    screening = check("apply_discount is wrong\nI called `Cart.apply_discount` twice.")
    assert screening.verdict is Verdict.SUSPECT
    assert [(item.symbol, item.old_line) for item in screening.evidence] == [("Cart.apply_discount", 20)] * 2


@pytest.mark.parametrize(
    "layout", ["```python\n{0}\n{0}\n```", "~~~\r\n{0}\r\n~~~", "\t{0}", ">>> {0}", "{0}", "cart = {0}"]
)
def test_a_name_that_only_the_reproduction_calls_is_clean_with_one_note(layout):
    screening = check("Prices are wrong\n" + layout.format("Cart(items).apply_discount(10)"))
    assert screening.verdict is Verdict.CLEAN
    assert [(item.rule, item.quote) for item in screening.evidence] == [("reproduction", "apply_discount")]


@pytest.mark.parametrize("code", ["run()  # apply_discount is to blame", "def apply_discount(self, share):"])
def test_comments_and_pasted_definitions_are_not_reproduction(code):
    assert check(f"Prices are wrong\n```\n{code}\n```").verdict is Verdict.SUSPECT


@pytest.mark.parametrize(
    ("issue", "verdict"),
    [
        ("When I save a cart, an item is lost. Save it twice.", Verdict.CLEAN),
        ("It differs from Order.save in this.", Verdict.CLEAN),
        ("I think `save` loses an item.", Verdict.SUSPECT),
        ("I think Cart.save loses an item.", Verdict.SUSPECT),
        ("save() loses an item", Verdict.SUSPECT),
        ("The save method loses an item.", Verdict.SUSPECT),
    ],
)
def test_a_common_word_names_a_function_only_when_marked_as_code(issue, verdict):
    assert check(issue, SAVE).verdict is verdict


@pytest.mark.parametrize(
    ("issue", "verdict"),
    [
        ("tabulify loses the names", Verdict.SUSPECT),
        ("Tabulify loses the names", Verdict.SUSPECT),
        ("Names are lost. Tabulify drops them.", Verdict.SUSPECT),
        ("Tabulify is a class, and my Tabulify loses the names", Verdict.CLEAN),
        ("It is all in shop/tabulify.py and https://example.com/docs#tabulify", Verdict.CLEAN),
    ],
)
def test_a_made_up_word_names_its_function_unless_it_is_in_a_path(issue, verdict):
    assert check(issue, diff("[item.price for", "[item for")).verdict is verdict


def test_a_constructor_is_named_only_with_its_class():
    patch = diff("list(items)", "list(items or ())")
    assert check("My own `__init__` passes None.", patch).verdict is Verdict.CLEAN
    assert check("I think `Cart.__init__` is wrong.", patch).verdict is Verdict.SUSPECT


def test_the_buggy_file_overrules_a_wrong_hunk_heading():
    patch = diff("item.price * percent", "percent * item.price").replace(
        " @@\n", " @@ def _round_cents(amount):\n"
    )
    assert quotes(check("Either _round_cents or apply_discount", patch)) == ["apply_discount"]
    assert quotes(check("Either _round_cents or apply_discount", patch, {})) == ["_round_cents"]


@pytest.mark.parametrize("originals", [None, {}])
@pytest.mark.parametrize(
    ("addition", "verdict"),
    [("        store.flush()\n", Verdict.SUSPECT), ("\n    def clear(self):\n        pass\n", Verdict.CLEAN)],
)
def test_lines_added_after_a_function_edit_it_only_when_indented_under_it(addition, verdict, originals):
    last = "        store.put(self.items[1:])\n"
    assert check("I think `save` is wrong", diff(last, last + addition), originals).verdict is verdict


@pytest.mark.parametrize(
    ("path", "head", "verdict"),
    [
        ("cart.go", "func (c *Cart) NetPrice(n int) int {", Verdict.SUSPECT),
        ("cart.go", "func netPrice(n int) int {", Verdict.LEAK),
        ("Cart.java", "public static List<Item> netPrice(int n) {", Verdict.SUSPECT),
        ("Cart.java", "private int netPrice(int n) {", Verdict.LEAK),
        ("cart.rs", "pub fn netPrice(n: u32) -> u32 {", Verdict.SUSPECT),
        ("cart.js", "export const netPrice = (n) => {", Verdict.SUSPECT),
        ("cart.js", "export default function netPrice(n) {", Verdict.SUSPECT),
        ("cart.js", "module.exports = function netPrice(n) {", Verdict.SUSPECT),
        ("cart.js", "Cart.prototype.netPrice = function (n) {", Verdict.SUSPECT),
        ("cart.ts", "private netPrice(n: number): number {", Verdict.LEAK),
    ],
)
def test_functions_are_found_in_other_languages(path, head, verdict):
    patch = diff("n + 1", "n", path, f"{head}\n  if (n) {{\n    return n + 1;\n  }}\n}}\n")
    assert check("Is it netPrice or NetPrice?", patch, {"shop/cart.py": CART}).verdict is verdict


@pytest.mark.parametrize(
    ("path", "line", "name"),
    [
        ("cart.py", "MAX_ITEMS = 1", "MAX_ITEMS"),
        ("cart.py", "class GiftCart(Base1):", "GiftCart"),
        ("Cart.java", "  private static final int MAX_ITEMS = 1;", "MAX_ITEMS"),
        ("cart.rs", "pub(crate) const MAX_ITEMS: u8 = 1;", "MAX_ITEMS"),
        ("cart.go", "type GiftCart [1]Item", "GiftCart"),
        ("cart.ts", "export interface GiftCart extends Base1 {}", "GiftCart"),
    ],
)
def test_a_changed_declaration_is_suspect_in_prose_but_not_in_a_reproduction(path, line, name):
    patch = diff("1", "2", path, f"{line}\n")
    assert quotes(check(f"{name} is wrong\n```\nshow({name})\n```", patch, {})) == [name]


@pytest.mark.parametrize(
    ("path", "head", "tail"),
    [
        ("cart.go", "package shop\nfunc (c *Cart) NetPrice(\n\tn int,\n) int {", "}"),
        ("Cart.java", "class Cart {\n  public int\n  NetPrice(int n) {", "  }\n}"),
        ("cart.rs", "impl Cart {\n  pub fn NetPrice(n: u32) -> u32 {", "  }\n}"),
        ("cart.js", "Cart.prototype.NetPrice = function (n) {", "};"),
        ("cart.tsx", "export class Cart {\n  NetPrice(\n    n: number,\n  ): number {", "  }\n}"),
    ],
)
def test_parsing_gives_the_function_and_its_owner_in_other_languages(path, head, tail):
    original = f"{head}\n    return n + 1;\n{tail}\n"
    screening = check("NetPrice is wrong", diff("n + 1", "n", path, original), {path: original})
    assert [item.symbol for item in screening.evidence] == ["Cart.NetPrice"]


@pytest.mark.parametrize(("name", "verdict"), [("merge()", Verdict.SUSPECT), ("Cart::merge", Verdict.LEAK)])
def test_a_private_function_with_a_common_name_is_a_leak_only_with_its_owner(name, verdict):
    original = "impl Cart {\n    fn merge(n: u8) -> u8 {\n        n + 1\n    }\n}\n"
    patch = diff("n + 1", "n", "cart.rs", original)
    assert check(f"I think {name} is wrong", patch, {"cart.rs": original}).verdict is verdict


@pytest.mark.parametrize("name", ["sendOrder", "handleReply"])
def test_a_nested_function_and_the_one_around_it_are_both_edited(name):
    original = (
        "export function sendOrder(url) {\n  post(url, function handleReply(reply) {\n"
        "    done(reply.body);\n  });\n}\n"
    )
    patch = diff("reply.body", "reply.text", "lib/order.js", original)
    assert quotes(check(f"The bug is in {name}.", patch, {"lib/order.js": original})) == [name]
