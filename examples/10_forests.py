# %% [markdown]
# # How can many poor trees make one good model?
# A deep tree follows the noise in its rows. Trees that saw different rows make different mistakes,
# and in their average the mistakes partly cancel.
#
# ## Step by step
# Each tree gets a bootstrap sample: five rows drawn from the five, with replacement. Here it may
# ask one question. On paper, its prediction at x = 3 is the mean y of the drawn rows on that side
# of its threshold, where a row that was drawn twice counts twice.

# %%
import matplotlib.pyplot as plt
import numpy as np

from scratchml.datasets import make_moons
from scratchml.ensemble import RandomForestClassifier, RandomForestRegressor
from scratchml.ensemble.bagging import Sampler, average, fit_to_sample
from scratchml.tree import DecisionTreeClassifier, DecisionTreeRegressor

X, y = np.array([[1], [2], [3], [4], [5]]), np.array([10, 20, 40, 80, 90])
forest = RandomForestRegressor(n_estimators=3, max_depth=1, random_state=0).fit(X, y)

predictions = []
for seed in [member.random_state for member in forest.estimators_]:  # to draw what it drew
    rows = Sampler(n=5, size=5).resample(np.random.RandomState(seed))
    tree = fit_to_sample(DecisionTreeRegressor(max_depth=1), X, y, rows)
    predictions.append(tree.predict([[3]])[0])
    cut = tree.tree_.threshold[0]
    print(f"drew x = {np.sort(X[rows, 0])}, cut at {cut}, predicts {predictions[-1]:.1f}")

print(f"step by step:          {average(predictions):.2f}")
print(f"RandomForestRegressor: {forest.predict([[3]])[0]:.2f}")

# %% [markdown]
# ## Noisy moons
# A random forest also lets each split choose among only a few features, drawn at random. That makes
# the trees differ more. The shade is the predicted probability. One tree is sure of everything,
# even of the strips that it cut out for single rows. In a forest those are outvoted.

# %%
X, y = make_moons(1200, noise=0.35, random_state=0)
X_train, y_train, X_test, y_test = X[:200], y[:200], X[200:], y[200:]
models = {"a single tree": DecisionTreeClassifier()}
models |= {f"a forest of {n}": RandomForestClassifier(n, random_state=0) for n in (3, 9, 41)}

across, up = np.meshgrid(np.linspace(-2, 3, 100), np.linspace(-1.5, 2, 100))
mesh = np.column_stack([across.ravel(), up.ravel()])
_, axes = plt.subplots(1, 4, figsize=(14, 3.4), sharey=True, layout="constrained")
for ax, (name, model) in zip(axes, models.items()):
    title = f"{name}: test accuracy {model.fit(X_train, y_train).score(X_test, y_test):.3f}"
    p = model.predict_proba(mesh)[:, 1].reshape(across.shape)
    ax.pcolormesh(across, up, p, cmap="coolwarm", vmin=-0.3, vmax=1.3)
    ax.plot(*X_train[y_train == 0].T, "wo", *X_train[y_train == 1].T, "k^", ms=4, mec="k", mew=0.5)
    ax.set_title(title, size=11)
    print(title)
plt.show()

# %% [markdown]
# ## Change the source
# In `scratchml/ensemble/bagging.py`, replace `rng.choice(self.n, self.size, self.replace, self.p)`
# with `rng.permutation(self.n)`. Every tree now sees every row once. The three small trees become
# one and the same, so their average gains nothing. On the moons the forests lose only a little,
# because the random features still make their trees differ.
