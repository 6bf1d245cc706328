"""The last case of every check: what the answer's code calls, read from the code itself."""

import dis
import inspect
from collections.abc import Iterator
from itertools import pairwise
from types import CodeType, ModuleType
from typing import Any

from coursekit import catalog
from coursekit.model import Case, Exercise, Probe, Seen
from minitorch import Scalar, Tensor
from minitorch.autograd import Node

_NOT_YOUR_WORK = ("torch", "jax", "tensorflow", "autograd", "mygrad", "tinygrad", "coursekit")
# These make no array and take none, so they mean the same on every device.
_HARMLESS_NUMPY = {"e", "pi", "inf", "nan", "newaxis", "finfo", "dtype", "ndarray", "ndindex"}
_HARMLESS_NUMPY |= {"float32", "float64", "int32", "int64", "uint8", "bool_"}


def house_rules(exercise: Exercise, answer: Any) -> Case:
    def probe() -> Probe:
        yield Seen(
            "variables taken from the notebook around it",
            ", ".join(sorted({n for f in _functions(answer) for n in _strays(f)})) or "none",
            "Your code never sets that name, so Python found one that an earlier cell left behind. "
            "Did you mean to compute it, or to take it from an argument?",
            is_suspect=True,
        )
        named = {name for function in _functions(answer) for name in _outside(function)}
        used = sorted(named - _exercise_names())  # those lead to answers, not around them
        yield Seen(
            "other libraries that do the exercise for you",
            ", ".join(name for name in used if name.partition(".")[0] in _NOT_YOUR_WORK) or "none",
            "The answer has to do the work itself.",
        )
        if exercise.needs_xp:
            numpy = [name for name in used if name.partition(".")[0] == "numpy"]
            yield Seen(
                "NumPy functions called by name",
                ", ".join(n for n in numpy if n.partition(".")[2] not in _HARMLESS_NUMPY) or "none",
                "The numbers are right, but NumPy is for arrays on the CPU alone. Use the array "
                "module that a tensor x has as x.xp, or that a kernel is given as xp, and the same "
                "code will run on a GPU. For shapes and axis numbers, plain Python will do.",
            )

    return Case("a look at the names in your code", probe)


def _exercise_names() -> set[str]:
    return {each.target.replace(":", ".") for each in catalog.exercises().values()}


def _functions(answer: Any) -> list[Any]:
    """The answer's own functions, and the student's helpers that they name."""
    found, seen, stack = [], set(), [answer]
    while stack:
        item = stack.pop()
        item = getattr(item, "__func__", item)
        if id(item) in seen or getattr(item, "__module__", None) != "__main__":
            continue
        seen.add(id(item))
        if inspect.isclass(item):
            stack += [*vars(item).values(), *item.__bases__]
        elif inspect.isfunction(item):
            found.append(item)
            stack += [item.__globals__.get(name) for name in _globals(item)]
    return found


def _strays(function: Any) -> list[str]:
    """Global names that hold a demonstration's data."""
    values = {name: function.__globals__.get(name) for name in _globals(function)}
    return [name for name, value in values.items() if isinstance(value, Tensor | Scalar | Node)]


def _globals(function: Any) -> list[str]:
    return [step.argval for step, _ in _steps(function.__code__) if step.opname == "LOAD_GLOBAL"]


def _outside(function: Any) -> Iterator[str]:
    """Dotted names, such as numpy.exp, for what a function takes from modules."""
    for step, following in _steps(function.__code__):
        if step.opname == "IMPORT_NAME":
            yield step.argval
        elif step.opname == "LOAD_GLOBAL":
            value = function.__globals__.get(step.argval)
            if isinstance(value, ModuleType):
                is_attribute = following.opname in ("LOAD_ATTR", "LOAD_METHOD")
                yield f"{value.__name__}.{following.argval}" if is_attribute else value.__name__
            elif callable(value):
                module = getattr(value, "__module__", None) or type(value).__module__
                yield f"{module}.{getattr(value, '__name__', step.argval)}"


def _steps(code: CodeType) -> Iterator[tuple[dis.Instruction, dis.Instruction]]:
    yield from pairwise(dis.get_instructions(code))
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _steps(constant)
