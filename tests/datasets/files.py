"""Small IDX files for the tests of this folder."""

import gzip
import struct

import numpy as np


def idx_bytes(array, type_code=0x08, shape=None):
    shape = array.shape if shape is None else shape
    header = struct.pack(f">HBB{len(shape)}I", 0, type_code, len(shape), *shape)
    return header + array.astype(array.dtype.newbyteorder(">")).tobytes()


def pictures(seed, count):
    rng = np.random.default_rng(seed)
    return rng.integers(0, 256, (count, 28, 28), np.uint8), rng.integers(0, 10, count, np.uint8)


def write_pair(folder, pair, prefix="train", zipped=True):
    folder.mkdir(parents=True, exist_ok=True)
    for kind, array in zip(["images-idx3", "labels-idx1"], pair):
        content = gzip.compress(idx_bytes(array)) if zipped else idx_bytes(array)
        (folder / f"{prefix}-{kind}-ubyte{'.gz' * zipped}").write_bytes(content)


def mutations(content, count):
    """Seeded damage: a changed byte (in the header, half of the time), a cut, or an insertion."""
    rng = np.random.default_rng(0)
    for _ in range(count):
        at = rng.integers(rng.choice([16, len(content)]))
        changed = bytes([content[at] ^ rng.integers(1, 256)])
        yield content[:at] + changed + content[at + 1 :]
        yield content[:at]
        yield content[:at] + changed + content[at:]
