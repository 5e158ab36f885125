# %% [markdown]
# # How does guessing the next letter turn into writing?
# A GPT gives, at every position of a text, a probability for each character that could come next.
# The model is in `examples/gpt.py`: embeddings, three blocks of attention, and a linear layer.
#
# ## Step by step
# One word makes several exercises, since each character is the answer for those before it. The loss
# is the mean of −ln p(the answer). On paper, an even guess among 65 characters has p = 1/65 = 0.015
# and a loss of ln 65 = 4.17. An untrained model is near that.

# %%
import gpt
import matplotlib.pyplot as plt
import numpy as np

import scratchml as torch
from scratchml import plot
from scratchml.nn import functional as F

torch.manual_seed(0)
model, word = gpt.GPT(len(gpt.alphabet)), "Alice"
tokens = gpt.encode(word)
print(f"{len(gpt.alphabet)} characters, and {word} is {tokens.tolist()}")

losses = []
for n in range(1, len(word)):
    p = model(tokens[None, :n])[0, -1].softmax(dim=0)[tokens[n]].item()
    losses.append(-np.log(p))
    print(f"after {word[:n]:4} p({word[n]}) = {p:.4f}, loss {losses[-1]:.3f}")

# The causal mask lets one pass do all four, as no position can see its own answer.
print(f"step by step: {np.mean(losses):.3f}")
print(f"in one pass:  {F.cross_entropy(model(tokens[None, :-1])[0], tokens[1:]):.3f}")

# %% [markdown]
# ## Training
# It reads "Alice's Adventures in Wonderland". To write, it draws a character from its prediction,
# adds it to the text, and predicts again. This takes well under a minute, and gives the first
# words. `python examples/gpt.py` trains for longer.

# %%
print("before:", repr(gpt.decode(gpt.write(model, gpt.encode("Alice "), 60))))
curve = list(gpt.train(model, steps=300))
print("after: ", repr(gpt.decode(gpt.write(model, gpt.encode("Alice "), 60))))
print(f"loss {curve[-1]:.2f}, held out {gpt.loss_on(model, gpt.held_out, batch=16):.2f}")

_, axes = plt.subplots(1, 4, figsize=(12, 3.2), width_ratios=[2, 1, 1, 1], layout="constrained")
plot.loss_curves(curve, ax=axes[0], xlabel="step")
for ax, start in zip(axes[1:], ["said t", "said th", "said the "]):
    p, likeliest = model(gpt.encode(start)[None])[0, -1].softmax(dim=0).topk(5)
    ax.bar([repr(character) for character in gpt.decode(likeliest)], p.tolist())
    ax.set(title=f"after {start!r}", ylim=(0, 1))
axes[1].set_ylabel("probability")
plt.show()

# %% [markdown]
# ## Change the source
# In `examples/gpt.py`, replace `is_causal=True` with `is_causal=False`. Each position can now read
# its answer from the next. The loss falls far lower, on the held-out text too, and yet the writing
# is worse: when the model writes, there is no next character to copy.
