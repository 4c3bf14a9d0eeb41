import pickle
import shutil

import cv2
import numpy as np
import pytest
from scipy.io import savemat

from ccbench.color.angles import angle
from ccbench.data.dataset import open_dataset
from ccbench.errors import UserError

LIGHT = np.array([500, 1000, 250])


def write_counts(path, black, white, shape=(40, 60)):
    """A grey scene under LIGHT, whose first pixel is clipped in green."""
    counts = np.full((*shape, 3), LIGHT + black, np.uint16)
    counts[0, 0, 1] = white
    path.parent.mkdir(parents=True, exist_ok=True)
    cv2.imwrite(str(path), counts[..., ::-1])


def masked_in(dataset, id_):
    """Where the image is masked, once it has shown that its levels were applied."""
    image = pickle.loads(pickle.dumps(dataset)).subset([id_]).image(id_)
    assert angle(image.pixels[image.mask], LIGHT).max() < 1e-3
    assert not image.mask[0, 0]
    image.mask[0, 0] = True
    return ~image.mask


def rectangle(shape, rows, columns):
    inside = np.zeros(shape, bool)
    inside[rows, columns] = True
    return inside


@pytest.fixture
def gehler(real_data, tmp_path):
    folder = tmp_path / "download"
    shutil.copytree(real_data / "as-published/gehler-shi", folder, copy_function=shutil.copyfile)
    deep = folder / "cs/chroma/data/canon_dataset/568_dataset/png"
    write_counts(deep / "1_8D5U5524.png", 0, 3692)
    write_counts(deep / "IMG_0281.png", 129, 3692, (728, 1092))
    return folder


def test_gehler_shi_has_each_cameras_black_and_no_chart(gehler):
    dataset = open_dataset(gehler)
    assert masked_in(dataset, "8D5U5524").any()
    rows, columns = np.nonzero(masked_in(dataset, "IMG_0281"))
    assert (columns.min(), columns.max(), rows.min(), rows.max()) == (815, 850, 338, 358)
    assert len(rows) > 0.85 * 36 * 21
    assert dataset.matrix("IMG_0281")[0, 0] == 0.6347
    with pytest.raises(UserError, match="566 of the 568"):
        dataset.image("IMG_0281")


def test_gehler_shi_refuses_an_image_whose_chart_it_cannot_mask(gehler):
    write_counts(gehler / "IMG_0282.png", 129, 3692)
    with pytest.raises(UserError, match=r"IMG_0282_macbeth.txt is missing"):
        open_dataset(gehler).subset(["IMG_0282"]).image("IMG_0282")


def test_shis_truth_takes_its_names_and_folds_from_gehlers_file(gehler):
    recommended = open_dataset(gehler).truth
    (gehler / "GT_HemritRec.txt").unlink()
    savemat(gehler / "real_illum_568..mat", {"real_rgb": recommended.lights})
    truth = open_dataset(gehler).truth
    assert truth.ids.tolist() == recommended.ids.tolist()
    assert truth.columns["fold"].tolist() == recommended.columns["fold"].tolist()
    (gehler / "folds.mat").unlink()
    with pytest.raises(UserError, match="568 labels for 2 images"):
        open_dataset(gehler)
    (gehler / "real_illum_568..mat").write_bytes(b"<html>")
    with pytest.raises(UserError, match="not a MATLAB file"):
        open_dataset(gehler)


def test_simplecube_as_published(real_data):
    dataset = open_dataset(real_data / "as-published/SimpleCube++")
    assert (dataset.truth.in_split("train").sum(), len(dataset.truth.scored())) == (1772, 462)
    thumbnails = open_dataset(real_data / "cube-plus")
    for id_ in ("00_0002", "00_0011"):
        image = dataset.subset([id_]).image(id_)
        assert not image.mask[-250:, -175:].any()
        assert image.pixels.max() < 1
    colours = [each.subset(["00_0002"]).image("00_0002").pixels for each in (dataset, thumbnails)]
    assert angle(*(pixels.sum(axis=(0, 1)) for pixels in colours)) < 1
    assert len(open_dataset(real_data / "as-published/SimpleCube++/test")) == 462


def test_someone_elses_png_folder_gets_no_cube_levels(tmp_path):
    write_counts(tmp_path / "PNG/mine.png", 0, 4000)
    (tmp_path / "gt.csv").write_text("image,r,g,b\nmine,1,1,1\n")
    assert open_dataset(tmp_path).publication is None
    assert not open_dataset(tmp_path).found


def test_the_challenges_truth_is_labelled_as_its_training_set(real_data, tmp_path):
    folder = real_data / "as-published/cube-challenge/truth"
    general = open_dataset(folder / "general.csv").publication
    assert "training set" in general.description and general.measure == "reproduction.worst25"
    assert open_dataset(folder / "two_illuminant.csv").truth.lights.shape == (604, 2, 3)
    assert open_dataset(shutil.copy(folder / "indoor.csv", tmp_path / "x.csv")).publication
    with pytest.raises(UserError, match="several tracks"):
        open_dataset(folder)


def test_another_truth_in_the_challenges_form_is_not_taken_for_public(tmp_path):
    (tmp_path / "indoor.csv").write_text("image,r,g,b\n01_0001.PNG,1,1,1\n")
    write_counts(tmp_path / "PNG/01_0001.PNG", 2048, 13584, (216, 324))
    dataset = open_dataset(tmp_path)
    assert dataset.publication is None
    cube = rectangle((216, 324), slice(-125, None), slice(-88, None))
    assert (masked_in(dataset, "01_0001") == cube).all()


def test_cube_plus_numbers_its_lines(tmp_path, caplog):
    (tmp_path / "cube+_gt.txt").write_text("".join(f"{n} 1 1\r\n" for n in range(1, 11)))
    write_counts(tmp_path / "PNG_1_200/10.PNG", 2048, 15306, (433, 867))
    dataset = open_dataset(tmp_path)
    assert dataset.subset(["10"]).truth.lights.tolist() == [[10, 1, 1]]
    assert "10 labels, where Cube+ has 1707" in caplog.text
    rows, columns = np.nonzero(masked_in(dataset, "10"))
    assert (rows.min(), columns.min()) == pytest.approx((1050 / 4, 2050 / 3), abs=1)


def write_nus(folder, camera, black, white, count):
    names = [f"{camera}_{number:04}" for number in range(1, count + 1)]
    for name in names:
        write_counts(folder / camera / "PNG" / f"{name}.PNG", black, white)
    variables = {
        "all_image_names": np.array(names, dtype=object)[:, None],
        "groundtruth_illuminants": np.tile(LIGHT, (count, 1)) / 1000,
        "CC_coords": np.tile([11, 20, 31, 50], (count, 1)),
        "darkness_level": black,
        "saturation_level": white,
    }
    savemat(folder / camera / f"{camera}_gt.mat", variables)


def test_nus_reads_levels_and_charts_from_each_cameras_file(tmp_path, caplog):
    write_nus(tmp_path, "Canon600D", 2048, 15303, 2)
    write_nus(tmp_path, "SonyA57", 128, 4093, 1)
    write_nus(tmp_path, "NikonD40", 0, 4095, 1)
    dataset = open_dataset(tmp_path)
    assert dataset.truth.columns["camera"].tolist() == ["Canon600D", "Canon600D", "SonyA57"]
    assert "a part of NUS-8" in caplog.text
    for id_ in dataset.ids:
        assert (masked_in(dataset, id_) == rectangle((40, 60), slice(10, 20), slice(30, 50))).all()
    assert open_dataset(tmp_path / "NikonD40").ids == ("NikonD40_0001",)


def test_a_published_image_converted_to_8_bits_is_refused(tmp_path):
    write_nus(tmp_path, "SonyA57", 128, 4093, 1)
    cv2.imwrite(str(tmp_path / "SonyA57/PNG/SonyA57_0001.PNG"), np.ones((9, 9, 3), np.uint8))
    with pytest.raises(UserError, match="16-bit counts"):
        open_dataset(tmp_path).image("SonyA57_0001")


def test_intel_tau_labels_each_image_by_the_file_beside_it(tmp_path):
    names = ("Canon_5DSR/field_1_cameras/C_001", "Sony_IMX135_BLCCSC/lab_printouts/S_001")
    for name, text in zip(names, ("0.5\t1\t0.25\n", "0.4,1,0.3"), strict=True):
        write_counts(tmp_path / f"{name}.tiff", 0, 65535)
        (tmp_path / f"{name}.wp").write_text(text)
        cv2.imwrite(str(tmp_path / f"{name}.jpg"), np.ones((9, 9, 3), np.uint8))
    dataset = open_dataset(tmp_path)
    assert dataset.ids == ("C_001", "S_001")
    assert dataset.truth.lights[:, 0].tolist() == [0.5, 0.4]
    assert not masked_in(dataset, "C_001").any()
    assert dataset.matrix("C_001") is not None and dataset.matrix("S_001") is None
    assert open_dataset(tmp_path / "Canon_5DSR").ids == ("C_001",)
    (tmp_path / f"{names[0]}.wp").write_text("0.5 1")
    with pytest.raises(UserError, match=r"C_001.wp, line 1: 3 numbers were expected"):
        open_dataset(tmp_path)
