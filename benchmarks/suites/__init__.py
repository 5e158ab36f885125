"""Every workload, by name."""

from benchmarks.specialists import specialists_for
from benchmarks.suites.larger import LARGER
from benchmarks.suites.scaling import SCALING
from benchmarks.suites.sweep_estimators import ESTIMATOR_ROWS
from benchmarks.suites.sweep_tensors import TENSOR_ROWS
from benchmarks.suites.sweep_workflow import WORKFLOW_ROWS
from benchmarks.suites.targets import SVC_FASHION_FULL, TARGETS
from benchmarks.workload import Builder, Side, Workload

SWEEP = [*ESTIMATOR_ROWS, *WORKFLOW_ROWS, *TENSOR_ROWS]
GPU = [*(each for each in TARGETS if each.name != "import"), *LARGER]
WORKLOADS = {each.name: each for each in [*TARGETS, SVC_FASHION_FULL, *SWEEP, *LARGER, *SCALING]}


def builder_for(name: str, side: Side) -> Builder:
    workload = WORKLOADS[name]
    return specialists_for(workload).get(side, workload.build)


def select(words: list[str], on_gpu: bool = False) -> list[Workload]:
    """The workloads that these words ask for: by suite, by name, or by its start or a part."""
    usual = GPU if on_gpu else [*TARGETS, *SWEEP]
    suites = {"targets": TARGETS, "sweep": SWEEP, "larger": LARGER, "scaling": SCALING}
    chosen = []
    for word in words:
        if word in suites:
            chosen += suites[word]
        elif word in WORKLOADS:
            chosen.append(WORKLOADS[word])
        else:
            among = SCALING if word.startswith("scaling/") else usual
            starting = [each for each in among if each.name.startswith(word)]
            matches = starting or [each for each in among if word in each.name]
            if not matches:
                raise LookupError(f"No workload's name contains {word!r}. See --list.")
            chosen += matches
    return list({each.name: each for each in chosen or usual}.values())
