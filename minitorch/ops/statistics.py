"""Reductions that need no rule of their own: they are made of other operations."""

import math

from minitorch.ops.operands import require_floating
from minitorch.ops.selection import where
from minitorch.shapes import Dims, as_axes
from minitorch.tensors import Tensor


def var(
    input: Tensor,
    dim: Dims = None,
    unbiased: bool | None = None,
    keepdim: bool = False,
    *,
    correction: float | None = None,
) -> Tensor:
    """Σ (x − mean)² / (n − correction). The correction is 1, or 0 with `unbiased=False`."""
    if isinstance(dim, bool):  # x.var(False)
        dim, unbiased = None, dim
    if correction is None:
        correction = 0 if unbiased is False else 1
    elif unbiased is not None:
        raise TypeError("give either unbiased or correction, not both")
    axes = as_axes(dim, require_floating(input, "a variance").ndim)
    count = math.prod(input.shape[axis] for axis in axes)
    deviation = input - input.mean(axes, keepdim=True)
    return (deviation * deviation).sum(axes, keepdim) / max(count - correction, 0)


def std(
    input: Tensor,
    dim: Dims = None,
    unbiased: bool | None = None,
    keepdim: bool = False,
    *,
    correction: float | None = None,
) -> Tensor:
    return _power_flat_at_zero(var(input, dim, unbiased, keepdim, correction=correction), 0.5)


def norm(
    input: Tensor, p: float | str | None = "fro", dim: Dims = None, keepdim: bool = False
) -> Tensor:
    """(Σ |x|ᵖ)^(1/p). At zero, where it has a kink, its gradient is 0."""
    x = require_floating(input, "norm")
    if p in ("fro", None, 2):
        return _power_flat_at_zero((x * x).sum(dim, keepdim), 0.5)
    if p == 1:
        return x.abs().sum(dim, keepdim)
    if p in (math.inf, -math.inf):
        return x.abs().amax(dim, keepdim) if p == math.inf else x.abs().amin(dim, keepdim)
    if isinstance(p, str) or p is None or p <= 0:
        raise NotImplementedError(f"norm takes 'fro', ±inf or a positive p, not {p!r}")
    return _power_flat_at_zero(_power_flat_at_zero(x.abs(), p).sum(dim, keepdim), 1 / p)


def _power_flat_at_zero(x: Tensor, exponent: float) -> Tensor:
    """A root is infinitely steep at 0, so zeros go round it: masking afterwards would give NaN."""
    is_zero = x == 0
    return where(is_zero, 0, where(is_zero, 1, x) ** exponent)
