"""Wrong answers to chapter 13 that learners write, each with its hint."""

from coursekit.model import Mistake, edits_of

_THREAD_INDEX = "(long long)blockIdx.x * blockDim.x + threadIdx.x"
_IGNORED_AS_INDEX = r"weight\[(-100|-1|255)\], and"


def _own_index(arrays: str) -> str:
    """A pattern for a thread that goes out of range at the index that is its own number."""
    return rf"out of range: thread (\d+) of block 0 \w+ ({arrays})\[\1\]"


def _without_bounds_check(condition: str, error: str) -> Mistake:
    return Mistake(
        "has no bounds check",
        {condition: "true"},
        hint="A thread with no element of its own reads or writes past the end. Threads come in "
        "whole blocks, so some are spare. Does your bounds check come before every access, and "
        "does it stop the first spare thread too?",
        error=error,
    )


def _without_blocks() -> Mistake:
    return Mistake(
        "forgets the block",
        {_THREAD_INDEX: "threadIdx.x"},
        hint="Two blocks work on the same element. threadIdx.x starts again from 0 in each block, "
        "so a thread has to skip the elements of all blocks before its own. How many are those?",
        error="blocks run in no fixed order",
    )


SOFTPLUS = edits_of(
    '''
    def softplus_body():
        return """
        long long i = (long long)blockIdx.x * blockDim.x + threadIdx.x;
        if (i < n) {
            y[i] = fmax(x[i], T(0)) + log1p(exp(-fabs(x[i])));
        }
        """
    ''',
    _without_bounds_check("i < n", _own_index("x|y")),
    _without_blocks(),
    Mistake(
        "lets one thread loop",
        {"if (i < n) {": "if (i == 0) for (; i < n; i++) {"},
        hint="The numbers are right, but one thread computes them all, which is slower than the "
        "CPU. The grid is the loop: give each thread one element.",
    ),
    Mistake(
        "lets every thread loop",
        {"if (i < n) {": "for (i = 0; i < n; i++) {"},
        hint="Several threads write the same element. Every thread runs this same code, so a loop "
        "over all elements, or an index that ignores threadIdx.x, makes them collide. The grid is "
        "the loop: give each thread its own element.",
        error=r"race on y.*no barrier",
    ),
    Mistake(
        "overflows",
        {"fmax(x[i], T(0)) + log1p(exp(-fabs(x[i])))": "log1p(exp(x[i]))"},
        hint="exp overflows for a large x: e¹⁰⁰⁰ is ∞. Find a form in which it never gets a "
        "positive number.",
    ),
    Mistake(
        "computes in float",
        {"exp(-": "expf(-"},
        hint="The result has only a float's seven digits, and T is double here. Leave out "
        "`float`, and the f at the end of a function's name.",
    ),
    Mistake(
        "keeps x in a float",
        {"fabs(x[i])": "fabs(T(float(x[i])))", "fmax(x[i],": "fmax(T(float(x[i])),"},
        hint="A variable of type float has rounded a double to seven digits. Declare it as T.",
    ),
    Mistake(
        "adds x for both signs",
        {"fmax(x[i], T(0))": "x[i]"},
        hint="For a negative x, the result is too small by |x|. The factor eˣ is taken out of the "
        "logarithm only where x is positive.",
    ),
    Mistake(
        "adds |x| for both signs",
        {"fmax(x[i], T(0))": "fabs(x[i])"},
        hint="For a negative x, that is the softplus of |x|. The term outside the logarithm "
        "belongs only to a positive x.",
    ),
)

LAUNCH = edits_of(
    """
    from minitorch.kernels.cuda import SOFTPLUS, THREADS

    def launch_softplus(xp, x):
        y = xp.empty(x.shape, x.dtype)
        blocks = (x.size + THREADS - 1) // THREADS
        SOFTPLUS(blocks, THREADS, xp.ascontiguousarray(x), y, x.size)
        return y
    """,
    Mistake(
        "rounds the blocks down",
        {"(x.size + THREADS - 1)": "x.size"},
        hint="The elements after the last full block are never written. Round the number of "
        "blocks up.",
    ),
    Mistake(
        "counts rows",
        {"(x.size + THREADS - 1)": "(len(x) + THREADS - 1)", "y, x.size": "y, len(x)"},
        hint="Only the first axis is counted, as len(x) does. The kernel sees one long row, of "
        "all the elements.",
    ),
    Mistake(
        "passes a view as it is",
        {"xp.ascontiguousarray(x)": "x"},
        hint="The kernel would read the elements that lie next to each other in memory, and those "
        "are not this view's. Give it a contiguous copy.",
        error="x must be contiguous",
    ),
    Mistake(
        "makes the output like a view",
        {"xp.empty(x.shape, x.dtype)": "xp.empty_like(x)"},
        hint="The output is not contiguous. empty_like and zeros_like copy the memory order of x "
        "too, and the kernel writes in row-major order.",
        error="y must be contiguous",
    ),
    Mistake(
        "makes the output float64",
        {", x.dtype)": ")"},
        hint="The output does not have the dtype of x. Both arrays are of type T, which may be "
        "float32 or float64. Without a dtype, xp.empty makes float64.",
        error="y must hold",
    ),
    Mistake(
        "counts blocks with a float",
        {"// THREADS": "/ THREADS"},
        hint="Blocks are counted with an int. / gives a float, and so does np.ceil.",
        error="counted in integers",
    ),
    Mistake(
        "swaps blocks and threads",
        {"(blocks, THREADS,": "(THREADS, max(blocks, 1),"},
        hint="The blocks do not have THREADS threads. The number of blocks comes first, and then "
        "the size of each, which is THREADS however many elements there are.",
    ),
    Mistake(
        "overwrites what it takes for a copy",
        {
            "y = xp.empty(x.shape, x.dtype)": "flat = xp.ascontiguousarray(x)\n"
            "    y = xp.empty(x.shape, x.dtype) if flat is x else flat",
            "THREADS, xp.ascontiguousarray(x)": "THREADS, flat",
            "return y": "return y.reshape(x.shape)",
        },
        hint="x is overwritten. What ascontiguousarray returns may share its memory, even when it "
        "is another object: for an x with no axes, it is a view. Always make a new output.",
    ),
)

NLL_FORWARD = edits_of(
    '''
    def nll_forward_body():
        return """
        long long n = (long long)blockIdx.x * blockDim.x + threadIdx.x;
        if (n < samples) {
            long long t = target[n];
            losses[n] = t == ignore_index ? T(0) : -weight[t] * log_probs[n * classes + t];
        }
        """
    ''',
    _without_bounds_check("n < samples", _own_index("target|losses")),
    _without_blocks(),
    Mistake(
        "steps by the number of samples",
        {"n * classes": "n * samples"},
        hint="The flat index steps by the number of samples. To get from one row to the next, you "
        "pass over one row's length. Which is that?",
    ),
    Mistake(
        "reads before it tests the target",
        {"t == ignore_index ? T(0) :": "(t != ignore_index) *"},
        hint="An ignored target is used as an index, and it is no class. Here a thread can simply "
        "branch: compare the target with ignore_index first, and read only if the sample counts.",
        error=_IGNORED_AS_INDEX,
    ),
    Mistake(
        "writes nothing for an ignored sample",
        {"losses[n] = t == ignore_index ? T(0) :": "if (t != ignore_index) losses[n] ="},
        hint="An ignored sample's loss is NaN. losses starts out uninitialized, so its 0 has to "
        "be written. And it has to be a plain 0: that row may hold ∞, which times 0 is NaN.",
    ),
    Mistake(
        "takes the sample's weight",
        {"weight[t]": "weight[n % classes]"},
        hint="The weight is picked by the sample's number. There is a weight for each class. "
        "Which class is this sample's?",
    ),
    Mistake(
        "indexes with a comma",
        {"n * classes + t": "n, t"},
        hint="C has no [n, t]: it compiles, and throws away all before the comma. Work out this "
        "element's flat index.",
    ),
    Mistake(
        "ignores only negative targets",
        {"t == ignore_index": "t < 0"},
        hint="A target that equals ignore_index is not ignored. That index is whatever the caller "
        "says: it may be 255, or a real class.",
    ),
    Mistake(
        "reads in column-major order",
        {"n * classes + t": "t * samples + n"},
        hint="log_probs is read in column-major order. It is row-major: the classes of one sample "
        "lie next to each other.",
    ),
    Mistake(
        "leaves the weight out",
        {"-weight[t] * ": "-"},
        hint="The class weight is missing. Each loss is scaled by the weight of its target's "
        "class.",
    ),
    Mistake(
        "swaps the row and the column",
        {"n * classes + t": "t * classes + n"},
        hint="The flat index into log_probs falls outside it. The sample picks the row, and its "
        "target the column, unless that target is ignored. How many elements come before that "
        "row?",
        error=r"log_probs\[-?\d+\], and",
    ),
    Mistake(
        "keeps the target in an int",
        {"long long t": "int t"},
        hint="A target is cut down to 32 bits, so it no longer equals a large ignore_index. Keep "
        "it in the type that it arrives in.",
    ),
)

NLL_BACKWARD = edits_of(
    '''
    def nll_backward_body():
        return """
        long long i = (long long)blockIdx.x * blockDim.x + threadIdx.x;
        if (i < samples * classes) {
            long long n = i / classes, t = target[n];
            bool is_picked = t != ignore_index && t == i % classes;
            grad[i] = is_picked ? -weight[t] * grad_losses[n] : T(0);
        }
        """
    ''',
    # The first case has 2 samples and 3 classes, so its first spare thread is number 6.
    _without_bounds_check(
        "i < samples * classes",
        _own_index("grad") + r"|thread 6 of block 0 reads (target|grad_losses)\[2\]",
    ),
    _without_blocks(),
    Mistake(
        "stops at the number of samples",
        {"i < samples * classes": "i < samples"},
        hint="Only the first `samples` elements of grad are written. There is a thread for each "
        "element of grad, which has several per sample.",
    ),
    Mistake(
        "writes no zeros",
        {"grad[i] = is_picked ?": "if (is_picked) grad[i] =", " : T(0)": ""},
        hint="The elements that should be 0 are never written. grad starts out uninitialized, so "
        "every element has to be.",
    ),
    Mistake(
        "forgets the ignored index",
        {"t != ignore_index && ": ""},
        hint="An ignored sample gets a gradient. −100 matches no column, but ignore_index may be "
        "a real class, so compare the target with it.",
    ),
    Mistake(
        "leaves the incoming gradient out",
        {" * grad_losses[n]": ""},
        hint="The incoming gradient is missing: that is only the slope of each loss. The chain "
        "rule has a second factor.",
    ),
    Mistake(
        "leaves the weight out",
        {"-weight[t] * ": "-"},
        hint="The class weight is missing. It scales the loss, so it scales the loss's slope too.",
    ),
    Mistake(
        "takes the first incoming gradient for all",
        {"grad_losses[n]": "grad_losses[0]"},
        hint="Every row uses the first incoming gradient. grad_losses has one for each sample.",
    ),
    Mistake(
        "fills grad in column-major order",
        {"n = i / classes": "n = i % samples", "t == i % classes": "t == i / samples"},
        hint="grad is filled in column-major order. It is row-major: the classes of one sample "
        "lie next to each other.",
    ),
    Mistake(
        "reads the weight of an ignored target",
        {"bool is_picked": "T w = weight[t]; bool is_picked", "-weight[t] *": "-w *"},
        hint="An ignored target is used as an index into weight, and it is no class. Compare it "
        "with ignore_index first, and read only if the sample counts.",
        error=_IGNORED_AS_INDEX,
    ),
    Mistake(
        "divides by the number of samples",
        {"i / classes": "i / samples"},
        hint="An array is indexed by the wrong number. A thread's own number counts elements of "
        "grad, whose rows have `classes` elements. target and grad_losses have one entry for each "
        "row, and weight has one for each column.",
        error=r"reads (target|grad_losses|weight)\[\d+\], and",
    ),
    Mistake(
        "finds the row in floats",
        {"n = i / classes": "n = (long long)(i * (1.0 / classes))"},
        hint="The first element of a row is taken for part of the row before. A product with 1.0 "
        "/ classes can fall just short of an integer, and is then truncated. Divide the integers "
        "themselves.",
    ),
)

COUNT_CLASSES = edits_of(
    '''
    def count_classes_body():
        return """
        long long i = (long long)blockIdx.x * blockDim.x + threadIdx.x;
        if (i < n) {
            atomicAdd(&counts[target[i]], 1);
        }
        """
    ''',
    _without_bounds_check("i < n", _own_index("target")),
    Mistake(
        "adds without an atomic",
        {"atomicAdd(&counts[target[i]], 1)": "counts[target[i]] += 1"},
        hint="Two threads use the same count, and one does so with a plain read or write. Both "
        "may read the old value before either writes, and no barrier helps. Every access to "
        "counts has to be atomic, and it is zero already.",
        error="race on counts",
    ),
    Mistake(
        "lets one thread loop",
        {"if (i < n) {": "if (i == 0) for (; i < n; i++) {"},
        hint="The counts are right, but one thread reads many targets, in a loop that grows with "
        "n or with its block. Give each thread one sample, and make its addition safe.",
    ),
    Mistake(
        "assigns what atomicAdd returns",
        {"atomicAdd(&": "counts[target[i]] = atomicAdd(&"},
        hint="The count is still 0, as when the result of atomicAdd is assigned to it. atomicAdd "
        "changes the element itself, and returns the old value, so storing that undoes the "
        "addition.",
    ),
    Mistake(
        "adds the target",
        {"]], 1)": "]], (int)target[i])"},
        hint="The target's value is added to its count. The target says which count to raise, and "
        "each sample raises it by 1.",
    ),
    Mistake(
        "counts by the sample's number",
        {"counts[target[i]]": "counts[i]"},
        hint="counts is indexed by something other than a class. It has an element for each "
        "class, and a sample's target says which.",
        error=r"counts\[-?\d+\], and",
    ),
    Mistake(
        "has more shared bins than threads",
        {
            "if (i < n) {": "__shared__ int bins[32]; int me = threadIdx.x;"
            " if (me < 32) bins[me] = 0; __syncthreads();"
            " if (i < n && target[i] < 32) atomicAdd(&bins[target[i]], 1); __syncthreads();"
            " if (me < 32 && bins[me] > 0) atomicAdd(&counts[me], bins[me]);"
            " if (i < n && target[i] >= 32) {"
        },
        hint="A bin in shared memory is used that no thread has cleared. A block may have fewer "
        "threads than you have bins, and each bin has to be cleared, and added to counts at "
        "the end.",
        error="no thread of its block has written",
    ),
    Mistake(
        "keeps the class in 16 bits",
        {"counts[target[i]]": "counts[(unsigned short)target[i]]"},
        hint="Class 65540 is counted as class 4, so only its lowest 16 bits are left. counts may "
        "have any length: keep a target in the type that it arrives in.",
    ),
)
