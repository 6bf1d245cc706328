"""`ctx`: the notepad that forward leaves for backward. It is also the call's node in the graph."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from minitorch.autograd.anomaly import watched
from minitorch.autograd.grad_mode import mode
from minitorch.autograd.graph import Gradients, Node, layout_of
from minitorch.tensors import Tensor
from minitorch.versions import version

if TYPE_CHECKING:
    from minitorch.autograd.function import Function


class Context(Node):
    """One call of one Function. Forward may also set any attribute of its own on it."""

    _saved: tuple[Tensor | None, ...] | None = ()  # None once released
    _saved_versions: tuple[int, ...] = ()
    _saved_outputs: tuple[tuple[int, int], ...] = ()  # (place in _saved, number of the output)
    _non_differentiable: tuple[Tensor, ...] = ()
    _refill: Callable[[], None] | None = None  # a checkpoint's way to get _saved back

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any: ...
        def __setattr__(self, name: str, value: Any) -> None: ...

    def __init__(self, function: type[Function], needs_input_grad: tuple[bool, ...]) -> None:
        self.function_class = function
        self.needs_input_grad = needs_input_grad

    def name(self) -> str:
        return f"{self.function_class.__name__}Backward"

    # For forward and backward to use

    def save_for_backward(self, *tensors: Tensor | None) -> None:
        """Keep tensors for backward. A second call replaces the first."""
        for tensor in tensors:
            if tensor is not None and not isinstance(tensor, Tensor):
                raise TypeError(
                    f"save_for_backward keeps Tensors, and this is a {type(tensor).__module__}."
                    f"{type(tensor).__name__}. Wrap a raw result with Tensor(...) first. A shape "
                    "or an option can be an attribute, as in ctx.shape = x.shape."
                )
        self._saved = tensors

    @property
    def saved_tensors(self) -> tuple[Tensor, ...]:
        """What forward saved, as a tuple. Where it saved None, None comes back."""
        if self._saved is None and self._refill is not None:
            self._refill()
        if self._saved is None:
            raise RuntimeError(
                f"{self.name()} needs its saved tensors, and an earlier backward pass freed them. "
                "Run the forward pass again, or give the earlier pass retain_graph=True."
            )
        if self._saved_versions:  # there are none if forward was called by hand
            check_versions(self.function_class.__name__, self._saved, self._saved_versions)
        if not self._saved_outputs:
            return self._saved  # type: ignore[return-value]
        unpacked: list[Any] = list(self._saved)
        for place, output_nr in self._saved_outputs:
            output = unpacked[place] = Tensor(unpacked[place].array)
            output.grad_fn, output.output_nr, output._requires_grad = self, output_nr, True
        return tuple(unpacked)

    def mark_non_differentiable(self, *outputs: Tensor) -> None:
        if not all(isinstance(each, Tensor) for each in outputs):
            raise TypeError("mark_non_differentiable takes the very Tensors that forward returns")
        self._non_differentiable = outputs

    # For the engine to use

    def is_differentiable(self, output: Tensor) -> bool:
        """False for an output of integers or booleans, and for one that forward marked."""
        for marked in self._non_differentiable:
            if marked is output:
                return False
        return output.array.dtype.kind == "f"

    def zero_gradient(self, index: int) -> Tensor:
        """Zeros with the shape, dtype and device of output number `index`."""
        shape, dtype, xp = self.output_layouts[index]
        return Tensor(xp.zeros(shape, dtype))

    def replace_saved(self, old: Tensor, new: Tensor) -> None:
        self._saved = tuple(new if tensor is old else tensor for tensor in self._saved or ())

    def pack(self, outputs: tuple[Tensor, ...]) -> None:
        """Once the call is recorded, note what backward will need to know.

        A saved output points at this node, which would point back: a cycle. So we keep its bare
        array, and `saved_tensors` hangs this node on it again.
        """
        is_single = len(outputs) == 1
        self.output_layouts = (
            (layout_of(outputs[0]),) if is_single else list(map(layout_of, outputs))
        )
        if self._non_differentiable:
            self._non_differentiable = ()
        if self._saved:
            saved: tuple[Tensor | None, ...] = ()
            versions: tuple[int, ...] = ()
            for tensor in self._saved:
                if tensor is not None and tensor.grad_fn is self:
                    self._saved_outputs += ((len(saved), tensor.output_nr),)
                    tensor = Tensor(tensor.array)
                saved += (tensor,)
                versions += (0 if tensor is None else version(tensor.array),)
            self._saved, self._saved_versions = saved, versions

    def release(self) -> None:
        if self._saved:  # a node that saved nothing can run any number of times
            self._saved = self._refill = None

    def drop_saved(self, refill: Callable[[], None]) -> None:
        if self._saved:
            self._saved, self._refill = None, refill

    def take_saved_from(self, twin: Context) -> None:
        if self._refill is not None:
            self._saved, self._saved_versions = twin._saved, twin._saved_versions

    def differentiate(self, grads: Gradients) -> Gradients:
        for grad in grads:
            if grad is not None:
                if mode.detects_anomalies:
                    return watched(self, lambda: self.fit_to_edges(call_backward(self, grads)))
                return self.fit_to_edges(call_backward(self, grads))
        return [None] * len(self.next_functions)


class Unrecorded(Context):
    """A ctx for a forward of two tensors that is called directly, while nothing is recorded.

    Most of a backward pass is products of gradients, where `apply` would cost more than they do.
    """

    needs_input_grad = (False, False)
    __init__ = object.__init__

    def save_for_backward(self, *tensors: Tensor | None) -> None:
        pass


def check_versions(operation: str, saved: Sequence[Tensor | None], versions: Sequence[int]) -> None:
    """Raise if any tensor has been changed in place since that operation saved it."""
    for tensor, then in zip(saved, versions, strict=True):
        if tensor is not None and tensor._version != then:
            raise RuntimeError(
                f"a tensor of shape {tensor.shape} was changed in place after {operation} saved "
                "it for backward. Make the change after backward, or to a clone."
            )


def call_backward(ctx: Context, grads: Gradients) -> tuple[Tensor | None, ...]:
    """Run one node's rule: a gradient or None for each output in, one for each input out."""
    filled = [ctx.zero_gradient(i) if grad is None else grad for i, grad in enumerate(grads)]
    result = ctx.function_class.backward(ctx, *filled)
    input_grads = result if isinstance(result, tuple) else (result,)
    if len(input_grads) != len(ctx.next_functions):
        raise RuntimeError(
            f"{ctx.name()} returned {len(input_grads)} gradients for {len(ctx.next_functions)} "
            "inputs: return a tuple with a gradient, or None, for each argument of forward"
        )
    return input_grads
