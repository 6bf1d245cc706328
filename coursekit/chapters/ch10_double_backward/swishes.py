"""Versions of y = x · sigmoid(βx). All have the right value and the right first derivatives."""

import math
from collections.abc import Callable

from coursekit.checks.hunts import IgnoresItsSeed
from minitorch import Tensor, where, zeros_like
from minitorch.autograd import Context, Function

_Pair = tuple[Tensor | None, Tensor | None]
_Backward = Callable[[Context, Tensor, Tensor, Tensor], _Pair]


def _swish(backward: _Backward) -> Callable[[Tensor, Tensor], Tensor]:
    class Swish(Function):
        @staticmethod
        def forward(ctx: Context, x: Tensor, beta: Tensor) -> Tensor:
            gate = (beta * x).sigmoid()
            y = x * gate
            ctx.save_for_backward(x, beta, gate, y)
            return y

        @staticmethod
        def backward(ctx: Context, grad_y: Tensor) -> _Pair:
            return backward(ctx, grad_y, *ctx.saved_tensors[:2])

    return lambda x, beta: Swish.apply(x, beta)


def _from_gate(gate: Tensor, grad_y: Tensor, x: Tensor, beta: Tensor) -> tuple[Tensor, Tensor]:
    grad_product = grad_y * x * gate * (1 - gate)
    return grad_y * gate + grad_product * beta, grad_product * x


def _recomputes(ctx: Context, grad_y: Tensor, x: Tensor, beta: Tensor) -> tuple[Tensor, Tensor]:
    return _from_gate((beta * x).sigmoid(), grad_y, x, beta)


def _by_tanh(ctx: Context, grad_y: Tensor, x: Tensor, beta: Tensor) -> _Pair:
    grad_x, grad_beta = _from_gate((1 + (beta * x / 2).tanh()) / 2, grad_y, x, beta)
    for_x, for_beta = ctx.needs_input_grad
    return grad_x if for_x else None, grad_beta if for_beta else None


def _reuses_gate(ctx: Context, grad_y: Tensor, x: Tensor, beta: Tensor) -> _Pair:
    return _from_gate(ctx.saved_tensors[2], grad_y, x, beta)


def _detaches_incoming(ctx: Context, grad_y: Tensor, x: Tensor, beta: Tensor) -> _Pair:
    return _recomputes(ctx, grad_y.detach(), x, beta)


def _loses_a_mixed_term(ctx: Context, grad_y: Tensor, x: Tensor, beta: Tensor) -> _Pair:
    return _recomputes(ctx, grad_y, x, beta)[0], _recomputes(ctx, grad_y, x.detach(), beta)[1]


def _skips_zeros(ctx: Context, grad_y: Tensor, x: Tensor, beta: Tensor) -> _Pair:
    if not grad_y.array.any():
        return zeros_like(x), zeros_like(beta)
    return _recomputes(ctx, grad_y, x, beta)


def _has_a_fast_path(ctx: Context, grad_y: Tensor, x: Tensor, beta: Tensor) -> _Pair:
    return (_recomputes if ctx.needs_input_grad[1] else _reuses_gate)(ctx, grad_y, x, beta)


def _has_another_fast_path(ctx: Context, grad_y: Tensor, x: Tensor, beta: Tensor) -> _Pair:
    return (_recomputes if ctx.needs_input_grad[0] else _reuses_gate)(ctx, grad_y, x, beta)


def _branches_on_the_sign(ctx: Context, grad_y: Tensor, x: Tensor, beta: Tensor) -> _Pair:
    gate = where(beta * x < 0, ctx.saved_tensors[2], (beta * x).sigmoid())
    return _from_gate(gate, grad_y, x, beta)


def _divides_the_output(ctx: Context, grad_y: Tensor, x: Tensor, beta: Tensor) -> _Pair:
    gate = where(x == 0, 0.5, ctx.saved_tensors[3] / where(x == 0, 1.0, x))
    return _from_gate(gate, grad_y, x, beta)


def _by_hand(ctx: Context, grad_y: Tensor, x: Tensor, beta: Tensor) -> _Pair:
    grad_x, grad_beta = _recomputes(ctx, grad_y, x, beta)
    return IgnoresItsSeed.apply(grad_x), IgnoresItsSeed.apply(grad_beta)


class _Slope(Function):
    """Zeros, whose backward gives whatever `slope` makes of x and the incoming gradient."""

    @staticmethod
    def forward(ctx: Context, x: Tensor, slope: Callable[[Tensor, Tensor], Tensor]) -> Tensor:
        ctx.save_for_backward(x)
        ctx.slope = slope
        return zeros_like(x)

    @staticmethod
    def backward(ctx: Context, seed: Tensor) -> tuple[Tensor, None]:
        return ctx.slope(ctx.saved_tensors[0], seed), None


def _adding(slope: Callable[[Tensor, Tensor], Tensor]) -> _Backward:
    """This is added to the second derivative by x."""

    def backward(ctx: Context, grad_y: Tensor, x: Tensor, beta: Tensor) -> _Pair:
        grad_x, grad_beta = _recomputes(ctx, grad_y, x, beta)
        return grad_x + _Slope.apply(x, slope), grad_beta

    return backward


def _times(factor: float) -> _Backward:
    """Every second derivative is multiplied by this."""

    def backward(ctx: Context, grad_y: Tensor, x: Tensor, beta: Tensor) -> _Pair:
        gradients = _recomputes(ctx, grad_y, x, beta)
        grad_x, grad_beta = (g.detach() + factor * (g - g.detach()) for g in gradients)
        return grad_x, grad_beta

    return backward


RIGHT = {
    "one Function": _swish(_recomputes),
    "one that rounds differently, and skips a gradient that nobody needs": _swish(_by_tanh),
    "composed of the engine's operations": lambda x, beta: x / (1 + (-beta * x).exp()),
}
# By name, the version and the advice for a test that lets it through. One gap in a test often lets
# several through, so the fault that points at such a gap stands before the others.
_PLANTED = {
    "saves an intermediate": (
        _swish(_reuses_gate),
        "A version whose gate is a constant in backward gets through. Do you differentiate the "
        "gradients again, by x and beta, away from 0? Does your second opinion come from somewhere "
        "other than the graph of the version on trial?",
    ),
    "takes the incoming gradient for a constant": (
        _swish(_detaches_incoming),
        "Your test misses a wrong slope by the incoming gradient. Does that gradient require "
        "gradients, and do you compare the slope by it? One that is missing, or None, counts as "
        "zeros, and must not be skipped.",
    ),
    "is too large, and never too small": (
        _swish(_adding(lambda x, seed: seed.abs())),
        "A second derivative by x that is too large gets through. Do you compare the absolute "
        "value of each difference, taken before any maximum or sum? Do you differentiate the "
        "gradient of x by x itself?",
    ),
    "is too small, and never too large": (
        _swish(_adding(lambda x, seed: -seed.abs())),
        "A second derivative by x that is too small gets through. A negative difference is below "
        "every tolerance. Do you take its absolute value, before any maximum or sum?",
    ),
    "has the right sizes, and the wrong signs": (
        _swish(_times(-1)),
        "Second derivatives of the wrong sign get through. Do you compare their norms, squares or "
        "absolute values? It is their difference that has to be small, entry by entry.",
    ),
    "is off by less than 1%, which is far more than rounding": (
        _swish(_times(1.005)),
        "An error of 0.5% gets through. Is your tolerance too loose, or are your values so small, "
        "or the sigmoid so saturated, that every difference is below it? In float64, right "
        "versions agree to many more digits.",
    ),
    "loses one mixed derivative": (
        _swish(_loses_a_mixed_term),
        "Your test misses how the gradient of beta changes with x. Is each gradient differentiated "
        "by every input, and is each result compared? In a wrong backward, the two mixed "
        "derivatives need not be equal.",
    ),
    "has a second backward that is right for one seed only": (
        _swish(_by_hand),
        "A second backward that ignores its own seed gets through. Does your second pass always "
        "start from ones, as it does from a plain sum? Those hide a missing factor.",
    ),
    "has a fast path for when a gradient is not needed": (
        _swish(_has_a_fast_path),
        "A version that is wrong only for a constant beta gets through. Is there a trial in which "
        "x requires gradients and beta does not, with an incoming gradient that is not 0? A "
        "backward can see that, and run other code.",
    ),
    "has a fast path for when the other gradient is not needed": (
        _swish(_has_another_fast_path),
        "A version that is wrong only for a constant x gets through. Is there a trial in which "
        "beta requires gradients and x does not, at ordinary values? A flag that an earlier trial "
        "set stays on its tensor.",
    ),
    "has two branches, and saves an intermediate in one": (
        _swish(_branches_on_the_sign),
        "A version that is wrong on one side of the sigmoid gets through. Does the product of beta "
        "and x take both signs in your trials? It is positive wherever the two have the same sign.",
    ),
    "divides by an input, and is wrong where it guards that division": (
        _swish(_divides_the_output),
        "A version that is wrong only where x is exactly 0 gets through. Random values never land "
        "there. Do you try that x while it requires gradients, with a beta and an incoming "
        "gradient that are not 0 in the same place?",
    ),
    "gives NaN at one special input, and every comparison with NaN is false": (
        _swish(_adding(lambda x, seed: where(x == 0, math.nan, zeros_like(x)))),
        "A second derivative that is NaN gets through. NaN is never above a tolerance, and "
        "Python's max may skip it. Do you assert that every entry is close, or only that none is "
        "far?",
    ),
    "skips its work for one special incoming gradient": (
        _swish(_skips_zeros),
        "A version that returns plain zeros for an incoming gradient of all zeros gets through. Do "
        "you try one that is 0 everywhere, and does it require gradients? Only the slope by that "
        "gradient shows the fault: the others are rightly 0.",
    ),
}
FAULTS = {name: version for name, (version, _) in _PLANTED.items()}
ADVICE = {name: advice for name, (_, advice) in _PLANTED.items()}
