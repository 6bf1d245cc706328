"""Wrong answers to `08.enlarge` that learners write, each with its hint."""

from coursekit.model import Mistake, edits_of

ENLARGE = edits_of(
    """
    from minitorch import Tensor
    from minitorch.autograd import Function

    class Enlarge(Function):
        @staticmethod
        def forward(ctx, x, block):
            ctx.shape, ctx.block = x.shape, block
            return Tensor(x.array.repeat(block[1], axis=3).repeat(block[0], axis=2))

        @staticmethod
        def backward(ctx, grad_y):
            samples, channels, height, width = ctx.shape
            blocks = grad_y.reshape(samples, channels, height, ctx.block[0], width, ctx.block[1])
            return blocks.sum((3, 5)), None
    """,
    Mistake(
        "tiles the image",
        {"x.array.repeat(block[1], axis=3).repeat(block[0], axis=2)": "x.xp.tile(x.array, block)"},
        hint="That lays whole copies of the image side by side, as a tensor's .repeat does. An "
        "array's .repeat(count, axis) repeats each element.",
    ),
    Mistake(
        "averages each block",
        {"blocks.sum(": "blocks.mean("},
        hint="Backward averages each block. But each copy has the slope 1, so a pixel that was "
        "used four times collects all four gradients in full.",
    ),
    Mistake(
        "splits the axes in the wrong order",
        {
            "height, ctx.block[0],": "ctx.block[0], height,",
            "width, ctx.block[1]": "ctx.block[1], width",
            "(3, 5)": "(2, 4)",
        },
        hint="You add up gradients that lie far apart. The copies of a pixel are neighbours, so "
        "when an axis is split in two, which of the two counts the copies?",
    ),
    Mistake(
        "takes one gradient from each block",
        {"blocks.sum((3, 5))": "blocks[:, :, :, 0, :, 0]"},
        hint="Backward takes one gradient from each block. Every copy of a pixel has a gradient "
        "of its own, and each of them counts.",
    ),
    Mistake(
        "swaps the block's sizes in backward",
        {
            "height, ctx.block[0],": "height, ctx.block[1],",
            "width, ctx.block[1]": "width, ctx.block[0]",
        },
        hint="Forward is right, but backward has the block's height and width swapped. The "
        "number of elements is the same, so the reshape raises no error.",
    ),
    Mistake(
        "adds into a slice of the incoming gradient",
        {
            "return blocks.sum((3, 5)), None": "high, wide = ctx.block\n"
            "        total = grad_y[:, :, ::high, ::wide]\n"
            "        for cell in range(1, high * wide):\n"
            "            total += grad_y[:, :, cell // wide :: high, cell % wide :: wide]\n"
            "        return total, None"
        },
        hint="Backward changes its incoming gradient, which other nodes may still need. A slice "
        "of it is a view, so += on that slice writes into it. Make the sum a new tensor.",
    ),
    Mistake(
        "finds the source pixel in floats",
        {
            "x.array.repeat(block[1], axis=3)": "x.array[..., columns.astype('int64')]",
            "        return Tensor(": "        columns = x.xp.arange(x.shape[3] * block[1])\n"
            "        columns = columns * (1 / block[1])\n"
            "        return Tensor(",
        },
        hint="The first copy in a block comes from the pixel before. An index times 1 / size can "
        "fall just short of an integer, and is then truncated. Divide the integers themselves, "
        "with //.",
    ),
    Mistake(
        "takes differences of running sums",
        {
            "return blocks.sum((3, 5)), None": "totals = blocks.sum((3, 5)).cumsum(3)\n"
            "        rest = totals[..., 1:] - totals[..., :-1]\n"
            "        return cat([totals[..., :1], rest], dim=3), None"
        },
        imports="from minitorch import cat",
        hint="A huge gradient has wiped out the small ones after it. A running sum rounds them "
        "away, and no subtraction brings them back. Add up each block by itself.",
    ),
)
