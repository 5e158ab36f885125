"""What voting and stacking share: a list of named models, each fitted on the same rows."""

from typing import Any

import numpy as np

from scratchml.backend import to_host
from scratchml.base import TransformerMixin, check_is_fitted, clone, is_classifier, is_regressor
from scratchml.base.bunch import Bunch
from scratchml.base.composite import Composite, check_part, is_word, named_list
from scratchml.base.names import input_names
from scratchml.parallel import Workers
from scratchml.preprocessing import LabelEncoder
from scratchml.preprocessing.base import as_mixed_table
from scratchml.validation import as_labels, as_targets, check_same_rows


class Committee(TransformerMixin, Composite):
    """The members, and their fitting.

    Options:
        estimators: A list of (name, model). "drop" in place of a model leaves it out. The models
            help each other most when they make different mistakes.
    """

    _parts_option = "estimators"
    _rules = {"estimators": named_list("(name, estimator) pairs")}
    estimators: Any
    n_jobs: int | None
    verbose: int

    @property
    def named_estimators(self) -> Bunch:
        return self._parts()

    @property
    def named_estimators_(self) -> Bunch:
        return Bunch(zip(self._names, self.estimators_, strict=True))

    @property
    def n_features_in_(self) -> int:  # type: ignore[override]
        return self.estimators_[0].n_features_in_

    @property
    def feature_names_in_(self) -> np.ndarray:  # type: ignore[override]
        return self.estimators_[0].feature_names_in_

    def _members(self) -> dict[str, Any]:
        members = {name: m for name, m in self._parts().items() if not is_word(m, "drop")}
        if not members:
            raise ValueError("Every model is dropped. Keep at least one.")
        for name, member in members.items():
            check_part(name, member, "fit", "predict")
            if is_classifier(self) and is_regressor(member):
                raise ValueError(f"The member {name!r} is a regressor, but must be a classifier.")
            if is_regressor(self) and is_classifier(member):
                raise ValueError(f"The member {name!r} is a classifier, but must be a regressor.")
        return members

    def _targets(self, X: Any, y: Any) -> np.ndarray:
        """y as the members see it. Classes become the codes 0, 1, 2, ..."""
        n_rows = len(as_mixed_table(X))
        if not is_classifier(self):
            return to_host(as_targets(y, n_rows))
        labels = as_labels(y)
        check_same_rows(n_rows, labels, "y")
        self.le_ = LabelEncoder().fit(labels)
        self.classes_ = self.le_.classes_
        return self.le_.transform(labels)

    def _fit_members(self, X: Any, y: np.ndarray, weighting: dict[str, Any]) -> None:
        members, workers = self._members(), Workers(self.n_jobs, verbose=self.verbose)
        self._names = list(members)
        self.estimators_ = workers.run(fitted_copy, (X, y, weighting), zip(members.values()))

    def _ask(self, method: str, X: Any) -> np.ndarray:
        """Every member's answer: (members, rows) or (members, rows, classes)."""
        check_is_fitted(self)
        return np.array([to_host(getattr(member, method)(X)) for member in self.estimators_])

    def _column_names(self, widths: list[int], input_features: Any) -> list[str]:
        """A name for each column of each member's answer."""
        input_names(self, input_features)
        prefix = type(self).__name__.lower()
        return [
            f"{prefix}_{name}{column if width > 1 else ''}"
            for name, width in zip(self._names, widths)
            for column in range(width)
        ]


def fitted_copy(X: Any, y: Any, weighting: dict[str, Any], model: Any) -> Any:
    model = clone(model)
    model.fit(X, y, **weighting)
    return model


def weighted_by(sample_weight: Any) -> dict[str, Any]:
    """The keyword for `fit`, which not every model has."""
    return {} if sample_weight is None else {"sample_weight": to_host(sample_weight)}
