"""The challenge of chapter 13: the running sums of each row, by one block of threads."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from numpy.random import Generator

from coursekit.checks.observations import show
from coursekit.checks.rules import draw
from coursekit.model import Case, GetAnswer, Observation, Probe
from coursekit.standalone import Challenge
from minitorch.backends import simulator as xp
from minitorch.cuda import Kernel, simulate
from minitorch.devices import Array, Shape

from .evidence import ALL_WRITTEN, unwritten
from .prefix_sum_variants import ALTERNATIVES, MISTAKES

DECLARATION = "void prefix_sum(const T* x, T* y, long long columns)"
_THREADS = 256
_ALLOWED = 100  # reads and writes by one thread, for every 256 columns
_STARTER = f'''
def prefix_sum_body() -> str:
    """{DECLARATION}"""
    raise NotImplementedError  # about 20 lines
'''
_SHARED = "the threads share the work"
_EARLIER = "y, without its last column"
_BY_HAND = (
    "Follow three threads by hand. Each sum needs its own element and every earlier one, once. "
    "Does each round add a slot from the left, and what does a thread add that has no such slot?"
)
_TOO_BUSY = (
    "The sums are right, but some thread makes too many reads and writes. Does it walk along the "
    "slots, or add up earlier columns again? Which of its additions has another thread made "
    "already?"
)
_SHAPES: dict[Shape, str] = {
    (1, 3): "",
    (1, 1): "The row has one element, which is its own sum. All other threads are spare.",
    (1, 256): "A few columns pass, and this row fills the block. Do your rounds reach from the "
    "first slot to the last, with each thread doing only its share?",
    (2, 3): "One row passes, and here there are two. Where does each begin, in x and in y?",
    (1, 257): "This row is longer than the block. Its last column needs the total of the first "
    "256, in the precision of T, and every thread has to come to every barrier.",
    (1, 512): "This row is exactly two blocks long, so every slot is used twice. Does each "
    "element of the second half get the first half's total, once?",
    (2, 600): "These rows need three passes of 256 columns. Does the third get the total of both "
    "before it, and each row start from 0?",
}
_HUGE_LAST = (
    "The last element is huge. The sums before it do not contain it, and cannot be recovered from "
    "a total that does: subtracting it again would cancel all their digits."
)
_DIGITS = (
    "Each digit of a sum here counts how often one element was added, and has to be 1 up to the "
    "sum's own element. Which is missing, or counted twice? Does the gap double in each round, and "
    "does a thread add the other slot's latest sum, not its original element?"
)
_INFINITE_LAST = (
    "The last element is ∞, as a sum that overflows would be, and the sums before it must not "
    "notice. Does a thread read a later slot, and multiply it by 0 or subtract it again? With ∞, "
    "both give NaN."
)
_INFINITE_FIRST = (
    "The first element is ∞, so every sum is ∞. Is a slot masked by a product with 0, or is one "
    "sum subtracted from another, as for a carry or a rounding error? With ∞, both give NaN."
)
_TOGETHER = (
    "These rows need six passes. One has a stretch of zeros, and a huge element in a later pass. "
    "Is the total carried through every pass, and is no sum found by a subtraction?"
)
_FLOAT32 = "Doubles pass, and here T is float. Is every variable and pointer right for both types?"


def _probe(answer: GetAnswer, x: Array) -> Probe:
    rows, columns = x.shape
    with simulate(kernels=True) as simulation:
        y = xp.empty(x.shape, x.dtype)
        Kernel(DECLARATION, answer())(rows, _THREADS, xp.array(x), y, columns)
    yield unwritten(simulation, y)
    yield Observation("y", y)
    allowed = _ALLOWED * -(-columns // _THREADS)
    yield Observation(_SHARED, simulation.launches[-1].busiest <= allowed)


def _some_sums(answer: GetAnswer, x: Array, label: str, end: int | None) -> Probe:
    with simulate(kernels=True):
        y = xp.empty(x.shape, x.dtype)
        Kernel(DECLARATION, answer())(len(x), _THREADS, xp.array(x), y, x.shape[1])
    yield Observation(label, y[:, :end])


def _cases(rng: Generator, answer: GetAnswer) -> Iterator[Case]:
    samples = [(draw(rng, shape), hint) for shape, hint in _SHAPES.items()]
    samples.insert(2, (10.0 ** np.arange(6)[None], _DIGITS))
    samples += [(np.array([[0.5, 0.25, 1e18]]), _HUGE_LAST)]
    samples += [(draw(rng, (1, 3)).astype("float32"), _FLOAT32)]
    long = draw(rng, (2, 1300))
    long[0, 256:512], long[0, 700] = 0, 1e18
    samples += [(long, _TOGETHER)]
    for x, hint in samples:
        is_single = x.dtype == "float32"
        described = f"x = {show(x)}" if x.size < 7 else f"x of shape {x.shape}"
        expected = [
            ALL_WRITTEN,
            Observation("y", x.cumsum(1), _BY_HAND, tolerance=1e-5 if is_single else 1e-9),
            Observation(_SHARED, True, _TOO_BUSY, is_telling=True),
        ]
        described = f"float32, {described}" if is_single else described
        yield Case(described, partial(_probe, answer, x), expected, hint=hint)
    x = np.append(np.ones(_THREADS - 1), np.inf)[None]
    expected = [Observation(_EARLIER, x.cumsum(1)[:, :-1])]
    probe = partial(_some_sums, answer, x, _EARLIER, -1)
    yield Case("a row of 255 ones, and then ∞", probe, expected, hint=_INFINITE_LAST)
    x = np.append(np.inf, np.ones(2 * _THREADS))[None]
    probe, expected = partial(_some_sums, answer, x, "y", None), [Observation("y", x.cumsum(1))]
    yield Case("a row of ∞, and then 512 ones", probe, expected, hint=_INFINITE_FIRST)


PREFIX_SUM = Challenge(
    "13.prefix_sum",
    f"{__package__}.prefix_sum_answer:prefix_sum_body",
    _cases,
    MISTAKES,
    ALTERNATIVES,
    seconds=15,
    needs_compiler=True,
    starter=_STARTER,
)
