"""The cases of the four stages that build the engine. Each stage repeats those before it.

The order matters. A case's advice names the fault of an engine that has passed all earlier ones.
"""

from collections.abc import Iterator

import numpy as np

from coursekit.model import Case, GetAnswer

from . import generator
from .directed import arrays, functions, graph, second
from .probes import Trial

_SHORT, _LONG = range(2, 5), range(5, 10)


def graph_cases(rng: np.random.Generator, answer: GetAnswer) -> Iterator[Case]:
    """Stage 1."""
    trial = Trial(rng, answer)
    yield from graph.cases(trial)
    yield from _random(trial, generator.GRAPH, 15)


def arrays_cases(rng: np.random.Generator, answer: GetAnswer) -> Iterator[Case]:
    """Stage 2."""
    trial = Trial(rng, answer)
    yield from (*graph.cases(trial), *arrays.cases(trial))
    yield from _random(trial, generator.ARRAYS, 20)


def functions_cases(rng: np.random.Generator, answer: GetAnswer) -> Iterator[Case]:
    """Stage 3."""
    trial = Trial(rng, answer)
    yield from _first_order(trial)
    yield from _random(trial, generator.FUNCTIONS, 20)
    yield from (functions.exp_near_zero(trial), *functions.errors_in_no_grad(trial))


def second_cases(rng: np.random.Generator, answer: GetAnswer) -> Iterator[Case]:
    """Stage 5."""
    trial = Trial(rng, answer, ("Tensor", "grad"))
    yield from _first_order(trial)
    yield from second.cases(trial)
    yield from _random(trial, generator.SECOND_ORDER, 12)
    yield from (functions.exp_near_zero(trial), *functions.errors_in_no_grad(trial))


def _first_order(trial: Trial) -> list[Case]:
    return [*graph.cases(trial), *arrays.cases(trial), *functions.cases(trial)]


def _random(trial: Trial, language: generator.Language, count: int) -> list[Case]:
    return [trial.random(language, count, lengths) for lengths in (_SHORT, _LONG)]
