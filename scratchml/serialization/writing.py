"""Writing a file whole or not at all."""

import os
import shutil
import uuid
from pathlib import Path


def write_whole(path: Path, data: bytes) -> None:
    """Write beside the old file and then swap, so that a failure leaves the old one whole."""
    path = path.expanduser().resolve()
    if not path.parent.is_dir():
        raise FileNotFoundError(f"Cannot save into {path.parent}: create that folder first.")
    if path.exists() and not path.is_file():  # a pipe or a device must not be swapped for a file
        path.write_bytes(data)
        return
    draft = path.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        if path.exists():
            open(path, "ab").close()  # raises if it is write-protected, which a swap would ignore
        with open(draft, "xb") as file:
            if path.exists():
                shutil.copymode(path, draft)  # a private file stays private
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        os.replace(draft, path)
    except PermissionError as error:
        raise PermissionError(
            f"Cannot write {path}: it or its folder is write-protected, or another program has it "
            "open. Nothing was changed. Choose another name, or allow writing."
        ) from error
    finally:
        if draft.exists():
            draft.unlink()
