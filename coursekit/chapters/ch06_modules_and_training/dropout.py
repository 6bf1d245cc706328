"""The challenge 06.dropout. Any draw of the mask is right, so the cases look at its properties."""

import sys
from collections.abc import Iterator
from functools import partial
from itertools import product
from types import FrameType

import numpy as np
from numpy.random import Generator

import minitorch
from coursekit.chapters.ch05_reductions_and_matmul.sweeping import (
    DTYPES,
    combinations,
    drawn,
    sweep,
)
from coursekit.checks.rules import attempt, draw, leaf
from coursekit.model import Case, GetAnswer, Observation, Probe
from coursekit.standalone import Challenge
from minitorch import Tensor
from minitorch.autograd import grad
from minitorch.devices import Array, Shape
from minitorch.nn import functional

from .dropout_variants import ALTERNATIVES, MISTAKES

_STARTER = '''
from minitorch import Tensor, nn, rand


class Dropout(nn.Module):
    """In training mode, zero each element with probability p, and keep every expected value."""

    def __init__(self, p: float, shared_axes: tuple[int, ...] = ()) -> None:
        raise NotImplementedError  # about 5 lines

    def forward(self, x: Tensor) -> Tensor:
        raise NotImplementedError  # about 10 lines
'''
_MANY = (100, 200)  # enough elements for some to survive p = 0.999
_SEVEN_DIGITS = 1e-6  # a mask may be float32
_CHANGED = "Forward has changed x in place, and other layers may still need it. Make a new tensor."


def _cases(rng: Generator, answer: GetAnswer) -> Iterator[Case]:
    def one_call(p: float, hint: str = "") -> Case:
        probe = partial(_one_call, answer, p, draw(rng, _MANY), draw(rng, _MANY))
        return Case(f"p = {p}, x of shape {_MANY}", probe, hint=hint)

    def sharing(axes: Shape, hint: str, shape: Shape = (30, 31, 32), p: float = 0.5) -> Case:
        description = f"p = {p}, shared_axes = {axes}, x of shape {shape}"
        return Case(description, partial(_sharing, answer, p, axes, shape), hint=hint)

    few = draw(rng, (2, 3))
    yield one_call(0.5)
    hint = (
        "At p = 0.5, p and 1 − p are equal. Here they differ: which do you need in the mask, and "
        "which in the factor? And is the draw uniform? Others can split evenly at 0.5 too."
    )
    yield one_call(0.2, hint)
    hint = (
        "This p is close to 0 or to 1, but it is an ordinary probability. Is it rounded or "
        "clamped, or is a small constant added to what you divide by?"
    )
    yield one_call(0.002, hint)
    yield one_call(0.999, hint)
    yield Case("p = 0.5, after eval() and then train()", partial(_modes, answer, draw(rng, _MANY)))
    yield Case("p = 0.5, several calls", partial(_repeats, answer))
    hint = "Each element has a draw of its own, so even a lone element is dropped in some calls."
    yield Case("p = 0.5, 30 calls on one element", partial(_lone, answer, (1,), ()), hint=hint)
    hint = (
        "This x has no axes, and is still one element to keep or drop. Its shape is (), which has "
        "no first entry, and unpacks with * to no argument."
    )
    yield Case("p = 0.5, x of shape ()", partial(_shape_kept, answer, ()), hint=hint)
    hint = (
        "This x has no elements. The output has its shape, and none either. Does anything divide "
        "by a count, or reshape with a -1?"
    )
    yield Case("p = 0.5, x of shape (0, 2)", partial(_shape_kept, answer, (0, 2)), hint=hint)
    hint = (
        "Here x is all zeros. A survivor that happens to be 0 still passes its gradient on. Is the "
        "mask or the factor worked out from the values of x, or of the output?"
    )
    yield Case("p = 0.5, x is 200 zeros", partial(_zeros, answer), hint=hint)
    hint = (
        "With p = 0 everything survives, and the output still depends on x. Is 0 accepted, and not "
        "taken for a missing argument?"
    )
    yield Case("p = 0", partial(_extreme, answer, 0, few), hint=hint)
    hint = (
        "p = 1 is allowed, and nothing survives, so there is nothing to scale and 1 − p is 0. The "
        "zeros still have the dtype of x, and are computed from it, so that backward can run."
    )
    yield Case("p = 1", partial(_extreme, answer, 1, few), hint=hint)
    hint = (
        "This p is just under 1, so all but certainly nothing survives. In float32 it rounds to 1. "
        "Is 1 − p worked out in a tensor, and then divided by?"
    )
    yield Case("p = 1 − 1e-12", partial(_extreme, answer, 1 - 1e-12, few), hint=hint)
    hint = (
        "Here x is huge, and with ordinary values this p passes. Is x scaled before it is masked? "
        "Then it overflows to infinity, and infinity times 0 is NaN, where a dropped element has "
        "to be 0."
    )
    huge = partial(_extreme, answer, 1 - 1e-12, few * 1e300)
    yield Case("p = 1 − 1e-12, x of about 1e300", huge, hint=hint)
    hint = "In evaluation mode the output equals the input, even at p = 1. Which do you test first?"
    yield Case("p = 1, after eval()", partial(_extreme, answer, 1, few, False), hint=hint)
    for p in (-0.1, 1.5, -1e-9, 1 + 1e-9):
        yield Case(f"Dropout({p})", partial(_refused, answer, p))
    yield sharing((), "No axis is shared here, so each element needs a draw of its own.")
    hint = (
        "Here the last axis is shared. The mask needs size 1 there, and the size of x on every "
        "other axis. Is the shared axis left out of the mask, or are the shared and the other "
        "axes mixed up? The survivors' factor stays the same."
    )
    yield sharing((2,), hint)
    hint = (
        "Sharing the last axis passes, and here it is the middle one. The mask's size of 1 has to "
        "stand in the shared axis's own position. Is it put at the end, as if the shared axes "
        "were always the last?"
    )
    yield sharing((1,), hint)
    hint = (
        "Here the shared axis is the first, so one draw has to serve all the elements along it. Is "
        "that axis always given draws of its own, as a batch would be? Mind that 0 counts as false "
        "in an `if` or in any()."
    )
    yield sharing((0,), hint)
    hint = (
        "Here an axis is shared, and p is not 0.5. Each group is dropped with probability p, so it "
        "needs one uniform draw. The mean of several draws is not uniform, nor is their maximum, "
        "and a vote among them changes the chance too."
    )
    yield sharing((1,), hint, (1000, 8), p=0.2)
    hint = (
        "Here two axes are shared. Is each of them handled, in whatever order they are given? They "
        "still make one mask, and the survivors are scaled just once."
    )
    yield sharing((2, 1), hint)
    hint = (
        "Here an axis that is not shared lies between two that are. It keeps its own draws. Are "
        "the shared axes taken for one unbroken run?"
    )
    yield sharing((0, 2), hint)
    hint = "All three axes have the same size here. Do you pick an axis by its size, or its number?"
    yield sharing((1,), hint, (30, 30, 30))
    hint = (
        "Here all the elements form one group, which has to be dropped in some calls and kept in "
        "others. Is a shared mask reused, or a fixed number of groups dropped, or one always "
        "spared?"
    )
    probe = partial(_lone, answer, (2, 2), (0, 1))
    yield Case("p = 0.5, shared_axes = (0, 1), 30 calls on a matrix", probe, hint=hint)
    hint = (
        "One layer is called on two shapes, with different numbers of axes, and both backward "
        "passes come afterwards. Each call needs its own mask, in forward and in backward. Is a "
        "mask or a shape kept on the layer, or the number of axes fixed?"
    )
    yield Case("shared_axes = (1,), two inputs in turn", partial(_two_inputs, answer), hint=hint)
    yield Case("float32 and float64 inputs", partial(_dtypes, answer, few))
    yield Case("the functions that it calls", partial(_own_work, answer))
    layouts = [((), ()), ((1,), (0,)), ((0, 2), (1,)), ((400, 2), (1,)), ((2, 1, 400), (1, 0))]
    layouts += [((3, 2), (0, 1))]
    trials = [
        (
            f"p = {p}, shared_axes = {axes}, training = {mode}, {dtype} x of shape {shape}",
            partial(_combined, answer, p, axes, mode, drawn(rng, shape, dtype, "F")),
        )
        for (shape, axes), p, mode, dtype in combinations(
            48, layouts, [0, 0.2, 0.75, 1], [True, True, False], DTYPES
        )
    ]
    yield sweep("p, shared axes, the mode, sizes and dtypes", trials)


def _combined(answer: GetAnswer, p: float, axes: Shape, is_training: bool, values: Array) -> Probe:
    x = leaf(values)
    y = answer()(p, axes).train(is_training)(x)
    yield Observation("the output's shape and dtype", f"{y.shape}, {y.dtype}")
    yield Observation(
        "x is left unchanged", np.array_equal(x.array, values), _CHANGED, is_telling=True
    )
    factors, chance = np.asarray(y.array / values), p if is_training else 0
    is_zero = factors == 0
    is_scaled = np.allclose(factors[~is_zero] * (1 - chance), 1)
    yield Observation("the survivors have the right factor", is_scaled)
    dropped = is_zero.all(axes)
    yield Observation("shared elements go together", np.array_equal(dropped, is_zero.any(axes)))
    spread = 5 * np.sqrt(dropped.size * chance * (1 - chance))  # standard deviations
    is_close = abs(dropped.sum() - chance * dropped.size) <= spread
    yield Observation("about the right number are dropped", is_close)
    (gradient,) = grad(y.sum(), [x])
    is_right = gradient is not None and np.allclose(gradient.array, factors)
    yield Observation("the gradient is that of this very call", is_right)


def _modes(answer: GetAnswer, x: Array) -> Probe:
    layer = answer()(0.5)
    y = layer.eval()(leaf(x))
    advice = "A module's `training` attribute says which mode it is in, and can change at any time."
    yield Observation("in evaluation mode, it drops elements", not y.array.all(), advice)
    unscaled = "All the scaling happens in training mode. In evaluation mode, x passes unchanged."
    yield Observation("it returns the input's values", np.array_equal(y.array, x), unscaled)
    flows = "Gradients have to flow in evaluation mode too. The mode is not the same as no_grad."
    yield Observation("that output requires gradients", y.requires_grad, flows)
    has_zeros = not layer.train()(leaf(x)).array.all()
    yield Observation("back in training mode, it drops elements", has_zeros, advice)
    with minitorch.no_grad():
        has_zeros = not layer(data := leaf(x, False)).array.all()
    advice = "Only the mode decides whether to drop: not recording, and not requires_grad."
    yield Observation("in training mode under no_grad, it drops elements", has_zeros, advice)
    advice = "The caller still needs x, even if no gradient does. Make a new tensor."
    yield Observation("that leaves x unchanged", np.array_equal(data.array, x), advice)


def _one_call(answer: GetAnswer, p: float, values: Array, incoming: Array) -> Probe:
    x = leaf(values)
    y = answer()(p)(x)
    yield Observation("the shape of the output", str(y.shape), "Dropped elements stay, as zeros.")
    yield Observation(
        "x is left unchanged", np.array_equal(x.array, values), _CHANGED, is_telling=True
    )
    factors = y.array / values
    share = float((factors == 0).mean())
    yield Observation("the fraction of zeros", round(share, 3), is_context=True)
    advice = "A new layer is in training mode. It zeroes each element if a uniform draw is under p."
    is_close = abs(share - p) < 5 * np.sqrt(p * (1 - p) / values.size)  # standard deviations
    yield Observation("that fraction is close to p", is_close, advice)
    survivors = factors[factors != 0] if factors.any() else factors
    advice = (
        "The survivors' factor is wrong. It depends on p alone, so that one element's average over "
        "many calls, zeros included, is that element."
    )
    yield Observation(
        "the least and the greatest factor on a survivor",
        [survivors.min(), survivors.max()],
        advice,
        _SEVEN_DIGITS,
    )
    advice = "Use tensor operations on x, and the engine will find the gradient."
    yield Observation("the output has a grad_fn", y.requires_grad, advice, is_telling=True)
    (gradient,) = grad(y, [x], Tensor(incoming))
    is_right = gradient is not None and np.allclose(gradient.array, incoming * factors)
    yield Observation("the gradient is that of this very call", is_right, advice)


def _repeats(answer: GetAnswer) -> Probe:
    layer, x = answer()(0.5), minitorch.ones(200)
    advice = "Each call needs a new mask. Is yours drawn only once, or is a seed set before it?"
    yield Observation("two calls drop different elements", not layer(x).equal(layer(x)), advice)
    outputs = []
    for _ in range(2):
        minitorch.manual_seed(1)
        outputs.append(answer()(0.5)(x))
    advice = "Take your random numbers from minitorch, so that one seed repeats a whole run."
    yield Observation("manual_seed repeats a draw", minitorch.equal(*outputs), advice)
    minitorch.manual_seed(1)
    first = layer(x)
    minitorch.manual_seed(1)
    advice = "A seed that is set after the layer is made counts too. Has it a generator of its own?"
    yield Observation("it does so for an existing layer", first.equal(layer(x)), advice)


def _lone(answer: GetAnswer, shape: Shape, axes: Shape) -> Probe:
    layer, x = answer()(0.5, axes), minitorch.ones(shape)
    outputs = {round(float(layer(x).array.mean()), 3) for _ in range(30)}
    yield Observation("the different outputs, for an input of 1", sorted(outputs))


def _shape_kept(answer: GetAnswer, shape: Shape) -> Probe:
    yield Observation("the shape of the output", str(answer()(0.5)(leaf(np.ones(shape))).shape))


def _zeros(answer: GetAnswer) -> Probe:
    x = leaf(np.zeros(200))
    (gradient,) = grad(answer()(0.5)(x).sum(), [x])
    found = None if gradient is None else np.unique(gradient.array.round(3))
    yield Observation("the different gradients of the output's sum", found)


def _extreme(answer: GetAnswer, p: float, values: Array, is_training: bool = True) -> Probe:
    y = answer()(p).train(is_training)(leaf(values))
    yield Observation("the output", y, tolerance=_SEVEN_DIGITS)
    yield Observation("its dtype", str(y.dtype))
    yield Observation("the output requires gradients", y.requires_grad)


def _refused(answer: GetAnswer, p: float) -> Probe:
    advice = "This p is outside the range from 0 to 1. Raise a ValueError, and do so in __init__."
    yield from attempt(lambda: answer()(p), advice)


def _sharing(answer: GetAnswer, p: float, axes: Shape, shape: Shape) -> Probe:
    y = answer()(p, axes)(minitorch.ones(shape)).array
    yield Observation("the shape of the output", str(y.shape))
    dropped = ~y.any(axes)
    yield Observation("the axes along which the mask is constant", _constant_axes(y))
    yield Observation("the fraction of groups dropped", round(dropped.mean(), 3), is_context=True)
    is_close = abs(dropped.mean() - p) < 6 * np.sqrt(p * (1 - p) / dropped.size)
    yield Observation("that fraction is close to p", is_close)
    yield Observation("the factor on a survivor", y.max(), tolerance=_SEVEN_DIGITS)


def _constant_axes(y: Array) -> str:
    return str(tuple(axis for axis in range(y.ndim) if (y.any(axis) == y.all(axis)).all()))


def _two_inputs(answer: GetAnswer) -> Probe:
    layer = answer()(0.5, (1,))
    inputs = [leaf(np.ones(shape)) for shape in [(40, 3), (50, 2, 4)]]
    for x, y in [(x, layer(x)) for x in inputs]:
        yield Observation(f"the output's shape, for {x.shape}", str(y.shape))
        yield Observation(f"the mask's constant axes, for {x.shape}", _constant_axes(y.array))
        (gradient,) = grad(y.sum(), [x])
        is_right = gradient is not None and np.allclose(gradient.array, y.array)
        yield Observation(f"the gradient is that of the call on {x.shape}", is_right)


def _dtypes(answer: GetAnswer, values: Array) -> Probe:
    for p, dtype in product([0.5, 1], DTYPES[::-1]):
        y = answer()(p)(leaf(values.astype(dtype)))
        advice = "Keep the dtype of x. A float64 mask widens it, and a boolean mask does not."
        yield Observation(f"the dtype of the output, for {dtype} and p = {p}", str(y.dtype), advice)


def _own_work(answer: GetAnswer) -> Probe:
    """Watching the calls finds the engine's dropout under any name, and behind a base class."""
    called, previous = set(), sys.getprofile()

    def note(frame: FrameType, event: str, _: object) -> None:
        called.add(frame.f_code)

    sys.setprofile(note)
    try:
        answer()(0.5)(minitorch.ones(3))
    finally:
        sys.setprofile(previous)
    is_used = functional.dropout.__code__ in called
    yield Observation("it calls the engine's own dropout", is_used, "Make the mask yourself.")


DROPOUT = Challenge(
    "06.dropout", f"{__name__}_answer:Dropout", _cases, MISTAKES, ALTERNATIVES, starter=_STARTER
)
