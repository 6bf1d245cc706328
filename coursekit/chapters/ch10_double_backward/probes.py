"""What the cases of chapter 10 share."""

from collections.abc import Callable, Sequence
from typing import Any

from coursekit.model import Observation, Probe
from minitorch import Tensor, ones_like

NO_GRAPH = (
    "The values are right, but their graph is missing or incomplete. Is every pass recorded, with "
    "nothing detached or rebuilt from a raw array on the way?"
)
DTYPE = (
    "A dtype is wrong. New tensors are float32 unless they get a dtype, and float64 wins in a sum. "
    "Is each seed, and each tensor of zeros, made like the very output or input that it belongs to?"
)
UNWANTED_GRAPH = (
    "The result has a graph, and the caller asked for none. Is the last pass recorded regardless, "
    "or is its result combined afterwards with a tensor that requires gradients?"
)
_NOT_A_TENSOR = (
    "A part is no tensor. Is it a tuple that a pass returned, a plain 0, or the None that grad "
    "gives for an unused input? Even a part that is 0 is a tensor of its own shape."
)
_SHAPES = (
    "A part has the wrong shape. Each has exactly that of the tensor that it belongs to, even if "
    "it is zeros. Is an axis squeezed, flattened or summed away, or does the shape come from "
    "another tensor?"
)
_GRAD_FILLED = (
    "A .grad has changed. backward() adds to the .grad of every leaf, where an optimizer would "
    "find it, and clearing one loses what it held. grad() only returns."
)


def parts(results: Any, names: Sequence[str], advice: str) -> Probe:
    """Observe a result that has a tensor for each of these names."""
    is_sequence = isinstance(results, tuple | list)
    reminder = "Return a tuple or a list of tensors, even if it holds only one."
    yield Observation("the result is a sequence", is_sequence, reminder, is_telling=True)
    yield Observation("its length", len(results), f"It has a part for each of: {'; '.join(names)}.")
    are_tensors = all(isinstance(each, Tensor) for each in results)
    yield Observation("every part is a Tensor", are_tensors, _NOT_A_TENSOR, is_telling=True)
    shapes = ", ".join(str(each.shape) for each in results)
    yield Observation("the parts' shapes", shapes, _SHAPES, is_telling=True)
    for name, part in zip(names, results, strict=False):
        yield Observation(f"the part for {name}", part, advice)


def untouched_grads(leaves: Sequence[Tensor], action: Callable[[], object]) -> Probe:
    """Observe that the action neither fills a .grad, nor changes one that is there."""
    action()
    is_empty = all(each.grad is None for each in leaves)
    yield Observation("every .grad is still None", is_empty, _GRAD_FILLED)
    for each in leaves:
        each.grad = ones_like(each)
    action()
    is_kept = all(each.grad is not None and (each.grad.array == 1).all() for each in leaves)
    yield Observation("a .grad from before is unchanged", is_kept, _GRAD_FILLED)
