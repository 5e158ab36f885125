"""Lasso and ElasticNet: least squares with an L1 penalty. Read in this order:

estimators.py                       the objective and the options
numerics/coordinate_descent.py      the method itself
solve.py, tables.py                 applying it to a table, and checking its answer
working_set.py, dual_newton.py      for tables with very many columns
active_set.py                       for columns that are nearly collinear
"""
