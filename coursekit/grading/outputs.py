"""All that a run writes for people: the tables, a page for each student, and the report."""

import csv
import hashlib
import io
import itertools
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import quote

from coursekit.files import write_atomically
from coursekit.grading.platforms import Totals, canvas_rows
from coursekit.grading.tables import Cell, inert, show_number, to_csv
from coursekit.grading.term import Grade, Term
from coursekit.model import Chapter
from coursekit.pages import render

_HEADERS = {
    "scores": "student,chapter,exercise,points,possible,status,detail",
    "adjustments": "student,chapter,item,change,reason",
    "files": "student,chapter,sent_as,file,sha256,submitted,course_version",
}


class Outputs:
    """Takes the students one at a time, and keeps only what the class's tables need."""

    def __init__(
        self, out: Path, term: Term, chapters: Sequence[Chapter], notes: list[str]
    ) -> None:
        self.out, self.term, self.chapters, self.attention = out, term, chapters, list(notes)
        by_chapter = ["student", *(chapter.slug for chapter in chapters), "total"]
        self.tables: dict[str, list[Sequence[Cell]]] = {
            n: [h.split(",")] for n, h in _HEADERS.items()
        }
        self.tables |= {"gradebook": [by_chapter], "gradebook_raw": [by_chapter]}
        self.totals: dict[str, Totals] = {}
        self.pages: dict[str, str] = {}
        self.moved: list[Sequence[Cell]] = []
        self.possible = sum(map(term.rules.possible, chapters))
        self._taken: set[str] = set()
        self._statuses: Counter[tuple[str, str]] = Counter()
        self._mistakes: Counter[tuple[str, str]] = Counter()
        self._untimed: Counter[str] = Counter()
        self._written: dict[str, dict[str, str]] = defaultdict(dict)

    def add(self, grade: Grade) -> None:
        student, rules = grade.student, self.term.rules
        for own in grade.chapters:
            number, result = own.chapter.number, own.result
            for id, mark in result.marks.items():
                verdict, worth = mark.verdict, rules.worth(id)
                row = student, number, id, own.earned[id], worth, verdict.status, verdict.detail
                self.tables["scores"].append(row)
                self._statuses[id, verdict.status] += 1
                self._mistakes.update([(id, verdict.mistake)] if verdict.mistake else [])
            self.tables["adjustments"] += [(student, number, *each) for each in own.adjustments]
            if result.notebook:
                file = result.sender.name, result.notebook, result.sha256, own.submitted
                self.tables["files"].append((student, number, *file, result.course_version))
                is_timed = own.submitted or result.sender.platform == "canvas"
                self._untimed.update([number] if number in rules.deadlines and not is_timed else [])
            for id, text in result.written.items():
                if text and id in own.chapter.item_ids:
                    self._written[id][student] = text
        points, raw = [c.points for c in grade.chapters], [c.raw for c in grade.chapters]
        self.tables["gradebook"].append([student, *points, sum(points)])
        self.tables["gradebook_raw"].append([student, *raw, sum(raw)])
        self.totals[student] = Totals(
            {each.chapter.number: each.points for each in grade.chapters},
            {each.chapter.number: each.result.sender for each in grade.chapters},
        )
        self.attention += [f"{student}: {note}" for note in grade.notes + grade.for_instructor]
        self.pages[student] = self._page_name(student)
        page = render(
            "feedback.html", grade=grade, rules=rules, possible=self.possible, n=show_number
        )
        write_atomically(self.out / "feedback" / self.pages[student], page)

    def finish(self) -> None:
        self.attention += [
            f"Chapter {number} has a deadline, but {count} notebooks have no time on record, "
            "and count as on time. Give the times in submitted.csv."
            for number, count in self._untimed.items()
        ]
        self._write_uploads()
        self.moved = self._what_moved()
        self._write_table(
            "moved", [["student", "item", "before", "after"], *self.moved], keep=False
        )
        for name, rows in self.tables.items():
            self._write_table(name, rows)
        write_atomically(self.out / "report.html", self._report())
        for page in (self.out / "feedback").glob("*.html"):
            if page.name.casefold() not in self._taken:  # of a name that is no longer in the class
                page.unlink()

    def _page_name(self, student: str) -> str:
        """The student's name, if every file system would take it and tell it from the others."""
        name = re.sub(r'[<>:"/\\|?*\x00-\x1f\ud800-\udfff]', "_", student).lstrip(".")[:60]
        if name != student or f"{name}.html".casefold() in self._taken:
            name += f"-{hashlib.sha256(ascii(student).encode()).hexdigest()[:6]}"
        self._taken.add(f"{name}.html".casefold())
        return f"{name}.html"

    def _write_uploads(self) -> None:
        term, folder = self.term, self.out / "upload"
        if rows := list(canvas_rows(self.totals, self.chapters, term.roster, term.rules)):
            write_atomically(folder / "canvas.csv", to_csv(rows))
        for each in term.worksheets:
            write_atomically(
                folder / each.path.name, each.fill(self.totals, term.roster, self.attention)
            )

    def _what_moved(self) -> list[Sequence[Cell]]:
        """Against the tables that the last finished run wrote."""
        moved: list[Sequence[Cell]] = []
        before = {
            (r.get("student"), r.get("exercise")): r.get("points") for r in self._old("scores")
        }
        before |= {(r.get("student"), c): r[c] for r in self._old("gradebook") for c in r}
        header, *gradebook = self.tables["gradebook"]
        items = [(row[0], row[2], row[3]) for row in self.tables["scores"][1:]]
        items += [(row[0], header[n], row[n]) for row in gradebook for n in range(1, len(row) - 1)]
        for student, item, points in items:
            if (old := before.get((inert(student), str(item)))) not in (None, inert(points)):
                moved.append((student, item, str(old), inert(points)))
        return moved

    def _old(self, name: str) -> "csv.DictReader[str]":
        path = self.out / f"{name}.csv"
        text = path.read_text(encoding="utf-8-sig", errors="replace") if path.exists() else ""
        return csv.DictReader(io.StringIO(text.replace("\0", "")))

    def _write_table(self, name: str, rows: Sequence[Sequence[Cell]], keep: bool = True) -> None:
        path, new = self.out / f"{name}.csv", to_csv(rows).encode("utf-8", errors="replace")
        if keep and path.exists() and (old := path.read_bytes()) != new:
            # It may hold marks that were entered by hand. Keep each version that is replaced.
            names = (self.out / "replaced" / f"{name}-{n}.csv" for n in itertools.count(1))
            write_atomically(next(each for each in names if not each.exists()), old)
        write_atomically(path, new)

    def _report(self) -> str:
        totals = sorted(sum(each.points.values()) for each in self.totals.values())
        if self.possible <= 15:
            rounded = Counter(int(each + 0.5) for each in totals)
            bins = {str(n): rounded[n] for n in range(int(self.possible + 0.5) + 1)}
        else:
            tenths = Counter(min(9, int(10 * each / self.possible)) for each in totals)
            bins = {f"{10 * n}–{10 * n + 10}%": tenths[n] for n in range(10)}
        return render(
            "report.html",
            outputs=self,
            totals=totals,
            bins=bins,
            links={student: quote(page) for student, page in self.pages.items()},
            statuses=self._statuses,
            mistakes=self._mistakes.most_common(10),
            written=dict(sorted(self._written.items())),
            n=show_number,
        )
