"""Zip archives, read in memory and within the limits. Nothing is ever extracted to disk."""

import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import IO

from ccbench.errors import UserError
from ccbench.tables import limits
from ccbench.tables.source import File
from ccbench.tables.wording import quoted

_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, OSError, ValueError)
_ENCRYPTED = 0x1


@dataclass(frozen=True)
class Archive:
    """An open zip. `members` leaves out folders, hidden files and what macOS adds."""

    name: str
    members: dict[str, zipfile.ZipInfo]
    _zip: zipfile.ZipFile

    def ending_in(self, *suffixes: str) -> list[str]:
        return [path for path in self.members if path.lower().endswith(suffixes)]

    def place(self, path: str) -> str:
        return f"{self.name}, {quoted(path)}"

    def read(self, path: str, limit: int) -> bytes:
        """One member, unless it unpacks to more than `limit` bytes."""
        member, place = self.members[path], self.place(path)
        if member.file_size > limit:
            raise UserError(
                f"{place}: it unpacks to {member.file_size / limits.MEGABYTE:,.0f} MB, over the "
                f"limit of {limit / limits.MEGABYTE:,.0f} MB. Check that it is the right file."
            )
        if member.flag_bits & _ENCRYPTED:
            raise UserError(f"{place}: it is encrypted. Zip it again without a password.")
        # zipfile bounds the output of no other method, so a few bytes could fill the memory.
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise UserError(f"{place}: its compression is not read. Zip it again with deflate.")
        try:
            with self._zip.open(member) as stream:
                return stream.read(member.file_size + 1)
        except (*_DAMAGE, OverflowError):
            raise UserError(f"{place}: the archive is damaged here. Make it again.") from None


def is_archive(file: File) -> bool:
    with file.open() as stream:
        return stream.read(4) in (b"PK\x03\x04", b"PK\x05\x06")


@contextmanager
def open_archive(file: File) -> Iterator[Archive]:
    with file.open() as stream:
        try:
            opened = zipfile.ZipFile(stream)
        except _DAMAGE:
            raise UserError(
                f"{file.name}: the archive is damaged or cut short. Make it again."
            ) from None
        with opened:
            yield Archive(file.name, _members(file.name, opened.infolist()), opened)


def write_archive(out: IO[bytes], members: Iterable[tuple[str, bytes]]) -> None:
    """Without time stamps, so that the same members give the same bytes."""
    with zipfile.ZipFile(out, "w") as archive:
        for path, content in members:
            archive.writestr(zipfile.ZipInfo(path), content, zipfile.ZIP_DEFLATED, compresslevel=1)


def _members(name: str, entries: list[zipfile.ZipInfo]) -> dict[str, zipfile.ZipInfo]:
    if len(entries) > limits.MAX_ARCHIVE_FILES:
        raise UserError(
            f"{name}: it holds {len(entries):,} files, over the limit of "
            f"{limits.MAX_ARCHIVE_FILES:,}. Zip the predictions alone."
        )
    members = {}
    for entry in entries:
        path = entry.filename.replace("\\", "/")
        parts = PurePosixPath(path).parts
        hidden = any(part.startswith(".") and part != ".." for part in parts)
        if path.endswith("/") or hidden or "__MACOSX" in parts:
            continue
        limits.check(name, len(path), limits.MAX_ID_LENGTH, "characters in a file name")
        if path in members:
            raise UserError(f"{name}: it holds {quoted(path)} twice. Make the archive again.")
        members[path] = entry
    unpacked = sum(member.file_size for member in members.values())
    if unpacked > limits.MAX_UNPACKED_BYTES:
        raise UserError(
            f"{name}: it unpacks to {unpacked / limits.MEGABYTE:,.0f} MB, over the limit of "
            f"{limits.MAX_UNPACKED_BYTES / limits.MEGABYTE:,.0f} MB. Save smaller maps."
        )
    return members
