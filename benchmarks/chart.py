"""The README's picture: a line for each model, and on it a dot for each real table."""

from pathlib import Path

from benchmarks.report import Row

FASTER, SLOWER, INK = "#0072B2", "#D55E00", "#222222"


def draw(rows: list[Row], machine: str, path: Path) -> None:
    from matplotlib.figure import Figure

    lines: dict[str, list[float]] = {}
    for workload, ratio in ((row.workload, row.ratio()) for row in rows):
        name = workload.title if workload.target else workload.name.split("/")[1]
        lines.setdefault(name, []).append(ratio)
    figure = Figure(figsize=(9, 1.2 + 0.25 * len(lines)), layout="constrained")
    axes = figure.subplots()
    for place, ratios in enumerate(lines.values()):
        axes.plot([min(ratios), max(ratios)], [place] * 2, color="0.75", zorder=1)
        for ratio in ratios:
            colour, marker = (FASTER, "o") if ratio >= 1 else (SLOWER, "X")
            axes.scatter(ratio, place, color=colour, marker=marker, zorder=2)
    axes.axvline(1, color=INK, linewidth=0.8)

    ticks = [0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 50, 100, 200]
    axes.set_xscale("log")
    axes.set_xticks(ticks, [f"{tick:g}×" for tick in ticks])
    axes.minorticks_off()
    every = [1, *(ratio for ratios in lines.values() for ratio in ratios)]
    axes.set_xlim(0.8 * min(every), 1.2 * max(every))
    axes.set_xlabel(f"scikit-learn's or PyTorch's time ÷ scratchml's\n{machine}")
    axes.set_yticks(range(len(lines)), list(lines))
    axes.set_ylim(len(lines) - 0.4, -0.6)
    axes.grid(color="0.92")
    axes.set_axisbelow(True)
    axes.tick_params(axis="y", length=0)
    axes.spines[["top", "right", "left"]].set_visible(False)
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path, dpi=130)
