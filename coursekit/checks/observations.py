"""What a probe brings back: plain data, which crosses between processes as JSON."""

from __future__ import annotations

import json
from dataclasses import dataclass, field
from typing import Any, TypeAlias, cast

import numpy as np

from minitorch import Tensor
from minitorch.devices import Array, is_on_gpu, on_host

Value: TypeAlias = Array | str
MAX_ELEMENTS = 10_000
# A branch leads to: an `if`'s own block, a value within a line, or what is left over. It may also
# be one operand of a longer condition.
SPECIAL_CASE, VALUE, OTHERWISE, OPERAND = range(4)
_TRUTH_VALUE, _SEQUENCE = bool | np.bool_, list | tuple
_NUMBER, _NUMERIC = int | float | np.number, int | float | np.generic | np.ndarray


@dataclass(frozen=True)
class Failure:
    """Why a probe stopped early."""

    kind: str  # "blank", "error" or "timeout"
    summary: str
    lines: str = ""  # where, in the student's own code
    advice: str = ""
    is_fatal: bool = False  # it ran into a limit, or took its process down


@dataclass
class Outcome:
    """What one case showed, up to the point where it stopped."""

    values: dict[str, Value] = field(default_factory=dict)
    failure: Failure | None = None
    printed: str = ""


@dataclass(frozen=True)
class Branch:
    """One way that a condition in the student's code can go."""

    words: str  # they follow "the inputs that fail", and are empty if it decides nothing
    rank: int = SPECIAL_CASE  # of two that the same inputs take, the lower is named


@dataclass
class Observations:
    """What all the cases showed of one answer."""

    outcomes: list[Outcome] = field(default_factory=list)  # fewer than the cases, after a limit
    failure: Failure | None = None  # the answer did not load, or took its process down
    skipped: Failure | None = None  # the first optional statement that failed while it loaded
    # Of a traced run alone. For each case and label, the branches taken since the label before.
    branches: list[Branch] = field(default_factory=list)
    taken: list[dict[str, list[int]]] = field(default_factory=list)
    digest: str = field(default="", compare=False)  # of the JSON, set by whoever has read it

    @property
    def is_fatal(self) -> bool:
        """Did the answer run into a limit, or take its process down?"""
        failures = [self.failure, *(outcome.failure for outcome in self.outcomes)]
        return any(failure.is_fatal for failure in failures if failure)

    def to_json(self) -> str:
        """The form in which they leave the sandbox."""
        text = json.dumps(self, default=_jsonable, ensure_ascii=False)
        return text.encode(errors="replace").decode()  # an answer may print half of a character

    @staticmethod
    def from_json(text: str | bytes) -> Observations:
        """The text comes from a student's process, so it is checked as it is read."""
        from coursekit.checks.schema import read_observations  # a check needs no validator

        return read_observations(text)


def stopped(kind: str, summary: str, advice: str = "") -> Observations:
    """The observations of an answer whose process was stopped, or died."""
    return Observations(failure=Failure(kind, summary, advice=advice, is_fatal=True))


def unanswered() -> Observations:
    """The observations of a cell that is still as it was handed out, and so was not run."""
    return Observations(failure=Failure("blank", "not answered yet"))


def plain(value: object) -> Value:
    """Numbers as a float64 array, and anything else in words. NumPy's scalars count as Python's."""
    if isinstance(value, Tensor):
        value = value.array
    if type(value) is np.ndarray and value.dtype.kind == "f" and value.size <= MAX_ELEMENTS:
        return value.astype(np.float64)  # by far the commonest
    if type(value) is float:
        return np.array(value)
    if value is None or isinstance(value, str):
        return str(value)[:500]
    if isinstance(value, _TRUTH_VALUE):
        return "yes" if value else "no"
    if not isinstance(value, _NUMERIC) and is_on_gpu(value):
        value = on_host(cast(Array, value))
    if isinstance(value, _SEQUENCE) and all(isinstance(x, _NUMBER) for x in value):
        value = np.array(value, dtype=np.float64)
    if isinstance(value, _NUMERIC):
        array = np.asarray(value)
        if array.dtype.kind in "biuf" and array.size <= MAX_ELEMENTS:
            return array.astype(np.float64)
        return f"an array of shape {array.shape} and type {array.dtype}"
    return f"a {type(value).__name__}"


def agree(a: Value, b: Value, tolerance: float) -> bool:
    """Are two values the same, within the tolerance?"""
    if isinstance(a, str) or isinstance(b, str):
        return isinstance(a, str) and isinstance(b, str) and a == b
    if a.shape != b.shape:
        return False
    if a.tobytes() == b.tobytes():  # as nearly all are, and this is thirty times as quick
        return True
    with np.errstate(all="ignore"):
        return np.allclose(a, b, tolerance, tolerance, equal_nan=True)


def show(value: Any, digits: int = 6) -> str:
    """A value as it stands in a message."""
    if isinstance(value, str):
        return value
    formatter: Any = {"float_kind": lambda x: f"{x + 0.0:.{digits}g}"}
    return np.array2string(np.asarray(value), separator=", ", formatter=formatter, threshold=60)


def _jsonable(item: object) -> object:
    """An array is its shape and its bytes in hexadecimal, and a dataclass its fields."""
    if not isinstance(item, np.ndarray):
        return vars(item)
    return item.shape, item.tobytes().hex()
