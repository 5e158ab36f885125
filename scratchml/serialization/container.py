"""The file: safetensors, with our description of the object in its metadata.

A pickle is a program, and opening one runs it. This file holds only arrays and JSON.
"""

import io
import json
import os
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from scratchml.autograd.creation import leaf
from scratchml.autograd.dtypes import BY_NUMPY
from scratchml.serialization import torch_files
from scratchml.serialization.decoding import Decoder
from scratchml.serialization.encoding import Encoder
from scratchml.serialization.limits import MAX_HEADER, Allowance, corrupt
from scratchml.serialization.writing import write_whole

FORMAT = 2


def save(obj: Any, f: Any) -> None:
    """Write tensors, checkpoints, networks or fitted estimators to a path or a binary file.

    >>> import io
    >>> from scratchml import ones
    >>> file = io.BytesIO()
    >>> save({"epoch": 3, "weights": ones(2)}, file)
    >>> load(io.BytesIO(file.getvalue()))
    {'epoch': 3, 'weights': tensor([1., 1.])}
    """
    import safetensors.numpy

    _check_file(f, "wb")
    encoder = Encoder()
    contents = json.dumps(encoder.encode_all(obj))
    metadata = {
        "scratchml.format": str(FORMAT),
        "scratchml.contents": contents,
        "scratchml.crc32": _checksum(contents, encoder.arrays),
    }
    shapes = {name: array.shape for name, array in encoder.arrays.items()}
    if len(json.dumps([metadata, shapes])) + 80 * len(shapes) > MAX_HEADER:  # 80: dtype, offsets
        raise ValueError("The lists and text in this object exceed 100 MB. Store them as arrays.")
    data = safetensors.numpy.save(encoder.arrays, metadata)
    Allowance(len(data)).spend(encoder.unfolded_bytes, "An array of text or a range")
    if hasattr(f, "write"):
        f.write(data)
    else:
        write_whole(Path(f), data)


def load(f: Any, map_location: Any = None, *, weights_only: bool | None = None) -> Any:
    """Read what `save` or `torch.save` wrote, or any safetensors file. No code in it is run.

    Tensors go to the device `map_location`, or else to the active back end. `weights_only` is
    torch's switch for refusing code, and has nothing to do here.
    """
    _check_file(f, "rb")
    data = f.read() if hasattr(f, "read") else Path(f).expanduser().read_bytes()
    if not data and hasattr(f, "tell") and f.tell():
        raise ValueError("This open file is at its end, with nothing to read. Call seek(0) first.")
    read = _reader_for(data)
    try:
        return read(data, _device_of(map_location))
    except (LookupError, TypeError, AttributeError, RecursionError, OverflowError) as error:
        raise corrupt(f"its description is not valid: {error!r}") from error


def _reader_for(data: bytes) -> Callable[[bytes, Any], Any]:
    # safetensors starts with the header's length, as any 4 bytes and 4 zeros, and then a brace.
    if b"\0\0\0\0{".startswith(data[4:9]):
        return _read
    if data.startswith(b"PK\x03\x04"):  # a zip archive
        return torch_files.read
    if data.startswith(b"\x80"):
        raise ValueError(
            "This file is a bare pickle, from pickle, joblib or a torch before 1.6, and opening it "
            "could run any code. If it is torch's, save it again with a newer torch."
        )
    raise ValueError(
        f"This file is corrupt, or is not from `save` or `torch.save`: it starts {data[:30]!r}. "
        "Check its name. If you downloaded it, check that the link leads to the file itself."
    )


def _read(data: bytes, map_location: Any) -> Any:
    arrays, metadata = _open(data)
    if not any(key.startswith("scratchml.") for key in metadata):
        if odd := {str(array.dtype) for array in arrays.values() if array.dtype not in BY_NUMPY}:
            raise ValueError(f"A tensor cannot hold this file's {min(odd)}. Save it as float32.")
        return {name: leaf(array, map_location) for name, array in arrays.items()}

    version, contents = metadata.get("scratchml.format", ""), metadata.get("scratchml.contents", "")
    if version.isdecimal() and int(version) > FORMAT:
        raise ValueError(
            f"This file has format version {version}, and this scratchml reads up to {FORMAT}. "
            "Upgrade scratchml to open it."
        )
    if version not in ("1", "2") or metadata.get("scratchml.crc32") != _checksum(contents, arrays):
        raise corrupt("its checksum does not match")
    decoder = Decoder(arrays, map_location, int(version), Allowance(len(data)))
    return decoder.decode(json.loads(contents))


def _check_file(f: Any, mode: str) -> None:
    if isinstance(f, io.TextIOBase):
        raise TypeError(f"This file is open as text. Open it with mode {mode!r}, or pass its path.")
    if isinstance(f, str | os.PathLike):
        if Path(f).expanduser().is_dir():
            raise IsADirectoryError(f"{f} is a folder. Name a file in it.")
    elif not hasattr(f, "write" if mode == "wb" else "read"):
        raise TypeError(
            f"Expected a path or an open file, not a {type(f).__name__}. "
            "Call save(thing, path) and load(path)."
        )


def _device_of(map_location: Any) -> Any:
    """Lessons also ask for the CPU with `lambda storage, _: storage`, or {"cuda:0": "cpu"}."""
    if isinstance(map_location, dict):
        return next(iter(map_location.values()), None)
    return "cpu" if callable(map_location) else map_location


def _open(data: bytes) -> tuple[dict[str, np.ndarray], dict[str, str]]:
    import safetensors.numpy

    try:
        arrays = safetensors.numpy.load(data)  # checks every size against the file's own
    except safetensors.SafetensorError as error:
        raise corrupt(error) from None
    except (KeyError, TypeError, AttributeError) as error:
        raise ValueError(
            f"This file holds a dtype that NumPy lacks ({error}). Save it again as float32."
        ) from None
    header = json.loads(data[8 : 8 + int.from_bytes(data[:8], "little")])
    return dict(sorted(arrays.items())), header.get("__metadata__") or {}


def _checksum(contents: str, arrays: dict[str, np.ndarray]) -> str:
    checksum = zlib.crc32(contents.encode())
    for name, array in sorted(arrays.items()):
        checksum = zlib.crc32(json.dumps([name, array.dtype.name, array.shape]).encode(), checksum)
        checksum = zlib.crc32(array.reshape(-1).data, checksum)
    return f"{checksum:08x}"
