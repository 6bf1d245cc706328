"""The challenge of chapter 14: layer norm as one Function, with its backward derived by hand."""

import tracemalloc
from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from typing import Any

import numpy as np
from numpy.random import Generator

from coursekit.checks.adjusting import advising
from coursekit.checks.effort import no_loop_case
from coursekit.checks.observations import show
from coursekit.checks.option_cases import one_gradient_cases, state_cases
from coursekit.checks.rules import Rule, draw, habit_cases, leaf, one_function_case, shaped_case
from coursekit.checks.sweeps import sweep_of
from coursekit.model import Case, GetAnswer, Observation, Probe
from coursekit.standalone import Challenge
from minitorch import Tensor
from minitorch.autograd import grad
from minitorch.devices import Array, Shape

from .layer_norm_variants import ALTERNATIVES, MISTAKES
from .probes import in_every_order, precision_cases, standardizing_cases

_STARTER = '''
from minitorch import Tensor
from minitorch.autograd import Context, Function


class FusedLayerNorm(Function):
    """y = standardize(x, eps) · weight + bias, as one node."""

    @staticmethod
    def forward(ctx: Context, x: Tensor, weight: Tensor, bias: Tensor, eps: float) -> Tensor:
        raise NotImplementedError  # about 6 lines

    @staticmethod
    def backward(ctx: Context, grad_y: Tensor) -> tuple[Tensor, Tensor, Tensor, None]:
        raise NotImplementedError  # about 9 lines
'''
_WIDE = 1024
_TERMS = {
    "the result of forward": "The mean and the variance of y are right. Is its sign flipped?",
    "the gradient for weight": "What does the weight multiply in forward? That is its slope. Does "
    "the incoming gradient enter too, and are the gradients returned in forward's order?",
    "the gradient for bias": "The bias is only added, so its slope is 1. Is the incoming gradient "
    "passed on to it as it came?",
}


def _saved(rule: Rule, inputs: dict[str, Array]) -> Probe:
    node: Any = rule(*map(leaf, inputs.values())).grad_fn
    large = [t for t in node.saved_tensors if t is not None and t.numel() >= inputs["x"].size]
    advice = "What can be computed again from one of them need not be kept."
    yield Observation("it saves at most one tensor as large as x", len(large) <= 1, advice)


def _memory(rule: Rule, inputs: dict[str, Array]) -> Probe:
    total = rule(*map(leaf, inputs.values())).sum()
    was_tracing = tracemalloc.is_tracing()
    tracemalloc.start()
    try:
        tracemalloc.reset_peak()
        before, _ = tracemalloc.get_traced_memory()
        total.backward()
        _, peak = tracemalloc.get_traced_memory()
    finally:
        if not was_tracing:
            tracemalloc.stop()
    matrix = _WIDE * _WIDE * inputs["x"].itemsize
    advice = "Multiply the incoming gradient by the Jacobian on paper, and simplify."
    yield Observation("backward makes no D × D matrix", peak - before < matrix / 2, advice)


def _gradient_shapes(rule: Rule, inputs: dict[str, Array]) -> Probe:
    tensors = [leaf(array) for array in inputs.values()]
    found = grad(rule(*tensors).sum(), tensors, allow_unused=True)
    for name, gradient in zip(inputs, found, strict=True):
        shape = None if gradient is None else gradient.shape
        yield Observation(f"the shape of the gradient for {name}", str(shape))


def _large_incoming(rule: Callable[[Tensor, float], Tensor]) -> Probe:
    x = leaf(10_000 + np.array([0.25, 2.25, 0.5, 1.25], np.float32))
    rule(x, 0).backward(Tensor(np.array([100.3, 99.1, 101.7, 98.9], np.float32)))
    yield Observation("the gradient for x", x.grad, tolerance=1e-2)


def _path_cases(with_eps: Callable[[float], Rule]) -> Iterator[Case]:
    """Incoming gradients that bring in the three paths from x to y, one at a time."""

    def case(x: Array, incoming: Array, hint: str, eps: float = 0) -> Case:
        def probe() -> Probe:
            given = leaf(x)
            y = with_eps(eps)(given, leaf(np.ones(3)), leaf(np.zeros(3)))
            y.backward(leaf(incoming, False))
            yield Observation("the gradient for x", given.grad)

        described = (
            f"eps = {eps}, x = {show(x)}, every weight 1, incoming gradient {show(incoming)}"
        )
        return Case(described, probe, hint=hint)

    centred, constant = np.array([-3.0, 1, 2]), np.full(3, 0.7)
    orthogonal = np.cross(constant, centred)
    yield case(
        centred,
        orthogonal,
        "For this incoming gradient, the paths through the mean and the variance each sum to 0 "
        "over the vector, and only the direct path is left. Is it divided by the standard "
        "deviation, once? Are the other two really sums over the vector?",
    )
    yield case(
        centred,
        constant,
        "The direct path passes. Here the incoming gradient is constant, and the path through the "
        "mean has to cancel the direct one exactly. Check that term's sign, its 1 / D, and its "
        "division by the standard deviation.",
    )
    yield case(
        centred,
        centred / 2,
        "The other two paths pass. Here the incoming gradient is a multiple of y, and the path "
        "through the variance has to cancel the direct one exactly. Check that term's sign, its "
        "factors of 2 and 1 / D, and its power of the standard deviation.",
    )
    yield case(
        centred + 5,
        orthogonal + constant + centred / 2,
        "All three paths pass while x has the mean 0. Here x is shifted by 5, which should change "
        "no gradient. Does backward use x itself somewhere, where its distance from the mean "
        "belongs?",
    )
    yield case(
        centred,
        orthogonal + constant,
        "With eps = 0 all paths pass. Here eps is 0.5, and the path through the variance is 0. Do "
        "the other two divide by the same number as forward, with eps added to the variance, "
        "under the root?",
        eps=0.5,
    )
    yield case(
        centred,
        centred / 2,
        "Only the path through the variance is wrong, and only with eps. Then the standardized "
        "vector's mean square is below 1, so this path does not cancel the direct one. Do you "
        "divide by that vector's squared length where D belongs, or by v without eps?",
        eps=0.5,
    )


def _cases(rng: Generator, answer: GetAnswer) -> Iterator[Case]:
    def with_eps(eps: float) -> Rule:
        return lambda x, weight, bias: answer().apply(x, weight, bias, eps)

    def inputs(shape: Shape) -> dict[str, Array]:
        x = draw(rng, shape[::-1]).T + 4 * np.arange(shape[-1])
        return {"x": x, "weight": draw(rng, shape[-1:]), "bias": draw(rng, shape[-1:])}

    def unscaled(x: Tensor, eps: float) -> Tensor:
        ones = np.ones(x.shape[-1], x.array.dtype)
        return with_eps(eps)(x, leaf(ones), leaf(0 * ones))

    rule = with_eps(0.5)
    plain = inputs((3,)) | {"weight": np.ones(3), "bias": np.zeros(3)}
    yield from standardizing_cases(unscaled, plain["x"])
    yield Case(
        "a backward pass, for x, weight and bias of shape (3,)",
        partial(_gradient_shapes, rule, plain),
        hint="Forward runs, and this asks only for the gradients' shapes. Does backward get all "
        "that it needs from ctx, and return four entries? Here x is a single vector, so there is "
        "no batch axis to sum over.",
    )
    yield from _path_cases(with_eps)
    yield advising(shaped_case(with_eps(0), "eps = 0", rng, **plain), _TERMS)
    yield shaped_case(rule, "eps = 0.5", rng, **plain).hinting(
        "With eps = 0 this passes, and each path to x passes with eps. Is eps also under the root "
        "in the standardized vector that the weight's gradient uses?"
    )
    yield shaped_case(rule, "eps = 0.5", rng, **inputs((3,))).hinting(
        "Here the weight is not all ones, nor the bias zeros. Where do they enter in forward, and "
        "so in backward? Is the standardized vector kept apart from y?"
    )
    yield shaped_case(rule, "eps = 0.5", rng, **inputs((3, 3))).hinting(
        "This is the first case with several vectors. Do the means run along the last axis and "
        "keep it, and are the gradients for weight and bias summed over the vectors?"
    )
    yield shaped_case(rule, "eps = 0.5", rng, **inputs((2, 3, 4))).hinting(
        "Here x has three axes, all of different sizes. Is D the size of the last one, and do "
        "weight and bias collect their gradients over all the others?"
    )
    with_a_zero = inputs((3,)) | {"weight": np.array([1.5, 0, -2])}
    yield shaped_case(rule, "eps = 0.5", rng, **with_a_zero).hinting(
        "Here one weight is 0, so y no longer tells what the standardized entry was. Does "
        "anything divide by the weight?"
    )
    constant = inputs((3,)) | {"x": np.full(3, 2.0)}
    yield shaped_case(rule, "eps = 0.5", rng, **constant).hinting(
        "Here the vector is constant, so its variance and its distances from the mean are all 0. "
        "Its gradient is still finite, and not 0. Does anything divide by one of those without "
        "eps, or does a mask or a special case drop the gradient?"
    )

    yield from precision_cases(unscaled, rng)
    yield Case(
        "eps = 0, x near 10000, and an incoming gradient near 100, in float32",
        partial(_large_incoming, unscaled),
        hint="A large mean passes with a small incoming gradient. Here the products of the two are "
        "near a million, and a difference of such terms loses its digits. Is x centred before it "
        "is multiplied by anything, in backward too?",
    )
    yield one_function_case(rule, inputs((2, 3)))
    yield from habit_cases(rule, inputs((2, 3)), rng)
    yield Case("what forward saves", partial(_saved, rule, inputs((2, 3))))
    yield Case(f"one vector, with D = {_WIDE}", partial(_memory, rule, inputs((_WIDE,))))
    yield no_loop_case(
        "vectors or entries",
        lambda n: rule(leaf(np.eye(n)), leaf(np.ones(n)), Tensor(np.zeros(n))).sum().backward(),
    )
    yield from one_gradient_cases(rule, inputs((2, 3)), rng)
    yield from state_cases(rule, inputs((2, 3)), with_eps(2), [*inputs((4,)).values()], rng)

    def combined() -> Iterator[Case]:
        shapes: list[Shape] = [(1,), (2,), (1, 3), (2, 1), (2, 1, 3)]
        for shape, weight, is_constant in product(shapes, (0, 1), (False, True)):
            given = inputs(shape) | {"weight": np.full(shape[-1], float(weight))}
            remark = f"x of shape {shape}, every weight {weight}"
            if is_constant:
                given["x"][(0,) * (len(shape) - 1)] = 2
                remark += ", the first vector constant"
            yield from in_every_order(rule, remark, rng, **given)

    yield sweep_of("shapes, weights and constant vectors together", combined())


LAYER_NORM = Challenge(
    "14.layer_norm",
    f"{__package__}.layer_norm_answer:FusedLayerNorm",
    _cases,
    MISTAKES,
    ALTERNATIVES,
    needs_xp=True,
    starter=_STARTER,
)
