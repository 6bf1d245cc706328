"""Stage 5: grad, and derivatives of derivatives."""

from collections.abc import Iterator

import numpy as np

from coursekit.model import Case

from .. import second_advice as advice
from ..probes import Leaf, Trial

_ELEMENTWISE = ("a * 3", "-a", "2 - a", "a / 3", "2 / a", "a.exp()", "a.log()")


def cases(trial: Trial) -> Iterator[Case]:
    """What grad returns, and then one order after another."""
    for group in (_interface, _graphs, _rules, _special_values, _third):
        yield from group(trial)


def _interface(trial: Trial) -> Iterator[Case]:
    two = (2,)
    yield trial.script(
        "grad of a product",
        advice.GRAD_RESULT,
        ["for_b, for_a = grad(a * b, [b, a])"],
        lambda a, b: {"for_a.data": b, "for_b.data": a, "a.grad": 0 * a, "b.grad": 0 * b},
        a=two,
        b=two,
    )
    yield trial.script(
        "grad for a leaf that was not used",
        advice.GRAD_UNUSED,
        ["(g,) = grad(a * a, [b])"],
        lambda a, b: {"g.data": 0 * b},
        also=["errors"],
        a=two,
        b=(3,),
    )
    for code, hint, slope in [
        ("a * 3, [a, a]", advice.GRAD_LISTED_TWICE, 3),
        ("a, [a]", advice.GRAD_OF_A_LEAF, 1),
    ]:
        yield trial.script(
            f"grad({code})",
            hint,
            [f"found = grad({code})"],
            lambda a, slope=slope: {f"found[{n}].data": np.full(2, slope) for n in (0, -1)},
            also=["errors"],
            a=two,
        )
    yield trial.script(
        "grad of a product that broadcasts",
        advice.GRAD_SHAPE,
        ["(g,) = grad(a * b, [a])"],
        lambda a, b: {"g.data": b.sum(0)},
        a=two,
        b=(3, 2),
    )
    yield trial.script(
        "grad for leaves that have a .grad already",
        advice.GRAD_BESIDE_BACKWARD,
        ["(a * b).backward()", "(g,) = grad(a * 3 + b, [a])"],
        lambda a, b: {"g.data": np.full(2, 3), "a.grad": b, "b.grad": a},
        also=["errors"],
        a=two,
        b=two,
    )
    yield trial.script(
        "grad twice on one graph, and then backward",
        advice.GRAD_AGAIN,
        ["y = a * b * a", "(first,) = grad(y, [a])", "(again,) = grad(y, [a])", "y.backward()"],
        lambda a, b: dict.fromkeys(["first.data", "again.data", "a.grad"], 2 * a * b),
        a=two,
        b=two,
    )


def _graphs(trial: Trial) -> Iterator[Case]:
    """grad may have a pass of its own, which the cases for backward do not reach."""
    two = (2,)
    yield trial.script(
        "grad for one leaf, and then for another",
        advice.GRAD_OTHER_INPUTS,
        ["y = a * b * a", "grad(y, [a])", "(g,) = grad(y, [b])"],
        lambda a, b: {"g.data": a * a},
        also=["errors"],
        a=two,
        b=two,
    )
    yield trial.script(
        "grad through diamonds with a long side",
        advice.GRAD_ORDER,
        ["h = a * 2", "k = h * 3 * 0.5 + h", "(g,) = grad(k + k * 3 * 0.5, [a])"],
        lambda a: {"g.data": np.full(2, 12.5)},
        a=two,
    )
    description = "grad through up to 30 diamonds in a row"
    yield trial.diamonds(description, advice.GRAD_EVERY_PATH, "(g,) = grad(y, [a])", "g.data")
    yield trial.script(
        "grad through a chain of 1,100 operations",
        advice.GRAD_DEEP,
        ["y = a", "for _ in range(1100):", "    y = y + b", "(g,) = grad(y, [a])"],
        lambda a, b: {"g.data": np.ones(2)},
        also=["errors"],
        a=two,
        b=two,
    )


def _rules(trial: Trial) -> Iterator[Case]:
    def program(description: str, hint: str, code: str, **shapes: Leaf) -> Case:
        return trial.program(description, hint, code, also=(), twice="a", **shapes)

    two = (2,)
    yield program("through the gradient of a square", advice.RAW_ARRAYS, "y = a * a", a=two)
    for code in ("a * b", "b * a"):
        description = f"through the gradient of {code}"
        yield program(description, advice.OTHER_LEAF, f"y = {code}", a=two, b=two)
    code = "h = a + b; y = h * h"
    yield program("through the gradient of a sum", advice.RAW_ARRAYS, code, a=two, b=two)
    for code in ("a.exp()", "a.log()", "2 / a"):
        yield program(f"through the gradient of {code}", advice.RAW_SLOPE, f"y = {code}", a=two)
    for code in ("a / b", "b / a"):
        description = f"through the gradient of {code}"
        yield program(description, advice.RAW_QUOTIENT, f"y = {code}", a=(1,), b=(1,))
    one: dict[str, Leaf] = {"a": (1,)}
    squared: list[tuple[str, str, dict[str, Leaf]]] = [
        *((code, advice.RAW_INCOMING, one) for code in _ELEMENTWISE),
        ("a + b", advice.RAW_BROADCAST, {"a": (1,), "b": two}),
        ("b + a", advice.RAW_BROADCAST, {"a": (), "b": two}),
        ("a.sum()", advice.RAW_SUM, {"a": two}),
        ("a.sum(axis=1)", advice.RAW_SUM, {"a": (2, 2)}),
        ("a.sum(axis=-1, keepdims=True)", advice.RAW_SUM, {"a": (1, 2)}),
        ("a.relu()", advice.RAW_INCOMING, {"a": [1.5, -0.4]}),
        ("a @ b", advice.RAW_PRODUCT, {"a": (1, 2), "b": (2, 3)}),
        ("b @ a", advice.RAW_PRODUCT, {"a": (2, 1), "b": (3, 2)}),
        ("a[0]", advice.RAW_SCATTER, {"a": two}),
        ("a[::-1]", advice.RAW_SCATTER, {"a": two}),
        ("a[[1, 0, 1]]", advice.RAW_SCATTER, {"a": two}),
        ("a[:, [1, 1]]", advice.RAW_SCATTER, {"a": (1, 2)}),
    ]
    for code, hint, shapes in squared:
        description = f"through the gradient of {code}, squared"
        yield program(description, hint, f"h = {code}; y = h * h", **shapes)


def _special_values(trial: Trial) -> Iterator[Case]:
    two = (2,)
    factors: list[tuple[str, str, Leaf]] = [
        ("for another leaf", advice.GRAD_OF_GRAD, two),
        ("where an incoming gradient is 0", advice.ZERO_WITH_A_SLOPE, [0, 0]),
        ("where an incoming gradient is 1", advice.ONE_WITH_A_SLOPE, [1, 1]),
    ]
    for remark, hint, c in factors:
        yield trial.script(
            f"grad of a gradient, {remark}",
            hint,
            ["for_a, for_b = grad(a * b * c, [a, b])", "(g,) = grad(for_a + for_b, [c])"],
            lambda a, b, c: {"g.data": a + b},
            also=["errors"],
            a=two,
            b=two,
            c=c,
        )
    yield trial.script(
        "a second derivative at a minimum",
        advice.ZERO_WITH_A_SLOPE,
        ["h = a - 1.5", "(g,) = grad(h * h, [a])", "g.backward()"],
        lambda a: {"a.grad": np.full(2, 2)},
        a=[1.5, 1.5],
    )
    yield trial.script(
        "grad of a gradient that is constant",
        advice.CONSTANT_GRADIENT,
        ["(g,) = grad(a + 2, [a])", "(second,) = grad(g, [a])"],
        lambda a: {"second.data": 0 * a},
        also=["errors"],
        a=two,
    )


def _third(trial: Trial) -> Iterator[Case]:
    """The square of g gives the rules that the second pass runs a gradient that is no constant."""
    lines = ["(g,) = grad(h * h, [a])", "(second,) = grad(g * g, [a])", "second.backward()"]
    for code, hint, value in [
        ("a * a", advice.THIRD_PASS, lambda a: 480 * a**4),
        ("a.exp()", advice.THIRD, lambda a: 64 * np.exp(4 * a)),
        ("1 / a", advice.THIRD, lambda a: 168 / a**8),
        ("a + Tensor(np.ones((2, 1, 2)))", advice.THIRD, lambda a: 128 + 0 * a),
        ("a.sum(axis=1)", advice.THIRD, lambda a: 8 + 0 * a),
        ("a @ a", advice.THIRD, lambda a: 480 * a**4),
        ("a[[0, 0]]", advice.THIRD, lambda a: 32 + 0 * a),
    ]:
        yield trial.script(
            f"three passes through {code}",
            hint,
            [f"h = {code}", *lines],
            lambda a, value=value: {"a.grad": value(a)},
            a=(1, 1),
        )
    lines = ["h = (a[:, [0, 0]] @ b).sum(axis=1)", "y = h.exp()"]
    lines += ["for _ in range(3):", "    (y,) = grad(y, [a])"]
    yield trial.script(
        "a third derivative",
        advice.THIRD,
        lines,
        lambda a, b: {"y[0].data": b.sum() ** 3 * np.exp(a[0] * b.sum())},
        a=(1, 1),
        b=(2, 1),
    )
