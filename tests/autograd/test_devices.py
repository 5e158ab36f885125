"""Moving tensors between the CPU and a GPU, and what a training step may cost there."""

import pytest

import scratchml as torch
from scratchml import nn
from scratchml.utils.data import DataLoader, TensorDataset


def test_tensors_move_and_gradients_follow(cupy, on_cpu):
    x = torch.ones(2, requires_grad=True)
    y = x.to("cuda") * torch.tensor(3.0)  # a 0-d tensor may stay on the CPU
    assert torch.cuda.is_available() and y.is_cuda and isinstance(y.array, cupy.ndarray)
    assert repr(y.detach()) == "tensor([3., 3.], device='cuda:0')"
    y.cpu().sum().backward()
    assert x.grad.device == torch.device("cpu") and x.grad.tolist() == [3, 3]


@pytest.mark.parametrize(
    "mix",
    [lambda a, b: a + b, lambda a, b: a @ b, lambda a, b: torch.cat([a, b]), lambda a, b: a.add_(b),
     lambda a, b: nn.Linear(2, 2)(a), lambda a, b: nn.MSELoss()(a, b),
     lambda a, b: nn.CrossEntropyLoss()(a, b[0].long()), lambda a, b: torch.where(b > 0, a, a)],
)  # fmt: skip
def test_mixing_devices_names_the_fix(cupy, on_cpu, mix):
    with pytest.raises(RuntimeError, match=r"\.to\(device\)"):
        mix(torch.ones(2, 2, device="cuda"), torch.ones(2, 2))


def test_an_optimizer_keeps_a_model_that_moves(cupy, on_cpu):
    model = nn.Linear(1, 1, bias=False)
    optimizer, before = torch.optim.SGD(model.parameters(), lr=1), model.weight.item()
    model.to("cuda")(torch.ones(1, 1).cuda()).sum().backward()
    optimizer.step()
    assert model.weight.is_cuda and model.cpu().weight.item() == pytest.approx(before - 1)


@pytest.mark.parametrize("optimizer", [torch.optim.Adam, torch.optim.SGD, torch.optim.RMSprop])
def test_a_step_on_resident_data_uploads_nothing_and_waits_once(counting, on_cpu, optimizer):
    model = nn.Sequential(
        *(nn.Conv2d(1, 2, 3, padding=1), nn.BatchNorm2d(2), nn.ReLU(), nn.MaxPool2d(2)),
        *(nn.Flatten(), nn.Dropout(), nn.Linear(8, 3)),
    ).cuda()
    data = TensorDataset(torch.randn(160, 1, 4, 4).cuda(), torch.randint(3, (160,)).cuda())
    optimizer, batches = optimizer(model.parameters()), iter(DataLoader(data, 4, shuffle=True))
    next(batches)  # the order is uploaded once for the whole epoch
    with counting() as counts:
        for x, y in batches:
            optimizer.zero_grad()
            nn.functional.cross_entropy(model(x), y).backward()
            optimizer.step()
    assert counts.uploads == [] and len(counts.syncs) == 39


def test_adam_is_one_launch_for_each_parameter(counting):
    model = nn.Sequential(nn.Linear(4, 4), nn.Linear(4, 1))
    optimizer = torch.optim.Adam(model.parameters())
    model(torch.ones(1, 4)).backward()
    optimizer.step()
    with counting() as counts:
        for _ in range(40):
            optimizer.step()
    assert counts.launches == 4 * 40


def test_other_accelerators_are_honestly_absent():
    assert not torch.backends.mps.is_available()
    assert torch.accelerator.is_available() == torch.cuda.is_available()
