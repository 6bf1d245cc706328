"""What the check of `08.enlarge` tries."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from coursekit.checks.adjusting import advising
from coursekit.checks.opening_cases import opening_cases
from coursekit.checks.option_cases import advised, state_cases
from coursekit.checks.rules import draw, habit_cases, rule_case, shaped_case
from coursekit.model import Case
from minitorch.devices import Shape
from minitorch.kernels.windows import Pair

from . import combinations
from .cases import no_pixel_loop_case
from .combinations import enlarging
from .slides import NOT_CONTIGUOUS


def enlarge_cases(rng: Generator) -> Iterator[Case]:
    """The cases of 08.enlarge, smallest first."""

    def case(shape: Shape, block: Pair, hint: str) -> Case:
        return shaped_case(enlarging(block), f"block = {block}", rng, x=draw(rng, shape)).hinting(
            hint
        )

    advice = "Every pixel of a block is an unchanged copy of its one pixel of x."
    steps = {
        "the gradient for x": "Forward is right. The pixel has four copies, each with the slope 1 "
        "and an incoming gradient of its own. Are all four added up, once each, with no factor?"
    }
    pixel = draw(rng, (1, 1, 1, 1))
    first, negative = opening_cases(enlarging((2, 2)), "block = (2, 2)", rng, x=pixel)
    yield advising(advised(first, advice), steps)
    yield negative
    yield case(
        (1, 1, 1, 2),
        (2, 2),
        "One pixel passes, and here there are two, side by side. The copies of a pixel are "
        "neighbours. Do forward and backward both keep each block together along the width?",
    )
    yield case(
        (1, 1, 2, 2),
        (2, 2),
        "One row passes, and here there are two. Do forward and backward both keep each block "
        "together along the height? All sizes are 2, so a wrong order of axes raises no error.",
    )
    for block in [(1, 3), (3, 1)]:
        yield case(
            (1, 1, 2, 2),
            block,
            f"Blocks of 2 × 2 pass, and these are {block[0]} high and {block[1]} wide. Does each "
            "number of block go with its own axis, in forward and in backward?",
        )
    yield case(
        (1, 1, 2, 3),
        (3, 2),
        "Here 2 × 3 pixels and blocks of 3 × 2 make a square result, so wrong splits of its axes "
        "fit too. Which size counts the blocks, and which the pixels within one?",
    )
    yield case(
        (2, 3, 2, 3),
        (3, 2),
        "One image passes, and this is a batch with several channels. Do the first two axes keep "
        "their sizes and their order, with nothing summed or averaged over them?",
    )
    yield case(
        (1, 2, 2, 1),
        (1, 1),
        "Here each block is a single pixel, so y equals x, and the gradient passes through "
        "unchanged. The images are one pixel wide. Does a shortcut skip something that backward "
        "needs, does a loop never run, or does an axis of length 1 get dropped?",
    )
    for shape, block, line in [((1, 1, 1, 7), (1, 3), "row"), ((1, 1, 7, 1), (3, 1), "column")]:
        yield case(
            shape,
            block,
            f"A short {line} passes, and this one has seven pixels. Each gets equally many copies, "
            "the first and the last too. Is the source pixel found by rounding, or by spacing "
            "indices evenly from corner to corner? Both drift as the image grows.",
        )
    for shape, block in [((1, 1, 1, 3), (1, 107)), ((1, 1, 3, 1), (107, 1))]:
        yield case(
            shape,
            block,
            "Small blocks pass, and these are 107 long. Each pixel needs exactly that many copies, "
            "in forward and in backward. Is an index or a size worked out in floats, or held in "
            "too small an integer? 107 · (1 / 107) truncates to 0, while integer division is "
            "exact.",
        )
    turned = shaped_case(enlarging((3, 2)), "a transposed view", rng, x=draw(rng, (3, 2, 3, 2)).T)
    yield turned.hinting(NOT_CONTIGUOUS)
    infinite = np.array([[[[-np.inf, 1], [2, 3]]]])
    yield shaped_case(enlarging((2, 2)), "one pixel is −∞", rng, x=infinite).hinting(
        "Here one pixel is −∞. Its copies are −∞, and no other pixel or gradient changes. Does x "
        "enter any arithmetic, in forward or in backward, such as a product with 0s and 1s, or a "
        "running sum? 0 times ∞ is NaN, and so is ∞ − ∞."
    )
    incoming = np.array([[[[1e20, 1], [1, 1]]]]).repeat(2, axis=2).repeat(2, axis=3)
    remark = "block = (2, 2), an incoming gradient of 1e20 in the first block and 1 elsewhere, "
    yield rule_case(enlarging((2, 2)), {"x": draw(rng, (1, 1, 2, 2))}, incoming, remark).hinting(
        "Here one block's gradient is huge. Is it clipped, or does it enter the other blocks' sums "
        "and get subtracted again, as in a difference of running sums? Rounding then loses the "
        "small gradients. Add up each block by itself."
    )
    inputs = {"x": draw(rng, (1, 1, 1, 2))}
    yield from habit_cases(enlarging((2, 2)), inputs, rng)
    yield from state_cases(
        enlarging((2, 2)), inputs, enlarging((1, 4)), [draw(rng, (1, 1, 2, 1))], rng
    )
    yield no_pixel_loop_case(enlarging((2, 2)))
    yield combinations.enlarge_sweep(rng)
