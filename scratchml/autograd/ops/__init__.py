"""The operations: each states its value and, beside it, one gradient rule per input."""
