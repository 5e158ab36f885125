"""The rounds of em.py, for many rows.

sufficient_statistics.py    each step is one matrix product, for all the components together
sparse_em.py                many features: each component is fitted to its own rows alone
"""
