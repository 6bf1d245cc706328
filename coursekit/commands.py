"""What each subcommand does and prints. Each returns the exit status."""

import gc
import textwrap
from collections.abc import Mapping, Sequence
from pathlib import Path

from coursekit import catalog, points
from coursekit.answers.folder import read_workspace
from coursekit.answers.listing import Unreadable
from coursekit.audit import auditing
from coursekit.authoring.term_sheets import read_sheets
from coursekit.checks.verdict import Verdict
from coursekit.console import say
from coursekit.errors import CourseError
from coursekit.files import write_atomically
from coursekit.grading import workers
from coursekit.grading.grader import Grader
from coursekit.grading.gradescope import autograder_zip
from coursekit.grading.ledger import read_run
from coursekit.grading.rules import read_rules
from coursekit.grading.running import Request, grade_class, term_files
from coursekit.grading.tables import show_number
from coursekit.model import Chapter, Exercise
from coursekit.publishing.guides import guides
from coursekit.student import course_map, updating
from coursekit.student.scripts import run_script
from coursekit.student.workspace import hand_out, open_lab

_UNTRIED = ("blank", "missing")
_LISTED = 30  # lines of one kind, on the console


def lab(work: Path, options: list[str]) -> int:
    """Hand out new chapters, and open JupyterLab."""
    new = hand_out(work)
    for path in new:
        say(f"new: {path}")
    return open_lab(work, new[0] if new else None, options)


def check(work: Path, chapters: Sequence[Chapter], named: bool) -> int:
    """Print the points of the saved answers. `named` says that the user chose the chapters."""
    _require_work(work)
    folder = read_workspace(work)
    started = [c for c in chapters if any(folder.is_answered(each) for each in c.checked)]
    found: dict[str, Verdict] = {}
    for group, nbval in [(started, True), ([c for c in chapters if c not in started], False)]:
        with workers.on_this_machine(workers.Options(nbval)) as pool:
            found |= Grader(pool, None).grade_folder(folder, group)
    counted: dict[Exercise, Verdict] = {}
    for chapter in chapters:
        title = folder.notebooks[chapter].name if chapter in folder.notebooks else chapter.slug
        verdicts = {each: found[each.id] for each in chapter.checked}
        if chapter.is_project and not named and chapter not in started:
            say(f"{title}: a project, which counts once it is started\n", "dim")
            continue
        _print_chapter(title, verdicts, in_full=named)
        counted |= verdicts
    for note in folder.notes:
        say(note, "yellow")
    say(course_map.overview({e: found[e.id] for c in chapters for e in c.checked}).text)
    earned, possible = points.tally(counted)
    say(f"Total: {earned} of {possible} points", "bold")
    return 0 if earned == possible else 1


def update(work: Path) -> int:
    """Bring revised lessons into the student's notebooks."""
    _require_work(work)
    folder, status, count = read_workspace(work), 0, 0
    for chapter in catalog.chapters():
        found = folder.notebooks.get(chapter)
        path = work / (found.name if found else chapter.notebook_name)
        try:
            if path.exists() and (backup := updating.update(path, chapter)):
                say(f"updated {path}; as it was, it is in {backup}")
                if revised := updating.revised_answers(path):
                    say(f"  a revised docstring stands above your {', '.join(revised)}")
                count += 1
        except Unreadable as cause:
            say(f"{path} {cause}, and was left alone.", "yellow")
            status = 1
    for path in hand_out(work):
        say(f"new: {path}")
    say("Reload any that are open in JupyterLab." if count else "No lesson needed an update.")
    return status


def audit(chapters: Sequence[Chapter], seeds: int, sample: int | None) -> int:
    """Try the checks on mutants, and on other right answers."""
    exercises = [each for chapter in chapters for each in chapter.checked]
    said = 0
    for total in auditing.audit(exercises, seeds, sample):
        for fault in total.faults[said:]:
            say(fault, "red")
        said = len(total.faults)
    say(f"{total.caught:.1%} of {total.mutants} mutants are caught; {total.survivors} survive.")
    say(f"Other right answers were run {total.alternatives:,} times.")
    say(f"Faults: {said}, each listed above." if said else "Faults: 0.")
    is_whole = sample is None and len(chapters) == len(catalog.chapters())
    return int(bool(said) or (is_whole and total.caught < auditing.LEAST_CAUGHT))


def run(script: Path, arguments: list[str], work: Path) -> int:
    """Run a script on the student's engine."""
    if work != Path("work"):  # one that was named has to be there
        _require_work(work)
    return run_script(script, arguments, work)


def grade(request: Request) -> int:
    """Grade a class, and print the totals and what needs attention."""
    gc.set_threshold(20_000)  # or an eighth of the time goes to collecting among syntax trees
    outputs = grade_class(request, say)
    width = min(40, max(map(len, outputs.totals), default=0))
    for student, total in outputs.totals.items() if len(outputs.totals) <= _LISTED else ():
        possible = show_number(outputs.possible[student])
        points = "not graded yet" if total is None else f"{show_number(total):>4} of {possible}"
        say(f"{student:<{width}}  {points}")
    _print_some(outputs.attention, "in the report", "yellow")
    moved = [
        f"moved: {student}, {item}: {old} to {new}" for student, item, old, new in outputs.moved
    ]
    _print_some(moved, "in moved.csv")
    say(f"Graded {len(outputs.totals)} in all. Start with {request.out / 'report.html'}.", "bold")
    return 0


def gradescope(out: Path, term: Path | None, chapters: Sequence[Chapter], seed: int | None) -> int:
    """Write an autograder zip."""
    path = out / "upload" / f"gradescope-{'-'.join(each.number for each in chapters)}.zip"
    files = term_files(term, out, read_run(out))
    catalog.set_own(read_sheets(files))
    _print_some(files.unused, "in that folder", "yellow")
    write_atomically(path, autograder_zip(chapters, read_rules(files.used.get("course")), seed))
    say(f"wrote {path}. It holds the seed, so keep it from students.")
    return 0


def notebooks(chapters: Sequence[Chapter]) -> int:
    """Build course/, solutions/ and the generated pages."""
    from coursekit.publishing.notebooks import publish  # its libraries are slow to import

    for path in publish(Path(), chapters):
        say(f"wrote {path}")
    for name, text in guides().items():
        write_atomically(Path(name), text)
    return 0


def _print_some(lines: Sequence[str], where: str, style: str = "") -> None:
    for line in lines[:_LISTED]:
        say(line, style)
    if lines[_LISTED:]:
        say(f"and {len(lines) - _LISTED} more, {where}", style)


def _require_work(work: Path) -> None:
    if not work.is_dir():
        raise CourseError(f"there is no folder {work} yet: `make lab` makes it")


def _print_chapter(title: str, verdicts: Mapping[Exercise, Verdict], in_full: bool) -> None:
    earned, possible = points.tally(verdicts)
    say(f"{title}: {earned} of {possible} points", "bold")
    statuses = (v.status for e, v in verdicts.items() if e.points or v.status != "missing")
    if not in_full and all(each == "blank" for each in statuses):
        say("  not started\n", "dim")
        return
    for exercise, verdict in verdicts.items():
        style = "" if verdict.passed else "dim" if verdict.status in _UNTRIED else "red"
        worth = f"{points.earned(exercise.points, verdict)}/{exercise.points}"
        kind = "" if exercise.points else f" ({exercise.kind})"
        row = f"{worth if exercise.points else '':<3}  {verdict.status:<8} {verdict.summary}{kind}"
        say(f"  {verdict.exercise_id:<25} {row}", style)
        if not verdict.passed and verdict.status not in _UNTRIED:
            say(f"\n{textwrap.indent(verdict.explanation(), '      ')}\n")
    say("")
