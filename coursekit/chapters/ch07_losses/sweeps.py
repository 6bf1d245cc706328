"""The last case of each check in chapter 07: its options and its edge conditions together."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator

from coursekit.chapters.ch05_reductions_and_matmul.sweeping import (
    DTYPES,
    Trial,
    combinations,
    drawn,
    rule_trial,
    sweep,
)
from coursekit.checks.rules import Rule, leaf
from coursekit.model import Case, Observation, Probe
from minitorch import tensor
from minitorch.autograd import grad
from minitorch.devices import Array
from minitorch.nn.functional.classification import soft_cross_entropy, weighted_mean

# Targets among three classes, in which None stands for the index to ignore.
_TARGETS = [[0], [None], [2, None], [None, 0, 1], [1, 1, 1], [2, 0, None, 2]]
_IGNORED = [-100, -1, 0, 2, 3, 2**40]
SAME_DTYPE = (
    "The result has to keep the dtype of the first argument. Does a new array, a conversion or a "
    "special case for this input give it another?"
)


def _filled(target: list[int | None], ignored: int) -> list[int]:
    return [ignored if each is None else each for each in target]


def log_softmax_sweep(along: Callable[[int], Rule], rng: Generator) -> Case:
    """The sweep of 07.log_softmax."""

    def trials() -> Iterator[Trial]:
        shapes = [(1,), (3,), (2, 1), (2, 2), (2, 1, 3), (2, 2, 2)]
        pool = [(shape, axis) for shape in shapes for axis in range(-len(shape), len(shape))]
        kinds = [[0.0], [1, 1.5, -0.5], [1000, 1000, 999, -1000], [-np.inf, -1000, 2, 2]]
        for (shape, axis), kind, dtype, order in combinations(36, pool, kinds, DTYPES, "CF"):
            x = rng.choice(kind, shape)
            x = np.where(np.isinf(x).all(axis, keepdims=True), 0, x)  # some class is possible
            name, scores = f"x = {x.tolist()}, axis = {axis}", np.array(x, dtype, order=order)
            tolerance = 2e-3 if dtype == "float32" else 1e-9
            yield rule_trial(name, along(axis), rng, tolerance=tolerance, x=scores)
        yield rule_trial("a tie of 300", along(0), rng, x=np.ones(300))

    return sweep("axes, sizes, ties, extreme scores, dtypes and second derivatives", trials())


def kernel_sweep(kernel: Callable[..., Array], first: str, axes: int, rng: Generator) -> Case:
    """`first` names the kernel's first array, which has that many axes."""

    def probe(ignored: int, *arrays: Array) -> Probe:
        own = [np.array(each, order="K") for each in arrays]
        result = kernel(np, *own, ignored)
        yield Observation("the result", result, tolerance=1e-5)
        yield Observation("its dtype", str(result.dtype), SAME_DTYPE, is_telling=True)
        is_same = all(np.array_equal(a, b, True) for a, b in zip(arrays, own, strict=True))
        advice = "The caller still needs those arrays. Assigning into one, or its view, changes it."
        yield Observation("the arguments are left unchanged", is_same, advice, is_telling=True)
        is_shared = any(np.may_share_memory(result, each) for each in own)
        advice = "The result has to be a new array. A slice or a reshape of an argument is a view."
        label = "the result shares memory with an argument"
        yield Observation(label, is_shared, advice, is_telling=True)

    def trials() -> Iterator[Trial]:
        weights = [[2, 3, 0.5], [1, 1, 1], [0, 2, 0], [0, 0, 0]]
        pools = [[-1.5, -0.25, 2, 0], [-np.inf, np.inf, np.nan, -1.5]]
        for target, ignored, weight, pool, dtype, classes in combinations(
            90, [[], *_TARGETS], _IGNORED, weights, pools, DTYPES, [1, 3]
        ):
            targets = [ignored if each is None else each % classes for each in target]
            values = np.array(rng.choice(pool, (len(target), classes)[:axes]), dtype, order="F")
            name = f"{dtype} {first} = {values.tolist()}, target = {targets}"
            name += f", weight = {weight[:classes]}, ignore_index = {ignored}"
            arrays = values, np.array(targets, np.int64), np.array(weight[:classes], dtype)
            yield name, partial(probe, ignored, *arrays)

    return sweep("ignored samples, weights of 0 and 1, ∞ and NaN, sizes and dtypes", trials())


def weighted_mean_sweep(rng: Generator) -> Case:
    """The sweep of 07.weighted_mean."""

    def probe(values: Array, target: list[int], weight: Array, ignored: int) -> Probe:
        losses = leaf(values)
        result = weighted_mean(losses, tensor(target), leaf(weight, False), ignored)
        yield Observation("the result", result, tolerance=1e-4)
        yield Observation("its dtype", str(result.dtype), SAME_DTYPE, is_telling=True)
        (gradient,) = grad(result, [losses])
        assert gradient is not None
        kept = gradient.array[np.array(target) != ignored]
        yield Observation("the gradient for the losses that were kept", kept, tolerance=1e-4)

    def trials() -> Iterator[Trial]:
        weights = [[2, 2, 2], [1e30, 1, 2], [1e-30, 3e-30, 2e-30], [1e-25, 1e25, 3e-25]]
        targets = [*_TARGETS, [1, 2, 1] * 150]
        for target, ignored, weight, dtype in combinations(48, targets, _IGNORED, weights, DTYPES):
            classes = _filled(target, ignored)
            scales = np.array([0 if each == ignored else weight[each] for each in classes], float)
            losses = (scales * np.abs(drawn(rng, scales.shape, "float64"))).astype(dtype)
            shown = classes if len(classes) < 9 else "150 times [1, 2, 1]"
            name = f"target = {shown}, {dtype} weight = {weight}, ignore_index = {ignored}"
            yield name, partial(probe, losses, classes, np.array(weight, dtype), ignored)

    return sweep("ignored samples, tiny and huge weights, sizes and dtypes", trials())


def cross_entropy_sweep(rng: Generator) -> Case:
    """The sweep of 07.cross_entropy."""

    def rule(weight: list[float], smoothing: float) -> Rule:
        return lambda x, q: soft_cross_entropy(x, q, tensor(weight, dtype=x.dtype), smoothing)

    def ruled_out(loss: Rule, scores: Array, target: Array) -> Probe:
        x = leaf(scores)
        result = loss(x, leaf(target, False))
        yield Observation("the result", result, tolerance=1e-4)
        if np.isfinite(result.array).all():
            yield Observation("the gradient for scores", grad(result.sum(), [x])[0], tolerance=1e-4)

    def trials() -> Iterator[Trial]:
        targets = [[[1]], [[0, 1]], [[0.5, 0.5]], [[1, 0], [0.25, 0.75]], [[0, 0, 1], [0, 1, 0]]]
        options = targets, [[1, 1, 1], [2, 0, 0.5]], [0, 0.25, 1], DTYPES
        for number, (rows, weights, smoothing, dtype) in enumerate(combinations(60, *options)):
            target, weight = np.array(rows, dtype), weights[: len(rows[0])]
            name = f"target = {rows}, weight = {weight}, smoothing = {smoothing}"
            scores, loss = drawn(rng, target.shape, dtype, "F"), rule(weight, smoothing)
            if number % 5 == 0:
                yield rule_trial(name, loss, rng, scores=scores.copy(), target=target)
            if len(weight) > 1 and number % 3 != 1:
                scores[:, 0] = -np.inf
                name += f", {dtype} scores of -inf for class 0"
                yield name, partial(ruled_out, loss, scores, target)

    return sweep("smoothing, weights, shares of 0, scores of −∞, sizes and dtypes", trials())


def index_base_sweep(
    accepted: Callable[..., Probe], refused: Callable[..., Probe], rng: Generator
) -> Case:
    """The sweep of 07.index_base."""

    def trials() -> Iterator[Trial]:
        bases, columns = [0, 1, -2, 300, -100], [2, [1], [0, None, 2], [[0, 1], [None, 2]]]
        for base, ignored, column, reduction, weight in combinations(
            30, bases, [-100, 0, 1, 255], columns, ["mean", "sum", "none"], [None, [2, 0.5, 3]]
        ):
            grid = np.array(column, object)
            classes = [ignored if each is None else each + base for each in grid.flat]
            target = np.reshape(classes, grid.shape).tolist()
            x = drawn(rng, (*grid.shape[:1], 3, *grid.shape[1:]), "float64")
            options: dict[str, Any] = {"ignore_index": ignored, "reduction": reduction}
            options |= {"weight": weight} if weight else {}
            name = f"target = {target}, index_base = {base}, {options}"
            yield name, partial(accepted, x, target, base, options)
        for base, ignored in combinations(12, bases[:4], [-100, 0, 255]):
            for wrong in sorted({-100, base - 1, ignored - base, ignored + base}):
                if wrong not in (ignored, base - 100) and not base <= wrong < base + 3:
                    classes = [base, wrong, ignored, base + 2]
                    name = f"target = {classes}, index_base = {base}, ignore_index = {ignored}"
                    yield name, partial(refused, classes, base, ignored)

    return sweep("the base, ignored and invalid targets, weights, reductions and shapes", trials())


def fused_sweep(loss_for: Callable[[list[int], Array, float], Rule], rng: Generator) -> Case:
    """The sweep of 07.fused."""

    def trials() -> Iterator[Trial]:
        targets = [[0], [-100, 2], [1, 1, -100], [2, 0, 1]]
        weights = [[2], [1, 1, 1], [3, 0.5, 2], [1e-25, 3e-25, 2e-25]]
        for target, weight, smoothing, gap, dtype in combinations(
            40, targets, weights, [0, 0.25, 1], [0, 1000], DTYPES
        ):
            classes = [min(each, len(weight) - 1) for each in target]
            shape = len(target), len(weight)
            scores = drawn(rng, shape, dtype) + (gap * rng.integers(-1, 2, shape)).astype(dtype)
            name = f"target = {classes}, weight = {weight}, smoothing = {smoothing}"
            name += ", scores that may be 1000 apart" if gap else ""
            rule = loss_for(classes, np.array(weight, float), smoothing)
            tolerance = 2e-3 if dtype == "float32" else 1e-9
            yield rule_trial(name, rule, rng, tolerance=tolerance, order=1, scores=scores)

    return sweep("ignored samples, weights, smoothing, extreme scores, sizes and dtypes", trials())
