"""A bream's weight from its length: neighbours cannot extrapolate, but a line or a curve can."""

import matplotlib.pyplot as plt
import numpy as np
from sklearn.linear_model import LinearRegression
from sklearn.metrics import mean_absolute_error, mean_squared_error, r2_score
from sklearn.model_selection import train_test_split
from sklearn.neighbors import KNeighborsRegressor
from sklearn.preprocessing import PolynomialFeatures

from scratchml.datasets import load_fish  # only the numbers: scikit-learn does not ship them

length, weight = load_fish().data[:35].T
length = length + np.linspace(0, 0.1, 35) ** 2  # so that no two neighbours are equally near
parts = train_test_split(length.reshape(-1, 1), weight, random_state=42)
train_length, test_length, train_weight, test_weight = parts

neighbours = KNeighborsRegressor(n_neighbors=3).fit(train_length, train_weight)
guess = neighbours.predict(test_length)
print(neighbours, guess)
print(neighbours.score(train_length, train_weight), r2_score(test_weight, guess))
print(mean_absolute_error(test_weight, guess), mean_squared_error(test_weight, guess))
print(neighbours.predict([[50], [100]]))

line = LinearRegression().fit(train_length, train_weight)
print(line, line.coef_, f"{line.intercept_:.8f}")
print(f"At 50 cm: {line.predict([[50]])}, at 100 cm: {line.predict([[100]])}")
plt.plot([15, 100], [15 * line.coef_ + line.intercept_, 100 * line.coef_ + line.intercept_])

train_powers = np.column_stack((train_length**2, train_length))
curve = LinearRegression().fit(train_powers, train_weight)
print(train_powers.shape, curve.coef_, f"{curve.intercept_:.7f}", curve.predict([[50**2, 50]]))

powers = PolynomialFeatures(include_bias=False)
curve.fit(powers.fit_transform(train_length), train_weight)
print(powers, powers.get_feature_names_out(["length"]), curve.coef_)
print(f"{curve.score(powers.transform(test_length), test_weight):.10f}")
