"""The same clusters, for large tables.

hamerly.py   k-means, without measuring the rows that cannot have changed cluster
waves.py     DBSCAN on dense clusters, without listing the neighbourhoods
"""
