# %% [markdown]
# # Why does a recurrent network forget?
# An RNN reads a sequence one item at a time, and keeps all that it knows in a state:
# h ← tanh(W·x + U·h). To learn from an early item, the gradient must go back through every step.
#
# ## Step by step
# One unit with W = 1 and U = 0.5 reads 1, 0, 0, 0. On paper, h is tanh 1 = 0.762, then
# tanh 0.381 = 0.363, and so on. Going back, each step multiplies the gradient by (1 − h²)·U, which
# is at most a half. That is the vanishing gradient.

# %%
import matplotlib.pyplot as plt
import numpy as np

import scratchml as torch
from scratchml import nn, plot
from scratchml.nn.recurrent.steps import rnn_step

W, U, sequence = np.array([[1.0]]), np.array([[0.5]]), [1.0, 0.0, 0.0, 0.0]
h, backwards = np.zeros((1, 1)), []
for x in sequence:
    (h,), backward = rnn_step(x * W, U, 0, h)
    backwards.append(backward)
    print(f"read {x}: h = {h.item():.3f}")

dh = np.ones((1, 1))
for t in 3, 2, 1, 0:
    da, _, (dh,) = backwards[t](dh)
    dx = (da @ W).item()
    print(f"gradient of the last h with respect to item {t}: {dx:.3f}")

layer = nn.RNN(1, 1, bias=False)
nn.init.constant_(layer.weight_ih_l0, 1.0)
nn.init.constant_(layer.weight_hh_l0, 0.5)
items = torch.tensor(sequence, requires_grad=True)
_, last = layer(items[:, None])
last.sum().backward()
print(f"step by step: h = {h.item():.3f}, first gradient {dx:.3f}")
print(f"nn.RNN:       h = {last.item():.3f}, first gradient {items.grad[0]:.3f}")

# %% [markdown]
# ## Remember the first item
# The first of 30 items is +1 or −1, the rest are noise, and at the end the network must say which.
# An LSTM has a second state, whose gradient is multiplied only by a forget gate. A large bias
# starts that gate near 1. Try other seeds too: with luck, or on fewer items, the RNN also learns
# it.

# %%
torch.manual_seed(0)
layers = {"RNN": nn.RNN(1, 8), "LSTM": nn.LSTM(1, 8)}
nn.init.constant_(layers["LSTM"].bias_hh_l0[8:16], 4.0)  # the second of its four gates

_, (left, right) = plt.subplots(1, 2, figsize=(10, 3.8), layout="constrained")
curves = {}
for (name, layer), style in zip(layers.items(), ["o-", "s--"]):
    items = torch.randn(30, 64, 1, requires_grad=True)  # (time, batch, features)
    layer(items)[0][-1].sum().backward()
    reach = items.grad.abs().mean(dim=(1, 2)).tolist()
    left.semilogy(reach, style, label=name)

    head, curves[name] = nn.Linear(8, 1), []
    optimizer = torch.optim.Adam([*layer.parameters(), *head.parameters()], lr=0.02)
    for _ in range(50):
        items = 0.2 * torch.randn(30, 64, 1)
        items[0] = items[0].sign()
        scores = head(layer(items)[0][-1])
        loss = nn.functional.binary_cross_entropy_with_logits(scores, (items[0] > 0).float())
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        curves[name].append(loss.item())
    print(f"{name}: first item's gradient {reach[0]:.0e}, last loss {loss:.2f}")

left.set(xlabel="item", ylabel="size of the gradient", title="Before training")
left.legend()
plot.loss_curves(curves, ax=right, xlabel="step").set_title("Guessing has a loss of 0.69")
right.set_yscale("linear")
plt.show()

# %% [markdown]
# ## Change the source
# In `rnn_step` of `scratchml/nn/recurrent/steps.py`, replace `[dz @ U]` with `[4 * dz @ U]`. The
# factor at each step is now above 1, as it would be with larger weights. The gradient grows on its
# way back, and the RNN's line in the left picture tilts the other way: the exploding gradient.
