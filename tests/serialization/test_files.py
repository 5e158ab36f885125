"""`save` and `load`: round trips, PyTorch's side, and files that are not what they should be."""

import argparse
import datetime
import io
import json
import os
from collections import Counter, OrderedDict, defaultdict, deque, namedtuple
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import safetensors.torch
import torch
from numpy.testing import assert_array_equal

import scratchml
from scratchml import load, nn, save
from scratchml.linear_model import Ridge, SGDRegressor
from scratchml.model_selection import GridSearchCV, KFold, LeaveOneOut
from scratchml.pipeline import make_pipeline
from scratchml.preprocessing import LabelEncoder, StandardScaler
from scratchml.serialization import container, names
from scratchml.svm import SVC
from scratchml.utils.data import DataLoader, TensorDataset
from tests.estimators import ESTIMATORS, LABELS, NUMBERS, X, answers, seeded, targets_for
from tests.helpers import peak_memory_below
from tests.serialization.freeze import network
from tests.torch_oracle import assert_same

pytestmark = pytest.mark.filterwarnings("ignore::scratchml.exceptions.ConvergenceWarning")


def as_bytes(value):
    file = io.BytesIO()
    save(value, file)
    return file.getvalue()


def round_trip(value):
    return load(io.BytesIO(as_bytes(value)))


def test_nested_values_come_back_as_they_were():
    x = scratchml.arange(6.0).view(2, 3)
    value = {
        "tensors": [x, x.T, x[0, 0], x > 2, x.half(), x[:0],
                    nn.Parameter(x), x.clone().requires_grad_()],
        "a.b": x, "a": {"b": -x}, "__metadata__": x + 1, 7: None, (1, 2): {3},
        "notes": ("물고기 \"\\\n", 2**70, float("inf"), -0.0, True, range(2), x.shape, x.dtype),
        "arrays": OrderedDict(a=np.eye(2, order="F"), b=np.array([["oak"]]),
                              c=np.float32(1), d=np.array([1, "a"], object)),
    }  # fmt: skip
    loaded = round_trip(value)
    assert repr(loaded) == repr(value)
    loaded["a.b"] += 1
    assert loaded["tensors"][0].equal(x)


def test_the_usual_notes_of_a_checkpoint_come_back():
    notes = [
        argparse.Namespace(lr=0.1, data=Path("data/fish")), defaultdict(list, loss=[0.5]),
        datetime.datetime(2020, 1, 2, 3, 4), datetime.date(2020, 1, 2), datetime.timedelta(1, 2, 3),
        Counter("aab"), deque([1], 3), frozenset([1]), b"\0\xff",
        np.array([b"oak"]), np.array(["2020-01-02", "NaT"], "M8[D]"), np.array(["oak"], "T"),
    ]  # fmt: skip
    notes += [slice(1, None), object, np.number, np.float32, np.log1p, np.array([[Ridge()]])]
    assert repr(round_trip(notes)) == repr(notes)
    assert round_trip(pd.Index(["age", "fare"])) == ["age", "fare"]


def test_slips_in_naming_the_file_are_named(tmp_path):
    save(1, written := io.BytesIO())
    for slip, message in [
        (lambda: save(1, io.StringIO()), "mode 'wb'"),
        (lambda: load(io.StringIO()), "mode 'rb'"),
        (lambda: save(1, tmp_path), "is a folder"),
        (lambda: save("path", {"epoch": 1}), r"save\(thing, path\)"),
        (lambda: load(written), r"seek\(0\)"),
    ]:
        with pytest.raises((TypeError, ValueError, OSError), match=message):
            slip()


@pytest.mark.parametrize("place", ["cpu", {"cuda:0": "cpu"}, lambda storage, _: storage])
def test_each_way_of_asking_for_the_cpu_works(place):
    assert load(io.BytesIO(as_bytes(scratchml.ones(1))), place).device.type == "cpu"


@pytest.mark.parametrize("path", ESTIMATORS)
def test_every_fitted_estimator_comes_back(path):
    model, frame = seeded(path), pd.DataFrame(X, columns=["a", "b", "c"])
    expected = answers(model.fit(frame, targets_for(model)), frame)
    loaded = round_trip(model)
    assert repr(loaded) == repr(model) and vars(loaded).keys() == model.__getstate__().keys()
    assert_array_equal(answers(loaded, frame), expected)


def test_a_search_over_a_pipeline_comes_back():
    grid = [
        {"svc__C": np.array([0.1, 1])},
        {"svc__kernel": ["linear"], "standardscaler": ["passthrough"]},
    ]
    cv = KFold(2, shuffle=True, random_state=np.random.RandomState(0))
    search = GridSearchCV(make_pipeline(StandardScaler(), SVC()), grid, cv=cv, scoring="f1_macro")
    loaded = round_trip(search.fit(X, LABELS))
    assert loaded.score(X, LABELS) == search.score(X, LABELS)
    assert repr(loaded.cv_results_) == repr(search.cv_results_)
    assert loaded.cv.random_state.rand() == cv.random_state.rand()
    assert round_trip(LabelEncoder().fit(LABELS)).transform(["oak"]) == [2]


def test_a_splitter_with_no_options_comes_back():
    assert repr(round_trip(LeaveOneOut())) == "LeaveOneOut()"


def test_partial_fit_goes_on_after_loading():
    model = SGDRegressor(average=True, random_state=0).partial_fit(X, NUMBERS)
    loaded = round_trip(model)
    assert_array_equal(loaded.partial_fit(X, NUMBERS).coef_, model.partial_fit(X, NUMBERS).coef_)


def test_resumed_training_equals_training_that_never_stopped(tmp_path):
    def start(seed):
        scratchml.manual_seed(seed)
        model = network(scratchml)
        optimizer = scratchml.optim.Adam(model.parameters(), lr=0.1)
        return model, optimizer, scratchml.optim.lr_scheduler.StepLR(optimizer, 3)

    def train(model, optimizer, scheduler, epochs):
        for _ in range(epochs):
            for x, y in DataLoader(data, 4, shuffle=True):
                optimizer.zero_grad()
                nn.functional.cross_entropy(model(x), y).backward()
                optimizer.step()
            scheduler.step()

    data = TensorDataset(scratchml.randn(28, 1, 3, 3), scratchml.arange(28) % 2)
    train(*(unstopped := start(0)), epochs=6)
    train(*(first := start(0)), epochs=2)
    save(
        {"parts": [p.state_dict() for p in first], "rng": scratchml.get_rng_state()}, tmp_path / "f"
    )

    resumed, checkpoint = start(99), load(tmp_path / "f")
    for part, state in zip(resumed, checkpoint["parts"]):
        part.load_state_dict(state)
    scratchml.set_rng_state(checkpoint["rng"])
    train(*resumed, epochs=4)
    assert all(
        t.equal(unstopped[0].state_dict()[name]) for name, t in resumed[0].state_dict().items()
    )


def test_a_state_dict_passes_to_and_from_pytorch(tmp_path):
    ours, theirs, path = network(scratchml).eval(), network(torch).eval(), tmp_path / "weights"
    x = np.random.default_rng(0).normal(size=(2, 1, 3, 3)).astype(np.float32)
    save(ours.state_dict(), path)
    theirs.load_state_dict(safetensors.torch.load_file(path))
    assert_same(ours(scratchml.tensor(x)), theirs(torch.tensor(x)))

    theirs = network(torch).eval()
    safetensors.torch.save_file(theirs.state_dict(), path)
    ours.load_state_dict(load(path, map_location="cpu", weights_only=True))
    assert_same(ours(scratchml.tensor(x)), theirs(torch.tensor(x)))


@pytest.mark.parametrize(
    ("value", "message"),
    [(lambda: {"a": scratchml.optim.SGD([nn.Linear(1, 1).bias], 1)}, r"SGD \(at 'a'\).*state_dict"),
     (lambda: type("Local", (nn.ReLU,), {})(), "could not find its class"),
     (lambda: (net := nn.ReLU(), net.register_forward_hook(print))[0], "has hooks"),
     (lambda: namedtuple("Point", "x")(1), "_asdict"),
     (lambda: [print], "holds no code"),
     (lambda: nn.LazyLinear(2), "Pass one batch"),
     (lambda: type("Ridge", (Ridge,), {})(), "Cannot save a Ridge")],
)  # fmt: skip
def test_what_cannot_be_stored_is_named_and_the_old_file_stays(tmp_path, value, message):
    save("old", tmp_path / "f")
    with pytest.raises(TypeError, match=message):
        save(value(), tmp_path / "f")
    assert load(tmp_path / "f") == "old"


def test_a_failed_write_leaves_the_old_file_and_no_other(tmp_path, monkeypatch):
    def disk_full(_):
        raise OSError("No space left on device")

    save("old", tmp_path / "f")
    monkeypatch.setattr(os, "fsync", disk_full)
    with pytest.raises(OSError, match="No space"):
        save("new", tmp_path / "f")
    assert load(tmp_path / "f") == "old" and os.listdir(tmp_path) == ["f"]


def test_saving_keeps_a_link_and_the_files_permissions(tmp_path):
    save(1, tmp_path / "f")
    (tmp_path / "f").chmod(0o600)
    (tmp_path / "link").symlink_to("f")
    save(2, tmp_path / "link")
    assert load(tmp_path / "f") == 2 and (tmp_path / "f").stat().st_mode & 0o777 == 0o600


def test_other_kinds_of_file_say_what_to_do(tmp_path, monkeypatch):
    torch.save(torch.ones(1), tmp_path / "torch", _use_new_zipfile_serialization=False)
    safetensors.torch.save_file({"x": torch.ones(1).bfloat16()}, tmp_path / "bfloat")
    with monkeypatch.context() as patch:
        patch.setattr(container, "FORMAT", 3)
        save(1, tmp_path / "newer")
    (tmp_path / "page").write_text("<!DOCTYPE html>")
    messages = {"torch": "before 1.6", "bfloat": "float32", "newer": "Upgrade", "page": "DOCTYPE"}
    for name, message in messages.items():
        with pytest.raises(ValueError, match=message):
            load(tmp_path / name)


RELEASED_NAMES = """PCA ElasticNet GDRegressor Lasso LinearRegression LogisticRegression Ridge
    SGDClassifier SGDRegressor SoftmaxRegression accuracy_score average_precision_score
    balanced_accuracy_score f1_score fbeta_score log_loss mean_absolute_error mean_squared_error
    precision_score r2_score recall_score roc_auc_score root_mean_squared_error Scorer GridSearchCV
    KFold RandomizedSearchCV ShuffleSplit StratifiedKFold StratifiedShuffleSplit
    KNeighborsClassifier KNeighborsRegressor MLPClassifier MLPRegressor Kernel Moments Pipeline
    LabelEncoder MinMaxScaler OneHotEncoder PolynomialFeatures StandardScaler LinearSVC LinearSVR
    SVC SVR DecisionTreeClassifier DecisionTreeRegressor Tree"""


def test_a_file_may_name_what_was_released_and_no_other_kind_of_thing():
    for name in RELEASED_NAMES.split():
        assert names.look_up(name).__name__ == name
    for name in ["ParameterGrid", "train_test_split", "make_pipeline", "export_text", "np", "eval"]:
        with pytest.raises(ValueError, match="unknown"):
            names.look_up(name)


def test_a_file_cannot_name_code_to_run():
    contents = json.dumps({"type": "object", "class": "os.system", "items": []})
    metadata = {"format": "1", "contents": contents, "crc32": container._checksum(contents, {})}
    data = safetensors.torch.save({}, {f"scratchml.{key}": text for key, text in metadata.items()})
    with pytest.raises(ValueError, match="'os.system', which is unknown"):
        load(io.BytesIO(data))


def test_truncated_and_mutated_files_are_refused_in_little_memory():
    value = {"w": scratchml.arange(6.0).view(2, 3), "model": Ridge().fit(X, NUMBERS), "epoch": 3}
    data, rng = as_bytes(value), np.random.default_rng(0)
    huge = json.dumps(
        {"x": {"dtype": "F32", "shape": [2**40], "data_offsets": [0, 2**42]}}
    ).encode()
    damaged = [data[:n] for n in range(0, len(data), 7)]
    damaged += [b"\xff" * 8 + data[8:], len(huge).to_bytes(8, "little") + huge]
    for position, flip in zip(rng.integers(len(data), size=600), rng.integers(1, 256, 600)):
        if data[position] != ord(" "):  # one kind of white space is as good as another
            damaged.append(data[:position] + bytes([data[position] ^ flip]) + data[position + 1 :])
    with peak_memory_below(20):
        for file in damaged:
            with pytest.raises(ValueError, match="corrupt|version|dtype"):
                load(io.BytesIO(file))
