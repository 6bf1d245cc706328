"""Wrong answers to 11.inverse, 11.solve and 11.laplacian, each with its hint."""

from coursekit.model import Mistake, edits_of

_RULE = "-(y.mT @ grad_y @ y.mT)"
_PLAIN_TRANSPOSE = r"(\.T\b|\.t\(\)).*\nRuntimeError"

INVERSE = edits_of(
    """
    from minitorch import Tensor
    from minitorch.autograd import Function

    class Inverse(Function):
        @staticmethod
        def forward(ctx, a):
            y = Tensor(a.xp.linalg.inv(a.array))
            ctx.save_for_backward(y)
            return y

        @staticmethod
        def backward(ctx, grad_y):
            (y,) = ctx.saved_tensors
            return -(y.mT @ grad_y @ y.mT)
    """,
    Mistake(
        "transposes nothing",
        {_RULE: "-(y @ grad_y @ y)"},
        hint="The inverses are not transposed. That is how Y changes, going forward. Going "
        "backward, each factor moves to the other side of the inner product, and is transposed on "
        "the way.",
    ),
    Mistake(
        "copies the rule for numbers",
        {_RULE: "-grad_y * y * y"},
        hint="That is the rule for 1 / a, element by element. These are matrix products.",
    ),
    Mistake(
        "lets the factors commute",
        {_RULE: "-(y.mT @ y.mT @ grad_y)"},
        hint="Matrices do not commute. The incoming gradient takes the position of dA in the "
        "product.",
    ),
    Mistake(
        "reverses all axes",
        {_RULE: "-(y.t() @ grad_y @ y.t())"},
        hint=".T and .t() are for a single matrix, and this is a stack. .mT swaps the last two "
        "axes alone.",
        error=_PLAIN_TRANSPOSE,
    ),
    Mistake(
        "inverts raw arrays in backward",
        {
            "save_for_backward(y)": "save_for_backward(a)",
            "return -(": "y = Tensor(y.xp.linalg.inv(y.array))\n        return -(",
        },
        hint="The gradient is right, but the inverse that it uses has no graph, so its own "
        "derivative is wrong. Forward's output is that inverse, and does have one.",
    ),
    Mistake(
        "multiplies entry by entry",
        {_RULE: "-(y.mT * grad_y * y.mT)"},
        hint="The factors are right, but * multiplies entry by entry.",
    ),
    Mistake(
        "transposes the incoming gradient too",
        {"@ grad_y @": "@ grad_y.mT @"},
        hint="The incoming gradient is transposed, and should not be. Only the factors that cross "
        "the comma of the inner product are transposed, and it stays where it is.",
    ),
    Mistake(
        "transposes only the left factor",
        {"grad_y @ y.mT": "grad_y @ y"},
        hint="The inverse on the right is not transposed. Both factors cross the comma of the "
        "inner product.",
    ),
    Mistake(
        "transposes only the right factor",
        {"y.mT @ grad_y": "y @ grad_y"},
        hint="The inverse on the left is not transposed. Both factors cross the comma of the "
        "inner product.",
    ),
    Mistake(
        "takes the pseudo-inverse",
        {"linalg.inv": "linalg.pinv"},
        hint="The small row has been treated as zero, as a pseudo-inverse does. This matrix is "
        "not singular, so it has an exact inverse.",
    ),
    Mistake(
        "divides the adjugate by the determinant",
        {
            "        ctx.save": "        if a.shape[-1] == 2:\n"
            "            p, q, r, s = (a.array[..., i // 2, i % 2] for i in range(4))\n"
            "            entries = a.xp.stack([s, -q, -r, p], -1) / (p * s - q * r)[..., None]\n"
            "            y = Tensor(entries.reshape(a.shape))\n"
            "        ctx.save"
        },
        hint="The inverse of this 2 × 2 matrix is lost, as it is when the adjugate is divided by "
        "the determinant. That is a product of entries, and overflows long before the inverse "
        "does. Elimination never forms it.",
    ),
)

SOLVE = edits_of(
    """
    from minitorch import Tensor
    from minitorch.autograd import Function

    class Solve(Function):
        @staticmethod
        def forward(ctx, a, b):
            x = Tensor(a.xp.linalg.solve(a.array, b.array))
            ctx.save_for_backward(a, x)
            return x

        @staticmethod
        def backward(ctx, grad_x):
            a, x = ctx.saved_tensors
            grad_b = Solve.apply(a.mT, grad_x)
            return -grad_b @ x.mT if ctx.needs_input_grad[0] else None, grad_b
    """,
    Mistake(
        "solves with A again",
        {"a.mT, grad_x": "a, grad_x"},
        hint="Backward solves with A, untransposed. Forward multiplied B by A⁻¹, so backward "
        "multiplies by the transpose of that. Which system does that solve?",
    ),
    Mistake(
        "uses B where X belongs",
        {"save_for_backward(a, x)": "save_for_backward(a, b)"},
        hint="The gradient of A uses B where the solution belongs. In the differential of AX = B, "
        "what does dA multiply?",
    ),
    Mistake(
        "starts from the incoming gradient",
        {"-grad_b @": "-grad_x @"},
        hint="The gradient of A lacks a factor of the inverse. A change of A passes through A⁻¹ "
        "too, just as a change of B does.",
    ),
    Mistake(
        "solves on raw arrays in backward",
        {"Solve.apply(a.mT, grad_x)": "Tensor(a.xp.linalg.solve(a.mT.array, grad_x.array))"},
        hint="The gradients are right, but the system in backward is solved outside the graph, so "
        "a second derivative would be wrong. A backward may call its own Function, on tensors "
        "that have a graph.",
    ),
    Mistake(
        "returns the gradients in the wrong order",
        {"-grad_b @ x.mT if ctx.needs_input_grad[0] else None, grad_b": "grad_b, -grad_b @ x.mT"},
        hint="You swapped the two gradients. Return them in the order of forward's arguments.",
    ),
    Mistake(
        "puts X on the left",
        {"-grad_b @ x.mT": "-x.mT @ grad_b"},
        hint="The two factors in the gradient of A are in the wrong order. X is to the right of "
        "dA, and when it crosses the comma of the inner product, it stays on the right.",
    ),
    Mistake(
        "multiplies by the inverse",
        {"a.xp.linalg.solve(a.array, b.array)": "a.xp.linalg.inv(a.array) @ b.array"},
        hint="Forward loses digits on a nearly singular matrix, as a product with the inverse "
        "does. Solve the system by elimination, and never form the inverse.",
    ),
    Mistake(
        "factors by QR",
        {
            "x = Tensor(a.xp.linalg.solve(a.array, b.array))": "q, r = a.xp.linalg.qr(a.array)\n"
            "        x = Tensor(a.xp.linalg.solve(r, q.swapaxes(-1, -2) @ b.array))"
        },
        hint="A tiny first row is lost, as it is in a QR factorization: a reflection mixes it with "
        "the large row, and rounding does the rest. Elimination with row swaps keeps it.",
    ),
    Mistake(
        "does not transpose X",
        {"@ x.mT": "@ x"},
        hint="X is not transposed in the gradient of A. It crosses the comma of the inner "
        "product, as the inverse does.",
    ),
    Mistake(
        "solves with a transposed right-hand side",
        {"a.mT, grad_x": "a.mT, grad_x.mT"},
        hint="The incoming gradient is transposed, and should not be. It has the shape of X, and "
        "stays where it is in the inner product.",
    ),
    Mistake(
        "does not transpose a symmetric matrix",
        {"(a.mT, grad_x)": "(a if (a == a.mT).all() else a.mT, grad_x)"},
        hint="The transpose is skipped when A is symmetric. The values are the same, but the "
        "graph is not: the next derivative moves one entry of A at a time, which breaks symmetry.",
    ),
    Mistake(
        "takes a tiny matrix for symmetric",
        {"(a.mT, grad_x)": "(a if not is_grad_enabled() and a.allclose(a.mT) else a.mT, grad_x)"},
        imports="from minitorch import is_grad_enabled",
        hint="Backward skips the transpose of this tiny matrix, which is not symmetric. A test "
        "such as allclose has an absolute tolerance, so every tiny matrix passes it. A transpose "
        "is a view, and costs nothing.",
    ),
)

LAPLACIAN = edits_of(
    """
    from minitorch import ones_like, zeros_like
    from minitorch.autograd.functional import pull_back

    def laplacian(y, x):
        (slopes,) = pull_back([y], [x], [ones_like(y)], create_graph=True)
        total = zeros_like(y)
        for i in range(x.shape[-1]):
            (seconds,) = pull_back([slopes[..., i]], [x], [ones_like(y)], create_graph=False)
            total = total + seconds[..., i]
        return total
    """,
    Mistake(
        "adds up the whole Hessian",
        {"seconds[..., i]": "seconds.sum(-1)"},
        hint="That sum includes the mixed derivatives, by xᵢ and then by another xⱼ. Each pass "
        "gives a row of the Hessian, and the Laplacian wants one entry of it.",
    ),
    Mistake(
        "records no first pass",
        {"create_graph=True": "create_graph=False"},
        hint="The result is all zeros, so the second pass never reached x. Was the first pass "
        "recorded? And its graph leads to x itself, not to a fresh slice, reshape or copy of x.",
    ),
    Mistake(
        "takes axis 1 for the coordinates",
        {"x.shape[-1]": "x.shape[1]"},
        hint="The coordinates are counted along axis 1, which is right only for a matrix. x may "
        "have any number of axes, and the coordinates are on the last.",
    ),
    Mistake(
        "keeps only the last term",
        {"total + seconds": "seconds"},
        hint="That is the last coordinate's term alone. The Laplacian is the sum of them all.",
    ),
    Mistake(
        "indexes the rows",
        {"slopes[..., i]": "slopes[i]"},
        hint="A seed does not have the shape of its output. The slopes have the shape of x, and "
        "one coordinate of them has the shape of y, if you index the last axis, however many come "
        "before it.",
        error="the gradient has shape",
    ),
    Mistake(
        "counts the rows",
        {"x.shape[-1]": "len(x)"},
        hint="The loop takes as many coordinates as x has rows. The coordinates are on the last "
        "axis.",
    ),
    Mistake(
        "skips the last coordinate",
        {"x.shape[-1]": "x.shape[-1] - 1"},
        hint="The last coordinate's term is missing from the sum.",
    ),
    Mistake(
        "takes the mean of the terms",
        {"return total": "return total / x.shape[-1]"},
        hint="That is the mean of the second derivatives. The Laplacian is their sum.",
    ),
    Mistake(
        "keeps earlier coordinates in the seed",
        {"[slopes[..., i]]": "[slopes[..., : i + 1].sum(-1)]"},
        hint="Each pass starts from the earlier coordinates' slopes too, which adds mixed "
        "derivatives. If you reuse one seed, does it still hold the ones of the passes before?",
    ),
    Mistake(
        "returns float64 zeros for a linear y",
        {"return total": "return total if slopes.requires_grad else total.double()"},
        hint="For a linear y your zeros are float64, and they need the dtype of y, like any other "
        "result. Does a special case make a tensor of its own?",
    ),
)
