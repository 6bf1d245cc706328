"""The case that launches a kernel, and the hints that several kernels share."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from coursekit.model import Case, Observation, Probe
from minitorch.backends import simulator as xp
from minitorch.cuda import simulate

from .evidence import unwritten

BLOCK_BEFORE = "How many elements belong to the blocks before a thread's own?"
# By the number of elements, what is new about it.
SIZES = {
    1: "There is one element, so only the very first thread has work, and all others are spare.",
    0: "There are no elements. The result is a new, empty array, with the usual shape and dtype.",
    255: "A few elements pass, and these fill all but one thread of a block. Does every thread "
    "find its own element, and does the last stay idle?",
    256: "These elements fill a block exactly, so its last thread has work too.",
    257: "This is the first case whose work needs a second block. There a thread's number in its "
    "block is not its element's number. Does each index and each test use the right one? "
    f"{BLOCK_BEFORE}",
    600: f"Two blocks pass, and this case needs more. {BLOCK_BEFORE}",
}
SMALL_BLOCKS = (
    "Blocks of 256 threads pass, and these have 4. A kernel learns the size of its block from "
    "blockDim.x, and cannot assume it."
)
_TOO_BUSY = (
    "The numbers are right, but one thread makes more than {} reads and writes. Does it loop over "
    "a row, a block, or a run of equal values? Its work must not grow with the input: the grid is "
    "the loop."
)
_FLOAT32 = (
    "Doubles pass, and here T is float. Is every variable, pointer and constant right for both "
    "types?"
)
TOGETHER = (
    "The simpler cases pass, and this one combines their features. Find the first wrong element. "
    "Which two features meet there, and does your kernel assume a size or take a shortcut?"
)
WIDE_CLASS = (
    "This class number needs more than 16 bits. In a short, 65540 becomes 4. Does the target pass "
    "through a narrow type, or does anything assume a largest class?"
)
_CONTENDED = (
    "The sums are right, but a block makes more than four atomic adds. Finish the reduction "
    "within the block, even a partly filled one, so that one thread can add for all."
)
FEW = 40  # reads and writes by one thread


def launch_case(
    described: str,
    launch: Callable[..., Any],
    *given: Any,
    allowed: int = FEW,
    tolerance: float = 1e-9,
    hint: str = "",
    advice: str = "Follow one thread by hand: which elements does it read, and which write?",
    if_unwritten: str = "",
) -> Case:
    """`launch` takes xp and the arguments, and returns the kernel's output, or its two.

    `if_unwritten` takes the place of `hint` if part of the output is never written.
    """
    arrays = [each for each in given if isinstance(each, np.ndarray)]
    is_single = any(each.dtype == np.float32 for each in arrays)

    def probe() -> Probe:
        with simulate(kernels=True) as simulation:
            there = [xp.array(each) if isinstance(each, np.ndarray) else each for each in given]
            result = launch(xp, *there)
        if not isinstance(result, tuple):
            left = unwritten(simulation, result)
            yield replace(left, advice=if_unwritten, is_telling=True) if if_unwritten else left
        named = {"overlap": result[0], "total": result[1]} if isinstance(result, tuple) else {}
        for name, value in (named or {"the output": result}).items():
            yield Observation(name, value, advice, tolerance=1e-4 if is_single else tolerance)
        launches = simulation.launches
        is_shared = all(each.busiest <= allowed for each in launches)
        too_busy = _TOO_BUSY.format(allowed)
        yield Observation("the threads share the work", is_shared, too_busy, is_telling=True)
        if named:
            is_sparing = all(each.atomics <= 4 * each.blocks for each in launches)
            yield Observation(
                "each block makes only a few atomic adds", is_sparing, _CONTENDED, is_telling=True
            )

    if is_single:
        return Case(f"float32, {described}", probe, hint=hint or _FLOAT32)
    return Case(described, probe, hint=hint)
