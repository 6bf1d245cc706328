"""The cases of stage 4: the optimizer against steps worked out by hand, and then the digits."""

from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

import numpy as np

from coursekit.model import Case, GetAnswer, Observation, Probe

from . import training_advice as advice
from .data import digit_arrays
from .probes import Trial
from .programs import Array

TARGET = 0.95
_ENOUGH = f"{TARGET:.0%} or more"
_digits = cache(digit_arrays)
_EXPECTED = [
    Observation("what the model returns", "a Tensor of shape (360, 10)", advice.SCORES),
    Observation("the shape of the scores for one image", "(1, 10)", advice.ONE_IMAGE),
    Observation("the scores are finite", True, advice.DIVERGED),
    Observation("accuracy on the training images", _ENOUGH, advice.NOT_LEARNING),
    Observation("accuracy on the held-out images", _ENOUGH, advice.HELD_OUT),
    Observation("backward gives the slopes of the scores", True, advice.DETACHED_MODEL),
]


def training_cases(rng: np.random.Generator, answer: GetAnswer) -> Iterator[Case]:
    """Stage 4."""
    trial = Trial(rng, answer, ("Tensor", "SGD", "train"))
    yield from _optimizer(trial)
    yield _handwriting(trial)


def _loop(parameters: str, momentum: float, steps: int, loss: str) -> list[str]:
    return [
        f"optimizer = SGD([{parameters}], lr=0.1, momentum={momentum})",
        f"for step in range({steps}):",
        "    optimizer.zero_grad()",
        f"    ({loss}).backward()",
        "    optimizer.step()",
    ]


def _optimizer(trial: Trial) -> Iterator[Case]:
    script, two = trial.script, (2,)
    yield script(
        "one step",
        advice.STEP,
        _loop("a, b", 0.0, 1, "a * b"),
        lambda a, b: {"a.data": a - 0.1 * b, "b.data": b - 0.1 * a},
        a=two,
        b=two,
    )
    yield script(
        "two steps",
        advice.ZERO_GRAD,
        _loop("a, b", 0.0, 2, "a * a + b"),
        lambda a, b: {"a.data": 0.8**2 * a, "b.data": b - 0.2},
        a=two,
        b=two,
    )
    yield script(
        "a parameter that the loss does not use",
        advice.UNUSED_PARAMETER,
        _loop("a, b", 0.0, 1, "b * b"),
        lambda a, b: {"a.data": a, "b.data": 0.8 * b},
        also=["errors"],
        a=two,
        b=two,
    )
    yield script(
        "momentum, with a steady gradient",
        advice.MOMENTUM,
        _loop("a", 0.8, 3, "a * b"),
        lambda a, b: {"a.data": a - 0.1 * (1 + 1.8 + 2.44) * b},
        a=two,
        b=two,
    )
    yield script(
        "momentum, with a changing gradient",
        advice.MOMENTUM,
        _loop("a", 0.9, 2, "a * a"),
        lambda a: {"a.data": 0.8 * a - 0.1 * (0.9 * 2 * a + 1.6 * a)},
        a=two,
    )
    yield script(
        "momentum, for two parameters",
        advice.OWN_VELOCITY,
        _loop("a, b", 0.8, 2, "a * 3 + b"),
        lambda a, b: {"a.data": a - 0.28 * 3, "b.data": b - 0.28},
        a=two,
        b=two,
    )
    yield script(
        "momentum, with a gradient of 0",
        advice.ZERO_GRADIENT,
        _loop("a", 0.5, 3, "a * [4, 0, 4][step]"),
        lambda a: {"a.data": a - 0.1 * (4 + 2 + 5)},
        a=two,
    )
    yield script(
        "momentum, for a matrix and a tensor with no axes",
        advice.PARAMETER_SHAPES,
        _loop("a, b", 0.5, 2, "a.sum() * 3 + b"),
        lambda a, b: {"a.data": a - 0.25 * 3, "b.data": b - 0.25},
        also=["errors"],
        a=(2, 3),
        b=(),
    )
    yield script(
        "momentum, for a parameter whose first gradient comes late",
        advice.LATE_GRADIENT,
        _loop("a, b", 0.5, 3, "a * 3 + b if step else b * 1"),
        lambda a, b: {"a.data": a - 0.25 * 3, "b.data": b - 0.425},
        also=["errors"],
        a=two,
        b=two,
    )
    # Skipping the step and counting it as zeros reach the same point once the velocity has decayed.
    yield script(
        "momentum, for a parameter whose gradients are 4, None, and then 0 until it comes to rest",
        advice.MISSED_STEP,
        _loop("a, b", 0.5, 40, "b * 1 if step == 1 else a * (0 if step else 4) + b * 0"),
        lambda a, b: {"a.data": a - 0.1 * 4 / (1 - 0.5), "b.data": b - 0.1 / (1 - 0.5)},
        also=["errors"],
        a=two,
        b=two,
    )
    yield script(
        "a step on a large gradient",
        advice.LARGE_STEP,
        _loop("a, b", 0.0, 1, "a * 1e4 + b"),
        lambda a, b: {"a.data": a - 1e3, "b.data": b - 0.1},
        a=two,
        b=two,
    )
    lines = ["optimizer = SGD([a, b], lr=0.1, momentum=0.8)", "(a * 3 + b).backward()"]
    yield script(
        "two steps, with no zero_grad between them",
        advice.KEPT_GRADIENT,
        [*lines, "optimizer.step()", "(b * 1).backward()", "optimizer.step()"],
        lambda a, b: {"a.grad": np.full(two, 3.0), "a.data": a - 0.28 * 3, "b.data": b - 0.38},
        a=two,
        b=two,
    )
    lines = ["first, second = SGD([a], lr=0.1, momentum=0.5), SGD([b], lr=0.2, momentum=0.8)"]
    lines += ["for optimizer in [first, second, first, second]:", "    a.grad = b.grad = None"]
    yield script(
        "two optimizers",
        advice.OWN_OPTIMIZER,
        [*lines, "    (a * 3 + b).backward()", "    optimizer.step()"],
        lambda a, b: {"a.data": a - 0.25 * 3, "b.data": b - 0.56},
        a=two,
        b=two,
    )
    lines = ["first, second = (SGD([a], lr=0.1, momentum=0.5) for _ in range(2))"]
    lines += ["for optimizer in [first, second, first]:", "    optimizer.zero_grad()"]
    yield script(
        "two optimizers for one parameter",
        advice.SHARED_PARAMETER,
        [*lines, "    (a * 3).backward()", "    optimizer.step()"],
        lambda a: {"a.data": a - 0.35 * 3},
        a=two,
    )


def _handwriting(trial: Trial) -> Case:
    images, labels, test_images, test_labels = _digits()
    weights, direction = trial.rng.normal(size=(5, 10)), trial.rng.normal(size=(5, 64))

    def probe() -> Probe:
        engine = trial.engine()
        tensor, model = engine["Tensor"], engine["train"](images.copy(), labels.copy())

        def scores(x: Array) -> Array:
            return np.asarray(model(tensor(x.copy())).data)

        def has_true_slopes(x: Array) -> bool:
            leaf = tensor(x.copy())
            (model(leaf) * tensor(weights.copy())).sum().backward()
            measured = _slope(lambda t: (scores(x + t * direction) * weights).sum())
            return leaf.grad is not None and bool(
                np.isclose((leaf.grad * direction).sum(), measured, rtol=1e-3, atol=1e-6)
            )

        def observed() -> Iterator[Any]:
            result = model(tensor(test_images.copy()))
            is_tensor = hasattr(result, "backward")
            kind = type(result).__name__
            yield f"a Tensor of shape {np.shape(result.data)}" if is_tensor else f"a {kind}"
            yield str(scores(test_images[:1]).shape)
            yield np.isfinite(result.data).all()
            yield _accuracy(scores(images), labels)
            yield _accuracy(result.data, test_labels)
            # Either of two places will do, since one may lie on a kink of relu.
            yield has_true_slopes(images[:5]) or has_true_slopes(images[5:10] + 0.01)

        for expected, value in zip(_EXPECTED, observed(), strict=True):
            yield Observation(expected.label, value)

    return Case("the digits", probe, _EXPECTED)


def _accuracy(scores: Array, labels: Array) -> str:
    share = (scores.argmax(axis=1) == labels).mean()
    return _ENOUGH if share >= TARGET else f"{share:.2%}"


def _slope(function: Callable[[float], float]) -> float:
    return (function(1e-7) - function(-1e-7)) / 2e-7
