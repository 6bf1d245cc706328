"""The limits on an answer, and what is raised when it passes one."""

import io
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from coursekit.checks import memory

CONTAINER_MEMORY = memory.container_limit()
MAX_MEMORY = memory.allowance(CONTAINER_MEMORY)  # bytes, on top of what the process held before
# For an answer's process and all that it starts. In a small container, the grader needs the rest.
MAX_TOTAL_MEMORY = min(2 * MAX_MEMORY, (CONTAINER_MEMORY or 4 * MAX_MEMORY) * 3 // 4)
MAX_PRINTED = 50_000_000  # characters, in one case
MAX_PROCESSES = 32
MAX_FILE_BYTES = 20_000_000
# The watchdog stops most answers, and can say where. The rest are stopped from outside, after:
PROCESSOR_ALLOWANCE, CLOCK_ALLOWANCE = 1.5, 4  # times the exercise's own limit
_KEPT = 600
_STACK_FRAMES = 1000  # Python's default


class OverLimit(BaseException):
    """Not an Exception, so that an answer's `except Exception` does not swallow it."""


class OutOfTime(OverLimit):
    """The processor time is used up."""


class OutOfMemory(OverLimit):
    """The memory is used up."""


class TooMuchOutput(OverLimit):
    """Too much was printed."""


class Printed(io.TextIOBase):
    """Stands in for stdout, and keeps the beginning."""

    def __init__(self, kept: int = _KEPT) -> None:
        self.kept = kept
        self.beginning = ""
        self.count = 0

    def write(self, text: str) -> int:
        """Count the text, and raise once there is too much of it."""
        self.beginning += text[: self.kept - len(self.beginning)]
        self.count += len(text)
        if self.count > MAX_PRINTED:
            raise TooMuchOutput
        return len(text)

    def text(self) -> str:
        """The beginning of what was printed."""
        return self.beginning.rstrip() + (" ..." if self.count > self.kept else "")


@contextmanager
def standard_recursion_limit() -> Iterator[None]:
    """Give the block the same depth of calls everywhere, whatever an earlier cell has set."""
    before = sys.getrecursionlimit()
    sys.setrecursionlimit(sum(1 for _ in traceback.walk_stack(None)) + _STACK_FRAMES)
    try:
        yield
    finally:
        sys.setrecursionlimit(before)


def room_for_tasks() -> int:
    """A ceiling on this user's processes and threads, well above what they have now."""
    with suppress(OSError):  # Linux counts all of them, for all users, here
        return int(Path("/proc/loadavg").read_text().split()[3].partition("/")[2]) + 2000
    return 0


def limit_this_process(tasks: int = 0) -> None:
    """Permanently: have the operating system refuse what the watchdog would notice too late."""
    if sys.platform == "linux":
        import resource

        data = memory.own_bytes().data + MAX_MEMORY
        wanted = {resource.RLIMIT_DATA: data, resource.RLIMIT_FSIZE: MAX_FILE_BYTES}
        wanted |= {resource.RLIMIT_NPROC: tasks} if tasks else {}
        for kind, limit in (wanted | {resource.RLIMIT_CORE: 0}).items():
            with suppress(ValueError):  # the limit is lower already
                resource.setrlimit(kind, (limit, limit))
