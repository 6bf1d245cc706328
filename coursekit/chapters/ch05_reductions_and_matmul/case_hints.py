"""For each case of chapter 05 that brings in something new: what it is, and what it tests."""

# 05.check_versions
CHANGED_BEFORE = (
    "This tensor was changed only before it was saved, which does no harm. Is its version compared "
    "with the one that was noted for it?"
)
LARGE_VERSION = (
    "Here the version is a large number, and a small one passes. Equal integers need not be the "
    "same object: are they compared by value, or with `is`?"
)
CHANGED_AGAIN = (
    "This tensor was changed once before it was saved, and twice since. Any difference from the "
    "noted version counts, whatever the two numbers are."
)
ONE_OF_TWO = (
    "Here only one of two tensors has changed. Each has to be compared with its own noted version, "
    "and one change is enough to raise."
)
DIFFERENT_VERSIONS = (
    "Here the two tensors were saved at different versions. Each has to be compared with its own "
    "entry of `versions`, the one at the same position."
)
SAME_NUMBERS = (
    "Here one tensor has changed, and its old and new versions are also those of the other two. "
    "Are the versions compared as a set, or looked up by value? Only the position pairs a tensor "
    "with its version."
)
AFTER_NONE = (
    "Here `saved` holds a None, which has its own entry in `versions`. It has to be skipped, with "
    "the tensors after it still checked, each against the entry at its own position."
)
BEFORE_NONE = (
    "Here a None follows the tensor that has changed. Whatever comes after it, one change is "
    "enough to raise."
)
NO_GRADIENT = (
    "This tensor requires no gradient, but backward still reads it: in w * data, the gradient for "
    "w is computed from data. Every saved tensor has to be checked."
)
ANY_KIND = (
    "Only the kind of tensor is new here. Backward reads whatever was saved, so the versions alone "
    "decide whether to raise. Does your decision also depend on a tensor's history, dtype or "
    "values?"
)
ANY_SHAPE = (
    "Here the changed tensor has no axes or no elements, and it has to raise like any other. Does "
    "your decision depend on its shape or size? Mind that the shape () and a size of 0 are false "
    "in an `if` or in any()."
)
NOT_RECORDING = (
    "Here recording is off, as it is in an ordinary backward pass. The guard has to work whether "
    "it is on or off."
)
NOTHING_SAVED = (
    "Here there is no tensor to check, so nothing can have changed. Does your code rely on there "
    "being one?"
)
UNNAMED = (
    "The message has to contain the value of `operation`, which here was Cosh. If the message is "
    "not your own, a tensor was probably used as a condition, or compared by ==, `in` or .index."
)

# 05.sum and 05.mean_over
REDUCED_FORWARD = (
    "Forward is wrong already. All three elements go into one number, and without keepdim their "
    "axis is dropped. Check which axis you reduce, and, for a mean, which count you divide by."
)
REDUCED_BACKWARD = (
    "Forward is right. Every element has one wire, with the same slope: 1 for a sum, and one over "
    "the count for a mean. Does each get that times the incoming gradient, whatever its own value?"
)
ONE_OF_TWO_AXES = (
    "This is the first case in which an axis is left over. Only the axes in `axes` are reduced, "
    "each result comes from its own elements alone, and axis 0 is an axis like any other."
)
KEEPDIM = (
    "This is the first case with keepdim. The reduced axis stays with size 1, in the result and so "
    "in the incoming gradient too."
)
SECOND_AXIS = (
    "Here axis 1 is reduced, and axis 0 passes. Which axis, and so which size, do your steps take "
    "from `axes`?"
)
LAST_AXIS = (
    "Here the last axis is reduced and dropped. Each row has one result, whose gradient goes to "
    "that row alone. Is the axis dropped, and put back, at its own position? Broadcasting adds "
    "axes only in front, so it cannot put this one back."
)
SQUARE = (
    "Here both axes have the same size, so only `axes` says which one is reduced. Is an axis ever "
    "found by its size?"
)
TWO_AXES = (
    "This is the first case with two axes to reduce. Both count, and dropping or inserting one "
    "axis renumbers those behind it."
)
MIDDLE_AXIS = (
    "Here x has three axes, and the middle one is reduced. Both of the others stay, on either side "
    "of it."
)
AXES_APART = (
    "Here an axis that stays lies between two that are reduced. Only those two count, and dropping "
    "or inserting one axis renumbers those behind it."
)
LAST_TWO_AXES = (
    "Here the last two of three axes are reduced. Each result comes from one whole matrix, and its "
    "gradient goes to that matrix alone. Broadcasting adds axes only in front, and dropping or "
    "inserting one axis renumbers those behind it."
)
TWO_KEPT = (
    "Here two axes are reduced with keepdim. Each stays in its place with size 1, in the result "
    "and in the incoming gradient."
)
UNSORTED = (
    "Here the axes are given out of order, which must make no difference to the result or the "
    "gradient. Does anything take `axes` to be sorted, or arrange sizes in its order? Mind that "
    "dropping or inserting one axis renumbers those behind it."
)
EQUAL_SIZES = (
    "Here all three axes have the same size. Each reduced axis counts, and only its number "
    "identifies it."
)
THREE_UNSORTED = (
    "Here there are three axes to reduce, in neither rising nor falling order. All three count, "
    "and the order in which they are given must make no difference."
)
SIZE_ONE = (
    "Here an axis of x has size 1. Whether it is dropped depends on `axes` and keepdim alone, and "
    "never on its size, as it would with a bare squeeze()."
)
NO_AXES = (
    "Here x has no axes, and `axes` is empty. The result is that one element, with no axes. What "
    "do your loops, products and indices make of an empty tuple? And does a call such as "
    "ascontiguousarray add an axis?"
)
NO_ELEMENTS = (
    "Here x has no elements, and the shapes still follow the usual rule. No size can be found from "
    "a count of 0, whether by a division or by a -1 in a reshape."
)
EMPTY_AXIS = (
    "Here the summed axis has size 0. A sum of no terms is 0, so that axis grows to size 1. Does "
    "backward restore it with size 1, or leave it at 0? Does a division, or a -1 in a reshape, "
    "meet that 0?"
)
NOT_FINITE = (
    "Here x holds an infinity and a NaN. Each carries over into its own result, and the gradient "
    "does not depend on the values of x. Are they skipped or replaced? Or is x multiplied by 0 to "
    "get its shape?"
)
ALL_DIGITS = (
    "This case compares all the digits of float64, and looser ones pass. Is a small epsilon added "
    "to the count, or is something rounded? The count is never 0, so it needs no guard."
)

# 05.amax
AMAX_FORWARD = (
    "Forward is wrong already. It returns the largest value, and not its position, and the reduced "
    "axis stays with size 1."
)
AMAX_BACKWARD = (
    "Forward is right, and there is no tie. Only a nudge to the largest element moves the maximum, "
    "with slope 1. Does that one get the whole incoming gradient, and the others 0?"
)
TWO_AXES_AT_ONCE = (
    "This is the first maximum over two axes, and there is no tie. It is one maximum over both "
    "together, and both stay with size 1. Is each axis used, in forward and in backward?"
)
MAXIMUM_OF_EACH = (
    "Here there are several maxima, one for each row or column. The reduced axis stays with size "
    "1, and each maximum sends its own gradient to its own elements alone."
)
ALL_NEGATIVE = (
    "Here every element is negative. The one nearest to 0 is the maximum, and gets the incoming "
    "gradient unchanged. Does forward or backward assume that the maximum is at least 0, or go by "
    "signs or absolute values?"
)
TIE = (
    "This is the first tie. The tied elements are treated alike, and their gradients add up to the "
    "incoming one."
)
TIES_OF_EACH = (
    "Here one row has a tie of three, and the other has none. Each maximum is shared among its own "
    "tied elements, however many they are, and a third has to keep all the digits of float64."
)
TIE_IN_A_COLUMN = (
    "Here the tie is in a column, and in a row it passes. The tied elements are counted along the "
    "same axes as the maximum."
)
SEVERAL_AXES = (
    "Here a tie spans two axes, and without a tie they pass. The tied elements are found and "
    "counted over both together, and not one axis after the other."
)
SHARED_VALUE = (
    "Here one row's maximum also occurs in the other row, where it is not the largest. An element "
    "is compared with the maximum of its own row alone."
)
MAXIMUM_OF_ONE = (
    "Here each maximum is over a single element, which gets the whole gradient. The result has the "
    "shape of x."
)
ZERO_MAXIMUM = (
    "Here the maximum is exactly 0. It is a value like any other, so the tied elements cannot be "
    "found or counted by being nonzero, nor by a division."
)
ZERO_INCOMING = (
    "Here the incoming gradient is 0, so x has to get a gradient of zeros. Are the tied elements "
    "found or counted from the gradient, and not from x? Or does a gradient of 0 take a shortcut?"
)
NEAR_TIE = (
    "Here the two largest elements differ by less than the digits shown. That is no tie: only "
    "elements exactly equal to the maximum share it. Is there a tolerance, a rounding or a "
    "conversion to float32 in the comparison?"
)
TINY = (
    "Here all the elements are tiny, and clearly different. Only one equals the maximum. Is there "
    "a tolerance, an epsilon or a rounding in the comparison?"
)
INFINITE = (
    "Here some elements are infinite, and they count like any others. Comparing them is safe, but "
    "arithmetic is not: ∞ − ∞ and 0 · ∞ are NaN, and no finite number is below −∞."
)
LARGE_TIE = (
    "This tie is much larger than those that pass. Is the count kept in a type that is too small, "
    "such as an 8-bit integer, or is it capped?"
)

# 05.scatter
SCATTER_FORWARD = (
    "Forward is wrong already. Each element of x goes to the position that the index names for it, "
    "and the rest of y is 0. Does yours read from those positions, or start from something other "
    "than zeros?"
)
SCATTER_BACKWARD = (
    "Forward is right. Each element of x has one wire, of slope 1, to the position that the index "
    "names for it. Follow each wire back: which element of the incoming gradient is at its other "
    "end? Does your result keep the order of the index?"
)
UNUSED_END = (
    "Here the last positions of y receive nothing. The result's shape is the one that is given, "
    "and does not follow from the index."
)
REPEATED = (
    "This is the first index that repeats. Both values are added into that position, and in "
    "backward each gets that position's whole gradient."
)
REPEATED_APART = (
    "Here an index occurs three times, and not side by side. Every occurrence adds its own value, "
    "and gets its own gradient, in the order of the index."
)
NEGATIVE = (
    "Here an index is negative, and counts from the end. So two different numbers name one "
    "position, and their values add up."
)
SAME_SHAPE = (
    "Here x has the shape of y, and no index repeats. The elements still move, in forward and in "
    "backward."
)
SLICE = (
    "Here the index is a slice, and no array. The array module takes it just as it comes, so it "
    "needs no conversion and no loop."
)
WHOLE_ROWS = (
    "Here y has two axes, and the index names only the first. Each entry of the index then stands "
    "for a whole row."
)
SEVERAL_PARTS = (
    "Here the index has a part for each of two axes. The whole tuple is one index: its parts work "
    "together, and not one after the other."
)
REPEATED_IN_PARTS = (
    "Here an index of several parts names a position twice, and without a repeat it passes. Both "
    "values have to be added. Does a shortcut assign, or use `+=`, because one part is a slice, "
    "is a mask, or has no repeat?"
)
MASK = (
    "Here the index is a boolean mask. It selects the positions where it is True, and its entries "
    "are not the integers 1 and 0."
)
INTEGERS = (
    "Here the index is plain integers, so x has no axes. The array module takes such an index just "
    "as it comes. Does a conversion of the index, or of x, add an axis?"
)
INDEX_MATRIX = (
    "Here the index array has two axes, and x and its gradient have them too. Each entry names one "
    "position of y, and entries in different rows may name the same. Is only one of the arrays "
    "flattened, or are the index's rows treated separately?"
)
TRANSPOSED_VALUES = (
    "Here x is not contiguous, and a contiguous one passes. Its elements pair with the index by "
    "their positions. Does a flattening go by their order in memory?"
)
BROADCAST_PARTS = (
    "Here the index holds two arrays of different shapes, which broadcast against each other. Are "
    "they flattened, or paired with zip? The array module takes the index just as it comes."
)
MASK_AND_REPEAT = (
    "Here a mask meets an array that repeats, and each alone passes. A mask never repeats, but "
    "the whole index can. Does a mask send it down a shortcut that assigns, or uses `+=`?"
)
PLACEHOLDERS = (
    "Here the index holds `...` or None, so its parts are not one for each axis. The array module "
    "takes it just as it comes, and any repeats still add up. Is such a part converted or dropped, "
    "or does it lead to a shortcut that assigns, or uses `+=`?"
)
EMPTY_INDEX = (
    "Here the index selects nothing. The result is all zeros, in the given shape, and the gradient "
    "is empty."
)
EMPTY_DTYPE = (
    "The result has no graph, as happens when it holds integers. With an empty index it still has "
    "the dtype of x. Do you leave the dtype to a function such as bincount?"
)

# 05.matmul
PRODUCT_FORWARD = (
    "With one element in each matrix, the result is just the product of two numbers, and it keeps "
    "both axes."
)
PRODUCT_BACKWARD = (
    "Forward is right, and with one element no transpose matters. Each input's gradient is the "
    "incoming one times the other input. Are both gradients computed when both are needed, from "
    "the right factors, and returned in the order of the arguments?"
)
MATRICES = (
    "This is the first case in which the order of the factors and the transposes matter. With "
    "square matrices every arrangement has the right shape, so try yours on the shapes (2, 3) and "
    "(3, 4)."
)
NOT_SQUARE = (
    "Here the matrices are not square, and square ones pass. Each gradient has the shape of its "
    "own input, with any axis of size 1 still in place."
)
STACKS = (
    "This is the first stack of matrices. Only the last two axes take part in a product or a "
    "transpose, and the axis in front stays where it is."
)
UNEQUAL_STACKS = (
    "Here the stack's length differs from the matrices' sizes. Only the last two axes take part in "
    "a product or a transpose."
)
ONE_STACK = (
    "Here a single matrix meets a stack, so the two inputs have different numbers of axes. Each "
    "one's matrix axes are its own last two. The shared matrix gets the sum of its gradients, "
    "which the engine works out for you."
)
BROADCAST_STACKS = (
    "Here the axes in front broadcast: one is stretched, or there are several. The matrix axes are "
    "still the last two, and the engine sums each gradient to its input's shape, so backward need "
    "not."
)
FEWER_AXES = (
    "Here one input has fewer axes, yet it is a stack too. The batch axes line up from the right, "
    "and each of its matrices gets its own gradient. Does a shortcut take it for a single matrix, "
    "and fold or sum the other's whole stack? Are the wrong axes paired?"
)
EMPTY_PRODUCT = "Here a size is 0. The shapes follow the usual rule, and a sum of no terms is 0."
EMPTY_STACK = (
    "Here a stack meets a size of 0. The result is zeros, with its batch axis, and each gradient "
    "has its input's shape. Does a shortcut for empty inputs assume matrices? If you fold the "
    "stack, a -1 in a reshape cannot be worked out from a count of 0."
)
ONE_SIDED = (
    "Here only one input needs a gradient. Backward returns that one in its own position, and None "
    "for the other, without computing it. Mind that each gradient is computed from the other "
    "input, which has to be saved."
)
ONE_TENSOR = (
    "Here a and b are the same tensor. It still has two uses, whose gradients differ, and the "
    "engine adds them up. Does backward treat this as a square, or look an input up by its "
    "identity?"
)
ZERO_PRODUCT = (
    "Here the incoming gradient is all zeros. An input that needs a gradient still gets one, of "
    "zeros. None is only for an input that needs none."
)
