"""Reading a batch into the ledger. Attempts are only ever added."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from coursekit import catalog
from coursekit.answers.folder import Notebook, read_files
from coursekit.answers.listing import File
from coursekit.answers.loader import SavedAnswers
from coursekit.grading.attempts import Answer, Attempt, Record, Run, digest
from coursekit.grading.intake import Submission
from coursekit.grading.ledger import Ledger
from coursekit.grading.pictures import find_pictures
from coursekit.model import Chapter


@dataclass
class Recorder:
    """Takes in one batch, sender by sender."""

    ledger: Ledger
    run: Run
    batch: str
    chapters: Sequence[Chapter]  # the others' notebooks are left out
    keys: set[str] = field(default_factory=set)  # of the answers in this batch
    left_out: set[str] = field(default_factory=set)  # chapters that had answers all the same

    def take(self, submission: Submission) -> list[Attempt]:
        """Add what is new in a submission to its sender's record, and return its attempts."""
        record = self.ledger.record(submission.sender)
        notes, unreadable, answered = list(submission.notes), [], set()
        attempts = []
        for (_, upload), files in sorted(submission.uploads.items()):
            folder = read_files(files, [])
            notes += folder.notes
            unreadable += folder.unreadable
            for chapter, notebook in folder.notebooks.items():
                if _has_answers(notebook.answers, chapter):
                    answered.add(chapter.number)
                if chapter in self.chapters:
                    attempt = self._add(record, self._attempt(chapter, notebook, upload, files))
                    self.keys |= {each.key for each in attempt.answers.values()}
                    attempts.append(attempt)
        self.left_out |= answered - {each.number for each in self.chapters}
        record.notes[self.batch] = list(dict.fromkeys(notes))
        record.unreadable[self.batch] = unreadable
        record.downloads = sorted({*record.downloads, *submission.downloads})
        record.newest_chapters = sorted({*record.newest_chapters, *sorted(answered)[-1:]})
        self.ledger.save(record)
        return attempts

    def _attempt(
        self, chapter: Chapter, notebook: Notebook, upload: int, files: Sequence[File]
    ) -> Attempt:
        attempt = Attempt(
            chapter=chapter.number,
            file=notebook.name,
            sha256=notebook.sha256,
            seen=self.run.count,
            submitted=notebook.submitted,
            upload=upload,
            source=self.ledger.add_source(notebook.answers),
        )
        read_answers(attempt, notebook.answers)
        for id, found in find_pictures(attempt.written, notebook.name, files).items():
            attempt.pictures[id] = [self.ledger.add_picture(*each) for each in found]
        return attempt

    def _add(self, record: Record, new: Attempt) -> Attempt:
        """A file that is sent again is not new. Return the attempt that stands for it."""
        same = [
            each
            for each in record.attempts
            if (each.chapter, each.submitted) == (new.chapter, new.submitted)
            and each.is_the_file_of(new)
            and (each.upload == new.upload or each.seen == 0 == each.upload)
        ]
        if not same:
            if digest(record.sender.name, new.chapter, new.sha256) in self.run.replaced:
                new.seen = -1
            record.attempts.append(new)
            return new
        known = max(same, key=lambda each: (each.source == new.source, each.seen))
        is_read_alike = (known.source, known.course_version) == (new.source, new.course_version)
        if not is_read_alike or new.answers.keys() - known.answers.keys():  # a new own exercise
            self._refresh(known, new)
        known.pictures = new.pictures or known.pictures
        return known

    def _refresh(self, known: Attempt, new: Attempt) -> None:
        """Today's loader may find more in the file. An answer that has passed is left as it is."""
        judged = {id: self.ledger.judgements.get(each.key) for id, each in known.answers.items()}
        passed = {id: known.answers[id] for id, j in judged.items() if j and j.verdict.passed}
        known.answers, known.has_answers = new.answers | passed, new.has_answers
        known.written, known.unplaced = new.written, new.unplaced
        known.source, known.course_version = new.source, new.course_version
        known.upload = new.upload


def read_answers(attempt: Attempt, saved: SavedAnswers) -> None:
    """Fill in an attempt's answers from a notebook's cells, with today's loader."""
    chapter = catalog.chapter(attempt.chapter)
    programs = (saved.program(each) for each in chapter.checked)
    # A blank that `make update` has brought into a notebook does not make its answers new.
    attempt.answers = {p.exercise_id: Answer.of(p) for p in programs if p and not p.is_unanswered}
    attempt.written = {id: text for id, text in saved.written().items() if id in chapter.item_ids}
    attempt.unplaced = saved.unplaced()
    attempt.has_answers = _has_answers(saved, chapter)
    attempt.course_version = catalog.course_version()


def _has_answers(saved: SavedAnswers, chapter: Chapter) -> bool:
    counted = [each for each in chapter.checked if each.points or chapter in catalog.own()]
    return any(saved.is_answered(each.id) for each in counted) or any(
        text for id, text in saved.written().items() if id in chapter.item_ids
    )
