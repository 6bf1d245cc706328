"""Finding the chapters. There is no list to keep up: each folder in `chapters/` is one."""

import hashlib
import importlib
import pkgutil
from collections.abc import Iterable
from functools import cache
from pathlib import Path

import minitorch
from coursekit import binding
from coursekit import chapters as chapters_package
from coursekit.errors import CourseError
from coursekit.model import Chapter, Exercise, Question

_own: list[Chapter] = []


def chapters() -> tuple[Chapter, ...]:
    """The chapters in order, then the projects, and then an instructor's own, if any are set."""
    return (*map(_built_in, _folders()), *_own)


def own() -> tuple[Chapter, ...]:
    """The sheets and exams of an instructor's own that this process knows."""
    return tuple(_own)


def set_own(sheets: Iterable[Chapter]) -> None:
    """From now on these are found as the course's chapters are, in place of any set before."""
    if (new := list(sheets)) != _own:
        _own[:] = new
        checked.cache_clear()
        items.cache_clear()


@cache
def _folders() -> dict[str, str]:
    """By number, the name of each chapter's folder."""
    names = sorted(found.name for found in pkgutil.iter_modules(chapters_package.__path__))
    return {name.removeprefix("ch").partition("_")[0]: name for name in names}


@cache
def _built_in(number: str) -> Chapter:
    with binding.only({}):  # its cases must not take hold of a student's method
        module = importlib.import_module(f"coursekit.chapters.{_folders()[number]}")
    chapter: Chapter = module.CHAPTER
    return chapter


def find(id: str) -> Exercise | None:
    """As `checked().get`, but it imports one chapter: the sandbox forks quicker while small."""
    number = id.partition(".")[0]
    holders = [_built_in(number)] if number in _folders() else _own
    return next((each for chapter in holders for each in chapter.checked if each.id == id), None)


@cache
def checked() -> dict[str, Exercise]:
    """By id, every item that has a check."""
    return {exercise.id: exercise for chapter in chapters() for exercise in chapter.checked}


@cache
def items() -> dict[str, Exercise | Question]:
    """By id, all that can earn points."""
    return {item.id: item for chapter in chapters() for item in chapter.items}


@cache
def exercises() -> dict[str, Exercise]:
    """By id, the exercises that are parts of the engine."""
    return {exercise.id: exercise for chapter in chapters() for exercise in chapter.exercises}


def chapter(number: str | int) -> Chapter:
    """The chapter called 4, "04" or "04_broadcasting"."""
    wanted = str(number).strip().lower().zfill(2)
    if wanted in _folders():
        return _built_in(wanted)
    for each in chapters():
        if wanted in (each.number, each.slug):
            return each
    known = ", ".join(each.number for each in chapters())
    raise CourseError(f"there is no chapter {number!r}; the chapters are {known}")


def exercise(id: str) -> Exercise:
    """The item with this id, of any kind that has a check."""
    if not isinstance(id, str) or not (found := find(id)):
        raise CourseError(f"there is no exercise {id!r}; the ids are {', '.join(checked())}")
    return found


def version_of(id: str) -> str:
    """A digest of all that a verdict on one item depends on: the course, and an own item's file."""
    return course_version() + checked()[id].revision


@cache
def course_version() -> str:
    """A digest of all code that a verdict depends on."""
    digest = hashlib.sha256()
    for package in (Path(minitorch.__file__).parent, Path(__file__).parent):
        for path in sorted(
            p for p in package.rglob("*") if p.suffix in (".py", ".h", ".cpp", ".txt")
        ):
            digest.update(path.read_bytes())
    return digest.hexdigest()[:16]
