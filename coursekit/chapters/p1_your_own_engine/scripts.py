"""Running a few lines of code on a student's engine. What is run is exactly what is shown."""

import linecache
import traceback
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import numpy as np

from coursekit.answers.origins import is_students
from coursekit.checks.failures import without_addresses

from . import oracle
from .programs import Array, Program

Engine: TypeAlias = Mapping[str, Any]  # what a stage hands in, by the names that scripts use
Kind: TypeAlias = Literal["errors", "the leaves", "the value of y", "what it prints"]
_CENTRAL_DIFFERENCE_TOLERANCE = 1e-5


@dataclass(frozen=True)
class Script:
    """Leaves, code that uses them, and the values that some expressions must have afterwards.

    A leaf whose `.data` is not among those expressions must keep its values.
    """

    leaves: Mapping[str, Array]
    code: str
    expected: Mapping[str, Any]
    tolerance: float = 1e-9  # relative to the largest expected value

    @property
    def inputs(self) -> str:
        """The lines that make the leaves."""
        lines = (f"{name} = Tensor(np.array({x.tolist()}))" for name, x in self.leaves.items())
        return "\n".join(lines)


@dataclass(frozen=True)
class Difference:
    """The first way in which an engine departs from a script."""

    kind: Kind
    got: str
    line: str  # to stand under the script, and show it
    error: Exception | None = None


def script_of(program: Program) -> Script:
    """The program and a backward pass, with the oracle's results."""
    lines, grads = list(map(str, program.steps)), oracle.gradients(program)
    expected = {"y.data": oracle.values(program)["y"]}
    if leaf := program.twice:
        lines += [f"(g,) = grad(y, [{leaf}])", "(g * g).backward()"]
        expected["g.data"] = grads[leaf]
        grads = oracle.hessian_times(program, leaf, 2 * grads[leaf])
    else:
        lines.append("y.backward()")
    expected |= {f"{name}.grad": value for name, value in grads.items()}
    tolerance = _CENTRAL_DIFFERENCE_TOLERANCE if program.twice else Script.tolerance
    return Script(program.leaves, "\n".join(lines), expected, tolerance)


def first_difference(script: Script, engine: Engine) -> Difference | None:
    """Run the script, and compare."""
    names = {"np": np, **engine}
    slack = script.tolerance * max(1, *(np.abs(x).max() for x in script.expected.values()))
    kept = {f"{name}.data": x for name, x in script.leaves.items()}
    line = ""
    try:
        exec(f"{script.inputs}\n{script.code}", names)
        for expression, expected in {**kept, **script.expected}.items():
            line = f"print({expression})"
            got = eval(expression, names)
            is_zero = got is None and expression.endswith(".grad")
            if not _agree(expected, np.zeros_like(expected) if is_zero else got, slack):
                kind: Kind = "the value of y" if expression == "y.data" else "what it prints"
                if expression not in script.expected and np.shape(got) == np.shape(expected):
                    kind = "the leaves"
                left, right = _contrast(expected, got)
                return Difference(kind, right, f"{line}  # expected {left}, got {right}")
    except Exception as error:
        lines = "\n".join(filter(None, [line, _origin(error)]))
        return Difference("errors", type(error).__name__, lines, error)
    return None


def _is_numeric(value: object) -> bool:
    return isinstance(value, np.ndarray | np.generic | float | int) and (
        np.asarray(value).dtype.kind in "biuf"
    )


def _agree(expected: Any, got: Any, slack: float) -> bool:
    if not _is_numeric(got) or np.shape(got) != np.shape(expected):
        return False
    return bool((np.abs(np.asarray(got, dtype=np.float64) - expected) <= slack).all())


def _contrast(expected: Any, got: Any) -> tuple[str, str]:
    if not _is_numeric(got):
        what = f"{type(got).__name__}, which is no NumPy array of numbers"
        return _show(expected), "None" if got is None else f"a {what}"
    if np.shape(got) != np.shape(expected):
        return f"shape {np.shape(expected)}", f"shape {np.shape(got)}"
    digits = 12 if _show(expected) == _show(got) else 4
    return _show(expected, digits), _show(got, digits)


def _show(value: Any, digits: int = 4) -> str:
    if np.ndim(value):
        return f"[{', '.join(_show(each, digits) for each in value)}]"
    if isinstance(value, bool):
        return str(value)
    return f"{round(float(value), digits + 3) + 0.0:.{digits}g}"


def _origin(error: Exception) -> str:
    """The error, and the last line of the student's that it passed through, as comments."""
    frames = traceback.walk_tb(error.__traceback__)
    own = [(frame.f_code, line) for frame, line in frames if is_students(frame.f_globals)]
    lines = [f"{type(error).__name__}: {' '.join(without_addresses(str(error)).split())}"[:250]]
    for code, line in own[-1:]:
        lines.append(f"in {code.co_name}:  {linecache.getline(code.co_filename, line).strip()}")
    return "\n".join(f"# {each}" for each in lines)
