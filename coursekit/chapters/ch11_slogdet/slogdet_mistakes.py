"""Wrong answers to 11.slogdet and 11.slogdet_grad that learners write, each with its hint."""

from coursekit.model import Mistake, edits_of

SLOGDET = edits_of(
    """
    from minitorch import Tensor
    from minitorch.autograd import Function
    from minitorch.ops.linalg import SlogdetGrad

    class Slogdet(Function):
        @staticmethod
        def forward(ctx, a):
            sign, logabsdet = map(Tensor, a.xp.linalg.slogdet(a.array))
            ctx.mark_non_differentiable(sign)
            ctx.save_for_backward(a)
            return sign, logabsdet

        @staticmethod
        def backward(ctx, sign_bar, logabsdet_bar):
            (a,) = ctx.saved_tensors
            return SlogdetGrad.apply(a, sign_bar, logabsdet_bar)
    """,
    Mistake(
        "leaves the sign differentiable",
        {"ctx.mark_non_differentiable(sign)": "pass"},
        hint="The sign is a float, so the engine gives it a graph unless it is marked. Mark the "
        "very Tensor that you return.",
    ),
    Mistake(
        "returns the logarithm first",
        {"return sign, logabsdet": "return logabsdet, sign"},
        hint="You swapped the two outputs. The sign comes first, as in the name.",
    ),
    Mistake(
        "takes the determinant first",
        {
            "a.xp.linalg.slogdet": "(a.xp.sign(d := a.xp.linalg.det",
            "(a.array))": "(a.array)), a.xp.log(abs(d))))",
        },
        hint="The determinant has overflowed before its logarithm was taken. The array module has "
        "a function that never forms it.",
    ),
    Mistake(
        "rescales the matrix, and takes the determinant",
        {
            "sign, logabsdet = map(Tensor, a.xp.linalg.slogdet(a.array))": "xp = a.xp\n"
            "        top = abs(a.array).max(axis=(-2, -1))\n"
            "        det = xp.linalg.det(a.array / (top + (top == 0))[..., None, None])\n"
            "        log = xp.log(abs(det)) + a.shape[-1] * xp.log(top)\n"
            "        sign, logabsdet = Tensor(xp.sign(det)), Tensor(log)"
        },
        hint="The determinant has underflowed to 0. Dividing a matrix by its largest entry does "
        "not prevent that, when its rows differ in size. The logarithm has to be found without "
        "forming the determinant.",
    ),
    Mistake(
        "calls forward by hand",
        {"SlogdetGrad.apply(a,": "SlogdetGrad.forward(Context(SlogdetGrad, ()), a,"},
        imports="from minitorch.autograd import Context",
        hint="The values are right, but the graph has no node for SlogdetGrad, so its backward "
        "would never run. Return what its apply returns.",
    ),
    Mistake(
        "swaps the two bars",
        {"apply(a, sign_bar, logabsdet_bar)": "apply(a, logabsdet_bar, sign_bar)"},
        hint="The gradient is all zeros, as when sign_bar takes the place of logabsdet_bar. "
        "Backward receives them in the order of forward's outputs, and SlogdetGrad takes them in "
        "that order too.",
    ),
    Mistake(
        "applies the incoming gradient twice",
        {"apply(a, sign_bar, logabsdet_bar)": "apply(a, sign_bar, logabsdet_bar**2)"},
        hint="The gradient is multiplied by logabsdet_bar twice. SlogdetGrad has applied it "
        "already.",
    ),
    Mistake(
        "multiplies the gradient by the sign",
        {
            "ctx.save_for_backward(a)": "ctx.save_for_backward(a, sign)",
            "(a,) =": "a, sign =",
            "apply(a, sign_bar, logabsdet_bar)": "apply(a, sign_bar, sign * logabsdet_bar)",
        },
        hint="The gradient is flipped where the determinant is negative. The slope of ln |x| is 1 "
        "/ x for both signs of x, so the sign has no part in it.",
    ),
    Mistake(
        "saves the inverse",
        {"save_for_backward(a)": "save_for_backward(Tensor(a.xp.linalg.inv(a.array)))"},
        hint="SlogdetGrad is given the inverse. It takes the matrix itself, and inverts it.",
    ),
    Mistake(
        "saves a contiguous copy",
        {"save_for_backward(a)": "save_for_backward(a.contiguous())"},
        hint="The second derivative is lost when a is not contiguous. A copy that is made in "
        "forward has no graph, so save the input as it came.",
    ),
)

_FOR_BAR = "(g * inverse_t).sum((-2, -1))"
_TWO_AXES = (
    "logabsdet_bar has one number for each matrix, and broadcasting lines it up from the right, "
    "with a matrix's rows and columns. It needs two more axes, after all those that it has: "
    "`...` stands for any number of them."
)

SLOGDET_GRAD = edits_of(
    """
    from minitorch import is_grad_enabled
    from minitorch.autograd import Function
    from minitorch.ops.linalg import Inverse, inverse_once

    class SlogdetGrad(Function):
        @staticmethod
        def forward(ctx, a, sign_bar, logabsdet_bar):
            inverse_t = inverse_once(a).mT
            ctx.save_for_backward(a, logabsdet_bar, inverse_t)
            return logabsdet_bar[..., None, None] * inverse_t

        @staticmethod
        def backward(ctx, g):
            a, logabsdet_bar, inverse_t = ctx.saved_tensors
            if is_grad_enabled():
                inverse_t = Inverse.apply(a).mT
            grad_a = -logabsdet_bar[..., None, None] * (inverse_t @ g.mT @ inverse_t)
            return grad_a, None, (g * inverse_t).sum((-2, -1))
    """,
    Mistake(
        "stage 1: no trailing axes in forward",
        {"return logabsdet_bar[..., None, None]": "return logabsdet_bar"},
        hint=_TWO_AXES,
        error=r"in forward.*\n.*do not broadcast",
    ),
    Mistake(
        "stage 1: no trailing axes in backward",
        {"-logabsdet_bar[..., None, None]": "-logabsdet_bar"},
        hint="Two shapes in backward do not line up. Wherever logabsdet_bar multiplies a matrix, "
        "it needs two more axes after all those that it has, just as in forward.",
        error=r"in backward.*\n.*do not broadcast",
    ),
    Mistake(
        "stage 2: a matrix for each number",
        {_FOR_BAR: "g.mT @ inverse_t"},
        hint="The gradient for logabsdet_bar has the wrong shape. It needs one number for each "
        "matrix, with no axis left over. Forward used that number for every entry of its own "
        "matrix, so which axes does backward sum, and which must it keep?",
        error=r"at index 2, which cannot be summed(?! to that input's shape, \(1,\))",
    ),
    Mistake(
        "stage 3: sums a matrix product",
        {_FOR_BAR: "(g.mT @ inverse_t).sum((-2, -1))"},
        hint="The gradient for logabsdet_bar sums a matrix product. Output entry (i, j) is "
        "logabsdet_bar times entry (i, j) of A⁻ᵀ, so each entry of G multiplies one entry of A⁻ᵀ. "
        "A matrix product multiplies it by a whole row.",
    ),
    Mistake(
        "stage 3: no gradient for logabsdet_bar",
        {_FOR_BAR: "None"},
        hint="logabsdet_bar gets no gradient. Here it is an input like any other, and under a "
        "nonlinear loss it depends on A. Its place is the third, index 2, both in what you return "
        "and in needs_input_grad.",
    ),
    Mistake(
        "does not transpose G",
        {"g.mT @ inverse_t)": "g @ inverse_t)"},
        hint="G is not transposed in the gradient of A. The output holds the inverse transposed, "
        "so the inverse receives Gᵀ.",
    ),
    Mistake(
        "does not transpose the inverse",
        {"inverse_once(a).mT": "inverse_once(a)"},
        hint="The inverse is not transposed in forward. Entry (i, j) of the gradient is entry (j, "
        "i) of the inverse.",
    ),
    Mistake(
        "always reuses the inverse from forward",
        {"is_grad_enabled()": "False"},
        hint="The inverse in backward has no graph, so the second derivative is right, and a "
        "third would be wrong. One that is saved from forward, or made from raw arrays, is a "
        "constant. Make it from a, by a recorded operation.",
    ),
    Mistake(
        "saves logabsdet_bar with its new axes",
        {
            "(a, logabsdet_bar, inverse_t)": "(a, logabsdet_bar[..., None, None], inverse_t)",
            "-logabsdet_bar[..., None, None]": "-logabsdet_bar",
        },
        hint="The logabsdet_bar in backward has no graph, so the second derivative is right, and "
        "a third would be wrong. A copy or a view that is made in forward is a constant. Save the "
        "input as it came.",
    ),
    Mistake(
        "takes the trace of G A⁻ᵀ",
        {"(g * inverse_t)": "(g.mT * inverse_t)"},
        hint="The gradient for logabsdet_bar has one transpose too many, or too few: it pairs "
        "entry (i, j) of G with entry (j, i) of A⁻ᵀ. Each entry of G belongs to the output's "
        "entry in the same place. As a trace, ⟨P, Q⟩ is that of Pᵀ Q.",
    ),
    Mistake(
        "keeps logabsdet_bar in its own gradient",
        {"(g * inverse_t).sum((-2, -1))": "logabsdet_bar * (g * inverse_t).sum((-2, -1))"},
        hint="The gradient for logabsdet_bar has logabsdet_bar itself for a factor, as if G were "
        "paired with the output. The output is linear in that number, so its slope does not "
        "contain it.",
    ),
    Mistake(
        "leaves logabsdet_bar out of the gradient of A",
        {"-logabsdet_bar[..., None, None] * (": "-("},
        hint="The gradient of A lacks the factor logabsdet_bar. It scales the whole output, so it "
        "scales the output's slope too.",
    ),
    Mistake(
        "transposes the gradient of A",
        {"g.mT @ inverse_t)": "g.mT @ inverse_t).mT"},
        hint="Each matrix in the gradient of A is transposed. dZ contains dAᵀ, so one more step "
        "is needed before dA stands alone in the inner product.",
    ),
    Mistake(
        "uses the plain inverse in the gradient of A",
        {"(inverse_t @ g.mT @ inverse_t)": "(inverse_t.mT @ g.mT @ inverse_t.mT)"},
        hint="The two inverses in the gradient of A are not transposed. Follow each across the "
        "comma of the inner product, and then transpose both sides.",
    ),
    Mistake(
        "skips the gradient of A when logabsdet_bar is 0",
        {"return grad_a,": "return grad_a if logabsdet_bar.array.any() else None,"},
        hint="The gradient of A is skipped when logabsdet_bar is all 0. Its value is 0 then, but "
        "it still changes with logabsdet_bar, and a third derivative needs that slope.",
    ),
    Mistake(
        "asks the incoming gradient whether the pass is recorded",
        {"if is_grad_enabled():": "if g.requires_grad:"},
        hint="With a constant incoming gradient, backward's results lose their graph to a. A pass "
        "can be recorded although g requires no gradient, and the inverse from forward is then "
        "not enough.",
    ),
)
