"""One case that tries many small combinations of the features that earlier cases try alone."""

from collections.abc import Callable, Iterable, Sequence
from itertools import product
from typing import Any, TypeAlias

import numpy as np
from numpy.random import Generator

from coursekit.checks.rules import LEAVE_UNCHANGED, Rule, draw, leaf
from coursekit.checks.sweeps import sweep_of
from coursekit.model import Case, Observation, Probe
from minitorch import Tensor, zeros_like
from minitorch.autograd import grad
from minitorch.devices import Array

Trial: TypeAlias = tuple[str, Callable[[], Probe]]  # an input in words, and its probe
DTYPES = ("float64", "float32")
_OTHER_DTYPE = (
    "The values are right, but the result has to keep the dtype of its input. Does this input "
    "take a path that makes a new array, with a dtype of its own?"
)
_SHARED = (
    "The values are right, but the result shares memory with an input, so a change to one would "
    "change the other. Where there is nothing to compute, does a shortcut, or a loop that never "
    "runs, hand back the input or a view of it?"
)
_SECOND_ORDER = (
    "The gradient is right here, but its own derivative is not. Does this input take a path in "
    "backward that returns a constant, or goes through .array or .detach()? Of the tensors in "
    "forward, only inputs and returned outputs have a graph."
)


def sweep(features: str, trials: Iterable[Trial]) -> Case:
    """All the trials as one case. Each label names its input, and so does an error."""
    cases = [Case(*trial) for trial in trials]
    return sweep_of("many small combinations", cases, f"their features: {features}")


def combinations(count: int, *options: Iterable[Any]) -> list[tuple[Any, ...]]:
    """That many ways to take one of each option, in order. No seed changes which they are."""
    every = list(product(*options))
    chosen = np.random.RandomState(0).permutation(len(every))[:count]
    return [every[n] for n in sorted(chosen)]


def rule_trial(
    name: str, rule: Rule, rng: Generator, *, tolerance: float = 0, order: int = 2, **inputs: Array
) -> Trial:
    """A rule's result and derivatives, up to that order. The tolerance defaults by dtype."""
    dtype, seed = next(iter(inputs.values())).dtype, int(rng.integers(2**32))
    tolerance = tolerance or (1e-4 if dtype == np.float32 else 1e-9)

    def probe() -> Probe:
        own = np.random.default_rng(seed)

        def like(tensor: Tensor) -> Array:
            return own.uniform(-2, 2, tensor.shape).round(2).astype(dtype)

        tensors = [leaf(array) for array in inputs.values()]
        output = rule(*tensors)
        yield Observation("the result", output, tolerance=tolerance)
        yield Observation("its dtype", str(output.dtype), _OTHER_DTYPE, is_telling=True)
        is_shared = any(np.may_share_memory(output.array, each.array) for each in tensors)
        yield Observation("it shares memory with an input", is_shared, _SHARED, is_telling=True)
        incoming = leaf(like(output))
        firsts = grad(output, tensors, incoming.detach(), retain_graph=True, allow_unused=True)
        for each, first in zip(inputs, _or_zeros(firsts, tensors), strict=True):
            yield Observation(f"the gradient for {each}", first, tolerance=tolerance)
        pairs = zip(inputs.values(), tensors, strict=True)
        is_same = all((a == b.array).all() for a, b in pairs)
        yield Observation("the inputs are unchanged", is_same, LEAVE_UNCHANGED, is_telling=True)
        if order == 1:
            return
        firsts = grad(output, tensors, incoming, create_graph=True, allow_unused=True)
        weighted = zip(firsts, [Tensor(np.asarray(like(each))) for each in tensors], strict=True)
        live = [(g, w) for g, w in weighted if g is not None and g.requires_grad]
        wrt = [*tensors, incoming]
        seconds: Sequence[Tensor | None] = [None] * len(wrt)
        if live:
            seconds = grad([g for g, _ in live], wrt, [w for _, w in live], allow_unused=True)
        names = [*inputs, "the incoming gradient"]
        for each, second in zip(names, _or_zeros(seconds, wrt), strict=True):
            yield Observation(
                f"how the gradient changes with {each}",
                second,
                _SECOND_ORDER,
                tolerance,
                is_telling=True,
            )

    return f"{name}, {dtype}", probe


def drawn(rng: Generator, shape: Sequence[int], dtype: str, order: Any = "C") -> Array:
    """What `draw` gives, in this dtype and layout."""
    return np.array(draw(rng, tuple(shape)), dtype, order=order)


def _or_zeros(gradients: Sequence[Tensor | None], tensors: Sequence[Tensor]) -> list[Tensor]:
    return [zeros_like(t) if g is None else g for g, t in zip(gradients, tensors, strict=True)]
