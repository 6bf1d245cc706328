"""The exercise of chapter 12 that is built on the engine, and is no part of it."""

from collections.abc import Iterable

from minitorch import Tensor, int64, no_grad, zeros
from minitorch.nn import Module


def count_right(model: Module, batches: Iterable[tuple[Tensor, Tensor]], device: str) -> int:
    """How many samples get their highest score for their own label."""
    right = zeros((), dtype=int64, device=device)
    with no_grad():
        for inputs, labels in batches:
            guesses = model(inputs.to(device)).argmax(1)
            right = right + (guesses == labels.to(device)).sum()
    return int(right.item())
