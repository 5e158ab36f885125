"""The IDX file format, in which MNIST and its relatives are published.

    0, 0, type, ndim      four bytes
    the shape             ndim sizes of four bytes, most significant byte first
    the values            row after row, and nothing after them

The header is only a claim. Memory is taken as the values arrive and never on the header's word,
so a damaged file that claims a terabyte costs no more than what it really holds.
"""

import gzip
import io
import math
import os
import struct
import zlib

import numpy as np

from scratchml.backend import Array

_TYPES = {0x08: ">u1", 0x09: ">i1", 0x0B: ">i2", 0x0C: ">i4", 0x0D: ">f4", 0x0E: ">f8"}
_GZIP_MAGIC = b"\x1f\x8b"
_GZIP_BEST_RATIO = 1032  # the format cannot pack more bytes than this into one
_CHUNK = 1 << 20


def read_idx(path: str | os.PathLike[str]) -> Array:
    """The NumPy array in an IDX file, gzipped or not. A damaged file raises `ValueError`."""
    with open(path, "rb") as file:
        zipped = file.peek(2)[:2] == _GZIP_MAGIC  # browsers unzip files and keep their names
        capacity = os.fstat(file.fileno()).st_size * (_GZIP_BEST_RATIO if zipped else 1)
        try:
            return _read_array(gzip.GzipFile(fileobj=file) if zipped else file, capacity)
        except (ValueError, EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise ValueError(
                f"{path} is truncated, corrupt or not an IDX file: {error}. "
                "Delete it, and get a fresh copy."
            ) from error


def _read_array(stream: io.BufferedIOBase, capacity: int) -> Array:
    zeros, type_code, ndim = struct.unpack(">HBB", _read_exactly(stream, 4))
    if zeros != 0 or type_code not in _TYPES or ndim == 0:
        raise ValueError("it does not start with an IDX header")
    shape = struct.unpack(f">{ndim}I", _read_exactly(stream, 4 * ndim))
    dtype = np.dtype(_TYPES[type_code])

    n_bytes = math.prod(shape) * dtype.itemsize
    if n_bytes > capacity:
        raise ValueError(f"its header claims the shape {shape}, which is more than it holds")
    values = _read_exactly(stream, n_bytes)
    if stream.read(1):  # reaching the end also makes gzip compare its checksum
        raise ValueError(f"it holds more than the shape {shape} that its header claims")
    return np.frombuffer(values, dtype).reshape(shape).astype(dtype.newbyteorder("="), copy=False)


def _read_exactly(stream: io.BufferedIOBase, n_bytes: int) -> bytearray:
    content = bytearray()
    while missing := n_bytes - len(content):
        chunk = stream.read(min(missing, _CHUNK))
        if not chunk:
            raise ValueError(f"it ends {missing:,} bytes too early")
        content += chunk
    return content
