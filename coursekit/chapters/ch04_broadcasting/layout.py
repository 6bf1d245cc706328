"""The personal problem of chapter 04: one Function for a generated formula in index notation.

Every variant has the same steps. The rows of x are split into two axes, its three axes are moved
in a cycle, w is transposed, and each is broadcast. Variants differ in which index of y stands
where, in one function and in two constants.
"""

from collections.abc import Iterator
from functools import partial
from types import SimpleNamespace
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from coursekit.checks.rules import draw, habit_cases, one_function_case, shaped_case
from coursekit.formulas import BOUNDED, Choices
from coursekit.model import Case, GetAnswer, Mistake, Variant
from coursekit.standalone import Problem, personal_problem
from minitorch import Tensor
from minitorch.devices import Array

from .rule_cases import by_halves, only_w_case

_INDICES = "ijkm"
_IMPORTS = "from minitorch import Tensor\nfrom minitorch.autograd import Context, Function\n"
_FORWARD = (
    "With one element, no axis can be out of place, so the formula itself differs. Is each "
    "constant on its own input, and is the function applied once, to the whole sum?"
)
_SLOPE = (
    "Forward is right, and with one element no axis can be out of place. Check the three factors: "
    "the incoming gradient, the function's slope at the whole scaled sum (not at x or y), and this "
    "input's own constant."
)
_ORDER = (
    "This is the first case in which the order of the axes matters. If forward is wrong, check "
    "which index of x is the multiplied one, and where each index stands in y. If a gradient is, "
    "undo forward's views from the last to the first."
)
_DIFFERENT_SIZES = (
    "Here the four sizes all differ, and with equal ones it passes. Which axis of x or w does each "
    "size come from, in every reshape?"
)
_SIZE_ONE = (
    "Here some sizes are 1, and others are not. Those axes still count, so choose axes by their "
    "positions, and never by their sizes, as a bare squeeze() does."
)


class _Axes(NamedTuple):
    """Axes of y, by the part that their indices play in x and in w."""

    block: int
    row: int  # within a block of rows of x
    column: int
    of_w: tuple[int, int]


def generate(variant: int) -> Problem:
    """The problem with this number."""
    choices = Choices("04.layout", variant)
    absent = choices.pick(range(4))  # the one index of y that x does not have
    order, inverse = choices.pick([((1, 2, 0), (2, 0, 1)), ((2, 0, 1), (1, 2, 0))])
    of_x = [axis for axis in range(4) if axis != absent]
    block, row, column = (of_x[each] for each in inverse)
    shared = choices.pick([block, row])
    axes = _Axes(block, row, column, of_w=(max(absent, shared), min(absent, shared)))
    f = choices.pick(BOUNDED)
    alpha, beta = choices.constant(1.2), choices.constant(0.2)

    def formula(x: Tensor, w: Tensor) -> Tensor:
        sizes = dict(zip(axes.of_w, w.shape, strict=True)) | {column: x.shape[1]}
        sizes[block + row - shared] = len(x) // sizes[shared]
        at = [Tensor(each) for each in np.indices([sizes[axis] for axis in range(4)])]
        from_x = x[sizes[row] * at[block] + at[row], at[column]]
        return f.run(alpha * from_x + beta * w[at[axes.of_w[0]], at[axes.of_w[1]]])

    b, r, c, p, q = (_INDICES[axis] for axis in (block, row, column, *axes.of_w))
    x_shape, w_shape = f"({b} · {r}, {c})".upper(), f"({p}, {q})".upper()
    stated = f.stated.format(f"{alpha} · x[{r.upper()} · {b} + {r}, {c}] + {beta} · w[{p}, {q}]")
    head = f'''{_IMPORTS}

class Layout(Function):
    """For x of shape {x_shape} and w of shape {w_shape}, the y of shape (I, J, K, M) with

    y[i, j, k, m] = {stated}
    """

    @staticmethod
    def forward(ctx: Context, x: Tensor, w: Tensor) -> Tensor:
'''
    backward = """

    @staticmethod
    def backward(ctx: Context, grad_y: Tensor) -> tuple[Tensor, Tensor]:
"""
    known = f"w.shape[{axes.of_w.index(shared)}]"
    split = f"{known}, -1" if shared == block else f"-1, {known}"
    others = tuple(axis for axis in range(4) if axis not in axes.of_w)
    parts = f"""\
        from_x = x.reshape({split}, x.shape[1]).permute{order}.unsqueeze({absent})
        from_w = w.T.unsqueeze({others[0]}).unsqueeze({others[1]})
        u = {alpha} * from_x + {beta} * from_w
"""
    solution = f"""{head}\
        ctx.save_for_backward(x, w)
{parts}\
        return {f.code.format("u")}{backward}\
        x, w = ctx.saved_tensors
{parts}\
        grad_u = grad_y * {f.slope.format("u")}
        grad_x = grad_u.sum({absent}).permute{inverse}.reshape(x.shape)
        grad_w = grad_u.sum({others}).T
        return {alpha} * grad_x, {beta} * grad_w
"""
    blank = "        raise NotImplementedError  # about {} lines"
    starter = f"{head}{blank.format(5)}{backward}{blank.format(8)}"
    mistakes = [
        Mistake(
            "permutes the gradient as forward permuted x",
            {f".permute{inverse}.reshape": f".permute{order}.reshape"},
            hint="The gradient for x has the right numbers, in the wrong places. Is the order of "
            "axes that forward used its own inverse?",
        ),
        Mistake(
            "reshapes the gradient without moving its axes back",
            {f".permute{inverse}.reshape": ".reshape"},
            hint="The gradient for x has the right numbers, in the wrong places. A reshape keeps "
            "row-major order, so the axes must stand as they did in x before you join them.",
        ),
        Mistake(
            "reshapes the gradient of w in place of transposing it",
            {f"sum({others}).T": f"sum({others}).reshape(w.shape)"},
            hint="The gradient for x is right. For w, compare the order of its two indices with "
            "their order in y. Does a reshape swap them?",
        ),
        Mistake(
            "averages over the copies",
            {f"sum({absent})": f"mean({absent})", f"sum({others})": f"mean({others})"},
            hint="The gradients of an element's copies are averaged. What does an element that is "
            "used several times get from its uses?",
        ),
        Mistake(
            "forgets the constants",
            {f"{alpha} * grad_x, {beta} * grad_w": "grad_x, grad_w"},
            hint="Each gradient lacks a constant factor. Each input is scaled before it is used, "
            "and that step has a slope too.",
        ),
    ]
    all_at_once = f"permute{(block, row, column, absent)}.sum(3)"
    alternatives = [
        Variant("permutes before it sums", {f"sum({absent}).permute{inverse}": all_at_once})
    ]
    oracle = SimpleNamespace(apply=formula)
    return Problem(starter, solution, oracle, partial(_cases, axes), mistakes, alternatives)


def _cases(axes: _Axes, rng: Generator, answer: GetAnswer) -> Iterator[Case]:
    def rule(x: Tensor, w: Tensor) -> Tensor:
        y: Tensor = answer().apply(x, w)
        return y

    def inputs(*sizes: int) -> dict[str, Array]:
        x = draw(rng, (sizes[axes.block] * sizes[axes.row], sizes[axes.column]))
        return {"x": x, "w": draw(rng, tuple(sizes[axis] for axis in axes.of_w))}

    for sizes, hint in [
        ((1, 1, 1, 1), ""),
        ((2, 2, 2, 2), _ORDER),
        ((2, 3, 4, 5), _DIFFERENT_SIZES),
        ((3, 1, 2, 1), _SIZE_ONE),
        ((1, 2, 1, 3), _SIZE_ONE),
    ]:
        case = shaped_case(rule, f"y of shape {sizes}", rng, **inputs(*sizes))
        yield case.hinting(hint) if hint else by_halves(case, _FORWARD, x=_SLOPE, w=_SLOPE)
    small = inputs(2, 1, 2, 2)
    yield one_function_case(rule, small)
    yield from habit_cases(rule, small, rng)
    yield only_w_case(rule, small, inputs(1, 1, 1, 1))


LAYOUT = personal_problem("04.layout", "Layout", generate, needs_xp=True)
