"""What is kept with the grades from one run to the next: run.json, and a record for each sender."""

import hashlib
import importlib.metadata
import json
import platform
import re
import secrets
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from coursekit import catalog
from coursekit.checks.verdict import Verdict
from coursekit.errors import CourseError
from coursekit.files import write_atomically
from coursekit.grading.intake import Sender
from coursekit.grading.results import ChapterResult, Mark, Result

FORMAT = 1
_DAMAGE = (ValueError, KeyError, TypeError, AttributeError)


@dataclass
class Run:
    seed: int
    is_sample: bool
    chapters: list[str]  # all that have ever been graded into this folder

    def write(self, out: Path) -> None:
        versions = {"course": catalog.course_version(), "python": platform.python_version()}
        for package in ("minitorch-course", "numpy"):
            with suppress(importlib.metadata.PackageNotFoundError):
                versions[package] = importlib.metadata.version(package)
        data = {"format": FORMAT, "seed": self.seed, "sample_class": self.is_sample}
        more = {"chapters": self.chapters, "versions": versions}
        write_atomically(out / "run.json", json.dumps(data | more, indent=1) + "\n")


def next_run(out: Path, seed: int | None, is_sample: bool, chapters: list[str]) -> Run:
    """The seed is the one given, or else the one kept in `out`, or else a new one."""
    earlier, path = None, out / "run.json"
    if path.exists():
        try:
            data = _read(path)
            earlier = Run(int(data["seed"]), bool(data["sample_class"]), data.get("chapters", []))
        except _DAMAGE:
            raise CourseError(
                f"{path} is damaged. Restore it, or delete it for a new seed."
            ) from None
    if earlier and is_sample and not earlier.is_sample:
        raise CourseError(
            f"{out} holds the grades of a real class, which the sample class would replace. "
            "Name the submissions, or another folder for the output."
        )
    if earlier is None or earlier.is_sample != is_sample:
        earlier = Run(secrets.randbits(52), is_sample, [])
    return Run(
        earlier.seed if seed is None else seed, is_sample, sorted({*earlier.chapters, *chapters})
    )


class Records:
    """Each is written as soon as its sender is graded, so an interrupted run loses nothing."""

    def __init__(self, out: Path, is_sample: bool) -> None:
        self.folder = out / ("sample-records" if is_sample else "records")

    def names(self) -> list[str]:
        return sorted(self._load(path).name for path in self.folder.glob("*.json"))

    def load(self, name: str) -> Result:
        path = self._path(name)
        return self._load(path) if path.exists() else Result(name)

    def save(self, result: Result) -> None:
        text = json.dumps({"format": FORMAT, **asdict(result)}, indent=1)
        write_atomically(self._path(result.name), text)

    def _path(self, name: str) -> Path:
        digest = hashlib.sha256(ascii(name).encode()).hexdigest()[:8]
        return self.folder / f"{re.sub(r'[^A-Za-z0-9]+', '_', name)[:60]}-{digest}.json"

    def _load(self, path: Path) -> Result:
        try:
            data = _read(path)
            chapters = {number: _chapter(each) for number, each in data["chapters"].items()}
            return Result(data["name"], chapters, data["notes"])
        except _DAMAGE:
            raise CourseError(f"{path} is damaged. Delete it, and grade that work again.") from None


def _chapter(data: dict[str, Any]) -> ChapterResult:
    marks = {
        id: Mark(**each | {"verdict": Verdict(**each["verdict"])})
        for id, each in data["marks"].items()
    }
    data.update(marks=marks, sender=Sender(*data["sender"]))
    return ChapterResult(**data)


def _read(path: Path) -> Any:
    data = json.loads(path.read_bytes())
    if data["format"] > FORMAT:
        raise CourseError(f"{path} was written by a newer version of the course")
    return data
