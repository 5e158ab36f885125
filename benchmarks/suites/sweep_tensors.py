"""Layers, losses, tensor operations, optimisers and loaders, beside PyTorch's.

A layer, loss or operation is timed forward and backward, on a small input and on a large one.
"""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from benchmarks.data import Fashion, Table
from benchmarks.networks import MLP
from benchmarks.quality import magnitude
from benchmarks.workload import TORCH, Builder, Setting, Task, Workload

Shape = tuple[int, ...]
ROWS = {"small": (16, 32), "large": (512, 1024)}
IMAGES = {"small": (4, 3, 8, 8), "large": (64, 16, 28, 28)}
SEQUENCES = {"small": (4, 8, 16), "large": (32, 64, 128)}
SIGNALS = {"small": (4, 3, 16), "large": (64, 32, 256)}

# name: (the input's shapes, the layer's arguments given the input's width)
LAYERS: dict[str, tuple[dict[str, Shape], Callable[[int], tuple]]] = {
    "Linear": (ROWS, lambda width: (width, width)),
    "Conv2d": (IMAGES, lambda channels: (channels, 2 * channels, 3, 1, 1)),
    "MaxPool2d": (IMAGES, lambda _: (2,)),
    "AvgPool2d": (IMAGES, lambda _: (2,)),
    "BatchNorm1d": (ROWS, lambda width: (width,)),
    "BatchNorm2d": (IMAGES, lambda channels: (channels,)),
    "Flatten": (IMAGES, lambda _: ()),
    "Softmax": (ROWS, lambda _: (1,)),
    "LogSoftmax": (ROWS, lambda _: (1,)),
    **dict.fromkeys(["Dropout", "ReLU", "LeakyReLU", "Sigmoid", "Tanh"], (ROWS, lambda _: ())),
    **dict.fromkeys(["ELU", "SELU", "GELU", "SiLU", "Softplus"], (ROWS, lambda _: ())),
    **dict.fromkeys(["RNNCell", "GRUCell", "LSTMCell"], (ROWS, lambda width: (width, 64))),
    **dict.fromkeys(["RNN", "GRU", "LSTM"], (SEQUENCES, lambda width: (width, width))),
    "LayerNorm": (ROWS, lambda width: (width,)),
    "Conv1d": (SIGNALS, lambda channels: (channels, 2 * channels, 3)),
    "MaxPool1d": (SIGNALS, lambda _: (2,)),
    "ConvTranspose2d": (IMAGES, lambda channels: (channels, channels, 4, 2, 1)),
    "AdaptiveAvgPool2d": (IMAGES, lambda _: (1,)),
    "Upsample": (IMAGES, lambda _: (None, 2)),
    "Dropout2d": (IMAGES, lambda _: ()),
    "MultiheadAttention": (SEQUENCES, lambda width: (width, 4)),
    "TransformerEncoderLayer": (SEQUENCES, lambda width: (width, 4, 4 * width, 0.0)),
    "TransformerDecoderLayer": (SEQUENCES, lambda width: (width, 4, 4 * width, 0.0)),
}
# How many times a layer takes its input: as query, key and value, or as target and memory.
INPUTS = {"MultiheadAttention": 3, "TransformerDecoderLayer": 2}
LOSSES = [
    "CrossEntropyLoss",
    "NLLLoss",
    "MSELoss",
    "L1Loss",
    "BCELoss",
    "BCEWithLogitsLoss",
    "SmoothL1Loss",
    "CosineEmbeddingLoss",
]
OPERATIONS: dict[str, Callable[[Any, Any], Any]] = {
    "arithmetic": lambda torch, x: (2 * x + 1) ** 2 / (x + 3),
    "exp-log": lambda torch, x: torch.log(1 + torch.exp(x)),
    "cube": lambda torch, x: (x - 0.5) ** 3,
    "outer": lambda torch, x: x[:, :1] * x[:1],
    "steps": lambda torch, x: torch.stack([x[:, t] * 2 for t in range(x.shape[1])]),
    "matmul": lambda torch, x: x @ x.T,
    "mean-std": lambda torch, x: (x - x.mean(dim=0)) / x.std(dim=0),
    "max": lambda torch, x: x.max(dim=1)[0],
    "cat-slice": lambda torch, x: torch.cat([x[:, 1:], x[:, :1]], dim=1),
}
OPTIMIZERS = {
    "SGD": {"lr": 0.01, "momentum": 0.9},
    "Adam": {},
    "AdamW": {},
    "RMSprop": {},
    "Adagrad": {},
    "Adadelta": {},
}


def _uniform(setting: Setting, shape: Shape, seed: int) -> Any:
    values = np.random.default_rng(seed).uniform(0.01, 0.99, shape).astype(np.float32)
    return setting.find("tensor")(values)


def _forward_and_backward(make: Callable[[Setting, Shape], Any], full_shape: Shape) -> Builder:
    """`make` returns the function to time."""

    def build(setting: Setting) -> Task:
        shape = (setting.rows(full_shape[0], least=4), *full_shape[1:])
        setting.find("manual_seed")(0)
        function, x = make(setting, shape), _uniform(setting, shape, 0).requires_grad_()
        parameters = list(function.parameters()) if hasattr(function, "parameters") else []
        gradient = _uniform(setting, tuple(function(x).shape), 1)

        def forget_gradients() -> None:
            for leaf in (x, *parameters):
                leaf.grad = None

        return Task(
            lambda: function(x).backward(gradient),
            None if getattr(function, "is_random", False) else lambda _: magnitude(x.grad.numpy()),
            forget_gradients,
        )

    return build


def _layer(name: str) -> Callable[[Setting, Shape], Any]:
    def make(setting: Setting, shape: Shape) -> Any:
        shapes, arguments = LAYERS[name]
        layer = setting.find(f"nn.{name}")(*arguments(shape[-1 if shapes is SEQUENCES else 1]))

        def forward(x: Any) -> Any:
            result = layer(*[x] * INPUTS.get(name, 1))
            return result[0] if isinstance(result, tuple) else result

        forward.parameters, forward.is_random = layer.parameters, "Dropout" in name
        return forward

    return make


def _loss(name: str) -> Callable[[Setting, Shape], Any]:
    def make(setting: Setting, shape: Shape) -> Any:
        criterion, target = setting.find(f"nn.{name}")(), _uniform(setting, shape, 2)
        if name in ("CrossEntropyLoss", "NLLLoss"):
            target = target.argmax(dim=1)
        if name == "CosineEmbeddingLoss":
            signs = (target[:, 0] > 0.5) * 2 - 1
            return lambda x: criterion(x, target, signs)
        return lambda x: criterion(x, target)

    return make


def _operation(name: str) -> Callable[[Setting, Shape], Any]:
    def make(setting: Setting, shape: Shape) -> Any:
        torch = setting.find("")
        return lambda x: OPERATIONS[name](torch, x)

    return make


def _optimizer_step(name: str, network: MLP) -> Builder:
    def build(setting: Setting) -> Task:
        setting.find("manual_seed")(0)
        model = network(setting.find("nn"))
        optimizer = setting.find(f"optim.{name}")(model.parameters(), **OPTIMIZERS[name])
        model(_uniform(setting, (16, network.widths[0]), 0)).sum().backward()
        return Task(optimizer.step, lambda _: magnitude(model[0].weight.detach().numpy()))

    return build


def _inference(network: MLP, rows: int) -> Builder:
    def build(setting: Setting) -> Task:
        torch = setting.find("")
        torch.manual_seed(0)
        model = network(setting.find("nn")).eval()
        x = _uniform(setting, (setting.rows(rows), network.widths[0]), 0)
        return Task(torch.no_grad()(lambda: model(x)), lambda scores: magnitude(scores.numpy()))

    return build


def _loader_pass(table: Any, own_dataset: bool) -> Builder:
    def build(setting: Setting) -> Task:
        torch, utils, data = setting.find(""), setting.find("utils.data"), table(setting)
        X, y = torch.from_numpy(data.X), torch.from_numpy(data.y)

        class OwnDataset(utils.Dataset):
            def __len__(self) -> int:
                return len(X)

            def __getitem__(self, index: int) -> tuple[Any, Any]:
                return X[index], y[index]

        dataset = OwnDataset() if own_dataset else utils.TensorDataset(X, y)
        loader = utils.DataLoader(dataset, batch_size=64, shuffle=True)
        return Task(
            lambda: [labels for _, labels in loader],
            lambda batches: magnitude(batches[0].numpy()),
            lambda: torch.manual_seed(0),
        )

    return build


def _counting(setting: Setting) -> Task:
    """A bigram model's table, filled one element at a time."""
    pairs = np.random.default_rng(0).integers(0, 27, (setting.rows(5_000), 2)).tolist()

    def count() -> Any:
        N = setting.find("zeros")((27, 27), dtype=setting.find("int32"))
        for i, j in pairs:
            N[i, j] += 1
        return N

    return Task(count, lambda N: magnitude(N.numpy()))


def _builders() -> Iterator[tuple[str, str, Builder]]:
    functions = [
        *((name, shapes, _layer(name)) for name, (shapes, _) in LAYERS.items()),
        *((name, ROWS, _loss(name)) for name in LOSSES),
        *((f"Tensor.{name}", ROWS, _operation(name)) for name in OPERATIONS),
    ]
    for name, shapes, make in functions:
        for case, shape in shapes.items():
            yield f"{name}/{case}", " × ".join(map(str, shape)), _forward_and_backward(make, shape)

    large = MLP((784, 256, 128, 64, 10))
    for case, network in (("small", MLP((13, 96, 2))), ("large", large)):
        title = "-".join(map(str, network.widths))
        for name in OPTIMIZERS:
            yield f"optim.{name}/{case}", title, _optimizer_step(name, network)
    yield "Tensor.count/loop", "5,000 elements", _counting
    yield "Sequential/predict-one", "1 × 784", _inference(large, 1)
    yield "Sequential/predict-many", "10,000 × 784", _inference(large, 10_000)

    for case, title, table in (
        ("small", "150 × 5", Table(150, 5, classes=3, dtype="float32")),
        ("large", "10,000 × 784", Fashion(10_000, dtype="float32")),
    ):
        yield f"DataLoader/TensorDataset-{case}", title, _loader_pass(table, own_dataset=False)
        yield f"DataLoader/own-Dataset-{case}", title, _loader_pass(table, own_dataset=True)


TENSOR_ROWS = [Workload(name, title, build, TORCH) for name, title, build in _builders()]
