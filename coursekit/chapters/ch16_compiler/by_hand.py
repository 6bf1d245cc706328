"""The personal problem of chapter 16: optimising a generated function by hand.

Each variant has dead code, a repeat, a repeat of that, and a change in place, after which one of
two lines that look like repeats is none. Variants differ in which, and in functions and constants.
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin
from numpy.random import Generator

from coursekit.formulas import Choices
from coursekit.model import Case, GetAnswer, Mistake, Observation, Probe, Variant
from coursekit.standalone import Problem, personal_problem

_FEWEST = 9
_COUNT = f"it takes at most {_FEWEST} operations"
_RESULT = (
    "Compare your values with the original's, line by line. Is each computed on its own side of "
    "the change in place? Have you changed in place a value that is read again later?"
)
_INPUTS = (
    "The caller sees the inputs afterwards. The one that the original changes in place has to "
    "change in the same way, once, and the other has to stay as it was."
)
_WORK = (
    "The results are right, with too much work. Cross out each line that the result does not "
    "need. Then look for repeats, and for lines that become repeats once those have gone."
)


class _Counted(NDArrayOperatorsMixin):
    """An array that counts the operations on it, and on all that is made from it."""

    def __init__(self, value: Any, calls: list[object]) -> None:
        self._value, self._calls = value, calls

    def __array_ufunc__(self, ufunc: Any, method: str, *operands: Any, out: Any = None) -> Any:
        self._calls.append(ufunc)
        values = [getattr(each, "_value", each) for each in operands]
        result = getattr(ufunc, method)(*values, out=out and out[0]._value)
        return out[0] if out else _Counted(result, self._calls)


def generate(variant: int) -> Problem:
    """The problem with this number."""
    choices = Choices("16.by_hand", variant)
    f, g, h = (f"np.{choices.pick(['sin', 'cos', 'tanh', 'arctan'])}" for _ in range(3))
    k, j = map(choices.constant, (1.2, 0.2))
    changed, other = choices.pick([("x", "y"), ("y", "x")])
    lines = [f"a = {f}(x)", f"b = {g}(y)", f"c = a * {k}", f"d = {h}(b)", f"e = {f}(x)"]
    lines += [f"u = e * {k}", "v = d + c", f"{changed} += {j}", f"p = {f}(x)", f"q = {g}(y)"]
    lines += [f"r = p * {k}", "w = v * r", f"z = {g}(y) - b" if changed == "y" else "z = r - c"]
    lines += ["return (u + q) * (z + r)" if changed == "y" else "return (u + q) * z"]
    body = "".join(f"    {line}\n" for line in lines)
    head = f'''import numpy as np
from numpy.typing import ArrayLike


def optimised(x: ArrayLike, y: ArrayLike) -> ArrayLike:
    """Do all that this does, for arrays x and y, in at most {_FEWEST} operations:

{body}    """
'''
    start = f"    b = {g}(y)\n    c = {f}(x) * {k}\n    {changed} += {j}\n"
    if changed == "y":
        fresh, stale = f"q = {g}(y)", "q = b"
        solution = f"{head}{start}    {fresh}\n    return (c + q) * (q - b + c)\n"
    else:
        fresh, stale = f"r = {f}(x) * {k}", "r = c"
        solution = f"{head}{start}    {fresh}\n    return (c + b) * (r - c)\n"
    namespace: dict[str, Any] = {"np": np}
    exec(f"def original(x, y):\n{body}", namespace)
    mistakes = [
        Mistake(
            "reuses a result from before the change",
            {f"\n    {fresh}\n    return (c": f"\n    {stale}\n    return (c"},
            hint=f"One line that looks like a repeat is none. Which lines read {changed} after it "
            f"has changed? Those that read only {other} are not affected.",
        ),
        Mistake(
            "leaves the input as it was",
            {f"* {k}\n    {changed} += {j}": f"* {k}\n    {changed} = {changed} + {j}"},
            hint=f"The result is right, but the caller's {changed} has to change too.",
        ),
        Mistake(
            "keeps the dead code",
            {"    return (c": f"    v = {h}(b) + c\n    return (c"},
            hint="The results are right, but some work is not needed. Go from the last line "
            "upward, "
            "and cross out each line whose result no remaining line reads. Then look for repeats.",
        ),
    ]
    alternatives = [
        Variant("names the sum", {"    return (c +": "    first = c\n    return (first +"})
    ]
    starter = f"{head}    raise NotImplementedError  # about 5 lines"
    original = namespace["original"]
    return Problem(starter, solution, original, partial(_cases, original), mistakes, alternatives)


def _probe(get: Callable[[], Any], arrays: Any) -> Probe:
    calls: list[object] = []
    x, y = (_Counted(each.copy(), calls) for each in arrays)
    yield Observation("the result", getattr(get()(x, y), "_value", None), _RESULT)
    yield Observation("x afterwards", x._value, _INPUTS)
    yield Observation("y afterwards", y._value, _INPUTS)
    yield Observation(_COUNT, len(calls) <= _FEWEST, _WORK)


def _cases(original: Any, rng: Generator, answer: GetAnswer) -> Iterator[Case]:
    for size in (1, 3):
        arrays = rng.uniform(-1, 1, (2, size))
        expected = [*list(_probe(lambda: original, arrays))[:-1], Observation(_COUNT, True, _WORK)]
        yield Case(f"x and y of shape ({size},)", partial(_probe, answer, arrays), expected)


BY_HAND = personal_problem("16.by_hand", "optimised", generate)
