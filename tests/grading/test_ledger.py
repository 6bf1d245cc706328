"""The grades folder: what it remembers, and what survives a run that goes wrong."""

import errno
import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from coursekit import catalog
from coursekit.checks.judging import Judge
from coursekit.grading import ledger, recording, workers
from tests.grading.classroom import BAD, GOOD, book

CLASS = {"ann/a.ipynb": GOOD, "bo/a.ipynb": BAD, "cy/a.ipynb": book(wrong=("04.sum_to_size",))}
TERM = {"term/overrides.csv": "student,exercise,points\nbo,04.reshape,0.5"}
ROSTER = "student,id,sis login id\nann,1,a\nbo,2,b\ncy,3,c\ndi,4,d"


def outputs(room):
    names = ["gradebook.csv", "scores.csv", "adjustments.csv", "files.csv", "feedback/bo.html"]
    return {name: room.text(name) for name in names}


def interrupt(monkeypatch, holder, name, after):
    original, calls = getattr(holder, name), []

    def interrupted(*arguments):
        calls.append(1)
        if len(calls) > after:
            raise KeyboardInterrupt
        return original(*arguments)

    monkeypatch.setattr(holder, name, interrupted)


def test_a_second_run_at_once_is_refused_and_changes_nothing(room):
    room.grade(CLASS)
    before = outputs(room)
    with ledger.locked(room.out):
        assert "another run is grading into" in room.refusal({"ann/a.ipynb": book("01")})
    assert outputs(room) == before
    room.grade("batch 2")
    assert room.totals == {"ann": "12", "bo": "4", "cy": "5"}


@pytest.mark.parametrize(
    "step", [(ledger.Ledger, "add_judgement", 3), (recording.Recorder, "take", 1)]
)
def test_after_a_kill_the_rest_are_not_graded_yet(room, monkeypatch, step):
    room.write({"roster.csv": ROSTER} | {f"week/{name}": text for name, text in CLASS.items()})
    with monkeypatch.context() as patch:
        interrupt(patch, *step)
        assert room.command("week")[0] == 130
    room.grade("--rebuild")
    assert [room.totals[each] for each in ("ann", "bo", "cy")] == ["", "", ""]
    assert "Not graded yet: bo, cy." in room.grade("week", "--student=ann")
    assert room.totals == {"ann": "6", "bo": "", "cy": "", "di": "0"}
    upload = room.uploaded("canvas.csv", "ID", "04_broadcasting")
    assert upload == {"1": "6", "2": "", "3": "", "4": "0"}
    assert {(r["points"], r["status"]) for r in room.table("scores") if r["student"] == "bo"} == {
        ("", "pending")
    }
    assert "not graded yet" in room.text("feedback/bo.html")
    shutil.rmtree("week")
    room.grade()
    assert room.totals == {"ann": "6", "bo": "4", "cy": "5", "di": "0"}


def test_a_verdict_that_was_cut_short_is_reached_again(room):
    room.grade(CLASS)
    before, log = outputs(room), room.out / "verdicts.jsonl"
    log.write_bytes(log.read_bytes()[:-20])
    assert "Answers run: 1." in room.grade() and "Answers run: 0." in room.grade()
    assert outputs(room) == before


def test_the_term_folder_is_remembered(room):
    room.write(TERM)
    room.grade(CLASS, "--term=term")
    room.write({"extensions.csv": "student,chapter,deadline"})
    assert "extensions.csv in the current folder: not read" in room.grade("batch 1")
    assert room.totals["bo"] == "4.5"
    Path("term/overrides.csv").unlink()
    assert "overrides.csv was read in the last run" in room.grade()
    assert room.totals["bo"] == "4" and (room.out / "replaced/term-overrides.csv").exists()


@pytest.mark.parametrize(("flags", "count"), [([], 0), (["--rebuild"], 0), (["--regrade"], 9)])
def test_all_is_rebuilt_from_the_ledger_alone(room, flags, count):
    room.write(TERM)
    room.grade(CLASS, "--term=term")
    before = outputs(room)
    for path in [*room.out.glob("*.csv"), room.out / "report.html"]:
        path.unlink()
    for folder in ("batch 1", "term", "grades/feedback"):
        shutil.rmtree(folder)
    printed = room.grade(*flags)
    assert outputs(room) == before and "is gone, so the copy" in printed
    assert flags == ["--rebuild"] or f"Answers run: {count}." in printed


def change_the_check(monkeypatch, id, status):
    verdict = Judge.verdict

    def changed(judge, observations):
        found = verdict(judge, observations)
        return replace(found, status=status) if judge.exercise.id == id else found

    monkeypatch.setattr(Judge, "verdict", changed)
    monkeypatch.setattr(catalog, "course_version", lambda: "corrected")


def test_after_a_check_is_corrected_the_report_says_who_has_old_verdicts(room, monkeypatch):
    room.grade({"ann/a.ipynb": BAD})
    room.grade({"late/a.ipynb": book(wrong=("04.reshape",)).replace("ctx.", "ctx .")})
    change_the_check(monkeypatch, "04.reshape", "passed")
    printed = room.grade("batch 1")
    assert room.totals == {"ann": "5", "late": "5"}
    assert "stand for ann, late. `make grade REGRADE=1`" in printed
    assert "Students with old verdicts: 2" in room.text("report.html")
    assert "Old verdicts" not in room.grade("--regrade")
    assert room.totals == {"ann": "5", "late": "6"}


def test_a_pass_stands_until_a_regrade(room, monkeypatch):
    room.grade({"ann/a.ipynb": GOOD})
    change_the_check(monkeypatch, "04.reshape", "failed")
    room.grade("batch 1")
    moved = json.loads(GOOD)
    moved["cells"].insert(0, {"cell_type": "markdown", "source": "Ann's copy"})
    room.grade({"ann/a.ipynb": json.dumps(moved)})
    assert room.totals == {"ann": "6"}
    assert "moved: ann, 04.reshape: 1 to 0" in room.grade("--regrade")


@pytest.mark.parametrize("name", ["gradebook.csv", "verdicts.jsonl"])
def test_a_full_disk_is_named_and_costs_nothing(room, monkeypatch, name):
    room.grade({"ann/a.ipynb": BAD})
    before = room.text("gradebook.csv")
    method = "replace" if name.endswith(".csv") else "open"
    original = getattr(Path, method)

    def full(path, *arguments, **options):
        if (arguments[0].name if method == "replace" else path.name) == name and (
            method == "replace" or arguments[:1] == ("a",)
        ):
            raise OSError(errno.ENOSPC, "No space left on device")
        return original(path, *arguments, **options)

    with monkeypatch.context() as patch:
        patch.setattr(Path, method, full)
        printed = room.refusal({"ann/a.ipynb": GOOD})
    assert f"No space left on device: 'grades/{name}'" in printed
    assert room.text("gradebook.csv") == before
    room.grade()
    assert room.totals == {"ann": "6"}


def test_a_damaged_or_newer_file_is_named(room):
    room.grade(CLASS)
    record = next(room.out.glob("records/bo-*.json"))
    record.write_text(record.read_text().replace('"seen": 1', '"seen": "one"'))
    assert f"{record.name} is damaged" in room.refusal()
    record.unlink()  # which is also how a sender is withdrawn
    room.grade()
    assert list(room.totals) == ["ann", "cy"]
    (room.out / "run.json").write_text('{"format": 3}')
    assert "a newer version of the course" in room.refusal()


def test_there_is_nothing_to_regrade_in_a_new_folder(room):
    assert "holds no class's grades yet" in room.refusal("--regrade")
    assert not room.out.exists()


@pytest.mark.parametrize(("flags", "runs_ahead"), [([], True), (["--student=cy"], False)])
def test_answers_run_once_each_while_the_batch_is_still_read(room, monkeypatch, flags, runs_ahead):
    events, take, start = [], recording.Recorder.take, workers.Workers.start
    monkeypatch.setattr(recording.Recorder, "take", lambda *a: events.append("read") or take(*a))
    monkeypatch.setattr(workers.Workers, "start", lambda *a: events.extend(a[1]) or start(*a))
    printed = room.grade(CLASS, *flags)
    programs = [each for each in events if each != "read"]
    assert (events[:3] != ["read"] * 3) == runs_ahead
    assert len(set(programs)) == len(programs) and f"Answers run: {len(programs)}." in printed
