"""`compare`: its table, its command line, and what counts as a difference."""

import re
from types import SimpleNamespace

import pandas as pd
import pytest

from scratchml.__main__ import main
from scratchml.commands import compare
from scratchml.commands.differences import differences, reasons

# A stand-in for the original, since the real one takes seconds to import.
ORIGINAL = "import random\nmanual_seed, initial_seed = random.seed, lambda: 7\nfft = erfinv = 1"


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    """In this process, since `compare` starts two of its own."""

    def command(*words):
        monkeypatch.setattr("sys.argv", ["scratchml", *words])
        return SimpleNamespace(returncode=main(), stdout=capsys.readouterr().out)

    monkeypatch.chdir(tmp_path)
    return command


def table(done):
    rows = re.findall(r"(?m)^(\w+) +[\d.]+ s +[\d.]+ s  \S*?(\w+)\.\w+ \((.*)\)$", done.stdout)
    return {name: f"{result}: {note}" for result, name, note in rows}


def test_the_table_of_a_folder(command, write):
    write("course/agrees.py", "import time, random, numpy, torch",
          "print(object(), f'took {time.perf_counter()} s', random.random(), numpy.random.rand())",
          "print(torch.initial_seed(), {*'abcdef'}, len(open('agrees.py').read()))")  # fmt: skip
    write(
        "course/differs.ipynb", "%load_ext scratchml\nimport torch\n1", "%time len(torch.__name__)"
    )
    write(
        "course/stops.py", "import torch", "torch.fft", "print(torch.__name__)", "if 0: torch.jit"
    )
    write("course/more/quiet.py", "x = 1")
    write("course/.ipynb_checkpoints/old.py", "1 / 0")
    write("course/torch/__init__.py", ORIGINAL)
    done = command("compare", "course", "--seed", "7", "--keep-going")
    assert table(done) == {
        "agrees": "same: 2 lines",
        "differs": "differs: 1 of 4 lines differ",
        "stops": "stops: scratchml at line 2; 1 of 1 lines differ",
        "quiet": "silent: prints nothing, so nothing was compared",
    }
    assert "cell 2\n    original:  5\n    scratchml: 9\n  Possible reason. float32" in done.stdout
    assert done.stdout.endswith("   1  torch.fft: stops.py\n   1  torch.jit: stops.py\n")
    assert done.returncode == 2


@pytest.mark.parametrize(
    ("code", "status", "row"),
    [
        ("import sys; print(sys.argv[2]); sys.exit(0)\n1 / 0", 0, "same: 1 line"),
        ("import torch\nif torch.__name__ != 'torch': exit()\nprint(1)", 1, "differs: 1 of 1"),
        ("print(1)\nimport os\nos._exit(0)", 2, "stops: both at line 3"),
        ("import torch\nwhile torch.__name__ == 'torch': print('a' * 10**6)", 2, "stops: the orig"),
    ],
)
def test_the_ways_in_which_one_script_ends(command, write, code, status, row):
    write("torch.py", ORIGINAL)
    write("lesson.py", code)
    done = command("compare", "lesson.py", "--seed", "x")
    assert done.returncode == status and table(done)["lesson"].startswith(row)


def test_a_lesson_that_never_ends_or_cannot_start_stops(command, write):
    write("lesson.py", "while True: pass")
    done = command("compare", "--timeout", "0.1", "lesson.py")
    assert done.returncode == 2 and "out of time" in done.stdout
    write("lesson.py", "print(")
    assert table(command("compare", "lesson.py")) == {"lesson": "stops: both at the start"}


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("a.py b.ipynb --seed 1 more", "a.py b.ipynb more/c.py 1"),
        ("--seed 1 b.ipynb a.py a.py", "b.ipynb a.py 1"),
        ("a.py data --seed 1", "a.py data --seed 1 None"),
        ("a.py -- b.ipynb", "a.py b.ipynb None"),
        ("a.py absent.py", None),
        ("data", None),
    ],
)
def test_lessons_are_told_from_a_scripts_arguments(write, tmp_path, monkeypatch, line, expected):
    def words(jobs, tolerance):
        given = [word for job in jobs for word in (job.lesson, *job.arguments)]
        return " ".join([*given, str(jobs[0].seed)]).replace("\\", "/")

    for name in ["a.py", "b.ipynb", "more/c.py", "data/fish.csv"]:
        write(name, "")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(compare, "compare", words)
    monkeypatch.setattr("sys.argv", ["scratchml", "compare", *line.split()])
    assert main() == (expected or 2)


def test_times_and_addresses_are_no_differences_but_their_neighbours_are():
    def scores(time, score):
        return str(pd.DataFrame({"mean_fit_time": [time, 2 * time], "score": [0.5, score]}))

    same = [
        "Trained in {} seconds, accuracy 0.9", "CPU times: user {} ms, total: 1 s", "Time: {}",
        "{} µs ± 1 ns per loop (mean ± std. dev. of 7 runs)", "<Net object at 0x{}f>",
        "{{'fit_time': array([0.{},\n 0.1]), 'test_score': array([0.5])}}", "loss 0.250{}",
        "epoch 1 | time: {}", "fit_time    0.{}", "Done in 0m {}s",
    ]  # fmt: skip
    other = ["in 3 s, accuracy 0.{}", "survival time: {}", "{} samples", "{} S", "0.{} s1", "0x{}"]
    other += ["1234567890123456789{}", "loss 0.25{}", "time    {}"]
    for text in same + other:
        assert bool(differences(text.format(1), text.format(2), 1e-4)) == (text in other), text
    assert not differences(scores(0.1, 0.7), scores(12.345, 0.7), 1e-4)
    assert len(differences(scores(0.1, 0.7), scores(12.345, 0.8), 1e-4)) == 1
    assert not differences("<class 'sklearn.svm._classes.SVC'>", "<class 'scratchml.a.SVC'>", 0)
    assert not differences("[1.  2.\n 3.]", "[1. 2. 3.]", 0)
    assert differences("a\nb 1\nc", "a\nextra\nb 1\nc", 0) == [("(no such line)", "extra")]


def test_reasons_follow_the_models_and_need_numbers_that_differ():
    found = reasons("DecisionTreeClassifier(), LogisticRegression()", [("0.5", "0.6")])
    assert [reason.partition(":")[0] for reason in found] == ["Tied splits", "A solver's tolerance"]
    assert not reasons("class MLP:  # a network of one's own", [("0.5", "0.6")])
    assert not reasons("DecisionTreeClassifier()", [("oak 1", "elm 1")])
