"""The inverse of a triangular matrix by halves, in a quarter of the work of a general inverse.

⎡A B⎤⁻¹   ⎡A⁻¹  −A⁻¹·B·D⁻¹⎤
⎣0 D⎦   = ⎣0     D⁻¹      ⎦
"""

from scratchml.backend import Array, array_module


def upper_inverse(U: Array) -> Array:
    xp, h = array_module(U), len(U) // 2
    if len(U) <= 48:
        return xp.triu(xp.linalg.inv(U))
    inverse = xp.zeros(U.shape)
    inverse[:h, :h], inverse[h:, h:] = upper_inverse(U[:h, :h]), upper_inverse(U[h:, h:])
    inverse[:h, h:] = -inverse[:h, :h] @ U[:h, h:] @ inverse[h:, h:]
    return inverse
