"""The cases of the tracer."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator

from coursekit.model import Case, Observation, Probe

from . import tools

_TRACED: dict[str, tuple[Callable[..., Any], str]] = {
    "np.exp(x)": (
        lambda x, y: np.exp(x),
        "One call has three parts: the ufunc runs on the bare value, its result becomes a new "
        "Tracer, and the caller's own list, which starts empty, gets a step of the ufunc, the "
        "operands as they came, and that Tracer.",
    ),
    "x - y": (
        lambda x, y: x - y,
        "Two operands are tracers now, and self is only one of them. Is each unwrapped for the "
        "ufunc, and recorded in its own place? Comparing tracers with == or `in` is a ufunc too.",
    ),
    "x - 2": (
        lambda x, y: x - 2,
        "One operand is a plain number. It has no value to unwrap, and it goes on the tape as it "
        "is: replay looks up every Tracer, and knows only inputs and results.",
    ),
    "x - 0.5": (
        lambda x, y: x - 0.5,
        "An integer passes, and this number is a float. Does every operand that is not a Tracer "
        "count as a plain number, and stay as it is?",
    ),
    "2 - x": (
        lambda x, y: 2 - x,
        "x - 2 passes, and here self is the second operand. Do the operands keep their order, in "
        "the call and on the tape? And where does the result get its tape from?",
    ),
    "np.tanh(x * y) / x": (
        lambda x, y: np.tanh(x * y) / x,
        "A result is used again, so it has to be a tracer on the same tape, and the very object "
        "that its step holds. Replay finds it by its id.",
    ),
    "x * x - x * x": (
        lambda x, y: x * x - x * x,
        "One tracer is both operands, and one product is made twice. Each call adds its own step, "
        "with all its operands. Is anything merged, or looked up?",
    ),
    "x > y": (
        lambda x, y: x > y,
        "A comparison is a ufunc like any other, and gives a Tracer of booleans. Nobody has asked "
        "for its truth yet. Do you treat it in a special way?",
    ),
    "x * 2 if x > y else -y": (
        lambda x, y: x * 2 if x > y else -y,
        "This function branches, so Python calls __bool__, and wants a plain bool back. A replay "
        "has to ask that again, of its own input, and compare the answers. Is there one step for "
        "it, in the form that replay unpacks? Is its operand the tracer, and its answer a plain "
        "bool?",
    ),
    "x * 2 if x < y else -y": (
        lambda x, y: x * 2 if x < y else -y,
        "A true condition passes, and this one is false. That answer needs its step too. Do you "
        "record and return the truth that the value really has?",
    ),
    "x * 2 if x - y else -y": (
        lambda x, y: x * 2 if x - y else -y,
        "This condition is a number, and not a comparison. Any other number but 0 takes the same "
        "branch. Does your step record the number, or the answer that Python got?",
    ),
    "x * 2 if (y - x) / 100 else -y": (
        lambda x, y: x * 2 if (y - x) / 100 else -y,
        "This condition is a small negative number. Every number but 0 is true. Do you compare it "
        "with something, or round it, where the value could tell its own truth?",
    ),
    "(x if x else y) * (y if x else x)": (
        lambda x, y: (x if x else y) * (y if x else x),
        "An input itself is asked for its truth, and twice. Each asking adds one step. Is an "
        "answer remembered, or is it assumed that an earlier step made the tracer?",
    ),
}
_NUMBER = (
    "A plain Python number adapts to the array's dtype, and a tracer must not change that. Are "
    "numbers turned into arrays or floats before the ufunc gets them? Is the value converted?"
)
_DTYPE = (
    "A traced value has the dtype that NumPy would give with no tracer. Do you convert the given "
    "value, or the ufunc's result? Is a plain number turned into an array or a float, or wrapped "
    "in a Tracer?"
)
_OPTION = (
    "A step has no place for options, so every call that has one is refused, whatever its name "
    "or value. Do you test for that before you compute or record anything?"
)
_METHOD = (
    "This call has no options, but its method is not __call__, and a step has no place for a "
    "method. Is every other method refused, before anything is recorded?"
)
_REFUSED: dict[str, tuple[Callable[..., Any], str]] = {
    "x += 1": (
        lambda x: x.__iadd__(1),
        "This arrives as np.add with the option out=, which a step has no place for. Do you "
        "return NotImplemented, before anything is recorded? It is a value, and not an exception.",
    ),
    "np.add.reduce(x)": (np.add.reduce, _METHOD),
    "np.add.outer(x, x)": (lambda x: np.add.outer(x, x), _METHOD),
    'np.exp(x, dtype="float32")': (lambda x: np.exp(x, dtype="float32"), _OPTION),
    "np.exp(x, where=False)": (lambda x: np.exp(x, where=False), _OPTION),
}


def _traced(function: Callable[..., Any], arrays: list[Any]) -> Probe:
    x, y, other_x, other_y = (each.copy() for each in arrays)
    tape: list[Any] = []
    inputs = [tools.Tracer(x, tape), tools.Tracer(y, tape)]
    result = function(*inputs)
    yield Observation("the result is a Tracer", isinstance(result, tools.Tracer))
    dtype = np.asarray(result.value).dtype
    # An array of objects holds tracers, which is no fault of a conversion.
    yield Observation("its value holds numbers", dtype.kind != "O")
    yield Observation("the dtype of its value", str(dtype), _DTYPE, is_telling=True)
    yield Observation("its value", result.value)
    yield Observation("the tape", ", ".join(step[0].__name__ for step in tape) or "empty")
    for label, given in {"new": (other_x, other_y), "swapped": (y, x)}.items():
        try:
            replayed = tools.replay(tape, inputs, given).get(id(result))
        except ValueError:
            replayed = "refused"
        yield Observation(f"a replay on {label} inputs", replayed)


def _refused(function: Callable[..., Any], error: type[Exception]) -> Probe:
    tape: list[Any] = []
    try:
        function(tools.Tracer(np.ones(2), tape))
    except error:
        yield Observation(f"it raises {error.__name__}", True)
    else:
        yield Observation(f"it raises {error.__name__}", False)
    if error is TypeError:
        yield Observation("the steps on the tape", len(tape))


def _two_runs() -> Probe:
    tapes: list[list[Any]] = [[], []]
    first, second = (tools.Tracer(np.ones(1), tape) for tape in tapes)
    np.exp(np.sin(first))
    np.cos(second)
    yield Observation("the lengths of the tapes", [len(tape) for tape in tapes])


def tracer_cases(rng: Generator) -> Iterator[Case]:
    """Trace on one pair of inputs. Replay on another, and on one that takes the other branch."""
    arrays = [np.array([n + rng.random()]) for n in (3, 1, 7, 5)]
    for text, (function, hint) in _TRACED.items():
        yield Case(f"tracing {text}, where x > y", partial(_traced, function, arrays), hint=hint)
        for dtype in ("float32", "int32") if text in ("x - 2", "x - 0.5") else ():
            probe = partial(_traced, function, [each.astype(dtype) for each in arrays])
            yield Case(f"tracing {text}, for x of {dtype}", probe, hint=_NUMBER)
    hint = (
        "Arrays of one element pass. Any other shape has to come through as it is, too. Is a value "
        "indexed, turned into a Python number, or asked for its truth on the way?"
    )
    for shape in [(2, 3), ()]:
        shaped = [np.asarray(each[0] + rng.random(shape)) for each in arrays]
        probe = partial(_traced, lambda x, y: x * y - 2, shaped)
        yield Case(f"tracing x * y - 2, for arrays of shape {shape}", probe, hint=hint)
    hint = (
        "A tracer's truth is that of its value, and NumPy refuses to give one for several "
        "elements. Do you decide for it, with any, all or the first element?"
    )
    yield Case("the truth of two elements", partial(_refused, bool, ValueError), hint=hint)
    hint = "Each tracer writes on the tape that it was given. Is yours in a class or a global?"
    yield Case("two runs at once, each with its own tape", _two_runs, hint=hint)
    for text, (function, hint) in _REFUSED.items():
        yield Case(f"tracing {text}", partial(_refused, function, TypeError), hint=hint)
