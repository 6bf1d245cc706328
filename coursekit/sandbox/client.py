"""The grader's and the notebook's side of the sandbox."""

import json
import os
import shutil
import stat
import subprocess
import sys
import tempfile
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from coursekit import catalog
from coursekit.answers.program import Program
from coursekit.authoring.sheets import pack_for_answers
from coursekit.checks.limits import MAX_FILE_BYTES, room_for_tasks
from coursekit.checks.observations import Observations, stopped, unanswered
from coursekit.errors import CourseError
from coursekit.sandbox.confinement import Confinement, child_environment
from coursekit.sandbox.protocol import JOB, READY, RESULT

# Forking is quick, but only Linux's system libraries are safe to use after it.
START_METHOD = "fork" if sys.platform == "linux" else "spawn"


@dataclass(frozen=True)
class Job:
    """A program, with all that has to be worked out before it goes to the sandbox."""

    program: Program
    seed: int
    is_unanswered: bool
    own: str  # an instructor's own item, packed

    @staticmethod
    def of(program: Program, seed: int) -> "Job":
        """This parses code, which two threads of Python 3.11 cannot safely do at once."""
        return Job(program, seed, program.is_unanswered, pack_for_answers({program.exercise: None}))


class Sandbox:
    """Observes one answer at a time, each in a new process and an empty folder."""

    def __init__(
        self, start_method: str = START_METHOD, confinement: Confinement | None = None
    ) -> None:
        self._start_method, self._confinement = start_method, confinement
        self._server: subprocess.Popen[str] | None = None
        self._scratch: tempfile.TemporaryDirectory[str] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def observe(self, program: Program, seed: int, traced: bool = False) -> Observations:
        """Load a program and run its cases in a child process. `traced` notes its branches too."""
        return self.run(Job.of(program, seed), traced)

    def run(self, job: Job, traced: bool) -> Observations:
        """The part of `observe` that any thread may call."""
        if job.is_unanswered:
            return unanswered()
        program, seed = job.program, job.seed
        server = self._server or self._start()
        assert server.stdin and server.stdout and self._scratch
        folder = Path(self._scratch.name)
        text = json.dumps({"program": program.to_json(), "own": job.own})
        (folder / JOB).write_text(text, encoding="utf-8")
        exercise = catalog.exercise(program.exercise_id)
        reply = ""
        with suppress(OSError):
            print(exercise.id, seed, exercise.seconds, int(traced), file=server.stdin, flush=True)
            reply = server.stdout.readline()
        if not reply:
            self.close()
            return stopped("error", "It interfered with the process that watched over it.")
        found = Observations.from_json(reply) if reply.strip() else _read_result(folder / RESULT)
        if not _emptied(folder):
            self.close()  # the next answer gets a new folder
        return found

    def close(self) -> None:
        """Stop the server, and remove its folder. The next `observe` starts another."""
        server, self._server = self._server, None
        if server is not None:
            with suppress(OSError), server:
                server.terminate()
        if self._scratch is not None:
            with suppress(RecursionError):
                self._scratch.cleanup()

    def _start(self) -> subprocess.Popen[str]:
        self._scratch = tempfile.TemporaryDirectory(prefix="minitorch-", ignore_cleanup_errors=True)
        folder = Path(self._scratch.name)
        # -P: a student's own numpy.py, say, in the current folder is not to be imported.
        command = [sys.executable, "-P", "-m", "coursekit.sandbox.server", self._start_method]
        command += [str(folder), str(room_for_tasks())]
        server = subprocess.Popen(
            self._confinement.around(command, folder, as_init=True)
            if self._confinement
            else command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=child_environment(folder, self._confinement is not None),
            encoding="utf-8",
            start_new_session=True,  # Ctrl+C is for the grader: here it would look like a crash
        )
        assert server.stdout
        if server.stdout.readline().strip() != READY:
            server.kill()
            raise CourseError("the process that runs answers did not start; its error is above")
        self._server = server
        return server


def _read_result(path: Path) -> Observations:
    with suppress(OSError):
        if stat.S_ISREG(path.lstat().st_mode):  # no link, and no pipe to wait on
            with path.open("rb") as file:
                return Observations.from_json(file.read(MAX_FILE_BYTES))
    return stopped("error", "The answer's process left no result.")


def _emptied(folder: Path) -> bool:
    try:
        for entry in list(os.scandir(folder)):
            (shutil.rmtree if entry.is_dir(follow_symlinks=False) else os.unlink)(entry.path)
    except (OSError, RecursionError):
        return False
    return os.access(folder, os.R_OK | os.W_OK | os.X_OK) and folder.stat().st_mode & 0o700 == 0o700
