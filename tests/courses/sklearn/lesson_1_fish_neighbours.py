"""Bream or smelt? Nearest neighbours get a small bream wrong until the columns share a scale."""

import matplotlib.pyplot as plt
import numpy as np
from sklearn.model_selection import train_test_split
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import MinMaxScaler, StandardScaler

from scratchml.datasets import load_fish  # only the numbers: scikit-learn does not ship them

fish = load_fish()
rows, species = fish.data.tolist(), fish.target.tolist()
parts = train_test_split(rows, species, test_size=0.28, random_state=1024, stratify=species)
print(parts[1], parts[3])
X_train, X_test, y_train, y_test = map(np.array, parts)

model = KNeighborsClassifier()
print(model.fit(X_train, y_train), model.score(X_test, y_test))
print(model._fit_X[:3], model._y[:3])

small_bream = [[25, 150]]
distances, nearest = model.kneighbors(small_bream)
print(model.predict(small_bream), model.predict_proba(small_bream))
print(distances, nearest, y_train[nearest])

plt.scatter(X_train[:, 0], X_train[:, 1])
plt.scatter(X_train[nearest, 0], X_train[nearest, 1], marker="D")

for scaler in (StandardScaler(), MinMaxScaler()):
    model.fit(scaler.fit_transform(X_train), y_train)
    print(scaler, scaler.scale_, scaler.transform(small_bream))
    print(
        model.predict(scaler.transform(small_bream)), model.score(scaler.transform(X_test), y_test)
    )

for k in (1, 15, 25, 35):  # with every row as a neighbour, the larger class always wins
    model.n_neighbors = k
    print(k, model.score(scaler.transform(X_test), y_test))
