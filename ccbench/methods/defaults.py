"""The method that runs when none is named."""

from ccbench.imaging.image import Domain

_DEFAULTS: dict[tuple[Domain, bool], str] = {
    ("raw", False): "chroma-density",
    ("photo", False): "chroma-density",
    ("raw", True): "local-density",
    ("photo", True): "local-density",
}


def default_method(domain: Domain = "raw", mixed: bool = False) -> str:
    """The name of the best method for a kind of image; with `mixed`, of a pixel-wise one."""
    return _DEFAULTS[domain, mixed]
