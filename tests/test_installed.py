"""ccbench as it is once installed, away from the checkout."""

import os
import re
import subprocess
import sys
from pathlib import Path

import httpx
import pytest

from tests.webapp.serving import PATIENCE, eventually

CHECKOUT = Path(__file__).parents[1]


def pip(*words):
    quiet = ["--quiet", "--no-deps", "--no-build-isolation", "--no-index"]
    subprocess.run([sys.executable, "-m", "pip", *map(str, words), *quiet], check=True)


def from_wheel(folder):
    pip("wheel", CHECKOUT, "--wheel-dir", folder)
    return next(folder.glob("*.whl"))


def from_git(folder):
    if not (CHECKOUT / ".git").exists():
        pytest.skip("this is no git checkout")
    return f"git+{CHECKOUT.as_uri()}"


@pytest.mark.parametrize("source", [from_wheel, from_git])
def test_an_installed_copy_serves_with_the_projects_entries(source, tmp_path, real_data):
    site, log = tmp_path / "site", tmp_path / "log"
    pip("install", source(tmp_path), "--target", site)
    place = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(site)}, "text": True}
    command = site / "bin" / "ccbench"
    where = [
        sys.executable,
        "-c",
        "import webapp, ccbench; print(ccbench.__file__, webapp.__file__)",
    ]
    assert subprocess.check_output(where, **place).count(str(site)) == 2

    with log.open("w") as file:
        server = subprocess.Popen(
            [command, "serve", "--port", "0"], stdout=file, stderr=file, **place
        )
    try:
        address = r"http://127\.0\.0\.1:\d+"
        eventually(lambda: re.search(address, log.read_text()) or server.poll() is not None)
        assert server.poll() is None, log.read_text()
        url = re.search(address, log.read_text())[0]
        for path in ("/healthz", "/"):
            assert httpx.get(url + path, timeout=PATIENCE, trust_env=False).status_code == 200
    finally:
        server.terminate()
        server.wait(PATIENCE)

    truth = real_data / "gehler-shi" / "gt.csv"
    subprocess.run(
        [command, "benchmark", "add", "gehler-shi", truth, "--open"], check=True, **place
    )
    assert "gray-world" in subprocess.check_output([command, "board", "starter"], **place)
    board = subprocess.check_output([command, "board", "gehler-shi", "--format", "csv"], **place)
    for entry in (CHECKOUT / "submissions" / "gehler-shi").glob("*.csv"):
        assert entry.stem in board
