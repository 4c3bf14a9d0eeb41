from pathlib import Path

import pytest

from ccbench.data.labels import read_matlab
from ccbench.errors import UserError


def test_a_matlab_file_that_crashes_scipy_is_refused():
    keys = "all_image_names", "groundtruth_illuminants", "CC_coords", "darkness_level"
    with pytest.raises(UserError, match="not a MATLAB file"):
        read_matlab(Path(__file__).with_name("crashes-scipy.mat"), *keys, "saturation_level")
