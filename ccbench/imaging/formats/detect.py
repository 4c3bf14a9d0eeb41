"""Which format a file has, and the module that reads it."""

import re
from importlib import import_module
from pathlib import Path
from types import ModuleType

from ccbench.errors import UserError

RAW_SUFFIXES = (
    *(".3fr", ".arw", ".cr2", ".cr3", ".crw", ".dcr", ".dng", ".erf", ".fff", ".iiq", ".kdc"),
    *(".mef", ".mos", ".mrw", ".nef", ".nrw", ".orf", ".pef", ".raf", ".raw", ".rw2", ".rwl"),
    *(".sr2", ".srf", ".srw", ".x3f"),
)
_TIFF_SIGNATURES = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
_HEIC_BRANDS = (b"heic", b"heix", b"heim", b"heis", b"hevc", b"mif1", b"msf1")


def codec(format: str) -> ModuleType:
    """A format's module, imported on first use so that nobody pays for the others."""
    return import_module(f"ccbench.imaging.formats.{format}")


def format_of(path: Path) -> str:
    """By the first bytes, since names lie. Only RAW files, most of them TIFFs, go by name."""
    with path.open("rb") as file:
        start = file.read(32)
    brands = [start[at : at + 4] for at in range(8, 32, 4)] if start[4:8] == b"ftyp" else []
    if not start:
        raise UserError("the file is empty. Copy or export it again.")
    if start.startswith(b"\xff\xd8\xff"):
        return "jpeg"
    if start.startswith(b"\x89PNG"):
        return "png"
    if start.startswith(b"RIFF") and start[8:12] == b"WEBP":
        return "webp"
    if b"avif" in brands or b"avis" in brands:
        return "avif"
    if any(brand in brands for brand in _HEIC_BRANDS):
        return "heic"
    if re.match(rb"P[2356Ff]\s+[\d#]", start):
        return "netpbm"
    if path.suffix.lower() in RAW_SUFFIXES:
        return "raw"
    if start.startswith(_TIFF_SIGNATURES):
        return "raw" if codec("tiff").holds_raw(path) else "tiff"
    raise UserError(
        "this is no JPEG, PNG, TIFF, WebP, HEIC, AVIF or camera RAW file. Export it as one of them."
    )
