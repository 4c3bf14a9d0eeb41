import hashlib
import io
import zipfile
from dataclasses import replace
from http.server import BaseHTTPRequestHandler

import pytest

from ccbench.data.catalogue import CATALOGUE, Download, sha256_of
from ccbench.data.download import fetch
from ccbench.data.sources import open_source
from ccbench.errors import UserError
from tests.stand_in_hub import serving

TRUTH = b"image,r,g,b\n00_0001,1,2,3\n"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests += 1
        self.send_response(self.server.status)
        self.send_header("Content-Length", len(self.server.content) + self.server.withheld)
        self.end_headers()
        self.wfile.write(self.server.content)

    def log_message(self, *_):
        pass


@pytest.fixture
def offer(monkeypatch):
    """Puts a file on a local server in the place of a catalogue's entry."""
    with serving(Handler) as server:

        def put(name, file, content, sha256, status=200, withheld=0):
            vars(server).update(content=content, status=status, withheld=withheld, requests=0)
            download = Download(f"{server.url}/{file}", sha256)
            monkeypatch.setitem(CATALOGUE, name, replace(CATALOGUE[name], download=download))
            return server

        yield put


def files_in(folder):
    return [path for path in folder.rglob("*") if path.is_file()]


def test_the_catalogues_checksums_are_those_of_the_published_files(real_data):
    published = {sha256_of(path) for path in files_in(real_data / "as-published")}
    known = [entry.download.sha256 for entry in CATALOGUE.values() if entry.download]
    assert len(published.intersection(known)) == 4


def test_a_board_from_the_catalogue_is_open_and_says_what_it_is(offer, cli, real_data):
    content = (real_data / "as-published/cube-challenge/truth/indoor.csv").read_bytes()
    offer("cube-indoor", "indoor.csv", content, CATALOGUE["cube-indoor"].download.sha256)
    run = cli("benchmark", "add", "cube-indoor")
    assert run.code == 0 and "329 scored images, open" in run.err


def test_a_file_is_fetched_once_and_again_if_it_was_changed(offer):
    server = offer("cube-indoor", "indoor.csv", TRUTH, hashlib.sha256(TRUTH).hexdigest())
    assert (
        fetch(CATALOGUE["cube-indoor"]) == fetch(CATALOGUE["cube-indoor"]) and server.requests == 1
    )
    fetch(CATALOGUE["cube-indoor"]).write_text("spoilt")
    assert fetch(CATALOGUE["cube-indoor"]).read_bytes() == TRUTH


def test_a_terminal_shows_a_progress_bar(offer, monkeypatch, capsys):
    monkeypatch.setenv("TTY_COMPATIBLE", "1")
    monkeypatch.setenv("TERM", "xterm")
    offer("cube-indoor", "indoor.csv", TRUTH, None)
    fetch(CATALOGUE["cube-indoor"])
    assert f"{len(TRUTH)}/{len(TRUTH)} bytes" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("file", "options", "message"),
    [
        ("indoor.csv", {"sha256": "0" * 64}, "the checksum"),
        ("indoor.csv", {"sha256": None, "withheld": 9}, "stopped after"),
        ("indoor.csv", {"sha256": None, "status": 404}, "Not Found"),
        ("indoor.zip", {"sha256": None}, "archive is damaged"),
    ],
)
def test_a_bad_download_leaves_nothing(offer, home, file, options, message):
    offer("cube-indoor", file, TRUTH, **options)
    with pytest.raises(UserError, match=message):
        fetch(CATALOGUE["cube-indoor"])
    assert not files_in(home)


def test_an_archive_is_unpacked_inside_its_own_folder(offer, home):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("SimpleCube++/test/gt.csv", TRUTH)
        archive.writestr("SimpleCube++/test/PNG/00_0001.png", b"")
        archive.writestr("../../outside.txt", b"")
    offer("simplecube", "SimpleCube%2B%2B.zip", packed.getvalue(), None)
    assert list(open_source("simplecube").files) == ["00_0001"]
    assert all(path.is_relative_to(fetch(CATALOGUE["simplecube"])) for path in files_in(home))


def test_a_data_set_without_an_address_points_to_its_page():
    with pytest.raises(UserError, match=CATALOGUE["nus-8"].page):
        fetch(CATALOGUE["nus-8"])
