"""Several steps that act as one model: transformers first, then any estimator.

    fit:      X → fit_transform → fit_transform → ... → fit
    predict:  X →     transform →     transform → ... → predict

The point is honest testing. A scaler that is fitted before the data is split has seen the test
rows. Inside a pipeline it is fitted again on each training set, and sees nothing else.
"""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Self

import numpy as np

from scratchml.base import BaseEstimator, all_or_nothing, check_is_fitted
from scratchml.base.bunch import Bunch
from scratchml.base.wrapping import WrapperMixin, is_estimator, offered_by
from scratchml.exceptions import NotFittedError
from scratchml.validation.parameters import BOOLEAN, NONE, Rule


def _are_pairs(steps: Any) -> bool:
    """Options are checked by `fit`, so until then `steps` may be anything."""
    return isinstance(steps, list | tuple) and all(
        isinstance(pair, list | tuple) and len(pair) == 2 and isinstance(pair[0], str)
        for pair in steps
    )


def _is_skipped(step: Any) -> bool:
    return step is None or (isinstance(step, str) and step == "passthrough")


def _first_step(pipeline: "Pipeline") -> Any:
    return next(iter(pipeline._active_steps()), None)


def _last_step(pipeline: "Pipeline") -> Any:
    return pipeline.steps[-1][1] if pipeline.steps and _are_pairs(pipeline.steps) else None


def _last_transformer(pipeline: "Pipeline") -> Any:
    """The last step. If it is skipped, the pipeline can always transform, as its class can."""
    return Pipeline if _is_skipped(_last_step(pipeline)) else _last_step(pipeline)


def _irreversible_step(pipeline: "Pipeline") -> Any:
    """A step that lacks `inverse_transform`. If none does, the class, which has it."""
    steps = pipeline._active_steps()
    return next((step for step in steps if not hasattr(step, "inverse_transform")), Pipeline)


class Pipeline(WrapperMixin, BaseEstimator):
    """A list of (name, step) pairs. The option C of a step named "svc" is "svc__C".

    The steps are fitted in place. A step of None or "passthrough" is skipped. `memory` is accepted
    and not used: it would only cache the same results.

    >>> from scratchml.linear_model import LinearRegression
    >>> from scratchml.preprocessing import PolynomialFeatures
    >>> curve = Pipeline([("powers", PolynomialFeatures(2)), ("line", LinearRegression())])
    >>> curve.fit([[0], [1], [2], [3]], [0, 1, 4, 9]).predict([[10]]).round(6)
    array([100.])
    """

    _rules = {
        "steps": Rule(
            "a list of one or more (name, estimator) pairs (make_pipeline chooses the names)",
            lambda steps: _are_pairs(steps) and len(steps) > 0,
        ),
        "transform_input": NONE,
        "verbose": BOOLEAN,
    }

    def __init__(
        self, steps: Any, *, transform_input: None = None, memory: Any = None, verbose: bool = False
    ) -> None:
        self.steps = steps
        self.transform_input = transform_input
        self.memory = memory
        self.verbose = verbose

    # ---- Fitting. A keyword such as svc__sample_weight goes to the `fit` of that step.

    def fit(self, X: Any, y: Any = None, **params: Any) -> Self:
        self._fit_steps(X, y, params, last_method="fit")
        return self

    @offered_by(_last_transformer, needs="transform")
    def fit_transform(self, X: Any, y: Any = None, **params: Any) -> Any:
        return self._fit_steps(X, y, params, last_method="fit_transform")

    @offered_by(_last_step)
    def fit_predict(self, X: Any, y: Any = None, **params: Any) -> Any:
        return self._fit_steps(X, y, params, last_method="fit_predict")

    @all_or_nothing
    def _fit_steps(self, X: Any, y: Any, params: dict[str, Any], last_method: str) -> Any:
        self._check_steps()
        params_of = self._params_by_step(params)
        with _undone_on_failure(self):
            for number, (name, step) in enumerate(self.steps, start=1):
                started = time.perf_counter()
                method = last_method if number == len(self.steps) else "fit_transform"
                X = _call_fit(step, method, X, y, params_of[name])
                if self.verbose:
                    self._report(number, name, time.perf_counter() - started)
        return X

    def _check_steps(self) -> None:
        names = [name for name, _ in self.steps]
        for number, (name, step) in enumerate(self.steps, start=1):
            if names.count(name) > 1 or "__" in name or name in vars(self):
                raise ValueError(
                    f"Rename the step {name!r}. Names must be unique, must not contain '__', and "
                    f"must not be one of {sorted(vars(self))}."
                )
            needed = ["fit"] if number == len(names) else ["fit", "transform"]
            usable = all(hasattr(step, method) for method in needed) and not isinstance(step, type)
            if not (usable or _is_skipped(step)):
                raise TypeError(
                    f"The step {name!r} must be 'passthrough' or an object, made with parentheses, "
                    f"that has {' and '.join(needed)}, but is {step!r}."
                )

    def _params_by_step(self, params: dict[str, Any]) -> dict[str, dict[str, Any]]:
        by_step: dict[str, dict[str, Any]] = {name: {} for name, _ in self.steps}
        for key, value in params.items():
            name, _, rest = key.partition("__")
            if name not in by_step or not rest:
                raise ValueError(
                    f"Pipeline.fit cannot tell which step {key!r} is for. Start it with one of "
                    f"{list(by_step)}, as in {self.steps[-1][0]}__sample_weight."
                )
            by_step[name][rest] = value
        return by_step

    def _report(self, number: int, name: str, seconds: float) -> None:
        news = f" (step {number} of {len(self)}) Processing {name}, total={seconds:6.1f}s"
        print(f"[Pipeline] {news:.>59}")

    # ---- Using the fitted steps

    @offered_by(_last_step)
    def predict(self, X: Any, **params: Any) -> Any:
        return self[-1].predict(self._prepared(X), **params)

    @offered_by(_last_step)
    def predict_proba(self, X: Any) -> Any:
        return self[-1].predict_proba(self._prepared(X))

    @offered_by(_last_step)
    def predict_log_proba(self, X: Any) -> Any:
        return self[-1].predict_log_proba(self._prepared(X))

    @offered_by(_last_step)
    def decision_function(self, X: Any) -> Any:
        return self[-1].decision_function(self._prepared(X))

    @offered_by(_last_step)
    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> Any:
        weighting = {} if sample_weight is None else {"sample_weight": sample_weight}
        return self[-1].score(self._prepared(X), y, **weighting)

    @offered_by(_last_transformer)
    def transform(self, X: Any) -> Any:
        X = self._prepared(X)
        return X if _is_skipped(self[-1]) else self[-1].transform(X)

    @offered_by(_irreversible_step)
    def inverse_transform(self, X: Any) -> Any:
        for step in reversed(self._active_steps()):
            X = step.inverse_transform(X)
        return X

    def get_feature_names_out(self, input_features: Any = None) -> Any:
        for step in self._active_steps():
            input_features = step.get_feature_names_out(input_features)
        return input_features

    def _prepared(self, X: Any) -> Any:
        """X as the last step sees it."""
        for _, step in self.steps[:-1]:
            if not _is_skipped(step):
                X = step.transform(X)
        return X

    # ---- Reaching the steps

    def __len__(self) -> int:
        return len(self.steps)

    def __getitem__(self, key: int | str | slice) -> Any:
        """A step by position or name, or a pipeline that shares a slice of the steps."""
        if isinstance(key, slice):
            if key.step not in (None, 1):
                raise ValueError("A slice of a pipeline cannot skip or reverse steps.")
            return type(self)(self.steps[key], memory=self.memory, verbose=self.verbose)
        return self.named_steps[key] if isinstance(key, str) else self.steps[key][1]

    @property
    def named_steps(self) -> Bunch:
        return Bunch(self.steps if _are_pairs(self.steps) else [])

    def _active_steps(self) -> list[Any]:
        return [step for step in self.named_steps.values() if not _is_skipped(step)]

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        own = super().get_params(deep=False)
        return own | self.named_steps | super().get_params(deep=True) if deep else own

    def _inner_estimators(self) -> dict[str, Any]:
        return {name: step for name, step in self.named_steps.items() if is_estimator(step)}

    def _assign(self, params: dict[str, Any]) -> None:
        """Setting a step's name, as in set_params(scale=MinMaxScaler()), replaces that step."""
        steps = params.get("steps", self.steps)
        if _are_pairs(steps) and any(name in params for name, _ in steps):
            params = params.copy()
            params["steps"] = [(name, params.pop(name, step)) for name, step in steps]
        super()._assign(params)

    # ---- What a pipeline takes from its first and last steps

    @property
    def classes_(self) -> np.ndarray:
        return _last_step(self).classes_

    @property
    def n_features_in_(self) -> int:  # type: ignore[override]
        return _first_step(self).n_features_in_

    @property
    def feature_names_in_(self) -> np.ndarray:  # type: ignore[override]
        return _first_step(self).feature_names_in_

    def __sklearn_is_fitted__(self) -> bool:
        try:
            for step in self._active_steps()[-1:]:  # the last one, if there is any
                check_is_fitted(step)
        except NotFittedError:
            return False
        return True

    def _wrapped(self) -> Any:
        return _last_step(self)


def make_pipeline(
    *steps: Any, memory: Any = None, transform_input: None = None, verbose: bool = False
) -> Pipeline:
    """A pipeline whose steps are named after their classes.

    >>> from scratchml.preprocessing import StandardScaler
    >>> list(make_pipeline(StandardScaler(), StandardScaler(), None).named_steps)
    ['standardscaler-1', 'standardscaler-2', 'nonetype']
    """
    kinds = [step if isinstance(step, str) else type(step).__name__.lower() for step in steps]
    names = [
        f"{kind}-{kinds[: position + 1].count(kind)}" if kinds.count(kind) > 1 else kind
        for position, kind in enumerate(kinds)
    ]
    pairs = list(zip(names, steps))
    return Pipeline(pairs, transform_input=transform_input, memory=memory, verbose=verbose)


def _call_fit(step: Any, method: str, X: Any, y: Any, params: dict[str, Any]) -> Any:
    if _is_skipped(step):
        return X
    if method == "fit_transform" and not hasattr(step, method):
        return step.fit(X, y, **params).transform(X)
    return getattr(step, method)(X, y, **params)


@contextmanager
def _undone_on_failure(pipeline: Pipeline) -> Iterator[None]:
    """If a late step fails, put the early ones back too: a new scaler would ruin the old model."""
    parts = [part for part in pipeline.get_params().values() if hasattr(part, "fit")]
    before = [(part, vars(part).copy()) for part in parts if hasattr(part, "__dict__")]
    try:
        yield
    except BaseException:  # Ctrl-C too
        for part, attributes in before:
            part.__dict__ = attributes
        raise
