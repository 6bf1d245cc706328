"""Putting a fault that runtime.cpp reports into words."""

from typing import Any, NamedTuple

from minitorch.backends.emulator.compiler import KernelError

_NONE, _OUT_OF_RANGE, _RACE, _UNWRITTEN, _LOST_AT_BARRIER, _ENDLESS, _BAD_INDEX = range(7)
_VERBS = ("reads", "writes", "adds atomically to")


class Reply(NamedTuple):
    fault: int
    thread: int
    kind: int
    place: int  # bytes into the arena, or 0 for shared memory
    other_thread: int
    other_kind: int
    line: int
    busiest: int
    atomics: int


class Scene(NamedTuple):
    threads_per_block: int
    arrays: dict[str, Any]
    offsets: dict[str, int]

    def thread(self, number: int) -> str:
        block, thread = divmod(number, self.threads_per_block)
        return f"thread {thread} of block {block}"

    def element(self, place: int) -> tuple[str, int]:
        """The array that lies nearest to a place, and the index there."""

        def distance(name: str) -> int:
            start = self.offsets[name]
            return int(max(start - place, place - start - self.arrays[name].nbytes, 0))

        name = min(self.arrays, key=distance)
        return name, (place - self.offsets[name]) // self.arrays[name].itemsize


def fault_in(reply: Reply, scene: Scene) -> KernelError | None:
    if reply.fault == _NONE:
        return None
    who = scene.thread(reply.thread)
    if reply.fault == _OUT_OF_RANGE:
        return KernelError(f"out of range: {who} {_VERBS[reply.kind]} {_stray(reply.place, scene)}")
    if reply.fault == _RACE:
        return KernelError(_race(reply, scene))
    messages = {
        _UNWRITTEN: f"{who} uses shared memory that no thread of its block has written",
        _LOST_AT_BARRIER: "not every thread of the block comes to this __syncthreads()",
        _ENDLESS: f"{who} is in a loop that does not end",
        _BAD_INDEX: f"out of range: {who} indexes past the end of an array that it declares",
    }
    return KernelError(messages[reply.fault], reply.line)


def _stray(place: int, scene: Scene) -> str:
    name, index = scene.element(place) if scene.arrays else ("", 2**40)
    if abs(index) >= 2**31:
        return "memory far from any of its arrays"
    return f"{name}[{index}], and {name} has {scene.arrays[name].size} elements"


def _race(reply: Reply, scene: Scene) -> str:
    place = "{}[{}]".format(*scene.element(reply.place)) if reply.place else "shared memory"
    blocks = {each // scene.threads_per_block for each in (reply.thread, reply.other_thread)}
    return (
        f"a race on {place}: {scene.thread(reply.other_thread)} {_VERBS[reply.other_kind]} it, and "
        f"{scene.thread(reply.thread)} {_VERBS[reply.kind]} the same place, "
        + ("with no barrier between" if len(blocks) == 1 else "and blocks run in no fixed order")
    )
