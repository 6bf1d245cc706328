"""One run of `make grade`, from the submissions to the outputs."""

import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from rich.console import Console
from rich.progress import track

from coursekit import catalog
from coursekit.errors import CourseError
from coursekit.grading import workers
from coursekit.grading.grader import Grader
from coursekit.grading.intake import Sender, Submission, find_submissions
from coursekit.grading.outputs import Outputs
from coursekit.grading.record import Records, next_run
from coursekit.grading.results import Result
from coursekit.grading.rules import read_rules
from coursekit.grading.samples import write_sample_class
from coursekit.grading.term import Term
from coursekit.model import Chapter
from coursekit.notebooks.folder import Folder, read_files
from coursekit.sandbox.confinement import ABSENT, Confinement

_PRIVATE = ("*.toml", "*.csv", "*.xls")


@dataclass(frozen=True)
class Request:
    submissions: Path | None
    out: Path
    term: Path  # the folder of course.toml, roster.csv and the rest
    chapters: Sequence[Chapter]
    seed: int | None = None
    student: str = ""
    nbval: bool = False
    scheduler: str = ""


def grade_class(request: Request, say: Callable[[str], None]) -> Outputs:
    if not request.term.is_dir():
        raise CourseError(f"there is no folder {request.term}")
    if request.submissions or Path("submissions").exists():
        return _grade(request, request.submissions or Path("submissions"), request.term, say)
    with tempfile.TemporaryDirectory() as scratch:
        say("There is no folder submissions/, so this is a generated sample class.")
        write_sample_class(Path(scratch), request.chapters)
        return _grade(request, Path(scratch), Path(scratch), say)


def _grade(request: Request, source: Path, folder: Path, say: Callable[[str], None]) -> Outputs:
    out, is_sample = request.out, folder != request.term
    rules = read_rules(folder / "course.toml")
    seed = rules.seed if request.seed is None else request.seed
    run = next_run(out, seed, is_sample, [each.number for each in request.chapters])
    submissions, notes = find_submissions(source)
    if out.resolve().is_relative_to(source.resolve()):
        raise CourseError(f"the output folder, {out}, must lie outside {source}")
    records = Records(out, is_sample)
    term = Term(folder, rules, [*records.names(), *(each.sender.name for each in submissions)])
    if request.student:
        own = term.senders.get(term.roster.find(request.student) or "", [])
        if not (submissions := [each for each in submissions if each.sender.name in own]):
            raise CourseError(f"{source} holds nothing from {request.student!r}")

    secrets = [source, out, *(path for pattern in _PRIVATE for path in folder.glob(pattern))]
    road = workers.Road(request.nbval, Confinement(tuple(str(each.resolve()) for each in secrets)))
    place = (
        workers.on_dask(request.scheduler, road)
        if request.scheduler
        else workers.on_this_machine(road)
    )
    with place as pool:
        if not pool.can_confine:
            say(ABSENT)
        run.write(out)
        grader = Grader(pool, request.chapters, run.seed)
        batch = "sample" if is_sample else str(source.resolve())
        graded = grader.grade(_read(submissions, records, batch))
        for result in _with_progress(graded, len(submissions)):
            records.save(result)
        for result in grader.retry_alone():
            records.save(result)
    say(f"Answers run: {grader.answers_run:,}. Any others are unchanged since an earlier run.")

    chapters = [catalog.chapter(number) for number in run.chapters]
    outputs = Outputs(out, term, chapters, notes)
    for student, senders in term.senders.items():
        outputs.add(term.grade(student, [records.load(each) for each in senders], chapters))
    outputs.finish()
    return outputs


def _read(
    submissions: Iterable[Submission], records: Records, batch: str
) -> Iterator[tuple[Sender, Folder, Result]]:
    for each in submissions:
        folder, result = read_files(each.files, each.notes), records.load(each.sender.name)
        result.notes[batch] = folder.notes
        if folder.unreadable:  # it may be a newer version of what was graded before
            kept = [
                n
                for n, c in result.chapters.items()
                if c.notebook and catalog.chapter(n) not in folder.notebooks
            ]
            if kept:
                folder.notes.append(f"Earlier results stand for chapters {', '.join(kept)}.")
        yield each.sender, folder, result


def _with_progress(results: Iterable[Result], count: int) -> Iterable[Result]:
    console = Console(stderr=True)
    return track(results, "Grading", count, console=console, disable=not console.is_terminal)
