"""What the stages' checks share."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.random import Generator

from coursekit.checks.static_checks import engine_names
from coursekit.model import Case, Observation, Probe
from minitorch import Tensor, no_grad, randn
from minitorch.autograd import Context
from minitorch.devices import Array
from minitorch.ops.matrices import MatMul

CHAPTER_14 = "coursekit.chapters.ch14_transformer"
READY_MADE = engine_names("MultiheadAttention", "multi_head_attention*", "Transformer*")


def case(
    description: str, run: Callable[[], Iterable[object]], *expected: Observation, hint: str = ""
) -> Case:
    """A case whose `run` gives one value for each of the expected observations, in their order.

    `hint` is for an answer that raises, and for the observations with no advice of their own.
    """
    if hint:
        expected = tuple(replace(each, is_telling=bool(each.advice)) for each in expected)

    def probe() -> Probe:
        for each, value in zip(expected, run(), strict=True):
            yield Observation(each.label, value)

    return Case(description, probe, expected, hint=hint)


def holds(claim: str, advice: str = "") -> Observation:
    """The expectation that something is true."""
    return Observation(claim, True, advice)


def random_tokens(rng: Generator, vocab_size: int, rows: int, length: int) -> Tensor:
    """Rows in which no token occurs twice, so that any swap changes them."""
    return Tensor(np.stack([rng.permutation(vocab_size)[:length] for _ in range(rows)])).long()


def perturbed(model: Any) -> Any:
    """The model in eval mode, with noise on its parameters: a fresh one may hold zeros."""
    with no_grad():
        for parameter in model.parameters():
            parameter += 0.1 * randn(parameter.shape)
    model.eval()
    return model


@contextmanager
def left_operands() -> Iterator[list[Array]]:
    """Collect the left operand of every matrix product that the engine runs inside the block."""
    operands: list[Array] = []
    original, forward = vars(MatMul)["forward"], MatMul.forward

    def noting(ctx: Context, a: Tensor, b: Tensor) -> Tensor:
        operands.append(a.array.copy())
        return forward(ctx, a, b)

    MatMul.forward = staticmethod(noting)  # type: ignore[method-assign]
    try:
        yield operands
    finally:
        MatMul.forward = original  # type: ignore[method-assign]


def same(a: Tensor, b: Tensor) -> bool:
    """Are two float32 results equal, but for rounding?"""
    scale = max(1, np.abs(b.array).max())
    return a.shape == b.shape and bool(np.abs(a.array - b.array).max() < 1e-4 * scale)
