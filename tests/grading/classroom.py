"""An instructor's folder, in which `grade` is the real command but for where answers are run."""

import io
import json
from concurrent.futures import Future
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from functools import cache
from pathlib import Path

from coursekit.answers.loader import WRITTEN_PLACEHOLDER
from coursekit.building.notebooks import to_text
from coursekit.checks.probing import observe_program
from coursekit.cli import main
from coursekit.grading import workers
from tests.support import mistaken, notebook, table, write

QUESTION = "04.gains"


@cache
def book(number="04", wrong=(), written="", solved=True):
    """A notebook's text, with a known mistake in some exercises."""
    text = to_text(notebook(number, {id: mistaken(id) for id in wrong}, solved=solved))
    return text.replace(WRITTEN_PLACEHOLDER, written) if written else text


def resaved(text, mark="again"):
    """Another file with the same answers, as when a notebook is run and saved once more."""
    document = json.loads(text)
    document["metadata"]["saved"] = mark
    return json.dumps(document)


def short(text):
    """With the answers alone, which is read in a fraction of the time."""
    cells = json.loads(text)["cells"]
    kept = [each for each in cells if {"answer", "written"} & {*each["metadata"].get("tags", [])}]
    return json.dumps({"cells": [each for each in kept if len(each["metadata"]["tags"]) == 1]})


GOOD, BAD, BLANK = book(), book(wrong=("04.reshape", "04.permute")), book(solved=False)


@cache
def _observe(program, seed):
    return observe_program(program.exercise, program, seed)


class _InThisProcess:
    def submit(self, function, jobs, options, own):
        future = Future()
        future.set_result({j.program: (_observe(j.program, j.seed), False) for j in jobs})
        return future


@contextmanager
def in_this_process(options):
    """In place of the sandbox, which takes a second to start, and has tests of its own."""
    yield workers.Workers(_InThisProcess(), 1, options, can_confine=True)


class Classroom:
    seed = 1

    def __init__(self, folder):
        self.folder, self.out, self._batches = Path(folder), Path(folder, "grades"), 0

    def write(self, files):
        write(self.folder, files)

    def command(self, *arguments):
        return self.run("grade", f"--seed={self.seed}", *arguments)

    def run(self, *arguments):
        printed = io.StringIO()
        with redirect_stdout(printed), redirect_stderr(printed):
            status = main(list(map(str, arguments)))
        return status, printed.getvalue()

    def grade(self, *arguments):
        """The first argument may be a new batch, as files by name."""
        status, printed = self.command(*self._with_batch(arguments))
        assert status == 0, printed
        return printed

    def refusal(self, *arguments):
        status, printed = self.command(*self._with_batch(arguments))
        assert status == 2, printed
        return printed

    def _with_batch(self, arguments):
        if not arguments or not isinstance(arguments[0], dict):
            return arguments
        self._batches += 1
        return write(self.folder / f"batch {self._batches}", arguments[0]), *arguments[1:]

    def table(self, name):
        return table(self.out / f"{name}.csv")

    @property
    def totals(self):
        return {row["student"]: row["total"] for row in self.table("gradebook")}

    def text(self, name):
        return (self.out / name).read_text(encoding="utf-8-sig")

    def uploaded(self, name, key, column):
        rows = table(self.out / "upload" / name)
        return {row[key]: row[column] for row in rows if row[key]}
