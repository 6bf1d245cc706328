"""A made-up term on each platform, from four weekly downloads to the files that go back.

It has namesakes, late work, absentees, last week's notebook sent again, and groups on Moodle.
"""

import argparse
import csv
import io
import json
import random
import subprocess
import tempfile
import time
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cache
from pathlib import Path
from typing import Any

from benchmarks.release import LAST_RELEASE, extracted, seconds_to_grade
from coursekit import catalog
from coursekit.building.answer_cells import blank_cell, solved_cell, variant_cell

PLATFORMS = ("canvas", "moodle", "blackboard")
WEEKS = ("01", "02", "03", "04")
GROUP_WEEK = "03"  # on Moodle, it is handed in by teams of three
_ROOT = Path(__file__).parents[1]


@dataclass(frozen=True)
class Work:
    """What one student or team hands in for one week."""

    wrong: frozenset[int]
    days_late: int

    @property
    def points(self) -> float:
        """Of 6, at 10% a day."""
        return round((6 - len(self.wrong)) * (1 - self.days_late / 10), 2)


class MadeUpTerm:
    """With `whole`, notebooks have their lessons and figures, and no two answers are alike."""

    def __init__(self, folder: Path, platform: str, count: int, whole: bool) -> None:
        self.folder, self.platform, self.whole = folder, platform, whole
        self.students, self.notebooks = range(count), 0
        chance, days = random.Random(0), [0] * 8 + [1, 1 if platform == "canvas" else 3]
        self.work = {
            (student, week): Work(
                frozenset(n for n in range(6) if chance.random() < 0.2), chance.choice(days)
            )
            for student in self.students
            for week in WEEKS
            if chance.random() > 0.05
        }

    def grade(self, then: Callable[[Path], object] = lambda download: None) -> float:
        """Run `make grade` on each download, out of order. Return the seconds that it took."""
        self._write_term_files()
        seconds, term = 0.0, [f"TERM_DIR={self.folder / 'term'}"]
        for week in ("02", "01", "04", "03"):
            path = self.folder / f"week {week}.zip"
            with zipfile.ZipFile(path, "w") as archive:
                for name, text in self._download(week):
                    archive.writestr(name, text)
                    self.notebooks += 1
            began = time.perf_counter()
            command = ["make", "grade", f"SUBMISSIONS={path}", f"OUT={self.folder / 'out'}", *term]
            subprocess.run(command, cwd=_ROOT, check=True, stdout=subprocess.DEVNULL)
            seconds, term = seconds + time.perf_counter() - began, []
            then(path)
            path.unlink()
        return seconds

    def expected(self) -> dict[tuple[int, str], float]:
        """By student and week."""
        found = {
            (s, w): self.work.get((self._sender(s, w), w)) for s in self.students for w in WEEKS
        }
        return {key: work.points if work else 0 for key, work in found.items()}

    def uploaded(self) -> dict[tuple[int, str], float]:
        """The same, from the upload files."""
        found: dict[tuple[int, str], float] = {}
        for week in WEEKS:
            name, key, column = {
                "canvas": ("canvas.csv", "ID", f"HW_{week}"),
                "moodle": (f"moodle-{week}.csv", "Identifier", "Grade"),
                "blackboard": ("blackboard.csv", "Username", f"HW_{week} [Total Pts: 6] |{week}"),
            }[self.platform]
            text = (self.folder / "out" / "upload" / name).read_text(encoding="utf-8-sig")
            cells = {
                row[key].split(" ")[-1]: row[column] for row in csv.DictReader(io.StringIO(text))
            }
            found |= {(s, week): float(cells[self._id(s, week)] or "nan") for s in self.students}
        return found

    def _name(self, student: int) -> tuple[str, str]:
        """One in fifteen has a namesake."""
        number = student - 1 if student % 30 == 1 else student
        letters = "".join(chr(ord("a") + int(digit)) for digit in str(number))
        return "Zoë", f"O{letters}" if number % 2 else f"Van {letters.title()}"

    def _id(self, student: int, week: str) -> str:
        if self.platform == "moodle":  # another number in each assignment
            return str((int(week) - 1) * len(self.students) + student + 1)
        return (
            str(101 + student)
            if self.platform == "canvas"
            else f"z_user{student}"[student % 2 * 2 :]
        )

    def _sender(self, student: int, week: str) -> int:
        return student - student % 3 if (self.platform, week) == ("moodle", GROUP_WEEK) else student

    def _time(self, week: str, work: Work) -> datetime:
        return datetime(2026, 10, 1, 12) + timedelta(days=7 * int(week) - 7 + work.days_late)

    def _download(self, week: str) -> Iterator[tuple[str, str]]:
        last_week = f"{int(week) - 1:02}"
        for student in self.students:
            if self._sender(student, week) != student or not (
                work := self.work.get((student, week))
            ):
                continue
            is_alone = self.platform != "moodle" or GROUP_WEEK not in (week, last_week)
            again = student % 10 == 0 and is_alone and (student, last_week) in self.work
            for place, chapter in enumerate([week, last_week][: 1 + again]):
                name = f"{self._prefix(student, week, work, place)}hw{chapter}.ipynb"
                yield name, self._notebook(student, chapter)

    def _prefix(self, student: int, week: str, work: Work, place: int) -> str:
        (first, last), id = self._name(student), self._id(student, week)
        if self.platform == "canvas":
            name, file = (last + first).lower().replace(" ", ""), int(week) * 10**4 + 2 * student
            return f"{name}_{'LATE_' * bool(work.days_late)}{id}_{file + place}_"
        if self.platform == "blackboard":
            return f"HW_{week}_{id}_attempt_{self._time(week, work):%Y-%m-%d-%H-%M-%S}_"
        if week == GROUP_WEEK:  # a team's number is some participant's too
            return f"Team {student // 3}_{self._id(student // 3, week)}_assignsubmission_file/"
        return f"{first} {last}_{id}_assignsubmission_file/"

    def _notebook(self, student: int, week: str) -> str:
        cells, wrong = [], self.work[student, week].wrong
        answers = iter(enumerate(catalog.chapter(week).checked))
        for cell in _solved_cells(week):
            if "answer" in cell["metadata"].get("tags", []):
                place, exercise = next(answers)
                mistake = variant_cell(exercise, exercise.mistakes[0])
                source = mistake if place in wrong else solved_cell(exercise)
                source = source if exercise.in_engine else blank_cell(exercise)
                own = source.replace('")\n', f'")  # by {student}\n', 1) if self.whole else source
                cells.append(cell | {"source": own})
            elif self.whole:
                cells.append(cell)
        return json.dumps({"cells": cells, "nbformat": 4})

    def _write_term_files(self) -> None:
        rules = ["timezone = 'UTC'", "[late]", "percent_per_day = 10", "[deadlines]"]
        rules += [f"{week} = {self._time(week, Work(frozenset(), 0)).date()}" for week in WEEKS]
        rules += ["[columns]", *(f"{week} = 'HW_{week}'" for week in WEEKS)]
        (self.folder / "term").mkdir(parents=True)
        (self.folder / "term" / "course.toml").write_text("\n".join(rules), encoding="utf-8")
        if self.platform == "canvas":
            header = ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "Quiz (1)"]
            above = [[*[""] * 5, "Manual Posting"], ["    Points Possible", *[""] * 4, "5"]]
            rows = [
                [", ".join(self._name(s)[::-1]), self._id(s, ""), "", f"u{s}", "A", ""]
                for s in self.students
            ]
            self._write_table("roster.csv", [header, *above, *rows])
        elif self.platform == "blackboard":
            columns = [f"HW_{week} [Total Pts: 6] |{week}" for week in WEEKS]
            rows = [[self._name(s)[1], self._id(s, "")] for s in self.students]
            self._write_table("blackboard.csv", [["Last Name", "Username", *columns], *rows])
        else:
            for week in WEEKS:
                self._write_table(f"moodle-{week}.csv", self._worksheet(week))

    def _worksheet(self, week: str) -> Iterator[list[str]]:
        header = "Identifier,Full name,Email address,Group,Grade,Maximum Grade"
        yield [*header.split(","), "Last modified (submission)", "Last modified (grade)"]
        for student in self.students:
            work = self.work.get((self._sender(student, week), week))
            sent = f"{self._time(week, work):%A, %d %B %Y, %I:%M %p}" if work else "-"
            who = [" ".join(self._name(student)), f"u{student}@example.org"]
            team = f"Team {student // 3}" * (week == GROUP_WEEK)
            yield [f"Participant {self._id(student, week)}", *who, team, "", "6.00", sent, "-"]

    def _write_table(self, name: str, rows: Iterable[Sequence[str]]) -> None:
        with (self.folder / "term" / name).open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows(rows)


@cache
def _solved_cells(week: str) -> list[dict[str, Any]]:
    path = _ROOT / "solutions" / catalog.chapter(week).notebook_name
    return list(json.loads(path.read_bytes())["cells"])


def _timed(platform: str, folder: Path, release: Path | None) -> str:
    """The release takes each download straight after today's grader, so both meet the same load."""
    term, before = MadeUpTerm(folder, platform, 300, whole=True), []

    def by_release(download: Path) -> None:
        if release:
            before.append(seconds_to_grade(release, f"--out={folder / 'before'}", str(download)))

    seconds = term.grade(by_release)
    if term.uploaded() != term.expected():
        raise SystemExit(f"{platform}: the upload files are wrong")
    rate = f"{term.notebooks} notebooks in {seconds:.0f} s, {seconds / term.notebooks:.3f} s each"
    ratio = f", {seconds / sum(before):.2f} × the time of release {LAST_RELEASE}" if before else ""
    return f"{platform}: {rate}{ratio}."


def main() -> None:
    """Time each platform's term, and fail if a grade is wrong."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("platforms", nargs="*", default=PLATFORMS)
    with extracted(LAST_RELEASE, "minitorch", "coursekit") as release:
        for platform in parser.parse_args().platforms:
            with tempfile.TemporaryDirectory() as scratch:
                print(_timed(platform, Path(scratch), release))


if __name__ == "__main__":
    main()
