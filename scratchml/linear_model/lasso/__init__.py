"""The lasso and the elastic net: least squares with L1 regularization, which selects features.

coordinate_descent.py   the algorithm: soft-threshold one weight at a time
active_set.py           one step to the exact minimum, once the signs of the weights are known
solving.py              when to stop: the KKT conditions, and the duality gap
estimators.py           Lasso and ElasticNet
path.py                 the weights for one α after another
cross_validation.py     LassoCV and ElasticNetCV, which choose α
fast/                   the same minimum, without visiting every column of a large table
"""
