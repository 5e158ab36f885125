"""What logistic regression and the linear SVMs share of Newton's method.

Their formulas are in linear_model/logistic/likelihood.py and svm/linear/margin.py. Start there.

    step.py       solving for the step, and the line search along it
    solver.py     which variant runs, when it stops, and the check of its answer
    table.py      X as the method gets it: centred, and with a column for the intercept
    checks.py     the errors for a table that float64 cannot fit
    proximal.py   the same method with L1 regularization
    fast/         the same minimum for large tables, without forming the Hessian
"""
