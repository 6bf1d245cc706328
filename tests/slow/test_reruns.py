"""Grading again, being interrupted, and grading elsewhere."""

import hashlib
import importlib.metadata
import json
import re
import signal
import subprocess
import sys
import time
import zipfile
from functools import partial

import psutil
import pytest

from coursekit import catalog
from coursekit.building.answer_cells import solved_cell
from coursekit.checks.observations import stopped
from coursekit.cli import main
from coursekit.grading import running, workers
from coursekit.grading.gradescope import REQUIREMENTS
from coursekit.sandbox.client import Sandbox
from tests.support import edited, mistaken, run, save, table

WRONG = {"04.reshape": mistaken("04.reshape")}


@pytest.fixture
def grade(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def grade(*arguments):
        assert main(["grade", "--seed=1", *arguments]) == 0
        return capsys.readouterr().out

    return grade


def own_answers(name):
    """Right, and like nobody else's."""
    return {
        each.id: f"OWNER = {name!r}\n{solved_cell(each)}".replace(
            '")\n', '")\n@signed\n', 1
        ).replace("@answer", "def signed(definition, by=OWNER):\n    return definition\n@answer")
        for each in catalog.chapter("04").exercises
    }


def totals(out):
    return {row["student"]: row["total"] for row in table(out / "gradebook.csv")}


def test_only_what_changed_is_run_and_what_moved_is_listed(grade, tmp_path):
    save("submissions/ann", "04", WRONG)
    save("submissions/bo", "04", WRONG)
    assert "Answers run: 6." in grade("--chapter=4")  # the two have the same answers
    assert "Answers run: 0." in grade("--chapter=4") and not (tmp_path / "grades/replaced").exists()
    fixed = save("submissions/ann", "04")
    save("submissions/bo", "04", {"04.permute": mistaken("04.permute")})
    printed = grade("--chapter=4", "--student=ANN")
    assert "Answers run: 1." in printed and "moved: ann, 04.reshape: 0 to 1" in printed
    assert totals(tmp_path / "grades") == {"ann": "6", "bo": "5"}
    assert (
        table(tmp_path / "grades/pending.csv")[0]["reason"] == "a later attempt is not graded yet"
    )
    assert [row["item"] for row in table(tmp_path / "grades/moved.csv")] == [
        "04.reshape",
        "04_broadcasting",
    ]
    assert (
        table(tmp_path / "grades/files.csv")[0]["sha256"]
        == hashlib.sha256(fixed.read_bytes()).hexdigest()
    )
    record = json.loads((tmp_path / "grades/run.json").read_bytes())
    assert record["seed"] == 1 and {"course", "python", "numpy"} <= record["versions"].keys()
    assert "Answers run: 7." in grade("--chapter=4", "--seed=2")


def test_a_terms_batches_add_up(grade, tmp_path):
    save("week 1/ann", "01")
    save("week 1/bo", "01")
    save("week 4/ann", "04", WRONG)
    grade("week 1", "--chapter=1")
    grade("week 4", "--chapter=1,4")
    assert totals(tmp_path / "grades") == {"ann": "11", "bo": "6"}


def test_a_time_out_is_retried_alone_before_it_costs_points(grade, tmp_path, monkeypatch):
    for name in "abc":
        save(f"submissions/{name}", "04", own_answers(name))
    run_job, calls, under_way = Sandbox.run, [], []

    def overloaded_at_first(sandbox, job, traced):
        program = job.program
        under_way.append(program)
        calls.append((program.exercise_id, len(under_way)))
        try:
            is_first = calls[0][0] == program.exercise_id and len(calls) < 3
            return stopped("timeout", "busy") if is_first else run_job(sandbox, job, traced)
        finally:
            under_way.pop()

    monkeypatch.setattr(Sandbox, "run", overloaded_at_first)
    grade("--chapter=4")
    assert set(totals(tmp_path / "grades").values()) == {"6"}
    assert len(calls) > 18 and set(calls[18:]) == {(calls[0][0], 1)}


def test_without_bubblewrap_it_says_so_once(grade, monkeypatch):
    monkeypatch.setattr(workers, "can_confine", lambda: False)
    save("submissions/ann", "04")
    save("submissions/bo", "04")
    assert grade("--chapter=4").count(running.ABSENT) == 1


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGINT])
@pytest.mark.parametrize("with_bubblewrap", [True, False])
def test_killed_half_way_it_leaves_nothing_running_and_resumes(
    grade, tmp_path, ending, with_bubblewrap
):
    for number in range(12):
        save(f"submissions/s{number:02}", "04", own_answers(number) | (WRONG if number % 3 else {}))
    slow = edited(
        "04.permute",
        {"        ctx.order = ": "        time.sleep(0.02)\n        ctx.order = "},
        "import time",
    )
    save("submissions/s06", "04", {"04.permute": slow})
    command = [sys.executable, "-m", "coursekit", "grade", "--chapter=4", "--seed=1"]
    environment = None if with_bubblewrap else {"PATH": ""}
    # A shell's background job ignores Ctrl+C, and so would the grader that it starts.
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(
        command, env=environment, stdout=subprocess.DEVNULL, preexec_fn=heed
    ) as grader:
        log = tmp_path / "grades/verdicts.jsonl"
        while not log.exists() or log.read_bytes().count(b"\n") < 24:
            assert grader.poll() is None
            time.sleep(0.02)
        family = psutil.Process(grader.pid).children(recursive=True)
        grader.send_signal(ending)
    _, alive = psutil.wait_procs(family, timeout=3)
    assert family and not [each for each in alive if each.status() != psutil.STATUS_ZOMBIE]
    assert not (tmp_path / "grades/scores.csv").exists()
    assert 0 < int(re.search(r"Answers run: (\d+)", grade("--chapter=4"))[1]) <= 72 - 24
    assert totals(tmp_path / "grades") == {f"s{n:02}": "5" if n % 3 else "6" for n in range(12)}


def test_of_two_runs_at_once_none_is_lost(grade, tmp_path):
    for number in ("01", "04"):
        save(f"week {number}/ann", number)
    commands = [
        [sys.executable, "-m", "coursekit", "grade", f"week {number}"] for number in ("01", "04")
    ]
    runs = [subprocess.Popen(each, stderr=subprocess.PIPE, text=True) for each in commands]
    refused = ["another run is grading" in each.communicate()[1] for each in runs]
    assert [each.returncode for each in runs] == [2 * each for each in refused]
    assert totals(tmp_path / "grades") == {"ann": str(6 * refused.count(False))}


def test_dask_gives_the_same_scores(grade, tmp_path, capsys):
    from distributed import LocalCluster

    for name, changed in {"ann": {}, "bo": WRONG, "cy": {"04.reshape": "# gone"}}.items():
        save(f"submissions/{name}", "04", changed)
    grade("--chapter=4")
    with LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as cluster:
        printed = grade(
            "--chapter=4", "--out=elsewhere", f"--scheduler={cluster.scheduler_address}"
        )
    assert re.search(r"Answers run: [1-9]", printed)
    assert (tmp_path / "elsewhere/scores.csv").read_bytes() == (
        tmp_path / "grades/scores.csv"
    ).read_bytes()


def test_the_gradescope_zip_grades_a_submission(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "course.toml").write_text('[points]\n"04.permute" = 3')
    assert main(["gradescope", "--chapter=4"]) == 0
    root = tmp_path / "autograder"
    with zipfile.ZipFile("grades/upload/gradescope-04.zip") as archive:
        archive.extractall(root / "source")
    (root / "venv/bin").mkdir(parents=True)
    (root / "venv/bin/python").write_text(f'#!/bin/sh\nexec "{sys.executable}" "$@"')
    (root / "venv/bin/python").chmod(0o755)
    save(root / "submission", "04", WRONG)
    assert run("bash", "-n", root / "source/setup.sh", cwd=root).returncode == 0
    result = run("bash", root / "source/run_autograder", cwd=root, AUTOGRADER=str(root))
    assert result.returncode == 0, result.stderr
    tests = {
        each["name"]: each
        for each in json.loads((root / "results/results.json").read_bytes())["tests"]
    }
    assert [sum(each[key] for each in tests.values()) for key in ("score", "max_score")] == [7, 8]
    assert "Smallest failure" in tests["04.reshape"]["output"]


def test_the_gradescope_zip_installs_all_that_it_imports(tmp_path):
    script = (
        "import sys; before = set(sys.modules); from coursekit.grading import gradescope as g;"
        "g.catalog.chapters(); print(*{m.split('.')[0] for m in set(sys.modules) - before})"
    )
    imported = set(run(sys.executable, "-c", script, cwd=tmp_path).stdout.split())
    known = importlib.metadata.packages_distributions()
    needed = {known[name][0] for name in imported if name in known} - {"minitorch-course", "six"}
    assert {"numpy"} <= needed <= set(REQUIREMENTS.split())
