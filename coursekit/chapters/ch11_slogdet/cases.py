"""What the checks of chapter 11 try."""

from collections.abc import Iterator
from functools import partial
from itertools import cycle
from typing import Any

import numpy as np
from numpy.random import Generator

from coursekit.checks.adjusting import advising
from coursekit.checks.effort import no_loop_case
from coursekit.checks.on_device import sample, with_gradients
from coursekit.checks.option_cases import state_cases
from coursekit.checks.rule_sweeps import Trial
from coursekit.checks.rules import Rule, draw, habit_cases, leaf, rule_case, shaped_case
from coursekit.model import Case, Observation, Probe
from minitorch import Tensor, eye, linalg, zeros_like
from minitorch.autograd import grad
from minitorch.devices import Array, Shape
from minitorch.ops.linalg import Inverse, Slogdet, SlogdetGrad, Solve

from . import advice
from .combinations import incoming_cases, slogdet_sweep, special_cases
from .determinants import outputs_probe, range_cases, sign_cases
from .residuals import residual_cases
from .tools import laplacian

_LAST_TWO = (
    "Does every size, product, transpose, sum and new axis count from the end, and touch only the "
    "last two axes?"
)
_STACKS: dict[Shape, str] = {
    (2, 3, 3): f"A single matrix passes, and this is a stack. {_LAST_TWO}",
    (3, 3, 3): "Here there are as many matrices as rows, so a wrong axis gives no error, only "
    f"wrong numbers. {_LAST_TWO}",
    (2, 4, 3, 3): f"One leading axis passes, and this stack has two. {_LAST_TWO}",
    (1, 2, 2): "This stack holds one matrix. Its axis of size 1 has to survive: squeeze without "
    "a dim would remove it.",
    (1, 1): "This matrix is 1 × 1, and still has two axes. Does anything squeeze them away, or "
    "treat a single element differently?",
}
_LARGER = (
    "2 × 2 passes, and this matrix is 3 × 3. Does a formula or a size hold only for 2 × 2, or does "
    "a larger matrix take another path?"
)
_TINY = 1e-120  # the determinant of a 3 × 3 matrix times this underflows to 0
_TINY_HINT = (
    "This matrix is an ordinary one times 10⁻¹²⁰. It is no closer to singular for that, though its "
    "determinant underflows to 0. An added epsilon, a clamp, a threshold or a division by the "
    "determinant would spoil the result. So would a test with allclose, to which all its entries "
    "are equal."
)
_HUGE = 1e155  # the determinant of a 2 × 2 matrix times this overflows
_HUGE_HINT = (
    "This 2 × 2 matrix is an ordinary one times 10¹⁵⁵. The result fits in a float, but a product "
    "of two entries does not. Does a closed form for small matrices, or a guard, use the "
    "determinant? Or do you form a norm, or AᵀA?"
)
_TINY_ROWS = {  # a factor for each row of a 2 × 2 matrix, and the hint
    "second": (
        np.array([[1.0], [1e-20]]),
        "One row of this matrix is 10²⁰ times smaller than the other, and it is not singular. A "
        "pseudo-inverse, a test of the rank, a product AᵀA or a threshold would lose that row.",
    ),
    "first": (
        np.array([[1e-20], [1.0]]),
        "A tiny second row passes, and a tiny first row has to count in full too. Does a threshold "
        "test the first pivot? Or does a factorization such as QR or the SVD mix that row with the "
        "large one, where rounding loses it? Elimination with row swaps keeps it.",
    ),
}
_SCALES_HINT = (
    "One matrix of this stack is 10¹⁰⁰ times smaller than the other. Does a scale or a threshold "
    "come from the whole stack? Each matrix stands alone."
)
_ONE_SIDED = (
    "Only one input requires a gradient here, and it passes when all do. Does each entry of "
    "needs_input_grad guard its own input, and is all that this gradient needs still computed?"
)


def _matrices(rng: Generator, shape: Shape) -> Array:
    """Far from singular, not symmetric, and with determinants of both signs."""
    size = shape[-1]
    matrices = draw(rng, shape[::-1]).T * 0.5 + (size + 1) * np.eye(size)
    matrices[..., 0, :] *= (-1) ** np.arange(1, matrices[..., 0, 0].size + 1).reshape(
        *shape[:-2], 1
    )
    return np.asarray(np.round(matrices, 2))


def _no_loop_case(rule: Rule) -> Case:
    return no_loop_case(
        "matrices", lambda n: rule(leaf(np.tile(np.eye(2), (n, 1, 1)))).sum().backward()
    )


def _state_cases(rule: Rule, rng: Generator, **others: Array) -> Iterator[Case]:
    inputs = {"a": _matrices(rng, (2, 2)), **others}
    return state_cases(rule, inputs, rule, [_matrices(rng, (2, 2)), *others.values()], rng)


def _scales() -> Tensor:
    """A factor for each matrix of a stack of two."""
    return Tensor(np.array([1.0, 1e-100]).reshape(2, 1, 1))


def _shape_cases(rule: Rule, rng: Generator, steps: dict[str, str]) -> Iterator[Case]:
    yield advising(shaped_case(rule, "", rng, a=_matrices(rng, (2, 2))), steps)
    yield shaped_case(rule, "", rng, a=_matrices(rng, (3, 3))).hinting(_LARGER)
    for shape, hint in _STACKS.items():
        yield shaped_case(rule, "", rng, a=_matrices(rng, shape)).hinting(hint)


def inverse_cases(rng: Generator) -> Iterator[Case]:
    def tiny(a: Tensor) -> Tensor:
        return Inverse.apply(a * _TINY) * _TINY

    def uneven(rows: Tensor, a: Tensor) -> Tensor:
        return Inverse.apply(a * rows) * rows.mT

    def huge(a: Tensor) -> Tensor:
        return Inverse.apply(a * _HUGE) * _HUGE

    def mixed(a: Tensor) -> Tensor:
        return Inverse.apply(a * _scales()) * _scales()

    yield from _shape_cases(Inverse.apply, rng, advice.INVERSE)
    yield from habit_cases(Inverse.apply, {"a": _matrices(rng, (2, 2))}, rng)
    remark = "s · inverse(s · a) for s = 10⁻¹²⁰"
    yield shaped_case(tiny, remark, rng, a=_matrices(rng, (3, 3))).hinting(_TINY_HINT)
    for which, (rows, hint) in _TINY_ROWS.items():
        remark, a = (
            f"inverse(D a) D, where D scales the {which} row by 10⁻²⁰",
            _matrices(rng, (2, 2)),
        )
        yield shaped_case(partial(uneven, Tensor(rows)), remark, rng, a=a).hinting(hint)
    remark, a = "s · inverse(s · a) for s = 1 and 10⁻¹⁰⁰", _matrices(rng, (2, 2, 2))
    yield shaped_case(mixed, remark, rng, a=a).hinting(_SCALES_HINT)
    remark = "s · inverse(s · a) for s = 10¹⁵⁵"
    yield shaped_case(huge, remark, rng, a=_matrices(rng, (2, 2))).hinting(_HUGE_HINT)
    yield _no_loop_case(Inverse.apply)
    yield from _state_cases(Inverse.apply, rng)
    yield from incoming_cases(Inverse.apply, {"a": _matrices(rng, (2, 2))}, rng)
    yield from special_cases(Inverse.apply, rng)


def solve_cases(rng: Generator) -> Iterator[Case]:
    def case(rule: Rule, a: Shape, b: Shape, hint: str, remark: str = "") -> Case:
        return shaped_case(rule, remark, rng, a=_matrices(rng, a), b=draw(rng, b)).hinting(hint)

    def scaled(factor: Tensor | float) -> Rule:
        return lambda a, b: Solve.apply(a * factor, b * factor)

    sides = cycle([(2, 1), (1, 1), (0, 1), (3, 1), (2, 0), (1, 1), (0, 1)])

    def right_side(shape: Shape) -> dict[str, Array]:
        columns, factor = next(sides)  # 0 columns: as many as a has
        return {"b": factor * draw(rng, (*shape[:-1], columns or shape[-1]))}

    not_square = (
        "A square B passes, and this one has a single column, which stays an axis. Write the shape "
        "under each factor: does each gradient come out in the shape of its own input?"
    )
    columns = (
        "One column passes, and here B has two that are not 0. Each is a system of its own, and "
        "the gradient of A adds up one outer product for each. Are columns summed before they are "
        "multiplied, which mixes them, or is one left out?"
    )
    # A square B turns a wrong transpose into numbers, which tell more than a shape error does.
    first = {"b": draw(rng, (2, 2)) * [1, 0], "a": _matrices(rng, (2, 2))}
    incoming, remark = draw(rng, (2, 2)) * [1, 0], "the second column of b is 0, "
    yield advising(rule_case(lambda b, a: Solve.apply(a, b), first, incoming, remark), advice.SOLVE)
    yield case(Solve.apply, (2, 2), (2, 2), columns)
    yield case(Solve.apply, (2, 2), (2, 1), not_square)
    yield case(Solve.apply, (3, 3), (3, 2), f"{_LARGER} Are the rows and columns of B kept apart?")
    yield case(Solve.apply, (2, 3, 3), (2, 3, 2), _STACKS[2, 3, 3])
    yield case(Solve.apply, (3, 2, 2, 2), (3, 2, 2, 4), _STACKS[2, 4, 3, 3])
    yield case(Solve.apply, (1, 2, 2), (1, 2, 3), _STACKS[1, 2, 2])
    fixed_a, fixed_b = Tensor(_matrices(rng, (2, 2))), Tensor(draw(rng, (2, 1)))
    for one_sided in [
        shaped_case(lambda a: Solve.apply(a, fixed_b), "b is constant", rng, a=fixed_a.array),
        shaped_case(lambda b: Solve.apply(fixed_a, b), "a is constant", rng, b=fixed_b.array),
    ]:
        yield one_sided.hinting(_ONE_SIDED)
    yield from habit_cases(Solve.apply, {"a": _matrices(rng, (2, 2)), "b": draw(rng, (2, 1))}, rng)
    yield case(scaled(_TINY), (3, 3), (3, 1), _TINY_HINT, "both inputs times 10⁻¹²⁰")
    for which, (rows, hint) in _TINY_ROWS.items():
        yield case(scaled(Tensor(rows)), (2, 2), (2, 1), hint, f"both {which} rows times 10⁻²⁰")
    yield from residual_cases(rng)
    remark = "the second matrix of both inputs times 10⁻¹⁰⁰"
    yield case(scaled(_scales()), (2, 2, 2), (2, 2, 1), _SCALES_HINT, remark)
    yield case(scaled(_HUGE), (2, 2), (2, 1), _HUGE_HINT, "both inputs times 10¹⁵⁵")
    yield _no_loop_case(lambda a: Solve.apply(a, a))
    yield from _state_cases(Solve.apply, rng, b=draw(rng, (2, 1)))
    hint = (
        "Here b is special, so the result is easy to guess. Does a shortcut return it? Both "
        "inputs still need their own gradients, with their graphs."
    )
    a = _matrices(rng, (2, 2))
    for remark, b in {"b is the identity": np.eye(2), "b equals a": a, "b is 0": 0 * a}.items():
        yield Trial(Solve.apply, {"a": a, "b": b}, remark).case(rng, hint)
    yield Trial(lambda a: Solve.apply(a, a), {"a": a}, "b is a itself").case(rng, hint)
    b = draw(rng, (2, 1))
    yield from incoming_cases(Solve.apply, {"a": a, "b": b}, rng)
    yield from special_cases(Solve.apply, rng, right_side, b=b)


def slogdet_cases(rng: Generator) -> Iterator[Case]:
    def logabsdet(a: Tensor) -> Tensor:
        return Slogdet.apply(a)[1]

    def gradient_node(a: Array, bar: float = 1) -> Probe:
        x = leaf(a)
        slope: Any = grad(bar * logabsdet(x).sum(), x, create_graph=True)[0]
        words = (
            "The gradient is right, but SlogdetGrad is not the last operation that made it. Leave "
            "the whole computation to that Function, so that the next pass runs its backward."
        )
        yield Observation("its grad_fn", repr(slope.grad_fn), words)

    yield Case("two matrices of 2 × 2", partial(outputs_probe, _matrices(rng, (2, 2, 2))))
    yield from _shape_cases(logabsdet, rng, advice.SLOGDET)
    yield from sign_cases()
    for factor, size in [(1e200, "10⁴⁰⁰"), (1e-200, "10⁻⁴⁰⁰")]:
        hint = (
            f"No float can hold {size}, though its logarithm is an ordinary number. Neither output "
            "may come from the determinant itself, nor pass through a clamp or a threshold."
        )
        probe = partial(outputs_probe, factor * _matrices(rng, (2, 2)))
        yield Case(f"a matrix whose determinant is about {size}", probe, hint=hint)
    hint = "This determinant is exactly 0. Its sign is 0 and its logarithm is −∞, with no error."
    singular = np.array([[1.0, 2], [2, 4]])
    yield Case("the singular matrix [[1, 2], [2, 4]]", partial(outputs_probe, singular), hint=hint)
    hint = (
        "Another singular matrix passes, and this one, all zeros, also has the sign 0 and the "
        "logarithm −∞. Does it take a path of its own? Or is it divided by its largest entry, or "
        "by a norm? Here that is 0 / 0."
    )
    yield Case("a matrix of zeros", partial(outputs_probe, np.zeros((2, 2))), hint=hint)
    for which, (rows, hint) in _TINY_ROWS.items():
        probe = partial(outputs_probe, rows * _matrices(rng, (2, 2)))
        yield Case(f"a matrix whose {which} row is times 10⁻²⁰", probe, hint=hint)
    yield Case(
        "a stack of a singular matrix and an ordinary one",
        partial(outputs_probe, np.stack([singular, _matrices(rng, (2, 2))])),
        hint="Each of these matrices passes alone. Does one test decide for the whole stack? Only "
        "the singular one gets 0 and −∞.",
    )
    yield Case(
        "a stack of two matrices, times 10²⁰⁰ and 10⁻²⁰⁰",
        partial(outputs_probe, _matrices(rng, (2, 2, 2)) * np.reshape([1e200, 1e-200], (2, 1, 1))),
        hint="A huge matrix passes alone, and so does a tiny one. Does a scale or a threshold come "
        "from the whole stack? Each matrix stands alone.",
    )
    yield from range_cases()
    yield from habit_cases(logabsdet, {"a": _matrices(rng, (2, 2, 2))}, rng)
    single = _matrices(rng, (2, 2)).astype("float32")
    yield Case("both outputs, for a float32 matrix", partial(outputs_probe, single))
    yield Case("the gradient, under create_graph", partial(gradient_node, _matrices(rng, (2, 2))))
    yield _no_loop_case(logabsdet)
    yield from _state_cases(logabsdet, rng)
    hint = (
        "The node is right elsewhere. Here the matrix or the incoming gradient is special. Does a "
        "shortcut bypass SlogdetGrad?"
    )
    for name, a, bar in [
        ("a matrix of 1 × 1", _matrices(rng, (1, 1)), 1),
        ("a stack of identities", np.tile(np.eye(3), (2, 1, 1)), 1),
        ("an incoming gradient of 0", _matrices(rng, (2, 2)), 0),
    ]:
        described = f"the gradient under create_graph, for {name}"
        yield Case(described, partial(gradient_node, a, bar), hint=hint)
    yield from incoming_cases(logabsdet, {"a": _matrices(rng, (2, 2, 2))}, rng)
    yield from special_cases(logabsdet, rng)
    yield slogdet_sweep(rng)


def slogdet_grad_cases(rng: Generator) -> Iterator[Case]:
    def rule(a: Tensor, bar: Tensor) -> Tensor:
        return SlogdetGrad.apply(a, zeros_like(bar), bar)

    def case(rule: Rule, shape: Shape, hint: str, remark: str = "") -> Case:
        inputs = {"a": _matrices(rng, shape), "logabsdet_bar": draw(rng, shape[:-2])}
        return shaped_case(rule, remark, rng, **inputs).hinting(hint)

    def tiny(a: Tensor, bar: Tensor) -> Tensor:
        return rule(a * _TINY, bar) * _TINY

    def uneven(rows: Tensor, a: Tensor, bar: Tensor) -> Tensor:
        return rule(a * rows, bar) * rows

    def huge(a: Tensor, bar: Tensor) -> Tensor:
        return rule(a * _HUGE, bar) * _HUGE

    factors = cycle([1, 1, 1, 0, 1])

    def bars(shape: Shape) -> dict[str, Array]:
        return {"logabsdet_bar": np.asarray(next(factors) * draw(rng, shape[:-2]))}

    def with_sign_bar(a: Array, bar: Array, values: Array) -> Probe:
        sign_bar = leaf(values)
        result = SlogdetGrad.apply(leaf(a), sign_bar, leaf(bar))
        words = "sign_bar is not zero here. The sign is constant, so that must have no effect."
        yield Observation("the result of forward", result, words)
        words = "The result does not depend on sign_bar, so backward returns None in its place."
        (found,) = grad(result.sum(), [sign_bar], allow_unused=True)
        yield Observation("the gradient for sign_bar", found, words)

    yield advising(case(rule, (2, 3, 3), ""), advice.SLOGDET_GRAD)
    yield case(rule, (3, 3, 3), _STACKS[3, 3, 3])
    yield case(rule, (2, 4, 3, 3), _STACKS[2, 4, 3, 3])
    yield case(rule, (2, 2), f"This is one matrix, so the bars have no axes at all. {_LAST_TWO}")
    yield case(rule, (1, 2, 2), _STACKS[1, 2, 2])
    yield case(rule, (1, 1), _STACKS[1, 1])
    a, bar = _matrices(rng, (3, 2, 2)), draw(rng, (3,))
    for one_sided in [
        shaped_case(lambda x: rule(x, Tensor(bar)), "logabsdet_bar is constant", rng, a=a),
        shaped_case(lambda x: rule(Tensor(a), x), "a is constant", rng, logabsdet_bar=bar),
    ]:
        yield one_sided.hinting(_ONE_SIDED)
    hint = (
        "logabsdet_bar is 0 here, so the output is all zeros. Does anything divide by it, or skip "
        "a term because of it? A term that is 0 here still changes with logabsdet_bar, so backward "
        "has to compute it as usual."
    )
    yield shaped_case(rule, "", rng, a=a, logabsdet_bar=np.zeros(3)).hinting(hint)
    yield Case("a sign_bar that is not zero", partial(with_sign_bar, a, bar, bar + 2))
    yield Case(
        "a sign_bar that holds ∞ and NaN",
        partial(with_sign_bar, a, bar, np.array([np.inf, np.nan, 0])),
        hint="A finite sign_bar passes, but its values must not be used at all. Is it multiplied "
        "by 0, or subtracted from itself? Here that gives NaN. Or does a guard test it?",
    )
    yield from habit_cases(rule, {"a": a, "logabsdet_bar": bar}, rng)
    yield case(tiny, (3, 3), _TINY_HINT, "a and the result times 10⁻¹²⁰")
    for which, (rows, hint) in _TINY_ROWS.items():
        remark = f"the {which} row of a and of the result times 10⁻²⁰"
        yield case(partial(uneven, Tensor(rows)), (2, 2), hint, remark)
    yield case(huge, (2, 2), _HUGE_HINT, "a and the result times 10¹⁵⁵")
    yield _no_loop_case(lambda a: rule(a, a[:, 0, 0]))
    yield from _state_cases(rule, rng, logabsdet_bar=draw(rng))
    for remark, values in {"all 0": np.zeros(3), "partly 0": bar * [1, 0, 1]}.items():
        trial = Trial(rule, {"a": a, "logabsdet_bar": values}, f"logabsdet_bar is {remark}")
        yield trial.case(
            rng,
            "Here logabsdet_bar holds 0, and backward is differentiated again. Is a term skipped "
            "or masked where it is 0? Its value is 0 there, but its slope is not.",
        )
    yield Trial(rule, {"a": a, "logabsdet_bar": np.ones(3)}, "logabsdet_bar is all 1").case(
        rng,
        "Here logabsdet_bar is all ones, as under a plain sum. Is the product with it skipped? "
        "That leaves the values right, but they still have to change with logabsdet_bar.",
    )
    yield from incoming_cases(rule, {"a": a, "logabsdet_bar": bar}, rng)
    yield from special_cases(rule, rng, bars, logabsdet_bar=draw(rng))


def on_device() -> dict[str, Any]:
    x = sample(2, 4)
    a = x.reshape(2, 2, 2) + 3 * eye(2, device="cuda")
    curved = laplacian(linalg.slogdet(a).logabsdet ** 2, x).detach()
    return with_gradients(linalg.solve(a, linalg.inv(a)), x=x) | {"the Laplacian": curved}
