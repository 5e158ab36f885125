# %% [markdown]
# # What does a convolution look for?
# A linear layer has a weight for every pixel, and must learn an edge again in each place. A
# convolution slides one small filter over the whole image, so it learns the edge once.

# %%
import matplotlib.pyplot as plt
from images import load_images

import scratchml as torch
from scratchml import nn
from scratchml.plot import confusion_matrix, image_grid
from scratchml.utils.data import DataLoader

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
pictures = torch.cat([image[0] - image.min(), 2 * responses / responses.max()])
image_grid(pictures, ["the image", *(f"filter {i}" for i in range(8))], columns=3, ax=left)
confusion_matrix(truth, guesses, class_names=names, ax=right)
plt.show()

# %% [markdown]
# Read next: `scratchml/nn/convolution.py`
