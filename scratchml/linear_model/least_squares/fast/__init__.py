"""The w of normal_equations.py, for a table whose shape offers a shortcut.

tall.py     many rows: replace them by about as many as there are columns
wide.py     many columns: solve the dual equations, one for each row
"""
