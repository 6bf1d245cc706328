"""Reading and replacing elements by index. Picking and scattering are each other's derivative."""

import operator
from typing import Any

import numpy as np

from minitorch.autograd import Context, Function, ViewFunction
from minitorch.autograd.views import view_as_subclass
from minitorch.creation import zeros
from minitorch.devices import Shape
from minitorch.modes import all_examples, is_batched
from minitorch.ops.operands import require_tensor
from minitorch.ops.transfer import require_one_device
from minitorch.shapes import as_axis, first_axes
from minitorch.tensors import Tensor

Index = tuple[Any, ...]
_ALL = slice(None)


class Pick(ViewFunction):
    """y = x[index], so ∂L/∂x is ∂L/∂y, added into zeros at the positions that were picked."""

    @staticmethod
    def forward(ctx: Context, x: Tensor, index: Index) -> Tensor:
        ctx.shape, ctx.index = x.shape, index
        return Tensor(x.array[index])

    @staticmethod
    def backward(ctx: Context, grad_y: Tensor) -> tuple[Tensor, None]:
        return Scatter.apply(grad_y, ctx.index, ctx.shape), None


class Scatter(Function):
    """y is zeros of the given shape, with x added in at index, so ∂L/∂x = ∂L/∂y[index]."""

    @staticmethod
    def forward(ctx: Context, x: Tensor, index: Index, shape: Shape) -> Tensor:
        ctx.index = index
        array = x.xp.zeros(shape, x.array.dtype)
        x.xp.add.at(array, index, x.array)  # `+=` would count a repeated index once
        return Tensor(array)

    @staticmethod
    def backward(ctx: Context, grad_y: Tensor) -> tuple[Tensor, None, None]:
        return Pick.apply(grad_y, ctx.index), None, None


class Put(Function):
    """y is x with new at index. The gradient there goes to new, and elsewhere to x."""

    @staticmethod
    def forward(ctx: Context, x: Tensor, index: Index, new: Tensor) -> Tensor:
        ctx.index = index
        array = x.array.copy()
        array[index] = new.array
        return Tensor(array)

    @staticmethod
    def backward(ctx: Context, grad_y: Tensor) -> tuple[Tensor | None, None, Tensor | None]:
        need_x, _, need_new = ctx.needs_input_grad
        grad_x = Put.apply(grad_y, ctx.index, zeros((), device=grad_y.device)) if need_x else None
        return grad_x, None, Pick.apply(grad_y, ctx.index) if need_new else None


def getitem(input: Tensor, index: Any) -> Tensor:
    """`input[index]`: a view for integers and slices, and a copy for masks and index tensors."""
    source, parts = prepare(input, index)
    result = Pick.apply(source, parts)
    return result.contiguous() if any(map(_is_advanced, parts)) else result


def gather(input: Tensor, dim: int, index: Tensor) -> Tensor:
    """Pick elements along one axis. For dim=1: result[i, j] = input[i, index[i, j]].

    >>> x = minitorch.tensor([[1, 2], [3, 4]])
    >>> minitorch.gather(x, 1, minitorch.tensor([[1], [0]])).tolist()
    [[2], [3]]
    """
    return _pick_along(input, index_grid("gather", input, dim, index), index.shape)


def gather_in_range(input: Tensor, dim: int, index: Tensor) -> Tensor:
    """`gather`, for indices that the engine has found. On a GPU, a check makes the host wait."""
    return _pick_along(input, index_grid("gather", input, dim, index, in_range=True), index.shape)


def _pick_along(input: Tensor, grid: Index, shape: Shape) -> Tensor:
    return Pick.apply(input.reshape(input.shape or 1), grid).contiguous().reshape(shape)


def index_grid(
    operation: str, input: Tensor, dim: int, index: Tensor, in_range: bool = False
) -> Index:
    """For `gather` and `scatter`: the index along `dim`, and each one's own place on other axes."""
    axis = as_axis(dim, require_tensor(input).ndim)
    require_one_device(operation, input=input, index=require_tensor(index))
    shape, chosen = input.shape or (1,), index.array.reshape(index.shape or 1).copy()
    if index.numel() == 0:
        return (index.long().array.reshape(chosen.shape),) * len(shape)
    sizes = enumerate(zip(chosen.shape, shape, strict=False))
    if chosen.ndim != len(shape) or any(a > b for each, (a, b) in sizes if each != axis):
        raise RuntimeError(f"an index of shape {index.shape} does not fit in shape {input.shape}")
    values = all_examples(chosen)
    if not in_range and (
        values.dtype.kind != "i" or values.min() < 0 or values.max() >= shape[axis]
    ):
        raise RuntimeError(f"{operation} needs integers from 0 to {shape[axis] - 1}")
    grid = list(input.xp.ix_(*map(input.xp.arange, chosen.shape)))
    grid[axis] = chosen
    return tuple(grid)


def prepare(input: Tensor, index: Any) -> tuple[Tensor, Index]:
    """A view of input, and an index into it that means to NumPy what `index` means to PyTorch."""
    parts = [_index_part(part) for part in (index if isinstance(index, tuple) else (index,))]
    if input.is_cuda or any(
        _is_array(p) and not isinstance(all_examples(p), np.ndarray | np.generic) for p in parts
    ):
        parts = _index_on_gpu(input, parts)
    if any(type(part) is int for part in parts) and any(map(_is_advanced, parts)):
        # PyTorch applies integers first. NumPy treats them as arrays, and may order axes otherwise.
        input = getitem(input, tuple(each for part in parts for each in _as_full_slices(part)))
        parts = [part for part in parts if type(part) is not int]
        parts = [_ALL if part is None or isinstance(part, slice) else part for part in parts]
    if not any(part is Ellipsis for part in parts):
        parts.append(Ellipsis)  # with it, even one element comes back as a view
    return input, tuple(parts)


class _UncheckedTable(Tensor):
    """A tensor on the GPU whose user has checked the indices already."""


def without_bounds_check(table: Tensor) -> Tensor:
    """`table`, to be indexed with integers that the caller knows to be in range.

    Checking an index on the GPU makes the host wait for the answer, so once is enough. On the CPU,
    NumPy always checks, at no cost.
    """
    return view_as_subclass(table, _UncheckedTable) if table.is_cuda else table


def _index_on_gpu(input: Tensor, parts: list[Any]) -> list[Any]:
    """The same index, with its arrays there. In CuPy, one out of range would wrap around."""
    if not input.is_cuda:
        raise RuntimeError("a tensor on cpu needs its index on the same device: use index.cpu()")
    is_checked = not isinstance(input, _UncheckedTable)
    for part, axis in zip(parts, first_axes(parts, input.ndim), strict=True):
        if is_checked and _is_array(part) and part.dtype.kind == "i" and axis < input.ndim:
            size, values = input.shape[axis], all_examples(part)
            if (outside := (values < -size) | (values >= size)).any():
                wrong = int(values[outside][0])
                raise IndexError(f"index {wrong} is out of bounds for axis {axis} with size {size}")
    return [input.xp.asarray(p) if _is_array(p) and not is_batched(p) else p for p in parts]


def _is_array(part: Any) -> bool:
    return hasattr(part, "strides")


def _as_lists(part: Any) -> Any:
    is_nested = isinstance(part, list | tuple)
    return [x.tolist() if isinstance(x, Tensor) else x for x in part] if is_nested else part


def _is_advanced(part: Any) -> bool:
    return isinstance(part, bool) or _is_array(part)


def _as_full_slices(part: Any) -> list[Any]:
    """The part itself, or for an array or a mask, a full slice for each axis that it indexes."""
    if not _is_advanced(part):
        return [part]
    return [] if isinstance(part, bool) else [_ALL] * (part.ndim if part.dtype == bool else 1)


def _index_part(part: Any) -> Any:
    """A copy, so that backward is safe from whatever happens to the index later."""
    if isinstance(part, slice):
        if part.step is not None and part.step <= 0:
            raise ValueError(f"the step of a slice must be positive, not {part.step}")
        ends = (part.start, part.stop, part.step)
        return slice(*(None if each is None else operator.index(each) for each in ends))
    if isinstance(part, Tensor | np.ndarray | np.integer | list | tuple | range):
        array = part.array.copy() if isinstance(part, Tensor) else np.array(_as_lists(part))
        if array.dtype == np.uint8 and array.ndim:
            raise NotImplementedError("uint8 is ambiguous as an index: convert to bool or int64")
        if array.size == 0 and isinstance(part, list | tuple | range):
            return array.astype(np.int64)
        return array.item() if array.ndim == 0 and not is_batched(array) else array
    return part
