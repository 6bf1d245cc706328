"""What the checks of the two NLL kernels try."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator

from coursekit.checks.rules import draw
from coursekit.model import Case
from minitorch.cuda import Kernel
from minitorch.devices import Array, Shape
from minitorch.kernels import cuda

from .probes import BLOCK_BEFORE, FEW, SIZES, SMALL_BLOCKS, TOGETHER, WIDE_CLASS, launch_case

_ZERO_WEIGHT = "One class has the weight 0. That is a weight like any other, and gives a written 0."
_IGNORED_UNWRITTEN = (
    "Part of the output is never written. An ignored sample needs a written 0 in all of its "
    "output, whether or not its target is a real class. Follow an unwritten element through your "
    "tests of the target and ignore_index: which path ends without a write?"
)
_TINY_FACTOR = (
    "Each product here has a tiny factor and a huge one. Both count as they are, with no "
    "threshold, clamp or epsilon."
)


def _nll_cases(launch: Callable[..., Any], has_rows: bool, rng: Generator) -> Iterator[Case]:
    """`has_rows`: does the first argument hold a row for each sample, or one number?"""

    def case(
        target: list[int], ignored: int, hint: str, classes: int = 3, unused: float = np.inf
    ) -> Case:
        first = draw(rng, (len(target), classes) if has_rows else (len(target),))
        first[np.equal(target, ignored)] = unused
        weight = np.abs(draw(rng, (classes,))) + 2 * np.arange(classes)
        described = f"target = {target}" if 0 < len(target) < 5 else f"{len(target)} samples"
        described += f", {classes} classes, ignore_index = {ignored}"
        given = first, np.array(target, "int64"), weight, ignored
        left = _IGNORED_UNWRITTEN if ignored in target and len(target) < 5 else ""
        return launch_case(described, launch, *given, hint=hint, if_unwritten=left)

    ignored = (
        "One sample is ignored. Its target is no index, and its input is ∞, which times 0 is NaN. "
        "Its part of the output still has to be written, as exactly 0."
    )
    other = (
        "Here ignore_index is {}. A sample gives 0 if its target equals that argument, and counts "
        "in full otherwise. Is it the target that you compare, with the argument itself, before "
        "any use as an index?"
    )
    sizes = (
        "There are {} here. Each sample has a row, with an element for each class. Does every "
        "index and bounds check use the right one of those two sizes, and no fixed number?"
    )
    first = -np.abs(draw(rng, (2, 3))) if has_rows else np.abs(draw(rng, (2,)))
    rest = np.array([2, 0]), np.array([1.5, 2.3, 4.7]), -100
    described = "target = [2, 0], weight = [1.5, 2.3, 4.7], ignore_index = -100"
    advice = (
        "Check one number's sign and each of its factors. Is the weight picked by the target's "
        "class, and the row by the sample? Nothing is divided by a count or a total weight here: "
        "the reduction is no part of this kernel."
    )
    yield launch_case(described, launch, first, *rest, advice=advice)
    name = "log_probs" if has_rows else "grad_losses"
    hint = (
        f"The same case passes with the signs of {name} flipped, which negates the output. Does "
        "an absolute value, a clamp or a test for the sign take part?"
    )
    yield launch_case(f"{described}, {name} negated", launch, -first, *rest, hint=hint)
    yield case([1], -100, sizes.format("three classes and one sample"))
    yield case([1, 0, 2, 1], -100, sizes.format("more samples than classes"))
    yield case([4, 3], -100, sizes.format("five classes"), classes=5)
    yield case([0, 0], -100, sizes.format("two samples and one class"), classes=1)
    yield case([0, -100, 2, 1], -100, ignored)
    yield case([1, 0, 1], 1, other.format("a real class"), unused=1.5)
    infinite = (
        "Ignoring a real class passes on finite numbers, and here the ignored sample's input is "
        "∞. Is it still multiplied, by a weight or a mask of 0? That gives NaN, so write the 0."
    )
    yield case([1, 0], 1, infinite)
    yield case([0, 2], 0, other.format("0, which is a class, and false in an `if`"))
    yield case([255], 255, other.format("255, beyond the last class"))
    yield case([-1, 2], -1, other.format("−1"))
    many = (
        "A few samples pass, and with this many the threads fill a block, or several. Does each "
        f"thread find its own element? {BLOCK_BEFORE}"
    )
    for size in (0, 85, 86, 255, 256, 257, 600):
        yield case([n % 3 for n in range(size)], 1, many if size else SIZES[0])
    single = draw(rng, (2, 3) if has_rows else (2,)).astype("float32")
    yield launch_case(
        "target = [2, 0]", launch, single, np.array([2, 0]), np.ones(3, "float32"), -100
    )


def _nll_in_small_blocks(kernel: Kernel, first: Array, output: Shape) -> Case:
    """Six samples and two classes."""

    def launch(xp: Any, *inputs: Array) -> Any:
        result = xp.empty(output, first.dtype)
        kernel(-(-result.size // 4), 4, *inputs, result, 6, 2, -100)
        return result

    given = first, np.array([0, 1, 1, 0, 1, 0]), np.array([2.0, 3.0])
    return launch_case("6 samples, in blocks of 4 threads", launch, *given, hint=SMALL_BLOCKS)


def _nll_together(kernel: Kernel, classes: int, has_rows: bool, rng: Generator) -> Iterator[Case]:
    """40 samples, where the last class is ignored, and one class has the weight 0."""

    def launch(threads: int, xp: Any, first: Any, *inputs: Array) -> Any:
        result = xp.empty(40 if has_rows else (40, classes), first.dtype)
        kernel(
            result.size // threads + 1, threads, first, *inputs, result, 40, classes, classes - 1
        )
        return result

    target = np.resize([classes - 1, 0, classes - 2, 1, 2], 40)
    first, weight = draw(rng, (40, classes) if has_rows else (40,)), np.abs(draw(rng, (classes,)))
    first[::5], first[2::10], weight[1] = np.nan, -np.inf, 0
    for dtype, threads in [("float64", 300), ("float32", 7)]:
        described = f"40 samples, {classes} classes, ignore_index = {classes - 1}, with NaN, −∞ "
        described += f"and a weight of 0, in blocks of {threads} threads"
        given = first.astype(dtype), target, weight.astype(dtype)
        yield launch_case(described, partial(launch, threads), *given, hint=TOGETHER)


def _nll_extremes(
    launch: Callable[..., Any], name: str, samples: list[tuple[Any, list[float], str]]
) -> Iterator[Case]:
    for first, weight, hint in samples:
        described = f"{name} = {first}, target = [1, 0], weight = {weight}"
        given = np.array(first, "float64"), np.array([1, 0]), np.array(weight, "float64"), -100
        yield launch_case(described, launch, *given, hint=hint)


def nll_forward_cases(rng: Generator) -> Iterator[Case]:
    """The cases of 13.nll_forward, smallest first."""
    yield from _nll_cases(cuda.launch_nll_forward, True, rng)
    yield _nll_in_small_blocks(cuda.NLL_FORWARD, draw(rng, (6, 2)), (6,))
    elsewhere = (
        "A class that is not the target has the log-probability −∞. It has no part in the loss, "
        "and multiplying it by 0 gives NaN."
    )
    huge = "These losses are huge or infinite, and rightly so. Nothing may clamp or replace them."
    samples = [
        ([[-np.inf, 0], [-1, -2]], [2.0, 3], elsewhere),
        ([[0, -1000], [-np.inf, 0]], [2.0, 3], huge),
        ([[-1, -2], [-3, -4]], [0.0, 3], _ZERO_WEIGHT),
        ([[-1, -1e-15], [-1e15, -4]], [1e-15, 1e15], _TINY_FACTOR),
    ]
    yield from _nll_extremes(cuda.launch_nll_forward, "log_probs", samples)
    hint = (
        "Here ignore_index needs more than 32 bits. In an int, it and the target that equals it "
        "would both become 0, which is a class. Which type do they arrive in?"
    )
    given = draw(rng, (2, 3)), np.array([2**40, 0]), np.array([2.0, 3, 4]), 2**40
    described = "target = [2⁴⁰, 0], ignore_index = 2⁴⁰"
    yield launch_case(described, cuda.launch_nll_forward, *given, hint=hint)
    weight = np.linspace(1, 4, 65541)
    given = -weight[None], np.array([65540]), weight, -100
    described = "target = [65540], 65541 classes"
    yield launch_case(described, cuda.launch_nll_forward, *given, hint=WIDE_CLASS)
    yield from _nll_together(cuda.NLL_FORWARD, 300, True, rng)


def nll_backward_cases(rng: Generator) -> Iterator[Case]:
    """The cases of 13.nll_backward, smallest first."""
    yield from _nll_cases(cuda.launch_nll_backward, False, rng)
    yield _nll_in_small_blocks(cuda.NLL_BACKWARD, draw(rng, (6,)), (6, 2))
    infinite = (
        "A sample that counts has an infinite incoming gradient. Its target's element is infinite "
        "too, and the rest of its row is exactly 0, which no product with ∞ gives."
    )
    zero = "One incoming gradient is 0. Its row still has to be written."
    samples = [
        ([np.inf, 2], [2.0, 3], infinite),
        ([0, 2], [2.0, 3], zero),
        ([1, 2], [0.0, 3], _ZERO_WEIGHT),
        ([1e-15, 1e15], [1e-15, 1e15], _TINY_FACTOR),
    ]
    yield from _nll_extremes(cuda.launch_nll_backward, "grad_losses", samples)
    hint = (
        "A few classes pass, and here there are 107. Each element still has to find its exact row "
        "and column. Does an array, a loop or a bit mask limit the classes? Is the row worked out "
        "in floats? 107 · (1.0 / 107) is just under 1, which truncates to 0."
    )
    given = np.array([0.5, 1.5]), np.array([3, 0]), np.linspace(1.5, 4, 107), -100
    described = "target = [3, 0], 107 classes"
    # One thread may write a whole row.
    yield launch_case(described, cuda.launch_nll_backward, *given, allowed=107 * FEW, hint=hint)
    yield from _nll_together(cuda.NLL_BACKWARD, 11, False, rng)
