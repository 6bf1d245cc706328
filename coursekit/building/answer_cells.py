"""An exercise's answer cell, cut from its reference: whole, blank, or varied."""

import ast
import importlib
import inspect
import re
import textwrap
from collections import defaultdict
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from coursekit.answers.effects import effects_of
from coursekit.answers.syntax import (
    Definition,
    annotation_names,
    first_line,
    global_names,
    statements,
)
from coursekit.building import standalone_cells
from coursekit.errors import CourseError
from coursekit.model import Exercise, Variant
from coursekit.standalone import Standalone

_PUBLIC_MODULES = ("minitorch", "minitorch.autograd", "minitorch.nn")
_LEADING_IMPORTS = re.compile(r"\A(?:(?:import .*|from .*)?\n)*")


@cache
def definition(target: str) -> str:
    """The source of `module:name`. It is read from the file, so no bound answer can show in it."""
    module, _, path = target.partition(":")
    lines, tree = _read(module)
    body = tree.body
    for name in path.split("."):
        node = next((n for n in body if isinstance(n, Definition) and n.name == name), None)
        if node is None:
            raise CourseError(f"{module} defines no {path}")
        body = node.body
    assert node is not None
    return textwrap.dedent("\n".join(lines[first_line(node) - 1 : node.end_lineno]))


@cache
def imports(exercise: Exercise) -> str:
    """Import lines for the names that the reference uses, each from its most public place."""
    return _import_lines(exercise, _names_in(definition(exercise.target)))


def _names_in(source: str) -> set[str]:
    return global_names(source) | annotation_names(source)


def _import_lines(exercise: Exercise, names: set[str]) -> str:
    """Import lines for those of `names` that the exercise's module has."""
    module = importlib.import_module(exercise.module)
    origins: dict[str, str] = {}
    plain = []
    names = names - {exercise.name}
    for node in _read(exercise.module)[1].body:
        if isinstance(node, ast.ImportFrom):
            origins |= {alias.name: str(node.module) for alias in node.names}
        elif isinstance(node, ast.Import):
            used = [alias for alias in node.names if (alias.asname or alias.name) in names]
            plain += [f"import {ast.unparse(alias)}" for alias in used]
            names -= {alias.asname or alias.name for alias in used}
    by_origin = defaultdict(list)
    for name in sorted(names & vars(module).keys()):
        value = getattr(module, name)
        public = (m for m in _PUBLIC_MODULES if vars(importlib.import_module(m)).get(name) is value)
        by_origin[next(public, origins.get(name, exercise.module))].append(name)
    froms = [
        f"from {origin} import {', '.join(each)}" for origin, each in sorted(by_origin.items())
    ]
    return "\n".join(plain + froms)


def reference(exercise: Exercise) -> str:
    """The source of the reference answer."""
    if isinstance(exercise, Standalone):
        return standalone_cells.reference(exercise)
    return definition(exercise.target)


def solved_cell(exercise: Exercise) -> str:
    """A cell that answers the exercise with its reference, and needs no other cell."""
    return answer_cell(exercise, reference(exercise))


def blank_cell(exercise: Exercise) -> str:
    """Signatures and docstrings alone, and for each body an estimate of its length."""
    if isinstance(exercise, Standalone):
        return standalone_cells.marked(exercise, exercise.starter)
    source = _with_brief(definition(exercise.target), exercise.brief)
    return answer_cell(exercise, without_bodies(source))


def without_bodies(source: str) -> str:
    """One definition, with an estimate of its length in place of each function's body."""
    lines = source.split("\n")
    top = ast.parse(source).body[0]
    members = top.body if isinstance(top, ast.ClassDef) else [top]
    for function in reversed([node for node in members if isinstance(node, ast.FunctionDef)]):
        body = function.body[1:] if ast.get_docstring(function) else function.body
        if not body:
            continue
        start, end = first_line(body[0]) - 1, function.end_lineno
        if head := lines[start].encode()[: body[0].col_offset].decode().strip("@ \t"):
            # The body shares a line with the signature.
            indent = " " * function.col_offset
            lines[start:end] = [f"{indent}{head} raise NotImplementedError"]
            continue
        while lines[start - 1].lstrip().startswith("#"):
            start -= 1
        count = sum(1 for line in lines[start:end] if line.strip()[:1] not in ("", "#"))
        estimate = "about 1 line" if count == 1 else f"about {count} lines"
        indent = lines[body[0].lineno - 1][: body[0].col_offset]
        lines[start:end] = [f"{indent}raise NotImplementedError  # {estimate}"]
    return "\n".join(lines)


def _with_brief(source: str, brief: str) -> str:
    """The definition, with `brief` as its docstring."""
    top: Any = ast.parse(source).body[0]
    if not brief:
        return source
    first, lines = top.body[0], source.split("\n")
    start = first_line(first) - 1
    text = inspect.cleandoc(brief)
    quoted = f'"""{text}\n"""' if "\n" in text else f'"""{text}"""'
    lines[start : first.end_lineno if ast.get_docstring(top) else start] = [
        textwrap.indent(quoted, "    ")
    ]
    return "\n".join(lines)


def variant_cell(exercise: Exercise, variant: Variant) -> str:
    """The answer cell of a known mistake, or of another right answer.

    A variant that has a source, and imports all that it uses, takes nothing from the reference.
    """
    text = textwrap.dedent(variant.source).strip()
    if isinstance(exercise, Standalone):
        source = f"{variant.imports}\n{_edit(text or reference(exercise), exercise, variant)}"
        return (standalone_cells.marked if text else answer_cell)(exercise, source)
    if not text:
        source = _edit(definition(exercise.target), exercise, variant)
        return f"{variant.imports}\n{answer_cell(exercise, source)}".lstrip()
    source = _LEADING_IMPORTS.sub("", text)
    own = f"{variant.imports}\n{text.removesuffix(source)}".strip()
    source = _edit(source, exercise, variant)
    imported = {name for each in statements(own) for name in effects_of(each).binds}
    borrowed = (_names_in(source) - imported) & _names_in(definition(exercise.target))
    return _cell(exercise, f"{own}\n{_import_lines(exercise, borrowed)}".strip(), source)


def answer_cell(exercise: Exercise, source: str) -> str:
    """A cell that answers the exercise with this definition, under the reference's imports."""
    if isinstance(exercise, Standalone):
        parts = [standalone_cells.earlier_code(exercise), standalone_cells.marked(exercise, source)]
        return "\n\n\n".join(filter(None, parts))
    return _cell(exercise, imports(exercise), source)


def _cell(exercise: Exercise, import_lines: str, source: str) -> str:
    return f"{import_lines}\n\n\n{exercise.marker}\n{source}".lstrip()


def _edit(source: str, exercise: Exercise, variant: Variant) -> str:
    for old, new in variant.edits.items():
        if source.count(old) != 1:
            raise CourseError(f"{exercise.id}, {variant.name}: {old!r} must occur exactly once")
        source = source.replace(old, new)
    return source


@lru_cache(maxsize=4)  # all the trees together would slow down every fork of the sandbox
def _read(module: str) -> tuple[list[str], ast.Module]:
    text = Path(str(importlib.import_module(module).__file__)).read_text(encoding="utf-8")
    return text.split("\n"), ast.parse(text)
