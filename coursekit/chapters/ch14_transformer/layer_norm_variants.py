"""Wrong answers to 14.layer_norm that learners write, and other right ones."""

from coursekit.model import Mistake, Variant, edits_of

_STEP_BY_STEP = """
from minitorch.autograd import Function


def parts_of(x, eps):
    centred = x - x.mean(-1, keepdim=True)
    return centred, ((centred**2).mean(-1, keepdim=True) + eps) ** -0.5


class FusedLayerNorm(Function):
    @staticmethod
    def forward(ctx, x, weight, bias, eps):
        centred, factor = parts_of(x, eps)
        ctx.eps = eps
        ctx.save_for_backward(x, weight)
        return centred * factor * weight + bias

    @staticmethod
    def backward(ctx, grad_y):
        x, weight = ctx.saved_tensors
        centred, factor = parts_of(x, ctx.eps)
        width = x.shape[-1]
        grad_z = grad_y * weight
        grad_variance = -0.5 * factor**3 * (grad_z * centred).sum(-1, keepdim=True)
        grad_centred = grad_z * factor + grad_variance * 2 * centred / width
        grad_x = grad_centred - grad_centred.mean(-1, keepdim=True)
        grad_weight = (grad_y * centred * factor).reshape(-1, width).sum(0)
        return grad_x, grad_weight, grad_y.reshape(-1, width).sum(0), None
"""

ALTERNATIVES = [
    Variant("goes back through each step of forward", source=_STEP_BY_STEP),
    Variant(
        "with the engine's layer norm for the values, and sums",
        source="""
        from minitorch.autograd import Function
        from minitorch.nn.functional import layer_norm


        class FusedLayerNorm(Function):
            @staticmethod
            def forward(ctx, x, weight, bias, eps):
                ctx.eps = eps
                ctx.save_for_backward(weight, bias, x)
                return layer_norm(x, weight.shape, weight, bias, eps)

            @staticmethod
            def backward(ctx, grad_y):
                weight, _, x = ctx.saved_tensors
                n, g = len(weight), weight * grad_y
                z = layer_norm(x, (n,), eps=ctx.eps)
                top = n * g - g.sum(-1)[..., None] - z * (z * g).sum(-1)[..., None]
                bottom = n * (x.var(-1, correction=0, keepdim=True) + ctx.eps).sqrt()
                return top / bottom, z * grad_y, grad_y, None
        """,
    ),
]

MISTAKES = edits_of(
    _STEP_BY_STEP,
    Mistake(
        "takes the mean and the variance for constants",
        {"grad_centred - grad_centred.mean(-1, keepdim=True)": "grad_z * factor"},
        hint="That is the direct path alone. An entry of x also moves its vector's mean and "
        "variance, and through those, every entry of the result.",
    ),
    Mistake(
        "forgets the path through the mean",
        {" - grad_centred.mean(-1, keepdim=True)": ""},
        hint="Adding one number to a whole vector changes nothing, so its gradient has to add up "
        "to 0. Yours does not. Which path is missing?",
    ),
    Mistake(
        "forgets the path through the variance",
        {" + grad_variance * 2 * centred / width": ""},
        hint="The path through the mean is there. But the standard deviation that you divide by "
        "depends on x too.",
    ),
    Mistake(
        "applies the weight last",
        {
            "grad_z = grad_y * weight": "grad_z = grad_y",
            "return grad_x,": "return grad_x * weight,",
        },
        hint="A weight of ones works. The weight is applied last in forward, so where does it "
        "come in backward? It differs from entry to entry, and cannot be taken out of a sum.",
    ),
    Mistake(
        "leaves the weight out of the gradient for x",
        {"grad_z = grad_y * weight": "grad_z = grad_y"},
        hint="That is the backward of standardize alone. Its result is multiplied by something "
        "before it becomes y.",
    ),
    Mistake(
        "saves intermediate results",
        {
            "save_for_backward(x, weight)": "save_for_backward(centred, factor, weight)",
            "x, weight = ctx.saved_tensors": "centred, factor, weight = ctx.saved_tensors",
            "centred, factor = parts_of(x, ctx.eps)": "x = centred",
        },
        hint="The gradient is right, but cannot be differentiated again: the standardized vector "
        "and the spread count as constants. Are they saved from forward, where they have no graph, "
        "or detached? Save an input, and compute the rest again in backward, with tensor "
        "operations.",
    ),
    Mistake(
        "builds the Jacobian",
        {
            "grad_centred - grad_centred.mean(-1, keepdim=True)": "grad_centred @ "
            "(eye(width, dtype=x.dtype, device=x.device) - 1 / width)"
        },
        imports="from minitorch import eye",
        hint="The numbers are right, but the Jacobian has D² entries. Write out its product "
        "with the incoming gradient: each part is elementwise, or one sum for the whole vector.",
    ),
    Mistake(
        "leaves eps out of backward",
        {"parts_of(x, ctx.eps)": "parts_of(x, 0)"},
        hint="Backward divides by another standard deviation than forward did: it lacks eps. How "
        "does a number that is no tensor get from forward to backward?",
    ),
    Mistake(
        "divides the variance by D − 1",
        {"(centred**2).mean(-1, keepdim=True)": "x.var(-1, keepdim=True)"},
        hint="Your variance divides by D − 1, as var and std do by default. Layer norm's is the "
        "plain mean of the squared distances.",
    ),
    Mistake(
        "gives the weight the gradient of a product with x",
        {"(grad_y * centred * factor)": "(grad_y * x)"},
        hint="The gradient for the weight uses x itself. What does the weight multiply in forward?",
    ),
    Mistake(
        "centres x after the product in backward",
        {
            "(grad_z * centred).sum(-1, keepdim=True)": "((grad_z * x).sum(-1, keepdim=True) "
            "- x.mean(-1, keepdim=True) * grad_z.sum(-1, keepdim=True))"
        },
        hint="With a large mean, backward subtracts two huge sums that nearly cancel. Is the "
        "incoming gradient multiplied by x itself, and the mean's share taken off afterwards?",
    ),
    Mistake(
        "averages the parameters' gradients",
        {
            "factor).reshape(-1, width).sum(0)": "factor).reshape(-1, width).mean(0)",
            "grad_y.reshape(-1, width).sum(0)": "grad_y.reshape(-1, width).mean(0)",
        },
        hint="The gradients for weight and bias are averaged over the vectors. Every vector uses "
        "them, and the contributions of several uses add up.",
    ),
)
