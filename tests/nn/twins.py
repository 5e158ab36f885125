"""The same seeded module in scratchml and in torch, run side by side."""

import numpy as np
import torch

import scratchml
from tests.torch_oracle import assert_same

TEXT = "the cat sat on the mat and the rat ran at the cat " * 4


def leaves(result):
    if isinstance(result, tuple | list):
        return [leaf for part in result for leaf in leaves(part)]
    return [] if result is None else [result]


def mixed(T, outputs):
    """One number that depends on every output, each element with a weight of its own."""
    rng = np.random.default_rng(0)
    return sum(
        (y * T.tensor(rng.normal(size=tuple(y.shape)), dtype=y.dtype)).sum() for y in outputs
    )


def check_twins(call, run, *shapes, differences=True):
    """`run(T, module, *inputs)` for the module `nn.<call>`: names, values, dtypes and gradients."""
    arrays = [np.random.default_rng(i).normal(size=shape) for i, shape in enumerate(shapes)]
    modules = {}
    for T in (scratchml, torch):
        T.manual_seed(0)
        modules[T] = eval(f"T.nn.{call}", {"T": T})
    ours, theirs = modules.values()
    assert (repr(ours), list(ours.state_dict())) == (repr(theirs), list(theirs.state_dict()))
    assert_same(list(ours.parameters()), list(theirs.parameters()), 1e-6)
    for p in theirs.parameters():  # biases that start at zero would hide a fault
        p.data += 0.1 * torch.rand_like(p)
    ours.load_state_dict({k: scratchml.tensor(v.numpy()) for k, v in theirs.state_dict().items()})

    for dtype in ("float32", "float64"):
        results = []
        for T, module in modules.items():
            module.to(getattr(T, dtype)).zero_grad()
            inputs = [T.tensor(array.astype(dtype), requires_grad=True) for array in arrays]
            outputs = leaves(run(T, module, *inputs))
            mixed(T, outputs).backward()
            results.append(outputs + leaves([x.grad for x in (*inputs, *module.parameters())]))
        assert_same(*results)
    if differences:
        check_along_a_line(lambda *xs: leaves(run(scratchml, ours, *xs)), ours, arrays)


def check_along_a_line(run, module, arrays, eps=1e-6):
    """Finite differences, along one random direction through all the inputs and parameters."""
    rng, inputs = (
        np.random.default_rng(1),
        [scratchml.tensor(a, requires_grad=True) for a in arrays],
    )
    module.zero_grad()
    mixed(scratchml, run(*inputs)).backward()
    moved = [x for x in (*inputs, *module.parameters()) if x.grad is not None]
    line = [(x, scratchml.tensor(rng.normal(size=tuple(x.shape)))) for x in moved]
    heights = []
    for step in (eps, -2 * eps):
        for x, direction in line:
            x.data += step * direction
        heights.append(mixed(scratchml, run(*inputs)).item())
    claimed = sum((x.grad * direction).sum().item() for x, direction in line)
    np.testing.assert_allclose(claimed, (heights[0] - heights[1]) / (2 * eps), 1e-5, 1e-7)


def follow_torch(build):
    """50 steps of a seeded language model, then 30 sampled characters, in both libraries."""
    letters, runs, samples = sorted(set(TEXT)), [], []
    for T in (scratchml, torch):
        T.manual_seed(3)
        model, scores_of = build(T, len(letters))
        data, losses = T.tensor([letters.index(letter) for letter in TEXT]), []
        optimizer = T.optim.AdamW(model.parameters(), lr=0.01)
        for _ in range(50):
            rows = data[T.randint(len(data) - 9, (4, 1)) + T.arange(9)]
            optimizer.zero_grad()
            scores = scores_of(rows[:, :-1])
            losses.append(
                T.nn.functional.cross_entropy(scores.flatten(0, 1), rows[:, 1:].flatten())
            )
            losses[-1].backward()
            T.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
            optimizer.step()
        model.eval()
        text = data[None, :1]
        for _ in range(30):
            chances = scores_of(text[:, -8:])[:, -1].softmax(-1)
            text = T.cat([text, T.multinomial(chances, 1)], dim=1)
        runs.append(losses)
        samples.append(text.tolist())
    assert_same(*runs)
    assert samples[0] == samples[1] and runs[0][-1] < 0.85 * runs[0][0]
