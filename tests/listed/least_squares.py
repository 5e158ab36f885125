from tests.listed import EXEMPT, Listed

LISTED = [
    Listed("linear_model.LinearRegression"),
    Listed("linear_model.Ridge", fails={"check_non_transformer_estimators_n_iter": EXEMPT}),
    Listed("linear_model.Lasso"),
    Listed("linear_model.ElasticNet"),
    Listed("linear_model.RidgeCV"),
    Listed("linear_model.LassoCV", {"alphas": 3, "cv": 2}),
    Listed("linear_model.ElasticNetCV", {"alphas": 3, "cv": 2}),
]
