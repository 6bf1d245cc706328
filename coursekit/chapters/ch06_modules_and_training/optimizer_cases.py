"""What the checks of `06.momentum` and `06.adam` try."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, TypeAlias

import numpy as np
from numpy.random import Generator

from coursekit.chapters.ch05_reductions_and_matmul.sweeping import (
    DTYPES,
    Trial,
    combinations,
    sweep,
)
from coursekit.checks.observations import plain, show
from coursekit.checks.rules import draw, leaf
from coursekit.model import Case, Observation, Probe
from minitorch import Tensor, no_grad
from minitorch.devices import Array
from minitorch.optim.adam import adam_direction
from minitorch.optim.sgd import momentum_direction

State: TypeAlias = dict[str, Any]
Direction: TypeAlias = Callable[[Tensor, State], Tensor]
Look: TypeAlias = Callable[[Tensor, State, int], Probe]  # at the result and the state of a step

_ROUGH = 1e-5  # so that a stray epsilon first fails the case whose hint names it
_TINY = 1e-12
_TWO_PARAMETERS = (
    "These calls are for two parameters, each with an empty state of its own. Is anything "
    "remembered outside `state`, in a global variable or a default argument?"
)
_REUSED = (
    "Here each gradient is written into the memory of the one before. Does anything in `state` "
    "share memory with grad? detach() and views do, and a copy does not."
)
_ZERO = "A gradient of 0 is a step like any other: what is stored still fades, and is still used."
_SHAPE = (
    "Only the gradient's shape is new here. Each element is treated alone, and the shape stays."
)
_LARGE = "These gradients are very large. The same formula holds: nothing is clipped or rescaled."
_FLOAT32 = "These gradients are float32. Does something that you create have a dtype of its own?"
_PRECISE = (
    "This case compares float64 results to 12 digits, and the earlier ones to 5. Is a small "
    "constant of your own added somewhere, or is something rounded, or converted to float32?"
)


def _steps(direction: Direction, look: Look, grads: Array, reuse: bool = False) -> Probe:
    state: State = {}
    gradient = leaf(grads[0], False)
    for number, values in enumerate(grads, start=1):
        gradient = gradient.copy_(leaf(values, False)) if reuse else leaf(values, False)
        with no_grad():
            result = direction(gradient, state)
        if 4 < number < len(grads):  # of a long run, the first steps and the last are enough
            continue
        advice = "Return the direction, as a tensor."
        yield Observation(
            f"the type of result {number}", type(result).__name__, advice, is_telling=True
        )
        advice = "grad is still the parameter's .grad. An in-place operation has changed it."
        is_same = np.array_equal(gradient.array, values)
        yield Observation(f"step {number} leaves grad unchanged", is_same, advice, is_telling=True)
        yield from look(result, state, number)
    advice = (
        "The direction has the dtype of grad. New tensors are float32 unless you say otherwise."
    )
    yield Observation("the dtype of the direction", str(result.dtype), advice, is_telling=True)


def _two_parameters(direction: Direction, look: Look, grads: Array) -> Probe:
    for which, values in zip(["first", "second"], grads, strict=True):
        for each in _steps(direction, look, values[None]):
            yield each.labelled(f"the {which} parameter: {each.label}")


def _listing(grads: Array) -> str:
    if len(grads) > 4 or grads.ndim > 2:
        return f"{len(grads)} gradients of shape {grads.shape[1:]}"
    kind = "float32 " if grads.dtype == np.float32 else ""
    return f"the {kind}gradients " + ", then ".join(show(each) for each in grads)


def _velocity(tolerance: float, unit: float, result: Tensor, state: State, number: int) -> Probe:
    def in_units(value: object) -> object:
        found = plain(value)
        return found if isinstance(found, str) else found / unit

    when = f"step {number}" + (f", in units of {unit}" if unit != 1 else "")
    advice = "The newest gradient counts in full, and an older one fades once for each step of age."
    if number == 1:
        advice = (
            "There is no older gradient yet, so the first velocity equals grad. Is it scaled? Or "
            "does the velocity start as grad, and then get the update as well?"
        )
    yield Observation(f"the direction at {when}", in_units(result), advice, tolerance)
    advice = "The next call knows only what is in `state`. Store the velocity that you return."
    stored = in_units(state.get("momentum_buffer", "not there"))
    yield Observation(f'state["momentum_buffer"] after {when}', stored, advice, tolerance)
    advice = "The velocity is all that you need to remember, and all that you may."
    yield Observation(
        f"the keys of state after step {number}", ", ".join(sorted(state)), advice, is_telling=True
    )


def momentum_cases(rng: Generator) -> Iterator[Case]:
    """The cases of 06.momentum, smallest first."""

    def using(momentum: float) -> Direction:
        return lambda grad, state: momentum_direction(grad, state, momentum)

    def case(
        grads: Array,
        momentum: float,
        hint: str = "",
        *,
        reuse: bool = False,
        tolerance: float = _ROUGH,
        unit: float = 1,
    ) -> Case:
        how = ", written into one and the same .grad" if reuse else ""
        probe = partial(_steps, using(momentum), partial(_velocity, tolerance, unit), grads, reuse)
        return Case(f"momentum = {momentum}, {_listing(grads)}{how}", probe, hint=hint)

    yield case(draw(rng, (1, 2)), 0.9)
    probe = partial(_two_parameters, using(0.9), partial(_velocity, _ROUGH, 1), draw(rng, (2, 2)))
    yield Case("momentum = 0.9, the first step of two parameters", probe, hint=_TWO_PARAMETERS)
    yield case(np.abs(draw(rng, (2, 2))), 0.9)
    hint = (
        "Two steps are right, and here there are more. The oldest gradient has to stay in the sum, "
        "and fade again at each step. Is the whole velocity what you carry forward?"
    )
    yield case(np.abs(draw(rng, (4, 2))), 0.9, hint)
    hint = "Here the gradient changes sign, and the velocity passes through 0. Neither is special."
    yield case(np.array([[1.0], [-0.9], [2], [-8]]), 0.9, hint)
    hint = (
        "Only the factor is new here. Is the argument used as it is given, even at 0 and at 1? "
        "Neither has a shortcut: the velocity is still stored."
    )
    for momentum in (0.5, 0, 1):
        yield case(draw(rng, (3, 2)), momentum, hint)
    yield case(draw(rng, (3, 2)), 0.5, _REUSED, reuse=True)
    yield case(np.array([[1.0, 2], [0, 3], [0, 0], [1, 1]]), 0.5, _ZERO)
    for shape in [(1,), (), (2, 1, 3)]:
        yield case(draw(rng, (2, *shape)), 0.5, _SHAPE)
    yield case(1e9 * draw(rng, (2, 2)), 0.5, _LARGE)
    hint = "These gradients are tiny, but not 0. Does a threshold or a rounding treat them as 0?"
    yield case(_TINY * draw(rng, (3, 2)), 0.5, hint, unit=_TINY)
    yield case(draw(rng, (3, 2)), 0.9, _PRECISE, tolerance=1e-12)
    yield case(np.array([[1, 2], [4, -8]], np.float32), 0.5, _FLOAT32)

    def scheduled(factors: list[float], grads: Array, reuse: bool) -> Probe:
        left = iter(factors)
        look = partial(_velocity, _ROUGH, 1)
        return _steps(lambda g, state: momentum_direction(g, state, next(left)), look, grads, reuse)

    grads = np.array([[1.0, 2], [3, -1], [-2, 5]])
    yield Case(
        f"momentum = 0.5, 0 and 0.5 in turn, {_listing(grads)}, written into the same .grad",
        partial(scheduled, [0.5, 0, 0.5], grads, True),
        hint="Here the factor is 0 at the second step only. The velocity then equals grad, whose "
        "memory is overwritten before the third. Is what you store always a tensor of its own?",
    )
    schedules = [[0, 0, 0], [1, 1, 1], [0.5, 0, 0.5], [0, 0.9, 1]]
    trials: list[Trial] = [
        (f"momentum = {factors} in turn, {name}", partial(scheduled, factors, grads, reuse))
        for factors, name, grads, reuse in _runs(rng, schedules)
    ]
    yield sweep("the factor, zeros, shapes, dtypes and reused memory", trials)


def _runs(rng: Generator, settings: list[Any]) -> Iterator[tuple[Any, str, Array, bool]]:
    """Settings, with a run of three gradients in words and in numbers, and whether to reuse."""
    shapes, zero_steps = [(), (2,), (2, 1)], [0, 1, 2]
    for setting, shape, dtype, zero_at, reuse in combinations(
        28, settings, shapes, DTYPES, zero_steps, [False, True]
    ):
        grads = draw(rng, (3, *shape)).astype(dtype)
        name = f"{dtype} gradients of shape {shape}" + (", in one .grad" if reuse else "")
        if zero_at:
            grads[zero_at - 1] = 0
            name += f", 0 at step {zero_at}"
        yield setting, name, grads, reuse


_UNCORRECTED = (
    "It starts at 0, and is stored uncorrected. Check what goes in, and with which weight. Does a "
    "later in-place operation change it, or do both averages start as one tensor?"
)
_ADAM_KEYS = {
    "step": "This counts the calls so far, including this one, and has to be stored each time.",
    "exp_avg": f"This is the moving average of the gradient, with betas[0]. {_UNCORRECTED}",
    "exp_avg_sq": "This is the moving average of each element's squared gradient, with betas[1]. "
    + _UNCORRECTED,
}


def _moments(tolerance: float, result: Tensor, state: State, number: int) -> Probe:
    for key, advice in _ADAM_KEYS.items():
        stored = state.get(key, "not there")
        yield Observation(f'state["{key}"] after step {number}', stored, advice, tolerance)
    advice = (
        "The stored averages are right, so the fault comes after them. Each gets a bias correction "
        "for its own β and this step. Then the first is divided by the root of the second."
    )
    yield Observation(f"the direction at step {number}", result, advice, tolerance)


def adam_cases(rng: Generator) -> Iterator[Case]:
    """The cases of 06.adam, smallest first."""
    usual = (0.9, 0.999)

    def using(betas: tuple[float, float], eps: float) -> Direction:
        return lambda grad, state: adam_direction(grad, state, betas, eps)

    def case(
        grads: Array,
        hint: str = "",
        *,
        betas: tuple[float, float] = usual,
        eps: float = 1e-8,
        reuse: bool = False,
        tolerance: float = _ROUGH,
    ) -> Case:
        how = ", written into one and the same .grad" if reuse else ""
        probe = partial(_steps, using(betas, eps), partial(_moments, tolerance), grads, reuse)
        return Case(f"betas = {betas}, eps = {eps}, {_listing(grads)}{how}", probe, hint=hint)

    yield case(draw(rng, (1, 2)))
    look = partial(_moments, _ROUGH)
    probe = partial(_two_parameters, using(usual, 1e-8), look, draw(rng, (2, 2)))
    yield Case("the first step of two parameters", probe, hint=_TWO_PARAMETERS)
    yield case(draw(rng, (4, 2)) * np.array([[1], [4], [16], [64]]))
    hint = (
        "Here the gradient shrinks, so its mean square falls. Adam follows it down as well as up."
    )
    yield case(np.array([[8.0], [0.5], [-0.25]]), hint)
    hint = (
        "Only the betas are new here. Is each used as it is given, wherever it occurs, even at 0, "
        "which has no logarithm, cannot be divided by, and counts as false?"
    )
    for betas in [(0.5, 0.75), (0.0, 0.0)]:
        yield case(draw(rng, (3, 2)), hint, betas=betas)
    hint = (
        "Here the gradient jumps, and the mean follows sooner than the mean square, so the "
        "direction is larger than 1. Is it clipped, or replaced by a sign? And is each average "
        "given its own β?"
    )
    yield case(np.array([[0.25], [0.25], [0.25], [8]]), hint, betas=(0.5, 0.999))
    hint = (
        "Here eps is large enough to matter. Is the argument used, and where? It is always added, "
        "and not only to a size of 0. The typical size is a root, and is corrected already."
    )
    yield case(draw(rng, (2, 2)), hint, eps=0.25)
    yield case(draw(rng, (3, 2)), _REUSED, reuse=True)
    yield case(np.array([[1.0, 2], [0, 3], [0, 0], [1, 1]]), _ZERO)
    hint = (
        "Every gradient so far is 0, and so is their typical size. The step still counts, both "
        "averages are stored, and the direction is 0. What keeps 0 / 0 away? Does a shortcut for "
        "zeros skip any of that?"
    )
    yield case(np.zeros((2, 2)), hint)
    for shape in [(1,), (), (2, 1, 3)]:
        yield case(draw(rng, (2, *shape)), _SHAPE)
    yield case(1e9 * draw(rng, (2, 2)), _LARGE)
    hint = (
        "These gradients are tiny and eps is 0, so the direction is the same as for large ones. Is "
        "there a small constant, a clamp or a threshold of your own, or a fallback for eps = 0?"
    )
    yield case(_TINY * draw(rng, (2, 2)), hint, eps=0)
    yield case(draw(rng, (3, 2)), _PRECISE, betas=(0.6, 0.7), tolerance=1e-12)
    hint = (
        "This run is long, and is compared to 9 digits. Is the bias correction switched off after "
        "some step, or once it is close to 1? It fades by itself, and applies at every step."
    )
    yield case(draw(rng, (110, 2)), hint, tolerance=1e-9)
    yield case(np.array([[2, -4], [1, 3]], np.float32), _FLOAT32, betas=(0.5, 0.75))
    settings = [((0, 0.999), 1e-8), ((0.9, 0), 0.25), ((0.5, 0.5), 1), ((0, 0), 0.25), (usual, 0)]
    trials: list[Trial] = []
    for (pair, eps), name, grads, reuse in _runs(rng, settings):
        if eps or grads[0].all():  # otherwise the direction is 0 / 0
            look = partial(_moments, 1e-4 if grads.dtype == np.float32 else _ROUGH)
            probe = partial(_steps, using(pair, eps), look, grads, reuse)
            trials.append((f"betas = {pair}, eps = {eps}, {name}", probe))
    yield sweep("each β, eps, zeros, shapes, dtypes and reused memory", trials)
