"""Wrong answers that learners write, to online softmax and to attention."""

from coursekit.model import Mistake, edits_of

from .mistakes import WRITTEN_TOO_EARLY

SOFTMAX = edits_of(
    '''
    def softmax_body():
        return """
        long long row = blockIdx.x * 4LL + threadIdx.y;
        if (row >= rows) return;
        x += row * columns, y += row * columns;
        T top = -INFINITY, total = 0;
        for (long long i = threadIdx.x; i < columns; i += 32) {
            T score = x[i], next = fmax(top, score);
            if (score != -INFINITY) total = total * exp(top - next) + exp(score - next);
            top = next;
        }
        T overall = warp_max(top);
        total = warp_sum(total * exp(top - overall));
        for (long long j = threadIdx.x; j < columns; j += 32) y[j] = exp(x[j] - overall) / total;
        """
    ''',
    Mistake(
        "adds up the lanes' sums as they are",
        {"total * exp(top - overall)": "total"},
        hint="Each lane's sum is relative to that lane's own maximum. They need a common one "
        "before they can be added.",
    ),
    Mistake(
        "does not rescale the sum when the maximum grows",
        {"total * exp(top - next)": "total"},
        hint="It is right while a lane's maximum stays the same. When a larger score arrives, the "
        "terms that are in the sum already are still relative to the old one.",
    ),
    Mistake(
        "starts the maximum at 0",
        {"top = -INFINITY": "top = 0"},
        hint="A row of very negative scores gives 0 / 0. Was the maximum that you subtracted "
        "really one of its scores?",
    ),
    Mistake(
        "subtracts infinity from itself",
        {"if (score != -INFINITY) ": ""},
        hint="If a lane's first score is −∞, so is its maximum, and their difference is NaN. What "
        "should such a score add to the sum?",
    ),
    Mistake(
        "finds the maximum in a pass of its own",
        {
            "total = 0;": "total = 0; for (long long j = threadIdx.x; j < columns; j += 32) "
            "top = fmax(top, x[j]);"
        },
        hint="The numbers are right, but each score is read three times, and the budget allows "
        "two. Every use of x[…] is a read: does one loop have two? Or has the maximum a pass of "
        "its own? The sum need not wait for it, if you correct it whenever the maximum changes.",
    ),
    Mistake(
        "lets the lanes with no element leave",
        {"row >= rows": "row >= rows || threadIdx.x >= columns"},
        hint="warp_sum and warp_max need all 32 lanes, also those that have no element, or fewer "
        "than the others. Only a whole warp may leave early.",
        error="which the mask names",
    ),
)

ATTENTION = edits_of(
    '''
    def attention_body():
        return """
        __shared__ T ks[32 * WIDTH], vs[32 * WIDTH];
        int first = blockIdx.y * 64, i = first + threadIdx.x;
        long long row = (long long)blockIdx.x * queries + i;
        k += (long long)blockIdx.x * keys * WIDTH, v += (long long)blockIdx.x * keys * WIDTH;
        T own[WIDTH], sum[WIDTH] = {}, top = -INFINITY, total = 0;
        if (i < queries) for (int d = 0; d < WIDTH; d++) own[d] = q[row * WIDTH + d];
        int end = is_causal ? min(keys, first + 64) : keys;
        for (int start = 0; start < end; start += 32) {
            int count = min(32, end - start);
            copy_together(ks, k + start * WIDTH, count * WIDTH);
            copy_together(vs, v + start * WIDTH, count * WIDTH);
            __syncthreads();
            for (int j = 0; j < count && i < queries; j++) {
                if (is_causal && start + j > i) break;
                T score = dot(own, ks + j * WIDTH), next = fmax(top, score);
                T shrink = exp(top - next), weight = exp(score - next);
                for (int d = 0; d < WIDTH; d++)
                    sum[d] = sum[d] * shrink + weight * vs[j * WIDTH + d];
                total = total * shrink + weight, top = next;
            } __syncthreads();
        }
        if (i >= queries) return;
        for (int d = 0; d < WIDTH; d++) out[row * WIDTH + d] = sum[d] / total;
        log_total[row] = top + log(total);
        """
    ''',
    Mistake(
        "rescales the denominator alone",
        {"sum[d] * shrink": "sum[d]"},
        hint="log_total is right, and out is not. The weighted sum of the values has the old "
        "maximum in each of its terms, just as the total has.",
    ),
    Mistake(
        "leaves the maximum out of log_total",
        {"top + log(total)": "log(total)"},
        hint="out is right, and log_total is not. Your total is relative to the maximum, and "
        "log_total is the logarithm of the true sum.",
    ),
    Mistake(
        "masks by the position within the tile",
        {"start + j > i": "j > i"},
        hint="The causal mask is right in the first tile alone. Compare the key's position in the "
        "whole sequence with the query's.",
    ),
    Mistake(
        "loads the next tile too early",
        {"} __syncthreads();": "}"},
        hint="A quick thread refills the tile while a slow one still uses it. As in your matmul, "
        "the reads need a barrier on both sides.",
        error=WRITTEN_TOO_EARLY,
    ),
    Mistake(
        "lets the threads with no query leave",
        {"int end =": "if (i >= queries) return; int end ="},
        hint="A thread with no query, or with no more keys to see, still has its share of each "
        "tile to copy, and every barrier to come to.",
        error="not every thread",
    ),
    Mistake(
        "loads the tiles that the mask hides",
        {"is_causal ? min(keys, first + 64) : keys": "keys"},
        hint="The numbers are right, but a causal block loads keys that none of its queries sees. "
        "Which is the last key that its last query needs?",
    ),
)
