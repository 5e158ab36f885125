"""Linear regression and ridge regression: the least squared error, found in one step.

normal_equations.py     the algorithm: (AᵀA + αI) w = Aᵀy
svd.py                  the same w for collinear columns, where those equations fail
base.py                 centring the table, and the intercept. The lasso shares it
estimators.py           LinearRegression and Ridge
fast/                   the same w for very tall or very wide tables
"""
