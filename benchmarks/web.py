"""From choosing a file in Chromium to its preview, beside a Gradio app that only returns one."""

import shutil
import time
from collections.abc import Iterator
from pathlib import Path

import cv2
import gradio as gr
import numpy as np
from playwright.sync_api import Page, sync_playwright

from benchmarks.harness import Comparison
from benchmarks.reliability.server import serving
from ccbench.color.arrays import Array
from ccbench.pipeline.proof import PREVIEW_SIDE

_SIZES = {"1-megapixel": (1200, 900), "12-megapixel": (4000, 3000)}
_REPEATS = 4
_SHOWN = """([selector, earlier]) => {
    const image = document.querySelector(selector);
    return image && image.src != earlier && image.complete && image.naturalWidth > 0;
}"""


def run(work: Path, data: Path) -> Iterator[Comparison]:
    scenes = [cv2.imread(str(path)) for path in sorted((data / "photos").glob("*.jpg"))[:_REPEATS]]
    (work / "home").mkdir()
    bare = _bare_app()
    with serving(work / "home") as server, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        ours, theirs = browser.new_page(), browser.new_page()
        ours.goto(f"{server.url}/?tab=correct")
        ours.wait_for_selector("#viewer .after", timeout=300_000)
        theirs.goto(bare.launch(prevent_thread_lock=True, quiet=True)[1])
        for name, size in _SIZES.items():
            times = []
            for number, scene in enumerate(scenes):
                photo = _jpeg(scene, size, work / f"{name}-{number}.jpg")
                mine = _to_preview(ours, "#correct-photo", "#viewer .after", photo)
                times.append((mine, _to_preview(theirs, "#photo", "#preview img", photo)))
                theirs.locator("#photo").get_by_label("Clear").click()
            best, bare_best = np.min(times, axis=0)
            work_done = f"a {name} JPEG, from upload to preview in the browser"
            yield Comparison(work_done, best, "s", "a bare Gradio preview", bare_best, "1.5 x")
        bare.close()


def _bare_app() -> gr.Blocks:
    def preview(path: str) -> Array:
        pixels = np.asarray(cv2.imread(path, cv2.IMREAD_COLOR_RGB))
        scale = min(1, PREVIEW_SIDE / max(pixels.shape))
        return cv2.resize(pixels, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)

    with gr.Blocks(analytics_enabled=False) as blocks:
        file = gr.File(elem_id="photo")
        file.upload(preview, file, gr.Image(format="jpeg", elem_id="preview"))
    return blocks


def _jpeg(scene: Array, size: tuple[int, int], path: Path) -> Path:
    """With grain, so that it is as large as a camera's."""
    grain = np.random.default_rng(0).integers(0, 6, (*size[::-1], 3), np.uint8)
    cv2.imwrite(str(path), cv2.add(cv2.resize(scene, size), grain))
    return path


def _to_preview(page: Page, box: str, image: str, photo: Path) -> float:
    """The pause lets what follows the last preview, such as a plot, finish first."""
    page.bring_to_front()
    page.wait_for_selector(f"{box} input[type=file]", state="attached")
    page.wait_for_timeout(1000)
    earlier = page.evaluate("selector => document.querySelector(selector)?.src", image)
    start = time.perf_counter()
    page.locator(f"{box} input[type=file]").set_input_files(photo)
    page.wait_for_function(_SHOWN, arg=[image, earlier], polling=10)
    return time.perf_counter() - start
