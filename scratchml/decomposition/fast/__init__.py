"""The axes of pca.py, for large tables.

covariance.py   the smaller of AᵀA and AAᵀ, formed a block of rows at a time
lanczos.py      a few axes of a table that is large both ways, without forming either
"""
