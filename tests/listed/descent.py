from tests.listed import EXEMPT, WEIGHTS, Listed

LISTED = [
    Listed("linear_model.Perceptron", fails={WEIGHTS: EXEMPT}),
    Listed("linear_model.SGDClassifier", fails={WEIGHTS: EXEMPT}),
    Listed(
        "linear_model.SGDRegressor",
        {"eta0": 1e-05, "max_iter": 10},
        good_fit={"eta0": 0.01, "max_iter": 100},
        fails={WEIGHTS: EXEMPT},
    ),
    Listed(
        "linear_model.GDRegressor",
        {"learning_rate": 1e-05, "max_iter": 20},
        good_fit={"learning_rate": 0.1, "max_iter": 200},
    ),
    Listed(
        "linear_model.SoftmaxRegression",
        {"learning_rate": 0.0001, "max_iter": 20},
        good_fit={"learning_rate": 0.1, "max_iter": 200},
    ),
]
