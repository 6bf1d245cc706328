"""Bringing the ledger's verdicts up to date: which answers are run, and which verdicts stand."""

from collections.abc import Collection, Iterable, Iterator

import msgspec

from coursekit import catalog
from coursekit.answers.program import Program
from coursekit.grading.attempts import Answer, Attempt, Judgement
from coursekit.grading.grader import Grader
from coursekit.grading.ledger import Ledger


class Updater:
    """An answer with no verdict is run. So is every answer, in a regrade.

    One that is in this run's batch is run again if the seed has changed or nbval is newly asked
    for, or if it timed out, or if it failed under another version of the course. A pass under
    another version stands.
    """

    def __init__(self, ledger: Ledger, grader: Grader, in_batch: Collection[str], regrade: bool):
        assert grader.class_seed is not None
        self._ledger, self._grader = ledger, grader
        self._in_batch, self._regrade = in_batch, regrade
        self._seed, self._nbval = grader.class_seed, grader.workers.options.nbval
        self._started: set[str] = set()
        self._waiting: dict[Program, list[Answer]] = {}
        self._passes = {j.digest: j for j in ledger.judgements.values() if self._is_a_pass(j)}

    def offer(self, attempt: Attempt) -> None:
        """Start on its answers if a worker is free. The ledger is left as it is until `update`."""
        if self._grader.has_room:
            new = (each for each in attempt.answers.values() if each.digest not in self._passes)
            self._grader.start_ahead(list(self._to_run(new)))

    def update(self, attempts: Iterable[Attempt]) -> int:
        """Return how many answers were run."""
        count = 0
        groups = (list(self._to_run(each.answers.values())) for each in attempts)
        for program, verdict in self._grader.grade(groups):
            count, version = count + 1, catalog.version_of(program.exercise_id)
            for answer in self._waiting.pop(program):
                self._ledger.add_judgement(
                    Judgement(answer.key, answer.digest, verdict, version, self._seed, self._nbval)
                )
        return count

    def _to_run(self, answers: Iterable[Answer]) -> Iterator[Program]:
        for answer in answers:
            if answer.key in self._started or not self._is_due(answer):
                continue
            self._started.add(answer.key)
            if not self._regrade and (earlier := self._passes.get(answer.digest)):
                # The same code has passed before, in other cells.
                self._ledger.add_judgement(msgspec.structs.replace(earlier, key=answer.key))
                continue
            program = answer.program
            self._waiting.setdefault(program, []).append(answer)
            if len(self._waiting[program]) == 1:
                yield program

    def _is_due(self, answer: Answer) -> bool:
        earlier = self._ledger.judgements.get(answer.key)
        if earlier is None or self._regrade:
            return True
        if answer.key not in self._in_batch or self._is_a_pass(earlier):
            return False
        today = catalog.version_of(earlier.verdict.exercise_id), self._seed, self._nbval
        is_outdated = (earlier.course_version, earlier.seed, earlier.nbval) != today
        return is_outdated or earlier.verdict.status == "timeout"

    def _is_a_pass(self, judgement: Judgement) -> bool:
        """On this run's seed, and as strictly judged."""
        is_as_strict = judgement.nbval or not self._nbval
        return judgement.verdict.passed and judgement.seed == self._seed and is_as_strict
