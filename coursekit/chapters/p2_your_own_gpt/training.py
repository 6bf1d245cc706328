"""Stage 4: the training loop. It is handed a model and an optimizer that take notes."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import cycle
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from coursekit.checks.static_checks import engine_names
from coursekit.model import Case, GetAnswer, Observation
from coursekit.standalone import Stage
from minitorch import Tensor, nn
from minitorch.devices import Array
from minitorch.optim import SGD

from . import training_hints as hints
from . import training_variants as variants
from .probes import case, holds

_STARTER = """
import minitorch
from minitorch.nn import functional as F


def train(model, optimizer, tokens, *, steps, batch, context, warmup, max_norm):
    raise NotImplementedError  # about 25 lines
"""
_SETTINGS = {"steps": 3, "batch": 2, "context": 4, "warmup": 1, "max_norm": 100.0}


class _Call(NamedTuple):
    """One forward pass, with the loss and the gradient that the right targets would give."""

    rows: Array
    loss: float
    gradient: Array
    is_training: bool


class _Bigram(nn.Module):
    """A table of logits, for a text in which each token occurs once and so has one successor."""

    def __init__(self, text: Array, table: Array, gains: Sequence[float], idle: bool) -> None:
        super().__init__()
        if idle:
            self.idle = nn.Parameter(Tensor(np.ones(2)))
        self.gains = cycle(gains)  # one for each call: it scales the logits, and so the gradient
        self.table = nn.Parameter(Tensor(table.copy()))
        self.bias = nn.Parameter(Tensor(np.zeros(len(text))))
        self.child = nn.Identity()  # it has a mode of its own, as a dropout layer would
        self.successor = np.roll(text, -1)[np.argsort(text)]
        self.calls: list[_Call] = []

    def forward(self, tokens: Tensor) -> Tensor:
        gain = next(self.gains)
        has_bias = bool(self.calls) or not hasattr(self, "idle")
        logits = (self.table[tokens] + (self.bias if has_bias else 0)) * gain
        inputs, one_hot = tokens.array.ravel(), np.eye(len(self.bias))
        chances = logits.detach().softmax(-1).array.reshape(len(inputs), -1)
        targets = one_hot[self.successor[inputs]]
        slopes = gain * (chances - targets) / len(inputs)
        gradient = np.append(one_hot[inputs].T @ slopes, slopes.sum(0) * has_bias)
        loss = -np.log((chances * targets).sum(1)).mean()
        is_training = self.training and self.child.training
        self.calls.append(_Call(tokens.array.copy(), loss, gradient, is_training))
        return logits


class _NotingSGD(SGD):
    """It notes the rates and the gradient that each step finds."""

    def __init__(self, model: _Bigram, rates: list[float]) -> None:
        self.used = [model.table, model.bias]
        groups = [[each] for each in self.used] if len(rates) > 1 else [list(model.parameters())]
        super().__init__([{"params": g, "lr": lr} for g, lr in zip(groups, rates, strict=True)])
        self.rates: list[list[float]] = []
        self.gradients: list[Array] = []

    def step(self, closure: Any = None) -> Any:
        self.rates.append([float(group["lr"]) for group in self.param_groups])
        parts = [0 * p.array if p.grad is None else p.grad.array for p in self.used]
        self.gradients.append(np.concatenate([each.ravel() for each in parts]))
        return super().step(closure)


def _cases(rng: Generator, answer: GetAnswer) -> Iterator[Case]:
    long, short = rng.permutation(40), rng.permutation(7)
    table, tiny = rng.normal(size=(40, 40)), rng.permutation(5)

    def train(model: _Bigram, optimizer: _NotingSGD, text: Array, **settings: float) -> Any:
        return answer()(model, optimizer, Tensor(text.astype("int64")), **_SETTINGS | settings)

    def bigram(text: Array, gains: Sequence[float] = (1,), idle: bool = False) -> _Bigram:
        logits = np.zeros((5, 5)) if text is tiny else table[: len(text), : len(text)]
        return _Bigram(text, logits, gains, idle)

    def run(
        text: Array = long,
        rates: tuple[float, ...] = (0.5,),
        idle: bool = False,
        gains: Sequence[float] = (1,),
        **settings: Any,
    ) -> tuple[list[_Call], _NotingSGD, Any]:
        model = bigram(text, gains, idle)
        optimizer = _NotingSGD(model, list(rates))
        model.eval()
        losses = train(model, optimizer, text, **settings)
        return model.calls, optimizer, losses

    def basics() -> Iterator[object]:
        calls, optimizer, losses = run()
        yield from (len(calls), len(optimizer.rates), str(calls[0].rows.shape))
        yield all((np.diff(np.argsort(long)[each.rows]) == 1).all() for each in calls)
        yield all(each.is_training for each in calls)
        yield isinstance(losses, list) and [isinstance(x, float) for x in losses] == [True] * 3
        yield np.allclose([float(each) for each in losses], [each.loss for each in calls])
        pairs = zip(optimizer.gradients, calls, strict=True)
        yield all(np.allclose(found, call.gradient) for found, call in pairs)

    def windows() -> Iterator[object]:
        calls, _, _ = run(short, steps=25, batch=6)
        yield str(calls[0].rows.shape)
        starts = np.argsort(short)[np.array([each.rows[:, 0] for each in calls])]
        yield str(np.unique(starts).tolist())
        yield bool((starts != starts[:1]).any() and (starts != starts[:, :1]).any())
        gaps = np.diff(starts) % 3
        yield bool((gaps != gaps[:1]).any())

    def one_window(**settings: Any) -> Iterator[object]:
        calls, _, losses = run(np.roll(np.arange(settings["context"] + 1), 2), **settings)
        yield str(calls[0].rows.shape)
        yield np.allclose([float(each) for each in losses], [each.loss for each in calls])

    def unseen_tokens() -> Iterator[object]:
        model = bigram(np.arange(10))
        losses = train(model, _NotingSGD(model, [0.5]), np.arange(1, 6))
        yield np.allclose([float(each) for each in losses], [each.loss for each in model.calls])

    def second_call() -> Iterator[object]:
        model = bigram(short)
        optimizer = _NotingSGD(model, [0.6])
        train(model, optimizer, short, steps=2)
        optimizer.param_groups[0]["lr"] = 0.2
        train(model, optimizer, short, steps=2)
        yield np.ravel(optimizer.rates[2:])

    def near_limit(share: float, gains: Sequence[float]) -> Iterator[object]:
        """With one window, equal logits and next to no learning, a gradient's norm is gain / 2."""
        limit = share * gains[0] / 2
        calls, optimizer, _ = run(tiny, (1e-9,), gains=gains, steps=2, max_norm=limit)
        found = np.linalg.norm(optimizer.gradients, axis=1)
        whole = np.linalg.norm([each.gradient for each in calls], axis=1)
        yield np.allclose(found, np.minimum(whole, limit), rtol=1e-4, atol=1e-9)

    def schedule(rates: tuple[float, ...], steps: int, warmup: int) -> Iterator[object]:
        yield from np.array(run(rates=rates, steps=steps, warmup=warmup)[1].rates).T

    def clipped(max_norm: float, idle: bool, rates: tuple[float, ...]) -> Iterator[object]:
        calls, optimizer, losses = run(rates=rates, max_norm=max_norm, idle=idle)
        yield np.allclose([float(each) for each in losses], [each.loss for each in calls])
        yield [np.linalg.norm(each) for each in optimizer.gradients]
        pairs = zip(optimizer.gradients, calls, strict=True)
        yield all(np.allclose(_unit(found), _unit(call.gradient)) for found, call in pairs)

    yield case(
        ", ".join(f"{name}={value:g}" for name, value in _SETTINGS.items()),
        basics,
        Observation("calls of the model", 3, "Each step calls the model once, on its whole batch."),
        Observation("steps of the optimizer", 3, "Each step ends with one step of the optimizer."),
        Observation("the shape of the model's input", "(2, 4)", "It should be (batch, context)."),
        holds("each row is a window of the text", "A row holds consecutive tokens, in order."),
        holds("the model and its modules are in training mode", hints.TRAINING_MODE),
        holds("it returns a list, with a Python float for each step", "Return plain numbers."),
        holds(
            "they are the mean cross-entropies",
            "Does each position predict the token after it? Does cross_entropy get plain logits, "
            "and average over all positions of all rows? Is each loss returned unrounded and "
            "unscaled?",
        ),
        holds(
            "the optimizer finds the gradient of that step's loss",
            "These gradients have a norm below max_norm, and should arrive as backward left them. "
            "Are they cleared once in each step, and not between backward and the step? Are they "
            "scaled or clamped all the same?",
        ),
        hint=hints.FIRST_RUN,
    )
    yield case(
        "150 rows with context=4, from a text of 7 tokens",
        windows,
        Observation(
            "the shape of the model's input",
            "(6, 4)",
            "There are more rows than starts here. Each row is drawn alone, so starts may repeat.",
        ),
        Observation(
            "where rows start",
            "[0, 1, 2]",
            "A row may start anywhere that leaves a target for its last token, and nowhere else. "
            "Does your random function include its upper limit? Are the starts only multiples of "
            "something?",
        ),
        holds(
            "the start varies within a batch, and between batches",
            "Is one draw used for all rows, or for all steps, or is the seed set in every step?",
        ),
        holds(
            "the gaps between the rows' starts vary",
            "Each row has a random start of its own, and is not placed by the row before it.",
        ),
        hint=hints.FEW_STARTS,
    )
    for batch, context, hint in [
        (
            2,
            4,
            "This text has room for one row and its targets, and one of them is token 0. Is that "
            "single start possible, and does every token count as a target?",
        ),
        (
            1,
            4,
            "Two rows work, and one does not. Inputs and targets keep their axis of rows, even "
            "with size 1. Does a squeeze or an index remove it?",
        ),
        (
            2,
            1,
            "Four positions work, and one does not. Each row still has an axis of positions, with "
            "one token and one target. Does a squeeze remove that axis, or does a slice come out "
            "empty?",
        ),
    ]:
        yield case(
            f"{batch=}, {context=}, and a text of {context + 1} tokens",
            partial(one_window, batch=batch, context=context),
            Observation("the shape of the model's input", str((batch, context))),
            holds("the losses are the mean cross-entropies", hint),
        ).hinting(hint)
    yield case(
        "a text of the tokens 1 to 5, and a model with a vocabulary of 10",
        unseen_tokens,
        holds("the losses are the mean cross-entropies", hints.VOCABULARY),
    ).hinting(hints.VOCABULARY)
    peak, warmup = round(rng.uniform(0.2, 0.9), 2), int(rng.integers(4, 7))
    for rates, steps, rising, hint in [
        ((0.6,), 4, 2, hints.LINES),
        ((0.5,), 3, 1, hints.SHORTEST_WARMUP),
        ((0.5,), 3, 2, hints.LONGEST_WARMUP),
        ((peak,), 16, warmup, hints.LONGER),
        ((peak, 0.1), 4, 2, "One group is right. Every group has a rate, and a peak, of its own."),
    ]:
        shares = np.interp(range(1, steps + 1), [0, rising, steps + 1], [0, 1, 0])
        yield case(
            f"steps={steps}, warmup={rising}, lr={' and '.join(map(str, rates))}",
            partial(schedule, rates, steps, rising),
            *(
                Observation(f"the rate of parameter group {n}, at each step", shares * lr)
                for n, lr in enumerate(rates)
            ),
        ).hinting(hint)
    yield case(
        "a second call with steps=2, warmup=1, after the optimizer's lr is set from 0.6 to 0.2",
        second_call,
        Observation("the rate at each step of the second call", [0.2, 0.1]),
    ).hinting(hints.SECOND_CALL)
    for max_norm, idle, rates, remark, advice in [
        (0.25, False, (0.5,), "", hints.CLIPPED),
        (0.1, True, (0.5,), ", and parameters that get no gradient", hints.IDLE),
        (0.1, False, (0.5, 0.1), ", in two parameter groups", hints.GROUPS),
    ]:
        yield case(
            f"gradients with a norm above max_norm={max_norm}{remark}",
            partial(clipped, max_norm, idle, rates),
            holds("the losses are the mean cross-entropies", hints.LOSS_KEPT),
            Observation("their norms, as the optimizer finds them", [max_norm] * 3, advice, 1e-4),
            holds("their directions are unchanged", advice),
            hint=advice,
        )
    for description, share, gains, hint in [
        ("a small gradient, just above max_norm", 0.95, (1,), hints.THRESHOLD),
        ("a large gradient, just above max_norm", 0.95, (8,), hints.THRESHOLD),
        ("a small gradient, just below max_norm", 1.05, (1,), hints.THRESHOLD),
        ("a large gradient, just below max_norm", 1.05, (8,), hints.THRESHOLD),
        ("a gradient above max_norm, and then one below it", 0.5, (8, 1), hints.EACH_STEP),
        ("a gradient below max_norm, and then one of zeros", 2, (1, 0), hints.ZERO_NORM),
    ]:
        yield case(
            description,
            partial(near_limit, share, gains),
            holds("the optimizer finds the gradient's own norm, or max_norm if less", hint),
        ).hinting(hint)


def _unit(vector: Array) -> Array:
    return np.asarray(vector / np.linalg.norm(vector))


TRAINING = Stage(
    "p2.training",
    f"{__name__}_answer:train",
    _cases,
    variants.MISTAKES,
    variants.ALTERNATIVES,
    starter=_STARTER,
    forbidden=engine_names(
        "clip_grad_norm_", "clip_grads_with_norm_", "LinearLR", "OneCycleLR", "CyclicLR"
    ),
)
