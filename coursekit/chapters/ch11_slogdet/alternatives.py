"""Right answers to chapter 11 that are written differently from the reference."""

from coursekit.model import Variant

INVERSE = [
    Variant(
        "inverts again in backward",
        source="""
        class Inverse(Function):
            @staticmethod
            def forward(ctx, a):
                ctx.save_for_backward(a)
                return Tensor(a.xp.linalg.inv(a.array))

            @staticmethod
            def backward(ctx, grad_y):
                y = Inverse.apply(*ctx.saved_tensors)
                return (-y @ (grad_y.transpose(-1, -2) @ y)).transpose(-1, -2)
        """,
    ),
]

SOLVE = [
    Variant(
        "through the inverse",
        {
            "Solve.apply(a.mT, grad_x)": "Inverse.apply(a).mT @ grad_x",
            " if ctx.needs_input_grad[0] else None": "",
        },
        imports="from minitorch.ops.linalg import Inverse",
    ),
]

SLOGDET = [
    Variant(
        "unpacks by index",
        {"map(Tensor, ": "(Tensor(", "(a.array))": "(a.array)[i]) for i in (0, 1))"},
    ),
]

SLOGDET_GRAD = [
    Variant(
        "inverts again, and takes a trace",
        source="""
        class SlogdetGrad(Function):
            @staticmethod
            def forward(ctx, a, sign_bar, logabsdet_bar):
                ctx.save_for_backward(a, logabsdet_bar)
                return (Inverse.apply(a) * logabsdet_bar.unsqueeze(-1).unsqueeze(-1)).mT

            @staticmethod
            def backward(ctx, g):
                a, bar = ctx.saved_tensors
                inverse = Inverse.apply(a)
                product = inverse @ g
                trace = product.flatten(-2)[..., :: a.shape[-1] + 1].sum(-1)
                return -(product @ inverse).mT * bar.reshape(*bar.shape, 1, 1), None, trace
        """,
    ),
]

LAPLACIAN = [
    Variant(
        "by Hessian-vector products",
        imports="from minitorch.autograd.functional import hessian_times",
        source="""
        def laplacian(y, x):
            terms = []
            for i in range(x.shape[-1]):
                v = zeros_like(x)
                v[..., i] = 1
                terms.append((hessian_times(y.sum(), [x], [v], False)[0] * v).sum(-1))
            return sum(terms)
        """,
    ),
]
