"""Logistic regression on a DataFrame whose labels are words: two classes, then three."""

import numpy as np
import pandas as pd
from sklearn.datasets import load_iris
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import accuracy_score, log_loss
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import StandardScaler

iris = load_iris(as_frame=True)
flowers = iris.data.assign(species=iris.target_names[iris.target])
print(flowers.head(), pd.unique(flowers["species"]))

inputs, species = flowers[flowers.columns.difference(["species"])], flowers["species"]
train_input, test_input, train_target, test_target = train_test_split(
    inputs, species, random_state=42
)
print(test_input.head(3), test_target.head(3))

scaler = StandardScaler().fit(train_input)
train_scaled, test_scaled = scaler.transform(train_input), scaler.transform(test_input)
print(scaler.feature_names_in_, scaler.mean_)

two_kinds = train_target != "setosa"
model = LogisticRegression(tol=1e-10, max_iter=1000)
model.fit(train_scaled[two_kinds], train_target[two_kinds])
z = model.decision_function(test_scaled[:3])
print(model.classes_, model.coef_.round(4), model.intercept_.round(4))
print(np.round(1 / (1 + np.exp(-z)), 4), model.predict_proba(test_scaled[:3]).round(4))

model = LogisticRegression(C=20, tol=1e-10, max_iter=1000).fit(train_scaled, train_target)
print(model, model.coef_.shape, model.coef_.round(3), model.intercept_.round(3))
print(
    model.score(train_scaled, train_target), accuracy_score(test_target, model.predict(test_scaled))
)
print(repr(model.predict(test_scaled[:5])))
print(pd.DataFrame(model.predict_proba(test_scaled[:5]), columns=model.classes_).round(3))
print(f"{log_loss(test_target, model.predict_proba(test_scaled)):.4f}")

unscaled = LogisticRegression(C=0.1, tol=1e-10, max_iter=1000).fit(train_input, train_target)
print(unscaled.feature_names_in_, unscaled.score(test_input, test_target))
