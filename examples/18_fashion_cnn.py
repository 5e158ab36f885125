# %% [markdown]
# # What does a convolution look for?
# A linear layer has a weight for every pixel, and must learn an edge again in each place. A
# convolution slides one small filter over the whole image, so it learns the edge once.
#
# ## Step by step
# Copy each window of the image into a column ("im2col"), and the convolution is one matrix product.
# This filter takes the left of a window from its right. On paper, the window with 0, 0 on the left
# and 5, 5 on the right gives 10, and a flat window gives 0. It has found the edge.

# %%
import matplotlib.pyplot as plt
import numpy as np
from images import load_images

import scratchml as torch
from scratchml import nn
from scratchml.nn.windows import Windows
from scratchml.plot import confusion_matrix, image_grid
from scratchml.utils.data import DataLoader

image = np.array([[0.0, 0, 5, 5], [0, 0, 5, 5], [0, 0, 0, 5]])
edge = np.array([[-1.0, 1], [-1, 1]])

where = Windows(image.shape, edge.shape, (1, 1), dilation=(1, 1), before=(0, 0), after=(0, 0))
P = where.view(image[None, :, :, None]).reshape(edge.size, -1)  # one channel, and a batch of one
print(f"the six windows, as columns:\n{P}")

output = nn.functional.conv2d(torch.tensor(image)[None, None], torch.tensor(edge)[None, None])
print("step by step:", (edge.ravel() @ P).reshape(where.counts).tolist())
print("conv2d:      ", output[0, 0].tolist())

# %% [markdown]
# ## Filters that are learnt

# %%
torch.manual_seed(0)
train_set, test_set, names = load_images()
side = test_set[0][0].shape[-1]

model = nn.Sequential(
    *(nn.Conv2d(1, 8, 3, padding=1), nn.BatchNorm2d(8), nn.ReLU(), nn.MaxPool2d(2)),
    *(nn.Conv2d(8, 16, 3, padding=1), nn.BatchNorm2d(16), nn.ReLU(), nn.MaxPool2d(2)),
    *(nn.Flatten(), nn.Dropout(0.1), nn.Linear(16 * (side // 4) ** 2, 10)),
)
loss_fn, optimizer = nn.CrossEntropyLoss(), torch.optim.Adam(model.parameters(), lr=0.01)

for epoch in range(3):
    for images, labels in DataLoader(train_set, batch_size=64, shuffle=True):
        optimizer.zero_grad()
        loss = loss_fn(model(images), labels)
        loss.backward()
        optimizer.step()
    print(f"epoch {epoch}: loss on the last batch {loss.item():.3f}")

# %% [markdown]
# `eval()` turns dropout off and makes batch normalisation use its running averages. The accuracy
# is that of the whole test set: one batch can be lucky by several points.

# %%
model.eval()
with torch.no_grad():
    batches = list(DataLoader(test_set, batch_size=500))
    guesses = torch.cat([model(images).argmax(dim=1) for images, _ in batches])
    truth = torch.cat([labels for _, labels in batches])
    image = test_set[1][0][None]
    responses = model[:3](image)[0]
print(f"test accuracy {(guesses == truth).float().mean():.4f}")

_, (left, right) = plt.subplots(1, 2, figsize=(12, 5.5), layout="constrained")
pictures = torch.cat([image[0] - image.min(), responses])
pictures /= pictures.amax(dim=(1, 2), keepdim=True) + 1e-9  # each on its own scale
image_grid(pictures, ["the image", *(f"filter {i}" for i in range(8))], columns=3, ax=left)
confusion_matrix(truth, guesses, class_names=names, ax=right)
plt.show()

# %% [markdown]
# ## Change the source
# In `conv2d` of `scratchml/nn/convolution.py`, replace `X, W, B = matching(` with
# `weight = weight.flip(2, 3); X, W, B = matching(`. Turning the filter round is what mathematicians
# mean by convolution. Our edge filter's answers change sign. The network does about as well as
# before, since it learns its filters the other way round.
