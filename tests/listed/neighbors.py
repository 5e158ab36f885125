from tests.listed import Listed

LISTED = [
    Listed("neighbors.KNeighborsClassifier"),
    Listed("neighbors.KNeighborsRegressor"),
]
