"""Time scratchml beside scikit-learn and PyTorch, and print the figures as Markdown.

python -m benchmarks                    the targets and the wide sweep, and a chart
python -m benchmarks knn-12 Lasso/      workloads by name, or by part of a name
python -m benchmarks targets --ours     a whole suite (targets, sweep), without the peers
python -m benchmarks scaling            each model at a usual size and at ten times that
python -m benchmarks svc-fashion-full   a kernel SVM on all of Fashion-MNIST: several minutes
python -m benchmarks --backend cupy     the GPU beside the CPU, at larger sizes too
"""

import argparse
import shlex
import sys
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

import scratchml
from benchmarks import chart, report
from benchmarks.measure import BRISK, THOROUGH, Processes, measure
from benchmarks.report import Row
from benchmarks.specialists import specialists_for
from benchmarks.suites import select
from benchmarks.workload import NUMPY, OURS, OURS_ON_GPU, TORCH, TORCH_ON_GPU, Side, Workload

GPU_PATIENCE = 12.0  # seconds for one run on the CPU, which keeps the GPU's table to ten minutes


def parse(arguments: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks",
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("names", nargs="*", metavar="NAME", help="a suite, a workload, or part of its name")
    add("--list", action="store_true", help="print the chosen workloads and run nothing")
    add("--ours", action="store_true", help="time scratchml alone")
    add("--backend", choices=["numpy", "cupy"], default="numpy")
    add("--scale", type=float, default=1.0, help="multiply the numbers of rows, for a quick check")
    add("--chart", type=Path, metavar="FILE", help="for the targets' chart (default: speed.png)")
    options = parser.parse_args(arguments)
    options.on_gpu = options.backend == "cupy"
    if not 0 < options.scale < float("inf"):
        parser.error("--scale must be a number above 0.")
    try:
        options.workloads = select(options.names, options.on_gpu)
        if not options.list:
            scratchml.backend.module_named(options.backend)
    except (LookupError, RuntimeError) as error:
        parser.error(str(error))
    return options


def sides_for(workload: Workload, options: argparse.Namespace) -> list[Side]:
    if options.on_gpu:
        ours, peers = [OURS_ON_GPU, OURS], [workload.peer]
        peers += [TORCH_ON_GPU] * (workload.peer == TORCH)
    else:
        ours, peers = [OURS], [workload.peer, *specialists_for(workload)]
    return ours if options.ours else ours + [side for side in peers if find_spec(side.library)]


def run(options: argparse.Namespace, processes: Processes) -> list[Row]:
    workloads = [each for each in options.workloads if not (options.on_gpu and each.peer == NUMPY)]
    rows = []
    for number, workload in enumerate(workloads, start=1):
        print(f"[{number}/{len(workloads)}] {workload.name}", file=sys.stderr)
        results = measure(
            processes,
            workload.name,
            sides_for(workload, options),
            THOROUGH if workload.target and not options.on_gpu else BRISK,
            options.scale,
            GPU_PATIENCE if options.on_gpu and not options.names else None,
        )
        rows.append(Row(workload, results))
    return rows


def main(arguments: list[str]) -> int:
    options = parse(arguments)
    if options.list:
        print("\n".join(f"{each.name:48}{each.title}" for each in options.workloads))
        return 0

    with Processes() as processes:
        facts = {OURS: processes.ask(OURS, "describe")}
        rows = run(options, processes)
        for side in dict.fromkeys(side for row in rows for side in row.results if side != OURS):
            with suppress(RuntimeError):  # its failure is reported with its rows
                facts[side] = processes.ask(side, "describe")

    headlines = [row for row in rows if row.workload.target]
    if options.on_gpu:
        sections = [report.gpu_table(rows)]
    else:
        sections = [
            report.target_table(headlines, facts[OURS]["peak"]),
            report.sweep_table([row for row in rows if not row.workload.target]),
        ]
    command = shlex.join(["python", "-m", "benchmarks", *arguments])
    sections += [report.failures(rows), report.conditions(command, list(facts.values()))]
    print("\n\n".join(filter(None, sections)))

    compared = [row for row in headlines if row.ratio()]
    if compared and (options.chart or not (options.names or options.on_gpu)):
        path = options.chart or Path("speed.png")
        chart.draw(compared, facts[OURS]["machine"], path)
        print(f"Saved the chart as {path}", file=sys.stderr)
    return int(any(row.of(side).error for row in rows for side in (OURS, OURS_ON_GPU)))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
