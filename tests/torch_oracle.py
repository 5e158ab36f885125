"""Run one function on scratchml and on torch, and compare shape, dtype, value and gradient."""

import numpy as np
import torch
from numpy.testing import assert_allclose

import scratchml

TOLERANCE = {"float16": 4e-3, "float32": 2e-5, "float64": 1e-10}


def values(tensor):
    return tensor.detach().cpu().numpy().copy()


def assert_same(ours, theirs, tolerance=None):
    if isinstance(theirs, tuple | list):
        assert len(ours) == len(theirs)
        for pair in zip(ours, theirs):
            assert_same(*pair, tolerance)
        return
    assert (tuple(ours.shape), str(ours.dtype)) == (tuple(theirs.shape), str(theirs.dtype))
    expected = values(theirs)
    tolerance = tolerance or TOLERANCE.get(expected.dtype.name, 0)
    scale = np.abs(expected[np.isfinite(expected)].astype(float)).max(initial=1)
    assert_allclose(values(ours), expected, rtol=tolerance, atol=tolerance * scale)


def check_against_torch(function, *arrays, name=True):
    """`function(library, *tensors)`, where each float array becomes a leaf that requires grad."""
    results = []
    for library in (scratchml, torch):
        inputs = [library.tensor(a, requires_grad=a.dtype.kind == "f") for a in arrays]
        output = function(library, *inputs)
        first = output[0] if isinstance(output, tuple) else output
        if first.requires_grad:
            seed = np.random.default_rng(0).normal(size=tuple(first.shape))
            first.backward(library.tensor(seed, dtype=first.dtype))
        results.append((output, first, inputs))

    (ours, our_first, our_inputs), (theirs, their_first, their_inputs) = results
    assert_same(ours, theirs)
    assert our_first.requires_grad == their_first.requires_grad
    if name and their_first.grad_fn is not None:
        assert repr(our_first.grad_fn).split()[0] == repr(their_first.grad_fn).split()[0]
    tolerance = max((TOLERANCE.get(a.dtype.name, 0) for a in arrays), default=None)
    for mine, other in zip(our_inputs, their_inputs):
        assert (mine.grad is None) == (other.grad is None)
        if other.grad is not None:
            assert_same(mine.grad, other.grad, tolerance)


def check_against_differences(function, *arrays):
    inputs = [
        scratchml.tensor(a.astype(np.float64), requires_grad=True)
        if a.dtype.kind == "f"
        else scratchml.tensor(a)
        for a in arrays
    ]

    def first_output(*tensors):
        output = function(scratchml, *tensors)
        return output[0] if isinstance(output, tuple) else output

    assert scratchml.autograd.gradcheck(first_output, inputs)
