"""The results as Markdown."""

import math
import statistics
from typing import Any, NamedTuple

from benchmarks.measure import Result
from benchmarks.workload import OURS, OURS_ON_GPU, TORCH_ON_GPU, Side, Workload

NOTHING = "–"


class Row(NamedTuple):
    workload: Workload
    results: dict[Side, Result]

    def of(self, side: Side) -> Result:
        return self.results.get(side, Result())

    def ratio(self, ours: Side = OURS, peer: Side | None = None) -> float | None:
        """The peer's time ÷ ours."""
        our_time, its_time = self.of(ours).seconds, self.of(peer or self.workload.peer).seconds
        return its_time / our_time if our_time and its_time else None

    def fits_worse(self) -> bool:
        ours, peer = self.of(OURS).first, self.of(self.workload.peer).first
        return bool(ours and peer and ours.quality and ours.quality.worse_than(peer.quality))

    def needs_more_memory(self) -> bool:
        """Over 1.5 times the peer's, by more than the few megabytes that any block takes."""
        ours, peer = self.of(OURS).first, self.of(self.workload.peer).first
        return bool(ours and peer and ours.memory and ours.memory > 1.5 * peer.memory + 16e6)

    def is_a_wait(self) -> bool:
        """Whether either side takes over 50 ms. Below that, nobody waits."""
        sides = OURS, self.workload.peer
        return bool(self.ratio()) and max(self.of(side).seconds for side in sides) > 0.05

    def meets_target(self) -> bool:
        return (self.ratio() or 0) >= (self.workload.target or 1) and not self.fits_worse()


def target_table(rows: list[Row], peak: dict[str, float]) -> str:
    cells = [
        {
            "Name": row.workload.name,
            "Workload": row.workload.title,
            **_times(row),
            "Target": f"{row.workload.target:g}x" + _verdict(row),
            **_memory_and_quality(row),
            "Share of peak": _share_of_peak(row.of(OURS), peak),
            "Specialists": _specialists(row),
        }
        for row in rows
    ]
    met = sum(row.meets_target() for row in rows)
    compared = sum(row.ratio() is not None for row in rows)
    notes = [f"{met} of {compared} met."] if compared else []
    if peaks := [
        first.process_peak for row in rows if (first := row.of(OURS).first) and first.memory
    ]:
        notes.append(f"Our process, with its data, peaked at {max(peaks) / 1e9:.2f} GB.")
    if any(row.of(OURS).first and row.of(OURS).first.flops for row in rows):
        notes.append(
            "The share of the peak rate counts the textbook method's products, so a method that "
            "skips some, or uses a narrower type, can pass 100%."
        )
    return section("Targets", " ".join(notes), cells)


def real_table(rows: list[Row]) -> str:
    """A line for each model, and a column for each table."""
    models: dict[str, dict[str, str]] = {}
    for row in rows:
        name = row.workload.name.split("/")[1]
        cell = f"{_times_as(row.ratio())} in {_time(row.of(OURS))}"
        cell = cell if row.is_a_wait() else f"({cell})"
        if row.fits_worse():
            cell += f" **worse**: {_qualities(row, OURS, row.workload.peer)}"
        empty = {"Model": name} | {each.workload.title: NOTHING for each in rows}
        models.setdefault(name, empty)[row.workload.title] = cell
    ratios = [row.ratio() for row in rows if row.is_a_wait()]
    summary = ratios and (
        f"In the {len(ratios)} cases where either side takes over 50 ms, the geometric mean is "
        f"{_times_as(statistics.geometric_mean(ratios))}, and {sum(r < 1 for r in ratios)} are "
        "under 1x. The other cases are in brackets. Each cell gives the ratio and our time."
    )
    return section("Real tables", summary or "", list(models.values()))


def sweep_table(rows: list[Row]) -> str:
    rows = sorted(rows, key=lambda row: row.ratio() or math.inf)
    cells = [
        {
            "Name": row.workload.name,
            "Data": row.workload.title,
            **_times(row),
            **_memory_and_quality(row),
        }
        for row in rows
    ]
    ratios = [ratio for row in rows if (ratio := row.ratio())]
    summary = ratios and (
        f"Faster in {sum(ratio > 1 for ratio in ratios)} of {len(ratios)}, "
        f"with a median ratio of {_times_as(ratios[len(ratios) // 2])}. The worst come first."
    )
    return section("Wide sweep", summary or "", cells)


def gpu_table(rows: list[Row]) -> str:
    cells = [
        {
            "Name": row.workload.name,
            "Workload": row.workload.title,
            "GPU": _time(row.of(OURS_ON_GPU)),
            "Our CPU path": _time_against_gpu(row, OURS),
            "Peer, CPU": _time_against_gpu(row, row.workload.peer),
            "PyTorch, GPU": _time_against_gpu(row, TORCH_ON_GPU),
            "Quality (GPU / CPU / peer)": _qualities(row, OURS_ON_GPU, OURS, row.workload.peer),
        }
        for row in rows
    ]
    note = (
        "In brackets: that time ÷ our GPU's. Estimators are given NumPy arrays, so their times "
        "include the upload. The networks' data is already on the device. Neither side uses TF32."
    )
    return section("On the GPU", note, cells)


def failures(rows: list[Row]) -> str:
    lines = [
        f"- {row.workload.name}, {side.label}: {result.error.splitlines()[0]}"
        for row in rows
        for side, result in row.results.items()
        if result.error
    ]
    return "## Failures\n\n" + "\n".join(lines) if lines else ""


def conditions(command: str, descriptions: list[dict[str, Any]]) -> str:
    facts = {key: value for description in descriptions for key, value in description.items()}
    versions = dict.fromkeys([*facts["python"].split(", "), *(d["version"] for d in descriptions)])
    lines = [
        f"Command: `{command}`",
        f"Machine: {facts['machine']}",
        f"Versions: {', '.join(versions)}",
        f"BLAS: {facts['blas']}",
    ]
    if "peak" in facts:
        rates = [f"{rate / 1e9:.0f} GFLOP/s in {dtype}" for dtype, rate in facts["peak"].items()]
        lines.append(f"Peak rate of NumPy's matrix product: {', '.join(rates)}")
    if "gpu" in facts:
        lines.append(f"GPU: {facts['gpu']}")
    images = "Fashion-MNIST" if facts["real images"] else "generated, as Fashion-MNIST is absent"
    lines.append(f"Images: {images}")
    lines.append(
        "Ratio: the peer's time ÷ ours. Memory: the peak that one call adds to its process"
    )
    return "## Conditions\n\n" + "\n".join(f"- {line}" for line in lines)


# ---- Cells


def _times(row: Row) -> dict[str, str]:
    return {
        "Ours": _time(row.of(OURS)),
        "Peer": _time(row.of(row.workload.peer)),
        "Ratio": _times_as(row.ratio()),
    }


def _memory_and_quality(row: Row) -> dict[str, str]:
    sides = OURS, row.workload.peer
    memory = " / ".join(megabytes(row.of(side)) for side in sides)
    return {
        "MB (ours / peer)": memory + " **more**" * row.needs_more_memory(),
        "Quality (ours / peer)": _qualities(row, *sides) + " **worse**" * row.fits_worse(),
    }


def _verdict(row: Row) -> str:
    return "" if row.ratio() is None else " met" if row.meets_target() else " **missed**"


def _qualities(row: Row, *sides: Side) -> str:
    found = [first and first.quality for first in (row.of(side).first for side in sides)]
    if not any(found):
        return NOTHING
    values = " / ".join(f"{each.value:.6g}" if each else NOTHING for each in found)
    return f"{next(filter(None, found)).name} {values}"


def _share_of_peak(result: Result, peak: dict[str, float]) -> str:
    if not (result.seconds and result.first.flops):
        return NOTHING
    rate = result.first.flops / (result.seconds * result.first.steps)
    return f"{rate / peak[result.first.precision]:.0%} of {result.first.precision}"


def _specialists(row: Row) -> str:
    others = [side for side in row.results if side not in (OURS, row.workload.peer)]
    others.sort(key=lambda side: row.of(side).seconds or math.inf)
    cells = [f"{side.label}: {_time(row.of(side))} ({_qualities(row, side)})" for side in others]
    return "; ".join(cells) or NOTHING


def _time_against_gpu(row: Row, side: Side) -> str:
    ratio = row.ratio(OURS_ON_GPU, side)
    return _time(row.of(side)) + (f" ({_times_as(ratio)})" if ratio else "")


def _time(result: Result) -> str:
    if result.seconds:
        return duration(result.seconds)
    if result.stopped_after:
        return f"over {result.stopped_after:g} s"
    return "failed" if result.error else NOTHING


def duration(seconds: float) -> str:
    """Three digits, in the unit that suits them."""
    for unit, size in (("µs", 1e-6), ("ms", 1e-3)):
        if seconds < 999.5 * size:
            return f"{seconds / size:.3g} {unit}"
    return f"{seconds:.3g} s" if seconds < 100 else f"{seconds:.0f} s"


def megabytes(result: Result) -> str:
    known = result.first and result.first.memory is not None
    return f"{result.first.memory / 1e6:.0f}" if known else NOTHING


def _times_as(ratio: float | None) -> str:
    return NOTHING if ratio is None else f"{ratio:.2f}x" if ratio < 10 else f"{ratio:.1f}x"


def section(title: str, summary: str, cells: list[dict[str, str]]) -> str:
    """A heading and a table, without the columns that have nothing in them."""
    if not cells:
        return ""
    columns = [name for name in cells[0] if any(row[name] != NOTHING for row in cells)]
    lines = [columns, ["---"] * len(columns), *([row[name] for name in columns] for row in cells)]
    table = "\n".join(f"| {' | '.join(line)} |" for line in lines)
    return "\n\n".join(filter(None, [f"## {title}", summary, table]))
