# %% [markdown]
# # What does `backward()` do?
# It applies the chain rule, from the loss back to each weight. Here is one neuron, done both ways.

# %%
import matplotlib.pyplot as plt

import scratchml as torch
from scratchml.plot import computation_graph

w = torch.tensor(0.5, requires_grad=True)
b = torch.tensor(-2.0, requires_grad=True)
x, target = 3.0, 1.0

z = w * x + b
p = z.sigmoid()
loss = (p - target) ** 2

computation_graph(loss, {"w": w, "b": b, "z": z, "p": p, "loss": loss})
plt.show()

# %% [markdown]
# Each box's gradient is that of the box after it, times one small derivative.

# %%
by_p = 2 * (p.item() - target)
by_z = by_p * p.item() * (1 - p.item())
print(f"by hand:  ∂w = {by_z * x:.4f}, ∂b = {by_z:.4f}")

loss.backward()
print(f"autograd: ∂w = {w.grad:.4f}, ∂b = {b.grad:.4f}")

# %% [markdown]
# Read next: `scratchml/autograd/engine.py`
