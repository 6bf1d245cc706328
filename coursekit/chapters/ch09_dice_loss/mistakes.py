"""Wrong answers to chapter 09 that learners write, each with its hint."""

from coursekit.model import Mistake, edits_of

_ONLY_DENOMINATOR = (
    "The smoothing is in the denominator only. Two empty masks then score 0, the worst score, for "
    "a perfect answer. What would make that case come out as 1?"
)
# What Python and the engine say when code expects another number of axes.
_FIXED_AXES = r"values to unpack|does not name each of \d+ axes"

COEFFICIENT = edits_of(
    """
    def dice_coefficient(p, g, smooth, squared):
        overlap = (p * g).sum(1)
        total = (p * p + g * g if squared else p + g).sum(1)
        return (2 * overlap + smooth) / (total + smooth)
    """,
    Mistake(
        "smooths only the denominator",
        {"2 * overlap + smooth": "2 * overlap"},
        hint=_ONLY_DENOMINATOR,
    ),
    Mistake(
        "doubles the smoothing in the numerator",
        {"(2 * overlap + smooth)": "2 * (overlap + smooth)"},
        hint="The smoothing in your numerator is doubled, so two empty masks would score 2. Only "
        "the overlap is doubled.",
    ),
    Mistake(
        "adds the smoothing to the mean area",
        {"(2 * overlap + smooth) / (total + smooth)": "(overlap + smooth) / (total / 2 + smooth)"},
        hint="Your smoothing counts twice. Clear the ½ from the fraction before you add it.",
    ),
    Mistake(
        "returns the loss",
        {"return (2": "return 1 - (2"},
        hint="That is the loss. This function returns the coefficient, which is 1 for a perfect "
        "match. dice_loss subtracts it from 1 later.",
    ),
    Mistake(
        "does not square the true mask",
        {"g * g if": "g if"},
        hint="The squared form leaves g unsquared. For 0 and 1, g² is g, but a true mask may be "
        "soft too.",
    ),
    Mistake(
        "takes the smaller pixel for the shared area",
        {"(p * g).sum(1)": "(p * g if squared else (p + g - (p - g).abs()) / 2).sum(1)"},
        hint="Your shared area counts the smaller of p and g, as it does if you measure their "
        "disagreement by |p − g|. That equals their product only if one of them is 0 or 1, and "
        "both masks may be soft.",
    ),
    Mistake(
        "sums over all rows",
        {"(p * g).sum(1)": "(p * g).sum()", "p + g).sum(1)": "p + g).sum()"},
        hint="Your sums run over all rows. Each row is a mask of its own, and gets a coefficient "
        "of its own.",
    ),
    Mistake(
        "smooths only the numerator",
        {"(total + smooth)": "total"},
        hint="Two empty masks now divide by 0. The smoothing goes in both the numerator and the "
        "denominator.",
    ),
    Mistake(
        "leaves the 2 out",
        {"2 * overlap": "overlap"},
        hint="A factor of 2 is missing, so a perfect match scores ½. The overlap is divided by "
        "the mean of two areas.",
    ),
    Mistake(
        "squares the sum",
        {"p * p + g * g if": "(p + g) ** 2 if"},
        hint="You square p + g. Each mask is squared by itself, pixel by pixel, before anything "
        "is added.",
    ),
    Mistake(
        "squares each mask's area",
        {
            "(p * p + g * g if squared else p + g).sum(1)": (
                "p.sum(1) ** 2 + g.sum(1) ** 2 if squared else (p + g).sum(1)"
            )
        },
        hint="You square each mask's sum, where the squared form sums the squares. The area that a "
        "mask shares with itself is found pixel by pixel.",
    ),
    Mistake(
        "takes means for sums",
        {"(p * g).sum(1)": "(p * g).mean(1)", "p + g).sum(1)": "p + g).mean(1)"},
        hint="Your smoothing counts once for each pixel, as it does with means in place of sums, "
        "or when it is added before a sum. Areas are sums, and smooth is worth so many pixels.",
    ),
    Mistake(
        "adds an epsilon",
        {"(total + smooth)": "(total + smooth + 1e-8)"},
        hint="Your denominator holds a small constant besides smooth, which swamps tiny masks. "
        "smooth is the only guard against 0 / 0, and the caller chooses it.",
    ),
    Mistake(
        "takes the L1 norm for the area",
        {"else p + g": "else p.abs() + g.abs()"},
        hint="A pixel that is exactly 0 gets no gradient through the area, as happens with abs or "
        "a norm, whose slope at 0 is 0. No pixel is negative, so a plain sum will do.",
    ),
)

CONVICT = edits_of(
    """
    from minitorch.autograd import gradcheck

    def passes_gradcheck(dice, p, g):
        precise = p.double().requires_grad_()
        return gradcheck(dice, (precise, g.double()), raise_exception=False)
    """,
    Mistake(
        "stays in float32",
        {"p.double()": "p.clone()", "g.double()": "g"},
        hint="p is still float32 when gradcheck runs. There a nudge of 10⁻⁶ is hardly more than "
        "rounding, so the finite differences are noise, and even a correct Function fails.",
    ),
    Mistake(
        "lets gradcheck raise",
        {", raise_exception=False": ""},
        hint="gradcheck has found a mismatch, and says so by raising. Your function is to "
        "return True or False.",
        error="GradcheckError",
    ),
    Mistake(
        "asks for no gradient",
        {".requires_grad_()": ""},
        hint="gradcheck tests the inputs that require gradients, and p does not yet.",
        error="needs at least one input",
    ),
    Mistake(
        "asks for the gradient of g too",
        {"g.double()": "g.double().requires_grad_()"},
        hint="g requires gradients in your test, so gradcheck tests its gradient too, and these "
        "Functions return None for it. Only the gradient for p is in question.",
    ),
    Mistake(
        "changes the caller's p",
        {"p.double().requires_grad_()": "p.requires_grad_().double()"},
        hint="The caller's tensor requires gradients after your test. requires_grad_() changes the "
        "tensor that it is called on, so call it on the converted copy.",
    ),
)

DICE = edits_of(
    """
    from minitorch import Tensor
    from minitorch.autograd import Function
    from minitorch.kernels.dice import dice_sums

    class Dice(Function):
        @staticmethod
        def forward(ctx, p, g, smooth, squared):
            overlap, total = dice_sums(p.xp, p.array, g.array, squared)
            dice = Tensor((2 * overlap + smooth) / (total + smooth))
            ctx.save_for_backward(p, g, dice)
            ctx.smooth, ctx.squared = smooth, squared
            return dice

        @staticmethod
        def backward(ctx, grad_dice):
            p, g, dice = ctx.saved_tensors
            total = (p * p + g * g if ctx.squared else p + g).sum(1, keepdim=True) + ctx.smooth
            slope_of_total = 2 * p if ctx.squared else 1
            slope = (2 * g - dice.unsqueeze(1) * slope_of_total) / total
            return grad_dice.unsqueeze(1) * slope, None, None, None
    """,
    Mistake(
        "smooths only the denominator",
        {"2 * overlap + smooth": "2 * overlap"},
        hint=_ONLY_DENOMINATOR,
    ),
    Mistake(
        "takes the total for a constant",
        {"(2 * g - dice.unsqueeze(1) * slope_of_total)": "2 * g"},
        hint="Your gradient treats the denominator as a constant, so a false positive costs "
        "nothing. p is in the denominator too, and the quotient rule has a second term.",
    ),
    Mistake(
        "uses the squared slope for both forms",
        {"2 * p if ctx.squared else 1": "2 * p"},
        hint="The squared form is right. In the plain one, how fast does the denominator "
        "grow with pᵢ?",
    ),
    Mistake(
        "leaves the smoothing out of backward",
        {" + ctx.smooth": ""},
        hint="The denominator in backward lacks the smoothing. It has to be the same one that "
        "forward divided by.",
    ),
    Mistake(
        "lines the incoming gradient up with the pixels",
        {"grad_dice.unsqueeze(1) *": "grad_dice *"},
        hint="A vector with one number for each row has met the pixels, and broadcasting lines it "
        "up from the right. The incoming gradient, D and the denominator each need a second axis.",
        error=r"shapes .*\(2,\).* do not broadcast",
    ),
    Mistake(
        "saves the total",
        {
            "(p, g, dice)": "(p, g, dice, Tensor(total))",
            "p, g, dice = ctx": "p, g, dice, saved = ctx",
            "(p * p + g * g if ctx.squared else p + g).sum(1, keepdim=True)": "saved.unsqueeze(1)",
        },
        hint="The gradient is right. But a sum that a kernel made, in forward or here, has no "
        "graph, so chapter 10, which differentiates your backward, would take it for a constant. "
        "Compute the denominator again in backward, from p and g, with tensor operations.",
    ),
    Mistake(
        "makes no columns",
        {"grad_dice.unsqueeze(1)": "grad_dice", "dice.unsqueeze(1)": "dice", ", keepdim=True": ""},
        hint="D, T and the incoming gradient have one number for each row, and broadcasting lines "
        "them up from the right, with the pixels. Make each a column.",
    ),
    Mistake(
        "leaves the incoming gradient out",
        {"grad_dice.unsqueeze(1) * slope": "slope"},
        hint="That is ∂D/∂p. Backward returns ∂L/∂p, and the chain rule has one more factor.",
    ),
    Mistake(
        "takes p for the slope of its square",
        {"2 * p if": "p if"},
        hint="In the squared form, your slope of the denominator is half of the true one. What is "
        "the slope of pᵢ²?",
    ),
    Mistake(
        "sums the total over all rows",
        {".sum(1, keepdim=True)": ".sum()"},
        hint="Backward sums the denominator over all rows. Each row has one of its own.",
    ),
    Mistake(
        "does not square the true mask in backward",
        {"g * g if": "g if"},
        hint="Backward's denominator leaves g unsquared in the squared form. For 0 and 1, g² is g, "
        "but a true mask may be soft too.",
    ),
    Mistake(
        "averages over the rows",
        {"grad_dice.unsqueeze(1) * slope": "grad_dice.unsqueeze(1) * slope / len(p)"},
        hint="The gradient is divided by the number of rows. Forward takes no mean. If the loss "
        "does, the incoming gradient holds that factor already.",
    ),
)

MASK_ROWS = edits_of(
    """
    def mask_rows(masks, per_sample):
        if per_sample:
            return masks.flatten(2).flatten(0, 1)
        return masks.transpose(0, 1).flatten(1)
    """,
    Mistake(
        "reshapes where it should transpose",
        {"masks.transpose(0, 1).flatten(1)": "masks.reshape(masks.shape[1], -1)"},
        hint="The shape is right, but your first row holds several classes of the first sample. "
        "reshape keeps the row-major order, so the class axis has to come to the front before it.",
    ),
    Mistake(
        "has a row for each sample",
        {"masks.flatten(2).flatten(0, 1)": "masks.flatten(1)"},
        hint="That joins all classes of a sample into one mask, in which the background would "
        "outweigh a small class again. Each class of each sample needs a row.",
    ),
    Mistake(
        "has one row for the whole batch",
        {"masks.transpose(0, 1).flatten(1)": "masks.reshape(1, -1)"},
        hint="The samples are joined, as they should be, but the classes must stay apart.",
    ),
    Mistake(
        "swaps the two cases",
        {"if per_sample": "if not per_sample"},
        hint="Both arrangements are right, and each is given when the other was asked for.",
    ),
    Mistake(
        "assumes two axes of pixels",
        {"masks.transpose(0, 1)": "masks.permute(1, 0, 2, 3)"},
        hint="Your code expects a fixed number of axes. The pixels may have one axis, or two, or "
        "more: only axes 0 and 1 are always the same.",
        error=_FIXED_AXES,
    ),
    Mistake(
        "orders the rows by class",
        {"masks.flatten(2).flatten(0, 1)": "masks.transpose(0, 1).flatten(2).flatten(0, 1)"},
        hint="With per_sample, your rows are right, but ordered class by class. All classes of "
        "the first sample come first.",
    ),
    Mistake(
        "interleaves the samples",
        {"masks.transpose(0, 1).flatten(1)": "masks.flatten(2).permute(1, 2, 0).flatten(1)"},
        hint="Each row has the right pixels, but it alternates between the samples. All pixels of "
        "the first sample come first.",
    ),
    Mistake(
        "views the transposed masks",
        {".transpose(0, 1).flatten(1)": ".transpose(0, 1).view(masks.shape[1], -1)"},
        hint="view never copies, so it cannot join axes that are out of order in memory, as they "
        "are after a transpose. Which method copies when it has to?",
        error="no strides can show",
    ),
)

_PERMUTE = "masks.permute(0, -1, *range(1, target.ndim))"

CLASS_MASKS = edits_of(
    """
    from minitorch.nn.functional.classification import one_hot

    def class_masks(target, count):
        masks = one_hot(target, count)
        return masks.permute(0, -1, *range(1, target.ndim))
    """,
    Mistake(
        "leaves the classes last",
        {_PERMUTE: "masks"},
        hint="The classes are on your last axis, where one_hot puts them. A network's output has "
        "them on axis 1.",
    ),
    Mistake(
        "reshapes where it should permute",
        {_PERMUTE: "masks.reshape(len(target), count, *target.shape[1:])"},
        hint="The shape is right, and the pixels are scrambled. reshape cannot move an axis.",
    ),
    Mistake(
        "swaps two axes",
        {_PERMUTE: "masks.transpose(1, -1)"},
        hint="The classes are on axis 1, but the axis that was there has gone to the end, so each "
        "mask is transposed. The other axes have to keep their order.",
    ),
    Mistake(
        "counts the classes in the target",
        {"one_hot(target, count)": "one_hot(target)"},
        hint="The number of masks comes from target, and not from count. A class may be absent "
        "from this batch, and it still needs its mask of zeros.",
    ),
    Mistake(
        "assumes two axes of pixels",
        {_PERMUTE: "masks.permute(0, 3, 1, 2)"},
        hint="The axes that your code lists do not match the tensor's. The pixels may have any "
        "number of axes, one_hot adds one more, and permute needs each of them exactly once.",
        error=_FIXED_AXES,
    ),
)
