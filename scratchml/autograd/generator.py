"""torch's random stream, number for number, so that a seeded lesson prints the textbook's losses.

torch and NumPy both use the Mersenne Twister, and seed it alike. They differ only in how they turn
its 32-bit words into numbers, and that is all that this file has to say.
"""

import functools
import math
import os
from typing import Any, Self

import numpy as np

from scratchml.backend import to_host


class Generator:
    """A stream of random numbers. They are drawn on the host, so every device sees the same.

    >>> Generator().manual_seed(0).permutation(4).tolist()
    [0, 1, 3, 2]
    """

    def __init__(self, device: Any = "cpu") -> None:
        self._seed = 67280421310721  # where a new Generator of torch's starts
        self._spare_normal: float | None = None

    @functools.cached_property
    def _twister(self) -> "np.random.RandomState":
        return np.random.RandomState(self._seed % 2**32)

    def manual_seed(self, seed: int) -> Self:
        self._seed, self._spare_normal = int(seed), None
        if "_twister" in vars(self):
            self._twister.seed(self._seed % 2**32)
        return self

    def initial_seed(self) -> int:
        return self._seed

    def words(self, n: int) -> np.ndarray:
        """The next n raw words, as uint64."""
        return self._twister._bit_generator.random_raw(n)

    def double_words(self, n: int) -> np.ndarray:
        """The next 2n words, joined in pairs."""
        return self._twister.randint(2**64, size=n, dtype=np.uint64)

    def bernoulli(self, n: int, p: float) -> np.ndarray:
        """True with probability p. It is `uniform(n, float64) < p`, without making the floats."""
        bits = self.double_words(n)
        bits &= 2**53 - 1
        return bits < math.ceil(p * 2**53)

    def uniform(self, n: int, dtype: Any) -> np.ndarray:
        """Numbers in [0, 1): as many random bits as the dtype has digits, after the point."""
        digits = np.finfo(dtype).nmant + 1
        bits = (self.words(n) if digits <= 32 else self.double_words(n)) & (2**digits - 1)
        return bits.view(np.int64).astype(dtype) * 2.0**-digits

    def normal(self, n: int, dtype: Any) -> np.ndarray:
        """Box-Muller: a radius √(−2 log u) and an angle 2πv make two independent normal numbers."""
        if n < 16:
            return np.array([self._one_normal() for _ in range(n)], dtype=dtype)
        precision = np.promote_types(dtype, np.float32)
        values, whole = self.uniform(n, precision), n - n % 16
        values[:whole] = _box_muller(values[:whole])
        if whole < n:  # the last 16 are drawn afresh, overlapping the last whole block
            values[-16:] = _box_muller(self.uniform(16, precision))
        return values.astype(dtype, copy=False)

    def integers(self, n: int, span: int) -> np.ndarray:
        return ((self.words(n) if span < 2**28 else self.double_words(n)) % span).view(np.int64)

    def permutation(self, n: int) -> np.ndarray:
        """Fisher-Yates: swap each position with a random one at or after it."""
        swaps = max(n - 1, 0)
        partners = self.words(swaps).view(np.int64) % np.arange(n, 1, -1) + np.arange(swaps)
        order = list(range(n))
        for i, j in enumerate(partners.tolist()):
            order[i], order[j] = order[j], order[i]
        return np.array(order, dtype=np.int64)

    def state_bytes(self) -> np.ndarray:
        """The twister's 624 words, its position and the spare normal (or NaN), as float64 bytes."""
        state = self._twister.get_state(legacy=False)["state"]
        spare = math.nan if self._spare_normal is None else self._spare_normal
        return np.array([*state["key"], state["pos"], spare], dtype="<f8").view(np.uint8)

    def restore(self, state_bytes: Any) -> None:
        if state_bytes.shape != (626 * 8,) or state_bytes.dtype != np.uint8:
            raise RuntimeError("This is not a random state. Pass what get_rng_state() returned.")
        *key, position, spare = to_host(state_bytes).copy().view("<f8").tolist()
        if not 0 <= position <= 624:
            raise RuntimeError("This random state is corrupt. Seed again with manual_seed.")
        self._twister.set_state(("MT19937", np.array(key, dtype=np.uint32), int(position), 0, 0.0))
        self._spare_normal = None if math.isnan(spare) else spare

    def _one_normal(self) -> float:
        if self._spare_normal is not None:
            value, self._spare_normal = self._spare_normal, None
            return value
        v, u = self.uniform(2, np.float64)
        radius, angle = math.sqrt(-2 * math.log1p(-u)), 2 * math.pi * v
        self._spare_normal = radius * math.sin(angle)
        return radius * math.cos(angle)


def _box_muller(uniform: np.ndarray) -> np.ndarray:
    """In each block of 16, the first 8 give radii and the last 8 angles."""
    blocks = uniform.reshape(-1, 2, 8)
    radius, angle = np.sqrt(-2 * np.log(1 - blocks[:, 0])), 2 * math.pi * blocks[:, 1]
    return np.stack([radius * np.cos(angle), radius * np.sin(angle)], axis=1).ravel()


default_generator = Generator().manual_seed(int.from_bytes(os.urandom(4)))
