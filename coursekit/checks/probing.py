"""The half of a check that runs the answer. It observes, and judges nothing."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Any

import numpy as np

from coursekit import binding, catalog
from coursekit.answers.program import Program
from coursekit.checks import branches, breakpoints, data_files, limits
from coursekit.checks.failures import describe
from coursekit.checks.observations import Failure, Observations, Outcome, plain, unanswered
from coursekit.checks.on_device import device_case
from coursekit.checks.static_checks import static_checks
from coursekit.checks.watchdog import watchdog
from coursekit.model import Case, Exercise, Probe
from minitorch import set_grad_enabled
from minitorch.random import Generator, default_generator

PUBLIC_SEED = 0
# A seeded generator's state before NumPy's is made, on first use. Most cases never draw a number.
_SEEDED = {k: v for k, v in vars(Generator().manual_seed(PUBLIC_SEED)).items() if k != "numpy"}


def cases(exercise: Exercise, answer: Any, seed: int) -> list[Case]:
    """The cases that run the answer, and then the static checks."""
    return [*running_cases(exercise, seed), static_checks(exercise, answer)]


def running_cases(exercise: Exercise, seed: int, count: int | None = None) -> list[Case]:
    """An exercise's own cases, then the one on a device if any. Or only the first `count`."""
    answer_on_trial = partial(binding.current, exercise)
    with binding.only({}), undisturbed():
        own = list(islice(exercise.make_cases(np.random.default_rng(seed), answer_on_trial), count))
    if exercise.in_engine and (compute := catalog.chapter(exercise.chapter).on_device):
        own.append(device_case(compute))
    return own[:count]


@contextmanager
def undisturbed() -> Iterator[None]:
    """Record, and draw the same random numbers each time. Then put both back as they were."""
    before, default_generator.__dict__ = vars(default_generator), dict(_SEEDED)
    try:
        with set_grad_enabled(True):
            yield
    finally:
        default_generator.__dict__ = before


@contextmanager
def alone(exercise: Exercise, answer: Any) -> Iterator[None]:
    """An engine that is the reference but for this answer."""
    with binding.only({exercise: answer}), undisturbed():
        yield


def observe(exercise: Exercise, answer: Any, seed: int, count: int | None = None) -> Observations:
    """Run every case on the answer, or the first `count`, in this process."""
    return _observe(exercise, answer, running_cases(exercise, seed), count)


def trace(exercise: Exercise, answer: Any, seed: int) -> Observations:
    """As `observe`, with the branches that the answer takes. If it has none, nothing is run."""
    return _trace(exercise, answer, running_cases(exercise, seed), None)


def observe_program(
    exercise: Exercise,
    program: Program,
    seed: int,
    count: int | None = None,
    ready_made: list[Case] | None = None,
    traced: bool = False,
    until: Callable[[Observations], bool] | None = None,
) -> Observations:
    """Load a saved answer and observe it. Loading runs the student's code too.

    `ready_made` holds the `running_cases` of this seed, which no answer may have been tried on.
    Unless the run is traced, `until` is asked after each case whether to leave out the rest.
    """
    if program.is_unanswered:
        return unanswered()
    running = ready_made or running_cases(exercise, seed, count)  # before the student's code runs
    skipped: list[Failure] = []
    with data_files.hidden():
        try:
            answer = load(exercise, program, lambda e: skipped.append(describe(e, exercise)))
        except (Exception, SystemExit, limits.OverLimit) as error:
            observations = Observations(failure=describe(error, exercise))
        else:
            run = _trace if traced else partial(_observe, until=until)
            observations = run(exercise, answer, running, count)
    observations.skipped = next(iter(skipped), None)
    return observations


def load(
    exercise: Exercise,
    program: Program,
    on_skip: Callable[[BaseException], object] = lambda error: None,
) -> Any:
    """A saved answer, loaded in silence and within the check's limits."""
    with watchdog(exercise.seconds), _capturing(), undisturbed():
        answer = program.load(on_skip=on_skip)
        with binding.only({exercise: answer}):  # refuses an answer of the wrong kind
            return answer


def _observe(
    exercise: Exercise,
    answer: Any,
    running: list[Case],
    count: int | None,
    until: Callable[[Observations], bool] | None = None,
) -> Observations:
    observations = Observations()
    with alone(exercise, answer), warnings.catch_warnings(action="ignore"):
        try:
            with watchdog(exercise.seconds), limits.standard_recursion_limit():
                for case in [*running, static_checks(exercise, answer)][:count]:
                    observations.outcomes.append(Outcome())
                    _run(case, exercise, observations.outcomes[-1])
                    if until and until(observations):
                        break
        except limits.OverLimit as error:
            observations.outcomes[-1].failure = describe(error, exercise)
    return observations


def _trace(exercise: Exercise, answer: Any, running: list[Case], count: int | None) -> Observations:
    """The static checks are left out, since they run none of the answer."""
    taken: list[dict[str, list[int]]] = []

    def probe(case: Case) -> Probe:
        taken.append({})
        try:
            for observed in case.probe():
                if not observed.is_context:
                    taken[-1].setdefault(observed.label, []).extend(recorder.flush())
                yield observed
        finally:
            taken[-1][""] = recorder.flush()

    with branches.recording(answer) as recorder:
        if not recorder.branches:
            return Observations()
        noting = [replace(case, probe=partial(probe, case)) for case in running[:count]]
        observations = _observe(exercise, answer, noting, len(noting))
    return replace(observations, branches=recorder.branches, taken=taken)


def _run(case: Case, exercise: Exercise, outcome: Outcome) -> None:
    with _capturing() as printed, undisturbed():
        try:
            for observed in case.probe():
                outcome.values[observed.label] = plain(observed.value)
        except MemoryError as error:
            raise limits.OutOfMemory().with_traceback(error.__traceback__) from None
        except (Exception, SystemExit) as error:
            outcome.failure = describe(error, exercise)
        finally:
            outcome.printed = printed.text()


@contextmanager
def _capturing() -> Iterator[limits.Printed]:
    printed: Any = limits.Printed()
    with redirect_stdout(printed), redirect_stderr(printed), breakpoints.intercepted():
        yield printed
