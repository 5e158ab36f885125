"""The lessons in examples/ all run, and show what they claim."""

import re
import runpy
from pathlib import Path

import pytest

from scratchml import datasets

ROOT = Path(__file__).parents[1]
LESSONS = sorted((ROOT / "examples").glob("[0-9]*.py"))

# What each lesson's text says that its run will show.
CLAIMS = {
    "01": r"predicts smelt.*predicts bream",
    "02": r"follows the noise +R² train 0\.9\d, test -",
    "03": r"diverged.*lower learning_rate",
    "04": r"1797: training accuracy 0\.90.*16: training accuracy 0\.9[78]",
    "05": r"test accuracy 0\.9",
    "06": r"test accuracy 0\.9[5-9]",
    "07": r"flavanoids <= 1\.58\? no",
    "08": r"\d\d of the 178 wines",
    "09": r"best gamma 0\.01.*test accuracy 0\.9",
    "10": r"by hand: +(∂w = \S+ ∂b = \S+)\nautograd: \1",
    "11": r"Unscaled inputs.*Dead units.*test accuracy 0\.9.*No findings",
    "12": r"uses the 8 × 8 digits.*test accuracy 0\.9",
    "13": r"uses the 8 × 8 digits.*test accuracy 0\.9",
    "14": r"numpy: accuracy 0\.9",
}


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize("lesson", LESSONS, ids=lambda path: path.stem)
def test_a_lesson_runs_offline_and_shows_what_it_claims(lesson, figures, capsys, monkeypatch):
    def absent(*_, **__):
        raise FileNotFoundError

    monkeypatch.setattr(datasets, "FashionMNIST", absent)
    monkeypatch.setattr(figures, "show", lambda: figures.gcf().canvas.draw())
    monkeypatch.syspath_prepend(lesson.parent)
    runpy.run_path(str(lesson), run_name="__main__")
    assert re.search(CLAIMS[lesson.name[:2]], capsys.readouterr().out, re.DOTALL)
    assert figures.get_fignums() and "Read next" in lesson.read_text(encoding="utf-8")
