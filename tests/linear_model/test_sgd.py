import inspect
import pickle
import platform

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import linear_model as oracle

from scratchml.datasets import load_wine
from scratchml.exceptions import ConvergenceWarning, DivergenceError
from scratchml.linear_model import Perceptron, SGDClassifier, SGDRegressor
from scratchml.linear_model.sgd.losses import PLAIN, WITH_EPSILON, for_arrays, loss_named
from scratchml.paths import use_path
from tests.helpers import peak_memory_below
from tests.reference.sgd import sgd

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")

RNG = np.random.default_rng(0)
X = RNG.normal(size=(110, 5))
SCORES = X[:, :3] @ RNG.normal(size=(3, 3)) + RNG.normal(1, 0.5, (110, 3))
Y, LABELS = SCORES[:, 0], np.array(["ash", "elm", "oak"])[SCORES.argmax(axis=1)]
FIVE = X.argmax(axis=1)  # enough classes to step together
WEIGHTS = RNG.integers(0, 3, 110)
LOSSES = [*PLAIN, *WITH_EPSILON]
each_task = pytest.mark.parametrize(
    ("Model", "y"),
    [(SGDRegressor, Y), (SGDClassifier, Y > 1), (SGDClassifier, LABELS), (SGDClassifier, FIVE)],
    ids=["regression", "binary", "three", "five"],
)


def pair(Model, **options):
    options = {"random_state": 3} | options
    return Model(**options), getattr(oracle, Model.__name__)(**options)


def assert_same_model(ours, theirs):
    assert (ours.n_iter_, ours.t_) == (theirs.n_iter_, theirs.t_)
    assert_allclose(ours.coef_, theirs.coef_, rtol=1e-8, atol=1e-10, strict=True)
    assert_allclose(ours.intercept_, theirs.intercept_, rtol=1e-8, atol=1e-10, strict=True)


def check_fit(Model, y, options, x=X, **arguments):
    ours, theirs = pair(Model, **options)
    theirs.fit(x, y, **arguments)
    has_fast_path = ours.penalty in ("l2", None) and not ours.average and not ours.warm_start
    for path in ["fast"] * has_fast_path + ["plain"]:
        with use_path(path):
            assert_same_model(ours.fit(x, y, **arguments), theirs)
    return ours, theirs


@pytest.mark.parametrize("Model", [SGDClassifier, SGDRegressor, Perceptron])
def test_options_have_the_oracles_order_and_defaults(Model):
    ours, theirs = (inspect.signature(type(model)).parameters.values() for model in pair(Model))
    assert [(p.name, p.kind, p.default) for p in ours] == [
        (p.name, p.kind, p.default) for p in theirs
    ]


@pytest.mark.parametrize("name", LOSSES)
def test_each_gradient_is_the_derivative_of_its_loss(name):
    loss = for_arrays(loss_named(name, epsilon=0.5))
    z, y = np.tile([*np.arange(-3.1, 3, 0.25), -1e3, 1e3], 2), np.repeat([-1.0, 1.0], 27)
    assert_allclose(loss(z, y)[1], (loss(z + 1e-5, y)[0] - loss(z - 1e-5, y)[0]) / 2e-5, atol=1e-7)


@each_task
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"shuffle": False},
        {"penalty": None, "fit_intercept": False},
        {"penalty": "l1", "alpha": 0.03},
        {"penalty": "elasticnet", "alpha": 0.05, "l1_ratio": 0.4},
        {"learning_rate": "constant", "n_iter_no_change": 2},
        {"learning_rate": "invscaling", "eta0": 0.1, "power_t": 0.4, "tol": 0.01},
        {"learning_rate": "adaptive", "alpha": 0.1},
        {"learning_rate": "optimal", "alpha": 5.0},  # the first steps wipe the weights out
        {"learning_rate": "constant", "eta0": 0.1, "alpha": 9.0},  # the scale keeps vanishing
        {"average": True},
        {"average": 250, "max_iter": 4, "tol": None},
        {"average": 10**6},
        {"early_stopping": True, "penalty": None, "validation_fraction": 0.2},
    ],
    ids=str,
)
def test_a_seeded_fit_gives_the_oracles_weights_and_epochs(Model, y, options):
    ours, theirs = check_fit(Model, y, options)
    assert_allclose(ours.score(X, y), theirs.score(X, y))


@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize("penalty", ["l2", "elasticnet"])
def test_each_loss_matches_the_oracle(loss, penalty):
    options = {"loss": loss, "penalty": penalty, "learning_rate": "constant", "epsilon": 0.3}
    check_fit(SGDClassifier, Y > 1, options | {"tol": 0.01}, sample_weight=WEIGHTS)
    if loss in ("squared_error", *WITH_EPSILON):
        check_fit(SGDRegressor, Y, options | {"tol": 0.01}, sample_weight=WEIGHTS)


@pytest.mark.skipif(
    platform.machine() != "x86_64", reason="the oracle's rounding is the compiler's"
)
@pytest.mark.parametrize("loss", ["log_loss", "modified_huber", "squared_hinge"])
@pytest.mark.parametrize("penalty", ["l2", "elasticnet"])
@pytest.mark.filterwarnings("ignore:Gradient descent diverged")
def test_a_chaotic_run_still_gives_the_oracles_weights(loss, penalty):
    options = {"loss": loss, "penalty": penalty, "max_iter": 20, "tol": None}
    for y in LABELS, FIVE:
        check_fit(SGDClassifier, y, options, X + 1, sample_weight=WEIGHTS * 0.7)


@each_task
@pytest.mark.parametrize("schedule", ["pa1", "pa2"])
def test_passive_aggressive_rates_match_the_oracle(Model, y, schedule):
    loss = "hinge" if Model is SGDClassifier else "epsilon_insensitive"
    with_zero_row = np.vstack([X[:-1], np.zeros(5)])
    options = {"loss": loss, "learning_rate": schedule, "eta0": 0.2}
    check_fit(Model, y, options, with_zero_row, sample_weight=WEIGHTS)


@pytest.mark.parametrize("y", [LABELS, np.where(Y > 1, "elm", "oak")], ids=["three", "two"])
@pytest.mark.parametrize("class_weight", ["balanced", {"elm": 3, "oak": 0.5}])
def test_class_weights_match_the_oracle(y, class_weight):
    check_fit(SGDClassifier, y, {"class_weight": class_weight}, sample_weight=WEIGHTS)


@each_task
@pytest.mark.parametrize("options", [{}, {"penalty": "l1"}, {"average": 60}], ids=str)
def test_partial_fit_matches_the_oracle_through_pickling(Model, y, options):
    ours, theirs = pair(Model, **options)
    classes = {"classes": np.unique(y)} if Model is SGDClassifier else {}
    for rows in np.split(np.arange(110), [1, 3, 50]):
        ours = pickle.loads(pickle.dumps(ours.partial_fit(X[rows], y[rows], **classes)))
        assert_same_model(ours, theirs.partial_fit(X[rows], y[rows], **classes))


@each_task
def test_an_averaged_stream_equals_one_pass_over_all_its_rows(Model, y):
    stream, whole = (Model(average=True, shuffle=False, max_iter=1, tol=None) for _ in range(2))
    classes = {"classes": np.unique(y)} if Model is SGDClassifier else {}
    for rows in np.split(np.arange(110), [1, 3, 50]):
        stream.partial_fit(X[rows], y[rows], **classes)
    assert_same_model(stream, whole.fit(X, y))


@each_task
def test_the_global_generator_is_used_as_the_oracle_uses_it(Model, y):
    results = []
    for model in pair(Model, random_state=None):
        np.random.seed(5)
        results.append((model.fit(X, y), np.random.random()))
    assert_same_model(results[0][0], results[1][0])
    assert results[0][1] == results[1][1]


@each_task
def test_warm_start_and_initial_weights_carry_on_without_editing_them(Model, y):
    ours, theirs = check_fit(Model, y, {"warm_start": True, "max_iter": 2, "tol": None})
    coef, intercept, before = ours.coef_, ours.intercept_, ours.coef_.copy()
    assert_same_model(ours.fit(X, y), theirs.fit(X, y))
    assert_same_model(ours.set_params(warm_start=False).fit(X, y, coef, intercept), theirs)
    assert_array_equal(coef, before)
    with pytest.raises(ValueError, match="coef_init.*shape"):
        ours.fit(X[:, :2], y, coef)


@pytest.mark.parametrize("options", [{}, {"average": 300}], ids=str)
def test_a_wide_table_is_worked_through_in_several_parts(options):
    wide = np.random.default_rng(1).normal(size=(110, 3000))
    check_fit(SGDClassifier, Y > 1, options | {"max_iter": 4, "tol": None}, wide)


@given(st.sampled_from(LOSSES), st.sampled_from([0, 0.3, 1]), st.integers(1, 110), st.booleans())
def test_the_steps_follow_the_loop(loss, l1_ratio, n_rows, average):
    x, y = X[:n_rows], np.sign(Y[:n_rows] - 1)
    model = SGDClassifier(loss, penalty="elasticnet", alpha=0.1, l1_ratio=l1_ratio, shuffle=False)
    model.set_params(learning_rate="constant", average=average).partial_fit(x, y, classes=[-1, 1])
    function = loss_named(loss, 0.1)
    path = sgd(x, y, lambda *a: function(*a)[1], 0.01, 0.1 * l1_ratio, 0.1 * (1 - l1_ratio))
    expected = path.mean(axis=0) if average else path[-1]
    assert_allclose(np.append(model.coef_, model.intercept_), expected, atol=1e-13)


def test_early_stopping_judges_the_weights_that_it_returns():
    options = {"early_stopping": True, "alpha": 0.3, "random_state": 0, "n_iter_no_change": 1}
    stopped = SGDRegressor(**options).fit(X, Y)
    held_out = np.random.RandomState(0).permutation(110)[:11]
    scores = [
        SGDRegressor(**options, max_iter=n, tol=None).fit(X, Y).score(X[held_out], Y[held_out])
        for n in range(1, stopped.n_iter_ + 1)
    ]
    assert (np.diff(scores)[:-1] >= 1e-3).all() and np.diff(scores)[-1] < 1e-3


@pytest.mark.parametrize("y", [LABELS, Y > 1], ids=["three", "two"])
@pytest.mark.parametrize("loss", ["log_loss", "modified_huber"])
def test_probabilities_match_the_oracle_and_survive_distant_rows(loss, y):
    ours, theirs = check_fit(SGDClassifier, y, {"loss": loss, "alpha": 0.1})
    assert_allclose(ours.predict_proba(X), theirs.predict_proba(X), atol=1e-9)
    assert_allclose(np.exp(ours.predict_log_proba(X)), theirs.predict_proba(X), atol=1e-9)
    ours.intercept_ = ours.intercept_ - 1e4
    assert_allclose(ours.predict_proba(X * 1e3).sum(axis=1), 1)


@pytest.mark.parametrize("y", [LABELS, Y > 1], ids=["three", "two"])
def test_log_probabilities_stay_finite_far_from_the_data(y):
    model = SGDClassifier("log_loss", alpha=0.1, random_state=0).fit(X, y)
    lowest = model.predict_log_proba(X * 1e6).min()
    assert -np.inf < lowest < -1e5


def test_hinge_has_no_probabilities():
    assert not hasattr(SGDClassifier(), "predict_proba")
    with pytest.raises(AttributeError, match="log_loss"):
        SGDClassifier().predict_log_proba(X)


@pytest.mark.parametrize(
    ("options", "scale", "advice"),
    [({}, 1e3, "scale the features"), ({}, 1e200, "scale the"), ({"eta0": 9}, 1, "lower eta0")],
)
def test_a_regression_that_diverges_raises_and_keeps_the_earlier_model(options, scale, advice):
    model = SGDRegressor(random_state=0).fit(X, Y).set_params(**options)
    before = model.coef_.copy(), model.t_
    for method in (model.fit, model.partial_fit):
        with pytest.raises(DivergenceError, match=rf"step \d+.*{advice}") as caught:
            method(X * scale, Y)
        assert len(caught.value.loss_curve) >= 2
    assert_array_equal(model.coef_, before[0])
    assert model.t_ == before[1]


def test_a_stream_of_single_rows_that_diverges_raises():
    model = SGDRegressor(learning_rate="constant", eta0=1)
    with pytest.raises(DivergenceError):
        for x, y in zip(X, Y):
            model.partial_fit([x], [y])


def test_a_stream_may_hold_a_target_of_zero():
    model = SGDRegressor(random_state=0).fit(X, 1e6 * Y)
    steps = model.t_
    assert model.partial_fit(X[:1], [0]).t_ == steps + 1


def test_a_classifier_whose_weights_run_away_warns_and_still_classifies():
    with pytest.warns(ConvergenceWarning, match="diverged"):
        model = SGDClassifier("squared_hinge", random_state=0).fit(X, Y > 1)
    assert model.score(X, Y > 1) > 0.7


@pytest.mark.parametrize("loss", ["huber", "epsilon_insensitive"])
def test_a_regression_that_bounces_on_unscaled_features_says_so(loss):
    with pytest.warns(ConvergenceWarning, match="bounces.*scale the features"):
        model = SGDRegressor(loss, random_state=0, max_iter=30, tol=None).fit(1e3 * X, Y)
    assert model.score(1e3 * X, Y) < 0


def test_a_regression_that_stalls_far_from_the_fit_says_so():
    with pytest.warns(ConvergenceWarning, match="worse than predicting the mean"):
        SGDRegressor("huber", epsilon=0.01, random_state=0).fit(X, Y + 150)


@pytest.mark.parametrize("loss", ["squared_error", *WITH_EPSILON])
@pytest.mark.parametrize(
    "y", [Y, X[:, 0], WEIGHTS, np.ones(110)], ids=["noisy", "exact", "noise", "flat"]
)
@pytest.mark.filterwarnings("error")
def test_a_regression_on_scaled_features_gives_no_warning(loss, y):
    assert SGDRegressor(loss, tol=1e-4, random_state=0).fit(X, y).n_iter_ < 1000


@pytest.mark.parametrize("y", [FIVE, Y > 1], ids=["five", "two"])
@pytest.mark.parametrize("options", [{}, {"penalty": "elasticnet", "eta0": 0.3}], ids=str)
def test_the_perceptron_matches_the_oracle(y, options):
    assert not hasattr(check_fit(Perceptron, y, options)[0], "predict_proba")


@pytest.mark.parametrize("Model", [SGDClassifier, Perceptron])
def test_a_classifier_near_chance_on_unscaled_features_says_so(Model):
    wine, y = load_wine(return_X_y=True, as_frame=True)
    says_so = pytest.warns(ConvergenceWarning, match="column 'proline'.*StandardScaler")
    with says_so as caught:
        Model(random_state=1).fit(wine, y)
    assert caught[0].filename == __file__
    for size in (1, 178):
        model = Model(random_state=1)
        with pytest.warns(ConvergenceWarning, match="StandardScaler"):
            for rows in np.random.RandomState(0).permutation(178).reshape(-1, size)[:20]:
                model.partial_fit(wine.iloc[rows], y.iloc[rows], classes=[0, 1, 2])


@pytest.mark.filterwarnings("error")
def test_a_good_fit_on_large_features_and_a_poor_one_on_noise_give_no_warning():
    model = SGDClassifier(random_state=0, max_iter=20, tol=None)
    assert model.fit(100 * X, X[:, 0] > 0).score(100 * X, X[:, 0] > 0) > 0.9
    assert model.fit(X, WEIGHTS).score(X, WEIGHTS) < 0.6


@pytest.mark.parametrize("size", [1, 110])
def test_a_stream_of_unscaled_regression_rows_says_so(size):
    model = SGDRegressor("huber", random_state=0)
    with pytest.warns(ConvergenceWarning, match="scale the features"):
        for rows in np.arange(110).reshape(-1, size)[:20]:
            model.partial_fit(1e3 * X[rows], Y[rows])


def test_running_out_of_epochs_warns():
    with pytest.warns(ConvergenceWarning, match="Raise max_iter"):
        SGDRegressor(max_iter=2).fit(X, Y)


def test_narrow_input_is_read_as_float64_without_a_copy():
    pixels = np.random.default_rng(2).integers(0, 256, (1100, 2000), dtype=np.uint8)
    model, y = SGDClassifier(max_iter=1, tol=None, random_state=0), np.tile(Y > 1, 10)
    with peak_memory_below(6):
        narrow = model.fit(pixels, y).coef_
    assert_array_equal(narrow, model.fit(pixels.astype(float), y).coef_)
    assert_array_equal(
        model.fit(pixels.astype(np.float32), y).coef_, np.float32(narrow), strict=True
    )


@pytest.mark.parametrize(
    ("options", "classes", "message"),
    [
        ({}, None, "needs classes"),
        ({}, ["ash", "elm"], r"labels \['oak'\]"),
        ({"class_weight": "balanced"}, LABELS, "all rows at once"),
        ({"early_stopping": True}, LABELS, "early_stopping=False"),
        ({"alpha": 0}, LABELS, "divides by alpha"),
        ({"learning_rate": "pa1", "loss": "log_loss"}, LABELS, "needs loss='hinge'"),
        ({"penalty": "elasticnet", "l1_ratio": None}, LABELS, "needs an l1_ratio"),
        ({"loss": "log"}, LABELS, "log_loss"),
    ],
)
def test_a_refused_partial_fit_says_why_and_leaves_nothing(options, classes, message):
    model = SGDClassifier(**options)
    with pytest.raises(ValueError, match=message):
        model.partial_fit(X, LABELS, classes=classes)
    assert vars(model) == vars(SGDClassifier(**options))


def test_the_classes_cannot_change_in_a_stream():
    with pytest.raises(ValueError, match="differs from the earlier"):
        SGDClassifier().fit(X, LABELS).partial_fit(X, LABELS, classes=["ash", "elm"])


@each_task
def test_training_stays_on_the_host(Model, y, counting):
    with counting() as counts:
        Model(max_iter=2, tol=None).fit(X, y)
    assert counts.uploads == counts.syncs == []
