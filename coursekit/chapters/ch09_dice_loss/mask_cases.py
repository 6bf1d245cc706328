"""What the checks of `09.mask_rows` and `09.class_masks` try."""

import math
from collections.abc import Iterator
from functools import partial
from itertools import product

import numpy as np
from numpy.random import Generator

from coursekit.checks.option_cases import advised
from coursekit.checks.rules import Rule, leaf, shaped_case
from coursekit.model import Case, Observation, Probe
from minitorch import Tensor
from minitorch.devices import Array
from minitorch.nn.functional.segmentation import class_masks, mask_rows

from .combinations import chances, class_masks_sweep, mask_rows_sweep, target_unchanged

_PIXEL_AXES = (
    "The earlier cases pass, and here the pixels have {}. Does anything assume how many axes "
    "there are? However many, they have to keep their order."
)


def mask_rows_cases(rng: Generator) -> Iterator[Case]:
    """The cases of 09.mask_rows, smallest first."""

    def arranged(per_sample: bool) -> Rule:
        return lambda masks: mask_rows(masks, per_sample)

    def dtypes() -> Probe:
        for dtype, per_sample in product(["float32", "int64"], [True, False]):
            rows = mask_rows(Tensor(np.ones((2, 3, 2, 2), dtype)), per_sample)
            label = f"the dtype, for {dtype} masks and per_sample = {per_sample}"
            yield Observation(label, str(rows.dtype), "Rearrange the masks, and convert nothing.")

    first = int(rng.integers(1, 5))
    advice = (
        "With per_sample, each class of each sample has a row. Without, each class has one row, "
        "which runs through the samples. Pixels stay in row-major order."
    )
    for shape, hint in {
        (1, 1, 1, 2): "",
        (1, 1, 2, 2): "One row of pixels passes, and this image has two. They have to come out row "
        "by row. Does a transpose or a permute reorder the pixel axes? Swapping an axis with the "
        "last one takes both of them out of order.",
        (2, 1, 2, 2): "One sample passes, and here there are two. Each has its own row with "
        "per_sample. Without, one's pixels all come before the other's. Are the samples joined "
        "along a pixel axis, or does their axis end up behind one?",
        (1, 2, 2, 2): "One class passes, and here there are two, in one sample. Does each class "
        "get a row of its own?",
        (2, 2, 2, 2): "Here there are two samples and two classes, so a wrong order gives the "
        "right shape. Compare the order of the rows, and of the samples within a row, with the "
        "example. A reshape cannot move an axis.",
        (2, 3, 2, 3): "Equal sizes pass, and here they differ. Does each size come from the axis "
        "that it belongs to?",
        (2, 3, 2): _PIXEL_AXES.format("one axis"),
        (3, 2, 2, 1, 2): _PIXEL_AXES.format("three axes"),
        (1, 1, 1): "Here every axis has length 1. Is the result still a matrix?",
    }.items():
        for per_sample in (True, False):
            masks = np.arange(first, first + math.prod(shape), dtype="float64").reshape(shape)
            remark = f"per_sample = {per_sample}, counting up from {first}"
            case = shaped_case(arranged(per_sample), remark, rng, masks=masks)
            yield advised(case, advice).hinting(hint)
    turned = chances(rng, (3, 2, 3, 2)).T
    fractions = "These masks hold fractions, which have to stay as they are. Are they converted?"
    layout = (
        "These masks are a transposed view, which must not change the result. Does anything rely "
        "on the memory layout?"
    )
    for kind, masks, hint in [
        ("fractions", turned.copy(), fractions),
        ("a transposed view", turned, layout),
    ]:
        for per_sample in (True, False):
            remark = f"per_sample = {per_sample}, {kind}"
            yield shaped_case(arranged(per_sample), remark, rng, masks=masks).hinting(hint)
    yield Case("masks of other dtypes", dtypes)
    yield mask_rows_sweep(rng)


def class_masks_cases(rng: Generator) -> Iterator[Case]:
    """The cases of 09.class_masks, smallest first."""

    def probe(target: Array, count: int) -> Probe:
        given = leaf(target, False).long()
        masks = class_masks(given, count)
        advice = "Return a Tensor. A raw array needs wrapping."
        yield Observation(
            "the result is a Tensor", isinstance(masks, Tensor), advice, is_telling=True
        )
        advice = (
            "masks[n, c] is 1 where target[n] is c, and 0 elsewhere: the classes are on axis 1."
        )
        yield Observation("the masks", masks, advice)
        yield target_unchanged(given, target)

    absent = (
        "It passes when every class occurs, and here class {} does not. Does every class below "
        "count get its mask, at its own index, whatever target holds?"
    )
    for target, count, hint in [
        ([[0, 1, 1]], 2, ""),
        ([[1, 0]], 3, absent.format(2)),
        ([[0, 2]], 3, absent.format(1)),
        ([[2, 1]], 3, absent.format(0)),
        ([[[0, 1], [1, 1]]], 2, _PIXEL_AXES.format("two axes")),
        (
            [[[0, 1], [0, 1]]],
            2,
            "A symmetric image passes, and this one is not symmetric. All sizes are 2, so a wrong "
            "order of axes gives the right shape. Do the rows and the columns keep their order?",
        ),
        (
            [[0, 1], [0, 0]],
            2,
            "One sample passes. Here there are two, and two classes, so a swap of those axes "
            "gives the right shape. Do the samples stay on axis 0, with the classes on axis 1?",
        ),
        (
            rng.integers(0, 3, (2, 3, 5)),
            4,
            "This is the first batch of images, and all its sizes differ. The result's axes have "
            "to be sample, class, row and column. Does each size come from its own axis, and does "
            "each axis end up in its place?",
        ),
        (
            rng.integers(0, 3, (5, 3, 2)).T,
            4,
            "A contiguous target passes, and this one is a transposed view. Does anything rely on "
            "the memory layout, or write into a reshape, which may be a copy?",
        ),
        (rng.integers(0, 3, (2, 2, 1, 3)), 4, _PIXEL_AXES.format("three axes, one of length 1")),
        (
            [[[[0, 1], [1, 1]]]],
            2,
            "Here target is a volume of depth 1. Every axis after the first is an axis of pixels, "
            "whatever its length. Is this one squeezed away, or taken for an axis of channels?",
        ),
        (
            [[0, 0]],
            1,
            "Here there is only one class, 0, so its mask is all 1s. Does its axis, of length 1, "
            "survive? Or does a shortcut for binary labels return target itself?",
        ),
        (
            [[299, 255, 43]],
            300,
            "Small class numbers pass, and these go up to 299. Do they pass through a dtype that "
            "cannot count that far, or is 255 taken to mean a pixel with no class?",
        ),
    ]:
        array = np.asarray(target)
        given = f"= {array.tolist()}" if array.size < 5 else f"of shape {array.shape}"
        yield Case(f"target {given}, count = {count}", partial(probe, array, count), hint=hint)
    yield class_masks_sweep(rng)
