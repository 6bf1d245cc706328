"""The personal problem of chapter 15: the tangent rule of a generated formula.

Every variant has the same graph: a quotient, whose two sides both depend on x, and one on w too.
Variants differ in three functions and three constants.
"""

from collections.abc import Iterator
from functools import partial
from types import SimpleNamespace

from numpy.random import Generator

from coursekit.checks.rules import draw
from coursekit.formulas import BOUNDED, Choices
from coursekit.model import Case, GetAnswer, Mistake, Observation, Probe, Variant
from coursekit.standalone import Problem, personal_problem
from minitorch import Tensor
from minitorch.devices import Array
from minitorch.func import jvp, vmap

from .cases import constant, unchanged
from .passes import backward_passes, forward_passes

_STEPS = "Give each step of forward a tangent of the same shape, in the same order."
_NESTED = (
    "The tangent is right, but a transform around this one cannot follow it. As for a backward, "
    "save only inputs or outputs, and compute the rest again in jvp, with tensor operations."
)


def generate(variant: int) -> Problem:
    """The problem with this number."""
    choices = Choices("15.derive", variant)
    p, q, r = (choices.pick(BOUNDED) for _ in range(3))
    a, b, c = map(choices.constant, (1.2, 0.2, 1.5))

    def formula(x: Tensor, w: Tensor) -> Tensor:
        return r.run(p.run(a * x * w).sum(1)) / (c + (q.run(b * x) ** 2).sum(1))

    head = f'''from minitorch import Tensor
from minitorch.autograd import Context, Function


class Formula(Function):
    """For x of shape (N, D) and w of shape (D,), the y of shape (N,) with

    s[i] = Σₖ {p.stated.format(f"{a} · x[i, k] · w[k]")}
    y[i] = {r.stated.format("s[i]")} / ({c} + Σₖ {q.stated.format(f"{b} · x[i, k]")}²)
    """

    @staticmethod
    def forward(ctx: Context, x: Tensor, w: Tensor) -> Tensor:
'''
    rule = """

    @staticmethod
    def jvp(ctx: Context, x_dot: Tensor, w_dot: Tensor) -> Tensor:
"""
    parts = f"""\
        u, v = {a} * x * w, {b} * x
        s = {p.code.format("u")}.sum(1)
        d = {c} + ({q.code.format("v")} ** 2).sum(1)
"""
    solution = f"""{head}\
        ctx.save_for_forward(x, w)
{parts}\
        return {r.code.format("s")} / d{rule}\
        x, w = ctx.saved_tensors
{parts}\
        u_dot, v_dot = {a} * (x_dot * w + x * w_dot), {b} * x_dot
        s_dot = ({p.slope.format("u")} * u_dot).sum(1)
        d_dot = (2 * {q.code.format("v")} * {q.slope.format("v")} * v_dot).sum(1)
        return ({r.slope.format("s")} * s_dot - {r.code.format("s")} * d_dot / d) / d
"""
    blank = "        raise NotImplementedError  # about {} lines"
    starter = f"{head}{blank.format(5)}{rule}{blank.format(8)}"
    mistakes = [
        Mistake(
            "treats w as a constant",
            {" + x * w_dot": ""},
            hint="Your tangent is right while w stands still. Here w moves too: where is it used?",
        ),
        Mistake(
            "treats the denominator as a constant",
            {f" - {r.code.format('s')} * d_dot / d": ""},
            hint="You followed x through the numerator. It reaches y along a second path.",
        ),
        Mistake(
            "adds the denominator's term",
            {"* s_dot - ": "* s_dot + "},
            hint="The term for the denominator has the wrong sign. Compare your Dual's quotient.",
        ),
        Mistake(
            "forgets the constants inside the functions",
            {f"{a} * (x_dot * w + x * w_dot), {b} * x_dot": "x_dot * w + x * w_dot, x_dot"},
            hint="The constants that multiply x are missing. A scaled input moves faster too.",
        ),
        Mistake(
            "forgets the square",
            {f"(2 * {q.code.format('v')} * ": "("},
            hint="The denominator's tangent lacks the slope of the square. Go step by step.",
        ),
        Mistake(
            "saves for backward",
            {"save_for_forward": "save_for_backward"},
            hint="Your jvp asks for an item that is not there, most likely a saved tensor. The two "
            "modes each have their own way to save: does forward use the one for jvp, and save all "
            "that jvp unpacks?",
            error="not enough values|out of range",
        ),
    ]
    alternatives = [Variant("spreads the division", {"* d_dot / d) / d": "* d_dot / d) * d**-1"})]
    return Problem(
        starter, solution, SimpleNamespace(apply=formula), _cases, mistakes, alternatives
    )


def _cases(rng: Generator, answer: GetAnswer) -> Iterator[Case]:
    def probe(arrays: list[Array], scale: float = 1) -> Probe:
        x, w, x_dot, w_dot = map(constant, arrays)
        given = scale * x_dot, scale * w_dot
        with backward_passes() as backward, forward_passes() as forward:
            y, y_dot = jvp(answer().apply, (x, w), given)
        tolerance = 1e-9 if arrays[0].itemsize == 8 else 1e-4
        yield Observation("the result of forward", y, tolerance=tolerance)
        yield Observation("the tangent", y_dot / scale, _STEPS, tolerance)
        yield Observation(
            "the dtype", str(y.dtype), "Something in forward is float64.", is_telling=True
        )
        advice = "The engine is not to find this tangent for you. Derive it, and write it out."
        yield Observation(
            "passes that it runs inside", len(backward) + len(forward) - 1, advice, is_telling=True
        )
        yield unchanged(arrays, [x, w, *(each / scale for each in given)])

    def drawn(rows: int, columns: int) -> list[Array]:
        return [draw(rng, shape) for shape in [(rows, columns), (columns,)] * 2]

    def values(arrays: list[Array]) -> Probe:
        yield Observation("the result of forward", answer().apply(*map(constant, arrays[:2])))

    x, w, x_dot, w_dot = drawn(1, 1)
    hint = (
        "Compare forward with the formula, step by step: the three constants, the three functions, "
        "and the square, which is taken of each term inside the denominator's sum."
    )
    yield Case("forward alone, for one element", partial(values, [x, w]), hint=hint)
    hint = "One element passes. Both sums run over k, which is axis 1, and leave one number a row."
    yield Case("forward alone, for x of shape (2, 3)", partial(values, drawn(2, 3)), hint=hint)
    for text, arrays, hint in [
        ("only w moves", [x, w, 0 * x_dot, w_dot], "Only the numerator moves here. Its tangent has "
         "a factor for each step: the constant and x, the inner function's slope, and the outer "
         "one's. Is each slope taken at its own step's input, and the whole divided once?"),
        ("w is 0, and only x moves", [x, 0 * w, x_dot, 0 * w_dot], "Only the denominator moves "
         "here. Does its tangent have the square's slope, the function's and the constant? Does it "
         "enter with a minus, over the denominator squared? And does anything divide by w?"),
        ("only x moves", [x, w, x_dot, 0 * w_dot], "Here x moves along both its paths. In the "
         "numerator, is its tangent multiplied by w? In the denominator's term, check the sign, "
         "each slope and constant, and the numerator's value as a factor."),
        ("x and w move", [x, w, x_dot, w_dot], "Each passes when it moves alone, and together "
         "their effects just add up. Do you multiply the two tangents, or keep only one term?"),
        ("x is 0", [0 * x, w, x_dot, w_dot], "A value of 0 can still move. Does your rule divide "
         "by x, or by a result such as the numerator, or skip a term?"),
    ]:  # fmt: skip
        yield Case(f"one element, where {text}", partial(probe, arrays), hint=hint)
    for rows, columns, hint in [
        (1, 2, "One element passes, and this row has two. The tangent of a sum is the sum of the "
         "tangents. Do you take a mean, or sum the factors before you multiply them?"),
        (2, 1, "One row passes, and here there are two. Does each have its own sums, along axis 1? "
         "Does a kept axis broadcast against one that has gone?"),
        (2, 2, "Several rows pass, and so do several columns. Does a number for each row meet the "
         "columns, when it is broadcast?"),
        (3, 4, "A square x passes, and this one is not. Is a size read from the wrong axis, or a "
         "product transposed?"),
    ]:  # fmt: skip
        yield Case(f"x of shape {rows, columns}", partial(probe, drawn(rows, columns)), hint=hint)
    hint = (
        "Here the tangents are huge, and the result has to grow exactly in proportion. Is a "
        "tangent clamped or normalised, or do you take a small step along it?"
    )
    yield Case(
        "tangents of about 2³⁰, in units of that", partial(probe, drawn(2, 2), 2**30), hint=hint
    )
    yield Case("float32", partial(probe, [each.astype("float32") for each in drawn(2, 2)]))

    def nested(arrays: list[Array], directions: Array) -> Probe:
        x, w, x_dot, w_dot = map(constant, arrays)

        def tangent(x: Tensor, w: Tensor, w_dot: Tensor = w_dot) -> Tensor:
            found: Tensor = jvp(answer().apply, (x, w), (x_dot, w_dot))[1]
            return found

        yield Observation("the tangent's tangent", jvp(tangent, (x, w), (x_dot, w_dot))[1], _NESTED)
        several = vmap(partial(tangent, x, w))(constant(directions))
        yield Observation("the tangents for several directions", several, _NESTED)

    yield Case("inside jvp, and inside vmap", partial(nested, drawn(2, 3), draw(rng, (2, 3))))


DERIVE = personal_problem("15.derive", "Formula", generate, needs_xp=True)
