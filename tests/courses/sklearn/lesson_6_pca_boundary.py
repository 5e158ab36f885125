"""Thirteen columns pressed into two by PCA, so that a classifier's regions can be drawn."""

import matplotlib.pyplot as plt
import numpy as np
from sklearn.datasets import load_wine
from sklearn.decomposition import PCA
from sklearn.preprocessing import LabelEncoder, StandardScaler
from sklearn.svm import SVC

wine = load_wine()
names = np.array(["Barolo", "Grignolino", "Barbera"])[wine.target]
encoder = LabelEncoder()
codes = encoder.fit_transform(names)
print(encoder, encoder.classes_, codes[::20])

pca = PCA(n_components=2)
flat = pca.fit_transform(StandardScaler().fit_transform(wine.data))
print(pca, pca.explained_variance_ratio_, pca.components_, flat[:3])

model = SVC(kernel="linear", tol=1e-8).fit(flat, codes)
print(model.score(flat, codes), model.coef_.round(3))

low, high = flat.min(axis=0) - 1, flat.max(axis=0) + 1
xx, yy = np.meshgrid(np.arange(low[0], high[0], 0.05), np.arange(low[1], high[1], 0.05))
regions = model.predict(np.c_[xx.ravel(), yy.ravel()]).reshape(xx.shape)
plt.contourf(xx, yy, regions, alpha=0.3)
plt.scatter(flat[:, 0], flat[:, 1], c=codes, edgecolors="k")

print(np.bincount(regions.ravel()), encoder.inverse_transform(regions[0, [0, -1]]))
for row in regions[::-12]:
    print("".join(".o#"[code] for code in row[::4]))
