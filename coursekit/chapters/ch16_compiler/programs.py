"""Small programs, written as text, for the lesson and for the checks."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from minitorch.compiler import Buffer, Instruction, Program, View
from minitorch.compiler.passes.buffers import lifetimes
from minitorch.compiler.program import Call

_DTYPES = {"n": "int64", "m": "bool", "single": "float32"}
_LINE = re.compile(r"(?:(.+) = )?(\w+)\((.*)\)")


class Listing:
    """A program from lines such as `a = exp(x)` or `a[1:] = copy(x[:3])`, with `;` between them.

    The inputs are x, y and X, and the outputs are those whose names start with `out`. An array has
    four float64 numbers, in a 2 × 2 matrix if its name is in capitals. But s and t are one number
    each, which is broadcast, as is an element such as `a[0]`. n holds integers, m booleans, and
    single float32. `check`, `inv` and `random` have effects.
    """

    def __init__(self, text: str) -> None:
        self.views: dict[str, View] = {}
        self._texts: dict[tuple[Any, ...], str] = {}  # what follows a buffer's name, by layout
        self._names: dict[View, str] = {}
        self.lines = [line.strip() for line in re.split(r"[;\n]", text) if line.strip()]
        self.instructions = tuple(map(self._instruction, self.lines))
        inputs = [v.buffer for name, v in self.views.items() if name in ("x", "y", "X")]
        outputs = [v.buffer for name, v in self.views.items() if name.lower().startswith("out")]
        self.program = Program(list(self.instructions), inputs, outputs)

    def view(self, text: str) -> View:
        """The view that a text such as `a`, `a[::2]`, `A.T` or `2` stands for."""
        name, rest = re.fullmatch(r"(\w+)(.*)", text.strip()).groups()  # type: ignore[union-attr]
        if name not in self.views:
            shape = (2, 2) if name.isupper() else (4,)
            if name.isdigit():
                made = View.constant(np.array(float(name)))
                buffer, strides = replace(made.buffer, name=name), (0,)
            elif name in ("s", "t"):
                buffer, strides = Buffer(1, np.dtype("float64"), name=name), (0,)
            else:
                buffer = Buffer(4, np.dtype(_DTYPES.get(name, "float64")), name=name)
                strides = (1,)
            self.views[name] = View(buffer, shape, (2, 1) if name.isupper() else strides)
        view = self.views[name]
        if rest == ".T":
            view = View(view.buffer, view.shape, view.strides[::-1])
        elif rest and ":" not in rest:
            view = View(view.buffer, (), (), int(rest[1:-1]))
        elif rest:
            taken = range(4)[slice(*(int(n) if n else None for n in rest[1:-1].split(":")))]
            (step,) = view.strides
            view = View(view.buffer, (len(taken),), (step * taken.step,), step * taken.start)
        self._texts[view.shape, view.strides, view.offset] = rest
        return view

    def name_of(self, view: View) -> str:
        """The text for a view of one of this listing's buffers, which a pass may have renamed."""
        rest = self._texts.get((view.shape, view.strides, view.offset), "[?]")
        return self._names.get(view) or (view.buffer.name or "?") + rest

    def text_of(self, instructions: Sequence[Instruction]) -> str:
        """Instructions on this listing's buffers, written as its own lines are."""

        def written(views: Sequence[View]) -> str:
            return ", ".join(map(self.name_of, views))

        lines = [
            f"{written(each.outputs)} = {each.op}({written(each.inputs)})" for each in instructions
        ]
        return "; ".join(line.removeprefix(" = ") for line in lines) or "nothing"

    def _instruction(self, line: str) -> Instruction:
        left, op, right = _LINE.fullmatch(line).groups()  # type: ignore[union-attr]
        written, read = (side.split(",") if side else [] for side in (left, right))
        views = [self.view(text) for text in written + read]
        for number, view in enumerate(views):
            if not view.shape:
                views[number] = view.broadcast_to(max(each.shape for each in views))
                self._names[views[number]] = (written + read)[number].strip()
        outputs, inputs = tuple(views[: len(written)]), tuple(views[len(written) :])
        call = None
        if op in ("check", "inv", "random", "slogdet"):
            call = Call(print, None, (), (), generator=self if op == "random" else None)
        return Instruction(op, outputs, inputs, call)


def most_alive(program: Program) -> int:
    """The largest number of temporaries that are alive at one instruction."""
    lives = lifetimes(program).values()
    return max(sum(n in life for life in lives) for n in range(len(program.instructions)))


def peak(sizes: dict[Buffer, int], lives: dict[Buffer, range]) -> int:
    """The most bytes that are alive at once. No arena can be smaller."""
    moments = {life.start for life in lives.values()}
    return max((sum(sizes[b] for b in sizes if n in lives[b]) for n in moments), default=0)
