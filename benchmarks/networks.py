"""Workloads that train a network. `torch` here is whichever library is being timed."""

from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

import numpy as np

from benchmarks.data import Split
from benchmarks.quality import of_predictions
from benchmarks.workload import Builder, Quality, Setting, Task


@dataclass(frozen=True)
class MLP:
    """Linear layers of these widths, with a ReLU between each two."""

    widths: tuple[int, ...]

    def __call__(self, nn: Any) -> Any:
        layers = [each for pair in pairwise(self.widths) for each in (nn.Linear(*pair), nn.ReLU())]
        return nn.Sequential(*layers[:-1])

    @property
    def flops_per_row(self) -> int:
        """A product forward and two backward per layer, except that the data needs no gradient."""
        weights = [n_in * n_out for n_in, n_out in pairwise(self.widths)]
        return 6 * sum(weights) - 2 * weights[0]


def course_cnn(nn: Any) -> Any:
    """Three convolutions and five linear layers, as a first course builds for Fashion-MNIST."""
    return nn.Sequential(
        *(nn.Conv2d(1, 10, 3), nn.ReLU(), nn.BatchNorm2d(10)),
        *(nn.Conv2d(10, 20, 3, stride=2), nn.ReLU(), nn.BatchNorm2d(20)),
        *(nn.Conv2d(20, 40, 3, stride=2), nn.Flatten()),
        *(nn.Linear(1000, 500), nn.Dropout(0.2), nn.ReLU(), nn.BatchNorm1d(500)),
        *(nn.Linear(500, 250), nn.Linear(250, 100), nn.Dropout(0.2), nn.ReLU()),
        *(nn.BatchNorm1d(100), nn.Linear(100, 50), nn.Linear(50, 10)),
    )


def two_block_cnn(nn: Any) -> Any:
    """The CNN that most courses build."""
    return nn.Sequential(
        *(nn.Conv2d(1, 32, 3, padding=1), nn.ReLU(), nn.MaxPool2d(2)),
        *(nn.Conv2d(32, 64, 3, padding=1), nn.ReLU(), nn.MaxPool2d(2)),
        *(nn.Flatten(), nn.Linear(7 * 7 * 64, 10)),
    )


def lenet(nn: Any) -> Any:
    return nn.Sequential(
        *(nn.Conv2d(1, 6, 5, padding=2), nn.ReLU(), nn.MaxPool2d(2)),
        *(nn.Conv2d(6, 16, 5), nn.ReLU(), nn.MaxPool2d(2)),
        *(nn.Flatten(), *MLP((400, 120, 84, 10))(nn)),
    )


def tokens(setting: Setting) -> Split:
    """Sequences of 64 tokens out of 65. The label is the last token."""
    X = np.random.default_rng(0).integers(0, 65, (setting.rows(320, least=4), 64))
    return Split(X, X[:, -1].copy(), None, None)


def _on_tokens(nn: Any, body: Any, call: Callable[[Any, Any], Any]) -> Any:
    class Network(nn.Module):
        def __init__(self) -> None:
            super().__init__()
            self.embed, self.body, self.head = nn.Embedding(65, 128), body, nn.Linear(128, 65)

        def forward(self, x: Any) -> Any:
            return self.head(call(self.body, self.embed(x.long()))[:, -1])

    return Network()


def recurrent(kind: str) -> Callable[[Any], Any]:
    return lambda nn: _on_tokens(
        nn, getattr(nn, kind)(128, 128, batch_first=True), lambda layer, x: layer(x)[0]
    )


def gpt(nn: Any) -> Any:
    options = {"dropout": 0, "activation": "gelu", "batch_first": True, "norm_first": True}
    layer = nn.TransformerEncoderLayer(128, 4, 512, **options)
    mask = nn.Transformer.generate_square_subsequent_mask(64)
    body = nn.TransformerEncoder(layer, 4, enable_nested_tensor=False)
    return _on_tokens(nn, body, lambda body, x: body(x, mask.to(x.device), is_causal=True))


@dataclass(frozen=True)
class Train:
    """Times the usual training loop. Every run starts from the same seed and a new network."""

    network: Callable[[Any], Any]
    data: Callable[[Setting], Split]
    row_shape: tuple[int, ...] = (-1,)
    batch_size: int = 128
    epochs: int = 1
    optimizer: str = "Adam"
    options: dict[str, Any] = field(default_factory=dict)
    per_step: bool = False
    loader: bool = True  # or else batches cut beforehand, which leaves only the step itself

    def __call__(self, setting: Setting) -> Task:
        torch, nn = setting.find(""), setting.find("nn")
        data = self.data(setting)
        batches = self._batches(setting, data)
        epochs = min(
            self.epochs, setting.rows(self.epochs, least=1)
        )  # only a quick check cuts them
        criterion = nn.CrossEntropyLoss()
        model = optimizer = None

        def reset() -> None:
            nonlocal model, optimizer
            torch.manual_seed(0)
            model = self.network(nn).to(setting.device)
            optimizer = setting.find(f"optim.{self.optimizer}")(model.parameters(), **self.options)

        def train() -> list[Any]:
            for _ in range(epochs):
                losses = []
                for inputs, labels in batches:
                    optimizer.zero_grad()
                    loss = criterion(model(inputs), labels)
                    loss.backward()
                    optimizer.step()
                    losses.append(loss.detach())
            return losses

        return Task(
            train,
            lambda losses: mean_loss([loss.item() for loss in losses]),
            reset,
            steps=epochs * len(batches) if self.per_step else 1,
            flops=epochs * len(data.X) * getattr(self.network, "flops_per_row", 0),
            precision="float32",
        )

    def _batches(self, setting: Setting, data: Split) -> Any:
        torch, utils = setting.find(""), setting.find("utils.data")
        rows = data.X.astype(np.float32, copy=False).reshape(len(data.X), *self.row_shape)
        X, y = (torch.from_numpy(array).to(setting.device) for array in (rows, data.y))
        if self.loader:
            return utils.DataLoader(utils.TensorDataset(X, y), self.batch_size, shuffle=True)
        cuts = [slice(at, at + self.batch_size) for at in range(0, len(X), self.batch_size)]
        return [(X[cut], y[cut]) for cut in cuts]


def mean_loss(losses: list[float]) -> Quality:
    """Over the last epoch. Rounding differences grow during training, hence the wide slack."""
    return Quality("loss", float(np.mean(losses)), -1, 0.05)


def gradient_descent(
    name: str, table: Callable[[Setting], Split], epochs: int, batch_size: int | None
) -> Builder:
    """GDRegressor or SoftmaxRegression. The peer runs the same steps as a one-layer network."""

    def build(setting: Setting) -> Task:
        data = table(setting)

        def fit_estimator() -> Any:
            options = {"max_iter": epochs, "tol": 0, "batch_size": batch_size, "random_state": 0}
            model = setting.find(f"linear_model.{name}")(learning_rate=0.01, **options)
            return model.fit(data.X, data.y).predict(data.X_test)

        def fit_layer() -> Any:
            return _descend_in_torch(setting.find(""), data, epochs, batch_size or len(data.X))

        fit = fit_estimator if setting.library == "scratchml" else fit_layer
        return Task(fit, lambda predicted: of_predictions(predicted, data.y_test))

    return build


def _descend_in_torch(torch: Any, data: Split, epochs: int, batch_size: int) -> np.ndarray:
    classifies = data.y.dtype.kind == "i"
    X, y = torch.from_numpy(data.X), torch.from_numpy(data.y if classifies else data.y[:, None])
    layer = torch.nn.Linear(X.shape[1], data.y.max() + 1 if classifies else 1, dtype=X.dtype)
    for parameter in layer.parameters():
        torch.nn.init.zeros_(parameter)
    criterion = torch.nn.CrossEntropyLoss() if classifies else torch.nn.MSELoss()
    optimizer = torch.optim.SGD(layer.parameters(), lr=0.01)
    torch.manual_seed(0)
    for _ in range(epochs):
        batches = torch.randperm(len(X)).split(batch_size) if batch_size < len(X) else [...]
        for rows in batches:
            optimizer.zero_grad()
            criterion(layer(X[rows]), y[rows]).backward()
            optimizer.step()
    scores = layer(torch.from_numpy(data.X_test)).detach().numpy()
    return scores.argmax(axis=1) if classifies else scores[:, 0]
