"""Importing this module makes the real CuPy run on a machine with no GPU, computing nothing.

CuPy's compiled modules reach CUDA through tables of function pointers. Here each entry is replaced:
device memory becomes host memory, and a kernel, once its source is generated, is neither compiled
nor run. Values are therefore meaningless, but everything that CuPy decides on the host is real:
what it refuses, a result's dtype, shape and layout, and when it copies a value back.
"""

import ctypes
import importlib
import os
import sys
import types

DEVICE_TO_HOST = 2
downloads = []  # the size of each copy back to the host
_kept = []  # buffers and callbacks, of which CuPy holds only the addresses


def _allocate(n_bytes, *_):
    _kept.append(ctypes.create_string_buffer(n_bytes))
    return ctypes.addressof(_kept[-1])


def _copy(target, source, n_bytes, direction, *_):
    ctypes.memmove(target, source, n_bytes)
    if direction & 0xFF == DEVICE_TO_HOST:
        downloads.append(n_bytes)


def _always(value):
    return lambda *_, **__: value


ANSWERS = {
    "malloc": _allocate,
    "hostAlloc": _allocate,
    "memcpy": _copy,
    "memcpyAsync": _copy,
    "memGetInfo": _always((1 << 36, 1 << 36)),
    "getDeviceCount": _always(1),
    "getDeviceProperties": _always({"warpSize": 32}),
    "deviceGetAttribute": lambda name, *_: {75: 9, 76: 0}.get(name & 0xFFFF, 1024),  # sm_90
    "funcGetAttribute": _always(1024),
    "runtimeGetVersion": _always(13000),
    "getVersion": _always((13, 0)),
    "getSupportedArchs": _always((90,)),
    "eventQuery": _always(0),
}


def _replace_functions_of(module):
    api = ctypes.pythonapi
    api.PyCapsule_GetName.restype = ctypes.c_char_p
    for name, capsule in module.__pyx_capi__.items():
        signature = api.PyCapsule_GetName(ctypes.py_object(capsule)).decode()
        is_plain = "(" in signature and not signature.startswith(("cuda", "struct", "float"))
        if is_plain and name != "get_build_version":
            returns_object = signature.startswith("PyObject")
            function = ANSWERS.get(name, _always(None if returns_object else 0))
            result_type = ctypes.py_object if returns_object else ctypes.c_size_t
            _kept.append(ctypes.PYFUNCTYPE(result_type, *[ctypes.c_size_t] * 4)(function))
            api.PyCapsule_SetPointer(ctypes.py_object(capsule), _kept[-1])
            setattr(module, name, function)


class _IdleLibrary(types.ModuleType):
    """cuBLAS, cuSOLVER or Thrust: every constant is 0, and every routine returns at once."""

    def __getattr__(self, name):
        if name.startswith("__"):
            raise AttributeError(name)
        if name.isupper():
            return 0
        return _always((8, 8) if name.startswith("x") and name.endswith("Size") else 13000)


os.environ["CUPY_ACCELERATORS"] = ""  # CUB launches its kernels from C++, out of reach
for _name in ("api.runtime", "api.driver", "libs.nvrtc"):
    _replace_functions_of(importlib.import_module(f"cupy_backends.cuda.{_name}"))
_libraries = sys.modules["cupy_backends.cuda.libs"]
for _name in ("cublas", "cusolver"):
    sys.modules[f"{_libraries.__name__}.{_name}"] = vars(_libraries)[_name] = _IdleLibrary(_name)
for _name in ("cupy.cuda.thrust", "cupyx._cusolver"):
    sys.modules[_name] = _IdleLibrary(_name)

cupy = importlib.import_module("cupy")
cupy.cuda.thrust = sys.modules["cupy.cuda.thrust"]
cupy.cuda.compiler._compile_module_with_cache = lambda *_, **__: cupy.cuda.function.Module()
