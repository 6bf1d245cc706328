"""What a chapter's folder declares: the chapter, its items, their cases and known mistakes."""

import importlib
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, TypeAlias, TypeVar

import numpy as np

from coursekit.errors import CourseError

SLOW_SECONDS = 15  # a check with a higher time limit than this trains a model


@dataclass  # not frozen, which takes three times as long to make: a check makes hundreds
class Observation:
    """One thing that a probe observed. Only the label and the value leave a student's process.

    The judge takes the other fields from its own run of the probe, on the reference.
    """

    label: str
    value: Any
    advice: str = ""  # shown when this differs, and nothing more specific explains it
    tolerance: float = 1e-9
    incoming: Any = None  # for a gradient: the incoming gradient, which it is a multiple of
    parts: Sequence[Any] = ()  # for a sum: the contributions that it adds up
    is_context: bool = False  # never compared: shown with a failure, to make sense of it
    is_suspect: bool = False  # no fault by itself, but the likely cause if anything else differs
    is_telling: bool = False  # its advice names the cause on any input, so no case's hint is shown

    def labelled(self, label: str) -> "Observation":
        """The same under another label. Sweeps rename hundreds, and `replace` is too slow."""
        renamed = object.__new__(Observation)
        renamed.__dict__ = {**vars(self), "label": label}
        return renamed


Probe = Iterator[Observation]
GetAnswer: TypeAlias = Callable[[], Any]  # gives the answer on trial, or else the reference


@dataclass(frozen=True)
class Case:
    """One input to try. The probe calls the engine's own object, which the answer is bound to."""

    description: str
    probe: Callable[[], Probe]
    # What the probe has to observe. If this is given, the judge does not run the reference.
    expected: Sequence[Observation] | None = None
    # For a case that is there to catch one kind of fault: what sets it apart, and what that
    # demands. It is shown if every earlier case passes, and no known mistake fits.
    hint: str = field(default="", kw_only=True)
    is_sweep: bool = field(default=False, kw_only=True)  # it tries many inputs, and not one

    def hinting(self, hint: str) -> "Case":
        """The same case, with this hint."""
        return replace(self, hint=hint)


@dataclass(frozen=True)
class Variant:
    """Another answer to an exercise: `source`, with each key of `edits` replaced by its value.

    `source` is one definition, after the import lines that it needs, and `imports` holds any that
    the edits need besides. Each key must occur exactly once in the definition. Without a `source`
    the edits apply to the engine's own text, and break when that is reworded: see `edits_of`.
    For an item outside the engine, `source` is a whole cell, and may have helpers.
    """

    name: str
    edits: Mapping[str, str] = field(default_factory=dict)
    source: str = ""
    imports: str = ""


@dataclass(frozen=True)
class Mistake(Variant):
    """A wrong answer that learners write. Its hint points at the idea, and dictates no code."""

    hint: str = field(kw_only=True)
    # An answer that raises is also taken for this mistake if this pattern is found in its error
    # message, or in the line that raised it. Messages differ with the learner's own names.
    error: str = field(default="", kw_only=True)


_V = TypeVar("_V", bound=Variant)


def edits_of(right_answer: str, *variants: _V) -> list[_V]:
    """The variants, with `right_answer` as the source of each one that has none of its own.

    A chapter's mistakes edit a right answer that stands beside them, and not the reference, so
    the engine's code can be renamed, commented or restructured without a look at them.
    """
    return [replace(each, source=each.source or right_answer) for each in variants]


@dataclass(frozen=True, eq=False)
class Item:
    """Anything that a student answers, and that can be given points."""

    kind: ClassVar[str]
    tags: ClassVar[tuple[str, ...]]  # of the cell that holds the answer

    id: str  # NN.name, which never changes once released

    @property
    def chapter(self) -> str:
        """The number of its chapter."""
        return self.id.partition(".")[0]


@dataclass(frozen=True, eq=False)
class Question(Item):
    """It is answered in words, under a heading that names it, and marked by an instructor."""

    kind: ClassVar[str] = "question"
    tags: ClassVar[tuple[str, ...]] = ("written",)

    points: int = 0


@dataclass(frozen=True, eq=False)
class Exercise(Item):
    """It is answered in code, under `@answer(id)`, and judged by a check.

    The answer is one part of the engine. `coursekit.standalone` has the kinds that are not.
    """

    kind: ClassVar[str] = "exercise"
    tags: ClassVar[tuple[str, ...]] = ("answer",)
    in_engine: ClassVar[bool] = True

    target: str  # the reference, as module:name or module:Class.method
    cases: Callable[..., Iterable[Case]]  # from a random generator; the smallest first
    mistakes: Sequence[Mistake]
    alternatives: Sequence[Variant]  # right answers, written differently from the reference
    points: int = 1
    seconds: float = 5  # of processor time, for all cases together
    needs_compiler: bool = False
    needs_xp: bool = False  # NumPy's functions are out of bounds: it must run on any device
    _: KW_ONLY
    brief: str = ""  # the student's docstring, if the engine's own would give the answer away
    given: Sequence[str] = ()  # modules of the kit that the answer may use
    forbidden: Sequence[str] = ()  # "numpy.cumsum", a whole package, or an attribute as ".cumsum"
    has_mutants: bool = True  # should the audit expect every change to the reference to fail?
    variant: int | None = None  # of a personal problem

    @property
    def revision(self) -> str:
        """For an item that is no part of the course, a digest of what defines it."""
        return ""

    @property
    def marker(self) -> str:
        """The line that stands above the answer."""
        variant = "" if self.variant is None else f", variant={self.variant}"
        return f'@answer("{self.id}"{variant})'

    def for_variant(self, variant: object) -> "Exercise":
        """The exercise that a marker with this variant number, or with None, answers."""
        if variant is not None:
            raise CourseError(f"{self.id} has no variants: write {self.marker}")
        return self

    def make_cases(self, rng: np.random.Generator, answer: GetAnswer) -> Iterable[Case]:
        """The probes reach the answer through the engine, and so need not ask for it."""
        return self.cases(rng)

    @property
    def module(self) -> str:
        """The module that the reference stands in."""
        return self.target.partition(":")[0]

    @property
    def path(self) -> list[str]:
        """The names that lead from the module to the reference."""
        return self.target.partition(":")[2].split(".")

    @property
    def name(self) -> str:
        """The name of the function, class or method to write."""
        return self.path[-1]

    @property
    def is_method(self) -> bool:
        """Is the target one method of a class?"""
        return len(self.path) > 1

    def holder(self) -> Any:
        """The module or the class that the target stands in."""
        module = importlib.import_module(self.module)
        return getattr(module, self.path[0]) if self.is_method else module

    def engine_object(self) -> Any:
        """The target itself."""
        return vars(self.holder())[self.name]


@dataclass(frozen=True, eq=False)
class Chapter:
    """One notebook: a chapter, or a project."""

    folder: Path  # named chNN_slug, or pN_slug for a project
    title: str
    exercises: Sequence[Exercise]  # the parts of the engine
    borrows: Sequence[str] = ()  # ids of later exercises that the lesson runs, and introduces
    # A short computation on "cuda" that reaches every exercise. Each of their checks includes it.
    on_device: Callable[[], Mapping[str, Any]] | None = None
    standalone: Sequence[Exercise] = ()  # challenges, bug hunts, personal problems and stages
    uses_engine: bool = True  # if not, `start` loads no earlier answer

    @property
    def is_project(self) -> bool:
        """A project counts in a total only once it is started, or named."""
        return self.number.startswith("p")

    @property
    def is_exam(self) -> bool:
        """An exam is an instructor's own, and is sat alone."""
        return self.number.startswith("e")

    @cached_property
    def slug(self) -> str:
        """Its number and name, as in 04_broadcasting."""
        return self.folder.name.removeprefix("ch")

    @cached_property
    def number(self) -> str:
        """As in 04 or p1."""
        return self.slug.partition("_")[0]

    @property
    def checked(self) -> list[Exercise]:
        """The items that have a check."""
        return [*self.exercises, *self.standalone]

    @cached_property
    def items(self) -> list[Exercise | Question]:
        """All that can earn points. The questions are declared by their headings in the lesson."""
        lesson = (self.folder / "lesson.md").read_text(encoding="utf-8")
        return [*self.checked, *map(Question, re.findall(r"(?m)^### Question `(.+)`", lesson))]

    @cached_property
    def item_ids(self) -> list[str]:
        """The ids of `items`."""
        return [each.id for each in self.items]

    @property
    def notebook_name(self) -> str:
        """The file name under which it is handed out."""
        return f"{self.slug}.ipynb"
