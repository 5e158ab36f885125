# %% [markdown]
# # How does a straight line give a probability?
# Logistic regression adds up weight × feature to get a score, and bends the score into (0, 1) with
# the sigmoid. Its weights are those that make the training labels most likely.

# %%
import matplotlib.pyplot as plt

from scratchml import explain
from scratchml.datasets import load_breast_cancer
from scratchml.linear_model import LogisticRegression
from scratchml.model_selection import train_test_split
from scratchml.pipeline import make_pipeline
from scratchml.preprocessing import StandardScaler

data = load_breast_cancer()
X, names = data.data[:, :10], data.feature_names[:10]
X_train, X_test, y_train, y_test = train_test_split(
    X, data.target_names[data.target], random_state=0
)
model = make_pipeline(StandardScaler(), LogisticRegression()).fit(X_train, y_train)
print(f"test accuracy {model.score(X_test, y_test):.3f}")

# %%
scores, probabilities = model.decision_function(X_test), model.predict_proba(X_test)[:, 1]
_, (left, right) = plt.subplots(1, 2, figsize=(12, 4.2), layout="constrained")
for label, style in zip(model.classes_, ["o", "^"]):
    left.plot(scores[y_test == label], probabilities[y_test == label], style, label=label, ms=4)
left.set(xlabel="score", ylabel="probability of malignant", title="Every test row")
left.legend(title="truth")
explain(model, X_test[0], feature_names=names).plot(ax=right)
plt.show()

# %% [markdown]
# The mistakes gather near a score of 0, where the model says that it is unsure.
#
# Read next: `scratchml/linear_model/logistic.py`
