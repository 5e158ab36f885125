"""The same SVMs, for data whose n × n kernel matrix is too large to compute or to hold.

working_set.py      SMO on a few hundred rows at a time (decomposition)
in_place.py         its steps, with fewer NumPy calls
repeats.py          copies of a row share one α
lockstep.py         many small pairs of classes take their steps together
kernel_cache.py     computes the rows of K that it asks for, and keeps them
rbf_product.py      the rbf kernel as one matrix product and one `exp`
"""
