"""What the checks of chapter 08 try. Those of upsampling are in `enlarge_cases`."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator

from coursekit.checks.adjusting import advising
from coursekit.checks.effort import no_loop_case
from coursekit.checks.on_device import sample, with_gradients
from coursekit.checks.opening_cases import opening_cases
from coursekit.checks.option_cases import advised, state_cases
from coursekit.checks.rules import (
    Rule,
    draw,
    habit_cases,
    kernel_case,
    leaf,
    one_sided_cases,
    shaped_case,
)
from coursekit.model import Case, Observation, Probe
from minitorch.autograd import Context
from minitorch.devices import Array, Shape
from minitorch.kernels.windows import Window, add_patches, patch_view
from minitorch.nn import functional as F
from minitorch.ops.images import Convolve

from . import combinations
from .combinations import SAME_DTYPE, pooling, sliding
from .slides import LEFT_OVER, NOT_CONTIGUOUS, SLIDES

_SMALL = Window((2, 2))
_KINDS = [_SMALL, Window((2, 2), (3, 3), (2, 2))]
_MARGIN = 200_000
_View = Callable[[Array], Array]


def _fenced(shape: Shape, dtype: str, first: int, view: _View) -> Array:
    """Images amid zeros, so that wrong strides read a wrong number and crash nothing."""
    memory = np.zeros(math.prod(shape) + 2 * _MARGIN, dtype)[_MARGIN:-_MARGIN]
    images = view(memory.reshape(shape))
    images[...] = np.arange(first, first + images.size).reshape(images.shape)
    return images


def patch_view_cases(rng: Generator) -> Iterator[Case]:
    first = int(rng.integers(1, 5))

    def probe(
        shape: Shape, window: Window, dtype: str = "float64", cut: _View = np.asarray
    ) -> Probe:
        images = _fenced(shape, dtype, first, cut)
        yield Observation("images[0, 0]", images[0, 0], is_context=True)
        view = patch_view(np, images, window)
        advice = "A kernel knows nothing of Tensors. It takes a raw array, and returns one."
        yield Observation("the kind of result", type(view).__name__, advice, is_telling=True)
        advice = "The six axes are sample, channel, position down and across, cell down and across."
        yield Observation("the shape", view.shape, advice)
        advice = "For each of the six axes, how many bytes away is the next element along it?"
        yield Observation("the patches", np.array(view), advice)
        advice = "The next exercise writes through this view, so it must be no copy, nor read-only."
        is_view = np.may_share_memory(view, images) and view.flags.writeable
        yield Observation("it is a view that can be written to", is_view, advice, is_telling=True)

    for shape, window, hint, _ in SLIDES:
        yield Case(f"images of shape {shape}, {window}", partial(probe, shape, window), hint=hint)
    for dtype in ["float32", "uint8"]:
        yield Case(
            f"{dtype} images",
            partial(probe, (1, 1, 2, 3), _SMALL, dtype),
            hint=f"float64 images pass, and these are {dtype}, whose elements take fewer bytes. "
            "Does anything assume the size of an element, or convert and so copy the images?",
        )
    views: dict[str, _View] = {
        "a transposed view": np.transpose,
        "a slice of larger images": lambda whole: whole[::2, 1:, 1:, ::2],
        "a flipped view, with negative strides": lambda whole: whole[:, :, ::-1, ::-1],
    }
    for name, cut in views.items():
        yield Case(
            f"images that are {name}",
            partial(probe, (3, 3, 3, 4), _SMALL, cut=cut),
            hint=f"Contiguous images pass, and these are {name}. Are all four steps the array's "
            "own strides, as they are? And does any call make a contiguous copy on the way?",
        )
    yield combinations.patch_view_sweep(probe)


def add_patches_cases(rng: Generator) -> Iterator[Case]:
    def patches_for(shape: Shape, window: Window = _SMALL) -> Array:
        sizes = (*shape[:2], *window.positions(shape), *window.size)
        return rng.integers(1, 10, sizes).astype("float64")

    def own_memory() -> Probe:
        patches, arguments = np.ones((1, 1, 2, 2, 1, 1)), (Window((1, 1)), (1, 1, 2, 2))
        images = add_patches(np, patches, *arguments)
        advice = "The result has to be a new array, even where no two cells are added."
        is_shared = np.may_share_memory(images, patches)
        yield Observation("the result shares memory with patches", is_shared, advice)
        again = add_patches(np, 2 * patches, *arguments)
        advice = "One call has affected another. Each needs a new array of zeros."
        yield Observation("the first result, after a second call", images, advice)
        yield Observation("the second result", again, advice)

    def not_finite() -> Probe:
        patches = np.array([np.inf, 1, -1, -1, 2, 0]).reshape(1, 1, 1, 3, 1, 2)
        yield Observation("the result", add_patches(np, patches, Window((1, 2)), (1, 1, 1, 4)))

    def large_integers() -> Probe:
        images = add_patches(np, np.full((1, 1, 2, 2, 2, 2), 2**55 + 1), _SMALL, (1, 1, 3, 3))
        advice = "These integers have more digits than a float64. Add them in their own dtype."
        yield Observation("the last three digits of each pixel", images % 1000, advice)

    def of_size(n: int) -> None:
        for window in _KINDS:
            shape = (n, 1, n, n)
            add_patches(np, np.ones((n, 1, *window.positions(shape), *window.size)), window, shape)

    advice = "Find the pixel under each cell by hand. The result has the shape that you were given."
    for shape, window, hint, _ in SLIDES:
        patches = patches_for(shape, window)
        given = patches.astype(int).tolist() if patches.size < 5 else f"of shape {patches.shape}"
        description = f"patches {given}, {window}, shape = {shape}"
        case = kernel_case(add_patches, description, patches, window, shape)
        yield advising(advised(case, advice), {"its dtype": SAME_DTYPE}).hinting(hint)
    shape = (2, 2, 2, 3)
    patches = patches_for(shape)
    same_dtype = (
        "float64 patches pass, and these are {}. Do the result, and every array on the way to it, "
        "take their dtype from the patches? A new array is float64 unless it is given a dtype, and "
        "a division, a product or a library call may widen one too."
    )
    for description, special, hint in [
        ("patches that are a transposed view", np.asfortranarray(patches), NOT_CONTIGUOUS),
        (
            "patches with fractions of either sign",
            draw(rng, patches.shape),
            "Small positive integers pass. These values have fractions and signs. Is anything "
            "added up in an integer or float32 array, rounded, or clamped at 0?",
        ),
        ("float32 patches", patches.astype("float32"), same_dtype.format("float32")),
        ("int64 patches", patches.astype("int64"), same_dtype.format("int64")),
    ]:
        yield kernel_case(add_patches, description, special, _SMALL, shape).hinting(hint)
    yield Case(
        "patches [[inf, 1], [-1, -1], [2, 0]], Window(size=(1, 2)), shape = (1, 1, 1, 4)",
        not_finite,
        hint="Here one cell is ∞, and some others add up to 0. Each reaches its own pixel, and no "
        "other. Is any cell replaced, skipped, or multiplied by a mask or a matrix of 0s and 1s? "
        "0 times ∞ is NaN.",
    )
    yield Case("two calls, with a window of one cell", own_memory)
    yield Case("int64 patches, in which every cell is 2**55 + 1", large_integers)
    yield no_loop_case("samples and pixels", of_size)
    yield combinations.add_patches_sweep(rng)


def no_pixel_loop_case(*rules: Rule) -> Case:
    """None of these rules loops over samples or pixels, forward or backward."""

    def of_size(n: int) -> None:
        for rule in rules:
            rule(leaf(np.ones((n, 1, n, n)))).sum().backward()

    return no_loop_case("samples and pixels", of_size)


def convolve_cases(rng: Generator) -> Iterator[Case]:
    def saved() -> Probe:
        x = leaf(np.ones((1, 1, 8, 8)))
        node: Any = sliding(Window((3, 3)))(x, leaf(np.ones((1, 1, 3, 3)))).grad_fn
        is_small = all(each is None or each.numel() <= x.numel() for each in node.saved_tensors)
        advice = (
            "Forward saves a tensor that is larger than x, such as the columns or the patches. "
            "Backward can cut those again, from x."
        )
        yield Observation("nothing larger than x is saved", is_small, advice)

    def by_hand() -> Probe:
        ctx = Context(Convolve, needs_input_grad=(True, True, False))
        y = Convolve.forward(ctx, leaf(x, False), leaf(weight, False), _SMALL)
        for name, gradient in zip(["x", "weight"], Convolve.backward(ctx, y), strict=False):
            yield Observation(f"the gradient for {name}", gradient)

    def with_weight(window: Window) -> Rule:
        return lambda images: sliding(window)(images, leaf(np.ones((1, 1, *window.size))))

    def case(shape: Shape, window: Window, filters: int) -> Case:
        x, weight = draw(rng, shape), draw(rng, (filters, shape[1], *window.size))
        return shaped_case(sliding(window), str(window), rng, x=x, weight=weight)

    advice = (
        "Each output is one patch times one filter, cell by cell, summed, with no flip. The "
        "result's axes are sample, filter, row and column."
    )
    steps = {
        "the gradient for x": "Forward is right. With one patch, each pixel is multiplied by one "
        "weight. Is its gradient that same weight, with no flip, times the incoming gradient?",
        "the gradient for weight": "The gradient for x is right. With one patch, each weight is "
        "multiplied by one pixel. Is its gradient that same pixel, with no flip and no mean, times "
        "the incoming gradient?",
    }
    shape, window, *_ = SLIDES[0]
    x, weight = draw(rng, shape), draw(rng, (1, 1, *window.size))
    first, negative = opening_cases(sliding(window), str(window), rng, x=x, weight=weight)
    yield advising(advised(first, advice), steps)
    yield negative
    left_over = (
        "Here the stride leaves the last row and column in no patch. They add no output, and each "
        "gradient still has its own input's shape. Do those spare pixels make the result or the "
        "weight's gradient too large, or are they missing from the gradient for x?"
    )
    for shape, window, hint, filters in SLIDES[1:]:
        if filters == 1:
            yield case(shape, window, 1).hinting(left_over if hint == LEFT_OVER else hint)
    yield case((1, 2, 2, 3), _SMALL, 3).hinting(
        "One filter passes, and here there are three. Does each filter make its own output channel "
        "and get its own gradient, while x collects the sum over all of them?"
    )
    yield case((2, 1, 2, 3), _SMALL, 2).hinting(
        "Several filters pass, and so do several samples. Here there are two of each, so mixing up "
        "those axes raises no error. Which comes first in the matrix product, and which in the "
        "result and its gradient? A reshape cannot swap them."
    )
    for shape, window, hint, filters in SLIDES:
        if filters > 1:
            yield case(shape, window, filters).hinting(hint)
    yield case((1, 1, 4, 4), Window((3, 3), (2, 2)), 1).hinting(
        "Here the window has a single position, and its patch is not the whole image: the last "
        "row and column are never read. Does a shortcut take one patch for all of x, as in a "
        "Linear layer?"
    )
    x, weight = draw(rng, (3, 2, 2, 2)).T, draw(rng, (2, 2, 2, 2)).T
    turned = shaped_case(sliding(_SMALL), "transposed views", rng, x=x, weight=weight)
    yield turned.hinting(NOT_CONTIGUOUS)
    yield from combinations.special_value_cases(sliding(Window((1, 2))), rng)
    x, weight = draw(rng, (1, 1, 2, 3)), draw(rng, (1, 1, 2, 2))
    incoming, inputs = draw(rng, (1, 1, 1, 2)), {"x": x, "weight": weight}
    for each in one_sided_cases(Convolve, x, weight, incoming, _SMALL, names=["x", "weight"]):
        yield each.hinting(
            "Here only one input requires a gradient. It must still get the right one, and the "
            "other must get None. Does each gradient follow its own entry of "
            "ctx.needs_input_grad, and need nothing from the other's branch?"
        )
    yield Case("by hand, on plain tensors, where ctx asks for both gradients", by_hand).hinting(
        "Here forward and backward are called by hand. ctx.needs_input_grad asks for both "
        "gradients, and neither tensor has requires_grad set. Which of the two does your code "
        "ask?"
    )
    yield from habit_cases(sliding(_SMALL), inputs, rng)
    others = [draw(rng, (1, 1, 3, 4)), -weight]
    yield from state_cases(sliding(_SMALL), inputs, sliding(Window((2, 2), (2, 2))), others, rng)
    yield combinations.saved_view_case(sliding(_SMALL), inputs, rng)
    yield Case("what forward saves, for a window of 3 × 3 cells", saved)
    yield no_pixel_loop_case(*map(with_weight, _KINDS))
    yield combinations.convolve_sweep(rng)


def max_pool_cases(rng: Generator) -> Iterator[Case]:
    def case(rows: list[list[float]], window: Window, hint: str = "") -> Case:
        remark = f"x[0, 0] = {rows}, {window}"
        x = np.array([[rows]], "float64")
        return shaped_case(pooling(window), remark, rng, x=x).hinting(hint)

    def distinct(shape: Shape) -> Array:
        return rng.permutation(math.prod(shape)).reshape(shape) + 1.0

    top = int(rng.integers(5, 10))
    pair, square = Window((1, 2), (1, 2)), Window((2, 2), (2, 2))
    advice = "The result has one number for each patch, its largest, in an array of four axes."
    steps = {
        "the gradient for x": "Forward is right. The largest cell has the slope 1, and the other "
        "0. Does the winner alone get the incoming gradient, in full, and not times its own value?"
    }
    remark = f"x[0, 0] = {[[1, top]]}, {pair}"
    first, negative = opening_cases(pooling(pair), remark, rng, x=np.array([[[[1.0, top]]]]))
    yield advising(advised(first, advice), steps)
    yield negative
    yield case(
        [[1, top, 2, 3], [2, 0, 4, 1]],
        square,
        "One patch of one row passes. Here are two patches of 2 × 2 cells. Is each maximum taken "
        "over both cell axes of its own patch, and does its gradient return to that same cell?",
    )
    yield case(
        [[-top, -1, -2, -3]],
        pair,
        "Positive pixels pass, and these are all negative. Does a maximum start from 0, or does "
        "anything go by a pixel's sign or its absolute value?",
    )
    yield case(
        [[1, top, 2]],
        Window((1, 2)),
        "Separate patches pass. These two overlap, and one pixel is the largest of both. Does it "
        "collect the gradients of both, added up?",
    )
    yield case(
        [[1, 2, top]],
        Window((1, 2)),
        "Here the middle pixel wins the first patch and loses the second, so it collects from the "
        "first alone. Is the mask of winners kept for each patch, and applied before the patches "
        "are added? One mask over the image cannot tell them apart.",
    )
    for shape, window, hint, _ in SLIDES[2:]:
        yield shaped_case(pooling(window), str(window), rng, x=distinct(shape)).hinting(hint)
    turned = shaped_case(pooling(_SMALL), "a transposed view", rng, x=distinct((3, 2, 2, 2)).T)
    yield turned.hinting(NOT_CONTIGUOUS)
    yield case(
        [[top, top]],
        pair,
        "Distinct values pass, and this is the first tie. Does exactly one cell, the first, get "
        "the whole gradient?",
    )
    yield case(
        [[1, top], [top, top]],
        square,
        "A tie within one row passes. This one spans rows and columns. Is there just one winner, "
        "and is it the first in row-major order, which goes along a row before it goes down?",
    )
    yield case(
        [[top, top, top, 1]],
        Window((1, 2)),
        "Here ties meet overlapping patches: the second pixel loses in one patch and wins in the "
        "next. Is each patch's winner chosen within that patch alone?",
    )
    yield case(
        [[0, 0, -1, 0]],
        pair,
        "Here the largest value of each patch is exactly 0, as it often is after a ReLU. Its first "
        "0 still wins, and gets the whole gradient. Does anything take 0 to mean no winner, "
        "confuse it with a masked cell, or divide by the maximum?",
    )
    yield case(
        [[top, top + 1e-9, top, math.nextafter(top, math.inf), 1e-30, 2e-30]],
        pair,
        "Exact ties pass. These pairs differ very slightly, so they are not ties, and the second "
        "cell wins. Does the comparison use a tolerance, an added epsilon, rounding or float32?",
    )
    yield case(
        [[-math.inf, 1, top, -math.inf]],
        pair,
        "Finite pixels pass, and here some are −∞. Does any arithmetic touch the cells that lose? "
        "0 times ∞ is NaN, and so is ∞ − ∞.",
    )
    yield case(
        [[-math.inf, -math.inf, -2e300, -1e300]],
        pair,
        "Here whole patches are −∞ or hugely negative, and each still has a maximum and one "
        "winner. Does a finite number stand in for −∞, or does a winner have to beat a starting "
        "value? −∞ minus −∞ is NaN.",
    )
    wide = np.zeros((3, 1, 17, 17))
    for number, largest in enumerate([[288], [140], [5, 261]]):
        wide[number].flat[largest] = 1
    remark = "a window of 17 × 17 cells, whose winners are the cells 288, 140 and 5"
    yield shaped_case(pooling(Window((17, 17))), remark, rng, x=wide).hinting(
        "Small windows pass, and this one has 289 cells. Any of them has to be able to win, and "
        "the first of a tie does. Can the dtype that holds a cell's number, its rank or a count of "
        "ties go that far?"
    )
    inputs = {"x": np.array([[[[1.0, top, 2], [0, 3, 4]]]])}
    yield from habit_cases(pooling(_SMALL), inputs, rng)
    yield from state_cases(pooling(_SMALL), inputs, pooling(pair), [distinct((1, 1, 3, 4))], rng)
    yield no_pixel_loop_case(*map(pooling, _KINDS))
    yield combinations.max_pool_sweep(rng)


def on_device() -> dict[str, Any]:
    x, weight = sample(2, 2, 5, 6), sample(3, 2, 2, 3)
    result = F.interpolate(F.max_pool2d(F.conv2d(x, weight), 2), scale_factor=2)
    return with_gradients(result, x=x, weight=weight)
