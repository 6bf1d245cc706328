"""The sweeps that end chapter 09's checks: shapes, options, layouts and special masks together."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import product

import numpy as np
from numpy.random import Generator

from coursekit.checks.rule_sweeps import (
    LAYOUTS,
    Run,
    Trial,
    laid_out,
    rule_sweep,
    sweep_case,
)
from coursekit.checks.rules import draw
from coursekit.formulas import Choices
from coursekit.model import Case, Observation, Probe
from minitorch import Tensor
from minitorch.devices import Array, Shape
from minitorch.nn.functional.segmentation import class_masks, mask_rows

_KINDS = ["soft", "hard", "all 1", "empty", "empty in its first row"]
_SHAPES: list[Shape] = [(1, 1), (1, 3), (3, 1), (2, 2), (3, 3), (3, 4)]


def chances(rng: Generator, shape: Shape) -> Array:
    """Short decimals between 0 and 1, away from both and from 1/2."""
    return np.round(rng.uniform(0.1, 0.4, shape) + 0.5 * rng.integers(0, 2, shape), 2)


def _mask(rng: Generator, shape: Shape, kind: str) -> Array:
    mask = chances(rng, shape)
    if kind == "hard":
        mask = np.round(mask)
        mask[:, 0] = 1
    elif kind != "soft":
        mask[: 1 if kind.endswith("row") else None] = kind == "all 1"
    return mask


def mask_pairs(rng: Generator, choices: Choices) -> Iterator[tuple[Array, Array, str]]:
    """p and g of every two kinds, and those kinds in words."""
    for of_p, of_g in product(_KINDS, [*_KINDS, "equal to p"]):
        shape = choices.pick(_SHAPES)
        p = _mask(rng, shape, of_p)
        g = p.copy() if of_g == "equal to p" else _mask(rng, shape, of_g)
        yield p, g, f"p is {of_p}, g is {of_g}"


def dice_sweep(dice: Callable[..., Tensor], rng: Generator, g_is_constant: bool) -> Case:
    """The sweep of 09.dice."""

    def call(smooth: float, squared: bool, p: Tensor, g: Tensor | None = None) -> Tensor:
        if g is None:
            return dice(p, p, smooth, squared)
        return dice(p, g.detach() if g_is_constant else g, smooth, squared)

    choices, trials = Choices("09.dice", 0), []
    for p, g, words in mask_pairs(rng, choices):
        is_filled = (p + g).any(axis=1).all()
        smooth = choices.pick([0, 0, 0.5, 1] if is_filled else [0.5, 1, 2])
        squared = choices.pick([True, False])
        remark = f"{words}, smooth = {smooth}, squared = {squared}"
        trials.append(Trial(partial(call, smooth, squared), {"p": p, "g": g}, remark))
    for squared in () if g_is_constant else (False, True):
        remark = f"p and g are one tensor, smooth = 0.5, squared = {squared}"
        trials.append(Trial(partial(call, 0.5, squared), {"p": chances(rng, (2, 3))}, remark))
    varied = [each.varied(choices) for each in trials]
    if g_is_constant:
        varied = [replace(each, constant=["g"]) for each in varied]
    return sweep_case("masks, shapes, layouts and options", [each.run(rng) for each in varied])


def _shapes(choices: Choices, least: int) -> Iterator[Shape]:
    for count in [*range(least, least + 4)] * 8:
        yield tuple(choices.pick([1, 2, 2, 3] if count < 6 else [1, 2]) for _ in range(count))


def mask_rows_sweep(rng: Generator) -> Case:
    """The sweep of 09.mask_rows."""

    def arranged(per_sample: bool, masks: Tensor) -> Tensor:
        return mask_rows(masks, per_sample)

    choices, trials = Choices("09.mask_rows", 0), []
    for shape in _shapes(choices, 3):
        per_sample = choices.pick([True, False])
        rule, remark = partial(arranged, per_sample), f"per_sample = {per_sample}"
        trials.append(Trial(rule, {"masks": draw(rng, shape)}, remark, order=1))
    return rule_sweep("shapes, layouts and options", trials, rng)


def target_unchanged(given: Tensor, target: Array) -> Observation:
    """Does the tensor that 09.class_masks was given still hold these labels?"""
    advice = "The caller still needs target. Make a new tensor, with no in-place operation."
    is_same = np.array_equal(given.array, target)
    return Observation("target is unchanged", is_same, advice, is_telling=True)


def class_masks_sweep(rng: Generator) -> Case:
    """The sweep of 09.class_masks."""

    def probe(target: Array, layout: str, count: int) -> Probe:
        given = Tensor(laid_out(target, layout))
        yield Observation("the masks", class_masks(given, count))
        yield target_unchanged(given, target)

    choices = Choices("09.class_masks", 0)
    runs: list[Run] = []
    for shape in _shapes(choices, 2):
        count = choices.pick([1, 2, 3, 5, 260 if len(shape) == 2 else 4])
        kinds = {
            "any classes": rng.integers(0, count, shape),
            "high classes": rng.integers(max(count - 3, 0), count, shape),
            "only class 0": np.zeros(shape, "int64"),
        }
        kind, layout = choices.pick(list(kinds)), choices.pick(LAYOUTS)
        described = f"a {layout} target of shape {shape} with {kind}, count = {count}"
        runs.append((described, partial(probe, kinds[kind], layout, count)))
    return sweep_case("shapes, layouts and counts", runs)
