"""Fetching a data set of the catalogue, once."""

import logging
import shutil
import zipfile
import zlib
from http.client import HTTPException
from pathlib import Path
from urllib.error import URLError
from urllib.parse import unquote
from urllib.request import urlopen

from ccbench.data.catalogue import Download, Publication, sha256_of
from ccbench.data.progress import progress_bar
from ccbench.errors import UserError
from ccbench.files import new_folder, replacing
from ccbench.home import home_folder

logger = logging.getLogger(__name__)

_PATIENCE_SECONDS = 60
_BLOCK_BYTES = 1 << 20


def fetch(publication: Publication) -> Path:
    """The file, or an archive's folder. Nothing takes that place unless it came whole."""
    download = publication.download
    if download is None:
        raise UserError(
            f"{publication.title} has no address that ccbench can fetch. Get it from "
            f"{publication.page}, and give the folder."
        )
    name = unquote(download.url.rpartition("/")[2]).removesuffix(".zip")
    path = home_folder() / "downloads" / publication.name / name
    if path.is_dir() or (path.is_file() and download.sha256 == sha256_of(path)):
        return path
    logger.info("Downloading %s (%s) from %s", publication.name, download.holds, download.url)
    home_folder().mkdir(mode=0o700, parents=True, exist_ok=True)
    zipped = download.url.endswith(".zip")
    file = path.with_name(f"{path.name}.zip") if zipped else path
    with replacing(file) as partial:
        _receive(download.url, partial)
        _verify(download, partial)
    if zipped:
        _unpack(download.url, file, path)
    return path


def _receive(url: str, path: Path) -> None:
    try:
        with urlopen(url, timeout=_PATIENCE_SECONDS) as reply, path.open("wb") as file:
            size = reply.length
            with progress_bar(in_bytes=True) as bar:
                task = bar.add_task("Downloading", total=size)
                while block := reply.read(_BLOCK_BYTES):
                    bar.advance(task, file.write(block))
            if size is not None and file.tell() < size:
                raise ConnectionError(f"it stopped after {file.tell():,} of {size:,} bytes")
    except (URLError, HTTPException, ConnectionError, TimeoutError) as error:
        raise UserError(
            f"{url}: the download failed ({getattr(error, 'reason', error)}). Try again, or get "
            "the file another way and give its path."
        ) from None


def _verify(download: Download, path: Path) -> None:
    digest = sha256_of(path)
    if download.sha256 is None:
        logger.warning("No checksum is known for this file. Its SHA-256 is %s.", digest)
    elif digest != download.sha256:
        raise UserError(
            f"{download.url}: the checksum (SHA-256) is {digest}, not {download.sha256}, so the "
            "file was not kept. Try again, and check that no proxy answers in the site's place."
        )


def _unpack(url: str, file: Path, folder: Path) -> None:
    try:
        with zipfile.ZipFile(file) as archive, new_folder(folder) as partial:
            needed = sum(member.file_size for member in archive.infolist())
            if needed > shutil.disk_usage(partial).free:
                raise UserError(f"{folder}: unpacking needs {needed / 1e9:.1f} GB. Make room.")
            archive.extractall(partial)
    except (zipfile.BadZipFile, zlib.error, EOFError):
        raise UserError(f"{url}: the archive is damaged, so it was not kept. Try again.") from None
    finally:
        file.unlink()
