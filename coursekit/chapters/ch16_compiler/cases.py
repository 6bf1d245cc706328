"""The cases of a loop's C, and the chapter's computation on a device."""

import ctypes
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator

import minitorch
from coursekit.checks.on_device import sample
from coursekit.model import Case, Observation, Probe
from minitorch import Tensor, ones
from minitorch.compiler import View, statements, toolchain
from minitorch.compiler.operations import C_TYPES, LIBRARY_FUNCTIONS

from . import tools
from .programs import Listing

_LOOPS = {
    "out = subtract(x, y)": "One instruction has three parts: its operands come from `element`, "
    "in their order; `expression` computes a value of the type `c_type`; and that is assigned to "
    "the output's element, if it is stored.",
    "a = add(x, y); out = multiply(a, y)": "a is not stored, so it exists only as your variable. "
    "Does the second instruction read that? If a's expression is pasted in, C does the product "
    "before the sum. Equal views may be two objects, so an id will not find one.",
    "a = sin(x); out = exp(a); out2 = multiply(out, a)": "Two results are stored here, and two are "
    "used twice. Does each stored view get its assignment? Is each value computed once, and then "
    "taken from its variable, for the store too?",
    "m = greater(x, 1); out = where(m, x, y)": "The first result is a boolean, and its operands "
    "and the second result are not. Does each variable have the type of the view that it holds, "
    "even one into which you load an operand?",
    "single = copy(x); a = copy(single); b = multiply(a, a); n = copy(x); c = copy(n); "
    "out = subtract(b, c)": "single is a float32 and n an integer, so those copies have to round, "
    "and the rest is float64. Does each result get a variable of its own view's type? Or is the "
    "type fixed, or an operand's, or a copy skipped?",
    "a[:2] = exp(x[:2]); a[2:] = sin(x[2:]); out[:2] = subtract(a[:2], a[2:])": "Two views of one "
    "buffer are different elements, each with its own value. Do you keep your variables by view, "
    "or by buffer?",
    "x = add(x, y); out = multiply(x, y)": "x is read, written, and read again. The first read has "
    "to get the old value from memory. The second read, and the store, have to get the newly "
    "computed one. Does the write replace what you loaded or remembered for x? Is each variable "
    "declared only once?",
    "a = exp(x); a = add(a, y); x = add(x, a); x = multiply(x, a); out = add(a, x)": "a and x are "
    "each written twice. Every read has to get the value of the latest write before it, and memory "
    "that of the last write. Does a second write replace what you remember of the first? Is each "
    "variable declared only once?",
    "a = copy(x); b = sin(x); x = add(x, y); out = add(a, b)": "a and b have to keep what they "
    "took from x before it changed. Is each computed where it stands, or does it remain a piece of "
    "text that reads x later?",
    "; ".join(["a = sin(x)", *["a = add(a, a)"] * 11, "out = copy(a)"]): "Each add here has one "
    "view as both operands, so `expression` needs its latest variable twice. Are equal operands "
    "merged? If a value is pasted in twice, the code doubles with every instruction. And do your "
    "variables' names stay distinct past the tenth?",
    "; ".join(["x = add(x, y)"] * 12): "Two writes to a stored view pass, and here there are "
    "twelve. Memory has to end with the last. Do the stores keep the order of the instructions, or "
    "do they go through a set, or get sorted as text?",
}


def _probe(text: str, start: list[float]) -> Probe:
    listing = Listing(text)
    # Equal views need not be one object, so each use of a view gets a copy.
    members = [each.with_views(replace) for each in listing.instructions]
    visible = listing.program.visible
    views = [view for each in members for view in (*each.inputs, *each.outputs)]
    memory = list(dict.fromkeys(view for view in views if view.buffer in visible))
    stored = [view for view in memory if any(view in each.outputs for each in members)]

    def element(view: View) -> str:
        if view.buffer.value is not None:
            return statements.literal(view.buffer.value[0], view)
        if view not in memory:
            name = listing.name_of(view)
            raise ValueError(f"element() was given {name}, which is not stored, and has no memory")
        return f"p0[{memory.index(view)}]"

    lines = statements.loop_body(members, stored, element)
    advice = "Return the statements as a list. The engine joins them."
    yield Observation(
        "it returns a list, and not one string", not isinstance(lines, str), advice, is_telling=True
    )
    body = "\n".join(lines)
    yield Observation("your C", body, is_context=True)
    yield Observation(
        "it is under 200 characters for each instruction", len(body) < 200 * len(members)
    )
    calls = Counter(re.findall(r"(\w+)\(", re.sub(r"//.*|/\*.*?\*/", "", body)))
    calls -= Counter(each.op for each in members)
    again = [name for name in LIBRARY_FUNCTIONS if calls[name]]
    advice = (
        "Your C computes a value again. Is its expression pasted in at each use, or once more for "
        "the store? Compute it once, into a variable."
    )
    yield Observation(
        "what is computed more than once", ", ".join(again) or "nothing", advice, is_telling=True
    )
    values = np.array(start[: len(memory)])
    library = toolchain.load(f"EXPORT void run({C_TYPES['float64']}* p0) {{\n{body}\n}}")
    library.run(ctypes.c_void_p(values.ctypes.data))
    for view, value in zip(memory, values, strict=True):
        yield Observation(f"{listing.name_of(view)} afterwards", value, tolerance=1e-12)


def loop_body_cases(rng: Generator) -> Iterator[Case]:
    """The statements are compiled, and run for one index."""
    start = (rng.uniform(1.1, 1.9, 4) - [0, 1, 0, 1]).tolist()
    for text, hint in _LOOPS.items():
        yield Case(f"the instructions {text}", partial(_probe, text, start), hint=hint)


def on_device() -> dict[str, Any]:
    """A step is traced and replayed. The two exercises that it would not reach are called first."""
    tools.Tracer(np.ones(1), [])
    statements.loop_body(Listing("out = exp(x)").program.instructions, (), lambda view: "x")
    weight = sample(3)

    @minitorch.compile
    def step(x: Tensor) -> Tensor:
        weight.grad = None
        ((x * weight).exp() + (x * weight).sin()).sum().backward()
        return x * 2

    weight.grad = ones(3, dtype=weight.dtype, device=weight.device)
    x = sample(2, 3, requires_grad=False)
    step(x)
    return {"the result": step(x * 3), "the gradient": weight.grad}
