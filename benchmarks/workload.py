"""What a workload is. scratchml borrows its peers' names, so one description serves both sides."""

import pkgutil
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple


class Side(NamedTuple):
    """One column of a table, and one process."""

    label: str
    library: str
    device: str = "cpu"


OURS = Side("scratchml", "scratchml")
OURS_ON_GPU = Side("scratchml, GPU", "scratchml", "cuda")
SKLEARN = Side("scikit-learn", "sklearn")
TORCH = Side("PyTorch", "torch")
TORCH_ON_GPU = Side("PyTorch, GPU", "torch", "cuda")
NUMPY = Side("NumPy", "numpy")


class Setting(NamedTuple):
    """What a workload is told when it is built."""

    library: str
    device: str = "cpu"
    scale: float = 1.0

    def find(self, path: str) -> Any:
        """`find("svm.SVC")` is this library's SVC, and `find("")` the library itself."""
        return pkgutil.resolve_name(f"{self.library}.{path}".rstrip("."))

    def rows(self, count: int, least: int = 150) -> int:
        """`count`, scaled, but not shrunk to where the workload would make no sense."""
        return max(round(count * self.scale), min(count, least))


class Quality(NamedTuple):
    """How good a result is. A faster, worse fit does not count as a win."""

    name: str
    value: float
    better: int  # +1 if more is better, −1 if less is, 0 if the two sides should simply agree
    slack: float  # the relative difference that rounding, ties or chance can explain

    def worse_than(self, other: "Quality") -> bool:
        lead = self.value - other.value
        shortfall = -self.better * lead if self.better else abs(lead)
        return not shortfall <= self.slack * abs(other.value) + 1e-12  # NaN is worse


@dataclass(frozen=True)
class Task:
    """A workload, built and ready. Only `run` is timed."""

    run: Callable[[], Any]
    quality: Callable[[Any], Quality] | None = None  # of what `run` returned
    reset: Callable[[], None] = lambda: None  # called before each run
    steps: int = 1  # times are reported per step
    flops: float = 0  # in the textbook method's matrix products, where those are most of the work
    precision: str = "float64"  # of those products
    times_itself: bool = False  # `run` returns the seconds to report


Builder = Callable[[Setting], Task]


class Workload(NamedTuple):
    name: str
    title: str
    build: Builder
    peer: Side = SKLEARN
    target: float | None = None  # for the peer's time ÷ ours
