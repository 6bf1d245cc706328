"""What running one sender's answers finds out. Points come later, from the term's rules."""

from dataclasses import dataclass, field

from coursekit.checks.verdict import Verdict
from coursekit.grading.intake import Sender


@dataclass(frozen=True)
class Mark:
    verdict: Verdict
    code: str = ""  # the student's own, as it was run
    key: str = ""  # a digest of all that the verdict depends on; empty if it is not final


@dataclass
class ChapterResult:
    marks: dict[str, Mark]  # by exercise id
    notebook: str = ""  # the file that it was taken from, if any
    sha256: str = ""
    submitted: str = ""
    written: dict[str, str] = field(default_factory=dict)
    course_version: str = ""
    sender: Sender = field(default_factory=lambda: Sender(""))

    @property
    def passed(self) -> int:
        return sum(mark.verdict.passed for mark in self.marks.values())


@dataclass
class Result:
    name: str  # the sender's
    chapters: dict[str, ChapterResult] = field(default_factory=dict)  # by number
    notes: dict[str, list[str]] = field(default_factory=dict)  # about files, by their batch
