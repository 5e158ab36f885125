"""MLPClassifier and MLPRegressor. For a given `random_state` they follow scikit-learn's run."""

from types import SimpleNamespace
from typing import Any, Self

import numpy as np

from scratchml.autograd.engine import quiet
from scratchml.backend import Array, array_module, returned_like, to_active, to_host
from scratchml.base import BaseEstimator, ClassifierMixin, RegressorMixin, all_or_nothing
from scratchml.metrics import accuracy_score, r2_score
from scratchml.model_selection import train_test_split
from scratchml.neural_network.epochs import Data, batch_size
from scratchml.neural_network.network import ACTIVATIONS, Layers, Network, forward, glorot_start
from scratchml.neural_network.threads import threads_for
from scratchml.neural_network.training import train_by_lbfgs, train_in_batches
from scratchml.numerics.activations import log_softmax, softmax
from scratchml.numerics.blocks import row_blocks
from scratchml.validation import (
    as_sample_weight,
    as_targets,
    check_random_state,
    encode_labels,
    require_memory,
)
from scratchml.validation import parameters as rule

_SIZE = rule.whole(1)


class _MLP(BaseEstimator):
    """What the two estimators share.

    Options:
        hidden_layer_sizes: The number of units in each hidden layer. More can fit more, and
            overfit more.
        activation: "relu", "tanh", "logistic" (the sigmoid) or "identity".
        solver: "adam", "sgd" (with momentum), or "lbfgs", which suits small tables.
        alpha: The strength of L2 regularization. Raise it against overfitting.
        batch_size: The rows in a mini-batch. "auto" is 200. Fewer give more, noisier steps.
        learning_rate: How the rate of "sgd" changes: "constant", "invscaling" (it falls steadily)
            or "adaptive" (it is divided by 5 whenever progress stops).
        learning_rate_init: The first learning rate. Lower it if the loss jumps about.
        power_t: With "invscaling", the rate falls as 1 / t^power_t.
        max_iter: The most epochs (or steps of "lbfgs"). Raise it if the fit has not converged.
        shuffle: Whether each epoch takes the rows in a new order.
        tol, n_iter_no_change: Training stops after more than n_iter_no_change epochs that each
            gain less than tol. Lower tol, or raise the count, to train for longer.
        warm_start: Only False is supported.
        momentum: For "sgd": how much of the last step is kept. Higher is smoother.
        nesterovs_momentum: For "sgd": whether to look one step ahead.
        early_stopping: Hold out some rows, and stop when the score on them stops rising.
        validation_fraction: The part of the rows that early stopping holds out.
        beta_1, beta_2, epsilon: Adam's constants (see optim/adam.py). They rarely need changing.
        max_fun: A second limit on the steps of "lbfgs".
        loss: Only "squared_error" is supported.
    """

    _rules = {
        "hidden_layer_sizes": rule.Rule(
            "a tuple of integers ≥ 1", lambda sizes: all(map(_SIZE.accepts, np.ravel(sizes)))
        ),
        "activation": rule.one_of(*ACTIVATIONS),
        "solver": rule.one_of("adam", "sgd", "lbfgs"),
        "batch_size": rule.one_of("auto") | _SIZE,
        "learning_rate": rule.one_of("constant", "invscaling", "adaptive"),
        "random_state": rule.SEED,
        "verbose": rule.VERBOSE,
        "warm_start": rule.one_of(False),
        "momentum": rule.between(0, 1),
        "n_iter_no_change": _SIZE | rule.one_of(np.inf),
        **dict.fromkeys(["max_iter", "max_fun"], _SIZE),
        **dict.fromkeys(["alpha", "power_t", "tol"], rule.NON_NEGATIVE),
        **dict.fromkeys(["learning_rate_init", "epsilon"], rule.POSITIVE),
        **dict.fromkeys(["shuffle", "nesterovs_momentum", "early_stopping"], rule.BOOLEAN),
        **dict.fromkeys(["validation_fraction", "beta_1", "beta_2"], rule.between(0, 1, "[)")),
    }
    activation: str
    coefs_: list[np.ndarray]
    intercepts_: list[np.ndarray]

    def _store(self, arguments: dict[str, Any]) -> None:
        vars(self).update({name: arguments[name] for name in self._rules})

    def _train(self, X: Array, y: Array, sample_weight: Any, output: str, n_outputs: int) -> Self:
        options = SimpleNamespace(**self.get_params())
        weights = as_sample_weight(sample_weight, len(X))
        rng = check_random_state(options.random_state)
        sizes = [X.shape[1], *map(int, np.ravel(options.hidden_layer_sizes)), n_outputs]
        n_weights = [m * n for m, n in zip(sizes, sizes[1:])]
        require_memory(32 * sum(n_weights), "This network", "Use smaller hidden_layer_sizes.")

        start = glorot_start(sizes, self.activation, rng, X.dtype)
        network = Network(start, self.activation, output)
        data = X, y, None if weights is None else to_host(weights)
        batch = len(X) if options.solver == "lbfgs" else min(len(X), batch_size(options))
        with threads_for(batch * max(n_weights)):
            if options.solver == "lbfgs":
                fitted = train_by_lbfgs(network, data, options)
            elif options.early_stopping:
                data, held_out = _hold_out(data, output, options.validation_fraction, rng)
                fitted = train_in_batches(
                    network, data, options, rng, lambda: _score(network, held_out)
                )
            else:
                fitted = train_in_batches(network, data, options, rng, None)

        vars(self).pop("loss_curve_", None)  # L-BFGS leaves none, and an old one would mislead
        vars(self).update(fitted)
        self.n_layers_, self.n_outputs_, self.out_activation_ = len(sizes), n_outputs, output
        return self

    def _scores(self, X: Any) -> Array:
        table = self._features(X, "float")
        dtype = np.promote_types(table.dtype, self.coefs_[0].dtype)
        coefs, intercepts = (
            [to_active(array.astype(dtype, copy=False)) for array in arrays]
            for arrays in (self.coefs_, self.intercepts_)
        )
        return _forward(table.astype(dtype, copy=False), (coefs, intercepts), self.activation)


class MLPClassifier(ClassifierMixin, _MLP):
    """A multi-layer perceptron, trained on cross-entropy. Scale the features first.

    Learns:
        coefs_, intercepts_: Each layer's weights (inputs, outputs) and biases.
        loss_curve_: The training loss after each epoch.
        classes_: The labels, in the order of `predict_proba`.

    >>> X, y = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]  # no straight line separates these
    >>> MLPClassifier((8,), "tanh", solver="lbfgs", random_state=0).fit(X, y).predict(X)
    array([0, 1, 1, 0])
    """

    def __init__(
        self,
        hidden_layer_sizes: Any = (100,),
        activation: str = "relu",
        *,
        solver: str = "adam",
        alpha: float = 0.0001,
        batch_size: int | str = "auto",
        learning_rate: str = "constant",
        learning_rate_init: float = 0.001,
        power_t: float = 0.5,
        max_iter: int = 200,
        shuffle: bool = True,
        random_state: Any = None,
        tol: float = 0.0001,
        verbose: int = False,
        warm_start: bool = False,
        momentum: float = 0.9,
        nesterovs_momentum: bool = True,
        early_stopping: bool = False,
        validation_fraction: float = 0.1,
        beta_1: float = 0.9,
        beta_2: float = 0.999,
        epsilon: float = 1e-8,
        n_iter_no_change: int = 10,
        max_fun: int = 15000,
    ) -> None:
        self._store(locals())

    @all_or_nothing
    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        table = self._fit_features(X, "float")
        self.classes_, codes = encode_labels(y, len(table))
        if len(self.classes_) == 2:  # one score is enough: that of the second class
            targets = to_active(codes[:, None].astype(table.dtype))
            return self._train(table, targets, sample_weight, "logistic", 1)
        return self._train(table, to_active(codes), sample_weight, "softmax", len(self.classes_))

    def predict(self, X: Any) -> Array:
        winners = _per_class(self._scores(X), self.out_activation_).argmax(axis=1)
        return returned_like(self.classes_.take(to_host(winners)), X)

    def predict_proba(self, X: Any) -> Array:
        return returned_like(softmax(_per_class(self._scores(X), self.out_activation_)), X)

    def predict_log_proba(self, X: Any) -> Array:
        return returned_like(log_softmax(_per_class(self._scores(X), self.out_activation_)), X)


class MLPRegressor(RegressorMixin, _MLP):
    """A multi-layer perceptron, trained on squared error. Scale the features and targets first.

    Learns:
        coefs_, intercepts_: Each layer's weights (inputs, outputs) and biases.
        loss_curve_: The training loss after each epoch.

    >>> X = np.linspace(-1, 1, 50)[:, None]
    >>> MLPRegressor(solver="lbfgs", random_state=0).fit(X, X[:, 0] ** 2).predict([[0.9]]).round(1)
    array([0.8])
    """

    _rules = {"loss": rule.one_of("squared_error")} | _MLP._rules
    _multi_output = True

    def __init__(
        self,
        loss: str = "squared_error",
        hidden_layer_sizes: Any = (100,),
        activation: str = "relu",
        *,
        solver: str = "adam",
        alpha: float = 0.0001,
        batch_size: int | str = "auto",
        learning_rate: str = "constant",
        learning_rate_init: float = 0.001,
        power_t: float = 0.5,
        max_iter: int = 200,
        shuffle: bool = True,
        random_state: Any = None,
        tol: float = 0.0001,
        verbose: int = False,
        warm_start: bool = False,
        momentum: float = 0.9,
        nesterovs_momentum: bool = True,
        early_stopping: bool = False,
        validation_fraction: float = 0.1,
        beta_1: float = 0.9,
        beta_2: float = 0.999,
        epsilon: float = 1e-8,
        n_iter_no_change: int = 10,
        max_fun: int = 15000,
    ) -> None:
        self._store(locals())

    @all_or_nothing
    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        table = self._fit_features(X, "float")
        targets = as_targets(y, len(table), multi_output=True).reshape(len(table), -1)
        return self._train(
            table, targets.astype(table.dtype), sample_weight, "identity", targets.shape[1]
        )

    def predict(self, X: Any) -> Array:
        scores = self._scores(X)
        return returned_like(scores[:, 0] if self.n_outputs_ == 1 else scores, X)


@quiet
def _forward(X: Array, layers: Layers, activation: str) -> Array:
    """The scores, for a block of rows at a time."""
    xp, n_units = array_module(X), sum(map(len, layers[1]))
    blocks = row_blocks(len(X), n_units * X.itemsize, xp)
    return xp.concatenate([forward(X[rows], layers, activation)[-1] for rows in blocks])


def _per_class(scores: Array, output: str) -> Array:
    """A score for every class: sigmoid(z) is the softmax of (0, z)."""
    xp = array_module(scores)
    return xp.concatenate([xp.zeros_like(scores), scores], 1) if output == "logistic" else scores


def _hold_out(data: Data, output: str, share: float, rng: Any) -> tuple[Data, Data]:
    X, y, weights = data
    strata = to_host(y).ravel() if output == "logistic" else None
    parts = train_test_split(np.arange(len(X)), test_size=share, random_state=rng, stratify=strata)
    if len(parts[1]) < 2:
        raise ValueError("Early stopping needs two held-out rows. Raise validation_fraction.")
    if weights is not None and not weights[parts[0]].any():
        raise ValueError("Early stopping held out every row with a sample_weight. Turn it off.")
    kept, held_out = (
        (X[to_active(rows)], y[to_active(rows)], None if weights is None else weights[rows])
        for rows in parts
    )
    return kept, held_out


def _score(network: Network, data: Data) -> float:
    X, y, weights = data
    scores, output = _forward(X, network.layers, network.activation), network.output
    if output == "identity":
        is_finite = array_module(scores).isfinite(scores).all()
        return r2_score(y, scores, sample_weight=weights) if is_finite else -np.inf
    return accuracy_score(y, _per_class(scores, output).argmax(axis=1), sample_weight=weights)
