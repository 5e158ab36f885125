# %% [markdown]
# # What do you do with gaps, words and typing slips?
# A model takes a full table of numbers. A real table has to be made into one, and whatever that
# takes must be learnt from the training rows alone.
#
# ## Step by step
# Four flats, with their area and district. On paper, the median of 30, 50 and 70 fills the gap. The
# areas then have a mean of 50 and a standard deviation of √200 = 14.1, so 30 becomes −1.41. Each
# district gets a column of its own, since numbering them would put one between the other two.

# %%
import matplotlib.pyplot as plt
import numpy as np

from scratchml.compose import make_column_transformer
from scratchml.impute import SimpleImputer
from scratchml.linear_model import Ridge
from scratchml.metrics import mean_absolute_error
from scratchml.model_selection import cross_val_score, train_test_split
from scratchml.pipeline import make_pipeline
from scratchml.preprocessing import OneHotEncoder, StandardScaler

flats = np.array([[30, "park"], [np.nan, "port"], [50, "hill"], [70, "park"]], dtype=object)
filled = SimpleImputer(strategy="median").fit_transform(flats[:, :1])
scaled = StandardScaler().fit_transform(filled)
one_hot = OneHotEncoder().fit_transform(flats[:, 1:])
print("filled", filled.ravel(), "scaled", scaled.ravel().round(2))
print("hill, park, port:", one_hot.tolist())

prepare = make_column_transformer(
    (make_pipeline(SimpleImputer(strategy="median"), StandardScaler()), [0]),
    (OneHotEncoder(handle_unknown="ignore"), [1]),  # a new district becomes all zeros
)
print("step by step:     ", np.hstack([scaled, one_hot])[0].round(2))
print("ColumnTransformer:", prepare.fit_transform(flats)[0].round(2))

# %% [markdown]
# ## From start to finish
# Here are 400 made-up flats, spoilt in three usual ways. Put the test rows aside first, and then
# look at the others.

# %%
rng = np.random.default_rng(0)
area, place = rng.normal(70, 18, 400).round(), rng.integers(3, size=400)
rent = 10 * area + np.array([100, 500, 250])[place] + rng.normal(0, 40, 400)
district = np.array(["hill", "park", "port"], dtype=object)[place]
area[rng.random(400) < 0.08] = np.nan  # left blank
area[rng.random(400) < 0.03] = 999  # somebody's way to write "unknown"
district[::9] = [name.upper() + " " for name in district[::9]]

X = np.column_stack([area, district])
X_train, X_test, y_train, y_test = train_test_split(X, rent, random_state=0)
areas = X_train[:, 0].astype(float)
print(f"{np.isnan(areas).sum()} gaps, largest area {np.nanmax(areas)}, {sorted({*X_train[:, 1]})}")

# %% [markdown]
# Cleaning follows fixed rules and learns nothing, so it may be done to any row at any time. The
# median and the scale are learnt, so they go in the pipeline, which refits them on every fold.


# %%
def cleaned(table):
    rows = [[np.nan if area == 999 else area, name.strip().lower()] for area, name in table]
    return np.array(rows, dtype=object)


model = make_pipeline(prepare, Ridge())
for name, table in ("as it came", X_train), ("cleaned", cleaned(X_train)):
    scores = cross_val_score(model, table, y_train, scoring="neg_mean_absolute_error")
    print(f"{name}: validation error {-scores.mean():.0f}")
predicted = model.fit(cleaned(X_train), y_train).predict(cleaned(X_test))
print(f"test error {mean_absolute_error(y_test, predicted):.0f}")

_, (left, right) = plt.subplots(1, 2, figsize=(10, 4), layout="constrained")
left.plot(areas, y_train, ".")
left.set(xlabel="area", ylabel="rent", title="As it came: a picture finds the 999")
has_gap = np.isnan(cleaned(X_test)[:, 0].astype(float))
right.plot(y_test[~has_gap], predicted[~has_gap], ".", label="area known")
right.plot(y_test[has_gap], predicted[has_gap], "^", label="area filled in")
right.axline((1000, 1000), slope=1, color="0.6", zorder=0)
right.set(xlabel="true rent", ylabel="predicted rent", title="The test rows, after cleaning")
right.legend()
plt.show()

# %% [markdown]
# ## Change the source
# In `scratchml/impute.py`, replace `"median": np.median` with `"median": np.min`. Every gap is now
# the smallest flat. The triangles drop below the line. The other rows suffer too, because the false
# areas bend the fit, and the test error about doubles.
