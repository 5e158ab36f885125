"""The lessons in examples/ run offline, and show what they claim."""

import importlib
import re
import runpy
from pathlib import Path

import pytest

from scratchml import datasets

ROOT = Path(__file__).parents[1]
LESSONS = sorted((ROOT / "examples").glob("[0-9]*.py"))
each_lesson = pytest.mark.parametrize("lesson", LESSONS, ids=lambda path: path.stem)

# What each lesson's text says that its run will show: first the numbers worked out on paper.
CLAIMS = {
    "01": r"distance 130\.4.*predicts smelt.*predicts bream",
    "02": r"w = 1\.40.*w = 1\.00.*overfits +R2 train 0\.9\d, test -",
    "03": r"loss 17\.000.*w = 1\.300, b = 0\.800.*diverged.*lower learning_rate",
    "04": r"-13.*-57.*-35.*1797: training accuracy 0\.89.*32: training accuracy 0\.9[67]",
    "05": r"2\.773, gradient -3\.000, Hessian 3\.500.*test accuracy 0\.9\d+ after \d steps",
    "06": r"0\.665 0\.245 0\.09.*loss 1\.408.*300: test accuracy 0\.9[5-9]",
    "07": r"impurity 0\.667.*gain 0\.333.*flavanoids <= 1\.58\? no",
    "08": r"\(0, 2\) +alpha \[0\.25 0\. +0\.25 0\. +\].*w = \[1\. 1\.\], b = -3\.00",
    "09": r"\[0 1\]: accuracy 0\.0.*best gamma 0\.01.*test accuracy 0\.9",
    "10": r"cut at 3\.5, predicts 20\.0.*tree: test accuracy 0\.86.*41: test accuracy 0\.8[89]",
    "11": r"cut at 2\.5, F = \[ 5\.5  5\.5 10\.5 10\.5\]",
    "12": r"centres \[1\. 6\.\].*inertia 298.*unlucky start: inertia 9\d\d.*\+\+: inertia 298",
    "13": r"r \[0\.982 0\.881.*KMeans: adjusted Rand index 0\.2.*index 0\.7",
    "14": r"scaled \[-1\.41.*came: validation error 1\d\d.*cleaned: validation error 4\d\n",
    "15": r"-1\.2449.*dw = -0\.8777, db = -0\.2926",
    "16": r"gradient 18000.*gradient 0\n.*Unscaled inputs.*Dead units.*accuracy 0\.9.*No findings",
    "17": r"weights \[0\.9 0\.9\].*uses the 8 x 8 digits.*test accuracy 0\.9",
    "18": r"\[\[0\.0, 10\.0, 0\.0\].*uses the 8 x 8 digits.*test accuracy 0\.9",
    "19": r"h = 0\.762.*h = 0\.363.*RNN: [^\n]*e-0[5-9], last loss 0\.[67].*last loss 0\.[0-3]",
    "20": r"\[0\.787 0\.107 0\.107\].*d = 1024: the largest of ten weights is 0\.3",
    "21": r"65 characters.*step by step: 4\..*loss 3\.",
    "22": r"measuring \[6\.\].*plain: (inertia \S+).*fast : \1.*hamerly.*measured [1-4]\d%",
    "23": r"\[\[4\. 5\.\]\].*numpy: accuracy 0\.9",
}


@pytest.mark.filterwarnings("error::UserWarning")
@each_lesson
def test_a_lesson_runs_offline_and_shows_what_it_claims(lesson, figures, capsys, monkeypatch):
    def absent(*_, **__):
        raise FileNotFoundError

    monkeypatch.setattr(datasets, "FashionMNIST", absent)
    monkeypatch.setattr(figures, "show", lambda: figures.gcf().canvas.draw())
    monkeypatch.syspath_prepend(lesson.parent)
    if "gpt" in lesson.name:
        gpt = importlib.import_module("gpt")
        train, write = gpt.train, gpt.write
        monkeypatch.setattr(gpt, "train", lambda model, steps: train(model, 4))
        monkeypatch.setattr(gpt, "write", lambda model, tokens, length: write(model, tokens, 3))
    runpy.run_path(str(lesson), run_name="__main__")

    printed = capsys.readouterr().out
    assert re.search(CLAIMS[lesson.name[:2]], printed, re.DOTALL), printed
    assert figures.get_fignums()
    for console in "cp949", "cp1252":
        assert printed.encode(console, "replace").decode(console) == printed

    # The line after the lesson's own answer holds that of the estimator or the layer.
    answers = re.findall(r"^(?:step by step|on paper): +(.+)\n[^:]+: +(.+)$", printed, re.MULTILINE)
    assert answers and all(ours == theirs for ours, theirs in answers), answers


@each_lesson
def test_the_line_that_a_lesson_says_to_change_is_in_the_source(lesson):
    text = lesson.read_text(encoding="utf-8").replace("\n# ", " ")
    path, old, new = re.search(r"`([\w/]+\.py)`, replace `(.+?)` with `(.+?)`", text).groups()
    source = (ROOT / path).read_text(encoding="utf-8")
    assert old in source, f"Bring the end of {lesson.name} up to date with {path}, and try it."
    compile(source.replace(old, new, 1), path, "exec")
    assert f"({lesson.name})" in (lesson.parent / "README.md").read_text(encoding="utf-8")
