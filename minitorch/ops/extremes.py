"""Maxima and minima. At a tie, `amax` shares the gradient; `max(dim)` picks the first."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from minitorch.autograd import Context, Function
from minitorch.modes import primitive
from minitorch.ops.indexing import gather_in_range
from minitorch.ops.operands import numeric, require_tensor
from minitorch.ops.reductions import reduce_array
from minitorch.ops.selection import maximum, minimum, where
from minitorch.shapes import Dims, as_axes, as_axis
from minitorch.tensors import Tensor


class ValuesAndIndices(NamedTuple):
    """The result of `max`, `min` or `topk` along an axis: the values, and their indices on it."""

    values: Tensor
    indices: Tensor


class Amax(Function):
    """y = max xᵢ, with the axes kept at size 1. The xᵢ that equal y share ∂L/∂y evenly."""

    @staticmethod
    def forward(ctx: Context, x: Tensor, axes: tuple[int, ...]) -> Tensor:
        y = Tensor(x.array.max(axis=axes, keepdims=True))
        ctx.save_for_backward(x, y)
        ctx.axes = axes
        return y

    @staticmethod
    def backward(ctx: Context, grad_y: Tensor) -> tuple[Tensor, None]:
        x, y = ctx.saved_tensors
        winners = x == y
        return grad_y * winners / winners.sum(ctx.axes, keepdim=True), None


def amax(input: Tensor, dim: Dims = None, keepdim: bool = False) -> Tensor:
    """The maximum over the axes `dim`, or over all. Elements that tie share its gradient evenly.

    >>> x = minitorch.tensor([1.0, 3.0, 3.0], requires_grad=True)
    >>> x.amax().backward()
    >>> x.grad.tolist()
    [0.0, 0.5, 0.5]
    """
    axes = _nonempty_axes(input, dim)
    result = Amax.apply(input, axes).contiguous()
    return result if keepdim else result.squeeze(axes)


def amin(input: Tensor, dim: Dims = None, keepdim: bool = False) -> Tensor:
    """The minimum over the axes `dim`, or over all. Elements that tie share its gradient evenly."""
    if require_tensor(input).is_floating_point():
        return -amax(-input, dim, keepdim)
    return ~amax(~input, dim, keepdim)  # reverses the order too, and unlike minus, cannot overflow


def argmax(input: Tensor, dim: int | None = None, keepdim: bool = False) -> Tensor:
    """The index of the first maximum along `dim`. With no `dim`, in the flattened tensor.

    >>> x = minitorch.tensor([[1, 9], [4, 2]])
    >>> x.argmax(1).tolist(), x.argmax().item()
    ([1, 0], 1)
    """
    return _extreme_index("argmax", numeric(input), dim, keepdim)


def argmin(input: Tensor, dim: int | None = None, keepdim: bool = False) -> Tensor:
    """The index of the first minimum along `dim`. With no `dim`, in the flattened tensor."""
    return _extreme_index("argmin", numeric(input), dim, keepdim)


def max(input: Tensor, dim: int | Tensor | None = None, keepdim: bool = False) -> Any:
    """`max(x)` is one number, `max(x, dim)` is values and indices, and `max(x, y)` is `maximum`.

    >>> values, indices = minitorch.max(minitorch.tensor([[1, 9], [4, 2]]), 1)
    >>> values.tolist(), indices.tolist()
    ([9, 4], [1, 0])
    """
    if isinstance(dim, int | np.integer):
        return _values_and_indices(input, dim, _extreme_index("argmax", input, dim, True), keepdim)
    _refuse_keepdim(keepdim)
    return _overall(amax, input) if dim is None else maximum(input, dim)


def min(input: Tensor, dim: int | Tensor | None = None, keepdim: bool = False) -> Any:
    """`min(x)` is one number, `min(x, dim)` is values and indices, and `min(x, y)` is `minimum`."""
    if isinstance(dim, int | np.integer):
        return _values_and_indices(input, dim, _extreme_index("argmin", input, dim, True), keepdim)
    _refuse_keepdim(keepdim)
    return _overall(amin, input) if dim is None else minimum(input, dim)


def topk(
    input: Tensor, k: int, dim: int = -1, largest: bool = True, sorted: bool = True
) -> ValuesAndIndices:
    """The k largest elements along `dim` with their indices, or the k smallest if not `largest`.

    The result is always sorted, which is one of the orders that `sorted=False` allows.

    >>> values, indices = minitorch.tensor([3, 9, 5]).topk(2)
    >>> values.tolist(), indices.tolist()
    ([9, 5], [1, 2])
    """
    axis = as_axis(dim, numeric(input).ndim)
    x = input if input.ndim else input.reshape(1)
    if not 0 <= k <= x.shape[axis]:
        raise RuntimeError(f"k={k} is out of range for an axis of size {x.shape[axis]}")
    chosen = sorted_order(x, axis, k, largest)
    return _values_and_indices(input, dim, chosen if input.ndim else chosen.reshape(()), True)


@primitive
def sorted_order(x: Tensor, axis: int, count: int, descending: bool) -> Tensor:
    """The indices of the first `count` elements along the axis, in sorted order."""
    xp, array = x.xp, x.array
    if descending:  # sorted from the far end, so that among equals the first still comes first
        order = x.shape[axis] - 1 - xp.flip(xp.flip(array, axis).argsort(axis, kind="stable"), axis)
    else:
        order = array.argsort(axis, kind="stable")
    return Tensor(order.take(xp.arange(count), axis).astype("int64", copy=False))


def _overall(extreme: Callable[[Tensor], Tensor], x: Tensor) -> Tensor:
    """The extreme of all elements. Others get exactly 0 of its gradient, even if that is ∞.

    If it is NaN, the NaNs share the gradient.
    """
    if not require_tensor(x).requires_grad:
        return extreme(x)
    is_nan = x.isnan()
    of_the_nans = where(is_nan, x, 0).sum() / is_nan.sum().clamp(min=1)
    candidates = where(x == extreme(x.detach()), x, where(is_nan, 0, x.detach()))
    return where(is_nan.any(), of_the_nans, extreme(candidates))


def _nonempty_axes(input: Tensor, dim: Dims) -> tuple[int, ...]:
    axes = as_axes(dim, require_tensor(input).ndim)
    if any(input.shape[axis] == 0 for axis in axes):
        error = RuntimeError if dim in (None, ()) else IndexError  # as in PyTorch
        raise error(f"an empty axis has no maximum or minimum, and the shape is {input.shape}")
    return axes


def _extreme_index(name: str, input: Tensor, dim: int | None, keepdim: bool) -> Tensor:
    if dim is None and input.numel() == 0:
        raise IndexError("an empty tensor has no maximum or minimum")
    axes = _nonempty_axes(input, dim)
    if dim is not None and axes:
        return reduce_array(input, axes[0], name, keepdim).long().contiguous()
    index = reduce_array(input.detach().reshape(-1), 0, name, False).long()
    return index.reshape([1] * input.ndim) if keepdim else index


def _values_and_indices(
    input: Tensor, dim: int, indices: Tensor, keepdim: bool
) -> ValuesAndIndices:
    values = gather_in_range(input, dim, indices)
    return (
        ValuesAndIndices(values, indices)
        if keepdim
        else ValuesAndIndices(values.squeeze(dim), indices.squeeze(dim))
    )


def _refuse_keepdim(keepdim: bool) -> None:
    if keepdim:
        raise TypeError("keepdim needs a dim to keep")
