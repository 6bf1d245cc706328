"""Wrong answers to `07.nll_forward` and `07.nll_backward`, each with its hint."""

from coursekit.model import Mistake, edits_of

_PICK = "log_probs[xp.arange(len(target)), classes]"
OUT_OF_BOUNDS = "index (-100|255) is out of bounds"
_ANY_NUMBER = (
    "An ignored target is no class, so it cannot serve as an index, not even if the result is "
    "thrown away afterwards. Put a harmless class in its place first."
)

NLL_FORWARD = edits_of(
    """
    def nll_forward(xp, log_probs, target, weight, ignore_index):
        kept = target != ignore_index
        classes = xp.where(kept, target, 0)
        picked = log_probs[xp.arange(len(target)), classes]
        losses = weight[classes] * xp.where(kept, -picked, 0)
        return losses
    """,
    Mistake(
        "picks whole columns",
        {_PICK: "log_probs[:, classes]"},
        hint="A colon takes every row for each target. Sample n needs one element, from row n: "
        "give the rows an index array too.",
    ),
    Mistake(
        "indexes with the ignored targets",
        {"xp.where(kept, target, 0)": "target"},
        hint=_ANY_NUMBER,
        error=OUT_OF_BOUNDS,
    ),
    Mistake(
        "multiplies by the mask",
        {"xp.where(kept, -picked, 0)": "-picked * kept"},
        hint="An ignored sample's log-probability is multiplied by 0, by a mask or by a weight. "
        "But it may be −∞ or NaN, and then the product is NaN. Select with `where`, instead "
        "of multiplying.",
    ),
    Mistake(
        "leaves the weights out",
        {"weight[classes] * ": ""},
        hint="The weights are missing. Each loss is multiplied by the weight of its own target's "
        "class.",
    ),
    Mistake(
        "ignores only negative targets",
        {"target != ignore_index": "target >= 0"},
        hint="Only negative targets are being ignored. The index to ignore is whatever the caller "
        "says: it may be 255, or a real class.",
    ),
    Mistake(
        "drops the ignored samples",
        {"return losses": "return losses[kept]"},
        hint="The ignored samples are missing from the result. Each keeps its place, with a loss "
        "of 0.",
    ),
    Mistake(
        "swaps out only negative targets",
        {"xp.where(kept, target, 0)": "xp.where(target >= 0, target, 0)"},
        hint="An ignored target that is too large to be a class has been used as an index. The "
        "index to ignore need not be negative.",
    ),
    Mistake(
        "overwrites the ignored targets",
        {"classes = xp.where(kept, target, 0)": "classes = target\n    classes[~kept] = 0"},
        hint="An argument is changed in place when a sample is ignored. Backward needs the same "
        "arrays, and so does the caller. Assigning to a new name makes no copy.",
    ),
    Mistake(
        "looks for ignored targets after replacing them",
        {"xp.where(kept, -picked, 0)": "xp.where(classes != ignore_index, -picked, 0)"},
        hint="An ignored sample gets the loss of class 0, which stands in for its target. Find the "
        "ignored samples from the original targets, and set their losses to 0.",
    ),
    Mistake(
        "takes a weight of 0 for an ignored sample",
        {"xp.where(kept, -picked, 0)": "xp.where(kept & (weight[classes] != 0), -picked, 0)"},
        hint="A sample whose class has a weight of 0 is treated as ignored, which hides a NaN in "
        "its log-probability. Only the target says which samples are ignored.",
    ),
)

NLL_BACKWARD = edits_of(
    """
    def nll_backward(xp, grad_losses, target, weight, ignore_index):
        kept = target != ignore_index
        classes = xp.where(kept, target, 0)
        grad = xp.zeros((len(target), len(weight)), grad_losses.dtype)
        grad[xp.arange(len(target)), classes] = weight[classes] * xp.where(kept, -grad_losses, 0)
        return grad
    """,
    Mistake(
        "writes whole columns",
        {"grad[xp.arange(len(target)), classes]": "grad[:, classes]"},
        hint="A colon writes into every row. Loss n came from one element, in row n.",
    ),
    Mistake(
        "leaves the incoming gradient out",
        {"-grad_losses, 0)": "-1, 0)"},
        hint="The incoming gradient is missing. You have the slope of each loss, and the chain "
        "rule has a second factor.",
    ),
    Mistake(
        "gives ignored samples a gradient",
        {"xp.where(kept, -grad_losses, 0)": "-grad_losses"},
        hint="An ignored sample gets a gradient, in column 0. Its loss is 0 whatever its row "
        "holds, so what is that row's gradient?",
    ),
    Mistake(
        "multiplies by the mask",
        {"xp.where(kept, -grad_losses, 0)": "-grad_losses * kept"},
        hint="An ignored sample's incoming gradient is multiplied by 0, by a mask or by a weight. "
        "But it may be ∞ or NaN, and then the product is NaN. Select with `where`, instead "
        "of multiplying.",
    ),
    Mistake(
        "indexes with the ignored targets",
        {"xp.where(kept, target, 0)": "target"},
        hint=_ANY_NUMBER,
        error=OUT_OF_BOUNDS,
    ),
    Mistake(
        "leaves the weights out",
        {"weight[classes] * ": ""},
        hint="The weights are missing. Forward multiplied each loss by the weight of its class, "
        "so its slope has that factor too.",
    ),
    Mistake(
        "counts the classes in the target",
        {"len(weight))": "int(classes.max()) + 1)"},
        hint="The number of columns comes from the largest target. But the last class may be "
        "absent from a batch, and it still has a column. Which argument has an entry for "
        "every class?",
    ),
    Mistake(
        "makes a float64 gradient",
        {", grad_losses.dtype)": ")"},
        hint="The result is float64 for float32 arguments, and it needs the dtype of grad_losses. "
        "A new array is float64 unless it is given a dtype, and a product with an array of int64 "
        "widens float32 too.",
    ),
    Mistake(
        "averages over the batch",
        {"return grad": "return grad / max(len(target), 1)"},
        hint="The gradient is divided by the number of samples. This kernel does no reduction: "
        "if there is a mean, its factor is in grad_losses already.",
    ),
    Mistake(
        "spreads by a product with a one-hot mask",
        {
            "return grad": "one_hot = classes[:, None] == xp.arange(len(weight))\n"
            "    return one_hot * grad.sum(1, keepdims=True)"
        },
        hint="A sample's value is spread over its row by a product with a one-hot mask. If it is ∞ "
        "or NaN, the other columns become NaN. Write it into zeros, or select with `where`.",
    ),
    Mistake(
        "takes the dtype of the weights",
        {"grad_losses.dtype": "weight.dtype"},
        hint="The gradient has the dtype of weight, which rounds a float64 incoming gradient to "
        "float32. It has to have the dtype of grad_losses.",
    ),
    Mistake(
        "returns early, in the dtype of the weights",
        {"return grad": "return grad if kept.any() else xp.zeros(grad.shape, weight.dtype)"},
        hint="When no sample counts, your zeros have the dtype of weight. They need that of "
        "grad_losses, like any other result. Does an early return make an array of its own?",
    ),
    Mistake(
        "multiplies into the float32 weights",
        {
            "weight[classes] * xp.where(kept, -grad_losses, 0)": "slopes",
            "    grad = ": "    slopes = weight[classes]\n"
            "    slopes *= xp.where(kept, -grad_losses, 0)\n"
            "    grad = ",
        },
        hint="The result is float64, but its values have been rounded to float32, the dtype of "
        "weight. `*=` keeps the dtype of the array on its left, while `*` takes the wider of the "
        "two.",
    ),
)
