"""The exercises of chapter 10 that are built on the engine, and are no part of it."""

from minitorch import Tensor, ones_like, zeros_like
from minitorch.autograd import Context, Function, grad


def derivative(y: Tensor, x: Tensor, order: int = 1) -> Tensor:
    """dⁿy/dxⁿ at every point, with a graph, where each element of y depends on its own x alone."""
    for _ in range(order):
        if not y.requires_grad:
            return zeros_like(x)
        (slope,) = grad(y, x, ones_like(y), create_graph=True, allow_unused=True)
        y = zeros_like(x) if slope is None else slope
    return y


class SinCos(Function):
    """Two outputs, sin x and cos x. Each is all that the other's derivative needs."""

    @staticmethod
    def forward(ctx: Context, x: Tensor) -> tuple[Tensor, Tensor]:
        sin, cos = Tensor(x.xp.sin(x.array)), Tensor(x.xp.cos(x.array))
        ctx.save_for_backward(sin, cos)
        return sin, cos

    @staticmethod
    def backward(ctx: Context, grad_sin: Tensor, grad_cos: Tensor) -> Tensor:
        sin, cos = ctx.saved_tensors
        return grad_sin * cos - grad_cos * sin
