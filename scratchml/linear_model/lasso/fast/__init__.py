"""The minimum of coordinate_descent.py, for a table with many columns.

working_set.py      sweep only the columns in use, and the few most likely to join them
"""
