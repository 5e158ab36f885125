"""A loop for training and one for testing, on whatever device there is, and then a saved model."""

import torch
from torch import nn
from torch.utils.data import DataLoader
from torch.utils.data.sampler import SubsetRandomSampler
from torchvision import datasets
from torchvision.transforms import ToTensor

torch.manual_seed(1)
device = "cuda" if torch.cuda.is_available() else "cpu"
clothes = datasets.FashionMNIST(root="data", train=True, download=True, transform=ToTensor())
training = DataLoader(clothes, batch_size=64, sampler=SubsetRandomSampler(range(256)))
testing = DataLoader(datasets.FashionMNIST("data", False, ToTensor()), batch_size=64)


def build():
    return nn.Sequential(nn.Flatten(), nn.Linear(28 * 28, 32), nn.Tanh(), nn.Linear(32, 10))


def learn(loader, model, loss_fn, optimizer):
    model.train()
    for X, y in loader:
        loss = loss_fn(model(X.to(device)), y.to(device))
        loss.backward()
        nn.utils.clip_grad_norm_(model.parameters(), max_norm=1)
        optimizer.step()
        optimizer.zero_grad()
    print(f"last loss: {loss.item():>7f} on {len(X):>3d} rows")


def examine(loader, model, loss_fn):
    model.eval()
    total, right = 0, 0
    with torch.inference_mode():
        for X, y in loader:
            X, y = X.to(device), y.to(device)
            scores = model(X)
            total += loss_fn(scores, y).item()
            right += (scores.argmax(1) == y).type(torch.float).sum().item()
    print(f"right: {100 * right / len(loader.dataset):>0.1f}%, loss: {total / len(loader):>8f}")


model, loss_fn = build().to(device), nn.CrossEntropyLoss()
optimizer = torch.optim.SGD(params=model.parameters(), lr=0.2, momentum=0.5)
schedule = torch.optim.lr_scheduler.StepLR(optimizer, step_size=2, gamma=0.5)
for _ in range(3):
    learn(training, model, loss_fn, optimizer)
    examine(testing, model, loss_fn)
    schedule.step()

torch.save(obj=model.state_dict(), f="model.pth")
again = build().to(device)
print(again.load_state_dict(torch.load("model.pth", weights_only=True)))
examine(testing, again, loss_fn)
