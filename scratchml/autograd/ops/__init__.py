"""The operations: each states its value and, beside it, one gradient rule per input.

A name in a file's `__all__` is both a function, `torch.exp(x)`, and a method, `x.exp()`.
"""
