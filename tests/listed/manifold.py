from tests.listed import Listed

LISTED = [Listed("manifold.TSNE", {"perplexity": 2, "max_iter": 250}, numeric=False)]
