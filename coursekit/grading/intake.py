"""Whose files are whose: a folder for each student, a flat folder, or a platform's download."""

import re
from collections import Counter
from dataclasses import dataclass, field, replace
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from coursekit import catalog
from coursekit.errors import CourseError
from coursekit.notebooks import listing
from coursekit.notebooks.listing import File, Unreadable

LATE = "late"  # all that Canvas says of the time
_BLACKBOARD = re.compile(r"(.+)_([^_]+)_attempt_(\d{4}-\d\d-\d\d)-(\d\d)-(\d\d)-(\d\d)(\.txt|_.+)")
_MOODLE = re.compile(r"([^/]+)_(\d+)_assignsubmission_(file|onlinetext)_?/?(.*)")
_CANVAS = re.compile(r"(?:(LATE)_)?([^\W_]+(?:-[^\W_]+)*)(_(?i:late))?_(\d+)_(\d{3,})_(.+)")
_LAYOUT = (
    "Give a folder or zip with a folder, a zip or a notebook for each student, named after them, "
    "or a download from Canvas, Moodle or Blackboard."
)


class Sender(NamedTuple):
    name: str
    platform: str = ""
    id: str = ""  # on that platform


@dataclass
class Submission:
    sender: Sender
    files: list[File] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def find_submissions(source: Path) -> tuple[list[Submission], list[str]]:
    """One for each sender, by name, and a note for each file that is nobody's."""
    if not source.exists():
        raise CourseError(f"there is no folder or zip {source}")
    found: dict[Sender, Submission] = {}
    notes: list[str] = []
    files = []
    if source.is_dir():
        for entry in sorted(each for each in source.iterdir() if listing.is_visible(each.name)):
            if entry.is_dir():
                own: list[str] = []
                inside = listing.in_folder(entry, own)
                named = [replace(each, name=f"{entry.name}/{each.name}") for each in inside]
                if not _is_download(inside):
                    known = _on_platform(f"{entry.name}/")
                    sender = known[0][0] if known else Sender(entry.name)
                    found.setdefault(sender, Submission(sender)).notes += own
                files += inside if _is_download(inside) else named
            else:
                files += _download_in(entry) or [listing.on_disk(entry, entry.name)]
    else:
        files = _without_wrapper(_zip(source))

    for file in files:
        if owned := _attribute(file):
            sender, own_file = owned
            submission = found.setdefault(sender, Submission(sender))
            submission.files += [own_file] if own_file else []
        else:
            notes.append(f"{file.name} names no student, and was not graded.")
    if not found:
        raise CourseError(f"{source} holds no student's work. {_LAYOUT}")
    return _with_distinct_names(list(found.values())), notes


def _zip(path: Path) -> list[File]:
    try:
        if path.suffix.lower() != ".zip":
            raise Unreadable(f"is neither a folder nor a zip. {_LAYOUT}")
        return listing.in_zip(path)
    except Unreadable as cause:
        raise CourseError(f"{path} {cause}") from None


def _download_in(path: Path) -> list[File]:
    """A platform's zip, dropped into the folder as it came. Any other zip is one student's."""
    try:
        files = [] if _on_platform(path.name) else _zip(path)
    except CourseError:
        return []
    return files if _is_download(files) else []


def _is_download(files: list[File]) -> bool:
    senders = {each[0] for file in files for each in _on_platform(file.name)}
    return len(senders) > 1


def _without_wrapper(files: list[File]) -> list[File]:
    """Zipping a class's folder puts that folder's name before every path."""
    tops = {file.name.partition("/")[0] for file in files}
    inner = [replace(file, name=file.name.partition("/")[2]) for file in files]
    senders = {owned[0] for file in inner if file.name and (owned := _attribute(file))}
    is_wrapper = len(tops) == 1 and len(senders) > 1 and not _on_platform(files[0].name)
    return inner if is_wrapper else files


def _on_platform(name: str) -> list[tuple[Sender, str, str]]:
    """If a platform made this name: the sender, their own name for the file, and when it came."""
    top = name.partition("/")[0]
    if match := _MOODLE.fullmatch(name):
        own = match[4] if match[3] == "file" else ""
        return [(Sender(match[1], "moodle", match[2]), own, "")]
    if top == name and (match := _BLACKBOARD.fullmatch(name)):
        own = "" if match[7] == ".txt" else match[7][1:]  # without a name, it is the receipt
        time = f"{match[3]}T{match[4]}:{match[5]}:{match[6]}"
        return [(Sender(f"{match[1]}_{match[2]}", "blackboard", match[2]), own, time)]
    if top == name and (match := _CANVAS.fullmatch(name)):
        sender = Sender(f"{match[2]}_{match[4]}", "canvas", match[4])
        return [(sender, match[6], LATE if match[1] or match[3] else "")]
    return []


def _attribute(file: File) -> tuple[Sender, File | None] | None:
    for sender, own, submitted in _on_platform(file.name):
        return sender, replace(file, name=own, submitted=submitted) if own else None
    top, _, rest = file.name.partition("/")
    if rest:
        return Sender(top), replace(file, name=rest)
    if file.suffix not in (".ipynb", ".zip"):
        return None
    slugs = "|".join(chapter.slug for chapter in catalog.chapters())
    name = re.sub(r"(?i)(\.ipynb|\.zip)+$", "", file.name)
    name = re.sub(
        rf"(?i){slugs}| ?\(\d+\)|(^|[ _-])(hw|ch|chapter|homework|week)[ _-]?\d+", "", name
    )
    return (Sender(name.strip(" _-")), file) if name.strip(" _-") else None


def _with_distinct_names(submissions: list[Submission]) -> list[Submission]:
    """Blackboard's names lose the assignment's title, and Moodle's namesakes gain numbers."""
    on_blackboard = [each.sender for each in submissions if each.sender.platform == "blackboard"]
    title = _common_title([sender.name for sender in on_blackboard])
    counts = Counter(each.sender.name for each in submissions)
    merged: dict[str, Submission] = {}
    for each in submissions:
        sender = each.sender
        if sender.platform == "blackboard":  # a user name may hold an underscore too
            user = sender.name.removeprefix(title) if title else sender.id
            sender = Sender(user, sender.platform, user)
        elif counts[sender.name] > 1 and sender.id:
            sender = sender._replace(name=f"{sender.name} ({sender.id})")
        whole = merged.setdefault(sender.name, Submission(sender))
        whole.files += each.files
        whole.notes += each.notes
    return [merged[name] for name in sorted(merged)]


def _common_title(names: list[str]) -> str:
    if len(names) < 2:
        return ""
    words = [name.split("_")[:-1] for name in names]
    shared = [each[0] for each in takewhile(lambda w: len(set(w)) == 1, zip(*words, strict=False))]
    return "".join(f"{word}_" for word in shared)
