"""One time step of each recurrent network, with its backward pass beside it.

Each step is given its input already multiplied, a = W·x + b_x, since that does not depend on the
state. It is also given the state, and the weights U and bias b that apply to the state. A network
with several gates stacks their matrices, so that one product serves them all. Arrays have a row
for each sequence of the batch, so U·h is written `h @ U.T`.

A step returns the new state and a function `backward`. Given the gradient of the new state, that
returns the gradients of a, of u = U·h + b, and of the old state. `dh` is short for ∂loss/∂h. The
only derivatives needed are

    σ′ = σ·(1 − σ)        tanh′ = 1 − tanh²
"""

from collections.abc import Callable
from typing import NamedTuple

from scratchml.backend import Array, array_module
from scratchml.numerics.activations import sigmoid

Backward = Callable[..., tuple[Array, Array, list[Array]]]


def rnn_step(a: Array, U: Array, b: Array, h: Array) -> tuple[list[Array], Backward]:
    """The simple RNN (Elman, 1990).

    On its way back the gradient is multiplied by tanh′ and U at every step. Over many steps it
    therefore vanishes or explodes.
    """
    # h′ = tanh(W·x + U·h + b)
    h_new = array_module(a).tanh(a + h @ U.T + b)

    def backward(dh: Array) -> tuple[Array, Array, list[Array]]:
        dz = dh * (1 - h_new * h_new)
        return dz, dz, [dz @ U]

    return [h_new], backward


def relu_step(a: Array, U: Array, b: Array, h: Array) -> tuple[list[Array], Backward]:
    """The simple RNN with a ReLU in place of tanh."""
    # h′ = max(W·x + U·h + b, 0)
    h_new = array_module(a).maximum(a + h @ U.T + b, 0)

    def backward(dh: Array) -> tuple[Array, Array, list[Array]]:
        dz = dh * (h_new > 0)
        return dz, dz, [dz @ U]

    return [h_new], backward


def lstm_step(a: Array, U: Array, b: Array, h: Array, c: Array) -> tuple[list[Array], Backward]:
    """Long short-term memory (Hochreiter and Schmidhuber, 1997), with a forget gate.

    The gradient of the cell state c is multiplied by nothing but the forget gate. While that is
    near 1, the gradient reaches far back.
    """
    xp = array_module(a)
    z_i, z_f, z_g, z_o = _gates(a + h @ U.T + b, 4)

    # i = σ(W_i·x + U_i·h + b_i)       the input gate: how much to write
    # f = σ(W_f·x + U_f·h + b_f)       the forget gate: how much to keep
    # g = tanh(W_g·x + U_g·h + b_g)    the candidate: what to write
    # o = σ(W_o·x + U_o·h + b_o)       the output gate: how much to show
    i, f, g, o = sigmoid(z_i), sigmoid(z_f), xp.tanh(z_g), sigmoid(z_o)

    # c′ = f·c + i·g
    c_new = f * c + i * g

    # h′ = o·tanh(c′)
    tanh_c = xp.tanh(c_new)
    h_new = o * tanh_c

    def backward(dh: Array, dc: Array) -> tuple[Array, Array, list[Array]]:
        # c′ is used twice: by the next step, and by h′.
        dc = dc + dh * o * (1 - tanh_c * tanh_c)

        dz_i = dc * g * i * (1 - i)
        dz_f = dc * c * f * (1 - f)
        dz_g = dc * i * (1 - g * g)
        dz_o = dh * h_new * (1 - o)  # dh · tanh(c′) · o·(1 − o)
        dz = xp.concatenate([dz_i, dz_f, dz_g, dz_o], axis=1)
        return dz, dz, [dz @ U, dc * f]

    return [h_new, c_new], backward


def gru_step(a: Array, U: Array, b: Array, h: Array) -> tuple[list[Array], Backward]:
    """The gated recurrent unit (Cho et al., 2014). One gate decides both what to keep and write."""
    xp = array_module(a)
    a_r, a_z, a_n = _gates(a, 3)
    u_r, u_z, u_n = _gates(h @ U.T + b, 3)

    # r = σ(W_r·x + U_r·h + b_r)       the reset gate: how much of h the candidate sees
    # z = σ(W_z·x + U_z·h + b_z)       the update gate: how much of h to keep
    r, z = sigmoid(a_r + u_r), sigmoid(a_z + u_z)

    # n = tanh(W_n·x + r·(U_n·h + b_n))       the candidate
    n = xp.tanh(a_n + r * u_n)

    # h′ = (1 − z)·n + z·h
    h_new = n + z * (h - n)

    def backward(dh: Array) -> tuple[Array, Array, list[Array]]:
        dn = dh * (1 - z)
        da_n = dn * (1 - n * n)
        du_n = da_n * r
        da_r = du_n * u_n * (1 - r)  # da_n · u_n · r·(1 − r)
        da_z = dn * (h - n) * z  # dh · (h − n) · z·(1 − z)
        da = xp.concatenate([da_r, da_z, da_n], axis=1)
        du = xp.concatenate([da_r, da_z, du_n], axis=1)

        # h is used twice: by the gates, and by h′ directly.
        return da, du, [du @ U + dh * z]

    return [h_new], backward


def _gates(z: Array, n: int) -> Array:
    """(batch, n·hidden) as n arrays of (batch, hidden). Each is faster to use as one block."""
    return z.reshape(len(z), n, z.shape[1] // n).swapaxes(0, 1).copy()


class Recurrence(NamedTuple):
    """A kind of recurrent network."""

    name: str
    step: Callable[..., tuple[list[Array], Backward]]
    n_gates: int
    n_states: int


TANH = Recurrence("RNN", rnn_step, n_gates=1, n_states=1)
RELU = Recurrence("RNN", relu_step, n_gates=1, n_states=1)
LSTM = Recurrence("LSTM", lstm_step, n_gates=4, n_states=2)
GRU = Recurrence("GRU", gru_step, n_gates=3, n_states=1)
