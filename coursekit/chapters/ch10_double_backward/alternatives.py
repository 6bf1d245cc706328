"""Right answers to chapter 10 that are written differently from the reference."""

from coursekit.model import Variant

DERIVATIVE = [
    Variant(
        "recursive, on a sum",
        source="""
        from minitorch.autograd import grad

        def derivative(y, x, order=1):
            if order == 0:
                return y
            total = y.sum() + 0 * x.sum()
            return derivative(grad(total, [x], create_graph=True)[0], x, order - 1)
        """,
    ),
]

SIN_COS = [
    Variant(
        "with tensor operations in forward",
        source="""
        from minitorch.autograd import Function

        class SinCos(Function):
            @staticmethod
            def forward(ctx, x):
                outputs = x.sin(), x.cos()
                ctx.save_for_backward(*reversed(outputs))
                return outputs

            @staticmethod
            def backward(ctx, first, second):
                return -ctx.saved_tensors[1] * second + ctx.saved_tensors[0] * first
        """,
    ),
]

GRADGRADCHECK = [
    Variant(
        "differentiates an inner product",
        source="""
        import minitorch
        from minitorch.autograd.functional import pull_back

        def backward_as_function(func, inputs):
            count = len(inputs)

            def run(*both):
                pairs = zip(func(*both[:count]), both[count:])
                total = sum((y * seed).sum() for y, seed in pairs)
                return list(pull_back([total], both[:count], [minitorch.ones_like(total)], True))

            seeds = [minitorch.rand_like(y).requires_grad_() for y in func(*inputs)]
            return run, tuple(inputs) + tuple(seeds)
        """,
    ),
]

HVP = [
    Variant(
        "differentiates the inner product with v",
        source="""
        from minitorch import ones_like
        from minitorch.autograd.functional import pull_back

        def hessian_times(loss, inputs, vectors, create_graph):
            slopes = pull_back([loss], inputs, [ones_like(loss)], True)
            along = sum((g * v).sum() for g, v in zip(slopes, vectors))
            return pull_back([along], inputs, [ones_like(along)], create_graph)
        """,
    ),
]

JVP = [
    Variant(
        "with seeds of ones",
        source="""
        from minitorch import zeros_like
        from minitorch.autograd.functional import pull_back

        def jacobian_times(outputs, inputs, vectors, create_graph):
            seeds = [(zeros_like(y) + 1).requires_grad_() for y in outputs]
            gradients = pull_back(outputs, inputs, seeds, create_graph=True)
            return pull_back(gradients, seeds, vectors, create_graph)
        """,
    ),
    Variant(
        "records both passes, and detaches",
        source="""
        from minitorch import zeros_like
        from minitorch.autograd.functional import pull_back

        def jacobian_times(outputs, inputs, vectors, create_graph):
            seeds = [zeros_like(y).requires_grad_() for y in outputs]
            parts = pull_back(pull_back(outputs, inputs, seeds, True), seeds, vectors, True)
            return [each if create_graph else each.detach() for each in parts]
        """,
    ),
]
