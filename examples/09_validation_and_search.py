# %% [markdown]
# # How do you choose an option without peeking?
# A test set that helped to choose the model is no longer a test. So the choice is made by
# cross-validation inside the training set, and the test set is used once, at the end.
#
# ## Step by step
# Give each row a fold, and hold out each fold in turn. The model here copies the label of the
# nearest training row. On paper, the first fold holds out x = 1 and x = 2. The nearest row that is
# left is x = 4, whose label is 1, so both are wrong.

# %%
import matplotlib.pyplot as plt
import numpy as np

from scratchml.datasets import load_breast_cancer
from scratchml.model_selection import GridSearchCV, KFold, cross_val_score, train_test_split
from scratchml.model_selection.folds import each_fold_in_turn
from scratchml.neighbors import KNeighborsClassifier
from scratchml.pipeline import make_pipeline
from scratchml.preprocessing import StandardScaler
from scratchml.svm import SVC

X, y = np.array([[1], [2], [4], [7], [8], [9]]), np.array([0, 0, 1, 1, 1, 1])
model, scores = KNeighborsClassifier(1), []

_, (left, right) = plt.subplots(1, 2, figsize=(11, 3.8), layout="constrained")
for fold, (train, held_out) in enumerate(each_fold_in_turn(np.array([0, 0, 1, 1, 2, 2]), 3)):
    scores.append(model.fit(X[train], y[train]).score(X[held_out], y[held_out]))
    print(f"train on rows {train}, hold out {held_out}: accuracy {scores[-1]}")
    left.plot(train, [fold] * len(train), "s", color="0.8", markersize=30)
    left.plot(held_out, [fold] * len(held_out), "o", color="C1", markersize=30)
left.set(xlabel="row", ylabel="fold", title="Circles are held out")
left.set(xlim=(-0.5, 5.5), ylim=(2.5, -0.5), yticks=range(3))

print("step by step:   ", np.array(scores))
print("cross_val_score:", cross_val_score(model, X, y, cv=KFold(3)))

# A search does that for each value of an option, here with folds that keep the classes' shares.
# Inside the pipeline, the scaler is fitted afresh on each fold and never sees the held-out rows.
X, y = load_breast_cancer(return_X_y=True)
X_train, X_test, y_train, y_test = train_test_split(X, y, test_size=0.5, random_state=0, stratify=y)
gammas = np.logspace(-4, 0, 5)
model = make_pipeline(StandardScaler(), SVC(C=3))
search = GridSearchCV(model, {"svc__gamma": gammas}, cv=3, return_train_score=True)
search.fit(X_train, y_train)
print(f"best gamma {search.best_params_['svc__gamma']:g}, validation {search.best_score_:.3f}")
print(f"test accuracy {search.score(X_test, y_test):.3f}")

right.semilogx(gammas, search.cv_results_["mean_train_score"], "o--", label="training folds")
right.semilogx(gammas, search.cv_results_["mean_test_score"], "s-", label="held-out folds")
right.set(xlabel="gamma", ylabel="accuracy", title="Underfitting on the left, overfitting right")
right.legend()
plt.show()

# %% [markdown]
# ## Change the source
# In `scratchml/model_selection/folds.py`, replace `np.flatnonzero(folds != fold)` with
# `np.arange(len(folds))`. The held-out rows now leak into training. Validation reports a perfect
# 1.000, the search picks a larger gamma, and the test accuracy falls.
