import os
import shutil
import subprocess
from xml.etree import ElementTree

import numpy as np
import pytest
import tifffile

from ccbench.color.angles import angle
from ccbench.color.temperature import from_temperature
from tests.imaging.pictures import CAMERA, to_linear, write_dng

CRS = "{http://ns.adobe.com/camera-raw-settings/1.0/}"


def grey_dng(path, kelvin, tint):
    light = CAMERA @ from_temperature(kelvin, tint)
    return write_dng(path, np.tile(0.1 * light, (256, 256, 1)), as_shot=(0.5, 1, 0.7))


@pytest.mark.skipif(not shutil.which("rawtherapee-cli"), reason="needs rawtherapee-cli")
def test_rawtherapee_turns_the_light_white(cli, tmp_path):
    lights = [(2800, 0), (4100, -30), (6500, 25), (12000, 0)]
    raws = [grey_dng(tmp_path / f"{kelvin}.dng", kelvin, tint) for kelvin, tint in lights]
    assert cli("correct", tmp_path, "--sidecar", "pp3", "--method", "gray-world").code == 0
    command = ["rawtherapee-cli", "-q", "-o", tmp_path, "-S", "-t", "-b16", "-c", *raws]
    environment = {"PATH": os.environ["PATH"], "HOME": str(tmp_path), "OMP_NUM_THREADS": "1"}
    subprocess.run(command, check=True, capture_output=True, env=environment)
    for raw in raws:
        grey = to_linear(tifffile.imread(raw.with_suffix(".tif"))[100, 100])
        assert angle(grey, (1, 1, 1)) < 2  # room for the whites of other versions


def test_an_xmp_sidecar_holds_the_balance_alone(cli, tmp_path):
    raw = grey_dng(tmp_path / "a.dng", 3400, 12)
    assert cli("correct", raw, "--sidecar", "xmp", "--method", "gray-world").code == 0
    settings = ElementTree.parse(tmp_path / "a.xmp").find(".//*[@" + CRS + "Tint]").attrib
    settings = {key.removeprefix(CRS): value for key, value in settings.items() if CRS in key}
    assert set(settings) == {"WhiteBalance", "Temperature", "Tint", "HasSettings"}
    assert float(settings["Temperature"]) == pytest.approx(3400, abs=25)
    assert float(settings["Tint"]) == pytest.approx(12, abs=2)


@pytest.mark.parametrize(("kind", "name"), [("pp3", "a.dng.pp3"), ("xmp", "a.xmp")])
def test_a_sidecar_is_never_replaced(cli, tmp_path, kind, name):
    raw = grey_dng(tmp_path / "a.dng", 5000, 0)
    (tmp_path / name).write_text("my edits")
    run = cli("correct", raw, "--sidecar", kind, "--method", "gray-world")
    assert (run.code, (tmp_path / name).read_text()) == (2, "my edits")
    assert name in run.err
