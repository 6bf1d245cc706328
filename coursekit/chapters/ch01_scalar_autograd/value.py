"""The challenge of chapter 01: a scalar engine of any design, from an empty cell."""

import math
import sys
from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from types import FrameType
from typing import Any

from numpy.random import Generator

from coursekit.checks.rules import draw
from coursekit.checks.sweeps import sweep_of
from coursekit.model import Case, GetAnswer, Observation, Probe
from coursekit.standalone import Challenge

from .graph_cases import MANY_LENGTHS, UNEVEN
from .value_variants import ALTERNATIVES, MISTAKES

_STARTER = '''
import math


class Value:
    """A number that can be differentiated."""

    def __init__(self, value):
        raise NotImplementedError  # about 35 lines, with the other methods
'''
_VALUE = (
    "This is wrong before any gradient is needed. Does the operation compute the right number, "
    "with its operands in order and its sign kept? Does anything change an operand's value?"
)
_SECOND_PASS = (
    "One pass is right, and here there are two, so a leaf should hold the sum of their gradients. "
    "Does the first leave something behind in the nodes, such as a gradient or a mark, or use the "
    "graph up? Does the second clear what the first has added?"
)
_PATH_BY_PATH = (
    "This graph has few nodes and 2⁵⁰ paths, and your backward was stopped. Does it pass through a "
    "node once for each path that leads there?"
)
_SEARCHING = (
    "On this long chain, your backward compares each node with very many others. It may look at "
    "each only a few times. Does it search a list, with `in`, index or remove? How could it know "
    "at a glance that it has met a node?"
)
_ON_THE_LEFT = (
    "Here a plain number stands on the left, and on the right it passes. Python then calls the "
    "reflected method, such as __rsub__, in which self is the operand on the right."
)
_USED_TWICE = (
    "Here one Value is both operands, and distinct ones pass. Both uses add to its gradient, and "
    "it passes the total on just once. Does an assignment, a dict or a set lose a use? Is the "
    "node handled twice, or left waiting?"
)
_TWO_PATHS = (
    "Here a short path and a long one lead to the same node. It has to collect the gradient from "
    "both before it passes any on, and then pass it on once. Does your order make sure of that?"
)
_ZERO = (
    "Here a number or a gradient is exactly 0, and others pass. Such a node has its slopes like "
    "any other, and the pass has to go on past it. Does a test of yours take 0 for missing or end "
    "the pass, or does a slope divide by it?"
)
_CHAINED = (
    "Each operation passes alone, and here one feeds another. Does {} pass on its slope times its "
    "own result's gradient? Is that gradient complete by then, and does the pass go on to the "
    "leaves?"
)
_NEW = (
    "Here the result equals an operand, as 0 is added or the factor is 1. Each operation still "
    "makes a new Value, which passes its gradient on. Does a shortcut hand back the old one, or a "
    "copy with no link to it?"
)
_PROGRAMS = {
    "a.backward()": "Here backward starts at a leaf. A leaf's .grad starts at 0, and the gradient "
    "of any number with respect to itself is 1. Does that reach .grad, exactly once, when there "
    "are no parents?",
    "c = a + b; c.backward()": "This is a single sum, which moves as fast as either operand. Does "
    "the result remember both? Does the pass start from a gradient of 1, and add to each leaf's "
    ".grad once?",
    "c = a * b; c.backward()": "A sum passes, and this is a single product. If one factor moves, "
    "which number decides how far the product moves? Is each slope paired with the right operand?",
    "c = a - b; c.backward()": "A sum passes, and this is a difference. Its two operands have "
    "slopes of opposite signs. If you build it from other operations, does each of those record "
    "its inputs, and pass its gradient on?",
    "c = a.tanh(); c.backward()": "This is tanh alone, so a.grad is its slope. Test your formula "
    "against a central difference. Is it written in terms of the input or of the output, and is "
    "that the one you give it?",
    "a = Value(-0.8); b = Value(1.4); c = a.tanh(); d = b.tanh(); c.backward(); d.backward()": (
        "Here tanh is given a number of each sign, in two separate graphs. Its value changes sign "
        "with its input, and its slope does not. And does a pass leave the other graph alone?"
    ),
    "c = a + b; d = c.tanh(); d.backward()": _CHAINED.format("the sum"),
    "c = a * b; d = c.tanh(); d.backward()": _CHAINED.format("the product"),
    "c = a - b; d = c.tanh(); d.backward()": _CHAINED.format("the difference"),
    "c = a.tanh(); d = c * b; d.backward()": _CHAINED.format("tanh"),
    "c = a.tanh().tanh(); d = c + b; d.backward()": UNEVEN,
    "c = a.tanh().tanh(); d = b + c; d.backward()": UNEVEN,
    "c = (a + 2) * 3 - 0.5; c.backward()": "Here some operands are plain numbers, both int and "
    "float, and Values pass. Does each of your three operators accept both kinds?",
    "c = 2 + 0.5 * a; c.backward()": _ON_THE_LEFT,
    "c = 3 - a; c.backward()": _ON_THE_LEFT,
    "c = 0.5 - (1.5 + 3 * a); c.backward()": "Here plain numbers stand on the left again. Does "
    "each of __radd__, __rsub__ and __rmul__ accept both an int and a float?",
    "c = a * a; c.backward()": _USED_TWICE,
    "c = a - a; c.backward()": _USED_TWICE,
    "c = a + a; d = c + c; d.backward()": _USED_TWICE,
    "a = Value(0.6); b = Value(0.6); c = (a + 1) * (b + 1).tanh(); c.backward()": (
        "Here different nodes have equal values. They are still different nodes. Does your code "
        "recognise a node by its value?"
    ),
    "c = a.tanh() + a.tanh(); c.backward()": "Here two operations use the same leaf, and each has "
    "a term for its gradient. Does tanh add its term, or assign it? Does the leaf get its total "
    "just once?",
    "c = a * b; d = c.tanh() * c; d.backward()": _TWO_PATHS,
    "c = a * b; d = c * c.tanh(); d.backward()": _TWO_PATHS,
    "c = a * b; d = c * 3; c.backward()": "Here backward starts from c, and d is made from c "
    "but has no part in it. Does your pass start at self, and visit only what self was made from?",
    "c = a * b; d = c * 3; e = c * 5; d.backward()": "Here c is used by e too, which has no part "
    "in this pass. Does c wait for a gradient from e? Only the uses that lead to the output count, "
    "and those are not known before backward is called.",
    "c = a * b; c.backward(); c.backward()": _SECOND_PASS,
    "c = a * b; d = c * 3; e = c * 5; d.backward(); e.backward()": _SECOND_PASS,
    "c = a * b; c.backward(); a.backward()": "Here backward is called on a leaf that has a "
    "gradient already. Every call adds to .grad, and that goes for the node where it starts too.",
    "c = (a * b) * 0 + (0 - a); c.backward()": _ZERO,
    "c = (a - a.value) * b; c.backward()": _ZERO,
    "a = Value(0.0); b = Value(1.5); c = a.tanh() * b; c.backward()": _ZERO,
    "c = 0 + a; d = c + 0; e = d - 0; e.backward()": _NEW,
    "c = 1 * a; d = c * 1; d.backward()": _NEW,
    "c = a * 0; d = 0 * b; c.backward(); d.backward()": "Here a factor is a plain 0. The product "
    "is still a new Value, with slopes of its own. Does a shortcut hand back the number?",
    "c = (a * 1e20) * 1e-20; d = (c * 1e-20) * 1e20; d.backward()": "Here huge and tiny numbers "
    "meet, and the result is ordinary. Is anything rounded, clipped, or skipped for being small?",
    "a = Value(2e-200); b = Value(3e-200); c = a * b; c.backward(); a.grad *= 1e200": (
        "Here a product is too small for a float, and rounds to 0, but its slopes do not. Is a "
        "slope worked out from the product, or skipped because that is 0?"
    ),
    "c = ((a + 8).tanh() + (b - 8).tanh()) * 1000; c.backward()": "Here tanh is nearly flat, and "
    "its steep part passes. The slope is small but not 0. Is anything clipped or rounded?",
    "c = (a + 298).tanh() + (a - 298).tanh() * b; c.backward()": "Here tanh is given large "
    "numbers of both signs. Its value is ±1 and its slope is tiny. Does something overflow on the "
    "way, such as the square of an exponential?",
    "c = a * b; c.backward(); a.grad = 0.0; c.backward()": "Here the caller clears a.grad between "
    "two passes. A pass adds to what .grad holds now. Do you keep a total anywhere else?",
}
_ONE_STEP = [*_PROGRAMS][:5]  # their hints are about slopes, and would not explain a wrong value


class _Stopped(BaseException):
    pass


def _cases(rng: Generator, answer: GetAnswer) -> Iterator[Case]:
    tangles = [(_random_program(rng, size), _TWO_PATHS) for size in (4, 4, 8, 8, 12, 12)]
    for program, hint in [*_PROGRAMS.items(), *tangles]:
        a, b = draw(rng, (2,)).tolist()
        leaves = "" if "Value" in program else f"a = Value({a}); b = Value({b}); "
        text = leaves + program
        is_plain = program in _ONE_STEP
        yield Case(text, partial(_run, text, answer, is_plain=is_plain), hint=hint)
    yield Case("x = x + x, 50 times over", partial(_diamonds, a, answer, lambda x: x + x))
    probe = partial(_diamonds, a, answer, lambda x: x + (x + 1))
    yield Case("x = x + (x + 1), 50 times over", probe)
    yield Case("x = x + a, 3,000 times over", partial(_chain, a, answer)).hinting(
        "Small graphs pass, and this one is 3,000 deep. Does your backward recurse, or stop at "
        "some depth?"
    )
    probe = partial(_diamonds, a, answer, lambda x: x + x * 1.0, count=300, steps=200_000)
    hint = f"{MANY_LENGTHS} Or do you search a list?"
    yield Case("x = x + x * 1.0, 300 times over", probe, hint=hint)
    operands = [*product("a", "ab01"), *product("b", "ab01"), *product("01", "ab")]
    texts = [
        f"a = Value({a}); b = Value({choice}); c = {left} {sign} {right}; d = c * c + c * a; "
        "d.backward(); c.backward(); d.backward()"
        for choice, sign, (left, right) in product([0.0, 1.0], "+-*", operands)
        if choice == 0 or "b" in (left, right)
    ]
    trials = (Case(text, partial(_run, text, answer)) for text in texts)
    features = "operands that are 0, 1, plain numbers or the same Value with several passes"
    yield sweep_of("many operations, each with three passes", trials, features)


def _random_program(rng: Generator, size: int) -> str:
    """Each step uses the last result and any earlier one. A tanh now and then keeps them small."""
    names, lines = "abcdefghijklmn", []
    for n in range(2, size + 2):
        left, right = rng.permutation([names[n - 1], names[rng.integers(n)]])
        step = f"{left} {'+-*'[rng.integers(3)]} {right}"
        lines.append(f"{names[n]} = {f'({step}).tanh()' if n % 3 == 0 else step}")
    return "; ".join([*lines, f"{names[size + 1]}.backward()"])


def _run(program: str, answer: GetAnswer, *, is_plain: bool = False) -> Probe:
    """The case's description is its code, so that a student can paste it into a cell."""
    made: dict[str, Any] = {}
    exec(program, {"Value": answer()}, made)
    for name, each in made.items():
        yield Observation(f"{name}.value", each.value, _VALUE, is_telling=is_plain)
    for name in "ab":
        yield Observation(f"{name}.grad", made[name].grad)
    advice = "Each operation makes a new Value, even one that adds 0 or multiplies by 1."
    yield Observation("every result is new", len({*map(id, made.values())}) == len(made), advice)


def _diamonds(
    value: float,
    answer: GetAnswer,
    double: Callable[[Any], Any],
    count: int = 50,
    steps: int = 50_000,
) -> Probe:
    a = top = answer()(value)
    for _ in range(count):
        top = double(top)
    # What a tiny graph costs is allowed on top, for a design that walks one tape of everything.
    tiny = answer()(value) + 1
    limit = 2 * _steps(tiny.backward, math.inf) + steps
    finished = _steps(top.backward, limit) <= limit
    yield Observation("backward finishes in a few steps for each node", finished, _PATH_BY_PATH)
    if finished:
        yield Observation(
            "the gradient of the first x", a.grad, "Each step doubles it, with no limit."
        )


def _steps(action: Callable[[], object], limit: float) -> int:
    """The lines, calls and returns that the action takes. It is stopped once past the limit."""
    count, previous = 0, sys.gettrace()

    def watch(frame: FrameType, event: str, argument: object) -> Any:
        nonlocal count
        count += 1
        if count > limit:
            raise _Stopped
        return watch

    sys.settrace(watch)
    try:
        action()
    except _Stopped:
        pass
    finally:
        sys.settrace(previous)
    return count


def _chain(value: float, answer: GetAnswer) -> Probe:
    a = top = answer()(value)
    for _ in range(3000):
        top = top + a
    finished = _compares_within(top.backward, type(top), 300_000)
    label = "backward finishes with a few comparisons for each node"
    yield Observation(label, finished, _SEARCHING, is_telling=True)
    if finished:
        yield Observation("a.grad, where x started as a", a.grad)


def _compares_within(action: Callable[[], object], cls: Any, limit: int) -> bool:
    """Does the action finish within so many uses of `==` on cls? A list's search runs no line."""
    original, is_own = cls.__eq__, "__eq__" in vars(cls)

    def compare(node: object, other: object) -> Any:
        nonlocal limit
        limit -= 1
        if limit < 0:
            raise _Stopped
        return original(node, other)

    cls.__eq__ = compare
    try:
        action()
    except _Stopped:
        pass
    finally:
        cls.__eq__ = original
        if not is_own:
            del cls.__eq__
    return limit >= 0


VALUE = Challenge(
    "01.value",
    f"{__name__}_answer:Value",
    _cases,
    MISTAKES,
    ALTERNATIVES,
    starter=_STARTER,
    forbidden=["minitorch", "sys.setrecursionlimit"],
)
