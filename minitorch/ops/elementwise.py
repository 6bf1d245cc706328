"""Functions of one tensor, applied to each element alone. In the docstrings, L is the loss."""

from minitorch.autograd import Context, Function
from minitorch.autograd.context import Unrecorded
from minitorch.autograd.grad_mode import mode
from minitorch.creation import zeros_like
from minitorch.ops.operands import floating, numeric, require_tensor
from minitorch.tensors import Tensor


class Exp(Function):
    """y = eˣ, so ∂L/∂x = ∂L/∂y · y."""

    @staticmethod
    def forward(ctx: Context, x: Tensor) -> Tensor:
        y = Tensor(x.xp.exp(x.array))
        ctx.save_for_backward(y)  # the derivative is the output: no second exp
        return y

    @staticmethod
    def backward(ctx: Context, grad_y: Tensor) -> Tensor:
        (y,) = ctx.saved_tensors
        return grad_y * y


class Log(Function):
    """y = ln x, so ∂L/∂x = ∂L/∂y / x."""

    @staticmethod
    def forward(ctx: Context, x: Tensor) -> Tensor:
        ctx.save_for_backward(x)
        return Tensor(x.xp.log(x.array))

    @staticmethod
    def backward(ctx: Context, grad_y: Tensor) -> Tensor:
        (x,) = ctx.saved_tensors
        return grad_y / x


class Log1p(Function):
    """y = ln(1 + x), exact even for tiny x, so ∂L/∂x = ∂L/∂y / (1 + x)."""

    @staticmethod
    def forward(ctx: Context, x: Tensor) -> Tensor:
        ctx.save_for_backward(x)
        return Tensor(x.xp.log1p(x.array))

    @staticmethod
    def backward(ctx: Context, grad_y: Tensor) -> Tensor:
        (x,) = ctx.saved_tensors
        return grad_y / (1 + x)


class Sqrt(Function):
    """y = √x, so ∂L/∂x = ∂L/∂y / 2y."""

    @staticmethod
    def forward(ctx: Context, x: Tensor) -> Tensor:
        y = Tensor(x.xp.sqrt(x.array))
        ctx.save_for_backward(y)
        return y

    @staticmethod
    def backward(ctx: Context, grad_y: Tensor) -> Tensor:
        (y,) = ctx.saved_tensors
        return grad_y / (2 * y)


class Sin(Function):
    """y = sin x, so ∂L/∂x = ∂L/∂y · cos x."""

    @staticmethod
    def forward(ctx: Context, x: Tensor) -> Tensor:
        ctx.save_for_backward(x)
        return Tensor(x.xp.sin(x.array))

    @staticmethod
    def backward(ctx: Context, grad_y: Tensor) -> Tensor:
        (x,) = ctx.saved_tensors
        return grad_y * x.cos()


class Cos(Function):
    """y = cos x, so ∂L/∂x = −∂L/∂y · sin x."""

    @staticmethod
    def forward(ctx: Context, x: Tensor) -> Tensor:
        ctx.save_for_backward(x)
        return Tensor(x.xp.cos(x.array))

    @staticmethod
    def backward(ctx: Context, grad_y: Tensor) -> Tensor:
        (x,) = ctx.saved_tensors
        return -grad_y * x.sin()


class Tanh(Function):
    """y = tanh x, so ∂L/∂x = ∂L/∂y · (1 − y²)."""

    @staticmethod
    def forward(ctx: Context, x: Tensor) -> Tensor:
        y = Tensor(x.xp.tanh(x.array))
        ctx.save_for_backward(y)
        return y

    @staticmethod
    def backward(ctx: Context, grad_y: Tensor) -> Tensor:
        (y,) = ctx.saved_tensors
        if mode.enabled:
            return TanhGrad.apply(grad_y, y)
        return TanhGrad.forward(Unrecorded(), grad_y, y)


class TanhGrad(Function):
    """z = g · (1 − y²), as one operation in place of three."""

    @staticmethod
    def forward(ctx: Context, g: Tensor, y: Tensor) -> Tensor:
        ctx.save_for_backward(g, y)
        return Tensor(g.array * (1.0 - y.array * y.array))

    @staticmethod
    def backward(ctx: Context, grad_z: Tensor) -> tuple[Tensor, Tensor]:
        g, y = ctx.saved_tensors
        return TanhGrad.apply(grad_z, y), -2 * grad_z * g * y


class Sigmoid(Function):
    """y = 1 / (1 + e⁻ˣ), so ∂L/∂x = ∂L/∂y · y · (1 − y)."""

    @staticmethod
    def forward(ctx: Context, x: Tensor) -> Tensor:
        small = x.xp.exp(-x.xp.abs(x.array))  # at most 1, so it cannot overflow
        y = Tensor(x.xp.where(x.array >= 0, 1, small) / (1 + small))
        ctx.save_for_backward(y)
        return y

    @staticmethod
    def backward(ctx: Context, grad_y: Tensor) -> Tensor:
        (y,) = ctx.saved_tensors
        return grad_y * y * (1 - y)


class Relu(Function):
    """y = max(x, 0), so ∂L/∂x = ∂L/∂y where y > 0, and 0 elsewhere."""

    @staticmethod
    def forward(ctx: Context, x: Tensor) -> Tensor:
        y = Tensor(x.xp.maximum(x.array, 0))
        ctx.save_for_backward(y)
        return y

    @staticmethod
    def backward(ctx: Context, grad_y: Tensor) -> Tensor:
        (y,) = ctx.saved_tensors
        return grad_y * (y > 0)


class Abs(Function):
    """y = |x|, so ∂L/∂x = ∂L/∂y · sign x, which is 0 at the kink."""

    @staticmethod
    def forward(ctx: Context, x: Tensor) -> Tensor:
        ctx.save_for_backward(x)
        return Tensor(x.xp.abs(x.array))

    @staticmethod
    def backward(ctx: Context, grad_y: Tensor) -> Tensor:
        (x,) = ctx.saved_tensors
        return grad_y * x.detach().sign()


class Sign(Function):
    """y = −1, 0 or 1. It is flat wherever it has a slope, so ∂L/∂x = 0."""

    @staticmethod
    def forward(ctx: Context, x: Tensor) -> Tensor:
        return Tensor(x.xp.where(x.array < 0, -1, x.array > 0).astype(x.array.dtype))

    @staticmethod
    def backward(ctx: Context, grad_y: Tensor) -> Tensor:
        return zeros_like(grad_y)


def exp(input: Tensor) -> Tensor:
    return Exp.apply(floating(input))


def log(input: Tensor) -> Tensor:
    return Log.apply(floating(input))


def log1p(input: Tensor) -> Tensor:
    return Log1p.apply(floating(input))


def sqrt(input: Tensor) -> Tensor:
    return Sqrt.apply(floating(input))


def sin(input: Tensor) -> Tensor:
    return Sin.apply(floating(input))


def cos(input: Tensor) -> Tensor:
    return Cos.apply(floating(input))


def tanh(input: Tensor) -> Tensor:
    return Tanh.apply(floating(input))


def sigmoid(input: Tensor) -> Tensor:
    return Sigmoid.apply(floating(input))


def relu(input: Tensor) -> Tensor:
    return Relu.apply(numeric(input))


def abs(input: Tensor) -> Tensor:
    return Abs.apply(numeric(input))


def sign(input: Tensor) -> Tensor:
    return Sign.apply(require_tensor(input))
