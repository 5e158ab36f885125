"""The switch, and what the package may import."""

import ast
import ctypes
import os
import pkgutil
import re
import sys
import threading
import types
from pathlib import Path

import pytest

import scratchml
from scratchml import get_backend, set_backend, use_backend
from scratchml.validation import require_memory
from tests.helpers import run_python

PACKAGE = Path(scratchml.__file__).parent
CLASSICAL = """neighbors linear_model tree svm decomposition preprocessing pipeline model_selection
    ensemble cluster mixture manifold kernel_approximation naive_bayes discriminant_analysis dummy
    multiclass compose impute feature_selection inspection"""
NETWORKS = "autograd linalg nn optim utils imitation"
LAYERS = [
    "backend exceptions keywords manual paths progress",
    "numerics",
    "base validation metrics parallel",
    f"{CLASSICAL} autograd linalg",
    "nn optim utils imitation",
    "neural_network serialization datasets transforms io",
    "plot teach commands __main__ __init__",
]
LAYER_OF = {name: i for i, names in enumerate(LAYERS) for name in names.split()}

NO_GPU = """
import sys, types
{setup}
import scratchml
assert not scratchml.cuda.is_available()
for ask in (lambda: scratchml.set_backend("cupy"), lambda: scratchml.ones(1).to("cuda")):
    try:
        ask()
    except RuntimeError as error:
        print(error)
print(scratchml.get_backend(), scratchml.ones(1) + 1)
"""
NO_DRIVER = """
def ones(shape):
    raise RuntimeError("cudaErrorInsufficientDriver")
import numpy
cupy = types.SimpleNamespace(ones=ones, get_array_module=lambda a: numpy, __version__="14.2.0")
sys.modules["cupy"] = cupy
"""
TOO_OLD = NO_DRIVER + "cupy.ones, cupy.__version__ = numpy.ones, '14.0.1'"
NO_LIBRARIES = f"""{NO_DRIVER}
class Allocated:
    def __add__(self, other):
        raise OSError("libnvrtc.so: cannot open shared object file")
cupy.ones = cupy.zeros = lambda shape: Allocated()
"""


def imports_of(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def test_imports_point_downward_and_never_to_an_oracle():
    for path in PACKAGE.rglob("*.py"):
        part = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
        for name in imports_of(path):
            top, target = [*name.split("."), "__init__"][:2]
            assert top not in ("sklearn", "torch", "torchvision", "scipy", "numba"), path
            assert top not in ("cupy", "cupyx") or part == "backend", path
            if top == "scratchml":
                assert LAYER_OF[target] <= LAYER_OF[part], (path, name)
                for ours, other in [(CLASSICAL, NETWORKS), (NETWORKS, CLASSICAL)]:
                    assert not (part in ours.split() and target in other.split()), (path, name)


def test_importing_loads_no_library_but_numpy():
    names = [module.name for module in pkgutil.iter_modules(scratchml.__path__)]
    names.remove("__main__")
    code = "import sys; " + "; ".join(f"import scratchml.{name}" for name in names)
    loaded = run_python("-c", f"{code}; print(*sys.modules)").split()
    assert not {"matplotlib", "tqdm", "joblib", "pooch", "safetensors", "pandas", "PIL"} & {*loaded}


@pytest.mark.parametrize(
    "setup", ["sys.modules['cupy'] = None", NO_DRIVER, TOO_OLD, NO_LIBRARIES], ids=range(4)
)
def test_asking_for_a_missing_gpu_says_what_to_install_and_leaves_the_cpu_usable(setup):
    environment = os.environ | {"SCRATCHML_BACKEND": ""}
    *errors, last = run_python("-c", NO_GPU.format(setup=setup), env=environment).splitlines()
    assert len(errors) == 2 and all(
        re.search("pip install.*cupy-cuda12x", error) for error in errors
    )
    assert last == "numpy tensor([2.])"


def test_the_environment_chooses_the_back_end():
    assert (
        run_python("-c", "import scratchml; print(scratchml.get_backend())").strip()
        == get_backend()
    )


def test_a_block_affects_only_itself(cupy):
    seen = []
    with pytest.raises(KeyError), use_backend("numpy"):
        thread = threading.Thread(target=lambda: seen.append(get_backend()))
        thread.start()
        thread.join()
        seen.append(get_backend())
        raise KeyError
    assert [*seen, get_backend()] == ["cupy", "numpy", "cupy"]


def test_an_unknown_back_end_is_refused():
    before = get_backend()
    with pytest.raises(ValueError, match="'numpy' .* or 'cupy'"):
        set_backend("gpu")
    assert get_backend() == before


def test_the_memory_check_asks_windows_for_its_size(monkeypatch):
    def fill(status):
        assert ctypes.sizeof(status) == status[0] == 64
        status[1] = 8 * 10**9

    kernel32 = types.SimpleNamespace(GlobalMemoryStatusEx=fill)
    with monkeypatch.context() as patch, pytest.raises(MemoryError, match="has 8.0 GB"):
        patch.setattr(ctypes, "windll", types.SimpleNamespace(kernel32=kernel32), raising=False)
        patch.setattr(sys, "platform", "win32")
        require_memory(9 * 10**9, "This", "")


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_after_the_import_freed_arrays_still_go_back_to_the_system():
    code = """
import numpy as np, scratchml
def megabytes(): return int(open("/proc/self/statm").read().split()[1]) * 4096 / 1e6
before, arrays, last = megabytes(), [np.ones(10**6) for _ in range(12)], np.ones(10**5)
del arrays
print(megabytes() - before)
"""
    assert float(run_python("-c", code)) < 20
