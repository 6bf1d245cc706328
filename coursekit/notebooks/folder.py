"""One person's folder: which of its files holds which chapter, going by content."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from coursekit import catalog
from coursekit.model import Chapter, Exercise
from coursekit.notebooks import listing
from coursekit.notebooks.listing import File, Unreadable
from coursekit.notebooks.loader import SavedAnswers
from coursekit.notebooks.program import Program
from coursekit.notebooks.reading import cells_in, contents

MAX_FILES = 500
_LISTED = 10


@dataclass(frozen=True)
class Notebook:
    name: str  # its path within the folder
    answers: SavedAnswers
    sha256: str
    submitted: str


@dataclass
class Folder:
    notebooks: dict[Chapter, Notebook] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)  # about files that were not used, and why
    unreadable: list[str] = field(default_factory=list)  # those of them that are no notebooks

    def program(self, exercise: Exercise) -> Program | None:
        notebook = self.notebooks.get(catalog.chapter(exercise.chapter))
        return None if notebook is None else notebook.answers.program(exercise)

    def is_answered(self, exercise: Exercise) -> bool:
        notebook = self.notebooks.get(catalog.chapter(exercise.chapter))
        return notebook is not None and notebook.answers.is_answered(exercise.id)

    def why_missing(self, exercise: Exercise) -> str:
        if notebook := self.notebooks.get(catalog.chapter(exercise.chapter)):
            return f'{notebook.name} has no @answer("{exercise.id}") above a definition'
        return "; ".join([f"no notebook for chapter {exercise.chapter}", *self.unreadable[:3]])


def read_submission(path: Path) -> Folder:
    notes: list[str] = []
    return read_files(listing.in_folder(path, notes), notes)


def read_workspace(path: Path) -> Folder:
    """Look at the notebooks that stand side by side in a student's own folder."""
    paths = sorted(each for each in path.glob("*.ipynb") if listing.is_visible(each.name))
    return read_files([listing.on_disk(each, each.name) for each in paths], [])


def read_files(files: Iterable[File], notes: list[str]) -> Folder:
    """Look at every file, in zips too, and account for each one that is not used.

    Of several notebooks for a chapter, take the platform's latest attempt. Then take the one with
    the most exercises answered, the one with the course's own file name, and the first by name.
    """
    folder = Folder(notes=list(notes))
    candidates: dict[str, list[Notebook]] = {}
    for count, file in enumerate(listing.with_zips_opened(files, folder.notes)):
        if count == MAX_FILES:
            folder.notes.append(f"Files past the limit of {MAX_FILES} were not looked at.")
            break
        try:
            data = contents(file)
            answers = SavedAnswers(cells_in(data))
        except Unreadable as cause:
            folder.unreadable.append(f"{file.name} {cause}")
            continue
        numbers = {catalog.exercise(id).chapter for id in answers.ids}
        if not numbers:
            folder.notes.append(f"{file.name} is a notebook, but holds no @answer of this course.")
        notebook = Notebook(file.name, answers, hashlib.sha256(data).hexdigest(), file.submitted)
        for number in numbers:
            candidates.setdefault(number, []).append(notebook)
    folder.notes += [f"{each}." for each in folder.unreadable[:_LISTED]]
    if more := folder.unreadable[_LISTED:]:
        folder.notes.append(f"{len(more)} more files are no notebooks either.")

    for number, notebooks in sorted(candidates.items()):
        chapter = catalog.chapter(number)
        chosen = folder.notebooks[chapter] = max(notebooks, key=lambda n: _rank(n, chapter))
        others = ", ".join(each.name for each in notebooks if each is not chosen)
        if others:
            folder.notes.append(
                f"Chapter {number} was taken from {chosen.name}, not from {others}: the latest "
                "attempt wins, then the most exercises answered, then the course's own file name, "
                "then the first by name."
            )
    return folder


def _rank(notebook: Notebook, chapter: Chapter) -> tuple[str, int, bool]:
    answered = sum(notebook.answers.is_answered(exercise.id) for exercise in chapter.exercises)
    attempt = notebook.submitted if notebook.submitted[:1].isdigit() else ""
    return attempt, answered, Path(notebook.name).name == chapter.notebook_name
