"""A CNN with strides, pooling and batch normalisation, ending in a softmax that it should not."""

import matplotlib.pyplot as plt
import torch
from torch import nn, optim
from torchvision import datasets, transforms

torch.manual_seed(5)
DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")
prepare = transforms.Compose([transforms.ToTensor(), transforms.Normalize((0.5,), (0.5,))])
training, testing = (
    torch.utils.data.DataLoader(
        datasets.FashionMNIST("data", train=half, transform=prepare), batch_size=64, shuffle=True
    )
    for half in (True, False)
)

pictures, labels = next(iter(training))
plt.imshow(pictures[3, 0, :])
print(pictures.shape, labels[3].item())


class Looker(nn.Module):
    def __init__(self):
        super().__init__()
        self.features = nn.Sequential(
            *(nn.Conv2d(1, 4, kernel_size=3), nn.ReLU(), nn.BatchNorm2d(4)),
            *(nn.Conv2d(4, 6, kernel_size=3, stride=2, padding=1), nn.ReLU(), nn.MaxPool2d(2)),
        )
        self.head = nn.Sequential(
            *(nn.Linear(6 * 6 * 6, 32), nn.Dropout(p=0.0), nn.ReLU(), nn.BatchNorm1d(32)),
            *(nn.Linear(32, 10), nn.Softmax(dim=-1)),
        )

    def forward(self, x):
        return self.head(self.features(x).view(-1, 6 * 6 * 6))


cnn, criterion = Looker().to(DEVICE), nn.CrossEntropyLoss()
optimizer = optim.SGD(cnn.parameters(), lr=0.2)
print(cnn, sum(p.numel() for p in cnn.parameters() if p.requires_grad))


def score(pictures, labels):
    output, labels = cnn(pictures.to(DEVICE)), labels.to(DEVICE)
    loss, is_right = criterion(output, labels), torch.argmax(output, dim=-1) == labels
    print(f"loss {loss.item():.5f}, right {is_right.float().mean().item():.5f}")
    return loss


for _ in range(2):
    for batch in training:
        loss = score(*batch)
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()

cnn.eval()
with torch.no_grad():
    for batch in testing:
        score(*batch)
