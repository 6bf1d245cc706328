"""Wrong answers to chapter 04 that learners write, each with its hint."""

from coursekit.model import Mistake, edits_of

BROADCAST_SHAPES = edits_of(
    """
    from itertools import zip_longest

    def broadcast_shapes(a, b):
        result = []
        for size_a, size_b in zip_longest(reversed(a), reversed(b), fillvalue=1):
            if size_a != size_b and 1 not in (size_a, size_b):
                raise RuntimeError(
                    f"shapes {a} and {b} do not broadcast: counting from the right, "
                    f"size {size_a} meets size {size_b}, and neither is 1"
                )
            result.append(size_b if size_a == 1 else size_a)
        return tuple(reversed(result))
    """,
    Mistake(
        "lines the shapes up from the left",
        {"reversed(a), reversed(b)": "a, b", "reversed(result)": "result"},
        hint="The shapes are lined up by their first axes. Broadcasting lines them up by their "
        "last axes, so the missing ones are in front.",
    ),
    Mistake(
        "stops with the shorter shape",
        {"zip_longest(reversed(a), reversed(b), fillvalue=1)": "zip(reversed(a), reversed(b))"},
        hint="An axis of the longer shape is lost. What size does an axis have that is not there?",
    ),
    Mistake(
        "leaves the result reversed",
        {"reversed(result)": "result"},
        hint="The sizes are right, but in reverse order. If you visit the axes from the right, in "
        "which order do you collect them?",
    ),
    Mistake(
        "takes the larger size",
        {"size_b if size_a == 1 else size_a": "max(size_a, size_b)"},
        hint="A size of 1 has won against a size of 0. A 1 is stretched to the other size, "
        "whatever that is, so the result is not always the larger of the two.",
    ),
    Mistake(
        "never raises",
        {"size_a != size_b and 1 not in (size_a, size_b)": "False"},
        hint="Shapes that do not broadcast get through. Only a size of 1 can stretch. What should "
        "happen when two other sizes differ?",
    ),
    Mistake(
        "raises NumPy's kind of error",
        {"RuntimeError": "ValueError"},
        hint="The right shapes are refused, but with a ValueError, as in NumPy. PyTorch and our "
        "engine raise a RuntimeError.",
    ),
    Mistake(
        "takes any shape of one element for a plain number",
        {"result = []": "if set(b) == {1} and set(a) - {1}:\n        return a\n    result = []"},
        hint="A shape of nothing but ones is passed over. It changes no size, but the result has "
        "as many axes as the longer shape.",
    ),
    Mistake(
        "takes (1,) for a plain number",
        {"    result = []\n": "    if a == (1,):\n        return b\n    result = []\n"},
        hint="(1,) with () loses its axis. A vector of one element is no plain number: it has an "
        "axis, and so has the result. Does a shortcut return the other shape?",
    ),
)

CONTIGUOUS_STRIDES = edits_of(
    """
    def contiguous_strides(shape):
        strides = [1] * len(shape)
        for axis in reversed(range(len(shape) - 1)):
            strides[axis] = strides[axis + 1] * shape[axis + 1]
        return tuple(strides)
    """,
    Mistake(
        "multiplies by the axis's own size",
        {"shape[axis + 1]": "shape[axis]"},
        hint="Each stride is multiplied by the size of the wrong axis. One step along an axis "
        "skips a whole block of the axes after it. Does the size of the axis itself have a say in "
        "how large that block is?",
    ),
    Mistake(
        "looks only at the next axis",
        {"strides[axis + 1] * ": ""},
        hint="Each stride counts only the next axis, which is enough for a matrix. With three "
        "axes, one step along the first skips a whole matrix. How many elements is that?",
    ),
    Mistake(
        "lets the first axis move fastest",
        source="""
        def contiguous_strides(shape):
            strides, step = [], 1
            for size in shape:
                strides.append(step)
                step *= size
            return tuple(strides)
        """,
        hint="These are column-major strides. In row-major order, which axis has its elements next "
        "to each other in memory?",
    ),
    Mistake(
        "always has a last stride",
        {"[1] * len(shape)": "[1] * (len(shape) or 1)"},
        hint="The shape () gets a stride, though it has no axis. There is one stride for each "
        "axis. Does your list hold a 1 before any axis has been looked at?",
    ),
    Mistake(
        "leaves the strides reversed",
        {"tuple(strides)": "tuple(reversed(strides))"},
        hint="The strides are right, but in reverse order. If you work them out from the last "
        "axis, in which order do you collect them?",
    ),
    Mistake(
        "divides the number of elements by the sizes",
        source="""
        import math

        def contiguous_strides(shape):
            total = math.prod(shape)
            return tuple(total // math.prod(shape[: axis + 1]) for axis in range(len(shape)))
        """,
        hint="Your code divides by 0, as happens when the sizes are divided out of a product and "
        "one of them is 0. Can you build the strides up by multiplying, from the last axis?",
        error="ZeroDivisionError",
    ),
)

EXPANDED_STRIDES = edits_of(
    """
    def expanded_strides(shape, strides, target):
        added = len(target) - len(shape)
        axes = zip(shape, strides, target[added:], strict=True)
        kept = [stride if size == wanted else 0 for size, stride, wanted in axes]
        return (0,) * added + tuple(kept)
    """,
    Mistake(
        "adds the new axes at the end",
        {"(0,) * added + tuple(kept)": "tuple(kept) + (0,) * added"},
        hint="The zeros are at the wrong end. Shapes line up by their last axes, so where do new "
        "axes appear?",
    ),
    Mistake(
        "keeps the stride of a stretched axis",
        {"stride if size == wanted else 0": "stride"},
        hint="A stretched axis has kept its stride. Along it there is one element in memory, and "
        "that stride steps past it. How far should a step move, to land on the same element "
        "again?",
    ),
    Mistake(
        "works the strides out afresh",
        {"    added = ": "    strides = contiguous_strides(shape)\n    added = "},
        imports="from minitorch.shapes import contiguous_strides",
        hint="These are the strides of a contiguous tensor, and this one is a transpose or a "
        "slice. Only the strides that you were given say where its elements are.",
    ),
    Mistake(
        "compares with target from the left",
        {"target[added:], strict=True": "target"},
        hint="An axis that was not stretched has lost its stride. Once axes are added in front, "
        "axis 0 of shape is no longer axis 0 of target. Which two sizes do you compare?",
    ),
)

SUM_TO_SIZE = edits_of(
    """
    def sum_to_size(grad, shape):
        added = grad.ndim - len(shape)
        stretched = [added + axis for axis, size in enumerate(shape) if size == 1]
        axes = [*range(added), *stretched]
        if not axes:
            return grad
        return grad.sum(axes, keepdim=True).reshape(shape)
    """,
    Mistake(
        "drops the stretched axes",
        {", keepdim=True).reshape(shape)": ")"},
        hint="The values are right, but an axis has gone. Broadcasting can add an axis or stretch "
        "one. Which did it do here, and should that axis survive the sum?",
    ),
    Mistake(
        "keeps the added axes",
        {".reshape(shape)": ""},
        hint="The values are right, but there is an axis too many. The input never had it: "
        "broadcasting put it in front.",
    ),
    Mistake(
        "numbers the axes as the input does",
        {
            "added + axis for": "axis for",
            "[*range(added), *stretched]": "sorted({*range(added), *stretched})",
        },
        hint="The wrong axis is taken for the stretched one. The gradient has extra axes in "
        "front, so the input's axis 0 is not the gradient's axis 0. By how much are the numbers "
        "shifted?",
    ),
    Mistake(
        "sums over no axes, which means all",
        {"if not axes:": "if False:"},
        hint="Nothing was broadcast here, and yet everything was summed. What does `sum` do when "
        "its list of axes is empty?",
    ),
    Mistake(
        "averages",
        {"grad.sum(": "grad.mean("},
        hint="The gradients of the copies are averaged. Each copy of the input moves the loss by "
        "itself, and all the copies move together. Do their effects average out, or add up?",
    ),
    Mistake(
        "sums the raw array",
        {"grad.sum(axes, keepdim=True)": "Tensor(grad.array.sum(tuple(axes)))"},
        imports="from minitorch import Tensor",
        hint="The numbers are right, but the result has no graph, as happens after .array or "
        ".detach(). This function is part of every backward pass, so it has to use tensor "
        "operations, which can be differentiated.",
    ),
    Mistake(
        "sums only where the gradient is longer",
        {"size == 1": "size < grad.shape[added + axis]", ".reshape(shape)": "[(0,) * added]"},
        hint="An axis that was stretched from 1 to 0 is left unsummed. Stretching does not always "
        "make an axis longer. What marks a stretched axis, whatever its new size?",
    ),
    Mistake(
        "compares the numbers of elements",
        {"if not axes:": "if grad.numel() == math.prod(shape) > 0 or not axes:"},
        imports="import math",
        hint="The gradient has kept an added axis of size 1. There is nothing to add up along it, "
        "and the numbers of elements are equal, but the shapes are not.",
    ),
)

_ONE_GRADIENT = "returned 1 gradients for 2"
RESHAPE = edits_of(
    """
    from minitorch import Tensor
    from minitorch.autograd import ViewFunction

    class Reshape(ViewFunction):
        @staticmethod
        def forward(ctx, x, shape):
            ctx.shape = x.shape
            return Tensor(x.array.reshape(shape))

        @staticmethod
        def backward(ctx, grad_y):
            return grad_y.reshape(ctx.shape), None
    """,
    Mistake(
        "remembers the new shape",
        {"ctx.shape = x.shape": "ctx.shape = shape"},
        hint="The gradient leaves backward in the wrong shape. It arrives in the output's shape, "
        "and has to leave in the input's. Which of the two does forward keep, and does backward "
        "use it?",
        error="cannot be summed to that input's shape",
    ),
    Mistake(
        "returns no None for the shape",
        {"ctx.shape), None": "ctx.shape)"},
        hint="Backward returns one value, and forward has two arguments. Each needs its own. What "
        "is the gradient of a shape?",
        error=_ONE_GRADIENT,
    ),
    Mistake(
        "reshapes the raw gradient",
        {"grad_y.reshape(ctx.shape)": "Tensor(grad_y.array.reshape(ctx.shape))"},
        hint="The gradient is right, but it has lost its history, and chapter 10 will "
        "differentiate it. Tensors have a reshape too, and "
        "backward may use it: that runs your forward.",
    ),
    Mistake(
        "takes a view of the gradient",
        {"grad_y.reshape(": "grad_y.view("},
        hint="`view` refuses a tensor that it would have to copy, and an incoming gradient need "
        "not be contiguous. Which method copies when it must?",
        error="no strides can show shape",
    ),
    Mistake(
        "follows the order in memory",
        {"x.array.reshape(shape)": 'x.array.ravel("K").reshape(shape)'},
        hint="The elements are taken in their order in memory. That goes wrong for a tensor that "
        "is not contiguous, be it x or the incoming gradient. A reshape goes by the row-major "
        "order of the indices, whatever the strides are.",
    ),
    Mistake(
        "reads a transposed array in column-major order",
        {"reshape(shape)": 'reshape(shape, order="A")'},
        hint="A transposed array, be it x or the incoming gradient, is reshaped in column-major "
        "order. A reshape is always row-major, however the array lies in memory.",
    ),
)

PERMUTE = edits_of(
    """
    from minitorch import Tensor
    from minitorch.autograd import ViewFunction

    class Permute(ViewFunction):
        @staticmethod
        def forward(ctx, x, order):
            ctx.order = order
            return Tensor(x.array.transpose(order))

        @staticmethod
        def backward(ctx, grad_y):
            inverse = [ctx.order.index(axis) for axis in range(len(ctx.order))]
            return grad_y.permute(inverse), None
    """,
    Mistake(
        "permutes by the same order again",
        {"permute(inverse)": "permute(ctx.order)"},
        hint="Backward applies the same order again, which undoes only swaps. It must send each "
        "axis back where it came from: in y, where is the axis that was number 0 in x? And number "
        "1?",
    ),
    Mistake(
        "reshapes the gradient back",
        {"ctx.order = order": "ctx.order, ctx.shape = order, x.shape"}
        | {"permute(inverse)": "reshape(ctx.shape)"},
        hint="The gradient has the right shape, but its numbers are in the wrong places, as after "
        "a reshape. Reshaping keeps the elements in their row-major order. Did forward?",
    ),
    Mistake(
        "mixes up the array's method and the tensor's",
        {"x.array.transpose": "x.array.permute"},
        hint="Arrays and tensors name this operation differently. A raw array takes a whole order "
        "in `transpose`. A tensor takes it in `permute`, and its `transpose` swaps just two axes.",
        error="has no attribute 'permute'|transpose\\(\\) missing",
    ),
    Mistake(
        "returns no None for the order",
        {"(inverse), None": "(inverse)"},
        hint="Backward returns one value, and forward has two arguments. Each needs its own, "
        "though an order has no gradient.",
        error=_ONE_GRADIENT,
    ),
    Mistake(
        "reverses the order",
        {"permute(inverse)": "permute(ctx.order[::-1])"},
        hint="The gradient's axes are not moved back. The inverse of an order is not that order "
        "reversed. For each axis of x, ask where it stands in y.",
    ),
    Mistake(
        "returns the gradient as it comes",
        {"grad_y.permute(inverse)": "grad_y"},
        hint="The gradient leaves backward with its axes still in the order of y. They have to be "
        "moved back to where they were in x.",
    ),
)
