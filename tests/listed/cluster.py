from tests.listed import EXEMPT, WEIGHTS, Listed

LISTED = [
    Listed("cluster.KMeans", {"n_clusters": 3}, fails={WEIGHTS: EXEMPT}),
    Listed("cluster.DBSCAN", numeric=False),
    Listed("cluster.AgglomerativeClustering", numeric=False),
    Listed("neighbors.NearestNeighbors", numeric=False),
]
