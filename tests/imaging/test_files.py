"""Files in and out, checked with readers other than our own where there is one."""

import struct
import zlib

import cv2
import imagecodecs
import numpy as np
import PIL.Image
import PIL.ImageOps
import pillow_heif
import pytest
import tifffile
from PIL.ExifTags import GPS, IFD, Base
from PIL.PngImagePlugin import PngInfo

import ccbench
from ccbench.color.angles import angle, unit
from ccbench.color.spaces import daylight_white
from ccbench.errors import UserError
from ccbench.imaging.decode import photo_of, read_photo, read_pixels
from ccbench.imaging.encode import FORMATS, write_photo
from ccbench.imaging.photo import Metadata
from ccbench.imaging.preview import preview
from ccbench.imaging.profiles import named_profile, with_codes
from ccbench.imaging.sample import linear_copy
from tests.imaging.pictures import CAMERA, WARM, distance, reflectances, warm_photo, write_dng

NEUTRAL = (1, 1, 1)
P3 = with_codes(Metadata(), 12, 13).icc
XMP = b'<x:xmpmeta xmlns:x="adobe:ns:meta/"><a tiff:Orientation="6" xmp:Rating="5"/></x:xmpmeta>'


def tagged_jpeg(path):
    tags = PIL.Image.Exif()
    tags.update({Base.Make: "Maker", Base.Orientation: 6})
    tags[IFD.Exif] = {Base.ISOSpeedRatings: 400, Base.MakerNote: b"secret place"}
    tags[IFD.Exif] |= {Base.ExifImageWidth: 64, Base.ExifImageHeight: 48}
    tags[IFD.GPSInfo] = {GPS.GPSLatitudeRef: "N", GPS.GPSLatitude: (44.0, 51.0, 1.5)}
    PIL.Image.fromarray(warm_photo()).save(path, exif=tags, icc_profile=P3, xmp=XMP)
    return path


def opened(path):
    if path.suffix == ".heic":
        return pillow_heif.open_heif(path).to_pillow()
    return PIL.Image.open(path)


def png_chunk(kind, body):
    return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))


@pytest.mark.parametrize("location", [True, False])
@pytest.mark.parametrize("format", FORMATS)
def test_every_format_keeps_the_profile_and_the_tags(tmp_path, format, location):
    photo = read_photo(tagged_jpeg(tmp_path / "in.jpg"))
    output = tmp_path / f"out{FORMATS[format].suffixes[0]}"
    dropped = write_photo(photo, output, format, location=location)
    with opened(output) as image:
        tags = image.getexif()
        assert image.size == (48, 64)
        assert image.info["icc_profile"] == P3
        assert (tags[Base.Make], tags.get(Base.Orientation, 1)) == ("Maker", 1)
        assert tags.get_ifd(IFD.Exif)[Base.ISOSpeedRatings] == 400
        assert tags.get_ifd(IFD.Exif)[Base.ExifImageWidth] == 48
        assert bool(tags.get_ifd(IFD.GPSInfo)) == location
        assert np.abs(np.asarray(image, float) - photo.pixels).mean() < 4
    assert (b'Orientation="1" xmp:Rating="5"' in output.read_bytes()) == location
    assert (b"secret place" in output.read_bytes()) == ("maker notes" not in dropped)
    usual = ("maker notes",) if format == "tiff" else ()
    assert dropped == (usual if location else ("GPS position", "XMP", "maker notes"))


@pytest.mark.parametrize("channels", [1, 2, 3, 4])
@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
@pytest.mark.parametrize("format", FORMATS)
def test_depth_and_alpha_are_kept_or_named(tmp_path, format, dtype, channels):
    top = np.iinfo(dtype).max
    ramp = np.linspace(0.3, 0.9, 64)[None, :, None] * [0.9, 0.8, 0.7, 1][-channels:]
    stored = (np.repeat(ramp, 32, axis=0) * top).astype(dtype)
    source, output = tmp_path / "in.png", tmp_path / f"out{FORMATS[format].suffixes[0]}"
    source.write_bytes(imagecodecs.png_encode(stored))
    photo = read_photo(source)
    dropped = " ".join(write_photo(photo, output, format))
    again = read_photo(output)
    assert ("depth" in dropped) == (again.metadata.bits < 8 * stored.itemsize)
    assert again.metadata.bits == min(8 * stored.itemsize, FORMATS[format].bits)
    assert ("alpha" in dropped) == (channels % 2 == 0 and again.alpha is None)
    assert distance(preview(again), preview(photo)) <= 6
    if format in ("png", "tiff"):
        assert np.array_equal(again.pixels, stored)


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("suffix", [".png", ".webp", ".avif"])
def test_every_orientation_comes_upright(tmp_path, suffix, orientation):
    tags = PIL.Image.Exif()
    tags[Base.Orientation] = orientation
    path = tmp_path / f"a{suffix}"
    PIL.Image.fromarray(warm_photo()).save(path, exif=tags, speed=10, subsampling="4:4:4")
    with PIL.Image.open(path) as image:
        assert distance(read_photo(path).pixels, PIL.ImageOps.exif_transpose(image)) <= 2


@pytest.mark.parametrize("lossless", [True, False])
def test_an_animated_webp_gives_its_first_frame_on_the_whole_canvas(tmp_path, lossless):
    first, second = (PIL.Image.new("RGBA", (40, 30)) for _ in range(2))
    first.paste((200, 9, 9, 255), (10, 10, 20, 20))
    first.save(tmp_path / "a.webp", save_all=True, append_images=[second], lossless=lossless)
    photo = read_photo(tmp_path / "a.webp")
    with PIL.Image.open(tmp_path / "a.webp") as image:
        assert np.array_equal(photo.pixels, image)
    assert photo.metadata.extras == ("animation",)


def test_a_heic_is_turned_once(tmp_path):
    tags = PIL.Image.Exif()
    tags[Base.Orientation] = 6
    picture = warm_photo()
    pillow_heif.encode("RGB", (64, 48), picture.tobytes(), tmp_path / "a.heic", exif=tags.tobytes())
    assert np.abs(read_photo(tmp_path / "a.heic").pixels - np.rot90(picture, -1) * 1.0).mean() < 8


@pytest.mark.parametrize(
    ("mode", "options"),
    [
        ("RGB", {"compression": "tiff_lzw"}),
        ("RGB", {"compression": "jpeg"}),
        ("RGB", {"big_tiff": True}),
        ("YCbCr", {"compression": "jpeg"}),
        ("RGBA", {}),
        ("P", {}),
        ("L", {}),
        ("1", {"compression": "group4"}),
        ("CMYK", {}),
    ],
)
def test_tiffs_read_as_pillow_reads_them(tmp_path, mode, options):
    PIL.Image.fromarray(warm_photo()).convert(mode).save(tmp_path / "a.tif", **options)
    with PIL.Image.open(tmp_path / "a.tif") as image:
        assert distance(read_photo(tmp_path / "a.tif").rgb, image.convert("RGB")) <= 2


@pytest.mark.parametrize("dtype", [np.uint16, np.int32, np.float16, np.float32, np.float64])
def test_data_set_images_keep_their_values(tmp_path, dtype):
    stored = (reflectances() * 1023).astype(dtype)
    planes = np.moveaxis(stored, -1, 0)
    tifffile.imwrite(tmp_path / "a.tif", planes, photometric="rgb", byteorder=">", tile=(16, 16))
    assert np.array_equal(read_pixels(tmp_path / "a.tif"), stored)
    ccbench.correct(tmp_path / "a.tif", light=NEUTRAL, linear=True, output=tmp_path / "b.tif")
    assert tifffile.imread(tmp_path / "b.tif").dtype == dtype
    assert np.allclose(tifffile.imread(tmp_path / "b.tif"), stored)


@pytest.mark.parametrize(("suffix", "dtype"), [(".ppm", np.uint16), (".pfm", np.float32)])
def test_netpbm_images_keep_their_values(tmp_path, suffix, dtype):
    stored = (reflectances() * 1023).astype(dtype)
    cv2.imwrite(tmp_path / f"a{suffix}", stored[..., ::-1])
    assert np.array_equal(read_pixels(tmp_path / f"a{suffix}"), stored)


def test_premultiplied_colours_are_divided_by_their_alpha(tmp_path):
    stored = np.full((4, 4, 4), (100, 50, 25, 128), np.uint8)
    tifffile.imwrite(tmp_path / "a.tif", stored, photometric="rgb", extrasamples=["assocalpha"])
    assert read_photo(tmp_path / "a.tif").pixels[0, 0].tolist() == [199, 100, 50, 128]


def test_a_scanners_infrared_channel_is_not_taken_for_alpha(tmp_path):
    scan = np.dstack([warm_photo(), np.full((48, 64), 30, np.uint8)])
    iptc = [(Base.IPTCNAA, "B", 4, b"\x1c\2\0\0")]
    tifffile.imwrite(tmp_path / "a.tif", scan, extrasamples=["unspecified"], extratags=iptc)
    photo = read_photo(tmp_path / "a.tif")
    assert np.array_equal(preview(photo), warm_photo())
    assert photo.metadata.extras == ("IPTC", "further channels")
    cv2.imwrite(tmp_path / "b.tif", scan)
    assert read_photo(tmp_path / "b.tif").alpha.max() == 30


@pytest.mark.parametrize("output", ["b.jpg", "b.png", "b.tif"])
@pytest.mark.parametrize("source", ["a.jpg", "a.png", "a.tif"])
def test_a_scan_keeps_its_size_in_print(tmp_path, source, output):
    PIL.Image.fromarray(warm_photo()).save(tmp_path / source, dpi=(600, 600))
    ccbench.correct(tmp_path / source, light=WARM, output=tmp_path / output)
    with PIL.Image.open(tmp_path / output) as image:
        assert tuple(map(float, image.info["dpi"])) == pytest.approx((600, 600), abs=0.02)


@pytest.mark.parametrize("format", ["jpeg", "png"])
def test_comments_are_kept_or_named(tmp_path, format):
    (text := PngInfo()).add_text("Comment", "Grandma in Lviv")
    source, output = tmp_path / f"a.{format}", tmp_path / "b"
    PIL.Image.fromarray(warm_photo()).save(source, comment="Grandma in Lviv", pnginfo=text)
    for kind, location in ((format, True), (format, False), ("tiff", True)):
        kept = kind == format and location
        dropped = write_photo(read_photo(source), output, kind, location=location)
        assert (b"in Lviv" in output.read_bytes(), "comments" not in dropped) == (kept, kept)


def test_a_cmyk_jpeg_reads_as_pillow_reads_it(tmp_path):
    PIL.Image.fromarray(warm_photo()).convert("CMYK").save(tmp_path / "a.jpg")
    with PIL.Image.open(tmp_path / "a.jpg") as image:
        assert distance(read_photo(tmp_path / "a.jpg").pixels, image.convert("RGB")) <= 2


def test_colours_beyond_srgb_are_corrected_without_being_clipped(tmp_path):
    stored = np.array([[[0, 200, 0], [40, 200, 40]]], np.uint8)  # sRGB has no red for either
    PIL.Image.fromarray(stored).save(tmp_path / "a.png", icc_profile=P3)
    result = ccbench.correct(tmp_path / "a.png", light=(1, 0.95, 0.9))
    assert result[0, 0, 0] == 0
    assert 35 < result[0, 1, 0] < 45


def test_a_photo_has_one_light_in_any_colour_space(tmp_path):
    srgb = warm_photo(dtype=np.uint16)
    adobe = named_profile("adobergb")
    stored = imagecodecs.cms_transform(srgb, named_profile("srgb"), adobe, colorspace="rgb")
    tifffile.imwrite(tmp_path / "a.tif", stored, photometric="rgb", iccprofile=adobe)
    assert angle(ccbench.estimate(tmp_path / "a.tif", "gray-world").light, WARM) < 0.1
    assert angle(ccbench.correct(tmp_path / "a.tif", "gray-world")[0, 0], NEUTRAL) < 0.1


def test_a_camera_jpeg_marked_as_adobe_rgb_gets_that_profile(tmp_path):
    tags = PIL.Image.Exif()
    tags[IFD.Exif] = {Base.ColorSpace: 0xFFFF, IFD.Interop: {1: "R03"}}
    PIL.Image.fromarray(warm_photo()).save(tmp_path / "a.jpg", exif=tags)
    assert read_photo(tmp_path / "a.jpg").metadata.icc == named_profile("adobergb")


def test_damaged_tags_and_profiles_cost_no_photo(tmp_path, caplog):
    broken = {"exif": b"Exif\0\0garbage", "icc_profile": P3[:200]}
    PIL.Image.fromarray(warm_photo()).save(tmp_path / "a.jpg", **broken)
    ccbench.correct(tmp_path / "a.jpg", "gray-world", output=tmp_path / "b.jpg")
    assert angle(read_photo(tmp_path / "b.jpg").pixels[2, 2], NEUTRAL) < 2
    assert "damaged EXIF" in caplog.text
    assert "taken to be sRGB" in caplog.text


@pytest.mark.parametrize(("transfer", "diffuse_white"), [(16, 0.58), (18, 0.75)])
def test_hdr_pictures_come_to_standard_range(tmp_path, transfer, diffuse_white):
    stored = (np.array([0, diffuse_white, 1])[None, :, None] * np.full(3, 65535)).astype(np.uint16)
    data = imagecodecs.png_encode(stored)
    codes = png_chunk(b"cICP", bytes([9, transfer, 0, 1]))
    (tmp_path / "a.png").write_bytes(data[:33] + codes + data[33:])
    photo = read_photo(tmp_path / "a.png")
    assert preview(photo)[0, :, 1].tolist() == pytest.approx([0, 216, 255], abs=2)
    assert photo.metadata.extras == ("HDR (now standard range)",)


def test_sensor_counts_are_noticed_and_are_developed_for_8_bit_formats(tmp_path, caplog):
    counts = (reflectances() * WARM * 1023).astype(np.uint16)
    (tmp_path / "a.png").write_bytes(imagecodecs.png_encode(counts))
    read_photo(tmp_path / "a.png")
    assert "--linear" in caplog.text
    ccbench.correct(tmp_path / "a.png", "gray-world", linear=True, output=tmp_path / "b.jpg")
    grey = read_photo(tmp_path / "b.jpg").pixels[2, 2]
    assert grey.min() > 100
    assert angle(grey, NEUTRAL) < 1.5


@pytest.mark.parametrize("name", ["a.dng", "renamed.tif"])
def test_a_raw_file_gives_the_sensors_values_with_its_matrix_and_balance(tmp_path, name):
    scene = np.tile(0.5 * WARM, (48, 64, 1))
    scene[:16] = 1
    photo = read_photo(write_dng(tmp_path / name, scene, as_shot=(0.5, 1, 0.8), orientation=6))
    image = linear_copy(photo, 64)
    assert (image.domain, image.mask.shape) == ("raw", (64, 48))
    assert 0.6 < image.mask.mean() < 0.7
    assert angle(np.median(image.pixels[image.mask], axis=0), WARM) < 0.1
    assert np.allclose(photo.encoding.as_shot, unit((0.5, 1, 0.8)), atol=1e-3)
    scale = daylight_white(CAMERA)[1] / daylight_white(image.matrix)[1]
    assert np.allclose(image.matrix * scale, CAMERA, atol=2e-3)


def test_only_transparency_is_masked_in_a_finished_photo():
    stored = np.array([[[0, 0, 0, 255], [255, 255, 255, 255], [200, 0, 0, 0]]], np.uint8)
    image = linear_copy(photo_of(stored), 64)
    assert image.mask.tolist() == [[True, True, False]]
    assert image.pixels[0].tolist() == [[0, 0, 0], [1, 1, 1], [0, 0, 0]]


@pytest.mark.parametrize("share", [0.02, 0.5, 0.95])
@pytest.mark.parametrize("format", [*FORMATS, "dng"])
def test_a_file_that_is_cut_short_is_refused_by_name(tmp_path, format, share):
    path = tmp_path / f"cut.{format}"
    picture = np.random.default_rng(0).integers(0, 256, (64, 64, 3), np.uint8)
    if format == "dng":
        write_dng(path, picture / 255)
    else:
        write_photo(photo_of(picture), path, format)
    data = path.read_bytes()
    path.write_bytes(data[: int(share * len(data))])
    with pytest.raises(UserError, match=rf"^cut\.{format}: .*damaged"):
        read_photo(path)


@pytest.mark.parametrize(
    ("content", "cause"), [(b"", "empty"), (b"%PDF-1.7 and so on", "no JPEG"), (None, "No such")]
)
def test_what_is_no_photo_is_refused_by_name(tmp_path, content, cause):
    if content is not None:
        (tmp_path / "a.jpg").write_bytes(content)
    with pytest.raises(UserError, match=rf"a\.jpg: .*{cause}"):
        read_photo(tmp_path / "a.jpg")


def test_the_content_says_what_a_file_is_whatever_its_name(tmp_path):
    PIL.Image.fromarray(warm_photo()).save(tmp_path / "a.nef", "PNG")
    assert np.array_equal(read_photo(tmp_path / "a.nef").pixels, warm_photo())


@pytest.mark.parametrize("suffix", [".png", ".jpg", ".tif"])
def test_an_over_large_file_is_refused_on_its_header(tmp_path, suffix):
    path = tmp_path / f"a{suffix}"
    PIL.Image.fromarray(warm_photo()).save(path)
    data = path.read_bytes()
    if suffix == ".png":
        header = png_chunk(b"IHDR", struct.pack(">II", 20000, 20000) + data[24:29])
        path.write_bytes(data[:8] + header + data[33:])
    elif suffix == ".jpg":
        path.write_bytes(data.replace(struct.pack(">HH", 48, 64), struct.pack(">HH", 20000, 20000)))
    else:
        with tifffile.TiffFile(path, mode="r+") as file:
            for tag in ("ImageWidth", "ImageLength"):
                file.pages.first.tags[tag].overwrite(20000)
    for read in (read_photo, read_pixels):
        with pytest.raises(UserError, match="over the limit of 250 megapixels"):
            read(path)


def test_a_jpeg_of_200_megapixels_is_read(tmp_path):
    (tmp_path / "a.jpg").write_bytes(imagecodecs.jpeg8_encode(np.zeros((12240, 16320), np.uint8)))
    assert read_photo(tmp_path / "a.jpg").pixels.shape == (12240, 16320, 1)
    with pytest.raises(PIL.Image.DecompressionBombError):  # The user's own limit still stands.
        PIL.Image.open(tmp_path / "a.jpg")


def test_a_photo_too_wide_for_a_format_leaves_no_file(tmp_path):
    with pytest.raises(UserError, match="at most 16383"):
        ccbench.correct(warm_photo(2, 17000), light=NEUTRAL, output=tmp_path / "a.webp")
    assert not list(tmp_path.iterdir())
