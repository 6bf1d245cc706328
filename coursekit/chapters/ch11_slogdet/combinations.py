"""Special matrices, which invite shortcuts, and the sweeps that end chapter 11's checks."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import product

import numpy as np
from numpy.random import Generator

from coursekit.checks.rule_sweeps import (
    FLOAT32_TOLERANCE,
    LAYOUTS,
    Run,
    Trial,
    laid_out,
    rule_sweep,
    sweep_case,
)
from coursekit.checks.rules import Rule, draw, leaf
from coursekit.formulas import Choices
from coursekit.model import Case, Observation, Probe
from minitorch import Tensor
from minitorch.devices import Array, Shape
from minitorch.ops.linalg import Slogdet

from .tools import laplacian

KINDS = ["general", "symmetric", "diagonal", "triangular", "the identity", "a permutation"]
STACKS: list[Shape] = [(), (), (1,), (2,), (3,), (2, 1)]
_SYMMETRIC = (
    "A general matrix passes, and this one is symmetric. Its values equal its transpose's, but a "
    "change of it need not be symmetric. Does anything look at the values, to skip a transpose or "
    "to take another path? The next derivative would be wrong."
)
_SPECIAL = {
    "symmetric": _SYMMETRIC,
    "triangular": "A full matrix passes, and this one is triangular. Does anything look for zeros, "
    "to mask a result or to take another path? An entry that is 0 can still change, and has a "
    "gradient like any other.",
    "diagonal": "Full and triangular matrices pass, and this one is diagonal. Does a shortcut work "
    "entry by entry? The zeros off the diagonal can still change, and have gradients too.",
    "the identity": "A diagonal matrix passes, and this is the identity. Does a shortcut "
    "return an input or a constant, or take the transpose for the inverse? The value is right, but "
    "not how it changes.",
    "a permutation": "This matrix swaps two rows, so its diagonal is 0, and it is not singular. "
    "Does anything divide by a diagonal entry, as elimination without row swaps does, or take the "
    "transpose for the inverse?",
}
_INCOMING = {
    "0": "Other incoming gradients pass, and this one is all zeros. Does backward skip its work "
    "then? Its results are 0, but they still change with the incoming gradient.",
    "partly 0": "Here some entries of the incoming gradient are 0. Are they masked out, or does "
    "anything divide by them? A term that is 0 still has a slope.",
    "1": "Here the incoming gradient is all ones, as under a plain sum. Is the product with it "
    "skipped, or replaced by a sum? That leaves the values right, but they still change with it.",
    "a constant": "Here backward is recorded, but its incoming gradient has no graph, as that of a "
    "sum has none. Your results still depend on the inputs. Does a test of requires_grad decide "
    "how they are computed?",
}
_CONSTANT = (
    "Here {0} is a constant, and backward is differentiated again. The other input's gradient "
    "still needs its graph. Does a test of whether {0} requires gradients decide what is detached, "
    "saved or recorded?"
)
TRANSPOSED = (
    "Here the inputs are transposed views, and the gradient is differentiated again. The layout "
    "must change neither the values nor the graph. Does forward save a copy, contiguous or not, in "
    "place of its input? A copy has no graph. Or does a step assume row-major memory?"
)
IN_FLOAT32 = (
    "float64 passes, and in float32 too the gradient has to be right when differentiated again. A "
    "saved tensor has a graph only if it is forward's own input or output. Does a cast leave you "
    "saving an intermediate instead? Or does backward change a dtype on raw arrays?"
)
SWEEP_HINT = (
    "Each feature passes alone, and several meet in the input below. Does its size, its layout or "
    "a special matrix choose another path in your code? Does a test on one matrix decide for the "
    "stack? Is every new array made in the input's dtype?"
)
_Others = Callable[[Shape], dict[str, Array]]  # a rule's other inputs, for the shape of a


def special(rng: Generator, shape: Shape, kind: str) -> Array:
    """Matrices of one of `KINDS`, all far from singular."""
    identity = np.eye(shape[-1])
    general = draw(rng, shape) / 2 + (shape[-1] + 1) * identity * np.sign(draw(rng, shape))
    matrices = {
        "general": general,
        "symmetric": np.tril(general) + np.tril(general, -1).swapaxes(-2, -1),
        "diagonal": general * identity,
        "triangular": np.triu(general),
        "the identity": identity,
        "a permutation": np.roll(identity, 1, axis=0),
    }
    return np.broadcast_to(matrices[kind], shape).copy()


def incoming_cases(rule: Rule, inputs: dict[str, Array], rng: Generator) -> Iterator[Case]:
    """Two derivatives of a rule, for the incoming gradients and constants that invite shortcuts."""
    for incoming, hint in _INCOMING.items():
        yield Trial(rule, inputs, "", incoming=incoming).case(rng, hint)
    for name in inputs if len(inputs) > 1 else ():
        yield Trial(rule, inputs, "", constant=[name]).case(rng, _CONSTANT.format(name))


def special_cases(
    rule: Rule, rng: Generator, others: _Others = lambda _: {}, **plain: Array
) -> Iterator[Case]:
    """Two derivatives of a rule whose first input is a: views, float32 and special matrices.

    `plain` holds its other inputs for one 2 × 2 matrix, with nothing special about them.
    """

    def small(kind: str, layout: str = "contiguous", dtype: str = "float64") -> Trial:
        inputs = {"a": special(rng, (2, 2), kind), **plain}
        return Trial(rule, inputs, f"a is {kind}", layout, dtype)

    def trial(shape: Shape, kind: str) -> Trial:
        inputs = {"a": special(rng, shape, kind), **others(shape)}
        remarks = [f"{n} is all 0" for n, each in inputs.items() if not each.any()]
        return Trial(rule, inputs, ", ".join([f"a is {kind}", *remarks]))

    yield small("general", "transposed").case(rng, TRANSPOSED)
    yield small("general", dtype="float32").case(rng, IN_FLOAT32)
    for kind, hint in _SPECIAL.items():
        yield small(kind).case(rng, hint)
    pick = Choices("11.matrices", 0).pick
    sizes = {"general": [1, 2, 3, 5], "symmetric": [3, 5], "the identity": [1, 3]}
    trials = [trial((*pick(STACKS), n, n), k) for k in KINDS for n in sizes.get(k, [3, 5])]
    yield rule_sweep("matrices, stacks, layouts and gradients", trials, rng).hinting(SWEEP_HINT)


def slogdet_sweep(rng: Generator) -> Case:
    """Forward alone, where each matrix of a stack has a scale of its own, or is singular."""

    def probe(a: Array) -> Probe:
        sign, log = Slogdet.apply(leaf(a))
        tolerance = FLOAT32_TOLERANCE if a.dtype == np.float32 else 1e-9
        yield Observation("the sign", sign)
        yield Observation("ln |det|", log, tolerance=tolerance)
        yield Observation("their dtypes", f"{sign.dtype}, {log.dtype}")
        yield Observation("the sign requires gradients", sign.requires_grad)

    runs: list[Run] = []
    for n, (dtype, big) in product([1, 3, 6], [("float64", 1e200), ("float32", 1e25)]):
        changes: list[tuple[str, int, list[float]]] = [
            ("the first is 0", n, [0, 1, 1]),
            ("the second has a row of zeros", 1, [1, 0, 1]),
            ("the first is huge and the last tiny", n, [big, 1, 1 / big]),
            ("each has a tiny row", 1, [1 / big] * 3),
        ]
        for change, rows, scales in changes:
            a = special(rng, (3, n, n), "general")
            a[:, -rows:] *= np.reshape(scales, (3, 1, 1))
            described = f"three {dtype} matrices of {n} × {n}, {change}"
            runs.append((described, partial(probe, a.astype(dtype))))
    return sweep_case("sizes, scales and singular matrices", runs).hinting(
        "Each of these passes in float64, at one size. Does the size or the dtype choose another "
        "path? A product or a threshold that suits float64 may fail in float32, whose range ends "
        "near 10³⁸."
    )


def laplacian_sweep(rng: Generator) -> Case:
    """The sweep of 11.laplacian."""

    def probe(f: Rule, values: Array, layout: str, is_leaf: bool) -> Probe:
        given = Tensor(laid_out(values, layout)).requires_grad_()
        x, w = given if is_leaf else 1 * given, leaf(np.asarray(1.5, values.dtype))
        result = laplacian(f(x, w), x)
        tolerance = FLOAT32_TOLERANCE if values.dtype == np.float32 else 1e-9
        yield Observation("the result", result, tolerance=tolerance)
        yield Observation("its dtype", str(result.dtype))
        yield Observation("every .grad is still None", given.grad is None and w.grad is None)

    functions: dict[str, Rule] = {
        "x₀": lambda x, w: x[..., 0],
        "(w * x).sum(-1)": lambda x, w: (w * x).sum(-1),
        "w * x[..., -1]**2": lambda x, w: w * x[..., -1] ** 2,
        "x₀ * x.sum(-1)": lambda x, w: x[..., 0] * x.sum(-1),
        "x.cos().sum(-1)**2": lambda x, w: x.cos().sum(-1) ** 2,
    }
    pick = Choices("11.laplacian", 0).pick
    runs: list[Run] = []
    for (formula, f), n in product(functions.items(), [1, 2, 3, 5]):
        shape, layout, is_leaf = (*pick(STACKS), n), pick(LAYOUTS), pick([True, False])
        dtype, is_zero = pick(["float64", "float64", "float32"]), pick([False, False, True])
        values = (draw(rng, shape) * (not is_zero)).astype(dtype)
        described = f"y = {formula}, x of shape {shape}, {layout} {dtype}"
        described += is_zero * ", all 0" + (not is_leaf) * ", no leaf"
        runs.append((described, partial(probe, f, values, layout, is_leaf)))
    return sweep_case("functions, shapes, layouts and points", runs)
