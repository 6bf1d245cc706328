"""Wrong answers to chapter 15 that learners write, each with its hint."""

from coursekit.model import Mistake, edits_of

_PRODUCT_RULE = "self.tangent * other.value + self.value * other.tangent"
_QUOTIENT_RULE = "(self.tangent * other.value - self.value * other.tangent) / other.value**2"

DUAL = edits_of(
    f"""
    import math

    class Dual:
        def __init__(self, value, tangent):
            self.value, self.tangent = value, tangent

        def __add__(self, other):
            return Dual(self.value + other.value, self.tangent + other.tangent)

        def __mul__(self, other):
            return Dual(self.value * other.value, {_PRODUCT_RULE})

        def __truediv__(self, other):
            slope = {_QUOTIENT_RULE}
            return Dual(self.value / other.value, slope)

        def sin(self):
            return Dual(math.sin(self.value), math.cos(self.value) * self.tangent)
    """,
    Mistake(
        "multiplies the tangents",
        {_PRODUCT_RULE: "self.tangent * other.tangent"},
        hint="The product of the two tangents comes with ε², so it is the one term that vanishes. "
        "Multiply the two brackets out: there are four terms.",
    ),
    Mistake(
        "keeps the term in ε²",
        {_PRODUCT_RULE: f"{_PRODUCT_RULE} + self.tangent * other.tangent"},
        hint="Your product has one term too many in its tangent. Which power of ε does each have?",
    ),
    Mistake(
        "adds in the quotient",
        {"other.value - self.value": "other.value + self.value"},
        hint="When a positive denominator grows, a positive quotient shrinks. Yours grows.",
    ),
    Mistake(
        "divides once",
        {"other.value**2": "other.value"},
        hint="The quotient's tangent is off by a factor of the denominator. Multiply your result "
        "by the denominator, as dual numbers: you should get the numerator back.",
    ),
    Mistake(
        "multiplies by the conjugate",
        {"self.value / other.value": "self.value * other.value / other.value**2"},
        hint="The quotient's value overflows on the way, as it does if you multiply by the "
        "conjugate. Which single operation on the two values gives it?",
    ),
    Mistake(
        "forgets the incoming tangent",
        {"math.cos(self.value) * self.tangent": "math.cos(self.value)"},
        hint="Your sine returns its slope, whatever the operand's tangent is. If the operand "
        "moves twice as fast, what should the result do?",
    ),
)

PRODUCT = edits_of(
    """
    from minitorch import Tensor, zeros_like

    def product_tangent(product, a, b, a_dot, b_dot):
        terms = []
        if a_dot is not None:
            terms.append(product(a_dot, b))
        if b_dot is not None:
            terms.append(product(a, b_dot))
        return sum(terms) if terms else None
    """,
    Mistake(
        "swaps the sides",
        {"product(a, b_dot)": "product(b_dot, a)"},
        hint="For numbers this is right, but a product of matrices depends on the order. Each "
        "tangent takes the place of its own operand.",
    ),
    Mistake(
        "always multiplies elementwise",
        {"product(a_dot, b)": "a_dot * b", "product(a, b_dot)": "a * b_dot"},
        hint="You wrote the rule for `*`. The operation may be another one: it is `product`.",
    ),
    Mistake(
        "stops at the first tangent",
        {"if b_dot is": "elif b_dot is"},
        hint="Both operands move here, and your tangent has only the effect of a.",
    ),
    Mistake(
        "fills in zeros",
        {
            "terms = []": "terms = []\n    if a_dot is None and b_dot is not None:\n"
            "        a_dot = zeros_like(a)"
        },
        hint="The numbers are right, but a whole product went into computing zeros. That is why "
        "the engine passes None.",
    ),
    Mistake(
        "returns 0 for no tangent",
        {"sum(terms) if terms else None": "sum(terms)"},
        hint="Neither operand moves here, so nor does the product. Say so as the arguments do.",
    ),
    Mistake(
        "drops to arrays",
        {"sum(terms) if": "Tensor(sum(terms).array) if"},
        hint="Your tangent is a constant to every transform around this one, so second derivatives "
        "come out as 0. Is it made from a raw array, or is anything detached? Stay with tensor "
        "operations.",
    ),
)

LOG_SOFTMAX = edits_of(
    """
    def log_softmax_tangent(y, x_dot, axis):
        return x_dot - (y.exp() * x_dot).sum(axis, keepdim=True)
    """,
    Mistake(
        "uses the backward rule",
        {"(y.exp() * x_dot).sum(axis, keepdim=True)": "y.exp() * x_dot.sum(axis, keepdim=True)"},
        hint="That is chapter 07's backward rule, which multiplies by the transposed Jacobian. "
        "This Jacobian is not symmetric. Start again from the formula for y.",
    ),
    Mistake(
        "takes y for the probabilities",
        {"y.exp()": "y"},
        hint="Your weights are the y themselves, which are logarithms. What is exp(xⱼ) / s?",
    ),
    Mistake(
        "keeps only the diagonal",
        {".sum(axis, keepdim=True)": ""},
        hint="In your rule each output feels only its own score. But every score is in the sum.",
    ),
    Mistake(
        "takes a plain mean",
        {"(y.exp() * x_dot).sum": "x_dot.mean"},
        hint="You let all scores move the sum equally. A large score counts for more in it.",
    ),
    Mistake(
        "drops the axis",
        {", keepdim=True": ""},
        hint="The sum has lost its axis, so broadcasting subtracts it along another one.",
    ),
    Mistake(
        "always sums the last axis",
        {"sum(axis,": "sum(-1,"},
        hint="You sum along the last axis, and this softmax runs along another.",
    ),
)

LINE_UP = edits_of(
    """
    def line_up(operands, is_batch):
        pairs = list(zip(operands, is_batch))
        rank = max(x.ndim - 1 if batch else x.ndim for x, batch in pairs)
        views = []
        for x, batch in pairs:
            while batch and x.ndim < rank + 1:
                x = x.unsqueeze(1)
            views.append(x)
        return views
    """,
    Mistake(
        "adds axes in front",
        {"unsqueeze(1)": "unsqueeze(0)"},
        hint="Axes in front are what broadcasting would have added anyway. They push the batch "
        "axis to the right, where it meets an axis of the other operand's examples.",
    ),
    Mistake(
        "adds axes at the end",
        {"unsqueeze(1)": "unsqueeze(-1)"},
        hint="Your batch axes meet, but the examples' own axes are lined up on the left. For one "
        "example, broadcasting lines them up on the right.",
    ),
    Mistake(
        "looks only at the batches",
        {"if batch else x.ndim for x, batch in pairs": "for x, batch in pairs if batch"},
        hint="You made room only for the axes of the other batches. A shared tensor's axes need "
        "room too, or one of them meets the batch axis.",
    ),
    Mistake(
        "takes a shared tensor of one element for a scalar",
        {"for x, batch in pairs)": "for x, batch in pairs if batch or x.numel() != 1)"},
        hint="You make no room for the axes of a shared tensor that has only one element. It is "
        "not a scalar: its axes of size 1 broadcast too, and each example's result has them.",
    ),
    Mistake(
        "adds one axis at most",
        {"while batch": "if batch"},
        hint="You add one axis, and this batch lacks more than one.",
    ),
    Mistake(
        "counts the batch axis as an example's",
        {"x.ndim - 1 if batch else x.ndim": "x.ndim"},
        hint="The result has an axis of size 1 too many. A batch's `ndim` includes its batch axis.",
    ),
)

FILTERS = edits_of(
    """
    def convolve_each(convolve, x, filters):
        B, N, C, H, W = x.shape
        O = filters.shape[1]
        y = convolve(x.transpose(0, 1).reshape(N, B * C, H, W), filters.flatten(0, 1), B)
        return y.reshape(N, B, O, *y.shape[2:]).transpose(0, 1)
    """,
    Mistake(
        "reshapes the images with no transpose",
        {"x.transpose(0, 1)": "x"},
        hint="The images reach the wrong filters. A reshape keeps the order of the elements, so "
        "it can merge only neighbours, and N stands between B and C.",
    ),
    Mistake(
        "reshapes the result with no transpose",
        {"y.reshape(N, B, O, *y.shape[2:]).transpose(0, 1)": "y.reshape(B, N, O, *y.shape[2:])"},
        hint="The right numbers are all there, in the wrong places. The result of convolve has N "
        "first, and a reshape cannot move an axis.",
    ),
    Mistake(
        "interleaves the examples' channels",
        {"x.transpose(0, 1)": "x.permute(1, 2, 0, 3, 4)"},
        hint="A group is a run of neighbouring channels, and yours alternate between the "
        "examples. Of two merged axes, which one changes slowly?",
    ),
    Mistake(
        "leaves N first",
        {"*y.shape[2:]).transpose(0, 1)": "*y.shape[2:])"},
        hint="Your result has the samples first. A rule returns the batch axis first.",
    ),
)

JACOBIAN = edits_of(
    """
    from minitorch import eye, stack
    from minitorch.func import jvp, vmap

    def forward_jacobian(f, x):
        def column(v):
            return jvp(f, (x,), (v,))[1]

        units = eye(x.numel(), dtype=x.dtype, device=x.device).reshape(x.numel(), *x.shape)
        columns = vmap(column, out_dims=-1)(units)
        return columns.reshape(columns.shape[:-1] + x.shape)
    """,
    Mistake(
        "stacks the columns as rows",
        {", out_dims=-1": "", "columns.shape[:-1] + x.shape": "x.shape + columns.shape[1:]"},
        hint="This is the transpose. One jvp says how all outputs move with one input, and the "
        "input's axes are to come last.",
    ),
    Mistake(
        "takes the value for the tangent",
        {"(v,))[1]": "(v,))[0]"},
        hint="Every column holds f(x) itself. jvp returns a pair.",
    ),
    Mistake(
        "loops over the directions",
        {"vmap(column, out_dims=-1)(units)": "stack([column(v) for v in units], -1)"},
        hint="The Jacobian is right, but f runs once for each input. You have a transform that "
        "turns such a loop into one call.",
    ),
    Mistake(
        "leaves the input's axes merged",
        {"columns.reshape(columns.shape[:-1] + x.shape)": "columns"},
        hint="Your last axis counts the elements of x. It is to be replaced by the axes of x.",
    ),
    Mistake(
        "makes the directions on the CPU",
        {", device=x.device": ""},
        hint="Your directions are on the CPU, wherever x is. A tangent lives with its tensor.",
        error="one device",
    ),
)

HVP = edits_of(
    """
    from minitorch.func import grad, jvp

    def gradient_and_curvature(loss, x, v):
        return jvp(grad(loss), (x,), (v,))
    """,
    Mistake(
        "pushes v through the loss itself",
        {"jvp(grad(loss), (x,), (v,))": "grad(loss)(x), jvp(loss, (x,), (v,))[1]"},
        hint="You found how fast the loss changes along v, which is a first derivative. H v is "
        "how fast something else changes.",
    ),
    Mistake(
        "computes the gradient again",
        {"jvp(grad(loss), (x,), (v,))": "grad(loss)(x), jvp(grad(loss), (x,), (v,))[1]"},
        hint="Both results are right, but you computed the gradient twice. Look at the part of "
        "the pair that you threw away.",
    ),
    Mistake(
        "goes backward twice",
        {
            "jvp(grad(loss), (x,), (v,))": "grad(along, has_aux=True)(x)[::-1]",
            "    return ": "    def along(x):\n        g = grad(loss)(x)\n"
            "        return (g * v).sum(), g\n\n    return ",
        },
        hint="That is chapter 10's way, with a second backward pass. Let the outer derivative be "
        "one of forward mode.",
    ),
    Mistake(
        "swaps the point and the direction",
        {"(x,), (v,)": "(v,), (x,)"},
        hint="Your gradient is the one at v. jvp takes the point first, and then the direction.",
    ),
)
