"""The method that runs when none is named."""

from ccbench.errors import UserError
from ccbench.imaging.image import Domain

_DEFAULTS: dict[tuple[Domain, bool], str] = {
    ("raw", False): "chroma-density",
    ("photo", False): "chroma-density",
}


def default_method(domain: Domain = "raw", mixed: bool = False) -> str:
    """The name of the best method for a kind of image; with `mixed`, of a pixel-wise one."""
    if (domain, mixed) not in _DEFAULTS:
        raise UserError("No pixel-wise method is installed. Name one with --method.")
    return _DEFAULTS[domain, mixed]
