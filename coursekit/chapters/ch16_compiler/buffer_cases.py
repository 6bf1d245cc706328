"""The cases of the arena. Any plan passes that is safe, and not wasteful."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import combinations

import numpy as np
from numpy.random import Generator

from coursekit.checks.sweeps import Chooser, sweep_of
from coursekit.model import Case, Observation, Probe
from minitorch.compiler import Buffer
from minitorch.compiler.passes import buffers

from .programs import peak

_Rows = Sequence[tuple[int, int, int]]  # a size, and the start and the stop of a lifetime
_SAMPLES: list[tuple[_Rows, str]] = [
    ([(64, 0, 3), (64, 0, 3)], "These two are alive together throughout, so one has to start at "
     "or above the other's end. Does each get an offset in bytes, even if its size and its "
     "lifetime equal another's?"),
    ([(64, 0, 3), (64, 1, 2)], "The second buffer is born and dies during the life of the first. "
     "Do you test for any position in common?"),
    ([(64, 0, 2), (64, 1, 3)], "One instruction reads the first buffer and writes the second, so "
     "they share one position. Does your test count the first and the last position of a range?"),
    ([(64, 2 * n, 2 * n + 1) for n in range(3)], "No two of these are ever alive together, so all "
     "can have one place. Are only those in a buffer's way that share a position with it?"),
    ([(64, n, n + 1) for n in range(3)], "Each of these is born right after the one before has "
     "died. A range's stop is no part of it. Do you take lifetimes that only touch for rivals?"),
    ([(128, 1, 2), (64, 0, 3)], "The second is born before the first, and outlives it, so neither "
     "end of its life lies in the other's. Does your test see that, whichever is placed first?"),
    ([(128, 0, 2), (64, 0, 2), (192, 0, 2)], "These three are all alive together, and differ in "
     "size. Each has to clear both of the others, over its whole length. Do you stop after one "
     "rival? Do you step past a rival by that rival's size, or by the new buffer's?"),
    ([(256, 0, 1), (128, 1, 2), (64, 0, 2)], "The last buffer has two rivals that never meet, and "
     "so can start at one offset. It has to clear both. Does the smaller hide the larger, as in a "
     "dict keyed by offset? Or do you move back down to the smaller one's end?"),
    ([(64, 0, 2), (64, 1, 4), (128, 2, 4)], "Only one small buffer is a rival of the large one. "
     "Does a buffer fit whole into its gap? Do you go through the rivals in the order of their "
     "offsets, and never move back down?"),
    ([(64, 0, 10), (64, 5, 14), (192, 12, 14)], "The large buffer can cover a small rival and "
     "stick out at both ends, so that neither of its own ends lies in that rival. Does your test "
     "for a free place notice a rival that is wholly inside it?"),
    ([(64, 0, 1), (64, 0, 3), (64, 2, 4), (64, 2, 3)], "A buffer that is placed late can lie "
     "below an earlier one, in a gap. Do you meet the rivals in the order of their offsets? If "
     "not, a step past one can land on another that you have passed."),
    ([(256, 0, 1), (128, 2, 3), (64, 1, 3), (64, 0, 2)], "The last buffer's two rivals never meet, "
     "so the small one can start above the large one's start, and end below its end. A gap has to "
     "be clear of both. Are rivals sorted by where they start in memory? Do you stop too early, or "
     "move back down?"),
    ([(64, n, n + 2) for n in range(8)], "In this chain two places are enough, used in turn. Do "
     "you look for a gap below the rivals, or always go above them? A gap of exactly the right "
     "size will do."),
    ([(64 * (4 - n), 2 * n, 2 * n + 1) for n in range(4)], "No two of these are alive together, "
     "and each is smaller than the last. Can a buffer take over space that had another size?"),
]  # fmt: skip
_CLASH = (
    "The plan below puts two buffers into the same bytes. Why did one not count as being in the "
    "other's way? Look at your test of the lifetimes, at your test of the addresses, and at the "
    "order in which you meet the rivals."
)


def _clash(offsets: Mapping[Buffer, int], lives: Mapping[Buffer, range]) -> str:
    """The first two buffers that are alive together and have a byte in common, and how."""
    for low, high in combinations(sorted(lives, key=lambda b: (offsets[b], -b.size)), 2):
        if offsets[high] >= offsets[low] + low.size:
            continue
        if common := set(lives[low]) & set(lives[high]):
            first, second = (
                f"the one of {lives[b]}, at bytes {offsets[b]} to {offsets[b] + b.size - 1}"
                for b in (high, low)
            )
            is_inside = offsets[high] + high.size <= offsets[low] + low.size
            how = "lies wholly within" if is_inside else "starts within"
            return f"{first}, {how} {second}, and both are alive at position {min(common)}"
    return "none"


def _probe(rows: _Rows, *, is_sized: bool = True, is_reordered: bool = False) -> Probe:
    made = [Buffer(size, np.dtype("uint8")) for size, _, _ in rows]
    sizes = {each: each.size for each in made}
    lives = {each: range(*row[1:]) for each, row in zip(made, rows, strict=True)}
    given = [*lives.items()][:: -1 if is_reordered else 1]
    offsets = buffers.assign_offsets(dict(sizes), dict(given))
    advice = "Return a dict from each buffer to its offset, and nothing else."
    yield Observation("it returns a dict", isinstance(offsets, Mapping), advice, is_telling=True)
    wrong = (
        f"the one of {b.size} bytes in {lives[b]}, which has {offsets.get(b, 'no offset')}"
        for b in made
        if offsets.get(b) is None or offsets[b] < 0 or offsets[b] % 64
    )
    advice = (
        "Every buffer needs an offset, in bytes. Is one skipped, or are places counted in slots? "
        "A buffer's offset plus its size is already the first free byte, with no 1 to add."
    )
    label = "a buffer that is not at a multiple of 64 from 0 up"
    yield Observation(label, next(wrong, "none"), advice, is_telling=True)
    yield Observation("your offsets", [offsets[b] for b in made[:12]], is_context=True)
    yield Observation("buffers that clash", _clash(offsets, lives))
    if is_sized:
        arena, least = max((offsets[b] + b.size for b in made), default=0), peak(sizes, lives)
        found = "at most twice the peak" if arena <= 2 * least else f"{arena} bytes"
        yield Observation(f"the arena, for a peak of {least} bytes", found)


def _case(rows: _Rows, **options: bool) -> Case:
    described = "; ".join(f"{size} bytes in range({a}, {b})" for size, a, b in rows)
    description = f"buffers of {described}" if 0 < len(rows) < 9 else f"{len(rows)} buffers"
    return Case(description, partial(_probe, rows, **options))


def buffer_cases(rng: Generator) -> Iterator[Case]:
    """Generated programs are held only to safety: on a short one, first fit may be unlucky."""
    for rows, hint in _SAMPLES:
        yield _case(rows).hinting(hint)
    rows = [(64, 0, 2), (64, 0, 2), (64, 3, 4), (64, 5, 6)]
    hint = "The two dicts list the buffers in different orders. Do you pair them up by position?"
    description = f"{_case(rows).description}, with lives in reverse order"
    yield Case(description, partial(_probe, rows, is_reordered=True), hint=hint)
    hint = "A program may have no temporaries, and then the plan is empty. Is a max taken of none?"
    yield _case([]).hinting(hint)

    choose, trials = Chooser(), []
    for number in range(60):
        starts = [choose(range(6)) for _ in range(4 + number // 15)]
        rows = [(64 * choose([1, 1, 2, 3, 5]), n, n + choose([1, 2, 2, 3, 6])) for n in starts]
        trials.append(_case(rows, is_sized=False))
    yield sweep_of("many short programs", trials).hinting(_CLASH)

    starts = np.sort(rng.integers(0, 150, 100)).tolist()
    mixed = [(64 * int(rng.integers(1, 9)), n, n + int(rng.integers(1, 12))) for n in starts]
    yield _case(mixed).hinting(
        "A long program leaves gaps of many sizes. If the arena is too large, do you take the "
        "lowest place that fits, even part of a gap? If buffers clash, a place has to clear every "
        "rival. Does your search stop early, or meet rivals out of the order of their offsets?"
    )
