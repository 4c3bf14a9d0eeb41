"""Files as people save them give the clean file's result."""

import io
import zipfile

import numpy as np
import pandas as pd
import pytest

from ccbench.tables import delimited
from ccbench.tables.predictions import read_predictions
from ccbench.tables.source import File
from ccbench.tables.truth import read_truth

IDS = ["001", "01", "NA", "é.v2"]
LIGHTS = [[0.25, 0.5, 0.125], [1.5, 2, 3], [0.1, 1e-3, 0.7], [1.234, 2.345, 3.456]]
HEADER = "image,r,g,b"
ROWS = [",".join(map(str, [image, *light])) for image, light in zip(IDS, LIGHTS, strict=True)]
CLEAN = "\n".join([HEADER, *ROWS]) + "\n"


def each_row(change, header=HEADER):
    return "\n".join([header, *map(change, ROWS)])


def zipped(members):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return stream.getvalue()


FORMS = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ",").replace(",v2", ".v2"),
    "quoted decimal commas": CLEAN.replace("0.25", '"0,25"'),
    "separator line": "sep=;\n" + CLEAN.replace(",", ";"),
    "bom and crlf": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "carriage returns": CLEAN.replace("\n", "\r"),
    "title": 'Results of "run 3, image, r\n\n,,,\n' + CLEAN,
    "empty rows": CLEAN.replace("\n", "\n\n,,,\n \n"),
    "trailing comma on rows": each_row(lambda row: row + ","),
    "trailing comma everywhere": CLEAN.replace("\n", ",\n"),
    "pandas index": each_row(lambda row: f"{ROWS.index(row)},{row}", "," + HEADER),
    "pandas index, twice": each_row(lambda row: f"7,8,{row}", ",Unnamed: 0," + HEADER),
    "ids as the pandas index": each_row(str, ",r,g,b"),
    "header in any case": each_row(str, " Image , R,G ,B"),
    "savetxt header": each_row(str, "# " + HEADER),
    "published names": each_row(str, "File,mean_r,mean_g,mean_b"),
    "spaces": CLEAN.replace(",", " , "),
    "all quoted": each_row(lambda row: '"' + row.replace(",", '", "') + '"'),
    "folders": each_row(lambda row: "data/test/" + row.replace(",", ".PNG,", 1)),
    "windows folders": each_row(lambda row: "C:\\set\\" + row.replace(",", ".CR2.tiff,", 1)),
    "split accent": CLEAN.replace("é", "e\u0301"),
    "rows reversed": "\n".join([HEADER, *ROWS[::-1]]),
    "columns reversed": each_row(lambda row: ",".join(row.split(",")[::-1]), "b,g,r,image"),
    "files joined": "\n".join([HEADER, *ROWS[:2], HEADER, *ROWS[2:]]),
    "zipped": zipped({"p.csv": CLEAN}),
    "zipped folder from a mac": zipped(
        {
            "run/": "",
            "run/.DS_Store": b"\0\1",
            "run/README.txt": "notes",
            "run/deep/P.CSV": CLEAN,
            "__MACOSX/run/deep/._P.CSV": b"\0\5",
        }
    ),
}


@pytest.fixture(params=["small", "large"], autouse=True)
def either_parser(request, monkeypatch):
    if request.param == "large":
        monkeypatch.setattr(delimited, "_WORTH_PANDAS", 0)


@pytest.mark.parametrize("form", FORMS)
def test_form_reads_as_the_clean_file(form):
    content = FORMS[form]
    file = File("p.csv", content if isinstance(content, bytes) else content.encode())

    predictions = read_predictions(file, read_truth(File("gt.csv", CLEAN.encode())))
    truth = read_truth(file)

    assert (predictions.ids.tolist(), predictions.lights.tolist()) == (IDS, LIGHTS)
    assert predictions.notices == ()
    assert sorted(zip(truth.ids, truth.lights.tolist(), strict=True)) == [
        *zip(IDS, LIGHTS, strict=True)
    ]
    assert truth.columns == {}


def test_numbers_are_read_exactly():
    lights = np.random.default_rng(0).random((200, 3)) * 1e-3
    text = "\n".join(f"i{n},{r!r},{g!r},{b!r}" for n, (r, g, b) in enumerate(lights.tolist()))
    assert np.array_equal(read_truth(File("gt", f"{HEADER}\n{text}".encode())).lights, lights)


@pytest.mark.parametrize("index", [None, "named", "unnamed"])
def test_data_frames(index):
    frame = pd.DataFrame(LIGHTS, columns=list("RGB")).assign(Image=IDS)
    if index:
        frame = frame.set_index("Image").rename_axis("image" if index == "named" else None)
    truth = read_truth(frame)
    assert (truth.ids.tolist(), truth.lights.tolist()) == (IDS, LIGHTS)
