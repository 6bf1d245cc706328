"""Launching CUDA C. `cupy.RawKernel` checks nothing, so everything is checked here first."""

import inspect
import linecache
import math
from collections.abc import Callable, Sequence
from functools import lru_cache
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np

from minitorch.backends.declarations import Parameter, declared
from minitorch.devices import array_module, is_on_gpu
from minitorch.locations import format_location

_C_TYPES = {"float": "float32", "double": "float64", "int": "int32", "long long": "int64"}
_NAMES_IN_C = {dtype: name for name, dtype in _C_TYPES.items()}
# As in standard C++, `fmax(x, 0.0)` is computed in double if x is a float. NVRTC alone refuses it.
# This is one line with no end, so that the lines of the source after it keep their numbers.
MIXED_TYPES = "".join(
    f"template <class A, class B> __device__ double {name}(A x, B y) "
    f"{{ return {name}(double(x), double(y)); }} "
    for name in ("fmax", "fmin", "pow", "copysign", "fmod", "hypot", "atan2")
)


class DeviceFunction(NamedTuple):
    """A function that kernels can call: its C declaration, and a function that returns its body."""

    declaration: str
    body: Callable[[], str]


class Kernel:
    """A CUDA kernel, from its C declaration and a function that returns its body as a string.

    Launch it with `kernel(blocks, threads, *arguments)`, on raw arrays that are on the GPU. The
    type `T` is float or double, whichever the arrays hold. The `helpers` stand before the kernel,
    in order. Each is a `DeviceFunction`, or any CUDA C as a string.
    """

    def __init__(
        self,
        declaration: str,
        body: Callable[[], str],
        helpers: Sequence[DeviceFunction | str] = (),
    ) -> None:
        self.declaration, self.body = " ".join(declaration.split()), body
        self.helpers = [helpers] if isinstance(helpers, DeviceFunction | str) else list(helpers)
        self.name, self.parameters = declared(declaration)
        for parameter in self.parameters:
            if parameter.type not in ("T", *_C_TYPES):
                raise TypeError(f"{parameter.name} must be of type T, {', '.join(_C_TYPES)}")

    def source(self, dtype: str = "float32") -> str:
        """The complete CUDA C, with `T` defined as the C type for `dtype`.

        >>> print(Kernel("void one(T* y)", lambda: " y[0] = 1;").source("float64"))
        typedef double T;
        extern "C" __global__ void one(T* y) { y[0] = 1;
        }
        """
        return "\n".join([f"typedef {_NAMES_IN_C[dtype]} T;", *(text for text, _ in self._parts())])

    def _parts(self) -> list[tuple[str, Callable[[], str] | None]]:
        """The text of each helper and of the kernel, and the function that its body comes from."""
        parts = [
            (each, None) if isinstance(each, str) else _defined("__device__", *each)
            for each in self.helpers
        ]
        return [*parts, _defined('extern "C" __global__', self.declaration, self.body)]

    def __call__(
        self,
        grid: int | tuple[int, ...],
        block: int | tuple[int, ...],
        *args: Any,
        shared_mem: int = 0,
    ) -> None:
        """Run `grid` blocks of `block` threads each. With no blocks, do nothing.

        `shared_mem` is the size of each block's `extern __shared__` array, in bytes.
        """
        if not isinstance(shared_mem, int | np.integer):
            raise TypeError(f"shared_mem is a number of bytes, not {shared_mem!r}")
        if len(args) != len(self.parameters):
            raise TypeError(f"`{self.declaration}` was given {len(args)} arguments")
        pairs = list(zip(self.parameters, args, strict=True))
        xp = _module_of([(each.name, value) for each, value in pairs if each.is_array])
        generic = [str(value.dtype) for each, value in pairs if each.is_array and each.type == "T"]
        dtype = generic[0] if generic and generic[0] in ("float32", "float64") else "float32"
        checked = tuple(_checked(each, value, dtype) for each, value in pairs)
        source, grid, block = self.source(dtype), _sizes(grid), _sizes(block)
        if math.prod(grid) > 0:
            try:
                _compiled(xp, source, self.name)(grid, block, checked, shared_mem=int(shared_mem))
            except Exception as error:
                self._add_source_line(error)
                raise

    def _add_source_line(self, error: Exception) -> None:
        """Add the faulty line of C to the error, with its location in the file or notebook."""
        index = getattr(error, "line", 0) - 2  # from 0, and after the typedef
        for text, body in self._parts():
            lines = [line.strip() for line in text.split("\n")]
            if (1 if body else 0) <= index < len(lines):  # a body's first line is its declaration
                where = _location(body, lines, index) if body else ""
                error.args = (f"{error}\n  {where}{lines[index]}",)
            index -= len(lines)


def blocks_for(count: int, per_block: int) -> int:
    """How many blocks cover `count` things, if each takes `per_block` of them."""
    return -(-count // per_block)


def _defined(
    qualifier: str, declaration: str, body: Callable[[], str]
) -> tuple[str, Callable[[], str]]:
    text = body()
    if not isinstance(text, str):
        raise TypeError(f"a kernel's body is a string of CUDA C, not {type(text).__name__}")
    return f"{qualifier} {declaration} {{{text}\n}}", body


def _location(body: Callable[[], str], lines: list[str], index: int) -> str:
    """Where that line of C stands in the Python source of `body`, if it is found there."""
    code, text = inspect.unwrap(body).__code__, lines[index]
    rows = enumerate(linecache.getlines(code.co_filename), start=1)
    matches = [n for n, line in rows if n >= code.co_firstlineno and line.strip() == text]
    later = matches[lines[:index].count(text) :]
    return f"{format_location(code.co_filename, later[0])}:  " if later else ""


@lru_cache(maxsize=256)
def _compiled(xp: ModuleType, source: str, name: str) -> Any:
    return xp.RawKernel(MIXED_TYPES + source, name)


def _sizes(sizes: int | tuple[int, ...]) -> tuple[int, ...]:
    each = sizes if isinstance(sizes, tuple) else (sizes,)
    if not all(isinstance(size, int | np.integer) and size >= 0 for size in each):
        raise TypeError(f"blocks and threads are counted in integers, not {sizes!r}")
    return tuple(map(int, each))


def _module_of(arrays: list[tuple[str, Any]]) -> ModuleType:
    for name, array in arrays:
        if not is_on_gpu(array):
            raise TypeError(f"{name} must be a raw array on the GPU, not {type(array)}")
    modules = {array_module(array) for _, array in arrays}
    if len(modules) != 1:
        raise TypeError("a kernel needs at least one array, and all of them on one device")
    return modules.pop()


def _checked(parameter: Parameter, value: Any, generic: str) -> Any:
    name, dtype = parameter.name, np.dtype(_C_TYPES.get(parameter.type, generic))
    if parameter.is_array:
        if value.dtype != dtype:
            raise TypeError(f"{name} must hold {dtype}, and holds {value.dtype}")
        if not value.flags.c_contiguous:
            raise ValueError(f"{name} must be contiguous: a kernel gets no strides")
        return value
    if not isinstance(value, int | np.integer | np.bool_) and not (
        dtype.kind == "f" and isinstance(value, float | np.floating)
    ):
        raise TypeError(f"{name} must be a number that fits {dtype}, not {type(value).__name__}")
    # As a NumPy scalar it has the declared size. Python's own numbers would go as eight bytes.
    return dtype.type(value if dtype.kind == "f" else int(value))
