"""What the checks of chapter 13 try. Kernels run without a GPU, each in a process of its own."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator

from coursekit.checks.observations import plain, show
from coursekit.checks.rules import draw
from coursekit.model import Case, Observation, Probe
from minitorch.backends import simulator as xp
from minitorch.cuda import simulate
from minitorch.devices import Array, Shape
from minitorch.kernels import cuda

from .probes import SIZES, SMALL_BLOCKS, TOGETHER, WIDE_CLASS, launch_case
from .tools import COUNT_CLASSES


def softplus_cases(rng: Generator) -> Iterator[Case]:
    def case(x: Array, hint: str = "", tolerance: float = 1e-9) -> Case:
        described = f"x = {show(x)}" if x.size < 9 else f"n = {x.size}"
        described += ", in blocks of 256 threads"
        advice = (
            "Every x here is small and positive. Does each thread use its own element, and is your "
            "formula still ln(1 + eˣ)? log1p adds the 1 itself, and a factor that is taken out of "
            "the logarithm comes back as a term."
        )
        launch = cuda.launch_softplus
        return launch_case(described, launch, x, hint=hint, tolerance=tolerance, advice=advice)

    def in_blocks_of(threads: int, xp: Any, x: Array) -> Any:
        y = xp.empty(x.shape, x.dtype)
        cuda.SOFTPLUS(x.size // threads + 1, threads, x, y, x.size)
        return y

    positive = np.abs(draw(rng, (3,)))
    yield case(positive)
    hint = (
        "Positive inputs pass, and here one is negative. Work out what your formula becomes for "
        "it. Does exp get the right sign, and is the term outside the logarithm 0?"
    )
    yield case(positive * [1, -1, 1], hint)
    for size, hint in SIZES.items():
        yield case(draw(rng, (size,)), hint)
    x = draw(rng, (10,))
    yield launch_case(
        "n = 10, in blocks of 4 threads", partial(in_blocks_of, 4), x, hint=SMALL_BLOCKS
    )
    hint = (
        "Here x is 0, or very nearly, where softplus is ln 2. Does exactly one branch or mask "
        "cover that? Is anything divided by x, or multiplied by its sign?"
    )
    yield case(np.array([0, 1e-7, -1e-7]), hint)
    hint = (
        "Small inputs pass, and these are huge. Each result is finite, so no exp, sum or square on "
        "the way may overflow, and nothing may be clamped. Multiplying an unwanted term by 0 does "
        "not remove it: 0 times ∞ is NaN."
    )
    yield case(np.array([-1000.0, 1000]), hint)
    yield case(np.array([-1.7e308, 705, 715, 1.7e308]), hint)
    hint = (
        "At these sizes softplus is close to 0 or to x, but a double still shows the difference. "
        "A cutoff beyond which the result is just 0, x or eˣ loses it, as does an added epsilon."
    )
    yield case(np.array([-20.5, -15.5, -10.5, -6, 6, 10.5, 15.5, 20.5]), hint, tolerance=1e-12)
    yield case(draw(rng, (3,)).astype("float32"))
    hint = (
        "Doubles pass, but in float32, exp overflows already at 89. Use a form in which it never "
        "gets a positive number."
    )
    yield case(np.array([-95, 95], "float32"), hint)
    sizes = np.concatenate([np.arange(0, 120, 0.5), 10.0 ** np.arange(-38, 39), [3e38]])
    x = np.concatenate([sizes, -sizes])
    for dtype, threads in [("float64", 300), ("float32", 7)]:
        described = f"x of every size up to 3e38, in blocks of {threads} threads"
        launch = partial(in_blocks_of, threads)
        yield launch_case(described, launch, x.astype(dtype), tolerance=1e-12, hint=TOGETHER)


def launch_cases(rng: Generator) -> Iterator[Case]:
    def probe(values: Array, view: Callable[[Any], Any] = lambda x: x) -> Probe:
        with simulate(kernels=True) as simulation:
            x = view(xp.array(values))
            y = cuda.launch_softplus(xp, x)
        yield Observation(
            "the kind of result", type(y).__name__, "The kernel returns nothing: it writes."
        )
        threads = sum(each.blocks * each.threads_per_block for each in simulation.launches)
        advice = (
            "Too few threads are launched. Does the number of blocks come from the count of all "
            "elements, along every axis, and is it always rounded up?"
        )
        yield Observation(
            "there is a thread for each element", threads >= x.size, advice, is_telling=True
        )
        advice = (
            "SOFTPLUS takes the input, the output, and the number of all elements. Do you return "
            "the very array that it wrote, and not one that it got a copy of?"
        )
        is_left = isinstance(found := plain(y), np.ndarray) and np.isnan(found).any()
        yield Observation("part of the result was never written", is_left, advice)
        yield Observation("the result", y, advice, tolerance=1e-5)
        yield Observation(
            "its dtype", str(y.dtype), "The result has the dtype of x.", is_telling=True
        )
        advice = "The caller still needs x. Every x gets a new output, even a view or an empty one."
        yield Observation("x afterwards", x, advice, is_telling=True)
        yield Observation("the result is a new array", y is not x, advice, is_telling=True)
        sizes = {each.threads_per_block for each in simulation.launches}
        advice = "The number of blocks comes first, and then THREADS, however few the elements."
        yield Observation(
            "each block has THREADS threads", sizes <= {cuda.THREADS}, advice, is_telling=True
        )
        advice = (
            "Too many blocks are launched. Their number comes from the count of all elements, "
            "whatever the shape, divided by THREADS and rounded up once."
        )
        yield Observation(
            "at most one block is idle", threads <= x.size + cuda.THREADS, advice, is_telling=True
        )

    def twice(values: Array) -> Probe:
        with simulate(kernels=True):
            first = cuda.launch_softplus(xp, xp.array(values))
            second = cuda.launch_softplus(xp, xp.array(-values))
        yield Observation("the second result", second)
        yield Observation("the first result, after the second call", first)

    blocks = "How many blocks do {} elements need? Round up, and leave at most one block idle."
    whole = "The kernel sees one row of all the elements, and the result takes the shape of x."
    shapes: dict[Shape, str] = {
        (3,): "",
        (1,): "There is one element. It needs one block, and the result keeps its axis.",
        (0,): SIZES[0],
        **{(size,): blocks.format(size) for size in (255, 256, 257, 600)},
        (2, 200): f"This is the first x with two axes. {whole}",
        (2, 1, 3): f"This x has three axes, one of size 1. {whole}",
        (0, 3): f"This x has two axes and no elements. {whole}",
        (): "This x has no axes, and ascontiguousarray returns a view of it that has one. The "
        "result needs the shape of x as it was given, and memory of its own.",
    }
    for shape, hint in shapes.items():
        yield Case(f"x of shape {shape}", partial(probe, draw(rng, shape)), hint=hint)
    hint = "float64 passes, and this x is float32. The result has the dtype of x."
    yield Case("float32", partial(probe, draw(rng, (2,)).astype("float32")), hint=hint)
    hint = (
        "This x is a view, whose elements do not lie in memory in row-major order. The kernel gets "
        "no strides, so both its input and its output have to be in that order."
    )
    yield Case("every second element", partial(probe, draw(rng, (6,)), lambda x: x[::2]), hint=hint)
    yield Case("a transposed matrix", partial(probe, draw(rng, (2, 3)), lambda x: x.T), hint=hint)
    views: dict[str, Callable[[Any], Any]] = {
        "with three axes permuted, and one reversed": lambda x: x.transpose(1, 2, 0)[::-1],
        "one row, broadcast to (9, 50)": lambda x: xp.broadcast_to(x[0, 1], (9, 50)),
        "the contiguous second half of an array": lambda x: x[1:],
    }
    hint = (
        "Simpler views pass. Whatever the strides, dtype and size of x, the kernel needs its "
        "elements in row-major order, and an output that shares no memory with it."
    )
    for name, view in views.items():
        values = draw(rng, (2, 3, 50)).astype("float32")
        yield Case(f"float32, {name}", partial(probe, values, view), hint=hint)
    hint = "One call passes, and here there are two. Each needs an output array of its own."
    yield Case("two calls, on the same shape", partial(twice, draw(rng, (2,))), hint=hint)


def count_classes_cases(rng: Generator) -> Iterator[Case]:
    def case(target: list[int], hint: str, classes: int = 4, threads: int = 256) -> Case:
        def launch(xp: Any, target: Array) -> Any:
            counts = xp.zeros(classes, "int32")
            COUNT_CLASSES(-(-target.size // threads), threads, target, counts, target.size)
            return counts

        described = f"target = {target}" if 0 < len(target) < 5 else f"n = {len(target)}"
        described += f", {classes} classes, in blocks of {threads} threads"
        return launch_case(described, launch, np.array(target, "int64"), hint=hint)

    hint = (
        "There is one target, and 255 spare threads. Does its class's count rise by exactly 1? If "
        "the block counts in shared memory first, spare threads have no target, but they still "
        "have to clear their bins and add them to counts."
    )
    yield case([2], hint)
    hint = (
        "There are two targets now, and one is class 0, which counts like any other. Does each "
        "thread read its own target?"
    )
    yield case([3, 0], hint)
    yield case([1, 1], "Two threads have the same class, and both additions have to arrive.")
    hint = (
        "Here a class comes back after another one. If equal targets are counted together, is each "
        "still counted once, whether or not they are neighbours?"
    )
    yield case([1, 2, 1, 1], hint)
    yield case([], "There are no targets, so every count stays 0.")
    for size in (255, 256, 257, 600):
        # The second block starts with another class than the first.
        target = [*rng.integers(0, 3, min(size, 256)).tolist(), *[3] * (size - 256)]
        yield case(target, SIZES[size])
        if size == 256:
            hint = (
                "A full block passes, and here all its targets are of one class. Can every "
                "variable or bin on the way hold a count of 256?"
            )
            yield case([1] * size, hint)
    yield case([0, 1, 2, 3, 3, 3, 1, 2, 2], SMALL_BLOCKS, threads=4)
    hint = (
        "There are more classes here than threads in a block. The kernel is not told how many "
        "there are, so it can assume no limit."
    )
    yield case([299, 7, 299], hint, classes=300)
    hint = (
        "Here the blocks are tiny, and there are many classes. Does every class get counted, "
        "however few threads a block has? If there are shared bins, one thread may have to clear "
        "and add several."
    )
    yield case([*range(40), 5, 5, 39], hint, classes=40, threads=3)
    hint = "These blocks are large, and so are the classes. The kernel can assume neither size."
    yield case([4999] * 300 + [*range(0, 4800, 6)], hint, classes=5000, threads=1000)

    def wide_class() -> Probe:
        with simulate(kernels=True):
            counts = xp.zeros(65541, "int32")
            COUNT_CLASSES(1, 32, xp.array(np.array([65540], "int64")), counts, 1)
        yield Observation("the counts of classes 4 and 65540", counts[4::65536])

    yield Case("target = [65540], 65541 classes", wide_class, hint=WIDE_CLASS)


def dice_sums_cases(rng: Generator) -> Iterator[Case]:
    def case(shape: Shape, squared: int, hint: str = "", dtype: str = "float64") -> Case:
        p, g = np.abs(draw(rng, (2, *shape))).astype(dtype) / 2
        described = f"{shape[0]} × {shape[1]} pixels, squared = {squared}"
        return launch_case(described, cuda.launch_dice_sums, p, g, squared, allowed=200, hint=hint)

    spare = (
        "A full block passes, and here one thread has no pixel. Does it read nothing from p or g, "
        "come to every barrier, and leave 0 in its slots? If your rounds halve the number of "
        "pixels, an odd number loses a slot."
    )
    blocks = (
        "This row needs a second block. A thread's pixel is counted along the whole row, its slot "
        "within its own block, and both blocks add to the same outputs."
    )
    rows = (
        "One row passes, and here there are several{}. A row's sums take its own pixels alone. "
        "Where in p and g does each row begin, does the bounds check stop at its end, and which "
        "element of each output does it add to?"
    )
    advice = (
        "Every p and g is 1 here, so overlap counts the pixels, and total is twice that. Does each "
        "slot reach the output exactly once, and does total hold both masks? Dice's factor 2 and "
        "its smoothing are no part of this kernel."
    )
    described, ones = "1 × 256 pixels, all 1, squared = 1", np.ones((1, 256))
    yield launch_case(described, cuda.launch_dice_sums, ones, ones, 1, allowed=200, advice=advice)
    hint = (
        "Masks of ones pass, and here the pixels differ, between 0 and 1. Are both terms of a "
        "pixel right, with p and g each squared, and kept in T without rounding? Does each round "
        "add the partner's slot, and not the thread's own?"
    )
    yield case((1, 256), 1, hint)
    yield case(
        (1, 256), 0, "squared = 1 passes, and here it is 0. That changes total, and only it."
    )
    yield case((1, 256), 2, "Here squared is 2. Every value but 0 means the same as 1.")
    yield case((1, 256), -1, "Here squared is negative. Is it tested for being 0, or by its sign?")
    yield case((1, 255), 1, spare)
    single = (
        "Here the row has a single pixel, so the sums are just that pixel's terms. Does a bound "
        "that is off by one skip it? Does the write to the outputs depend on a round that never "
        "runs? Or is an extra term added, such as an epsilon?"
    )
    yield case((1, 1), 1, single)
    yield case((1, 0), 1, "There are no pixels, so both sums stay 0.")
    yield case((1, 257), 1, blocks)
    yield case((3, 5), 0, rows.format(", each with outputs of its own"))
    yield case((2, 600), 1, rows.format(", of three blocks each"))
    disjoint = "These masks do not overlap. Each pixel still adds to total, if p or g is not 0."
    empty = "Both masks are empty, so both sums are exactly 0. Smoothing is no part of this kernel."
    tiny = (
        "These values are tiny, and still count. A threshold or an epsilon would change the sums."
    )
    for p, g, hint in [
        ([0.5, 0], [0, 1], disjoint),
        ([0, 0], [0, 0], empty),
        ([2.0**-40, 0], [2.0**-41, 0], tiny),  # powers of 2, so that every sum is exact
    ]:
        masks = np.array([[p], [g]], "float64")
        described = f"p = {show(masks[0])}, g = {show(masks[1])}, squared = 0"
        launch = cuda.launch_dice_sums
        yield launch_case(described, launch, *masks, 0, allowed=200, tolerance=1e-15, hint=hint)
    yield case((2, 3), 1, dtype="float32")
    masks = np.abs(draw(rng, (2, 3, 600))) / 2
    masks[0, 0, :256] = masks[1, 1, 256:] = masks[:, 2, :512] = 0
    for squared, dtype in [(-256, "float64"), (0, "float32")]:
        described = f"3 × 600 pixels, with whole blocks of 0 in p, g or both, squared = {squared}"
        given = *masks.astype(dtype), squared
        yield launch_case(described, cuda.launch_dice_sums, *given, allowed=200, hint=TOGETHER)
