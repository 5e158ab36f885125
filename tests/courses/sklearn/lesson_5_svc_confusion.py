"""Support vector classifiers with three kernels, and which classes each one confuses."""

import matplotlib.pyplot as plt
import numpy as np
from sklearn.datasets import load_wine
from sklearn.metrics import classification_report, confusion_matrix
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

wine = load_wine()
X, y = wine.data[:, :4], wine.target_names[wine.target]
X_train, X_test, y_train, y_test = train_test_split(X, y, test_size=0.3, stratify=y, random_state=0)
scaler = StandardScaler()
train_scaled, test_scaled = scaler.fit_transform(X_train), scaler.transform(X_test)

for kernel in ("linear", "rbf", "poly"):
    model = SVC(kernel=kernel, tol=1e-8).fit(train_scaled, y_train)
    predicted = model.predict(test_scaled)
    matrix = confusion_matrix(y_test, predicted)
    print(model, model.n_support_, model.support_[:8], model.intercept_.round(3))
    print(model.decision_function(test_scaled[:2]).round(3))
    print(matrix)
    print(classification_report(y_test, predicted))

plt.imshow(matrix, cmap="Blues")
plt.xticks(range(3), np.unique(y_test))
print([f"{count:d}" for count in matrix.ravel()])
