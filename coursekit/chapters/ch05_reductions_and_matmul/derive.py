"""The personal problem of chapter 05: one Function for a generated formula with a row sum in it.

Every variant has the same graph, and so the same derivation: x reaches y along two paths, one of
them through the sum. Variants differ in three functions and three constants.
"""

from collections.abc import Iterator
from types import SimpleNamespace

import numpy as np
from numpy.random import Generator

from coursekit.chapters.ch04_broadcasting.rule_cases import by_halves, only_w_case
from coursekit.checks.rules import draw, habit_cases, one_function_case, shaped_case
from coursekit.formulas import BOUNDED, Choices, Elementwise
from coursekit.model import Case, GetAnswer, Mistake, Variant
from coursekit.standalone import Problem, personal_problem
from minitorch import Tensor

_OF_A_POSITIVE = [
    Elementwise("1 / {}", "(1 / {})", "(-1 / {} ** 2)", lambda s: 1 / s),
    Elementwise("log({})", "{}.log()", "(1 / {})", Tensor.log),
    Elementwise("sqrt({})", "{}.sqrt()", "(0.5 / {}.sqrt())", Tensor.sqrt),
    Elementwise("1 / sqrt({})", "{} ** -0.5", "(-0.5 * {} ** -1.5)", lambda s: s**-0.5),
]
_IMPORTS = "from minitorch import Tensor\nfrom minitorch.autograd import Context, Function\n"
_FORWARD = (
    "With one element, no axis can be wrong, so the formula itself differs. Is the square taken "
    "after the function, the constant added outside the sum, and w added after x is scaled?"
)
_FOR_W = (
    "Forward is right. w has one path to y, and not through s. Follow it back from y. Does "
    "each operation on the way give a factor, the product included? And is each slope taken at "
    "that function's whole argument?"
)
_FOR_X = (
    "Forward and the gradient for w are right. x reaches y along two paths, one of them through s. "
    "Follow each back from y. Does every operation on the way give a factor, even a square or a "
    "scaling by a constant? And are the two paths added?"
)
_ZEROS = (
    "Here x has a single column, and zeros make some functions exactly 0. The same formulas and "
    "shapes hold. Do you recover a factor or a slope by a division, which gives 0 / 0, or treat "
    "zeros specially? Or does a bare squeeze() drop an axis?"
)
_ROW = (
    "This is the first row with two elements. They share one s, so its gradient is a sum over the "
    "row, and each x[i, k] affects the whole row of y."
)
_ROWS = (
    "This is the first x with two rows. Each row has its own s, summed along axis 1, which has to "
    "keep its axis. All the rows share w, so its gradient is a sum over them."
)
_NOT_SQUARE = (
    "Here x is not square, and a square one passes. Write the shape beside each intermediate "
    "result: s has one entry for each row, and w one for each column."
)


def generate(variant: int) -> Problem:
    """The problem with this number."""
    choices = Choices("05.derive", variant)
    p, q, r = map(choices.pick, (BOUNDED, BOUNDED, _OF_A_POSITIVE))
    a, b, c = map(choices.constant, (1.2, 0.2, 1.5))

    def formula(x: Tensor, w: Tensor) -> Tensor:
        return p.run(a * x + w) * r.run(c + (q.run(b * x) ** 2).sum(1, keepdim=True))

    head = f'''{_IMPORTS}

class Formula(Function):
    """For x of shape (N, D) and w of shape (D,), the y of shape (N, D) with

    s[i]    = {c} + Σₖ {q.stated.format(f"{b} · x[i, k]")}²
    y[i, j] = {p.stated.format(f"{a} · x[i, j] + w[j]")} · {r.stated.format("s[i]")}
    """

    @staticmethod
    def forward(ctx: Context, x: Tensor, w: Tensor) -> Tensor:
'''
    backward = """

    @staticmethod
    def backward(ctx: Context, grad_y: Tensor) -> tuple[Tensor, Tensor]:
"""
    parts = f"""\
        u, v = {a} * x + w, {b} * x
        s = {c} + ({q.code.format("v")} ** 2).sum(1, keepdim=True)
"""
    solution = f"""{head}\
        ctx.save_for_backward(x, w)
{parts}\
        return {p.code.format("u")} * {r.code.format("s")}{backward}\
        x, w = ctx.saved_tensors
{parts}\
        grad_u = grad_y * {r.code.format("s")} * {p.slope.format("u")}
        grad_s = (grad_y * {p.code.format("u")}).sum(1, keepdim=True) * {r.slope.format("s")}
        grad_v = grad_s * 2 * {q.code.format("v")} * {q.slope.format("v")}
        return {a} * grad_u + {b} * grad_v, grad_u.sum(0)
"""
    blank = "        raise NotImplementedError  # about {} lines"
    starter = f"{head}{blank.format(4)}{backward}{blank.format(7)}"
    row_sum = f"{p.code.format('u')}).sum(1, keepdim=True)"
    mistakes = [
        Mistake(
            "treats the row sum as a constant",
            {f" + {b} * grad_v": ""},
            hint="The gradient for w is right, and the one for x lacks a part. Draw the graph: "
            "along how many paths does x reach y?",
        ),
        Mistake(
            "gives the row sum the gradient of one output",
            {row_sum: f"{p.code.format('u')})"},
            hint="The gradient of s is not summed over its row. One s[i] is used by a whole row "
            "of y. What does backward do where forward has copied?",
        ),
        Mistake(
            "forgets the constants inside the functions",
            {f"{a} * grad_u + {b} * grad_v": "grad_u + grad_v"},
            hint="The gradient for x lacks the constants that multiply x. The functions are not "
            "applied to x itself, and the step from x to their arguments has a slope too.",
        ),
        Mistake(
            "forgets the constant inside the sum",
            {f" + {b} * grad_v": " + grad_v"},
            hint="The path through s is off by a constant factor. Which step on it did you skip?",
        ),
        Mistake(
            "drops the axis of the row sum",
            {row_sum: f"{p.code.format('u')}).sum(1)"},
            hint="A sum has dropped its axis, so its result is broadcast along the wrong one. "
            "Write each gradient's shape beside it.",
        ),
        Mistake(
            "forgets the square",
            {f"grad_s * 2 * {q.code.format('v')}": "grad_s"},
            hint="The path through the sum lacks the slope of the square. Follow it one operation "
            "at a time: each has a factor in the gradient.",
        ),
    ]
    alternatives = [Variant("leaves broadcasting to the engine", {"grad_u.sum(0)": "grad_u"})]
    oracle = SimpleNamespace(apply=formula)
    return Problem(starter, solution, oracle, _cases, mistakes, alternatives)


def _cases(rng: Generator, answer: GetAnswer) -> Iterator[Case]:
    def rule(x: Tensor, w: Tensor) -> Tensor:
        y: Tensor = answer().apply(x, w)
        return y

    # w comes first: its gradient is one term of that for x, so it narrows a fault down.
    first = shaped_case(lambda w, x: rule(x, w), "", rng, w=draw(rng, (1,)), x=draw(rng, (1, 1)))
    yield by_halves(first, _FORWARD, w=_FOR_W, x=_FOR_X)
    for rows, columns, hint in [(1, 2, _ROW), (2, 2, _ROWS), (3, 4, _NOT_SQUARE)]:
        x, w = draw(rng, (rows, columns)), draw(rng, (columns,))
        yield shaped_case(rule, "", rng, x=x, w=w).hinting(hint)
    zeros = {"x": np.array([[0.0], [0.7]]), "w": np.zeros(1)}
    yield shaped_case(rule, "", rng, **zeros).hinting(_ZEROS)
    inputs = {"x": draw(rng, (2, 3)), "w": draw(rng, (3,))}
    yield one_function_case(rule, inputs)
    yield from habit_cases(rule, inputs, rng)
    yield only_w_case(rule, inputs, zeros)


DERIVE = personal_problem("05.derive", "Formula", generate, needs_xp=True)
