"""The challenge 05.cumsum: running sums along an axis, as one Function."""

from collections.abc import Iterator
from typing import Literal

import numpy as np
from numpy.random import Generator

from coursekit.chapters.ch04_broadcasting.rule_cases import by_halves, reuse_case
from coursekit.checks.rules import Rule, draw, habit_cases, leaf, one_function_case, rule_case
from coursekit.model import Case, GetAnswer, Mistake, Observation, Probe, Variant, edits_of
from coursekit.standalone import Challenge
from minitorch.devices import Array, Shape

from .sweeps import axis_sweep

_STARTER = '''
from minitorch import Tensor, stack
from minitorch.autograd import Context, Function


class RunningSum(Function):
    """Along the axis, each element of y is the sum of x up to and including that position."""

    @staticmethod
    def forward(ctx: Context, x: Tensor, axis: int) -> Tensor:
        raise NotImplementedError  # about 7 lines

    @staticmethod
    def backward(ctx: Context, grad_y: Tensor) -> tuple[Tensor, None]:
        raise NotImplementedError  # about 8 lines
'''
_FORWARD = (
    "Forward is wrong already. The first output is the first element, and the second is the sum of "
    "both. Does yours start from the front, and include each element in its own sum?"
)
_BACKWARD = (
    "Forward is right. The first element feeds both outputs, and the last only its own, each with "
    "slope 1. Which incoming gradients does each collect in your backward? The values of x play no "
    "part."
)
_MUCH_LONGER = (
    "This axis is much longer than those that pass, and each sum still has to reach back to the "
    "first element. Is there a fixed limit? If you work in blocks, or double a step, does each "
    "block get the total of all before it, and are there enough rounds?"
)
_TRANSPOSED = (
    "Here x and the incoming gradient are not contiguous, and contiguous ones pass. A reshape of "
    "such an array is a copy, so a write into it is lost. Does anything go by the order in memory?"
)
_OWN_MEMORY = (
    "Over one element, the running sum equals x. It still needs memory of its own, or a change to "
    "it would change x. Does a shortcut hand back x, or a view of it?"
)
_LONGER = (
    "This axis is longer than those that pass. Each running total, in either direction, has to "
    "take in every earlier term exactly once. Does yours stop short, or add up terms that are "
    "totals already? If you double a step, or add in pairs, are there enough rounds for this "
    "length?"
)
_SINGLE = (
    "Here an axis has size 1. It stays in the result, and a running sum over one element is that "
    "element."
)
_OTHER_AXIS = (
    "Here x has two axes. Taking it apart, reversing and putting together all happen along the "
    "given axis alone, even if that is 0."
)
_THREE_AXES = (
    "Here x has three axes, and with two it passes. The sums run along the given axis alone, and "
    "every axis keeps its place. Does an index, a product or a transpose assume a matrix? If you "
    "move the given axis, does the way back undo exactly that move?"
)
_ZEROS = (
    "Here some elements and some sums are 0. They are values like any other, and the gradient does "
    "not depend on x at all."
)
_EMPTY = (
    "Here another axis has size 0. The shapes follow the usual rule, and a -1 in a reshape cannot "
    "be worked out from a count of 0."
)


def _cases(rng: Generator, answer: GetAnswer) -> Iterator[Case]:
    def along(axis: int) -> Rule:
        return lambda x: answer().apply(x, axis)

    samples: list[tuple[Shape, int, str]] = [
        ((3,), 0, _LONGER),
        ((11,), 0, _LONGER),
        ((1,), 0, _SINGLE),
        ((2, 2), 1, _OTHER_AXIS),
        ((3, 2), 0, _OTHER_AXIS),
        ((2, 3), 1, _OTHER_AXIS),
        ((2, 1), 1, _SINGLE),
        ((1, 3), 1, _SINGLE),
        ((2, 5, 3), 1, _THREE_AXES),
        ((2, 3, 4), 2, _THREE_AXES),
        ((3, 2, 2), 0, _THREE_AXES),
        ((0, 3), 1, _EMPTY),
    ]

    def case(x: Array, axis: int, order: Literal["C", "F"] = "C") -> Case:
        remark = f"{'transposed arrays, ' * (order == 'F')}axis = {axis}, "
        x, incoming = (np.array(each, order=order) for each in (x, draw(rng, x.shape)))
        return rule_case(along(axis), {"x": x}, incoming, remark)

    def own_memory() -> Probe:
        x = leaf([1.5])
        yield Observation("it shares memory with x", np.shares_memory(along(0)(x).array, x.array))

    def long_forward() -> Probe:
        yield Observation("the result of forward", along(0)(leaf(np.ones(70), False)))

    yield by_halves(case(draw(rng, (2,)), 0), _FORWARD, x=_BACKWARD)
    for shape, axis, hint in samples:
        yield case(draw(rng, shape), axis).hinting(hint)
    yield case(draw(rng, (2, 3)), 1, "F").hinting(_TRANSPOSED)
    yield case(np.array([0.0, 2.0, -2.0, 0.0]), 0).hinting(_ZEROS)
    yield Case("axis = 0, x = [1.5]", own_memory, hint=_OWN_MEMORY)
    yield Case("axis = 0, x is 70 ones", long_forward, hint=_MUCH_LONGER)
    yield reuse_case(along(1), draw(rng, (2, 2)), lambda: along(0)(leaf([1.0])), rng)
    inputs = {"x": draw(rng, (2, 3))}
    yield one_function_case(along(1), inputs)
    yield from habit_cases(along(1), inputs, rng)
    yield axis_sweep(along, rng)


_BY_A_LOOP = """
from minitorch import Tensor, stack
from minitorch.autograd import Function

def totals(slices):
    result, total = [], 0
    for each in slices:
        total = total + each
        result.append(total)
    return result

class RunningSum(Function):
    @staticmethod
    def forward(ctx, x, axis):
        ctx.axis = axis
        return stack(totals(x.unbind(axis)), axis)

    @staticmethod
    def backward(ctx, grad_y):
        slices = grad_y.unbind(ctx.axis)
        return stack(totals(slices[::-1])[::-1], ctx.axis), None
"""
_BY_A_MATRIX = """
import minitorch
from minitorch.autograd import Function

def triangle(x, axis):
    return minitorch.ones(x.shape[axis], x.shape[axis], dtype=x.dtype, device=x.device).triu()

class RunningSum(Function):
    @staticmethod
    def forward(ctx, x, axis):
        ctx.axis = axis
        return (x.transpose(axis, -1) @ triangle(x, axis)).transpose(axis, -1)

    @staticmethod
    def backward(ctx, grad_y):
        product = grad_y.transpose(ctx.axis, -1) @ triangle(grad_y, ctx.axis).T
        return product.transpose(ctx.axis, -1), None
"""
_BY_DOUBLING = """
from minitorch import Tensor
from minitorch.autograd import Function

class RunningSum(Function):
    @staticmethod
    def forward(ctx, x, axis):
        ctx.axis = axis
        y, reach = x.array.swapaxes(0, axis).copy(), 1
        while reach < len(y):
            y[reach:] = y[reach:] + y[:-reach]
            reach *= 2
        return Tensor(y.swapaxes(0, axis))

    @staticmethod
    def backward(ctx, grad_y):
        earlier = RunningSum.apply(grad_y, ctx.axis) - grad_y
        return grad_y.sum(ctx.axis, keepdim=True) - earlier, None
"""
_MISTAKES = edits_of(
    _BY_A_LOOP,
    Mistake(
        "runs the same way in backward",
        {"totals(slices[::-1])[::-1]": "totals(slices)"},
        hint="Your backward is your forward again. Draw the wires: which outputs does the first "
        "element feed, and which the last?",
    ),
    Mistake(
        "leaves the gradient reversed",
        {"totals(slices[::-1])[::-1]": "totals(slices[::-1])"},
        hint="The gradient has the right numbers, in reverse order. Which element feeds the most "
        "outputs?",
    ),
    Mistake(
        "leaves each element out of its own sum",
        {"result.append(total)": "result.append(total - each)"},
        hint="Each of your sums stops one element early. What should the first output be?",
    ),
    Mistake(
        "adds in place",
        {"total = total + each": "total += each"},
        hint="All your totals have come out the same. How many different tensors does your list "
        "hold, after a `+=`?",
    ),
    Mistake(
        "adds into the first slice",
        {
            "result, total = [], 0\n    for each in slices:\n        total = total + each": (
                "result, total = [slices[0]], slices[0]\n    for each in slices[1:]:\n"
                "        total += each"
            )
        },
        hint="All your totals have come out the same, and the input has changed. A slice is a "
        "view, and `+=` makes no new tensor.",
    ),
    Mistake(
        "works on raw arrays in backward",
        {"grad_y.unbind": "Tensor(grad_y.array).unbind"},
        hint="The gradient is right, but it has no history, so it cannot be differentiated again. "
        "A helper that forward and backward share has to use tensor operations.",
    ),
    Mistake(
        "leaves each output out of its own gradient",
        {"ctx.axis), None": "ctx.axis) - grad_y, None"},
        hint="Each gradient lacks one term, that of the output at its own position. Does an "
        "element feed its own running sum?",
    ),
)

CUMSUM = Challenge(
    "05.cumsum",
    f"{__name__}_answer:RunningSum",
    _cases,
    _MISTAKES,
    [
        Variant("starts from a plain 0", source=_BY_A_LOOP),
        Variant("multiplies by a triangle of ones", source=_BY_A_MATRIX),
        Variant("doubles its reach, and calls itself in backward", source=_BY_DOUBLING),
    ],
    needs_xp=True,
    starter=_STARTER,
    forbidden=[
        *(".cumsum", ".nancumsum", ".cumulative_sum", ".accumulate", ".Cumsum"),
        *("minitorch.ops.reductions.cumsum", "minitorch.ops.reductions.Cumsum"),
        "itertools.accumulate",
    ],
)
