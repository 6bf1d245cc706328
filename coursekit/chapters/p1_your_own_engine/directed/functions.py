"""Stage 3: the rest of arithmetic, nonlinear functions, indexing and no_grad."""

from collections.abc import Iterator

import numpy as np

from coursekit.model import Case

from .. import advice
from ..probes import THROUGHOUT, Trial


def cases(trial: Trial) -> Iterator[Case]:
    """Ordinary inputs first, and then those that are special in one way."""
    for group in (_rules, _special_inputs, _shared_gradients, _indexing, _no_grad):
        yield from group(trial)


def _rules(trial: Trial) -> Iterator[Case]:
    program, two = trial.program, (2,)
    yield program("a difference", advice.MINUS, "h = -a; y = h - b", a=two, b=two)
    yield program("a quotient", advice.QUOTIENT, "h = a / b; y = h * c", a=two, b=two, c=two)
    for code in ("a - 2", "a / 3"):
        yield program(code, advice.NUMBER_OPERAND, f"y = {code}", also=THROUGHOUT, a=two)
    for code in ("2 - a", "2 / a"):
        yield program(code, advice.REFLECTED, f"y = {code}", also=THROUGHOUT, a=two)
    for name in ("exp", "log"):
        yield program(name, advice.SLOPE, f"h = a.{name}(); y = h * b", a=two, b=two)
    yield trial.script(
        "relu, on both sides of 0",
        advice.RELU,
        ["y = (a * 0.25).relu() * b + (a * -1).relu()", "y.backward()"],
        lambda a, b: {"y.data": a * b / 4, "a.grad": b / 4},
        a=two,
        b=two,
    )


def _special_inputs(trial: Trial) -> Iterator[Case]:
    program, two, mixed = trial.program, (2,), [1.5, -0.4]
    code = "h = a.relu(); y = h * b"
    yield program("relu of mixed signs", advice.RELU_MIXED, code, also=THROUGHOUT, a=mixed, b=two)
    yield program("relu, and a negative gradient", advice.RELU_SIGN, code, a=two, b=mixed)
    code = "y = a / b"
    yield program("a negative denominator", advice.NEGATIVE, code, also=THROUGHOUT, a=two, b=mixed)
    yield program("a numerator of 0", advice.ZERO_NUMERATOR, code, a=[0, 1.5], b=two)
    yield program("a tensor divided by itself", advice.OVERWRITTEN, "y = a / a", a=two)
    for code in ("a - b", "a / b"):
        description = f"{code}, with broadcasting"
        yield program(
            description, advice.NEW_BROADCAST, f"y = {code}", also=["errors"], a=(2, 1), b=two
        )
    code = "h = 4 - a; k = h / a; m = k.exp(); n = m.relu(); y = n.log()"
    yield program(
        "functions of tensors with no axes",
        advice.NO_AXES,
        code,
        also=THROUGHOUT,
        a=(),
    )
    for code, hint, value, slope in [
        ("(a * 1e-12).log()", advice.TINY, lambda a: np.log(a * 1e-12), lambda a: 1 / a),
        ("1e-12 / (a * 1e-12)", advice.TINY, lambda a: 1 / a, lambda a: -1 / a**2),
        ("a * a * 1e-12 / (a * 1e-12)", advice.TINY, lambda a: a, np.ones_like),
        ("(a * 1e-12).relu() * 1e12", advice.TINY, lambda a: a, np.ones_like),
        ("(a + 200).exp()", advice.LARGE, lambda a: np.exp(a + 200), lambda a: np.exp(a + 200)),
    ]:
        yield trial.script(
            code,
            hint,
            [f"y = {code}", "y.backward()"],
            lambda a, value=value, slope=slope: {"y.data": value(a), "a.grad": slope(a)},
            also=["the value of y"],
            a=two,
        )


def _shared_gradients(trial: Trial) -> Iterator[Case]:
    """A sum may hand one array to two rules, and whichever runs first must leave it as it is."""
    positive, mixed = [1.5, 0.4], [1.5, -0.4]
    for form, values, value, slope in [
        ("-{}", positive, np.negative, lambda x: -1),
        ("2 / {}", positive, lambda x: 2 / x, lambda x: -2 / x**2),
        ("{}.exp()", positive, np.exp, np.exp),
        ("{}.log()", positive, np.log, np.reciprocal),
        ("{}.relu()", mixed, lambda x: np.maximum(x, 0), lambda x: x > 0),
    ]:
        left, right = form.format("a"), form.format("b")
        yield trial.script(
            f"the sum of {left} and {right}",
            advice.RULE_IN_PLACE,
            [f"y, z = {left}, {right}", "((y + z) * c).backward()"],
            lambda a, b, c, value=value, slope=slope: {
                "y.data": value(a),
                "a.grad": slope(a) * c,
                "b.grad": slope(b) * c,
            },
            also=["the value of y"],
            a=values,
            b=values[::-1],
            c=(2,),
        )


def exp_near_zero(trial: Trial) -> Case:
    """This follows the random programs, which try exp on negative inputs of ordinary size."""
    return trial.script(
        "exp of about -200",
        advice.VERY_NEGATIVE,
        ["y = (a - 200).exp() * 1e87", "y.backward()"],
        lambda a: dict.fromkeys(["y.data", "a.grad"], np.exp(a - 200) * 1e87),
        also=["the value of y"],
        a=(2,),
    )


def _indexing(trial: Trial) -> Iterator[Case]:
    for index, hint in [
        ("1", advice.PICKING),
        (":, 1:", advice.PICKING),
        ("1, 0", advice.ONE_ELEMENT),
        ("-1", advice.FROM_THE_END),
        ("::-1", advice.SLICE_STEP),
        (":, ::2", advice.SLICE_STEP),
        ("[1, 0]", advice.LIST_INDEX),
        ("[1, 0], [0, 2]", advice.LIST_INDEX),
        (":, [2, 0]", advice.LIST_INDEX),
        ("[1, 1]", advice.REPEATED_INDEX),
        ("[1, -1]", advice.REPEATED_FROM_THE_END),
        ("np.array([1, 1])", advice.REPEATED_IN_ANY_FORM),
        ("np.array([0, 0]), np.array([1, 1])", advice.REPEATED_IN_ANY_FORM),
        ("[0, 0], [1, 1]", advice.REPEATED_IN_ANY_FORM),
        (":, [0, 0]", advice.REPEATED_IN_ANY_FORM),
        ("1, np.array([2, 2])", advice.REPEATED_IN_ANY_FORM),
        ("np.array([[0, 1], [0, 0]])", advice.INDEX_MATRIX),
    ]:
        places = eval(f"a[{index}]", {"a": np.arange(6).reshape(2, 3), "np": np})
        yield trial.script(
            f"a[{index}]",
            hint,
            [f"y = a[{index}]", "(y * b).backward()"],
            lambda a, b, places=places: {
                "y.data": a.ravel()[places],
                "a.grad": np.bincount(places.ravel(), b.ravel(), 6).reshape(2, 3),
            },
            also=() if hint == advice.PICKING else THROUGHOUT,
            a=(2, 3),
            b=places.shape,
        )
    code = "h = a[:2]; k = a[1:]; y = h * k"
    yield trial.program("two slices of one tensor", advice.TWO_SLICES, code, a=(3,))


def _no_grad(trial: Trial) -> Iterator[Case]:
    block, end = "with Tensor.no_grad():", "(h * a).backward()"
    for code, hint, value in [
        ("a * a", advice.NO_GRAD, lambda a: a * a),
        ("a + a", advice.NO_GRAD_FOR_ALL, lambda a: a + a),
        ("a @ a", advice.NO_GRAD_FOR_ALL, lambda a: a @ a),
        ("a.sum()", advice.NO_GRAD_FOR_ALL, np.sum),
        ("-a", advice.NO_GRAD_FOR_ALL, np.negative),
        ("a - a * 3", advice.NO_GRAD_FOR_ALL, lambda a: -2 * a),
        ("2 - a", advice.NO_GRAD_FOR_ALL, lambda a: 2 - a),
        ("a / (a * a)", advice.NO_GRAD_FOR_ALL, np.reciprocal),
        ("2 / a", advice.NO_GRAD_FOR_ALL, lambda a: 2 / a),
        ("a.exp()", advice.NO_GRAD_FOR_ALL, np.exp),
        ("a.log()", advice.NO_GRAD_FOR_ALL, np.log),
        ("a[::-1]", advice.NO_GRAD_FOR_ALL, lambda a: a[::-1]),
        ("a.relu()", advice.NO_GRAD_FOR_ALL, np.copy),
        ("a * 1", advice.NO_GRAD_FOR_ALL, np.copy),
        ("0 + a", advice.NO_GRAD_FOR_ALL, np.copy),
    ]:
        yield trial.script(
            f"{code} under no_grad",
            hint,
            [block, f"    h = {code}", end],
            lambda a, value=value: {"a.grad": value(a) * np.ones((2, 2))},
            a=(2, 2),
        )
    yield trial.script(
        "a graph that was begun before no_grad",
        advice.BEFORE_NO_GRAD,
        ["h = a * 3", block, "    k = h * h", "(h * k).backward()"],
        lambda a: {"a.grad": 27 * a * a},
        also=["errors"],
        a=(2,),
    )
    yield trial.script(
        "one no_grad inside another",
        advice.NESTED_NO_GRAD,
        [block, f"    {block}", "        pass", "    h = a * a", end],
        lambda a: {"a.grad": a * a},
        a=(2,),
    )


def errors_in_no_grad(trial: Trial) -> Iterator[Case]:
    """These come last, because an engine that fails one may be left with recording off."""

    def caught(error: str) -> list[str]:
        lines = ["got_out = False", "try:", "    with Tensor.no_grad():", f"        raise {error}"]
        return [*lines, f"except {error}:", "    got_out = True"]

    end = ["h = a * a", "(h * a).backward()"]
    inside = ["with Tensor.no_grad():", *(f"    {each}" for each in [*caught("KeyError"), end[0]])]
    for description, hint, lines, factor in [
        ("an exception", advice.NO_GRAD_AFTER_ERROR, [*caught("KeyError"), *end], 3),
        ("a block that raises,", advice.NESTED_AFTER_ERROR, [*inside, end[1]], 1),
        ("an interrupt", advice.NO_GRAD_INTERRUPTED, [*caught("KeyboardInterrupt"), *end], 3),
    ]:
        yield trial.script(
            f"{description} inside no_grad",
            hint,
            lines,
            lambda a, factor=factor: {"got_out": True, "a.grad": factor * a * a},
            also=["errors"],
            a=(2,),
        )
