# %% [markdown]
# # What if a row could belong to two groups?
# k-means gives each row to one centre, and its groups are round. A Gaussian mixture shares each row
# among the groups by probability, and each group has a shape of its own. EM fits it.
#
# ## Step by step
# Start with two Gaussians at 1 and 3, each of variance 1. The E step shares out the rows. On paper,
# the densities at x = 1 are in the ratio e⁰ : e⁻², so the first takes a responsibility of
# 1/(1 + e⁻²) = 0.881. The M step moves each mean to the mean of x, weighted by those shares.

# %%
import matplotlib.pyplot as plt
import numpy as np

from scratchml import plot
from scratchml.cluster import KMeans
from scratchml.metrics import adjusted_rand_score
from scratchml.mixture import GaussianMixture
from scratchml.mixture.em import Mixture, em

X = np.array([[0.0], [1], [3], [4]])
start = Mixture(np.array([0.5, 0.5]), np.array([[1.0], [3.0]]), np.ones((2, 1, 1)))
for n, (r, log_likelihood, mixture) in zip([1, 2, 3, 4], em(X, start)):
    means = mixture.means.ravel().round(3)
    print(f"round {n}: log-likelihood {log_likelihood:.3f}, r {r[0].round(3)}, means {means}")

model = GaussianMixture(
    2, weights_init=start.weights, means_init=start.means, precisions_init=1 / start.covariances
)
print("step by step:   ", means)
print("GaussianMixture:", model.fit(X).means_.ravel().round(3))

# %% [markdown]
# ## Two groups that cross
# The ellipses lie one and two standard deviations out, and a row's colour is mixed by its
# responsibilities. The adjusted Rand index is 1 for the true groups, and 0 for a guess.

# %%
rng = np.random.default_rng(0)
flat = rng.normal([0, 0], [3, 0.4], (100, 2))
upright = rng.normal([1.5, 1.5], [0.4, 2], (100, 2))
X, truth = np.vstack([flat, upright]), np.repeat([0, 1], 100)

mixture = GaussianMixture(2, random_state=0)
for model in KMeans(2, random_state=0), mixture:
    agreement = adjusted_rand_score(truth, model.fit_predict(X))
    print(f"{type(model).__name__}: adjusted Rand index {agreement:.2f}")
plot.steps(mixture, X)
plt.show()

# %% [markdown]
# ## Change the source
# In `scratchml/mixture/em.py`, replace `m_step(X, r, kind, reg)` with
# `m_step(X, r.round(), kind, reg)`. Each row now goes wholly to its likelier group, as in k-means.
# The small table's means jump straight to 0.5 and 3.5. The crossing groups get stuck near the
# k-means start, and the index falls.
