"""What the checks of chapter 05 try."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator

from coursekit.chapters.ch04_broadcasting.rule_cases import by_halves, reuse_case
from coursekit.checks.adjusting import advising
from coursekit.checks.on_device import sample, with_gradients
from coursekit.checks.rules import (
    LEAVE_UNCHANGED,
    Rule,
    attempt,
    draw,
    habit_cases,
    leaf,
    one_sided_cases,
    rule_case,
    shaped_case,
)
from coursekit.model import Case, Observation, Probe
from minitorch import Tensor, no_grad
from minitorch.autograd.saved import check_versions
from minitorch.devices import Shape
from minitorch.ops.extremes import Amax
from minitorch.ops.indexing import Scatter
from minitorch.ops.matrices import MatMul
from minitorch.ops.reductions import Sum, mean_over

from . import case_hints as hints
from . import sweeps
from .sweeping import combinations, rule_trial, sweep

_Changes = list[tuple[int, int] | None]
_STALE = (
    "A saved tensor has changed since its version was noted. That has to raise a RuntimeError, "
    "with a message. Mind that 0 is a version like any other."
)
_SOUND = (
    "Nothing has changed here, so nothing may be raised. If the message is not your own, was a "
    "tensor used as a condition? Otherwise check which way round your comparison is, and mind "
    "that a tuple never equals a list."
)


def check_versions_cases(rng: Generator) -> Iterator[Case]:
    values = draw(rng, (2,))

    kinds: dict[str, Callable[[], Tensor]] = {
        "a parameter": lambda: leaf(values),
        "data": lambda: leaf(values, False),
        "a result": lambda: leaf(values) * 2,
        "integers": lambda: leaf([0, 1], False),
        "a number": lambda: leaf(0.0),
        "an empty tensor": lambda: leaf(np.zeros(0)),
    }

    def probe(changes: _Changes, kind: str = "a parameter") -> Probe:
        """For each tensor: how often it was changed before it was saved, and how often since."""
        saved = tuple(None if each is None else kinds[kind]() for each in changes)
        for tensor, each in zip(saved, changes, strict=True):
            for _ in range(sum(each or ())):
                assert tensor is not None
                with no_grad():
                    tensor[...].add_(1)
        versions = tuple(0 if each is None else each[0] for each in changes)
        advice = _STALE if any(each and each[1] for each in changes) else _SOUND
        result, message = yield from attempt(
            lambda: check_versions("Cosh", saved, versions), advice
        )
        if message is None:
            yield Observation(
                "it returns None",
                result is None,
                "A guard raises, or does nothing.",
                is_telling=True,
            )
        else:
            yield Observation(
                "the message names the operation", "Cosh" in message, hints.UNNAMED, is_telling=True
            )

    def not_recording() -> Probe:
        with no_grad():
            observations = list(probe([(0, 1)]))
        yield from observations

    samples: list[tuple[str, _Changes, str]] = [
        ("one tensor, never changed", [(0, 0)], ""),
        ("one tensor, changed since it was saved", [(0, 1)], ""),
        ("one tensor, changed before it was saved and not since", [(2, 0)], hints.CHANGED_BEFORE),
        ("one tensor, changed 300 times before it was saved", [(300, 0)], hints.LARGE_VERSION),
        ("one tensor, changed both before and since", [(1, 2)], hints.CHANGED_AGAIN),
        ("two tensors, the first changed since", [(0, 1), (0, 0)], hints.ONE_OF_TWO),
        ("two tensors, the second changed since", [(0, 0), (0, 1)], hints.ONE_OF_TWO),
        ("two tensors, the second changed before", [(0, 0), (1, 0)], hints.DIFFERENT_VERSIONS),
        (
            "two tensors, the first changed since and the second before",
            [(0, 1), (1, 0)],
            hints.DIFFERENT_VERSIONS,
        ),
        (
            "three tensors, the first changed since and the third before",
            [(0, 1), (0, 0), (1, 0)],
            hints.SAME_NUMBERS,
        ),
        ("None, then a tensor that was changed before", [None, (1, 0)], hints.AFTER_NONE),
        ("None, then a tensor that was changed since", [None, (0, 1)], hints.AFTER_NONE),
        ("a tensor that was changed since, then None", [(0, 1), None], hints.BEFORE_NONE),
        ("only None", [None], hints.NOTHING_SAVED),
        ("nothing saved", [], hints.NOTHING_SAVED),
    ]
    for description, changes, hint in samples:
        yield Case(description, partial(probe, changes), hint=hint)
    description = "one tensor that requires no gradient, changed since it was saved"
    yield Case(description, partial(probe, [(0, 1)], "data"), hint=hints.NO_GRADIENT)
    for kind, hint in [
        ("a result", hints.ANY_KIND),
        ("integers", hints.ANY_KIND),
        ("a number", hints.ANY_SHAPE),
        ("an empty tensor", hints.ANY_SHAPE),
    ]:
        description = f"{kind}, changed since it was saved"
        yield Case(description, partial(probe, [(0, 1)], kind), hint=hint)
    description = "one tensor, changed since it was saved, under no_grad()"
    yield Case(description, not_recording, hint=hints.NOT_RECORDING)
    entries = [None, (0, 0), (2, 0), (0, 1), (1, 1)]
    trials = [
        (
            f"{kind} in each place, changed (before, since) = {changes}",
            partial(probe, changes, kind),
        )
        for *changes, kind in combinations(56, entries, entries, entries, kinds)
    ]
    yield sweep("several entries, None, earlier changes and kinds of tensor", trials)


def _to_all_digits(case: Case) -> Case:
    """The same case, with room for only a few roundings of float64."""

    def probe() -> Probe:
        for observed in case.probe():
            yield replace(observed, tolerance=1e-14)

    return Case(f"to 14 digits, {case.description}", probe, hint=hints.ALL_DIGITS)


def _over(reduce: Callable[..., Tensor], axes: Shape, keepdim: bool = False) -> Rule:
    return lambda x: reduce(x, axes, keepdim)


def _reduction_case(
    reduce: Callable[..., Tensor], rng: Generator, shape: Shape, axes: Shape, keepdim: bool = False
) -> Case:
    remark = f"axes = {axes}, keepdim = {keepdim}"
    return shaped_case(_over(reduce, axes, keepdim), remark, rng, x=draw(rng, shape[::-1]).T)


def _reduction_cases(reduce: Callable[..., Tensor], rng: Generator) -> Iterator[Case]:
    samples: list[tuple[Shape, Shape, bool, str]] = [
        ((3,), (0,), False, ""),
        ((2, 3), (0,), False, hints.ONE_OF_TWO_AXES),
        ((2, 3), (0,), True, hints.KEEPDIM),
        ((2, 3), (1,), True, hints.SECOND_AXIS),
        ((2, 3), (1,), False, hints.LAST_AXIS),
        ((2, 2), (1,), False, hints.SQUARE),
        ((2, 3), (0, 1), False, hints.TWO_AXES),
        ((2, 3, 4), (1,), False, hints.MIDDLE_AXIS),
        ((2, 3, 4), (0, 2), False, hints.AXES_APART),
        ((2, 3, 4), (1, 2), False, hints.LAST_TWO_AXES),
        ((2, 3, 4), (0, 2), True, hints.TWO_KEPT),
        ((2, 3), (0, 1), True, hints.TWO_KEPT),
        ((3, 3, 3), (0, 1), False, hints.EQUAL_SIZES),
        ((2, 3, 4), (2, 0), False, hints.UNSORTED),
        ((2, 3, 4), (2, 0), True, hints.UNSORTED),
        ((2, 2, 2), (1, 0), False, hints.UNSORTED),
        ((2, 3, 2, 3), (1, 3, 0), False, hints.THREE_UNSORTED),
        ((3, 1), (1,), False, hints.SIZE_ONE),
        ((1, 3), (1,), False, hints.SIZE_ONE),
        ((), (), False, hints.NO_AXES),
        ((0, 3), (1,), False, hints.NO_ELEMENTS),
    ]
    for shape, axes, keepdim, hint in samples:
        case = _reduction_case(reduce, rng, shape, axes, keepdim).hinting(hint)
        yield case if hint else by_halves(case, hints.REDUCED_FORWARD, x=hints.REDUCED_BACKWARD)

    def not_finite() -> Probe:
        x = leaf([[np.inf, 1], [2, np.nan]])
        with np.errstate(invalid="ignore"):
            y = reduce(x, (1,), False)
            y.backward(leaf([3.0, -4.0], False))
        yield Observation("the result of forward", y)
        yield Observation("the gradient for x", x.grad)

    yield Case("axes = (1,), x = [[inf, 1], [2, nan]]", not_finite, hint=hints.NOT_FINITE)


def sum_cases(rng: Generator) -> Iterator[Case]:
    yield from _reduction_cases(Sum.apply, rng)
    yield _reduction_case(Sum.apply, rng, (2, 0), (1,)).hinting(hints.EMPTY_AXIS)
    rule, other = _over(Sum.apply, (1,)), _over(Sum.apply, (0,), keepdim=True)
    yield reuse_case(rule, draw(rng, (2, 3)), lambda: other(leaf(np.eye(2))), rng)
    yield from habit_cases(rule, {"x": draw(rng, (2, 3))}, rng)
    yield Case(*rule_trial("x of shape (), axes = ()", _over(Sum.apply, ()), rng, x=np.array(1.5)))
    yield sweeps.reduction_sweep(Sum.apply, rng, is_mean=False)


def mean_over_cases(rng: Generator) -> Iterator[Case]:
    def of_data() -> Probe:
        values = [[1.0, 2.0], [4.0, 8.0]]
        x = leaf(values, False)
        y = mean_over(x, (1,), False)
        is_same = x.array.tolist() == values
        yield Observation("x is left unchanged", is_same, LEAVE_UNCHANGED, is_telling=True)
        yield Observation("the result", y)

    yield from _reduction_cases(mean_over, rng)
    yield Case("axes = (1,), x = [[1, 2], [4, 8]], which requires no gradient", of_data)
    yield _to_all_digits(_reduction_case(mean_over, rng, (3,), (0,)))
    yield from habit_cases(_over(mean_over, (1,)), {"x": draw(rng, (2, 3))}, rng)
    yield sweeps.reduction_sweep(mean_over, rng, is_mean=True)


def amax_cases(rng: Generator) -> Iterator[Case]:
    def over(*axes: int) -> Rule:
        return lambda x: Amax.apply(x, axes)

    def case(x: object, axes: Shape, hint: str = "", remark: str = "") -> Case:
        return shaped_case(over(*axes), f"{remark}axes = {axes}", rng, x=np.array(x)).hinting(hint)

    low, middle, high = (float(n) + abs(float(draw(rng))) / 4 for n in (-2, 1, 3))
    block = rng.permutation(24).reshape(2, 3, 4) - 10.5
    tie = np.array([high, low, high])
    yield by_halves(case([middle, high, low], (0,)), hints.AMAX_FORWARD, x=hints.AMAX_BACKWARD)
    yield case([[middle, high, low], [low, low - 1, high + 1]], (1,), hints.MAXIMUM_OF_EACH)
    columns = np.array([[middle, high, low], [high + 1, low, middle]]).T
    yield case(columns, (0,), hints.MAXIMUM_OF_EACH)
    yield case([low - 1, low, low - 2], (0,), hints.ALL_NEGATIVE)
    yield case([[middle, high], [middle, low]], (1,), hints.SHARED_VALUE)
    yield case(tie, (0,), hints.TIE)
    yield case([[high, high, high], [low, middle, low]], (1,), hints.TIES_OF_EACH)
    yield case([[high, low], [high, middle]], (0,), hints.TIE_IN_A_COLUMN)
    yield case([[middle, low], [low, high]], (0, 1), hints.TWO_AXES_AT_ONCE)
    yield case([[high, low], [high, high]], (0, 1), hints.SEVERAL_AXES)
    yield case(block, (0, 2), hints.AXES_APART)
    yield case(block, (2, 0), hints.UNSORTED)
    yield case([[low], [high]], (1,), hints.MAXIMUM_OF_ONE)
    yield case(high, (), hints.NO_AXES)
    yield case([0.0, low, 0.0], (0,), hints.ZERO_MAXIMUM)
    yield rule_case(over(0), {"x": tie}, np.zeros(1), "axes = (0,), ").hinting(hints.ZERO_INCOMING)
    near_tie = [high, np.nextafter(high, np.inf), low]
    yield case(near_tie, (0,), hints.NEAR_TIE, "x[1] is the next float above x[0], ")
    yield case([1e-30 * middle, 1e-30 * high, 0.0], (0,), hints.TINY)
    yield case([[-np.inf, low], [-np.inf, -np.inf], [np.inf, high]], (1,), hints.INFINITE)
    yield _to_all_digits(case([high, high, high], (0,)))
    yield reuse_case(over(0), tie, lambda: over(1)(leaf(np.eye(2))), rng)
    yield from habit_cases(over(0), {"x": tie}, rng)
    yield Case(*rule_trial("a tie of 300", over(0), rng, x=np.ones(300)), hint=hints.LARGE_TIE)
    yield sweeps.amax_sweep(rng)


def scatter_cases(rng: Generator) -> Iterator[Case]:
    def into(shape: Shape, *index: Any) -> Rule:
        parts = tuple(np.array(part) if isinstance(part, list) else part for part in index)
        return lambda x: Scatter.apply(x, parts, shape)

    def case(text: str, shape: Shape, index: tuple[Any, ...], hint: str = "") -> Case:
        x = draw(rng, np.zeros(shape)[index].shape)
        remark = f"into y[{text}], with y of shape {shape}"
        return shaped_case(into(shape, *index), remark, rng, x=x).hinting(hint)

    first = case("[2, 0]", (3,), ([2, 0],))
    yield by_halves(first, hints.SCATTER_FORWARD, x=hints.SCATTER_BACKWARD)
    yield case("[1, 0]", (4,), ([1, 0],), hints.UNUSED_END)
    yield case("[2, 0, 1]", (3,), ([2, 0, 1],), hints.SAME_SHAPE)
    yield case("[0, 0]", (2,), ([0, 0],), hints.REPEATED)
    yield case("[1, 2, 1, 0, 1]", (3,), ([1, 2, 1, 0, 1],), hints.REPEATED_APART)
    yield case("[2, -1]", (3,), ([2, -1],), hints.NEGATIVE)
    yield case("1:", (3,), (slice(1, None),), hints.SLICE)
    yield case("[1, 1]", (2, 3), ([1, 1],), hints.WHOLE_ROWS)
    yield case(":, [2, 0]", (2, 3), (slice(None), [2, 0]), hints.SEVERAL_PARTS)
    yield case("[0, 1, 0], [2, 0, 1]", (2, 3), ([0, 1, 0], [2, 0, 1]), hints.SEVERAL_PARTS)
    yield case(":, [2, 0, 2]", (2, 3), (slice(None), [2, 0, 2]), hints.REPEATED_IN_PARTS)
    yield case("[0, 1, 0], [2, 0, 2]", (2, 3), ([0, 1, 0], [2, 0, 2]), hints.REPEATED_IN_PARTS)
    yield case("[True, False, True]", (3,), ([True, False, True],), hints.MASK)
    yield case("1, 0", (2, 3), (1, 0), hints.INTEGERS)
    yield case("[[0, 2], [2, 1]]", (3,), ([[0, 2], [2, 1]],), hints.INDEX_MATRIX)
    remark, rule = "a transposed array, into y[[[0, 2], [1, 3]]]", into((4,), [[0, 2], [1, 3]])
    yield shaped_case(rule, remark, rng, x=draw(rng, (2, 2)).T).hinting(hints.TRANSPOSED_VALUES)
    yield case("[[0], [1]], [2, 0]", (2, 3), ([[0], [1]], [2, 0]), hints.BROADCAST_PARTS)
    yield case("[[0], [1]], [2, 2]", (2, 3), ([[0], [1]], [2, 2]), hints.REPEATED_IN_PARTS)
    yield case("[True, False], [2, 2]", (2, 3), ([True, False], [2, 2]), hints.MASK_AND_REPEAT)
    yield case("[1, 1], ...", (2,), ([1, 1], ...), hints.PLACEHOLDERS)
    yield case("..., [2, 2]", (2, 3), (..., [2, 2]), hints.PLACEHOLDERS)
    yield case("None, 1:", (3,), (None, slice(1, None)), hints.PLACEHOLDERS)
    empty = case("[]", (3,), (np.zeros(0, int),), hints.EMPTY_INDEX)
    yield advising(empty, {"the result has a grad_fn": hints.EMPTY_DTYPE})
    rule = into((2,), [0, 0, 1])
    yield reuse_case(rule, draw(rng, (3,)), lambda: into((2,), [1])(leaf([1.0])), rng)
    yield from habit_cases(rule, {"x": draw(rng, (3,))}, rng)
    yield sweeps.scatter_sweep(rng)


def matmul_cases(rng: Generator) -> Iterator[Case]:
    samples: list[tuple[Shape, Shape, str]] = [
        ((1, 1), (1, 1), ""),
        ((2, 2), (2, 2), hints.MATRICES),
        ((2, 3), (3, 4), hints.NOT_SQUARE),
        ((1, 2), (2, 1), hints.NOT_SQUARE),
        ((3, 1), (1, 3), hints.NOT_SQUARE),
        ((2, 2, 2), (2, 2, 2), hints.STACKS),
        ((5, 2, 3), (5, 3, 4), hints.UNEQUAL_STACKS),
        ((2, 3), (5, 3, 4), hints.ONE_STACK),
        ((3, 2, 3), (3, 3), hints.ONE_STACK),
        ((2, 2, 3), (1, 3, 2), hints.BROADCAST_STACKS),
        ((4, 1, 2, 3), (1, 5, 3, 2), hints.BROADCAST_STACKS),
        ((2, 3), (2, 2, 3, 2), hints.BROADCAST_STACKS),
        ((4, 1, 2, 3), (5, 3, 2), hints.FEWER_AXES),
        ((5, 2, 3), (4, 1, 3, 2), hints.FEWER_AXES),
        ((2, 0), (0, 3), hints.EMPTY_PRODUCT),
        ((2, 3, 0), (0, 4), hints.EMPTY_STACK),
    ]
    for a, b, hint in samples:
        case = shaped_case(MatMul.apply, "", rng, a=draw(rng, a), b=draw(rng, b[::-1]).T)
        halves = by_halves(
            case, hints.PRODUCT_FORWARD, **dict.fromkeys("ab", hints.PRODUCT_BACKWARD)
        )
        yield case.hinting(hint) if hint else halves
    right, other = draw(rng, (3, 2)), draw(rng, (2, 2))
    inputs = {"a": other, "b": other.T}
    yield rule_case(MatMul.apply, inputs, np.zeros((2, 2))).hinting(hints.ZERO_PRODUCT)
    yield reuse_case(
        lambda x: MatMul.apply(x, leaf(right)),
        draw(rng, (2, 3)),
        lambda: MatMul.apply(leaf(other), leaf(other)),
        rng,
    )
    for case in one_sided_cases(MatMul, draw(rng, (2, 3)), draw(rng, (3, 1)), draw(rng, (2, 1))):
        yield case.hinting(hints.ONE_SIDED)
    yield from habit_cases(MatMul.apply, {"a": draw(rng, (2, 3)), "b": draw(rng, (3, 1))}, rng)
    trial = rule_trial("a @ a", lambda a: MatMul.apply(a, a), rng, a=other)
    yield Case(*trial, hint=hints.ONE_TENSOR)
    yield sweeps.matmul_sweep(rng)


def on_device() -> dict[str, Any]:
    x, w = sample(2, 3), sample(3, 4)
    product = (x @ w)[[0, 0, 1]]
    return with_gradients(product.amax(1) + product.mean(1) + product[1:].sum(), x=x, w=w)
