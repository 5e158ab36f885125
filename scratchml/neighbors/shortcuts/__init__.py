"""Ways to find exactly the neighbours of exhaustive.py without measuring every row.

They share one idea. Measure k likely rows: the farthest gives a radius that the true neighbours
cannot lie beyond. Then skip whatever is sure to be outside that radius.

    kd_tree.py          few columns: skip whole boxes of rows
    shortlist.py        many columns: skip the rows that a cheap score rules out. The score is
      product_bound.py      one matrix product (Euclidean), or
      grid_bound.py         a distance between small integers (Manhattan, Chebyshev)
    projection.py       images: compare a few dozen coordinates, and skip most of that product

Four more settle part of a problem, and hand the rest to those:

    duplicates.py       repeated rows: drop all but the first few
    parts.py            very many rows: search a cacheful at a time
    mesh.py             the mesh behind a plot: close queries share one search
    unmeasured.py       few rows, very many columns: take the order from a product where it is clear
"""
