from tests.listed import Listed

SPARSE = dict.fromkeys(
    ["check_estimator_sparse_array", "check_estimator_sparse_matrix"],
    "the check takes whatever accepts sparse input and has predict_proba for a classifier",
)

LISTED = [
    Listed("naive_bayes.GaussianNB"),
    Listed("naive_bayes.MultinomialNB"),
    Listed("naive_bayes.BernoulliNB"),
    Listed("discriminant_analysis.LinearDiscriminantAnalysis"),
    Listed("discriminant_analysis.QuadraticDiscriminantAnalysis", {"reg_param": 0.01}),
    Listed("mixture.GaussianMixture", {"n_components": 2}, fails=SPARSE),
]
