"""Operations that arrange the same elements differently, without a copy where they can."""

import math
from collections.abc import Sequence

from minitorch.autograd import Context, ViewFunction
from minitorch.autograd.views import view_source
from minitorch.devices import Shape
from minitorch.ops.operands import require_tensor
from minitorch.shapes import (
    Dims,
    as_axes,
    as_axis,
    as_shape,
    expanded_strides,
    infer_shape,
    stretches_to,
)
from minitorch.tensors import Tensor


class Reshape(ViewFunction):
    """y holds the elements of x, in the same reading order, in another shape."""

    @staticmethod
    def forward(ctx: Context, x: Tensor, shape: Shape) -> Tensor:
        ctx.shape = x.shape
        return Tensor(x.array.reshape(shape))

    @staticmethod
    def backward(ctx: Context, grad_y: Tensor) -> tuple[Tensor, None]:
        return grad_y.reshape(ctx.shape), None


class Permute(ViewFunction):
    """Axis i of y is axis order[i] of x."""

    @staticmethod
    def forward(ctx: Context, x: Tensor, order: tuple[int, ...]) -> Tensor:
        ctx.order = order
        return Tensor(x.array.transpose(order))

    @staticmethod
    def backward(ctx: Context, grad_y: Tensor) -> tuple[Tensor, None]:
        inverse = [ctx.order.index(axis) for axis in range(len(ctx.order))]
        return grad_y.permute(inverse), None


class Expand(ViewFunction):
    """y repeats x, so ∂L/∂x is ∂L/∂y summed over the repeats. The engine does that sum."""

    @staticmethod
    def forward(ctx: Context, x: Tensor, shape: Shape) -> Tensor:
        strides = expanded_strides(x.shape, x.array.strides, shape)
        return Tensor(x.xp.lib.stride_tricks.as_strided(x.array, shape, strides))

    @staticmethod
    def backward(ctx: Context, grad_y: Tensor) -> tuple[Tensor, None]:
        return grad_y, None


def reshape(input: Tensor, shape: Sequence[int]) -> Tensor:
    """A view if the strides allow one, and a copy if not."""
    return Reshape.apply(input, infer_shape(as_shape([shape]), require_tensor(input).array.size))


def view(input: Tensor, shape: Shape) -> Tensor:
    result = reshape(input, shape)
    if input.numel() > 0 and view_source(result, (input,)) is None:
        raise RuntimeError(
            f"no strides can show shape {input.shape} with strides {input.stride()} as shape "
            f"{result.shape}: use reshape, which copies when it must"
        )
    return result


def flatten(input: Tensor, start_dim: int = 0, end_dim: int = -1) -> Tensor:
    shape = require_tensor(input).shape
    first, last = as_axis(start_dim, len(shape)), as_axis(end_dim, len(shape))
    if first > last:
        raise RuntimeError(f"start_dim={start_dim} comes after end_dim={end_dim}")
    return reshape(input, (*shape[:first], math.prod(shape[first : last + 1]), *shape[last + 1 :]))


def squeeze(input: Tensor, dim: Dims = None) -> Tensor:
    """Drop the named axes that have size 1."""
    axes = () if dim in ((), []) else as_axes(dim, require_tensor(input).ndim)
    return reshape(input, [n for axis, n in enumerate(input.shape) if n != 1 or axis not in axes])


def unsqueeze(input: Tensor, dim: int) -> Tensor:
    axis = as_axis(dim, require_tensor(input).ndim + 1)
    return reshape(input, (*input.shape[:axis], 1, *input.shape[axis:]))


def permute(input: Tensor, dims: Sequence[int]) -> Tensor:
    ndim = require_tensor(input).ndim
    order = tuple([as_axis(dim, ndim) for dim in dims]) if len(dims) == ndim else None
    if order is None or len(set(order)) != ndim:
        raise RuntimeError(f"{tuple(dims)} does not name each of {ndim} axes once")
    return Permute.apply(input, order)


def transpose(input: Tensor, dim0: int, dim1: int) -> Tensor:
    a, b = as_axis(dim0, require_tensor(input).ndim), as_axis(dim1, input.ndim)
    order = list(range(input.ndim))
    if a != b:
        order[a], order[b] = b, a
    return Permute.apply(input, tuple(order))


def t(input: Tensor) -> Tensor:
    ndim = require_tensor(input).ndim
    if ndim > 2:
        raise RuntimeError(f"t() is for at most two axes, not shape {input.shape}: use .mT")
    return Permute.apply(input, tuple(range(ndim)[::-1]))


def matrix_transpose(input: Tensor) -> Tensor:
    axes = tuple(range(input.ndim))
    if len(axes) == 1:
        raise RuntimeError("mT swaps the last two axes, and a vector has only one")
    return Permute.apply(input, axes[:-2] + axes[-2:][::-1])


def expand(input: Tensor, size: Shape) -> Tensor:
    """Add axes in front, and stretch axes of size 1. A size of -1 keeps an axis as it is."""
    old = (-1,) * (len(size) - input.ndim) + input.shape
    shape = tuple(have if want == -1 else want for have, want in zip(old, size, strict=False))
    if not stretches_to(input.shape, shape) or any(length < 0 for length in shape):
        raise RuntimeError(
            f"shape {input.shape} cannot expand to {size}: "
            "expand adds axes only in front, and stretches only axes of size 1"
        )
    return Expand.apply(input, shape)


def repeat(input: Tensor, counts: Shape) -> Tensor:
    """Tile the tensor, in new memory. Each axis gets a partner in front, which is stretched."""
    if len(counts) < input.ndim or any(count < 0 for count in counts):
        raise RuntimeError(f"repeat needs a count of 0 or more for each of {input.ndim} axes")
    pairs = list(zip(counts, (1,) * (len(counts) - input.ndim) + input.shape, strict=True))
    partnered = reshape(input, [n for _, size in pairs for n in (1, size)])
    tiles = expand(partnered, tuple(n for pair in pairs for n in pair)).clone().contiguous()
    return reshape(tiles, [count * size for count, size in pairs])
