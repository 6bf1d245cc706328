"""roster.csv: who is in the class, and which sender is which of them."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from coursekit.grading.tables import Row, read_rows

_OTHER_NAMES = ["name", "full name", "id", "username", "email", "email address", "alias"]
_OTHER_NAMES += ["sis user id", "sis login id"]


class Roster:
    """Without the file, the class is whoever has sent something."""

    def __init__(self, path: Path) -> None:
        self.rows: dict[str, Row] = {}
        self._exact: dict[str, set[str]] = defaultdict(set)
        self._loose: dict[str, set[str]] = defaultdict(set)
        for row in read_rows(path, "student"):
            name = row["student"]
            if name.casefold() == "points possible":  # Canvas's own export serves as a roster
                continue
            if not name or name in self.rows:
                raise row.error(
                    f"{name} is listed twice: tell namesakes apart" if name else "no student"
                )
            self.rows[name] = row
            others = [
                each for column in _OTHER_NAMES for each in re.split(r"\s*\|\s*", row[column])
            ]
            self._index(name, others)
        self.is_given = bool(self.rows)
        self.students = list(self.rows)

    def admit(self, sender: str) -> str:
        """The student behind a sender's name. One who is not on the roster joins under it."""
        if found := self._match(sender, self.is_given):
            return found
        self.students.append(sender)
        self._exact[sender].add(sender)
        return sender

    def finish_admitting(self) -> None:
        """Let the instructor's tables name the newcomers loosely too."""
        for name in self.students[len(self.rows) :]:
            self._index(name, list(_parts(name)))

    def find(self, name: str) -> str | None:
        return self._match(name, True)

    def named_in(self, row: Row) -> str:
        if found := self.find(row["student"]):
            return found
        raise row.error(f"{row['student']!r} is no one student of the roster or the submissions")

    def _index(self, student: str, others: Iterable[str]) -> None:
        self._exact[student] = {student}
        for name in filter(None, [student, *others]):
            for key in _spellings(name):
                self._loose[key].add(student)

    def _match(self, name: str, loosely: bool) -> str | None:
        if name in self._exact:
            return next(iter(self._exact[name]))
        if not loosely:
            return None
        for key in (key for each in (name, *_parts(name)) for key in _spellings(each)):
            if len(found := self._loose.get(key, set())) == 1:
                (student,) = found
                return None if self._is_a_namesake(name, student) else student
        return None

    def _is_a_namesake(self, name: str, student: str) -> bool:
        """Does Canvas give the two different numbers?"""
        listed, number = self.canvas_id(student), name.rpartition("_")[2]
        return bool(listed) and "_" in name and number.isdigit() and number != listed

    def canvas_id(self, student: str) -> str:
        """Only in Canvas's own export is `id` known to be that."""
        row = self.rows.get(student)
        return row["id"] if row and "sis login id" in row.cells else ""


def _parts(name: str) -> Iterator[str]:
    """From doejane_123, the number and the name. In Jane Doe (123) the number is no one's id."""
    if match := re.fullmatch(r"(.+?)(?:_(\d+)| \(\d+\))", name):
        yield from filter(None, (match[2], match[1]))


def _spellings(name: str) -> list[str]:
    """Without case, accents or punctuation; and the same with its words in order."""
    plain = "".join(c for c in unicodedata.normalize("NFKD", name) if not unicodedata.combining(c))
    words = re.findall(r"[^\W_]+", plain.casefold())
    joined = "".join(words)
    return (
        [joined.lstrip("0") if joined.isdigit() else joined, "".join(sorted(words))]
        if words
        else []
    )
