"""The rounds of kmeans.py, for large tables."""
