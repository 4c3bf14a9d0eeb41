"""A real server on a free port, watched for calls to other hosts, and boards to put on it."""

import os
import re
import subprocess
import sys
import time
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx
import numpy as np

from ccbench.board.benchmarks import add_benchmark
from ccbench.board.rules import Rules
from ccbench.board.store import open_board
from ccbench.tables.predictions import write_predictions
from ccbench.tables.truth import Truth, write_truth

PATIENCE = 300
HOSTILE_NAMES = ("=1+1", "<img src=x>", "a_b & c%")
PUBLISHED_MEANS = {"fc4": "1.65", "ffcc": "1.77", "siie": "2.74", "gray-world": "4.75"}

_WATCHED_APP = """
import runpy, sys

def watch(event, args):
    if event == "import" and args[0] == "torch":
        print("IMPORTED torch", file=sys.stderr)
    if event in ("socket.connect", "socket.getaddrinfo"):
        print("CALLED OUT", args, file=sys.stderr)
        raise PermissionError("the server has no business calling anyone")

sys.addaudithook(watch)
runpy.run_path("app.py", run_name="__main__")
"""


@dataclass
class Server:
    url: str
    home: Path
    folder: Path
    process: subprocess.Popen

    @property
    def log(self):
        return (self.folder / "log").read_text()

    def cached(self, pattern="*"):
        return [path for path in (self.folder / "tmp").rglob(pattern) if path.is_file()]

    def get(self, path, **options):
        return httpx.get(self.url + path, timeout=PATIENCE, trust_env=False, **options)

    def post(self, path, **options):
        return httpx.post(self.url + path, timeout=PATIENCE, trust_env=False, **options)

    def client(self, url=None, **options):
        os.environ["GRADIO_ANALYTICS_ENABLED"] = "False"
        from gradio_client import Client

        options |= {"download_files": self.folder / "downloads", "token": False, "verbose": False}
        return closing(Client(url or self.url, httpx_kwargs={"timeout": PATIENCE}, **options))


def eventually(ask):
    deadline = time.monotonic() + PATIENCE
    while not (answer := ask()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.2)
    return answer


@contextmanager
def serving(folder, *options, **variables):
    """`python app.py` on the home in this folder. It must call no one, and log no traceback."""
    (folder / "tmp").mkdir(exist_ok=True)
    unset = ("CCBENCH_", "GRADIO_")
    env = {name: value for name, value in os.environ.items() if not name.startswith(unset)}
    env |= {"CCBENCH_HOME": str(folder / "home"), "TMPDIR": str(folder / "tmp"), **variables}
    command = [sys.executable, "-c", _WATCHED_APP, "--port", "0", *map(str, options)]
    with (folder / "log").open("w") as log:
        root = Path(__file__).parents[2]
        process = subprocess.Popen(command, cwd=root, env=env, stdout=log, stderr=log)
    server = Server("", folder / "home", folder, process)
    try:
        address = r"http://127\.0\.0\.1:\d+"
        eventually(lambda: re.search(address, server.log) or process.poll() is not None)
        assert process.poll() is None, server.log
        server.url = re.search(address, server.log)[0]
        assert server.get("/healthz").status_code == 200
        yield server
    finally:
        process.terminate()
        process.wait(PATIENCE)
    for forbidden in ("CALLED OUT", "Traceback", "ccb_", str(folder)):
        assert forbidden not in server.log, server.log
    assert not server.cached("ccbench-web-*/*/*")


def make_truth(public=40, private=40, private_seed=1):
    split = ["train"] * 5 + ["public"] * public + ["private"] * private
    lights = np.random.default_rng(0).uniform(0.3, 1, (len(split), 3))
    lights[-private:] = np.random.default_rng(private_seed).uniform(0.3, 1, (private, 3))
    ids = np.array([f"i{row:04}" for row in range(len(split))], dtype=object)
    places = ["indoor", "outdoor"] * len(split)
    truth = Truth("truth", ids, lights).with_column("split", split)
    return truth.with_column("place", places[: len(split)])


def add_board(folder, name, truth, **rules):
    path = folder / f"{name}-truth.csv"
    path.write_text(write_truth(truth))
    with open_board(folder / "home") as board:
        add_benchmark(board, name, path, Rules(**rules))


def predictions(folder, truth, noise, private_noise=None):
    """A file that is off by about `noise`, and knows by how much."""
    scored = truth.scored()
    scale = np.where(scored.in_split("private"), private_noise or noise, noise)[:, None]
    offsets = scale * np.random.default_rng(2).normal(size=scored.lights.shape)
    lights, uncertainty = scored.lights * np.exp(offsets), 20 * np.abs(offsets).sum(axis=1)
    path = folder / f"noise-{len(scored)}-{noise}-{private_noise}.csv"
    path.write_text(write_predictions(scored.ids, lights, uncertainty))
    return path


def warm_photo(path, seed=0):
    """A JPEG under a warm light, which says where it was taken."""
    from PIL import ExifTags, Image

    greys = np.random.default_rng(seed).uniform(60, 220, (12, 16, 1)).repeat(20, 0).repeat(20, 1)
    exif = Image.Exif()
    exif[ExifTags.Base.Make] = "Testcam"
    exif.get_ifd(ExifTags.IFD.GPSInfo)[ExifTags.GPS.GPSLatitude] = (51.0, 30.0, 0.0)
    Image.fromarray((greys * (1, 0.88, 0.72)).astype(np.uint8)).save(path, exif=exif, quality=95)
    return path


def warmth(file):
    """The mean red over the mean blue: 1 for grey."""
    from PIL import Image

    red, _, blue = np.asarray(Image.open(file).convert("RGB")).mean(axis=(0, 1))
    return red / blue
