"""The process that starts one child for each answer, and sees to it that the child ends.

Each line on stdin names an exercise, a seed and a time limit, and says whether to trace. The server
has the answer in its folder observed, and replies with one line when that is over. It has NumPy and
the chapter loaded already, so where it can fork, a child costs milliseconds. It never reads an
answer itself, so no child inherits another student's code.

Under bubblewrap it is process 1, which nothing inside can signal or trace, and which can end
every other process in there at once.
"""

import ctypes
import gc
import json
import os
import signal
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

import psutil

from coursekit import catalog
from coursekit.answers.program import Program
from coursekit.authoring.sheets import load_sheet
from coursekit.checks import limits, probing
from coursekit.checks.observations import Observations, stopped
from coursekit.model import Case
from coursekit.sandbox.children import Child, start_child
from coursekit.sandbox.preparation import Preparation
from coursekit.sandbox.protocol import JOB, READY, RESULT

_PR_SET_DUMPABLE = 4
_IS_CONFINED = os.getpid() == 1


def serve(start_method: str, folder: Path, tasks: int) -> None:
    """Run jobs until stdin is closed."""
    with suppress(OSError):  # if memory runs out all the same, Linux ends an answer, not the grader
        Path("/proc/self/oom_score_adj").write_text("1000", encoding="utf-8")
    if _IS_CONFINED:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        ctypes.CDLL(None).prctl(_PR_SET_DUMPABLE, 0, 0, 0, 0)
    else:
        signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))  # so that the child is ended too
    gc.set_threshold(20_000)  # most children end before they would gain by a collection
    preparation, inherited = Preparation(), _inherited_state()
    with suppress(KeyboardInterrupt, BrokenPipeError):
        print(READY, flush=True)
        for line in sys.stdin:
            id, seed, seconds, traced = line.split()
            # An instructor's own item is known to the child alone, which finds it in the job.
            known = catalog.find(id) if start_method == "fork" else None
            cases = preparation.cases(known, int(seed)) if known else None
            job = partial(_run_job, folder, tasks, int(seed), cases, traced == "1")
            ending = _supervise(job, folder, float(seconds), start_method)
            if _inherited_state() != inherited:
                return
            print(ending.to_json() if ending else "", flush=True)


def _inherited_state() -> object:
    """What one child could change about this process, and the next would inherit."""
    if not _IS_CONFINED:
        return None
    priority = os.getpriority(os.PRIO_PROCESS, 0)
    return Path("/proc/self/limits").read_bytes(), priority, os.sched_getaffinity(0)


def _supervise(
    job: Callable[[], None], folder: Path, seconds: float, start_method: str
) -> Observations | None:
    """Run one job. If the child left no result, say how it ended."""
    grader, began = os.getppid(), time.monotonic()
    child = start_child(job, start_method)
    try:
        child.join(0.05)
        while child.exitcode is None:
            if os.getppid() != grader:
                sys.exit(1)
            with suppress(psutil.Error):
                if breach := _breach(psutil.Process(child.pid), seconds, time.monotonic() - began):
                    return breach
            child.join(0.05)
    finally:
        _end_everything(child)
    if child.exitcode == 0 and (folder / RESULT).is_file():
        return None
    if child.exitcode < 0:
        return stopped("error", f"It crashed Python: {signal.strsignal(-child.exitcode)}.")
    return stopped("error", f"It ended the Python process, with exit status {child.exitcode}.")


def _breach(child: psutil.Process, seconds: float, elapsed: float) -> Observations | None:
    is_late = sum(child.cpu_times()[:2]) > limits.PROCESSOR_ALLOWANCE * seconds
    if is_late or elapsed > limits.CLOCK_ALLOWANCE * seconds:
        advice = "Does every loop come to an end, and is nothing waited for?"
        return stopped("timeout", f"Still running after {seconds:g} s.", advice)
    family = psutil.Process().children(recursive=True)
    if len(family) > limits.MAX_PROCESSES:
        return stopped("error", f"It started more than {limits.MAX_PROCESSES} processes.")
    if sum(each.memory_info().rss for each in family) > limits.MAX_TOTAL_MEMORY:
        return stopped("error", "Its processes together needed too much memory.")
    return None


def _end_everything(child: Child) -> None:
    """The child, and whatever it started."""
    if sys.platform != "win32":
        with suppress(OSError):
            os.kill(-1 if _IS_CONFINED else -(child.pid or 0), signal.SIGKILL)
    child.kill()
    child.join()
    with suppress(ChildProcessError):
        while _IS_CONFINED:
            os.wait()


def _run_job(folder: Path, tasks: int, seed: int, cases: list[Case] | None, traced: bool) -> None:
    if sys.platform != "win32":
        os.setsid()
    nowhere = os.open(os.devnull, os.O_RDWR)
    for descriptor in (0, 1, 2):  # these were the server's line to the grader
        os.dup2(nowhere, descriptor)
    os.chdir(folder)
    tempfile.tempdir = os.environ["TMPDIR"] = str(folder)  # so that nothing is left behind
    job = json.loads((folder / JOB).read_bytes())
    (folder / JOB).unlink()
    load_sheet(job["own"])
    program = Program.from_json(job["program"])
    limits.limit_this_process(tasks)
    observations = probing.observe_program(program.exercise, program, seed, None, cases, traced)
    (folder / RESULT).write_text(observations.to_json(), encoding="utf-8")
    os._exit(0)  # without waiting for any thread that the answer started


if __name__ == "__main__":
    serve(sys.argv[1], Path(sys.argv[2]), int(sys.argv[3]))
