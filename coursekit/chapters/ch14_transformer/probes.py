"""What the cases of chapter 14's exercises and of its challenge share."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from coursekit.checks.adjusting import advising
from coursekit.checks.observations import show
from coursekit.checks.rules import Rule, draw, habit_cases, leaf, shaped_case
from coursekit.model import Case, Observation, Probe
from minitorch import Tensor, no_grad
from minitorch.devices import Array

_CUT_OFF = (
    "The values are right, and the engine derives this gradient from your operations, so part of "
    "the computation is missing from the graph. Is something detached, or does it pass through "
    ".array, .item() or no_grad()?"
)
_UNRECORDED = (
    "This passes while a graph is recorded, and here none is, as when a model writes. The values "
    "have to be the same. Does your code ask for the grad mode, or for requires_grad?"
)
_IN_PLACE = (
    "An input is changed in place when no graph is recorded, as by `-=` or `*=` on it or on a view "
    "of it. The caller still needs it, so make a new tensor."
)


def composed(case: Case, advice: str, *names: str) -> Case:
    """For an answer with no backward of its own. `advice` is for its result."""
    gradients = {f"the gradient for {name}": _CUT_OFF for name in names}
    return advising(case, {"the result of forward": advice} | gradients)


def shape_case(rule: Rule, remark: str, hint: str, *inputs: Array) -> Case:
    """The rule runs, and its result has the right shape. An error in a first case ends up here."""

    def probe() -> Probe:
        yield Observation("the shape of the result", str(rule(*map(leaf, inputs)).shape))

    return Case(remark, probe, hint=hint)


def standardizing_cases(standardize: Rule, x: Array) -> Iterator[Case]:
    """The steps of standardizing one vector, each by itself. `standardize` takes x and eps."""

    def moments(eps: float) -> Probe:
        y = standardize(leaf(x), eps).array
        advice = "Is the vector's own mean subtracted from every entry, before it is scaled?"
        yield Observation("the mean of the result", y.mean(), advice)
        advice = (
            "The shift is right, and the factor is not. Is v the mean of the squared distances "
            "from the mean, over all D entries, and do you divide by its square root?"
        )
        yield Observation("the variance of the result", y.var(), advice)

    hint = (
        "Here x is a single vector, with no other axes, and the result has its shape. Does every "
        "step count its axis from the end?"
    )
    described = f"x = {show(x)}"
    yield shape_case(lambda x: standardize(x, 0.5), f"eps = 0.5, {described}", hint, x)
    yield Case(f"eps = 0, {described}", lambda: moments(0))
    yield Case(
        f"the mean and the variance for eps = 0.5, {described}",
        lambda: moments(0.5),
        hint="With eps = 0 this passes, so look at where eps enters. It is always added to the "
        "finished variance, under the root. Is it used as a floor, only where v is 0, or added to "
        "the sum of squares or to the root?",
    )


def unrecorded_case(rule: Rule, remark: str, **inputs: Array) -> Case:
    """The rule's result where no graph is recorded."""

    def probe() -> Probe:
        needing, constant = ([leaf(x, needs) for x in inputs.values()] for needs in (True, False))
        with no_grad():
            unrecorded = rule(*needing)
        results = {
            "under no_grad()": unrecorded,
            "for inputs that need no gradient": rule(*constant),
        }
        pairs = zip([*needing, *constant], [*inputs.values()] * 2, strict=True)
        is_unchanged = all(np.array_equal(x.array, before) for x, before in pairs)
        yield Observation(
            "with no graph, the inputs are left unchanged", is_unchanged, _IN_PLACE, is_telling=True
        )
        for mode, result in results.items():
            yield Observation(f"the result {mode}", result, _UNRECORDED, is_telling=True)

    return Case(f"{remark}, with no graph", probe)


def in_every_order(rule: Rule, remark: str, rng: Generator, **inputs: Array) -> Iterator[Case]:
    """For a sweep: the rule with no graph, with its gradients, and with its second derivatives."""
    *_, second = habit_cases(rule, inputs, rng)
    first = shaped_case(rule, remark, rng, **inputs)
    for case in (first, unrecorded_case(rule, remark, **inputs), second):
        yield replace(case, description=remark)


def precision_cases(standardize: Rule, rng: Generator) -> Iterator[Case]:
    """Vectors whose variance is easily lost. `standardize` takes x and eps."""
    # Quarters, and four of them, so that float32 holds the entries and their mean exactly.
    steps, incoming = rng.permutation([0.25, 0.5, 1.25, 2.25]), draw(rng, (4,))

    def probe(offset: float, size: float, dtype: type, eps: float, tolerance: float) -> Probe:
        x = leaf((offset + size * steps).astype(dtype))
        y = standardize(x, eps)
        yield Observation("the result", y, tolerance=tolerance)
        y.backward(Tensor((size * incoming).astype(dtype)))
        yield Observation("the gradient for x", x.grad, tolerance=tolerance)

    yield Case(
        f"eps = 0, x = 10⁻⁹ · {steps.tolist()}",
        lambda: probe(0, 1e-9, np.float64, 0, 1e-6),
        hint="Here the variance is tiny but not 0, and with eps = 0 the size of x should make no "
        "difference to the result. Does a small constant of your own, a clamp or a test for "
        "'nearly 0' take part, where only eps should?",
    )
    yield Case(
        f"eps = 0.1, x = 10000 + {steps.tolist()}, in float32",
        lambda: probe(10_000, 1, np.float32, 0.1, 1e-2),
        hint="Here the mean is large beside the spread, and float32 keeps about 7 digits. A "
        "difference of two large, nearly equal numbers, such as mean(x²) − mean(x)², loses them "
        "all: that is cancellation. Is the mean subtracted before anything is squared?",
    )

    def rounded_mean() -> Probe:
        x = leaf(np.array([[10_000, 10_000, 10_001]], np.float32))
        y = standardize(x, 0)
        yield Observation("the result", y, tolerance=1e-2)
        y.backward(Tensor(np.array([[1, 0, 0]], np.float32)))
        yield Observation("the gradient for x", x.grad, tolerance=1e-2)

    def side_by_side() -> Probe:
        rows = np.array([10_000 + steps, 1e-9 * steps, steps - 10_000], np.float32)
        yield Observation("the result", standardize(leaf(rows), 0), tolerance=1e-2)

    yield Case(
        "eps = 0, x = [[10000, 10000, 10001]], in float32",
        rounded_mean,
        hint="Here the mean is large, and float32 has to round it, so the centred entries do not "
        "add up to exactly 0. Does x itself enter the variance or a gradient, and magnify that "
        "error? Every factor has to be centred.",
    )
    yield Case(
        "eps = 0, vectors near 10000, 10⁻⁹ and −10000 in one x, in float32",
        side_by_side,
        hint="Such vectors pass alone, and here they are side by side. Is any shift, scale or "
        "threshold taken from all of x, and not from each vector?",
    )
