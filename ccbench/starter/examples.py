"""Photos to try the corrections on: rendered scenes, and the two that scikit-learn ships."""

from dataclasses import dataclass
from pathlib import Path

_RENDERED = "Rendered by ccbench"
_PHOTOGRAPHED = "{} on Flickr, CC BY 2.0"
_EXAMPLES = (
    ("lamplight.jpg", "Lamplight", _RENDERED),
    ("shade.jpg", "Blue shade", _RENDERED),
    ("still-life.dng", "RAW", _RENDERED),
    ("paint-or-light.dng", "RAW: paint or light?", _RENDERED),
    ("window-and-lamp.dng", "RAW: window and lamp", _RENDERED),
    ("china.jpg", "Temple", _PHOTOGRAPHED.format("danielbuechele")),
    ("flower.jpg", "Flower", _PHOTOGRAPHED.format("vultilion")),
)


@dataclass(frozen=True)
class Example:
    """`thumbnail` is a small JPEG of the file as its camera left it."""

    title: str
    path: Path
    thumbnail: Path
    credit: str
    mixed: bool


def ensure_examples(folder: Path) -> list[Example]:
    """The examples in this folder. Those that are not there yet are made, each file whole."""
    examples = [
        Example(title, folder / name, folder / f"small-{name}.jpg", credit, "and-lamp" in name)
        for name, title, credit in _EXAMPLES
    ]
    for example in examples:
        if not (example.path.is_file() and example.thumbnail.is_file()):
            from ccbench.starter.example_files import write_example

            write_example(example.path, example.thumbnail)
    return examples
