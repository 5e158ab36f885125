"""The MLP estimators retrace scikit-learn's run from the same seed."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import neural_network as oracle
from threadpoolctl import ThreadpoolController

from scratchml.exceptions import ConvergenceWarning, DivergenceError
from scratchml.neural_network import MLPClassifier, MLPRegressor, threads, training

pytestmark = pytest.mark.filterwarnings("ignore:.*converge")

RNG = np.random.default_rng(0)
X = RNG.normal(size=(70, 4))
TARGETS = {
    "binary": np.where(X[:, 0] * X[:, 1] > 0, "yes", "no"),
    "classes": X[:, :3].argmax(axis=1) * 10,
    "number": np.sin(X[:, 0]) + X[:, 1],
    "numbers": X[:, :2] ** 2,
}
OPTIONS = [
    {},
    {"activation": "tanh", "alpha": 0.5, "shuffle": False, "hidden_layer_sizes": 5},
    {"activation": "logistic", "solver": "sgd", "learning_rate": "invscaling"},
    {"solver": "sgd", "learning_rate": "adaptive", "nesterovs_momentum": False,
     "tol": 0.1, "n_iter_no_change": 1},
    {"solver": "sgd", "learning_rate": "invscaling", "momentum": 0, "max_iter": 3},
    {"early_stopping": True, "n_iter_no_change": 2, "validation_fraction": 0.3},
    {"activation": "identity", "batch_size": "auto", "sample_weight": RNG.uniform(0.1, 2, 70)},
]  # fmt: skip


@pytest.mark.parametrize("options", OPTIONS)
@pytest.mark.parametrize("target", TARGETS)
def test_same_losses_weights_and_predictions_as_the_oracle(target, options):
    kind = MLPRegressor if "number" in target else MLPClassifier
    options = {"hidden_layer_sizes": (6, 5), "batch_size": 32, "max_iter": 8} | options
    weights = options.pop("sample_weight", None)
    ours, theirs = (
        cls(random_state=1, learning_rate_init=0.02, **options).fit(X, TARGETS[target], weights)
        for cls in (kind, getattr(oracle, kind.__name__))
    )
    assert_allclose(ours.loss_curve_, theirs.loss_curve_, rtol=1e-9)
    for pair in zip(ours.coefs_ + ours.intercepts_, theirs.coefs_ + theirs.intercepts_):
        assert_allclose(*pair, atol=1e-9)
    for name in ("n_iter_", "t_", "n_layers_", "n_outputs_", "out_activation_"):
        assert getattr(ours, name) == getattr(theirs, name)
    if kind is MLPClassifier:
        assert_array_equal(ours.predict(X), theirs.predict(X))
        assert_allclose(ours.predict_proba(X), theirs.predict_proba(X), atol=1e-9)
    else:
        assert_allclose(ours.predict(X), theirs.predict(X), atol=1e-9)


@pytest.mark.parametrize("target", ["binary", "classes", "number"])
def test_lbfgs_reaches_the_oracles_optimum_where_there_is_only_one(target):
    kind = MLPRegressor if "number" in target else MLPClassifier
    ours, theirs = (
        cls(hidden_layer_sizes=(), solver="lbfgs", alpha=1, tol=1e-8).fit(X, TARGETS[target])
        for cls in (kind, getattr(oracle, kind.__name__))
    )
    assert ours.loss_ == pytest.approx(theirs.loss_, rel=1e-6)


def test_divergence_raises_with_the_curve_and_keeps_the_earlier_model():
    model = MLPRegressor(solver="sgd", max_iter=20, random_state=0).fit(X, TARGETS["number"])
    before = model.predict(X)
    with pytest.raises(DivergenceError, match="Scale the features") as caught:
        model.fit(X[:, :2] * 1e4, TARGETS["number"] * 1e4)
    assert caught.value.loss_curve
    assert_array_equal(model.predict(X), before)


def test_holding_out_every_weighted_row_raises():
    model = MLPRegressor(early_stopping=True, validation_fraction=0.9, random_state=0)
    with pytest.raises(ValueError, match="held out every row"):
        model.fit(X, TARGETS["number"], sample_weight=np.arange(len(X)) == 0)


def test_stopping_short_warns_and_distant_rows_get_proper_probabilities():
    with pytest.warns(ConvergenceWarning, match="Raise max_iter"):
        model = MLPClassifier(max_iter=2).fit(X.astype(np.float32), TARGETS["classes"])
    assert model.coefs_[0].dtype == np.float32
    assert_allclose(model.predict_proba(X * 1e8).max(axis=1), 1)


def test_an_epoch_uploads_only_its_order_and_waits_only_for_its_loss(counting):
    totals = []
    for epochs in (1, 3):
        with counting() as counts:
            MLPClassifier(batch_size=10, max_iter=epochs).fit(X, TARGETS["classes"])
        totals.append(np.array([len(counts.uploads), len(counts.syncs)]))
    assert_array_equal((totals[1] - totals[0]) / 2, [1, 1])


@pytest.mark.parametrize("activation", ["relu", "tanh", "logistic"])
def test_a_step_of_four_layers_is_few_launches(counting, activation):
    def launches(batch_size):
        with counting() as counts:
            model.set_params(batch_size=batch_size).fit(X, TARGETS["classes"])
        return counts.launches

    model = MLPClassifier((4, 4, 4), activation, max_iter=1)
    assert launches(24) - launches(35) <= 39  # three steps, less two


@pytest.mark.parametrize(("small", "expected"), [(threads.SMALL, 1), (100, 2)])
def test_only_a_small_network_trains_on_one_thread(monkeypatch, small, expected):
    def count(*_):
        return max(library["num_threads"] for library in threads._blas().info())

    blas = ThreadpoolController().select(user_api="blas")
    if not blas.info():
        pytest.skip("this BLAS does not let its threads be set")
    monkeypatch.setattr(threads, "SMALL", small)
    monkeypatch.setattr(training, "run_epoch", count)  # the "loss" is then the number of threads
    with blas.limit(limits=2):
        assert MLPClassifier(max_iter=1).fit(X, TARGETS["classes"]).loss_ == expected
        assert count() == 2
