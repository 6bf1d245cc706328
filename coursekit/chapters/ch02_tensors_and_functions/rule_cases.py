"""What the checks of chapter 02 try on the three rules."""

import warnings
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import product
from typing import Any

import numpy as np
from numpy.random import Generator

from coursekit.checks import overflows
from coursekit.checks.rules import Rule, draw, elementwise_cases, leaf, one_sided_cases, rule_case
from coursekit.checks.sweeps import Chooser, sweep_of
from coursekit.model import Case, Observation, Probe
from minitorch import Tensor
from minitorch.autograd import Context, grad
from minitorch.devices import Array, Shape
from minitorch.ops.arithmetic import Mul
from minitorch.ops.elementwise import Exp, Sigmoid

from .trials import filled, rule_trial

_INCOMING = ["mixed", "transposed", "zero", "one"]
_NO_AXES = (
    "This input has no axes, and the result must have none either. Some array functions add one, "
    "such as ascontiguousarray and atleast_1d, and so do flattening and indexing by a mask. Does "
    "your forward use one of those?"
)
_SAME_SHAPE = (
    "An elementwise result has the shape of its inputs. Does forward flatten, squeeze or transpose "
    "an array, or use a product that sums, such as dot or @?"
)
_TRANSPOSED = (
    "These arrays are transposed, and contiguous ones pass. Each element of a result or a "
    "gradient has to stay at its own index. Is an array read in the order of its memory, or "
    "written to through a ravel or a reshape, which copies it here?"
)


def exp_cases(rng: Generator) -> Iterator[Case]:
    """The cases of 02.exp, smallest first."""
    forward = "Forward does not give eˣ. Check the base, the sign of x, and what you return."
    backward = (
        "Forward is right. The gradient is the incoming gradient times the slope, and nothing "
        "else. What is the slope of eˣ, and is the tensor that you saved x or the result?"
    )
    yield from _common_cases(Exp.apply, ["x"], rng, forward, backward)
    yield rule_case(Exp.apply, {"x": np.array([0.0, 1e-7])}, draw(rng, (2,))).hinting(
        "Here x is 0 or close to it, and other values pass. Does your code divide by x, or treat "
        "small values differently? One formula holds for all of them."
    )
    extreme = (
        "Here eˣ is tiny or huge, and moderate values pass. Is x, the result or the gradient "
        "clipped, or is a small constant added? Nothing is to be limited, not even infinity."
    )
    # The incoming gradient brings the tiny result up to a size at which it can be compared.
    for x, incoming in [([-30.0, 30.0], [1e13, 1e-13]), ([-705.0, 705.0], [1e306, 1e-306])]:
        yield rule_case(Exp.apply, {"x": np.array(x)}, np.array(incoming)).hinting(extreme)

    def beyond(values: list[int], dtype: str) -> Probe:
        with np.errstate(all="ignore"):
            y = Exp.apply(x := leaf(np.array(values, dtype)))
            (gradient,) = grad(y, x, Tensor(np.ones(len(values), dtype)))
            assert gradient is not None
            logarithms = np.log(y.array), np.log(gradient.array)
        tolerance = 1e-4 if dtype == "float32" else 1e-9  # e**88 multiplies e's rounding by 88
        yield Observation("the result of forward", y, tolerance=tolerance)
        yield Observation("the logarithm of the result", logarithms[0], tolerance=1e-6)
        yield Observation("the logarithm of the slope", logarithms[1], tolerance=1e-6)

    for values, dtype in [([-1000, 1000], "float64"), ([-85, 88, 100], "float32")]:
        yield Case(f"x = {values}, in {dtype}", partial(beyond, values, dtype), hint=extreme)
    yield _mixed_inputs(Exp.apply, ["transposed", "zero", "negative", "-1000"], rng)


def mul_cases(rng: Generator) -> Iterator[Case]:
    """The cases of 02.mul, smallest first."""
    forward = "Forward has to multiply each element of a by the matching element of b."
    backward = (
        "Forward is right. Each gradient is the incoming gradient times that input's slope. Which "
        "factor is that slope? Are the tensors saved, unpacked and returned in the same order?"
    )
    yield from _common_cases(Mul.apply, ["a", "b"], rng, forward, backward)
    yield from one_sided_cases(Mul, *draw(rng, (3, 2)))
    a, b, incoming = draw(rng, (3, 3))
    yield rule_case(Mul.apply, {"a": a * [0, 1, 0], "b": b * [1, 0, 0]}, incoming).hinting(
        "Here some factors are 0, and other products pass. The product is then 0, but it still "
        "moves when that factor does. Does your backward divide by an input, or mask zeros?"
    )
    yield rule_case(Mul.apply, {"a": a * 1e-20, "b": b * 1e20}, incoming * 1e20).hinting(
        "Here the numbers are tiny and huge, and moderate ones pass. Is anything clipped, rounded, "
        "compared with a threshold, or given a small constant?"
    )
    yield rule_case(lambda a: Mul.apply(a, a), {"a": a}, incoming, "a * a, ").hinting(
        "Here both inputs are the same tensor, and distinct ones pass. Return a gradient for each "
        "argument as usual. The engine adds the two."
    )
    broadcast = (
        "Here the shapes differ, and equal shapes pass. Let NumPy broadcast in forward, and return "
        "each gradient in the output's shape: the engine sums it back to its input's."
    )
    for left, right in [((4, 1), (1, 3)), ((), (2, 3)), ((3, 1), (3,))]:
        inputs = {"a": draw(rng, left), "b": draw(rng, right)}
        shape = np.broadcast_shapes(left, right)
        yield rule_case(Mul.apply, inputs, draw(rng, shape)).hinting(broadcast)
    shared = rule_case(
        lambda b: Mul.apply(Tensor(b.array), b), {"b": b}, incoming, "a shares b's array, "
    )
    yield shared.hinting(
        "Here a is a constant that holds the very array of b. They are two tensors, each with its "
        "own flag in needs_input_grad. Does a shortcut take them for one?"
    )

    def underflow() -> Probe:
        factors = [leaf(a * 1e-200), leaf(b * 1e-200)]
        gradients = grad(Mul.apply(*factors), factors, Tensor(incoming * 1e200))
        for name, gradient in zip("ab", gradients, strict=True):
            yield Observation(f"the gradient for {name}", gradient)

    yield Case("factors near 1e-200, and an incoming gradient near 1e200", underflow).hinting(
        "Here the product is too small for a float, and rounds to 0, but its slopes do not, so "
        "the gradients are ordinary numbers. Does your backward work from the result, or does a "
        "shortcut take a tiny factor or a product of 0 for no gradient?"
    )

    def by_hand() -> Probe:
        ctx = Context(Mul, needs_input_grad=(True, True))
        Mul.forward(ctx, leaf(a, False), leaf(b, False))
        for name, gradient in zip("ab", Mul.backward(ctx, leaf(incoming, False)), strict=True):
            yield Observation(f"the gradient for {name}", gradient)

    yield Case("by hand, on plain tensors, with needs_input_grad = (True, True)", by_hand).hinting(
        "Here forward and backward are called by hand. ctx.needs_input_grad asks for both "
        "gradients, and neither tensor has requires_grad set. Which of the two does your code "
        "ask?"
    )

    def twins() -> list[Tensor]:
        left = leaf(a)
        return [left, Tensor(left.array).requires_grad_()]

    text = "two leaves on one array, differentiated twice"
    yield rule_trial(text, Mul.apply, twins, incoming).hinting(
        "Here a and b hold the very same array, and both need gradients. They are still two "
        "tensors, and each one's gradient depends on the other. Does a shortcut see a square?"
    )
    features = "shapes, zeros and ones, shared memory, and which inputs require gradients"
    yield sweep_of("many pairs of inputs, differentiated twice", _mul_trials(rng), features)


def _mul_trials(rng: Generator) -> Iterator[Case]:
    def inputs(a: Array, b: Array, relation: str, needed: str) -> list[Tensor]:
        left = leaf(a, "a" in needed)
        if relation == "is a":
            return [left, left]
        array = {"shares a's array": left.array, "is a.T": left.array.T, "equals a": a.copy()}
        return [left, Tensor(array.get(relation, b.copy())).requires_grad_("b" in needed)]

    def skipped(trial: Case, a: Array, b: Array, relation: str, needed: str) -> Probe:
        yield from trial.probe()
        c = Mul.apply(*inputs(a, b, relation, needed))
        node: Any = c.grad_fn
        results = Mul.backward(node, Tensor(np.ones_like(c.array)))
        yield Observation("which gradients are None", str([each is None for each in results]))

    choose = Chooser()
    relations = ["is a", "is a", "is a", "shares a's array", "is a.T", "equals a"]
    relations += ["zero", "one", "mixed"] * 2
    shapes: list[Shape] = [(), (1,), (2,), (2, 1), (2, 2), (0, 1, 1)]
    for relation, needed in product(relations, ["a, b", "a", "b"]):
        if relation == "is a" and needed != "a, b":
            continue
        dtype, kind = choose(["float64", "float32"]), choose(["transposed", "mixed", "zero", "one"])
        a = filled(rng, (2, 2) if relation == "is a.T" else choose(shapes), kind, dtype)
        b = a if " " in relation else filled(rng, choose(shapes), relation, dtype)
        arriving = choose(_INCOMING)
        incoming = filled(rng, np.broadcast_shapes(a.shape, b.shape), arriving, dtype)
        other = relation if " " in relation else f"{b.shape} {relation}"
        text = f"{dtype} a {a.shape} {kind}, b {other}, incoming {arriving}, needed: {needed}"
        trial = rule_trial(text, Mul.apply, partial(inputs, a, b, relation, needed), incoming)
        yield Case(text, partial(skipped, trial, a, b, relation, needed))


def sigmoid_cases(rng: Generator) -> Iterator[Case]:
    """The cases of 02.sigmoid, smallest first."""
    forward = (
        "Look at the sign of x where forward is wrong. The result lies between 0 and 1, and is "
        "above ½ for a positive x. Check the numerator and the exponent's sign in that side's "
        "form, and which side gets which form."
    )
    backward = (
        "Forward is right. The gradient is the incoming gradient times the slope, which is ¼ at 0, "
        "and the same at x and −x. Is yours? Is your formula about x or the result, and which did "
        "you save?"
    )
    yield from _common_cases(Sigmoid.apply, ["x"], rng, forward, backward)
    yield rule_case(Sigmoid.apply, {"x": np.array([-1e-7, 0.0, 1e-7])}, draw(rng, (3,))).hinting(
        "Here x is 0 or close to it, where the sigmoid is ½ and its slope is ¼. In forward and in "
        "backward, does exactly one form cover x = 0? The sign of 0 is 0, and neither x > 0 nor x "
        "< 0 holds there."
    )
    incoming = draw(rng, (2,))

    def far_out(size: int, dtype: str, tolerance: float) -> Probe:
        x = leaf(np.array([-size, size], dtype))
        with (
            warnings.catch_warnings(record=True, action="always") as caught,
            overflows.reported(),
        ):
            y = Sigmoid.apply(x)
            forward_count = len(caught or [])
            (gradient,) = grad(y, x, Tensor(incoming.astype(dtype)))
        advice = (
            "Moderate inputs pass, and here the result is 0 or 1 to every digit. Is x or the "
            "result clipped, or is a small constant added? Does each element get its own safe form?"
        )
        yield Observation("the result of forward", y, advice, tolerance)
        advice = "The curve is flat here. Is the slope clipped, or is something in backward huge?"
        yield Observation("the gradient for x", gradient, advice, tolerance)
        messages = [str(each.message) for each in caught or []]
        yield from _on_warnings("forward", messages[:forward_count])
        yield from _on_warnings("backward", messages[forward_count:])

    for size in (12, 22, 31):
        yield Case(f"x = [-{size}, {size}]", partial(far_out, size, "float64", 4e-15)).hinting(
            "Here the sigmoid is nearly flat, and its steep part passes. The result is not yet 0 "
            "or 1, and the slope is not 0. Is anything clipped, cut off at a threshold, or given a "
            "small constant?"
        )
    for size, dtype, tolerance in [
        (1000, "float64", 4e-16),
        (100, "float32", 1e-9),
        (1000, "float32", 1e-9),
    ]:
        yield Case(f"x = [-{size}, {size}], in {dtype}", partial(far_out, size, dtype, tolerance))
    kinds = ["transposed", "zero", "negative", "-1000", "1000", "partly ±1000"]
    yield _mixed_inputs(Sigmoid.apply, kinds, rng)


def _on_warnings(method: str, messages: Sequence[str]) -> Probe:
    advice = (
        f"The values are right, but a step in {method} gives ∞ or NaN on the way. Every step has "
        f"to stay finite, for x of either sign. Can an exponential in {method} get a large "
        "positive argument, or a division or a logarithm get 0?"
    )
    for kind, word in [
        ("an overflow", "overflow"),
        ("an invalid value", "invalid"),
        ("a division by zero", "divide by zero"),
    ]:
        is_warned = any(word in each for each in messages)
        yield Observation(f"NumPy warns of {kind} in {method}", is_warned, advice, is_telling=True)


def _mixed_inputs(rule: Rule, kinds: Sequence[str], rng: Generator) -> Case:
    def inputs(x: Array) -> list[Tensor]:
        return [leaf(x)]

    choose, trials = Chooser(), []
    shapes: list[Shape] = [(), (1, 1), (3,), (2, 1, 2)]
    combinations = [*product(shapes, kinds), ((2, 0), "zero")]
    for (shape, kind), dtype in product(combinations, ["float64", "float32"]):
        x, arriving = filled(rng, shape, kind, dtype), choose(_INCOMING)
        text = f"{dtype} x of shape {shape}, values: {kind}, incoming gradient: {arriving}"
        incoming = filled(rng, shape, arriving, dtype)
        trials.append(rule_trial(text, rule, partial(inputs, x), incoming))
    features = "shapes, dtypes, and special values of x and of the incoming gradient"
    return sweep_of("many inputs, differentiated twice", trials, features)


def _in_steps(case: Case, shape: str, forward: str, backward: str) -> Case:
    """The same case, with advice on the result's shape, on its values and on the gradients."""

    def probe() -> Probe:
        for each in case.probe():
            if each.label == "the result of forward":
                yield Observation("the shape of the result", str(each.value.shape), shape)
                yield replace(each, advice=forward)
            elif each.label.startswith("the gradient for"):
                yield replace(each, advice=backward)
            else:
                yield each

    return replace(case, probe=probe)


def _common_cases(
    rule: Rule, names: Sequence[str], rng: Generator, forward: str, backward: str
) -> Iterator[Case]:
    """The usual cases, and then those about what a call keeps, and for how long."""
    usual = list(elementwise_cases(rule, names, rng))
    for n, shape in enumerate([_NO_AXES, _SAME_SHAPE, _SAME_SHAPE, _SAME_SHAPE]):
        usual[n] = _in_steps(usual[n], shape, forward, backward)
    usual[4] = usual[4].hinting(_TRANSPOSED)
    first, second = draw(rng, (2, len(names), 2))
    incoming = draw(rng, (2,))

    def interleaved() -> Probe:
        inputs = [leaf(each) for each in first]
        output = rule(*inputs)
        rule(*map(leaf, second))
        yield Observation("the first call's result", output)
        yield Observation("its gradient", grad(output, inputs, Tensor(incoming.copy()))[0])

    def twice() -> Probe:
        inputs = [leaf(each) for each in first]
        output = rule(*inputs)
        for which in ("first", "second"):
            gradients = grad(output, inputs, Tensor(incoming.copy()), retain_graph=True)
            yield Observation(f"the {which} gradient", gradients[0])
            yield Observation(f"the result, after the {which}", output)

    def saves() -> Probe:
        ctx: Any = rule(*map(leaf, first)).grad_fn
        advice = "The engine can free and protect only what is given to ctx.save_for_backward."
        yield Observation("forward has saved a tensor", bool(ctx.peek_saved()), advice)

    # Second derivatives come last: these faults can spoil them too, in ways that are hard to read.
    second_order = [case for case in usual if case.description.startswith("differentiating")]
    yield from (case for case in usual if case not in second_order)
    yield Case("a second call comes between a forward and its backward", interleaved).hinting(
        "One call at a time passes. Is something kept on the class or in a global variable, which "
        "all calls share? Only ctx belongs to one call."
    )
    yield Case("backward runs twice for one forward", twice).hinting(
        "One backward gives the right gradient. Here it runs twice, and forward's result is looked "
        "at again. Does backward change a saved tensor in place, as `*=` does, or use something up?"
    )
    yield Case("what forward saves", saves)
    yield from second_order
    yield rule_case(rule, {name: np.zeros((0,)) for name in names}, np.zeros((0,))).hinting(
        "This tensor has no elements, so the result and each gradient are empty tensors of its "
        "shape. Does forward or backward take a maximum or a first element, or test the whole "
        "array? Does a shortcut return None, or skip the saving?"
    )
