"""Whole modules in our format, and the files that torch.save writes."""

import argparse
import io
import os
import pickle
import sys
import zipfile
from collections import Counter, OrderedDict, defaultdict
from pathlib import Path
from types import ModuleType

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose, assert_array_equal

import scratchml
from scratchml import load, nn
from tests.helpers import peak_memory_below, run_python
from tests.serialization.test_limits import file_of

LESSON = """
class Net(T.nn.Module):
    def __init__(self):
        super().__init__()
        self.first, self.last = T.nn.Linear(4, 4), T.nn.Linear(4, 4)
        self.last.weight = self.first.weight
        self.body = T.nn.Sequential(self.first, T.nn.BatchNorm1d(4), T.nn.Dropout(), self.first)
        self.register_buffer("scale", T.tensor(2.0), persistent=False)
        self.activations, self.groups = [T.tanh, T.nn.functional.relu], 3

    def forward(self, x):
        for activation in self.activations:
            x = activation(self.body(x))
        return self.last(x) * self.scale
"""


def written(T, value, **options):
    T.save(value, file := io.BytesIO(), **options)
    return file.getvalue()


def read(data):
    return load(io.BytesIO(data))


def values(tensor):
    return tensor.detach().cpu().numpy()


@pytest.fixture
def define(monkeypatch):
    def define(T):
        monkeypatch.setitem(sys.modules, "lesson", lesson := ModuleType("lesson"))
        lesson.T = T
        exec(LESSON, vars(lesson))
        return lesson.Net

    return define


@pytest.mark.parametrize("T", [scratchml, torch])
def test_a_whole_module_comes_back_once_its_class_is_defined(define, T):
    T.manual_seed(0)
    net, x = define(T)(), np.random.default_rng(0).normal(size=(5, 4)).astype("f")
    net(T.tensor(x))
    data = written(T, net.eval())
    del sys.modules["lesson"]
    with pytest.raises(ValueError, match="lesson.Net.*define or import it"):
        read(data)

    Net, state = define(scratchml), scratchml.get_rng_state()
    loaded = read(data)
    assert type(loaded) is Net and scratchml.get_rng_state().equal(state)
    assert repr(loaded) == repr(net) and list(loaded.state_dict()) == list(net.state_dict())
    assert loaded.first is loaded.body[3] and loaded.last.weight is loaded.first.weight
    output, expected = loaded(scratchml.tensor(x)), net(T.tensor(x))
    assert_allclose(values(output), values(expected), atol=1e-5)
    output.sum().backward(), expected.sum().backward()
    assert_allclose(values(loaded.last.weight.grad), values(net.last.weight.grad), atol=1e-4)
    loaded.body[0] = nn.ReLU()
    assert isinstance(next(iter(loaded.body)), nn.ReLU)


IMAGES, ROWS = (2, 4, 5, 5), (2, 4, 4)
LAYERS = {
    "Conv2d(4, 2, 2, stride=2, padding=1)": IMAGES, "Conv2d(4, 2, 3, padding='same')": IMAGES,
    "BatchNorm2d(4)": IMAGES,
    "Flatten()": IMAGES, "Dropout2d()": IMAGES, "LeakyReLU(0.3)": ROWS, "GELU('tanh')": ROWS,
    "Softplus(2)": ROWS, "ELU(2)": ROWS, "LogSoftmax(1)": ROWS, "Linear(4, 1, bias=False)": ROWS,
    "LayerNorm(4)": ROWS, "RNN(4, 2, nonlinearity='relu')": ROWS, "GRU(4, 2, bias=False)": ROWS,
    "LSTM(4, 2, 2, batch_first=True, bidirectional=True)": ROWS, "LSTMCell(4, 2)": (2, 4),
    "GRUCell(4, 2)": (2, 4), "RNNCell(4, 2)": (2, 4), "MultiheadAttention(4, 2)": ROWS,
    "TransformerEncoderLayer(4, 2, 3, activation='gelu', norm_first=True)": ROWS,
    "Transformer(4, 2, 1, 1, 3, batch_first=True)": ROWS, "Embedding(3, 2, padding_idx=0)": (6,),
    "Conv1d(4, 2, 2, groups=2)": ROWS, "ConvTranspose2d(4, 2, 2, 2, output_padding=1)": IMAGES,
    "AvgPool2d(2, 2, 1, True, False)": IMAGES, "MaxPool2d(2, ceil_mode=True)": IMAGES,
    "MaxPool1d(2)": ROWS, "AdaptiveAvgPool2d(2)": IMAGES, "Upsample(7, mode='bilinear')": IMAGES,
}  # fmt: skip


@pytest.mark.parametrize("layer", LAYERS)
def test_each_kind_of_layer_computes_the_same_after_loading(layer):
    def output(T, module):
        result = module(*[T.tensor(x)] * n_inputs)
        return values(result[0] if isinstance(result, tuple) else result)

    x = np.random.default_rng(0).normal(size=LAYERS[layer]).astype("f")
    x = np.arange(6) % 3 if layer.startswith("Embedding") else x
    n_inputs = {"MultiheadAttention": 3, "Transformer": 2}.get(layer.partition("(")[0], 1)
    for T in (torch, scratchml):
        T.manual_seed(0)
        module = eval(f"T.nn.{layer}", {"T": T}).eval()
        assert_allclose(output(scratchml, read(written(T, module))), output(T, module), atol=1e-5)


def test_what_our_layers_lack_is_refused_and_not_dropped():
    for layer, message in [
        (torch.nn.AvgPool2d(2, divisor_override=1), "divisor_override"),
        (torch.nn.Conv2d(1, 1, 1, padding_mode="circular"), "padding_mode"),
        (torch.nn.Conv3d(1, 1, 1), "does not have: nn.Conv3d"),
        (torch.ones(1).bfloat16(), "float32"),
    ]:
        with pytest.raises(ValueError, match=message):
            read(written(torch, layer))


@pytest.mark.parametrize("protocol", [2, 4])
def test_a_checkpoint_of_torchs_has_equal_values(protocol):
    x = torch.arange(24.0).view(2, 3, 4)
    tensors = [
        x,
        x.permute(2, 0, 1),
        x[1, 1:, ::2],
        x[0, 0, 1],
        x[:0],
        x[0, :1].expand(3, 4),
        x > 5,
    ]
    tensors += [x.half(), x.double(), x.long(), x.int(), x.byte(), x.clone().requires_grad_()]
    notes = [
        "물고기", 2**70, -1, 0.5, None, (), {1}, frozenset([2]), b"\xff", b"", range(3),
        OrderedDict(a=[1]), Counter("aa"), defaultdict(list, a=[1]), argparse.Namespace(lr=0.1),
        np.float64(1), np.eye(2, 3, 1, "i2", order="F"), np.array(["oak"]),
        torch.float16, torch.device("cuda", 0), x.shape, Path("/a/b"),
    ]  # fmt: skip
    loaded = read(written(torch, {"tensors": tensors, 7: notes}, pickle_protocol=protocol))
    assert repr(loaded[7]) == repr(notes)
    for ours, theirs in zip(loaded["tensors"], tensors, strict=True):
        assert_array_equal(values(ours), values(theirs), strict=True)
        assert ours.requires_grad == theirs.requires_grad


def test_training_resumes_from_torchs_checkpoint_with_torch_absent(tmp_path):
    step = "optimizer.zero_grad(); (net(T.ones(2)) ** 2).sum().backward(); optimizer.step()"
    torch.manual_seed(0)
    net = torch.nn.Linear(2, 1)
    scope = {"T": torch, "net": net, "optimizer": torch.optim.Adam(net.parameters(), 0.1)}
    exec(step, scope)
    torch.save([net.state_dict(), scope["optimizer"].state_dict()], tmp_path / "lesson.pth")
    exec(step, scope)
    code = f"""
import sys; sys.modules["torch"] = None
import scratchml as T
net = T.nn.Linear(2, 1); optimizer = T.optim.Adam(net.parameters())
for part, state in zip([net, optimizer], T.load("lesson.pth")): part.load_state_dict(state)
{step}; print(net.bias.item())"""
    assert float(run_python("-c", code, cwd=tmp_path)) == pytest.approx(net.bias.item(), abs=1e-6)


def archive(description, compression=zipfile.ZIP_STORED):
    with zipfile.ZipFile(file := io.BytesIO(), "w", compression) as zipped:
        zipped.writestr("a/data.pkl", description)
        zipped.writestr("a/data/0", bytes(8))
    return file.getvalue()


class Calls:
    def __init__(self, function, *arguments):
        self.recipe = function, arguments

    def __reduce__(self):
        return self.recipe


def test_a_file_that_names_code_is_refused_by_name_and_imports_nothing(tmp_path):
    for data, message in [
        (written(torch, [Calls(os.mkdir, str(tmp_path / "made"))]), r"\.mkdir, which is refused"),
        (written(torch, Calls(eval, "1")), r"\.eval, which is refused"),
        (written(torch, Calls(getattr, "", "format")), "the function 'format'"),
        (archive(b"\x80\x02cthis\nNet\n)\x81."), "this.Net, which is refused"),
        (file_of({"type": "module", "class": "this:Net"}).getvalue(), "this.Net, which is refused"),
        (file_of({"type": "module", "class": "os:_wrap_close"}).getvalue(), "refused"),
        (pickle.dumps(1), "bare pickle"),
    ]:
        with pytest.raises(ValueError, match=message):
            read(data)
    assert "this" not in sys.modules and not os.listdir(tmp_path)


def test_damaged_foreign_and_greedy_files_are_refused_in_little_memory():
    def tensor(offset, shape, strides):
        storage = b"(X\7\0\0\0storagectorch\nFloatStorage\nX\1\0\0\x000tQ"
        layout = b"".join(pickle.dumps(part, 2)[2:-1] for part in (offset, shape, strides))
        return archive(b"ctorch._utils\n_rebuild_tensor_v2\n(" + storage + layout + b"\x89NtR.")

    assert read(tensor(1, (3,), (0,))).tolist() == [0, 0, 0]
    whole = written(torch, torch.nn.Linear(2, 2))
    np.savez(foreign := io.BytesIO(), a=np.ones(1))
    files = [whole[:n] for n in range(5, len(whole), 97)] + [foreign.getvalue()]
    files += [tensor(1, (2,), (1,)), tensor(0, (2,), (-1,)), tensor(0, (2**40,), (0,))]
    files += [
        archive(b"N" * 10**6 + b".", zipfile.ZIP_DEFLATED),
        archive(b"\x8e" + (2**40).to_bytes(8, "little") + b"."),  # bytes that are not there
        archive(b"})" + b"q\0h\0\x86" * 60 + b"Ns."),  # a key that doubles sixty times
        archive(b"})" + b"\x85" * 20_000 + b"Ns."),  # a key nested too deeply to hash
        archive(b"]q\0h\0a."),  # a list inside itself
        written(torch, Calls(set, range(10**7))),
        written(torch, Calls(bytes, 10**8)),
    ]
    layer = {"type": "module", "class": "scratchml.nn:Sequential", "buffers": {}}
    twice = [[[name, {"type": "same", "as": i}] for name in "ab"] for i in range(60)]
    doubling = [layer | {"id": i, "items": items} for i, items in enumerate([[], *twice])]
    files += [
        file_of(doubling).getvalue(),
        file_of(layer | {"items": [["__dict__", 1]]}).getvalue(),
    ]
    with peak_memory_below(10):
        assert read(archive(b"Nr\xff\xff\xff\x0f.")) is None  # a far slot in pickle's memo
        for data in files:
            with pytest.raises(ValueError, match="corrupt|not written by|times the size"):
                read(data)
