"""Each lesson in torch/ runs as written, then with only its imports changed, and prints the same.

The text must match exactly and each number to 1e-3. torchvision does not install beside the pinned
torch, so its few names are written out here from their formulas. The pictures are the shipped
digits, enlarged, in files of Fashion-MNIST's format.
"""

import functools
import re
import sys
from pathlib import Path
from types import SimpleNamespace

import matplotlib.pyplot as plt
import numpy as np
import pytest
import torch

from scratchml.datasets import load_digits
from tests.datasets.files import idx_bytes

LESSONS = sorted((Path(__file__).parent / "torch").glob("lesson_*.py"))
NEW_IMPORTS = {
    r"^import torch$": "import scratchml as torch",
    r"^(from|import) (torch|torchvision|sklearn)\b": r"\1 scratchml",
}
NUMBER = re.compile(r"\d+\.\d+")


def pictures_and_labels(train):
    digits, rows = load_digits(), slice(320) if train else slice(320, 448)
    pictures = np.kron(digits.images[rows] * 15, np.ones((3, 3)))
    return np.pad(pictures, ((0, 0), (2, 2), (2, 2))).astype(np.uint8), digits.target[rows]


def fashion_mnist(root, train, transform, download=False):
    return [(transform(picture), int(label)) for picture, label in zip(*pictures_and_labels(train))]


TRANSFORMS = SimpleNamespace(
    ToTensor=lambda: lambda picture: torch.from_numpy(picture)[None] / 255,
    Normalize=lambda mean, std: lambda x: (x - mean[0]) / std[0],
    Compose=lambda steps: lambda x: functools.reduce(lambda x, step: step(x), steps, x),
)
TORCHVISION = SimpleNamespace(
    transforms=TRANSFORMS, datasets=SimpleNamespace(FashionMNIST=fashion_mnist)
)


@pytest.fixture(autouse=True)
def classroom(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)  # or it would convolve in TF32
    monkeypatch.setitem(sys.modules, "torchvision", TORCHVISION)
    monkeypatch.setitem(sys.modules, "torchvision.transforms", TRANSFORMS)
    folder = tmp_path / "data" / "FashionMNIST" / "raw"
    folder.mkdir(parents=True)
    for half in ("train", "t10k"):
        for kind, array in zip(["images", "labels"], pictures_and_labels(half == "train")):
            file = folder / f"{half}-{kind}-idx{array.ndim}-ubyte"
            file.write_bytes(idx_bytes(array.astype(np.uint8)))
    yield
    plt.close("all")


@pytest.mark.filterwarnings("ignore::UserWarning", "ignore::DeprecationWarning")
@pytest.mark.parametrize("lesson", LESSONS, ids=lambda path: path.stem)
def test_lesson_prints_the_same_with_either_library(lesson, capsys):
    source = changed = lesson.read_text(encoding="utf-8")
    for old, new in NEW_IMPORTS.items():
        changed = re.sub(old, new, changed, flags=re.MULTILINE)
    printed = []
    for program in (changed, source):
        exec(compile(program, lesson, "exec"), {"__name__": "__main__"})
        printed.append(capsys.readouterr().out)

    ours, theirs = printed
    assert NUMBER.sub("#", ours) == NUMBER.sub("#", theirs)
    numbers = [np.array(NUMBER.findall(text), dtype=float) for text in printed]
    np.testing.assert_allclose(*numbers, rtol=0, atol=1e-3)
    assert ours.count("step loss") == (50 if "mlp" in lesson.name else 0)
