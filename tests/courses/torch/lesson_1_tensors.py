"""The first hour of any course: making tensors, reshaping them, and asking for a gradient."""

import numpy as np
import torch
import torch.nn.functional as F

torch.random.manual_seed(seed=42)
table = torch.rand(size=(3, 4))
print(table, table.shape, table.dtype, table.ndim)
print(torch.zeros_like(input=torch.arange(start=0, end=10, step=3)))
print(torch.tensor(np.array([[1.0, 2.0]])), torch.FloatTensor([[1, 2]]).view([-1, 1]).size())
print(table.new_ones(2, dtype=torch.double), torch.tensor([1, 2]).type(torch.float16))

table[:, 1] = 0
product = torch.rand_like(table @ table.T)
torch.matmul(table, table.T, out=product)
print(product, torch.cat([table, table], dim=1).shape, torch.stack([table, table]).shape)
print(table.max(dim=1), table.argmax(), table.sum(axis=0, keepdims=True), table.cumsum(axis=1))
print(f"{table.mean():.3f} {table.sum().item():.3f}", table[table > 0.9], np.sqrt(table[0]))
print(torch.permute(input=table, dims=(1, 0)).unsqueeze(dim=0).squeeze().shape)

labels = torch.LongTensor([2, 0, 1])
print(torch.zeros(3, 3).scatter_(1, labels.unsqueeze(1), 1), F.one_hot(labels, num_classes=4))
print(torch.zeros(4, dtype=torch.float).scatter_(dim=0, index=torch.tensor(2), value=1))

x = torch.ones(2, 2, requires_grad=True)
y = x + 2
z = (y * y * 3).mean()
z.backward()
print(y, z, x.grad)
y.sum().backward()
print(x.grad)

hours, marks = torch.FloatTensor([[1], [2], [3]]), torch.FloatTensor([[2], [4], [6]])
slope, shift = torch.normal(0, 0.01, size=(1, 1), requires_grad=True), torch.zeros(1)
shift.requires_grad = True
for step in range(31):
    cost = torch.mean((hours.mm(slope) + shift - marks) ** 2)
    cost.backward()
    with torch.no_grad():
        for parameter in (slope, shift):
            parameter -= 0.05 * parameter.grad
            parameter.grad.zero_()
    if step % 10 == 0:
        print(f"{step:3d} slope {slope.item():.3f} cost {cost:.4f}")
print(slope, shift.data)
