"""The personal problem of chapter 17: the costs of a generated kernel, from the rules alone.

Every variant has the same five lines. Variants differ in the block's shape and in five constants.
"""

import textwrap
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from coursekit.formulas import Choices
from coursekit.model import Case, GetAnswer, Mistake, Observation, Probe, Variant
from coursekit.standalone import Problem, personal_problem

_ADVICE = {
    "sectors_read": "Each warp pays for the distinct sectors that its active lanes touch in x, and "
    "not for those between. Eight floats share a sector, counted from the start of x. Is a warp "
    "32 threads in row order, the last one included?",
    "bank_conflicts": "Each warp makes two requests to tile, counted apart. Each costs the number "
    "of distinct words in its fullest bank, less one, and not a sum over banks. Do you leave out "
    "idle lanes, and warps that ask for nothing?",
    "divergent_branches": "A warp diverges at each `if` that some of its lanes enter and others do "
    "not. Do you count one that none enters? Or the lanes that the last warp lacks, as if they "
    "stayed out?",
}


class Puzzle(NamedTuple):
    """The numbers that make one variant's kernel."""

    width: int  # of the block
    height: int
    offset: int
    pitch: int
    step: int
    stride: int
    group: int

    def body(self) -> str:
        """The kernel's CUDA C."""
        return textwrap.dedent(f"""\
            __shared__ float tile[{self.width * self.stride}];
            int c = threadIdx.x, r = threadIdx.y;
            if (c < n) tile[{self.stride} * c + 4 * r] = x[{self.index_into_x()}];
            __syncthreads();
            if (c < n) y[{self.width} * r + c] = tile[{self.stride} * (c / {self.group})];""")

    def index_into_x(self) -> str:
        """The same text in C and in Python."""
        return f"{self.offset} + {self.pitch} * r + {self.step} * c"

    def costs(self, n: int) -> tuple[int, int, int]:
        """The right answer."""
        threads = np.arange(self.width * self.height)
        is_in = threads % self.width < n
        warp, (r, c) = threads[is_in] // 32, np.divmod(threads[is_in], self.width)

        def distinct(places: np.ndarray) -> np.ndarray:
            return np.unique(np.stack([warp, places]), axis=1)

        conflicts = 0
        for warps, words in map(
            distinct, [self.stride * c + 4 * r, self.stride * (c // self.group)]
        ):
            loads = np.bincount(32 * warps + words % 32, minlength=32 * 8).reshape(8, 32)
            conflicts += (loads.max(1) - 1).clip(0).sum()
        sectors = distinct((self.offset + self.pitch * r + self.step * c) // 8).shape[1]
        divided = np.intersect1d(warp, threads[~is_in] // 32).size
        return sectors, int(conflicts), 2 * divided


def puzzle_for(variant: int) -> Puzzle:
    """The kernel with this number."""
    pick = Choices("17.predict", variant).pick
    sizes = [
        (11, 13, 14),
        (5, 6, 7),
        range(1, 8),
        range(100, 1000),
        (2, 3, 5),
        (40, 56, 72, 88),
        (2, 3),
    ]
    return Puzzle(*(pick(list(each)) for each in sizes))


def generate(variant: int) -> Problem:
    """The problem with this number."""
    puzzle = puzzle_for(variant)
    width, count = puzzle.width, puzzle.width * puzzle.height
    head = f'''def predict(n: int) -> tuple[int, int, int]:
    """(sectors_read, bank_conflicts, divergent_branches), for 0 ≤ n ≤ {width}, of this kernel.

    It runs as one block, with blockDim.x = {width} and blockDim.y = {puzzle.height}.

    void puzzle(const float* x, float* y, int n) {{
{textwrap.indent(puzzle.body(), " " * 8)}
    }}
    """
'''
    solution = f"""{head}\
    sectors = conflicts = divergent = 0
    threads = [divmod(thread, {width}) for thread in range({count})]
    for first in range(0, len(threads), 32):
        warp = threads[first : first + 32]
        active = [(r, c) for r, c in warp if c < n]
        sectors += len({{({puzzle.index_into_x()}) // 8 for r, c in active}})
        written = {{{puzzle.stride} * c + 4 * r for r, c in active}}
        read = {{{puzzle.stride} * (c // {puzzle.group}) for r, c in active}}
        for words in (written, read):
            banks = [word % 32 for word in words]
            conflicts += max(map(banks.count, banks), default=1) - 1
        if 0 < len(active) < len(warp):
            divergent += 2
    return sectors, conflicts, divergent
"""
    mistakes = [
        Mistake(
            "takes each row of the block for a warp",
            {"threads), 32)": f"threads), {width})", "first + 32": f"first + {width}"},
            hint="A row of this block is not a warp. Threads are numbered with x counting "
            "fastest, and each 32 of those numbers are a warp, wherever the rows end.",
        ),
        Mistake(
            "counts lanes in a bank, and not words",
            {"read = {": "read = [", "active}\n        for words": "active]\n        for words"},
            hint="There are too many conflicts. Lanes that read the very same word are all served "
            "in one pass.",
        ),
        Mistake(
            "counts all passes",
            {"default=1) - 1": "default=0)"},
            hint="Every request needs one pass. Only those after the first are conflicts.",
        ),
        Mistake(
            "counts one of the two branches",
            {"divergent += 2": "divergent += 1"},
            hint="You have half of the divergent branches. How many times does the kernel test c?",
        ),
    ]
    by_bank = "max(1, *(banks.count(bank) for bank in range(32)))"
    other = Variant("looks at each bank", {"max(map(banks.count, banks), default=1)": by_bank})
    starter = f"{head}    raise NotImplementedError  # about 14 lines\n"
    return Problem(starter, solution, puzzle.costs, partial(_cases, width), mistakes, [other])


def _cases(width: int, rng: Generator, answer: GetAnswer) -> Iterator[Case]:
    def probe(n: int) -> Probe:
        for (label, advice), count in zip(_ADVICE.items(), answer()(n), strict=True):
            yield Observation(label, count, advice)

    for n in [*range(1, width + 1), 0]:
        yield Case(f"n = {n}", partial(probe, n))


PREDICT = personal_problem("17.predict", "predict", generate)
