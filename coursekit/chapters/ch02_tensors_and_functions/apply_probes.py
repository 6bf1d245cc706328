"""What the cases of `02.apply` observe about one call."""

from collections.abc import Callable, Sequence, Sized
from typing import Any

from coursekit.checks.adjusting import telling
from coursekit.checks.observations import show
from coursekit.checks.rules import leaf
from coursekit.model import Observation, Probe
from minitorch import Tensor, set_grad_enabled
from minitorch.autograd import Context, Function, is_grad_enabled, no_grad
from minitorch.autograd.core import layout_of
from minitorch.devices import Array
from minitorch.ops.elementwise import Exp

_SWITCH = "Whatever happens in forward, the caller's setting has to be there afterwards."
_ONCE = (
    "Forward has to run exactly once, whether or not the call is recorded. Does one of your paths "
    "call it again, where it could keep the result?"
)
Apply = Callable[..., Any]


def function_of(name: str, forward: Callable[..., Any], backward: Any = None) -> type[Function]:
    """A Function that saves nothing, so that neither half is given ctx."""
    halves = {
        "forward": staticmethod(lambda ctx, *inputs: forward(*inputs)),
        "backward": staticmethod(lambda ctx, *grads: backward(*grads)),
    }
    return type(name, (Function,), halves)


def one_output(
    call: Callable[[Apply, Tensor], Any], incoming: Array, apply: Apply, x: Tensor
) -> Probe:
    """A recorded call with one output: its result, its node and its gradient."""
    y = call(apply, x)
    advice = "Forward returned one tensor, and so should you."
    yield telling("the type of the result", type(y).__name__, advice)
    advice = (
        "Forward gets ctx, and then every input as it is. What it returns keeps its values, "
        "shape and dtype. Is an array converted on the way? ascontiguousarray adds an axis to "
        "one that has none, and minitorch.tensor may change the dtype."
    )
    yield telling("the result", y, advice)
    yield telling("its dtype", str(y.dtype), advice)
    advice = (
        "An input needs a gradient, and the result has no node. Is the switch read while you "
        "have it off? Is the tensor that you return the one that you recorded?"
    )
    yield Observation("its grad_fn", str(y.grad_fn), advice)
    flags = getattr(y.grad_fn, "needs_input_grad", ())
    advice = (
        "Each argument has a flag of its own, in order, whether it is a tensor or not. It is "
        "true just for a tensor that requires a gradient."
    )
    yield telling("ctx.needs_input_grad", str([bool(each) for each in flags]), advice)
    edges = getattr(y.grad_fn, "next_functions", ())
    advice = (
        "The node has an edge for every argument, in order, numbers and constants included. "
        "Is `record` given all of the caller's own inputs, and no copies?"
    )
    yield telling("the nodes that its edges lead to", str([to for to, _ in edges]), advice)
    advice = "Forward handed back its own input. Which tensor did you then record as the output?"
    yield telling("x is still a leaf", x.grad_fn is None, advice)
    if x.grad_fn is None:
        yield from _gradient([y], x, incoming)


def any_call(
    apply: Apply, x: Tensor, arguments: list[str], results: list[str], recording: bool
) -> Probe:
    """One call whose arguments and results are given by name."""
    old = {"x": x, "h": x.sin(), "c": leaf(x.array, False), "outside": leaf(x.array)}
    new = {"new": 2 * old["c"], "total": old["c"].sum(), "integers": old["c"].argmax()}
    known: dict[str, Any] = {**old, **new, "2": 2, "None": None}
    calls: list[object] = []

    def histories() -> list[object]:
        return [(each.grad_fn, each.output_nr, each.requires_grad) for each in old.values()]

    def forward(*inputs: object) -> tuple[Any, ...]:
        calls.append(inputs)
        return tuple(known[name] for name in results)

    def backward(*grads: Tensor) -> tuple[Any, ...]:
        total = sum(n * each.sum() for n, each in enumerate(grads, 1) if each.is_floating_point())
        return tuple(total * old["c"] if name in old else None for name in arguments)

    before, outputs = histories(), None
    function = function_of("Any", forward, backward)
    with set_grad_enabled(recording):
        try:
            outputs = apply(function, *(known[name] for name in arguments))
        except TypeError:
            if {"2", "None"}.isdisjoint(results):
                raise
        is_on = is_grad_enabled()
    yield telling("how often forward ran", len(calls), _ONCE)
    yield Observation("it raises a TypeError", outputs is None)
    yield Observation("recording is on afterwards", is_on)
    yield Observation("the tensors from before are as they were", histories() == before)
    if outputs is None or histories() != before:
        return
    yield Observation("the type of the result", type(outputs).__name__)
    places = [y.output_nr if y.requires_grad else None for y in outputs]
    yield Observation("each output_nr, or None where no gradient is required", str(places))
    if recorded := [y for y in outputs if y.requires_grad]:
        yield Observation("the number of nodes", len({y.grad_fn for y in recorded}))
        recorded[-1].sum().backward()
        yield Observation("x.grad, from the last output with a graph", x.grad)


def kind_of(y: Tensor) -> Probe:
    """The dtype and the node of a result."""
    yield Observation("the result's dtype", str(y.dtype))
    yield Observation("its grad_fn", str(y.grad_fn))


def same_while_off(apply: Apply, x: Tensor) -> Probe:
    """Forward returns its input while recording is off."""
    with no_grad():
        y = apply(function_of("Same", lambda x: x), x)
    yield Observation("the output requires a gradient", y.requires_grad)
    yield Observation("x still requires one", x.requires_grad)


def from_outside(apply: Apply, x: Tensor) -> Probe:
    """Forward returns a leaf that is not among its inputs."""
    y = apply(function_of("Outside", lambda _: x), x.detach())
    yield Observation("the output requires a gradient", y.requires_grad)
    yield Observation("x still requires one", x.requires_grad)


def returns_result(apply: Apply, x: Tensor) -> Probe:
    """Forward returns an input that has a node of its own."""
    h = x.sin()
    y = apply(function_of("Same", lambda h: h), h)
    yield Observation("the input's grad_fn", str(h.grad_fn))
    yield Observation("the output's grad_fn", str(y.grad_fn))


def returns_constant(apply: Apply, x: Tensor) -> Probe:
    """Forward returns an input that needs no gradient."""
    constant = x.detach()
    y = apply(function_of("Second", lambda x, constant: constant), x, constant)
    yield Observation("the input requires a gradient afterwards", constant.requires_grad)
    yield Observation("the output's grad_fn", str(y.grad_fn))


def refused_while_off(function: type[Function], apply: Apply, x: Tensor) -> Probe:
    """How a faulty call ends while recording is off."""
    with no_grad():
        observations = list(refused(function, apply, x))
    yield from observations


def _gradient(outputs: Sequence[Tensor], x: Tensor, incoming: Array) -> Probe:
    y = outputs[-1]
    node: Any = y.grad_fn
    advice = (
        "A backward pass reads this from the node, and `record` does not set it. It counts all of "
        "forward's outputs, and a bare tensor is one, whatever its len()."
    )
    yield telling("ctx.output_count", getattr(node, "output_count", None), advice)
    layouts: Any = getattr(node, "output_layouts", ())
    advice = (
        "A backward pass looks each layout up by its output's position, and `record` does not set "
        "them. Do you keep a tuple or a list, with the layout of every output, and not of an input?"
    )
    is_right = isinstance(layouts, Sized) and len(layouts) == len(outputs)
    is_right = is_right and all(layouts[n] == layout_of(each) for n, each in enumerate(outputs))
    yield telling("ctx.output_layouts has each output's layout", is_right, advice)
    advice = "The node has to be the ctx that forward was given, with the edges of these inputs."
    (y * Tensor(incoming)).sum().backward()
    yield Observation(f"x.grad, for the incoming gradient {show(incoming)}", x.grad, advice)


def constant(apply: Apply, x: Tensor) -> Probe:
    """No input needs a gradient."""
    y = apply(Exp, x.detach())
    yield Observation("the result", y)
    yield Observation("it is recorded", y.requires_grad, "Nobody has asked for a gradient here.")


def switched_off(apply: Apply, x: Tensor) -> Probe:
    """The caller has turned recording off."""
    with no_grad():
        y = apply(Exp, x)
        is_on = is_grad_enabled()
    yield Observation("the result", y)
    yield Observation("it is recorded", y.requires_grad, "The caller has turned recording off.")
    yield Observation("recording is on afterwards, inside the block", is_on, _SWITCH)


def inside_forward(apply: Apply, x: Tensor) -> Probe:
    """Forward runs once, and its own operations leave no node."""
    steps = []

    class Square(Function):
        @staticmethod
        def forward(ctx: Context, x: Tensor) -> Tensor:
            steps.append(x * x)
            return steps[-1] + 0

    apply(Square, x)
    yield Observation("how often forward ran", len(steps), "Call it once, and keep its result.")
    advice = "The call is one node. Those inside it would take time and memory, and never be run."
    yield Observation("the x * x inside forward was recorded", steps[0].requires_grad, advice)


def several(function: type[Function], incoming: Array, apply: Apply, x: Tensor) -> Probe:
    """Forward returns a tuple."""
    outputs = apply(function, x)
    advice = "Forward returned a tuple, and so should you, however short it is."
    yield Observation("the type of the result", type(outputs).__name__, advice)
    advice = (
        "Each output needs a Tensor of its own, and an input has to keep its history. Is `record` "
        "called once, on all the outputs in order, and are those the tensors that you return?"
    )
    yield Observation("each output's output_nr", [each.output_nr for each in outputs], advice)
    yield Observation("x is still a leaf", x.grad_fn is None, advice)
    yield Observation("the last output", outputs[-1])
    if x.grad_fn is None:
        yield from _gradient(outputs, x, incoming)


def refused(function: type[Function], apply: Apply, x: Tensor) -> Probe:
    """How a faulty call ends, and how it leaves the switch."""
    ending = "no error"
    try:
        apply(function, x)
    except NotImplementedError:
        raise
    except Exception as error:
        ending = f"raises {type(error).__name__}"
    yield Observation("the call", ending)
    yield telling("recording is on afterwards", is_grad_enabled(), _SWITCH)
