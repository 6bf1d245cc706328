"""What to say about each fault of stages 1 to 3.

A student's engine shares no code with ours, so a fault is known by the directed case that it is
the first to fail. The known mistakes carry the same words.
"""

RAISED = (
    "This program keeps to the interface, and it raised an error. Paste it into a cell, with "
    "Tensor as your class, to see the whole traceback."
)
FORWARD = (
    "The value of y is not what NumPy gives on the arrays. Is the forward computation wrong, or "
    "does a rule or the backward pass write into a .data afterwards?"
)
CHANGED_DATA = (
    "A leaf's .data has changed. Does an operation work in place on its input, or has that very "
    "array become a gradient that is later added to in place?"
)
SHRUNK = (
    "The simpler cases pass. This is a random program, shrunk as far as it still fails, so look at "
    "how these operations, shapes and values combine."
)

FLOAT64 = "A tensor keeps its values in .data, as a NumPy array of float64, with no digit lost."
SUM_OF_TWO = (
    "Each input of a sum should end up with an array of ones in .grad. If one input got both "
    "contributions, look for a late-binding closure: a function made in a loop sees the loop's "
    "variable as it is when the function runs. If neither got any, follow the seed from y, and "
    "make sure that no earlier run has left recording switched off."
)
PRODUCT = "In a product, how fast does the result move with one input? That depends on the other."
CHAIN = (
    "One operation works, and several in a row do not. The gradient has to travel through every "
    "result. Does each rule multiply by the incoming gradient, and does the pass go from the "
    "output all the way to the leaves?"
)
NUMBER_ON_RIGHT = (
    "A Python number has no .data and needs no gradient, but it is still a factor in the other "
    "input's. Deal with it before the operation looks for a tensor."
)
NUMBER_ON_LEFT = (
    "In 2 * a, Python asks the number first, which declines. Then it looks for a reflected method "
    "on a, such as __rmul__. Do + and * each have one, which gives the same value and gradient as "
    "with the number on the right?"
)
NO_AXES = (
    "A tensor of shape () is the usual loss, and has to keep that shape. NumPy's arithmetic turns "
    "such an array into a scalar, which cannot be indexed into or changed in place, and which is "
    "no np.ndarray."
)
MORE_AXES = (
    "Vectors work, and these tensors have two axes. Do the seed and each gradient take the whole "
    "shape, and not only a length or a size? Is each product elementwise?"
)
EXACT_NUMBER = (
    "Numbers such as 1.5 work. Of these, one is negative, and neither is exact in float32. Does a "
    "number keep its sign and all its digits on its way into an operation?"
)
ZERO_FACTOR = (
    "Here a factor holds an exact 0, and its own gradient does not. Does a rule divide by an "
    "input? Does a rule or the pass take a 0 to mean that there is nothing to do?"
)
CANCELLING = (
    "Here a factor, and so an incoming gradient, has a negative element and adds up to 0. Does a "
    "rule lose a sign, or does the pass judge a gradient by its sum?"
)
NEUTRAL = (
    "Multiplying by ones or adding zeros changes no value, but those tensors still get gradients. "
    "Is there a shortcut that leaves such an operation out of the graph?"
)
ZERO_SIDE = (
    "One side of this diamond brings a gradient of 0. If the pass or a product with the number 0 "
    "skips that side, does the tensor where the sides meet still get its turn?"
)
EQUAL = (
    "These two leaves have equal values, and are still two tensors. Does your pass tell tensors "
    "apart by their values, where it should go by their identity?"
)
GRADIENT_SIZE = (
    "The gradient between these two operations is tiny or huge, and ordinary sizes pass. Is a "
    "gradient clipped, rounded, or skipped for being nearly 0?"
)
OVERWRITTEN = (
    "A tensor that is used twice gets two contributions to its gradient, and they do not add up "
    "here. Is there an = where they should be added? Or did a set or a dict merge the two edges?"
)
TWO_EDGES = (
    "Here one operation uses a result twice, so two edges lead to it. It has to pass on their sum, "
    "once. Are the edges counted in the same way when the graph is walked and when gradients "
    "arrive?"
)
ORDER = (
    "A result is used twice here. It has to pass its gradient on once, and only when both "
    "contributions have arrived and been added: the pass needs a topological order."
)
LONG_SIDE = (
    "A short diamond works, and here one side is much longer. A tensor has to wait for all of its "
    "consumers: its shortest distance from y, as in a breadth-first search, does not give that "
    "order."
)
SHARED_ARRAY = (
    "Here one input of a sum gets a further contribution from elsewhere. It has to keep both, and "
    "the other input only its own. Addition hands the same array to both inputs: does one of them "
    "add to it in place? Or is a contribution lost?"
)
UNRELATED = (
    "A result that y does not depend on gets no gradient, and must send none. If you keep a tape, "
    "it holds such entries too."
)
ACCUMULATE = (
    "After a second pass, a leaf should hold the sum of the two gradients. If it holds only one, "
    "its .grad was replaced, or skipped as already visited. If it holds more, part of the first "
    "pass was sent again."
)
ACCUMULATE_NO_AXES = (
    "A second pass adds up for a vector, and not for the shape (). That gradient may be a NumPy "
    "scalar, which cannot be indexed into or changed in place, and which is no np.ndarray."
)
SEED_OF_A_LEAF = (
    "A pass may start from a leaf. Its seed is then added to that leaf's .grad, like any gradient."
)
STALE = (
    "After .grad is set to None, the next pass has to leave just its own gradient there. Has a "
    "stale gradient, a visited mark or an old part of a tape outlived the first pass? Is a leaf "
    "skipped because its .grad is None?"
)
NEVER_FREED = (
    "The gradients are right, but something still holds the finished graph, so a training loop "
    "would fill the memory. Is there a tape or a table that is never cleared, or a list of all "
    "tensors? Does a leaf keep its consumers?"
)
UNUSED_NEVER_FREED = (
    "The graph behind the output is freed. Here h does not lead to the output, and once the caller "
    "drops it, it has to be freed too. What still holds it? Does a tape or a table lose only the "
    "entries that the pass used, or does a leaf keep its consumers?"
)
RECURSION = (
    "Python allows about a thousand calls inside one another, and this graph is deeper. Keep the "
    "unfinished work in a list of your own."
)
EVERY_PATH = (
    "Here diamonds follow one another, and each doubles the number of paths. Each result has to be "
    "visited once, after all its consumers. Does the pass, or the sorting or counting before it, "
    "walk the paths one by one, or take a tensor too early?"
)

SUM_VALUE = (
    "Before any gradient, sum has to give NumPy's values and shape, since undoing broadcasting may "
    "rely on it. With no axis it sums everything. Otherwise it sums that axis alone, even axis 0 "
    "or -1. A summed axis goes, unless keepdims=True keeps it with size 1."
)
SUM_VALUE_SIZE_ONE = (
    "Here the input of sum has an axis of size 1. The summed axis has to go and every other has to "
    "stay, whatever their sizes. Does a squeeze remove more than the summed axis, or is a sum over "
    "one element skipped?"
)
ADDED_AXIS = (
    "Broadcasting used this leaf several times, by adding an axis in front. Its gradient has to "
    "have the leaf's own shape: where forward copies, backward sums."
)
EITHER_SIDE = (
    "Broadcasting is undone for the right input of +, and not here. Either input of either "
    "operation can be the smaller one. In a product, multiply at the full shape first, and sum "
    "afterwards."
)
EQUAL_AXES = (
    "Here the added axis has the same size as the leaf's own, so sizes cannot tell which to sum. "
    "Broadcasting lines shapes up from the right. Is the left input of * summed at all?"
)
ADDED_ONE = (
    "Here the added axis has size 1, so the gradient has the right number of elements and the "
    "wrong shape. Do you compare sizes where you should compare shapes, or sum only axes longer "
    "than 1?"
)
TWO_ADDED = (
    "One added axis works, and here there are two, which may be all the axes. Is each summed away? "
    "Once one has gone, the others have new numbers."
)
STRETCHED_AXIS = (
    "Broadcasting can also stretch an axis of size 1. The gradient is summed over that axis too, "
    "and the axis stays."
)
TWO_STRETCHED = (
    "One stretched axis works, and here a tensor of one element has two. Is each of them summed, "
    "and does each stay, with size 1?"
)
MIDDLE_STRETCHED = (
    "Matrices work, and here the middle one of three axes is stretched. Do you look at every axis "
    "of the input, and keep each summed one in its place?"
)
ADDED_AND_STRETCHED = (
    "Added axes and stretched axes each work alone. This leaf has both, so its gradient needs both "
    "sums. Do both run, or does one branch rule out the other? Are the right axes summed? The "
    "leaf's axes have other numbers than the gradient's until the added ones are gone."
)
BROADCAST_RESULT = (
    "Broadcasting is undone for leaves, but here it was a result that was stretched. Its gradient "
    "needs its own shape before its rule runs."
)
TWO_SHAPES = (
    "One leaf is broadcast to two different shapes here, each with an axis of size 1. Both "
    "contributions have to reach the leaf's shape. Is each summed down before the two are added? "
    "Does summing down work when the gradient itself has an axis of size 1?"
)
SUM_ALL = (
    "With no axis, the sum has the shape (). Every element went into it, so every element gets the "
    "sum's incoming gradient, in an array of the input's shape."
)
SUM_AXIS = (
    "A sum over an axis, even axis 0, drops it, and the gradient has to be spread along that same "
    "axis. Broadcasting lines shapes up from the right, so it cannot tell which is missing unless "
    "you put it back."
)
SUM_NEGATIVE = (
    "axis=1 works, and axis=-1 names the same axis here. Is a negative axis compared with positive "
    "ones, or used as a place to insert at, without being converted first?"
)
SUM_KEPT = (
    "With keepdims=True, every summed axis stays with size 1, even if axis is None. Does forward "
    "keep it, and does the rule then refrain from putting it back a second time?"
)
SUM_NEGATIVE_KEPT = (
    "A negative axis works, and so does keepdims=True. Together, they have to act just as axis=1 "
    "with keepdims=True does here. Is the axis converted in only one branch, or put back although "
    "it never went?"
)
SUM_UNEQUAL = (
    "A square matrix works, and here the two axes differ in size. Is the gradient repeated as "
    "often as the summed axis is long, and along that axis?"
)
SUM_SIZE_ONE = (
    "Here an axis of the input has size 1. Only the summed axis may go, and the gradient has to "
    "get the input's whole shape. Does a squeeze remove other axes, or does the rule guess the "
    "summed one from the sizes?"
)
SUM_TO_NO_AXES = (
    "Here the input has one axis or none, and the sum has the shape (). Its gradient still has to "
    "get the input's shape. Does your rule assume a matrix?"
)
SUM_MIDDLE = (
    "Sums of a matrix work, and here there are three axes. Is the summed axis put back in the same "
    "place, whether it is counted from the front or from the end?"
)
BROADCAST_VIEW = (
    "One pass through sum works, and a second pass has to add to the .grad that it left. Is that "
    "a whole array of the leaf's own? A broadcast array is a read-only view whose elements share "
    "memory."
)
MATMUL = (
    "Each input's gradient is a product of the incoming gradient and the other input. Which one "
    "is transposed, and which stands on the left? The shapes allow only one way."
)
MATMUL_UNEQUAL = (
    "Square matrices work, and these are not square. Does each gradient have its own input's "
    "shape, and is each transpose a true one? A reshape keeps the elements in their order."
)
MATMUL_SIZE_ONE = (
    "Here a matrix has one row or one column. It still has two axes, and so does its gradient. Is "
    "an axis squeezed away, or treated as if it had been broadcast?"
)

MINUS = (
    "What is negated or subtracted gets the incoming gradient with its sign flipped. What it is "
    "subtracted from gets that gradient as it is."
)
NUMBER_OPERAND = (
    "Here the right operand is a Python int, which has to give the same value and slope as a "
    "tensor would. It has no .data and no methods of yours, and NumPy's reciprocal of an integer "
    "is an integer. Is it converted first, or is its own branch wrong?"
)
REFLECTED = (
    "In 2 - a and 2 / a, Python calls a's reflected method, with a as self. Unlike + and *, these "
    "two care which operand came first. Are both the value and the slope those of a as the second "
    "operand?"
)
QUOTIENT = (
    "The numerator and the denominator have different slopes, and each is multiplied by the "
    "incoming gradient. To check them, write a / b as a · b⁻¹."
)
SLOPE = "Check this function's slope, and that the rule multiplies it by the incoming gradient."
RELU = "relu lets the incoming gradient through where its input was positive, and nowhere else."
RELU_MIXED = (
    "Here one tensor has elements of both signs. Does relu decide for each element alone, in its "
    "value and in its rule?"
)
RELU_SIGN = (
    "Here the incoming gradient is negative, and relu's input is positive. Only the sign of the "
    "input decides what passes. Does your rule look at the gradient's sign, or apply relu to it?"
)
NEGATIVE = (
    "Positive denominators work, and this one is negative. Does the quotient or its rule go "
    "through a logarithm, a root, an absolute value or a lower limit?"
)
ZERO_NUMERATOR = (
    "Here a numerator is exactly 0. Its gradient is not, since its slope depends on the "
    "denominator alone. Does a rule divide by the numerator or by the result, or treat a 0 "
    "specially?"
)
NEW_BROADCAST = (
    "Broadcasting is undone for + and *, and not here. Both inputs of - and / need it too, after "
    "the rule has done its arithmetic at the full shape."
)
RULE_IN_PLACE = (
    "This operation works alone. Here it runs twice, and a sum hands both rules the same gradient. "
    "Does a rule write into that array, or into the result that forward saved, as *= or assigning "
    "through a mask would? Does the second call overwrite what the first saved?"
)
TINY = (
    "Here the operation's input is about 10⁻¹², and ordinary sizes pass. Is there an epsilon, "
    "a clamp or a test for 'nearly 0' in its forward or its rule? NumPy has none."
)
LARGE = (
    "Here exp gets about 200, and float64 can hold both its value and its gradient. Is the input, "
    "the result or the gradient clamped, shifted, or passed through float32?"
)
VERY_NEGATIVE = (
    "Here exp gets about -200, and its result is tiny but not 0. Is its input or its result "
    "clamped from below, or is the result found by adding 1 to something?"
)
PICKING = (
    "Each picked element's gradient goes back to where it came from, in an array of the input's "
    "shape. All others get 0."
)
ONE_ELEMENT = (
    "A tuple of integers picks one element, so the result has the shape () and NumPy gives a "
    "scalar. Is the tuple used as it is, and not turned into a list, which would pick rows?"
)
FROM_THE_END = (
    "A negative index counts from the end, in the rule as in forward. Is it turned into a slice or "
    "a flat position, or compared with positions counted from 0, where it no longer means that?"
)
SLICE_STEP = (
    "Plain slices work, and this one has a step. Each gradient has to go back to the element that "
    "was picked, even in reverse order. Does the rule use the very same slice, and not its start "
    "and stop alone, a mask, or a shortcut for equal shapes?"
)
LIST_INDEX = (
    "Integers and slices work, and this index has a list. A list picks along one axis, in its own "
    "order, and two lists pick pairs. Does each gradient go back to its element? A mask loses the "
    "order, and indexing with a list makes a copy, so writing into that changes nothing."
)
REPEATED_INDEX = (
    "An element that is picked twice gets two gradients. With a repeated index, both = and += on "
    "an array keep only the last."
)
REPEATED_FROM_THE_END = (
    "Here a list has a negative number: 1 and -1 name the same row, which has to get both "
    "gradients. Does your rule look for repeats among the numbers as they are written, or count or "
    "match them as if none were negative?"
)
REPEATED_IN_ANY_FORM = (
    "Repeats in a plain list add up. Here they stand in an array, or inside a tuple, and have to "
    "add up just the same. Wherever you test or convert the index, as to choose between assigning "
    "and adding, are lists and arrays both handled, in every part of a tuple?"
)
INDEX_MATRIX = (
    "Here the array of indices has two axes, so the result has more axes than the input. Does the "
    "rule flatten the index, or loop over it, as if it had one?"
)
TWO_SLICES = (
    "One slice works. Here a vector is sliced twice, and the element that the slices share needs "
    "both gradients. Does each rule keep its own index and start from fresh zeros, and are the two "
    "contributions added?"
)
NO_GRAD = (
    "What is computed inside the block is a constant, so no gradient goes through it. Do "
    "operations read the very switch that no_grad sets? Does recording resume after the block, "
    "with the inputs as they were?"
)
NO_GRAD_FOR_ALL = (
    "a * a obeys no_grad, and this operation does not. Does it record itself without looking at "
    "the switch? Or does a shortcut return the input itself, which is no constant?"
)
BEFORE_NO_GRAD = (
    "What was recorded before the block has to outlive it, even if the block uses it. Does no_grad "
    "clear a tape, or cut an input off from its own history?"
)
NESTED_NO_GRAD = (
    "When the inner block ends, the outer one is still open. Leaving a block restores what was "
    "there before, which is not always 'on'. Does each block remember that in a place of its own?"
)
NO_GRAD_AFTER_ERROR = (
    "The block ended with an exception, which has to get out, and recording has to be restored "
    "all the same. It may still be off in your kernel: run your engine's cells again."
)
NESTED_AFTER_ERROR = (
    "An exception ended the inner block, and the outer one is still open. Does an error restore "
    "the setting from before that block, or always switch recording on?"
)
NO_GRAD_INTERRUPTED = (
    "A KeyError restores recording, and stopping a cell does not: KeyboardInterrupt is not a "
    "subclass of Exception. Does the setting come back however the block ends? Run your engine's "
    "cells again."
)
