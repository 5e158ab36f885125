"""The same results as the plain layers, sooner, for large batches.

shared_rows.py   a convolution that copies a third as much as im2col.py does
"""
