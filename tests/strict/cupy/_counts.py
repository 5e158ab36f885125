"""What the stand-in counts: waits for the device, transfers, and launches."""

import os
import sys
from dataclasses import dataclass, field

HERE = os.path.dirname(__file__)  # which the path of cupyx begins with too


class Trap(AssertionError):
    """Real CuPy would have carried on here, with a different answer from NumPy's."""


@dataclass
class Counts:
    syncs: list = field(default_factory=list)  # the calling line of each wait
    uploads: list = field(default_factory=list)  # (calling line, bytes)
    downloads: list = field(default_factory=list)
    launches: int = 0  # an estimate: good for regressions, useless as a timing


watchers = []
fusing = []  # not empty while the body of a fused function runs


def caller():
    frame = sys._getframe(1)
    while frame.f_code.co_filename.startswith(HERE) or frame.f_code.co_filename.endswith(
        os.path.join("scratchml", "backend.py")
    ):
        frame = frame.f_back
    return f"{os.path.basename(frame.f_code.co_filename)}:{frame.f_lineno}"


def sync(times=1):
    if fusing and times:
        raise TypeError("A fused function cannot read a value, or branch on one.")
    for counts in watchers:
        counts.syncs += [caller()] * times


def upload(n_bytes):
    for counts in watchers:
        counts.uploads.append((caller(), n_bytes))


def download(n_bytes):
    sync()
    for counts in watchers:
        counts.downloads.append((caller(), n_bytes))


def launch(times=1):
    if not fusing:
        for counts in watchers:
            counts.launches += times
