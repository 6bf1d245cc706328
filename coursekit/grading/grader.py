"""Observing many senders' answers side by side, and judging them here."""

import hashlib
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from coursekit import catalog
from coursekit.checks.judging import judge_for
from coursekit.checks.probing import PUBLIC_SEED
from coursekit.checks.verdict import Verdict, missing
from coursekit.errors import CannotCheck
from coursekit.grading.intake import Sender
from coursekit.grading.results import ChapterResult, Mark, Result
from coursekit.grading.workers import Findings, Jobs, Pending, Workers
from coursekit.model import Chapter, Exercise
from coursekit.notebooks.folder import Folder
from coursekit.notebooks.program import Program


def seed_for(exercise: Exercise, class_seed: int | None) -> int:
    """A student's process learns its own exercise's seed, which does not give away the class's."""
    if class_seed is None:
        return PUBLIC_SEED
    return int.from_bytes(hashlib.sha256(f"{class_seed} {exercise.id}".encode()).digest()[:8])


@dataclass
class Grader:
    workers: Workers
    chapters: Sequence[Chapter]
    class_seed: int | None  # with none, the cases are the public ones
    answers_run: int = 0
    _timed_out: list[tuple[Result, Jobs]] = field(default_factory=list)

    def grade(self, work: Iterable[tuple[Sender, Folder, Result]]) -> Iterator[Result]:
        """Bring each result up to date with its folder, and yield it. They keep their order."""
        under_way: deque[tuple[Result, list[Pending]]] = deque()
        for sender, folder, result in work:
            all_jobs = [self._prepare(sender, folder, result, each) for each in self.chapters]
            under_way.append((result, [self.workers.start(jobs) for jobs in all_jobs if jobs]))
            if len(under_way) > 2 * self.workers.count:
                yield self._finish(*under_way.popleft())
        while under_way:
            yield self._finish(*under_way.popleft())

    def retry_alone(self) -> Iterator[Result]:
        """Run each answer that timed out once more, with nothing else running. Now it counts."""
        while self._timed_out:
            result, jobs = self._timed_out.pop(0)
            self._judge(result, self.workers.start(jobs).result(), is_last_try=True)
            yield result

    def _prepare(self, sender: Sender, folder: Folder, result: Result, chapter: Chapter) -> Jobs:
        """Enter all that is known without running anything, and return what has to be run."""
        notebook, earlier = folder.notebooks.get(chapter), result.chapters.get(chapter.number)
        if notebook is None and earlier and earlier.notebook:
            return {}  # it came in with another batch
        now = result.chapters[chapter.number] = ChapterResult({}, sender=sender)
        if notebook:
            now.notebook, now.sha256 = notebook.name, notebook.sha256
            now.submitted = notebook.submitted
            now.written, now.course_version = notebook.answers.written(), catalog.course_version()
        jobs = {}
        for exercise in chapter.exercises:
            program = folder.program(exercise)
            before = earlier.marks.get(exercise.id) if earlier else None
            if program is None:
                now.marks[exercise.id] = Mark(missing(exercise.id, folder.why_missing(exercise)))
            elif before and before.key == self._key(program):
                now.marks[exercise.id] = before
            else:
                now.marks[exercise.id] = Mark(missing(exercise.id, "not run yet"))
                jobs[program] = seed_for(exercise, self.class_seed)
        return jobs

    def _finish(self, result: Result, pending: list[Pending]) -> Result:
        for each in pending:
            findings = each.result()
            self.answers_run += len(findings)
            self._judge(result, findings, is_last_try=False)
        return result

    def _judge(self, result: Result, findings: Findings, is_last_try: bool) -> None:
        for program, (observations, nbval_failed) in findings.items():
            exercise, key = catalog.exercise(program.exercise_id), self._key(program)
            seed = seed_for(exercise, self.class_seed)
            try:
                verdict = judge_for(exercise, seed).verdict(observations)
            except CannotCheck as error:
                if self.class_seed is not None:
                    raise  # a class must not lose points to its grader's machine
                verdict = missing(exercise.id, str(error))
            if verdict.passed and nbval_failed:
                verdict = Verdict(exercise.id, "error", "its check cell fails under nbval")
            if verdict.status == "timeout" and not is_last_try:
                self._timed_out.append((result, {program: seed}))
                key = ""
            if seed != PUBLIC_SEED:
                hide = {
                    n: getattr(verdict, n).replace(str(seed), "…")
                    for n in ("evidence", "cause", "hint")
                }
                verdict = replace(verdict, **hide)
            result.chapters[exercise.chapter].marks[exercise.id] = Mark(
                verdict, program.source, key
            )

    def _key(self, program: Program) -> str:
        inputs = catalog.course_version(), self.class_seed, self.workers.road.nbval, program
        return hashlib.sha256(ascii(inputs).encode()).hexdigest()[:24]
