"""scikit-learn's `Display` classes for scores. Each holds its numbers, and `plot` draws them.

They are imported from `metrics` and `model_selection`, as a lesson expects.
"""

import inspect
from typing import Any, Self

import numpy as np

from scratchml import metrics, model_selection
from scratchml.plot.style import axes, label, line_style, values_of, with_fonts
from scratchml.validation import check_random_state
from scratchml.validation.parameters import one_of


class Display:
    def __init__(self, **numbers: Any) -> None:
        vars(self).update(numbers)

    def _finish(self, ax: Any, xlabel: Any, ylabel: Any) -> Self:
        ax.set(xlabel=label(xlabel, 60), ylabel=label(ylabel, 50))
        if ax.get_legend_handles_labels()[0]:
            ax.legend()
        self.ax_, self.figure_ = with_fonts(ax), ax.figure
        return self


class ConfusionMatrixDisplay(Display):
    """Counts of rows by true class (down) and predicted class (across)."""

    def __init__(self, confusion_matrix: Any, *, display_labels: Any = None) -> None:
        self.confusion_matrix, self.display_labels = confusion_matrix, display_labels

    @classmethod
    def from_estimator(cls, estimator: Any, X: Any, y: Any, **options: Any) -> Self:
        return cls.from_predictions(y, estimator.predict(X), **options)

    @classmethod
    def from_predictions(
        cls, y_true: Any, y_pred: Any, *, display_labels: Any = None, **options: Any
    ) -> Self:
        """The options are those of `metrics.confusion_matrix` and of `plot`."""
        counting = _take_options(metrics.confusion_matrix, options)
        names = counting.get("labels") if display_labels is None else display_labels
        names = np.union1d(values_of(y_true), values_of(y_pred)) if names is None else names
        counts = metrics.confusion_matrix(y_true, y_pred, **counting)
        return cls(counts, display_labels=names).plot(**options)

    def plot(
        self,
        *,
        include_values: bool = True,
        cmap: Any = "viridis",
        xticks_rotation: Any = "horizontal",
        values_format: str | None = None,
        ax: Any = None,
        colorbar: bool = True,
        im_kw: Any = None,
        text_kw: Any = None,
    ) -> Self:
        ax, counts = axes(ax), values_of(self.confusion_matrix)
        self.im_ = ax.imshow(counts, **{"cmap": cmap} | (im_kw or {}))
        self.text_ = np.empty(counts.shape, object)
        digits = values_format or (".2g" if counts.dtype.kind == "f" else "d")
        for (row, column), count in np.ndenumerate(counts) if include_values else []:
            is_dark = np.dot(self.im_.to_rgba(count)[:3], [0.3, 0.6, 0.1]) < 0.5
            style = {"ha": "center", "va": "center", "color": "white" if is_dark else "black"}
            text = ax.text(column, row, format(count, digits), **style | (text_kw or {}))
            self.text_[row, column] = text
        names = range(len(counts)) if self.display_labels is None else self.display_labels
        names = [label(name, 26) for name in names]
        ax.set_xticks(range(len(counts)), names, rotation=xticks_rotation)
        ax.set_yticks(range(len(counts)), names)
        if colorbar:
            ax.figure.colorbar(self.im_, ax=ax)
        return self._finish(ax, "Predicted label", "True label")


class _ThresholdCurve(Display):
    """A curve that a two-class model traces as its threshold falls."""

    name = pos_label = None
    _axes: tuple[str, str]

    @classmethod
    def from_estimator(
        cls, estimator: Any, X: Any, y: Any, *, response_method: str = "auto", **options: Any
    ) -> Self:
        classes, positive = estimator.classes_.tolist(), options.get("pos_label")
        if len(classes) != 2:
            raise ValueError(f"{cls.__name__} needs two classes. Fit on y == one of {classes}.")
        options["pos_label"] = positive = classes[1] if positive is None else positive
        one_of(*classes).check("pos_label", positive)
        if response_method == "auto":
            has_probabilities = hasattr(estimator, "predict_proba")
            response_method = "predict_proba" if has_probabilities else "decision_function"
        scores = values_of(getattr(estimator, response_method)(X))
        scores = np.column_stack([-scores, scores]) if scores.ndim == 1 else scores
        options["name"] = options.get("name") or type(estimator).__name__
        return cls.from_predictions(y, scores[:, classes.index(positive)], **options)

    @classmethod
    def from_predictions(cls, y_true: Any, y_score: Any, **options: Any) -> Self:
        """The options are those of the curve's function in `metrics`, and of `plot`."""
        return cls._measured(y_true, y_score, options).plot(**options)

    @classmethod
    def _measured(cls, y_true: Any, y_score: Any, options: dict[str, Any]) -> Self:
        raise NotImplementedError

    def _lines(self) -> tuple[Any, Any, str, Any, dict[str, Any]]:
        """The curve's x and y, its area in words, the chance level's two ends, and its style."""
        raise NotImplementedError

    def plot(
        self,
        ax: Any = None,
        *,
        name: str | None = None,
        curve_kwargs: Any = None,
        plot_chance_level: bool = False,
        chance_level_kw: Any = None,
        despine: bool = False,
        **style: Any,
    ) -> Self:
        ax, (x, y, area, chance, usual) = axes(ax), self._lines()
        usual["label"] = label(f"{name or self.name or 'Classifier'} {area}", 60)
        (self.line_,) = ax.plot(x, y, **_styled(usual, style | (curve_kwargs or {})))
        if plot_chance_level:
            dashed = {"color": "black", "linestyle": "--", "label": "Chance level"}
            (self.chance_level_,) = ax.plot([0, 1], chance, **_styled(dashed, chance_level_kw))
        ax.set(xlim=(-0.01, 1.01), ylim=(-0.01, 1.01), aspect="equal")
        ax.spines[["top", "right"]].set_visible(not despine)
        return self._finish(ax, *self._axes)


class RocCurveDisplay(_ThresholdCurve):
    """The ROC curve. It holds `fpr`, `tpr` and `roc_auc`."""

    fpr: Any
    tpr: Any
    roc_auc = None
    _axes = "False positive rate", "True positive rate"

    @classmethod
    def _measured(cls, y_true: Any, y_score: Any, options: dict[str, Any]) -> Self:
        given = _take_options(metrics.roc_curve, options)
        fpr, tpr, _ = metrics.roc_curve(y_true, y_score, **given)
        return cls(fpr=fpr, tpr=tpr, roc_auc=metrics.auc(fpr, tpr))

    def _lines(self) -> tuple[Any, Any, str, Any, dict[str, Any]]:
        area = "" if self.roc_auc is None else f"(AUC = {self.roc_auc:.2f})"
        return self.fpr, self.tpr, area, [0, 1], {}


class PrecisionRecallDisplay(_ThresholdCurve):
    """Precision against recall. It holds `precision`, `recall` and `average_precision`."""

    average_precision = None
    _axes = "Recall", "Precision"

    def __init__(self, precision: Any, recall: Any, **numbers: Any) -> None:
        super().__init__(**numbers)
        self.precision, self.recall = precision, recall

    @classmethod
    def _measured(cls, y_true: Any, y_score: Any, options: dict[str, Any]) -> Self:
        given = _take_options(metrics.precision_recall_curve, options)
        precision, recall, _ = metrics.precision_recall_curve(y_true, y_score, **given)
        return cls(precision, recall, average_precision=float(-np.diff(recall) @ precision[:-1]))

    def _lines(self) -> tuple[Any, Any, str, Any, dict[str, Any]]:
        area = "" if self.average_precision is None else f"(AP = {self.average_precision:.2f})"
        chance = [self.precision[0]] * 2  # the precision of calling every row positive
        return self.recall, self.precision, area, chance, {"drawstyle": "steps-post"}


class PredictionErrorDisplay(Display):
    """A regressor's residuals, or the true values, against its predictions."""

    y_true: Any
    y_pred: Any

    @classmethod
    def from_estimator(cls, estimator: Any, X: Any, y: Any, **options: Any) -> Self:
        return cls.from_predictions(y, estimator.predict(X), **options)

    @classmethod
    def from_predictions(
        cls,
        y_true: Any,
        y_pred: Any,
        *,
        subsample: Any = 1000,
        random_state: Any = None,
        **options: Any,
    ) -> Self:
        """`subsample` is the number or the share of the rows to draw. None draws all."""
        y_true, y_pred, n = values_of(y_true), values_of(y_pred), len(y_true)
        size = int(subsample * n) if isinstance(subsample, float) else subsample or n
        rows = check_random_state(random_state).choice(n, size) if size < n else slice(None)
        return cls(y_true=y_true[rows], y_pred=y_pred[rows]).plot(**options)

    def plot(
        self,
        ax: Any = None,
        *,
        kind: str = "residual_vs_predicted",
        scatter_kwargs: Any = None,
        line_kwargs: Any = None,
    ) -> Self:
        one_of("residual_vs_predicted", "actual_vs_predicted").check("kind", kind)
        ax, is_residual = axes(ax), kind == "residual_vs_predicted"
        actual, predicted = np.ravel(self.y_true), np.ravel(self.y_pred)
        heights = actual - predicted if is_residual else actual
        self.scatter_ = ax.scatter(predicted, heights, **{"alpha": 0.8} | (scatter_kwargs or {}))
        ends = np.array([predicted.min(), predicted.max()])
        dashed = _styled({"color": "black", "linestyle": "--"}, line_kwargs)
        (self.line_,) = ax.plot(ends, 0 * ends if is_residual else ends, **dashed)
        return self._finish(ax, "Predicted", "Actual - predicted" if is_residual else "Actual")


class _ScoreCurves(Display):
    """Training and test scores: their mean and standard deviation over the folds."""

    train_scores: Any
    test_scores: Any
    score_name = None

    def _across(self) -> tuple[Any, str]:
        raise NotImplementedError

    def plot(
        self,
        ax: Any = None,
        *,
        negate_score: bool = False,
        score_name: str | None = None,
        score_type: str = "both",
        std_display_style: str | None = "fill_between",
        line_kw: Any = None,
        fill_between_kw: Any = None,
        errorbar_kw: Any = None,
    ) -> Self:
        one_of("train", "test", "both").check("score_type", score_type)
        one_of("fill_between", "errorbar", None).check("std_display_style", std_display_style)
        ax, (x, xlabel) = axes(ax), self._across()
        x = np.array(x) if np.array(x).dtype.kind in "iuf" else np.array([label(v, 20) for v in x])
        curves = {"train": self.train_scores, "test": self.test_scores}
        for i, (name, scores) in enumerate(curves.items()):
            if score_type not in (name, "both"):
                continue
            mean, std = scores.mean(axis=1) * (-1 if negate_score else 1), scores.std(axis=1)
            style = line_style(i) | {"label": name.title()}
            if std_display_style == "errorbar":
                ax.errorbar(x, mean, std, **_styled(style, errorbar_kw))
            else:
                ax.plot(x, mean, **_styled(style, line_kw))
            if std_display_style == "fill_between":
                band = {"color": style["color"], "alpha": 0.25} | (fill_between_kw or {})
                ax.fill_between(x, mean - std, mean + std, **band)
        if x.dtype.kind != "U" and len(x) > 2 and x.min() > 0:
            steps = np.diff(np.sort(x))
            ax.set_xscale("log" if steps.max() > 5 * steps.min() else "linear")
        named = self.score_name if isinstance(self.score_name, str) else "score"
        named = named.removeprefix("neg_") if negate_score else named
        return self._finish(ax, xlabel, score_name or named.replace("_", " ").capitalize())


class ValidationCurveDisplay(_ScoreCurves):
    """Scores against the value of one option."""

    param_name: str
    param_range: Any

    @classmethod
    def from_estimator(cls, estimator: Any, X: Any, y: Any, **options: Any) -> Self:
        """The options are those of `validation_curve` and of `plot`."""
        drawing = _take_options(cls.plot, options)
        train, test = model_selection.validation_curve(estimator, X, y, **options)
        named = {name: options[name] for name in ("param_name", "param_range")}
        numbers = {"train_scores": train, "test_scores": test, "score_name": options.get("scoring")}
        return cls(**numbers, **named).plot(**drawing)

    def _across(self) -> tuple[Any, str]:
        return self.param_range, self.param_name


class LearningCurveDisplay(_ScoreCurves):
    """Scores against the number of training rows."""

    train_sizes: Any

    @classmethod
    def from_estimator(cls, estimator: Any, X: Any, y: Any, **options: Any) -> Self:
        """The options are those of `learning_curve` and of `plot`."""
        drawing, scoring = _take_options(cls.plot, options), options.get("scoring")
        sizes, train, test = model_selection.learning_curve(estimator, X, y, **options)
        numbers = {"train_sizes": sizes, "train_scores": train, "test_scores": test}
        return cls(score_name=scoring, **numbers).plot(**drawing)

    def _across(self) -> tuple[Any, str]:
        return self.train_sizes, "Training rows"


def _take_options(function: Any, options: dict[str, Any]) -> dict[str, Any]:
    """Remove the options that are `function`'s, and return them."""
    return {n: options.pop(n) for n in inspect.signature(function).parameters if n in options}


def _styled(usual: dict[str, Any], given: Any) -> dict[str, Any]:
    """A line's style. The user's wins, under any of matplotlib's spellings (`c`, `ls`)."""
    from matplotlib.cbook import normalize_kwargs
    from matplotlib.lines import Line2D

    return usual | normalize_kwargs(given, Line2D)
