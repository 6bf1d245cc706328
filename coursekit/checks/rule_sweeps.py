"""Sweeps of a rule over layouts, dtypes and incoming gradients, up to its second derivative.

Which features meet is fixed. The seed changes only the values.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TypeAlias

import numpy as np
from numpy.random import Generator

from coursekit.checks.rules import LEAVE_UNCHANGED, Rule, draw
from coursekit.checks.sweeps import sweep_of
from coursekit.formulas import Choices
from coursekit.model import Case, Observation, Probe
from minitorch import Tensor
from minitorch.autograd.grad import pull_back
from minitorch.devices import Array

Run: TypeAlias = tuple[str, Callable[[], Probe]]  # an input in words, and the probe that tries it
LAYOUTS = ["contiguous", "transposed", "sliced", "permuted"]
FLOAT32_TOLERANCE = 1e-3


def sweep_case(things: str, runs: Iterable[Run]) -> Case:
    """One case of many runs. Each observation's label names its input."""
    trials = [Case(*run) for run in runs]
    return sweep_of(f"{len(trials)} combinations of {things}", trials)


def laid_out(array: Array, layout: str) -> Array:
    """The same values in new memory, in one of `LAYOUTS`."""
    if layout == "sliced" and array.ndim:
        inner = (slice(1, None, 2),) * array.ndim
        whole = np.zeros([2 * size + 1 for size in array.shape], array.dtype)
        whole[inner] = array
        return whole[inner]
    if layout == "permuted" and array.ndim > 1:  # the last two axes, or channels last
        axis = 1 if array.ndim > 3 else -2
        return np.moveaxis(np.moveaxis(array, axis, -1).copy(), -1, axis)
    return np.array(array, order="F" if layout == "transposed" else "C")


@dataclass(frozen=True)
class Trial:
    """A rule on one input, up to its second derivative, with another call in between."""

    rule: Rule
    inputs: dict[str, Array]
    remark: str
    layout: str = "contiguous"
    dtype: str = "float64"
    incoming: str = "random"  # or "0", "1", "partly 0", or "a constant", which has no graph
    constant: Sequence[str] = ()  # the inputs that require no gradient
    order: int = 2

    def varied(self, choices: Choices) -> "Trial":
        """The same, with a choice of layout, dtype, incoming gradient and constant input."""
        pick, names = choices.pick, list(self.inputs)
        alone: list[Sequence[str]] = [[name] for name in names if len(names) > 1]
        return replace(
            self,
            layout=pick(LAYOUTS),
            dtype=pick(["float64", "float64", "float32"]),
            incoming=pick(["random", "a constant", "0", "1", "partly 0"]),
            constant=pick([(), (), *alone]),
        )

    def run(self, rng: Generator) -> Run:
        """Its description and its probe."""
        incoming = draw(rng, self.rule(*map(Tensor, self.inputs.values())).shape)
        if self.incoming == "partly 0":
            incoming.flat[: (incoming.size + 1) // 2] = 0
        elif self.incoming in ("0", "1"):
            incoming[...] = float(self.incoming)
        weights = {name: draw(rng, array.shape) for name, array in self.inputs.items()}
        words = [
            self.remark,
            *(f"{name} of shape {array.shape}" for name, array in self.inputs.items()),
            *(f"{name} needs no gradient" for name in self.constant),
            f"{self.layout} {self.dtype}",
            "" if self.incoming == "random" else f"the incoming gradient is {self.incoming}",
        ]
        return ", ".join(filter(None, words)), partial(self._probe, incoming, weights)

    def case(self, rng: Generator, hint: str) -> Case:
        """As a case by itself."""
        return Case(*self.run(rng), hint=hint)

    def _tensor(self, array: Array, requires_grad: bool) -> Tensor:
        own = laid_out(np.asarray(array, self.dtype), self.layout)
        return Tensor(own).requires_grad_(requires_grad)

    def _probe(self, incoming: Array, weights: dict[str, Array]) -> Probe:
        tolerance = FLOAT32_TOLERANCE if self.dtype == "float32" else 1e-9
        observe = partial(Observation, tolerance=tolerance)
        tensors = {n: self._tensor(a, n not in self.constant) for n, a in self.inputs.items()}
        wanted = {name: each for name, each in tensors.items() if each.requires_grad}
        seed, sources = self._tensor(incoming, self.incoming != "a constant"), list(wanted.values())
        before = [(each, each.array.copy()) for each in [*tensors.values(), seed]]

        output = self.rule(*tensors.values())
        self.rule(*(self._tensor(np.flip(a) / 2, True) for a in self.inputs.values()))
        yield observe("the result", output)
        advice = "The result keeps the inputs' dtype. Does something on the way have another?"
        yield observe("its dtype", str(output.dtype), advice, is_telling=True)
        firsts = pull_back([output], sources, [seed.detach()], False)
        for name, first in zip(wanted, firsts, strict=True):
            yield observe(f"the gradient for {name}", first)
        is_kept = all(np.array_equal(each.array, values) for each, values in before)
        label = "the inputs and the incoming gradient are left unchanged"
        yield observe(label, is_kept, LEAVE_UNCHANGED, is_telling=True)
        if self.order == 1:
            return
        firsts = pull_back([output], sources, [seed], True)
        for name, first in zip(wanted, firsts, strict=True):
            yield observe(f"the gradient for {name}, under create_graph", first)
        seeds = [self._tensor(weights[name], False) for name in wanted]
        wanted |= {"the incoming gradient": seed} if seed.requires_grad else {}
        seconds = pull_back(firsts, list(wanted.values()), seeds, False)
        for name, second in zip(wanted, seconds, strict=True):
            yield observe(f"how the gradient changes with {name}", second)


def rule_sweep(things: str, trials: Iterable[Trial], rng: Generator) -> Case:
    """A sweep of these trials, each one varied."""
    choices = Choices(things, 0)
    return sweep_case(things, [each.varied(choices).run(rng) for each in trials])
