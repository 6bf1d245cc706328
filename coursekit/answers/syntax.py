"""Reading a cell as Python statements, whatever magics and syntax errors stand around them."""

import ast
import copy
import re
import symtable
import textwrap
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import pairwise

from coursekit.answers import magics

Definition = ast.FunctionDef | ast.ClassDef
MARKER = re.compile(
    r"""^[ \t]*+@\s*+(?:\w+\.)?answer\(\s*+(?:id\s*=\s*)?["']([^"'\n]+)["'][^()]{0,80}\)""",
    re.MULTILINE,
)
_STARTS_A_STATEMENT = re.compile(r"[@%!]|(?:def|class|import|from|if|for|with|try)\b|\w+\s*[=(.\[]")
COURSE_CALLS = ("start", "check", "needs", "score")
_COMPREHENSIONS = ("listcomp", "setcomp", "dictcomp")
_MAX_CACHED = 5000  # characters in a cell


@dataclass(frozen=True, eq=False)
class Statement:
    """One top-level statement, or a stretch of a cell that does not parse."""

    line: int
    text: str
    node: ast.stmt | None  # None: it does not parse

    @cached_property
    def answers(self) -> str | None:
        """The id in this statement's `@answer`, if it is a definition that has one."""
        if self.node is None:
            found = MARKER.search(self.text)
            return found[1] if found else None
        return next(iter(self.markers), None)

    @cached_property
    def markers(self) -> list[str]:
        """The ids in all its `@answer` lines: one definition may answer several stages."""
        decorators = self.node.decorator_list if isinstance(self.node, Definition) else []
        return [id for each in decorators if (id := marker_id(each))]

    @cached_property
    def inner_answers(self) -> list[str]:
        """The ids that it answers inside a block, or by calling `answer(id)(function)`."""
        if self.node is None or isinstance(self.node, Definition) or "answer" not in self.text:
            return []
        return [id for node in ast.walk(self.node) if (id := marker_id(node))]


def marker_id(node: ast.AST) -> str | None:
    """The id, if this is the call `answer("NN.name")`."""
    match node:
        case ast.Call(func=ast.Name(id="answer") | ast.Attribute(attr="answer")):
            return _first_argument(node)
    return None


def variant_in(node: ast.AST, id: str) -> object:
    """What a marker for this id, somewhere in this code, gives as `variant=`. None if nothing."""
    calls = (
        each for each in ast.walk(node) if isinstance(each, ast.Call) and marker_id(each) == id
    )
    values = (
        keyword.value for call in calls for keyword in call.keywords if keyword.arg == "variant"
    )
    return next((v.value if isinstance(v, ast.Constant) else ast.unparse(v) for v in values), None)


def without_markers(statement: Statement) -> str:
    """A statement in a form that ignores comments, layout and `@answer`."""
    node = copy.copy(statement.node)
    if isinstance(node, Definition):
        node.decorator_list = [each for each in node.decorator_list if not marker_id(each)]
    return ast.dump(node) if node else statement.text


def course_call(node: ast.AST | None) -> tuple[str, str] | None:
    """The function and its argument, if this is a statement such as `check("NN.name")`."""
    match node:
        case ast.Expr(value=ast.Call(func=ast.Name(id=name) | ast.Attribute(attr=name)) as call):
            argument = _first_argument(call) or ""
            if name in COURSE_CALLS and re.fullmatch(r"[\dp]\d(\.\w+)?", argument):
                return name, argument
    return None


def statements(source: str) -> tuple[Statement, ...]:
    """The statements of one cell. Most cells are the same for a whole class, so they are cached."""
    return (_cached_statements if len(source) <= _MAX_CACHED else _statements)(source)


def global_names(source: str, *, only_in_functions: bool = False) -> set[str]:
    """The names that this code looks up in its module. Locals and annotations aside."""
    with warnings.catch_warnings(action="ignore"):
        top = symtable.symtable(f"from __future__ import annotations\n{source}", "<cell>", "exec")
    names, tables = set(), [(top, not only_in_functions)]
    while tables:
        table, counts = tables.pop()
        if table.get_name() == "__annotate__":
            continue
        counts |= isinstance(table, symtable.Function) and table.get_name() not in _COMPREHENSIONS
        tables += [(child, counts) for child in table.get_children()]
        for symbol in table.get_symbols() if counts else ():
            is_used = symbol.is_referenced() or (table is not top and symbol.is_declared_global())
            if is_used and (table is top or symbol.is_global()):
                names.add(symbol.get_name())
    return names


def annotation_names(source: str) -> set[str]:
    """The names in the annotations of this code."""
    nodes = ast.walk(ast.parse(source))
    annotations = [getattr(n, field, None) for n in nodes for field in ("annotation", "returns")]
    parts = [part for annotation in annotations if annotation for part in ast.walk(annotation)]
    return {part.id for part in parts if isinstance(part, ast.Name)}


def is_blank(statement: Statement) -> bool:
    """Is this a definition as the course hands it out, with nothing written in it?"""

    def untouched(node: ast.AST) -> bool:
        match node:
            case ast.FunctionDef(body=body) | ast.ClassDef(body=body):
                return all(map(untouched, body))
            case ast.Expr(value=ast.Constant()) | ast.Raise(exc=ast.Name(id="NotImplementedError")):
                return True
        return False

    return statement.node is not None and untouched(statement.node)


def first_line(node: ast.stmt) -> int:
    """Where a statement begins, counting its decorators."""
    decorators = node.decorator_list if isinstance(node, Definition) else []
    return decorators[0].lineno if decorators else node.lineno


def _first_argument(call: ast.Call) -> str | None:
    match [*call.args, *(keyword.value for keyword in call.keywords)]:
        case [ast.Constant(value=str(text)), *_]:
            return text
    return None


def _statements(source: str) -> tuple[Statement, ...]:
    # IPython, too, runs a cell that is indented as a whole.
    source = textwrap.dedent(magics.python_body(source))
    parsed = _parse(source, 1)
    if parsed is None:
        # A syntax error costs only the definition that it stands in.
        parsed = []
        for line, text in _stretches(source):
            stretch = _parse(text, line)
            parsed += [Statement(line, text, None)] if stretch is None else stretch
    return tuple(parsed)


_cached_statements = lru_cache(maxsize=1024)(_statements)


def _parse(source: str, line: int) -> list[Statement] | None:
    for translate in (str, magics.without_line_magics):
        text = translate(source)
        try:
            with warnings.catch_warnings(action="ignore"):
                tree = ast.parse(text)
        except (SyntaxError, ValueError, RecursionError, MemoryError):  # the last two: deep nesting
            continue
        lines = text.split("\n")
        return [
            Statement(line + first_line(node) - 1, _text(lines, node), node) for node in tree.body
        ]
    return None


def _text(lines: list[str], node: ast.stmt) -> str:
    own = lines[first_line(node) - 1 : node.end_lineno]
    if not isinstance(node, Definition):  # it may share its lines with others, after a semicolon
        own[-1] = own[-1].encode()[: node.end_col_offset].decode()
        own[0] = own[0].encode()[node.col_offset :].decode()
    return "\n".join(own)


def _stretches(source: str) -> Iterator[tuple[int, str]]:
    """Cut a cell before each line that begins a new statement at the left margin."""
    lines = source.split("\n")
    starts, decorated = [0], False
    for number, line in enumerate(lines):
        if _STARTS_A_STATEMENT.match(line):
            if number and not decorated:
                starts.append(number)
            decorated = line.startswith("@")
    for start, end in pairwise([*starts, len(lines)]):
        yield start + 1, "\n".join(lines[start:end])
