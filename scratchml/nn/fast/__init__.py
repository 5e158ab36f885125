"""The same results as the plain layers, sooner, for large batches.

bands.py         im2col.py in bounded memory, for any convolution
shared_rows.py   a convolution that copies a third as much as im2col.py does
"""
