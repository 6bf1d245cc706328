"""For each case of chapter 04 that brings in something new: what it is, and what it tests."""

# 04.broadcast_shapes
ONE_ON_THE_LEFT = (
    "Here the sizes differ, and the first is 1. A size of 1 takes the other shape's size."
)
ONE_ON_THE_RIGHT = (
    "Here the 1 is in the second shape, and in the first it passes. The rule has to treat its two "
    "arguments alike."
)
BOTH_ONE = "Here both sizes are 1. Neither is stretched, and the axis still belongs in the result."
EMPTY_SHAPE = (
    "Here a shape is (), with no axes. It broadcasts with any shape. What do your loops, slices "
    "and tests do with an empty tuple? Mind that [-0:] is everything, and [:-0] nothing."
)
EQUAL_PAIRS = (
    "These are the first shapes with two axes, and they are equal. Each pair of sizes gives one "
    "size of the result. If you work from the last axis, is the result turned round again?"
)
SHORTER_SHAPE = (
    "Here one shape has fewer axes. The two line up by their last axes, and the longer one's other "
    "axes stay in front, in their order."
)
SHORTER_FIRST = (
    "Here the first shape is the shorter, and the other way round it passes. The result has to be "
    "the same in either order. Is either argument assumed to be the longer, or is the first padded "
    "differently from the second?"
)
MUCH_SHORTER = (
    "Here one shape lacks several axes, and not just one. Are they all kept, in their order?"
)
EACH_STRETCHES = (
    "Here the result is neither of the two shapes: each supplies some of the sizes. The choice is "
    "made for each axis by itself, whatever the number of elements."
)
LEADING_ONES = (
    "Here an axis of size 1 has no partner in the other shape. It still counts: the result has as "
    "many axes as the longer shape."
)
LARGE_SIZES = (
    "Here the sizes are large, and small ones pass. Equal integers need not be the same object: "
    "are they compared by value, or with `is`?"
)
ZERO_SIZE = (
    "Here a size is 0. It is a size like any other: it fits itself, and a 1 stretches to it. But "
    "it is smaller than 1, and it is false in an `if` or an `or`."
)
CLASH_WHEN_ALIGNED = (
    "These shapes would fit if they were lined up by their first axes. Only the alignment by the "
    "last axes counts."
)
CLASH_OF_ONE_PAIR = (
    "These are the first shapes with two axes that clash, and only one pair of sizes does. Is "
    "every pair tested, and does one clash raise, whatever the pairs before and after it are?"
)
CLASH_BEHIND = (
    "Here one pair of sizes fits because of a 1, and another pair does not fit. A 1 excuses only "
    "its own axis."
)
CLASH_OF_MULTIPLES = (
    "Here one size is a multiple of the other. That is not enough: only a 1 stretches."
)
CLASH_OF_EQUAL_COUNTS = (
    "These shapes have equally many elements. That is not enough: broadcasting compares the sizes "
    "axis by axis."
)
CLASH_WITH_ZERO = (
    "Here a size of 0 meets a size above 1. Only a 1 stretches, and a 0 is neither a 1 nor a "
    "missing axis. Mind that 0 is false in an `if` or an `or`."
)

# 04.contiguous_strides
TWO_AXES = (
    "This is the first shape with two axes. In row-major order, neighbours along the last axis are "
    "next to each other. How many elements does a step along the first axis skip?"
)
WIDE_FIRST = (
    "Here the first axis is the longer one. Strides follow from the order of the axes, whichever "
    "is longer."
)
MORE_AXES = (
    "This shape has more axes than those that pass. One step along an axis skips a block that is "
    "made of all the axes after it."
)
EQUAL_SIZES = (
    "Here two axes have the same size, and with different sizes it passes. Each still counts, and "
    "its stride goes by its position. Is an axis ever looked up by its size, as with .index or a "
    "dict? Are equal sizes merged, as in a set?"
)
SIZE_ONE = (
    "Here an axis has size 1. It needs no special treatment: it gets the stride that it would have "
    "if it were longer."
)
NO_STRIDES = (
    "The shape () has no axes, and there is one stride for each axis. Does your result start out "
    "with an entry, or rely on there being a last axis?"
)
EMPTY_TENSOR = (
    "Here a size is 0. Any integers will do, one for each axis, but there has to be a result. Does "
    "your code divide by a size, or return early when there are no elements?"
)
HUGE_STRIDES = (
    "Here the strides are large, and small ones pass. Python's integers are exact at any size. "
    "Does a stride pass through a float, as it does with /, or through a 32-bit integer?"
)

# 04.expanded_strides
STRETCHED = (
    "Here an axis of size 1 is stretched. Every index along it has to land on the same element. "
    "How far does a step move, then?"
)
ADDED = (
    "Here target has one more axis than shape. The new axis is in front, the old ones line up with "
    "the last axes of target, and a step along the new one stays in place."
)
ADDED_OF_EQUAL_SIZE = (
    "Here the added axis has the same size as an old one. Only its position says which axis is "
    "new, and which stride an old one keeps: sizes cannot tell them apart."
)
UNCHANGED = (
    "This is the first shape with two axes, and nothing is added or stretched. Each axis keeps "
    "exactly its own stride. Is a stride recomputed? If you work from the last axis, is the "
    "result turned round again?"
)
PARTLY_STRETCHED = (
    "Here one axis is stretched and another is not. Each is decided by its own size, whatever its "
    "stride or position. Does the other get its neighbour's stride? An index or an iterator over "
    "the old strides has to move on at a stretched axis too."
)
ADDED_AND_STRETCHED = (
    "Here one axis is added and another is stretched, and a step along either has to stay in "
    "place. Are both handled, or does one branch rule out the other? Which sizes are compared? "
    "After the added one, an axis has different numbers in shape and in target."
)
SEVERAL_ADDED = (
    "Here several axes are added. Each needs a stride, and the old axes move back by that many "
    "places."
)
SEVERAL_STRETCHED = (
    "Here two axes are stretched, and a step along either has to stay in place. The axis between "
    "them keeps its own stride. Is every axis of size 1 found, and not just the first? Does what "
    "you decide for one axis carry over to the next?"
)
ALL_ADDED = (
    "Here shape is (), so every axis of target is added. What do your loops and slices do with an "
    "empty tuple? Mind that [-0:] is everything, and [:-0] nothing."
)
NOT_CONTIGUOUS = (
    "These strides are not those of a contiguous tensor. An axis that is not stretched keeps "
    "exactly the stride that it was given."
)
ODD_STRIDES = (
    "Here a given stride is 0 or negative, as in an expanded or a reversed array. An axis that is "
    "not stretched keeps its stride, whatever that is."
)

# 04.sum_to_size
ONLY_STRETCHED = (
    "Here an axis was stretched, and none was added. Each copy has its own gradient: all are "
    "added up, and the axis stays with size 1. Mind that a sum over an empty list of axes sums "
    "over all of them."
)
ONLY_ADDED = (
    "Here an axis was added in front, and none was stretched. That axis has to go, and the other "
    "stays as it is. Mind that a sum over an empty list of axes sums over all of them."
)
ONE_OF_TWO_STRETCHED = (
    "Here one of two axes was stretched, and none was added. Only that one is summed, and it stays "
    "with size 1. Mind that a sum over an empty list of axes sums over all of them."
)
NOT_BROADCAST = (
    "Here the two shapes are equal, so there is nothing to sum, and the result has to equal grad. "
    "What do you return when no axis is found? A sum over an empty list of axes sums over all of "
    "them."
)
ALL_STRETCHED = (
    "Here both axes were stretched, and with one it passes. The result has to be summed over both, "
    "and keep both with size 1. Is every stretched axis found, and does each sum start from the "
    "result of the one before? Is an axis dropped on the way?"
)
SQUARE = (
    "Here both axes have the same size, so only the position says which was added. Broadcasting "
    "adds axes in front."
)
THREE_AXES = (
    "This is the first gradient with three axes, and only one was added. The other two stay, in "
    "their order. Does anything assume that grad is a matrix?"
)
TRANSPOSED_GRADIENT = (
    "Here grad is not contiguous, and a contiguous one of this shape passes. Does a step go by the "
    "order in memory, or use `view`, which refuses what it would have to copy?"
)
BOTH_KINDS = (
    "Here one axis was added and another was stretched. Each kind alone passes, and this needs "
    "both sums. Do both run, the second on the result of the first? The added axis shifts the "
    "numbers of the others, and a sum without keepdim shifts them back."
)
TWO_ADDED = (
    "Here two axes were added, and with one it passes. Both have to go. A sum without keepdim "
    "renumbers the axes behind it."
)
TWO_STRETCHED = (
    "Here two axes were stretched, and the one between them was not. Only those two are summed, "
    "and both stay. A sum without keepdim renumbers the axes behind it."
)
BOTH_KINDS_OF_EQUAL_SIZE = (
    "Here all the sizes of grad are equal, so only their positions say which axis was added and "
    "which was stretched. The shapes line up by their last axes."
)
NOTHING_TO_ADD_UP = (
    "Here the two shapes differ only by an added axis of size 1. There is nothing to add up, and "
    "the result must still have exactly the input's shape."
)
ONE_STAYS_ONE = (
    "Here an axis has size 1 in both shapes. It was not stretched, and it has to stay in the "
    "result."
)
STRETCHED_TO_ZERO = (
    "Here an axis of size 1 was stretched to 0, so it became shorter. It still has to be summed, "
    "and a sum of no numbers is 0. How do you recognise a stretched axis? Do you divide by its "
    "size, or take its first element?"
)
EMPTY_INPUT = (
    "Here a size of 0 was not made by stretching. An added axis goes and an input's own axis "
    "stays, whatever their sizes. With no elements, a -1 in a reshape cannot be worked out."
)
GRAD_CHANGED = (
    "Your function has changed grad, which other nodes may still need. A slice or a reshape is a "
    "view, so an in-place operation such as `+=` on it changes grad too."
)
NO_GRAPH = (
    "The result has no graph. It has to come from grad by tensor operations, on every path. Does "
    "this input take one through .array, .item() or .detach(), or one that makes new zeros?"
)
OTHER_DTYPE = (
    "The result has to keep the dtype of grad. Does a new tensor take part, with a dtype of its "
    "own, or is something converted?"
)

# 04.reshape and 04.permute
RESHAPE_FORWARD = (
    "Forward is wrong already. It has to read the elements of x in row-major order, and fill the "
    "new shape in that same order, with the last index moving fastest."
)
RESHAPE_BACKWARD = (
    "Forward is right. Element number k of x, in row-major order, gets element number k of the "
    "incoming gradient, unchanged. That gradient need not be contiguous, so its order in memory "
    "is no guide."
)
PERMUTE_FORWARD = (
    "Forward is wrong already. Axis i of the result is axis order[i] of x, so the elements move "
    "with their axes. A reshape to the same shape would not move them."
)
PERMUTE_BACKWARD = (
    "Forward is right. Each element's gradient lies where forward sent that element, so backward "
    "only has to move the axes back, and changes no value."
)
COPIED = (
    "The result is a copy, and has to be a view, on every path. Tensor(...) makes no copy. But "
    "minitorch.tensor(...), .copy(), .flatten(), resize and making an array contiguous do."
)
JOINED_AXES = (
    "This is the first x with three axes, and two of them are joined. Do forward and backward use "
    "the whole shapes, whatever the number of axes?"
)
RESHAPE_NO_AXES = (
    "Here one shape is (), so forward or backward must give a result with no axes. Some array "
    "functions, such as ascontiguousarray, add an axis to that. And an empty tuple is false in an "
    "`if`, and unpacks with * to no argument."
)
SAME_RANK = (
    "Here both shapes have two axes. A reshape keeps the row-major order of the elements, in "
    "forward and in backward, and so it is no transpose."
)
NO_AXES = (
    "Here x has no axes, and the order is (). An empty tuple is false in an `if`, and unpacks with "
    "* to no argument. And some array functions, such as ascontiguousarray, add an axis to such an "
    "array."
)
AXIS_OF_ONE = (
    "Here the shapes differ only by an axis of size 1. The result has exactly the new shape, and "
    "the gradient exactly the old one."
)
SAME_SHAPE = (
    "Here the new shape is the old one, so the values and the gradient pass through unchanged. "
    "Does forward or backward take a shortcut for that? Backward still has to find what it needs "
    "on ctx, and return a value for each argument."
)
NO_ELEMENTS = (
    "Here the tensor has no elements. Its shapes still matter, and a -1 in a reshape cannot be "
    "worked out from a count of 0."
)
TRANSPOSED_INPUT = (
    "Here x is not contiguous. The elements are taken in the row-major order of their indices, "
    "whatever their order in memory, so this reshape has to copy."
)
SQUARE_SWAP = (
    "Here both axes have the same size, so the shape does not change, though the elements move. "
    "Does forward or backward go by the shapes, and not by the order?"
)
IDENTITY = (
    "This order leaves every axis in its place, so the values and the gradient pass through "
    "unchanged. Does forward or backward always swap or reverse the axes, or expect some axis to "
    "move? Does a shortcut for this order skip what backward needs?"
)
SWAP_OF_THREE = (
    "Here there are three axes, and only the last two change places. The first stays where it is, "
    "in forward and in backward. Does either assume a matrix? Reversing the axes, or the order, is "
    "no longer the same as undoing it."
)
CYCLE = (
    "This is the first order that is not its own inverse. In forward, axis i of y is axis order[i] "
    "of x, and not the other way round. Backward needs the order that undoes that."
)
OTHER_CYCLE = (
    "This order moves three axes in a cycle, the other way round from one that passes. Does your "
    "way of applying an order, and of inverting it, work for every permutation?"
)
REVERSAL = (
    "This order reverses three axes, and other orders pass. Print the inverse that you build: "
    "entry i has to be the place of axis i in the order. If you build it step by step, does an "
    "entry land at another index, or get shifted later?"
)
CYCLE_OF_EQUAL_SIZES = (
    "Here all the sizes are equal, so the shapes cannot show which axis went where. Only the order "
    "can."
)
FOUR_AXES = (
    "Here there are four axes, and with three it passes. Forward has to apply any permutation, and "
    "backward has to undo it, whatever the sizes, even 1. Does your way of doing each work for "
    "every order? Here all four move in one cycle. Applying the order twice, or swapping once at "
    "each position, can undo a shorter cycle and leave this one unfinished."
)
ONLY_W = (
    "Here x needs no gradient, and another call comes before backward. Is a step that w's gradient "
    "needs skipped along with x's? Or is something kept outside this call's own ctx?"
)
REUSE = (
    "Here another call comes between forward and backward, and backward runs twice. What backward "
    "needs has to be on this call's own ctx, and must not be changed or used up, as an iterator "
    "is."
)

# Shortcuts for special sizes

ONE_ELEMENT = (
    "Here one shape has a single element, but more axes than the other. It stretches nothing, and "
    "still adds its axes to the result. Does a shortcut return the other shape as it is?"
)
ADDED_OF_SIZE_ONE = (
    "Here the added axis has size 1, so the number of elements stays the same. That axis needs a "
    "stride too. Does a shortcut return the strides as they are?"
)
EMPTY_SUM = (
    "Here the gradient has no elements, so the sums are 0. They still have its dtype and its "
    "graph. Does a shortcut make new zeros?"
)
LATER_ZERO = (
    "Here the last size of x is 0, and the gradient still needs the whole shape of x, as it was. "
    "Is a size worked out from the others, by a division or a -1? Beside a 0, any size would fit."
)
