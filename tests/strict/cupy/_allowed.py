"""The names and keywords that exist on the stand-in. Nothing else falls back to NumPy.

Each table maps names to the keywords that they take. tests/core/test_cupy_wheel.py checks every
entry against the real CuPy 14.2, so add one only when the package needs it.
"""


def table(*rows):
    return {name: set(keywords.split()) for names, keywords in rows for name in names.split()}


CONSTANTS = "bool_ uint8 int16 int32 int64 intp float32 float64 dtype inf nan".split()  # noqa: SIM905

UFUNCS = table(
    ("abs add subtract multiply divide square sqrt exp log log2 log1p sin cos tanh sign "
     "copysign floor ceil hypot ldexp frexp maximum minimum not_equal isfinite isnan isinf "
     "log10 expm1 tan arcsin arccos arctan arctan2 sinh cosh fmod trunc negative "
     "bitwise_and bitwise_or bitwise_xor equal greater arcsinh arccosh arctanh",
     "out dtype"),
)  # fmt: skip

# The dtypes that `ufunc.at` takes.
SCATTER_DTYPES = {"add": "ilqILQefd", "maximum": "ilqILQfd", "minimum": "ilqILQfd"}

CREATORS = table(
    ("zeros ones empty full eye", "dtype order"),
    ("arange", "dtype"),
    ("linspace", "dtype endpoint"),
)

# Functions that return a view, and so launch nothing.
VIEWS = table(("broadcast_to may_share_memory", ""), ("flip split", "axis"), ("moveaxis", ""))

FUNCTIONS = table(
    ("zeros_like ones_like empty_like", "dtype order shape"),
    ("ascontiguousarray", "dtype"),
    ("sum", "axis dtype out keepdims"),
    ("max", "axis out keepdims"),
    ("median", "axis keepdims"),
    ("cumsum", "axis dtype out"),
    ("count_nonzero roll argpartition take_along_axis put_along_axis", "axis"),
    ("sort argsort", "axis kind"),
    ("take stack", "axis out"),
    ("concatenate", "axis out dtype"),
    ("hstack where nonzero flatnonzero fill_diagonal isin diag tril triu tile cross", ""),
    ("matmul dot outer clip", "out"),
    ("einsum", "dtype"),
    ("searchsorted", "side"),
    ("bincount", "weights minlength"),
    ("unique", "return_inverse return_counts"),
    ("copyto", "where"),
    ("isclose", "rtol atol equal_nan"),
)

LINALG = table(
    ("cholesky solve eigh inv det", ""),
    ("svd", "full_matrices compute_uv"),
    ("qr", "mode"),
    ("norm", "axis keepdims"),
    ("pinv", "rcond"),
)

VIEW_METHODS = table(("reshape ravel transpose swapaxes view diagonal", ""), ("squeeze", "axis"))

METHODS = table(
    ("astype", "order copy"),
    ("copy", "order"),
    ("nonzero trace", ""),
    ("sum mean prod", "axis dtype out keepdims"),
    ("var std", "axis dtype keepdims"),
    ("max min any all argmax argmin", "axis out keepdims"),
    ("cumsum", "axis dtype out"),
    ("take", "axis out"),
    ("repeat sort argsort", "axis"),
    ("searchsorted", "side"),
    ("dot clip", "out"),
    ("round", "decimals"),
)

# How often a call makes the host wait, where that does not depend on the arguments.
SYNCS = {"nonzero": 1, "flatnonzero": 1, "bincount": 2, "argpartition": 2, "pinv": 1}
