from tests.listed import Listed

LISTED = [
    Listed("preprocessing.StandardScaler"),
    Listed("preprocessing.MinMaxScaler"),
    Listed("preprocessing.RobustScaler"),
    Listed("preprocessing.PolynomialFeatures"),
    Listed(
        "preprocessing.KBinsDiscretizer",
        {"n_bins": 3, "strategy": "uniform", "encode": "onehot-dense"},
    ),
    Listed(
        "preprocessing.OrdinalEncoder",
        {"handle_unknown": "use_encoded_value", "unknown_value": -1},
        numeric=False,
    ),
    Listed("preprocessing.Binarizer", {"threshold": 4}, numeric=False),
    Listed("preprocessing.FunctionTransformer", {"validate": True}, numeric=False),
    Listed("preprocessing.SplineTransformer"),
    Listed("impute.SimpleImputer"),
    Listed(
        "preprocessing.OneHotEncoder",
        {"handle_unknown": "ignore", "sparse_output": False},
        numeric=False,
    ),
]
