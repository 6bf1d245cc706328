"""Wrong answers to 13.prefix_sum that learners write, and other right ones."""

from coursekit.model import Mistake, Variant, edits_of

ALTERNATIVES = [
    Variant(
        "gives each thread a stretch of the row, and scans their totals in two arrays",
        source='''
        def prefix_sum_body():
            return """
            __shared__ T totals[2][256];
            int me = threadIdx.x, now = 0;
            long long each = (columns + 255) / 256, row = blockIdx.x * columns;
            long long first = me * each, end = min(first + each, columns);
            T sum = 0;
            for (long long i = first; i < end; i++) sum += x[row + i];
            totals[0][me] = sum;
            __syncthreads();
            for (int gap = 1; gap < 256; gap *= 2) {
                totals[1 - now][me] = totals[now][me] + (me >= gap ? totals[now][me - gap] : T(0));
                now = 1 - now;
                __syncthreads();
            }
            sum = me > 0 ? totals[now][me - 1] : T(0);
            for (long long i = first; i < end; i++) {
                sum += x[row + i];
                y[row + i] = sum;
            }
            """
        ''',
    ),
    Variant(
        "goes up a tree and down again",
        source='''
        def prefix_sum_body():
            return """
            __shared__ T tree[256];
            int me = threadIdx.x;
            const T* from = x + blockIdx.x * columns;
            T* to = y + blockIdx.x * columns;
            for (long long start = 0; start < columns; start += 256) {
                tree[me] = start + me < columns ? from[start + me] : T(0);
                if (me == 0 && start > 0) tree[0] += to[start - 1];
                for (int gap = 1; gap < 256; gap *= 2) {
                    __syncthreads();
                    if ((me + 1) % (2 * gap) == 0) tree[me] += tree[me - gap];
                }
                for (int gap = 64; gap > 0; gap /= 2) {
                    __syncthreads();
                    if ((me + 1) % (2 * gap) == gap && me > gap) tree[me] += tree[me - gap];
                }
                if (start + me < columns) to[start + me] = tree[me];
                __syncthreads();
            }
            """
        ''',
    ),
]

MISTAKES = edits_of(
    '''
    def prefix_sum_body():
        return """
        __shared__ T slots[256];
        int me = threadIdx.x;
        long long row = blockIdx.x * columns;
        T carry = 0;
        for (long long start = 0; start < columns; start += 256) {
            long long i = start + me;
            slots[me] = i < columns ? x[row + i] : T(0);
            __syncthreads();
            for (int gap = 1; gap < 256; gap *= 2) {
                T before = me >= gap ? slots[me - gap] : T(0);
                __syncthreads(); slots[me] += before;
                __syncthreads();
            }
            if (i < columns) y[row + i] = carry + slots[me];
            carry += slots[255]; __syncthreads();
        }
        """
    ''',
    Mistake(
        "reads and writes the slots in one round",
        {"__syncthreads(); slots[me] += before;": "slots[me] += before;"},
        hint="A thread changes a slot that another may still have to read, or reads one that is "
        "not ready. Unlike in halving, the same slots are both read and written. Every write "
        "needs a barrier between it and other threads' reads, before it and after.",
        error="race on shared memory",
    ),
    Mistake(
        "lets the spare threads leave",
        {"long long i = start + me;": "long long i = start + me; if (i >= columns) return;"},
        hint="Every thread has to come to every barrier, even one with no element, or with nothing "
        "to add in this round. Is a barrier inside an `if` that only some enter? Can a thread "
        "return early, or leave a loop before the others?",
        error="not every thread",
    ),
    Mistake(
        "stops after 256 columns",
        {"start < columns": "start < 256"},
        hint="The columns after the first 256 are never written. In a longer row, each thread has "
        "more than one element.",
    ),
    Mistake(
        "starts every 256 columns from zero",
        {"carry + slots[me]": "slots[me]"},
        hint="The first 256 sums are right, and then they start again. What does the next stretch "
        "of the row need to know about all before it?",
    ),
    Mistake(
        "carries only the last stretch's total",
        {"carry += slots[255]": "carry = slots[255]"},
        hint="The third stretch of 256 columns has lost the sum of the first. It needs the total "
        "of all before it.",
    ),
    Mistake(
        "lets each thread add up all before it",
        source='''
        def prefix_sum_body():
            return """
            for (long long i = threadIdx.x; i < columns; i += 256) {
                T sum = 0;
                for (long long k = 0; k <= i; k++) sum += x[blockIdx.x * columns + k];
                y[blockIdx.x * columns + i] = sum;
            }
            """
        ''',
        hint="The sums are right, but some thread makes too many reads and writes, as when it "
        "walks along the row or the slots. If every slot held the sum of a stretch, how could one "
        "addition double that stretch?",
    ),
    Mistake(
        "leaves each element out of its own sum",
        {"carry + slots[me]": "carry + slots[me] - x[row + i]"},
        hint="Each sum stops before its own element, which is an exclusive scan. Here y[i] "
        "includes x[i].",
    ),
    Mistake(
        "never adds slot 0",
        {"me >= gap": "me > gap"},
        hint="The first element is missing from the sums after it. Slot 0 exists too: which "
        "thread should add it in each round?",
    ),
    Mistake(
        "multiplies a later slot by 0",
        {"me >= gap ? slots[me - gap] : T(0)": "(me >= gap) * slots[(me + 256 - gap) % 256]"},
        hint="A later element that is ∞ turns earlier sums into NaN, as when an index wraps around "
        "and the slot is masked by a product: 0 times ∞ is NaN. A thread with no slot to its left "
        "should read none.",
    ),
    Mistake(
        "multiplies its own slot by 0",
        {"me >= gap ? slots[me - gap] : T(0)": "(me >= gap) * slots[me >= gap ? me - gap : me]"},
        hint="Sums that should be ∞ are NaN, as when a thread with no slot to its left reads "
        "another, and masks it by a product: 0 times ∞ is NaN. Such a thread should read none.",
    ),
    Mistake(
        "corrects the carry for rounding",
        {
            "T carry = 0;": "T carry = 0, lost = 0;",
            "carry += slots[255];": "T part = slots[255] - lost, next = carry + part; "
            "lost = (next - carry) - part; carry = next;",
        },
        hint="The sums are ∞ for two passes, and then NaN. A carry that is ∞ has to stay ∞. Is "
        "one total subtracted from another, as in Kahan summation's correction for rounding? "
        "∞ − ∞ is NaN.",
    ),
    Mistake(
        "writes without a bounds check",
        {"if (i < columns) y": "y"},
        hint="x or y is indexed outside the array. A thread may touch them only at a column that "
        "exists, and each row begins `columns` elements after the one before.",
        error=r"[xy]\[-?\d+\], and",
    ),
    Mistake(
        "reads before the first slot",
        {"me >= gap ? slots[me - gap] : T(0)": "slots[me - gap]"},
        hint="A shared array is indexed outside its slots. Does it have one for each thread, "
        "numbered within the block? In each round, a thread near an end has no slot that far away, "
        "as the first few have none to their left. What should it add?",
        error=r"past the end of an array that it declares",
    ),
)
