"""The files that carry grades back to Canvas, Moodle and Blackboard."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from coursekit import catalog
from coursekit.errors import CourseError
from coursekit.grading.intake import Sender
from coursekit.grading.roster import Roster
from coursekit.grading.rules import Rules
from coursekit.grading.tables import (
    Cell,
    Sheet,
    as_number,
    column_name,
    read_sheet,
    show_number,
    to_csv,
)
from coursekit.model import Chapter


class Totals(NamedTuple):
    points: dict[str, float]  # by chapter
    senders: dict[str, Sender]


@dataclass
class Worksheet:
    """A sheet that the instructor downloaded, to be given back with the grades filled in."""

    path: Path
    sheet: Sheet
    rules: Rules

    def submitted(self, sender: Sender, number: str) -> str:
        return ""

    def fill(self, totals: Mapping[str, Totals], roster: Roster, notes: list[str]) -> bytes:
        raise NotImplementedError

    def column(self, name: str) -> int | None:
        names = [column_name(each) for each in self.sheet.header]
        return names.index(column_name(name)) if column_name(name) in names else None

    def _as_downloaded(self, rows: Sequence[Sequence[Cell]]) -> bytes:
        text = to_csv([self.sheet.header, *rows], self.sheet.delimiter)
        return text.encode(self.sheet.encoding, errors="replace")

    def _scaled(self, points: float, numbers: Sequence[str], maximum: str) -> str:
        """Out of the platform's own maximum, and with its own decimal mark."""
        possible = sum(self.rules.possible(catalog.chapter(each)) for each in numbers)
        top = as_number(maximum)
        text = show_number(points * top / possible if top and possible else points)
        return text.replace(".", ",") if "," in maximum else text


class MoodleWorksheet(Worksheet):
    """One assignment's. Its file name says which chapters that covers, as in moodle-03-04.csv."""

    @cached_property
    def numbers(self) -> list[str]:
        return [catalog.chapter(each).number for each in re.findall(r"\d+", self.path.stem)]

    @cached_property
    def _by_participant(self) -> dict[str, list[str]]:
        return {re.sub(r"\D", "", row[0]): row for row in self.sheet.lines.values()}

    def submitted(self, sender: Sender, number: str) -> str:
        if sender.platform != "moodle" or number not in self.numbers:
            return ""
        row = self._by_participant.get(sender.id)
        column = self.column(self.rules.moodle["submitted"])
        return row[column].strip("-") if row and column else ""

    def fill(self, totals: Mapping[str, Totals], roster: Roster, notes: list[str]) -> bytes:
        column, rows = self.column(self.rules.moodle["grade"]) or 0, []
        senders = ((name, own.senders.get(n)) for name, own in totals.items() for n in self.numbers)
        students = {each.id: name for name, each in senders if each and each.platform == "moodle"}
        for participant, original in self._by_participant.items():
            row = list(original)
            by_name = (roster.find(each) for each in row[1:3] if roster.is_given)
            student = students.get(participant) or next(filter(None, by_name), None)
            if student and all(each in totals[student].points for each in self.numbers):
                points = sum(totals[student].points[each] for each in self.numbers)
                row[column] = self._scaled(points, self.numbers, [*row, ""][column + 1])
            else:
                notes.append(f"{self.path.name}: no grade was entered for {row[0]}, {row[1]}.")
            rows.append(row)
        return self._as_downloaded(rows)


class BlackboardSheet(Worksheet):
    def fill(self, totals: Mapping[str, Totals], roster: Roster, notes: list[str]) -> bytes:
        rows = [list(row) for row in self.sheet.lines.values()]
        students = [roster.find(row[self.column("username") or 0]) for row in rows]
        for number in next(iter(totals.values())).points:
            title = title_of(catalog.chapter(number), self.rules)
            titles = [column_name(re.sub(r"\s*[\[|].*", "", each)) for each in self.sheet.header]
            if column_name(title) not in titles:
                notes.append(f"{self.path.name} has no column {title!r}: name it under [columns].")
                continue
            column = titles.index(column_name(title))
            maximum = re.search(r"\[[^\d\]]*([\d.,]+)", self.sheet.header[column])
            for row, student in zip(rows, students, strict=True):
                if student:
                    points = totals[student].points[number]
                    row[column] = self._scaled(points, [number], maximum[1] if maximum else "")
        if absent := students.count(None):
            notes.append(f"{self.path.name}: {absent} rows match no student, and are unchanged.")
        return self._as_downloaded(rows)


def find_worksheets(folder: Path, rules: Rules) -> list[Worksheet]:
    found: list[Worksheet] = []
    for path in sorted(folder.glob("moodle*.csv")):
        try:
            worksheet = MoodleWorksheet(path, read_sheet(path, rules.moodle["grade"]), rules)
        except CourseError as error:
            raise CourseError(f"{error}. In another language, name it under [moodle].") from None
        if not worksheet.numbers:
            raise CourseError(f"put the chapters into the name of {path}, as in moodle-04.csv")
        found.append(worksheet)
    for path in (folder / "blackboard.csv", folder / "blackboard.xls"):
        found += (
            [BlackboardSheet(path, read_sheet(path, "Username"), rules)] if path.exists() else []
        )
    return found


def title_of(chapter: Chapter, rules: Rules) -> str:
    return rules.columns.get(chapter.number, chapter.slug)


def canvas_rows(
    totals: Mapping[str, Totals], chapters: Sequence[Chapter], roster: Roster, rules: Rules
) -> Iterator[list[Cell]]:
    """Nothing, unless some student's number on Canvas is known."""
    columns = ["SIS User ID", "SIS Login ID", "Section"]
    rows: list[list[Cell]] = []
    for student, own in totals.items():
        listed = roster.rows[student].cells if student in roster.rows else {}
        ids = [each.id for each in own.senders.values() if each.platform == "canvas"]
        ids = [] if student.startswith("anon_") else ids  # those are no user's numbers
        if id := ids[0] if ids else roster.canvas_id(student):
            known = [listed.get(column_name(each), "") for each in columns]
            rows.append([student, id, *known, *own.points.values()])
    if rows:
        yield ["Student", "ID", *columns, *(title_of(each, rules) for each in chapters)]
        yield ["Points Possible", "", "", "", "", *map(rules.possible, chapters)]
        yield from rows
