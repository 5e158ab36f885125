from tests.listed import Listed

LISTED = [
    Listed("decomposition.PCA"),
    Listed("decomposition.TruncatedSVD"),
    Listed("kernel_approximation.Nystroem"),
]
