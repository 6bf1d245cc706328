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
FAULTS = {
    "saves an intermediate": _swish(_reuses_gate),
    "takes the incoming gradient for a constant": _swish(_detaches_incoming),
    "loses one mixed derivative": _swish(_loses_a_mixed_term),
    "has a second backward that is right for one seed only": _swish(_by_hand),
    "divides by an input, and is wrong where it guards that division": _swish(_divides_the_output),
    "skips its work for one special incoming gradient": _swish(_skips_zeros),
    "has a fast path for when a gradient is not needed": _swish(_has_a_fast_path),
    "has a fast path for when the other gradient is not needed": _swish(_has_another_fast_path),
    "has two branches, and saves an intermediate in one": _swish(_branches_on_the_sign),
    "gives NaN at one special input, and every comparison with NaN is false": _swish(
        _adding(lambda x, seed: where(x == 0, math.nan, zeros_like(x)))
    ),
    "is too large, and never too small": _swish(_adding(lambda x, seed: seed.abs())),
    "is too small, and never too large": _swish(_adding(lambda x, seed: -seed.abs())),
    "has the right sizes, and the wrong signs": _swish(_times(-1)),
    "is off by less than 1%, which is far more than rounding": _swish(_times(1.005)),
}
