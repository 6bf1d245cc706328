"""The instructor's files: how they are read, and what they do to the points."""

from datetime import UTC, datetime

import pytest

from coursekit import catalog
from coursekit.checks.verdict import Verdict
from coursekit.errors import CourseError
from coursekit.grading.dates import parse_moment
from coursekit.grading.intake import Sender
from coursekit.grading.outputs import Outputs
from coursekit.grading.results import ChapterResult, Mark, Result
from coursekit.grading.rules import read_rules
from coursekit.grading.term import Term
from tests.support import table, write

CHAPTER = catalog.chapter("04")
QUESTION = CHAPTER.item_ids[-1]
RULES = f"""
timezone = "Europe/Paris"
optional = ["04.permute"]
[points]
04.sum_to_size = 4
"{QUESTION}" = 2
[deadlines]
04 = 2026-10-12T23:59:00
[late]
percent_per_day = 10
grace_minutes = 5
max_days = 3
"""


def result(sender, submitted="", wrong=()):
    marks = {
        each.id: Mark(Verdict(each.id, "failed" if each.id in wrong else "passed", ""))
        for each in CHAPTER.exercises
    }
    return Result(sender.name, {"04": ChapterResult(marks, "a", "", submitted, sender=sender)})


def published(folder, files, *results):
    write(folder, {"course.toml": RULES} | files)
    by_name = {each.name: each for each in results}
    term = Term(folder, read_rules(folder / "course.toml"), by_name)
    outputs = Outputs(folder / "out", term, [CHAPTER], [])
    for student, senders in term.senders.items():
        outputs.add(term.grade(student, [by_name[each] for each in senders], [CHAPTER]))
    outputs.finish()
    return outputs


def totals(folder, name="gradebook"):
    return {row["student"]: row["total"] for row in table(folder / "out" / f"{name}.csv")}


ZOE = Sender("Zoë Li")
OVERRIDES = (
    f"student,exercise,points,reason\nZoë Li,04.sum_to_size,2.5,near\nZoë Li,{QUESTION},2,\n"
)


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text,
        lambda text: text.replace(",", ";").replace("2.5", "2,5").encode("cp1252"),
        lambda text: text.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
        lambda text: text.upper().encode("utf-8-sig"),
        lambda text: f"Marks, autumn,,\n\n{text.replace(chr(10), chr(10) + ',,,' + chr(10))}",
        lambda text: "sep=,\n" + text.replace("2.5", '"2,5"').replace("Zoë Li", '"li, zoe"'),
    ],
)
def test_overrides_read_the_same_however_they_were_saved(tmp_path, saved):
    published(tmp_path, {"overrides.csv": saved(OVERRIDES)}, result(ZOE, wrong=["04.sum_to_size"]))
    assert (totals(tmp_path, "gradebook_raw"), totals(tmp_path)) == (
        {"Zoë Li": "4"},
        {"Zoë Li": "8.5"},
    )
    assert sum(float(row["points"]) for row in table(tmp_path / "out/scores.csv")) == 4
    assert [row["change"] for row in table(tmp_path / "out/adjustments.csv")] == ["2.5", "2"]


@pytest.mark.parametrize(
    ("submitted", "files", "points"),
    [
        ("", {}, "8"),
        ("2026-10-13T00:04:00", {}, "8"),
        ("2026-10-13T00:05:00", {}, "7.2"),
        ("2026-10-12T23:00:00+00:00", {}, "7.2"),
        ("2026-10-15T23:59:00", {}, "5.6"),
        ("2026-10-16T00:00:00", {}, "0"),
        (
            "2026-10-16T09:00:00",
            {"extensions.csv": "student,chapter,deadline\nzoe li,4,15.10.2026"},
            "7.2",
        ),
        ("late", {}, "7.2"),
        ("late", {"extensions.csv": "student,chapter,deadline\nZoë Li,04,2026-10-20"}, "8"),
        (
            "late",
            {"submitted.csv": "student,chapter,submitted\nZoë Li,4,10/14/2026 9:00 AM"},
            "6.4",
        ),
    ],
)
def test_lateness(tmp_path, submitted, files, points):
    published(tmp_path, files, result(ZOE, submitted))
    assert (totals(tmp_path)["Zoë Li"], totals(tmp_path, "gradebook_raw")["Zoë Li"]) == (
        points,
        "8",
    )


@pytest.mark.parametrize(
    "text",
    ["2026-03-13", "13.03.2026", "13/3/26", "3/13/2026", "13-Mar-26", "Friday, 13 March 2026"],
)
def test_a_day_alone_means_its_end(text):
    assert parse_moment(text, UTC) == datetime(2026, 3, 13, 23, 59, 59, tzinfo=UTC)


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"extensions.csv": "student,chapter,deadline\nZoë Li,4,01/02/2026"}, "line 2.*ambiguous"),
        ({"extensions.csv": "student,chapter,deadline\nZoë Li,4,46300"}, "a number, not a date"),
        ({"extensions.csv": "student,chapter,deadline\nZoë Li,4,13 March"}, "has no year"),
        (
            {"extensions.csv": "student,chapter,deadline\nZoë Li,4,2026-03-13 9:00 XYZ"},
            "cannot be read",
        ),
        ({"extensions.csv": "student,deadline\nZoë Li,2026-01-01"}, "needs a header row"),
        (
            {"overrides.csv": OVERRIDES.replace("Li,04.s", "Lee,04.s")},
            "line 2: 'Zoë Lee' is no one",
        ),
        ({"overrides.csv": OVERRIDES.replace("2.5", "25")}, "takes from 0 to 4 points"),
        ({"overrides.csv": OVERRIDES.replace("2.5", "2,5")}, "more cells than columns"),
        ({"overrides.csv": OVERRIDES.replace("near", '"near')}, "closing quote"),
        ({"overrides.csv": OVERRIDES + "Zoë Li,04.sum_to_size,1,"}, "line 4.*another line"),
        ({"overrides.csv": OVERRIDES.replace("sum_to", "to")}, "no exercise or question"),
        ({"roster.csv": "student\nAnn\nAnn"}, "listed twice"),
        ({"roster.csv": b"PK\x03\x04"}, "Excel workbook"),
        ({"course.toml": "sead = 1"}, "no setting 'sead'"),
        ({"course.toml": "[late]\npercent_per_day = -1"}, "0 or more"),
        ({"course.toml": "timezone = 'Paris, France'"}, "no time zone"),
        ({"course.toml": "seed = "}, r"course\.toml: Invalid"),
        ({"moodle.csv": "Identifier,Grade"}, "put the chapters into the name"),
    ],
)
def test_a_fault_in_a_file_is_named_and_nothing_is_written(tmp_path, files, message):
    with pytest.raises(CourseError, match=message):
        published(tmp_path, files, result(ZOE))
    assert not (tmp_path / "out").exists()


def test_a_roster_gives_absentees_zeros_and_lists_strangers(tmp_path):
    roster = "Student,ID,Alias\nAnn Lee,007,\nBo Ek,8,bobby|b2\nCy Ode,9,\nLee Ann,10,\n"
    senders = map(Sender, ["7", "bobby", "b2", "nobody", "ann-lee"])
    outputs = published(tmp_path, {"roster.csv": roster}, *map(result, senders))
    assert totals(tmp_path) == {
        "Ann Lee": "8",
        "Bo Ek": "8",
        "Cy Ode": "0",
        "Lee Ann": "0",
        "nobody": "8",
        "ann-lee": "8",  # which of the two, nobody can say
    }
    notes = "\n".join(outputs.attention)
    assert "nobody: Graded, but matches no one" in notes and "came in as b2 and as bobby" in notes


def test_canvas(tmp_path):
    roster = (
        "Student,ID,SIS User ID,SIS Login ID,Section\n    Points Possible,,,,\n"
        '"Doe, Jane",101,s1,jd,A\n"=Roe, Sam",102,s2,sr,B\n'
    )
    rules = RULES + '[columns]\n04 = "Homework 4 (555)"'
    senders = [Sender("doejane_101", "canvas", "101"), Sender("roesam_103", "canvas", "103")]
    published(tmp_path, {"roster.csv": roster, "course.toml": rules}, *map(result, senders))
    assert (tmp_path / "out/upload/canvas.csv").read_text().splitlines() == [
        "Student,ID,SIS User ID,SIS Login ID,Section,Homework 4 (555)",
        "Points Possible,,,,,10",
        '"Doe, Jane",101,s1,jd,A,8',
        '"\'=Roe, Sam",102,s2,sr,B,0',
        "roesam_103,103,,,,8",
    ]


@pytest.mark.parametrize(
    ("header", "settings", "maximum"),
    [
        ("Identifier,Full name,Grade,Maximum Grade,Last modified (submission)", "", "100.00"),
        (
            "ID,Name,Bewertung,Bestwertung,Abgabe",
            "[moodle]\ngrade='Bewertung'\nsubmitted='Abgabe'",
            "100",
        ),
    ],
)
def test_moodle(tmp_path, header, settings, maximum):
    sheet = (
        f"\ufeff{header},Last modified (grade)\n"
        f'Participant 11,Jane Doe,,{maximum},"Tuesday, 13 October 2026, 3:04 PM",-\n'
        f"Participant 12,Sam Roe,,{maximum},-,-\n"
    )
    files = {"moodle-04.csv": sheet, "course.toml": RULES + settings}
    outputs = published(tmp_path, files, result(Sender("Jane Doe", "moodle", "11")))
    filled = (tmp_path / "out/upload/moodle-04.csv").read_text(encoding="utf-8")
    assert filled == sheet.replace("Jane Doe,,", "Jane Doe,72,")
    assert outputs.attention == ["moodle-04.csv: no grade was entered for Participant 12, Sam Roe."]


def test_blackboard(tmp_path):
    header = "Last Name\tUsername\tQuiz |1\tHW 4 [Total Pts: 20 Score] |77\r\n"
    sheet = header + "Doe\tjdoe\t3\tNeeds Grading\r\nRoe\tsroe\t4\t\r\n"
    files = {"blackboard.xls": sheet.encode("utf-16"), "course.toml": RULES + "[columns]\n4='hw 4'"}
    published(tmp_path, files, result(Sender("jdoe", "blackboard", "jdoe"), "2026-10-01T00:00:00"))
    filled = (tmp_path / "out/upload/blackboard.xls").read_bytes().decode("utf-16")
    assert filled == sheet.replace("Needs Grading", "16")
