"""`detect_anomaly`: stop at the first gradient that is NaN, and name the forward line behind it."""

import inspect
import linecache
from collections.abc import Callable, Iterable
from typing import NamedTuple

from minitorch.autograd.grad_mode import GradMode, mode
from minitorch.autograd.graph import Gradients, Node
from minitorch.places import is_engines, is_hidden, place
from minitorch.tensors import Tensor

_LINES_SHOWN = 3


class Origin(NamedTuple):
    lines: list[tuple[str, int]]  # the user's calls that led to an operation, the innermost first
    made_nan: bool  # its output held a NaN, and its inputs did not


class detect_anomaly(GradMode):
    """Put both passes inside `with detect_anomaly():`. It slows them, so it is for debugging."""

    def __enter__(self) -> None:
        self.previous, mode.detects_anomalies = mode.detects_anomalies, True

    def __exit__(self, *exception: object) -> None:
        mode.detects_anomalies = self.previous


class set_detect_anomaly:
    """The same from now on. In a `with` statement, until the block ends."""

    def __init__(self, enabled: bool) -> None:
        self.previous, mode.detects_anomalies = mode.detects_anomalies, bool(enabled)

    def __enter__(self) -> None:
        pass

    def __exit__(self, *exception: object) -> None:
        mode.detects_anomalies = self.previous


def note_origin(inputs: Iterable[object], outputs: Iterable[Tensor]) -> Origin:
    lines: list[tuple[str, int]] = []
    frame = inspect.currentframe()
    while frame is not None and len(lines) < _LINES_SHOWN:
        code = frame.f_code
        if not is_engines(code) and not is_hidden(code):
            lines.append((code.co_filename, frame.f_lineno))
        frame = None if code.co_name == "<module>" else frame.f_back  # beyond it lies the runner
    return Origin(lines, any(map(_has_nan, outputs)) and not any(map(_has_nan, inputs)))


def watched(node: Node, differentiate: Callable[[], Gradients]) -> Gradients:
    """Run a node's rule. If it raises or returns a NaN, say where its forward was called."""
    try:
        grads = differentiate()
    except Exception as error:
        error.add_note(f"{node.name()} was running. {_called_at(node)}")
        raise
    for position, grad in enumerate(grads):
        if _has_nan(grad):
            raise RuntimeError(
                f"{node.name()} returned nan values in the gradient at index {position}. "
                f"{_called_at(node)}{_earlier_nan(node)}"
            )
    return grads


def _has_nan(value: object) -> bool:
    return isinstance(value, Tensor) and bool(value.xp.isnan(value.array).any())


def _called_at(node: Node) -> str:
    origin: Origin | None = getattr(node, "_origin", None)
    if origin is None:
        return "Its forward ran outside detect_anomaly: put it inside too, to see the line."
    lines = [f"{place(*each)}  {linecache.getline(*each).strip()}" for each in origin.lines]
    return "Its forward was called at\n  " + "\n  from ".join(lines)


def _earlier_nan(start: Node) -> str:
    """A rule often only passes on a NaN that the forward pass had made already."""
    seen, nodes = {start}, [start]
    for node in nodes:
        if node is not start and getattr(node, "_origin", Origin([], False)).made_nan:
            name = node.name().removesuffix("Backward")
            return (
                f"\nEarlier, {name} had made a NaN from inputs that held none. {_called_at(node)}"
            )
        for target, _ in node.next_functions:
            if target is not None and target not in seen:
                seen.add(target)
                nodes.append(target)
    return ""
