"""How much memory an answer may take: 1 GB, or less in a container that has little."""

import mmap
import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

VARIABLE = "MINITORCH_MEMORY_MB"  # the container's limit, for where Linux does not show it
_STATM = Path("/proc/self/statm")
_USUAL = 1024**3


class Usage(NamedTuple):
    """A process's memory, in bytes."""

    resident: int
    data: int  # as RLIMIT_DATA counts it, and the stack


def own_bytes() -> Usage:
    """This process's. Where there is no /proc, it raises OSError."""
    with _STATM.open("rb", buffering=0) as file:
        pages = file.read(200).split()
    return Usage(int(pages[1]) * mmap.PAGESIZE, int(pages[5]) * mmap.PAGESIZE)


def container_limit(root: Path = Path("/")) -> int | None:
    """The lowest memory limit on this process's control groups, in bytes."""
    if os.environ.get(VARIABLE, "").isdecimal():
        return int(os.environ[VARIABLE]) * 1024**2
    groups = {"/"}
    with suppress(OSError):
        lines = (root / "proc/self/cgroup").read_text(encoding="utf-8").splitlines()
        fields = [line.split(":", 2) for line in lines]
        groups |= {each[-1] for each in fields if each[1:2] in ([""], ["memory"])}
    limits = []
    for folder in {each for group in map(Path, groups) for each in (group, *group.parents)}:
        for layout in ("{}/memory.max", "memory/{}/memory.limit_in_bytes"):  # versions 2 and 1
            file = root / f"sys/fs/cgroup/{layout.format(folder)}"
            with suppress(OSError, ValueError):  # no limit reads "max"
                limits.append(int(file.read_text(encoding="utf-8")))
    return min(limits, default=None)


def allowance(limit: int | None) -> int:
    """Bytes for one answer. Half of a small container is left for the grader and for Python."""
    return _USUAL if limit is None else min(_USUAL, limit // 2)
