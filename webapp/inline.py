"""Figures and pictures, made ready for a template."""

import re
from pathlib import Path
from secrets import token_hex
from typing import TYPE_CHECKING
from urllib.parse import quote

import imagecodecs
from markupsafe import Markup

from ccbench.color.arrays import Array

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def svg(figure: "Figure") -> Markup:
    """The figure in the page's own colours, so that it follows light and dark with no redrawing."""
    from ccbench.plots.canvas import GRID, INK, MUTED, PAPER, to_svg

    names = {INK: "ink", MUTED: "muted", GRID: "line", PAPER: "paper"}
    text = to_svg(figure)
    # Its style sheet would apply to the whole page, and Gradio cannot update an xlink attribute.
    text = re.sub(r"<style.*?</style>", "", text[text.index("<svg") :], count=1, flags=re.DOTALL)
    text = text.replace(' xlink:href="', ' href="')
    ours = rf"(fill|stroke): ({'|'.join(names)})"
    return Markup(re.sub(ours, lambda found: f"{found[1]}: var(--{names[found[2]]})", text))


def jpeg(pixels: Array) -> bytes:
    """Of 8-bit sRGB. Colour keeps its full resolution, since colour is what is being judged."""
    return bytes(imagecodecs.jpeg8_encode(pixels, 88, subsampling="444"))


def picture(pixels: Array, folder: Path, name: str = "") -> str:
    """Write 8-bit sRGB into a folder of the cache, and give its address."""
    folder.mkdir(exist_ok=True)
    path = folder / (name or f"{token_hex(8)}.jpg")
    path.write_bytes(jpeg(pixels))
    return file_url(path)


def file_url(path: Path) -> str:
    return f"gradio_api/file={quote(str(path))}"
