# %% [markdown]
# # How does a word know where to look?
# An RNN hands everything along a chain. With attention, each position asks all the others at once.
# Its query is compared with every key, and it takes a weighted mean of their values:
# softmax(Q·Kᵀ/√d)·V.
#
# ## Step by step
# In "cat sat it", the query of "it" matches the key of "cat". On paper, its dot products are 4, 0
# and 0, and √d = 2. So its weights are e², 1 and 1 over their sum: 0.787, 0.107 and 0.107. It takes
# mostly the value of "cat".

# %%
import matplotlib.pyplot as plt
import numpy as np

import scratchml as torch
from scratchml.nn import functional as F
from scratchml.nn.attention import attention_weights, causal_mask

words = ["cat", "sat", "it"]
Q = torch.tensor([[0.0, 2, 0, 0], [1, 0, 1, 0], [2, 0, 0, 0]])
K = torch.tensor([[2.0, 0, 0, 0], [0, 2, 0, 0], [0, 0, 2, 0]])
V = torch.tensor([[10.0], [20.0], [30.0]])

weights = attention_weights(Q, K)
print("weights of 'it':", np.round(weights[2].tolist(), 3))
print("step by step:                ", np.round((weights @ V)[:, 0].tolist(), 2))
answer = F.scaled_dot_product_attention(Q, K, V)
print("scaled_dot_product_attention:", np.round(answer[:, 0].tolist(), 2))

# %% [markdown]
# A model that predicts the next word must not see it. A causal mask adds −∞ to the scores of all
# later words, and softmax turns that into a weight of 0.

# %%
tables = {
    "dot products": Q @ K.T,
    "weights": weights,
    "weights under a causal mask": attention_weights(Q, K, causal_mask(Q, K)),
}
_, axes = plt.subplots(1, 3, figsize=(10, 3.4), layout="constrained")
for ax, (title, table) in zip(axes, tables.items()):
    table = np.array(table.tolist())
    ax.imshow(table, cmap="Blues", vmin=0, vmax=1.7 * table.max())
    for (row, column), value in np.ndenumerate(table):
        ax.text(column, row, f"{value:.3g}", ha="center", va="center")
    ax.set_xticks(range(3), words)
    ax.set_yticks(range(3), words)
    ax.set(title=title, xlabel="key", ylabel="query")
plt.show()

# %% [markdown]
# ## Why divide by √d?
# A dot product of d random terms has a size of about √d. Dividing by that keeps the weights equally
# soft at any width.

# %%
torch.manual_seed(0)
for d in 4, 64, 1024:
    largest = attention_weights(torch.randn(100, d), torch.randn(10, d)).amax(dim=1).mean()
    print(f"d = {d:4}: the largest of ten weights is {largest:.2f} on average")

# %% [markdown]
# ## Change the source
# In `scratchml/nn/attention.py`, replace `1 / math.sqrt(K.shape[-1])` with `1`. At d = 1024 the
# largest weight is now above 0.95. Softmax has saturated, and passes almost no gradient.
