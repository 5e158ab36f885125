"""Linear regression and ridge regression: the least squared error, found in one step.

normal_equations.py     the algorithm: (XᵀX + αI) w = Xᵀy
svd.py                  the same w for collinear columns, where those equations fail
base.py                 centring the table, and the intercept. The lasso shares it
estimators.py           LinearRegression and Ridge
leave_one_out.py        RidgeCV, which chooses α
fast/                   the same w for very tall or very wide tables
"""
