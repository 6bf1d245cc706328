"""Where answers are run: on this machine's cores, or on a Dask cluster. The job is the same."""

import os
import sys
import threading
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Protocol

from coursekit import catalog
from coursekit.answers.program import Program
from coursekit.authoring.sheets import load_sheet, pack_all, pack_for_answers
from coursekit.checks.observations import Observations
from coursekit.errors import CourseError
from coursekit.model import Exercise
from coursekit.sandbox.client import Job, Sandbox
from coursekit.sandbox.confinement import Confinement, can_confine

Jobs = Mapping[Program, int]  # each program, with its seed
Findings = dict[Program, tuple[Observations, bool]]  # what was observed; did nbval fail it?
_own = threading.local()
_all_sandboxes: list[Sandbox] = []


@dataclass(frozen=True)
class Options:
    """How answers are run."""

    nbval: bool = False
    confinement: Confinement | None = None  # used wherever bubblewrap works
    traced: bool = False  # the branches that an answer takes are noted too


class Pending(Protocol):
    """Jobs that have been started."""

    def done(self) -> bool:
        """Have they finished?"""

    def result(self) -> Findings:
        """Wait for them to finish."""


@dataclass(frozen=True)
class Workers:
    """A pool that runs answers."""

    executor: Any
    count: int
    options: Options
    can_confine: bool

    def start(self, jobs: Jobs) -> Pending:
        """Give these jobs to one worker. All that parses code or uses the engine is done here."""
        listed = [Job.of(program, seed) for program, seed in jobs.items()]
        seeds: dict[Exercise, int | None] = {
            each.program.exercise: each.seed for each in listed if not each.is_unanswered
        }
        own = pack_for_answers(seeds) if self.options.nbval else ""
        return self.executor.submit(examine, listed, self.options, own)  # type: ignore[no-any-return]


def examine(jobs: list[Job], options: Options, own: str) -> Findings:
    """Every answer goes through the sandbox. With `nbval` it must then satisfy nbval as well.

    One that ran into a limit or crashed has failed already, and is kept out of the kernel, where
    it would take the other exercises down with it. `own` is for `run_under_nbval`.
    """
    confinement = options.confinement if options.confinement and can_confine() else None
    sandboxes = vars(_own).setdefault("sandboxes", {})
    if confinement not in sandboxes:
        sandboxes[confinement] = Sandbox(confinement=confinement)
        _all_sandboxes.append(sandboxes[confinement])
    observed = {job.program: sandboxes[confinement].run(job, options.traced) for job in jobs}
    passes = {}
    if options.nbval:
        from coursekit.grading.nbval_runner import run_under_nbval  # only this needs Jupyter

        runnable = [j for j in jobs if not (observed[j.program].is_fatal or j.is_unanswered)]
        passes = run_under_nbval({job.program: job.seed for job in runnable}, confinement, own)
    return {each: (observed[each], not passes.get(each, True)) for each in observed}


@contextmanager
def on_this_machine(options: Options) -> Iterator[Workers]:
    """Threads only wait for child processes. Judging uses the engine, so the caller does that."""
    count = (
        len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    )
    pool, interval = ThreadPoolExecutor(count), sys.getswitchinterval()
    # Between two answers a thread needs the GIL a dozen times, and its core idles while it waits.
    sys.setswitchinterval(interval / 25)
    try:
        yield Workers(pool, count, options, options.confinement is not None and can_confine())
    finally:
        sys.setswitchinterval(interval)
        pool.shutdown(cancel_futures=True)
        _close_sandboxes()


@contextmanager
def on_dask(address: str, options: Options) -> Iterator[Workers]:
    """The workers of a Dask cluster, each of which must have this version of the course."""
    try:
        from distributed import Client
    except ImportError:
        raise CourseError('--scheduler needs Dask: pip install -e ".[dask]"') from None
    try:
        client: Any = Client(address, timeout=10)
    except (OSError, ValueError) as error:
        raise CourseError(f"no Dask scheduler answers at {address}: {error}") from None
    with client:
        try:
            states = client.run(_state)
        except ImportError:
            states = {"each worker": ("", False)}
        if not states:
            raise CourseError(f"the scheduler at {address} has no workers")
        if others := [
            name for name, state in states.items() if state[0] != catalog.course_version()
        ]:
            raise CourseError(f"install this same version of the course on {', '.join(others)}")
        client.run(load_sheet, pack_all())
        try:
            count, is_confined = sum(client.nthreads().values()), all(s[1] for s in states.values())
            yield Workers(client.get_executor(pure=False), count, options, is_confined)
        finally:
            client.run(_close_sandboxes)


def _state() -> tuple[str, bool]:
    return catalog.course_version(), can_confine()


def _close_sandboxes() -> None:
    for sandbox in _all_sandboxes:
        sandbox.close()
