"""What several families' fast paths share.

duplicates.py   repeated rows
products.py     squared distances from one matrix product
triangular.py   the inverse of a triangular matrix
"""
