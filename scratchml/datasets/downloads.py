"""Where downloaded files are kept, and how one is fetched."""

import os
from pathlib import Path
from typing import Any, TypeAlias

Folder: TypeAlias = str | os.PathLike[str] | None

PATIENCE = 30  # the seconds for which a server may stay silent


def roots(root: Folder) -> list[Path]:
    """`root` if it is given, and then the cache: $SCRATCHML_DATA, or else ~/.cache/scratchml."""
    cache = os.environ.get("SCRATCHML_DATA") or "~/.cache/scratchml"
    return [Path(os.path.expanduser(each)) for each in (root, cache) if each is not None]


def downloader() -> Any:
    """Call it with (url, path, None). It shows a progress bar."""
    import pooch

    return pooch.HTTPDownloader(progressbar=True, timeout=PATIENCE)
