"""The personal problem of chapter 01: a reverse sweep, by hand, through a generated formula.

Every variant has the same graph, and so the same derivation: x and the intermediate u are each
used twice. Variants differ in three functions and three constants.
"""

import cmath
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from numbers import Real
from typing import NamedTuple

from numpy.random import Generator

from coursekit.checks.rules import draw
from coursekit.checks.static_checks import static_checks
from coursekit.formulas import Choices
from coursekit.model import Case, GetAnswer, Mistake, Observation, Probe, Variant
from coursekit.standalone import Problem, personal_problem


class _Map(NamedTuple):
    """A function of one number. In the three texts, {} stands for its argument."""

    stated: str
    code: str
    slope: str
    run: Callable[[complex], complex]


_BOUNDED = [
    _Map("sin({})", "math.sin({})", "math.cos({})", cmath.sin),
    _Map("cos({})", "math.cos({})", "-math.sin({})", cmath.cos),
    _Map("tanh({})", "math.tanh({})", "(1 - math.tanh({}) ** 2)", cmath.tanh),
    _Map("atan({})", "math.atan({})", "(1 + {} ** 2) ** -1", cmath.atan),
]
_OF_A_POSITIVE = [
    _Map("· log({})", "math.log({})", "{} ** -1", cmath.log),
    _Map("· sqrt({})", "math.sqrt({})", "0.5 * {} ** -0.5", cmath.sqrt),
    _Map("/ ({})", "{} ** -1", "-({} ** -2)", lambda w: 1 / w),
    _Map("/ sqrt({})", "{} ** -0.5", "-0.5 * {} ** -1.5", lambda w: 1 / cmath.sqrt(w)),
]
_TOLERANCE = 1e-12  # a central difference has ten or eleven correct digits at best
_ROUGH = 1e-7
_FORBIDDEN = ["minitorch", ".backward", "cmath", ".imag"]
_TO_S = (
    "The fault lies on the way from L back to s, the argument of the function that makes v. Check "
    "four factors: u, the last function's slope, the square's slope, and v's slope at s. Mind "
    "their signs and constants."
)
_TO_T = (
    "Your sweep is right from L back through v. The fault lies at u, whose gradient is the sum of "
    "two terms, or in the slope of the function that makes u, taken at its argument t."
)
_TO_Y = (
    "Look first at your last steps: y's slope in the product with x, constant included, and the "
    "order of the results. If those are right, test each earlier line by nudging its intermediate."
)
_TO_X = (
    "∂L/∂y is right, so the fault is in your line for x. It adds a term for each of x's two uses. "
    "Does each start from the right gradient, and have its own slope, constant included?"
)


def _slope(f: Callable[[complex], complex], x: float) -> float:
    """f(x + ih) = f(x) + ih f′(x) + O(h²). Nothing is subtracted, so h can be tiny."""
    h = 1e-30
    return f(complex(x, h)).imag / h


def _is_close(a: float, b: float) -> bool:
    return abs(a - b) < 1e-10


def generate(variant: int) -> Problem:
    """The problem with this number."""
    choices = Choices("01.sweep", variant)
    p, q, r = map(choices.pick, (_BOUNDED, _BOUNDED, _OF_A_POSITIVE))
    a, b, c = map(choices.constant, (1.2, 0.2, 1.5))

    def formula(x: complex, y: complex) -> complex:
        u = p.run(a * x * y)
        return u * r.run(c + q.run(u + b * x) ** 2)

    def oracle(x: float, y: float) -> tuple[float, float, float]:
        along_x, along_y = _slope(lambda x: formula(x, y), x), _slope(partial(formula, x), y)
        return formula(x, y).real, along_x, along_y

    def intermediates(x: float, y: float, grad_x: float, grad_y: float) -> Probe:
        """The two derivatives fix the gradients of s and t, and so show where a fault lies."""
        t = a * x * y
        u = p.run(t).real
        s = u + b * x
        z = r.run(c + q.run(s) ** 2).real
        right_s, slope = _slope(lambda s: u * r.run(c + q.run(s) ** 2), s), _slope(p.run, t)
        grad_t = grad_y / (a * x)
        grad_s = (grad_x - grad_t * a * y) / b
        # Each is blamed only if the other step fits, or else the last line would be taken for it.
        is_only_s = _is_close(grad_t, (z + grad_s) * slope)
        is_only_t = _is_close(grad_s, right_s)
        label = "∂L/∂{}, worked back from your two derivatives"
        shown = grad_s if is_only_s else right_s
        yield Observation(label.format(f"s, for s = u + {b} · x"), shown, _TO_S, _ROUGH)
        shown = grad_t if is_only_t else (z + right_s) * slope
        yield Observation(label.format(f"t, for t = {a} · x · y"), shown, _TO_T, _ROUGH)

    head = f'''import math


def sweep(x: float, y: float) -> tuple[float, float, float]:
    """Return L, ∂L/∂x and ∂L/∂y, where

    u = {p.stated.format(f"{a} · x · y")}
    v = {q.stated.format(f"u + {b} · x")}
    L = u {r.stated.format(f"{c} + v²")}
    """
'''
    forward = f"""\
    t = {a} * x * y
    u = {p.code.format("t")}
    s = u + {b} * x
    v = {q.code.format("s")}
    w = {c} + v**2
    z = {r.code.format("w")}
"""
    solution = f"""{head}{forward}
    grad_z = u
    grad_w = grad_z * {r.slope.format("w")}
    grad_v = grad_w * 2 * v
    grad_s = grad_v * {q.slope.format("s")}
    grad_u = z + grad_s
    grad_t = grad_u * {p.slope.format("t")}
    return u * z, grad_t * {a} * y + grad_s * {b}, grad_t * {a} * x
"""
    forward_mode = f"""{head}{forward}
    def along(dx, dy):
        du = {a} * (dx * y + x * dy) * {p.slope.format("t")}
        dv = (du + {b} * dx) * {q.slope.format("s")}
        return du * z + u * 2 * v * dv * {r.slope.format("w")}

    return [z * u, along(1, 0), along(0, 1)]
"""
    nudging = f"""import math

def value(x, y):
{forward}
    return u * z

def sweep(x, y, h=1e-5):
    rises = value(x + h, y) - value(x - h, y), value(x, y + h) - value(x, y - h)
    return value(x, y), rises[0] / (2 * h), rises[1] / (2 * h)
"""
    last_step = f"{a} * y + grad_s * {b}, grad_t * {a} * x"
    mistakes = [
        Mistake(
            "forgets that u reaches L through v",
            {"z + grad_s": "z"},
            hint="You have the path from u straight to L. Where else is u used?",
        ),
        Mistake(
            "forgets that u is a factor of L",
            {"z + grad_s": "grad_s"},
            hint="You have followed u through v. How many arrows leave u in your drawing?",
        ),
        Mistake(
            "forgets the second use of x",
            {f" + grad_s * {b}": ""},
            hint="∂L/∂y is right, and ∂L/∂x lacks a part. In how many places does x appear?",
        ),
        Mistake(
            "forgets the square",
            {"grad_w * 2 * v": "grad_w"},
            hint="Go from v to L one operation at a time. One of them has no slope in your sweep.",
        ),
        Mistake(
            "swaps x and y in the product",
            {last_step: f"{a} * x + grad_s * {b}, grad_t * {a} * y"},
            hint="You swapped the two slopes of the product x · y. If x moves, which number "
            "decides how far the product moves?",
        ),
        Mistake(
            "loses the constant in the product",
            {last_step: f"y + grad_s * {b}, grad_t * x"},
            hint="The constant in front of x · y is missing from both derivatives. It is part of "
            "that step's slopes.",
        ),
        Mistake(
            "takes a slope at the output",
            {p.slope.format("t") + "\n    return": p.slope.format("u") + "\n    return"},
            hint="The slope of the function that makes u is evaluated at u, its output. A "
            "derivative is evaluated at the function's argument.",
        ),
        Mistake(
            "takes the slope of v at its output",
            {q.slope.format("s") + "\n    grad_u": q.slope.format("v") + "\n    grad_u"},
            hint="The slope of the function that makes v is evaluated at v itself. Which number "
            "went into that function?",
        ),
        Mistake(
            "swaps the two derivatives",
            {f"grad_t * {last_step}": f"grad_t * {a} * x, grad_t * {a} * y + grad_s * {b}"},
            hint="Both derivatives are right, and each stands in the other's place. Which order "
            "does the docstring give?",
        ),
        Mistake(
            "uses finite differences",
            source=nudging,
            hint="These are estimates, and the check wants more digits than a finite difference "
            "can give. Keep them to test your sweep against.",
        ),
    ]
    starter = f"{head}    raise NotImplementedError  # about 13 lines"
    alternatives = [Variant("sweeps forward, once for each input", source=forward_mode)]
    cases = partial(_cases, intermediates)
    return Problem(starter, solution, oracle, cases, mistakes, alternatives)


def _cases(
    intermediates: Callable[..., Probe], rng: Generator, answer: GetAnswer
) -> Iterator[Case]:
    def probe(x: float, y: float) -> Probe:
        result = answer()(x, y)
        is_triple = hasattr(result, "__len__") and len(result) == 3
        advice = "Return L, ∂L/∂x and ∂L/∂y, in that order."
        yield Observation("three numbers are returned", is_triple, advice)
        if is_triple:
            advice = "Compare your forward lines with the docstring, constants and all."
            yield Observation("L", result[0], advice, _TOLERANCE)
            if [x, y] in points:
                numbers = (n if isinstance(n, Real) else cmath.nan for n in (result[1], result[2]))
                yield from intermediates(x, y, *numbers)
            yield Observation("∂L/∂y", result[2], _TO_Y, _TOLERANCE)
            yield Observation("∂L/∂x", result[1], _TO_X, _TOLERANCE)

    *points, (small, large) = draw(rng, (6, 2)).tolist()
    for x, y in points:
        yield Case(f"x = {x}, y = {y}", partial(probe, x, y))
    at_zero = (
        "Here an input is exactly 0, and other points pass. The same sweep holds there, and a "
        "value of 0 can still have a slope. Does one of your slopes divide by an input or by an "
        "intermediate, or does a special case for 0 drop a term?"
    )
    # With inputs of unlike sizes, no one step suits a finite difference in both.
    unlike = (
        "Here x is small and y is large, and inputs of like size pass. Is a slope estimated, or "
        "recovered from an output in a way that holds only for small arguments?"
    )
    for x, y, hint in [
        (0.0, large, at_zero),
        (small, 0.0, at_zero),
        (round(small / 20, 4), round(large * 20, 1), unlike),
    ]:
        yield Case(f"x = {x}, y = {y}", partial(probe, x, y), hint=hint)

    def by_hand() -> Probe:
        return static_checks(replace(SWEEP, forbidden=_FORBIDDEN), answer()).probe()

    yield Case("a look for an engine in your code", by_hand)


SWEEP = personal_problem("01.sweep", "sweep", generate)
