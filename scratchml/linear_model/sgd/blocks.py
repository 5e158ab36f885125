"""The steps of steps.py with one NumPy call per update, for the L2 penalty alone.

Every step adds a multiple of its row to v. So within a block of rows, v is a mix of those rows and
of the v₀ that it began with:

    v = c₁x₁ + c₂x₂ + ... + v₀        so        v·xᵢ = (Gc)ᵢ

where the Gram matrix G holds the dot products of all those vectors. An update sets one cᵢ and takes
one small product. A row with no slope needs no NumPy call at all.
"""

import numpy as np

from scratchml.linear_model.sgd.steps import SMALLEST_SCALE, Model, Plan, Trace

BLOCK = 20  # rows; a longer block saves calls, but its Gram matrix costs BLOCK · features per row


def step_by_blocks(model: Model, plan: Plan) -> Trace:
    v, scale, b = model.v, model.scale, model.b
    slope, has_b = model.slope, float(model.fit_intercept)
    columns = plan.y, plan.rate * plan.weight, plan.limit, plan.decay
    scores, l2, steps = [], 0.0, zip(*(column.tolist() for column in columns))
    for start in range(0, len(plan.X), BLOCK):
        vectors = np.concatenate([plan.X[start : start + BLOCK], v[None]])
        G = vectors.dot(vectors.T)
        c, Gc = np.zeros(len(G)), G[-1].copy()
        c[-1] = 1
        length = G.item(-1)  # ‖v‖²
        # `Gc.data` reads the array as Python floats, each at the moment that the loop reaches it.
        for i, dot, (y, gain, limit, decay) in zip(range(len(G) - 1), Gc.data, steps):
            z = scale * dot + b
            scores.append(z)
            l2 += scale * scale * length
            scale *= decay
            u = -gain * slope(z, y)
            if u:
                if abs(u) > limit:
                    u = limit if u > 0 else -limit
                if scale < SMALLEST_SCALE:
                    c *= scale
                    dot, length, scale = dot * scale, length * scale * scale, 1.0
                c[i] = share = u / scale
                G.dot(c, Gc)
                length += share * (dot + Gc.item(i))
                b += u * has_b
        v = c.dot(vectors)
    model.v, model.scale, model.b = v, scale, b
    model.norms = scale * scale * float(v @ v), 0.0
    return Trace(scores, l2, 0.0)
