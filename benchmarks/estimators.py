"""Workloads that fit or use an estimator. Each is timed as a user calls it, validation included."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from benchmarks import quality
from benchmarks.data import Split
from benchmarks.workload import Quality, Setting, Task


@dataclass(frozen=True)
class Fit:
    """Times `fit`."""

    model: Any  # a path such as "svm.SVC", or the class itself
    data: Callable[[Setting], Split]
    options: dict[str, Any] = field(default_factory=dict)
    judge: Callable[[Any, Split], Quality] = quality.held_out
    flops: Callable[[Split], float] = lambda data: 0

    def prepare(self, setting: Setting) -> tuple[Split, Callable[[], Any]]:
        """The data, and a function that fits a new model to it."""
        data = self.data(setting)
        kind = setting.find(self.model) if isinstance(self.model, str) else self.model
        return data, lambda: kind(**self.options).fit(data.X, data.y)

    def __call__(self, setting: Setting) -> Task:
        data, fit = self.prepare(setting)
        return Task(fit, lambda model: self.judge(model, data), flops=self.flops(data))


class FitAndPredict(Fit):
    """Times both, for a model such as KNN that may do its work in either."""

    def __call__(self, setting: Setting) -> Task:
        data, fit = self.prepare(setting)
        return Task(
            lambda: fit().predict(data.X_test),
            lambda predicted: quality.of_predictions(predicted, data.y_test),
            flops=self.flops(data),
            precision="float32",
        )


class FitAndScore(Fit):
    """Times a classifier's `fit` and `score`, the two lines of every first lesson."""

    def __call__(self, setting: Setting) -> Task:
        data, fit = self.prepare(setting)
        return Task(
            lambda: fit().score(data.X_test, data.y_test),
            lambda score: Quality("accuracy", float(score), +1, quality.TIES),
        )


class FitTransform(Fit):
    """Times a transformer's `fit_transform`."""

    def __call__(self, setting: Setting) -> Task:
        data, kind = self.data(setting), setting.find(self.model)

        def fit_transform() -> Any:
            model = kind(**self.options)
            model.fit_transform(data.X)
            return model

        return Task(fit_transform, lambda model: self.judge(model, data))


class PartialFit(Fit):
    """Times one pass of `partial_fit` over batches of 32 rows."""

    def __call__(self, setting: Setting) -> Task:
        data, kind = self.data(setting), setting.find(self.model)
        extra = {"classes": sorted(set(data.y.tolist()))} if data.y.dtype.kind == "i" else {}

        def feed() -> Any:
            model = kind(**self.options)
            for start in range(0, len(data.X), 32):
                model.partial_fit(data.X[start : start + 32], data.y[start : start + 32], **extra)
            return model

        return Task(feed, lambda model: self.judge(model, data))


@dataclass(frozen=True)
class Use(Fit):
    """Times one method of a model that is already fitted, on the test rows."""

    method: str = "predict"
    one_row: bool = False

    def __call__(self, setting: Setting) -> Task:
        data, fit = self.prepare(setting)
        model = fit()
        method = getattr(model, self.method)
        X = data.X_test[:1] if self.one_row else data.X_test
        kernel_flops = 2 * len(X) * model.support_vectors_.size if hasattr(model, "support_") else 0
        return Task(lambda: method(X), lambda _: self.judge(model, data), flops=kernel_flops)


def distance_flops(data: Split) -> float:
    return 2 * data.X.size * len(data.X_test)


def gram_flops(data: Split) -> float:
    """XᵀX is symmetric, so half of its 2·n·d² operations suffice."""
    return data.X.size * data.X.shape[1]
