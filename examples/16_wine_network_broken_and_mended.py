# %% [markdown]
# # Why does this network never learn?
# The code below is correct, it runs without complaint, and its loss stays at that of guessing.
#
# ## Step by step
# Take one ReLU with the weight 0.01, an input of 1,000 and a target of 1. On paper its output is
# 10, and the gradient of the squared error is 2·(10 − 1)·1000 = 18,000. One step at a rate of 0.01
# throws the weight to −179.99. There the output is 0, and so is the gradient, for ever.

# %%
import matplotlib.pyplot as plt

import scratchml as torch
from scratchml import diagnose, nn
from scratchml.datasets import load_wine
from scratchml.model_selection import train_test_split
from scratchml.plot import loss_curves
from scratchml.preprocessing import StandardScaler
from scratchml.utils.data import DataLoader, TensorDataset

w = torch.tensor(0.01, requires_grad=True)
optimizer = torch.optim.SGD([w], lr=0.01)
for step in range(3):
    optimizer.zero_grad()
    output = torch.relu(w * 1000)
    ((output - 1) ** 2).backward()
    print(f"step {step}: w = {w:.2f}, output {output:.0f}, gradient {w.grad + 0:.0f}")
    optimizer.step()

print(f"on paper: w = {0.01 - 0.01 * 18_000:.2f}")
print(f"SGD:      w = {w:.2f}")

# %% [markdown]
# ## A whole network
# `diagnose` looks for this, and for other usual faults.

# %%
X, y = load_wine(return_X_y=True)
X_train, X_test, y_train, y_test = train_test_split(X[:130], y[:130], random_state=0)
loss_fn = nn.CrossEntropyLoss()


def train(X_train, X_test):
    torch.manual_seed(0)
    inputs, labels = torch.FloatTensor(X_train), torch.tensor(y_train)
    loader = DataLoader(TensorDataset(inputs, labels), batch_size=16, shuffle=True)
    model = nn.Sequential(nn.Linear(13, 96), nn.ReLU(), nn.Linear(96, 2))
    optimizer, losses = torch.optim.SGD(model.parameters(), lr=0.01), []
    for _ in range(30):
        for batch, answers in loader:
            optimizer.zero_grad()
            loss_fn(model(batch), answers).backward()
            optimizer.step()
        losses.append(loss_fn(model(inputs), labels).item())

    guesses = model(torch.FloatTensor(X_test)).argmax(dim=1)
    print(f"test accuracy {(guesses == torch.tensor(y_test)).float().mean():.2f}")
    print(diagnose(model, loss_fn, inputs, labels), end="\n\n")
    return losses


broken = train(X_train, X_test)

# %% [markdown]
# One feature is near 1,000. The first steps were so large that they pushed the ReLUs below zero
# for every wine, and a ReLU at zero has no gradient. The cure is in the data, not the network.

# %%
scaler = StandardScaler().fit(X_train)
mended = train(scaler.transform(X_train), scaler.transform(X_test))

loss_curves({"as measured": broken, "scaled": mended}).set_title("The same network, twice")
plt.show()

# %% [markdown]
# ## Change the source
# In `scratchml/autograd/ops/elementwise.py`, replace `gated(grad, is_positive)` with `grad`.
# The gradient now passes a ReLU even where its output is 0. The single weight gets a gradient of
# −2,000 at each step, and climbs back by 20. A leaky ReLU does a little of this, with an output to
# match.
