"""The page in Chromium: a large board, and a preview beside a Gradio app that only returns one."""

import shutil
import time
from collections.abc import Iterator
from pathlib import Path

import cv2
import gradio as gr
import numpy as np
from playwright.sync_api import Page, sync_playwright

from benchmarks.harness import Comparison
from benchmarks.reliability.challenge import challenge
from benchmarks.reliability.filling import fill
from benchmarks.reliability.server import serving
from ccbench.color.arrays import Array
from ccbench.pipeline.proof import PREVIEW_SIDE

# The size of each kind of photo, and how many are sent. Each is new to both servers.
_PHOTOS = {"1-megapixel": ((1200, 900), 8), "12-megapixel": ((4000, 3000), 4)}
_SOURCES = "selector => [...document.querySelectorAll(selector)].map(image => image.src)"
_SHOWN = """([selector, earlier]) => {
    const images = [...document.querySelectorAll(selector)];
    const shown = image => !earlier.includes(image.src) && image.complete && image.naturalWidth;
    return images.length && images.every(shown);
}"""
_RANKED = "key => document.querySelector('#ranking th.ranked button').dataset.value == key"


def run(work: Path, data: Path) -> Iterator[Comparison]:
    with challenge(images=600, quota=1) as cup, sync_playwright() as playwright:
        fill(cup, 1000)
        with serving(cup.home, cup.database) as server:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            ours, theirs = browser.new_page(), browser.new_page()
            ours.goto(server.url)
            work_done = "a board of 1,000 entries, from a click on a heading to its new order"
            yield Comparison(work_done, _to_new_order(ours))
            ours.get_by_role("tab", name="Correct").click()
            ours.wait_for_selector("#viewer .after", timeout=300_000)
            yield from _previews(ours, theirs, sorted((data / "photos").glob("*.jpg")), work)


def _to_new_order(page: Page) -> float:
    """The median over measures that the server has not ranked on before."""
    times = []
    for key in ("recovery.median", "recovery.trimean", "uncertainty.aurc"):
        heading = page.locator(f"#ranking th button[data-value='{key}']")
        heading.wait_for()
        page.wait_for_timeout(1000)
        start = time.perf_counter()
        heading.dispatch_event("click")
        page.wait_for_function(_RANKED, arg=key, polling=10)
        times.append(time.perf_counter() - start)
    return float(np.median(times))


def _previews(ours: Page, theirs: Page, scenes: list[Path], work: Path) -> Iterator[Comparison]:
    """The two sides take turns. Ours must show both of its pictures, before and after."""
    bare = _bare_app()
    theirs.goto(bare.launch(prevent_thread_lock=True, quiet=True)[1])
    for name, (size, count) in _PHOTOS.items():
        times = []
        for scene in scenes[:count]:
            photo = _jpeg(scene, size, work / f"{name}-{scene.name}")
            mine = _to_preview(ours, "#correct-photo", "#viewer img", photo)
            times.append((mine, _to_preview(theirs, "#photo", "#preview img", photo)))
            theirs.locator("#photo").get_by_label("Clear").click()
        best, bare_best = np.min(times, axis=0)
        work_done = f"a {name} JPEG, from upload to preview in the browser"
        yield Comparison(work_done, best, "s", "a bare Gradio preview", bare_best, "1.5 x")
    bare.close(verbose=False)


def _bare_app() -> gr.Blocks:
    def preview(path: str) -> Array:
        pixels = np.asarray(cv2.imread(path, cv2.IMREAD_COLOR_RGB))
        scale = min(1, PREVIEW_SIDE / max(pixels.shape))
        return cv2.resize(pixels, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)

    with gr.Blocks(analytics_enabled=False) as blocks:
        file = gr.File(elem_id="photo")
        file.upload(preview, file, gr.Image(format="jpeg", elem_id="preview"))
    return blocks


def _jpeg(scene: Path, size: tuple[int, int], path: Path) -> Path:
    """With grain, so that it is as large as a camera's."""
    grain = np.random.default_rng(0).integers(0, 6, (*size[::-1], 3), np.uint8)
    cv2.imwrite(str(path), cv2.add(cv2.resize(np.asarray(cv2.imread(str(scene))), size), grain))
    return path


def _to_preview(page: Page, box: str, image: str, photo: Path) -> float:
    """The pause lets what follows the last preview, such as a plot, finish first."""
    page.bring_to_front()
    page.wait_for_selector(f"{box} input[type=file]", state="attached")
    page.wait_for_timeout(700)
    earlier = page.evaluate(_SOURCES, image)
    start = time.perf_counter()
    page.locator(f"{box} input[type=file]").set_input_files(photo)
    page.wait_for_function(_SHOWN, arg=[image, earlier], polling=10)
    return time.perf_counter() - start
