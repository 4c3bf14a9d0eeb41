import io

import numpy as np
import PIL.Image
import pytest

from ccbench.imaging.formats import webp
from ccbench.imaging.photo import Metadata
from ccbench.imaging.profiles import named_profile
from tests.imaging.pictures import warm_photo


@pytest.mark.parametrize("lossless", [False, True])
@pytest.mark.parametrize("alpha", [None, 255, 100])
@pytest.mark.parametrize("tagged", [False, True])
def test_a_file_is_the_one_that_libwebp_would_put_together(lossless, alpha, tagged):
    pixels = warm_photo(47, 63)
    if alpha is not None:
        pixels = np.dstack([pixels, np.full((47, 63), alpha, np.uint8)])
    exif = PIL.Image.Exif()
    exif[271] = "Maker"
    tags = (named_profile("srgb"), exif.tobytes(), b"<odd />") if tagged else (b"",) * 3
    ours, theirs = io.BytesIO(), io.BytesIO()
    webp.write(ours, pixels, Metadata("webp", 8, *tags, lossless=lossless), None)
    options = dict(zip(("icc_profile", "exif", "xmp"), tags, strict=True))
    PIL.Image.fromarray(pixels).save(
        theirs, "WEBP", lossless=lossless, quality=25 if lossless else 92, method=2, **options
    )
    assert ours.getvalue() == theirs.getvalue()
