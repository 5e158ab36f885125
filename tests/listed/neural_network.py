from tests.listed import Listed

LISTED = [
    Listed(
        "neural_network.MLPClassifier",
        {"hidden_layer_sizes": (20,), "max_iter": 20},
        good_fit={"learning_rate_init": 0.03, "max_iter": 60},
    ),
    Listed(
        "neural_network.MLPRegressor",
        {"hidden_layer_sizes": (20,), "max_iter": 20},
        good_fit={"learning_rate_init": 0.03, "max_iter": 60},
    ),
]
