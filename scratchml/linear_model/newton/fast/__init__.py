"""The same minimum for large tables. Ten classes of images have 7,850 weights, and their Hessian
would take seconds to form and to solve at every step.

    newton_cg.py         finds each step from products H·v, by conjugate gradients
    preconditioning.py   prepares the table so that few products are needed, in float32 if safe
    sparse.py            the products for a table that is mostly zeros
    reweighting.py       an elastic net's step with no Hessian, if weights outnumber the rows
"""
