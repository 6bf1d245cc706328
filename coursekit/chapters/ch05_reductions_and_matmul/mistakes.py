"""Wrong answers to chapter 05 that learners write, each with its hint."""

from coursekit.model import Mistake, edits_of

CHECK_VERSIONS = edits_of(
    """
    def check_versions(operation, saved, versions):
        for tensor, then in zip(saved, versions, strict=True):
            if tensor is not None and tensor._version != then:
                shape = tensor.shape
                raise RuntimeError(f"a tensor of shape {shape} changed after {operation} saved it")
    """,
    Mistake(
        "rejects any tensor that was ever changed",
        {"!= then": "!= 0"},
        hint="A tensor is rejected though it changed only before it was saved. A parameter is "
        "changed at every step, and that is fine. What matters is whether it has changed since "
        "its version was noted.",
    ),
    Mistake(
        "stops at the first tensor that is fine",
        {'saved it")': 'saved it")\n        return'},
        hint="Only the first entry of `saved` is checked. It is unchanged here, and the second "
        "has changed. Does your function return too early?",
    ),
    Mistake(
        "asks None for its version",
        {"tensor is not None and ": ""},
        hint="An entry of `saved` is None, and was used as a tensor. A rule may save None in "
        "place of a tensor that it will not need, as Div does.",
        error="'NoneType' object has no attribute",
    ),
    Mistake(
        "drops the Nones before pairing",
        {"saved, versions, strict=True": "[t for t in saved if t is not None], versions"},
        hint="A tensor that follows a None is compared with the wrong version. `versions` has an "
        "entry for each None too. If the Nones are taken out of `saved` alone, do the two still "
        "line up?",
    ),
    Mistake(
        "skips tensors that require no gradient",
        {"is not None and": "is not None and tensor.requires_grad and"},
        hint="A saved tensor is skipped if it requires no gradient. Backward reads it all the "
        "same: in w * data, which tensor is the gradient for w computed from?",
    ),
)

SUM = edits_of(
    """
    from minitorch import Tensor
    from minitorch.autograd import Function

    class Sum(Function):
        @staticmethod
        def forward(ctx, x, axes, keepdim):
            ctx.shape, ctx.axes = x.shape, axes
            return Tensor(x.array.sum(axis=axes, keepdims=keepdim))

        @staticmethod
        def backward(ctx, grad_y):
            kept = [1 if axis in ctx.axes else size for axis, size in enumerate(ctx.shape)]
            return grad_y.reshape(kept).expand(ctx.shape), None, None
    """,
    Mistake(
        "does not put the summed axes back",
        {"grad_y.reshape(kept)": "grad_y"},
        hint="The gradient's axes do not line up with those of x. Before it is stretched, it "
        "needs one axis for each axis of x, with size 1 at each summed one. Broadcasting adds "
        "axes only in front.",
    ),
    Mistake(
        "does not stretch the gradient",
        {".expand(ctx.shape)": ""},
        hint="The gradient is not stretched to the shape of x. The engine sums a gradient that is "
        "too large, but it does not stretch one that is too small. Each element of x needs an "
        "entry of its own.",
    ),
    Mistake(
        "returns ones",
        {"grad_y.reshape(kept)": "(grad_y * 0 + 1).reshape(kept)"},
        hint="The incoming gradient is ignored. The slope of a sum is 1, but the chain rule "
        "multiplies that slope by the incoming gradient.",
    ),
    Mistake(
        "returns no None for the options",
        {"(ctx.shape), None, None": "(ctx.shape)"},
        hint="Backward returns the wrong number of values. Forward has three arguments, and each "
        "needs its own.",
        error="gradients for 3 inputs",
    ),
    Mistake(
        "puts the axes back in the order given",
        {
            "x.shape, axes\n": "x.shape, axes\n        ctx.lost = () if keepdim else axes\n",
            "        kept = ": "        for axis in ctx.lost:\n"
            "            grad_y = grad_y.unsqueeze(axis)\n        kept = ",
            "grad_y.reshape(kept)": "grad_y",
        },
        hint="The summed axes are put back in the order given, which need not be rising. An "
        "axis's number is its position in x, and is right only once all the axes before it are in "
        "place.",
    ),
    Mistake(
        "puts back axes that were kept",
        {
            "x.shape, axes\n": "x.shape, axes\n        ctx.lost = sorted(axes)\n",
            "        kept = ": "        for axis in ctx.lost:\n"
            "            grad_y = grad_y.unsqueeze(axis)\n        kept = ",
            "grad_y.reshape(kept)": "grad_y",
        },
        hint="The gradient gets axes that it has already. With keepdim, the summed axes never "
        "left the result, so they are in the incoming gradient too.",
    ),
)

MEAN_OVER = edits_of(
    """
    import math

    def mean_over(x, axes, keepdim):
        count = math.prod(x.shape[axis] for axis in axes)
        return x.sum(axes, keepdim) / count
    """,
    Mistake(
        "divides by all the elements",
        {"/ count": "/ x.numel()"},
        hint="The sum is divided by the number of all the elements of x. Each mean here is over "
        "only some of them. How many go into one sum?",
    ),
    Mistake(
        "adds the sizes",
        {"math.prod(x.shape[axis] for axis in axes)": "sum(x.shape[axis] for axis in axes) or 1"},
        hint="The sizes of the axes are added, which is right only for one axis. How many "
        "elements has a block of 2 by 3?",
    ),
    Mistake(
        "multiplies the axis numbers",
        {"x.shape[axis] for": "axis for"},
        hint="The sum is divided by 0, as if the count came from the axis's number. That number "
        "says which axis it is, not how long it is.",
    ),
    Mistake(
        "does not pass keepdim on",
        {"axes, keepdim) /": "axes) /"},
        hint="The values are right, but the caller asked for the axis to be kept.",
    ),
    Mistake(
        "counts only the first axis",
        {"for axis in axes)": "for axis in axes[:1])"},
        hint="The sum is divided by the size of only the first of the axes. How many elements go "
        "into a sum over two axes?",
    ),
    Mistake(
        "counts the axes that stay",
        {"for axis in axes)": "for axis in range(x.ndim) if axis not in axes)"},
        hint="The sum is divided by the number of means. It has to be divided by the number of "
        "elements that go into each one.",
    ),
    Mistake(
        "does not divide",
        {" / count": ""},
        hint="This is the sum, and not the mean: it is divided by 1, or not at all. How many "
        "elements go into each sum?",
    ),
    Mistake(
        "adds an epsilon to the count",
        {"/ count": "/ (count + 1e-8)"},
        hint="The mean is too small by a few parts in a billion, as if an epsilon were added to "
        "the count. A mean is exact, and needs no such guard.",
    ),
    Mistake(
        "divides data in place",
        {" / count": "", "x.sum(": "(x / count if x.requires_grad else x.div_(count)).sum("},
        hint="An x that requires no gradient is changed in place. The engine allows that, but the "
        "caller still needs those values. Make a new tensor.",
    ),
)

AMAX = edits_of(
    """
    from minitorch import Tensor
    from minitorch.autograd import Function

    class Amax(Function):
        @staticmethod
        def forward(ctx, x, axes):
            y = Tensor(x.array.max(axis=axes, keepdims=True))
            ctx.save_for_backward(x, y)
            ctx.axes = axes
            return y

        @staticmethod
        def backward(ctx, grad_y):
            x, y = ctx.saved_tensors
            winners = x == y
            return grad_y * winners / winners.sum(ctx.axes, keepdim=True), None
    """,
    Mistake(
        "gives every winner the whole gradient",
        {" / winners.sum(ctx.axes, keepdim=True)": ""},
        hint="Each tied element gets the whole gradient. Raise them all by a little, and the "
        "maximum rises by that little, once. What must their gradients add up to?",
    ),
    Mistake(
        "counts the winners of all rows together",
        {"winners.sum(ctx.axes, keepdim=True)": "winners.sum()"},
        hint="The gradient is divided among the maxima of all the rows together. Each maximum has "
        "a gradient of its own, shared among the elements that equal it. Along which axes should "
        "they be counted?",
    ),
    Mistake(
        "drops the axes of the count",
        {"ctx.axes, keepdim=True": "ctx.axes"},
        hint="A count or a maximum has lost its reduced axis, so it is broadcast against the "
        "wrong axis of x. What keeps a reduced axis in its place?",
    ),
    Mistake(
        "works out the shares in float32",
        {"* winners /": "* (winners /", "keepdim=True), None": "keepdim=True)), None"},
        hint="The idea is right, but the result has only seven correct digits. Dividing booleans "
        "or integers gives float32. Multiply by the incoming gradient first, and the result takes "
        "its dtype.",
    ),
    Mistake(
        "takes nearly equal for tied",
        {"x == y": "Tensor(x.xp.isclose(x.array, y.array))"},
        hint="Elements that are only close to the maximum are treated as tied. A maximum is a "
        "copy of one element, with no rounding error, so the comparison needs no tolerance. An "
        "element just below it has a slope of 0.",
    ),
    Mistake(
        "ignores the incoming gradient",
        {"grad_y * winners": "winners.to(grad_y.dtype)"},
        hint="The incoming gradient is ignored. These are the maximum's own slopes, and the chain "
        "rule multiplies them by the incoming gradient.",
    ),
    Mistake(
        "adds an epsilon to the count",
        {"keepdim=True), None": "keepdim=True).double().add(1e-8), None"},
        hint="The gradient is too small by about one part in a hundred million, as if an epsilon "
        "were added to the count. At least one element equals the maximum, so the count is never "
        "0.",
    ),
)

SCATTER = edits_of(
    """
    from minitorch import Tensor
    from minitorch.autograd import Function
    from minitorch.ops.indexing import Pick

    class Scatter(Function):
        @staticmethod
        def forward(ctx, x, index, shape):
            ctx.index = index
            array = x.xp.zeros(shape, x.array.dtype)
            x.xp.add.at(array, index, x.array)
            return Tensor(array)

        @staticmethod
        def backward(ctx, grad_y):
            return Pick.apply(grad_y, ctx.index), None, None
    """,
    Mistake(
        "loses a repeated index",
        {"x.xp.add.at(array, index, x.array)": "array[index] += x.array"},
        hint="Two values go to the same index, and only the last arrives. Assignment and `+=` "
        "both write each position once. Which function in this section adds one value at a time?",
    ),
    Mistake(
        "uses what add.at returns",
        {"x.xp.add.at(": "array = x.xp.add.at("},
        hint="None stands where an array should be. Mind that add.at changes its first argument "
        "in place, and returns None.",
        error="not a NoneType",
    ),
    Mistake(
        "makes float64 zeros",
        {"shape, x.array.dtype": "shape"},
        hint="The result is float64, though x is float32. The array module makes float64 arrays "
        "unless you give it a dtype.",
    ),
    Mistake(
        "indexes the raw gradient",
        {"Pick.apply(grad_y, ctx.index)": "Tensor(grad_y.array[ctx.index])"},
        hint="The gradient is right, but it has no graph, as happens after .array, and chapter 10 "
        "will differentiate it. Tensors can be indexed too.",
    ),
    Mistake(
        "uses only the first part of the index",
        {"add.at(array, index,": "add.at(array, index[0],"},
        hint="Only the first part of the index is used. It is a tuple, with parts for several "
        "axes, and the array module takes it whole.",
    ),
    Mistake(
        "returns too few Nones",
        {"ctx.index), None, None": "ctx.index), None"},
        hint="Backward returns the wrong number of values. Forward has three arguments, and each "
        "needs its own.",
        error="gradients for 3 inputs",
    ),
    Mistake(
        "makes zeros in the shape of x",
        {"x.xp.zeros(shape, x.array.dtype)": "x.xp.zeros_like(x.array)"},
        hint="The zeros have the shape of x. Here x holds only the picked elements, and the "
        "result has the shape that is given as an argument.",
    ),
)

MATMUL = edits_of(
    """
    from minitorch import Tensor
    from minitorch.autograd import Function

    class MatMul(Function):
        @staticmethod
        def forward(ctx, a, b):
            need_a, need_b = ctx.needs_input_grad
            ctx.save_for_backward(a if need_b else None, b if need_a else None)
            return Tensor(a.array @ b.array)

        @staticmethod
        def backward(ctx, grad_c):
            a, b = ctx.saved_tensors
            need_a, need_b = ctx.needs_input_grad
            grad_a = grad_c @ b.mT if need_a else None
            grad_b = a.mT @ grad_c if need_b else None
            return grad_a, grad_b
    """,
    Mistake(
        "does not transpose",
        {"b.mT": "b", "a.mT": "a"},
        hint="The gradients lack their transposes. For square matrices the shapes allow that, but "
        "it pairs the wrong elements. Try shapes (2, 3) and (3, 4): only one arrangement gives a "
        "gradient of shape (2, 3).",
    ),
    Mistake(
        "multiplies from the wrong side",
        {"a.mT @ grad_c": "grad_c @ a.mT"},
        hint="The factors of B's gradient are in the wrong order. B is on the right of A in "
        "forward. On which side does the other factor of its gradient go? Let shapes (2, 3) and "
        "(3, 4) decide.",
    ),
    Mistake(
        "uses dot",
        {"a.array @ b.array": "a.xp.dot(a.array, b.array)"},
        hint="On stacks, dot multiplies every matrix of one with every matrix of the other. You "
        "want them pair by pair, as the operator does.",
    ),
    Mistake(
        "reverses all the axes",
        {"b.mT": "b.T", "a.mT": "a.T"},
        hint="The transposes reverse all the axes, which is right only for single matrices. In a "
        "stack, .T also moves the axis that counts the matrices. Which transpose swaps only the "
        "last two?",
    ),
    Mistake(
        "transposes the gradient for b",
        {"a.mT @ grad_c": "grad_c.mT @ a"},
        hint="The gradient for b is the transpose of the right one. Its indices are k and j, in "
        "that order. Which factor has the index k, and so stands on the left?",
    ),
    Mistake(
        "saves the input that needs the gradient",
        {"a if need_b else None, b if need_a": "a if need_a else None, b if need_b"},
        hint="Backward needs an input that forward did not save. Each gradient is computed from "
        "the other input. Which one has to be saved when only a needs a gradient?",
    ),
    Mistake(
        "folds a stack with a size of -1",
        {
            "        grad_b = ": "        if need_b and a.ndim > 2 and ctx.is_matrix:\n"
            "            a, grad_c = (t.reshape(-1, t.shape[-1]) for t in (a, grad_c))\n"
            "        grad_b = ",
            "        return Tensor": "        ctx.is_matrix = b.ndim == 2\n        return Tensor",
        },
        hint="A stack is folded into one matrix by a reshape with -1. With a size of 0 there are "
        "no elements to work that size out from. Compute it, or leave the stack as it is.",
    ),
)
