"""The personal problem of chapter 11: one Function for a generated formula of two matrices.

Every variant has the same graph. A product of the inputs makes M, which reaches Y through its
inverse and through its log-determinant, and each input reaches Y once more directly. Variants
differ in which input stands where, in a transpose, in the side of a product and in three constants.
"""

from collections.abc import Iterator
from functools import partial
from types import SimpleNamespace

import numpy as np
from numpy.random import Generator

from coursekit.checks.option_cases import one_gradient_cases
from coursekit.checks.rule_sweeps import Trial, rule_sweep
from coursekit.checks.rules import draw, habit_cases, leaf, one_function_case, shaped_case
from coursekit.formulas import Choices
from coursekit.model import Case, GetAnswer, Mistake, Observation, Probe, Variant
from coursekit.standalone import Problem, personal_problem
from minitorch import Tensor, eye, linalg
from minitorch.devices import Array

from .combinations import TRANSPOSED, incoming_cases

_IMPORTS = "from minitorch import Tensor, eye, linalg\n"
_IMPORTS += "from minitorch.autograd import Context, Function\n"
_DIRECT = (
    "Both inputs are 0, so nothing passes through M. Each gradient is just the term in which its "
    "input stands in Y itself. Check those two terms, their constants and their order. Does "
    "anything divide by an input?"
)
_THROUGH_LOG_DET = (
    "The direct terms pass. Here the input beside M⁻¹ is 0, so the only new path is through "
    "ln det M. Check the gradient of that number, its slope with M, the constant in M, and which "
    "input receives it."
)
_THROUGH_INVERSE = (
    "The path through ln det M passes. Here the input beside it is 0, so the only new path is "
    "through M⁻¹. Check its sign, its two factors of the inverse, the constant in M, and which "
    "input receives it."
)
_ALL_PATHS = (
    "Each path passes alone, and here neither input is 0. Is M the same in backward as in forward? "
    "Do both paths through M reach both inputs, added to their direct terms?"
)
_ORDER = (
    "Each path passes while M is a multiple of the identity, which commutes with everything. Here "
    "it is not. Is each inverse transposed, and on its own side, in a matrix product? Is M the "
    "same in backward as in forward?"
)
_LARGER = "2 × 2 passes, and these are 3 × 3. Does a size or a formula hold only for 2 × 2?"
_MATRIX_PATHS = [
    "1 × 1 passes, and these are 2 × 2. Both inputs are 0, so only the direct terms are left. One "
    "input enters Y transposed: is its incoming gradient transposed too, and only that one?",
    "The direct terms pass for 2 × 2, and the only new path is through ln det M. Does that "
    "number's gradient pair each entry of the incoming gradient with the same entry of the "
    "transposed input? Then check the sides and transposes in the product inside M.",
    "The path through ln det M passes for 2 × 2, and the only new path is through M⁻¹. On which "
    "side of the incoming gradient does the input beside M⁻¹ stand, and is it transposed? Then "
    "check the sides and transposes in the product inside M.",
]


def generate(variant: int) -> Problem:
    """The problem with this number."""
    choices = Choices("11.derive", variant)
    (p, q), (u, v) = (choices.pick([("a", "b"), ("b", "a")]) for _ in range(2))
    first_is_transposed, inverse_is_first = (choices.pick([True, False]) for _ in range(2))
    # The cases' inputs have norms below 2.85, so scale · 2.85² < shift: M is far from singular.
    shift, scale, weight = map(choices.constant, (5.1, 0.2, 1.1), (1.8, 0.4, 0.8))

    def formula(a: Tensor, b: Tensor) -> Tensor:
        named = {"a": a, "b": b}
        product = named[p].mT @ named[q] if first_is_transposed else named[p] @ named[q].mT
        m = shift * eye(len(a), dtype=a.dtype) + scale * product
        y = linalg.inv(m) @ named[u] if inverse_is_first else named[u] @ linalg.inv(m)
        return y + weight * linalg.det(m).log() * named[v].mT

    if first_is_transposed:
        stated_m, product = f"{p.upper()}ᵀ {q.upper()}", f"{p}.mT @ {q}"
        for_p, for_q = f"{q} @ grad_product.mT", f"{p} @ grad_product"
    else:
        stated_m, product = f"{p.upper()} {q.upper()}ᵀ", f"{p} @ {q}.mT"
        for_p, for_q = f"grad_product @ {q}", f"grad_product.mT @ {p}"
    if inverse_is_first:
        stated_y, term = f"M⁻¹ {u.upper()}", f"linalg.inv(m) @ {u}"
        for_u, for_inverse = "inverse_t @ grad_y", f"grad_y @ {u}.mT"
    else:
        stated_y, term = f"{u.upper()} M⁻¹", f"{u} @ linalg.inv(m)"
        for_u, for_inverse = "grad_y @ inverse_t", f"{u}.mT @ grad_y"

    head = f'''{_IMPORTS}

class Formula(Function):
    """For A and B of shape (n, n), the Y of shape (n, n) with

    M = {shift} · I + {scale} · {stated_m}
    Y = {stated_y} + {weight} · ln(det M) · {v.upper()}ᵀ
    """

    @staticmethod
    def forward(ctx: Context, a: Tensor, b: Tensor) -> Tensor:
'''
    backward = """

    @staticmethod
    def backward(ctx: Context, grad_y: Tensor) -> tuple[Tensor, Tensor]:
"""
    parts = f"""\
        m = {shift} * eye(len(a), dtype=a.dtype, device=a.device) + {scale} * ({product})
        log_det = linalg.slogdet(m).logabsdet
"""
    solution = f"""{head}\
        ctx.save_for_backward(a, b)
{parts}\
        return {term} + {weight} * log_det * {v}.mT{backward}\
        a, b = ctx.saved_tensors
{parts}\
        inverse_t = linalg.inv(m).mT
        grad_{u} = {for_u}
        grad_{v} = {weight} * log_det * grad_y.mT
        grad_inverse = {for_inverse}
        grad_log_det = {weight} * (grad_y * {v}.mT).sum()
        grad_m = grad_log_det * inverse_t - inverse_t @ grad_inverse @ inverse_t
        grad_product = {scale} * grad_m
        grad_{p} = grad_{p} + {for_p}
        grad_{q} = grad_{q} + {for_q}
        return grad_a, grad_b
"""
    blank = "        raise NotImplementedError  # about {} lines"
    starter = f"{head}{blank.format(4)}{backward}{blank.format(13)}"
    alternatives = [
        Variant(
            "solves for the inverse's term, and takes the logarithm of det",
            {
                "inverse_t @ grad_inverse @": "linalg.solve(m.mT, grad_inverse) @",
                f"{weight} * log_det * grad_y.mT": f"(grad_y * linalg.det(m).log() * {weight}).mT",
            },
        )
    ]
    oracle = SimpleNamespace(apply=formula)
    return Problem(starter, solution, oracle, partial(_cases, u, v), _mistakes(v), alternatives)


def _mistakes(v: str) -> list[Mistake]:
    return [
        Mistake(
            "takes the log-determinant for a constant",
            {"grad_log_det * inverse_t - ": "-"},
            hint="A path is missing. Y depends on M in two places, so dY has a dM in two terms.",
        ),
        Mistake(
            "loses the minus of the inverse",
            {"inverse_t - inverse_t": "inverse_t + inverse_t"},
            hint="One term has the wrong sign. Try n = 1: what does M⁻¹ do when M grows?",
        ),
        Mistake(
            "does not transpose the inverse",
            {"linalg.inv(m).mT": "linalg.inv(m)"},
            hint="It is right for n = 1. M is not symmetric, so it matters that a factor is "
            "transposed when it crosses the comma.",
        ),
        Mistake(
            "sums a matrix product for the log-determinant",
            {f"(grad_y * {v}.mT)": f"(grad_y @ {v}.mT)"},
            hint="This is stage 3 again. ln det M is one number, which multiplies each entry of a "
            "matrix. Which entries of that matrix does each entry of the incoming gradient meet?",
        ),
        Mistake(
            "loses the transpose of the last factor",
            {"log_det * grad_y.mT": "log_det * grad_y"},
            hint="One input enters the last term of Y transposed. How do you get from an inner "
            "product with dXᵀ to one with dX?",
        ),
        Mistake(
            "loses the constant in M",
            {"grad_product = ": "grad_product = grad_m  # "},
            hint="The paths through M lack a constant factor. What multiplies the product of the "
            "inputs in M?",
        ),
    ]


def _cases(u: str, v: str, rng: Generator, answer: GetAnswer) -> Iterator[Case]:
    def rule(a: Tensor, b: Tensor) -> Tensor:
        y: Tensor = answer().apply(a, b)
        return y

    def forward(a: Array, b: Array) -> Probe:
        yield Observation("the result of forward", rule(leaf(a), leaf(b)))

    def paths(inputs: dict[str, Array], hints: list[str]) -> Iterator[Case]:
        for zeroed, hint in zip([(u, v), (u,), (v,), ()], hints, strict=True):
            given = {name: each * (name not in zeroed) for name, each in inputs.items()}
            remark = ", ".join(f"{name} is 0" for name in sorted(zeroed))
            yield shaped_case(rule, remark, rng, **given).hinting(hint)

    numbers = {"a": draw(rng, (1, 1)) / 2, "b": draw(rng, (1, 1)) / 2}
    hint = "Only forward runs here. Compare M, and then each of Y's two terms, with the docstring."
    yield Case("forward, for 1 × 1 matrices", partial(forward, *numbers.values()), hint=hint)
    yield from paths(numbers, [_DIRECT, _THROUGH_LOG_DET, _THROUGH_INVERSE, _ALL_PATHS])
    inputs = {"a": draw(rng, (2, 2)) / 2, "b": draw(rng, (2, 2)) / 2}
    hint = (
        "1 × 1 passes, and only forward runs here. Compare each transpose and the order of each "
        "matrix product with the docstring. Is the constant in M added on the diagonal alone?"
    )
    yield Case("forward, for 2 × 2 matrices", partial(forward, *inputs.values()), hint=hint)
    yield from paths(inputs, [*_MATRIX_PATHS, _ORDER])
    a, b = draw(rng, (3, 3)) / 2, draw(rng, (3, 3)) / 2
    yield shaped_case(rule, "", rng, a=a, b=b).hinting(_LARGER)
    yield one_function_case(rule, inputs)
    yield from habit_cases(rule, inputs, rng)
    yield from one_gradient_cases(rule, inputs, rng)
    yield from incoming_cases(rule, inputs, rng)
    yield Trial(rule, inputs, "", "transposed").case(rng, TRANSPOSED)
    yield Trial(rule, {"a": inputs["a"], "b": inputs["a"]}, "a equals b").case(
        rng,
        "Here a equals b, so M is symmetric. Does anything look at the values, to skip a transpose "
        "or to merge two terms? Each input can still change by itself.",
    )
    trials = [Trial(lambda a: rule(a, a), {"a": inputs["a"]}, "b is a itself")]
    for remark, (first, second) in {
        "both are symmetric": ((a + a.T) / 2, (b + b.T) / 2),
        "a is 0, and b is the identity": (0 * a, np.eye(3)),
        "both are general": (a, b),
    }.items():
        trials.append(Trial(rule, {"a": first, "b": second}, remark))
    yield rule_sweep("matrices, layouts and gradients", trials, rng)


DERIVE = personal_problem("11.derive", "Formula", generate, needs_xp=True)
