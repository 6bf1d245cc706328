"""The calls that a student makes in a notebook: start, @answer, check and needs."""

import inspect
import linecache
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar, cast

from threadpoolctl import threadpool_limits

from coursekit import binding, catalog
from coursekit.checks import probing
from coursekit.checks.judging import judge_for
from coursekit.checks.probing import PUBLIC_SEED
from coursekit.checks.verdict import Verdict
from coursekit.errors import CannotCheck
from coursekit.model import Exercise
from coursekit.pages import Panel, render
from coursekit.student.engine_map import engine_map
from coursekit.student.kernel import CheckFailed, let_cells_wait
from coursekit.student.saved import SavedWork

T = TypeVar("T")


@dataclass
class LiveAnswer:
    """An answer that was run in this process."""

    definition: Any
    cell_source: str
    verdict: Verdict | None = None  # of its latest check


@dataclass
class Session:
    folder: Path | None = None  # where the notebooks are; fixed, whatever %cd does later
    seed: int = PUBLIC_SEED
    answers: dict[Exercise, LiveAnswer] = field(default_factory=dict)


session = Session()


def start(chapter: str) -> None:
    """Assemble the engine for a chapter, from the answers saved in the notebooks beside it.

    An earlier answer that is missing or fails its check is replaced by the reference, alone, and
    the map says so. This chapter's own exercises never are.
    """
    current = catalog.chapter(chapter)
    session.folder = session.folder or Path.cwd()
    saved = SavedWork(session.folder)
    earlier = [each for each in catalog.exercises().values() if each.chapter < current.number]
    verdicts = saved.assemble(earlier)
    for exercise in current.exercises:
        if exercise not in session.answers:  # running this cell again forgets nothing
            binding.bind(exercise, binding.placeholder(exercise))
    let_cells_wait()
    # The lessons' matrices are small. Threads gain nothing on them, and on a busy machine they
    # wait for one another, which has made a product fifty times slower.
    threadpool_limits(1, "blas")
    engine_map(current, verdicts, saved.folder.notes).show()


def answer(id: str) -> Callable[[T], T]:
    """Mark a definition as the answer to an exercise, and put it into the live engine."""
    exercise = catalog.exercise(id)

    def put_into_engine(definition: T) -> T:
        binding.bind(exercise, definition)
        cell_source = "".join(linecache.getlines(inspect.stack(0)[1].filename))
        session.answers[exercise] = LiveAnswer(definition, cell_source)
        # The name now means the engine's object. So when one answer calls another, a check can
        # put the reference behind that name, and no mistake is counted twice.
        return definition if exercise.is_method else cast(T, exercise.engine_object())

    return put_into_engine


def check(id: str, *, debug: bool = False) -> None:
    """Try the answer that was last run, and raise if it is wrong.

    With `debug=True`, the smallest failing case is run once more with nothing in the way: prints
    appear, breakpoints stop, and an error keeps its whole traceback for `%debug`.
    """
    __tracebackhide__ = True
    exercise = catalog.exercise(id)
    verdict = _examine(exercise)
    if debug and verdict.case:
        definition = session.answers[exercise].definition
        cases = probing.cases(exercise, definition, session.seed)
        with probing.alone(exercise, definition):
            list(next(case for case in cases if case.description == verdict.case).probe())
    if not verdict.passed:
        raise CheckFailed(verdict)
    Panel(verdict.headline, render("passed.html", verdict=verdict)).show()


def needs(*ids: str) -> None:
    """Go on with this cell only if these exercises pass. Otherwise say which it waits for."""
    waiting = []
    for exercise in map(catalog.exercise, ids):
        live = session.answers.get(exercise)
        if not ((live and live.verdict) or _examine(exercise)).passed:
            waiting.append(exercise.id)
    if waiting:
        raise binding.Waiting(f"This cell waits for {', '.join(waiting)} to pass.")


def _examine(exercise: Exercise) -> Verdict:
    live = session.answers.get(exercise)
    if live is None:
        hint = f'Run the cell with @answer("{exercise.id}") first, then this check.'
        return Verdict(exercise.id, "missing", "no answer has been run", hint=hint)
    try:
        judge = judge_for(exercise, session.seed)
    except CannotCheck as error:
        return Verdict(exercise.id, "missing", "it cannot be checked here", hint=str(error))
    live.verdict = judge.verdict(probing.observe(exercise, live.definition, session.seed))
    return live.verdict
