"""Stage 1: sums, products and the backward pass."""

from collections.abc import Iterator

import numpy as np

from coursekit.model import Case

from .. import advice
from ..probes import THROUGHOUT, Trial


def cases(trial: Trial) -> Iterator[Case]:
    """One operation, then the shape of a graph, special values, and several passes."""
    yield from (*_operations(trial), *_graphs(trial), *_values(trial), *_passes(trial))


def _operations(trial: Trial) -> Iterator[Case]:
    program, script, two, wide = trial.program, trial.script, (2,), (2, 3)
    yield script("a leaf", advice.FLOAT64, [], lambda a: {"a.data": a}, a=two)
    yield program("a sum", advice.SUM_OF_TWO, "y = a + b", a=two, b=two)
    yield program("a product", advice.PRODUCT, "y = a * b", a=two, b=two)
    code = "h = a + b; k = h * c; y = k * d"
    yield program("operations in a row", advice.CHAIN, code, a=two, b=two, c=two, d=two)
    code = "h = a + 2; y = h * 1.5"
    yield program("numbers on the right", advice.NUMBER_ON_RIGHT, code, also=["errors"], a=two)
    code = "h = 1.5 + a; y = 3 * h"
    yield program("numbers on the left", advice.NUMBER_ON_LEFT, code, also=["errors"], a=two)
    code = "h = a * b; y = h + c"
    yield program("tensors with no axes", advice.NO_AXES, code, also=THROUGHOUT, a=(), b=(), c=())
    yield program("matrices", advice.MORE_AXES, code, also=THROUGHOUT, a=wide, b=wide, c=wide)
    code = "h = a * -0.1; y = h + 0.7"
    yield program("the numbers -0.1 and 0.7", advice.EXACT_NUMBER, code, also=THROUGHOUT, a=two)


def _graphs(trial: Trial) -> Iterator[Case]:
    program, two = trial.program, (2,)
    yield program("a leaf that is used twice", advice.OVERWRITTEN, "y = a * a", a=two)
    yield program("a leaf that is added to itself", advice.OVERWRITTEN, "y = a + a", a=two)
    code = "h = a * b; y = h * h"
    yield program("a result times itself", advice.TWO_EDGES, code, also=["errors"], a=two, b=two)
    for last in ("h * k", "k * h"):
        code = f"h = a * b; k = h * c; y = {last}"
        yield program(f"a diamond that ends in {last}", advice.ORDER, code, a=two, b=two, c=two)
    code = "h = a * b; k = h * 2; m = k * 3; n = m * 0.5; y = n * h"
    yield program("a diamond with a long side", advice.LONG_SIDE, code, a=two, b=two)
    for last in ("h + k", "k + h"):
        code = f"h = a + b; k = a * c; y = {last}"
        yield program(f"two sums, the last {last}", advice.SHARED_ARRAY, code, a=two, b=two, c=two)
    code = "h = a * a; y = a * b"
    yield program(
        "a result that is not used", advice.UNRELATED, code, also=["errors"], a=two, b=two
    )


def _values(trial: Trial) -> Iterator[Case]:
    def product(description: str, hint: str, last: list[float]) -> Case:
        return trial.script(
            description,
            hint,
            ["y = a * b * c", "y.backward()"],
            lambda a, b, c: {"a.grad": b * c, "b.grad": a * c, "c.grad": a * b},
            also=["errors"],
            a=two,
            b=two,
            c=last,
        )

    program, two = trial.program, (2,)
    yield product("a factor of 0", advice.ZERO_FACTOR, [0, 0])
    yield product("a factor with one 0 in it", advice.ZERO_FACTOR, [0, 1.5])
    yield product("a factor whose elements cancel", advice.CANCELLING, [1.5, -1.5])
    code = "h = a * b; y = h + c"
    yield program("a factor of 1 and a term of 0", advice.NEUTRAL, code, a=two, b=[1, 1], c=[0, 0])
    code = "h = a * b; k = h * 0; m = k * b; n = m * 0; y = n + h"
    yield program("a diamond with 0 on one side", advice.ZERO_SIDE, code, a=two, b=two)
    code = "y = a * b"
    yield program("two leaves with equal values", advice.EQUAL, code, a=[1.5, 2], b=[1.5, 2])
    for first, last in [("1e12", "1e-12"), ("1e-12", "1e12")]:
        yield trial.script(
            f"an incoming gradient of {last}",
            advice.GRADIENT_SIZE,
            [f"(a * {first} * {last}).backward()"],
            lambda a: {"a.grad": np.ones(2)},
            a=two,
        )


def _passes(trial: Trial) -> Iterator[Case]:
    script, two = trial.script, (2,)
    yield script(
        "a second pass, after .grad is cleared",
        advice.STALE,
        ["(a * b).backward()", "a.grad = b.grad = None", "(a * 3 + b).backward()"],
        lambda a, b: {"a.grad": np.full(2, 3), "b.grad": np.ones(2)},
        a=two,
        b=two,
    )
    yield script(
        "a second pass, which adds to the first",
        advice.ACCUMULATE,
        ["(a * b).backward()", "(a * 3).backward()"],
        lambda a, b: {"a.grad": b + 3, "b.grad": a},
        a=two,
        b=two,
    )
    yield script(
        "a second pass, for tensors with no axes",
        advice.ACCUMULATE_NO_AXES,
        ["(a * b).backward()", "(a * 3).backward()"],
        lambda a, b: {"a.grad": b + 3, "b.grad": a},
        also=["errors"],
        a=(),
        b=(),
    )
    yield script(
        "a second pass, after a sum",
        advice.SHARED_ARRAY,
        ["(a + b).backward()", "(a * 3).backward()"],
        lambda a, b: {"a.grad": np.full(2, 4), "b.grad": np.ones(2)},
        a=two,
        b=two,
    )
    yield script(
        "a second pass, from a leaf",
        advice.SEED_OF_A_LEAF,
        ["(a * 3).backward()", "a.backward()"],
        lambda a: {"a.grad": np.full(2, 4)},
        a=two,
    )
    watch = ["import gc, weakref", "h = a * a", "memory = weakref.ref(h.data)"]
    drop = ["del h", "if memory() is not None:", "    gc.collect()"]
    for description, hint, output in [
        ("the memory of a finished graph", advice.NEVER_FREED, "h * h"),
        ("the memory of a result that is not used", advice.UNUSED_NEVER_FREED, "a * 3"),
    ]:
        lines = [*watch, f"({output}).backward()", *drop]
        yield script(description, hint, lines, lambda a: {"memory() is None": True}, a=two)
    yield trial.diamonds("up to 30 diamonds in a row", advice.EVERY_PATH, "y.backward()", "a.grad")
    yield script(
        "a chain of 1,500 operations",
        advice.RECURSION,
        ["y = a", "for _ in range(1500):", "    y = y + b", "y.backward()"],
        lambda a, b: {"a.grad": np.ones(2), "b.grad": np.full(2, 1500)},
        also=["errors"],
        a=two,
        b=two,
    )
