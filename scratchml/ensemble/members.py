"""Making the members of an ensemble from one unfitted model, and keeping them for a warm start."""

import inspect
from typing import Any

import numpy as np

from scratchml.backend import Array
from scratchml.base import clone, is_classifier, is_regressor
from scratchml.base.wrapping import is_estimator
from scratchml.validation import encode_labels
from scratchml.validation.parameters import NONE, Rule

MAX_SEED = 2**31 - 1
MODEL = NONE | Rule("a model, such as DecisionTreeClassifier()", is_estimator)


def checked_model(ensemble: Any, default: Any) -> Any:
    """An unfitted copy of the ensemble's `estimator`, which must not be of the wrong kind."""
    model = default if ensemble.estimator is None else clone(ensemble.estimator)
    if is_regressor(model) if is_classifier(ensemble) else is_classifier(model):
        raise ValueError(
            f"{type(ensemble).__name__} cannot be made of {type(model).__name__}. Give it a "
            f"{ensemble._estimator_type}, such as {type(default).__name__}()."
        )
    return model


def seeded_clone(model: Any, rng: "np.random.RandomState") -> Any:
    """A fresh copy, in which every `random_state` has a seed of its own."""
    names = [name for name in sorted(model.get_params()) if name.split("__")[-1] == "random_state"]
    return clone(model).set_params(**{name: int(rng.randint(MAX_SEED)) for name in names})


def takes_weights(model: Any) -> bool:
    return "sample_weight" in inspect.signature(model.fit).parameters


def flat_if_single(columns: Array) -> Array:
    return columns[:, 0] if columns.shape[1] == 1 else columns


# ---- `warm_start` adds members to those of the last fit, so the data must be of the same kind


def is_continued(ensemble: Any) -> bool:
    return bool(ensemble.warm_start) and bool({"estimators_", "trees_"} & vars(ensemble).keys())


def kept_members(ensemble: Any, attribute: str, option: str) -> list[Any]:
    earlier = list(getattr(ensemble, attribute)) if is_continued(ensemble) else []
    if len(earlier) > getattr(ensemble, option):
        raise ValueError(
            f"warm_start can only add to the {len(earlier)} that are fitted, but {option} is "
            f"{getattr(ensemble, option)}. Raise it, or turn warm_start off."
        )
    return earlier


def continued_features(ensemble: Any, X: Any) -> Array:
    return (ensemble._features if is_continued(ensemble) else ensemble._fit_features)(X, "any")


def continued_labels(ensemble: Any, y: Any, n_rows: int, min_classes: int = 1) -> np.ndarray:
    """Store `classes_`, and return each row's code."""
    classes, codes = encode_labels(y, n_rows, min_classes)
    if is_continued(ensemble) and classes.tolist() != ensemble.classes_.tolist():
        raise ValueError(
            f"warm_start needs the classes of the last fit, {ensemble.classes_.tolist()}, but y "
            f"has {classes.tolist()}. Turn it off."
        )
    ensemble.classes_ = classes
    return codes
