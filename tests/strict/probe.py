"""Print what CuPy makes of each expression: run on the stand-in and the real wheel, and compare.

python tests/strict/probe.py             the stand-in
python tests/strict/probe.py FOLDER      the real CuPy in that folder, without a card
"""

import sys

import numpy as np

# x: float32 (4, 3).  s: float64 (3, 3).  i, u, b: int64, uint8, bool (4,).  z: 0-d.  e: (0, 3).
EXPRESSIONS = """
x.sum(axis=()); z.sum(); z.sum(axis=0); z.max(axis=-1); z.cumsum(axis=0); z.view('i4'); xp.flip(z)
x.T + 1; x.T.astype('f8'); x.T.copy(); xp.array(x.T); xp.empty_like(x.T); x.T.view('u1')
x.cumsum(axis=0); x.cumsum(axis=1); xp.sort(x, axis=0); xp.argsort(x, axis=0); x.T.sort()
xp.linalg.eigh(s)[1]; xp.linalg.svd(x, full_matrices=False)[0]; xp.linalg.qr(x)[0]
xp.linalg.solve(s, s); xp.linalg.cholesky(s); xp.linalg.norm(x, axis=1)
xp.arange(4, 0, -1, dtype='u1'); xp.arange(1, 5, dtype='u1')[::-1]; xp.zeros(i[0])
x.reshape(i[0] + 0, -1); xp.full(3, z); xp.asarray(np.zeros(3, 'g')); xp.exp(1.0)
u + 300; u < 300; u.clip(-1, 9); u.clip(1, None); i.clip(0.5, None); xp.where(b, u, -1)
xp.where(b, 1, 0.5); u * 0.5; x * np.float64(2); u / u; u.sum(); b.cumsum(); b.mean(); -b; u @ u
xp.searchsorted(i, 1); xp.searchsorted(i, np.int64(1)); xp.searchsorted(u, i); xp.isin(i, [1])
x + np.ones(3); xp.add(x, [1, 2, 3]); xp.concatenate([i, np.ones(3)]); range(i[0]); np.asarray(x)
xp.exp(x, where=x > 0); x.sum(initial=1); xp.sort(x, kind='quicksort'); xp.maximum.accumulate(i)
xp.dot(s, s, out=xp.zeros((3, 6))[:, ::2]); xp.einsum('ij,ij->i', x, x); x[u]; x.take(u, axis=0)
e.max(axis=1); e.max(axis=0); e.T @ e; xp.sort(e); xp.split(x, [1])[1]; xp.split(x, i)
xp.add.at(x, i, 1); xp.add.at(u, i, 1); xp.maximum.at(i, i, i); xp.add.reduceat(i, i)
bool(z); x[b]; xp.flatnonzero(b); x[i]; x[0]; x.argmax(axis=1); xp.argpartition(x, 1, axis=1)
"""


def outcome(expression, xp, count_waits):
    names = {"xp": xp, "np": np, "x": xp.zeros((4, 3), "f4"), "s": xp.eye(3), "e": xp.zeros((0, 3))}
    names |= {"i": xp.zeros(4, "i8"), "u": xp.zeros(4, "u1"), "b": xp.zeros(4, bool)}
    names["z"] = xp.zeros((), "f4")
    before = count_waits()
    try:
        result = eval(expression, names)
    except (TypeError, ValueError, OverflowError, AttributeError, NotImplementedError):
        return "refused"
    waits = f"{count_waits() - before} waits"
    if not isinstance(result, xp.ndarray):
        return type(result).__name__, waits
    return result.dtype.name, result.shape, f"C order: {result.flags.c_contiguous}", waits


def report(xp, count_waits):
    for expression in EXPRESSIONS.strip().replace("\n", "; ").split("; "):
        print(expression, "->", outcome(expression, xp, count_waits))


if sys.argv[1:]:
    sys.path.insert(0, sys.argv[1])
    import without_a_card

    report(without_a_card.cupy, lambda: len(without_a_card.downloads))
else:
    import cupy

    with cupy.counting() as counts:
        report(cupy, lambda: len(counts.syncs))
