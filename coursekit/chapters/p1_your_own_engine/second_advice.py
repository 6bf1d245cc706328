"""What to say about each fault of stage 5."""

GRAD_RESULT = (
    "grad returns a list, with a Tensor for each input in the same order, and changes no .grad."
)
GRAD_UNUSED = (
    "For an input that the output does not depend on, grad gives a Tensor of zeros, in that "
    "input's own shape."
)
GRAD_LISTED_TWICE = (
    "A leaf that is listed twice gets its gradient twice. Is an entry removed when it is read, or "
    "does a dict or a set merge the inputs?"
)
GRAD_OF_A_LEAF = (
    "Here y is itself the leaf, so no rule runs, and its gradient is the seed of ones. Is the seed "
    "among the gradients that grad looks up?"
)
GRAD_SHAPE = (
    "Each gradient that grad returns has its leaf's shape. Is broadcasting undone in the pass "
    "itself, or only where backward adds to .grad?"
)
GRAD_BESIDE_BACKWARD = (
    "These leaves have a .grad from an earlier backward. grad must neither count it in nor clear "
    "it. Does grad work through .grad, and then fail to put every leaf's back?"
)
GRAD_AGAIN = (
    "Here a is used twice, and three passes over one graph each have to find its whole gradient. "
    "Does grad add up both contributions? Does it leave the graph as it found it, or is a tape "
    "cleared, a graph freed, or a stale gradient left behind?"
)
GRAD_OTHER_INPUTS = (
    "A second call on this graph works for the same leaf, and not for another. Does the first "
    "call prune the graph, or leave results or marks that fit only its own inputs?"
)
GRAD_ORDER = (
    "backward gets diamonds right, and grad does not. Does its pass also go in a topological "
    "order, and add all of a tensor's contributions before it passes them on?"
)
GRAD_EVERY_PATH = (
    "Here grad meets diamonds in a row, and each doubles the number of paths. Like backward, it "
    "has to visit each result once, after all its consumers. Does its pass, or a search for the "
    "inputs before it, walk the paths one by one?"
)
GRAD_DEEP = (
    "backward copes with this depth, and grad does not. Does grad sort or search the graph by "
    "recursion? Python allows about a thousand calls inside one another."
)
RAW_ARRAYS = (
    "Here a gradient is differentiated again, so every step that made it has to be recorded: the "
    "rules, the sum of contributions, and what grad returns. Does one of them use raw arrays, or "
    "run with recording off? That gives a constant, whose derivative is 0."
)
OTHER_LEAF = (
    "The gradient for a depends on b, although grad was not asked about b. Do both rules of * keep "
    "the other input as a tensor, whichever inputs are listed?"
)
RAW_SLOPE = (
    "This function's slope depends on its input, so the slope must be a recorded tensor too. An "
    "array that forward saved has no graph behind it, even if it is wrapped in a new Tensor. If "
    "the rule uses a new operation, is that one's own rule right?"
)
RAW_QUOTIENT = (
    "The numerator's slope depends on the denominator, and the denominator's on both. Does either "
    "rule use a .data, or a quotient that forward saved as an array?"
)
RAW_INCOMING = (
    "Here the incoming gradient itself depends on a leaf. Whatever this operation's rule does to "
    "it has to be recorded, even if that is only to scale, negate or mask it. Does the rule take "
    "its .data?"
)
RAW_BROADCAST = (
    "Here the incoming gradient depends on a leaf, and is summed to undo broadcasting. Is that sum "
    "recorded, for added and for stretched axes, along with any reshape after it? Are their own "
    "rules right?"
)
RAW_SUM = (
    "Here the incoming gradient depends on a leaf, and the rule of sum reshapes and spreads it. "
    "Are both steps recorded, for every axis and keepdims, and are their own rules right?"
)
RAW_PRODUCT = (
    "Each gradient of a matrix product is made of the incoming gradient and the other input, and "
    "both have to stay tensors. b.data.T is a constant: a transpose has to be an operation too. Is "
    "its own rule right for a matrix that is not square?"
)
RAW_SCATTER = (
    "The rule for indexing adds the incoming gradient into zeros. For every kind of index, that "
    "has to be an operation of your engine too, whose own rule picks the same elements again."
)
GRAD_OF_GRAD = (
    "backward works on a gradient, and here grad does, for two at once. Does each result keep its "
    "graph? Does a mark or a stored gradient from the first call get into the second?"
)
ZERO_WITH_A_SLOPE = (
    "Here a gradient is exactly 0, and its own derivative is not. Does the pass or a rule skip "
    "zeros to save work? That leaves them out of the graph which the next pass needs."
)
ONE_WITH_A_SLOPE = (
    "Here an incoming gradient is all ones, and yet depends on a leaf. Does a shortcut take it for "
    "the seed, and leave out the product with it?"
)
CONSTANT_GRADIENT = (
    "This gradient is a constant, with no graph behind it. It can still be differentiated, and its "
    "derivative is a Tensor of zeros."
)
THIRD_PASS = (
    "Two passes work, and three do not. Is the second pass recorded just as the first is, and does "
    "each pass start with no marks or gradients from an earlier one?"
)
THIRD = (
    "Two passes through this operation work, and three do not. Its rule uses helpers, such as a "
    "transpose, a reshape, a scatter-add or a saved result. Are their own rules made of tensor "
    "operations too?"
)
