"""Wrong answers to chapter 08 that learners write, each with its hint."""

from coursekit.model import Mistake, edits_of

PATCH_VIEW = edits_of(
    """
    def patch_view(xp, images, window):
        shape = (*images.shape[:2], *window.positions(images.shape), *window.size)
        sample, channel, down, across = images.strides
        between_patches = (down * window.stride[0], across * window.stride[1])
        within_a_patch = (down * window.dilation[0], across * window.dilation[1])
        strides = (sample, channel, *between_patches, *within_a_patch)
        view = xp.lib.stride_tricks.as_strided(images, shape, strides)
        return view
    """,
    Mistake(
        "leaves the window's stride out",
        {"(down * window.stride[0], across * window.stride[1])": "(down, across)"},
        hint="Your patches are one pixel apart. How many pixels does this window move at a time?",
    ),
    Mistake(
        "leaves the dilation out",
        {"(down * window.dilation[0], across * window.dilation[1])": "(down, across)"},
        hint="The cells of this window are not neighbours. How far is it from one to the next?",
    ),
    Mistake(
        "swaps the two kinds of step",
        {"*between_patches, *within_a_patch": "*within_a_patch, *between_patches"},
        hint="Axes 2 and 3 move the whole window. Axes 4 and 5 move from cell to cell inside it. "
        "Which of stride and dilation belongs to which?",
    ),
    Mistake(
        "works the strides out from the shape",
        {
            "= images.strides": "= (images.itemsize * images[0].size, images.itemsize * "
            "images[0, 0].size, images.itemsize * images.shape[3], images.itemsize)"
        },
        hint="Your strides suit only contiguous images, and these are a view. Does a step come "
        "from the shape, or from a contiguous copy? Build on the array's own strides.",
    ),
    Mistake(
        "counts in elements",
        {"= images.strides": "= (s // images.itemsize for s in images.strides)"},
        hint="A raw array's strides count bytes, and so does as_strided. Yours count elements.",
    ),
    Mistake(
        "takes pixels for bytes",
        {
            "(down * window.stride[0], across * window.stride[1])": "window.stride",
            "(down * window.dilation[0], across * window.dilation[1])": "window.dilation",
        },
        hint="The window's stride and dilation count pixels. How many bytes is one pixel down, and "
        "one across? The images' own strides say.",
    ),
    Mistake(
        "multiplies by the item size again",
        {"= images.strides": "= (s * images.itemsize for s in images.strides)"},
        hint="Your steps are multiplied by the size of an element once too often. images.strides "
        "is in bytes already.",
    ),
    Mistake(
        "multiplies the dilation by the stride",
        {
            "(down * window.dilation[0], across * window.dilation[1])": (
                "[step * d for step, d in zip(between_patches, window.dilation)]"
            )
        },
        hint="The window's stride has got into the steps between its cells. The stride moves the "
        "whole window, and leaves the distances inside it alone.",
    ),
)

ADD_PATCHES = edits_of(
    """
    from minitorch.kernels.windows import patch_view

    def add_patches(xp, patches, window, shape):
        images = xp.zeros(shape, patches.dtype)
        view = patch_view(xp, images, window)
        for a in range(window.size[0]):
            for b in range(window.size[1]):
                view[..., a, b] += patches[..., a, b]
        return images
    """,
    Mistake(
        "adds through the whole view at once",
        source="""
        from minitorch.kernels.windows import patch_view

        def add_patches(xp, patches, window, shape):
            images = xp.zeros(shape, patches.dtype)
            patch_view(xp, images, window)[...] += patches
            return images
        """,
        hint="Where patches overlap, only one of them was added. One += is safe only if no two of "
        "its elements are the same pixel. Which parts of the view are like that?",
    ),
    Mistake(
        "returns the view",
        {"return images": "return view"},
        hint="You wrote through the view, and that changed the array behind it. Return that array.",
    ),
    Mistake(
        "loops over the positions",
        source="""
        from minitorch.kernels.windows import patch_view

        def add_patches(xp, patches, window, shape):
            images = xp.zeros(shape, patches.dtype)
            view = patch_view(xp, images, window)
            for i in range(patches.shape[2]):
                for j in range(patches.shape[3]):
                    view[:, :, i, j] += patches[:, :, i, j]
            return images
        """,
        hint="The sums are right, but a Python loop runs over the samples or the positions, of "
        "which there may be thousands. A window has only a few cells: loop over those alone.",
    ),
    Mistake(
        "assigns where it should add",
        {"b] += patches": "b] = patches"},
        hint="A pixel lies under different cells at different positions, and each of them has "
        "something for it. A later cell is overwriting an earlier one.",
    ),
    Mistake(
        "averages where patches overlap",
        {
            "return images": "counts = xp.zeros(shape, patches.dtype)\n"
            "    for a in range(window.size[0]):\n"
            "        for b in range(window.size[1]):\n"
            "            patch_view(xp, counts, window)[..., a, b] += 1\n"
            "    return (images / xp.maximum(counts, 1)).astype(patches.dtype)"
        },
        hint="Each pixel is the mean of the cells that lie on it, and it should be their sum. A "
        "pixel that was used several times collects every gradient in full.",
    ),
    Mistake(
        "flips the cells",
        {"+= patches[..., a, b]": "+= patches[..., -1 - a, -1 - b]"},
        hint="Each patch is added back flipped. Cell (a, b) goes to the very pixel that "
        "patch_view shows at (a, b).",
    ),
    Mistake(
        "tests for overlap by comparing tuples",
        {
            "    for a in": "    if window.stride >= window.span:\n"
            "        view += patches\n"
            "        return images\n"
            "    for a in"
        },
        hint="These patches are apart going down, and overlap going across, where additions were "
        "lost. One += needs them apart on both axes. Does your test look at the first axis alone? "
        "A comparison of two tuples does, unless their first entries are equal.",
    ),
)

CONVOLVE = edits_of(
    """
    from minitorch.autograd import Function
    from minitorch.ops.patches import from_columns, to_columns

    class Convolve(Function):
        @staticmethod
        def forward(ctx, x, weight, window):
            ctx.save_for_backward(x, weight)
            ctx.window = window
            product = weight.flatten(1) @ to_columns(x, window)
            return product.reshape(len(weight), len(x), *window.positions(x.shape)).transpose(0, 1)

        @staticmethod
        def backward(ctx, grad_y):
            x, weight = ctx.saved_tensors
            need_x, need_weight, _ = ctx.needs_input_grad
            grad_product = grad_y.transpose(0, 1).flatten(1)
            grad_x = grad_weight = None
            if need_x:
                grad_x = from_columns(weight.flatten(1).T @ grad_product, ctx.window, x.shape)
            if need_weight:
                grad_weight = (grad_product @ to_columns(x, ctx.window).T).reshape(weight.shape)
            return grad_x, grad_weight, None
    """,
    Mistake(
        "reshapes where it should transpose",
        {
            "reshape(len(weight), len(x), *window.positions(x.shape)).transpose(0, 1)": (
                "reshape(len(x), len(weight), *window.positions(x.shape))"
            )
        },
        hint="The shape is right, and samples and filters are mixed up. The product has the "
        "filters first. reshape never changes the order of the elements: split the axes in the "
        "order that they have, and then swap two.",
    ),
    Mistake(
        "flattens the gradient with the samples first",
        {"grad_y.transpose(0, 1).flatten(1)": "grad_y.reshape(len(weight), -1)"},
        hint="Forward is right. Backward has to undo its steps in reverse order: the incoming "
        "gradient has the samples first, and the product had the filters first.",
    ),
    Mistake(
        "saves the columns",
        {
            "ctx.save_for_backward(x, weight)": (
                "ctx.save_for_backward(x, weight, to_columns(x, window))"
            ),
            "x, weight = ctx": "x, weight, columns = ctx",
            "to_columns(x, ctx.window).T": "columns.T",
        },
        hint="The gradients are right, but the weight's has no graph that leads to x. Columns "
        "that were cut in forward, or from a raw or detached x, are constants to chapter 10, which "
        "differentiates your backward. Cut them in backward, from the saved x.",
    ),
    Mistake(
        "leaves the filters' gradient flat",
        {".reshape(weight.shape)": ""},
        hint="That is the gradient of the matrix W. The weight itself has four axes.",
        error=r"ConvolveBackward.*shape \(\d+, \d+\).* index 1|index 1.*shape \(\d+, \d+\)[^,]",
    ),
    Mistake(
        "transposes the filters' gradient",
        {").reshape(weight.shape)": ").T.reshape(weight.shape)"},
        hint="Your product has a column for each filter, where W has a row, and reshape has hidden "
        "that. Write down the shapes of G and X.",
    ),
    Mistake(
        "averages the weight's gradient over the batch",
        {".reshape(weight.shape)": ".reshape(weight.shape) / len(x)"},
        hint="The weight's gradient is divided by the batch size. Every sample uses the weight, so "
        "their contributions add up. If the loss is a mean, the incoming gradient holds that "
        "factor already.",
    ),
    Mistake(
        "averages the weight's gradient over the columns",
        {".reshape(weight.shape)": ".reshape(weight.shape) / grad_product.shape[1]"},
        hint="The weight's gradient is averaged over the window's positions. A weight that is "
        "used many times gets the sum of a gradient from each use.",
    ),
    Mistake(
        "flips the filters in backward",
        {
            "weight.flatten(1).T": (
                "weight.flatten(2)[..., [*range(weight[0, 0].numel())][::-1]].flatten(1).T"
            )
        },
        hint="The gradient for x uses flipped filters. A flip is needed when backward is written "
        "as a convolution, but from_columns already returns each cell to its own pixel.",
    ),
    Mistake(
        "views a transposed gradient",
        {"grad_y.transpose(0, 1).flatten(1)": "grad_y.transpose(0, 1).view(len(weight), -1)"},
        hint="view never copies, so it cannot join axes that are out of order in memory, as they "
        "are after a transpose. An incoming gradient may have any layout. Which method copies "
        "when it has to?",
        error="no strides can show",
    ),
    Mistake(
        "reshapes the columns if no patches overlap",
        {
            "grad_x = from_columns(weight.flatten(1).T @ grad_product,": (
                "columns = weight.flatten(1).T @ grad_product\n"
                "            grad_x = from_columns(columns,"
            ),
            "        if need_weight:": "            if columns.numel() == x.numel():\n"
            "                grad_x = columns.reshape(-1, len(x), *x.shape[2:]).transpose(0, 1)\n"
            "        if need_weight:",
        },
        hint="Where the patches tile the image, the gradient has the right numbers at the wrong "
        "pixels. The columns are then as large as x, but in another order, so no reshape can "
        "stand in for from_columns.",
    ),
)

_WINNER = "Tensor(rank == rank.max(axis=-1, keepdims=True))"

MAX_POOL = edits_of(
    """
    from minitorch import Tensor
    from minitorch.autograd import Function
    from minitorch.ops.patches import AddPatches, Patches

    class MaxPool(Function):
        @staticmethod
        def forward(ctx, x, window):
            cells = Patches.apply(x, window).flatten(-2).array
            y = cells.max(axis=-1)
            is_largest = (cells == y[..., None]) | x.xp.isnan(cells)
            rank = is_largest * x.xp.arange(cells.shape[-1], 0, -1, dtype="int32")
            ctx.save_for_backward(Tensor(rank == rank.max(axis=-1, keepdims=True)))
            ctx.window, ctx.shape = window, x.shape
            return Tensor(y)

        @staticmethod
        def backward(ctx, grad_y):
            (is_winner,) = ctx.saved_tensors
            grad_cells = is_winner * grad_y.unsqueeze(-1)
            grad_patches = grad_cells.reshape(*grad_y.shape, *ctx.window.size)
            return AddPatches.apply(grad_patches, ctx.window, ctx.shape), None
    """,
    Mistake(
        "gives the gradient to every cell of a tie",
        {_WINNER: "Tensor(is_largest)"},
        hint="Comparing with the maximum finds every cell that ties, and each gets the whole "
        "gradient. Only the first should. Which array method names just one?",
    ),
    Mistake(
        "shares the gradient at a tie",
        {_WINNER: "Tensor((is_largest / is_largest.sum(-1, keepdims=True)).astype(y.dtype))"},
        hint="That is how amax treats a tie. Pooling gives all of the gradient to the first cell.",
    ),
    Mistake(
        "gives a tie to the last",
        {"arange(cells.shape[-1], 0, -1,": "arange(1, cells.shape[-1] + 1,"},
        hint="At a tie, your winner is the last of the largest cells, and it should be the first.",
    ),
    Mistake(
        "gives the gradient to the whole patch",
        {_WINNER: "Tensor(rank >= 0)"},
        hint="Every cell of a patch gets the gradient. But nudge a cell that is not the largest, "
        "and the maximum stays where it is.",
    ),
    Mistake(
        "lines the incoming gradient up with the cells",
        {"grad_y.unsqueeze(-1)": "grad_y"},
        hint="Something with one number for each patch, such as the incoming gradient or the "
        "maximum, has met the cells without an axis for them. Broadcasting lines shapes up from "
        "the right.",
        error=r"shapes (?=.*\(\d+(, \d+){3}\))(?=.*\(\d+(, \d+){4,5}\)).*do not broadcast",
    ),
    Mistake(
        "leaves the cells flat",
        {".reshape(*grad_y.shape, *ctx.window.size)": ""},
        hint="You flattened the two axes of cells into one. Split it again before adding patches.",
        error=r"AddPatches needs .*, not \(\d+(, \d+){4}\)",
    ),
    Mistake(
        "finds the maximum with a tolerance",
        {"(cells == y[..., None])": "x.xp.isclose(cells, y[..., None])"},
        hint="A cell that is slightly smaller than the maximum was taken for a tie. The maximum "
        "is one of the cells, so compare exactly: no tolerance, epsilon, rounding or float32.",
    ),
)
