"""Two kinds of wine, in the style of older books: `Variable`, `.data` and `forward` by name."""

import numpy as np
import torch
import torch.nn as nn
import torch.nn.functional as F
import torch.optim as optim
from sklearn.datasets import load_wine
from sklearn.model_selection import train_test_split
from torch.autograd import Variable
from torch.utils.data import DataLoader, TensorDataset

np.random.seed(3)
torch.manual_seed(3)
wine = load_wine()
table = (wine.data - wine.data.mean(axis=0)) / wine.data.std(axis=0)
parts = train_test_split(table[:130], wine.target[:130], test_size=0.2)
known_x, new_x = (torch.from_numpy(part).float() for part in parts[:2])
known_y, new_y = (torch.from_numpy(part).long() for part in parts[2:])
bottles = TensorDataset(known_x, known_y)
print(known_x, known_y, known_x.shape, bottles[0], sep="\n")


class Taster(nn.Module):
    def __init__(self):
        super(Taster, self).__init__()  # noqa: UP008
        self.hidden, self.out = nn.Linear(13, 24), nn.Linear(24, 2)

    def forward(self, x):
        return F.log_softmax(self.out(F.relu(self.hidden(x))), dim=1)


model, criterion = Taster(), nn.CrossEntropyLoss()
optimizer = optim.SGD(model.parameters(), lr=0.05)
for epoch in range(6):
    total = 0
    for x, y in DataLoader(bottles, batch_size=16, shuffle=True):
        optimizer.zero_grad()
        loss = criterion(model.forward(Variable(x)), Variable(y))
        loss.backward()
        optimizer.step()
        total += loss.data
    print(f"{epoch} \t {total}")

verdicts = torch.max(model(Variable(new_x)).data, 1)[1]
print(sum(new_y.data.numpy() == verdicts.numpy()) / len(new_y.data.numpy()))
