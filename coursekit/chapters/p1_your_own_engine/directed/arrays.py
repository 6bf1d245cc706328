"""Stage 2: broadcasting, sums over axes and matrix products."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from coursekit.model import Case

from .. import advice
from ..generator import Shape
from ..probes import THROUGHOUT, Leaf, Trial


def cases(trial: Trial) -> Iterator[Case]:
    """Each of the three in turn. The values of sums come first, since a pass may use them."""
    yield from (*_sum_values(trial), *_broadcasting(trial), *_sums(trial), *_products(trial))


def _sum_values(trial: Trial) -> Iterator[Case]:
    def values(hint: str, shape: Shape, *arguments: str) -> Case:
        calls = [f"a.sum({each})" for each in arguments]
        return trial.script(
            f"the values of sums, for shape {shape}",
            hint,
            [],
            lambda a: {f"{call}.data": eval(call, {"a": a}) for call in calls},
            also=["errors"],
            a=shape,
        )

    axes = ["axis=0", "axis=1", "axis=-1"]
    kept = ["keepdims=True", *(f"{axis}, keepdims=True" for axis in axes)]
    yield values(advice.SUM_VALUE, (2, 3), "", *axes, *kept)
    yield values(advice.SUM_VALUE_SIZE_ONE, (1, 2), *axes)


def _broadcasting(trial: Trial) -> Iterator[Case]:
    def program(description: str, hint: str, code: str, **shapes: Leaf) -> Case:
        return trial.program(description, hint, code, also=["errors"], twice="", **shapes)

    add, times = "y = a + b", "y = a * b"
    yield program("an added axis", advice.ADDED_AXIS, add, a=(2, 3), b=(3,))
    yield program("an added axis, on the left", advice.EITHER_SIDE, add, a=(3,), b=(2, 3))
    yield program("an added axis, in a product", advice.EITHER_SIDE, times, a=(2, 3), b=(3,))
    yield program("an added axis of equal size", advice.EQUAL_AXES, times, a=(2,), b=(2, 2))
    yield program("an added axis of size 1", advice.ADDED_ONE, times, a=(3,), b=(1, 3))
    yield program("two added axes", advice.TWO_ADDED, times, a=(2,), b=(2, 2, 2))
    yield program("no axes, and two added", advice.TWO_ADDED, times, a=(), b=(2, 2))
    yield program("a stretched axis", advice.STRETCHED_AXIS, times, a=(2, 3), b=(2, 1))
    yield program("both inputs stretched", advice.STRETCHED_AXIS, add, a=(1, 3), b=(2, 1))
    yield program("two stretched axes", advice.TWO_STRETCHED, times, a=(1, 1), b=(2, 3))
    yield program("a middle axis", advice.MIDDLE_STRETCHED, times, a=(2, 1, 2), b=(2, 2, 2))
    yield program("added and stretched", advice.ADDED_AND_STRETCHED, times, a=(2, 1), b=(2, 2, 2))
    code = "h = a * b; y = h + c"
    yield program("a stretched result", advice.BROADCAST_RESULT, code, a=(1,), b=(1,), c=(2, 2))
    code = "h = a + b; k = a * c; y = h * k"
    yield program(
        "a leaf stretched in two ways", advice.TWO_SHAPES, code, a=(1,), b=(2, 1), c=(1, 2)
    )


def _sums(trial: Trial) -> Iterator[Case]:
    def summed(hint: str, shape: Shape, **options: Any) -> Case:
        arguments = ", ".join(f"{name}={value}" for name, value in options.items())
        kept = np.ones(shape).sum(options.get("axis"), keepdims=True).shape
        return trial.script(
            f"sum({arguments}), for shape {shape}",
            hint,
            [f"y = a.sum({arguments})", "(y * b).backward()"],
            lambda a, b: {"y.data": a.sum(**options), "a.grad": b.reshape(kept) + 0 * a},
            also=THROUGHOUT,
            a=shape,
            b=np.ones(shape).sum(**options).shape,
        )

    square = (2, 2)
    yield summed(advice.SUM_ALL, square)
    yield from (summed(advice.SUM_AXIS, square, axis=axis) for axis in (0, 1))
    yield summed(advice.SUM_NEGATIVE, square, axis=-1)
    yield from (summed(advice.SUM_KEPT, square, axis=axis, keepdims=True) for axis in (0, 1))
    yield summed(advice.SUM_KEPT, square, keepdims=True)
    yield summed(advice.SUM_NEGATIVE_KEPT, square, axis=-1, keepdims=True)
    yield summed(advice.SUM_UNEQUAL, (2, 3), axis=1)
    yield from (summed(advice.SUM_SIZE_ONE, shape, axis=1) for shape in [(1, 2), (2, 1)])
    yield summed(advice.SUM_TO_NO_AXES, (2,), axis=0)
    yield summed(advice.SUM_TO_NO_AXES, ())
    yield from (summed(advice.SUM_MIDDLE, (2, 2, 2), axis=axis) for axis in (-2, 2))
    yield trial.script(
        "a second pass, after sum()",
        advice.BROADCAST_VIEW,
        ["a.sum().backward()", "(a * b).backward()"],
        lambda a, b: {"a.grad": 1 + b},
        also=["errors"],
        a=(2,),
        b=(2,),
    )


def _products(trial: Trial) -> Iterator[Case]:
    code = "h = a @ b; y = h * c"
    for hint, (n, k, m) in [
        (advice.MATMUL, (2, 2, 2)),
        (advice.MATMUL_UNEQUAL, (2, 3, 2)),
        (advice.MATMUL_SIZE_ONE, (1, 3, 2)),
        (advice.MATMUL_SIZE_ONE, (2, 1, 1)),
    ]:
        description = f"matrices of shapes {(n, k)} and {(k, m)}"
        yield trial.program(description, hint, code, also=["errors"], a=(n, k), b=(k, m), c=(n, m))
    yield trial.program("a matrix times itself", advice.OVERWRITTEN, "y = a @ a", a=(2, 2))
