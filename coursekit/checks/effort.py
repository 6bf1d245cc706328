"""Telling an answer that does the work that is needed from one that does far more.

It counts steps and not seconds, so a slow machine gives the same verdict as a fast one.
"""

import sys
from collections.abc import Callable
from types import FrameType, MemberDescriptorType
from typing import Any, TypeVar

from coursekit.answers.origins import is_students
from coursekit.model import Case, Observation, Probe

T = TypeVar("T")
LOOKS_PER_NODE = 25
_ADVICE = (
    "Your code looks at the same nodes again and again. Either it follows every path, and a graph "
    "has far more paths than nodes, or it searches a list, which looks at every entry. How could "
    "it know at a glance that a node has been dealt with?"
)


class _Exhausted(BaseException):
    pass


class Budget:
    """How often a walk over a graph may look at its nodes."""

    def __init__(self, node_count: int) -> None:
        self.left = LOOKS_PER_NODE * node_count

    def watching(self, cls: type[T], attribute: str) -> type[T]:
        """A subclass for which reading that attribute costs a look, and so does `==`."""
        inherited = getattr(cls, attribute)  # a slot, or else the attribute's default
        is_slot = isinstance(inherited, MemberDescriptorType)

        def read(node: object) -> Any:
            self._spend()
            return inherited.__get__(node) if is_slot else vars(node).get(attribute, inherited)

        def store(node: object, value: object) -> None:
            vars(node)[attribute] = value

        def compare(node: object, other: object) -> bool:
            self._spend()
            return node is other

        watched = property(read, inherited.__set__ if is_slot else store)
        members = {attribute: watched, "__eq__": compare, "__hash__": object.__hash__}
        return type(cls.__name__, (cls,), members | {"__slots__": ()})

    def run(self, walk: Callable[[], Any]) -> tuple[Observation, Any]:
        """Whether the walk finished within the budget, and what it returned."""
        try:
            finished, result = True, walk()
        except _Exhausted:
            finished, result = False, None
        self.left = -1  # the probe's own look at the nodes is free
        return Observation("it finishes with a few looks at each node", finished, _ADVICE), result

    def _spend(self) -> None:
        self.left -= 1
        if self.left == 0:
            raise _Exhausted


def no_loop_case(things: str, run: Callable[[int], object]) -> Case:
    """`run(size)` calls the answer on more of these things as the size grows."""

    def probe() -> Probe:
        few, many = _lines_run(lambda: run(6)), _lines_run(lambda: run(40))
        advice = (
            f"The numbers may be right, but a Python loop runs over the {things}. Later chapters "
            "train on this code, and would crawl. Let one array operation handle them all."
        )
        yield Observation(
            f"it runs no more lines of Python for more {things}", many < few + 30, advice
        )

    return Case(f"few {things}, and then many", probe)


def _lines_run(action: Callable[[], object]) -> int:
    """How many lines of the answer's own code the action runs."""
    count, previous = 0, sys.gettrace()

    def watch(frame: FrameType, event: str, _: object) -> Any:
        nonlocal count
        count += event == "line"
        return watch if is_students(frame.f_globals) else None

    sys.settrace(watch)
    try:
        action()
    finally:
        sys.settrace(previous)
    return count
