"""The table of how time and memory grow when the rows are multiplied by ten."""

from benchmarks.measure import Result
from benchmarks.report import NOTHING, Row, duration, megabytes, section
from benchmarks.suites.scaling import CLAIMS, COSTS, GROWTH, Claim
from benchmarks.workload import OURS

SLACK = 1.5  # the usual size may fit in a cache that the large one does not
MEMORY_FLOOR = 4e6  # bytes. Less than this is lost in the allocator's own noise.


def growth_table(pairs: list[tuple[Row, Row]], scale: float) -> str:
    claims = {claim.workload.name: claim for claim in CLAIMS}
    cells = [
        _cells(claims[usual.workload.name], usual.of(OURS), large.of(OURS), scale)
        for usual, large in pairs
        if usual.of(OURS).seconds and large.of(OURS).seconds
    ]
    note = (
        f"Each model at n rows and at {GROWTH}n. A growth of more than {SLACK} times what its "
        "stated cost predicts is marked, which leaves room for the processor's caches."
    )
    return section("Scaling", note, cells)


def _cells(claim: Claim, usual: Result, large: Result, scale: float) -> dict[str, str]:
    rows = max(2, round(claim.rows * scale))
    memory_growth = NOTHING
    if usual.first.memory is not None:
        ratio = max(large.first.memory, MEMORY_FLOOR) / max(usual.first.memory, MEMORY_FLOOR)
        memory_growth = judge_growth(ratio, claim.memory, rows)
    return {
        "Model": claim.name,
        "n": f"{rows:,}",
        "Time": f"{duration(usual.seconds)} → {duration(large.seconds)}",
        "Growth in time": judge_growth(large.seconds / usual.seconds, claim.time, rows),
        "Peak MB": f"{megabytes(usual)} → {megabytes(large)}",
        "Growth in memory": memory_growth,
    }


def judge_growth(measured: float, cost: str, rows: int) -> str:
    predicted = COSTS[cost](GROWTH * rows) / COSTS[cost](rows)
    verdict = " **exceeded**" if measured > SLACK * predicted else ""
    return f"{measured:.1f}x; O({cost}) gives {predicted:.0f}x{verdict}"
