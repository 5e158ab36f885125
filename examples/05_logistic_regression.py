# %% [markdown]
# # How does a straight line give a probability?
# Logistic regression adds up weight × feature to get a score, and bends the score into (0, 1) with
# the sigmoid. Its weights maximise the likelihood of the training labels, less a charge of ½‖w‖².
#
# ## Step by step
# At w = 0 every p is ½, so the objective is 4·ln 2 = 2.773. On paper, the gradient Σ (p − y)·x is
# −3, and the Hessian 1 + Σ p·(1 − p)·x² is 3.5. Newton's method proposes the step 3/3.5 = 0.857,
# and a line search may then stretch or shorten it.

# %%
import matplotlib.pyplot as plt
import numpy as np

from scratchml import explain
from scratchml.datasets import load_breast_cancer
from scratchml.linear_model import LogisticRegression
from scratchml.linear_model.logistic.likelihood import LogisticObjective, newton
from scratchml.model_selection import train_test_split
from scratchml.numerics.activations import sigmoid
from scratchml.pipeline import make_pipeline
from scratchml.preprocessing import StandardScaler

X, y = np.array([[-2.0], [-1], [1], [2]]), np.array([0, 0, 1, 1])
F, grid = LogisticObjective(X, y), np.linspace(-4, 4, 100)

_, axes = plt.subplots(1, 4, figsize=(11, 2.8), sharey=True, layout="constrained")
for (step, ax), state in zip(enumerate(axes), newton(F)):
    w, z = state.w.item(), state.w @ X.T
    derivatives = f"gradient {F.gradient(state.w, z).item():.3f}, Hessian {F.hessian(z).item():.3f}"
    print(f"step {step}: w = {w:.3f}, objective {state.objective:.3f}, {derivatives}")
    ax.plot(grid, sigmoid(w * grid), X, y, "ko")
    ax.set(title=f"step {step}: w = {w:.3f}", xlabel="x")
axes[0].set_ylabel("p")
plt.show()

print(f"step by step:       w = {w:.4f}")
print(f"LogisticRegression: w = {LogisticRegression().fit(X, y).coef_.item():.4f}")

# %% [markdown]
# ## Tumours

# %%
data = load_breast_cancer()
X, y, names = data.data[:, :10], data.target_names[data.target], data.feature_names[:10]
X_train, X_test, y_train, y_test = train_test_split(X, y, random_state=0)
model = make_pipeline(StandardScaler(), LogisticRegression()).fit(X_train, y_train)
print(f"test accuracy {model.score(X_test, y_test):.3f} after {model[-1].n_iter_[0]} steps")

scores, probabilities = model.decision_function(X_test), model.predict_proba(X_test)[:, 1]
_, (left, right) = plt.subplots(1, 2, figsize=(12, 4.2), layout="constrained")
for label, style in zip(model.classes_, ["C1o", "C0^"]):
    left.plot(scores[y_test == label], probabilities[y_test == label], style, label=label, ms=4)
left.set(xlabel="score", ylabel="probability of malignant", title="Every test row")
left.legend(title="truth")
explain(model, X_test[0], feature_names=names).plot(ax=right)
plt.show()

# %% [markdown]
# The mistakes gather near a score of 0, where the model says that it is unsure.
#
# ## Change the source
# In `scratchml/linear_model/logistic/likelihood.py`, replace `-solve(F.hessian(z), gradient)` with
# `-gradient`. Newton's method has become gradient descent. On the tumours it uses up all its 100
# steps and warns, where a handful were enough before.
