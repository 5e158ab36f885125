from tests.listed import EXEMPT, WEIGHTS, Listed

LISTED = [
    Listed("svm.SVC", fails={WEIGHTS: EXEMPT}),
    Listed("svm.SVR", fails={WEIGHTS: EXEMPT}),
]
