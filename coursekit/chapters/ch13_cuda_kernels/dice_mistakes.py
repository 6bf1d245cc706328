"""Wrong answers to 13.dice_sums, the parallel reduction, each with its hint."""

from coursekit.model import Mistake, edits_of

DICE_SUMS = edits_of(
    '''
    def dice_sums_body():
        return """
        __shared__ T overlaps[256], totals[256];
        int me = threadIdx.x;
        long long row = blockIdx.y, i = (long long)blockIdx.x * blockDim.x + me;
        T a = i < pixels ? p[row * pixels + i] : T(0);
        T b = i < pixels ? g[row * pixels + i] : T(0);
        overlaps[me] = a * b;
        totals[me] = squared ? a * a + b * b : a + b;
        for (int half = blockDim.x / 2; half > 0; half /= 2) {
            __syncthreads();
            if (me < half) {
                overlaps[me] += overlaps[me + half];
                totals[me] += totals[me + half];
            }
        }
        if (me == 0) {
            atomicAdd(&overlap[row], overlaps[0]);
            atomicAdd(&total[row], totals[0]);
        }
        """
    ''',
    Mistake(
        "has no barrier",
        {"__syncthreads();": ""},
        hint="Two threads use one slot of shared memory, with no barrier between. All have to be "
        "done with loading before the first round, and with each round before the next. And "
        "within a round, no slot may be both written by one thread and read by another.",
        error="race on shared memory",
    ),
    Mistake(
        "has the barrier inside the if",
        {"__syncthreads();": "", "if (me < half) {": "if (me < half) { __syncthreads();"},
        hint="A barrier waits for every thread of the block, so it cannot be inside an `if` that "
        "only some enter, or a loop that some leave sooner, nor after a `return` that some take.",
        error="not every thread",
    ),
    Mistake(
        "leaves the extra threads' slots uninitialized",
        {"overlaps[me] = a * b;": "if (i < pixels) overlaps[me] = a * b;"},
        hint="A slot of shared memory is read before anything was written to it. It starts out "
        "uninitialized, and the rounds add up all 256 slots. Does every thread assign to its "
        "slots first, even one with no pixel?",
        error="no thread of its block has written",
    ),
    Mistake(
        "adds the blocks without an atomic",
        {"atomicAdd(&overlap[row], overlaps[0])": "overlap[row] += overlaps[0]"},
        hint="Two threads use the same output, and one does so with a plain read or write. A long "
        "row has several blocks, and no barrier reaches across them, so every access has to be "
        "atomic. The outputs are zero already.",
        error=r"race on (overlap|total)\[",
    ),
    Mistake(
        "lets every thread add atomically",
        {
            "half = blockDim.x / 2": "half = 0",
            "me == 0": "true",
            "overlaps[0]": "overlaps[me]",
            "totals[0]": "totals[me]",
        },
        hint="The sums are right, but many threads contend for the same two addresses. Finish "
        "adding within the block first, so that one thread can add for all.",
    ),
    Mistake(
        "lets one thread add up the block",
        {
            "half = blockDim.x / 2; half > 0; half /= 2": "half = 1; half < 256; half++",
            "me < half": "me == 0",
        },
        hint="The sums are right, but one thread does far more than its share, while the others "
        "wait. In eight rounds, with half of the remaining threads at work in each, they can do "
        "it together.",
    ),
    Mistake(
        "never finishes halving",
        {"half > 0": "half >= 0"},
        hint="Does your counter really change in each iteration? And half of 0 is 0, for ever.",
        error="does not end",
    ),
    Mistake(
        "reads the first row for every row",
        {"p[row * pixels + i]": "p[i]", "g[row * pixels + i]": "g[i]"},
        hint="Every row gets the first row's sums. The rows lie one after another in memory. "
        "Where does row blockIdx.y begin?",
    ),
    Mistake(
        "stops one round early",
        {"half > 0": "half > 1"},
        hint="Only the even pixels are in the sums. The last round, which adds slot 1 to slot 0, "
        "is missing.",
    ),
    Mistake(
        "starts one round late",
        {"blockDim.x / 2": "blockDim.x / 4"},
        hint="Only the first 128 pixels of a block are in the sums. The first round has to reach "
        "all 256 slots.",
    ),
    Mistake(
        "does not square g",
        {"a * a + b * b": "a * a + b"},
        hint="g is not squared. That is the same for a mask of 0s and 1s, but g may hold any "
        "value between.",
    ),
    Mistake(
        "squares the sum",
        {"a * a + b * b": "(a + b) * (a + b)"},
        hint="The sum p + g is squared. Square each on its own, and then add.",
    ),
    Mistake(
        "lets one thread too many add",
        {"me < half": "me <= half"},
        hint="A shared array is indexed outside its slots. A thread's slot is its number within "
        "the block, and each array needs 256. In the first round, which is the last thread that "
        "has a partner?",
        error=r"past the end of an array that it declares",
    ),
    Mistake(
        "reads one pixel too many",
        {"T a = i < pixels": "T a = i <= pixels"},
        hint="p or g is read outside the array. Only a thread whose pixel is below `pixels` may "
        "read, and each row begins `pixels` elements after the one before.",
        error=r"reads [pg]\[-?\d+\], and",
    ),
    Mistake(
        "takes a block of one pixel for spare",
        {"T a = ": "if (i - me >= pixels - 1) return; T a = "},
        hint="A block that has exactly one pixel adds nothing, as if it were spare. Is the test "
        "for leaving early off by one? A block has work whenever its first pixel is below "
        "`pixels`.",
    ),
)
