"""Version counters: how many times each block of memory has been changed in place.

A counter belongs to the memory, not to a tensor, so every view of that memory shares it, however
the view was made. Memory that was never changed has no entry, and costs nothing.
"""

import weakref
from typing import Any

import numpy as np

from minitorch.devices import Array

_changes: dict[int, int] = {}  # by id() of the array that owns the memory
# By address, since CuPy's allocations cannot be watched weakly. It hands the same few addresses out
# again and again, and a count that goes on from an earlier tensor's does no harm.
_changes_on_gpu: dict[int, int] = {}


def owner(array: Array) -> Any:
    """What holds the memory that this array looks at: itself, unless it is a view."""
    if type(array) is not np.ndarray:  # CuPy's as_strided forgets the base, but not the allocation
        return array.data.mem  # type: ignore[attr-defined]
    found, base = array, array.base
    if type(base) is np.ndarray and base.base is None:
        return base
    while base is not None:
        if isinstance(base, type(array)):  # NumPy's stride tricks put a wrapper in the chain
            found = base
        base = getattr(base, "base", None)
    return found


def version(array: Array) -> int:
    if type(array) is not np.ndarray:
        return _changes_on_gpu.get(owner(array).ptr, 0)
    return _changes.get(id(array if array.base is None else owner(array)), 0)


def count_change(array: Array) -> None:
    memory = owner(array)
    if type(array) is not np.ndarray:
        _changes_on_gpu[memory.ptr] = version(array) + (array.size > 0)
        return
    key = id(memory)
    if key not in _changes:
        weakref.finalize(memory, _changes.pop, key)  # a later array may get the same id
    _changes[key] = _changes.get(key, 0) + 1
