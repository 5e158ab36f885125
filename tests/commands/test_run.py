"""The import mapping, `run`, and `%load_ext scratchml`."""

import ast
import importlib.util
import json
import os
import pkgutil
import subprocess
import sys

import pytest
import sklearn.svm
import torch
from jupyter_client.manager import KernelManager

import scratchml
from scratchml.commands import lessons, mapping, missing
from tests.commands.original_names import names_in


@pytest.fixture
def command(tmp_path):
    def command(*words):
        line = [sys.executable, "-m", "scratchml", *words]
        return subprocess.run(line, cwd=tmp_path, capture_output=True, encoding="utf-8")

    return command


@pytest.fixture
def student(monkeypatch):
    """Runs code under the mapping, as a module of the given file. Returns its variables."""

    def run(code, file="lesson.py"):
        mapping.start()
        try:
            exec(code, variables := {"__file__": file})
        finally:
            mapping.stop()
        return variables

    monkeypatch.setenv("PYTHONPATH", os.environ["PYTHONPATH"])
    return run


def test_every_subpackage_and_the_longer_paths_are_mapped(student):
    for module in pkgutil.iter_modules(scratchml.__path__):
        if module.name[0] != "_":
            found = student(
                f"import sklearn.{module.name} as a; from torchvision import {module.name} as b"
            )
            assert found["a"] is found["b"] is importlib.import_module(f"scratchml.{module.name}")
    found = student("""
import importlib, torch.backends.cudnn as cudnn, torch.nn.functional as F
from torch.nn.modules.loss import MSELoss
from torch.utils.data.dataloader import DataLoader
from torch.autograd.variable import Variable
from torch.random import manual_seed
from torchvision.transforms.transforms import ToTensor
from torch import *
svm = importlib.import_module("sklearn.svm")
""")
    assert found["MSELoss"] is scratchml.nn.MSELoss and found["svm"] is scratchml.svm
    assert found["F"] is scratchml.nn.functional and found["ones"] is scratchml.ones
    assert found["cudnn"].benchmark is False


def test_versions_pass_a_lessons_check(student):
    found = student("""
import sklearn, torch, torchvision
from packaging.version import parse
assert parse(sklearn.__version__) >= parse("1.0.1") and sklearn.__version__ >= "0.20"
assert torch.__version__ >= "2.2" and torch.__version__ > (1, 6) and torchvision.__version__ > "0.9"
""")
    for original in (sklearn, torch):
        ours = found[original.__name__].__version__
        assert ours.split(".")[:2] == original.__version__.split(".")[:2]
    assert scratchml.__version__.startswith("0.")


def test_an_installed_package_keeps_the_originals_that_exist(student, monkeypatch):
    code, file = "from sklearn.svm import SVC", "/env/site-packages/helper.py"
    assert student(code, file)["SVC"] is sklearn.svm.SVC
    assert student(code)["SVC"] is scratchml.svm.SVC
    find = importlib.util.find_spec
    monkeypatch.setattr(importlib.util, "find_spec", lambda n: None if n == "sklearn" else find(n))
    assert student(code, file)["SVC"] is scratchml.svm.SVC


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("from sklearn.gaussian_process import kernels", "not have sklearn.gaussian_process."),
        ("from sklearn.svm import NuSVC", "not have sklearn.svm.NuSVC."),
        ("from torchvision.datasets import KMNIST", "not have torchvision.datasets.KMNIST."),
        ("import torch; torch.nn.Conv3d", "not have torch.nn.Conv3d."),
        ("import torch; torch.fft", "not have torch.fft."),
        ("import torch; torch.ones(1).erfinv()", "not have Tensor.erfinv."),
        ("import torch; torch.nn.Linear(1, 1).xpu()", "not have Module.xpu."),
        ("import torch; torch.nn.Conv2D", "typo. Did you mean torch.nn.Conv2d?"),
        ("import torch; torch.zeroes", "typo. Did you mean torch.zeros?"),
        ("import torch; torch.ones(1).backwards()", "typo. Did you mean Tensor.backward?"),
        ("from sklearn.neighbours import x", "typo. Did you mean sklearn.neighbors?"),
        ("from sklearn.svm import Ridge", "Did you mean sklearn.linear_model.Ridge?"),
        ("from sklearn.svm import SVC; SVC().predcit", "typo. Did you mean SVC.predict?"),
        ("from sklearn.linear_model import Ridge; Ridge().predict_log", "Ridge.predict?"),
        ("from sklearn.linear_model import Ridge; Ridge().coef_", None),
        ("import torch\nclass Net(torch.nn.Module): pass\nNet().fc1", None),
        ("import numpy; numpy.zeroes", None),
        ("import no_such_package", None),
    ],
)
def test_a_name_that_we_lack_is_told_from_a_typo(student, code, message):
    with pytest.raises((ImportError, AttributeError)) as caught:
        student(code)
    advice = missing.advice(caught.value)
    assert advice is None if message is None else message in advice


def test_missing_names_are_found_without_running_the_code():
    code = """
import torch.nn.functional as F, torch
from sklearn.svm import SVC, NuSVC, Typo
from sklearn import datasets
F.conv3d(torch.fft.fft(torch.ones(1).sum()), datasets.fetch_covtype().data, F.relu, SVC.fit)
"""
    expected = (
        "sklearn.datasets.fetch_covtype sklearn.svm.NuSVC torch.fft torch.nn.functional.conv3d"
    )
    assert missing.lacking_in(ast.parse(code)) == expected.split()
    for name, original in [("sklearn.svm", sklearn.svm), ("Tensor", torch.Tensor)]:
        assert missing._names()[name] == names_in(original)


def test_a_script_gets_its_arguments_and_its_modules_and_workers_get_ours(command, write):
    write("mine.py", "from sklearn import svm", "def home(): return svm.__name__")
    write(
        "lesson.py",
        "import joblib, mine, sys",
        "print(sys.argv[1:], mine.home(), *joblib.Parallel(2)([joblib.delayed(mine.home)()]))",
        "sys.exit(3)",
    )
    done = command("run", "lesson.py", "--epochs", "2")
    assert (done.stdout, done.returncode) == ("['--epochs', '2'] scratchml.svm scratchml.svm\n", 3)


def test_a_gap_gets_a_line_and_a_typo_gets_its_traceback(command, write):
    for name, is_typo in [("Conv3d", False), ("Conv2D", True)]:
        write("lesson.py", f"import torch; torch.nn.{name}")
        done = command("run", "lesson.py")
        assert done.returncode == 1 and done.stderr.count('File "') == 1
        assert ("Traceback" in done.stderr) == is_typo != ("does not have" in done.stderr)


def test_a_notebook_runs_in_its_folder_up_to_a_failing_cell(command, write, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    write("week/data.txt", "fish")
    path = write(
        "week/lesson.ipynb",
        "%load_ext scratchml\n%matplotlib inline\nimport torch\ntorch.ones(2)",
        "open('data.txt').read();",
        "1 / 0",
        "%%capture\nprint('hidden')",
        "n = %sx echo 7\ndisplay(n[0], '돔')",
        "%%capture\n[][0]",
        "print('never')",
    )
    notebook = json.loads(path.read_text())
    notebook["cells"][3]["metadata"] = {"tags": ["raises-exception"]}
    path.write_text(json.dumps(notebook), encoding="utf-8-sig")
    done = command("run", "week/lesson.ipynb")
    assert (done.stdout, done.returncode) == (
        "tensor([1., 1.])\nZeroDivisionError\n'7'\n'\\ub3d4'\n",
        1,
    )
    assert "stopped in cell 6" in done.stderr and "[][0]" in done.stderr


def test_what_is_no_notebook_is_refused_with_the_cause(write, monkeypatch):
    path = write("lesson.ipynb", "1")
    whole = path.read_text()
    in_r = whole.replace(
        '"metadata": {}, "cells"', '"metadata": {"kernelspec": {"language": "R"}}, "cells"'
    )
    cases = dict.fromkeys(["", "<!DOCTYPE html>", "[]", "{}", whole[:-9]], "is not a notebook")
    cases[whole.replace('"code"', '"Code"')] = "type 'Code'"
    cases |= {in_r: "written in R", whole.replace('"1"', '" "'): "no code"}
    for text, message in cases.items():
        path.write_text(text)
        with pytest.raises(lessons.LessonError, match=message):
            lessons.notebook_cells(path)
    monkeypatch.setitem(sys.modules, "nbformat", None)
    with pytest.raises(lessons.LessonError, match="pip install ipython nbformat"):
        lessons.notebook_cells(path)


def test_the_extension_maps_a_real_kernel(tmp_path):
    def printed(code):
        texts = []

        def keep(message):
            texts.append(message["content"].get("text", ""))

        client.execute_interactive(code, output_hook=keep, timeout=60)
        return "".join(texts)

    kernel = KernelManager(ip="127.0.0.1", connection_file=str(tmp_path / "kernel.json"))
    kernel.start_kernel(cwd=tmp_path)
    client = kernel.client()
    try:
        client.start_channels()
        client.wait_for_ready(60)
        printed("def early(): pass\nearly.__module__ = 'torch.nn'")
        assert "still do: early." in printed("%load_ext scratchml")
        assert printed("from torch import nn; print(nn.__name__)") == "scratchml.nn\n"
        assert "scratchml does not have torch.nn.Conv3d" in printed("nn.Conv3d")
        assert printed("%unload_ext scratchml\nprint(__import__.__module__)") == "builtins\n"
    finally:
        client.stop_channels()
        kernel.shutdown_kernel(now=True)
