"""The kinds of case: a directed script, whose advice names a fault, and random programs."""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, TypeAlias

import numpy as np

from coursekit.model import Case, GetAnswer, Observation, Probe

from . import advice
from .generator import Language, Shape, draw_leaves, random_program
from .programs import Array, Program, Step
from .scripts import Difference, Engine, Kind, Script, first_difference, script_of
from .shrinker import shrink

_RIGHT: dict[Kind, str] = {
    "errors": "none",
    "the leaves": "unchanged",
    "the value of y": "as in the comment",
    "what it prints": "as in the comment",
}
_GENERAL: dict[Kind, str] = {
    "errors": advice.RAISED,
    "the leaves": advice.CHANGED_DATA,
    "the value of y": advice.FORWARD,
}
THROUGHOUT: Sequence[Kind] = ("errors", "the value of y")  # as `also`: the hint explains these too
Leaf: TypeAlias = Shape | list[Any]  # a shape to fill at random, or the values themselves
# The labels are comments, so that the whole of a failure can be pasted into a cell.
_PARTS = ("# the leaves", "# the program", "# the result")
_SLOW_SECONDS = 0.03  # sixty operations take about a fifteenth of this
_processor_time = getattr(time, "thread_time", time.process_time)  # a web page has only the second


@dataclass(frozen=True)
class Trial:
    """Makes the cases of one stage, whose answer returns the objects with these names."""

    rng: np.random.Generator
    answer: GetAnswer
    names: Sequence[str] = ("Tensor",)

    def engine(self) -> Engine:
        """What the answer hands in."""
        returned = self.answer()()
        parts = returned if isinstance(returned, tuple | list) else [returned]
        if len(parts) != len(self.names) or not all(map(callable, parts)):
            raise TypeError(f"this stage's function has to return {', '.join(self.names)}")
        return dict(zip(self.names, parts, strict=True))

    def program(
        self,
        description: str,
        hint: str,
        code: str,
        *,
        also: Sequence[Kind] = (),
        twice: str = "",
        **shapes: Leaf,
    ) -> Case:
        """Steps, separated by semicolons, that are held against the oracle.

        `hint` explains a wrong result, and the kinds of difference in `also`.
        """
        lines = (each.partition(" = ") for each in code.split("; "))
        steps = tuple(Step(name, operation) for name, _, operation in lines)
        program = Program(self._leaves(shapes), steps, twice)
        return self._directed(description, hint, also, lambda: script_of(program))

    def script(
        self,
        description: str,
        hint: str,
        lines: Sequence[str],
        expected: Callable[..., dict[str, Any]],
        *,
        also: Sequence[Kind] = (),
        **shapes: Leaf,
    ) -> Case:
        """Any code at all. `expected` works out the results by hand, from the leaves' arrays."""
        leaves = self._leaves(shapes)
        script = Script(leaves, "\n".join(lines), expected(**leaves))
        return self._directed(description, hint, also, lambda: script)

    def diamonds(self, description: str, hint: str, last_line: str, gradient: str) -> Case:
        """Ever more diamonds in a row. It gives up long before a slow engine runs out of time.

        `last_line` differentiates y, after which the expression `gradient` is the gradient for a.
        """
        leaves = draw_leaves(self.rng, {"a": ()})

        def probe() -> Probe:
            engine, slow_runs = self.engine(), 0
            for count in [*range(6, 20), 30]:  # a walk of every path is slow well before 20
                code = f"y = a\nfor _ in range({count}):\n    y = y + y * 3\n{last_line}"
                script = Script(leaves, code, {gradient: 4.0**count})
                began = _processor_time()
                difference = first_difference(script, engine)
                # Three in a row, since any one run may have paid for a garbage collection.
                slow_runs = slow_runs + 1 if _processor_time() - began > _SLOW_SECONDS else 0
                if slow_runs == 3:
                    line = "# expected a millisecond or so, and got far longer"
                    difference = Difference("what it prints", "too slow", line)
                if difference:
                    break
            yield from _report(script, difference)

        return Case(description, probe, _expectations(hint))

    def random(self, language: Language, count: int, lengths: range) -> Case:
        """Random programs. The first that fails is shrunk."""
        seed = int(self.rng.integers(2**32))

        def probe() -> Probe:
            engine = self.engine()

            def fails(program: Program) -> bool:
                return first_difference(script_of(program), engine) is not None

            for n in range(count):
                length = lengths[n * len(lengths) // count]
                program, script = _drawn(language, seed + n, length)
                if difference := first_difference(script, engine):
                    smallest = script_of(shrink(program, fails))
                    # An engine that keeps state between runs may not fail in the same way again.
                    if again := first_difference(smallest, engine):
                        script, difference = smallest, again
                    break
            yield from _report(script, difference)

        description = f"{count} random programs, of up to {lengths[-1]} operations"
        return Case(description, probe, _expectations(advice.SHRUNK))

    def _leaves(self, given: Mapping[str, Leaf]) -> dict[str, Array]:
        drawn = draw_leaves(self.rng, {n: x for n, x in given.items() if isinstance(x, tuple)})
        return {n: drawn[n] if n in drawn else np.array(x, float) for n, x in given.items()}

    def _directed(
        self, description: str, hint: str, also: Sequence[Kind], make: Callable[[], Script]
    ) -> Case:
        def probe() -> Probe:
            script = make()
            yield from _report(script, first_difference(script, self.engine()))

        return Case(description, probe, _expectations(hint, also))


@lru_cache(maxsize=1024)
def _drawn(language: Language, seed: int, length: int) -> tuple[Program, Script]:
    program = random_program(np.random.default_rng(seed), language, length)
    return program, script_of(program)


def _expectations(hint: str, also: Sequence[Kind] = ()) -> list[Observation]:
    hints = {kind: hint if kind in also else _GENERAL.get(kind, hint) for kind in _RIGHT}
    return [
        *(Observation(kind, right, hints[kind]) for kind, right in _RIGHT.items()),
        *(Observation(label, "", is_context=True) for label in _PARTS),
    ]


def _report(script: Script, difference: Difference | None) -> Iterator[Observation]:
    for kind, right in _RIGHT.items():
        yield Observation(kind, difference.got if difference and difference.kind == kind else right)
    parts = (script.inputs, script.code, difference.line) if difference else ("", "", "")
    for label, text in zip(_PARTS, parts, strict=True):
        yield Observation(label, text and f"\n{text}")
    if difference and difference.error:
        raise difference.error  # so that `debug=True` has its traceback
