from tests.listed import Listed

LISTED = [
    Listed("naive_bayes.GaussianNB"),
    Listed("naive_bayes.MultinomialNB"),
    Listed("naive_bayes.BernoulliNB"),
    Listed("discriminant_analysis.LinearDiscriminantAnalysis"),
    Listed("discriminant_analysis.QuadraticDiscriminantAnalysis", {"reg_param": 0.01}),
    Listed("mixture.GaussianMixture", {"n_components": 2}),
]
