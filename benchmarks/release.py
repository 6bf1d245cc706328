"""The last release, taken from git, so that one run can time it beside today's."""

import compileall
import importlib
import io
import subprocess
import sys
import tempfile
import time
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

LAST_RELEASE = "fbc5bac"
ROOT = Path(__file__).parents[1]


@contextmanager
def extracted(commit: str, *paths: str) -> Iterator[Path | None]:
    """A temporary folder with these paths of that commit, or None if git cannot provide them."""
    command = ["git", "archive", "--format=zip", "--end-of-options", commit, *paths]
    try:
        archive = subprocess.run(command, cwd=ROOT, capture_output=True, check=True).stdout
    except (OSError, subprocess.CalledProcessError):  # no git, a download, or a shallow clone
        archive = None
    if archive is None:
        yield None
        return
    with tempfile.TemporaryDirectory() as folder:
        zipfile.ZipFile(io.BytesIO(archive)).extractall(folder)
        yield Path(folder)


def seconds_to_grade(release: Path, *arguments: str) -> float:
    """How long the `grade` command takes in a folder that holds a release's two packages."""
    compileall.compile_dir(release, quiet=1)  # as an installation would have
    command = [sys.executable, "-m", "coursekit", "grade", *arguments]
    began = time.perf_counter()
    subprocess.run(command, cwd=release, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - began


def import_engine_from(folder: Path) -> None:
    """Make `minitorch` mean the copy in that folder, in a process that has not imported it yet."""
    sys.path.insert(0, str(folder))
    found = Path(str(importlib.import_module("minitorch").__file__))
    if not found.is_relative_to(folder):
        raise RuntimeError(f"minitorch had been imported already, from {found.parent}")
