"""What the checks of 10.derivative and 10.sin_cos try, and the chapter's case on a device."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator

from coursekit.checks.adjusting import advising
from coursekit.checks.observations import show
from coursekit.checks.on_device import sample, with_gradients
from coursekit.checks.option_cases import state_cases
from coursekit.checks.rule_sweeps import Trial
from coursekit.checks.rules import (
    Rule,
    attempt,
    attributes_probe,
    draw,
    habit_cases,
    leaf,
    shaped_case,
)
from coursekit.model import Case, Observation, Probe
from minitorch import Tensor, ones_like, stack
from minitorch.autograd import Context, Function, functional, gradgradcheck, once_differentiable
from minitorch.autograd.grad import pull_back
from minitorch.devices import Array

from .combinations import (
    derivative_sweep,
    sin_cos_sweep,
    slopes_of,
)
from .probes import NO_GRAPH, untouched_grads
from .tools import SinCos, derivative

_DTYPE = (
    "A derivative has the dtype of x, even when it is 0. New tensors are float32 unless they get "
    "a dtype, or are made like an existing tensor."
)


class _OnceOnly(Function):
    """The square, with a backward that refuses to be differentiated."""

    @staticmethod
    def forward(ctx: Context, x: Tensor) -> Tensor:
        ctx.save_for_backward(x)
        return x * x

    @staticmethod
    @once_differentiable
    def backward(ctx: Context, grad_y: Tensor) -> Tensor:
        return 2 * grad_y * ctx.saved_tensors[0]


def derivative_cases(rng: Generator) -> Iterator[Case]:
    def probe(f: Rule, values: Array, scale: Array, order: int, is_leaf: bool) -> Probe:
        x, w = leaf(values) if is_leaf else 2 * leaf(values / 2), leaf(scale)
        result = derivative(f(x, w), x, order)
        advice = (
            "The result is no tensor. grad returns a tuple, even for one input, with None for an "
            "input that it never reaches. A derivative of 0 is a tensor of zeros."
        )
        is_tensor = isinstance(result, Tensor)
        yield Observation("the result is a Tensor", is_tensor, advice, is_telling=True)
        advice = (
            "Order 1 is a single backward pass, from y to x. Does its seed leave the slope as it "
            "is, with no factor such as y itself? Is the result that gradient, and not y?"
        )
        yield Observation("the result", result, advice)
        yield Observation("its dtype", str(result.dtype), _DTYPE, is_telling=True)
        for name, slope in zip("xw", slopes_of([result], [x, w]), strict=True):
            yield Observation(f"how the result changes with {name}", slope, NO_GRAPH)

    def case(
        formula: str, f: Rule, x: Array, order: int, hint: str = "", is_leaf: bool = True
    ) -> Case:
        w = draw(rng)
        described = f"y = {formula}, x = {show(x)}, w = {show(w)}, order = {order}"
        run = partial(probe, f, x, w, order, is_leaf)
        return Case(described.replace("\n", ""), run, hint=hint)

    def grads() -> Probe:
        x, w = leaf([0.5, 2.0]), leaf(1.5)
        yield from untouched_grads([x, w], lambda: derivative(w * x**3, x, 2))

    def in_float32() -> Probe:
        x = leaf(np.ones(2, "float32"))
        wide = {"x.double()": x.double(), "a float64 constant": x.detach().double()}
        for formula, y in ({"x**3": x**3, "3 * x": 3 * x} | wide).items():
            yield Observation(f"the dtype, for {formula}", str(derivative(y, x, 2).dtype))

    def unrelated() -> Probe:
        result = derivative(2 * leaf([0.5, 2.0]), leaf(np.ones(2, "float32")), 1)
        yield Observation("its dtype", str(result.dtype))

    def order_zero() -> Probe:
        x = leaf(np.ones(2, "float32"))
        yield Observation("its dtype", str(derivative(x.double(), x, 0).dtype))

    def real_error(is_freed: bool) -> Probe:
        x = leaf([0.5, 2.0])
        y = x.sin() if is_freed else _OnceOnly.apply(x)
        if is_freed:
            y.sum().backward()
        yield from attempt(lambda: derivative(y, x, 2))

    cube: tuple[str, Rule] = "w * x**3", lambda x, w: w * x**3
    wave: tuple[str, Rule] = "sin(w * x)", lambda x, w: (w * x).sin()
    line: tuple[str, Rule] = "w * x", lambda x, w: w * x
    constant: tuple[str, Rule] = "x.detach()**2, which has no graph", lambda x, w: x.detach() ** 2
    zeros = "The next derivative is a tensor of zeros, with the shape and the dtype of x."
    yield case(*cube, draw(rng), 1)
    hint = (
        "Order 1 passes. Does the second pass start from the result of the first, with a fresh "
        "seed, and is that pass recorded too? A derivative has no factor such as Taylor's 1 / n!."
    )
    yield case(*cube, draw(rng), 2, hint)
    hint = (
        "One point passes, and here there are three. Does the seed give each point the slope of "
        "its own y, with nothing averaged, and does the result keep the shape of x?"
    )
    yield case(*wave, draw(rng, (3,)), 1, hint)
    hint = "Orders 1 and 2 pass. Is there exactly one recorded pass for each order, however many?"
    yield case(*wave, draw(rng, (3,)), 3, hint)
    hint = "Vectors pass, and here x has two axes. Do the seed and the result keep its exact shape?"
    yield case(*wave, draw(rng, (2, 1)), 2, hint)
    yield case(*wave, draw(rng, (2, 3)), 1, hint)
    hint = "Order 0 is y itself, graph and all. Does 0 fall back on a default, or run a pass?"
    yield case(*wave, draw(rng, (2,)), 0, hint)
    hint = (
        "Here the derivative that is asked for has no graph, and is not 0. Is a constant replaced "
        "by zeros only when it is about to be differentiated?"
    )
    yield case("3 * x", lambda x, w: 3 * x, draw(rng, (2,)), 1, hint)
    hint = (
        "Here y is x itself: a leaf, with no grad_fn, whose slope is 1. Is it taken for a constant?"
    )
    yield case("x itself", lambda x, w: x, draw(rng, (2,)), 1, hint)
    hint = (
        "Order 1 passes for y = x, and this is order 2. Does a shortcut for that y ignore the "
        "order? Its slope is a constant, whose own slope is 0."
    )
    yield case("x itself", lambda x, w: x, draw(rng, (2,)), 2, hint)
    hint = (
        "Here y is a leaf that requires gradients, and it is not x. Is every such leaf taken for "
        "x, with a slope of 1? This one does not change with x."
    )
    yield case("w itself", lambda x, w: w, draw(rng), 1, hint)
    hint = f"Here the first derivative is a constant, with no graph at all. {zeros}"
    yield case("3 * x", lambda x, w: 3 * x, draw(rng, (2,)), 2, hint)
    hint = "Here y has no graph, and order 0 is still y itself. Is it replaced by zeros too early?"
    yield case(*constant, draw(rng, (2,)), 0, hint)
    yield case(*constant, draw(rng, (2,)), 1, f"Here y has no graph from the start. {zeros}")
    hint = f"Here the first derivative is w, whose graph does not lead to x. {zeros}"
    yield case(*line, draw(rng, (2,)), 2, hint)
    hint = "Here the derivatives are zeros from order 2 on. Can your zeros go through another pass?"
    yield case(*line, draw(rng, (2,)), 4, hint)
    hint = (
        "At these points y and its first derivatives are 0, or nearly, and the third is not. Does "
        "anything decide by values that a derivative is a constant? Only its graph can tell."
    )
    yield case(*cube, np.zeros(2), 3, hint)
    yield case(*cube, np.array([1e-12, -1e-12]), 3, hint)
    hint = (
        "Here y is 0 at one point, and not at the other. Is that point masked out, or is anything "
        "divided by y? A value of 0 still has a slope."
    )
    yield case(*wave, np.array([0, 0.7]), 1, hint)
    hint = (
        "Here x is no leaf: it was computed from another tensor. Does anything rely on x.grad, or "
        "look for x only among the graph's leaves?"
    )
    yield case(*cube, draw(rng, (2,)), 2, hint, is_leaf=False)
    yield Case("the .grad of x and of w", grads)
    hint = (
        "float64 passes. Here x is float32, and y may be either, but every derivative has the "
        "dtype of x. Do your zeros take theirs from x? Does a seed or a conversion bring in "
        "another?"
    )
    yield Case("x is float32", in_float32, hint=hint)
    hint = f"Here y has another dtype than x, and a graph that does not lead to x. {zeros}"
    yield Case("x is float32, and y = 2 * w is float64, order = 1", unrelated, hint=hint)
    hint = "Order 0 is y itself, in its own dtype. Is it converted to that of x, as the others are?"
    yield Case("x is float32, and y is float64, order = 0", order_zero, hint=hint)
    hint = (
        "Here the derivative cannot be computed, and the engine's error has to reach the caller. "
        "Is it caught, or is the pass skipped? Zeros would be a wrong answer with no warning."
    )
    for described, is_freed in [
        ("y = x**2, by a Function that is marked once_differentiable, order = 2", False),
        ("y = sin(x), whose graph an earlier backward() has freed, order = 2", True),
    ]:
        yield Case(described, partial(real_error, is_freed), hint=hint)
    yield derivative_sweep(probe, rng)


def sin_cos_cases(rng: Generator) -> Iterator[Case]:
    def both(x: Tensor) -> Tensor:
        return stack(SinCos.apply(x))

    def one(number: int, x: Tensor) -> Tensor:
        output: Tensor = SinCos.apply(x)[number]
        return output

    def keeps_x() -> Probe:
        x = leaf([1.0, 2.0])
        node: Any = SinCos.apply(x)[0].grad_fn
        advice = "Forward saves x, which this exercise rules out. The two outputs are all you need."
        is_saved = any(np.array_equal(each.array, x.array) for each in node.saved_tensors)
        yield Observation("x is saved", is_saved, advice)

    def from_zeros() -> Probe:
        x, seed = leaf([1.0, 2.0]), leaf(np.zeros((2, 2)))
        slopes = pull_back([both(x)], [x], [seed], True)
        (change,) = pull_back(slopes, [seed], [ones_like(x)], False)
        yield Observation("how the gradient changes with the incoming gradients", change)

    advice = "Forward returns the sine first, and then the cosine, each with the shape of x."
    slope = (
        "Only the {} has an incoming gradient here, so one term is left. Do backward's arguments "
        "follow the order of the outputs? Is this one multiplied by its own output's slope, with "
        "the right sign?"
    )
    for number, name in enumerate(["sine", "cosine"]):
        remark, x = f"only the {name} is used", np.asarray(np.round(rng.uniform(0.3, 0.7), 2))
        yield advising(
            shaped_case(partial(one, number), remark, rng, x=x),
            {"the result of forward": advice, "the gradient for x": slope.format(name)},
        )
    for x, hint in [
        (
            np.array(0.9),
            "Each output passes alone, and here both are used. Does x get the sum of both "
            "contributions, whatever the incoming gradients are?",
        ),
        (
            np.array([0.4, 1.1]),
            "Single numbers pass. Here there are two angles, and each has its own outputs and its "
            "own gradient. Does a step sum over them, or take x for one number?",
        ),
        (
            np.round(rng.uniform(0.3, 1.2, (3, 2)), 2).T,
            "A vector passes, and this is a transposed matrix, whose elements have to keep their "
            "places. Does a step assume one axis, or rely on the memory layout?",
        ),
        (
            np.array([2.0, 4.0, 5.5, -1.0]),
            "Angles between 0 and π/2 pass. At these, the sine or the cosine is negative, and both "
            "forward and backward need that sign. Is one derived from the other, by a square root? "
            "Or does a series, or a reduction of the angle, hold only in the first quadrant?",
        ),
        (
            np.array([0, 1e-8, 9e-4, 9e-3, np.pi / 2, np.pi / 2 + 1e-8]),
            "Here the sine or the cosine is 0, or nearly. Does anything divide by one of them, "
            "approximate it, or derive one from the other? 1 minus a square loses its digits here.",
        ),
        (
            np.array([1e12, -3e12]),
            "Small angles pass, and these are huge. Is an angle shifted or reduced before its sine "
            "is taken? At this size, that rounds away the digits that matter.",
        ),
    ]:
        yield shaped_case(both, "both outputs, stacked", rng, x=x).hinting(hint)
    yield Case("what forward saves", keeps_x)
    yield from habit_cases(both, {"x": draw(rng, (2,))}, rng)
    yield Case(
        "differentiating the gradient, where the incoming gradients are zeros",
        from_zeros,
        hint="Other incoming gradients pass, and these are all zeros. Does backward skip a term "
        "when its gradient is 0? The term's value is then 0, but its slope is not.",
    )
    for incoming, hint in {
        "partly 0": "Here only the sine's incoming gradient is 0. Is its term skipped or masked? "
        "The term's value is then 0, but its slope is not.",
        "1": "Here the incoming gradients are all ones, as under a plain sum. Is the product with "
        "them skipped? That leaves the values right, but they still have to change with them.",
        "a constant": "Here backward is recorded, but its incoming gradients have no graph. The "
        "result still depends on x. Does a test of requires_grad decide how it is computed?",
    }.items():
        yield Trial(both, {"x": draw(rng, (2,))}, "", incoming=incoming).case(rng, hint)
    paired = Trial(lambda x: both(x).T, {"x": draw(rng, (2,))}, "", incoming="partly 0")
    yield paired.case(
        rng,
        "Here the incoming gradients are 0 at one angle, and not at the other. Is that element "
        "masked out? Its term is 0, but still has a slope.",
    )
    yield from state_cases(both, {"x": draw(rng, (2,))}, both, [draw(rng, (2,))], rng)
    yield Case(
        "what forward leaves beside them",
        partial(attributes_probe, lambda x: SinCos.apply(x)[0], {"x": draw(rng)}),
    )
    yield sin_cos_sweep(rng)


def on_device() -> dict[str, Any]:
    x, v = sample(3), sample(3, requires_grad=False)
    _, curved = functional.hvp(lambda x: (x**3).sum(), x, v)
    _, moved = functional.jvp(lambda x: x * x.sum(), x, v)
    result = derivative(SinCos.apply(x)[0], x, 2) + derivative(3 * x, x, 2) + curved + moved
    return with_gradients(result, x=x) | {"gradgradcheck passes": gradgradcheck(Tensor.sin, x)}
