"""The challenge of chapter 08: transposed convolution, specified only as a transpose."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from coursekit.checks.adjusting import advising
from coursekit.checks.effort import no_loop_case
from coursekit.checks.opening_cases import opening_cases
from coursekit.checks.option_cases import advised, one_gradient_cases, state_cases
from coursekit.checks.rule_sweeps import Trial, rule_sweep
from coursekit.checks.rules import Rule, draw, habit_cases, leaf, one_function_case, shaped_case
from coursekit.checks.static_checks import engine_names
from coursekit.formulas import Choices
from coursekit.model import Case, GetAnswer
from coursekit.standalone import Challenge
from minitorch.kernels.windows import Pair, Window

from . import transposed_variants
from .combinations import factors, saved_view_case, slides, special_value_cases
from .slides import NOT_CONTIGUOUS

_STARTER = '''
from minitorch import Tensor
from minitorch.autograd import Context, Function
from minitorch.kernels.windows import Pair, Window
from minitorch.ops.patches import from_columns, pad, to_columns


class ConvolveTransposed(Function):
    """The transpose of the convolution that has this weight, window and padding."""

    @staticmethod
    def forward(ctx: Context, x: Tensor, weight: Tensor, window: Window, padding: Pair) -> Tensor:
        raise NotImplementedError  # about 8 lines

    @staticmethod
    def backward(ctx: Context, grad_y: Tensor) -> tuple[Tensor, Tensor, None, None]:
        raise NotImplementedError  # about 6 lines
'''
# By the shape of x, the channels of the result, the window and the padding: what is new there.
SETTINGS = {
    ((1, 1, 1, 2), 1, Window((1, 2)), (0, 0)): (
        "One pixel passes. Here there are two, and their copies of the filter overlap. Is each in "
        "its place, and are their contributions added, neither overwritten nor averaged?"
    ),
    ((1, 1, 2, 3), 1, Window((3, 2)), (0, 0)): (
        "One row passes. Here x has 2 × 3 pixels, and the filter 3 × 2 cells. Are down and across "
        "kept apart, and positions told from cells?"
    ),
    ((1, 1, 2, 2), 1, Window((2, 3), stride=(3, 2)), (0, 0)): (
        "This is the first stride above 1, and it differs down and across. Does it reach the "
        "result's size and both gradients? The result ends at the last position's last cell."
    ),
    ((1, 1, 2, 2), 1, Window((2, 2), dilation=(3, 2)), (0, 0)): (
        "This is the first dilated window. Does the dilation reach the result's size and both "
        "gradients, with each of its numbers on its own axis?"
    ),
    ((1, 1, 3, 3), 1, Window((2, 2), (2, 2), (2, 2)), (0, 0)): (
        "Stride and dilation each pass alone, and here they meet. The stride spaces the copies of "
        "the filter, and the dilation only their cells. Is one multiplied by the other? The copies "
        "overlap, although the stride equals the window's size: does a shortcut take them for "
        "tiles?"
    ),
    ((1, 1, 2, 2), 1, Window((1, 1), stride=(2, 2)), (0, 0)): (
        "This filter has a single cell, and a stride, so the result has zeros between its pixels. "
        "Does a shortcut for that size forget the stride, or is an axis of length 1 dropped?"
    ),
    ((1, 1, 1, 1), 1, Window((2, 2), dilation=(3, 2)), (0, 0)): (
        "Here x has one pixel, and the filter is dilated, so the result has zeros between its "
        "cells. Does a shortcut for one position take the filter as it is, as a Linear layer would?"
    ),
    ((1, 1, 2, 2), 1, Window((3, 3), stride=(2, 2)), (1, 1)): (
        "This is the first case with padding. The convolution adds a border on all four sides. "
        "What does its transpose do there, and does your backward undo exactly that?"
    ),
    ((1, 1, 2, 2), 1, Window((3, 3), stride=(2, 2)), (1, 0)): (
        "Equal paddings pass. Here only the top and the bottom are padded. Does each number of "
        "padding go with both ends of its own axis, even when the other is 0?"
    ),
    ((1, 1, 2, 2), 1, Window((3, 3), stride=(2, 2)), (0, 1)): (
        "Here only the left and the right are padded. Does the padding across work by itself, "
        "when the padding down is 0?"
    ),
    ((1, 1, 2, 2), 1, Window((3, 3)), (1, 1)): (
        "Padding passes with a stride of 2. Here the stride is 1, and the same border has to go, "
        "which leaves y smaller than the filter. Does a shortcut for that stride forget the "
        "padding? Does a size take the padding from the stride, or assume that the filter fits y?"
    ),
    ((1, 1, 3, 3), 1, Window((3, 3), stride=(2, 2)), (2, 2)): (
        "A padding of 1 passes, and this one is 2. Is that many pixels cut from each end, and put "
        "back in backward? Is the padding assumed to be 1, or half the window?"
    ),
    ((1, 1, 3, 3), 1, Window((2, 2), stride=(2, 2)), (2, 2)): (
        "Here the padding is as large as the window, so some positions lie wholly in the border. "
        "All of it is still cut off, and those pixels of x get a gradient of 0. Is the padding "
        "capped, or does a size or an index that you compute from it become negative?"
    ),
    ((1, 2, 1, 2), 3, Window((1, 2)), (0, 0)): (
        "One channel passes. Here x has two, and the result three. Which axis of the weight goes "
        "with each of them, and which one is summed over?"
    ),
    ((2, 1, 1, 2), 1, Window((1, 2)), (0, 0)): (
        "One sample passes, and this is the first batch. Do the samples stay apart, while the "
        "weight's gradient is their sum, and not their mean?"
    ),
    ((2, 2, 1, 2), 2, Window((1, 2)), (0, 0)): (
        "Here there are two samples, two filters and two channels, so mixing up those axes raises "
        "no error. Are they in the right order at every step? A reshape cannot swap them."
    ),
    ((2, 3, 3, 4), 2, Window((3, 2), stride=(2, 3), dilation=(2, 1)), (2, 1)): (
        "Each option passes alone. Here stride, dilation and padding meet, and differ down and "
        "across. Is one of those numbers used in another's place, or multiplied by another?"
    ),
}


def _cases(rng: Generator, answer: GetAnswer) -> Iterator[Case]:
    def rule_for(window: Window, padding: Pair) -> Rule:
        return lambda x, weight: answer().apply(x, weight, window, padding)

    advice = (
        "x has one pixel here. Put a u with a single 1 into the equation, to find a pixel of y."
    )
    steps = {
        "the gradient for x": "Forward is right. The one pixel scales the whole filter, so it "
        "collects from every pixel of y. Does each incoming gradient meet its own weight, with no "
        "flip, and are the products added, not averaged?",
        "the gradient for weight": "The gradient for x is right. Each weight reaches one pixel of "
        "y, times the pixel of x. Does it get that pixel's incoming gradient, with no flip, times "
        "the same factor?",
    }
    window, x, weight = Window((1, 2)), draw(rng, (1, 1, 1, 1)), draw(rng, (1, 1, 1, 2))
    remark = f"{window}, padding = (0, 0)"
    first, negative = opening_cases(rule_for(window, (0, 0)), remark, rng, x=x, weight=weight)
    yield advising(advised(first, advice), steps)
    yield negative
    for (shape, channels, window, padding), hint in SETTINGS.items():
        x, weight = draw(rng, shape), draw(rng, (shape[1], channels, *window.size))
        remark = f"{window}, padding = {padding}"
        case = shaped_case(rule_for(window, padding), remark, rng, x=x, weight=weight)
        yield case.hinting(hint)
    yield from special_value_cases(rule_for(Window((1, 2)), (0, 0)), rng)
    rule = rule_for(Window((2, 2), stride=(1, 2)), (0, 1))
    inputs = {"x": draw(rng, (1, 1, 2, 2)), "weight": draw(rng, (1, 1, 2, 2))}
    x, weight = draw(rng, (2, 3, 2, 2)).T, draw(rng, (2, 2, 3, 2)).T
    yield shaped_case(rule, "a batch", rng, x=x.copy(), weight=weight.copy()).hinting(
        "Here the stride and the padding are both across alone, in a batch with several channels. "
        "Each axis needs its own stride and padding, in every sample and channel. Does a shortcut "
        "look at only one number of a pair, or compare two tuples? Does cropping or padding mix "
        "the images?"
    )
    yield shaped_case(rule, "transposed views", rng, x=x, weight=weight).hinting(NOT_CONTIGUOUS)
    yield from one_gradient_cases(rule, inputs, rng)
    yield one_function_case(rule, inputs)
    yield from habit_cases(rule, inputs, rng)
    yield from state_cases(rule, inputs, rule_for(Window((2, 2)), (0, 0)), [x, weight], rng)
    yield saved_view_case(rule, inputs, rng)
    yield no_loop_case(
        "samples and pixels",
        lambda n: rule(leaf(np.ones((n, 1, n, n))), leaf(inputs["weight"])).sum().backward(),
    )
    choices, trials = Choices("08.transposed", 0), []
    for images, window in slides(24):
        positions, filters = window.positions(images), choices.pick([1, 2, 3])
        axes = zip(positions, window.stride, window.span, window.size, strict=True)
        top, left = (  # at least one pixel has to be left
            choices.pick(range(1 + min(size, ((count - 1) * stride + span - 1) // 2)))
            for count, stride, span, size in axes
        )
        of_x, of_weight = (images[0], filters, *positions), (filters, images[1], *window.size)
        given, special = factors(rng, choices, x=of_x, weight=of_weight)
        remark = f"{window}, padding = {top, left}{special}"
        trials.append(Trial(rule_for(window, (top, left)), given, remark))
    yield rule_sweep("windows, paddings, shapes, layouts and values", trials, rng)


TRANSPOSED = Challenge(
    "08.transposed",
    f"{__package__}.transposed_answer:ConvolveTransposed",
    _cases,
    transposed_variants.MISTAKES,
    transposed_variants.ALTERNATIVES,
    needs_xp=True,
    starter=_STARTER,
    forbidden=[
        ".backward",
        *engine_names("conv_transpose*", "ConvTranspose*", "ConvolveTransposed"),
    ],
)
