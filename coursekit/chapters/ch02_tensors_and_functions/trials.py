"""A brief trial of a rule, for the cases that combine shapes, layouts, dtypes and values."""

import warnings
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from numpy.random import Generator

from coursekit.checks import overflows
from coursekit.checks.rules import LEAVE_UNCHANGED, Rule, draw, leaf
from coursekit.model import Case, Observation, Probe
from minitorch import Tensor, zeros_like
from minitorch.autograd import grad
from minitorch.devices import Array, Shape

_DTYPE = (
    "The result has the dtype of its inputs. Does a special case of yours make a new array without "
    "giving it one, or mix in an array of another dtype?"
)
_WRONG_GRAPH = (
    "The gradients are right, and their own derivatives are not. Does a shortcut for a special "
    "input, such as zeros or ones, leave a tensor out of the graph, or take two equal tensors for "
    "one? Does anything in backward pass through .array?"
)
_HIDDEN_BY_ZERO = (
    "The incoming gradient is all zeros, which can hide a wrong backward, and the derivative of "
    "backward is wrong. Is backward right for these shapes and options, on another gradient? If "
    "so, does a shortcut for zeros, or .array, leave a tensor out of the graph?"
)


def filled(rng: Generator, shape: Shape, kind: str, dtype: str = "float64") -> Array:
    """An array of the kind that the word describes."""
    constants = {"zero": 0, "one": 1, "-1000": -1000, "1000": 1000}
    if kind in constants:
        return np.full(shape, constants[kind], dtype)
    values = draw(rng, shape[::-1]).T if kind == "transposed" else draw(rng, shape)
    if kind == "negative":
        values[...] = -abs(values)
    elif kind == "partly ±1000":
        values.flat[::3], values.flat[2::3] = -1000, 1000
    return values.astype(dtype)


def rule_trial(
    description: str, rule: Rule, make_inputs: Callable[[], Sequence[Tensor]], incoming: Array
) -> Case:
    """The result, and two orders of derivative for each input that requires a gradient."""
    return Case(description, partial(_quietly, rule, make_inputs, incoming))


def _quietly(rule: Rule, make_inputs: Callable[[], Sequence[Tensor]], incoming: Array) -> Probe:
    with (
        warnings.catch_warnings(record=True, action="always") as caught,
        overflows.reported(),
    ):
        observations = list(_derivatives(rule, make_inputs(), incoming))
    yield from observations
    is_warned = any(each.category is RuntimeWarning for each in caught or [])
    yield Observation("NumPy warns", is_warned)


def _derivatives(rule: Rule, inputs: Sequence[Tensor], incoming: Array) -> Probe:
    tolerance = 1e-5 if incoming.dtype == np.float32 else 1e-9
    before = [each.array.copy() for each in inputs]
    output, seed = rule(*inputs), leaf(incoming)
    yield Observation("the result", output, tolerance=tolerance)
    yield Observation("the result's dtype", str(output.dtype), _DTYPE, is_telling=True)
    wanted = {f"input {n}": each for n, each in enumerate(inputs) if each.requires_grad}
    firsts = grad(output, [*wanted.values()], seed, create_graph=True, allow_unused=True)
    for name, first in zip(wanted, firsts, strict=True):
        yield Observation(f"the gradient of {name}", first, tolerance=tolerance)

    wanted["the incoming gradient"] = seed
    live = [each for each in firsts if each is not None and each.requires_grad]
    weights = [Tensor(_ramp(each.array, n)) for n, each in enumerate(live, 1)]
    seconds: Sequence[Tensor | None] = [None] * len(wanted)
    if live:
        seconds = grad(live, [*wanted.values()], weights, allow_unused=True)
    advice = _HIDDEN_BY_ZERO if incoming.size and not incoming.any() else _WRONG_GRAPH
    for (name, tensor), second in zip(wanted.items(), seconds, strict=True):
        value = zeros_like(tensor) if second is None else second
        label = f"how the gradients change with {name}"
        yield Observation(label, value, advice, tolerance, is_telling=True)
    pairs = zip([*before, incoming], [*inputs, seed], strict=True)
    is_kept = all(np.array_equal(old, now.array) for old, now in pairs)
    label = "the inputs and the incoming gradient are unchanged"
    yield Observation(label, is_kept, LEAVE_UNCHANGED, is_telling=True)


def _ramp(like: Array, start: int) -> Array:
    steps = np.arange(like.size) / max(like.size - 1, 1)
    return (start + steps).astype(like.dtype).reshape(like.shape)
