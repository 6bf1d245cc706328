"""What the check of `07.index_base` tries."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator

from coursekit.checks.observations import show
from coursekit.checks.rules import draw, leaf
from coursekit.model import Case, Observation, Probe
from minitorch import Tensor, tensor
from minitorch.devices import Array
from minitorch.nn.functional.classification import nll_loss_with_base

from . import sweeps
from .cases import NO_GRAPH
from .kernel_cases import class_weights


def index_base_cases(rng: Generator) -> Iterator[Case]:
    """The cases of 07.index_base, smallest first."""
    log_probs = -np.abs(draw(rng, (4, 3))) - np.array([0, 2, 4])
    weight = class_weights(rng)

    def call(x: Tensor, target: Tensor, base: int, options: dict[str, Any]) -> Tensor:
        own: Any = {k: leaf(v, False) if k == "weight" else v for k, v in options.items()}
        return nll_loss_with_base(x, target, base, **own)

    def probe(values: Array, classes: Any, base: int, options: dict[str, Any]) -> Probe:
        x, target = leaf(values), tensor(classes)
        yield Observation("input", show(values).replace("\n", ""), is_context=True)
        loss = call(x, target, base, options)
        advice = (
            "A target equal to index_base means column 0, and each next target the next column."
        )
        yield Observation("the result", loss, advice)
        loss.sum().backward()
        yield Observation("the gradient for input", x.grad, NO_GRAPH)

    def case(classes: Any, base: int, hint: str = "", x: Array = log_probs, **options: Any) -> Case:
        given = "".join(
            f", {name} = {show(v) if name == 'weight' else repr(v)}" for name, v in options.items()
        )
        description = f"target = {classes}, index_base = {base}{given}"
        return Case(description, partial(probe, x, classes, base, options), hint=hint)

    def target_kept(classes: list[int], base: int) -> Probe:
        target = tensor(classes)
        call(leaf(log_probs), target, base, {})
        advice = (
            "The caller will use that tensor again in the next epoch. Do not change it in place."
        )
        yield Observation("the target afterwards", target, advice)

    def refused(classes: list[int], base: int = 1, ignored: int = -100) -> Probe:
        try:
            call(leaf(log_probs), tensor(classes), base, {"ignore_index": ignored})
        except NotImplementedError:
            raise
        except (IndexError, RuntimeError, ValueError):
            yield Observation("the call", "raises an error")
        else:
            yield Observation("the call", "no error")

    yield case([1, 3, 2, 3], 1)
    yield Case("the target [1, 3, 2, 3] afterwards", partial(target_kept, [1, 3, 2, 3], 1))
    hint = "The first class is absent from this batch. The base is the argument, whatever occurs."
    yield case([2, 3, 3, 2], 1, hint)
    hint = "Only the base is new here. It may be any integer, even 0 or a negative one."
    for base in (0, 10, -1):
        yield case([base, base + 2, base + 1, base], base, hint)
    hint = "Here the caller chooses a reduction. Does it reach nll_loss, under its own name?"
    for reduction in ("none", "sum"):
        yield case([1, 2, 2, 3], 1, hint, reduction=reduction)
    hint = (
        "Here the caller gives weights. They go by the columns of input, so they reach nll_loss as "
        "they are, and its mean divides by them."
    )
    yield case([1, 3, 3, 2], 1, hint, weight=weight)
    hint = (
        "Here a target equals ignore_index, which is {}. Exactly those samples are ignored: after "
        "renumbering, their targets must still equal the index that nll_loss gets, and no others."
    )
    yield case([1, -100, 2, 3], 1, hint.format("the default, −100"))
    yield case([1, 3, 2, 3], 1, hint.format("a real class"), ignore_index=2)
    yield case([0, 3, 1, 2], 1, hint.format("0, just below the base"), ignore_index=0)
    yield case([255, 3, 1, 2], 1, hint.format("above all the classes"), ignore_index=255)
    yield case([12, 10, 11, 12], 10, hint.format("the base itself"), ignore_index=10)
    yield case([0, -1, 1, 0], -1, hint.format("the middle class"), ignore_index=0)
    hint = (
        "Here no target equals ignore_index, so every sample counts. But once renumbered, a real "
        "class equals it. Is ignore_index renumbered always, or only if it occurs in the batch?"
    )
    yield case([1, 3, 2, 3], 1, hint, ignore_index=0)
    hint = (
        "Here an ignored target meets {}. It keeps its place in the batch, with a loss of 0, and "
        "adds nothing to the mean's denominator. nll_loss does all that, if it gets every option."
    )
    yield case([1, -100, 2, 3], 1, hint.format("another reduction"), reduction="none")
    yield case([1, 2, 3, 3], 1, hint.format("weights"), weight=weight, ignore_index=2)
    hint = "Every target is ignored here, and nll_loss gives NaN for that. Pass its result on."
    yield case([-100] * 4, 1, hint)
    yield Case("the target [1, -100, 2, 3] afterwards", partial(target_kept, [1, -100, 2, 3], 1))
    hint = "This input has an extra axis, which nll_loss allows. Does anything assume a matrix?"
    yield case([[1, 3], [2, 1]], 1, hint, log_probs.reshape(2, 3, 2), reduction="none")
    hint = (
        "Here a target is no class and is not ignored, so nll_loss has to refuse it. Once it is "
        "renumbered, is it clamped or wrapped round, or does it equal a number that you chose to "
        "stand for 'ignored', such as −1?"
    )
    yield Case("target = [1, 0, 2, 3], index_base = 1", partial(refused, [1, 0, 2, 3]), hint=hint)
    hint = (
        "Here a target is one past the last class, so nll_loss has to refuse it. Is it clamped, "
        "or does it become a number that you chose to stand for 'ignored', such as the number of "
        "classes?"
    )
    yield Case("target = [1, 4, 2, 3], index_base = 1", partial(refused, [1, 4, 2, 3]), hint=hint)
    yield sweeps.index_base_sweep(probe, refused, rng)
