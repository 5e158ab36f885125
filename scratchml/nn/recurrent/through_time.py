"""Running a recurrent network along a sequence, and backpropagation through time (Werbos, 1990).

Unrolled, it is a deep network with one layer for each time step, all with the same weights:

            y₁       y₂       y₃
            ↑        ↑        ↑
    h₀ ──→  h₁  ──→  h₂  ──→  h₃
            ↑        ↑        ↑
            x₁       x₂       x₃

So the backward pass visits the steps in reverse, and a weight's gradient is a sum over all steps.
Time and memory are linear in the length of the sequence.
"""

import itertools

from scratchml.autograd import Tensor, recycling
from scratchml.autograd.engine import quiet, record, shared
from scratchml.autograd.grad_mode import is_grad_enabled
from scratchml.autograd.ops.products import column_sums, product
from scratchml.backend import Array, array_module
from scratchml.nn.linear import linear
from scratchml.nn.recurrent.steps import GRU, Recurrence


@quiet
def unroll(
    kind: Recurrence,
    x: Tensor,
    batch_sizes: list[int],
    start: list[Tensor],
    weights: list[Tensor],
    reverse: bool = False,
) -> tuple[Tensor, list[Tensor]]:
    """h at every step, and the last state.

    x holds the rows of step 1, then those of step 2, and so on. `batch_sizes` counts them: it falls
    when a sequence of the batch ends. `weights` are W, U and (if there are any) their two biases.
    """
    W, U, b_x, b = weights
    xp = array_module(x.array)
    ends = itertools.accumulate(batch_sizes)
    times = [slice(end - n, end) for end, n in zip(ends, batch_sizes)]  # each step's rows
    if reverse:
        times.reverse()

    # a = W·x + b_x, for all steps in one product
    a = linear(x, W, b_x)

    A, U_array, b_array = a.array, U.array, 0 if b is None else b.array
    state = [part.array.copy() for part in start]
    shape, n_rows, n_units = A.shape, len(A), U.shape[1]
    H_in = recycling.empty((n_rows, n_units), A)  # the h that each step was given

    # An operation has one result, so the outputs and then the last state go in one table.
    H_out = recycling.empty((n_rows + sum(map(len, state)), n_units), A)
    backwards = []
    recycling.expect_small_arrays(2 * A.nbytes)  # what the steps keep for the backward pass
    for t in times:
        running = [part[: t.stop - t.start] for part in state]
        new, backward = kind.step(A[t], U_array, b_array, *running)
        H_in[t], H_out[t] = running[0], new[0]
        state = _with_rows(state, new)
        if is_grad_enabled():
            backwards.append(backward)
    H_out[n_rows:] = xp.concatenate(state)

    @shared
    def through_time(grad: Array) -> tuple[Array, Array, list[Array]]:
        """The gradients of a and of u = U·h + b at every step, and of the first state."""
        dY, d_state = grad[:n_rows], xp.split(grad[n_rows:], kind.n_states)

        # Only the GRU tells a from u. The others add them, so that the two have one gradient.
        da = recycling.empty(shape, grad)
        du = recycling.empty(shape, grad) if kind == GRU else da
        for t, backward in zip(reversed(times), reversed(backwards)):
            dh, *others = (part[: t.stop - t.start] for part in d_state)
            # h is used twice: as this step's output, and by the next step.
            da[t], du_t, d_old = backward(dY[t] + dh, *others)
            if du is not da:
                du[t] = du_t
            d_state = _with_rows(d_state, d_old)
        return da, du, d_state

    table = record(
        kind.name,
        H_out,
        (a, lambda grad: through_time(grad)[0], U),
        (U, lambda grad: product(through_time(grad)[1].T, H_in), U),  # ∂U = Σₜ ∂uₜᵀ·hₜ₋₁
        (b, lambda grad: column_sums(through_time(grad)[1]), U),
        *((s, lambda grad, k=k: through_time(grad)[2][k], U) for k, s in enumerate(start)),
    )
    outputs, *last = table.split([n_rows, *map(len, state)])
    return outputs, last


def _with_rows(state: list[Array], new: list[Array]) -> list[Array]:
    """The state with its first rows replaced. Sequences that are not running keep theirs."""
    n, xp = len(new[0]), array_module(new[0])
    if n == len(state[0]):
        return new
    return [xp.concatenate([rows, part[n:]]) for rows, part in zip(new, state)]
