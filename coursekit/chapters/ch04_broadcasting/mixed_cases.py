"""The last case of the checks on tensors, in which sizes, layouts and dtypes meet."""

from collections.abc import Callable
from functools import partial
from itertools import permutations, product

import numpy as np
from numpy.random import Generator

from coursekit.chapters.ch02_tensors_and_functions.trials import filled, rule_trial
from coursekit.checks.rules import Rule, leaf
from coursekit.checks.sweeps import Chooser, sweep_of
from coursekit.model import Case, Observation, Probe
from minitorch import Tensor
from minitorch.autograd import grad
from minitorch.devices import Array, Shape
from minitorch.ops.reductions import sum_to_size

from . import case_hints as hints

_DTYPES = ["float64", "float32"]
_KINDS = ["contiguous", "contiguous", "transposed", "transposed", "zero"]
_FEATURES = "sizes that are 0, 1 or equal, numbers of axes, layouts in memory, and dtypes"


def some_shape(choose: Chooser, most_axes: int) -> Shape:
    """Small sizes, with many a 1 and a few of 0."""
    return tuple(choose([0, 1, 1, 1, 2, 2, 2, 3, 3]) for _ in range(choose(range(most_axes + 1))))


def broadcast_from(choose: Chooser, target: Shape) -> Shape:
    """A shape that broadcasts to the target."""
    kept = target[choose([0, *range(len(target) + 1)]) :]
    return tuple(choose([1, size, size]) for size in kept)


def mixed_sums(rng: Generator) -> Case:
    """The sweep of 04.sum_to_size."""

    def probe(values: Array, shape: Shape, incoming: Array, kind: str) -> Probe:
        source = leaf(values[:1] if kind == "expanded" else values)
        gradient = source.expand(values.shape) if kind == "expanded" else source
        before = source.array.copy()
        result = sum_to_size(gradient, shape)
        yield Observation("the result's shape", str(result.shape))
        yield Observation("the result", result, tolerance=1e-5)
        yield Observation("its dtype", str(result.dtype), hints.OTHER_DTYPE, is_telling=True)
        yield Observation(
            "grad is unchanged",
            np.array_equal(source.array, before),
            hints.GRAD_CHANGED,
            is_telling=True,
        )
        yield Observation(
            "the result has a graph", result.requires_grad, hints.NO_GRAPH, is_telling=True
        )
        if result.requires_grad and result.shape == shape:
            (derivative,) = grad(result, gradient, Tensor(incoming), allow_unused=True)
            yield Observation("its derivative", derivative)

    choose, trials = Chooser(), {}
    for _ in range(66):
        large = some_shape(choose, 4) or (1,)
        small, dtype = broadcast_from(choose, large), choose(_DTYPES)
        kind = choose([*_KINDS, "expanded", "partly infinite"])
        values, incoming = filled(rng, large, kind, dtype), filled(rng, small, "mixed", dtype)
        if kind == "partly infinite" and values.size:
            values.flat[0] = np.inf
        text = f"a {dtype} gradient of shape {large}, {kind}, and an input of shape {small}"
        trials[text] = Case(text, partial(probe, values, small, incoming, kind))
    return sweep_of("many pairs of shapes", trials.values(), _FEATURES)


def mixed_reshapes(to: Callable[[Shape], Rule], rng: Generator) -> Case:
    """The sweep of 04.reshape."""
    families: list[list[Shape]] = [
        [(), (1,), (1, 1)],
        [(0,), (2, 0), (0, 1, 3)],
        [(4,), (2, 2), (2, 1, 2)],
        [(3, 4), (2, 3, 2), (2, 2, 3), (1, 6, 2, 1)],
    ]
    choose = Chooser()
    trials = [
        _trial(f"shape {old} to {new}", to(new), old, new, choose, rng, is_always_a_view=False)
        for family in families
        for old, new in product(family, family)
    ]
    return sweep_of("many pairs of shapes, differentiated twice", trials, _FEATURES)


def mixed_permutes(by: Callable[[Shape], Rule], rng: Generator) -> Case:
    """The sweep of 04.permute."""
    orders = [order for count in range(5) for order in permutations(range(count))]
    orders += [(1, 2, 3, 4, 0), (1, 0, 3, 4, 2), (2, 4, 1, 5, 3, 0)]
    choose, trials = Chooser(), []
    for order in orders:
        sizes = choose([[2], [1, 2], [1, 2, 3], [2, 3], [0, 1, 2]] if len(order) < 5 else [[2]])
        old = tuple(choose(sizes) for _ in order)
        new, text = tuple(old[axis] for axis in order), f"shape {old} by the order {order}"
        trials.append(_trial(text, by(order), old, new, choose, rng, is_always_a_view=True))
    return sweep_of("many orders, differentiated twice", trials, _FEATURES)


def _trial(
    text: str,
    rule: Rule,
    old: Shape,
    new: Shape,
    choose: Chooser,
    rng: Generator,
    *,
    is_always_a_view: bool,
) -> Case:
    dtype, kind, arriving = choose(_DTYPES), choose(_KINDS), choose(_KINDS)
    x, incoming = filled(rng, old, kind, dtype), filled(rng, new, arriving, dtype)
    text = f"{text}, in {dtype}, x: {kind}, incoming gradient: {arriving}"
    trial = rule_trial(text, rule, lambda: [leaf(x)], incoming)

    def probe() -> Probe:
        yield from trial.probe()
        if x.size and (is_always_a_view or x.flags.c_contiguous):
            tensor = leaf(x)
            shared = np.shares_memory(rule(tensor).array, tensor.array)
            yield Observation(
                "the result shares the memory of x", shared, hints.COPIED, is_telling=True
            )

    return Case(text, probe)
