"""What the checks of chapter 07 try. See also `kernel_cases` and `index_base_cases`."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator

import minitorch
from coursekit.checks.adjusting import advising, precisely, roughly
from coursekit.checks.observations import show
from coursekit.checks.on_device import sample, with_gradients
from coursekit.checks.opening_cases import opening_cases
from coursekit.checks.rules import Rule, draw, habit_cases, leaf, rule_case, shaped_case
from coursekit.model import Case, Observation, Probe
from minitorch import Tensor, tensor
from minitorch.autograd import grad
from minitorch.devices import Array
from minitorch.nn import functional as F
from minitorch.nn.functional.classification import soft_cross_entropy, weighted_mean
from minitorch.ops.probabilities import LogSoftmax

from . import sweeps
from .kernel_cases import IGNORING_TARGETS, PLAIN_TARGETS, class_weights

NO_GRAPH = "A number that has been through .item() or .array, or is made afresh, has no graph."


def log_softmax_cases(rng: Generator) -> Iterator[Case]:
    def along(axis: int) -> Rule:
        return lambda x: LogSoftmax.apply(x, axis)

    def case(x: Array, axis: int, hint: str = "", tolerance: float = 1e-4) -> Case:
        remark = f"axis = {axis}" + (", float32" if x.dtype == np.float32 else "")
        return roughly(shaped_case(along(axis), remark, rng, x=x), hint, tolerance)

    def distinct(*shape: int) -> Array:
        return np.asarray(draw(rng, shape) + 0.001 * np.arange(np.prod(shape)).reshape(shape))

    advice = {
        "the result of forward": "The exponentials of the results have to add up to 1. If you "
        "shift the scores, are they shifted alike in both terms?",
        "the gradient for x": "Each score reaches the outputs by two paths: straight to its own, "
        "and through the sum to all of them. Which incoming gradients does each path collect?",
    }
    first, negative = opening_cases(along(0), "axis = 0", rng, x=distinct(3))
    yield advising(roughly(first), advice)
    yield negative
    hint = (
        "Here there are several rows, and each is a problem of its own. Does every maximum and "
        "sum, in forward and in backward, run along `axis` alone, and keep that axis with size 1?"
    )
    yield case(distinct(2, 2), 1, hint)
    yield case(distinct(2, 3), 1, hint)
    hint = (
        "Here the classes lie along {}. In forward and in backward, every maximum and sum has to "
        "run along that axis alone, and line up with x again. Is another axis assumed, or a "
        "matrix? Is an axis that you move put back where it was?"
    )
    yield case(distinct(2, 3), 0, hint.format("axis 0 of a matrix"))
    for shape, axis in [((2, 3, 4), 2), ((2, 3, 4), 1), ((3, 3, 3), 0)]:
        yield case(distinct(*shape), axis, hint.format(f"axis {axis} of three"))
    hint = "Three axes pass, and here there are four. Does anything assume how many there are?"
    yield case(distinct(2, 2, 2, 3), 3, hint)
    hint = "This axis is negative, so it counts from the end. Does anything assume that it is not?"
    yield case(distinct(2, 3), -1, hint)
    yield case(distinct(2, 3, 4), -2, hint)
    hint = "An axis has size 1 here. The formula is the same, and that axis must not be squeezed."
    yield case(distinct(2, 1), 1, hint)
    yield case(distinct(1, 3), 1, hint)
    hint = (
        "x is a transposed array here, and its layout must not change the result. Does a reshape, "
        "a ravel or a flat index assume that it is contiguous? Does a write go into a reshape, "
        "which may be a copy?"
    )
    yield case(distinct(3, 2).T, 1, hint)
    hint = "Here the largest score occurs twice. Both count in the sum, and both get a gradient."
    yield case(np.array([1.5, -0.5, 1.5]), 0, hint)
    hint = "These two scores are nearly equal, but they are two classes, and both count in the sum."
    yield case(np.array([1.5, 1.5 + 1e-9]), 0, hint)
    hint = (
        "Here an incoming gradient is 0, and their sum may be too. Each score still collects from "
        "its whole row. Does backward divide by one of those, or skip a score because of a 0?"
    )
    for incoming in ([1.5, 0, -1.5], [0, 2, 0]):
        zeros = rule_case(along(0), {"x": distinct(3)}, np.array(incoming, float))
        yield roughly(zeros, hint)
    hint = (
        "The same Function runs twice here, on two axes. Does each call keep its axis on its ctx?"
    )
    twice = shaped_case(lambda x: along(1)(along(0)(x)), "axis 0, then 1", rng, x=distinct(2, 3))
    yield roughly(twice, hint)
    yield precisely(case(distinct(3), 0), 2e-14)

    hint = (
        "These scores are {}. In forward and in backward, does every exponential see a score less "
        "the largest of its own row, and is nothing clamped?"
    )
    yield case(distinct(2) + 1000, 0, hint.format("large enough for exp to overflow"))
    yield case(distinct(2) - 1000, 0, hint.format("so negative that exp rounds each to 0"))
    rows = distinct(2, 2) + np.array([[0], [-1000]])
    yield case(rows, 1, hint.format("close within each row, but the rows are far apart"))
    hint = (
        "These scores are so far apart that a probability rounds to 0, while its logarithm is an "
        "ordinary number. Is the row's maximum the shift? Is a probability formed and then divided "
        "by or given to log, or is anything clamped?"
    )
    for gaps in ([1000, 0], [1000, -1000, -1000], [0, -1e12]):
        yield case(distinct(len(gaps)) + np.array(gaps), 0, hint)
    hint = (
        "One score is −∞ here. Its result is exactly −∞, and every gradient is finite. In forward "
        "or in backward, does that score reach a mean, a minimum, a clamp, a product with 0 or a "
        "difference of two infinities? Or is its gradient masked?"
    )
    yield case(distinct(3) + np.array([0, -np.inf, 0]), 0, hint)
    yield case(distinct(2, 2) + np.array([[-np.inf, -1000], [0, 0]]), 1, hint)
    hint = (
        "These scores are float32, whose exp overflows above 88, and rounds to 0 below −104. Does "
        "the shift happen for all scores, or only beyond a limit that suits float64?"
    )
    for offset in (95, -120):
        yield case((distinct(3) + offset).astype(np.float32), 0, hint, 1e-3)
    hint = (
        "Each of these float32 scores has a finite exponential, but the sum of the three "
        "overflows. Is the shift skipped for scores below some limit?"
    )
    yield case(np.array([87.9, 87.8, 87.7], np.float32), 0, hint, 1e-3)
    yield from habit_cases(along(0), {"x": draw(rng, (3,))}, rng)
    yield sweeps.log_softmax_sweep(along, rng)


def weighted_mean_cases(rng: Generator) -> Iterator[Case]:
    weight = class_weights(rng)

    def case(
        target: list[int],
        ignored: int = -100,
        hint: str = "",
        *,
        weight: Array = weight,
        losses: Array | None = None,
    ) -> Case:
        if losses is None:
            losses = np.abs(draw(rng, (len(target),))) * (np.array(target) != ignored)
        description = f"losses = {show(losses)}, target = {target}, weight = {show(weight)}"
        probe = partial(_mean, losses.astype(weight.dtype), target, weight, ignored)
        return roughly(Case(f"{description}, ignore_index = {ignored}", probe), hint)

    def arguments_kept(classes: list[int], ignored: int) -> Probe:
        losses, target, weights = leaf([1.5, 0], False), tensor(classes), leaf(weight, False)
        weighted_mean(losses, target, weights, ignored)
        advice = "The caller, and the graph, still need this tensor. Assigning into it changes it."
        for name, each in {"losses": losses, "target": target, "weight": weights}.items():
            yield Observation(f"{name} afterwards", each, advice)

    def no_mean(classes: list[int]) -> Probe:
        for dtype in ("float64", "float32"):
            losses, weights = leaf(np.zeros(len(classes), dtype)), Tensor(weight.astype(dtype))
            result = weighted_mean(losses, Tensor(np.array(classes, int)), weights, -100)
            yield Observation(f"the result, for {dtype} losses", result)
            has_graph = getattr(result, "requires_grad", False)
            yield Observation(f"the result has a grad_fn, for {dtype} losses", has_graph)
            label = f"its dtype, for {dtype} losses"
            yield Observation(label, str(result.dtype), sweeps.SAME_DTYPE, is_telling=True)

    for target, ignored, hint in PLAIN_TARGETS:
        yield case(target, ignored, hint)
    hint = (
        "This is the first ignored target, and it cannot serve as an index. Its sample adds "
        "nothing to the denominator. Does it still count in a length, or in a mean()? A mean over "
        "all samples and one over the kept ones divide by different counts."
    )
    (target, ignored, _), *others = IGNORING_TARGETS
    yield case(target, ignored, hint)
    for target, ignored, hint in others:
        yield case(target, ignored, f"{hint} An ignored sample adds nothing to the denominator.")
    for classes, ignored in [([2, -100], -100), ([2, 1], 1)]:
        description = f"the arguments, for target = {classes} and ignore_index = {ignored}"
        yield Case(description, partial(arguments_kept, classes, ignored))
    hint = (
        "A kept sample has {} here, and it counts like any other. Does the loss say which samples "
        "count, as only the target may? Or does it pass through abs or a clamp?"
    )
    for kind, loss in [("a loss of 0", 0), ("a negative loss", -3), ("an infinite loss", np.inf)]:
        yield case([2, 0], hint=hint.format(kind), losses=np.array([loss, 1.5]))
    hint = "The weights are all equal here. The denominator is still a sum of weights."
    yield case([1], hint=hint, weight=np.ones(3))
    yield case([2, 0, -100], hint=hint, weight=np.full(3, 2.0))
    hint = (
        "Here the kept weights add up to {}, and the mean divides by just that. Is the denominator "
        "clamped, rounded, given an epsilon, or taken for 0?"
    )
    yield case([2, 0], hint=hint.format("less than 1"), weight=weight / 100)
    tiny = np.array([3e-20, 4e-20])
    yield case([2, 0], hint=hint.format("a tiny number"), weight=weight * 1e-20, losses=tiny)
    hint = (
        "In these float32 weights, the ignored class's is huge. If it is added to the total and "
        "subtracted again, rounding loses the others. It must never enter the sum."
    )
    yield case([0, 2, 1], 0, hint, weight=np.array([1e9, 2, 3], np.float32))
    yield precisely(case([2, 0, -100]))
    hint = (
        "Every target is ignored here, so the mean is 0 / 0: a NaN, in a tensor with a graph. That "
        "needs no special case, and any guard against dividing by 0 would hide it."
    )
    yield Case("every target ignored", partial(no_mean, [-100]), hint=hint)
    hint = (
        "This batch is empty, so the mean is 0 / 0 again: a NaN with a graph. A sum of nothing is "
        "0, whatever its terms were divided by. Do you divide before you sum, or return early? "
        "Does a step need at least one sample, as a maximum does?"
    )
    yield Case("a batch of no samples", partial(no_mean, []), hint=hint)

    def mean(x: Tensor) -> Tensor:
        return weighted_mean(x, tensor([2, 0]), Tensor(weight).to(x.dtype), -100)

    yield from habit_cases(mean, {"losses": draw(rng, (2,))}, rng)
    yield sweeps.weighted_mean_sweep(rng)


def _mean(values: Array, target: list[int], weight: Array, ignored: int) -> Probe:
    losses = leaf(values)
    result = weighted_mean(losses, tensor(target), leaf(weight, False), ignored)
    advice = "The losses are weighted already. How many samples of weight 1 is this batch worth?"
    yield Observation("the result", result, advice)
    has_graph = getattr(result, "requires_grad", False)
    yield Observation("the result has a grad_fn", has_graph, NO_GRAPH, is_telling=True)
    result.backward()
    assert losses.grad is not None
    kept = losses.grad.array[np.array(target) != ignored]
    advice = "Only the numerator depends on the losses, and each kept loss counts in it once."
    yield Observation("the gradient for the losses that were kept", kept, advice)


def cross_entropy_cases(rng: Generator) -> Iterator[Case]:
    even, uneven = np.ones(3), class_weights(rng)
    certain, mixed = np.array([[0.0, 1, 0]]), np.array([[0.25, 0.625, 0.125], [0.5, 0.125, 0.375]])

    def loss_for(weight: Array, smoothing: float) -> Rule:
        return lambda x, q: soft_cross_entropy(x, q, leaf(weight, False).to(x.dtype), smoothing)

    def case(
        target: Array, weight: Array, smoothing: float, hint: str = "", offset: Any = 0
    ) -> Case:
        remark = f"weight = {show(weight)}, smoothing = {smoothing}"
        scores = draw(rng, target.shape) + np.array(offset)
        rule = loss_for(weight, smoothing)
        return roughly(shaped_case(rule, remark, rng, scores=scores, target=target), hint)

    def ruled_out(target: list[float], smoothing: float, hint: str, weight: Array = uneven) -> Case:
        def probe() -> Probe:
            scores = leaf([[-np.inf, 1, 2]])
            result = loss_for(weight, smoothing)(scores, leaf([target], False))
            yield Observation("the result", result)
            if not target[0] and not smoothing:
                yield Observation("the gradient for scores", grad(result.sum(), [scores])[0])

        description = f"scores = [[-inf, 1, 2]], target = [{target}], smoothing = {smoothing}"
        description += f", weight = {show(weight)}"
        return Case(description, probe, hint=hint)

    def scores_only(weight: Array, smoothing: float, hint: str = "") -> Case:
        """The target's gradient shows faults of weighting and smoothing before their own cases."""
        remark = f"target = {mixed.tolist()}, weight = {show(weight)}, smoothing = {smoothing}"
        loss, scores = loss_for(weight, smoothing), draw(rng, mixed.shape)
        return roughly(
            shaped_case(lambda x: loss(x, leaf(mixed)), remark, rng, scores=scores), hint
        )

    def arguments_kept() -> Probe:
        given = {"scores": mixed, "target": mixed, "weight": uneven}
        scores, target, weight = (leaf(each, False) for each in given.values())
        soft_cross_entropy(scores, target, weight, 0.3)
        for name, each in zip(given, [scores, target, weight], strict=True):
            advice = "The caller still needs this tensor, and an in-place operation has changed it."
            yield Observation(f"{name} afterwards", each, advice)

    advice = {
        "the result of forward": "Each class costs minus its log-probability, and counts by its "
        "share of the target. Subtracting the target's own entropy would make that the KL "
        "divergence. Try the third row of the lesson's table on your code.",
    }
    yield advising(scores_only(even, 0), advice)
    hint = (
        "Here the classes have different weights. Each class's own term is multiplied by its own "
        "weight, once, and nothing is divided by a sum of weights."
    )
    yield scores_only(uneven, 0, hint)
    hint = (
        "Here there is smoothing. The target keeps the share 1 − ε, and the rest is spread evenly "
        "over all C classes, so the smoothed target still adds up to 1."
    )
    yield scores_only(even, 0.3, hint)
    hint = (
        "Weights and smoothing each work alone, and here they meet. The part of the target that "
        "smoothing spreads over the classes is weighted too, by each class's own weight."
    )
    yield scores_only(uneven, 0.3, hint)
    hint = (
        "The losses are right, and here the target's own gradient is checked too. Each share has "
        "to count once, as given, in its own class's term. Is the target detached, normalized or "
        "read through .array, or does anything rely on its adding up to 1?"
    )
    yield case(mixed, uneven, 0, hint)
    hint = (
        "The target's gradient is right until there is smoothing. It has to flow through the part "
        "scaled by 1 − ε alone, as the uniform part is a constant. Is that computed from the "
        "target, by a mean or a sum? Or does the blend lose the graph?"
    )
    yield case(mixed, uneven, 0.3, hint)
    hint = (
        "Here some shares of the target are exactly 0. They add nothing to the loss, but still "
        "have a gradient. Is a 0 masked or clamped, or a one-hot target turned into a class number?"
    )
    yield case(np.array([[0.0, 1, 0], [1, 0, 0]]), even, 0, hint)
    hint = "This batch has one sample, with a one-hot target. The result still has the shape (N,)."
    yield case(certain, uneven, 0.3, hint)
    hint = (
        "There are as many samples as classes here. The weight, the log-softmax and the sum still "
        "have to go along the class axis. Does anything find an axis by its size?"
    )
    yield case(np.concatenate([mixed, certain]), uneven, 0.3, hint)
    hint = (
        "Three classes pass, and here there are fewer. The same formula holds for two classes, and "
        "for one. Is C read from the arguments? Is there a special case for so few, a division by "
        "C − 1, or a squeeze?"
    )
    yield case(np.array([[1.0, 0]]), uneven[:2], 0.3, hint)
    yield case(np.ones((2, 1)), uneven[:1], 0.3, hint)
    hint = (
        "A smoothing of 1 is allowed. It replaces the whole target by equal shares, and the "
        "target's gradient is then all zeros, not None. Does a special case leave the target out "
        "of the graph, or does anything divide by 1 − ε?"
    )
    yield case(mixed, uneven, 1, hint)
    hint = "These weights are 0, or below 1. Each is used as it is: not clamped, and not replaced."
    yield case(mixed, np.array([0, 0.25, 0.5]), 0.3, hint)
    yield Case("the arguments afterwards, with smoothing = 0.3", arguments_kept)
    yield precisely(case(mixed, uneven, 0.3))
    hint = (
        "These scores are {}. log_softmax copes with that. Is a probability or an exponential "
        "formed some other way, or is anything clamped?"
    )
    yield case(certain, even, 0, hint.format("1000 apart"), [1000, 0, 0])
    yield case(
        mixed,
        even,
        0,
        hint.format("near 1000 in one row, and −1000 in the other"),
        [[1000], [-1000]],
    )
    hint = (
        "This {} is tiny, but not 0, and it meets a huge cost, so their product has to count in "
        "full. Does a threshold or rounding take it for 0, or is either factor clamped?"
    )
    yield case(certain, even, 1e-9, hint.format("smoothing"), [-1e9, 0, 0])
    yield case(np.array([[1e-12, 1 - 1e-12, 0]]), even, 0, hint.format("share"), [-1e12, 0, 0])
    hint = (
        "Here a class has a score of −∞ and a share of 0, so it adds nothing. Every product of an "
        "infinite cost with a 0, even with a smoothing of 0, has to go through weigh, share first."
    )
    yield ruled_out([0, 1, 0], 0, hint)
    hint = (
        "The ruled-out class has a weight of 0 too, and still adds nothing to the loss or the "
        "gradient. Is its infinite cost multiplied by that weight outside weigh, or is anything "
        "divided by it?"
    )
    yield ruled_out([0, 1, 0], 0, hint, np.array([0.0, 2, 3]))
    hint = (
        "Here a class has a score of −∞ and, {}, a positive share, so the loss is ∞. An infinite "
        "cost is dropped only where the smoothed share is 0."
    )
    yield ruled_out([0.5, 0.5, 0], 0, hint.format("in the target"))
    yield ruled_out([0, 1, 0], 0.3, hint.format("after smoothing"))
    hint = (
        "Here the ruled-out class's share is tiny, but positive, so the loss is still ∞. Does a "
        "threshold, or a comparison with a tolerance, take that share for 0?"
    )
    yield ruled_out([1e-15, 1, 0], 0, hint)
    yield ruled_out([0, 1, 0], 1e-15, hint)
    hint = (
        "Here the target's class has a score of −∞, and the smoothing is 1, so the loss is ∞. Is "
        "an infinite loss multiplied by 1 − ε, which is 0, outside weigh?"
    )
    yield ruled_out([1, 0, 0], 1, hint)
    inputs = {"scores": draw(rng, (2, 3)), "target": mixed}
    yield from habit_cases(loss_for(uneven, 0.3), inputs, rng)
    yield sweeps.cross_entropy_sweep(rng)


def on_device() -> dict[str, Any]:
    x, weight = sample(3, 4), sample(4, requires_grad=False) + 2
    target = minitorch.tensor([1, -100, 4], device="cuda")
    hard = F.nll_loss_with_base(x.log_softmax(1), target, 1, weight)
    soft = F.cross_entropy(x, x.detach().softmax(1), weight, label_smoothing=0.1)
    return with_gradients(hard + soft, x=x)
