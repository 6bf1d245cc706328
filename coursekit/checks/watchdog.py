"""Stopping an answer from within its own process, so that the check can say where it was.

Time is the processor's, not the clock's: a busy machine or a paused debugger uses none of it.
A timer's signal interrupts the answer. Where there is no such timer, as on Windows, a thread does.
In a web page, which has neither, `web/src/worker.js` sends the same signal, by the clock.
"""

import math
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from coursekit.checks import memory
from coursekit.checks.limits import MAX_MEMORY, OutOfMemory, OutOfTime, OverLimit

Look = Callable[[], type[OverLimit] | None]  # what to raise now, if anything
_INTERVAL = 0.05  # seconds between two looks
_TIME_TO_UNWIND = 1.0  # then it is raised again, in case a bare `except` caught it
_IS_IN_A_PAGE = sys.platform == "emscripten"


@contextmanager
def watchdog(seconds: float, is_paused: Callable[[], bool] = lambda: False) -> Iterator[None]:
    """Raise an OverLimit in this thread, if the block takes too much time or memory.

    After a pause, as at a debugger's prompt, the time starts anew.
    """
    deadline, ceiling = time.process_time() + seconds, _resident_bytes() + MAX_MEMORY
    raised_at = -math.inf

    def look() -> type[OverLimit] | None:
        nonlocal deadline, raised_at
        if is_paused():
            deadline = time.process_time() + seconds
            return None
        now, is_large = time.process_time(), _resident_bytes() > ceiling
        if (now <= deadline and not is_large) or now < raised_at + _TIME_TO_UNWIND:
            return None
        raised_at = now
        return OutOfMemory if is_large else OutOfTime

    has_timer = hasattr(signal, "setitimer") or _IS_IN_A_PAGE
    is_main = threading.current_thread() is threading.main_thread()
    with (_by_signal if has_timer and is_main else _by_thread)(look):
        yield


@contextmanager
def _by_signal(look: Look) -> Iterator[None]:
    outer = signal.getsignal(signal.SIGPROF)  # another watchdog's, or a profiler's

    def on_tick(number: int, frame: object) -> None:
        if callable(outer):
            outer(number, frame)  # type: ignore[arg-type]
        if error := look():
            raise error

    signal.signal(signal.SIGPROF, on_tick)
    timer = None if _IS_IN_A_PAGE else signal.setitimer(signal.ITIMER_PROF, _INTERVAL, _INTERVAL)
    try:
        yield
    finally:
        if timer is not None:
            signal.setitimer(signal.ITIMER_PROF, *timer)
        # By default a tick that is still on its way would end the process.
        signal.signal(signal.SIGPROF, outer if callable(outer) else signal.SIG_IGN)


@contextmanager
def _by_thread(look: Look) -> Iterator[None]:
    watched, finished = threading.get_ident(), threading.Event()

    def watch() -> None:
        import ctypes

        raise_in_thread = ctypes.pythonapi.PyThreadState_SetAsyncExc
        while not finished.wait(_INTERVAL):
            if (error := look()) and not finished.is_set():
                raise_in_thread(ctypes.c_ulong(watched), ctypes.py_object(error))

    thread = threading.Thread(target=watch, daemon=True)
    with suppress(RuntimeError):  # no thread is to be had: the block runs unwatched
        thread.start()
    try:
        yield
    finally:
        finished.set()
        if thread.is_alive():
            thread.join()


def _resident_bytes() -> int:
    """The memory that this process holds, or 0 where that cannot be known."""
    with suppress(OSError):
        return memory.own_bytes().resident
    with suppress(ImportError):
        import psutil

        return psutil.Process().memory_info().rss
    return 0
