"""The process that starts one child for each answer, and sees to it that the child ends.

It reads the path of a job's folder on stdin, and replies with one line when the job is over. It has
NumPy and the course loaded already, so where it can fork, a child costs milliseconds.
"""

import json
import multiprocessing
import os
import signal
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

from coursekit import catalog
from coursekit.checks import limits, probing
from coursekit.checks.observations import Observations, stopped
from coursekit.notebooks.program import Program, prelude
from coursekit.sandbox.protocol import JOB, READY, RESULT


def serve(start_method: str) -> None:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))  # so that the child is ended too
    for exercise in catalog.exercises().values():
        prelude(exercise)  # read the engine's source once, not in every child
    with suppress(KeyboardInterrupt, BrokenPipeError):
        print(READY, flush=True)
        for line in sys.stdin:
            request = json.loads(line)
            ending = _supervise(Path(request["folder"]), request["seconds"], start_method)
            print(ending.to_json() if ending else "", flush=True)


def _supervise(folder: Path, seconds: float, start_method: str) -> Observations | None:
    """Run one job. If the child left no word of its own, say how it ended."""
    child = multiprocessing.get_context(start_method).Process(  # type: ignore[attr-defined]
        target=_run_job, args=(folder,)
    )
    child.start()
    process = psutil.Process(child.pid)
    deadline = time.monotonic() + limits.CLOCK_ALLOWANCE * seconds
    try:
        child.join(0.1)
        while child.exitcode is None:
            with suppress(psutil.Error):
                used = sum(process.cpu_times()[:2])
                if used > limits.PROCESSOR_ALLOWANCE * seconds or time.monotonic() > deadline:
                    advice = "Does every loop come to an end, and is nothing waited for?"
                    return stopped("timeout", f"Still running after {seconds:g} s.", advice)
            child.join(0.1)
    finally:
        if sys.platform != "win32":
            with suppress(OSError):
                os.killpg(child.pid, signal.SIGKILL)  # with whatever it started
        child.kill()
        child.join()
    if child.exitcode == 0 and (folder / RESULT).is_file():
        return None
    if child.exitcode < 0:
        return stopped("error", f"It crashed Python: {signal.strsignal(-child.exitcode)}.")
    return stopped("error", f"It ended the Python process, with exit status {child.exitcode}.")


def _run_job(folder: Path) -> None:
    if sys.platform != "win32":
        os.setsid()
    nowhere = os.open(os.devnull, os.O_RDWR)
    for descriptor in (0, 1, 2):  # these were the server's line to the grader
        os.dup2(nowhere, descriptor)
    os.chdir(folder)
    tempfile.tempdir = os.environ["TMPDIR"] = str(folder)  # so that nothing is left behind
    job = json.loads((folder / JOB).read_bytes())
    program = Program.from_json(job["program"])
    limits.limit_this_process()
    exercise = catalog.exercise(program.exercise_id)
    observations = probing.observe_program(exercise, program, job["seed"])
    (folder / RESULT).write_text(observations.to_json(), encoding="utf-8")
    os._exit(0)  # without waiting for any thread that the answer started


if __name__ == "__main__":
    serve(sys.argv[1])
