"""Newton's method for linear models: what logistic regression and the linear SVMs are fitted by.

Read in this order:

    smooth.py               the method itself
    objective.py            the function to minimise, its gradient, and the search along a line
    hessian.py, step.py     its curvature, and two ways to solve for the Newton step
    design.py, axes.py      the change of coordinates that makes it fast and accurate
    sparse.py               the same method with an L1 penalty
    edges.py                what the estimators do just before and after
"""
