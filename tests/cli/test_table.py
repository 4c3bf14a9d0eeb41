import csv
import io

import pytest

TEAM = "a_b & c%"


@pytest.fixture
def boards(cli, real_data):
    others = real_data / "third-party-predictions"
    for name, entries in {
        "gehler-shi": {"mine": "fc4", "ffcc": "ffcc"},
        "nus-8": {"mine": "apap-pca"},
    }.items():
        assert cli("benchmark", "add", name, real_data / name / "gt.csv", "--open").code == 0
        for method, file in entries.items():
            entry = "--team", TEAM, "--method", method, "--protocol", "theirs"
            assert cli("submit", name, others / name / f"{file}.csv", *entry).code == 0
    return "table", "gehler-shi", "nus-8", "--protocol", "theirs", "--measure", "mean"


def test_boards_are_joined_beside_cited_rows(cli, boards, tmp_path):
    latex = cli(*boards, "--measure", "median", "--format", "latex").out
    assert r"\multicolumn{3}{c}{gehler-shi} & \multicolumn{3}{c}{nus-8}" in latex
    assert r"mine & a\_b \& c\% & theirs & 1 = & \textbf{1.65} & 1.15 & 1 & \textbf{2.45}" in latex
    assert r"2 = & 1.77 & \textbf{0.97} & -- & -- & -- \\" in latex
    assert r"C4 & {[}1{]} & 3 folds & -- & 1.35 & 0.88 & -- & 1.96 & 1.42 \\" in latex
    assert "{[}1{]} Chang et al." in latex

    cite = tmp_path / "cited.csv"
    cite.write_text("Benchmark;Method;Protocol;Source;Mean;AURC\nNUS-8;=X;folds;Doe 2026;1,5;-\n")
    options = "--no-published", "--cite", cite, "--over-cameras", "nus-8", "--measure", "q99"
    rows = list(csv.DictReader(io.StringIO(cli(*boards, *options, "--format", "csv").out)))
    assert [row["Method"] for row in rows] == ["mine", "ffcc", "'=X"]
    assert (rows[0]["gehler-shi Q99"], rows[0]["nus-8 Q99"]) == ("6.84", "11.21")
    assert list(rows[2].values())[1:] == ["Doe 2026", "folds", "", "", "", "", "1.50", ""]

    cite.write_text("benchmark,method,protocol,source,mean\nnus-8,X,,Doe 2026,1.5\n")
    refused = cli(*boards, "--cite", cite)
    assert refused.code == 2
    assert "line 2, column 'protocol': the cell is blank" in refused.err


def test_private_truth_changes_nothing_in_the_table(cli, tmp_path):
    def table(name, private):
        rows = [f"{n},{private if n % 2 else 1 + n / 99},1,{1 + n / 70}" for n in range(80)]
        splits = [f"{row},{'private' if n % 2 else 'public'}" for n, row in enumerate(rows)]
        (tmp_path / "gt.csv").write_text("\n".join(["image,r,g,b,split", *splits]))
        (tmp_path / "p.csv").write_text(
            "\n".join(["image,r,g,b", *(f"{n},1,1,1" for n in range(80))])
        )
        cli("benchmark", "add", name, tmp_path / "gt.csv")
        cli("submit", name, tmp_path / "p.csv", "--team", "t", "--method", "m")
        return cli("table", name).out.replace(name, "")

    first = table("first", 2)
    assert "on 40 public images" in first
    assert first == table("second", 3)
