"""The challenge of chapter 09: the Tversky loss as one Function, with both masks' gradients."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.random import Generator

from coursekit.checks.adjusting import advising, in_parts
from coursekit.checks.effort import no_loop_case
from coursekit.checks.opening_cases import opening_cases
from coursekit.checks.option_cases import advised, one_gradient_cases, state_cases
from coursekit.checks.rule_sweeps import Trial, rule_sweep
from coursekit.checks.rules import Rule, habit_cases, leaf, one_function_case, shaped_case
from coursekit.formulas import Choices
from coursekit.model import Case, GetAnswer, Mistake, Variant, edits_of
from coursekit.standalone import Challenge
from minitorch.devices import Array

from .cases import (
    LAST_DIGITS,
    NOT_SQUARE,
    ONE_COLUMN,
    PERFECT,
    PRECISE,
    ROWS,
    SAVED_VIEW,
    TINY,
    TINY_FLOAT32,
    TINY_G,
    TINY_P,
    TINY_ROW,
    TRANSPOSED,
)
from .combinations import chances, mask_pairs

_STARTER = '''
from minitorch import Tensor
from minitorch.autograd import Context, Function


class TverskyLoss(Function):
    """One minus the Tversky index, for each row."""

    @staticmethod
    def forward(
        ctx: Context, p: Tensor, g: Tensor, alpha: float, beta: float, smooth: float
    ) -> Tensor:
        raise NotImplementedError  # about 7 lines

    @staticmethod
    def backward(ctx: Context, grad_loss: Tensor) -> tuple[Tensor, Tensor, None, None, None]:
        raise NotImplementedError  # about 11 lines
'''

# The true mask of the first case is [1, 0], so each pixel of p moves other counts.
_BY_PIXEL = {
    "at the pixel where g is 0": (
        (0, 1),
        "The loss is right. This pixel moves only FP, and so only the denominator. Is the "
        "quotient rule's term for it the numerator over the denominator squared, times FP's "
        "weight and the incoming gradient?",
    ),
    "at the pixel where g is 1": (
        (0, 0),
        "The pixel where g is 0 is right. This one raises TP, which stands in both the numerator "
        "and the denominator, and lowers FN. Are all three slopes there, each with its sign and "
        "its weight, in the same fraction that forward computed?",
    ),
}
_FOR_G = {
    "the gradient for g": "The gradient for p is right. That for g needs the same numerator and "
    "denominator as forward: if you swap the masks, do alpha and beta swap everywhere too? Only "
    "the slopes differ. Does every pixel of g raise TP and FN, and lower FP, each by the right "
    "amount?"
}


def _cases(rng: Generator, answer: GetAnswer) -> Iterator[Case]:
    def loss(alpha: float, beta: float, smooth: float) -> Rule:
        return lambda p, g: answer().apply(p, g, alpha, beta, smooth)

    def case(p: Array, g: Array, options: tuple[float, float, float], hint: str = "") -> Case:
        remark = "alpha = {}, beta = {}, smooth = {}".format(*options)
        return shaped_case(loss(*options), remark, rng, p=p, g=g).hinting(hint)

    soft = partial(chances, rng)
    hard, empty, usual = np.array([[1.0, 0]]), np.zeros((1, 2)), (0.2, 1.5, 0.5)
    uneven = np.array([[0.25, 0.75], [0.6, 0.3]])  # equal pixels would cancel against a tiny p
    is_zero = "Here {0} is 0, which is a value like any other. Is it replaced, or divided by?"
    is_empty = (
        "Here only {} is empty. The usual formula holds for the loss and for both gradients. Is "
        "such a row skipped or given a fixed loss, or does anything divide by that mask's area?"
    )
    remark = "alpha = 0.3, beta = 0.7, smooth = 0"
    first, negative = opening_cases(loss(0.3, 0.7, 0), remark, rng, p=soft((1, 2)), g=hard)
    ordinary = [
        in_parts(advising(first, _FOR_G), "the gradient for p", _BY_PIXEL),
        negative,
        case(
            soft((1, 2)),
            hard,
            (0.3, 0.7, 2),
            "It passes while smooth is 0. Does smooth enter the numerator and the denominator "
            "once each, in forward and in backward?",
        ),
        case(
            soft((1, 2)),
            hard,
            usual,
            "Weights that add up to 1 pass. These do not, and each has to be used as it is given. "
            "Is one computed from the other, are they normalized or clamped, or is a term dropped "
            "that cancels only when they add up to 1?",
        ),
        case(
            soft((1, 2)),
            soft((1, 2)),
            usual,
            "Here both masks are soft, for the first time. Does a minimum, or the excess of one "
            "mask over the other, stand in for a product? That works only if one mask is hard. Or "
            "is g rounded, used as a condition, or taken for g²?",
        ),
        case(soft((2, 2)), soft((2, 2)), usual, ROWS),
        case(soft((3, 4)), soft((3, 4)), usual, NOT_SQUARE),
        case(soft((4, 3)).T, soft((3, 4)), usual, TRANSPOSED),
        case(soft((2, 1)), soft((2, 1)), usual, ONE_COLUMN),
        case(soft((1, 2)), soft((1, 2)), (0, 1.2, 0.5), is_zero.format("alpha")),
        case(soft((1, 2)), soft((1, 2)), (1.2, 0, 0.5), is_zero.format("beta")),
        case(
            soft((1, 2)),
            uneven[:1],
            (0.5, 0.5, 2),
            "Unequal weights pass, and here both are ½. Does a shortcut take this for Dice, whose "
            "smoothing counts half as much, or give both masks the same gradient?",
        ),
        case(soft((1, 2)), empty, usual, is_empty.format("g")),
        case(empty, soft((1, 2)), usual, is_empty.format("p")),
        case(
            empty,
            empty,
            usual,
            "Here both masks are empty. The smoothed formula gives the loss and its gradients, "
            "with no special case. Does anything branch on a count of 0, or divide by one?",
        ),
        case(
            1 - hard,
            hard,
            (0.3, 0.7, 0),
            "Here the masks are exactly 0 or 1 and do not meet, so the numerator is 0, but the "
            "gradients are not. Does anything divide by the numerator or a pixel, or clamp one?",
        ),
        case(hard, hard, usual, PERFECT),
        # The index stays far from 0 in these, so that a backward may recover it as 1 − loss.
        case(TINY_P, uneven[:1], (0.3, 0, 0), TINY),
        case(
            TINY_P,
            TINY_G,
            (0.3, 0.7, 1e-10),
            "Here smooth is tiny, and so are both masks, so its exact value matters. Is it "
            "rounded, raised to a minimum, or taken for 0?",
        ),
        case(np.vstack([TINY_P, soft((1, 2))]), uneven, (0.3, 0, 0), TINY_ROW),
    ]
    advice = "Work out TP, FP and FN for this row by hand. The result has one loss for each row."
    for each in ordinary:
        yield advised(each, f"{advice} {LAST_DIGITS}")
    yield case(soft((2, 3)), soft((2, 3)), (0.3, 0.6, 0.1), PRECISE)
    rule, inputs = loss(*usual), {"p": soft((2, 3)), "g": soft((2, 3))}
    yield from one_gradient_cases(rule, inputs, rng)
    yield one_function_case(rule, inputs)
    yield from habit_cases(rule, inputs, rng)
    *_, at_edges = habit_cases(rule, {"p": np.array([[0.5, 0]]), "g": hard}, rng)
    described = "differentiating the gradient, for p = [[0.5, 0]] and g = [[1, 0]]"
    yield replace(at_edges, description=described).hinting(
        "Here some pixels are exactly 0 or 1, and the gradient is differentiated again. Does a "
        "count pass through abs, relu, a clamp or a condition? That keeps its value, and loses "
        "its slope there."
    )
    yield from state_cases(rule, inputs, loss(0.7, 0.1, 2), [soft((2, 3)), soft((2, 3))], rng)
    yield Trial(rule, inputs, "", "transposed").case(rng, SAVED_VIEW)
    yield no_loop_case(
        "rows or pixels", lambda n: rule(leaf(np.eye(n)), leaf(np.eye(n))).sum().backward()
    )
    small = {"p": 10 * TINY_P, "g": np.array([[0.8, 0.3]])}
    remark = "p near 1e-9, alpha = 0.3, beta = 0, smooth = 0"
    trial = Trial(loss(0.3, 0, 0), small, remark, dtype="float32", order=1)
    yield trial.case(rng, TINY_FLOAT32)
    choices, trials = Choices("09.tversky", 0), []
    for p, g, words in mask_pairs(rng, choices):
        alpha, beta = choices.pick(
            [(0, 0), (0, 1), (1, 0), (0.5, 0.5), (1, 1), (0.3, 0.7), (2, 0.4)]
        )
        smooth = choices.pick([0.5, 1] if "empty" in words else [0, 0, 1])
        remark = f"{words}, alpha = {alpha}, beta = {beta}, smooth = {smooth}"
        trials.append(Trial(loss(alpha, beta, smooth), {"p": p, "g": g}, remark))
    trials.append(Trial(lambda p: rule(p, p), {"p": soft((2, 3))}, "p and g are one tensor"))
    yield rule_sweep("masks, shapes, layouts and weights", trials, rng)


_BY_AREAS = """
from minitorch.autograd import Function

class TverskyLoss(Function):
    @staticmethod
    def forward(ctx, p, g, alpha, beta, smooth):
        ctx.save_for_backward(p, g)
        ctx.a, ctx.b, ctx.s = alpha, beta, smooth
        tp = (p * g).sum(1)
        return 1 - (tp + smooth) / (tp + alpha * (p.sum(1) - tp) + beta * (g.sum(1) - tp) + smooth)

    @staticmethod
    def backward(ctx, grad_loss):
        p, g = ctx.saved_tensors
        a, b, s = ctx.a, ctx.b, ctx.s
        shared, rest = (p * g).sum(1, True), 1 - a - b
        top = shared + s
        bottom = rest * shared + a * p.sum(1, True) + b * g.sum(1, True) + s
        slope_p = (top * (rest * g + a) - g * bottom) / bottom**2
        slope_g = (top * (rest * p + b) - p * bottom) / bottom**2
        column = grad_loss[:, None]
        return column * slope_p, column * slope_g, None, None, None
"""

_MISTAKES = edits_of(
    _BY_AREAS,
    Mistake(
        "swaps alpha and beta",
        {"ctx.save_for_backward(p, g)": "ctx.save_for_backward(p, g); alpha, beta = beta, alpha"},
        hint="You swapped the two kinds of error. A false positive is predicted, and not true. "
        "Which weight goes with it?",
    ),
    Mistake(
        "differentiates the index",
        {"grad_loss[:, None]": "-grad_loss[:, None]"},
        hint="Forward returns the loss, and backward has the slope of the index. What does the "
        "loss do when the index rises?",
    ),
    Mistake(
        "takes the false negatives for a constant",
        {"(rest * g + a)": "((1 - a) * g + a)"},
        hint="A term of the denominator's slope is missing. When a pixel's prediction rises, which "
        "of the three counts change? Look at each of them again.",
    ),
    Mistake(
        "gives g the formula for p",
        {"(rest * p + b)": "(rest * p + a)"},
        hint="The gradient for g uses the weights as p's does. Unlike Dice, this loss does not "
        "treat its two masks alike: if they change places, what else has to?",
    ),
    Mistake(
        "gives g no gradient",
        {"column * slope_g": "None"},
        hint="The gradient for p is right. Here the true mask may come from a network too, and "
        "needs a gradient of its own.",
    ),
    Mistake(
        "assumes that the weights add up to 1",
        {"1 - a - b": "0"},
        hint="It is right while alpha + beta = 1, where the shared area drops out of the "
        "denominator. The weights may be any two numbers.",
    ),
    Mistake(
        "leaves the smoothing out of backward",
        {"ctx.a, ctx.b, ctx.s\n": "ctx.a, ctx.b, 0\n"},
        hint="Backward leaves the smoothing out. It has to differentiate the same fraction that "
        "forward computed.",
    ),
    Mistake(
        "uses a sum that has no graph",
        {"shared, rest = (p * g).sum(1, True)": "shared, rest = (p * g).sum(1, True).detach()"},
        hint="The gradients are right, and their own slopes are not. A sum that comes from "
        "forward, or from raw arrays, counts as a constant. Which tensors have a graph?",
    ),
    Mistake(
        "smooths only the denominator in backward",
        {"top = shared + s": "top = shared"},
        hint="The numerator in backward lacks the smoothing. A constant has no slope, but the "
        "quotient rule also uses the numerator's value.",
    ),
)

_ALTERNATIVES = [
    Variant("by the masks' areas, with the quotient rule as it stands", source=_BY_AREAS),
    Variant(
        "saves its output, and goes back through the three counts",
        source="""
        from minitorch import Tensor
        from minitorch.autograd import Function

        class TverskyLoss(Function):
            @staticmethod
            def forward(ctx, p, g, alpha, beta, smooth):
                x, y = p.array, g.array
                wrong = p.xp.sum(alpha * (x - x * y) + beta * (y - x * y), axis=1)
                loss = Tensor(wrong / (wrong + p.xp.sum(x * y, axis=1) + smooth))
                ctx.save_for_backward(p, g, loss)
                ctx.alpha, ctx.beta, ctx.smooth = alpha, beta, smooth
                return loss

            @staticmethod
            def backward(ctx, grad_loss):
                p, g, loss = ctx.saved_tensors
                each = p * g + ctx.alpha * (p - p * g) + ctx.beta * (g - p * g)
                share = grad_loss / (each.sum(1) + ctx.smooth)
                tp, wrong = (-share * loss)[:, None], (share * (1 - loss))[:, None]
                fp, fn = ctx.alpha * wrong, ctx.beta * wrong
                grad_p = (tp - fp - fn) * g + fp if ctx.needs_input_grad[0] else None
                grad_g = (tp - fp - fn) * p + fn if ctx.needs_input_grad[1] else None
                return grad_p, grad_g, None, None, None
        """,
    ),
]

TVERSKY = Challenge(
    "09.tversky",
    "coursekit.chapters.ch09_dice_loss.tversky_answer:TverskyLoss",
    _cases,
    _MISTAKES,
    _ALTERNATIVES,
    needs_xp=True,
    starter=_STARTER,
)
