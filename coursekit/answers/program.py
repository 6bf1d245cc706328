"""A program: one answer, with just the statements and files that it needs. It runs anywhere."""

from __future__ import annotations
import __future__

import ast
import hashlib
import json
import linecache
import re
import time
import warnings
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from types import CodeType
from typing import Any, Literal

from coursekit import binding, catalog
from coursekit.answers.effects import effects_of_text
from coursekit.answers.runtime import Runtime
from coursekit.answers.syntax import (
    COURSE_CALLS,
    Definition,
    course_call,
    is_blank,
    marker_id,
    statements,
    variant_in,
    without_markers,
)
from coursekit.building import answer_cells
from coursekit.checks import limits
from coursekit.checks.watchdog import watchdog
from coursekit.errors import CourseError
from coursekit.files import write_atomically
from coursekit.model import Exercise
from coursekit.standalone import Standalone

# Annotations are never evaluated, so a missing import that only they name costs nothing.
_FLAGS = __future__.annotations.compiler_flag
OPTIONAL_SECONDS = 2.0  # of processor time, for all optional pieces together
_CALLS = ("answer", *COURSE_CALLS)
Role = Literal["required", "optional", "answer"]


@dataclass(frozen=True)
class Piece:
    """One statement. An optional one may be scratch work: if it fails, the rest still runs."""

    cell: int  # counted from 1, over cells of every kind
    line: int
    text: str
    role: Role = "required"


@dataclass(frozen=True)
class Program:
    """All that it takes to run one answer."""

    exercise_id: str
    pieces: tuple[Piece, ...]  # in the order to run them
    files: tuple[tuple[str, str], ...] = ()  # the student's own modules: a path and a text each

    @property
    def answer(self) -> Piece:
        """The piece that defines the answer. Unless one is marked so, it is the last."""
        return next((each for each in self.pieces if each.role == "answer"), self.pieces[-1])

    @property
    def variant(self) -> object:
        """What the answer's marker gives as its variant. It should be an integer, or None."""
        code = statements(self.answer.text) if "variant" in self.answer.text else ()
        if code and code[0].node is None:  # a syntax error elsewhere in it is reported as such
            found = re.search(r"variant\s*=\s*(\d{1,18})", self.answer.text)
            return int(found[1]) if found else None
        return next((variant_in(each.node, self.exercise_id) for each in code if each.node), None)

    @property
    def exercise(self) -> Exercise:
        """What it answers: for a personal problem, the variant that it names."""
        exercise = catalog.exercise(self.exercise_id)
        with suppress(CourseError):  # `load` reports it
            return exercise.for_variant(self.variant)
        return exercise

    @property
    def is_unanswered(self) -> bool:
        """Is this an item outside the engine, with its cell still as it was handed out?"""
        exercise = catalog.exercise(self.exercise_id)
        if not isinstance(exercise, Standalone):
            return False
        if any(map(is_blank, statements(self.answer.text))):
            return True
        starter = _forms_in(exercise.starter.strip("\n"))
        code = (each for piece in self.pieces for each in statements(piece.text))
        return all(without_markers(each) in starter for each in code)

    @property
    def source(self) -> str:
        """The student's code, for them to read."""
        code = "\n".join(piece.text for piece in self.pieces)
        return "\n\n".join([code, *(f"# {path}\n{text.rstrip()}" for path, text in self.files)])

    @property
    def fingerprint(self) -> str:
        """A short hash of everything, down to the numbers of the cells and lines."""
        return hashlib.sha256(ascii(self).encode()).hexdigest()[:16]

    @property
    def digest(self) -> str:
        """A SHA-256 of the code. Where it stands counts only if that can change what it does."""
        answer = self.answer
        code = [("answer" if p is answer else p.role, p.text) for p in self.pieces]
        ordered = _order_matters(self.pieces)
        fixed = [each for each, matters in zip(code, ordered, strict=True) if matters]
        free = sorted({each for each, matters in zip(code, ordered, strict=True) if not matters})
        content = json.dumps([self.exercise_id, free, fixed, sorted(self.files)])
        return hashlib.sha256(content.encode()).hexdigest()

    def to_json(self) -> dict[str, Any]:
        """The program as dictionaries, lists, strings and integers."""
        pieces = [dict(vars(piece)) for piece in self.pieces]
        return {"exercise_id": self.exercise_id, "pieces": pieces, "files": dict(self.files)}

    @staticmethod
    def from_json(data: dict[str, Any]) -> Program:
        """The inverse of `to_json`."""
        pieces = tuple(Piece(**piece) for piece in data["pieces"])
        return Program(data["exercise_id"], pieces, tuple(sorted(data.get("files", {}).items())))

    def load(
        self,
        source_folder: Path | None = None,
        on_skip: Callable[[BaseException], object] = lambda error: None,
    ) -> Any:
        """Run the pieces in a namespace of their own, and return the answer, not yet bound.

        Tracebacks show the lines as they stand in their cells. A graphical debugger needs them
        as files: it gets those if there is a `source_folder`. `on_skip` is given the error of
        each optional piece that fails.
        """
        exercise = catalog.exercise(self.exercise_id).for_variant(self.variant)
        namespace = Runtime(dict(self.files)).namespace
        exec(_compiled(prelude(exercise)), namespace)
        stem = f"{self.exercise_id}-{self.fingerprint[:6]}"
        cells = {piece.cell for piece in self.pieces}
        filenames = {cell: self._publish_source(stem, cell, source_folder) for cell in cells}
        marked: list[tuple[str, Any]] = []
        namespace[_Markers.NAME] = lambda id: lambda definition: _mark(id, definition, marked)
        root, answers, seconds = self.answer, [], OPTIONAL_SECONDS
        # With a placeholder bound, the answer cannot help itself to the reference's methods.
        with binding.only({exercise: binding.placeholder(exercise)} if exercise.in_engine else {}):
            for piece in self.pieces:
                if piece.role == "optional" and piece is not root:
                    began = time.process_time()
                    try:
                        with watchdog(max(seconds, 0.1)):
                            _run(piece, filenames[piece.cell], namespace)
                    except (Exception, SystemExit, limits.OverLimit) as error:
                        on_skip(error)
                    seconds -= time.process_time() - began
                    continue
                marked.clear()
                node = _run(piece, filenames[piece.cell], namespace)
                if piece is root:
                    answers = [definition for id, definition in marked if id == exercise.id]
                    if not answers and isinstance(node, Definition):
                        answers = [namespace[node.name]]
        if not answers:
            raise CourseError(f'the line with @answer("{exercise.id}") is never reached')
        return answers[-1]

    def _publish_source(self, stem: str, cell: int, source_folder: Path | None) -> str:
        """Make one cell's lines available to tracebacks, and return the file name they go by."""
        lines: list[str] = []
        for piece in sorted((p for p in self.pieces if p.cell == cell), key=lambda p: p.line):
            own = [f"{line}\n" for line in piece.text.split("\n")]
            lines += ["\n"] * (piece.line - 1 - len(lines))
            lines[piece.line - 1 :] = own
        filename = f"{stem}-cell-{cell}.py"
        if source_folder is not None:
            filename = str(source_folder / filename)
            write_atomically(Path(filename), "".join(lines))
        linecache.cache[filename] = (0, None, lines, filename)
        return filename


def cell_of(filename: str) -> int | None:
    """The cell that a loaded program's code came from."""
    found = re.search(r"-cell-(\d+)\.py$", filename)
    return int(found[1]) if found else None


def prelude(exercise: Exercise) -> str:
    """What an answer need not import: its cell's imports, and its chapter's exercises."""
    if not exercise.in_engine:
        return ""
    siblings = catalog.chapter(exercise.chapter).exercises
    lines = [f"from {each.module} import {each.name}" for each in siblings if not each.is_method]
    return "\n".join([*lines, answer_cells.imports(exercise)])


@lru_cache(maxsize=256)
def _forms_in(starter: str) -> set[str]:
    return set(map(without_markers, statements(starter)))


@cache
def _compiled(prelude: str) -> CodeType:
    return compile(prelude, "<string>", "exec")


class _Markers(ast.NodeTransformer):
    """Points each `answer(id)` at the loader, and drops the calls that only a notebook makes."""

    NAME = "__answer__"

    def __init__(self, source: str) -> None:
        lines = enumerate(source.split("\n"), 1)
        self._lines = {n for n, line in lines if any(name in line for name in _CALLS)}

    def visit(self, node: ast.AST) -> Any:
        """Most statements name none of those calls, and are passed over."""
        if isinstance(node, ast.stmt):
            start = getattr(node, "decorator_list", None) or [node]
            if self._lines.isdisjoint(range(start[0].lineno, (node.end_lineno or 0) + 1)):
                return node
        return super().visit(node)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        if id := marker_id(node):
            call = ast.Call(ast.Name(self.NAME, ast.Load()), [ast.Constant(id)], [])
            return ast.fix_missing_locations(ast.copy_location(call, node))
        return self.generic_visit(node)

    def visit_Expr(self, node: ast.Expr) -> ast.AST:
        return (
            ast.copy_location(ast.Pass(), node) if course_call(node) else self.generic_visit(node)
        )


def _mark(id: str, definition: Any, marked: list[tuple[str, Any]]) -> Any:
    """Note an answer, and return what `@answer` returns in a notebook."""
    marked.append((id, definition))
    exercise = catalog.exercise(id)
    return binding.named_by_marker(exercise, definition)


def _run(piece: Piece, filename: str, namespace: dict[str, Any]) -> ast.stmt:
    source = "\n" * (piece.line - 1) + piece.text
    with warnings.catch_warnings(action="ignore"):
        tree = _Markers(source).visit(ast.parse(source, filename))
        code = compile(tree, filename, "exec", flags=_FLAGS)
    exec(code, namespace)
    last: ast.stmt = tree.body[-1]
    return last


def _order_matters(pieces: tuple[Piece, ...]) -> list[bool]:
    """For each piece: might it do something else, if it ran earlier or later than the others?"""
    effects = {p.text: effects_of_text(p.text) for p in pieces}
    bindings = Counter(name for each in effects.values() for name in each.binds)
    imported = {name for each in effects.values() if each.imports for name in each.binds}
    own = bindings.keys() - imported
    has_state = any(piece.role == "optional" for piece in pieces) or any(
        call.name in own or own & (call.receiver or set())
        for each in effects.values()
        for call in each.calls
    )
    reused = {name for name, count in bindings.items() if count > 1}
    return [
        piece.role == "optional"
        or bool(reused & (effects[piece.text].binds | effects[piece.text].reads))
        or (has_state and bool(own & effects[piece.text].reads))
        for piece in pieces
    ]
