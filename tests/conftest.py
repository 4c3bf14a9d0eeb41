import logging
import os
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("quick", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def real_data():
    """The real data sets beside the checkout. CI fails without them."""
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"no real data in {folder}")
    return folder


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """An empty home for each test, so that none touches the user's own."""
    folder = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("CCBENCH_HOME", str(folder))
    monkeypatch.delenv("CCBENCH_DATABASE_URL", raising=False)
    return folder


@dataclass
class Run:
    code: int
    out: str
    err: str


@pytest.fixture
def cli(capsys):
    """Run a command in this process: `cli("score", truth, predictions)`."""
    from ccbench.cli.main import main

    def run(*args):
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            main([str(arg) for arg in args])
        return Run(stop.value.code or 0, *capsys.readouterr())

    yield run
    logging.getLogger("ccbench").handlers.clear()
