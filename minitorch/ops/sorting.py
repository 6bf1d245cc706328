"""Sorting, and what follows from an order. A sorted value's gradient goes back to where it was."""

from typing import Any

from minitorch.dtypes import bool_, result_dtype
from minitorch.modes import primitive
from minitorch.ops.extremes import ValuesAndIndices, topk
from minitorch.ops.indexing import gather_in_range
from minitorch.ops.operands import require_tensor
from minitorch.ops.rearranging import narrow, ravel
from minitorch.ops.selection import where
from minitorch.ops.transfer import require_one_device
from minitorch.tensors import Tensor


def argsort(input: Tensor, dim: int = -1, descending: bool = False, stable: bool = True) -> Tensor:
    """The indices that sort along `dim`. Equal elements keep their order, and NaN is largest."""
    x = input.long() if require_tensor(input).dtype is bool_ else input.detach()
    return topk(x, x.size(dim) if x.ndim else 1, dim, descending).indices


def sort(
    input: Tensor, dim: int = -1, descending: bool = False, stable: bool = True
) -> ValuesAndIndices:
    """The values in order along `dim`, and the index that each had. See `argsort`.

    >>> values, indices = minitorch.tensor([3, 1, 2]).sort()
    >>> values.tolist(), indices.tolist()
    ([1, 2, 3], [1, 2, 0])
    """
    indices = argsort(input, dim, descending)
    return ValuesAndIndices(gather_in_range(input, dim, indices), indices)


def median(input: Tensor, dim: int | None = None, keepdim: bool = False) -> Any:
    """The middle value, or the lower of two. Along `dim`, the values and their indices.

    It is NaN if an element is. With no `dim`, the elements that equal it share its gradient.
    """
    if dim is None:
        middle = median(ravel(input), 0).values.detach()
        chosen = (input == middle) | (input.isnan() & middle.isnan())
        if not input.is_floating_point():
            return middle
        spread = where(chosen & middle.isfinite(), input - where(middle.isfinite(), middle, 0), 0)
        return middle + spread.sum() / chosen.sum()  # the second term is 0, and has the gradient
    if require_tensor(input).size(dim) == 0:
        raise IndexError(f"an empty axis has no median, and the shape is {input.shape}")
    indices = narrow(argsort(input, dim), dim, (input.size(dim) - 1) // 2, 1)
    is_nan = input.isnan()
    indices = where(is_nan.any(dim, True), is_nan.long().argmax(dim, True), indices).contiguous()
    found = gather_in_range(input, dim, indices), indices
    return ValuesAndIndices(*(each if keepdim else each.squeeze(dim) for each in found))


def unique(
    input: Tensor, sorted: bool = True, return_inverse: bool = False, return_counts: bool = False
) -> Any:
    """The distinct values, sorted. It can add each element's index among them, and their counts."""
    values, inverse, counts = require_tensor(input).xp.unique(
        input.array.ravel(), return_inverse=True, return_counts=True, equal_nan=False
    )
    extras = [inverse.reshape(input.shape)] * return_inverse + [counts] * return_counts
    return (Tensor(values), *(Tensor(each).long() for each in extras)) if extras else Tensor(values)


@primitive
def searchsorted(sorted_sequence: Tensor, input: Tensor, *, right: bool = False) -> Tensor:
    """For each element of `input`, where to insert it into a sorted vector to keep the order."""
    if require_tensor(sorted_sequence).ndim != 1:
        raise NotImplementedError(f"this searches one vector, not shape {sorted_sequence.shape}")
    require_one_device("searchsorted", sorted_sequence=sorted_sequence, input=input)
    dtype = result_dtype((each.dtype, 2) for each in (sorted_sequence, input))
    ordered, values = sorted_sequence.to(dtype), input.to(dtype)
    side = "right" if right else "left"
    return Tensor(ordered.xp.searchsorted(ordered.array, values.array, side=side)).long()


@primitive
def bincount(input: Tensor, weights: Tensor | None = None, minlength: int = 0) -> Tensor:
    """How often each integer from 0 on occurs in a vector, or the sum of its `weights`."""
    if require_tensor(input).ndim != 1 or input.is_floating_point() or (input < 0).any():
        raise RuntimeError("bincount needs a vector of integers of 0 or more")
    count = max(minlength, int(input.max()) + 1 if len(input) else 0)
    added = input.new_ones(len(input)).long() if weights is None else weights.detach()
    return added.new_zeros(count).index_add(0, input.long(), added)
