"""Wrong answers that learners write, to the first four exercises of chapter 17."""

from coursekit.model import Mistake, edits_of

READ_TOO_EARLY = r"race on shared memory: .* reads it, and"
WRITTEN_TOO_EARLY = r"race on shared memory: .* writes it, and .* reads"

SCALE_ROWS = edits_of(
    '''
    def scale_rows_body():
        return """
        long long start = blockIdx.x * columns;
        T own = factor[blockIdx.x];
        for (long long i = threadIdx.x; i < columns; i += 128) y[start + i] = own * x[start + i];
        """
    ''',
    Mistake(
        "gives each thread a stretch of the row",
        {
            "i = threadIdx.x; i < columns; i += 128": "each = (columns + 127) / 128, "
            "i = threadIdx.x * each; i < min((threadIdx.x + 1) * each, columns); i++"
        },
        hint="The numbers are right, but each thread walks a stretch of its own, as would suit a "
        "CPU. A request is what 32 lanes ask for at one moment, and yours are a stretch apart.",
    ),
    Mistake(
        "reads the factor for every element",
        {"T own = factor[blockIdx.x];": "", "own *": "factor[blockIdx.x] *"},
        hint="The numbers are right, and x is read well, but the factor is fetched again for each "
        "element. The compiler has to do that, since for all it knows, writing y changed it.",
    ),
    Mistake(
        "takes one element for each thread",
        {"i < columns;": "i < columns && i < 128;"},
        hint="Only the first 128 columns are written. A row has one block, however long it is.",
    ),
    Mistake(
        "forgets where the row begins",
        {"blockIdx.x * columns": "0"},
        hint="Two blocks write the same element. Each has a row of its own: where does that begin, "
        "and does every write stop at its end?",
        error="blocks run in no fixed order",
    ),
)

TRANSPOSE = edits_of(
    '''
    def transpose_body():
        return """
        __shared__ T tile[32][33];
        long long top = blockIdx.y * 32LL, left = blockIdx.x * 32LL;
        int t = threadIdx.x;
        for (int i = threadIdx.y; i < 32; i += 8)
            if (top + i < rows && left + t < columns)
                tile[i][t] = x[(top + i) * columns + left + t];
        __syncthreads();
        for (int j = threadIdx.y; j < 32; j += 8)
            if (left + j < columns && top + t < rows) y[(left + j) * rows + top + t] = tile[t][j];
        """
    ''',
    Mistake(
        "does not pad the tile",
        {"[33]": "[32]"},
        hint="The numbers are right, and global memory is used well. But a whole column of your "
        "tile lies in one bank. What decides how many words apart its elements are?",
    ),
    Mistake(
        "writes down the columns of y",
        {
            "left + j < columns && top + t < rows": "left + t < columns && top + j < rows",
            "y[(left + j) * rows + top + t] = tile[t][j]": "y[(left + t) * rows + top + j] = "
            "tile[j][t]",
        },
        hint="The numbers are right, but each thread writes the elements that it read, so a warp "
        "writes down a column of y. Through shared memory, it could write ones that others read.",
    ),
    Mistake(
        "has no barrier",
        {"__syncthreads();": ""},
        hint="One thread writes a slot of the tile and another reads it, in no sure order. What "
        "has to stand between all the filling and any emptying? If a slot is filled a second time, "
        "do its readers finish first?",
        error=f"{READ_TOO_EARLY}|{WRITTEN_TOO_EARLY}",
    ),
    Mistake(
        "keeps the bounds check of x for y",
        {"left + j < columns && top + t < rows": "top + j < rows && left + t < columns"},
        hint="Whole tiles are right. In one that is cut short, a thread writes in a wrong place. "
        "Is a store past the edge skipped, and not clamped to it? Is its bounds check made with "
        "the sizes of y? Does any shortcut for whole tiles test both edges?",
        error=r"writes y\[\d+\], and|race on y",
    ),
    Mistake(
        "leaves each tile where it was",
        {
            "left + j < columns && top + t < rows": "top + j < columns && left + t < rows",
            "(left + j) * rows + top + t": "(top + j) * rows + left + t",
        },
        hint="Each tile is transposed within itself, and stays where it was. The tile at the top "
        "right of x belongs at the bottom left of y.",
    ),
)

MATMUL = edits_of(
    '''
    def matmul_body():
        return """
        __shared__ T left[16][16], right[16][16];
        int x = threadIdx.x, y = threadIdx.y;
        long long row = blockIdx.y * 16LL + y, column = blockIdx.x * 16LL + x;
        T sum = 0;
        for (long long s = 0; s < inner; s += 16) {
            left[y][x] = row < rows && s + x < inner ? a[row * inner + s + x] : T(0);
            right[y][x] = s + y < inner && column < columns ? b[(s + y) * columns + column] : T(0);
            __syncthreads(); for (int k = 0; k < 16; k++)
                sum += left[y][k] * right[k][x]; __syncthreads();
        }
        if (row < rows && column < columns) c[row * columns + column] = sum;
        """
    ''',
    Mistake(
        "uses the tiles before they are full",
        {"__syncthreads(); for": "for"},
        hint="A thread reads a slot that another has yet to fill. Loading the tiles and using "
        "them have to be kept apart.",
        error=READ_TOO_EARLY,
    ),
    Mistake(
        "loads the next tiles too early",
        {"right[k][x]; __syncthreads();": "right[k][x];"},
        hint="One pair of tiles is right. With two, a quick thread overwrites a slot that a slow "
        "one is still using. A loop needs a barrier on both sides of its reads.",
        error=WRITTEN_TOO_EARLY,
    ),
    Mistake(
        "lets the spare threads leave",
        {"T sum = 0;": "T sum = 0; if (row >= rows || column >= columns) return;"},
        hint="A thread with no element of c still has slots to fill for the others, and barriers "
        "to come to. Does yours leave early, or skip them?",
        error="not every thread",
    ),
    Mistake(
        "reads past the end of the inner axis",
        {"s + y < inner && ": ""},
        hint="A load reaches past the edge of a or b. Each has a row and a column, and both need a "
        "bounds check, before the element is read. Does each test use the position that the index "
        "uses, and the size of that very axis?",
        error=r"reads [ab]\[\d+\], and",
    ),
    Mistake(
        "reads its row and column from global memory",
        source='''
        def matmul_body():
            return """
            long long row = blockIdx.y * 16LL + threadIdx.y, j = blockIdx.x * 16LL + threadIdx.x;
            if (row >= rows || j >= columns) return;
            T sum = 0;
            for (long long k = 0; k < inner; k++) sum += a[row * inner + k] * b[k * columns + j];
            c[row * columns + j] = sum;
            """
        ''',
        hint="The numbers are right, but this reads as much as the plain kernel. Sixteen threads "
        "of a block need each element. Which memory would let one of them fetch it for all?",
    ),
)

WARP_SUM = edits_of(
    '''
    def warp_sum_body():
        return """
        for (int d = 16; d > 0; d /= 2) value += __shfl_xor_sync(0xffffffff, value, d);
        return value;
        """
    ''',
    Mistake(
        "leaves the sum in lane 0 alone",
        {"_xor_": "_down_"},
        hint="Lane 0 has the sum, and the others do not. Either pass it on to them, or let the "
        "lanes of each pair both add.",
    ),
    Mistake(
        "stops a round early",
        {"d > 0": "d > 1"},
        hint="Each lane has the sum of half of the warp. How many doublings make 32?",
    ),
    Mistake(
        "shuffles in half of the lanes",
        {"value += ": "if (threadIdx.x % 32 < d) value += "},
        hint="A lane gives its value by calling the shuffle, so all 32 have to make every call, "
        "and here some do not. Is a shuffle under a condition, as in chapter 13, where only the "
        "lower half worked? Does a lane leave the loop or return early?",
        error="which the mask names",
    ),
    Mistake(
        "leaves the third axis out of the lane",
        {
            "_xor_sync(0xffffffff, value, d)": "_sync(0xffffffff, value, "
            "(threadIdx.y * blockDim.x + threadIdx.x) % 32 ^ d)"
        },
        hint="Your lane is right in a block with two axes, and this one has three. A warp runs on "
        "from one layer into the next, so threadIdx.z counts too.",
    ),
    Mistake(
        "fetches from every lane in turn",
        {
            "for (int d = 16; d > 0; d /= 2) value += __shfl_xor_sync(": "T sum = 0; "
            "for (int d = 0; d < 32; d++) sum += __shfl_sync(",
            "return value": "return sum",
        },
        hint="The sum is right, but it takes a shuffle for each lane. A lane can fetch a partial "
        "sum that another has already made.",
    ),
)
