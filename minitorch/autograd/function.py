"""Function: a forward computation with its derivative, and the call that puts it in the graph."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, Protocol, TypeVar, cast

from numpy import ndarray

from minitorch.autograd.anomaly import note_origin
from minitorch.autograd.context import Context
from minitorch.autograd.grad_mode import mode, no_grad
from minitorch.autograd.graph import gradient_edge
from minitorch.autograd.refusal import Refusal
from minitorch.autograd.views import note_view, view_source
from minitorch.tensors import Tensor

Result_co = TypeVar("Result_co", covariant=True)
Backward = TypeVar("Backward", bound=Callable[..., Any])


class _Returns(Protocol[Result_co]):
    """Tells type checkers that `apply` returns whatever the subclass's `forward` does."""

    @staticmethod
    def forward(*args: Any, **kwargs: Any) -> Result_co: ...


class Function:
    """Subclass this, write `forward` and `backward` as static methods, and call `apply`."""

    @staticmethod
    def forward(ctx: Context, *args: Any, **kwargs: Any) -> Any:
        """Compute a tensor, or a tuple of them, and leave on ctx what backward will need."""
        raise NotImplementedError(f"{ctx.function_class.__name__} has no method named forward")

    @staticmethod
    def backward(ctx: Context, *args: Any, **kwargs: Any) -> Any:
        """Given a gradient for each output, return one (or None) for each argument of forward."""
        raise NotImplementedError(f"{ctx.function_class.__name__} has no method named backward")

    @classmethod
    def apply(cls: type[_Returns[Result_co]], *inputs: Any) -> Result_co:
        """Run forward, and record the call if any input needs a gradient."""
        function: Any = cls
        needs_grad: tuple[bool, ...] = ()
        for x in inputs:  # quicker than a comprehension, and this runs for every operation
            needs_grad += (isinstance(x, Tensor) and x._requires_grad,)
        ctx = Context(function, needs_grad)
        if recording := mode.enabled:
            mode.enabled = False  # the call is one node, whatever forward does inside
            try:
                result = function.forward(ctx, *inputs)
            finally:
                mode.enabled = True
        else:
            result = function.forward(ctx, *inputs)

        outputs = (result,) if _is_new(result, inputs) else _as_outputs(ctx, inputs, result)
        if recording and True in needs_grad:
            record(ctx, inputs, outputs)
            ctx.pack(outputs)
            if mode.detects_anomalies:
                ctx._origin = note_origin(inputs, outputs)
            if mode.collected is not None:
                mode.collected.append(ctx)
        return outputs if isinstance(result, tuple) else outputs[0]  # type: ignore[return-value]


class ViewFunction(Function):
    """A Function that only picks or rearranges elements, so that its output may be a view."""


def record(ctx: Context, inputs: tuple[object, ...], outputs: tuple[Tensor, ...]) -> None:
    """Put one call into the graph: point ctx at its inputs' nodes, and its outputs at ctx."""
    ctx.next_functions = tuple([gradient_edge(argument) for argument in inputs])
    for index, output in enumerate(outputs):
        if ctx.is_differentiable(output):
            output.grad_fn = ctx
            output.output_nr = index
            output.requires_grad = True


def once_differentiable(backward: Backward) -> Backward:
    """Put it on a backward, under `@staticmethod`. A second derivative through it then raises."""

    @functools.wraps(backward)
    def guarded(ctx: Context, *grads: Tensor) -> Any:
        __tracebackhide__ = True
        with no_grad():
            result = backward(ctx, *grads)
        if not mode.enabled:
            return result
        results = result if isinstance(result, tuple) else (result,)
        return tuple(Refusal.hung_on(each, ctx, grads) for each in results)

    return cast(Backward, guarded)


@contextmanager
def collecting_nodes() -> Iterator[list[Context]]:
    """A list that gets each node that this thread records inside the block."""
    nodes: list[Context] = []
    outer, mode.collected = mode.collected, nodes
    try:
        yield nodes
    finally:
        mode.collected = outer


def _is_new(result: object, inputs: tuple[object, ...]) -> bool:
    """The common case: one tensor on the CPU, with no history, in memory of its own."""
    if type(result) is not Tensor or result._requires_grad or result._base is not None:
        return False
    array = result.array
    for x in inputs:
        if isinstance(x, Tensor) and (x.array is array or x.array.base is array):
            return False
    return array.base is None and type(array) is ndarray


def _as_outputs(ctx: Context, inputs: tuple[Any, ...], result: object) -> tuple[Tensor, ...]:
    """What forward returned, as tensors that `record` is free to write on."""
    outputs: list[Tensor] = []
    for returned in result if isinstance(result, tuple) else (result,):
        if not isinstance(returned, Tensor):
            raise TypeError(
                f"{ctx.function_class.__name__}.forward returned {type(returned).__name__}: "
                "it must return a Tensor, or a tuple of Tensors"
            )
        others = (*inputs, *outputs)
        source = view_source(returned, others)
        output = returned
        if source is not None or returned._requires_grad or returned._base is not None:
            # Forward may have returned a tensor with links of its own, and those must stay.
            output = Tensor(returned.array)
            if not ctx.is_differentiable(returned):
                ctx.mark_non_differentiable(output, *ctx._non_differentiable)
            if ctx._saved and not any(returned is other for other in others):
                ctx.replace_saved(returned, output)
        if source is not None:
            is_followed = mode.enabled or not source._requires_grad
            note_view(output, source, is_followed and issubclass(ctx.function_class, ViewFunction))
        outputs.append(output)
    return tuple(outputs)
