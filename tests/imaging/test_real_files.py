import numpy as np
import pytest

from ccbench.color.angles import angle
from ccbench.imaging.balance import balanced
from ccbench.imaging.decode import read_photo
from ccbench.imaging.encode import FORMATS, default_format, write_photo
from ccbench.imaging.exif import parse
from ccbench.imaging.preview import preview
from ccbench.imaging.sample import linear_copy
from ccbench.pipeline.inputs import find_photos
from tests.imaging.pictures import distance

MODEL = 272
FOLDERS = {
    "avif": 2,
    "camera-icc": 1,
    "exif-orientation": 4,
    "heic": 5,
    "png16-icc": 6,
    "pngsuite": 44,
    "raw": 3,
    "webp-cmyk": 3,
    "wide-gamut": 1,
}


@pytest.mark.parametrize(("folder", "count"), FOLDERS.items())
def test_every_file_is_corrected_and_keeps_what_it_has(real_data, tmp_path, folder, count):
    paths = find_photos([real_data / "formats" / folder])
    assert len(paths) == count
    for path in paths:
        photo = read_photo(path).reduced(400)
        if not photo.is_raw:
            assert np.array_equal(balanced(photo, np.ones(3)).pixels, photo.pixels), path.name
        light = photo.encoding.uncorrected * (1, 0.9, 0.8)
        output = tmp_path / ("a" + FORMATS[default_format(photo)].suffixes[0])
        write_photo(balanced(photo, light), output, default_format(photo))
        again = read_photo(output)
        assert (again.pixels.shape, again.pixels.dtype) == (photo.pixels.shape, photo.pixels.dtype)
        assert photo.is_raw or again.metadata.icc == photo.metadata.icc
        assert parse(again.metadata.exif).get(MODEL) == parse(photo.metadata.exif).get(MODEL)
        assert np.abs(preview(again) - preview(photo, light).astype(float)).mean() < 5, path.name


@pytest.mark.parametrize("camera", ["DJI", "Google", "HUAWEI"])
def test_16_bit_files_mean_the_same_colours_as_their_srgb_twins(real_data, camera):
    twins = sorted((real_data / "formats" / "png16-icc").glob(f"{camera}*.png"))
    deep, plain = (read_photo(path) for path in twins)
    means = [linear_copy(photo, 64).pixels.mean(axis=(0, 1)) for photo in (deep, plain)]
    assert np.allclose(*means, rtol=0.02)
    assert len(np.unique(balanced(deep, np.array([1, 0.9, 0.8])).pixels)) > 1000


def test_turned_photos_show_the_same_picture(real_data):
    paths = sorted((real_data / "formats" / "exif-orientation").glob("*.jpg"))
    first, *others = (preview(read_photo(path).reduced(60))[:15] for path in paths)
    assert all(distance(first, other) < 8 for other in others)


def test_raw_files_have_what_their_cameras_wrote(real_data):
    paths = sorted((real_data / "formats" / "raw").iterdir())
    kodak, nikon, canon = (read_photo(path).encoding for path in paths)
    assert (kodak.matrix, kodak.as_shot, nikon.as_shot) == (None, None, None)
    assert angle(nikon.uncorrected, (1, 1, 1)) < 7  # the D1 balances before it stores
    assert angle(canon.as_shot, (0.4037, 1, 0.5902)) < 0.05


def test_a_jpeg_keeps_its_captions(real_data, tmp_path):
    photo = read_photo(real_data / "formats" / "camera-icc" / "Canon EOS 7D.jpg")
    assert write_photo(photo, tmp_path / "a.jpg", "jpeg") == ()
    assert read_photo(tmp_path / "a.jpg").metadata == photo.metadata
    assert photo.metadata.iptc


def test_an_iphone_photo_names_what_is_dropped(real_data):
    extras = read_photo(real_data / "formats" / "heic" / "pug.heic").metadata.extras
    assert extras == ("HDR gain map", "depth")
