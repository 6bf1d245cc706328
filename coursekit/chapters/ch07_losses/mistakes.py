"""Wrong answers to chapter 07 that learners write, each with its hint."""

from coursekit.model import Mistake, edits_of

from .kernel_mistakes import OUT_OF_BOUNDS

_SHIFT = "x.array - x.array.max(axis=axis, keepdims=True)"
_LOG = "shifted - x.xp.log(x.xp.exp(shifted).sum(axis=axis, keepdims=True))"

LOG_SOFTMAX = edits_of(
    """
    from minitorch import Tensor
    from minitorch.autograd import Function

    class LogSoftmax(Function):
        @staticmethod
        def forward(ctx, x, axis):
            shifted = x.array - x.array.max(axis=axis, keepdims=True)
            y = Tensor(shifted - x.xp.log(x.xp.exp(shifted).sum(axis=axis, keepdims=True)))
            ctx.save_for_backward(y)
            ctx.axis = axis
            return y

        @staticmethod
        def backward(ctx, grad_y):
            (y,) = ctx.saved_tensors
            return grad_y - y.exp() * grad_y.sum(ctx.axis, keepdim=True), None
    """,
    Mistake(
        "does not shift",
        {_SHIFT: "x.array"},
        hint="The scores reach exp unshifted, so it overflows, as at the top of the chapter. What "
        "can you subtract from every score, before exp sees it, without changing the result?",
    ),
    Mistake(
        "shifts all rows by one maximum",
        {".max(axis=axis, keepdims=True)": ".max()"},
        hint="All the rows are shifted by one number. One row lies far below the other, so all "
        "its exponentials round to 0. Each row needs a shift of its own.",
    ),
    Mistake(
        "takes the logarithm of the probabilities",
        {_LOG: "x.xp.log(x.xp.exp(shifted) / x.xp.exp(shifted).sum(axis=axis, keepdims=True))"},
        hint="Nothing overflows, but a tiny probability rounds to 0 before you take its logarithm. "
        "The logarithm of a quotient is a difference, and ln eˣ needs no computing.",
    ),
    Mistake(
        "drops the summed axis in backward",
        {"ctx.axis, keepdim=True": "ctx.axis"},
        hint="The sum of the incoming gradient has lost its axis, so broadcasting lines it up from "
        "the right, against the wrong axis.",
    ),
    Mistake(
        "treats each element alone",
        {"grad_y.sum(ctx.axis, keepdim=True)": "grad_y"},
        hint="Backward treats each element alone, as if xᵢ moved only yᵢ. But xᵢ is in the sum "
        "under the logarithm, so it affects every y in its row, and each of those has an "
        "incoming gradient.",
    ),
    Mistake(
        "uses y for the probabilities",
        {"y.exp() *": "y *"},
        hint="Backward uses y where the rule needs the probabilities. y holds their logarithms.",
    ),
    Mistake(
        "saves the probabilities as a new tensor",
        {
            "save_for_backward(y)": "save_for_backward(Tensor(x.xp.exp(y.array)))",
            "y.exp() *": "y *",
        },
        hint="The probabilities in backward have no graph, so chapter 10, which differentiates "
        "your backward, would take them for a constant. Only the inputs and the very Tensor "
        "that you return have one. Compute the probabilities from one of those, with tensor "
        "operations.",
    ),
    Mistake(
        "drops the summed axis in forward",
        {".sum(axis=axis, keepdims=True)": ".sum(axis=axis)"},
        hint="The sum has lost its axis, so broadcasting lines it up from the right, and a row is "
        "paired with the sum of another.",
    ),
    Mistake(
        "drops the axis of the maximum",
        {".max(axis=axis, keepdims=True)": ".max(axis=axis)"},
        hint="The maximum has lost its axis, so broadcasting lines it up from the right, and the "
        "scores of one row are shifted by different numbers.",
    ),
    Mistake(
        "uses the rule of softmax",
        {"grad_y - y.exp() * grad_y.sum(": "y.exp() * grad_y - y.exp() * (y.exp() * grad_y).sum("},
        hint="This is the gradient of softmax, and not of its logarithm. Start again from "
        "yᵢ = xᵢ − ln s: what is the slope along the direct path?",
    ),
    Mistake(
        "puts the probabilities inside the sum",
        {"y.exp() * grad_y.sum(": "(y.exp() * grad_y).sum("},
        hint="The probabilities are inside the sum of the incoming gradients. On the path through "
        "s, the slope belongs to the input xᵢ, and is the same for every output of the row.",
    ),
    Mistake(
        "shifts only if one exponential would overflow",
        {
            "        y = Tensor(": "        if x.xp.abs(x.array).max() < 88:\n"
            "            shifted = x.array\n"
            "        y = Tensor("
        },
        hint="These scores reach exp unshifted. No single exponential overflows, but their sum "
        "does, and with more classes it would do so sooner. No limit is safe: shift every row, "
        "always.",
    ),
)

_TOTAL = "(weight[target * kept] * kept).sum()"

WEIGHTED_MEAN = edits_of(
    """
    import math
    from minitorch import where

    def weighted_mean(losses, target, weight, ignore_index):
        kept = target != ignore_index
        total = (weight[target * kept] * kept).sum()
        return losses.sum() / where(total == 0, math.nan, total)
    """,
    Mistake(
        "divides by the number of samples",
        {_TOTAL: "(kept * 0.0 + 1).sum()"},
        hint="That is the plain mean. A sample of weight 3 counts as three samples, in both the "
        "numerator and the denominator.",
    ),
    Mistake(
        "divides by the number kept",
        {_TOTAL: "kept.sum()"},
        hint="The ignored samples are left out, but the rest all count as 1. What should a sample "
        "of weight 3 count as?",
    ),
    Mistake(
        "adds each class's weight once",
        {_TOTAL: "weight.sum()"},
        hint="The denominator is the sum of all the classes' weights. It needs one weight for "
        "each sample.",
    ),
    Mistake(
        "weights the losses again",
        {"losses.sum()": "(losses * weight[target * kept]).sum()"},
        hint="The losses are multiplied by their weights a second time. Your kernel has weighted "
        "them already.",
    ),
    Mistake(
        "counts the ignored samples",
        {_TOTAL: "weight[target].sum()"},
        hint="An ignored target is used to look up a weight. It adds nothing to the denominator, "
        "and need not be a class at all. Leave it out before you look up the weights.",
        error=OUT_OF_BOUNDS,
    ),
    Mistake(
        "counts the ignored samples as class 0",
        {_TOTAL: "weight[target * kept].sum()"},
        hint="An ignored target became class 0, and now that class's weight is in the denominator.",
    ),
    Mistake(
        "takes a loss of 0 for an ignored sample",
        {"target != ignore_index": "(losses != 0) & (target != ignore_index)"},
        hint="A sample whose loss is 0 is taken for an ignored one. A perfect prediction has a "
        "loss of 0 too, and it counts. Only the target says which samples are ignored.",
    ),
    Mistake(
        "picks weights with the samples' mask",
        {_TOTAL: "weight[kept].sum()"},
        hint="A mask is used on a tensor of another length. The targets have an entry for each "
        "sample, and weight has one for each class. Pick the targets with the mask, and the "
        "weights with those.",
        error="boolean index did not match",
    ),
    Mistake(
        "averages the unweighted losses",
        {"losses.sum()": "(losses / weight[target * kept]).sum()", _TOTAL: "kept.sum()"},
        hint="Each loss is divided by its own weight, which undoes the weighting. Divide once: "
        "the sum of the losses, by a total.",
    ),
    Mistake(
        "takes the mean of the losses first",
        {"losses.sum()": "losses.mean()"},
        hint="The losses are averaged and then divided by the total weight, which divides twice. "
        "The numerator is their sum.",
    ),
    Mistake(
        "divides before it sums",
        {"losses.sum() / where(total == 0, math.nan, total)": "(losses / total).sum()"},
        hint="For an empty batch you report a perfect loss of 0, where there is no mean and the "
        "result has to be NaN. Is each loss divided before the sum, so that nothing is divided "
        "here? Or does a guard return early?",
    ),
    Mistake(
        "returns a float64 NaN for an empty batch",
        {"    kept =": "    if not len(target):\n        losses = losses.double()\n    kept ="},
        hint="For an empty batch your NaN is float64, and it needs the dtype of losses, like any "
        "other result. Does a special case convert it, or make a tensor of its own?",
    ),
)

CROSS_ENTROPY = edits_of(
    """
    from minitorch.ops.losses import weigh

    def soft_cross_entropy(scores, target, weight, smoothing):
        smoothed = (1 - smoothing) * target + smoothing / scores.shape[1]
        return weigh(weight * smoothed, -scores.log_softmax(1)).sum(1)
    """,
    Mistake(
        "takes the scores for log-probabilities",
        {"-scores.log_softmax(1)": "-scores"},
        hint="The raw scores are used as if they were log-probabilities. One step is missing.",
    ),
    Mistake(
        "takes the logarithm of softmax",
        {"log_softmax(1)": "softmax(1).log()"},
        hint="A tiny probability has rounded to 0 before its logarithm was taken. You wrote an "
        "operation for just this reason.",
    ),
    Mistake(
        "gives every class the whole of the smoothing",
        {" / scores.shape[1]": ""},
        hint="Every class gets the whole of the smoothing, so the smoothed target adds up to more "
        "than 1. The smoothing has to be divided among the classes.",
    ),
    Mistake(
        "shares the smoothing among the samples",
        {"scores.shape[1]": "len(scores)"},
        hint="The smoothing is divided by the number of samples. It is shared among the classes: "
        "which axis counts those?",
    ),
    Mistake(
        "multiplies zero by infinity",
        {"weigh(weight * smoothed, ": "(weight * smoothed * "},
        hint="A ruled-out class's cost of ∞ is multiplied by 0, which gives NaN. That 0 may be "
        "its share, or a smoothing of 0. weigh is for such products: it takes the share "
        "first, and then the cost.",
    ),
    Mistake(
        "smooths over the wrong classes alone",
        {"scores.shape[1]": "(scores.shape[1] - 1)"},
        hint="The smoothing is divided by C − 1. It is shared among all C classes, including the "
        "right one.",
    ),
    Mistake(
        "averages over the classes",
        {".sum(1)": ".mean(1)"},
        hint="You take the mean over the classes. The shares add up to 1 already, so their "
        "weighted sum is the average.",
    ),
    Mistake(
        "sums over the samples too",
        {".sum(1)": ".sum()"},
        hint="The samples' losses have been added up. Return a loss for each row: the caller "
        "reduces them.",
    ),
    Mistake(
        "normalizes down the columns",
        {"log_softmax(1)": "log_softmax(0)"},
        hint="log_softmax runs across the samples. Each sample's probabilities have to add up to "
        "1: which axis holds the classes?",
    ),
    Mistake(
        "masks every share of 0",
        {"-scores.log_softmax(1)": "-scores.log_softmax(1).masked_fill(smoothed == 0, 0)"},
        hint="Where a share of the target is 0, its gradient is lost, as under a mask or a clamp. "
        "Such a share adds nothing to the loss, but raising it would. weigh masks only where "
        "the cost is infinite.",
    ),
    Mistake(
        "masks an infinite cost under a tiny share",
        {
            "    return": "    cost = -scores.log_softmax(1)\n"
            "    cost = cost.masked_fill((cost == float('inf')) & (smoothed < 1e-8), 0)\n"
            "    return",
            "smoothed, -scores.log_softmax(1)": "smoothed, cost",
        },
        hint="An infinite cost is dropped where its share is tiny. Any positive share of it makes "
        "the loss ∞. Is the share compared with a threshold, and not with exactly 0?",
    ),
    Mistake(
        "weights the target before smoothing it",
        {"* target +": "* target * weight +", "weight * smoothed": "smoothed"},
        hint="The part of the target that smoothing adds is not weighted. A label that comes as "
        "the replacement pays its class's weighted loss too, so smooth first, and weight that.",
    ),
    Mistake(
        "does not shrink the target",
        {"(1 - smoothing) * target": "target"},
        hint="The smoothing is added to a target that has not been scaled down, so the shares add "
        "up to more than 1. With what probability is the drawn label kept?",
    ),
    Mistake(
        "detaches the target",
        {"* target": "* target.detach()"},
        hint="The target gets no gradient. It may be another model's output, so it has to enter "
        "the loss through tensor operations, and not detached or as a raw array.",
    ),
    Mistake(
        "smooths the target in place",
        {"smoothed = (1 - smoothing) * target": "target *= 1 - smoothing\n    smoothed = target"},
        hint="An argument is changed in place. The caller still needs it, and it may be a leaf "
        "that requires gradients. Make a new tensor.",
        error="cannot change in place",
    ),
    Mistake(
        "blends two finished losses",
        source="""
        from minitorch.ops.losses import weigh

        def soft_cross_entropy(scores, target, weight, smoothing):
            costs = -scores.log_softmax(1)
            loss = (1 - smoothing) * weigh(weight * target, costs).sum(1)
            return loss + weigh(weight * smoothing / len(weight), costs).sum(1)
        """,
        hint="A finished loss of ∞ is multiplied by 1 − ε, which gives NaN at a smoothing of 1. "
        "Blend the shares first, so that every product with a cost goes through weigh.",
    ),
)

INDEX_BASE = edits_of(
    """
    from minitorch.nn.functional.classification import nll_loss

    def nll_loss_with_base(
        input, target, index_base, weight=None, ignore_index=-100, reduction="mean"
    ):
        ignored = ignore_index - index_base
        return nll_loss(
            input, target - index_base, weight, ignore_index=ignored, reduction=reduction
        )
    """,
    Mistake(
        "does not shift the ignored index",
        {"ignore_index - index_base": "ignore_index"},
        hint="The ignored targets have been renumbered with the rest, and ignore_index has not. "
        "Which number marks them now?",
        error="target -101 is out of bounds",
    ),
    Mistake(
        "shifts the target in place",
        {"    return": "    target -= index_base\n    return", "target - index_base,": "target,"},
        hint="The caller's target is shifted in place, so it would be shifted again in the next "
        "epoch. Make a new tensor.",
    ),
    Mistake(
        "passes the options by position",
        {"ignore_index=ignored, reduction=reduction": "ignored, reduction"},
        hint="In nll_loss, two deprecated arguments come between the ones that you mean. Pass "
        "ignore_index and reduction by name.",
    ),
    Mistake(
        "always subtracts one",
        {"ignore_index - index_base": "ignore_index - 1", "target - index_base": "target - 1"},
        hint="The targets are shifted by 1 here, where the base is another number. The base is an "
        "argument, and may be 0.",
    ),
    Mistake(
        "drops the weight",
        {"index_base, weight,": "index_base,"},
        hint="The class weights have no effect on the result. Do they reach nll_loss?",
    ),
    Mistake(
        "drops the reduction",
        {", reduction=reduction": ""},
        hint="The result is a mean, whichever reduction the caller chose. Does it reach nll_loss, "
        "by name?",
    ),
    Mistake(
        "marks the ignored targets with the number of classes",
        {
            "ignore_index - index_base": "input.shape[min(1, input.ndim - 1)]",
            "target - index_base,": "(target - index_base).masked_fill("
            "target == ignore_index, ignored),",
        },
        hint="A target one past the last class is accepted, as it is if the number of classes "
        "stands for 'ignored'. A wrong target can land on a marker that you choose. Which number "
        "can only the ignored targets become?",
    ),
)
