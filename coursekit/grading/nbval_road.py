"""The slow road: set a student's answers into a clean notebook, and run that under nbval."""

import json
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path

from coursekit import catalog
from coursekit.checks.limits import CLOCK_ALLOWANCE
from coursekit.errors import CourseError
from coursekit.grading.nbval_plugin import OUTCOMES
from coursekit.notebooks.building import new_notebook, to_text
from coursekit.notebooks.program import Program, prelude
from coursekit.sandbox.confinement import Confinement, child_environment

_FIRST_CELL = "from coursekit.checks.limits import limit_this_process\nlimit_this_process()"
_BEFORE_EACH_ANSWER = """\
%reset -f
import coursekit
from coursekit import answer
coursekit.student.session.session.seed = {seed}
{prelude}"""


def run_under_nbval(
    jobs: Mapping[Program, int], walls: Confinement | None = None
) -> dict[Program, bool]:
    """For each program and its seed: does nbval pass its check cell?"""
    if not jobs:
        return {}
    exercises = {program: catalog.exercise(program.exercise_id) for program in jobs}
    sources = [_FIRST_CELL]
    for program, exercise in exercises.items():
        sources.append(_BEFORE_EACH_ANSWER.format(seed=jobs[program], prelude=prelude(exercise)))
        sources += [f"from __future__ import annotations\n{program.source}", _check_cell(program)]
    patience = CLOCK_ALLOWANCE * max(exercise.seconds for exercise in exercises.values())

    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        Path(folder, "answers.ipynb").write_text(to_text(new_notebook(sources)), encoding="utf-8")
        Path(folder, "pytest.ini").touch()  # so that no settings are taken from a folder above
        environment = child_environment(Path(folder), walls is not None)
        environment |= {"IPYTHONDIR": folder, "PYTEST_ADDOPTS": ""}
        command = [sys.executable, "-m", "pytest", "-p", "coursekit.grading.nbval_plugin"]
        command += ["--nbval-lax", "--nbval-current-env", f"--nbval-cell-timeout={patience}"]
        command += ["answers.ipynb"]
        run = subprocess.run(
            walls.around(command, Path(folder)) if walls else command,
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


def _check_cell(program: Program) -> str:
    return f'from coursekit import check\ncheck("{program.exercise_id}")'
