# %% [markdown]
# # Why does a 25 cm fish get called a smelt?
# Nearest neighbours predicts whatever the closest training rows are. So everything depends on
# what "close" means.

# %%
import matplotlib.pyplot as plt

from scratchml import explain
from scratchml.datasets import load_fish
from scratchml.neighbors import KNeighborsClassifier
from scratchml.pipeline import make_pipeline
from scratchml.plot import decision_regions
from scratchml.preprocessing import StandardScaler

fish = load_fish()
X, y = fish.data, fish.target_names[fish.target]
catch = [25, 150]  # centimetres and grams: a young bream

raw = KNeighborsClassifier().fit(X, y)
print(explain(raw, catch))

# %% [markdown]
# Weights differ by hundreds and lengths by tens, so the distance is nearly all weight. Dividing
# each column by its spread gives the two an equal say.

# %%
scaled = make_pipeline(StandardScaler(), KNeighborsClassifier()).fit(X, y)
print(explain(scaled, catch))

_, axes = plt.subplots(1, 2, figsize=(10, 4), layout="constrained")
for ax, title, model in zip(axes, ["as measured", "scaled"], [raw, scaled]):
    decision_regions(model, X, y, ax=ax, feature_names=["length (cm)", "weight (g)"])
    ax.plot(*catch, "k*", markersize=15)
    ax.set_title(f"{title}: the star is a {model.predict([catch])[0]}")
plt.show()

# %% [markdown]
# Read next: `scratchml/neighbors/estimators.py`
