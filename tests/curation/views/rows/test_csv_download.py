import csv
import io

import pytest

from curation.display.csv_lines import csv_lines
from curation.models import Row, State, Strength
from tests.support.builders import make_row


def test_the_download_holds_the_filtered_rows_in_order_as_text(as_admin):
    first, second, _ = make_row(State.BLOCKED), make_row(State.BLOCKED), make_row(State.PENDING)
    Row.objects.filter(pk=first.pk).update(title="=1+1", upstream_id="@x")
    Row.objects.filter(pk=second.pk).update(title='Café, "hot"')
    Strength.objects.create(row=first, percent=0)
    address = "/rows.csv?state=blocked&sort=-title"
    assert address.replace("&", "&amp;") in as_admin.get(address.replace(".csv", "/")).text
    rows = list(csv.DictReader(io.StringIO(as_admin.get(address).getvalue().decode("utf-8-sig"))))
    assert [(row["id"], row["title"]) for row in rows] == [(second.id, 'Café, "hot"'), (first.id, "'=1+1")]
    assert rows[1]["upstream_id"] == "'@x"
    assert [list(row.items())[-1] for row in rows] == [("strength_percent", ""), ("strength_percent", "0")]
    assert as_admin.get("/rows.csv?state=lost").status_code == 400


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize(
    "text", ["=1", "+1", "-1", "@a", " =1", "\t=1", "\r=1", "\uff1d1", "a;=1", "a\n=1", 'a;"=1']
)
def test_no_cell_is_a_formula_under_any_separator(text, separator):
    written = "".join(csv_lines([["id", text, text]]))
    cells = [
        cell for row in csv.reader(io.StringIO(written, newline=""), delimiter=separator) for cell in row
    ]
    assert not any(cell.strip().startswith(tuple("=+-@\uff1d")) for cell in cells)
