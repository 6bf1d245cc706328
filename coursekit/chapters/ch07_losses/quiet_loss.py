"""The bug hunt of chapter 07: a loss with three faults, under which training quietly fails."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from numpy.random import Generator

from coursekit.checks.adjusting import advising, precisely, roughly
from coursekit.checks.rules import draw, leaf
from coursekit.model import Case, GetAnswer, Mistake, Observation, Probe, Variant, edits_of
from coursekit.standalone import Hunt
from minitorch import tensor
from minitorch.devices import Array

from .reading import PADDING, train_reader

_STARTER = '''
from minitorch import Tensor
from minitorch.nn import functional as F


def predictions(scores: Tensor) -> Tensor:
    """The model's output for each place of each number."""
    return scores.softmax(-1)


def place_losses(outputs: Tensor, labels: Tensor) -> Tensor:
    """The loss at each place of each number, with 0 for padding."""
    log_probs = outputs.log_softmax(1)
    losses = F.nll_loss(log_probs.flatten(0, 1), labels.flatten(), reduction="none")
    return losses.reshape(labels.shape)


def reading_loss(scores: Tensor, labels: Tensor) -> Tensor:
    """The mean cross-entropy of a batch's digits, for scores (N, T, C) and labels (N, T)."""
    return place_losses(predictions(scores), labels).mean()
'''
_REACHED = Observation(
    "it reads 90% of the held-out digits", True, "Run the cell that plots the evidence again."
)


def _cases(rng: Generator, answer: GetAnswer) -> Iterator[Case]:
    def probe(values: Array, labels: list[list[int]], advice: str) -> Probe:
        scores = leaf(values)
        loss = answer()(scores, tensor(labels))
        yield Observation("the loss", loss, advice)
        lost = "Whatever goes through .item(), .array or detach() gets no gradient."
        has_graph = getattr(loss, "requires_grad", False)
        yield Observation("the loss has a grad_fn", has_graph, lost, is_telling=True)
        loss.backward()
        yield Observation("the gradient for the scores", scores.grad, advice)

    def case(
        remark: str, values: Array, labels: list[list[int]], hint: str, advice: str = ""
    ) -> Case:
        description = f"{remark}: scores of shape {values.shape}, labels = {labels}"
        return roughly(Case(description, partial(probe, values, labels, advice)), hint)

    def labels_kept() -> Probe:
        labels = tensor([[1, PADDING]])
        yield Observation("the loss", answer()(leaf(np.zeros((1, 2, 3))), labels))
        advice = "The caller still needs the labels, padding included. Do not assign into them."
        yield Observation("the labels afterwards", labels, advice)

    advice = "Equal scores give each of the C classes the probability 1 / C, at every place."
    equal = case("all scores are 0", np.zeros((1, 2, 3)), [[2, 1]], "", advice)
    advice = (
        "At equal scores the loss is right, and its gradient is not. Do the scores reach one "
        "log-softmax raw, along the classes, with no softmax or scaling before it, and no term "
        "detached? Does each label meet its own place?"
    )
    yield advising(equal, {"the gradient for the scores": advice})
    hint = (
        "Here there is a single digit, with unequal scores. Its loss is minus the log-softmax of "
        "its raw scores, at its label. Is anything else done to them, a term detached, or an axis "
        "of size 1 squeezed?"
    )
    yield case("one digit", draw(rng, (1, 1, 3)), [[1]], hint)
    hint = (
        "One place passes, and here there are two. Does each keep its own C scores and its own "
        "label, and are their losses averaged? A reshape does not move an axis. A transpose does."
    )
    yield case("two places", draw(rng, (1, 2, 3)), [[1, 2]], hint)
    hint = "One label is 0 here. That is a digit like any other: only −100 is padding."
    yield case("the digit 0", draw(rng, (1, 2, 3)), [[0, 2]], hint)
    hint = (
        "One number passes, and this is a batch of two. Does the mean divide by the digits of the "
        "whole batch, and are scores and labels flattened in the same order?"
    )
    yield case("two numbers", draw(rng, (2, 2, 5)), [[0, 2], [4, 1]], hint)
    hint = (
        "One digit occurs three times here. Each occurrence counts in full, with no class weights."
    )
    yield case("a repeated digit", draw(rng, (2, 2, 5)), [[2, 2], [2, 4]], hint)
    hint = (
        "Here N, T and C are all equal. Does anything tell the axes apart by their sizes? The "
        "classes are always on the last one."
    )
    yield case("no padding", draw(rng, (3, 3, 3)), [[0, 1, 2], [2, 2, 1], [1, 0, 0]], hint)
    hint = "Here one place is padding. It adds nothing to the numerator, or to the denominator."
    yield case("a digit, and padding", draw(rng, (1, 2, 3)), [[1, PADDING]], hint)
    hint = "Here the padding comes before the digit. Does anything assume that it is at the end?"
    yield case("padding, and a digit", draw(rng, (1, 2, 3)), [[PADDING, 1]], hint)
    yield Case("the labels [[1, -100]] afterwards", labels_kept)
    hint = (
        "These numbers differ in length. Every digit of the batch counts alike, whichever number "
        "or place it is in, so there is one mean, over all the digits."
    )
    unequal = [[3, PADDING, PADDING], [0, 2, 0]]
    yield case("a short number and a long one", draw(rng, (2, 3, 4)), unequal, hint)
    hint = (
        "Here there are seven places and 120 classes. Do T and C come from the shape of scores, "
        "and not from this task? With so many classes, −100 also works as an index."
    )
    long = [[119, 3, 10, 0, 64, 9, 21], [20, 5, *[PADDING] * 5]]
    yield case("many places and classes", draw(rng, (2, 7, 120)), long, hint)
    yield precisely(case("two digits", draw(rng, (1, 3, 4)), [[3, 1, PADDING]], ""))
    hint = (
        "This answer is sure and wrong, so its loss is large, and its gradient must not vanish. Is "
        "a probability formed before its logarithm is taken, or is anything clamped?"
    )
    yield case("a gap of 1000", np.array([[[1000.0, 0]]]), [[1]], hint)
    hint = "One digit's loss is 0 here, and it still counts. Count the labels, not the losses."
    yield case("a sure and right digit", np.array([[[1000.0, 0], [0, 1]]]), [[0, 0]], hint)
    hint = "One place's scores lie far below the other's. Each place needs a shift of its own."
    yield case("places 1000 apart", np.array([[[1.0, 0], [-1000, -999]]]), [[0, 0]], hint)

    def trains() -> Probe:
        accuracy = train_reader(answer()).accuracies[-1]
        yield Observation("held-out digits read", f"{accuracy:.0%}", is_context=True)
        yield Observation(_REACHED.label, accuracy >= 0.9)

    context = Observation("held-out digits read", "", is_context=True)
    yield Case("the training run", trains, [context, _REACHED])


_ONE_SOFTMAX = {"scores.softmax(-1)": "scores"}
_CLASS_AXIS = {"outputs.log_softmax(1)": "outputs.log_softmax(2)"}
_DIGITS_ONLY = {".mean()": ".sum() / (labels != -100).sum()"}
_MISTAKES = edits_of(
    _STARTER,
    Mistake(
        "scales the loss up",
        {".mean()": ".mean() * 10"},
        hint="A larger loss is a larger learning rate, and repairs nothing. Start from the plot "
        "of one number's gradient: which places should have none?",
    ),
    Mistake(
        "repairs only the second softmax",
        _ONE_SOFTMAX,
        hint="One fault is gone. But the padding still gets a gradient, so something makes the "
        "places of a number compete with each other. What ought to compete?",
    ),
    Mistake(
        "repairs only the axis",
        _CLASS_AXIS,
        hint="One fault is gone. But the digits that the model gets most wrong have almost no "
        "gradient. Follow a score to the loss: what is done to it on the way?",
    ),
    Mistake(
        "repairs only the mean",
        _DIGITS_ONLY,
        hint="One fault is gone. But with all scores equal, the loss should be the logarithm of "
        "the number of classes. Of which number is yours the logarithm?",
    ),
    Mistake(
        "leaves the wrong axis",
        _ONE_SOFTMAX | _DIGITS_ONLY,
        hint="One fault is left. Turn your log-probabilities back into probabilities: along "
        "which axis do they add up to 1, and what does that axis count?",
    ),
    Mistake(
        "leaves the second softmax",
        _CLASS_AXIS | _DIGITS_ONLY,
        hint="One fault is left. However sure the model is, your loss stays in a narrow range, "
        "as if its scores all lay between 0 and 1. What does log_softmax expect to be given?",
    ),
    Mistake(
        "leaves the padding in the mean",
        _ONE_SOFTMAX | _CLASS_AXIS,
        hint="The run looks healthy now, but the more padding a batch has, the lower its loss. "
        "Padding adds nothing to the numerator. What about the denominator?",
    ),
    Mistake(
        "takes the logarithm of the probabilities",
        {"outputs.log_softmax(1)": "outputs.log()"} | _DIGITS_ONLY,
        hint="That is right on paper. But a tiny probability rounds to 0 before you take its "
        "logarithm. Of the two softmaxes, you kept the unsafe one.",
    ),
    Mistake(
        "counts the losses that are not 0",
        _ONE_SOFTMAX
        | _CLASS_AXIS
        | {
            "return place_losses(predictions(scores), labels).mean()": (
                "losses = place_losses(predictions(scores), labels)\n"
                "    return losses.sum() / (losses != 0).sum()"
            )
        },
        hint="Padding is not all that has a loss of 0: so has a digit that is sure and right. "
        "Which tensor says for certain where the padding is?",
    ),
    Mistake(
        "averages each number first",
        _ONE_SOFTMAX | _CLASS_AXIS | {".mean()": ".sum(1).div((labels != -100).sum(1)).mean()"},
        hint="That is the mean of the numbers' means, in which a digit of a short number counts "
        "for more than one of a long number.",
    ),
)
_ALTERNATIVES = edits_of(
    _STARTER,
    Variant("makes the three smallest repairs", _ONE_SOFTMAX | _CLASS_AXIS | _DIGITS_ONLY),
    Variant(
        "moves the classes to axis 1, for cross_entropy",
        source="""
        from minitorch.nn import functional as F

        def reading_loss(scores, labels):
            return F.cross_entropy(scores.transpose(1, 2), labels)
        """,
    ),
)

QUIET_LOSS = Hunt(
    "07.quiet_loss",
    f"{__package__}.quiet_loss_answer:reading_loss",
    _cases,
    _MISTAKES,
    _ALTERNATIVES,
    seconds=20,
    starter=_STARTER,
)
