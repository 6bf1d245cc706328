"""What the cases of chapter 10 share."""

from collections.abc import Callable, Sequence
from typing import Any

from coursekit.model import Observation, Probe
from minitorch import Tensor, ones_like

NO_GRAPH = (
    "The values are right, but their graph is missing or incomplete. Is every pass recorded, with "
    "nothing detached or rebuilt from a raw array on the way?"
)
_GRAD_FILLED = (
    "A .grad has changed. backward() adds to the .grad of every leaf, where an optimizer would "
    "find it, and clearing one loses what it held. grad() only returns."
)


def parts(results: Any, names: Sequence[str], advice: str) -> Probe:
    """Observe a result that has a tensor for each of these names."""
    is_sequence = isinstance(results, tuple | list)
    reminder = "Return a tuple or a list of tensors, even if it holds only one."
    yield Observation("the result is a sequence", is_sequence, reminder)
    yield Observation("its length", len(results), f"It has a part for each of: {'; '.join(names)}.")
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
