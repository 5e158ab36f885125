"""An MLP on pictures, seeded and shuffled, with every loss printed and `topk` for validation."""

import matplotlib.pyplot as plt
import torch
import torch.nn.functional as F
from torch import nn, optim
from torchvision import datasets, transforms

torch.manual_seed(7)
prepare = transforms.Compose([transforms.ToTensor(), transforms.Normalize((0.5,), (0.5,))])
seen = datasets.FashionMNIST("data", download=True, train=True, transform=prepare)
unseen = datasets.FashionMNIST("data", download=True, train=False, transform=prepare)
batches = torch.utils.data.DataLoader(seen, batch_size=32, shuffle=True)
checks = torch.utils.data.DataLoader(unseen, batch_size=64, shuffle=False)

pictures = next(iter(batches))[0]
plt.imshow(pictures[0, :].numpy().transpose((1, 2, 0)))


class Sorter(nn.Module):
    def __init__(self):
        super().__init__()
        self.wide = nn.Linear(784, 64)
        self.narrow = nn.Linear(64, 32)
        self.scores = nn.Linear(32, 10)

    def forward(self, x):
        x = x.view(x.shape[0], -1)
        return self.scores(F.relu(self.narrow(F.relu(self.wide(x)))))


model, measure = Sorter(), nn.CrossEntropyLoss()
optimizer = optim.Adam(model.parameters(), lr=0.003)
print(model)

history = []
for _ in range(5):
    model.train()
    for pictures, labels in batches:
        optimizer.zero_grad()
        loss = measure(model(pictures), labels)
        loss.backward()
        optimizer.step()
        print(f"step loss {loss.item():.5f}")

    model.eval()
    held_out_loss = share_right = 0
    with torch.no_grad():
        for pictures, labels in checks:
            scores = model(pictures)
            held_out_loss += measure(scores, labels)
            _, guess = torch.exp(scores).topk(1, dim=1)
            is_right = guess == labels.view(*guess.shape)
            share_right += torch.mean(is_right.type(torch.FloatTensor))
    history.append(held_out_loss / len(checks))
    print(f"held out {history[-1]:.4f}, right {share_right / len(checks):.3f}")
plt.plot(history)
