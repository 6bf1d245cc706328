"""What the checks of chapter 01 try on the numerical derivative and on the three rules."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from numbers import Real
from typing import Any

from numpy.random import Generator

from coursekit.checks.adjusting import advising
from coursekit.checks.rules import draw
from coursekit.checks.sweeps import sweep_of
from coursekit.model import Case, Observation, Probe
from minitorch import Scalar, scalar

_NO_RETURN = "A function that ends without `return` gives None. Printing is not returning."
_CHORD = "Draw the chord for these numbers. Where are its two ends, and what are its rise and run?"
_TOLERANCE = 1e-12  # a derived slope meets this, and a finite difference does not
_USED_BEFORE = (
    "Here the inputs have parents and a .grad of their own, as in the middle of a graph. A rule "
    "describes one step: it links to its inputs themselves, and reads nothing but their values."
)


def numerical_derivative_cases(rng: Generator) -> Iterator[Case]:
    def case(
        name: str, f: Callable[[float], float], x: float, *step: float, tolerance: float = 1e-7
    ) -> Case:
        def probe() -> Probe:
            estimate = scalar.numerical_derivative(f, x, *step)
            yield Observation("something is returned", estimate is not None, _NO_RETURN)
            yield Observation("the estimate", estimate, _CHORD, tolerance)

        how = f"step = {step[0]}" if step else "the default step"
        return Case(f"f(x) = {name} at x = {x:g}, with {how}", probe)

    a, b, c, d, e = abs(draw(rng, (5,))).tolist()
    yield case("3x", lambda x: 3 * x, a, 0.25)
    yield case("−3x", lambda x: -3 * x, -a, 0.25).hinting(
        "Here x is negative and f is falling, and a rising line passes. A slope has a sign: does "
        "anything in your code lose the sign of x, or of the rise?"
    )
    yield case("x²", lambda x: x**2, b, 0.25).hinting(
        "Straight lines pass, and this f bends. Every chord of a line has the same slope, but on a "
        "parabola it matters where the chord is. Is x exactly midway between your two points?"
    )
    yield case("x³", lambda x: x**3, c, 0.25).hinting(
        "A parabola passes, and there every centred chord has the same slope. On a cubic, its "
        "width matters too. Do you use just two points, each exactly one `step` away from x?"
    )
    yield case("eˣ", math.exp, -d, 0.1)
    yield case("sin x", math.sin, e)
    yield case("eˣ", math.exp, 0.0, 0.1).hinting(
        "Here x is exactly 0, and other points pass. Does your step, or a test that you make, "
        "depend on x? The formula is the same at every point."
    )
    yield case("sin x", math.sin, 50 + a, 0.25).hinting(
        "Here x is large, and points near 0 pass. The step is a distance that the caller chose: "
        "does yours grow with x?"
    )
    yield case("10⁻¹² · x²", lambda x: 1e-12 * x**2, b, 0.25, tolerance=1e-19).hinting(
        "Here the slope is tiny, but it is not 0. Is anything rounded, or compared with a "
        "threshold? A small difference is as real as a large one."
    )
    yield case("tanh(10¹² · x)", lambda x: math.tanh(1e12 * x), 0.0, 1e-12).hinting(
        "Here the step is tiny and the slope is huge, and moderate ones pass. Is there a limit on "
        "either, or a small constant added to the denominator? Use the step as it is given."
    )
    yield case("x + 10¹⁰", lambda x: x + 1e10, 0.0, 1e-300).hinting(
        "Here f is large and the step is tiny, so a value of f divided by the step would "
        "overflow. Their difference does not. Do you subtract the two values first, and divide "
        "afterwards?"
    )
    yield case("x³", lambda x: x**3, 2.0, 1e-17).hinting(
        "Here the step is so small that x + step rounds to x, and the rise is 0. The estimate is "
        "then 0 too. Do you divide by a run that was rounded, or enlarge the step?"
    )
    yield case("x", lambda x: x, 1.0, 1e-16).hinting(
        "Here rounding moves the two points, and f's values differ only in the last digit. Is the "
        "run twice the given step, and not measured between the points? Is each point computed "
        "from x itself? Does a tiny difference still count?"
    )
    curves: dict[str, Callable[[float], float]] = {"x³": lambda x: x**3, "|x|": abs}
    points = [*product((-300, -1, 0, 2), (1e-3, 1, 50)), (0, 1e-200), (-1e20, 1)]
    trials = (case(name, f, x, step) for name, f in curves.items() for x, step in points)
    yield sweep_of("many points and steps", trials, "small and large points and steps")


def multiply_cases(rng: Generator) -> Iterator[Case]:
    a, b, c, d = abs(draw(rng, (4,))).tolist()

    def case(x: float, y: float, remark: str = "", *, is_used: bool = False) -> Case:
        probe = partial(_rule, scalar.multiply, {"a": x, "b": y}, is_used=is_used)
        return Case(f"a = {x:g}, b = {y:g}{remark}", probe)

    zero = (
        "Here one factor is 0, and other products pass. The product is then 0, but it still moves "
        "when that factor does. Each input needs its pair, and no slope can be found by dividing."
    )
    advice = (
        "The value is right, and this slope is not. Hold the other factor still, and let this one "
        "grow by 1: how far does the product move? Is that number in this input's own pair?"
    )
    yield advising(case(a, b + 2), {"the slope for a": advice, "the slope for b": advice})
    yield case(-c, -d - 2).hinting(
        "Here the inputs are negative, and positive ones pass. A slope has a sign: does yours "
        "keep it?"
    )
    yield case(0.0, d).hinting(zero)
    yield case(-c, 0.0).hinting(zero)
    square = partial(_rule, lambda both: scalar.multiply(both, both), {"a": -c})
    yield Case(f"a * a, where a = {-c}: its two slopes are added up", square).hinting(
        "Here both inputs are the same Scalar. Each use needs one pair, with the same slope as if "
        "the two were different Scalars: the backward pass adds them up. Does your code lose a "
        "use, count one twice, or choose another slope when the inputs are the same?"
    )
    yield case(a, a, ", two Scalars of equal value").hinting(
        "Here two different Scalars have the same value. They are still two nodes, with a pair "
        "each. Does your code tell its inputs apart by their values?"
    )
    one = (
        "Here one factor is 1, so the product equals the other. It is a new node all the same, "
        "which depends on both. Does a shortcut skip that?"
    )
    yield case(1.0, d).hinting(one)
    yield case(d, 1.0).hinting(one)
    yield case(a * 1e-20, b * 1e-15).hinting(
        "Here the inputs are tiny, but not 0. Is anything estimated, rounded, compared with a "
        "threshold, or given a small constant to keep it from 0?"
    )
    yield case(a * 1e20, b * 1e15).hinting(
        "Here the inputs are huge, and moderate ones pass. The value and both slopes still fit a "
        "float, and have to be exact. Is one of them clipped, or estimated with a step that "
        "rounding loses?"
    )
    yield case(1e200, 3e200).hinting(
        "Here the product is too large for a float, and becomes inf, but its slopes do not. Is a "
        "slope worked out from the product?"
    )
    yield case(a, b + 2, ", both results of earlier steps", is_used=True).hinting(_USED_BEFORE)

    def pairs_of_square() -> Probe:
        both = Scalar(a)
        yield Observation("the number of pairs", len(scalar.multiply(both, both).parents))

    yield Case("the pairs of a * a", pairs_of_square).hinting(
        "The slopes of a * a add up to the right total. But there are two inputs, and each has a "
        "pair of its own, even if they are the same Scalar. Does a special case merge them?"
    )
    values = [0.0, 1.0, -1.0, c, -1e-200, 1e200]
    trials = [case(x, y, is_used=x < y) for x, y in product(values, values)]
    for x in values:
        probe = partial(_rule, lambda both: scalar.multiply(both, both), {"a": x})
        trials.append(Case(f"a * a, where a = {x:g}", probe))
    features = "factors that are 0, ±1, tiny, huge or the same Scalar"
    yield sweep_of("many pairs of factors", trials, features)


def power_cases(rng: Generator) -> Iterator[Case]:
    a, b, c, d = abs(draw(rng, (4,))).tolist()

    def case(x: float, n: float, remark: str = "", *, is_used: bool = False) -> Case:
        def rule(base: Scalar) -> Scalar:
            return scalar.power(base, float(n))

        probe = partial(_rule, rule, {"x": x}, is_used=is_used, may_be_constant=n == 0)
        return Case(f"x = {x:g}, exponent = {n}{remark}", probe)

    negative = (
        "Here x is negative, and a positive x passes. With an integer exponent, the power and its "
        "slope both exist, and each has a sign. Does your formula take a logarithm or an absolute "
        "value, or test x's sign?"
    )
    fraction = (
        "Here the exponent is a fraction, and integers pass. The rule is the same for both. Does "
        "your code round the exponent, count up to it, or treat those below 1 differently?"
    )
    at_zero = (
        "Here x is exactly 0, and other values pass. Sketch this power near 0: it has a value and "
        "a slope there. Does your code divide by x, shift it, estimate the slope, or treat all "
        "exponents alike at 0?"
    )
    tiny = (
        "Here x is tiny, but not 0, so the general rule holds. Is anything estimated, rounded, "
        "clipped, compared with a threshold, or given a small constant?"
    )
    advice = (
        "The value is right, and the slope is not. It is x that moves, and the exponent stays "
        "fixed. Multiply out (x + h)³: what multiplies h? Does your rule give that?"
    )
    yield advising(case(a, 3), {"the slope for x": advice})
    yield case(-b, 2).hinting(negative)
    yield case(-b, 3).hinting(negative)
    yield case(c, -1).hinting(
        "Here the exponent is negative, and positive ones pass. The rule is the same for both. "
        "Does a special case of yours take in more exponents than it should, or is a sign lost?"
    )
    yield case(-c, -2).hinting(negative)
    yield case(d, 0.5).hinting(fraction)
    yield case(d, -1.5).hinting(fraction)
    yield case(a, 1).hinting(
        "Here the exponent is 1, so the result equals x. It is a new node all the same, whose "
        "parent is x. How fast does it move with x?"
    )
    yield case(0, 2).hinting(at_zero)
    yield case(0, 1).hinting(at_zero)
    yield case(0, 1.5).hinting(at_zero)
    yield case(a, 0).hinting(
        "Here the exponent is 0, and others pass. What is the value of x⁰, and how fast does that "
        "value move with x?"
    )
    yield case(0, 0).hinting(
        "Here x and the exponent are both 0. x⁰ is the same constant everywhere, even at 0, where "
        "the general rule cannot be computed. Is that rule evaluated all the same, or does a "
        "special case for x = 0 decide the value or the slope?"
    )
    yield case(a * 1e-20, 2).hinting(tiny)
    yield case(a * 1e-20, -1).hinting(tiny)
    yield case(a, 1e-13).hinting(
        "Here the exponent is tiny, but not 0, so the general rule holds, and the slope is tiny "
        "too. Is your test for the special exponent exact? Is the exponent or the slope rounded, "
        "or lost in a sum with a larger number?"
    )
    yield case(a, 3, ", where x is the result of a step", is_used=True).hinting(_USED_BEFORE)
    yield case(a * 1e-200, 2).hinting(
        "Here xⁿ is too small for a float, and rounds to 0, but its slope is not. Is your slope "
        "computed from the result, or set to 0 when the result is?"
    )
    yield case(a * 1e200, -1).hinting(
        "Here x is huge. xⁿ fits a float, and the slope rounds to 0. Does a step on the way leave "
        "that range: a positive power that you divide by, or a lower one that gives the value?"
    )
    exponents = (-3, -1, -0.5, 0, 0.5, 1, 1.5, 2, 3, 4)
    trials = [
        case(x, n)
        for x, n in product((0, 1, -1, -b, 1e-60, -1e-60, 1e60, -1e60), exponents)
        if x > 0 or (x < 0 and n % 1 == 0) or (x == 0 and (n == 0 or n >= 1))
    ]
    trials += [case(-1, 1001), case(-1e-200, 2), case(1e200, 1), case(0, 1.001)]
    trials.append(case(1e-200, 0, ", where x is the result of a step", is_used=True))
    features = "an x that is 0, ±1, negative, tiny or huge with every kind of exponent"
    yield sweep_of("many values and exponents", trials, features)


def tanh_cases(rng: Generator) -> Iterator[Case]:
    a, b = abs(draw(rng, (2,))).tolist()

    def case(x: float, remark: str = "", *, is_used: bool = False) -> Case:
        probe = partial(_rule, scalar.tanh, {"x": x}, is_used=is_used, is_relative=False)
        return Case(f"x = {x:g}{remark}", partial(probe, may_be_constant=abs(x) > 100))

    flat = (
        "Here tanh is nearly flat, and its steep part passes. The value is not yet ±1, and the "
        "slope is small but not 0. Is anything clipped, rounded, or cut off at a threshold?"
    )
    far = (
        "Here x is so far out that tanh is ±1 and its slope is 0, to every digit of a float. Does "
        "your code keep the sign, compute nothing huge on the way, and leave the slope unclipped?"
    )
    advice = (
        "The value is right, and the slope is not. By the quotient rule, it can be written with "
        "tanh x alone, and is 1 at 0 and smaller elsewhere. Check your signs and squares, and "
        "whether you put in x or tanh x."
    )
    yield advising(case(a), {"the slope for x": advice})
    yield case(-b).hinting(
        "Here x is negative, and a positive x passes. tanh changes sign with x, and its slope does "
        "not. Is that so in your code?"
    )
    yield case(0).hinting(
        "Here x and tanh x are exactly 0, where the curve is steepest. Does your code divide by "
        "one of them, use its sign, or take 0 for false?"
    )
    yield case(a * 2e-5).hinting(
        "Here x is close to 0, and larger values pass. Is an approximation or a threshold used "
        "for small inputs? One formula holds for all of them."
    )
    yield from (case(x).hinting(flat) for x in (5 + a, -10 - b))
    yield from (case(x).hinting(far) for x in (400, -400, 1000, -1000))
    yield case(a, ", the result of a step", is_used=True).hinting(_USED_BEFORE)
    for x in (a * 1e-20, -b * 1e-200):
        yield Case(f"x = {x:g}", partial(_rule, scalar.tanh, {"x": x})).hinting(
            "Here x is tiny, and so is tanh x, but it is not 0. A difference of two numbers near 1 "
            "loses it, and so does a threshold. math.tanh keeps every digit."
        )
    sizes = (1e-3, 1, 3, 8, 13, 19, 25, 90, 200, 355.5, 500, 709.9, 720, 750)
    trials = (case(sign * size) for size in sizes for sign in (1, -1))
    yield sweep_of("many values of x", trials, "both signs with every size of x")


def _rule(
    rule: Callable[..., Scalar],
    values: dict[str, float],
    *,
    is_used: bool = False,
    is_relative: bool = True,
    may_be_constant: bool = False,
) -> Probe:
    def number(label: str, value: float, advice: str) -> Observation:
        if not is_relative:
            return Observation(label, value, advice, _TOLERANCE)
        # An added epsilon is left for the tiny inputs to catch, whose hint can name it.
        is_ordinary = 1e-3 < abs(value) < 1e3
        return Observation(
            label, value, advice, 1e-7 if is_ordinary else _TOLERANCE * min(1, abs(value))
        )

    inputs = {name: Scalar(value) for name, value in values.items()}
    if is_used:
        for each in inputs.values():
            each.parents, each.grad = ((Scalar(each.value / 2), 2.0),), 7.0
    before = [(each.value, each.parents, each.grad) for each in inputs.values()]
    result = rule(*inputs.values())
    advice = "Return a Scalar. A plain number would forget where it came from."
    yield Observation("the type of the result", type(result).__name__, advice, is_telling=True)
    advice = "Each step makes a node of its own. Other operations may still use the inputs."
    yield Observation("it is a new Scalar", result not in inputs.values(), advice)
    yield number(
        "the result's value", result.value, "Work the value out by hand, for these inputs."
    )
    pairs: Any = result.parents
    yield Observation(
        "parents is a tuple of pairs",
        isinstance(pairs, tuple | list)
        and all(isinstance(pair, tuple | list) and len(pair) == 2 for pair in pairs),
        "Even a single parent is one pair inside a tuple, and a tuple of one needs its comma: "
        "((parent, slope),).",
        is_telling=True,
    )
    yield Observation(
        "each parent is one of the Scalars that came in",
        all(any(parent is each for each in inputs.values()) for parent, _ in pairs),
        "A pair starts with the input itself. Its value, or a copy of it, leads nowhere.",
    )
    yield Observation(
        "each slope is a plain number",
        all(isinstance(slope, Real) for _, slope in pairs),
        "A slope is a float. A Scalar holds one.",
        is_telling=True,
    )
    for name, each in inputs.items():
        slopes = [slope for parent, slope in pairs if parent is each]
        advice = "Try your rule by hand on these numbers. An input with no pair has the slope 0."
        yield number(f"the slope for {name}", sum(slopes), advice)
        if not may_be_constant:
            advice = "An input stays in the graph even where its slope is 0."
            yield Observation(f"{name} has a pair", bool(slopes), advice)
    yield Observation(
        "the inputs are left unchanged",
        [(each.value, each.parents, each.grad) for each in inputs.values()] == before,
        "A rule changes neither the value, the parents nor the .grad of an input. Other operations "
        "may still use it.",
        is_telling=True,
    )
    advice = "A rule stores slopes. Gradients come later, and backward adds them to this."
    yield Observation("the result's .grad", result.grad, advice, is_telling=True)
