"""The challenge of chapter 15: derivatives inside derivatives, whose tangents never get mixed."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import Any

from numpy.random import Generator

from coursekit.checks.rules import draw
from coursekit.model import Case, GetAnswer, Mistake, Observation, Probe, Variant, edits_of
from coursekit.standalone import Challenge

_STARTER = '''
from collections.abc import Callable
from typing import Any


def slope(f: Callable[[Any], Any], x: Any) -> Any:
    """The derivative of f at x. f may call `slope` too."""
    raise NotImplementedError  # about 25 lines, with its helpers
'''
_Program = Callable[[Any, float], Any]  # of `slope` and a number


def _doubling(slope: Any, c: float) -> Any:
    def grow(x: Any) -> Any:
        for _ in range(60):
            x = x * 0.5 + x * 0.5
        return x * x

    return slope(grow, c)


def _fourth(slope: Any, c: float) -> Any:
    def derivative(f: Any) -> Any:
        return lambda x: slope(f, x)

    return derivative(derivative(derivative(derivative(lambda x: x * x * x * x * x))))(c)


def _fails(_: Any) -> Any:
    raise KeyError


def _passes_an_error_on(slope: Any, c: float) -> Any:
    try:
        slope(_fails, c)
    except KeyError:
        return "the KeyError"
    return "no error"


def _after_an_error(slope: Any, c: float) -> Any:
    def outer(x: Any) -> Any:
        with suppress(KeyError):
            slope(_fails, x)
        return x * slope(lambda y: x * y * y, x)

    return slope(outer, c)


def _after_a_deep_error(slope: Any, c: float) -> Any:
    def middle(x: Any, y: Any) -> Any:
        with suppress(KeyError):
            slope(lambda z: slope(_fails, z), y)
        return y * slope(lambda z: x * y * z * z, y)

    return slope(lambda x: slope(partial(middle, x), x), c)


def _accumulating(slope: Any, c: float) -> Any:
    def f(x: Any) -> Any:
        total = x
        total += x * x
        kept = total
        total *= x
        return total + kept * x

    return slope(f, c)


def _recursive(slope: Any, c: float) -> Any:
    arguments: list[Any] = []

    def f(x: Any) -> Any:
        arguments.append(x)
        return x * slope(f, x) if len(arguments) == 1 else x * x * arguments[0]

    return slope(f, c)


def _twelve_deep(slope: Any, c: float) -> Any:
    def nest(x: Any, depth: int) -> Any:
        return slope(lambda y: y * nest(x, depth - 1), 2) if depth else x * x

    return slope(lambda x: nest(x, 11), c)


# Each has its text, its code, and what is new in it.
_PROGRAMS: list[tuple[str, _Program, str]] = [
    ("slope(lambda x: x, c)", lambda d, c: d(lambda x: x, c),
     "With no operation at all, f only hands back what it gets. Does x start with a tangent of 1, "
     "and does slope return the result's tangent, as a plain number?"),
    ("slope(lambda x: x * x + x, c)", lambda d, c: d(lambda x: x * x + x, c),
     "This needs one product and one sum, with no nesting. Does the product's tangent have both "
     "its terms? Does each operation make a new number of the same call, and leave x as it was?"),
    ("slope(lambda x: (x * 0.5 + 1) * x, c)", lambda d, c: d(lambda x: (x * 0.5 + 1) * x, c),
     "Here plain numbers stand on the right of an operator. Does each count as a value with a "
     "tangent of 0? A factor scales the tangent, and a summand leaves it."),
    ("slope(lambda x: (2 + 3 * x) * x, c)", lambda d, c: d(lambda x: (2 + 3 * x) * x, c),
     "Here plain numbers stand on the left of an operator, so Python asks your reflected methods. "
     "Are there both, and does each do its own operation?"),
    ("slope(lambda x: 7.0, c)", lambda d, c: d(lambda x: 7.0, c),
     "Here f returns a plain number, which has no tangent to read. Is its slope 0?"),
    ("slope(lambda x: (x + c) * x + x * (x + 1), 0.0)",
     lambda d, c: d(lambda x: (x + c) * x + x * (x + 1), 0.0),
     "Here a factor's value is 0, and its tangent is not, so it still adds to the product's "
     "tangent. Is anything skipped for a 0, or divided by a value?"),
    ("slope(lambda x: x * x + x * 0 + 1 * x + 0, 1)",
     lambda d, c: d(lambda x: x * x + x * 0 + 1 * x + 0, 1),
     "Here x is the integer 1, and still moves, and the constants are 0 and 1. Does a shortcut for "
     "such a number lose a tangent, or does a test for a plain number accept only floats?"),
    ("slope(lambda x: (x + x) * (x * x), 2)", lambda d, c: d(lambda x: (x + x) * (x * x), 2),
     "Two factors have the same value here, and different tangents. Do you take them for one "
     "number, in a shortcut for squares or in a table of results?"),
    ("a function that uses += and *=", _accumulating,
     "Another name still refers to the old number here. Do your operators change a number in "
     "place? Each has to make a new one."),
    ("slope(lambda x: slope(lambda y: y * y * y, x), c)",
     lambda d, c: d(lambda x: d(lambda y: y * y * y, x), c),
     "This is the first nested call. Its point has the outer call's tangent already, and its "
     "result has to have one too. Is either reduced to a plain number? Does the inner call have a "
     "higher level of its own?"),
    ("slope(lambda x: slope(lambda y: y * y, x), 0.0)",
     lambda d, c: d(lambda x: d(lambda y: y * y, x), 0.0),
     "The inner slope is 0 here, but it still moves with x. Do you drop a tangent whose value is "
     "0, and with it the outer call's tangent inside?"),
    ("slope(lambda x: x * slope(lambda y: x + y, 1), c)",
     lambda d, c: d(lambda x: x * d(lambda y: x + y, 1), c),
     "Here the inner function uses the outer x, which to the inner call is a constant. Has the "
     "inner call a higher level, though its point is a plain number? Does the sum take the higher "
     "level of its operands?"),
    ("slope(lambda x: slope(lambda y: y * x * x, 2), c)",
     lambda d, c: d(lambda x: d(lambda y: y * x * x, 2), c),
     "The inner call's point is a plain number, and still its slope depends on x. Does the outer "
     "tangent survive, both in a product of two levels and in what the inner call returns?"),
    ("slope(lambda x: slope(lambda y: x * y * y + (y + x) * y, 2), c)",
     lambda d, c: d(lambda x: d(lambda y: x * y * y + (y + x) * y, 2), c),
     "Here the outer number is on the left of a product, and on the right of a sum. Does each "
     "operator take the higher level, whichever side has it?"),
    ("slope(lambda x: x * slope(lambda y: x * y * y, c), c)",
     lambda d, c: d(lambda x: x * d(lambda y: x * y * y, c), c),
     "Both calls are at the same point here, and each still needs a level of its own. Do you tell "
     "their numbers apart by a value, or by the point's id, or reuse a number made for that "
     "point?"),
    ("slope(lambda x: x + x * slope(lambda y: x * x, 3), c)",
     lambda d, c: d(lambda x: x + x * d(lambda y: x * x, 3), c),
     "Here the inner function ignores its argument, so its slope is 0. Its result has a tangent, "
     "but whose? Do you check the result's level?"),
    ("slope(lambda x: slope(lambda y: x * y * y, x) * slope(lambda z: z * z + x, x), c)",
     lambda d, c: d(lambda x: d(lambda y: x * y * y, x) * d(lambda z: z * z + x, x), c),
     "One inner call passes, and here a second follows it, while the outer call is still running. "
     "What does the end of a call do to your count of levels? The second still needs a higher "
     "level than the outer one."),
    ("three calls deep, for x * (y + z) * z * y * x",
     lambda d, c: d(lambda x: d(lambda y: d(lambda z: x * (y + z) * z * y * x, y + x), x), c),
     "Two levels pass, and here there are three. Numbers meet whose levels are two apart. Does "
     "your code count on neighbouring levels, or on the parts of a number being plain?"),
    ("the fourth derivative of x⁵", _fourth,
     "Here the calls are four deep, and all go through the same lines of code. Is there a limit "
     "on the levels, or does a level come from the function's code?"),
    ("twelve calls deep", _twelve_deep,
     "A few levels pass, and here there are twelve. Each needs to be distinct, and higher than "
     "those around it. Is there a fixed number of them, or are they compared as text? Does the "
     "work multiply with each level?"),
    ("a function that calls slope on itself", _recursive,
     "Two running calls have the same f here. Does a level belong to the function, where it should "
     "belong to the call?"),
    ("120 products in a row", _doubling,
     "Each result is used twice here. The work has to grow in step with the operations. Do you "
     "keep a formula or a list of terms, which doubles at each step?"),
    ("slope(lambda x: x * x + 1e18, c)", lambda d, c: d(lambda x: x * x + 1e18, c),
     "Here a large constant would swamp any small step. Do you take a difference of two values? "
     "The result has to be exact."),
    ("a call whose f raises a KeyError", _passes_an_error_on,
     "The error has to reach the caller as it is. Do you catch it, or return from a `finally`?"),
    ("a nested call after one whose f raised", _after_an_error,
     "An inner call fails, and the outer f catches that and goes on. The outer call is still "
     "running, and keeps its level. Does the error reset your count of levels, or leave it too "
     "high for the outer call to find its own?"),
    ("the same, where the error passes through two calls, inside two others", _after_a_deep_error,
     "Here two calls end with the error, and two go on. Does each failed call undo just its own "
     "change to your count of levels?"),
]  # fmt: skip


def _cases(rng: Generator, answer: GetAnswer) -> Iterator[Case]:
    def probe(program: _Program, c: float) -> Probe:
        yield Observation("the result", program(answer(), c))

    for text, program, hint in _PROGRAMS:
        c = float(draw(rng))
        given = f", with c = {c}" * (
            not text.startswith("slope") or bool(re.search(r"\bc\b", text))
        )
        yield Case(text + given, partial(probe, program, c), hint=hint)

    def calls() -> Probe:
        seen: list[Any] = []

        def square(x: Any) -> Any:
            seen.append(x)
            return x * x

        answer()(square, 1.5)
        yield Observation(
            "calls of f", len(seen), "One run gives the value and the tangent together."
        )

    yield Case("how often f is called", calls)


_RIGHT = """
class Number:
    def __init__(self, tag, value, tangent):
        self.tag, self.value, self.tangent = tag, value, tangent

    def __add__(self, other):
        tag = max(self.tag, tag_of(other))
        (a, da), (b, db) = parts(self, tag), parts(other, tag)
        return Number(tag, a + b, da + db)

    def __mul__(self, other):
        top = max(self.tag, tag_of(other))
        (a, da), (b, db) = parts(self, top), parts(other, top)
        return Number(top, a * b, da * b + a * db)

    __radd__, __rmul__ = __add__, __mul__


def tag_of(x):
    return x.tag if isinstance(x, Number) else 0


def parts(x, tag):
    return (x.value, x.tangent) if tag_of(x) == tag else (x, 0)


depth = [0]


def slope(f, x):
    depth[0] += 1
    mine = depth[0]
    try:
        return parts(f(Number(mine, x, 1)), mine)[1]
    finally:
        depth[0] -= 1
"""

MISTAKES = edits_of(
    _RIGHT,
    Mistake(
        "has one ε for all calls",
        {"mine = depth[0]": "mine = 1"},
        hint="The inner call has counted the outer call's tangent as its own. A number has to "
        "know which call its tangent belongs to.",
    ),
    Mistake(
        "reads any tangent from the result",
        {"parts(f(Number(mine, x, 1)), mine)[1]": "getattr(f(Number(mine, x, 1)), 'tangent', 0)"},
        hint="The inner function never used its argument, so its slope is 0. The tangent that you "
        "read off its result belongs to the outer call.",
    ),
    Mistake(
        "lets the left operand choose the level",
        {"tag = max(self.tag, tag_of(other))": "tag = self.tag"},
        hint="In `x + y` the outer call's number is on the left, and it has buried the inner "
        "call's tangent inside its value. Which level has to end up on the outside?",
    ),
    Mistake(
        "has no reflected operators",
        {"    __radd__, __rmul__ = __add__, __mul__\n": ""},
        hint="A plain number on the left of + or * does not know your class. Python then asks the "
        "right operand, through the methods that chapter 01's Scalar has for that.",
        error="unsupported operand",
    ),
)

ALTERNATIVES = [
    Variant("counts the depth", source=_RIGHT),
    Variant(
        "as a polynomial in all the ε",
        source="""
        class Polynomial:
            def __init__(self, terms):
                self.terms = terms  # by the set of the ε in each

            def __add__(self, other):
                total = dict(self.terms)
                for key, number in terms_of(other).items():
                    total[key] = total.get(key, 0) + number
                return Polynomial(total)

            def __mul__(self, other):
                total = {}
                for left, a in self.terms.items():
                    for right, b in terms_of(other).items():
                        if not left & right:
                            total[left | right] = total.get(left | right, 0) + a * b
                return Polynomial(total)

            __radd__, __rmul__ = __add__, __mul__


        def terms_of(x):
            return x.terms if isinstance(x, Polynomial) else {frozenset(): x}


        def slope(f, x):
            own = frozenset([object()])
            found = terms_of(f(Polynomial({own: 1}) + x))
            terms = {key - own: number for key, number in found.items() if key & own}
            return Polynomial(terms) if any(terms) else terms.get(frozenset(), 0)
        """,
    ),
]

NESTED = Challenge(
    "15.nested",
    "coursekit.chapters.ch15_forward_mode.nested_answer:slope",
    _cases,
    MISTAKES,
    ALTERNATIVES,
    starter=_STARTER,
    forbidden=["minitorch"],
)
