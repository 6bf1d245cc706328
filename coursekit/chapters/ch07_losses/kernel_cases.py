"""What the checks of `07.nll_forward` and `07.nll_backward` try."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.random import Generator

from coursekit.checks.adjusting import advising, precisely, roughly
from coursekit.checks.effort import no_loop_case
from coursekit.checks.observations import show
from coursekit.checks.rules import draw, kernel_case
from coursekit.model import Case, Observation, Probe
from minitorch.devices import Array
from minitorch.kernels.nll import nll_backward, nll_forward

from .sweeps import kernel_sweep

_NO_CLASS = (
    "Here a target is ignored, and ignore_index is {}. Whatever that number is, a sample is "
    "ignored exactly if its target equals it, and such a target cannot serve as an index."
)
_A_CLASS = (
    "Here ignore_index is a real class{}. Only the targets that equal it are ignored: the classes "
    "above and below it count as usual."
)
# Targets among three classes, each with an index to ignore, and the hint for what is new in it.
PLAIN_TARGETS = [
    ([2, 1], -100, ""),
    (
        [2],
        -100,
        "This batch has one sample, in row 0. It counts like any other, and the result has its "
        "usual axes. Is an axis of size 1 squeezed, or a shortcut taken? Or do you call `any` on "
        "row numbers, and not on a mask? The number 0 counts as false.",
    ),
    ([2, 0], -100, "Class 0 is among the targets here. It counts like any other class."),
    (
        [1, 0],
        -100,
        "The last class is absent from this batch. The number of classes, and the weight of each, "
        "do not depend on which ones occur.",
    ),
    (
        [1, 2, 0],
        -100,
        "Two samples pass. Here there are three, as many as there are classes, and each still has "
        "to meet its own target and that class's weight. Does anything tell samples from classes "
        "by size, or reorder the samples?",
    ),
    (
        [2, 0, 2, 2, 1],
        -100,
        "One class occurs several times here, and there are more samples than classes. Each "
        "sample counts by itself, with the weight of its class.",
    ),
]
IGNORING_TARGETS = [
    ([2, -100], -100, _NO_CLASS.format("negative")),
    (
        [-100, 2],
        -100,
        "Here row 0 alone is ignored. Does the kept sample stay in its own row? Do you call "
        "`any` on row numbers, and not on a mask? The number 0 counts as false.",
    ),
    (
        [-100, 0, -100, 2],
        -100,
        "Here ignored samples come before kept ones, and a real target is 0. Does each kept sample "
        "stay paired with its own target, and distinct from the ignored ones? If you pick the kept "
        "ones out, does each result go back to its own row? putmask, for one, does not do that.",
    ),
    ([255, 0, 1, 255], 255, _NO_CLASS.format("too large to be a class")),
    ([3, 2], 3, _NO_CLASS.format("one past the last class")),
    ([2, -1], -1, _NO_CLASS.format("−1, which as an index would mean the last class")),
    ([1, 0, 1, 2], 1, _A_CLASS.format("")),
    ([0, 2], 0, _A_CLASS.format(", and it is 0, which counts as false in `if` and `or`")),
]


def class_weights(rng: Generator) -> Array:
    """Three weights that all differ, and are not 1."""
    return np.asarray(np.abs(draw(rng, (3,))) + np.array([2, 4, 6]))


def _call(
    kernel: Callable[..., Array],
    name: str,
    first: Array,
    target: list[int],
    weight: Array,
    ignored: int = -100,
) -> Case:
    shown = f"{name} = {show(first)}" if first.size <= 15 else f"{name} of shape {first.shape}"
    weights = f"weight = {show(weight)}" if weight.size <= 3 else f"{weight.size} weights"
    remark = "float32 arrays, " if first.dtype == np.float32 else ""
    described = f"{remark}{shown}, target = {target}, {weights}, ignore_index = {ignored}"
    classes = np.array(target, np.int64)
    return kernel_case(kernel, described.replace("\n", ""), first, classes, weight, ignored)


def _values_only(case: Case, hint: str, advice: str = "") -> Case:
    """The hint is about the result, so its dtype and the arguments are left to other cases."""

    def probe() -> Probe:
        for each in advising(case, {"the result": advice}).probe():
            yield each
            if each.label == "the result":
                return

    return roughly(replace(case, probe=probe), hint)


def _shared_cases(
    call: Callable[..., Case], first: Callable[..., Array], advice: str, rng: Generator
) -> Iterator[Case]:
    """What both kernels are put through. `first(N, C)` draws a first argument."""
    weight = class_weights(rng)
    for target, ignored, hint in [*PLAIN_TARGETS, *IGNORING_TARGETS]:
        yield _values_only(call(first(len(target), 3), target, weight, ignored), hint, advice)
    hint = "Every sample is ignored here. The result is all zeros, in the usual shape."
    yield _values_only(call(first(2, 3), [-100, -100], weight), hint)
    hint = "This batch has no samples. The result is empty, with its usual number of axes."
    yield _values_only(call(first(0, 3), [], weight), hint)
    hint = "There is only one class here, so 0 is the only valid index, and no axis is squeezed."
    yield _values_only(call(first(2, 1), [0, -100], weight[:1]), hint)
    hint = (
        "There are 300 classes here, so 255 is a class, and −100 would work as an index. Is "
        "ignore_index alone ignored, and can the dtype of your indices count that far?"
    )
    many = call(first(4, 300), [255, -100, 299, 200], np.linspace(1, 4, 300))
    yield _values_only(many, hint)
    hint = "These weights are 0, or below 1. Each is used as it is: not clamped, and not replaced."
    yield _values_only(call(first(3, 3), [0, 1, 2], np.array([0, 0.25, 0.5])), hint)
    hint = (
        "These weights are tiny and the other factor is huge, so their product is an ordinary "
        "number, and needs both as they are. Is a tiny weight taken for 0, or is either factor "
        "clamped or rounded?"
    )
    yield _values_only(call(1e12 * first(2, 3), [2, 0], 1e-12 * weight), hint)
    for target, ignored in [([2, 0], -100), ([1, -100], -100), ([1, 2], 2), ([-100, -100], -100)]:
        yield roughly(call(first(2, 3), target, weight, ignored))
        yield roughly(
            call(first(2, 3).astype("float32"), target, weight.astype("float32"), ignored)
        )
    yield precisely(call(first(2, 3), [2, 0], weight))


def nll_forward_cases(rng: Generator) -> Iterator[Case]:
    """The cases of 07.nll_forward, smallest first."""
    call, weight = partial(_call, nll_forward, "log_probs"), class_weights(rng)

    def log_probs(*shape: int) -> Array:
        offsets = 2 * (np.arange(shape[1]) % 3)  # so that neighbouring columns differ
        return np.asarray(-np.abs(draw(rng, shape)) - offsets)

    def case(rows: list[list[float]], target: list[int], hint: str) -> Case:
        return _values_only(call(np.array(rows), target, weight), hint)

    advice = (
        "A sample's loss comes from one element of its own row, and from its class's weight. Are "
        "both used as they are given, with no logarithm, normalization or mean?"
    )
    yield from _shared_cases(call, log_probs, advice, rng)
    hint = "log_probs is a transposed array here. Does your indexing assume a row-major layout?"
    yield _values_only(call(np.asfortranarray(log_probs(2, 3)), [1, 0], weight), hint)
    hint = (
        "Here the target's element is positive, as it may be for second derivatives, and is "
        "negated like any other. Does an absolute value, a clamp or a minimum rely on its sign?"
    )
    yield case([[1.5, -2, 0.5]], [0], hint)
    hint = (
        "Here the other classes have a log-probability of −∞. Only the target's element may enter "
        "the arithmetic, since even 0 times ∞ is NaN."
    )
    yield case([[-np.inf, 0, -np.inf]], [1], hint)
    hint = (
        "Here the ignored rows hold −∞ and NaN. Their losses are 0 all the same, and no product "
        "with 0, by a mask or by a weight, can make them so."
    )
    yield case([[-1, -2, -3], [-np.inf] * 3], [1, -100], hint)
    yield case([[-1, -2, -3], [np.nan] * 3], [1, -100], hint)
    hint = (
        "Here a kept target has a log-probability of −∞ or NaN, and its loss has to show that. "
        "Only an ignored sample's loss is replaced."
    )
    yield case([[0, -np.inf, -np.inf], [np.nan] * 3], [1, 2], hint)
    hint = (
        "Here a kept sample's class has a weight of 0, and 0 times NaN or ∞ is NaN, which the "
        "loss has to show. Is that product replaced by 0? Only the target says which samples are "
        "ignored, never the weight."
    )
    for value in (np.nan, -np.inf):
        yield _values_only(call(np.array([[value, -1]]), [0], np.array([0.0, 2])), hint)
    yield no_loop_case(
        "samples", lambda n: nll_forward(np, np.zeros((n, 3)), np.arange(n) % 3, np.ones(3), 0)
    )
    yield kernel_sweep(nll_forward, "log_probs", 2, rng)


def nll_backward_cases(rng: Generator) -> Iterator[Case]:
    """The cases of 07.nll_backward, smallest first."""
    call, weight = partial(_call, nll_backward, "grad_losses"), class_weights(rng)

    def incoming(samples: int, _: int) -> Array:
        return np.asarray(np.abs(draw(rng, (samples,))) + 2 * np.arange(samples))

    def not_finite() -> Probe:
        result = nll_backward(np, np.array([np.inf, np.nan]), np.array([1, 2]), weight.copy(), -100)
        yield Observation("the gradient at the two targets", result[[0, 1], [1, 2]])

    def wider() -> Probe:
        result = nll_backward(np, np.ones(2), np.array([1, 2]), weight.astype("float32"), -100)
        yield Observation("the result's dtype", str(result.dtype))
        advice = (
            "No sample counts here, and the result still has the dtype of grad_losses. Does a "
            "special case for such a batch take the dtype of weight, or a default one?"
        )
        for target in ([-100], []):
            arrays = np.ones(len(target)), np.array(target, np.int64), weight.astype("float32")
            dtype = str(nll_backward(np, *arrays, -100).dtype)
            yield Observation(f"its dtype, for target = {target}", dtype, advice, is_telling=True)

    advice = (
        "Each row has one element that is not 0, at its target. It is the slope of that sample's "
        "loss, times that sample's own incoming gradient."
    )
    yield from _shared_cases(call, incoming, advice, rng)
    hint = "These incoming gradients are negative, and 0. Each is a plain factor, with its sign."
    yield _values_only(call(np.array([-1.5, 0]), [1, 2], weight), hint)
    hint = (
        "Here the ignored samples' incoming gradients are not finite. Their rows are 0 all the "
        "same, and no product with 0, by a mask or by a weight, can make them so."
    )
    yield _values_only(call(np.array([np.nan, np.inf, 2]), [-100, -100, 1], weight), hint)
    hint = (
        "These samples are kept, so ∞ and NaN have to pass through. Only ignored rows are zeroed."
    )
    yield Case("grad_losses = [inf, nan], target = [1, 2]", not_finite, hint=hint)
    hint = (
        "Here a kept sample's incoming gradient is ∞. It reaches the target's column alone, and "
        "the rest of the row is 0, which no product of ∞ with a mask can give."
    )
    yield _values_only(call(np.array([np.inf]), [1], weight), hint)
    hint = (
        "Here a kept sample's class has the weight 0, and its incoming gradient is ∞, which gives "
        "NaN. Only its target says that a sample is ignored. Do you tell that by its weight?"
    )
    yield _values_only(call(np.array([np.inf]), [1], np.array([2.0, 0])), hint)
    yield Case(
        "float64 grad_losses, and a float32 weight",
        wider,
        hint="Here the two dtypes differ. Which of them does the result take?",
    )
    hint = (
        "Here grad_losses is float64 and weight is float32, and the product needs all the digits "
        "of float64. Does it pass through a float32 array on the way, as with `*=` on the "
        "weights?"
    )
    yield roughly(call(np.array([0.1, 0.7]), [1, 2], np.array([2, 3, 5], "float32")), hint, 1e-13)
    yield no_loop_case(
        "samples", lambda n: nll_backward(np, np.ones(n), np.arange(n) % 3, np.ones(3), 0)
    )
    yield kernel_sweep(nll_backward, "grad_losses", 1, rng)
