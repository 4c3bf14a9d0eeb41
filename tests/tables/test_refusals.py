"""What cannot be scored is refused with the place, the cause and the remedy."""

import io
import zipfile

import pandas as pd
import pytest

from ccbench.errors import UserError
from ccbench.tables import delimited, limits
from ccbench.tables.matching import IdMismatch
from ccbench.tables.predictions import read_predictions
from ccbench.tables.source import File
from ccbench.tables.truth import read_truth

HEADER = "image,r,g,b\n"
TRUTH = read_truth(File("gt.csv", f"{HEADER}a,1,2,3\nb,3,2,1\n007,1,1,1".encode()))
REST = "b,1,1,1\n007,1,1,1\n"


def refusal(content, truth=TRUTH):
    with pytest.raises(UserError) as caught:
        read_predictions(
            File("p.csv", content if isinstance(content, bytes) else content.encode()), truth
        )
    return str(caught.value)


def zipped(members, compression=zipfile.ZIP_DEFLATED):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", compression) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return stream.getvalue()


@pytest.mark.parametrize("worth_pandas", [0, 1000])
@pytest.mark.parametrize(
    ("row", "words"),
    [
        ("a,,1,1", "line 6, column 'r': the cell is blank. Write a plain number"),
        ("a,1,1", "line 6, column 'b': the cell is blank"),
        ("a,1,nan,1", "line 6, column 'g': the value is not finite"),
        ("a,1,1,-inf", "line 6, column 'b': the value is not finite"),
        ("a,1e999,1,1", "line 6, column 'r': the value is not finite"),
        ("a,tensor(0.3),1,1", "line 6, column 'r': 'tensor(0.3)' is not a number"),
        ("a,True,1,1", "'True' is not a number"),
        ("a,0,0,0", "line 6: r, g, b are all zero"),
        ("a,1,-2,1", "line 6: the sum of r, g, b is not positive"),
        (",1,1,1", "line 6, column 'image': the cell is blank"),
        ("a,0,3,0,4,0,3", "line 6: the row has 7 cells, but the header names 4"),
        ('a,"1,234",987,500', "',' could mark decimals or thousands"),
        ("a,1,1,1\nb.png,1,1,1", "line 7: 'b' is repeated from p.csv, line 4"),
        ("a,1,1,1\nz,1,1,1", "line 7: 1 surplus id ('z')"),
        ("", "1 missing id ('a'). Give one prediction for each of the 3 scored images."),
        ("A,1,1,1", "'A' looks like 'a': ids are case-sensitive"),
        ("a.out,1,1,1", "leave out that extension"),
        ("a/" * 600 + ",1,1,1", "over 1,000 characters long"),
    ],
)
def test_a_wrong_row_is_named(row, words, worth_pandas, monkeypatch):
    monkeypatch.setattr(delimited, "_WORTH_PANDAS", worth_pandas)
    assert words in refusal(f"A title\n\n{HEADER}{REST}{row}")


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("", "the file is empty"),
        (HEADER, "no rows under the header"),
        ("a,1,1,1\n" + REST, "no header was found; it begins 'a,1,1,1'"),
        ("image,r,g\na,1,1", "the header has no column 'b'"),
        ("image,r,g,b,R\na,1,1,1,2", "the header has 'r' twice"),
        ("image,r1,g1,b1,r2,g2,b2\na,1,1,1,1,1,1", "Name the columns image,r,g,b."),
        ("image;r;g;b\na;1.234;987;500\nb;1;1;1\n007;1;1;1", "decimals or thousands"),
        (HEADER + "a,1,1,1\nb,1,1,1\n7,1,1,1", "'7' looks like '007': save the ids as text"),
        (HEADER + "x,1,1,1", "No id fits, so the file may be for another split"),
        (HEADER.encode("utf-16"), "Save it as CSV UTF-8"),
        (HEADER + '"a' + ",1,1,1\n" * 19_000, "a quote that is never closed"),
        (zipped({"a.csv": HEADER, "b.csv": HEADER}), "holds 2 tables ('a.csv', 'b.csv')"),
        (zipped({"model.bin": ""}), "holds no CSV or TSV file"),
        (zipped({"[Content_Types].xml": ""}), "this is a workbook"),
        (zipped({"a.csv": HEADER})[:-9], "damaged or cut short"),
        (zipped({"a.csv": HEADER}, zipfile.ZIP_BZIP2), "Zip it again with deflate"),
    ],
    ids=range(16),
)
def test_a_wrong_file_is_explained(content, words):
    assert words in refusal(content)


@pytest.mark.parametrize(
    "limit", ["MAX_TABLE_BYTES", "MAX_ROWS", "MAX_COLUMNS", "MAX_CELLS", "MAX_UNPACKED_BYTES"]
)
def test_limits_hold_inside_an_archive(limit, monkeypatch):
    monkeypatch.setattr(limits, limit, 2)
    assert "over the limit" in refusal(zipped({"p.csv": f"{HEADER}a,1,1,1\n{REST}"}))


def test_a_message_shows_the_name_and_never_the_path(tmp_path):
    (tmp_path / "kept").write_text(HEADER + "a,1,1,x\n" + REST)
    for path in ("kept", "gone"):
        with pytest.raises(UserError, match=r"^mine\.csv") as caught:
            read_predictions(File("mine.csv", tmp_path / path), TRUTH)
        assert str(tmp_path) not in str(caught.value)


def test_a_missing_value_in_a_data_frame_is_not_skipped():
    frame = pd.DataFrame({"image": TRUTH.ids, "r": [1, None, 1], "g": 1, "b": 1})
    with pytest.raises(UserError, match="DataFrame, row 1, column 'r': the cell is blank"):
        read_predictions(frame, TRUTH)


def rows(ids):
    return HEADER + "".join(f"{image},1,1,1\n" for image in ids)


SPLIT = read_truth(File("gt.csv", rows("abcdef").encode())).with_column(
    "split", ["train", "train", "public", "public", "private", "private"]
)


def test_the_split_that_a_file_fits_is_named():
    assert "those of the 'train' split" in refusal(rows("ab"), SPLIT)
    assert "those of the 'public' split alone" in refusal(rows("cd"), SPLIT)


def test_a_partial_file_cannot_probe_which_rows_are_private():
    assert "split" not in refusal(rows("c"), SPLIT) + refusal(rows("e"), SPLIT)


def test_a_mismatch_carries_the_ids_of_the_file():
    with pytest.raises(IdMismatch) as caught:
        read_predictions(File("p.csv", rows(["x/p.png", "q"]).encode()), SPLIT)
    assert caught.value.ids == {"p", "q"}


def test_the_first_fault_is_the_files_first_whatever_the_order_of_the_truth():
    assert "line 2, column 'r': 'x'" in refusal(HEADER + "007,x,1,1\nb,y,1,1\na,z,1,1")
