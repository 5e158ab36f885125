# %% [markdown]
# # How good is the network, really?
# Three sets have three jobs. The training set moves the weights, the validation set picks the
# epoch to keep, and the test set is looked at once, whole, at the very end.
#
# ## Step by step
# The weights are moved by Adam, which divides a running mean of the gradient, m, by the root of a
# running mean of its square, v. On paper, the first step has m = 0.1·g and v = 0.001·g². Bias
# correction turns those into g and g². So the step is the learning rate, whatever the size of g.

# %%
import copy

import matplotlib.pyplot as plt
import numpy as np
from images import load_images

import scratchml as torch
from scratchml import nn
from scratchml.optim.adam import adam_update
from scratchml.plot import image_grid, loss_curves
from scratchml.utils.data import DataLoader, random_split

p, g, state = np.ones(2), np.array([100, 0.01]), {}
options = {"lr": 0.1, "betas": (0.9, 0.999), "eps": 1e-8, "weight_decay": 0}
for step in 1, 2, 3:
    adam_update(p, g, state, options)
    m = ", ".join(f"{each:.3g}" for each in state["exp_avg"].tolist())
    print(f"step {step}: m = {m}, weights {p.round(3)}")

w = torch.ones(2, requires_grad=True)
optimizer = torch.optim.Adam([w], lr=0.1)
for _ in range(3):
    optimizer.zero_grad()
    (100 * w[0] + 0.01 * w[1]).backward()
    optimizer.step()
print("step by step:", p.round(3))
print("Adam:        ", np.round(w.tolist(), 3))

# %% [markdown]
# ## A multilayer perceptron

# %%
torch.manual_seed(0)
everything, test_set, names = load_images()
train_set, validation_set = random_split(everything, [0.9, 0.1])

model = nn.Sequential(
    nn.Flatten(),
    *(nn.Linear(test_set[0][0].numel(), 256), nn.ReLU()),
    *(nn.Linear(256, 128), nn.ReLU()),
    *(nn.Linear(128, 64), nn.ReLU()),
    nn.Linear(64, 10),  # raw scores: the loss applies the softmax
)
loss_fn, optimizer = nn.CrossEntropyLoss(), torch.optim.Adam(model.parameters(), lr=0.002)


@torch.no_grad()
def evaluate(dataset):
    """Sums over rows, not averages over batches, since the last batch is smaller."""
    model.eval()
    loss = correct = 0
    for images, labels in DataLoader(dataset, batch_size=1000):
        scores = model(images)
        loss += loss_fn(scores, labels).item() * len(labels)
        correct += (scores.argmax(dim=1) == labels).sum().item()
    return loss / len(dataset), correct / len(dataset)


# %%
curves = {"training": [], "validation": []}
for epoch in range(8):
    model.train()
    for images, labels in DataLoader(train_set, batch_size=128, shuffle=True):
        optimizer.zero_grad()
        loss_fn(model(images), labels).backward()
        optimizer.step()

    curves["training"].append(evaluate(train_set)[0])
    loss, accuracy = evaluate(validation_set)
    curves["validation"].append(loss)
    print(f"epoch {epoch}: validation loss {loss:.3f}, accuracy {accuracy:.3f}")
    if loss == min(curves["validation"]):
        best = copy.deepcopy(model.state_dict())

model.load_state_dict(best)
print(f"test accuracy {evaluate(test_set)[1]:.4f}")

# %%
images, labels = next(iter(DataLoader(test_set, batch_size=12)))
sureness, guesses = model(images).softmax(dim=1).max(dim=1)  # probabilities come from softmax
titles = [
    f"{names[g]}\n{p:.0%} {'✓' if g == t else '✗'}" for g, p, t in zip(guesses, sureness, labels)
]

_, (left, right) = plt.subplots(1, 2, figsize=(11, 4.5), layout="constrained")
loss_curves(curves, ax=left)
image_grid(images, titles, columns=4, ax=right)
plt.show()

# %% [markdown]
# ## Change the source
# In `scratchml/optim/adam.py`, replace `lr * root / (1 - beta1**t)` with `lr`. Without bias
# correction the first step is 0.1/√0.001 = 3.16 times the learning rate, and the next are longer
# still. The two weights go to 0.684 in place of 0.9.
