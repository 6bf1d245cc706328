"""Patterns between a wrong value and the right one, for answers that match no known mistake."""

import numpy as np

from coursekit.checks.observations import Value, agree, plain
from coursekit.model import Observation
from minitorch.devices import Array
from minitorch.shapes import broadcasts_to

_CLOSE = 1e-6


def diagnose(observed: Observation, got: Value, repeats: list[tuple[Array, Array]]) -> str:
    """`repeats` holds (expected, got) for this observation, in every case where it is wrong."""
    expected = observed.value
    if isinstance(expected, str) or isinstance(got, str):
        return ""
    if expected.shape == got.shape and np.allclose(got, expected, 100 * _CLOSE, _CLOSE):
        return (
            "Very close, but not close enough. Is something estimated on the way, is a small "
            "constant added, or is a value rounded to float32? New tensors are float32 unless you "
            "give a dtype, and so is a float in C."
        )
    if expected.ndim == 2 and agree(expected.T, got, _CLOSE):
        return "The values are right, but transposed. Which index picks the row, which the column?"
    if expected.shape != got.shape:
        return _about_shapes(expected, got)
    if not np.isfinite(got).all():
        return "Part of the result is NaN or infinite. Look for an overflow, 0 / 0, or 0 times ∞."
    if agree(-expected, got, _CLOSE):
        return "The size is right and the sign is flipped. Look for a lost minus, or swapped terms."
    if observed.incoming is not None and agree(expected, got * observed.incoming, _CLOSE):
        return (
            "This is the operation's own slope, as if the incoming gradient were 1. The chain rule "
            "has two factors: where is the one that says how much the loss cares about the output?"
        )
    if any(agree(plain(part), got, _CLOSE) for part in observed.parts):
        return (
            "This is one of several contributions, alone. Something is overwritten where it "
            "should be added to."
        )
    if expected.size > 2 and agree(np.sort(expected, None), np.sort(got, None), _CLOSE):
        return "The values are right, but in other places. Follow one from the input to the result."
    if factor := _constant_factor(repeats):
        advice = observed.advice or "Look for a constant factor."
        return f"Every wrong value is {factor:.4g} times the right one. {advice}"
    return ""


def _about_shapes(expected: Array, got: Array) -> str:
    if expected.size == got.size and agree(expected.ravel(), got.ravel(), _CLOSE):
        return "The values are right, but their shape is not. Which axes should the result have?"
    if got.size > expected.size and broadcasts_to(expected.shape, got.shape):
        return (
            "The result is larger than it should be, as if broadcasting had stretched it. "
            "Should some axis have been summed away?"
        )
    return ""


def _constant_factor(repeats: list[tuple[Array, Array]]) -> float | None:
    pairs = [(expected, got) for expected, got in repeats if expected.shape == got.shape]
    expected = np.concatenate([each.ravel() for each, _ in pairs])
    got = np.concatenate([each.ravel() for _, each in pairs])
    if not np.isfinite([expected, got]).all():
        return None
    if len(np.unique(expected[expected != 0])) < 2:  # one number is a multiple of any other
        return None
    largest = np.argmax(np.abs(expected))
    factor = float(got[largest] / expected[largest])
    distinct = abs(factor - 1) > 1e-3  # closer to 1 is inaccuracy, not a lost constant
    return factor if distinct and agree(expected * factor, got, _CLOSE) else None
