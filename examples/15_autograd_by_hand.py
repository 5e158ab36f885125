# %% [markdown]
# # What does `backward()` do?
# It applies the chain rule, from the loss back to each weight. Every operation was written down as
# it ran, with a rule for its own small derivative.
#
# ## Step by step
# Here is one neuron. On paper, z = −0.5 and p = 0.3775. Going back, the gradient of p is
# 2·(p − 1) = −1.2449. The sigmoid multiplies that by p·(1 − p) = 0.2350, which gives −0.2926 for z
# and for b. The product multiplies it by x = 3, which gives −0.8777 for w.

# %%
import matplotlib.pyplot as plt

import scratchml as torch
from scratchml import plot
from scratchml.autograd.engine import gradients

w = torch.tensor(0.5, requires_grad=True)
b = torch.tensor(-2.0, requires_grad=True)
x, target = 3.0, 1.0

z = w * x + b
p = z.sigmoid()
loss = (p - target) ** 2

seed = torch.ones_like(loss).array  # the gradient of the loss with respect to itself
for node, gradient in gradients(loss.grad_fn, seed, retain_graph=True):
    name = "w" if node is w else "b" if node is b else f"the result of {node.operation}"
    print(f"{gradient.item():7.4f} is the gradient of {name}")

plot.computation_graph(loss, {"w": w, "b": b, "z": z, "p": p, "loss": loss})
plt.show()

# %% [markdown]
# `backward()` runs that same loop, and leaves the weights' gradients in `.grad`.

# %%
grad_p = 2 * (p.item() - target)
grad_z = grad_p * p.item() * (1 - p.item())
loss.backward()
print(f"on paper: dw = {grad_z * x:.4f}, db = {grad_z:.4f}")
print(f"backward: dw = {w.grad:.4f}, db = {b.grad:.4f}")

# %% [markdown]
# The loop is `backpropagate` in `scratchml/autograd/engine.py`.
#
# ## Change the source
# In `scratchml/autograd/ops/elementwise.py`, replace `(1 - Y) * Y * grad` with `grad`. The sigmoid
# now forgets its derivative. Nothing raises an error, but `backward` gives −3.7348 for w, over four
# times too much. Only a second calculation, such as the one on paper, shows it.
