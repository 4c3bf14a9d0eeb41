import PIL.Image

from ccbench.color.angles import angle
from ccbench.data.rendering.spectra import camera_matrix
from ccbench.imaging.decode import read_photo
from ccbench.starter import example_files
from ccbench.starter.examples import ensure_examples


def test_every_example_is_a_photo_that_opens_and_is_made_once(tmp_path, monkeypatch):
    monkeypatch.setattr(example_files, "_HEIGHT", 60)
    examples = ensure_examples(tmp_path)
    for example in examples:
        photo = read_photo(example.path)
        assert photo.is_raw == (example.path.suffix == ".dng")
        assert not photo.is_raw or angle(photo.encoding.matrix, camera_matrix()).max() < 0.05
        with PIL.Image.open(example.thumbnail) as thumbnail:
            assert thumbnail.width <= 300
    assert sum(example.mixed for example in examples) == 1
    assert sum("CC BY" in example.credit for example in examples) == 2

    kept = examples[0].path.stat().st_ino
    examples[1].path.unlink()
    assert ensure_examples(tmp_path) == examples
    assert examples[0].path.stat().st_ino == kept and examples[1].path.is_file()
