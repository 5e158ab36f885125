"""The README's picture: one bar per headline workload, with its target marked."""

from pathlib import Path

from benchmarks.report import Row

FASTER, SLOWER, INK = "#2a7ab0", "#c8553d", "#222222"


def draw(rows: list[Row], machine: str, path: Path) -> None:
    from matplotlib.figure import Figure

    ratios = [row.ratio() for row in rows]
    targets = [row.workload.target for row in rows]
    places = range(len(rows))
    figure = Figure(figsize=(9, 1.5 + 0.3 * len(rows)), layout="constrained")
    axes = figure.subplots()

    # On a log scale with bars that start at 1, twice as slow looks as long as twice as fast.
    colours = [FASTER if ratio >= 1 else SLOWER for ratio in ratios]
    axes.barh(places, [ratio - 1 for ratio in ratios], left=1, height=0.65, color=colours)
    axes.scatter(targets, places, marker="|", s=170, color=INK, zorder=3, label="target")
    for place, ratio in zip(places, ratios):
        axes.text(1, place, f" {ratio:.1f}×", va="center", transform=axes.get_yaxis_transform())
    axes.axvline(1, color=INK, linewidth=0.8)

    ticks = [0.25, 0.5, 1, 2, 5, 10, 20, 50, 100]
    axes.set_xscale("log")
    axes.set_xticks(ticks, [f"{tick:g}×" for tick in ticks])
    axes.minorticks_off()
    axes.set_xlim(0.85 * min(1, *ratios, *targets), 1.05 * max(1, *ratios, *targets))
    axes.set_xlabel(f"scikit-learn's or PyTorch's time ÷ scratchml's\n{machine}")
    axes.set_yticks(places, [row.workload.title for row in rows])
    axes.set_ylim(len(rows) - 0.4, -0.6)
    axes.tick_params(axis="y", length=0)
    axes.spines[["top", "right", "left"]].set_visible(False)
    figure.legend(loc="outside upper right", frameon=False)
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path, dpi=130)
