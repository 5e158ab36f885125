"""The w that minimises ‖Aw − y‖² + α‖w‖²: what LinearRegression and Ridge are fitted by.

Read in this order:

    normal_equations.py     the textbook solution, and the test of whether it is safe
    svd.py                  the solution for collinear columns, where it is not
    minimum_norm.py         choosing the shortest w among many that fit equally well
    rounding.py             how large a column is, and how much of it may be rounding error
"""
