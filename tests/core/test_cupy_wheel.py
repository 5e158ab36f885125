"""The stand-in may allow only what the real CuPy has. CUPY_WHEEL names a folder that holds it."""

import os
from pathlib import Path

import pytest

from tests.helpers import run_python

STRICT = Path(__file__).parents[1] / "strict"
needs_the_wheel = pytest.mark.skipif(
    "CUPY_WHEEL" not in os.environ, reason="CUPY_WHEEL is not set; .ci/run sets it"
)

CHECK = r"""
import functools, inspect, re, runpy, sys
import cupy, cupyx

assert cupy.__version__.startswith("14.2.") and "strict" not in cupy.__version__, cupy.__version__
allowed = runpy.run_path(sys.argv[1])
# Keywords that hide behind **kwargs or an undocumented method, read from CuPy's source.
BY_HAND = {"einsum": {"dtype"}}
problems = []

def keywords_of(function):
    try:
        return set(inspect.signature(function).parameters)
    except (TypeError, ValueError):  # compiled: the docstring opens with the signature
        return set(re.findall(r"\w+", function.__doc__.strip().splitlines()[0]))

def check(owner, table):
    for name, keywords in table.items():
        if not hasattr(owner, name):
            problems.append(f"no {name}")
        elif keywords and not isinstance(getattr(owner, name), cupy.ufunc):
            extra = keywords - keywords_of(getattr(owner, name)) - BY_HAND.get(name, set())
            problems.extend(f"{name} has no {keyword}=" for keyword in extra)

check(cupy, dict.fromkeys(allowed["CONSTANTS"] + ["fuse", "get_array_module", "asarray", "array"]))
check(cupy, allowed["CREATORS"] | allowed["VIEWS"] | allowed["FUNCTIONS"])
check(cupy.linalg, allowed["LINALG"])
check(cupy.ndarray, allowed["METHODS"] | allowed["VIEW_METHODS"])
check(cupy.lib.stride_tricks, {"as_strided": {"shape", "strides"}})
check(cupy.random, {"Philox4x3210": {"seed"}})
check(cupy.random.Generator, {"random": {"size", "dtype"}})
check(cupy.cuda.Device, {"mem_info": None, "synchronize": None})
check(cupyx, {"errstate": {"linalg"}})

def refuses(ufunc, keyword):  # a ufunc reads its keywords before it touches the device
    try:
        ufunc(*[1.0] * ufunc.nin, **{keyword: None})
    except Exception as error:
        return "Wrong arguments" in str(error)
    return False

assert refuses(cupy.add, "where")
for name, keywords in allowed["UFUNCS"].items():
    ufunc = getattr(cupy, name, None)
    if not isinstance(ufunc, cupy.ufunc):
        problems.append(f"{name} is not a ufunc")
    else:
        problems.extend(f"{name} has no {key}=" for key in keywords if refuses(ufunc, key))
print(problems)
"""


@needs_the_wheel
def test_every_allowed_name_and_keyword_exists_in_the_real_wheel():
    tables = STRICT / "cupy" / "_allowed.py"
    environment = os.environ | {"PYTHONPATH": os.environ["CUPY_WHEEL"]}
    assert run_python("-c", CHECK, tables, env=environment).strip() == "[]"


@needs_the_wheel
def test_the_stand_in_and_the_real_wheel_refuse_and_return_the_same():
    stand_in, real = (
        run_python(STRICT / "probe.py", *wheel).splitlines()
        for wheel in ([], [os.environ["CUPY_WHEEL"]])
    )
    assert stand_in == real and len(real) > 50
