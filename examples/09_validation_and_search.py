# %% [markdown]
# # How do you choose an option without peeking?
# A test set that helped to choose the model is no longer a test. So the choice is made by
# cross-validation inside the training set, and the test set is used once, at the end.

# %%
import matplotlib.pyplot as plt
import numpy as np

from scratchml.datasets import load_breast_cancer
from scratchml.model_selection import GridSearchCV, train_test_split
from scratchml.pipeline import make_pipeline
from scratchml.preprocessing import StandardScaler
from scratchml.svm import SVC

X, y = load_breast_cancer(return_X_y=True)
X_train, X_test, y_train, y_test = train_test_split(X, y, random_state=0, stratify=y)

# Inside the pipeline, the scaler is fitted afresh on each fold and never sees the held-out rows.
gammas = np.logspace(-5, 0, 6)
model = make_pipeline(StandardScaler(), SVC(C=3))
search = GridSearchCV(model, {"svc__gamma": gammas}, return_train_score=True).fit(X_train, y_train)
print(f"best gamma {search.best_params_['svc__gamma']:g}, validation {search.best_score_:.3f}")
print(f"test accuracy {search.score(X_test, y_test):.3f}")

# %%
_, ax = plt.subplots(layout="constrained")
ax.semilogx(gammas, search.cv_results_["mean_train_score"], "o--", label="training folds")
ax.semilogx(gammas, search.cv_results_["mean_test_score"], "s-", label="held-out folds")
ax.set(xlabel="gamma", ylabel="accuracy", title="Too smooth on the left, memorising on the right")
ax.legend()
plt.show()

# %% [markdown]
# Read next: `scratchml/model_selection/search.py`
