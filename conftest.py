"""One suite, three back ends: `pytest --backend numpy|strict|cupy`. Doctests run on each too."""

import os
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

import scratchml

ROOT = Path(__file__).parent

settings.register_profile(
    "seeded",
    derandomize=True,
    max_examples=25,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption(
        "--backend",
        choices=["numpy", "strict", "cupy"],
        default="numpy",
        help="numpy: the CPU. strict: a stand-in for CuPy, on the CPU. cupy: a real GPU.",
    )


def pytest_configure(config):
    choice = config.getoption("--backend")
    paths = [str(ROOT)]
    if choice == "strict":
        paths.append(str(ROOT / "tests" / "strict"))
        sys.path.insert(0, paths[-1])
    backend = "numpy" if choice == "numpy" else "cupy"
    try:
        scratchml.set_backend(backend)
    except RuntimeError as error:
        raise pytest.UsageError(f"--backend cupy needs a GPU. {error}") from error

    # Processes that the tests start get the same package and the same back end.
    inherited = filter(None, [os.environ.get("PYTHONPATH")])
    os.environ["PYTHONPATH"] = os.pathsep.join([*paths, *inherited])
    os.environ["SCRATCHML_BACKEND"] = backend
    os.environ["MPLBACKEND"] = "Agg"


def pytest_collection_modifyitems(items):
    """The longest tests start first, so that no process is left to finish them alone."""
    items.sort(key=lambda item: item.path.name != "test_fashion_mnist.py")


def pytest_runtest_setup(item):
    if item.config.getoption("--backend") == "strict":  # so that no test depends on those before it
        sys.modules["cupy._array"].scheduler.seed(0)


@pytest.fixture
def cupy():
    """The real CuPy or the stand-in, for tests of what only happens with a device."""
    if scratchml.get_backend() != "cupy":
        pytest.skip("needs --backend strict or cupy")
    return sys.modules["cupy"]


@pytest.fixture
def counting(request):
    """`with counting() as counts:` collects `syncs`, `uploads`, `downloads` and `launches`."""
    if request.config.getoption("--backend") != "strict":
        pytest.skip("needs --backend strict")
    return sys.modules["cupy"].counting


@pytest.fixture(params=["plain", "fast"])
def each_path(request):
    """Runs a test twice: on the lecture's algorithm, and on the code in `fast/`."""
    with scratchml.use_path(request.param):
        yield request.param


@pytest.fixture
def on_cpu():
    """For behaviour that only the CPU has, such as sharing memory with NumPy."""
    with scratchml.use_backend("numpy"):
        yield


@pytest.fixture
def figures():
    """matplotlib's pyplot, with every figure closed afterwards."""
    import matplotlib.pyplot as plt

    yield plt
    plt.close("all")
