"""Each test builds the same thing from both libraries, and compares."""

import importlib
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pandas.testing import assert_frame_equal

import scratchml
from scratchml.base import BaseEstimator, TransformerMixin, clone
from scratchml.base.output import config_context, get_config, set_config


def names_in(package):
    modules = "preprocessing impute compose pipeline linear_model decomposition".split()  # noqa: SIM905
    found = [vars(importlib.import_module(f"{package}.{module}")) for module in modules]
    return SimpleNamespace(**{name: value for each in found for name, value in each.items()})


OURS, THEIRS = BOTH = names_in("scratchml"), names_in("sklearn")
rng = np.random.default_rng(0)
X = rng.lognormal(size=(60, 3)).round(2)
GAPS = np.where(rng.random(X.shape) < [0.2, 0, 0.1], np.nan, X)
PEOPLE = pd.DataFrame(
    {
        "age": GAPS[:, 0],
        "port": pd.Series(rng.choice(list("CQSS"), 60)).where(rng.random(60) < 0.9),
        "deck": pd.Categorical(rng.choice(list("AAAAABBBCCDEFG"), 60)),
        "fare": X[:, 1],
        "kin": rng.integers(0, 4, 60),
    }
).set_axis(rng.permutation(60))
WORDS = PEOPLE[["port", "deck"]]
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def dense(result):
    return result.toarray() if hasattr(result, "toarray") else result


def assert_same(ours, theirs):
    ours, theirs = dense(ours), dense(theirs)
    assert ours.dtype == theirs.dtype
    tables = (pd.DataFrame(table).infer_objects() for table in (ours, theirs))
    assert_frame_equal(*tables, rtol=1e-6 if ours.dtype == np.float32 else 1e-12, atol=1e-12)


@pytest.mark.parametrize(
    ("name", "options", "table"),
    [
        *[("SimpleImputer", {"strategy": s}, GAPS) for s in ("mean", "median", "constant", np.max)],
        ("SimpleImputer", {"add_indicator": True}, GAPS.astype(np.float32)),
        ("SimpleImputer", {"strategy": "most_frequent"}, PEOPLE),
        ("SimpleImputer", {"strategy": "most_frequent", "missing_values": 0}, X.astype(int)),
        ("SimpleImputer", {"missing_values": 0}, X.astype(int)),
        ("SimpleImputer", {"strategy": "constant", "add_indicator": True}, WORDS),
        ("SimpleImputer", {"strategy": "constant", "missing_values": "A"}, WORDS[["deck"]]),
        ("SimpleImputer", {}, GAPS * [1, np.nan, 1]),
        ("SimpleImputer", {"keep_empty_features": True}, GAPS * [1, np.nan, 1]),
        ("OrdinalEncoder", {}, PEOPLE[["port", "deck", "kin"]]),
        ("OrdinalEncoder", {"encoded_missing_value": -2, "dtype": int}, WORDS),
        ("OrdinalEncoder", {"categories": [["S", "C"], list("GBA")], "unknown_value": -1,
                            "handle_unknown": "use_encoded_value"}, WORDS),
        ("OneHotEncoder", {"min_frequency": 6}, WORDS),
        ("OneHotEncoder", {"min_frequency": 0.1, "max_categories": 3, "drop": "first"}, WORDS),
        ("OneHotEncoder", {"max_categories": 2, "drop": "if_binary"}, PEOPLE[["deck", "kin"]]),
        ("OneHotEncoder", {"max_categories": 4, "drop": ["S", "B"]}, WORDS),
        ("OneHotEncoder", {"max_categories": 1}, WORDS),
        ("RobustScaler", {}, GAPS),
        ("RobustScaler", {"with_centering": False, "unit_variance": True}, X * [1, 0, 1]),
        *[("KBinsDiscretizer", {"strategy": s}, X) for s in ("quantile", "uniform", "kmeans")],
        ("KBinsDiscretizer", {"n_bins": [9, 2, 3], "encode": "ordinal"}, X.round() * [1, 1, 0]),
        ("Binarizer", {"threshold": 1}, X.astype(int)),
        ("FunctionTransformer", {"func": np.log, "inverse_func": np.exp,
                                 "feature_names_out": "one-to-one"}, X),
    ],
)  # fmt: skip
def test_a_transformer_matches_the_oracle(name, options, table):
    ours, theirs = (getattr(library, name)(**options).fit(table) for library in BOTH)
    result = theirs.transform(table)
    assert_same(ours.transform(table), result)
    assert_array_equal(ours.get_feature_names_out(), theirs.get_feature_names_out(), strict=True)
    if hasattr(ours, "inverse_transform"):
        assert_same(ours.inverse_transform(dense(result)), theirs.inverse_transform(result))
    for learned in ("infrequent_categories_", "n_bins_"):
        assert repr(getattr(ours, learned, None)) == repr(getattr(theirs, learned, None))
    assert_array_equal(getattr(ours, "drop_idx_", None), getattr(theirs, "drop_idx_", None))


@pytest.mark.parametrize("way", ["ignore", "warn", "infrequent_if_exist"])
def test_an_unknown_category_can_count_as_infrequent(way):
    new = pd.DataFrame({"port": ["Z", "S"], "deck": ["Z", "G"]})
    encoders = (m.OneHotEncoder(min_frequency=4, handle_unknown=way).fit(WORDS) for m in BOTH)
    assert_same(*(encoder.transform(new) for encoder in encoders))


def test_the_functions_and_the_label_binarizer_match_the_oracle():
    for call in (
        lambda m: m.scale(GAPS),
        lambda m: m.scale(X, axis=1, with_std=False),
        lambda m: m.scale(X[:, 0]),
        lambda m: m.binarize(X, threshold=1),
        lambda m: m.add_dummy_feature(X, 2),
        lambda m: m.LabelBinarizer().fit(list("abc")).transform(list("czb")),
        lambda m: m.LabelBinarizer(neg_label=-1).fit_transform([5, 2, 5]),
        lambda m: m.LabelBinarizer().fit(list("abc")).inverse_transform(X),
        lambda m: m.LabelBinarizer().fit(list("ab")).inverse_transform(X[:, :1]),
    ):
        assert_same(call(OURS), call(THEIRS))


def test_none_and_na_are_gaps_too():
    table = np.array([["a"], [None], [pd.NA], [np.nan]], dtype=object)
    assert OURS.SimpleImputer(strategy="most_frequent").fit_transform(table).tolist() == [["a"]] * 4


def preparation(m, **options):
    hot = m.OneHotEncoder(handle_unknown="ignore", sparse_output=False)
    return m.make_column_transformer(
        (m.make_pipeline(m.SimpleImputer(), m.StandardScaler()), ["fare", "age"]),
        (hot, m.make_column_selector(dtype_exclude=np.number)),
        (m.FunctionTransformer(np.log, feature_names_out="one-to-one"), pd.Index(["fare"])),
        **options,
    )


@pytest.mark.parametrize(
    "build",
    [
        preparation,
        lambda m: preparation(m, remainder="passthrough"),
        lambda m: preparation(m, remainder=m.MinMaxScaler()),
        lambda m: preparation(m, verbose_feature_names_out="{feature_name}/{transformer_name}"),
        lambda m: m.ColumnTransformer(
            [("a", "passthrough", slice("port", "deck")), ("b", "drop", [0]), ("c", m.PCA(1), [-2]),
             ("d", m.MinMaxScaler(), [])],
            remainder="passthrough", verbose_feature_names_out=False, transformer_weights={"c": 3},
        ),
        lambda m: m.make_column_transformer(
            (m.Binarizer(), [False] * 4 + [True]),
            (m.OrdinalEncoder(), m.make_column_selector("^p")),
        ),
    ],
)  # fmt: skip
def test_a_column_transformer_matches_the_oracle(build):
    ours, theirs = map(build, BOTH)
    assert_same(ours.fit_transform(PEOPLE), theirs.fit_transform(PEOPLE))
    assert_array_equal(ours.get_feature_names_out(), theirs.get_feature_names_out(), strict=True)
    assert ours.output_indices_ == theirs.output_indices_
    assert list(ours.named_transformers_) == list(theirs.named_transformers_)
    assert str(ours.transformers_[-1][2]) == str(theirs.transformers_[-1][2])
    assert list(ours.get_params()) == list(theirs.get_params())
    moved = PEOPLE.iloc[:7, ::-1].assign(extra=1)
    assert_same(ours.transform(moved), theirs.transform(PEOPLE[:7]))
    ours, theirs = (clone(model.set_output(transform="pandas")) for model in (ours, theirs))
    assert_frame_equal(ours.fit_transform(PEOPLE), theirs.fit_transform(PEOPLE))
    assert_frame_equal(ours.transform(moved), theirs.transform(PEOPLE[:7]))


def test_a_mostly_one_hot_result_answers_toarray_where_the_oracles_is_sparse():
    for columns in (["deck", "age"], ["port"]):
        parts = (
            m.make_column_transformer((m.OneHotEncoder(), columns), ("passthrough", ["kin"]))
            for m in BOTH
        )
        ours, theirs = (part.fit_transform(PEOPLE) for part in parts)
        assert hasattr(ours, "toarray") == hasattr(theirs, "toarray")
        assert_same(ours, theirs)


@pytest.mark.parametrize(
    "options",
    [
        lambda m: {"func": np.log, "inverse_func": np.exp},
        lambda m: {"transformer": m.RobustScaler()},
    ],
)
def test_a_whole_model_matches_the_oracle_and_is_saved(options, tmp_path):
    ours, theirs = (
        m.TransformedTargetRegressor(m.make_pipeline(preparation(m), m.Ridge()), **options(m))
        .set_params(regressor__columntransformer__pipeline__simpleimputer__strategy="median")
        .fit(PEOPLE, X[:, 2])
        for m in BOTH
    )
    assert_allclose(ours.predict(PEOPLE), theirs.predict(PEOPLE), strict=True)
    scratchml.save(ours, tmp_path / "model")
    assert_array_equal(scratchml.load(tmp_path / "model").predict(PEOPLE), ours.predict(PEOPLE))


def test_explain_sees_through_a_column_transformer():
    model = OURS.make_pipeline(preparation(OURS), OURS.Ridge()).fit(PEOPLE, X[:, 2])
    for row in (PEOPLE.iloc[3], PEOPLE.iloc[3].to_dict(), PEOPLE.iloc[3].tolist()):
        assert scratchml.explain(model, row).total == pytest.approx(model.predict(PEOPLE)[3])


class Doubler(BaseEstimator, TransformerMixin):
    """A student's own, which edits its input and cannot name its columns."""

    def fit(self, X, y=None):
        return self

    def transform(self, rows):
        rows *= 2
        return rows


def test_a_students_transformer_gets_set_output_and_cannot_edit_the_table():
    table = PEOPLE[["fare", "kin"]].copy()
    parts = OURS.make_column_transformer((Doubler(), slice(0, 2)), ("passthrough", ["kin"]))
    result = parts.set_output(transform="pandas").fit_transform(table)
    assert list(result) == ["doubler__fare", "doubler__kin", "passthrough__kin"]
    assert_array_equal(result, PEOPLE[["fare", "kin", "kin"]] * [2, 2, 1])
    assert_frame_equal(table, PEOPLE[["fare", "kin"]])
    assert type(Doubler().set_output(transform="pandas").transform(rows=X + 0)) is pd.DataFrame


def test_the_setting_reaches_every_transformer_but_one_that_has_chosen():
    table = PEOPLE[["fare", "kin"]]
    with config_context(transform_output="pandas"):
        result = OURS.make_pipeline(OURS.StandardScaler(), OURS.PCA(2)).fit_transform(table)
        assert list(result) == ["pca0", "pca1"] and result.index.equals(table.index)
        chosen = OURS.StandardScaler().set_output(transform="default")
        assert type(chosen.fit_transform(table)) is type(OURS.scale(table)) is np.ndarray
        set_config(display="text")
    assert get_config() == {"transform_output": "default", "display": "diagram"}


def columns(*pairs, **options):
    return OURS.make_column_transformer(*pairs, **options)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: columns(("passthrough", ["Age"])).fit(PEOPLE), "'Age'.*columns are"),
        (lambda: columns(("passthrough", ["age"])).fit(X), "Pass a DataFrame"),
        (lambda: columns(("passthrough", slice("a", "b"))).fit(X), "Pass a DataFrame"),
        (lambda: columns(("passthrough", [3])).fit(X), "no column at position 3"),
        (lambda: columns(("passthrough", "age")).fit(PEOPLE), "put that in a list"),
        (lambda: columns((OURS.StandardScaler, [0])).fit(X), "parentheses"),
        (lambda: columns((["age"], OURS.StandardScaler())).fit(PEOPLE), "Choose columns"),
        (lambda: preparation(OURS).fit(PEOPLE).transform(WORDS), "named 'fare'"),
        (lambda: preparation(OURS, verbose_feature_names_out=False).fit(PEOPLE)
         .get_feature_names_out(), "repeat"),
        (lambda: OURS.SimpleImputer().fit(PEOPLE), "column 'deck'"),
        (lambda: OURS.SimpleImputer(missing_values=0).fit(GAPS), "missing_values is 0"),
        (lambda: OURS.OrdinalEncoder(dtype=int).fit(WORDS), "column 'port' must fit"),
        (lambda: OURS.OrdinalEncoder(encoded_missing_value=0).fit(WORDS), "among them"),
        (lambda: OURS.OrdinalEncoder().fit([["a"]]).transform([["b"]]), "use_encoded_value"),
        (lambda: OURS.TransformedTargetRegressor(func=np.log).fit(X, X), "both func and"),
        (lambda: OURS.StandardScaler().set_output(transform="polars"), "'pandas'"),
        (lambda: set_config(colour="red"), "name of a setting"),
    ],
)  # fmt: skip
def test_a_mistake_is_named(call, cause):
    with pytest.raises((ValueError, TypeError), match=cause):
        call()


def test_a_wrong_inverse_is_noticed():
    with pytest.warns(UserWarning, match="does not undo"):
        OURS.TransformedTargetRegressor(func=np.log1p, inverse_func=np.exp).fit(X, X[:, 0])
