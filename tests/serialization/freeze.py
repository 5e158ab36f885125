"""Writes the file that pins a new format: `python -m tests.serialization.freeze`.

Run it once, for the release that brings the format in. test_released_files.py opens the file.
"""

import argparse
import datetime
from collections import Counter, OrderedDict, defaultdict, deque
from pathlib import Path
from types import SimpleNamespace

import numpy as np

import scratchml as torch
from scratchml import model_selection as selection
from scratchml import nn
from scratchml.compose import make_column_selector, make_column_transformer
from scratchml.linear_model import LogisticRegression, Ridge
from scratchml.metrics import f1_score, make_scorer
from scratchml.pipeline import make_pipeline
from scratchml.preprocessing import LabelBinarizer, LabelEncoder, OneHotEncoder, StandardScaler
from scratchml.serialization import container, names
from scratchml.svm import SVC
from tests.estimators import ESTIMATORS, LABELS, X, answers, seeded, targets_for

# The test compares the released file with this list, so leave it as it is.
SMALL_THINGS = [
    b"\0\xff", range(1, 9, 2), slice(1, None), Path("data/fish"), {3}, frozenset([1]),
    datetime.date(2020, 1, 2), datetime.datetime(2020, 1, 2, 3, 4), datetime.timedelta(1, 2, 3),
    Counter("aab"), deque([1], 3), defaultdict(list, loss=[0.5]), OrderedDict(a=float("inf")),
    argparse.Namespace(lr=0.1), SimpleNamespace(lr=0.1), int, np.dtype("f4"), np.float32, np.log1p,
    np.float32(1), np.array(["2020-01-02"], "M8[D]"), torch.Size([2]), torch.float16,
    torch.device("cpu"), nn.functional.relu, make_column_selector("age", dtype_include=np.number),
]  # fmt: skip


def network(T):
    return T.nn.Sequential(
        T.nn.Conv2d(1, 2, 2), T.nn.BatchNorm2d(2), T.nn.Flatten(), T.nn.Dropout(), T.nn.Linear(8, 2)
    )


class EveryLayer(nn.Module):
    """Layers, each with the inputs to try it on. Released files name this class: do not move it."""

    def __init__(self, cases):
        super().__init__()
        self.layers = nn.ModuleList(layer for layer, *_ in cases)
        self.inputs = [inputs for _, *inputs in cases]

    def forward(self):
        results = [layer(*inputs) for layer, inputs in zip(self.layers, self.inputs)]
        return [result[0] if isinstance(result, tuple) else result for result in results]


def every_layer():
    rows, steps, images = torch.randn(3, 2), torch.randn(3, 2, 4), torch.randn(1, 2, 4, 4)
    labels, chances, shared = torch.tensor([0, 1, 1]), torch.rand(3, 2), nn.Linear(2, 2)
    on_rows = [
        nn.ELU(0.5), nn.GELU(), nn.GELU("tanh"), nn.Identity(), nn.LeakyReLU(0.2), nn.LogSoftmax(1),
        nn.ReLU(), nn.SELU(), nn.Sigmoid(), nn.SiLU(), nn.Softmax(0), nn.Softplus(2), nn.Tanh(),
        nn.Dropout(0.2), nn.LazyLinear(3), nn.BatchNorm1d(2), nn.RNNCell(2, 2, nonlinearity="relu"),
        nn.GRUCell(2, 2), nn.LSTMCell(2, 2), nn.Sequential(shared, nn.DataParallel(shared)),
    ]  # fmt: skip
    on_steps = [
        nn.Conv1d(2, 2, 2, padding=1), nn.MaxPool1d(2), nn.LayerNorm(4), nn.RNN(4, 2, num_layers=2),
        nn.GRU(4, 2, batch_first=True), nn.LSTM(4, 2, bidirectional=True),
    ]  # fmt: skip
    on_images = [
        nn.Conv2d(2, 2, 3, stride=2, padding=1, groups=2), nn.ConvTranspose2d(2, 1, 2, stride=2),
        nn.MaxPool2d(3, 2, 1), nn.AvgPool2d(2), nn.AdaptiveAvgPool2d(1), nn.BatchNorm2d(2),
        nn.Dropout2d(), nn.Flatten(), nn.Upsample(scale_factor=2, mode="bilinear"),
    ]  # fmt: skip
    of_chances = [
        nn.MSELoss(), nn.L1Loss(reduction="sum"), nn.SmoothL1Loss(beta=0.5), nn.BCELoss(),
        nn.BCEWithLogitsLoss(pos_weight=torch.rand(2)),
    ]  # fmt: skip
    cases = [(layer, rows) for layer in on_rows] + [(layer, steps) for layer in on_steps]
    cases += [(layer, images) for layer in on_images]
    cases += [(loss, chances, rows.sigmoid()) for loss in of_chances]
    cases += [
        (nn.CrossEntropyLoss(torch.rand(2), label_smoothing=0.1), rows, labels),
        (nn.NLLLoss(ignore_index=0), rows, labels),
        (nn.CosineEmbeddingLoss(0.1), rows, chances, 2 * labels - 1),
        (nn.Embedding(2, 3, padding_idx=0), labels),
        (nn.MultiheadAttention(4, 2, batch_first=True), steps, steps, steps),
        (nn.Transformer(4, 2, 1, 1, 4), steps, steps),
    ]
    module = EveryLayer(cases)
    module.others = nn.ModuleDict({"shared": shared})
    module()  # gives LazyLinear its size, and batch normalisation its statistics
    return module.eval()


def every_estimator():
    models = [seeded(path) for path in ESTIMATORS]
    columns = make_column_transformer((OneHotEncoder(), [0]), remainder=StandardScaler())
    models += [
        make_pipeline(columns, LogisticRegression()),
        selection.GridSearchCV(
            make_pipeline(StandardScaler(), SVC()),
            [{"svc__C": np.array([0.1, 1])}, {"svc__kernel": ["poly"]}],
            scoring=make_scorer(f1_score, average="macro"),
            cv=selection.KFold(2, shuffle=True, random_state=np.random.RandomState(0)),
        ),
        selection.RandomizedSearchCV(Ridge(), {"alpha": range(1, 9)}, n_iter=2, random_state=0),
    ]
    return [model.fit(X, targets_for(model)) for model in models]


def every_splitter():
    seed = {"random_state": 0}
    return [
        selection.KFold(2), selection.StratifiedKFold(2, shuffle=True, **seed),
        selection.RepeatedKFold(**seed), selection.RepeatedStratifiedKFold(**seed),
        selection.ShuffleSplit(**seed), selection.StratifiedShuffleSplit(**seed),
        selection.LeaveOneOut(), selection.TimeSeriesSplit(2, gap=1), selection.GroupKFold(2),
        selection.LeaveOneGroupOut(),
    ]  # fmt: skip


def first_test_rows(splitter, labels):
    groups = labels if "Group" in type(splitter).__name__ else None
    return next(splitter.split(labels, labels, groups))[1]


def checkpoint():
    model, images = network(torch), torch.randn(4, 1, 3, 3)
    optimizer = torch.optim.Adam(model.parameters())
    model(images).sum().backward()
    optimizer.step()
    return {
        "model": model.state_dict(),
        "optimizer": optimizer.state_dict(),
        "epoch": 3,
        "notes": "물고기",
        "images": images,
        "scores": model.eval()(images),
    }


def check_none_is_missing(module, objects):
    layers = {cls for cls in vars(nn).values() if isinstance(cls, type) and hasattr(cls, "forward")}
    offered = [value for name in names.FAMILIES.split() for value in names._offered(name).values()]
    classes = layers | {value for value in offered if isinstance(value, type)}
    present = {base for each in [*module.modules(), *objects] for base in type(each).__mro__}
    missing = classes - present - {nn.LazyLinear}  # which turns into a Linear
    assert not missing, missing


def main():
    torch.manual_seed(0)
    module, estimators, splitters = every_layer(), every_estimator(), every_splitter()
    encoders = [LabelEncoder().fit(LABELS), LabelBinarizer().fit(LABELS)]
    check_none_is_missing(module, estimators + splitters + encoders)
    contents = checkpoint() | {
        "X": X,
        "labels": LABELS,
        "estimators": [(model, answers(model, X)) for model in estimators],
        "encoders": [(encoder, encoder.transform(LABELS)) for encoder in encoders],
        "splitters": [(splitter, first_test_rows(splitter, LABELS)) for splitter in splitters],
        "module": module,
        "outputs": module(),
        "small things": SMALL_THINGS,
    }
    path = Path(__file__).with_name(f"format_{container.FORMAT}.safetensors")
    assert not path.exists(), "A released file is never written again."
    torch.save(contents, path)


if __name__ == "__main__":
    from tests.serialization import freeze  # so that the file does not name a class of __main__

    freeze.main()
