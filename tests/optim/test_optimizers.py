"""Optimisers follow torch step for step, and their state is their own."""

import numpy as np
import pytest
import torch

import scratchml
from scratchml import optim
from tests.torch_oracle import assert_same, values

OPTIMIZERS = [
    "SGD(p, 0.1)", "SGD(p, 0.1, momentum=0.9, weight_decay=0.01)",
    "SGD(p, 0.1, 0.5, dampening=0.3)",
    "SGD(p, 0.1, momentum=0.9, nesterov=True)", "Adam(p)", "Adam(p, 0.01, (0.8, 0.9), 1e-3, 0.1)",
    "AdamW(p, 0.01)", "RMSprop(p)", "RMSprop(p, 0.001, momentum=0.5, weight_decay=0.1)",
    "Adagrad(p)", "Adagrad(p, 0.1, 0.05, 0.01, 0.2)",
    "Adadelta(p)", "Adadelta(p, 0.5, 0.8, 1e-4, 0.1)",
    "Adam([{'params': p[:2], 'lr': 0.1}, {'params': p[2:]}], lr=np.float64(0.01))",
]  # fmt: skip


def step(optimizer, tensor, gradient):
    optimizer.zero_grad()
    (tensor * gradient).sum().backward()
    optimizer.step()


@pytest.mark.parametrize("call", OPTIMIZERS)
def test_an_mlp_follows_torch_step_for_step(call):
    runs = []
    for T in (scratchml, torch):
        T.manual_seed(0)
        model = T.nn.Sequential(T.nn.Linear(4, 8), T.nn.Tanh(), T.nn.Linear(8, 3)).double()
        p, x, y = list(model.parameters()), T.rand(20, 4).double(), T.randint(3, (20,))
        optimizer = eval(f"T.optim.{call}", {"T": T, "p": p, "np": np})
        scheduler, trace = T.optim.lr_scheduler.StepLR(optimizer, 15, 0.5), []
        for i in range(40):
            optimizer.zero_grad(set_to_none=i % 2)
            trace.append(T.nn.functional.cross_entropy(model(x), y))
            trace[-1].backward()
            optimizer.step()
            scheduler.step()
        state = optimizer.state[p[0]]
        runs.append(
            (trace + p + [state[k] for k in sorted(state)], sorted(state), scheduler.get_last_lr())
        )
    assert_same(runs[0][0], runs[1][0])
    assert runs[0][1:] == runs[1][1:]


@pytest.mark.filterwarnings("ignore:.*(epoch parameter|lr_scheduler.step)")
@pytest.mark.parametrize("jumps", [False, True])
@pytest.mark.parametrize(
    "call",
    ["StepLR(o, 3, 0.5)", "ExponentialLR(o, 0.9)", "MultiStepLR(o, [2, 5, 5, 20])",
     "CosineAnnealingLR(o, 7, 0.01)", "LambdaLR(o, [lambda t: 1 / (1 + t), lambda t: t / 9])",
     "ReduceLROnPlateau(o, patience=1, cooldown=2, min_lr=[0.001, 0])",
     "ReduceLROnPlateau(o, 'max', 0.5, 0, 0.3, 'abs')"],
)  # fmt: skip
def test_schedules_match_torch_and_resume_from_their_state(call, jumps):
    runs = []
    for T in (scratchml, torch):
        o = T.optim.SGD([{"params": [T.ones(1)], "lr": lr} for lr in (0.1, 0.5)])
        scheduler, twin = (eval(f"T.optim.lr_scheduler.{call}", {"T": T, "o": o}) for _ in range(2))
        runs.append([])
        for t in range(24):
            if t == 11:
                twin.load_state_dict(scheduler.state_dict())
                scheduler = twin
            scheduler.step(*[np.sin(t) + 1 / (t + 1)] * ("Plateau" in call), *[2 * t] * jumps)
            runs[-1].append(scheduler.get_last_lr())
    np.testing.assert_allclose(*runs, rtol=1e-9)


def test_adam_in_blocks_moves_every_row():
    results = [T.ones(301, 200, requires_grad=True) for T in (scratchml, torch)]
    for T, p in zip((scratchml, torch), results):
        optimizer = T.optim.Adam([p], 0.1)
        for i in range(2):
            step(optimizer, p, T.arange(301)[:, None] - 100.5 * i)
    assert_same(*results)


def test_a_loaded_state_is_independent():
    p, q = (scratchml.tensor([0.0], requires_grad=True) for _ in range(2))
    first, second = (optim.SGD([t], lr=1.0, momentum=0.5) for t in (p, q))
    step(first, p, 1.0)
    second.load_state_dict(first.state_dict())
    step(second, q, 100.0)
    step(first, p, 1.0)
    assert [p.item(), q.item()] == [-2.5, -100.5]


@pytest.mark.parametrize(("kind", "size"), [(optim.RMSprop, 2), (optim.Adam, 3)])
def test_a_refused_state_changes_nothing(kind, size):
    p, q = scratchml.ones(2, requires_grad=True), scratchml.ones(size, requires_grad=True)
    ours, other = optim.Adam([p], lr=0.5), kind([q])
    step(ours, p, 1.0)
    step(other, q, 3.0)
    before = repr(ours.state_dict())
    with pytest.raises(ValueError, match="Build"):
        ours.load_state_dict(other.state_dict())
    assert repr(ours.state_dict()) == before


@pytest.mark.parametrize(
    ("call", "key"),
    [("Adam([p])", "exp_avg"), ("SGD([p], momentum=0.9)", "momentum_buffer"),
     ("RMSprop([p], alpha=0.9)", "square_avg")],
)  # fmt: skip
def test_averages_decay_to_zero_and_not_to_subnormals(call, key, on_cpu):
    p = scratchml.ones(4, requires_grad=True)
    optimizer = eval(f"optim.{call}")
    step(optimizer, p, 1.0)
    optimizer.zero_grad(set_to_none=False)
    for _ in range(1300):
        optimizer.step()
        size = np.abs(values(optimizer.state[p][key]))
        assert not ((size > 0) & (size < np.finfo(np.float32).tiny)).any()


def test_a_step_between_forward_and_backward_raises():
    w = scratchml.ones(2, requires_grad=True)
    optimizer, loss = optim.SGD([w], lr=0.1), (w * w).sum()
    step(optimizer, w, 1.0)
    with pytest.raises(RuntimeError, match="before optimizer.step"):
        loss.backward()


def test_frozen_parameters_stay_and_repeated_ones_move_once():
    frozen, w = scratchml.ones(1), scratchml.ones(1, requires_grad=True)
    step(optim.SGD([frozen, w, w], lr=0.25), w * frozen, 1.0)
    assert (frozen.item(), w.item()) == (1, 0.75)


@pytest.mark.parametrize(
    ("call", "message"),
    [("SGD([])", "ModuleList"), ("SGD([w], lr=-1)", "lr must be"), ("Adam([w * 2])", "non-leaf"),
     ("Adam([w], betas=(1, 0.9))", "betas"), ("SGD([w], nesterov=True)", "momentum > 0")],
)  # fmt: skip
def test_bad_options_raise(call, message):
    with pytest.raises(ValueError, match=message):
        eval(f"optim.{call}", {"optim": optim, "w": scratchml.ones(1, requires_grad=True)})


@pytest.mark.parametrize("call", ["Adam(p)", "AdamW(p)", "RMSprop(p)", "SGD(p, momentum=0.9)"])
def test_a_parameter_that_is_one_number(call):
    results = [T.tensor(2.0, requires_grad=True) for T in (scratchml, torch)]
    for T, p in zip((scratchml, torch), results):
        optimizer = eval(f"T.optim.{call}", {"T": T, "p": [p]})
        for _ in range(40):
            step(optimizer, p, p)
    assert_same(*results)
