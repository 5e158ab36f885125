"""Each lesson in sklearn/ runs as written, then with only its imports changed, and prints the same.

The lessons round what iterative solvers find, ask for a tight `tol`, and grow trees without tied
splits, because those are where the two libraries differ on purpose.
"""

import re
import shutil
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pytest

LESSONS = sorted((Path(__file__).parent / "sklearn").glob("lesson_*.py"))


def printed_by(lesson, library, capsys):
    source = re.sub(r"(?m)^from sklearn\b", f"from {library}", lesson.read_text(encoding="utf-8"))
    np.random.seed(0)
    try:
        exec(compile(source, lesson, "exec"), {"__name__": "__main__"})
    finally:
        plt.close("all")
    return capsys.readouterr().out


@pytest.mark.parametrize("lesson", LESSONS, ids=lambda path: path.stem)
def test_lesson_prints_the_same_text_with_either_library(lesson, tmp_path, monkeypatch, capsys):
    if "graphviz" in lesson.name and shutil.which("dot") is None:
        pytest.skip("needs Graphviz's dot program")
    monkeypatch.chdir(tmp_path)
    expected = printed_by(lesson, "sklearn", capsys)
    assert expected
    assert printed_by(lesson, "scratchml", capsys) == expected
