"""What the check of chapter 02 tries on the function that runs one node's rule."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator

from coursekit.checks.observations import show
from coursekit.checks.rules import attempt, draw, leaf
from coursekit.model import Case, Observation, Probe
from minitorch import Tensor
from minitorch.autograd import Context, Function
from minitorch.autograd.core import (
    call_backward,
)

from .cases import Multiples, SumAndDouble
from .mixed_cases import mixed_rules, uneven_trial

_MISCOUNTED = (
    "This rule is right, so read the message. If it is yours, look at what you count: there is a "
    "gradient for each input, not for each output, and tuple(tensor) takes a tensor apart. If it "
    "is the engine's, was a tensor used as a condition? Compare with `is None`."
)


class Scripted(Function):
    """The identity on its first argument, with a backward that returns whatever it is told to."""

    @staticmethod
    def forward(ctx: Context, x: Tensor, *others: object) -> Tensor:
        return x.clone()

    @staticmethod
    def backward(ctx: Context, grad_y: Tensor) -> Any:
        return ctx.script(grad_y)


def call_backward_cases(rng: Generator) -> Iterator[Case]:
    """The cases of 02.call_backward, smallest first."""
    x, w, incoming = draw(rng, (3, 3))
    for_sum = draw(rng)

    def returns(output: Tensor, grads: list[Any]) -> Probe:
        ctx: Any = output.grad_fn
        given = [None if each is None else leaf(each, False) for each in grads]
        result, refusal = yield from attempt(lambda: call_backward(ctx, given), _MISCOUNTED)
        if refusal is not None:
            return
        for index, received in enumerate(getattr(ctx, "received", [])):
            yield Observation(f"what backward received for output {index}", received)
            yield Observation(f"its dtype, for output {index}", str(received.dtype))
        advice = "The engine always wants a tuple, with an entry for each argument of forward."
        yield Observation("the type of the result", type(result).__name__, advice)
        yield Observation("its length", len(result), advice)
        advice = "Hand on what the rule returned, unchanged and in its order."
        for index, gradient in enumerate(result):
            yield Observation(f"the gradient for input {index}", gradient, advice)

    def scripted(script: Callable[[Tensor], object], *others: object) -> Tensor:
        output = Scripted.apply(leaf(x), *others)
        vars(output.grad_fn)["script"] = script
        return output

    def refuses(script: Callable[[Tensor], object], *others: object) -> Probe:
        ctx: Any = scripted(script, *others).grad_fn
        yield from attempt(lambda: call_backward(ctx, [Tensor(incoming)]))

    def only_runs_the_rule() -> Probe:
        calls: list[Tensor] = []

        def script(grad_y: Tensor) -> Tensor:
            calls.append(grad_y)
            return grad_y * 2

        ctx: Any = scripted(script).grad_fn
        ctx.save_for_backward(leaf(w))
        (result,) = call_backward(ctx, [leaf(incoming)])
        advice = "A rule may be slow, or have effects. Call it once, and keep its result."
        yield Observation("how often backward ran", len(calls), advice)
        advice = (
            "The incoming gradient had a graph, and second derivatives need it. Detach nothing, "
            "and leave recording as you find it."
        )
        yield Observation("the result has a graph", getattr(result, "requires_grad", None), advice)
        advice = "The node may be run again. Freeing is the job of the pass, in chapter 03."
        yield Observation("the node keeps its saved tensors", bool(ctx.peek_saved()), advice)

    given = f"grads = [{show(incoming)}]"
    yield Case(f"the node of a * b, {given}", partial(returns, leaf(x) * leaf(w), [incoming]))
    yield Case(
        f"the node of x.sin(), {given}", partial(returns, leaf(x).sin(), [incoming])
    ).hinting(
        "This rule returns a bare tensor, and one that returns a tuple passes. The tensor has to "
        "go into a tuple whole, before anything is counted: len() and tuple() see its rows."
    )
    placeholder = (
        "This rule returns None for an argument. That None counts as the argument's entry, whether "
        "or not a gradient is needed there, and it stays as it is, in its position."
    )
    for description, output, hint in [
        (f"the node of x * 2, {given}", leaf(x) * 2, placeholder),
        (
            "a rule with one input that returns a tuple of one",
            scripted(lambda g: (g,)),
            "This rule has made the tuple of one itself, and a bare tensor passes. You hand on a "
            "tuple with just that gradient in it. Is it wrapped again, unwrapped or refused? The "
            "rule's result shows whether to wrap, and the number of inputs does not.",
        ),
        (
            "a rule with one input that returns None",
            scripted(lambda g: None),
            "This rule returns a bare None, and a bare tensor passes. None is that input's "
            "gradient, so it goes into a tuple of one in the same way.",
        ),
        (
            "a rule with two inputs that returns (None, gradient)",
            scripted(lambda g: (None, g), leaf(w)),
            placeholder,
        ),
    ]:
        yield Case(description, partial(returns, output, [incoming]), hint=hint)

    several = (
        "This node has two outputs, and nodes with one pass. Backward takes a gradient for each, "
        "as separate arguments in order, and returns one for each input, not for each output."
    )
    gap = (
        "Here no gradient arrived for some outputs. The rule still needs a tensor for each: zeros, "
        "in that position, with the shape and dtype of that very output."
    )
    for used, grads, hint in [
        ("both used", [for_sum, incoming], several),
        ("the second unused", [for_sum, None], gap),
        ("the first unused", [None, incoming], gap),
    ]:
        first, _ = SumAndDouble.apply(leaf(x))
        description = f"two outputs, of shapes () and (3,), {used}"
        yield Case(description, partial(returns, first, grads), hint=hint)
    first, _ = SumAndDouble.apply(leaf(x.astype(np.float32)))
    yield Case(
        "two float32 outputs, of shapes () and (3,), the first unused",
        partial(returns, first, [None, incoming.astype(np.float32)]),
        hint="Here the outputs are float32, and float64 ones pass. The zeros for a gap need the "
        "dtype of their output. Do you take it from that output's layout, or use a fixed one?",
    )
    first, *_ = Multiples.apply(leaf(x.astype(np.float32)))
    yield Case(
        "three float32 outputs, only the second used",
        partial(returns, first, [None, incoming.astype(np.float32), None]),
        hint="Here there are two gaps, and a single one passes. Every gap needs zeros, in its own "
        "position. Do you fill only the first, or expect at most two outputs?",
    )
    yield uneven_trial((1,), "x", "g").hinting(
        "Here there are several gaps, and their outputs differ in shape and dtype. Each gap needs "
        "zeros of its own, like that very output. Do you make them once, and use them again?"
    )
    yield Case("an incoming gradient that requires a gradient itself", only_runs_the_rule)

    too_few = (
        "This rule returns too few gradients, which has to end in a RuntimeError, and in no other "
        "kind of error. A bare tensor or a bare None is one gradient, whatever its length."
    )
    too_many = (
        "This rule returns too many gradients, and too few are refused. The counts have to be "
        "equal, and an extra None counts too. Is anything cut off before you count?"
    )
    faulty: list[tuple[str, Callable[[Tensor], object], int, str]] = [
        ("1 gradient", lambda g: g, 2, too_few),
        ("a tuple of 1 gradient", lambda g: (g,), 2, too_few),
        ("a bare None", lambda g: None, 2, too_few),
        ("1 gradient of shape (3,)", lambda g: g, 3, too_few),
        ("3 gradients", lambda g: (g, g, g), 2, too_many),
        ("(gradient, None, None)", lambda g: (g, None, None), 2, too_many),
    ]
    for what, script, count, hint in faulty:
        probe = partial(refuses, script, *[2.5] * (count - 1))
        yield Case(f"a backward that returns {what} for {count} inputs", probe, hint=hint)
    yield mixed_rules()
