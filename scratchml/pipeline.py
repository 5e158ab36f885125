"""Several steps that act as one model: transformers first, then any estimator.

    fit:      X → fit_transform → fit_transform → ... → fit
    predict:  X →     transform →     transform → ... → predict

The point is to avoid data leakage. A scaler that is fitted before the data is split has seen
the test rows. Inside a pipeline it is fitted again on each training set, and sees no others.
"""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Self

import numpy as np

from scratchml.base import all_or_nothing, check_is_fitted
from scratchml.base.bunch import Bunch
from scratchml.base.composite import Composite, check_part, is_word, named_list, names_for
from scratchml.base.output import pass_output_on
from scratchml.base.wrapping import WrapperMixin, offered_by
from scratchml.exceptions import NotFittedError
from scratchml.manual import public_names
from scratchml.validation.parameters import BOOLEAN, NONE

__all__ = ["Pipeline", "make_pipeline"]
__dir__ = public_names(globals())


def _is_skipped(step: Any) -> bool:
    return step is None or is_word(step, "passthrough")


def _first_step(pipeline: "Pipeline") -> Any:
    return next(iter(pipeline._active_steps()), None)


def _last_step(pipeline: "Pipeline") -> Any:
    return next(reversed(pipeline.named_steps.values()), None)


def _last_transformer(pipeline: "Pipeline") -> Any:
    """The last step. If it is skipped, the pipeline can always transform, as its class can."""
    return Pipeline if _is_skipped(_last_step(pipeline)) else _last_step(pipeline)


def _irreversible_step(pipeline: "Pipeline") -> Any:
    """A step that lacks `inverse_transform`. If none does, the class, which has it."""
    steps = pipeline._active_steps()
    return next((step for step in steps if not hasattr(step, "inverse_transform")), Pipeline)


class Pipeline(WrapperMixin, Composite):
    """A list of (name, step) pairs. The option C of a step named "svc" is "svc__C".

    >>> from scratchml.linear_model import LinearRegression
    >>> from scratchml.preprocessing import PolynomialFeatures
    >>> curve = Pipeline([("powers", PolynomialFeatures(2)), ("line", LinearRegression())])
    >>> curve.fit([[0], [1], [2], [3]], [0, 1, 4, 9]).predict([[10]]).round(6)
    array([100.])

    Options:
        steps: The (name, step) pairs. A step of None or "passthrough" is skipped.
        verbose: Whether to print how long each step takes to fit.
        memory: Accepted and not used.
        transform_input: Not supported, and must be None.

    Learns:
        named_steps: The steps, which are fitted in place.
    """

    _parts_option = "steps"
    _rules = {
        "steps": named_list("(name, estimator) pairs (make_pipeline chooses the names)"),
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
        params_of = self._params_by_step(params)
        with _undone_on_failure(self):
            for number, (name, step) in enumerate(self.steps, start=1):
                started = time.perf_counter()
                method = last_method if number == len(self) else "fit_transform"
                X = fit_step(step, method, X, y, **params_of[name])
                if self.verbose:
                    total = f"total={time.perf_counter() - started:6.1f}s"
                    news = f" (step {number} of {len(self)}) Processing {name}, {total}"
                    print(f"[Pipeline] {news:.>59}")
        return X

    def _check_params(self) -> None:
        super()._check_params()
        for number, (name, step) in enumerate(self.steps, start=1):
            if not _is_skipped(step):
                check_part(name, step, *(["fit"] if number == len(self) else ["fit", "transform"]))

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

    def set_output(self, *, transform: str | None = None) -> Self:
        """Make every step return a DataFrame ("pandas") or an array ("default")."""
        pass_output_on(self._active_steps(), transform)
        return self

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
        return self._parts()

    def _active_steps(self) -> list[Any]:
        return [step for step in self.named_steps.values() if not _is_skipped(step)]

    def _diagram(self) -> list[list[tuple[str, Any]]]:
        return [[step] for step in self.named_steps.items()]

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
    pairs = list(zip(names_for(steps), steps))
    return Pipeline(pairs, transform_input=transform_input, memory=memory, verbose=verbose)


def fit_step(step: Any, method: str, X: Any, y: Any, /, **params: Any) -> Any:
    """Call one of the step's fitting methods. It need not have a `fit_transform` of its own."""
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
