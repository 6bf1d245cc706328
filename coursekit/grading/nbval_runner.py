"""Checking a student's answers in a real kernel: in a clean notebook, run under nbval."""

import json
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from coursekit import catalog
from coursekit.answers.program import Program
from coursekit.checks import probing
from coursekit.checks.limits import CLOCK_ALLOWANCE
from coursekit.errors import CourseError
from coursekit.sandbox.confinement import Confinement, child_environment
from coursekit.student.session import LiveAnswer, session

_FIRST_CELL = "from coursekit.checks.limits import limit_this_process\nlimit_this_process()"
# The answer is loaded just as in the sandbox, and then checked just as in a notebook.
_ANSWER_CELL = """\
from coursekit.grading.nbval_runner import load_into_session
load_into_session({program!r}, {seed})"""


def run_under_nbval(
    jobs: Mapping[Program, int], confinement: Confinement | None = None, own: str = ""
) -> dict[Program, bool]:
    """For each program and its seed: does nbval pass its check cell?

    `own` holds an instructor's own items among them, from `pack_for_answers` with their seeds.
    """
    # Imported here, so that the kernel need not load pytest and Jupytext along with this module.
    from coursekit.building.notebooks import new_notebook, to_text
    from coursekit.grading.nbval_plugin import OUTCOMES

    if not jobs:
        return {}
    sources = [_FIRST_CELL]
    if own:
        sources.append(f'from coursekit.authoring import load_sheet\nload_sheet("{own}")')
    for program, seed in jobs.items():
        sources += [_ANSWER_CELL.format(program=program.to_json(), seed=seed), _check_cell(program)]
    patience = CLOCK_ALLOWANCE * max(catalog.exercise(each.exercise_id).seconds for each in jobs)

    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        Path(folder, "answers.ipynb").write_text(to_text(new_notebook(sources)), encoding="utf-8")
        Path(folder, "pytest.ini").touch()  # so that no settings are taken from a folder above
        environment = child_environment(Path(folder), confinement is not None)
        environment |= {"IPYTHONDIR": folder, "PYTEST_ADDOPTS": ""}
        command = [sys.executable, "-m", "pytest", "-p", "coursekit.grading.nbval_plugin"]
        command += ["--nbval-lax", "--nbval-current-env", f"--nbval-cell-timeout={patience}"]
        command += ["answers.ipynb"]
        run = subprocess.run(
            confinement.around(command, Path(folder)) if confinement else command,
            cwd=folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
        )
        outcomes = Path(folder, OUTCOMES)
        passed = set(json.loads(outcomes.read_bytes())) if outcomes.exists() else set()
    if _FIRST_CELL not in passed:
        raise CourseError(f"nbval could not run a notebook:\n{(run.stdout + run.stderr)[-3000:]}")
    return {program: _check_cell(program) in passed for program in jobs}


def load_into_session(data: dict[str, Any], seed: int) -> None:
    """In the kernel: make a program the only answer that has been run."""
    program = Program.from_json(data)
    exercise = catalog.exercise(program.exercise_id)
    session.seed = seed
    session.answers.clear()
    with probing.undisturbed():
        session.answers[exercise] = LiveAnswer(program.load(), "", variant=program.variant)


def _check_cell(program: Program) -> str:
    return f'from coursekit import check\ncheck("{program.exercise_id}")  # {program.fingerprint}'
