"""The challenge of chapter 02: `Function.apply`, without the engine's safeguards."""

from collections.abc import Callable, Iterator, Sequence, Sized
from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator

from coursekit.checks.observations import show
from coursekit.checks.rules import draw, leaf
from coursekit.checks.sweeps import Chooser, sweep_of
from coursekit.model import Case, GetAnswer, Observation, Probe
from coursekit.standalone import Challenge
from minitorch import Tensor, set_grad_enabled
from minitorch.autograd import Context, Function, is_grad_enabled, no_grad
from minitorch.autograd.core import layout_of
from minitorch.devices import Array
from minitorch.ops.arithmetic import Mul, Pow
from minitorch.ops.elementwise import Exp

from .apply_variants import ALTERNATIVES, MISTAKES
from .mixed_cases import Weight

_STARTER = '''
from minitorch import Tensor
from minitorch.autograd import Context, is_grad_enabled, no_grad
from minitorch.autograd.core import layout_of, record


def plain_apply(function, *inputs):
    """Do what `function.apply(*inputs)` does."""
    raise NotImplementedError  # about 15 lines
'''
_SWITCH = "Whatever happens in forward, the caller's setting has to be there afterwards."
_OWN_PLACE = (
    "Forward returns one of its inputs here, and that passes for a leaf that needs a gradient. "
    "Any other input has to stay as it was too. Does every output get a Tensor of its own?"
)
Apply = Callable[..., Any]


def _function(name: str, forward: Callable[..., Any], backward: Any = None) -> type[Function]:
    """A Function that saves nothing, so that neither half is given ctx."""
    halves = {
        "forward": staticmethod(lambda ctx, *inputs: forward(*inputs)),
        "backward": staticmethod(lambda ctx, *grads: backward(*grads)),
    }
    return type(name, (Function,), halves)


def _cases(rng: Generator, answer: GetAnswer) -> Iterator[Case]:
    x, w, incoming = draw(rng, (3, 2))

    def case(description: str, probe: Callable[[Apply, Tensor], Probe], hint: str = "") -> Case:
        description = f"{description}, where x = {show(x)}"
        return Case(description, lambda: probe(answer(), leaf(x)), hint=hint)

    def one_output(call: Callable[[Apply, Tensor], Any], apply: Apply, x: Tensor) -> Probe:
        y = call(apply, x)
        advice = "Forward returned one tensor, and so should you."
        yield _telling("the type of the result", type(y).__name__, advice)
        advice = (
            "Forward gets ctx, and then every input as it is. What it returns keeps its values, "
            "shape and dtype. Is an array converted on the way? ascontiguousarray adds an axis to "
            "one that has none, and minitorch.tensor may change the dtype."
        )
        yield _telling("the result", y, advice)
        yield _telling("its dtype", str(y.dtype), advice)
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
        yield _telling("ctx.needs_input_grad", str([bool(each) for each in flags]), advice)
        edges = getattr(y.grad_fn, "next_functions", ())
        advice = (
            "The node has an edge for every argument, in order, numbers and constants included. "
            "Is `record` given all of the caller's own inputs, and no copies?"
        )
        yield _telling("the nodes that its edges lead to", str([to for to, _ in edges]), advice)
        advice = (
            "Forward handed back its own input. Which tensor did you then record as the output?"
        )
        yield _telling("x is still a leaf", x.grad_fn is None, advice)
        if x.grad_fn is None:
            yield from _gradient([y], x, incoming)

    reverse = _function("Reverse", lambda x: x, lambda grad: -grad)
    total = _function("Total", lambda x: x.sum(), lambda grad: grad.expand(2))
    listed = _function("Listed", lambda x, axes: x * axes.count(1), lambda grad: (2 * grad, None))
    one_flag = (
        "Here one input needs a gradient and the other does not. One is enough for the call to be "
        "recorded, wherever it stands. Do you ask each argument, and allow for one that is no "
        "tensor?"
    )
    calls: dict[str, tuple[Callable[[Apply, Tensor], Any], str]] = {
        "plain_apply(Exp, x)": (
            lambda apply, x: apply(Exp, x),
            "This call has to be recorded. Is the switch read while you have it off? Is the node "
            "the very ctx that forward was given, with what it saved? Is the tensor that you "
            "return the one that you recorded?",
        ),
        "plain_apply(Mul, x, x)": (
            lambda apply, x: apply(Mul, x, x),
            "Here there are two inputs, and one passes. Forward takes them as separate arguments, "
            "and each has a flag and an edge, even if they are the same tensor.",
        ),
        "plain_apply(Mul, constant, x)": (lambda apply, x: apply(Mul, leaf(w, False), x), one_flag),
        "plain_apply(Pow, x, 3)": (lambda apply, x: apply(Pow, x, 3), one_flag),
        "a forward that is given x and the list [1, 1]": (
            lambda apply, x: apply(listed, x, [1, 1]),
            "Here an argument is a list, and a number passes. Forward gets it as it is. Do you "
            "convert it, or put the arguments in a dict or a set, which cannot hold a list?",
        ),
        "plain_apply(Exp, plain_apply(Exp, x))": (
            lambda apply, x: apply(Exp, apply(Exp, x)),
            "Here the input is the result of another call, and a leaf passes. It needs a gradient "
            "too: which attribute says so? And does each call get a ctx of its own?",
        ),
        "a forward that returns x.sum()": (
            lambda apply, x: apply(total, x),
            "Here the output has no axes, and its input has one. It is still one output, with a "
            "layout of its own. Do you take its len(), or use an input's shape?",
        ),
        "a forward that returns x itself": (
            lambda apply, x: apply(reverse, x),
            "Here forward returns its own input. The output is recorded like any other, and the "
            "input stays as it was, so they have to be two Tensors.",
        ),
    }
    for description, (call, hint) in calls.items():
        yield case(description, partial(one_output, call), hint)
    yield case(
        "plain_apply(Exp, x), in float32",
        lambda apply, x: _kind_of(apply(Exp, leaf(x.array.astype(np.float32)))),
        "Here the input is float32, and float64 passes. The output keeps the dtype that forward "
        "gave it. Is its array converted when you wrap it?",
    )
    yield case(
        "a forward that takes and returns an instance of a subclass of Tensor",
        lambda apply, x: _kind_of(apply(reverse, Weight(x.array).requires_grad_())),
        "This tensor's class derives from Tensor, through another subclass. Do your tests of the "
        "type accept subclasses, direct or not, for inputs and for outputs?",
    )
    yield case("a forward that returns its input, which is x.sin()", _returns_result, _OWN_PLACE)
    yield case("a forward that returns its input, a constant", _returns_constant, _OWN_PLACE)
    yield case("plain_apply(Exp, x), with no gradient required for x", _constant)
    yield case("plain_apply(Exp, x), inside `with no_grad():`", _switched_off)
    unrecorded = (
        "This call is not recorded, and forward returns a tensor that requires a gradient. No "
        "output may require one, and that tensor has to stay as it is. Does a shortcut hand back "
        "forward's own result?"
    )
    yield case("a forward that returns x, inside `with no_grad():`", _same_while_off, unrecorded)
    yield case("a forward that is given a constant, and returns x", _from_outside, unrecorded)
    yield case("a forward that uses tensor operations", _inside_forward)

    tuples = {
        "(2 * x,)": _function("Double", lambda x: (2 * x,), lambda g: 2 * g),
        "(x.sum(), 2 * x)": _function("Both", lambda x: (x.sum(), 2 * x), lambda s, g: s + 2 * g),
        "(x, x)": _function("Twice", lambda x: (x, x), lambda g, h: g + 3 * h),
        "(y, y), for y = 2 * x": _function(
            "Shared", lambda x: (2 * x,) * 2, lambda g, h: g + 3 * h
        ),
    }
    for returned, function in tuples.items():
        yield case(f"a forward that returns {returned}", partial(_several, function, incoming))
    every_member = (
        "One member of this tuple is no Tensor, which is a TypeError. Do you test every member, "
        "and before you use any of its attributes?"
    )
    faulty: dict[str, tuple[Callable[[Tensor], Any], str]] = {
        "returns a raw array": (
            lambda x: x.array,
            "A raw array is no Tensor, so this has to raise a TypeError. Do you test the result's "
            "type before you wrap it, or use any of its attributes?",
        ),
        "returns (x, 2.5)": (lambda x: (x, 2.5), every_member),
        "returns (None, x)": (lambda x: (None, x), every_member),
        "returns the list [x, x]": (
            lambda x: [x, x],
            "Only a tuple counts as several outputs, so a list has to raise a TypeError, even one "
            "of Tensors. Do you accept lists, or make a tuple of whatever is no Tensor?",
        ),
        "raises ZeroDivisionError": (
            lambda x: 1 / 0,
            "Forward's own error has to reach the caller as it is. Do you catch it, or turn it "
            "into another kind?",
        ),
    }
    for description, (forward, hint) in faulty.items():
        probe = partial(_refused, _function("Faulty", forward))
        yield case(f"a forward that {description}", probe, hint)
    yield case(
        "a forward that is given a constant, and returns a raw array",
        lambda apply, x: _refused(_function("Faulty", lambda x: x.array), apply, x.detach()),
        "This forward is refused if its input needs a gradient, and here none does. Its result is "
        "checked whether or not the call is recorded. Do you return early?",
    )
    yield case(
        "a forward that returns a raw array, inside `with no_grad():`",
        partial(_refused_while_off, _function("Faulty", lambda x: x.array)),
        "This forward is refused while recording is on, and here it is off. Its result is checked "
        "whether or not the call is recorded, and recording is still off afterwards.",
    )
    yield case(
        "a forward that raises ZeroDivisionError, inside `with no_grad():`",
        partial(_refused_while_off, _function("Faulty", lambda x: 1 / 0)),
        "Here recording was off before forward raised. The switch goes back to how it was, which "
        "need not be on.",
    )
    ranked = _function("Ranked", lambda x: (x.argmax(), 2 * x), lambda _, g: 2 * g)
    yield case(
        "a forward that returns (x.argmax(), 2 * x)",
        partial(_several, ranked, incoming),
        "Here the first output is an integer, which has no gradient. `record` leaves it as it is, "
        "and so should you. It still counts in output_count, and has its layout in output_layouts.",
    )

    def trial(arguments: list[str], results: list[str], *, recording: bool) -> Case:
        text = f"f({', '.join(arguments)}), which returns ({', '.join(results)}), {recording=}"
        return Case(text, lambda: _any_call(answer(), leaf(x), arguments, results, recording))

    choose, trials = Chooser(), []
    for n in range(38):
        arguments = [choose(["x", "h", "c", "c", "2", "None"]) for _ in range(choose([1, 2, 3]))]
        kinds = [*arguments, "new", "new", "total", "integers", "outside"]
        results = [choose(kinds) for _ in range(choose([1, 2, 3, 4]))]
        trials.append(trial(arguments, results, recording=n % 4 > 0))
    yield sweep_of(
        "many calls, on a leaf x, h = x.sin() and a constant c; `outside` is a leaf but no input",
        trials,
        "every kind of input and of output, calls that are not recorded, and faulty results",
    )


def _any_call(
    apply: Apply, x: Tensor, arguments: list[str], results: list[str], recording: bool
) -> Probe:
    old = {"x": x, "h": x.sin(), "c": leaf(x.array, False), "outside": leaf(x.array)}
    new = {"new": 2 * old["c"], "total": old["c"].sum(), "integers": old["c"].argmax()}
    known: dict[str, Any] = {**old, **new, "2": 2, "None": None}

    def histories() -> list[object]:
        return [(each.grad_fn, each.output_nr, each.requires_grad) for each in old.values()]

    def backward(*grads: Tensor) -> tuple[Any, ...]:
        total = sum(n * each.sum() for n, each in enumerate(grads, 1) if each.is_floating_point())
        return tuple(total * old["c"] if name in old else None for name in arguments)

    before, outputs = histories(), None
    function = _function("Any", lambda *_: tuple(known[name] for name in results), backward)
    with set_grad_enabled(recording):
        try:
            outputs = apply(function, *(known[name] for name in arguments))
        except TypeError:
            if {"2", "None"}.isdisjoint(results):
                raise
        is_on = is_grad_enabled()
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


def _telling(label: str, value: object, advice: str) -> Observation:
    return Observation(label, value, advice, is_telling=True)


def _kind_of(y: Tensor) -> Probe:
    yield Observation("the result's dtype", str(y.dtype))
    yield Observation("its grad_fn", str(y.grad_fn))


def _same_while_off(apply: Apply, x: Tensor) -> Probe:
    with no_grad():
        y = apply(_function("Same", lambda x: x), x)
    yield Observation("the output requires a gradient", y.requires_grad)
    yield Observation("x still requires one", x.requires_grad)


def _from_outside(apply: Apply, x: Tensor) -> Probe:
    y = apply(_function("Outside", lambda _: x), x.detach())
    yield Observation("the output requires a gradient", y.requires_grad)
    yield Observation("x still requires one", x.requires_grad)


def _returns_result(apply: Apply, x: Tensor) -> Probe:
    h = x.sin()
    y = apply(_function("Same", lambda h: h), h)
    yield Observation("the input's grad_fn", str(h.grad_fn))
    yield Observation("the output's grad_fn", str(y.grad_fn))


def _returns_constant(apply: Apply, x: Tensor) -> Probe:
    constant = x.detach()
    y = apply(_function("Second", lambda x, constant: constant), x, constant)
    yield Observation("the input requires a gradient afterwards", constant.requires_grad)
    yield Observation("the output's grad_fn", str(y.grad_fn))


def _refused_while_off(function: type[Function], apply: Apply, x: Tensor) -> Probe:
    with no_grad():
        observations = list(_refused(function, apply, x))
    yield from observations


def _gradient(outputs: Sequence[Tensor], x: Tensor, incoming: Array) -> Probe:
    y = outputs[-1]
    node: Any = y.grad_fn
    advice = (
        "A backward pass reads this from the node, and `record` does not set it. It counts all of "
        "forward's outputs, and a bare tensor is one, whatever its len()."
    )
    yield _telling("ctx.output_count", getattr(node, "output_count", None), advice)
    layouts: Any = getattr(node, "output_layouts", ())
    advice = (
        "A backward pass looks each layout up by its output's position, and `record` does not set "
        "them. Do you keep a tuple or a list, with the layout of every output, and not of an input?"
    )
    is_right = isinstance(layouts, Sized) and len(layouts) == len(outputs)
    is_right = is_right and all(layouts[n] == layout_of(each) for n, each in enumerate(outputs))
    yield _telling("ctx.output_layouts has each output's layout", is_right, advice)
    advice = "The node has to be the ctx that forward was given, with the edges of these inputs."
    (y * Tensor(incoming)).sum().backward()
    yield Observation(f"x.grad, for the incoming gradient {show(incoming)}", x.grad, advice)


def _constant(apply: Apply, x: Tensor) -> Probe:
    y = apply(Exp, x.detach())
    yield Observation("the result", y)
    yield Observation("it is recorded", y.requires_grad, "Nobody has asked for a gradient here.")


def _switched_off(apply: Apply, x: Tensor) -> Probe:
    with no_grad():
        y = apply(Exp, x)
        is_on = is_grad_enabled()
    yield Observation("the result", y)
    yield Observation("it is recorded", y.requires_grad, "The caller has turned recording off.")
    yield Observation("recording is on afterwards, inside the block", is_on, _SWITCH)


def _inside_forward(apply: Apply, x: Tensor) -> Probe:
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


def _several(function: type[Function], incoming: Array, apply: Apply, x: Tensor) -> Probe:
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


def _refused(function: type[Function], apply: Apply, x: Tensor) -> Probe:
    ending = "no error"
    try:
        apply(function, x)
    except NotImplementedError:
        raise
    except Exception as error:
        ending = f"raises {type(error).__name__}"
    yield Observation("the call", ending)
    yield _telling("recording is on afterwards", is_grad_enabled(), _SWITCH)


APPLY = Challenge(
    "02.apply",
    f"{__name__}_answer:plain_apply",
    _cases,
    MISTAKES,
    ALTERNATIVES,
    starter=_STARTER,
    forbidden=[".apply", "minitorch.autograd.views", ".track_outputs"],
)
