"""The names and keywords that exist on the stand-in. Nothing else falls back to NumPy.

Each table maps names to the keywords that they take. tests/core/test_cupy_wheel.py checks every
entry against the real CuPy 14.2, so add one only when the package needs it.
"""


def table(*rows):
    return {name: set(keywords.split()) for names, keywords in rows for name in names.split()}


CONSTANTS = """bool_ int8 int16 int32 int64 intp uint8 uint16 uint32 uint64 float16 float32 float64
    dtype finfo iinfo inf nan pi newaxis""".split()  # noqa: SIM905

UFUNCS = table(
    ("abs absolute add subtract multiply divide true_divide floor_divide remainder power "
     "negative reciprocal square sqrt exp exp2 expm1 log log2 log1p logaddexp sin cos tanh sign "
     "copysign signbit floor ceil rint trunc hypot ldexp frexp nextafter maximum minimum fmax fmin "
     "equal not_equal less less_equal greater greater_equal isfinite isnan isinf logical_and "
     "logical_or logical_not logical_xor bitwise_and bitwise_or bitwise_xor invert left_shift "
     "right_shift", "out dtype casting"),
)  # fmt: skip

# The dtypes that `ufunc.at` takes.
SCATTER_DTYPES = {"add": "ilqILQefd", "maximum": "ilqILQfd", "minimum": "ilqILQfd"}

CREATORS = table(
    ("zeros ones empty full eye", "dtype order"),
    ("arange tri", "dtype"),
    ("linspace", "dtype endpoint"),
)

# Functions that return a view, and so launch nothing.
VIEWS = table(
    ("reshape ravel broadcast_to broadcast_arrays swapaxes moveaxis atleast_1d atleast_2d", ""),
    ("transpose", "axes"),
    ("squeeze expand_dims flip split", "axis"),
    ("diagonal", "axis1 axis2"),
    ("may_share_memory result_type", ""),
)

FUNCTIONS = table(
    ("zeros_like ones_like empty_like full_like", "dtype order shape"),
    ("ascontiguousarray", "dtype"),
    ("sum prod mean", "axis dtype out keepdims"),
    ("var std", "axis dtype ddof keepdims"),
    ("max min amax amin any all argmax argmin", "axis out keepdims"),
    ("median", "axis keepdims"),
    ("cumsum cumprod", "axis dtype out"),
    ("count_nonzero diff repeat roll partition argpartition append take_along_axis "
     "put_along_axis", "axis"),
    ("sort argsort", "axis kind"),
    ("take compress", "axis out"),
    ("concatenate", "axis out dtype"),
    ("stack", "axis out"),
    ("hstack vstack column_stack lexsort where nonzero flatnonzero tile fill_diagonal trace "
     "isin array_equal", ""),
    ("matmul dot outer clip", "out"),
    ("tensordot", "axes"),
    ("einsum", "dtype optimize"),
    ("diag triu tril", "k"),
    ("searchsorted", "side"),
    ("bincount", "weights minlength"),
    ("unique", "return_index return_inverse return_counts"),
    ("copyto", "where casting"),
    ("pad", "constant_values"),
    ("round", "decimals"),
    ("isclose allclose", "rtol atol equal_nan"),
    ("nan_to_num", "nan posinf neginf"),
)  # fmt: skip

LINALG = table(
    ("cholesky solve inv eigh eigvalsh slogdet", ""),
    ("svd", "full_matrices compute_uv"),
    ("qr", "mode"),
    ("norm", "ord axis keepdims"),
    ("lstsq pinv", "rcond"),
)

VIEW_METHODS = table(("reshape ravel transpose swapaxes view diagonal", ""), ("squeeze", "axis"))

METHODS = table(
    ("astype", "order copy"),
    ("copy", "order"),
    ("flatten fill nonzero trace", ""),
    ("sum prod mean", "axis dtype out keepdims"),
    ("var std", "axis dtype ddof keepdims"),
    ("max min any all argmax argmin", "axis out keepdims"),
    ("cumsum", "axis dtype out"),
    ("take", "axis out"),
    ("repeat sort argsort argpartition", "axis"),
    ("searchsorted", "side"),
    ("dot clip", "out"),
    ("round", "decimals"),
)

# How often a call makes the host wait, where that does not depend on the arguments.
SYNCS = {"nonzero": 1, "flatnonzero": 1, "compress": 1, "bincount": 2, "argpartition": 2,
         "lstsq": 2, "pinv": 1}  # fmt: skip
