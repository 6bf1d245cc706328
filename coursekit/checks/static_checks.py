"""The last case of every check: what the answer's code calls, read from the code itself."""

import dis
import functools
import inspect
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from itertools import pairwise
from types import CodeType, MethodType, ModuleType, SimpleNamespace
from typing import Any

from coursekit import catalog
from coursekit.answers.origins import is_students
from coursekit.model import Case, Exercise, Observation, Probe
from minitorch import Scalar, Tensor
from minitorch.autograd import Node

_NOT_YOUR_WORK = ("torch", "jax", "tensorflow", "autograd", "mygrad", "tinygrad", "coursekit")
# The engine's other way to differentiate, which is as good as another library until it is taught.
_TRANSFORMS = ("minitorch.func", "minitorch.vmap", "minitorch.autograd.forward_ad")
_BEFORE_TRANSFORMS = {f"{number:02}" for number in range(1, 15)}
# These make no array and take none, so they mean the same on every device.
_HARMLESS_NUMPY = {"e", "pi", "inf", "nan", "newaxis", "finfo", "dtype", "ndarray", "ndindex"}
_HARMLESS_NUMPY |= {"float32", "float64", "int32", "int64", "uint8", "bool_"}
_CACHED: Any = type(functools.cache(len))
_MAX_OBJECTS = 10_000


def static_checks(exercise: Exercise, answer: Any) -> Case:
    """The static checks: no other autograd library, and no NumPy where `xp` is needed."""

    def probe() -> Probe:
        reachable = _reachable(answer)
        functions = _own_among(reachable)
        yield Observation(
            "variables taken from the notebook around it",
            ", ".join(sorted({n for f in functions for n in _strays(f)})) or "none",
            "Your code never sets that name, so Python found one that an earlier cell left behind. "
            "Did you mean to compute it, or to take it from an argument?",
            is_suspect=True,
        )
        named = {name for function in functions for name in _outside(function)}
        used = sorted(name for name in named if not _is_an_exercise_in_the_kit(name))
        used = [name for name in used if not _is_within(name, exercise.given)]
        libraries = sorted({*used, *_held_libraries(reachable)})
        others = _NOT_YOUR_WORK + _TRANSFORMS * (exercise.chapter in _BEFORE_TRANSFORMS)
        yield Observation(
            "other libraries that do the exercise for you",
            ", ".join(n for n in libraries if _is_within(n, others)) or "none",
            "The answer has to do the work itself.",
        )
        if exercise.forbidden:
            found = {*named, *libraries, *_attributes(functions), *_bases(answer)}
            yield Observation(
                "names that this exercise rules out",
                ", ".join(sorted(n for n in found if _is_within(n, exercise.forbidden))) or "none",
                "The text above the exercise says what you may not use. Build that part yourself.",
            )
        if exercise.needs_xp:
            numpy = [name for name in used if name.partition(".")[0] == "numpy"]
            yield Observation(
                "NumPy functions called by name",
                ", ".join(n for n in numpy if n.partition(".")[2] not in _HARMLESS_NUMPY) or "none",
                "The numbers are right, but NumPy is for arrays on the CPU alone. Use the array "
                "module that a tensor x has as x.xp, or that a kernel is given as xp, and the same "
                "code will run on a GPU. For shapes and axis numbers, plain Python will do.",
            )

    return Case("a look at the names in your code", probe)


def engine_names(*names: str) -> list[str]:
    """For `forbidden`: these names, in any module of the engine or as attributes. * is any text."""
    return [pattern for name in names for pattern in (f".{name}", f"minitorch.*.{name}")]


def _is_within(name: str, prefixes: Sequence[str]) -> bool:
    return any(
        fnmatchcase(name, each) if "*" in each else f"{name}.".startswith(f"{each}.")
        for each in prefixes
    )


def _bases(answer: Any) -> list[str]:
    """The classes that the answer inherits from, or that lend it a method."""
    if not inspect.isclass(answer):
        return []
    methods = (getattr(each, "__func__", each) for each in vars(answer).values())
    lent = [each for each in methods if inspect.isfunction(each)]
    owners: list[Any] = [each for each in (*answer.__mro__, *lent) if not _is_own(each)]
    return [f"{each.__module__}.{each.__qualname__.partition('.')[0]}" for each in owners]


def _attributes(functions: list[Any]) -> set[str]:
    """Every attribute that the answer's code reads, each with its leading dot."""
    steps = (step for function in functions for step, _ in _steps(function.__code__))
    return {f".{step.argval}" for step in steps if step.opname in ("LOAD_ATTR", "LOAD_METHOD")}


def _is_an_exercise_in_the_kit(name: str) -> bool:
    """Such a name leads to an answer, and not around it."""
    found = re.match(r"coursekit\.chapters\.ch(\d\d)_", name)
    exercises = catalog.chapter(found[1]).exercises if found else []
    return any(each.target.replace(":", ".") == name for each in exercises)


def own_functions(answer: Any) -> list[Any]:
    """The student's functions that the answer can reach, even behind a library's decorator."""
    wrapped = (getattr(each, "__wrapped__", None) for each in _reachable(answer) if callable(each))
    return _own_among(_reachable([answer, *filter(inspect.isfunction, wrapped)]))


def _own_among(reachable: list[Any]) -> list[Any]:
    """The answer's own functions, and the student's helpers that they can reach."""
    return [item for item in reachable if inspect.isfunction(item) and _is_own(item)]


def _held_libraries(reachable: list[Any]) -> Iterator[str]:
    """Other autograd libraries that are reached through a table, a closure or a helper module."""
    for item in reachable:
        is_own_module = isinstance(item, ModuleType) and _is_own(item)
        for value in vars(item).values() if is_own_module else [item]:
            if not _is_own(value) and (top := _module_of(value).partition(".")[0]) != "coursekit":
                yield top


def _reachable(answer: Any) -> list[Any]:
    """All that the answer names or holds. Only the student's own objects are looked into."""
    found: dict[int, Any] = {}
    stack = [answer]
    while stack and len(found) < _MAX_OBJECTS:
        item = stack.pop()
        if id(item) not in found and not isinstance(item, str | int | float | None):
            found[id(item)] = item
            stack += _parts(item)
    return list(found.values())


def _parts(item: Any) -> list[Any]:
    if isinstance(item, dict | list | tuple | set | frozenset):
        return list(item.values() if isinstance(item, dict) else item)
    if isinstance(item, staticmethod | classmethod | MethodType):
        return [item.__func__]
    if isinstance(item, property):
        return [item.fget]
    if isinstance(item, functools.partial):
        return [item.func, item.args, item.keywords]
    if isinstance(item, _CACHED):
        return [item.__wrapped__]
    if isinstance(item, ModuleType) or not (_is_own(item) or isinstance(item, SimpleNamespace)):
        return []
    if inspect.isclass(item):
        return [*vars(item).values(), *item.__bases__]
    if not inspect.isfunction(item):
        return [type(item), *getattr(item, "__dict__", {}).values()]
    parts = [item.__globals__.get(name) for name in _globals(item)]
    parts += [item.__defaults__, item.__kwdefaults__, *_imported_modules(item)]
    for cell in item.__closure__ or ():
        with suppress(ValueError):  # it is empty
            parts.append(cell.cell_contents)
    names = {step.argval for step, _ in _steps(item.__code__) if isinstance(step.argval, str)}
    modules = [each for each in parts if isinstance(each, ModuleType) and _is_own(each)]
    for module in modules:  # it grows, as in `package.module.function`
        members = [vars(module)[name] for name in sorted(names & vars(module).keys())]
        parts += members
        modules += [
            m for m in members if isinstance(m, ModuleType) and _is_own(m) and m not in modules
        ]
    return parts


def _imported_modules(function: Any) -> list[ModuleType]:
    """The student's modules that a function has imported in its body."""
    names = {s.argval for s, _ in _steps(function.__code__) if s.opname == "IMPORT_NAME"}
    if not names:
        return []
    # A saved answer's modules are in a private package, which its own importer knows.
    importer = getattr(function.__builtins__["__import__"], "__self__", None)
    package = getattr(importer, "package", "")
    within = function.__globals__.get("__package__")
    full = {f"{prefix}.{name}".strip(".") for name in names for prefix in (package, within or "")}
    return [sys.modules[n] for n in sorted(full) if n in sys.modules and _is_own(sys.modules[n])]


def _module_of(item: Any) -> str:
    if isinstance(item, ModuleType):
        return item.__name__
    owner = item if inspect.isclass(item) or inspect.isroutine(item) else type(item)
    return str(getattr(owner, "__module__", ""))


def _is_own(item: Any) -> bool:
    if inspect.isfunction(item):
        return is_students(item.__globals__)
    module = item if isinstance(item, ModuleType) else sys.modules.get(_module_of(item))
    return module is not None and is_students(vars(module))


def _strays(function: Any) -> list[str]:
    """Global names that hold a demonstration's data."""
    values = {name: function.__globals__.get(name) for name in _globals(function)}
    return [name for name, value in values.items() if isinstance(value, Tensor | Scalar | Node)]


def _globals(function: Any) -> list[str]:
    return [step.argval for step, _ in _steps(function.__code__) if step.opname == "LOAD_GLOBAL"]


def _outside(function: Any) -> Iterator[str]:
    """Dotted names, such as numpy.exp, for what a function takes from modules."""
    imported = ""
    for step, following in _steps(function.__code__):
        if step.opname == "IMPORT_NAME":
            yield (imported := step.argval)
        elif step.opname == "IMPORT_FROM" and imported.startswith("minitorch"):
            yield f"{imported}.{step.argval}"
        elif step.opname == "LOAD_ATTR" and step.argval == "forward_ad":
            yield "minitorch.autograd.forward_ad"
        elif step.opname == "LOAD_GLOBAL":
            value = function.__globals__.get(step.argval)
            if isinstance(value, ModuleType):
                is_attribute = following.opname in ("LOAD_ATTR", "LOAD_METHOD")
                yield f"{value.__name__}.{following.argval}" if is_attribute else value.__name__
            elif callable(value):
                module = getattr(value, "__module__", None) or type(value).__module__
                yield f"{module}.{getattr(value, '__name__', step.argval)}"


@functools.lru_cache(maxsize=256)
def _steps(code: CodeType) -> list[tuple[dis.Instruction, dis.Instruction]]:
    inner = (step for each in code.co_consts if isinstance(each, CodeType) for step in _steps(each))
    return [*pairwise(dis.get_instructions(code)), *inner]
