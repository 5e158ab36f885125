"""The stand-in's contract. Tests that take `cupy` hold for the real CuPy too."""

import pickle

import numpy as np
import pytest


@pytest.mark.parametrize(
    "code",
    [
        "x + np.ones(3)",
        "np.ones(3) * x",
        "xp.add(x, [1, 2, 3])",
        "xp.concatenate([x, np.ones(3)])",
        "x[:] = np.ones(3)",
        "np.asarray(x)",
        "range(x.argmax())",
        "x.setflags(write=False)",
        "xp.exp(x, where=x > 0)",
        "x.sum(initial=1)",
        "xp.einsum('i->i', x, out=x)",
        "xp.sort(x, kind='quicksort')",
        "xp.take(x, x.argsort(), mode='clip')",
        "xp.maximum.accumulate(x)",
        "xp.maximum.reduceat(x, x.argsort())",
        "xp.vecdot(x, x)",
        "xp.asarray(np.array(['a']))",
        "xp.zeros(x.argmax())",
        "x[0].sum(axis=0)",
        "xp.arange(3, 0, -1, dtype='u1')",
        "x.astype('u1').clip(-1, 9)",
    ],
)
def test_what_cupy_refuses(cupy, code):
    with pytest.raises((TypeError, ValueError, OverflowError, AttributeError, NotImplementedError)):
        exec(code, {"xp": cupy, "np": np, "x": cupy.arange(3.0)})


def test_an_element_is_a_view_and_a_sum_is_an_array(cupy):
    x = cupy.zeros(2)
    first = x[0]
    x += 1
    assert float(first) == 1 and isinstance(x.sum(), cupy.ndarray)


@pytest.mark.parametrize(
    "code", ["np.exp(x)", "np.sum(x)", "np.where(x > 0, x, 0)", "xp.unique(x, axis=0)"]
)
def test_a_stray_numpy_call_or_a_slow_keyword_is_caught(cupy, counting, code):
    with pytest.raises(TypeError):
        eval(code, {"xp": cupy, "np": np, "x": cupy.arange(3.0)})


@pytest.mark.parametrize(
    "code",
    [
        "x[xp.asarray([3])]",
        "x.take(xp.asarray([3]))",
        "x[xp.asarray([0, 0])] = x[:2]",
        "xp.add.reduceat(x.astype('f4'), xp.asarray([0]))",
        "xp.lib.stride_tricks.as_strided(x, (4,), (8,))",
        "pickle.dumps(x)",
        "x[1:] = x[:-1]",
        "x[x.argsort()] = x",
        "xp.fuse(lambda x, beta: (1 - beta) * x)(x, 0.999)",
    ],
)
def test_silent_differences_are_trapped(cupy, counting, code):
    with pytest.raises(cupy.Trap):
        exec(code, {"xp": cupy, "pickle": pickle, "x": cupy.arange(3.0)})


def test_empty_is_dirty_and_a_failed_solve_is_garbage_unless_checked(cupy, counting):
    from scratchml.backend import checked_linalg

    assert np.isnan(cupy.empty(2).get()).all()
    assert np.isfinite(cupy.linalg.cholesky(-cupy.eye(2)).get()).all()
    with pytest.raises(np.linalg.LinAlgError), checked_linalg(cupy):
        cupy.linalg.cholesky(-cupy.eye(2))


def test_a_scatter_add_has_no_fixed_order(cupy, counting):
    values, sums = cupy.asarray(np.random.default_rng(0).normal(size=1000)), cupy.zeros(20)
    for cell in range(20):
        cupy.add.at(sums, cupy.full(1000, cell), values)
    assert len(set(sums.tolist())) > 1 and sums.tolist() == pytest.approx([float(sums[0])] * 20)


@pytest.mark.parametrize(
    ("code", "syncs", "uploads"),
    [
        ("(x * 2).argsort().cumsum()", 0, 0),
        ("bool(x.any())", 1, 0),
        ("x[x > 0] = 0", 1, 0),
        ("xp.bincount(x.argsort())", 2, 0),
        ("x[[0, 1]]", 0, 1),
        ("xp.asarray(np.ones(2)).get()", 1, 1),
    ],
)
def test_waits_and_transfers_are_counted(cupy, counting, code, syncs, uploads):
    names = {"xp": cupy, "np": np, "x": cupy.arange(3.0)}
    with counting() as counts:
        exec(code, names)
    assert (len(counts.syncs), len(counts.uploads)) == (syncs, uploads)


def test_fused_code_is_one_launch_and_may_not_branch(cupy, counting):
    x = cupy.ones(2)
    with counting() as counts:
        cupy.fuse(lambda x, a: cupy.exp(x * a) + 1)(x, 2.0)
    assert counts.launches == 1
    for body in (lambda x, a: x if a > 0 else -x, lambda x, a: x if x.sum() else -x):
        with pytest.raises(TypeError, match="branch"):
            cupy.fuse(body)(x, 2.0)


@pytest.mark.parametrize("name", ["maximum", "minimum"])
def test_a_scattered_extreme_in_float64_is_refused(name, counting, cupy):
    with pytest.raises(cupy.Trap, match="rounds float64 to float32"):
        getattr(cupy, name).at(cupy.zeros(2), cupy.arange(2), cupy.ones(2))
