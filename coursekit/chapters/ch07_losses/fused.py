"""The challenge of chapter 07: cross-entropy as one Function that saves one tensor."""

from collections.abc import Iterator
from functools import partial
from types import FunctionType
from typing import Any

import numpy as np
from numpy.random import Generator

from coursekit.checks.adjusting import advising, precisely, roughly
from coursekit.checks.effort import no_loop_case
from coursekit.checks.observations import show
from coursekit.checks.opening_cases import opening_cases
from coursekit.checks.rules import Rule, draw, leaf, one_function_case, shaped_case
from coursekit.model import Case, GetAnswer, Observation, Probe
from coursekit.standalone import Challenge
from minitorch import Tensor, tensor
from minitorch.autograd import grad
from minitorch.devices import Array

from . import fused_variants
from .kernel_cases import class_weights
from .sweeps import fused_sweep

_STARTER = '''
from minitorch import Tensor
from minitorch.autograd import Context, Function


class FusedCrossEntropy(Function):
    """The mean cross-entropy of a batch, in one node that saves one tensor."""

    @staticmethod
    def forward(
        ctx: Context, scores: Tensor, target: Tensor, weight: Tensor, smoothing: float
    ) -> Tensor:
        raise NotImplementedError  # about 13 lines

    @staticmethod
    def backward(ctx: Context, grad_loss: Tensor) -> tuple[Tensor, None, None, None]:
        raise NotImplementedError  # about 2 lines
'''


def _cases(rng: Generator, answer: GetAnswer) -> Iterator[Case]:
    def loss_for(target: list[int], weight: Array, smoothing: float) -> Rule:
        return lambda x: answer().apply(
            x, tensor(target), leaf(weight, False).to(x.dtype), smoothing
        )

    even, uneven = np.ones(3), class_weights(rng)

    def case(
        target: list[int], weight: Array, smoothing: float, hint: str, offset: Any = 0
    ) -> Case:
        remark = f"target = {target}, weight = {show(weight)}, smoothing = {smoothing}"
        scores = draw(rng, (len(target), len(weight))) + np.array(offset)
        rule = loss_for(target, weight, smoothing)
        return roughly(shaped_case(rule, remark, rng, scores=scores), hint)

    advice = {
        "the result of forward": "For one sample, with no weights or smoothing, the loss is minus "
        "the log-softmax at the target.",
        "the gradient for scores": "The loss is right. Its gradient has two terms: the target's "
        "score enters directly, and every score enters through the sum of exponentials. Are both "
        "there, with their signs, and does the second use probabilities, not their logarithms?",
    }
    rule, remark = loss_for([1], np.ones(2), 0), "target = [1], weight = [1, 1], smoothing = 0"
    opening, negative = opening_cases(rule, remark, rng, scores=draw(rng, (1, 2)))
    yield advising(roughly(opening), advice)
    yield negative
    hint = (
        "Here there are two samples. Each row has its own softmax and its own target, and the "
        "mean's denominator is in the gradient as well as in the loss."
    )
    yield case([2, 1], even, 0, hint)
    yield case([2, 0], even, 0, "Class 0 is among the targets here. It counts like any other.")
    hint = (
        "The last class is absent from this batch. Does C come from a shape, or from the targets?"
    )
    yield case([1, 0], even, 0, hint)
    hint = (
        "Here the classes have different weights. A target's weight scales its sample's whole "
        "gradient, and the mean divides by the sum of the targets' weights."
    )
    yield case([1, 2], uneven, 0, hint)
    hint = "One class occurs several times here. Each sample counts, in the denominator too."
    yield case([2, 0, 2, 2], uneven, 0, hint)
    hint = "There are as many samples as classes here. Does each vector line up with its own axis?"
    yield case([1, 2, 0], uneven, 0, hint)
    hint = (
        "Here a target is −100. It cannot serve as an index, and that sample adds nothing to the "
        "loss or the denominator. Does it still count in a length, or in a mean()? Its whole row "
        "of the gradient is 0."
    )
    yield case([1, -100, 1], even, 0, hint)
    yield case([-100, 0, 2, -100], uneven, 0, hint)
    hint = (
        "Here there is smoothing. The target keeps the share 1 − ε, and the rest is spread evenly "
        "over all C classes, in the loss and in the gradient alike."
    )
    yield case([2, 1], even, 0.3, hint)
    hint = (
        "Weights and smoothing each work alone, and here they meet. Each class's share has that "
        "class's own weight, and the denominator is the same as without smoothing."
    )
    yield case([0, 2], uneven, 0.3, hint)
    hint = "Here smoothing meets an ignored sample, which gets no share of any class."
    yield case([2, -100, 0, 2], uneven, 0.2, hint)
    hint = "A smoothing of 1 is allowed. The target then matters only to the denominator."
    yield case([0, 2], uneven, 1, hint)
    hint = "There is only one class here. The smoothing is divided by C, and no axis is squeezed."
    yield case([0, 0], uneven[:1], 0.3, hint)
    hint = (
        "These weights are tiny, and only their ratios matter. Is the denominator clamped or given "
        "an epsilon, or does a tolerance take the weights for 0, or for equal?"
    )
    yield case([0, 2], 1e-20 * uneven, 0.3, hint)
    hint = (
        "There are 300 classes here, so −100 would work as an index. Is that sample still "
        "ignored, and can the dtype that holds a class's number count that far?"
    )
    yield case([299, -100], np.linspace(1, 4, 300), 0.3, hint)
    hint = (
        "Here the largest score occurs twice, once at the target. Both have to count in the sum of "
        "exponentials, and only one is the target. Is a class picked out by its score, and not by "
        "its position?"
    )
    tied = np.array([[1.5, -0.5, 1.5]])
    yield roughly(shaped_case(loss_for([2], even, 0), "a tie", rng, scores=tied), hint)
    yield precisely(case([2, -100, 0], uneven, 0.3, ""))
    hint = (
        "These scores are 1000 apart, within a row and between rows. A probability rounds to 0, "
        "but the loss and the gradient are finite. Is each row shifted by its own maximum, for "
        "both? Is p given to log, divided by, or clamped?"
    )
    yield case([1, 0], even, 0, hint, [[1000, 0, 0], [-1000] * 3])
    hint = (
        "Here one sample is sure and right, so its loss is exactly 0, and it still counts in the "
        "denominator. Only the target says which samples are ignored, never the loss."
    )
    yield case([0, 1], even, 0, hint, [[1000, 0, 0], [0, 0, 0]])
    hint = (
        "Here scores that are 1000 apart meet smoothing, so a class whose probability rounds to 0 "
        "has a share. Is its cost found without a logarithm of p, a clamp or a test for 0?"
    )
    yield case([0, -100], uneven, 0.3, hint, [1000, -1000, 0])
    hint = (
        "These scores are float32, whose exp overflows above 88, and rounds to 0 below −104. Is "
        "every row shifted by its maximum, or only when scores are positive, or beyond some limit?"
    )
    for offset in (95, -120):
        narrow = (draw(rng, (2, 3)) + offset).astype(np.float32)
        shifted = shaped_case(loss_for([2, 1], even, 0), f"near {offset}", rng, scores=narrow)
        yield roughly(shifted, hint, 1e-3)
    hint = "These scores are a transposed array. Does a reshape or a flat index assume row-major?"
    transposed = draw(rng, (3, 2)).T
    yield roughly(shaped_case(loss_for([2, 1], uneven, 0.3), "", rng, scores=transposed), hint)

    def arguments_kept() -> Probe:
        target, weight = tensor([2, -100]), leaf(uneven)
        scores, incoming = leaf([[1.0, 2, 4], [3, 1, 2]]), leaf(2.0, False)
        answer().apply(scores, target, weight, 0.3).backward(incoming)
        advice = "The caller still needs this tensor. A write into its .array changes it."
        yield Observation("scores afterwards", scores, advice)
        yield Observation("target afterwards", target, advice)
        yield Observation("weight afterwards", weight, advice)
        yield Observation("the incoming gradient afterwards", incoming, advice)
        advice = "This Function treats weight as a constant, so backward returns None for it."
        yield Observation("the gradient for weight", weight.grad, advice)

    yield Case("the arguments, for target = [2, -100] and smoothing = 0.3", arguments_kept)
    first, second = loss_for([2, 1], uneven, 0.3), loss_for([0, -100], even, 0)
    both = shaped_case(
        lambda x: first(x) + second(x), "a sum of two losses", rng, scores=transposed
    )
    yield both.hinting(
        "Two forwards run before any backward. Is all that one needs on its own ctx?"
    )

    def batch_of(size: int) -> Tensor:
        return loss_for([n % 3 for n in range(size)], uneven, 0.1)(leaf(np.ones((size, 3))))

    def what_it_keeps() -> Probe:
        few, many = batch_of(4).grad_fn, batch_of(40).grad_fn
        assert many is not None
        saved = [each for each in many.saved_tensors if each is not None]
        advice = "Backward only multiplies by one incoming number. What can forward do for it?"
        yield Observation("tensors that it saves", len(saved), advice)
        yield Observation("it is no larger than the scores", _count(saved) <= 40 * 3, advice)
        grown = [
            f"ctx.{name}"
            for name, value in vars(many).items()
            if name != "_saved" and _count(value) > _count(getattr(few, name, None))
        ]
        yield Observation("what else it keeps that grows", ", ".join(grown) or "none", advice)

    usual, scores = loss_for([2, -100, 0], uneven, 0.1), draw(rng, (3, 3))
    yield one_function_case(usual, {"scores": scores})
    yield Case("what the node keeps, for 4 samples and for 40", what_it_keeps)
    yield Case("two backward passes, with retain_graph=True", partial(_twice, usual, scores))
    yield Case("float32 scores and weights", partial(_float32, usual, scores))
    yield no_loop_case("samples", lambda size: batch_of(size).backward())
    yield fused_sweep(loss_for, rng)


def _count(value: object) -> int:
    """How many numbers a value holds, in whatever containers."""
    if isinstance(value, FunctionType):
        held = [cell.cell_contents for cell in value.__closure__ or ()]
        return _count([each for each in held if not callable(each)])
    if isinstance(value, dict):
        return _count(list(value.values()))
    if isinstance(value, list | tuple):
        return sum(map(_count, value))
    return int(np.prod(value.shape)) if isinstance(value, Tensor | np.ndarray) else 1


def _twice(rule: Rule, scores: Array) -> Probe:
    x = leaf(scores)
    loss = 3 * rule(x)
    grad(loss, [x], retain_graph=True)
    advice = "The first pass has changed what the node saved."
    yield Observation("the second gradient, of 3 times the loss", grad(loss, [x])[0], advice)


def _float32(rule: Rule, scores: Array) -> Probe:
    loss = rule(leaf(scores.astype(np.float32)))
    advice = (
        "Something in forward has widened it to float64. Look for a new array with no dtype, an "
        "integer or boolean array that met a Python float, or a float32 array that met an int64 or "
        "a float64, even a single one such as a count."
    )
    yield Observation("the dtype of the result", str(loss.dtype), advice)
    saved = loss.grad_fn.saved_tensors if loss.grad_fn else ()
    is_wide = any(each is not None and each.array.dtype == np.float64 for each in saved)
    yield Observation("it saves a float64 tensor, of twice the size", is_wide, advice)


_LOSSES = ["cross_entropy", "soft_cross_entropy", "nll_loss", "nll_loss_with_base"]
FUSED = Challenge(
    "07.fused",
    f"{__package__}.fused_answer:FusedCrossEntropy",
    _cases,
    fused_variants.MISTAKES,
    fused_variants.ALTERNATIVES,
    needs_xp=True,
    starter=_STARTER,
    forbidden=[
        *(f".{name}" for name in [*_LOSSES, "CrossEntropyLoss", "NLLLoss"]),
        *(f"minitorch.nn.functional.classification.{name}" for name in _LOSSES),
        "minitorch.nn.losses",
    ],
)
