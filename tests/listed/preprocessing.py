from tests.listed import Listed

LISTED = [
    Listed("preprocessing.StandardScaler"),
    Listed("preprocessing.MinMaxScaler"),
    Listed("preprocessing.PolynomialFeatures"),
    Listed(
        "preprocessing.OneHotEncoder",
        {"handle_unknown": "ignore", "sparse_output": False},
        numeric=False,
    ),
]
