"""The personal problem of chapter 08: one Function for a generated, gated stencil.

Every variant has the same graph, and so the same derivation: x reaches y through a weighted sum
over six cells, and through one of those cells again. Variants differ in the window, that cell, two
functions and two constants. In each, the patches overlap, and stride and dilation differ.
"""

from collections.abc import Iterator
from functools import partial
from types import SimpleNamespace

import numpy as np
from numpy.random import Generator

from coursekit.checks.adjusting import advising, in_parts, roughly
from coursekit.checks.opening_cases import opening_cases
from coursekit.checks.option_cases import advised, one_gradient_cases, state_cases
from coursekit.checks.rule_sweeps import Trial, rule_sweep
from coursekit.checks.rules import draw, habit_cases, one_function_case, shaped_case
from coursekit.formulas import BOUNDED, Choices
from coursekit.model import Case, GetAnswer, Mistake, Variant
from coursekit.standalone import Problem, personal_problem
from minitorch import Tensor, stack
from minitorch.devices import Array
from minitorch.kernels.windows import Pair, Window

from .combinations import factors, saved_view_case
from .slides import NOT_CONTIGUOUS

# The cells, stride and dilation along one axis. Along a long one, positions 0 to 3 share a pixel.
_LONG_AXES = [(3, 2, 1), (3, 2, 3), (3, 1, 2), (3, 1, 3)]
_SHORT_AXES = [(2, 2, 3), (2, 3, 2)]
_IMPORTS = """\
from minitorch import Tensor
from minitorch.autograd import Context, Function
from minitorch.kernels.windows import Window
from minitorch.ops.patches import AddPatches, Patches
"""


def generate(variant: int) -> Problem:
    """The problem with this number."""
    choices = Choices("08.stencil", variant)
    pick = choices.pick
    axes = (pick(_LONG_AXES), pick(_SHORT_AXES))
    (height, s, d), (width, t, e) = pick([axes, axes[::-1]])
    window = Window((height, width), (s, t), (d, e))
    row, column = divmod(pick(range(6)), width)
    inner, outer = pick(BOUNDED), pick(BOUNDED)
    alpha, beta = map(choices.constant, (1.2, 0.2))

    def formula(x: Tensor, w: Tensor) -> Tensor:
        rows, columns = window.positions(x.shape)

        def cell(a: int, b: int) -> Tensor:
            return x[:, :, d * a : d * a + s * rows : s, e * b : e * b + t * columns : t]

        cells = stack([cell(a, b) for a, b in np.ndindex(height, width)], -1)
        return cell(row, column) * outer.run(beta * (inner.run(alpha * cells) @ w.flatten()))

    pixel = f"x[{_index(s, 'i', d, 'a')}, {_index(t, 'j', e, 'b')}]"
    gate = f"x[{_index(s, 'i', d * row)}, {_index(t, 'j', e * column)}]"
    head = f'''{_IMPORTS}

class Stencil(Function):
    """For x of shape (N, C, H, W) and w of shape {window.size}, in each sample and channel:

    u[i, j] = Σ w[a, b] · {inner.stated.format(f"{alpha} · {pixel}")}, summed over a and b
    y[i, j] = {gate} · {outer.stated.format(f"{beta} · u[i, j]")}
    """

    @staticmethod
    def forward(ctx: Context, x: Tensor, w: Tensor) -> Tensor:
'''
    backward = """

    @staticmethod
    def backward(ctx: Context, grad_y: Tensor) -> tuple[Tensor, Tensor]:
"""
    of_v, of_z = inner.code.format("v"), outer.code.format("z")
    parts = f"""\
        cells = Patches.apply(x, ctx.window)
        v, gate = {alpha} * cells, cells[..., {row}, {column}]
        z = {beta} * (w * {of_v}).sum((4, 5))
"""
    steps = f"stride={window.stride}, dilation={window.dilation}"
    inner_slope = f" * {inner.slope.format('v')}"
    solution = f"""{head}\
        ctx.save_for_backward(x, w)
        ctx.window = Window({window.size}, {steps})
{parts}\
        return gate * {of_z}{backward}\
        x, w = ctx.saved_tensors
{parts}\
        grad_u = (grad_y * gate * {beta} * {outer.slope.format("z")})[..., None, None]
        grad_cells = grad_u * w * {alpha}{inner_slope}
        grad_gate = (grad_y * {of_z})[..., None, None]
        is_gate = Tensor(x.xp.arange(6).reshape(w.shape) == {row * width + column})
        grad_x = AddPatches.apply(grad_cells + is_gate * grad_gate, ctx.window, x.shape)
        return grad_x, (grad_u * {of_v}).sum((0, 1, 2, 3))
"""
    blank = "        raise NotImplementedError  # about {} lines"
    starter = f"{head}{blank.format(6)}{backward}{blank.format(10)}"
    mistakes = [
        Mistake(
            "treats the factor in front as a constant",
            {" + is_gate * grad_gate": ""},
            hint="The gradient for w is right, and the one for x lacks a part. In how many places "
            "does x stand in the two formulas?",
        ),
        Mistake(
            "gives the factor's gradient to the whole patch",
            {"is_gate * grad_gate": "grad_gate"},
            hint="The factor in front is one cell of its patch, and broadcasting has handed its "
            "gradient to all six.",
        ),
        Mistake(
            "swaps stride and dilation",
            {steps: f"stride={window.dilation}, dilation={window.stride}"},
            hint="Look at the indices of x again. Which of i and a moves the whole window, and "
            "which moves inside it?",
        ),
        Mistake(
            "leaves the dilation out",
            {steps: f"stride={window.stride}"},
            hint="Compare your Window with the indices of x. What multiplies i and j, and what "
            "multiplies a and b?",
        ),
        Mistake(
            "overwrites the gradient of the factor's cell",
            {"grad_cells + is_gate": "grad_cells * ~is_gate + is_gate"},
            hint="Only the cell that stands in both formulas is wrong. It has two uses, so it "
            "gets two gradients.",
        ),
        Mistake(
            "takes the sum for a plain convolution",
            {inner_slope: ""},
            hint="A pixel goes through a function before it meets its weight, and that function "
            "has a slope too.",
        ),
        Mistake(
            "forgets the constants inside the functions",
            {f"gate * {beta}": "gate", f"w * {alpha}": "w"},
            hint="Each function's argument is scaled first, and that step has a slope too.",
        ),
        Mistake(
            "gives the weights the bare pixels",
            {f"grad_u * {of_v}": "grad_u * cells"},
            hint="The gradient for x is right. For w, ask what each weight is multiplied by: it "
            "is not the pixel itself.",
        ),
    ]
    by_slices = {
        "grad_cells + is_gate * grad_gate, ctx.window, x.shape)": (
            "grad_cells, ctx.window, x.shape)\n"
            f"        corner = grad_x[:, :, {d * row}::{s}, {e * column}::{t}]\n"
            "        corner[:, :, : z.shape[2], : z.shape[3]] += grad_gate[..., 0, 0]"
        )
    }
    alternatives = [
        Variant("adds the factor's gradient into a slice", by_slices),
        Variant("leaves broadcasting to the engine", {".sum((0, 1, 2, 3))": ""}),
    ]
    oracle = SimpleNamespace(apply=formula)
    cases = partial(_cases, window, (d * row, e * column))
    return Problem(starter, solution, oracle, cases, mistakes, alternatives)


def _index(stride: int, position: str, step: int, cell: str = "") -> str:
    """An index as the docstring states it, such as 2i + 3a, i + 2 or 3j."""
    terms = [(stride, position), (step, cell)]
    return " + ".join(name if n == 1 and name else f"{n}{name}" for n, name in terms if n)


def _step_by_step(case: Case, window: Window, gate: Pair) -> Case:
    """One position, in the order of the derivation: each comparison brings in one more step."""
    is_gate = np.zeros((1, 1, *window.span), bool)
    is_gate[0, 0][gate] = True
    forward = "Compare forward with the docstring, term by term: each index, constant and function."
    for_w = (
        "Forward is right. From y back to u there are four factors: the incoming gradient, the "
        "pixel in front, the outer function's slope at its own argument, and its constant. Then "
        "each weight gets what it multiplies in the sum. Is one missing or different?"
    )
    inner = (
        "The gradient for w is right, so the one for u is too. From u, a pixel gets its weight, "
        "the inner function's slope at its own argument, and its constant. Is one wrong, or does "
        "the front factor's gradient land on another pixel?"
    )
    in_front = (
        "Only the pixel that stands in both formulas is wrong. As the factor in front, it gets "
        "the incoming gradient times the outer function's value. Is that what you add to its "
        "gradient from the sum?"
    )
    parts = {
        "at all pixels but the factor in front": (~is_gate, inner),
        "at the factor in front": (is_gate, in_front),
    }
    case = advising(advised(case, forward), {"the gradient for w": for_w})
    return in_parts(case, "the gradient for x", parts)


def _cases(window: Window, gate: Pair, rng: Generator, answer: GetAnswer) -> Iterator[Case]:
    def rule(x: Tensor, w: Tensor) -> Tensor:
        y: Tensor = answer().apply(x, w)
        return y

    def inputs(samples: int, channels: int, more_rows: int, more_columns: int) -> dict[str, Array]:
        shape = (samples, channels, window.span[0] + more_rows, window.span[1] + more_columns)
        return {"x": draw(rng, shape), "w": draw(rng, window.size)}

    one = inputs(1, 1, 0, 0)
    w_first, negative = opening_cases(
        lambda w, x: rule(x, w), "one position", rng, w=one["w"], x=one["x"]
    )
    yield _step_by_step(w_first, window, gate)
    yield negative
    yield shaped_case(rule, "several positions", rng, **inputs(1, 1, 3, 3)).hinting(
        "One position passes, and here there are several. Does the window move as i and j do in "
        "the formulas? Does every position add its part to both gradients? Pixels at the edge may "
        "lie in no patch, and get 0."
    )
    yield shaped_case(rule, "overlapping patches", rng, **inputs(1, 1, 7, 8)).hinting(
        "A small image passes. In this one, many patches share pixels, and some pixels lie in "
        "none. Does a pixel collect the sum from all of its patches? Are rows and columns kept "
        "apart, and does the gradient's shape come from x itself?"
    )
    yield shaped_case(rule, "a batch", rng, **inputs(2, 3, 3, 3)).hinting(
        "One image passes, and this is a batch with several channels. Do they stay apart in y, "
        "while the gradient for w is the sum over all of them, and not the mean?"
    )
    zeros = inputs(1, 1, 0, 0)
    zeros["x"][...] = zeros["w"][0, 0] = 0
    yield shaped_case(rule, "x is all zeros, and w[0, 0] is 0", rng, **zeros).hinting(
        "Values other than 0 pass. Does backward recover a factor by dividing by a pixel or a "
        "weight, or take 0 to mean that a cell is unused?"
    )
    turned = {name: np.asfortranarray(array) for name, array in one.items()}
    yield shaped_case(rule, "transposed views", rng, **turned).hinting(NOT_CONTIGUOUS)
    hint = (
        "Values near 1 pass, and here the {} function's argument is huge. Is it clamped, or is the "
        "function or its slope built from exp, which overflows? The tensor's own methods cope."
    )
    # All six terms of u have one sign here, so they cannot cancel, whatever the seed.
    positive = {"x": np.full_like(one["x"], 0.3), "w": np.abs(one["w"])}
    for name, function in {"x": "inner", "w": "outer"}.items():
        for size in (1000, -1000):
            huge = positive | {name: size * np.abs(one[name])}
            case = shaped_case(rule, f"{name} is near {size:,}", rng, **huge)
            yield roughly(case, hint.format(function), 1e-5)
    small = inputs(1, 1, 2, 2)
    yield from one_gradient_cases(rule, small, rng)
    yield one_function_case(rule, small)
    yield from habit_cases(rule, small, rng)
    yield from state_cases(rule, small, rule, list(inputs(1, 1, 3, 3).values()), rng)
    yield saved_view_case(rule, small, rng)
    choices, trials = Choices("08.stencil sweep", 0), []
    for _ in range(10):
        height, width = (span + choices.pick(range(5)) for span in window.span)
        shape = (choices.pick([1, 2]), choices.pick([1, 2]), height, width)
        given, special = factors(rng, choices, x=shape, w=window.size)
        trials.append(Trial(rule, given, special.removeprefix(", ")))
    yield rule_sweep("shapes, layouts and values", trials, rng)


STENCIL = personal_problem("08.stencil", "Stencil", generate, needs_xp=True)
