"""The instructor's files, and the points that they make of a student's verdicts."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import NamedTuple

from coursekit import catalog
from coursekit.checks.verdict import missing
from coursekit.errors import CourseError
from coursekit.grading.dates import parse_moment
from coursekit.grading.intake import LATE
from coursekit.grading.platforms import Worksheet, find_worksheets
from coursekit.grading.results import ChapterResult, Mark, Result
from coursekit.grading.roster import Roster
from coursekit.grading.rules import Rules, require_item
from coursekit.grading.tables import Row, as_number, read_rows, show_number
from coursekit.model import Chapter


class Adjustment(NamedTuple):
    item: str  # an exercise, a question, or "late"
    change: float
    reason: str


@dataclass
class ChapterGrade:
    chapter: Chapter
    result: ChapterResult
    earned: dict[str, float]  # by exercise, from the checks alone
    possible: float
    adjustments: list[Adjustment] = field(default_factory=list)
    submitted: str = ""

    @property
    def raw(self) -> float:
        return sum(self.earned.values())

    @property
    def points(self) -> float:
        return round(self.raw + sum(each.change for each in self.adjustments), 2)


@dataclass
class Grade:
    student: str
    chapters: list[ChapterGrade]
    notes: list[str]  # about their files
    for_instructor: list[str]

    @property
    def points(self) -> float:
        return sum(each.points for each in self.chapters)


class Term:
    """All is read, and every name in it matched, before any answer is run."""

    def __init__(self, folder: Path, rules: Rules, senders: Iterable[str]) -> None:
        self.folder, self.rules, self.roster = folder, rules, Roster(folder / "roster.csv")
        self.senders: dict[str, list[str]] = {student: [] for student in self.roster.students}
        for sender in sorted(set(senders)):
            self.senders.setdefault(self.roster.admit(sender), []).append(sender)
        self.roster.finish_admitting()
        self.extensions = self._moments("extensions.csv", "deadline")
        self.submitted = self._moments("submitted.csv", "submitted")
        self.overrides = self._overrides()
        self.worksheets: list[Worksheet] = find_worksheets(folder, rules)

    def grade(self, student: str, results: Sequence[Result], chapters: Sequence[Chapter]) -> Grade:
        notes = [note for result in results for notes in result.notes.values() for note in notes]
        grade = Grade(student, [], list(dict.fromkeys(notes)), [])
        if self.roster.is_given and student not in self.roster.rows:
            grade.for_instructor.append("Graded, but matches no one student on the roster.")
        for chapter in chapters:
            result = _result_for(chapter, results, grade)
            earned = {
                id: self.rules.worth(id) * mark.verdict.passed for id, mark in result.marks.items()
            }
            own = ChapterGrade(chapter, result, earned, self.rules.possible(chapter))
            for id in chapter.item_ids:
                if override := self.overrides.get((student, id)):
                    points, reason = override
                    own.adjustments.append(Adjustment(id, points - earned.get(id, 0), reason))
            self._charge_for_lateness(grade, own)
            grade.chapters.append(own)
        return grade

    def _charge_for_lateness(self, grade: Grade, own: ChapterGrade) -> None:
        key, number = (grade.student, own.chapter.number), own.chapter.number
        deadline = self.extensions.get(key) or self.rules.deadlines.get(number)
        stated = self.submitted.get(key)
        times = (sheet.submitted(own.result.sender, number) for sheet in self.worksheets)
        own.submitted = (
            stated.isoformat() if stated else own.result.submitted or next(filter(None, times), "")
        )
        if not own.result.notebook or not (deadline or own.submitted == LATE):
            return
        if own.submitted == LATE:
            days = int(key not in self.extensions)
            counted = "It counts as one day" if days else "With an extension, it counts as on time"
            grade.for_instructor.append(
                f"Canvas marks chapter {number} late, with no time. {counted}, unless "
                "submitted.csv gives the time."
            )
        else:
            assert deadline
            try:
                moment = parse_moment(own.submitted, self.rules.zone) if own.submitted else deadline
            except ValueError as error:
                grade.for_instructor.append(f"Chapter {number} counts as on time: {error}")
                return
            over = moment.astimezone(UTC) - deadline.astimezone(UTC)
            is_late = over > timedelta(minutes=self.rules.late["grace_minutes"])
            days = math.ceil(over / timedelta(days=1)) if is_late else 0
        if days:
            share = self.rules.share_lost(days)
            reason = f"{days} day{'s' * (days > 1)} late: {show_number(100 * share)}% off"
            own.adjustments.append(Adjustment("late", -round(share * own.points, 2), reason))

    def _moments(self, name: str, column: str) -> dict[tuple[str, str], datetime]:
        found: dict[tuple[str, str], datetime] = {}
        for row in read_rows(self.folder / name, "student", "chapter", column):
            student = self.roster.named_in(row)
            with _blaming(row):
                key = (
                    student,
                    catalog.chapter(re.sub(r"[.,]0+$", "", row["chapter"].lower())).number,
                )
                moment = parse_moment(row[column], self.rules.zone)
                if found.setdefault(key, moment) != moment:
                    raise ValueError(f"{student} has another line for chapter {key[1]} already")
        return found

    def _overrides(self) -> dict[tuple[str, str], tuple[float, str]]:
        found: dict[tuple[str, str], tuple[float, str]] = {}
        for row in read_rows(self.folder / "overrides.csv", "student", "exercise", "points"):
            if not row["points"]:  # not marked yet
                continue
            student = self.roster.named_in(row)
            with _blaming(row):
                id, points = require_item(row["exercise"]), as_number(row["points"])
                if points is None or points > self.rules.worth(id):
                    raise ValueError(
                        f"{id} takes from 0 to {show_number(self.rules.worth(id))} points, not "
                        f"{row['points']!r}. Its worth is set under [points] in course.toml."
                    )
                if found.setdefault((student, id), (points, row["reason"]))[0] != points:
                    raise ValueError(f"{student} has another line for {id} already")
        return found


@contextmanager
def _blaming(row: Row) -> Iterator[None]:
    try:
        yield
    except (ValueError, CourseError) as error:
        raise row.error(str(error)) from None


def _result_for(chapter: Chapter, results: Sequence[Result], grade: Grade) -> ChapterResult:
    """A student may have sent work under several names."""
    found = [each.chapters[chapter.number] for each in results if chapter.number in each.chapters]
    best = max(
        found, key=lambda each: (bool(each.notebook), each.passed), default=ChapterResult({})
    )
    if len(names := [each.sender.name for each in found if each.notebook]) > 1:
        grade.for_instructor.append(
            f"Chapter {chapter.number} came in as {' and as '.join(names)}. The one that passes "
            f"most, from {best.sender.name}, counts."
        )
    reason = "not graded yet" if best.marks else "nothing was handed in"
    best.marks = {
        e.id: best.marks.get(e.id) or Mark(missing(e.id, reason)) for e in chapter.exercises
    }
    return best
