"""In-place operations, such as `x += 1`: compute as usual, then write the result over x.

If the operation is recorded, x takes over the result's history too. So does every tensor that
shares the changed memory: x's base if x is a view, and all the other views of that base.
"""

from collections.abc import Callable
from typing import Any

from minitorch.autograd import is_grad_enabled
from minitorch.autograd.views import base_of, has_repeats, live_views, positions_in
from minitorch.ops.indexing import Pick, Put, prepare
from minitorch.ops.operands import as_fill_value
from minitorch.shapes import stretches_to
from minitorch.tensors import Operand, Tensor
from minitorch.versions import count_change, owner


def update(target: Tensor, operation: Callable[..., Tensor], *args: Any, **kwargs: Any) -> Tensor:
    """Make target hold `operation(target, *args, **kwargs)`."""
    if not _is_recorded(target, *args):
        _write(target, operation(target, *args, **kwargs))
        return target

    base = base_of(target)
    views = live_views(base)
    _require_rewritable(target, base, views)
    # The rule may save its inputs, so it gets copies of those that are about to change.
    inputs = [_safe_from(target, each) for each in (target, *args)]
    result = operation(*inputs, **kwargs)
    _write(target, result)
    if not target.is_floating_point():
        return target

    whole = result.to(target.dtype)
    if target is not base:
        whole = Put.apply(base.clone().reshape(-1), (positions_in(base, target),), whole)
        whole = whole.reshape(base.shape)
    _adopt_history(base, whole)
    for view in views:
        _adopt_history(view, Pick.apply(whole.reshape(-1), (positions_in(base, view),)))
    return target


def setitem(target: Tensor, index: Any, value: Operand) -> None:
    region, parts = prepare(target, index)
    value = as_fill_value(value, target)
    shape = region.array[parts].shape
    while value.ndim > len(shape) and value.shape[0] == 1:
        value = value[0]
    if not stretches_to(value.shape, shape):
        raise RuntimeError(f"a value of shape {value.shape} does not fit a place of shape {shape}")
    if _is_recorded(region, value):
        update(region, Put.apply, parts, value)
    else:  # only the elements concerned are touched
        _require_writable(region)
        region.array[parts] = value.array
        count_change(region.array)


def _is_recorded(target: Tensor, *others: object) -> bool:
    involved = (target, base_of(target), *others)
    return is_grad_enabled() and any(isinstance(x, Tensor) and x.requires_grad for x in involved)


def _require_rewritable(target: Tensor, base: Tensor, views: list[Tensor]) -> None:
    if any(each.is_leaf and each.requires_grad for each in (target, base, *views)):
        raise RuntimeError(
            "a leaf that requires gradients, or a view of one, cannot change in place while "
            "operations are recorded: make the change inside `with minitorch.no_grad():`"
        )
    if has_repeats(base.array) or not all(
        view._is_plain_view for view in (target, *views) if view is not base
    ):
        raise RuntimeError(
            "this memory has a view that was made under no_grad or by a custom Function, whose "
            "history cannot be rewritten: write y = y + x for y += x, or change a clone"
        )


def _safe_from(target: Tensor, value: Any) -> Any:
    shares = isinstance(value, Tensor) and owner(value.array) is owner(target.array)
    return value.clone() if shares else value


def _require_writable(target: Tensor) -> None:
    if has_repeats(target.array):
        raise RuntimeError("several elements of this tensor share their memory: clone() it first")


def _write(target: Tensor, result: Tensor) -> None:
    if result.shape != target.shape:
        raise RuntimeError(f"a result of shape {result.shape} does not fit in {target.shape}")
    if result.dtype.kind > target.dtype.kind:
        raise RuntimeError(f"a result of {result.dtype} does not fit in {target.dtype}")
    if type(result.array) is not type(target.array):
        raise RuntimeError(f"a result on {result.device} cannot be written to {target.device}")
    _require_writable(target)
    target.array[...] = result.array
    count_change(target.array)


def _adopt_history(tensor: Tensor, twin: Tensor) -> None:
    tensor.grad_fn, tensor.output_nr = twin.grad_fn, twin.output_nr
    tensor.requires_grad = twin.requires_grad
    if tensor.retains_grad:
        tensor.retain_grad()  # the request moves to the new node
