import io
import tracemalloc
import zipfile

import cv2
import numpy as np
import pytest

from ccbench.errors import UserError
from ccbench.scoring.pixel_wise import enlarged
from ccbench.scoring.tracks import errors_of
from ccbench.tables import limits
from ccbench.tables.maps import pack_map, unpack_map, write_maps
from ccbench.tables.source import File
from ccbench.tables.truth import Truth

RANDOM = np.random.default_rng(0)
SIZE = (20, 30)
TRUE = {image: RANDOM.uniform(0.2, 1, (*SIZE, 3)) for image in "ba"}
TRUE["a"][:5] = 0
GUESS = {image: RANDOM.integers(9000, 60000, (*SIZE, 3)).astype(np.uint16) for image in "ab"}


def truth_of(maps):
    return Truth("t", np.array(list(maps), dtype=object), np.ones((len(maps), 3)), {}, maps.get)


TRUTH = truth_of(TRUE)


def npz(arrays):
    stream = io.BytesIO()
    np.savez(stream, **arrays)
    return File("p.npz", stream.getvalue())


def zipped(members):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return File("p.zip", stream.getvalue())


def encoded(suffix, pixels):
    return cv2.imencode(suffix, pixels[..., ::-1])[1].tobytes()


def plain_error(image, guess):
    valid = TRUE[image].any(axis=-1)
    a, b = TRUE[image][valid], np.broadcast_to(guess, (*SIZE, 3))[valid].astype(float)
    cosines = (a * b).sum(axis=-1) / np.linalg.norm(a, axis=-1) / np.linalg.norm(b, axis=-1)
    return np.degrees(np.arccos(cosines)).mean()


@pytest.mark.parametrize(
    "file",
    [
        npz(GUESS),
        npz({f"out/{i}.png": np.asfortranarray(v, dtype=">f4") for i, v in GUESS.items()}),
        zipped({f"run/{i}.png": encoded(".png", v) for i, v in GUESS.items()} | {"log.txt": ""}),
        zipped({f"{i}.TIF": encoded(".tif", v) for i, v in GUESS.items()} | {"__MACOSX/a.tif": ""}),
    ],
    ids=["npz", "named like files", "png", "tiff"],
)
def test_each_form_gives_the_mean_angle_over_valid_pixels(file):
    errors = errors_of(TRUTH, file)
    assert errors.recovery == pytest.approx([plain_error(i, GUESS[i]) for i in "ba"], abs=1e-9)
    assert (errors.uncertainty, errors.notices) == (None, ())


def test_a_global_method_can_enter_with_a_table_or_one_light():
    table = "image,r,g,b,uncertainty\na,1,2,3,0.1\nb,1,2,3,0.1"
    stream = io.BytesIO()
    write_maps(stream, ((image, (1, 2, 3), 0.1) for image in "ab"))
    for file in (
        File("p.csv", table.encode()),
        zipped({"p.csv": table, "figure.png": ""}),
        File("p.npz", stream.getvalue()),
    ):
        errors = errors_of(TRUTH, file)
        assert errors.recovery == pytest.approx([plain_error(i, (1, 2, 3)) for i in "ba"])
        assert errors.uncertainty[0] == errors.uncertainty[1] == pytest.approx(0.1)


@pytest.mark.parametrize("size", [(10, 15), (7, 10), (2, 3)])
def test_a_smaller_map_is_enlarged_bilinearly(size):
    small = RANDOM.uniform(0.2, 1, (*size, 3))
    large = cv2.resize(small, SIZE[::-1], interpolation=cv2.INTER_LINEAR)
    errors = errors_of(TRUTH, npz({"a": small, "b": small}))
    assert np.allclose(enlarged(small, SIZE), large, atol=1e-6)
    assert errors.recovery == pytest.approx([plain_error(i, large) for i in "ba"], abs=1e-6)


def test_uncertainty_is_averaged_over_the_same_pixels():
    spread = np.repeat(np.arange(20.0), 30).reshape(SIZE)
    errors = errors_of(TRUTH, npz(GUESS | {"a.uncertainty": spread, "b.uncertainty": 2}))
    assert errors.uncertainty == pytest.approx([2, 12])


def test_black_is_never_a_good_answer_and_its_notice_ignores_the_truth():
    file = npz({"a": TRUE["a"], "b": TRUE["a"]})
    errors = errors_of(truth_of({"a": TRUE["a"], "b": TRUE["a"] + (TRUE["a"] == 0)}), file)
    assert errors.recovery == pytest.approx([0, 90 / 4])
    assert errors.notices == errors_of(TRUTH, file).notices
    assert "2 maps ('a', 'b') there are black pixels" in errors.notices[0]


def spoilt(value):
    lights = GUESS["a"].astype(float)
    lights[1, 2, 0] = value
    return lights


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"a": spoilt(np.nan)}, "'a.npy': the value at row 1, column 2 is not finite"),
        ({"a": np.ones((3, 20, 30))}, "'a.npy': its shape is '3 x 20 x 30'. Give 20 x 30 x 3"),
        ({"a": np.ones((10, 10, 3))}, "same aspect ratio"),
        ({"a": np.ones((40, 60, 3))}, "its shape is '40 x 60 x 3'"),
        ({"a": np.ones((0, 0, 3))}, "its shape is"),
        ({"a": np.zeros((20, 30, 3))}, "every pixel is black"),
        ({"a": np.array([print], dtype=object)}, "pickled objects, which are never read"),
        ({"a": np.ones((20, 30, 3), complex)}, "complex128 values"),
        ({"c": GUESS["a"]}, "1 surplus id ('c')"),
        ({"x/a": GUESS["a"]}, "'a' is repeated"),
        ({"a.uncertainty": 1}, "no uncertainty for 1 image ('b')"),
        ({"c.uncertainty": 1}, "'c.uncertainty.npy': no image has this id"),
        ({"a.uncertainty": np.inf, "b.uncertainty": 1}, "is not finite"),
    ],
)
def test_a_wrong_map_is_refused_by_name(change, words):
    with pytest.raises(UserError) as caught:
        errors_of(TRUTH, npz(GUESS | change))
    assert words in str(caught.value)


def test_a_missing_map_is_refused_by_name():
    with pytest.raises(UserError, match=r"1 missing id \('b'\)"):
        errors_of(TRUTH, npz({"a": GUESS["a"]}))


def test_what_would_unpack_past_the_limit_is_refused_unread(monkeypatch):
    monkeypatch.setattr(limits, "MAX_MAP_PIXELS", 1000)
    large = np.ones((200, 300, 3), np.uint16)
    for file in (
        npz({"a": large, "b": large}),
        *(zipped({i + end: encoded(end, large) for i in "ab"}) for end in (".png", ".tif")),
    ):
        with pytest.raises(UserError, match="over the limit"):
            errors_of(TRUTH, file)


def test_memory_does_not_grow_with_the_number_of_maps(tmp_path):
    lights = np.ones((100, 100, 3))

    def peak(count):
        truth = truth_of(dict.fromkeys(map(str, range(count)), lights))
        tracemalloc.start()
        with (tmp_path / "p.npz").open("wb") as out:
            write_maps(out, ((image, lights + 1, None) for image in truth.ids))
        errors_of(truth, tmp_path / "p.npz")
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    assert peak(60) < 1.2 * peak(3)


def test_a_map_is_stored_without_loss():
    assert np.array_equal(unpack_map(pack_map(TRUE["a"])), TRUE["a"])
