"""The last case of each rule in chapter 05: its options and its edge conditions together."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import permutations
from typing import Any

import numpy as np
from numpy.random import Generator

from coursekit.checks.rules import leaf
from coursekit.model import Case, Observation, Probe
from minitorch import Tensor, ones_like
from minitorch.devices import Array, Shape
from minitorch.ops.extremes import Amax
from minitorch.ops.indexing import Scatter
from minitorch.ops.matrices import MatMul

from .sweeping import DTYPES, Trial, combinations, drawn, rule_trial, sweep

_INDEX_PARTS: dict[str, Any] = {
    "-1": -1,
    ":": slice(None),
    "::2": slice(None, None, 2),
    "None": None,
    "...": ...,
    "[1, 1]": np.array([1, 1]),
    "[0, -3]": np.array([0, -3]),
    "[[2], [-1]]": np.array([[2], [-1]]),
    "[True, False, True]": np.array([True, False, True]),
    "[]": np.zeros(0, int),
}


def _with(function: Callable[..., Tensor], *options: object) -> Callable[[Tensor], Tensor]:
    return lambda x: function(x, *options)


def _with_axes(*shapes: Shape) -> list[tuple[Shape, Shape]]:
    """Each shape, with each choice of its axes, in each order."""
    return [
        (shape, axes)
        for shape in shapes
        for count in range(min(1, len(shape)), len(shape) + 1)
        for axes in permutations(range(len(shape)), count)
    ]


def reduction_sweep(reduce: Callable[..., Tensor], rng: Generator, is_mean: bool) -> Case:
    """The sweep of a reduction over any axes."""

    def trials() -> Iterator[Trial]:
        small = _with_axes((), (1,), (1, 1), (2, 1), (0, 2))
        large = _with_axes((2, 1, 2), (1, 3, 1), (2, 0, 3), (2, 2, 2))
        for count, pool in [(22, small), (20, large)]:
            for (shape, axes), keep, dtype, order in combinations(
                count, pool, [False, True], DTYPES, "CF"
            ):
                if not is_mean or all(shape[axis] for axis in axes):
                    name = f"x of shape {shape}, axes = {axes}, keepdim = {keep}"
                    x = drawn(rng, shape, dtype, order)
                    yield rule_trial(name, _with(reduce, axes, keep), rng, x=x)
        for dtype in DTYPES:
            name = "x of shape (17, 18), axes = (0, 1), keepdim = False"
            yield rule_trial(name, _with(reduce, (0, 1), False), rng, x=drawn(rng, (17, 18), dtype))

    return sweep("sizes, the order of the axes, keepdim, dtypes and second derivatives", trials())


def amax_sweep(rng: Generator) -> Case:
    """The sweep of 05.amax."""

    def trials() -> Iterator[Trial]:
        shapes = _with_axes((), (1,), (3,), (2, 1), (2, 2), (2, 1, 3), (2, 2, 2))
        pools = [[0.0], [-1.5, 0], [-np.inf, -np.inf, -2], [-np.inf, 1, 1, np.inf]]
        for (shape, axes), pool, dtype, order in combinations(36, shapes, pools, DTYPES, "CF"):
            x = np.array(rng.choice(pool, shape), dtype, order=order)
            yield rule_trial(f"x = {x.tolist()}, axes = {axes}", _with(Amax.apply, axes), rng, x=x)
        name = "x of shape (0, 2), axes = (1,)"
        yield rule_trial(name, _with(Amax.apply, (1,)), rng, x=np.ones((0, 2)))

    return sweep("ties, zeros, infinities, sizes, axes, dtypes and second derivatives", trials())


def scatter_sweep(rng: Generator) -> Case:
    """The sweep of 05.scatter."""

    def trial(text: str, index: tuple[Any, ...], shape: Shape, x: Array) -> Trial:
        name = f"into y[{text}], with y of shape {shape}"
        return rule_trial(name, _with(Scatter.apply, index, shape), rng, x=x)

    def trials() -> Iterator[Trial]:
        for count, length in [(8, 1), (24, 2), (18, 3)]:
            shape = (3,) * length
            for *texts, dtype in combinations(count, *[_INDEX_PARTS] * length, DTYPES):
                index = tuple(_INDEX_PARTS[each] for each in texts)
                try:
                    picked = np.shape(np.zeros(shape)[index])
                except IndexError:  # these parts do not go together
                    continue
                yield trial(", ".join(texts), index, shape, drawn(rng, picked, dtype, "F"))
        mask = np.array([[True, False], [True, True]])
        yield trial(str(mask.tolist()), (mask,), (2, 2, 2), drawn(rng, (3, 2), "float64"))
        yield trial("()", (), (2,), drawn(rng, (2,), "float64"))
        yield trial("300 times the index 1", (np.ones(300, int),), (2,), np.ones(300))
        yield trial("[299, -1, 43]", (np.array([299, -1, 43]),), (300,), np.ones(3))
        text, index = "[0, 2, 1, 2]", (np.array([0, 2, 1, 2]),)
        name, probe = trial(text, index, (4,), np.array([np.inf, 1, 1e20, 2]))
        yield f"x = [inf, 1, 1e20, 2], {name}", probe

    return sweep("the kinds of part in an index, repeats, dtypes and second derivatives", trials())


def _one_sided(a: Array, b: Array, needed: int) -> Probe:
    tensors = [leaf(a, needed == 0), leaf(b, needed == 1)]
    product = MatMul.apply(*tensors)
    ctx: Any = product.grad_fn
    other = MatMul.backward(ctx, ones_like(product))[1 - needed]
    yield Observation("the other gradient is None", other is None)
    product.backward(ones_like(product))
    yield Observation("its gradient", tensors[needed].grad, tolerance=1e-4)


def matmul_sweep(rng: Generator) -> Case:
    """The sweep of 05.matmul."""

    def trials() -> Iterator[Trial]:
        stacks = [((), ()), ((2,), ()), ((), (2,)), ((1,), (2,)), ((2, 1), (2,))]
        stacks += [((0,), ()), ((1,), (0,))]
        sizes = [(0, 2, 3), (2, 0, 3), (2, 3, 0), (1, 2, 1), (2, 1, 3)]
        for number, ((left, right), (n, k, m)) in enumerate(combinations(35, stacks, sizes)):
            dtype = DTYPES[number % 2]
            a, b = drawn(rng, (*left, n, k), dtype), drawn(rng, (*right, k, m), dtype, "F")
            name = f"{a.shape} @ {b.shape}"
            yield rule_trial(name, MatMul.apply, rng, order=2 if a.size * b.size else 1, a=a, b=b)
            if number % 3 == 0:
                only = f"{name}, where only {'ab'[number % 2]} needs a gradient"
                yield only, partial(_one_sided, a, b, number % 2)
        x = drawn(rng, (2, 2), "float64")
        yield rule_trial("a @ a.mT", lambda a: MatMul.apply(a, a.mT), rng, a=x)
        for kind, a in {
            "symmetric": x + x.T,
            "all zeros": 0 * x,
            "the identity": np.eye(2),
        }.items():
            yield rule_trial(f"a is {kind}", MatMul.apply, rng, a=a, b=x)
            yield rule_trial(f"b is {kind}", MatMul.apply, rng, a=x, b=a)

    return sweep("stacks, sizes of 0 and 1, special matrices and second derivatives", trials())


def axis_sweep(along: Callable[[int], Callable[..., Tensor]], rng: Generator) -> Case:
    """For a challenge whose rule works along one axis."""

    def trials() -> Iterator[Trial]:
        shapes = [(1,), (4,), (1, 1), (3, 1), (2, 3), (0, 2), (2, 1, 3), (2, 2, 2)]
        pool = [(shape, axis) for shape in shapes for axis, size in enumerate(shape) if size]
        for (shape, axis), zeros, dtype in combinations(24, pool, [0, 0.4, 1], DTYPES):
            x = drawn(rng, shape, dtype, "F")
            x[rng.random(shape) < zeros] = 0
            name = f"x = {x.astype(float).round(2).tolist()}, axis = {axis}"
            yield rule_trial(name, along(axis), rng, x=x)

    return sweep("sizes, the axis, zeros, dtypes and second derivatives", trials())
