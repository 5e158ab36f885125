"""The rules of a fair comparison, checked with made-up times."""

import os

import pytest

from benchmarks import chart, report
from benchmarks.__main__ import main
from benchmarks.growth import judge_growth
from benchmarks.measure import THOROUGH, Processes, measure
from benchmarks.suites import WORKLOADS
from benchmarks.worker import FirstRun
from benchmarks.workload import OURS, SKLEARN, Quality

PEAK = {"float64": 1e9}


class Scripted:
    """Stands in for the processes. Each side has its seconds on all threads and on one."""

    def __init__(self, ours, peer, accuracy=0.9, warm_up=3.0, cores=2.0):
        self.seconds = {OURS: ours, SKLEARN: peer}
        self.accuracy = {OURS: accuracy, SKLEARN: 0.9}
        self.warm_up, self.cores, self.turns = warm_up, cores, []

    def ask(self, side, method, *arguments, patience=None):
        seconds = self.seconds[side]
        if isinstance(seconds, Exception):
            raise seconds
        if method == "first_run":
            quality = Quality("accuracy", self.accuracy[side], +1, 0.01)
            return FirstRun(self.warm_up * seconds[0], self.cores, 2e6, quality, 1, 5e6, "float64")
        if method == "turn":
            self.turns.append((side, arguments[0]))
            if patience and seconds[arguments[0]] > patience:
                raise TimeoutError
            return seconds[arguments[0]]
        return None

    def row(self, name="knn-12", patience=None):
        results = measure(self, name, [OURS, SKLEARN], THOROUGH, patience=patience)
        return report.Row(WORKLOADS[name], results)


@pytest.mark.parametrize("peer", [(0.1, 0.3), (0.3, 0.1)])
def test_the_peer_keeps_its_better_number_of_threads_and_the_warm_up_is_dropped(peer):
    row = Scripted(ours=(0.01, 0.001), peer=peer).row()
    assert (row.of(OURS).seconds, row.of(SKLEARN).seconds) == (0.01, 0.1)


def test_the_sides_take_turns():
    processes = Scripted(ours=(0.01, 0.01), peer=(0.1, 0.1))
    processes.row()
    assert processes.turns == [(OURS, False), (SKLEARN, False), (SKLEARN, True)] * THOROUGH.rounds


def test_a_slow_peer_that_used_one_core_runs_once():
    processes = Scripted(ours=(0.01, 0.01), peer=(300, 300), warm_up=1, cores=1)
    assert processes.row().of(SKLEARN).seconds == 300
    assert all(side == OURS for side, _ in processes.turns)


@pytest.mark.parametrize(
    ("seconds", "accuracy", "verdict"),
    [
        (0.01, 0.9, "met"),
        (0.02, 0.9, "**missed**"),
        (0.01, 0.8, "**missed**"),
        (0.01, float("nan"), "**missed**"),
    ],
)
def test_a_target_needs_both_the_speed_and_the_fit(seconds, accuracy, verdict):
    row = Scripted((seconds, seconds), (0.1, 0.1), accuracy).row()
    assert f"| 8x {verdict} | 2 / 2 |" in report.target_table([row], PEAK)


def test_the_share_of_the_peak_rate_is_operations_over_time():
    assert "50% of float64" in report.target_table([Scripted((0.01,), (0.1, 0.1)).row()], PEAK)


def test_the_sweep_puts_the_losses_first():
    win, loss = Scripted((0.01,), (0.1, 0.1)), Scripted((0.2,), (0.1, 0.1))
    table = report.sweep_table([win.row("Ridge/fit-small"), loss.row("Lasso/fit-small")])
    assert "Faster in 1 of 2" in table
    assert table.index("Lasso") < table.index("Ridge")


@pytest.mark.parametrize(
    ("outcome", "cell"), [(RuntimeError("ValueError: no"), "failed"), (TimeoutError(), "over 12 s")]
)
def test_a_side_that_does_not_finish_is_shown_and_gives_no_ratio(outcome, cell):
    row = Scripted((0.01,), outcome).row(patience=12)
    assert row.ratio() is None
    assert f"| 10 ms | {cell} |" in report.target_table([row], PEAK)


def test_a_peer_that_is_too_slow_on_one_thread_keeps_its_time_on_all():
    assert Scripted((0.01,), (0.1, 99)).row(patience=12).of(SKLEARN).seconds == 0.1


def test_growth_beyond_the_stated_cost_is_marked():
    assert "exceeded" in judge_growth(90, "n", 1000)
    assert judge_growth(90, "n²", 1000) == "90.0x; O(n²) gives 100x"


def test_the_chart_is_written(tmp_path):
    rows = [Scripted((seconds,), (0.1, 0.1)).row() for seconds in (0.01, 0.2)]
    chart.draw(rows, "a machine", tmp_path / "images" / "speed.png")
    assert (tmp_path / "images" / "speed.png").read_bytes().startswith(b"\x89PNG")


def test_the_children_do_not_inherit_a_pinned_blas_kernel(monkeypatch):
    monkeypatch.setenv("OPENBLAS_CORETYPE", "Haswell")
    monkeypatch.setenv("OPENBLAS_L2_SIZE", "256")
    with Processes():
        assert not {"OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"} & set(os.environ)


def test_the_command_prints_a_table_and_its_conditions(capsys, monkeypatch, request):
    monkeypatch.setattr(os, "environ", os.environ.copy())
    on_cpu = request.config.getoption("--backend") == "numpy"
    assert main(["wine-knn", *([] if on_cpu else ["--backend", "cupy", "--ours"])]) == 0
    printed = capsys.readouterr().out
    assert "accuracy 0.977778 / 0.977778" in printed
    assert "- BLAS: " in printed
    assert ("scikit-learn 1." if on_cpu else "- GPU: ") in printed
