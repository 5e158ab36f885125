"""Every workload, by name."""

from benchmarks.specialists import specialists_for
from benchmarks.suites.larger import LARGER
from benchmarks.suites.real import NETWORKS, REAL, REAL_UNSEEN
from benchmarks.suites.scaling import SCALING
from benchmarks.suites.sweep_estimators import ESTIMATOR_ROWS
from benchmarks.suites.sweep_others import OTHER_ROWS
from benchmarks.suites.sweep_tensors import TENSOR_ROWS
from benchmarks.suites.sweep_workflow import WORKFLOW_ROWS
from benchmarks.suites.targets import FOREST_FASHION_FULL, SVC_FASHION_FULL, TARGETS
from benchmarks.workload import Builder, Side, Workload

SWEEP = [*ESTIMATOR_ROWS, *OTHER_ROWS, *WORKFLOW_ROWS, *TENSOR_ROWS]
GPU = [*(each for each in TARGETS if each.name != "import"), *LARGER]
SUITES = {
    "targets": TARGETS,
    "sweep": SWEEP,
    "real": REAL,
    "unseen": REAL_UNSEEN,
    "networks": NETWORKS,
    "full": [SVC_FASHION_FULL, FOREST_FASHION_FULL],
    "larger": LARGER,
    "scaling": SCALING,
}
WORKLOADS = {each.name: each for suite in SUITES.values() for each in suite}


def builder_for(name: str, side: Side) -> Builder:
    workload = WORKLOADS[name]
    return specialists_for(workload).get(side, workload.build)


def select(words: list[str], on_gpu: bool = False) -> list[Workload]:
    """The workloads that these words ask for: by suite, by name, or by its start or a part."""
    usual = GPU if on_gpu else [*TARGETS, *SWEEP]
    chosen = []
    for word in words:
        if word in SUITES:
            chosen += SUITES[word]
        elif word in WORKLOADS:
            chosen.append(WORKLOADS[word])
        else:
            among = SUITES.get(word.partition("/")[0], usual)
            starting = [each for each in among if each.name.startswith(word)]
            matches = starting or [each for each in among if word in each.name]
            if not matches:
                raise LookupError(f"No workload's name contains {word!r}. See --list.")
            chosen += matches
    return list({each.name: each for each in chosen or usual}.values())
