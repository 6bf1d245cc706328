"""The challenge of chapter 11: the backward of the Cholesky factorization."""

from collections.abc import Iterator
from itertools import product

import numpy as np
from numpy.random import Generator

from coursekit.checks.effort import no_loop_case
from coursekit.checks.option_cases import state_cases
from coursekit.checks.rule_sweeps import Trial, rule_sweep
from coursekit.checks.rules import (
    draw,
    habit_cases,
    leaf,
    one_function_case,
    rule_case,
    shaped_case,
)
from coursekit.formulas import Choices
from coursekit.model import Case, GetAnswer, Mistake, Variant, edits_of
from coursekit.standalone import Challenge
from minitorch import Tensor
from minitorch.devices import Array, Shape

from .combinations import IN_FLOAT32, STACKS, SWEEP_HINT, TRANSPOSED, incoming_cases

_STARTER = '''
from minitorch import Tensor, linalg
from minitorch.autograd import Context, Function


class Cholesky(Function):
    """The lower triangular C with C Cᵀ = A. The gradient of A is symmetric."""

    @staticmethod
    def forward(ctx: Context, a: Tensor) -> Tensor:
        raise NotImplementedError  # about 3 lines

    @staticmethod
    def backward(ctx: Context, grad_c: Tensor) -> Tensor:
        raise NotImplementedError  # about 7 lines
'''
_SHAPES: dict[Shape, str] = {
    (2, 2): "Single entries of the incoming gradient pass, in the lesson's example. Here all four "
    "are filled in, with both signs, for another matrix. Does your mask go by position alone? Are "
    "the factor's diagonal entries, which differ here, kept apart?",
    (3, 3): "2 × 2 passes, and this matrix is 3 × 3, so its triangle reaches beyond the first "
    "subdiagonal. Does your mask cover all of it? Does a size, a formula or a loop of your own, in "
    "forward or in backward, hold only for 2 × 2?",
    (3, 3, 3): "A single matrix passes, and this is a stack of as many matrices as rows. Does "
    "every transpose, mask and diagonal work on the last two axes?",
    (2, 3, 4, 4): "This stack has two leading axes, and other sizes than its matrices. Does every "
    "size and axis count from the end?",
}
_ENTRIES = {  # the one entry of the incoming gradient that is not 0, and the hint
    (1, 1): "The loss C₁₀ passes. For C₁₁, the products have entries above the diagonal too. The "
    "mask has to drop them once, between the inverses. After that both triangles count: is the "
    "result cut to its lower one, or mirrored, before it is averaged with its transpose?",
    (0, 1): "This incoming gradient lies above the diagonal, where C is a constant 0, so it has no "
    "effect. Is it made symmetric, transposed, or folded into the lower triangle before the mask?",
}
_TINY = (
    "This matrix is an ordinary one times 10⁻⁴⁰, and just as positive definite. An epsilon added "
    "to a diagonal, a clamp or a threshold would spoil the result."
)


def _positive_definite(rng: Generator, shape: Shape) -> Array:
    """Symmetric, with a diagonal that outweighs the rest of its row."""
    lower = np.tril(draw(rng, shape))
    symmetric = lower + np.tril(lower, -1).swapaxes(-2, -1)
    return np.asarray(symmetric + (2 * shape[-1] + 1) * np.eye(shape[-1]))


def _cases(rng: Generator, answer: GetAnswer) -> Iterator[Case]:
    def rule(a: Tensor) -> Tensor:
        c: Tensor = answer().apply(a)
        return c

    def symmetrized(a: Tensor) -> Tensor:
        return rule((a + a.mT) / 2)

    yield shaped_case(rule, "", rng, a=_positive_definite(rng, (1, 1))).hinting(
        "For a 1 × 1 matrix, the factor is a square root. Work through your formula with plain "
        "numbers: does it give that root's slope, times the incoming gradient?"
    )
    corner = np.array([[0.0, 0], [1, 0]])
    yield rule_case(rule, {"a": np.array([[4.0, 2], [2, 5]])}, corner).hinting(
        "1 × 1 passes, and this is the lesson's example. Is the factor the lower one? In backward, "
        "check in turn the product that is masked, the triangle that the mask keeps, the side and "
        "transpose of each inverse, and the symmetry."
    )
    for place, hint in _ENTRIES.items():
        incoming = np.zeros((2, 2))
        incoming[place] = 1
        yield rule_case(rule, {"a": np.array([[4.0, 2], [2, 5]])}, incoming).hinting(hint)
    for entry in (-2, 0):
        yield rule_case(rule, {"a": np.array([[4.0, entry], [entry, 5]])}, corner).hinting(
            f"The lesson's example passes, and here C has {entry // 2} below its diagonal. "
            "Is a mask read off from the values, or does a special matrix take a shortcut? Every "
            "entry of the lower triangle can change, whatever it holds."
        )
    for shape, hint in _SHAPES.items():
        yield shaped_case(rule, "", rng, a=_positive_definite(rng, shape)).hinting(hint)
    inputs = {"a": _positive_definite(rng, (2, 3, 3))}
    yield one_function_case(rule, inputs)
    # Right rules may differ in their second derivatives along changes that are not symmetric.
    yield from habit_cases(symmetrized, inputs, rng)
    yield from incoming_cases(symmetrized, inputs, rng)
    on_a_view = Trial(lambda a: rule(((a + a.mT) / 2).contiguous().mT), inputs, "", "transposed")
    yield on_a_view.case(rng, TRANSPOSED)
    yield Trial(symmetrized, inputs, "", dtype="float32").case(rng, IN_FLOAT32)
    yield Trial(symmetrized, {"a": np.eye(2)}, "a is the identity").case(
        rng,
        "Here the factor equals its own transpose and its own inverse. Does a shortcut skip one of "
        "those, or work on the diagonal alone? The values may be right, but not how they change.",
    )
    remark, a = "10²⁰ · cholesky(10⁻⁴⁰ · a)", _positive_definite(rng, (2, 2))
    yield shaped_case(lambda x: rule(x * 1e-40) * 1e20, remark, rng, a=a).hinting(_TINY)
    yield no_loop_case(
        "matrices", lambda n: rule(leaf(np.tile(np.eye(2), (n, 1, 1)))).sum().backward()
    )
    rows = Tensor(np.array([[1.0], [1e-20]]))
    remark = "D⁻¹ cholesky(D a D) for D = diag(1, 10⁻²⁰)"
    yield shaped_case(lambda x: rule(rows * x * rows.mT) / rows, remark, rng, a=a).hinting(
        "One row and column of this matrix are tiny, and it is still positive definite. Does an "
        "epsilon or a threshold come from its largest entry, or from a pseudo-inverse?"
    )
    scales = Tensor(np.array([1, 1e-20]).reshape(2, 1, 1))
    remark = "cholesky(s² · a) / s for s = 1 and 10⁻²⁰"
    yield shaped_case(lambda x: rule(x * scales**2) / scales, remark, rng, **inputs).hinting(
        "A tiny matrix passes alone, and here it is in a stack with an ordinary one. Does an "
        "epsilon, a scale or a threshold come from the whole stack? Each matrix stands alone."
    )
    yield from state_cases(rule, {"a": a}, rule, [_positive_definite(rng, (2, 2))], rng)
    pick, trials = Choices("11.cholesky", 0).pick, []
    for kind, n in product(["general", "diagonal", "the identity"], [1, 2, 3, 5]):
        full, identity = _positive_definite(rng, (*pick(STACKS), n, n)), np.eye(n)
        kinds = {"general": full, "diagonal": full * identity, "the identity": 0 * full + identity}
        given, remark = {"a": kinds[kind]}, f"a is {kind}"
        trials.append(Trial(rule, given, remark, order=1))
        if n < 5 and (kind, n) != ("diagonal", 1):  # at 1 × 1, that is a general matrix
            trials.append(Trial(lambda a: rule(((a + a.mT) / 2).mT), given, remark))
    yield rule_sweep("matrices, stacks, layouts and gradients", trials, rng).hinting(SWEEP_HINT)


_BY_SOLVING = """
from minitorch import Tensor, eye, linalg
from minitorch.autograd import Function

class Cholesky(Function):
    @staticmethod
    def forward(ctx, a):
        c = Tensor(a.xp.linalg.cholesky(a.array))
        ctx.save_for_backward(c)
        return c

    @staticmethod
    def backward(ctx, g):
        (c,) = ctx.saved_tensors
        identity = eye(c.shape[-1], dtype=c.dtype, device=c.device)
        inner = (c.mT @ g).tril() * (1 - identity / 2)
        s = linalg.solve(c.mT, linalg.solve(c.mT, inner).mT).mT
        return (s + s.mT) / 2
"""

_MISTAKES = edits_of(
    _BY_SOLVING,
    Mistake(
        "does not halve the diagonal",
        {" * (1 - identity / 2)": ""},
        hint="For 1 × 1 matrices this is a square root, and your slope is twice too large. If X is "
        "triangular, which of its entries does X + Xᵀ hold twice?",
    ),
    Mistake(
        "returns a gradient that is not symmetric",
        {"(s + s.mT) / 2": "s"},
        hint="The gradient is not symmetric. It predicts the right dL for every symmetric dA, and "
        "so do many other matrices. The convention asks for the symmetric one among them.",
    ),
    Mistake(
        "puts the whole slope in the lower triangle",
        {"(s + s.mT) / 2": "s.tril() + s.mT.tril(-1)"},
        hint="That is the gradient of code that reads only the lower triangle. By our convention, "
        "a pair of mirrored entries shares its slope equally.",
    ),
    Mistake(
        "gives both mirrored entries the whole slope",
        {"(s + s.mT) / 2": "s + s.mT - s * identity"},
        hint="The diagonal is right, and the rest is twice too large. A symmetric dA moves two "
        "mirrored entries at once, and the inner product counts both.",
    ),
    Mistake(
        "forgets that the factor is triangular",
        {"(c.mT @ g).tril() * (1 - identity / 2)": "c.mT @ g / 2"},
        hint="You have solved X + Xᵀ = S by X = S / 2. But dC is lower triangular, as C is. What "
        "does that say about X?",
    ),
    Mistake(
        "does not transpose the factor",
        {"(c.mT @ g)": "(c @ g)"},
        hint="The factor that multiplies the incoming gradient is not transposed. Follow it "
        "across the comma of the inner product again.",
    ),
    Mistake(
        "uses a factor that has no graph",
        {"(c,) = ctx.saved_tensors": "c = ctx.saved_tensors[0].detach()"},
        hint="The gradient is right, and its own slope is not. Backward has to work from the very "
        "tensor that forward returned, with tensor operations.",
    ),
    Mistake(
        "swaps the inverse and its transpose",
        {"(c.mT, linalg.solve(c.mT, inner)": "(c, linalg.solve(c, inner)"},
        hint="The two outer inverses are in each other's places. Each is transposed when it "
        "crosses the comma of the inner product, and stays on its own side.",
    ),
    Mistake(
        "masks the incoming gradient in place of the product",
        {"(c.mT @ g).tril() * (1 - identity / 2)": "c.mT @ (g.tril() * (1 - identity / 2))"},
        hint="The mask is applied to the incoming gradient too early. In dC, the factor C stands "
        "outside the mask, so it crosses the comma first.",
    ),
)

_ALTERNATIVES = [
    Variant("solves two systems", source=_BY_SOLVING),
    Variant(
        "factors again, mirrors a triangle, and inverts A",
        source="""
        from minitorch import Tensor, linalg
        from minitorch.autograd import Function

        class Cholesky(Function):
            @staticmethod
            def forward(ctx, a):
                ctx.save_for_backward(a)
                return Tensor(a.xp.linalg.cholesky(a.array))

            @staticmethod
            def backward(ctx, g):
                (a,) = ctx.saved_tensors
                c = Cholesky.apply(a)
                upper, outer = (g.tril().mT @ c).triu(), linalg.inv(a) @ c
                return 0.5 * outer @ (upper + upper.triu(1).mT) @ outer.mT
        """,
    ),
]

CHOLESKY = Challenge(
    "11.cholesky",
    "coursekit.chapters.ch11_slogdet.cholesky_answer:Cholesky",
    _cases,
    _MISTAKES,
    _ALTERNATIVES,
    needs_xp=True,
    starter=_STARTER,
)
