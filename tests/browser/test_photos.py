import io
import zipfile

import pytest
from PIL import ExifTags, Image
from playwright.sync_api import expect

from tests.browser.steps import choose, download, upload
from tests.webapp.serving import warm_photo, warmth

FORMATS = (
    "heic/RGB_10__128x128.heif",
    "avif/kimono.rotate90.avif",
    "webp-cmyk/5_webp_a.webp",
    "pngsuite/basn6a16.png",
    "exif-orientation/Landscape_6.jpg",
    "raw/RAW_KODAK_DC50.KDC",
)


@pytest.fixture
def correcting(server, page):
    page.goto(f"{server.url}/?tab=correct")
    expect(page.locator("#viewer")).to_contain_text("lamplight.jpg")
    return page


def open_photo(page, path):
    page.locator("#correct-photo input[type=file]").set_input_files(path)
    expect(page.locator("#viewer figcaption")).to_contain_text(path.name)


def preview_after(page, server, act):
    """The warmth of the preview that this act brings."""
    after = page.locator("#viewer .after")
    earlier = after.get_attribute("src")
    act()
    expect(after).not_to_have_attribute("src", earlier)
    return warmth(io.BytesIO(server.get("/" + after.get_attribute("src")).content))


def test_a_photo_is_corrected_adjusted_and_downloaded(server, correcting, tmp_path):
    page, photo = correcting, warm_photo(tmp_path / "warm.jpg")
    open_photo(page, photo)
    expect(page.locator("#light")).to_contain_text("nine times in ten")
    expect(page.locator("#density svg")).to_contain_text("estimate")
    cooler = page.locator("#temperature input[type=number]")
    assert preview_after(page, server, lambda: cooler.fill("3000")) < 0.9

    preview_after(page, server, page.get_by_role("button", name="Pick a grey").click)
    picked = preview_after(page, server, page.locator("#viewer .picking").click)
    assert picked == pytest.approx(1, abs=0.03)
    choose(page, "Format", "PNG")
    file = download(page, page.get_by_role("button", name="Download at full size"))
    saved = Image.open(file)
    assert (saved.format, saved.size) == ("PNG", Image.open(photo).size)
    assert warmth(file) == pytest.approx(1, abs=0.03)
    assert not saved.getexif().get_ifd(ExifTags.IFD.GPSInfo)

    strength = page.locator("#strength input[type=number]")
    assert preview_after(page, server, lambda: strength.fill("0")) == pytest.approx(
        warmth(photo), abs=0.01
    )


def test_each_kind_of_file_opens_and_raw_stays_editable(correcting, real_data):
    page = correcting
    for name in FORMATS:
        open_photo(page, real_data / "formats" / name)
        expect(page.locator("#viewer .after")).not_to_have_js_property("naturalWidth", 0)
    page.locator("#correct").get_by_role("button", name="RAW", exact=True).click()
    expect(page.locator("#light")).to_contain_text("As shot")
    sidecar = download(page, page.get_by_role("button", name="RawTherapee"))
    assert "[White Balance]" in sidecar.read_text()


def test_a_batch_goes_past_a_bad_file_and_can_share_one_light(correcting, tmp_path):
    page = correcting
    (bad := tmp_path / "bad.jpg").write_text("no photo")
    photos = [warm_photo(tmp_path / f"{seed}.jpg", seed) for seed in (1, 2)]
    page.get_by_role("button", name="Many photos at once").click()
    (video := tmp_path / "1.MOV").write_text("a video")
    upload(page, "#batch-files", photos[0], bad, video, photos[1])
    page.get_by_role("button", name="Correct them all").click()
    expect(page.locator("#batch .notice")).to_contain_text("bad.jpg")
    with zipfile.ZipFile(download(page, page.locator("#batch a"))) as archive:
        assert sorted(archive.namelist()) == ["1.jpg", "2.jpg"]

    page.locator("#batch").get_by_role("button", name="2.jpg").click()
    expect(page.locator("#viewer figcaption")).to_contain_text("2.jpg")
    page.locator("#temperature input[type=number]").fill("3000")
    expect(page.locator("#light")).to_contain_text("3,000 K")
    page.get_by_role("radio", name="That of the photo above").click()
    page.get_by_role("button", name="Correct them all").click()
    expect(page.locator("#batch td:nth-child(2)")).to_have_text(["3,000 K"] * 2)


def test_mixed_light_shows_its_maps_beside_one_light(correcting):
    correcting.locator("#correct").get_by_role("button", name="window and lamp").click()
    expect(correcting.locator("#light")).to_contain_text("local-density")
    expect(correcting.locator("#others")).to_contain_text("The map of uncertainty")
    expect(correcting.locator("#others img")).to_have_count(4)
    correcting.locator("#light").get_by_role("button", name="Use it").click()
    expect(correcting.locator("#light")).to_contain_text("replaces the map")
    mixed = correcting.get_by_label("Mixed light: correct")
    expect(mixed).to_be_checked()
    mixed.uncheck()
    expect(correcting.locator("#light")).to_contain_text("chroma-density")


def test_a_photo_over_the_limit_is_refused_before_it_is_sent(correcting, tmp_path):
    with (tmp_path / "huge.tif").open("wb") as file:
        file.truncate(513 * 2**20)
    correcting.locator("#correct-photo input").set_input_files(file.name)
    expect(correcting.locator("#correct-photo")).to_contain_text("limit of 512 MB")


def test_methods_stand_side_by_side(server, page):
    page.goto(f"{server.url}/?tab=compare")
    result = page.locator("#side-by-side")
    expect(result.locator("svg")).to_contain_text("training lights")
    expect(result.locator(".tiles")).to_contain_text("gray-world+epistemic")
    expect(result.locator(".tiles")).to_contain_text("expected error")
