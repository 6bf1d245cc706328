"""A snapshot of the Python state that a function can reach, taken before the function changes it.

It follows slots from the function and its arguments. A profiler's hook adds the global variables of
each function that runs, just before it starts.
"""

import dis
import gc
import inspect
import io
import os
import random
import signal
import sys
from array import array
from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator, MappingView
from contextlib import contextmanager
from contextvars import ContextVar
from enum import Enum
from functools import cache, lru_cache, partial
from pathlib import PurePath
from types import (
    CellType,
    CodeType,
    FrameType,
    FunctionType,
    MappingProxyType,
    MemberDescriptorType,
    MethodType,
    ModuleType,
)
from typing import Any
from weakref import ref

import numpy as np

from minitorch.compiler.lines import owner
from minitorch.compiler.numbers import Number, is_numeric
from minitorch.compiler.outside_world import is_users_call, reaches_outside
from minitorch.compiler.slots import ABSENT, Attributes, Items, Slot
from minitorch.compiler.tracing import Trace
from minitorch.devices import device
from minitorch.dtypes import dtype
from minitorch.random import Generator
from minitorch.tensors import Tensor

MAX_SLOTS = 20_000
CONSTANTS = (type(None), type(...), int, float, str, bytes, range, slice, np.generic, np.dtype)
CONSTANTS += (dtype, device)  # type: ignore[assignment]
_NOTHING_INSIDE = (*CONSTANTS, Enum, PurePath, Generator, io.IOBase, CodeType)
_HIDDEN_STATE = (Iterator, random.Random, np.random.Generator, np.random.RandomState)
_HIDDEN_STATE += (type(cache(len)), bytearray, memoryview, array, ContextVar, MappingProxyType, ref)  # type: ignore[assignment]
_HIDDEN_STATE += (MappingView,)  # type: ignore[assignment]


class Snapshot:
    """All that a trace may depend on. A number for which `varies` is true becomes a `Number`."""

    def __init__(self, trace: Trace, varies: Callable[[Slot], bool]) -> None:
        self.slots: list[Slot] = []
        self.containers: list[tuple[Any, list[Any], str]] = []  # each with its keys and name
        self.arrays: list[tuple[Any, Any, str]] = []  # NumPy's, each with a copy
        self.tensors: dict[Tensor, dict[str, Any]] = {}  # each with its fields
        self.numbers: dict[int, Number] = {}  # by position in `slots`
        self.lists: list[tuple[Slot, list[Any]]] = []  # those that vary, each with its items
        self.unset: list[Slot] = []  # global variables that do not exist yet
        self.definitions: dict[tuple[int, str], Slot] = {}  # the engine's globals
        self.classes: list[type] = []
        self.functions: list[FunctionType] = []
        self.code: set[CodeType] = set()  # all that ran
        self.names: set[str] = set()  # all that this code mentions
        self._trace, self._varies = trace, varies
        self._seen: dict[object, object] = {}
        self._modules: list[ModuleType] = []
        self._muted_by: object = None  # a call that is no part of the function, until it returns
        self._signal_handlers = _signal_handlers()

    @contextmanager
    def following_calls(self) -> Iterator[None]:
        """Inside the block, add the global variables of each function that this thread enters."""
        was_collecting = gc.isenabled()
        gc.disable()  # a collection would run strangers' finalizers inside the function
        sys.setprofile(self._on_event)
        try:
            yield
        finally:
            sys.setprofile(None)
            if was_collecting:
                gc.enable()

    def _on_event(self, frame: FrameType, event: str, argument: Any) -> None:
        if self._muted_by is not None:
            ended = {"return": frame, "c_return": argument, "c_exception": argument}.get(event)
            if ended is self._muted_by:
                self._muted_by = None
        elif event == "call" and frame.f_code not in self.code:
            if frame.f_code in self._signal_handlers:
                self._muted_by = frame  # it interrupts the function, which did not call it
            else:
                self.code.add(frame.f_code)
                self._enter(frame.f_code, frame.f_globals)
        elif event == "c_call" and argument.__name__ in ("print", "warn"):
            self._muted_by = argument  # how a notebook shows text is no part of the function
        elif event == "c_call" and reaches_outside(argument) and is_users_call(frame):
            self._trace.give_up(f"calls {argument.__name__}, which may differ each time")

    def watch(self, holder: Any, key: Any, name: str, may_vary: bool = True) -> None:
        """Add a slot, and all that can be reached from it."""
        slot = Slot(holder, key, holder[key], name)
        if slot.place in self._seen:
            return
        self._seen[slot.place] = holder
        is_settable = may_vary and hasattr(holder, "__setitem__")
        varies = is_settable and is_numeric(slot.value) and self._varies(slot)
        if varies and type(slot.value) is list and id(slot.value) not in self._seen:
            self._watch_items(slot)
            return
        self.slots.append(slot)
        if len(self.slots) > MAX_SLOTS:
            self._trace.give_up(f"reaches more than {MAX_SLOTS:,} Python values", name)
        elif varies and type(slot.value) not in (list, Number):
            holder[key] = self.numbers[len(self.slots) - 1] = Number(self._trace, slot.value)
        elif type(slot.value) is Number:
            self._trace.give_up("is also in a list that is replaced in each call", name)
        else:
            self.visit(slot.value, name)

    def _watch_items(self, slot: Slot) -> None:
        """This list of numbers is another in each call, so only its items are guarded."""
        if type(slot.value[0]) is Number:
            self._trace.give_up("is also in a list that is replaced in each call", slot.name)
            return
        self.slots.append(Slot(Items(slot), "length", len(slot.value), slot.name))
        for position, number in enumerate(slot.value):
            self.slots.append(Slot(Items(slot), position, number, slot.name))
            slot.value[position] = self.numbers[len(self.slots) - 1] = Number(self._trace, number)
        self.lists.append((slot, list(slot.value)))

    def visit(self, value: Any, name: str) -> None:
        """Add all that can be reached from this value."""
        kind = type(value)
        if id(value) in self._seen or issubclass(kind, _NOTHING_INSIDE):
            return
        self._seen[id(value)] = value
        if name.count(".") + name.count("[") > 60:
            self._trace.give_up("is nested too deeply to be watched", name[:40])
        elif issubclass(kind, Tensor):
            self.tensors[value] = {k: v for k, v in vars(value).items() if k != "accumulator"}
            self.visit(value._grad, f"{name}.grad")
            self.visit(value.leaf_hooks, f"{name}.hooks")
        elif issubclass(kind, np.ndarray) and value.dtype.hasobject:
            self._trace.give_up("has a state that the compiler cannot watch", name)
        elif issubclass(kind, np.ndarray):
            self.arrays.append((value, value.copy(), name))
        elif issubclass(kind, ModuleType):
            self._modules.append(value)
            self._watch_globals(vars(value), self.names, f"{value.__name__}.")
        elif issubclass(kind, type):
            self._visit_class(value)
        elif kind is FunctionType:
            self._visit_function(value)
        elif issubclass(kind, _HIDDEN_STATE):
            self._trace.give_up("has a state that the compiler cannot watch", name)
        else:
            try:
                self._visit_object(value, name)
            except Exception:  # looking must never break the call, whatever the object does
                self._trace.give_up("has a state that the compiler cannot watch", name)

    def _visit_object(self, value: Any, name: str) -> None:
        kind = type(value)
        if issubclass(kind, dict | list | deque | tuple | set | frozenset):
            self._visit_container(value, name)
        parts = ["__self__", "__func__", "fget", "fset", "__wrapped__"]
        if kind in (MethodType, staticmethod, classmethod, property) or inspect.isbuiltin(value):
            for part in parts[:1] if inspect.isbuiltin(value) else parts:
                self.visit(getattr(value, part, None), name)
            return
        if kind is partial:
            self.visit((value.func, value.args, value.keywords), name)
        if kind.__name__ == "CompiledFunction":  # called inside this one, it is its plain function
            self.visit(value.function, name)
            return
        self.visit(kind, name)
        for members in (vars(base) for base in kind.__mro__ if "__slots__" in vars(base)):
            for key in (key for key in members if type(members[key]) is MemberDescriptorType):
                self.watch(Attributes(value), key, f"{name}.{key}")
        if kind.__dictoffset__ and not issubclass(kind, np.ufunc):
            self._visit_container(vars(value), name, "{}.{}")

    def _visit_container(self, value: Any, name: str, form: str = "{}[{!r}]") -> None:
        keys = list(value) if isinstance(value, dict | set | frozenset) else range(len(value))
        if not isinstance(value, tuple | frozenset):
            self.containers.append(
                (value, keys if type(keys) is list else [None] * len(keys), name)
            )
        if type(keys) is list and any(not isinstance(key, CONSTANTS) for key in keys):
            self.visit(tuple(keys), f"the keys of {name}")
        for key in () if isinstance(value, set | frozenset) else keys[: MAX_SLOTS + 1]:
            self.watch(value, key, form.format(name, key if isinstance(key, int | str) else "…"))

    def _visit_class(self, cls: type) -> None:
        for base in cls.__bases__:
            self.visit(base, base.__name__)
        if owner(cls.__module__) == "library":
            return
        self.classes.append(cls)
        if owner(cls.__module__) == "user":
            self.containers.append((vars(cls), list(vars(cls)), cls.__name__))
        for key, member in list(vars(cls).items()):
            if owner(cls.__module__) == "user" and not key.startswith(("__", "_abc_")):
                self.watch(vars(cls), key, f"{cls.__name__}.{key}")
            elif isinstance(member, FunctionType | staticmethod):
                self.visit(member, f"{cls.__name__}.{key}")

    def _visit_function(self, function: FunctionType) -> None:
        self.functions.append(function)
        whose = owner(function.__globals__.get("__name__"))
        is_library = whose == "library"
        if whose != "user" and not (function.__closure__ or hasattr(function, "__wrapped__")):
            return
        for part in (function.__defaults__, function.__kwdefaults__, vars(function)):
            self.visit(part, function.__name__)
        cells: Iterable[CellType] = () if is_library else function.__closure__ or ()
        for name, cell in zip(function.__code__.co_freevars, cells, strict=False):
            self.watch(Attributes(cell), "cell_contents", name)

    def _enter(self, code: CodeType, namespace: dict[str, Any]) -> None:
        whose = owner(namespace.get("__name__"))
        if code is os.getenv.__code__:
            self.visit(os.environ, "os.environ")
        if whose == "library":
            return
        if code.co_name == "from_numpy" and whose == "engine":
            self._trace.give_up("shares memory with a NumPy array")
        variables, imports = _variables(code) if whose == "user" else (code.co_names, ())
        for name in imports:
            self.visit(sys.modules.get(name), name)
        self._watch_globals(namespace, variables)
        # Any name in the code may be that of an attribute of any module that it can reach.
        new = {*code.co_names, *(c for c in code.co_consts if type(c) is str)} - self.names
        self.names |= new
        for module in list(self._modules):
            self._watch_globals(vars(module), new, f"{module.__name__}.")

    def _watch_globals(
        self, namespace: dict[str, Any], names: Collection[str], prefix: str = ""
    ) -> None:
        whose = owner(namespace.get("__name__"))
        if whose == "user":
            absent = (name for name in names if name not in namespace and name[:2] != "__")
            self.unset += [Slot(namespace, name, ABSENT, prefix + name) for name in absent]
        for name in sorted(namespace.keys() & names):
            value = namespace[name]
            if whose == "user" and not name.startswith("__"):
                self.watch(namespace, name, prefix + name)
            elif whose == "engine":  # its tables, such as that of versions, are its own affair
                self.definitions.setdefault(
                    (id(namespace), name), Slot(namespace, name, value, name)
                )
                if isinstance(value, FunctionType | type | ModuleType):
                    self.visit(value, name)
            elif name == "environ":
                self.visit(value, "os.environ")


def _signal_handlers() -> set[CodeType | None]:
    """The code that a signal may run at any moment, such as a timeout's or a profiler's."""
    return {getattr(signal.getsignal(n), "__code__", None) for n in range(1, signal.NSIG)}


@lru_cache(maxsize=4096)
def _variables(code: CodeType) -> tuple[list[str], list[str]]:
    """The global variables that this code uses, and the modules that it imports."""
    steps = list(dis.get_instructions(code))
    variables = [each.argval for each in steps if each.opname.endswith("_GLOBAL")]
    return variables, [each.argval for each in steps if each.opname == "IMPORT_NAME"]
