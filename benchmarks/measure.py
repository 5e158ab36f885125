"""Measuring fairly.

Each side lives in its own process, because thread pools that share one slow each other down.
After a warm-up the sides take turns, so that a busy moment on the machine hits them alike, and
each reports its median turn. A peer that uses several cores also takes turns on one thread, and
keeps the better time.
"""

import multiprocessing
import os
import statistics
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

from benchmarks.worker import FirstRun, serve
from benchmarks.workload import NUMPY, OURS, Side

LONG_RUN = 1.0  # seconds, beyond which a warm-up is as good as any run and counts as one


class Effort(NamedTuple):
    rounds: int
    turn: float  # a quick call is repeated for this many seconds
    budget: float  # a side stops taking turns once they add up to this many seconds


THOROUGH = Effort(rounds=5, turn=0.05, budget=3.0)
BRISK = Effort(rounds=3, turn=0.01, budget=0.25)


@dataclass
class Result:
    """One side's figures for one workload, or the reason why there are none."""

    first: FirstRun | None = None
    turns: dict[bool, list[float]] = field(default_factory=dict)  # on one thread?: seconds
    error: str | None = None
    stopped_after: float | None = None

    @property
    def seconds(self) -> float | None:
        """Per step, on the better number of threads."""
        medians = [statistics.median(times) for times in self.turns.values() if times]
        return min(medians) / self.first.steps if medians and not self.error else None


class Processes:
    """The sides' processes, each started when first needed and ended with the `with` block."""

    def __init__(self) -> None:
        self._running: dict[Side, tuple[Any, Any]] = {}
        # These pin OpenBLAS to an older processor's kernels, which about halves NumPy's speed.
        os.environ.pop("OPENBLAS_CORETYPE", None)
        os.environ.pop("OPENBLAS_L2_SIZE", None)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        for side in list(self._running):
            self.end(side)

    def ask(self, side: Side, *request: Any, patience: float | None = None) -> Any:
        """Call a method of this side's `Worker`."""
        connection = (self._running.get(side) or self._start(side))[1]
        try:
            connection.send(request)
            answer = connection.recv() if connection.poll(patience) else TimeoutError()
        except (EOFError, ConnectionError):
            self.end(side)
            raise RuntimeError("its process died, perhaps for lack of memory") from None
        if isinstance(answer, TimeoutError):
            self.end(side)
        if isinstance(answer, Exception):
            raise answer
        return answer

    def end(self, side: Side) -> None:
        process, connection = self._running.pop(side)
        process.kill()
        process.join()
        connection.close()

    def _start(self, side: Side) -> tuple[Any, Any]:
        context = multiprocessing.get_context("spawn")
        our_end, its_end = context.Pipe()
        process = context.Process(target=serve, args=(side, its_end))
        process.start()
        its_end.close()
        self._running[side] = process, our_end
        return process, our_end


def measure(
    processes: Processes,
    name: str,
    sides: list[Side],
    effort: Effort,
    scale: float = 1.0,
    patience: float | None = None,
) -> dict[Side, Result]:
    """Run a workload on each side. A side on the CPU is stopped if one run outlasts `patience`."""
    results = {side: Result() for side in sides}
    limits = {side: patience if side.device == "cpu" else None for side in sides}
    for side, result in results.items():
        with _noting_failure(result, patience):
            processes.ask(side, "prepare", name, scale)
            result.first = processes.ask(side, "first_run", patience=limits[side])
            result.turns = _plan_turns(side, result.first)

    for _ in range(effort.rounds):
        for side, result in results.items():
            for one_thread, times in result.turns.items():
                if _deserves_a_turn(times, result, effort):
                    with _noting_failure(result, patience):
                        request = "turn", one_thread, effort.turn
                        times.append(processes.ask(side, *request, patience=limits[side]))
    return results


def _plan_turns(side: Side, first: FirstRun) -> dict[bool, list[float]]:
    if side.device != "cpu":  # its first run also compiled kernels, so it never counts
        return {False: []}
    turns = {False: [first.seconds] if first.seconds > LONG_RUN else []}
    used_one_core = first.seconds > 0.1 and first.cores_used < 1.1
    if side not in (OURS, NUMPY) and not used_one_core:
        turns[True] = []
    return turns


def _deserves_a_turn(times: list[float], result: Result, effort: Effort) -> bool:
    """Not once the budget is spent, or the other number of threads has clearly won."""
    if result.error or result.stopped_after:
        return False
    if not times:
        return True
    best = min(min(each) for each in result.turns.values() if each)
    return sum(times) < effort.budget and min(times) < 1.5 * best


@contextmanager
def _noting_failure(result: Result, patience: float | None) -> Iterator[None]:
    try:
        yield
    except TimeoutError:
        result.stopped_after = patience
    except RuntimeError as error:
        result.error = str(error)
