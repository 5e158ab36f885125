from tests.listed import Listed

LISTED = [
    Listed("tree.DecisionTreeClassifier"),
    Listed("tree.DecisionTreeRegressor"),
]
