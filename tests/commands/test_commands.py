"""`python -m scratchml demo | run | compare`."""

import re
import subprocess
import sys

import pytest

from tests.helpers import run_python

LESSON = """
import sys
import torch
import torch.nn.functional as F
from sklearn.datasets import load_iris
from sklearn.neighbors import KNeighborsClassifier
from torch import nn

if __name__ == "__main__":
    X, y = load_iris(return_X_y=True)
    print(sys.argv[1:], KNeighborsClassifier().fit(X, y).score(X, y))
    torch.manual_seed(0)
    print(F.cross_entropy(nn.Linear(4, 3)(torch.FloatTensor(X)), torch.tensor(y)))
"""


@pytest.fixture
def command(tmp_path):
    def run(name, source, *arguments):
        (tmp_path / "lesson.py").write_text(source)
        line = [sys.executable, "-m", "scratchml", name, "lesson.py", *arguments]
        return subprocess.run(line, cwd=tmp_path, capture_output=True, text=True)

    return run


def test_the_demo_trains_every_family_and_saves_a_figure(tmp_path):
    printed = run_python("-m", "scratchml", "demo", cwd=tmp_path)
    accuracies = [float(number) for number in re.findall(r" (0\.\d{4}) ", printed)]
    assert len(accuracies) == 7 and min(accuracies) > 0.8 and max(accuracies) > 0.98
    assert (tmp_path / "demo.png").read_bytes().startswith(b"\x89PNG")


def test_run_gives_a_script_our_modules_its_arguments_and_its_neighbours(command, tmp_path):
    (tmp_path / "mine.py").write_text("from torchvision.transforms import ToTensor")
    source = (
        LESSON + "import mine; print(nn.Linear.__module__, mine.ToTensor.__module__)\nsys.exit(3)"
    )
    done = command("run", source, "--epochs", "2")
    assert done.stdout.startswith("['--epochs', '2'] 0.966") and done.returncode == 3
    assert done.stdout.endswith("scratchml.nn.linear scratchml.transforms\n")


@pytest.mark.parametrize(
    ("source", "name"),
    [
        ("from sklearn.ensemble import RandomForestClassifier", "sklearn.ensemble"),
        ("from sklearn.svm import NuSVC", "svm.NuSVC"),
        ("import torch; torch.nn.LSTM(1, 1)", "nn.LSTM"),
        ("import torch; torch.fft", "fft"),
        ("import torch; torch.ones(1).erfinv()", "Tensor.erfinv"),
    ],
)
def test_a_name_that_we_lack_gets_a_plain_message(command, source, name):
    done = command("run", source)
    assert f"scratchml does not have {name}." in done.stderr and source in done.stderr
    assert done.returncode == 1 and "Traceback" not in done.stderr


def test_a_scripts_own_mistake_keeps_its_traceback(command):
    source = "from torch import nn\nclass Net(nn.Module): pass\nNet().typo"
    assert "AttributeError: 'Net' object has no attribute 'typo'" in command("run", source).stderr


def test_compare_shows_only_the_line_that_differs(command):
    done = command("compare", LESSON + "print('length', len(torch.__name__))", "a")
    assert (
        "line 3\n  original:  length 5\n  scratchml: length 9\n\n1 of 3 lines differ" in done.stdout
    )
    assert done.returncode == 1 and len(re.findall(r"\d s, imports", done.stdout)) == 2


def test_compare_accepts_a_script_that_agrees(command):
    done = command("compare", "print(0.5)")
    assert done.returncode == 0 and "identical" in done.stdout


def test_deep_import_paths_and_worker_processes_get_our_modules_too(command, tmp_path):
    (tmp_path / "mine.py").write_text("from sklearn import svm\ndef home(): return svm.__name__")
    source = """
import joblib, mine
import torch.backends.cudnn as cudnn
from torch.nn.modules.loss import MSELoss
from torch.nn.parameter import Parameter
from torch.utils.data.dataloader import DataLoader
print(cudnn.benchmark, *joblib.Parallel(2)([joblib.delayed(mine.home)()]))
"""
    assert command("run", source).stdout == "False scratchml.svm\n"
