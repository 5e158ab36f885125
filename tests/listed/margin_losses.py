from tests.listed import Listed

LISTED = [
    Listed("linear_model.LogisticRegression"),
    Listed("svm.LinearSVC"),
    Listed("svm.LinearSVR"),
]
