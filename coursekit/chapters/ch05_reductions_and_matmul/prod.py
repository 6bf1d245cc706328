"""The challenge 05.prod: a product whose first and second derivatives are right at zeros."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from coursekit.chapters.ch04_broadcasting.rule_cases import by_halves, reuse_case
from coursekit.checks.rules import Rule, draw, habit_cases, leaf, one_function_case, shaped_case
from coursekit.model import Case, GetAnswer, Mistake, Observation, Probe, Variant, edits_of
from coursekit.standalone import Challenge
from minitorch.devices import Array

from .sweeps import axis_sweep

_STARTER = '''
from minitorch import Tensor, ones_like, stack
from minitorch.autograd import Context, Function


class Product(Function):
    """y is the product of x along the axis, which is dropped."""

    @staticmethod
    def forward(ctx: Context, x: Tensor, axis: int) -> Tensor:
        raise NotImplementedError  # about 3 lines

    @staticmethod
    def backward(ctx: Context, grad_y: Tensor) -> tuple[Tensor, None]:
        raise NotImplementedError  # about 12 lines
'''
_FORWARD = (
    "Forward is wrong already. It multiplies the elements along the axis, and drops that axis."
)
_BACKWARD = (
    "Forward is right. With two elements, each one's slope is the other element. Does a slope of "
    "yours take in its own element, or land in the other's place? And is it multiplied by the "
    "incoming gradient, just once?"
)
_STILL_LONGER = (
    "This line is longer than those that pass. Each slope has to take in every other element "
    "exactly once. Does a running product stop short, repeat a factor, or land in the wrong "
    "position? If you multiply in pairs, or double a step, is an element left over, or a round "
    "missing?"
)
_FEW_DIGITS = (
    "Here the running product is so tiny that it keeps only a few digits, though it is not 0. A "
    "division cannot bring the others back. Can you get each slope by multiplying its own factors "
    "alone?"
)
_SECOND_AT_EXTREMES = (
    "The gradient is right for these tiny and huge elements, but its derivative is not. "
    "Differentiating a division leaves two huge terms that ought to cancel, and rounding spoils "
    "that. Can you get each slope by multiplying alone?"
)
_LONGER = (
    "Here there are three elements, and two pass. Each slope takes in all the other elements, on "
    "both sides, with their signs."
)
_NEGATIVE = (
    "Here the elements are negative, and the product and each slope get their signs from their own "
    "factors. Does a logarithm, an absolute value or a clamp lose a sign? Or does a test for zeros "
    "catch negative numbers too?"
)
_EQUAL = (
    "Here two elements are equal. A slope leaves out one position, and not every element with that "
    "value."
)
_ONE_ZERO = (
    "This is the first x with a zero. The slope for that element is an ordinary number, which no "
    "division of the product can recover. Every other slope has that zero as a factor, and has to "
    "be exactly 0."
)
_TWO_ZEROS = (
    "Here there are two zeros, and one passes. Whichever element you nudge, is there still a zero "
    "among the others?"
)
_SINGLE = (
    "Here an axis has size 1. The product of no other elements is 1, and only the given axis is "
    "dropped."
)
_OTHER_AXIS = (
    "Here x has two axes. Each line along the given axis has its own product, and its own incoming "
    "gradient, which lacks that axis."
)
_ZEROS_OF_EACH = (
    "Here the lines have different numbers of zeros. What holds for one line must not decide "
    "anything for another."
)
_THREE_AXES = (
    "Here x has three axes. Each line along the given axis has its own product and incoming "
    "gradient, and the other axes keep their order. Does an index, a transpose or a reshape assume "
    "a matrix? If you move the given axis, does the way back undo exactly that move?"
)
_EXTREME = (
    "Here a tiny or zero element meets a huge one. Is there a threshold, an epsilon or a clamp? Or "
    "does a factor pass through a sum or a difference, as in a blend with 1? Adding numbers of "
    "such different sizes rounds the smaller away."
)
_OUT_OF_RANGE = (
    "Here no element is 0, but the whole product underflows or overflows, though each slope's own "
    "factors do not. Is an element ever put in and taken out again, by a division or a "
    "subtraction? That cannot be undone at these sizes."
)
_SECOND_AT_ZERO = (
    "The gradient is right at these zeros, but its derivative is not. A slope of 0 may still "
    "change when a zero in x moves, and a constant or a mask hides that from the engine. Is there "
    "one formula that needs no test for zeros?"
)


def _cases(rng: Generator, answer: GetAnswer) -> Iterator[Case]:
    def along(axis: int) -> Rule:
        return lambda x: answer().apply(x, axis)

    def zeros_at(pattern: object) -> Array:
        mask = np.array(pattern)
        return np.where(mask, draw(rng, mask.shape), 0.0)

    rows = [[1, 1, 1, 1], [1, 1, 0, 1], [0, 1, 1, 0], [0, 0, 0, 1]]
    p, q, r = np.abs(draw(rng, (3,))) + np.array([0, 2, 4])
    samples: list[tuple[Array, int, str]] = [
        (np.array([p, q]), 0, ""),
        (np.array([q, r, p]), 0, _LONGER),
        (np.array([q, r, p, p + 6, q + 6]), 0, _STILL_LONGER),
        (np.linspace(p, p + 1, 11), 0, _STILL_LONGER),
        (np.array([-p, -q, -r]), 0, _NEGATIVE),
        (np.array([q, p, q]), 0, _EQUAL),
        (zeros_at([1, 0, 1]), 0, _ONE_ZERO),
        (zeros_at([0, 1, 0]), 0, _TWO_ZEROS),
        (zeros_at([1]), 0, _SINGLE),
        (zeros_at([0]), 0, _SINGLE),
        (draw(rng, (2, 2)), 1, _OTHER_AXIS),
        (draw(rng, (2, 3)).T, 0, _OTHER_AXIS),
        (draw(rng, (1, 3)), 1, _SINGLE),
        (draw(rng, (2, 1)), 1, _SINGLE),
        (zeros_at(rows), 1, _ZEROS_OF_EACH),
        (zeros_at(rows), 0, _ZEROS_OF_EACH),
        (draw(rng, (2, 3, 4)), 2, _THREE_AXES),
        (zeros_at(rng.random((2, 5, 3)) > 0.2), 1, _THREE_AXES),
        (np.array([p * 1e-100, q, r * 1e100]), 0, _EXTREME),
        (np.array([0.0, q, r * 1e100]), 0, _EXTREME),
        (np.array([p * 1e-200, q * 1e-200, r * 1e200]), 0, _OUT_OF_RANGE),
        (np.array([p * 1e200, q * 1e200]), 0, _OUT_OF_RANGE),
        (np.array([p * 1e-161, q * 1e-161, r * 1e161]), 0, _FEW_DIGITS),
    ]
    for x, axis, hint in samples:
        with np.errstate(over="ignore"):
            case = shaped_case(along(axis), f"axis = {axis}", rng, x=x)
        yield case.hinting(hint) if hint else by_halves(case, _FORWARD, x=_BACKWARD)
    yield reuse_case(along(1), draw(rng, (2, 2)), lambda: along(0)(leaf([1.0])), rng)
    inputs = {"x": draw(rng, (2, 3))}
    yield one_function_case(along(1), inputs)

    def own_node() -> Probe:
        node = along(1)(leaf(inputs["x"])).grad_fn
        advice = "Write forward and backward yourself, and leave the class's `apply` as it is."
        is_own = getattr(node, "function_class", None) is answer()
        yield Observation("it runs your own backward", is_own, advice)

    yield Case("the result's node", own_node)
    yield from habit_cases(along(1), inputs, rng)
    for pattern in ([1, 0, 1], [0, 1, 0]):
        *_, second_order = habit_cases(along(0), {"x": zeros_at(pattern)}, rng)
        yield second_order.hinting(_SECOND_AT_ZERO)
    *_, second_order = habit_cases(along(0), {"x": np.array([p * 1e-100, q, r * 1e100])}, rng)
    yield second_order.hinting(_SECOND_AT_EXTREMES)
    yield axis_sweep(along, rng)


_BY_A_MASK = """
from minitorch import Tensor, arange, stack, where
from minitorch.autograd import Function

def others(x, axis):
    shape = [-1 if each == axis else 1 for each in range(x.ndim)]
    positions = arange(x.shape[axis], device=x.device).reshape(shape)
    without = [where(positions == i, 1.0, x) for i in range(x.shape[axis])]
    return stack([Product.apply(each, axis) for each in without], axis)

class Product(Function):
    @staticmethod
    def forward(ctx, x, axis):
        ctx.save_for_backward(x)
        ctx.axis = axis
        return Tensor(x.array.prod(axis))

    @staticmethod
    def backward(ctx, grad_y):
        (x,), axis = ctx.saved_tensors, ctx.axis
        return grad_y.unsqueeze(axis) * others(x, axis), None
"""
_BY_TWO_LOOPS = """
from minitorch import stack
from minitorch.autograd import Function

class Product(Function):
    @staticmethod
    def forward(ctx, x, axis):
        ctx.save_for_backward(x)
        ctx.axis = axis
        y = 1
        for each in x.unbind(axis):
            y = y * each
        return y

    @staticmethod
    def backward(ctx, grad_y):
        slices, gradients = ctx.saved_tensors[0].unbind(ctx.axis), []
        for i in range(len(slices)):
            gradient = grad_y
            for each in slices[:i] + slices[i + 1 :]:
                gradient = gradient * each
            gradients.append(gradient)
        return stack(gradients, ctx.axis), None
"""
_DIVIDING = """
from minitorch import Tensor, where
from minitorch.autograd import Function

class Product(Function):
    @staticmethod
    def forward(ctx, x, axis):
        ctx.save_for_backward(x)
        ctx.axis = axis
        return Tensor(x.array.prod(axis))

    @staticmethod
    def backward(ctx, grad_y):
        (x,), axis = ctx.saved_tensors, ctx.axis
        is_zero = x == 0
        safe = where(is_zero, 1.0, x)
        y = Product.apply(x, axis).unsqueeze(axis)
        of_nonzeros = Product.apply(safe, axis).unsqueeze(axis)
        other_zeros = is_zero.sum(axis, keepdim=True) - is_zero.long()
        return grad_y.unsqueeze(axis) * (SLOPE), None
"""
_MISTAKES = edits_of(
    _DIVIDING,
    Mistake(
        "divides the product by each element",
        {"SLOPE": "y / x"},
        hint="Dividing the product by an element gives 0 / 0 where that element is 0, yet the "
        "slope there is an ordinary number. What is it for [2, 0, 3], and what was the division "
        "meant to leave?",
    ),
    Mistake(
        "gives a zero no gradient",
        {"SLOPE": "y / safe"},
        hint="There is no NaN, but the zero has lost its gradient. Nudge the 0 in [2, 0, 3]: the "
        "product does move. Once the product is 0, no division can recover the other factors.",
    ),
    Mistake(
        "treats a second zero like the first",
        {"SLOPE": "where(is_zero, of_nonzeros, y / safe)"},
        hint="A zero gets a gradient even when there is a second zero. Nudge either zero of [0, "
        "5, 0]. Does the product move?",
    ),
    Mistake(
        "counts the zeros",
        {"SLOPE": "where(other_zeros == 0, of_nonzeros / safe, 0.0)"},
        hint="Every gradient is right, but where you put in a constant 0, the engine cannot see "
        "that it would change if the zero in x moved. Look for one formula that holds with zeros "
        "and without, and so needs no test for them.",
    ),
)
_MISTAKES += edits_of(
    _BY_A_MASK,
    Mistake(
        "does not put the axis back",
        {"grad_y.unsqueeze(axis)": "grad_y"},
        hint="The incoming gradient lacks the axis that forward dropped, so it is broadcast along "
        "the wrong one. Sum had the same trap.",
    ),
)
_MISTAKES += edits_of(
    _BY_TWO_LOOPS,
    Mistake(
        "multiplies in place",
        {"gradient = gradient * each": "gradient *= each"},
        hint="All your gradients have come out the same. How many different tensors does your "
        "list hold, after a `*=`?",
    ),
)

PROD = Challenge(
    "05.prod",
    f"{__name__}_answer:Product",
    _cases,
    _MISTAKES,
    [
        Variant("puts a 1 in each position in turn", source=_BY_A_MASK),
        Variant("multiplies the others afresh for each element", source=_BY_TWO_LOOPS),
    ],
    needs_xp=True,
    starter=_STARTER,
    # An array's own .prod is allowed, so the attribute cannot be ruled out.
    forbidden=["minitorch.prod", "minitorch.*.prod", "minitorch.*.Prod", ".Prod"],
)
