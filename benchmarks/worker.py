"""One side's process: it builds the workload that it is told to, and times its calls."""

import ctypes
import gc
import statistics
import time
import warnings
from contextlib import suppress
from importlib import import_module
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks import machine
from benchmarks.suites import builder_for
from benchmarks.workload import TORCH_ON_GPU, Quality, Setting, Side

REHEARSAL_SCALE = 0.002


class FirstRun(NamedTuple):
    seconds: float
    cores_used: float
    memory: int | None  # the most bytes that it added to the process
    quality: Quality | None
    steps: int
    flops: float
    precision: str
    process_peak: int = 0


def serve(side: Side, connection: Connection) -> None:
    """Answer requests for `Worker`'s methods until the other end hangs up."""
    warnings.simplefilter("ignore")  # a fit that stops short shows in its quality
    worker = Worker(side)
    with suppress(EOFError, ConnectionError, KeyboardInterrupt):
        while True:
            method, *arguments = connection.recv()
            try:
                answer = getattr(worker, method)(*arguments)
            except Exception as error:
                answer = RuntimeError(f"{type(error).__name__}: {error}")
            _let_threads_fall_asleep()
            connection.send(answer)


class Worker:
    def __init__(self, side: Side) -> None:
        self.side = side

    def prepare(self, name: str, scale: float) -> None:
        """Rehearse on a little data, which pays for imports and thread pools, then build."""
        if self.side.library == "scratchml":
            import_module("scratchml").set_backend(
                "cupy" if self.side.device == "cuda" else "numpy"
            )
        if self.side == TORCH_ON_GPU:  # it convolves in TF32 by default, and CuPy never does
            import_module("torch").backends.cudnn.allow_tf32 = False
        build = builder_for(name, self.side)
        self.task = build(Setting(self.side.library, self.side.device, REHEARSAL_SCALE))
        self._timed_run()
        self.task = build(Setting(self.side.library, self.side.device, scale))

    def first_run(self) -> FirstRun:
        """The warm-up at full size, which also shows the peak memory and the quality."""
        task = self.task
        baseline = _restart_peak_memory()
        cpu_before, wall_before = time.process_time(), time.perf_counter()
        seconds, result = self._timed_run()
        cores_used = (time.process_time() - cpu_before) / (time.perf_counter() - wall_before)
        peak = 0 if baseline is None else _memory("VmHWM")
        memory = None if baseline is None else max(0, peak - baseline)
        quality = task.quality(result) if task.quality else None
        return FirstRun(
            seconds, cores_used, memory, quality, task.steps, task.flops, task.precision, peak
        )

    def turn(self, one_thread: bool, at_least: float) -> float:
        """The median time of as many runs as it takes to fill `at_least` seconds."""
        with machine.limited_to_one_thread(one_thread):
            deadline = time.perf_counter() + at_least
            times = [self._timed_run()[0]]
            while time.perf_counter() < deadline:
                times.append(self._timed_run()[0])
        return statistics.median(times)

    def describe(self) -> dict[str, Any]:
        return machine.describe(self.side)

    def _timed_run(self) -> tuple[float, Any]:
        self.task.reset()
        self._synchronize()
        start = time.perf_counter()
        result = self.task.run()
        self._synchronize()
        seconds = time.perf_counter() - start
        return result if self.task.times_itself else seconds, result

    def _synchronize(self) -> None:
        if self.side.device == "cuda":
            import_module(f"{self.side.library}.cuda").synchronize()


def _let_threads_fall_asleep() -> None:
    """Idle BLAS threads spin for a while, and would take cores from the side that runs next."""
    for _ in range(100):
        before = time.process_time()
        time.sleep(0.005)
        if time.process_time() - before < 0.001:
            return


def _restart_peak_memory() -> int | None:
    """The bytes in use, from which Linux now counts the peak afresh. None on other systems."""
    gc.collect(1)
    try:
        ctypes.CDLL("libc.so.6").malloc_trim(0)  # or freed memory would be reused unseen
        Path("/proc/self/clear_refs").write_text("5")
    except OSError:
        return None
    return _memory("VmRSS")


def _memory(field: str) -> int:
    lines = Path("/proc/self/status").read_text().splitlines()
    return 1024 * int(next(line for line in lines if line.startswith(field)).split()[1])
