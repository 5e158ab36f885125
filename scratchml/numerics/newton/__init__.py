"""Newton's method for linear models: what logistic regression and the linear SVMs are fitted by.

The method, in reading order:

    smooth.py          the loop: find a step, walk along it, repeat
    objective.py       the function to minimise, and its gradient
    hessian.py         its curvature
    step.py            two ways to solve for the step
    line_search.py     how far to walk
    stopping.py        when to stop

Refinements, each of which can be read alone:

    design.py              a change of coordinates that makes the method fast and accurate
    columns.py, axes.py    its two stages: centring, and rotating
    outliers.py            values such as 999999 for "missing", which make it stop too early
    sentinels.py           values such as 1e30, beside which all else is lost in rounding
    l1.py, l1_step.py      the same loop with an L1 penalty
    fitting.py             what the estimators do just before and after
"""
