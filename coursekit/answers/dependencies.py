"""Slicing a notebook: the statements that an answer depends on, and the order to run them in.

The model is a run from the top down to the answer's check. A name means what it would mean there,
with every change made to its object on the way. A name that such a run leaves undefined is taken
from its first definition further down.
"""

import ast
import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from coursekit import catalog
from coursekit.answers.effects import Effects, effects_of
from coursekit.answers.modules import Modules, script_run_by
from coursekit.answers.mutations import Changes, Functions
from coursekit.answers.syntax import Statement, statements

_MODULE_STATE = "<modules>"  # stands for all the objects inside the student's own modules
_MAX_STEPS = 100_000  # far more than a real notebook takes; it bounds the time for any other


@dataclass(frozen=True)
class Limits:
    """How far down an answer looks, as indices of statements."""

    bindings: int
    changes: int


class Index:
    """For each name, the statements that bind it and those that change its object."""

    def __init__(self, code: Sequence[Statement], modules: Modules, demos: set[int]) -> None:
        """`demos` are the places of the lesson's demonstrations, which only use what they call."""
        self.code = code
        self.effects = [Effects() if _never_ends(each) else effects_of(each) for each in code]
        self.bindings: dict[str, list[int]] = defaultdict(list)
        self.changes: dict[str, list[int]] = defaultdict(list)
        self.patches: dict[str, list[int]] = defaultdict(list)  # by a library's attribute
        self.always_binds = [set(each.always_binds) for each in self.effects]
        self.uses_modules = [bool(modules.named_by(each)) for each in code]
        self._modules = modules
        users = (each for each, uses in zip(code, self.uses_modules, strict=True) if uses)
        in_files = [s for text in modules.needed_by(users).values() for s in statements(text)]
        self._functions = Functions([*self.effects, *map(effects_of, in_files)])
        self._shared: dict[str, set[str]] = {}  # by name, the names that hold its object too
        self._libraries: dict[str, bool] = {}  # by imported name, whether it is a whole module
        self._plain_classes: set[str] = set()  # an instance of one shares no state with it
        for place in range(len(code)):
            self._enter(place, is_demo=place in demos)

    def _enter(self, place: int, is_demo: bool) -> None:
        effects = self.effects[place]
        changes = Changes() if is_demo else self._functions.changes(effects)
        self._note_bindings(place)
        mutated = {name for name in changes.mutated if not self._libraries.get(name)}
        for name, attribute in effects.stores:
            if attribute and (name in self._libraries or name not in self.bindings):
                self.patches[attribute].append(place)
            else:
                mutated.add(name)
        if isinstance(self.code[place].node, ast.AugAssign):  # in place, for a list or an array
            mutated |= effects.binds
        if changes.mutated or changes.rebound:
            called = (each.receiver or {each.name} for each in effects.calls)
            mutated |= self._holders(set().union(*called)) & {_MODULE_STATE}
        for name in self._holders(mutated):
            self.changes[name].append(place)
        for name in changes.rebound - effects.binds:
            self.bindings[name].append(place)

    def _note_bindings(self, place: int) -> None:
        effects, statement = self.effects[place], self.code[place]
        exported = set(self._exported_by_files(statement)) if self.uses_modules[place] else set()
        shared = {name: self._holders(names) for name, names in effects.aliases.items()}
        match statement.node:
            case ast.Assign(value=ast.Call(func=ast.Name(id=name))) if name in self._plain_classes:
                shared = {}
        self._plain_classes -= effects.binds
        if isinstance(statement.node, ast.ClassDef) and _has_only_methods(statement.node):
            self._plain_classes.add(statement.node.name)
        for name in effects.binds | exported:
            self.bindings[name].append(place)
            if not isinstance(statement.node, ast.AugAssign):
                self._shared.pop(name, None)
            self._libraries.pop(name, None)
        self._shared |= shared
        self._shared |= {name: {_MODULE_STATE} for name in exported}
        self.always_binds[place] |= exported if isinstance(statement.node, ast.Expr) else set()
        for node in effects.imports:
            for name in (alias.asname or alias.name.partition(".")[0] for alias in node.names):
                if self.uses_modules[place] and not self._is_library(node, name):
                    self._shared[name] = {_MODULE_STATE}
                else:
                    self._libraries[name] = isinstance(node, ast.Import)

    def _is_library(self, node: ast.Import | ast.ImportFrom, name: str) -> bool:
        if isinstance(node, ast.Import):  # `import numpy as np, helpers` is half of each
            node = ast.Import([a for a in node.names if name in (a.asname, a.name.split(".")[0])])
        return not self._modules.named_by(Statement(0, "import", node))

    def _exported_by_files(self, statement: Statement) -> Iterator[str]:
        """The names that `%run file.py` or `from file import *` defines."""
        assert statement.node is not None
        if "*" in effects_of(statement).binds or any(map(script_run_by, ast.walk(statement.node))):
            pending, seen = self._modules.named_by(statement), set()
            while pending:
                if (path := pending.pop()) not in seen:
                    seen.add(path)
                    for each in statements(self._modules.text(path) or ""):
                        yield from effects_of(each).binds
                        if "*" in effects_of(each).binds:
                            pending += self._modules.named_by(each, path)

    def _holders(self, names: set[str]) -> set[str]:
        """These names, and the others through which their objects can be reached."""
        found: set[str] = set()
        stack = sorted(names)
        while stack and len(found) < 100:
            if (name := stack.pop()) not in found:
                found.add(name)
                stack += sorted(self._shared.get(name, set()) | self._functions.returned_by(name))
        return found


class Slice:
    """The statements that one answer needs."""

    def __init__(self, index: Index, root: int, limits: Limits, given: set[str]) -> None:
        """`given` are the names that are defined before any statement runs."""
        self._index, self._root, self._limits, self._given = index, root, limits, given
        self._required: dict[int, bool] = {}
        self._before: dict[int, set[int]] = defaultdict(set)  # what must have run, for each
        self._final: dict[str, list[int]] = {}  # what each name must mean to the finished answer
        # A statement, the place where what it defines is used, and whether it is indispensable.
        self._pending = [(root, limits.bindings, True)]
        seen = set()
        for _ in range(_MAX_STEPS):
            if not self._pending:
                break
            if (use := self._pending.pop()) not in seen:
                seen.add(use)
                self._follow(*use)

    def is_required(self, place: int) -> bool:
        """False if the answer may do without it, as it only changes what others have defined."""
        return self._required[place]

    def in_order(self) -> list[int]:
        """The notebook's order, except that a definition from further down precedes its use."""
        order: list[int] = []
        opened: set[int] = set()
        stack = [(place, False) for place in sorted(self._required, reverse=True)]
        while stack:
            place, is_ready = stack.pop()
            if is_ready:
                order.append(place)
            elif place not in opened and place in self._required:
                opened.add(place)
                stack.append((place, True))
                stack += [(each, False) for each in sorted(self._before[place], reverse=True)]
        # What came from further down may have reused a name that the answer needs as it was.
        later = (self._index.effects[each] for each in order if each >= self._limits.changes)
        reused = set().union(*(each.always_binds for each in later))
        again = [places for name, places in self._final.items() if name in reused]
        restoring = {each for places in again if places[0] < self._root for each in places}
        return order + sorted(restoring & opened)

    def _follow(self, place: int, used_at: int, is_required: bool) -> None:
        index = self._index
        statement, effects = index.code[place], index.effects[place]
        is_first_visit = place not in self._required
        self._required[place] = is_required or self._required.get(place, False)
        if place != self._root and is_other_answer(statement):
            return
        for name in sorted(effects.reads):
            for source, is_essential in self._sources(name, place, used_at):
                if source < place or is_essential:
                    self._before[place].add(source)
                self._pending.append((source, place, is_required and is_essential))
                if not self._is_done_with(source, name, effects):
                    self._pending.append((source, used_at, is_required and is_essential))
        for name in sorted(effects.reads_when_called):
            sources = list(self._sources(name, used_at, used_at))
            self._pending += [(each, used_at, is_required and needed) for each, needed in sources]
            if used_at != self._limits.bindings:
                self._before[used_at] |= {each for each, _ in sources}
            elif sources:
                self._final[name] = [each for each, _ in sources]
        if is_first_visit:
            attributes = set(re.findall(r"""[."'](\w+)""", statement.text))
            related = [p for name in attributes for p in index.patches.get(name, [])]
            related += index.changes.get(_MODULE_STATE, []) if index.uses_modules[place] else []
            end = self._limits.changes
            self._pending += [(p, self._limits.bindings, False) for p in sorted(related) if p < end]

    def _is_done_with(self, source: int, name: str, user: Effects) -> bool:
        """Is this a plain function that is called there and then, and leaves no code behind?"""
        statement = self._index.code[source]
        return (
            isinstance(statement.node, ast.FunctionDef)
            and any(call.name == name for call in user.calls)
            and not re.search(r"\s(def|class|lambda|yield)\b", statement.text)
            and not any(
                self._index.effects[each].definitions
                for read in self._index.effects[source].reads_when_called - {name}
                for each in self._index.bindings.get(read, [])
            )
        )

    def _sources(self, name: str, at: int, used_at: int) -> Iterator[tuple[int, bool]]:
        """The statements that give a name its value at some place, and whether each is required."""
        index = self._index
        places = index.bindings.get(name, [])
        if name == "_":  # IPython's last output, and no loop's leftover
            places = [each for each in places if not isinstance(index.code[each].node, ast.For)]
        last = first = bisect_left(places, at)
        while first > 0:
            first -= 1
            if name in index.always_binds[places[first]]:
                break
        found = places[first:last]
        end = self._limits.changes if used_at == self._limits.bindings else used_at
        is_defined = bool(found) and name in index.always_binds[found[0]]
        if not is_defined and name not in self._given:
            below = [
                each
                for each in places[last : last + 2]
                if each != at or at == self._limits.bindings
            ]
            if below and not found:
                found, end = below[:1], len(index.code)
        if not found:
            stars = index.bindings.get("*", [])
            yield from ((each, len(stars) == 1 and name not in self._given) for each in stars)
        for each in found:
            yield each, name in index.always_binds[each]
        if found:
            rebound = (each for each in places[last:] if each > found[-1] and each != at)
            end = min(end, next(rebound, end))
        changes = index.changes.get(name, [])
        start = bisect_left(changes, found[0] + 1) if found else 0
        yield from ((each, False) for each in changes[start : bisect_left(changes, end)])


def is_other_answer(statement: Statement) -> bool:
    """Is this an answer whose name stands for an object of the engine?"""
    exercise = catalog.find(statement.answers) if statement.answers else None
    return bool(exercise and exercise.in_engine and not exercise.is_method and statement.node)


def _has_only_methods(node: ast.ClassDef) -> bool:
    return all(isinstance(each, ast.FunctionDef | ast.Expr | ast.Pass) for each in node.body)


def _never_ends(statement: Statement) -> bool:
    match statement.node:
        case ast.While(test=ast.Constant(value=test)) if test:
            return not any(isinstance(n, ast.Break | ast.Raise) for n in ast.walk(statement.node))
    return False
