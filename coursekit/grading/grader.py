"""Observing many answers side by side, and judging them here."""

import hashlib
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache

from coursekit import catalog
from coursekit.answers.folder import Folder
from coursekit.answers.loader import program_in
from coursekit.answers.program import Program
from coursekit.building.answer_cells import variant_cell
from coursekit.checks.judging import blank, judge_for
from coursekit.checks.observations import Observations
from coursekit.checks.probing import PUBLIC_SEED, observe_program
from coursekit.checks.verdict import Verdict, missing
from coursekit.errors import CannotCheck
from coursekit.grading.workers import Pending, Workers
from coursekit.model import SLOW_SECONDS, Chapter, Exercise

_MAX_DRAWS = 5
_QUEUED = 16  # groups: enough to keep the workers busy while a new kind of failure is diagnosed
_MAX_AHEAD = 128  # groups whose observations wait in memory to be judged


def seed_for(exercise: Exercise, class_seed: int | None) -> int:
    """A student's process can learn the seeds of the run's exercises, but not the class's seed.

    Random values can make a case so ill-conditioned that right answers differ by their rounding.
    A seed on which one of the known right answers fails is therefore passed over.
    """
    if class_seed is None:
        return PUBLIC_SEED
    texts = (f"{class_seed} {exercise.id}{' again' * n}" for n in range(_MAX_DRAWS))
    seeds = [int.from_bytes(hashlib.sha256(text.encode()).digest()[:8]) for text in texts]
    return next((seed for seed in seeds if _is_fair(exercise, seed)), seeds[0])


@cache
def _is_fair(exercise: Exercise, seed: int) -> bool:
    """A check that trains is too slow to try, and a personal problem has no one answer."""
    if exercise.seconds > SLOW_SECONDS or exercise.variant is not None:
        return True
    judge = judge_for(exercise, seed)
    programs = (program_in(variant_cell(exercise, v), exercise) for v in exercise.alternatives)
    return all(judge.accepts(observe_program(exercise, each, seed)) for each in programs)


@dataclass
class Grader:
    """From programs to verdicts. It knows nothing of students or points."""

    workers: Workers
    class_seed: int | None  # with none, the cases are the public ones
    _under_way: deque[Pending] = field(default_factory=deque, init=False)

    @property
    def has_room(self) -> bool:
        """Might a worker soon be idle, unless it is given a group ahead of time?"""
        running = sum(not each.done() for each in self._under_way)
        return running <= self.workers.count and len(self._under_way) < _MAX_AHEAD

    def start_ahead(self, group: Sequence[Program]) -> None:
        """Have a group observed now. The next `grade` gives its verdicts too."""
        if group:
            self._under_way.append(self._start(group))

    def grade(self, groups: Iterable[Sequence[Program]]) -> Iterator[tuple[Program, Verdict]]:
        """A group goes to one worker. A failure that tracing may locate is run again, last."""
        options = replace(self.workers.options, nbval=False, traced=True)
        tracers, tracing = replace(self.workers, options=options), []
        for program, verdict in self._first_verdicts(groups):
            if verdict.is_worth_tracing:
                seed = seed_for(catalog.exercise(program.exercise_id), self.class_seed)
                tracing.append((program, verdict, seed))
            else:
                yield program, verdict
        started = deque(tracers.start({program: seed}) for program, _, seed in tracing)
        for program, verdict, seed in tracing:
            traced, _ = started.popleft().result()[program]
            verdict = judge_for(program.exercise, seed).located(verdict, traced)
            yield program, verdict if seed == PUBLIC_SEED else _without_seed(verdict, seed)

    def _first_verdicts(
        self, groups: Iterable[Sequence[Program]]
    ) -> Iterator[tuple[Program, Verdict]]:
        """A time-out counts only if it recurs with nothing else running."""
        timed_out = []
        for program, verdict in self._side_by_side(groups):
            if verdict.status == "timeout":
                timed_out.append(program)
            else:
                yield program, verdict
        for program in timed_out:
            yield from self._judge(self._start([program]))

    def grade_folder(self, folder: Folder, chapters: Sequence[Chapter]) -> dict[str, Verdict]:
        """A verdict for each exercise of these chapters, by id."""
        groups = ([p for e in each.checked if (p := folder.program(e))] for each in chapters)
        found = {program.exercise_id: verdict for program, verdict in self.grade(groups)}
        return {
            each.id: found.get(each.id) or missing(each.id, folder.why_missing(each))
            for chapter in chapters
            for each in chapter.checked
        }

    def _side_by_side(
        self, groups: Iterable[Sequence[Program]]
    ) -> Iterator[tuple[Program, Verdict]]:
        under_way = self._under_way
        for group in filter(None, groups):
            under_way.append(self._start(group))
            if len(under_way) > max(2 * self.workers.count, _QUEUED):
                yield from self._judge(under_way.popleft())
        while under_way:
            yield from self._judge(under_way.popleft())

    def _start(self, programs: Sequence[Program]) -> Pending:
        seeds = {p: seed_for(catalog.exercise(p.exercise_id), self.class_seed) for p in programs}
        return self.workers.start(seeds)

    def _judge(self, pending: Pending) -> Iterator[tuple[Program, Verdict]]:
        for program, (observations, nbval_failed) in pending.result().items():
            exercise = program.exercise
            seed = seed_for(catalog.exercise(exercise.id), self.class_seed)
            try:
                verdict = _verdict(program, observations, seed)
            except CannotCheck as error:
                if self.class_seed is not None:
                    raise  # a class must not lose points to its grader's machine
                verdict = missing(exercise.id, str(error))
            if verdict.passed and nbval_failed:
                verdict = Verdict(exercise.id, "error", "its check cell fails under nbval")
            yield program, verdict if seed == PUBLIC_SEED else _without_seed(verdict, seed)


def _verdict(program: Program, observations: Observations, seed: int) -> Verdict:
    if program.is_unanswered:
        return blank(program.exercise)
    return judge_for(program.exercise, seed).verdict(observations)


def _without_seed(verdict: Verdict, seed: int) -> Verdict:
    fields = ("evidence", "cause", "hint", "context", "printed", "branch")
    return replace(verdict, **{n: getattr(verdict, n).replace(str(seed), "…") for n in fields})
