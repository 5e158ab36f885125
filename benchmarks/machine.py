"""What the figures were measured on, and the most that its matrix products can do."""

import os
import platform
import sys
import timeit
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import import_module, metadata
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.data import fashion_images
from benchmarks.workload import Side


def describe(side: Side) -> dict[str, Any]:
    """Facts about this process. It runs in the side's own, where the BLAS is as it was timed."""
    name, version = side.label.split(",")[0], import_module(side.library).__version__
    if side.library == "sklearnex":  # whose `__version__` is a placeholder
        version = metadata.version(name)
    facts: dict[str, Any] = {"version": f"{name} {version}"}
    if side.library == "scratchml":
        facts["machine"] = f"{_processor()}, {_cores()} cores, {platform.system()}"
        facts["python"] = f"Python {platform.python_version()}, NumPy {np.__version__}"
        facts["blas"] = _blas()
        facts["real images"] = fashion_images(train=False) is not None
        if side.device == "cuda":
            facts["gpu"] = _gpu()
        else:
            facts["peak"] = {dtype: _peak_rate(dtype) for dtype in ("float32", "float64")}
    return facts


@contextmanager
def limited_to_one_thread(limited: bool) -> Iterator[None]:
    if not limited:
        yield
    elif torch := sys.modules.get("torch"):
        threads = torch.get_num_threads()
        torch.set_num_threads(1)
        try:
            yield
        finally:
            torch.set_num_threads(threads)
    else:
        from threadpoolctl import threadpool_limits  # it comes with scikit-learn

        with threadpool_limits(1):
            yield


def _processor() -> str:
    with suppress(OSError):
        for line in Path("/proc/cpuinfo").read_text().splitlines():
            if line.startswith("model name"):
                return line.partition(":")[2].strip()
    return platform.processor() or platform.machine()


def _cores() -> int | None:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()


def _blas() -> str:
    with suppress(ImportError, StopIteration):
        from threadpoolctl import threadpool_info

        pool = next(pool for pool in threadpool_info() if pool["user_api"] == "blas")
        name, kernel = f"{pool['internal_api']} {pool['version']}", pool.get("architecture")
        return f"{name}, kernel: {kernel}, threads: {pool['num_threads']}"
    built_with = np.show_config("dicts")["Build Dependencies"]["blas"]
    return f"{built_with['name']} {built_with.get('version', '')}"


def _gpu() -> str:
    cupy = import_module("cupy")
    if not hasattr(cupy.cuda, "runtime"):
        return "none. A stand-in for CuPy ran on the CPU, so the GPU times mean nothing"
    card = cupy.cuda.runtime.getDeviceProperties(cupy.cuda.Device().id)["name"].decode()
    return f"{card}, CuPy {cupy.__version__}"


def _peak_rate(dtype: str, size: int = 1536) -> float:
    """Operations per second in the best of several square products."""
    A, B, out = np.ones((3, size, size), dtype)
    return 2 * size**3 / min(timeit.repeat(lambda: np.matmul(A, B, out=out), number=1, repeat=4))
