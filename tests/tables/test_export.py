import csv
import io

import pytest
from markdown_it import MarkdownIt

from ccbench.tables.export import Bold, Column, write_table

COLUMNS = ["Team", Column("Mean", 2)]
NAMES = [
    *("=1+1", "+1", "-1", "@SUM(A1)", "\t=1", "x;=1+1", "<img src=x>", "a_b & c%"),
    *("[a](b)", "![a](b)", "a|b", "**a**", "`a`", "\\|", "&amp;", "~~a~~", "http://x.org"),
]


@pytest.mark.parametrize("delimiter", ",;")
@pytest.mark.parametrize("name", NAMES)
def test_no_csv_cell_is_a_formula(name, delimiter):
    text = write_table(COLUMNS, [[name, 1.0]], "csv")
    _, row = csv.reader(io.StringIO(text), delimiter=delimiter)
    assert not any(cell.strip().startswith(tuple("=+-@")) for cell in row)
    assert name.strip() in row[0]


@pytest.mark.parametrize("name", NAMES)
def test_markdown_renders_a_name_as_its_own_text(name):
    text = write_table(COLUMNS, [[name, 1.0]], "markdown")
    tokens = MarkdownIt().enable(["table", "strikethrough"]).parse(text)
    cell = [token for token in tokens if token.type == "inline"][2]
    assert [(part.type, part.content) for part in cell.children] == [("text", name.strip())]


def test_latex():
    rows = [["a_b & c%", Bold(1.234)], [r"[\input{x}]", None]]
    assert write_table(COLUMNS, rows, "latex").splitlines()[4:6] == [
        r"a\_b \& c\% & \textbf{1.23} \\",
        r"{[}\textbackslash{}input\{x\}{]} & -- \\",
    ]


def test_numbers_stay_numbers_in_csv():
    rows = [["a", -0.5], ["b", None], ["c", -0.001]]
    assert write_table(COLUMNS, rows, "csv") == "Team,Mean\na,-0.50\nb,\nc,0.00\n"


def test_the_terminal_table_aligns_and_passes_no_escape_code():
    text = write_table(COLUMNS, [["色\x1b[2J", 12.0], ["b\nc", float("nan")]], "table", ["Note."])
    assert text == "Team     Mean\n------  -----\n色 [2J  12.00\nb c         –\nNote.\n"


def test_one_long_cell_makes_no_long_rule():
    head, rule, row = write_table(["Act", "Detail"], [["add", "x" * 500]], "table").splitlines()
    assert (head, len(rule), len(row)) == ("Act  Detail", 85, 505)
