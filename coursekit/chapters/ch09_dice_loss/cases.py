"""What the checks of chapter 09 try. Those that arrange masks are in `mask_cases`."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import product
from typing import Any

import numpy as np
from numpy.random import Generator

import minitorch
from coursekit.checks.adjusting import in_parts
from coursekit.checks.effort import no_loop_case
from coursekit.checks.observations import show
from coursekit.checks.on_device import sample, with_gradients
from coursekit.checks.opening_cases import opening_cases
from coursekit.checks.option_cases import advised, state_cases
from coursekit.checks.rule_sweeps import Trial
from coursekit.checks.rules import Rule, habit_cases, leaf, one_function_case, shaped_case
from coursekit.model import Case, Observation, Probe
from minitorch import Tensor, ones
from minitorch.devices import Array
from minitorch.nn import functional as F
from minitorch.ops.dice import Dice, dice_coefficient

from .combinations import chances, dice_sweep
from .suspects import CLOSE_CALLS, LINE_UP, NEAR_MISSES, passes_gradcheck

TINY_P, TINY_G = np.array([[3e-10, 1e-10]]), np.array([[1e-10, 2e-10]])
TINY = (
    "Here the denominator is tiny, and the fraction still needs all its digits: smooth is 0, and "
    "is the only guard. Is there an added epsilon, a clamp, a threshold, or a default in place of "
    "that 0? Or is a tiny sum found as a difference of large ones?"
)
ROWS = (
    "One row passes, and here there are two. Each needs its own sums and its own incoming "
    "gradient. Does a vector meet the wrong axis? It broadcasts along the last. Or is smooth, or a "
    "sum, scaled by a count that takes in all the rows, such as numel()?"
)
NOT_SQUARE = (
    "A square matrix passes, and here there are more pixels than rows. Does each size come from "
    "its own axis, and does every pixel of a row count?"
)
TRANSPOSED = (
    "Contiguous masks pass, and here p is a transposed view. Does anything rely on the memory "
    "layout, as a view or a flat index does?"
)
SAVED_VIEW = (
    "Here the inputs are transposed views, and the gradient is differentiated again, so it needs a "
    "graph back to those very tensors. Does a Function save a contiguous copy in place of an "
    "input, or is one copied through a raw array? Neither copy has a graph."
)
PERFECT = (
    "Here the prediction is perfect. The usual formula holds for it, and for its gradient, which "
    "need not be 0. Is such a row skipped, is the score clamped, or does anything divide by the "
    "error?"
)
ONE_COLUMN = (
    "Here each row has a single pixel. It is still a mask of its own, with its own result. Does an "
    "axis of length 1 get squeezed away, so that broadcasting pairs each row with the others? Or "
    "is the column taken for one mask?"
)
PRECISE = (
    "Here neither the masks nor the options are numbers that float32 holds exactly. Does one of "
    "them pass through float32, or get rounded?"
)
LAST_DIGITS = "If only the last digits differ, look for an added epsilon, or a step in float32."
TINY_ROW = (
    "Tiny masks pass by themselves. Here one row is tiny and the other is not. Does a scale or a "
    "threshold come from all rows together? Each row stands alone."
)
TINY_FLOAT32 = (
    "Tiny masks pass in float64, and these small ones are float32. Does a guard depend on the "
    "dtype, as its machine epsilon does? smooth is the only guard."
)


def _against(dice: Rule, g: Array, smooth: float, squared: bool) -> Rule:
    return lambda p: dice(p, Tensor(g.copy()).to(p.dtype), smooth, squared)


def _dice_cases(dice: Rule, rng: Generator) -> Iterator[Case]:
    def both_forms(p: Array, g: Array, smooth: float, hint: str) -> Iterator[Case]:
        for squared in (False, True):
            remark = f"g = {show(g)}, smooth = {smooth}, squared = {squared}".replace("\n", "")
            case = shaped_case(_against(dice, g, smooth, squared), remark, rng, p=p)
            only = " The plain form passes on this input, so look at the squared one."
            yield case.hinting(hint + (only if squared and hint else ""))

    def leaves_g_alone() -> Probe:
        for squared in (False, True):
            p, g = leaf([[0.2, 0.7]]), leaf([[0.5, 0.9]], False)
            dice(p, g, 0.5, squared).sum().backward()
            advice = (
                "The caller still needs g. Make a new tensor: `*=` and `+=` change the old one."
            )
            yield Observation(f"g afterwards, with squared = {squared}", g, advice)

    def of_size(n: int) -> None:
        for squared in (False, True):
            dice(leaf(np.ones((n, n))), ones(n, n).double(), 1, squared).sum().backward()

    one, two = np.array([[1.0, 0]]), np.array([[1.0, 0, 1], [0, 0, 1]])
    advice = (
        "Each row gives one number: the shared area over the mean area, with p as it is, not "
        f"rounded to 0 or 1. {LAST_DIGITS}"
    )
    p, remark = chances(rng, (1, 2)), "g = [[1, 0]], smooth = 0, squared = False"
    plain, negative = opening_cases(_against(dice, one, 0, False), remark, rng, p=p)
    _, squared = both_forms(p, one, 0, "")
    parts = {
        "at the pixel where g is 0": (
            (0, 1),
            "The coefficient is right. This pixel moves only the denominator. Does that sum keep "
            "its dependence on p? In a rule of your own, is its term the numerator over the "
            "denominator squared, with a minus, times the incoming gradient?",
        ),
        "at the pixel where g is 1": (
            (0, 0),
            "The pixel where g is 0 is right, so the denominator's term is too. This pixel also "
            "moves the numerator. Does that term keep its factor of 2, and is it divided by the "
            "denominator just once?",
        ),
    }
    yield in_parts(advised(plain, advice), "the gradient for p", parts)
    yield negative
    yield advised(squared, advice).hinting(
        "The plain form passes, and this is the first squared one. Only the two masks' areas "
        "change: each pixel is squared before the sum. Does every step that uses an area follow?"
    )
    for p, g, smooth, hint in [
        (
            chances(rng, (1, 2)),
            one,
            3,
            "It passes while smooth is 0. Does smooth enter the numerator and the denominator once "
            "each, and not once a pixel, wherever you compute them?",
        ),
        (
            chances(rng, (1, 3)),
            two[:1],
            0.5,
            "Here the true mask has two pixels of three, and smooth is a fraction. Are the sums "
            "plain sums over the pixels, and is smooth used as it is given?",
        ),
        (chances(rng, (2, 2)), np.array([[1.0, 1], [0, 1]]), 1, ROWS),
        (chances(rng, (2, 3)), two, 0.5, NOT_SQUARE),
        (chances(rng, (3, 2)).T, two, 0.5, TRANSPOSED),
        (chances(rng, (2, 1)), one.T, 0.5, ONE_COLUMN),
        (
            chances(rng, (2, 3)),
            two * 0.75,
            0.5,
            "Here both masks are soft, so each pixel counts by its value, in the gradient too. "
            "Does a minimum, a maximum or |p − g| stand in for the product p · g? That needs one "
            "hard mask. Or is g rounded, counted, used as a condition, or taken for g²?",
        ),
        (
            1 - one,
            one,
            0,
            "Here p is exactly 0 or 1 and misses g, so the overlap is 0, but the gradient is not. "
            "Does anything divide by p or by the overlap, clamp p, or treat 0 as special?",
        ),
        (
            np.array([[0.5, 0]]),
            one,
            0,
            "Here the masks overlap, and one pixel of p is exactly 0. The plain area grows with "
            "that pixel as with any other. Does p pass through abs, a norm, a clamp or a test for "
            "0, which can lose its slope there?",
        ),
        (
            chances(rng, (2, 2)),
            np.array([[0.0, 0], [1, 0]]),
            1,
            "Here the first true mask is empty. With smoothing, the usual formula holds for it. Is "
            "such a row skipped, or given a fixed score?",
        ),
        (
            0 * one,
            one,
            0,
            "Here the prediction is empty, and the true mask is not. The score is 0, but its "
            "gradient is not: raising p on a true pixel raises it. Is a row whose p is all 0 "
            "skipped or masked?",
        ),
        (
            0 * one,
            0 * one,
            0.5,
            "Here both masks are empty. The smoothed formula gives the score and its gradient, "
            "with no special case. Does anything branch on a sum of 0, or divide by one?",
        ),
        (one, one, 0, PERFECT),
        (TINY_P, TINY_G, 0, TINY),
        (np.vstack([TINY_P, chances(rng, (1, 2))]), np.vstack([TINY_G, one]), 0, TINY_ROW),
        (
            TINY_P,
            0 * one,
            1e-12,
            "Here smooth is tiny, and so are the masks, so its exact value matters. Is it rounded, "
            "raised to a minimum, or taken for 0?",
        ),
    ]:
        for case in both_forms(p, g, smooth, hint):
            yield advised(case, advice)
    yield from both_forms(chances(rng, (2, 3)), chances(rng, (2, 3)), 0.3, PRECISE)
    yield Case("the true mask is left unchanged", leaves_g_alone)
    inputs = {"p": chances(rng, (2, 3))}
    yield from habit_cases(_against(dice, two, 0.5, True), inputs, rng)
    for case in habit_cases(_against(dice, two, 0.5, False), inputs, rng):
        yield replace(case, description=f"{case.description}, in the plain form")
    *_, at_zero = habit_cases(_against(dice, one, 0, False), {"p": np.array([[0.5, 0]])}, rng)
    described = "differentiating the gradient, for p = [[0.5, 0]], in the plain form"
    yield replace(at_zero, description=described).hinting(
        "Here one pixel of p is exactly 0, and the gradient is differentiated again. Does p pass "
        "through abs, a norm or a clamp on its way into the plain area, in backward too? That "
        "keeps the area's value, and loses its slope at 0."
    )
    yield Trial(_against(dice, two, 0.5, True), inputs, "", "transposed").case(rng, SAVED_VIEW)
    for is_squared in (False, True):
        rule = _against(dice, 1e5 * TINY_G, 0, is_squared)
        remark = f"masks near 1e-5, smooth = 0, squared = {is_squared}"
        small = Trial(rule, {"p": 1e5 * TINY_P}, remark, dtype="float32", order=1)
        yield small.case(rng, TINY_FLOAT32)
    yield no_loop_case("rows", of_size)


def coefficient_cases(rng: Generator) -> Iterator[Case]:
    def in_form(squared: bool) -> Rule:
        return lambda p, g: dice_coefficient(p, g, 0.5, squared)

    yield from _dice_cases(dice_coefficient, rng)
    for squared in (False, True):
        p, g = chances(rng, (2, 3)), chances(rng, (2, 3))
        remark = f"g requires a gradient too, squared = {squared}"
        yield shaped_case(in_form(squared), remark, rng, p=p, g=g).hinting(
            "The gradient for p passes, and here g needs one too. Does g go through tensor "
            "operations alone, with no detach and no raw array?"
        )
    hard = np.array([[1.0, 0]])
    remark = "g = [[1, 0]] requires a gradient too, squared = False"
    yield shaped_case(in_form(False), remark, rng, p=chances(rng, (1, 2)), g=hard).hinting(
        "A soft g gets its gradient, and here its pixels are exactly 0 and 1. Does g pass through "
        "abs, a norm, a clamp or a condition, which can lose its slope there?"
    )
    yield dice_sweep(dice_coefficient, rng, g_is_constant=False)


def dice_cases(rng: Generator) -> Iterator[Case]:
    def for_g() -> Probe:
        p, g = leaf([[0.2, 0.7]]), leaf([[0.5, 0.9]])
        Dice.apply(p, g, 0.5, True).sum().backward()
        advice = "This Function treats g as a constant, so backward returns None for it."
        yield Observation("the gradient for g", g.grad, advice)

    yield from _dice_cases(Dice.apply, rng)
    g, inputs = chances(rng, (2, 3)), {"p": chances(rng, (2, 3))}
    rule, other = _against(Dice.apply, g, 0.5, True), _against(Dice.apply, 1 - g, 2, False)
    yield Case("g requires a gradient", for_g)
    yield one_function_case(rule, inputs)
    yield from state_cases(rule, inputs, other, [chances(rng, (2, 3))], rng)
    yield dice_sweep(Dice.apply, rng, g_is_constant=True)


def convict_cases(rng: Generator) -> Iterator[Case]:
    def probe(dice: Rule, values: Array, mask: Array, advice: str = "") -> Probe:
        p, g = Tensor(values.astype("float32")), Tensor(mask.astype("float32"))
        yield Observation("it passes", passes_gradcheck(dice, p, g), advice)

    def innocent(values: Array) -> Probe:
        calls: list[tuple[Tensor, Tensor]] = []

        def dice(p: Tensor, g: Tensor) -> Tensor:
            calls.append((p, g))
            return right(p, g)

        advice = (
            "This Function is correct, so the result is True. Do you return gradcheck's own "
            "result, with its default step and tolerances? An `except` may be hiding another error."
        )
        yield from probe(dice, values, hard, advice)
        for label, holds, advice in [
            (
                "dice is called",
                bool(calls),
                "dice never ran. gradcheck refuses to start unless an input requires gradients. "
                "Is an `except` hiding that error, or another?",
            ),
            (
                "dice gets the given p, and then g",
                all(np.allclose(p.array, values, atol=0.02) for p, _ in calls),
                "dice takes the prediction first and the true mask second, with the given values.",
            ),
            (
                "p is float64 in the test",
                all(p.array.dtype == np.float64 for p, _ in calls),
                "The test runs in float32, where a nudge of 10⁻⁶ is mostly lost to rounding.",
            ),
            (
                "g is a constant in the test",
                not any(g.requires_grad for _, g in calls),
                "gradcheck tests every input that requires gradients, and only p's is in question.",
            ),
        ]:
            yield Observation(label, holds, advice, is_suspect=True)

    def afterwards(values: Array) -> Probe:
        p, g = Tensor(values.astype("float32")), Tensor(hard.astype("float32"))
        passes_gradcheck(right, p, g)
        advice = "requires_grad_() changes the tensor that it is called on. Call it on your copy."
        yield Observation("p or g requires gradients", p.requires_grad or g.requires_grad, advice)
        advice = "p belongs to the caller. Convert it into a new tensor."
        yield Observation("the dtype of p", str(p.dtype), advice)
        advice = "p and g belong to the caller. Work on copies."
        yield Observation("the dtype of g", str(g.dtype), advice)
        yield Observation("the values of p and g", np.stack([p.array, g.array]), advice)

    def case(name: str, dice: Rule, hint: str, mask: Array, values: Array | None = None) -> Case:
        values = chances(rng, (4,)) if values is None else values
        description = f"a Function that is described as: {name}, with g = {show(mask)}"
        return Case(description, partial(probe, dice, values, mask), hint=hint)

    hard = np.array([1.0, 0, 1, 0])
    (name, right), *wrong = LINE_UP.items()
    yield Case(f"a Function that is described as: {name}", partial(innocent, chances(rng, (4,))))
    for name, dice in wrong:
        hint = (
            "The correct Function passes, and this wrong one has to give False. Do you return "
            "gradcheck's own result for dice itself, with its default tolerances? With "
            "raise_exception=False, it reports a failure by its result alone."
        )
        yield case(name, dice, hint, hard)
    slightly, at_the_end, if_soft, if_sure = NEAR_MISSES.items()
    hint = (
        "Large errors are caught. This gradient is off by only 0.3%, which gradcheck finds by "
        "default, so the result has to be False. Are its tolerances or its step changed, is the "
        "result of dice scaled, or does a looser test of your own decide?"
    )
    yield case(*slightly, hint, hard)
    hint = "This gradient is wrong in one element only. Does the whole of p reach gradcheck?"
    yield case(*at_the_end, hint, hard)
    hint = (
        "Whether this Function is right depends on the values of p and g. Does gradcheck get the "
        "given values, with nothing rounded, clamped, added or drawn at random?"
    )
    yield case(*if_soft, hint, hard)
    yield case(*if_soft, hint, 0.75 * hard)
    yield case(*if_sure, hint, hard, np.array([0.3, 0.2, 0.6, 1.0]))
    hint = (
        "The verdict on this Function is a close one, and depends on gradcheck's step and "
        "tolerances. Are all of them the defaults, neither larger nor smaller? And does it get the "
        "result of dice as it is, not scaled or made into another loss?"
    )
    for name, dice in CLOSE_CALLS.items():
        yield case(name, dice, hint, hard, np.array([0.3, 0.2, 0.6, 0.9]))
    hint = (
        "Here g is all 0, or has a single pixel, and the verdict still has to be gradcheck's own, "
        "on those values. Does a guard return early or replace the mask, or is an axis of length 1 "
        "squeezed?"
    )
    for (name, dice), mask in product([*LINE_UP.items()][::2], [0 * hard, hard[:1]]):
        yield case(name, dice, hint, mask, np.array([0.3, 0.2, 0.6, 0.9])[: len(mask)])
    yield Case("the caller's tensors afterwards", partial(afterwards, chances(rng, (4,))))


def on_device() -> dict[str, Any]:
    x, target = sample(2, 2, 3), minitorch.tensor([[0, 1, 1], [1, 0, 0]], device="cuda")
    loss = F.dice_loss(x, target, from_logits=True, per_sample=False)
    p, g = x[0].sigmoid(), target.double()
    result = loss + dice_coefficient(p, g, 1.0, True) + F.dice_loss(p, g, squared=False)
    innocent = LINE_UP["soft in forward and backward"]
    passes = passes_gradcheck(innocent, p[0].detach().float(), g[0].float())
    return with_gradients(result, x=x) | {"the innocent Function passes": passes}
