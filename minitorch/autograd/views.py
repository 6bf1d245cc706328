"""Which tensors look at the same memory. An in-place change has to reach the history of each."""

from typing import Any
from weakref import ref

from minitorch.devices import Array
from minitorch.tensors import Tensor
from minitorch.versions import owner


def view_source(output: Tensor, candidates: tuple[object, ...]) -> Tensor | None:
    """The tensor among the candidates whose memory `output` shares, if there is one."""
    array = output.array
    for other in candidates:
        if isinstance(other, Tensor):
            may_share = array.base is not None or other.array.base is not None or output.is_cuda
            if other.array is array or (may_share and owner(other.array) is owner(array)):
                return other
    return None


def note_view(view: Tensor, source: Tensor, is_plain: bool) -> None:
    """A plain view is nothing but some of its base's elements, in the graph as in memory."""
    base = base_of(source)
    if base._views is None:
        base._views = []
    elif (count := len(base._views)) >= 8 and count.bit_count() == 1:
        # Forget those that are gone, each time that the list has doubled.
        base._views = [each for each in base._views if each() is not None]
    base._views.append(ref(view))
    view._base = base
    view._is_plain_view = is_plain and (source is base or source._is_plain_view)


def part_from_views(tensor: Tensor) -> None:
    """The tensor is moving to other memory, so it no longer shares any with its base or views."""
    if tensor._base is not None and tensor._base._views is not None:
        tensor._base._views = [each for each in tensor._base._views if each() is not tensor]
    for view in live_views(tensor):
        view._is_plain_view = False
    tensor._base = tensor._views = None


def base_of(tensor: Tensor) -> Tensor:
    return tensor if tensor._base is None else tensor._base


def live_views(base: Tensor) -> list[Tensor]:
    return [view for each in base._views or () if (view := each()) is not None]


def positions_in(base: Tensor, view: Tensor) -> Array:
    """For each element of the view, the number of the base's element at the same address."""
    addresses = _addresses(base).ravel()
    order = addresses.argsort(kind="stable")
    return order[addresses[order].searchsorted(_addresses(view))]


def has_repeats(array: Array) -> bool:
    """Do several elements stand on one place in memory, as after `expand`?"""
    if 0 not in array.strides:
        return False
    axes = zip(array.shape, array.strides, strict=True)
    return array.size > 0 and any(size > 1 and stride == 0 for size, stride in axes)


def _addresses(tensor: Tensor) -> Array:
    xp, array = tensor.xp, tensor.array
    raw: Any = array
    start = raw.data.ptr if tensor.is_cuda else raw.ctypes.data
    addresses: Array = xp.full(array.shape, start, "int64")
    for index, stride in zip(xp.ix_(*map(xp.arange, array.shape)), array.strides, strict=True):
        addresses += index * stride
    return addresses
