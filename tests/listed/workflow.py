from scratchml.linear_model import Ridge
from scratchml.naive_bayes import GaussianNB
from scratchml.preprocessing import StandardScaler
from tests.listed import Listed

CLASSIFIERS = {"estimators": [("a", GaussianNB()), ("b", GaussianNB(var_smoothing=1e-10))]}
REGRESSORS = {"estimators": [("a", Ridge()), ("b", Ridge(10))]}

LISTED = [
    Listed(
        "compose.ColumnTransformer",
        {"transformers": [("scale", StandardScaler(), slice(None))]},
        numeric=False,
    ),
    Listed("compose.TransformedTargetRegressor", {"transformer": StandardScaler()}),
    Listed("ensemble.VotingClassifier", CLASSIFIERS | {"voting": "soft"}),
    Listed("ensemble.VotingRegressor", REGRESSORS),
    Listed("ensemble.StackingClassifier", CLASSIFIERS | {"cv": 2}),
    Listed("ensemble.StackingRegressor", REGRESSORS | {"cv": 2, "final_estimator": Ridge()}),
]
