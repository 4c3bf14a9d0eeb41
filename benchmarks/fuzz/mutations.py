"""Damage to files. Most of it is done inside a container, which then passes its own checks."""

import io
import json
import re
import struct
import zipfile
import zlib
from contextlib import suppress
from random import Random
from typing import Any

import numpy as np
import safetensors.numpy

Files = dict[str, bytes]

TOKENS = (
    *(b"", b" ", b",", b";", b"\t", b"\n", b"\r", b'"', b"'", b"\0", b"\xff", b"\xef\xbb\xbf"),
    *(b"0", b"-1", b"1e308", b"-1e308", b"1e-320", b"1e999", b"nan", b"inf", b"9" * 30, b"1,5"),
    *(b"/", b"\\", b"..", b".png", b".uncertainty", b"=", b"train", b"private", b"image", b"r"),
    *(b"\xff\xff\xff\x7f", b"\0\0\0\0", b"\xe2\x80\xae", b"(", b"[", b"{", b"True", b"O"),
)
VALUES = (None, True, 0, -1, 1, 3, 10**6, 10**12, 0.5, 1e308, float("nan"), "", "x", [], {}, [[1]])
NUMBERS = (0, -1, 1e-30, 60_000, 1e38, 1e308, np.nan, np.inf)
DTYPES = ("u1", "i2", "i8", "f2", "f4", "f8", "?")


def mutate_files(files: Files, random: Random) -> Files:
    """One to three files changed, lost, doubled, renamed or swapped."""
    files = dict(files)
    for _ in range(random.choice((1, 1, 1, 2, 3))):
        name, roll = random.choice(sorted(files)), random.random()
        if roll < 0.85 or len(files) == 1:
            files[name] = mutate(files[name], random)
        elif roll < 0.9:
            del files[name]
        elif roll < 0.95:
            files[name] = files[random.choice(sorted(files))]
        else:
            content = files[name] if random.random() < 0.5 else files.pop(name)
            folder, slash, base = name.rpartition("/")
            names = (base.upper(), f"x/{base}", f"{base}.png", f"{base}/x", f" {base}", "0.npy")
            files[folder + slash + random.choice(names)] = content
    return files


def mutate(data: bytes, random: Random) -> bytes:
    if random.random() < 0.8:
        # An earlier mutation may have broken the container; then its bytes are changed instead.
        with suppress(Exception), np.errstate(all="ignore"):
            if data.startswith(b"PK"):
                return _in_zip(data, random)
            if data.startswith(b"\x93NUMPY"):
                return npy(_array(np.load(io.BytesIO(data)), random))
            if data.startswith(b"\x89PNG"):
                return _png_header(data, random)
            if data.startswith(b"{"):
                return json.dumps(_value(json.loads(data), random)).encode()
            if data[8:10] == b'{"':
                return _in_model(data, random)
    return _bytes(data, random)


def zipped(files: Files) -> bytes:
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return stream.getvalue()


def npy(array: Any) -> bytes:
    stream = io.BytesIO()
    np.save(stream, array)
    return stream.getvalue()


def _bytes(data: bytes, random: Random) -> bytes:
    start = random.randrange(min(len(data), random.choice((200, len(data)))) + 1)
    token, roll = random.choice(TOKENS), random.randrange(8)
    words = list(re.finditer(rb"[\w.-]+", data[:5000]))
    if roll < 3 and words:
        word = random.choice(words)
        return data[: word.start()] + token + data[word.end() :]
    if roll == 3:
        return data[:start] + data[start + random.choice((1, 8, len(data))) :]
    if roll == 4:
        piece = random.choice((token, data[start : start + random.randint(1, 40)]))
        return data[:start] + piece * random.choice((1, 2, 300, 30_000)) + data[start:]
    token = token if roll < 7 else random.randbytes(random.randint(1, 4))
    return data[:start] + token + data[start + len(token) :]


def _in_zip(data: bytes, random: Random) -> bytes:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    return zipped(mutate_files(members, random))


def _png_header(data: bytes, random: Random) -> bytes:
    header = bytearray(data[12:29])
    header[random.randrange(4, 17)] = random.choice((0, 1, 2, 3, 4, 6, 8, 16, 127, 255))
    return data[:12] + header + struct.pack(">I", zlib.crc32(header)) + data[33:]


def _array(array: Any, random: Random) -> Any:
    roll = random.randrange(7)
    if roll < 3:
        array = array.astype(float if array.dtype.kind == "f" else np.int64)
        where = slice(None) if roll == 0 else random.randrange(array.size)
        array.reshape(-1)[where] = np.array(random.choice(NUMBERS)).astype(array.dtype)
        return array
    if roll == 3:
        return array.astype(random.choice(DTYPES))
    shapes = (
        array.T,
        array[None],
        array.ravel(),
        array[..., :1],
        array[:0],
        array[1:],
        array.max(),
    )
    return np.array(random.choice(shapes), order="C")


def _value(value: Any, random: Random) -> Any:
    """JSON with one of its parts, at any depth, replaced or removed."""
    places = list(_places(value))
    holder, key = random.choice(places)
    if random.random() < 0.2:
        del holder[key]
    else:
        other, at = random.choice(places)
        holder[key] = json.loads(json.dumps(random.choice((*VALUES, other[at], other[at]))))
    return value


def _places(value: Any) -> Any:
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(min(len(value), 4)):
            yield value, key
            yield from _places(value[key])


def _in_model(data: bytes, random: Random) -> bytes:
    arrays = safetensors.numpy.load(data)
    metadata = json.loads(data[8 : 8 + int.from_bytes(data[:8], "little")])["__metadata__"]
    name, roll = random.choice(sorted(arrays)), random.random()
    if roll < 0.45:
        metadata = {key: mutate(text.encode(), random).decode() for key, text in metadata.items()}
    elif roll < 0.5:
        del arrays[name]
    else:
        arrays[name] = _array(arrays[name], random)
    return safetensors.numpy.save(arrays, metadata)
