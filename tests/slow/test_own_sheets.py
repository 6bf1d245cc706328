"""An exercise of one's own in real processes: a student's kernel, the sandbox, Gradescope."""

import json
import shutil
import sys
import threading
import zipfile

import nbformat
import pytest
from nbclient import NotebookClient

from coursekit import binding, catalog
from coursekit.answers import program
from coursekit.cli import main
from tests.support import course_command, run, table


@pytest.fixture(scope="module")
def term(tmp_path_factory):
    folder = tmp_path_factory.mktemp("term")
    for command in (["new", "x1.softsign"], ["handout", "x1"]):
        assert course_command(*command, cwd=folder).returncode == 0
    return folder


def test_a_student_needs_only_the_notebook(term, tmp_path):
    (work := tmp_path / "work").mkdir()
    path = shutil.copy(term / "answer-keys/x1_sheet.ipynb", work)
    notebook = NotebookClient(nbformat.read(path, 4), timeout=120).execute(cwd=str(work))
    assert "as saved: 1 of 1 points" in notebook.cells[-1].outputs[0].data["text/plain"]
    assert "Total: 1 of 1" in course_command("check", "--chapter=x1", cwd=tmp_path).stdout


def test_only_the_main_thread_parses_code_or_uses_the_engine(term, tmp_path, monkeypatch):
    threads = set()

    def noting(function):
        return lambda *a, **k: threads.add(threading.current_thread()) or function(*a, **k)

    monkeypatch.setattr(program, "statements", noting(program.statements))
    monkeypatch.setattr(binding, "only", noting(binding.only))
    monkeypatch.chdir(tmp_path)
    (tmp_path / "class").mkdir()
    shutil.copy(term / "answer-keys/x1_sheet.ipynb", "class/ann.ipynb")
    try:
        assert main(["grade", "class", f"--term={term}", "--nbval"]) == 0
    finally:
        catalog.set_own([])
    assert threads == {threading.main_thread()}
    assert [row["status"] for row in table(tmp_path / "grades/scores.csv")] == ["passed"]


def test_the_sandbox_has_no_reference(term, tmp_path):
    key = (term / "answer-keys/x1_sheet.ipynb").read_text(encoding="utf-8")
    peek = "import sys; raise ValueError(repr(sys.modules['coursekit.catalog'].exercise('x1.softsign').solution))"  # noqa: E501
    (tmp_path / "class").mkdir()
    (tmp_path / "class/ann.ipynb").write_text(key, encoding="utf-8")
    (tmp_path / "class/bo.ipynb").write_text(key.replace("ctx.save_for_backward(x)", peek), "utf-8")
    assert course_command("grade", "class", f"--term={term}", cwd=tmp_path).returncode == 0
    ann, bo = table(tmp_path / "grades/scores.csv")
    assert ann["status"] == "passed" and bo["detail"].endswith("ValueError: ''")


def test_the_audit_finds_weak_cases(term, tmp_path):
    audit = ["audit", "--chapter=x1", "--seeds=2"]
    assert course_command(*audit, cwd=term).returncode == 0
    text = (term / "x1_softsign.py").read_text(encoding="utf-8")
    weak = text.replace("requires_grad=True", "requires_grad=False")
    (tmp_path / "x1_softsign.py").write_text(weak, encoding="utf-8")
    result = course_command(*audit, cwd=tmp_path)
    assert result.returncode == 1 and "survives" in result.stdout
    assert "the known mistake 'forgets the square' passes" in result.stdout


def test_gradescope_grades_it_by_the_terms_policy(term, tmp_path):
    shutil.copy(term / "x1_softsign.py", tmp_path)
    (tmp_path / "course.toml").write_text("[partial_credit]\npercent = 100")
    course_command("gradescope", "--chapter=x1", "--seed=1", cwd=tmp_path)
    zipfile.ZipFile(tmp_path / "grades/upload/gradescope-x1.zip").extractall(tmp_path / "source")
    key = (term / "answer-keys/x1_sheet.ipynb").read_text(encoding="utf-8")
    (tmp_path / "submission").mkdir()
    widened = key.replace("Tensor(x.array /", "Tensor(x.array.astype(float) /")
    (tmp_path / "submission/a.ipynb").write_text(widened, encoding="utf-8")
    run(sys.executable, "-m", "coursekit.grading.gradescope", tmp_path, cwd=tmp_path / "source")
    (test,) = json.loads((tmp_path / "results/results.json").read_bytes())["tests"]
    assert (test["score"], test["max_score"]) == (0.75, 1)
