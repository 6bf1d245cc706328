"""One run of `make grade`: read a batch into the ledger, judge what is due, publish the marks."""

import secrets
import shutil
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from rich.console import Console
from rich.progress import track

from coursekit import catalog
from coursekit.errors import CourseError
from coursekit.grading import migration, term_folder, workers
from coursekit.grading.annotations import note_markings, note_worksheet_times
from coursekit.grading.attempts import Attempt, Run
from coursekit.grading.course import Course
from coursekit.grading.grader import Grader
from coursekit.grading.intake import find_submissions
from coursekit.grading.ledger import Ledger, locked, read_run, write_run
from coursekit.grading.mark_files import FOLDER, MarkFiles
from coursekit.grading.outputs import Outputs
from coursekit.grading.recording import Recorder, read_answers
from coursekit.grading.samples import SAMPLE, write_sample_class, write_sample_term
from coursekit.grading.senders import Sender
from coursekit.grading.term import Term
from coursekit.grading.term_files import TermFiles, find_term_files
from coursekit.grading.verdicts import Updater
from coursekit.model import Chapter
from coursekit.sandbox.confinement import ABSENT, Confinement, why_unconfined

T = TypeVar("T")
Say = Callable[[str], None]
_DEFAULT_BATCH = Path("submissions")


@dataclass(frozen=True)
class Request:
    """The command's arguments."""

    submissions: Path | None
    out: Path
    term: Path | None  # the folder of course.toml, roster.csv and the rest
    chapters: Sequence[Chapter]  # none: whichever are handed in
    seed: int | None = None
    student: str = ""
    nbval: bool = False
    scheduler: str = ""
    regrade: bool = False  # run every answer again, even those that have passed
    rebuild: bool = False  # run none


def grade_class(request: Request, say: Say) -> Outputs:
    """With no submissions, it works from what the grades folder holds, or else on a sample."""
    out, source = request.out, request.submissions
    if request.term and not request.term.is_dir():
        raise CourseError(f"there is no folder {request.term}")
    is_from_ledger = request.regrade or request.rebuild
    if source is None and not is_from_ledger and _DEFAULT_BATCH.exists():
        source = _DEFAULT_BATCH
    if source and out.resolve().is_relative_to(source.resolve()):
        raise CourseError(f"the output folder, {out}, must lie outside {source}")
    with locked(out):
        earlier = read_run(out)
        has_class = (earlier and not earlier.sample_class) or any(out.glob("records/*.json"))
        if source or has_class:
            return _grade_real_class(request, source, earlier, say)
        if is_from_ledger:
            raise CourseError(f"{out} holds no class's grades yet: name the submissions")
        return _grade_sample_class(request, earlier, say)


def term_files(
    named: Path | None, out: Path, run: Run | None, source: Path | None = None
) -> TermFiles:
    """The term's files. Its Python is run outside any sandbox, so none may be a student's."""
    if named and not named.is_dir():
        raise CourseError(f"there is no folder {named}")
    files = term_folder.locate(named, out, run if run and not run.sample_class else Run(seed=0))
    code = [each.name for each in files.used.values() if each.suffix.casefold() == ".py"]
    batches = [source or _DEFAULT_BATCH, *map(Path, run.notes if run else ())]  # earlier ones too
    if code and any(files.folder.resolve().is_relative_to(each.resolve()) for each in batches):
        raise CourseError(
            f"{code[0]} lies among the submissions, and was not run: keep the term's files apart"
        )
    return files


def _grade_real_class(
    request: Request, source: Path | None, earlier: Run | None, say: Say
) -> Outputs:
    out = request.out
    run = earlier if earlier and not earlier.sample_class else Run(seed=secrets.randbits(52))
    term = Term(term_files(request.term, out, run, source))
    if run.format == 1 or (earlier is None and migration.is_in_format_1(out)):
        migration.migrate(out, run)
        say(f"{out} is in a new format now. Its old records are in {migration.KEPT_AT}.")
    if source is None:
        say(f"There are no new submissions, so this works from what {out} holds.")
    return _Grading(request, run, Ledger(out), term, say).complete(source)


def open_course(out: Path, term: Path | None) -> tuple[Course, MarkFiles]:
    """What a grades folder holds, real or sample. Nothing is run, and nothing is written."""
    run = read_run(out)
    if run is None or run.format == 1 or (run.sample_class and not (out / SAMPLE).is_dir()):
        raise CourseError(f"{out} has nothing to mark yet: run `make grade` first")
    folder = out / SAMPLE if run.sample_class else out
    files = find_term_files(folder / "term") if run.sample_class else term_files(term, out, run)
    marks = MarkFiles(folder)
    return Course.survey(Ledger(folder), run, Term(files), marks.book), marks


def publish(out: Path, term: Path | None) -> Outputs:
    """Write the outputs again, as `--rebuild` does, but for the sample class too."""
    if (run := read_run(out)) is None or not run.sample_class:
        return grade_class(Request(None, out, term, [], rebuild=True), lambda line: None)
    with locked(out):
        return open_course(out, term)[0].publish(out, [])


def _grade_sample_class(request: Request, earlier: Run | None, say: Say) -> Outputs:
    if set(request.chapters) & set(catalog.own()):
        raise CourseError("the sample class has not done your own exercises: name the submissions")
    say("There is no folder submissions/, so this is a generated sample class.")
    run = Run(seed=earlier.seed if earlier else secrets.randbits(52), sample_class=True)
    folder = request.out / SAMPLE  # a ledger of its own, which no real class is ever mixed with
    for made in (each for each in folder.glob("*") if each.name != FOLDER):
        shutil.rmtree(made) if made.is_dir() else made.unlink()
    chapters = request.chapters or [each for each in catalog.chapters() if each.number.isdigit()]
    write_sample_class(folder / "class", chapters)
    write_sample_term(folder / "term", chapters)
    term = Term(find_term_files(folder / "term"))
    return _Grading(request, run, Ledger(folder), term, say).complete(folder / "class")


@dataclass
class _Grading:
    request: Request
    run: Run
    ledger: Ledger
    term: Term
    say: Say
    notes: list[str] = field(default_factory=list)  # about this run alone
    in_batch: set[str] = field(default_factory=set)  # the keys of this batch's answers

    def complete(self, source: Path | None) -> Outputs:
        """Take in `source`, if there is one, judge what is new, and write the outputs."""
        request, run, ledger = self.request, self.run, self.ledger
        seeds = (request.seed, self.term.rules.seed, run.seed)
        run.seed = next(each for each in seeds if each is not None)
        this_run = run.count + 1
        with nullcontext() if request.rebuild else self._updater(source) as updater:
            for attempt in self._read_batch(source) if source else ():
                # The workers need not wait for the reading, where an attempt is sure to be due.
                if updater and attempt.has_answers and not (request.student or request.regrade):
                    updater.offer(attempt)
            course = Course.survey(ledger, run, self.term, MarkFiles(ledger.folder).book)
            chosen = self._chosen_senders(course)
            note_worksheet_times(ledger, course.marker.enrolment)
            note_markings(course.marker, ledger, this_run)
            term_folder.remember(self.term.files, ledger.folder, run)
            write_run(request.out, run)
            if updater:
                chapters = {each.number for each in request.chapters or course.marker.chapters}
                count = updater.update(self._attempts(chosen, chapters))
                self.say(f"Answers run: {count:,}. Any others have a verdict already.")
        return course.publish(request.out, self.notes)

    def _read_batch(self, source: Path) -> Iterator[Attempt]:
        """Everyone's attempts are read, whoever is to be graded, so that no 0 hides their work."""
        request, run = self.request, self.run
        submissions, notes = find_submissions(source, self.term.roster.canvas_ids.values())
        batch = "sample" if run.sample_class else str(source.resolve())
        run.count += 1
        run.chapters = sorted({*run.chapters, *(each.number for each in request.chapters)})
        run.unfinished = sorted({*run.unfinished, batch})
        run.notes[batch] = notes
        term_folder.remember(self.term.files, self.ledger.folder, run)
        write_run(request.out, run)
        chapters = request.chapters or catalog.chapters()
        recorder = Recorder(self.ledger, run, batch, chapters, self.in_batch)
        for submission in _with_progress(submissions, "Reading"):
            yield from recorder.take(submission)
        for each in run.unfinished:
            if each != batch and not Path(each).exists():
                self.notes.append(f"{each} was never read to its end, and is no longer there.")
        run.unfinished = [each for each in run.unfinished if each != batch and Path(each).exists()]
        write_run(request.out, run)
        if recorder.left_out:
            numbers = ", ".join(sorted(recorder.left_out))
            self.say(f"The batch also has answers to chapters {numbers}, which were left out.")

    def _chosen_senders(self, course: Course) -> list[Sender]:
        if not self.request.student:
            return course.senders
        directory = course.marker.enrolment.directory
        student = directory.find(self.request.student)
        if not (own := student and directory.sources(student)):
            raise CourseError(f"there is nothing from {self.request.student!r}")
        return own

    @contextmanager
    def _updater(self, source: Path | None) -> Iterator[Updater]:
        request = self.request
        private = [request.out, *filter(None, [source]), *self.term.files.used.values()]
        options = workers.Options(
            request.nbval, Confinement(tuple(str(p.resolve()) for p in private))
        )
        scheduler = request.scheduler
        place = (
            workers.on_dask(scheduler, options) if scheduler else workers.on_this_machine(options)
        )
        with place as pool:
            if not pool.can_confine:
                self.say((not scheduler and why_unconfined()) or ABSENT)
            yield Updater(self.ledger, Grader(pool, self.run.seed), self.in_batch, request.regrade)

    def _attempts(self, senders: list[Sender], chapters: set[str]) -> Iterator[Attempt]:
        for sender in _with_progress(senders, "Grading"):
            record = self.ledger.record(sender)
            attempts = [each for each in record.attempts if each.chapter in chapters]
            if self.request.regrade:
                for attempt in attempts:
                    if saved := self.ledger.source(attempt.source):
                        read_answers(attempt, saved)
                self.ledger.save(record)
            yield from attempts


def _with_progress(items: Sequence[T], title: str) -> Iterable[T]:
    console = Console(stderr=True)
    return track(items, title, console=console, disable=not console.is_terminal)
