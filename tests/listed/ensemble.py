from tests.listed import EXEMPT, WEIGHTS, Listed

FEW, DRAWN = {"n_estimators": 3}, {WEIGHTS: EXEMPT}
QUICK = {"n_estimators": 3, "learning_rate": 0.5}
ROUND = {"max_iter": 2, "learning_rate": 0.7, "min_samples_leaf": 5, "max_leaf_nodes": 4}
SHALLOW = FEW | {"max_depth": 4}

LISTED = [
    Listed("ensemble.RandomForestClassifier", SHALLOW, fails=DRAWN),
    Listed("ensemble.RandomForestRegressor", SHALLOW, fails=DRAWN),
    Listed("ensemble.ExtraTreesClassifier", SHALLOW, {"max_depth": 8}),
    Listed("ensemble.ExtraTreesRegressor", SHALLOW),
    Listed("ensemble.BaggingClassifier", FEW, fails=DRAWN),
    Listed("ensemble.BaggingRegressor", {"n_estimators": 2, "max_samples": 0.5}, fails=DRAWN),
    Listed("ensemble.AdaBoostClassifier", FEW),
    Listed("ensemble.AdaBoostRegressor", FEW, fails=DRAWN),
    Listed("ensemble.GradientBoostingClassifier", QUICK | {"n_estimators": 2, "max_depth": 2}),
    Listed("ensemble.GradientBoostingRegressor", QUICK),
    Listed("ensemble.HistGradientBoostingClassifier", ROUND, fails=DRAWN),
    Listed("ensemble.HistGradientBoostingRegressor", ROUND, fails=DRAWN),
]
