from scratchml.linear_model import LogisticRegression
from tests.listed import Listed

MODEL = {"estimator": LogisticRegression()}

LISTED = [
    Listed("dummy.DummyClassifier", numeric=False),
    Listed("dummy.DummyRegressor", numeric=False),
    Listed("multiclass.OneVsRestClassifier", MODEL),
    Listed("multiclass.OneVsOneClassifier", MODEL),
    Listed("feature_selection.SelectKBest", {"k": 2}),
    Listed("feature_selection.SelectPercentile", {"percentile": 60}),
    Listed("feature_selection.SelectFromModel", MODEL),
    Listed("feature_selection.RFE", MODEL, good_fit={"n_features_to_select": 2}),
]
