"""What the checks of chapter 17 try, but for attention. NumPy says what is right."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.random import Generator

from coursekit.checks.rules import draw
from coursekit.model import Case
from minitorch.cuda import Kernel
from minitorch.devices import Array, Shape
from minitorch.kernels import rows, tiles
from minitorch.kernels.warps import WARP_SUM

from .budgets import DOUBLES, NO_ATOMICS, Limit, kernel_case

_SIDE_BY_SIDE = (
    "Write down the indices that lanes 0, 1 and 2 use at one moment, on the line below. Are they "
    "neighbours?"
)
_WRITES = Limit(0, f"Each sector has to be written once, and whole. {_SIDE_BY_SIDE}")
_NOTHING_LEFT = "Is the last full group still taken, and does a path for such sizes do the same?"
NO_CONFLICTS = Limit(
    0, "On the line below, several lanes want different words of one bank. How far apart are they?"
)


def sample(rng: Generator, shape: Shape, dtype: str = "float32") -> Array:
    """Short decimals. Doubles get more digits than a float can hold."""
    return (draw(rng, shape) + (dtype == "float64") * 1e-3 * rng.random(shape)).astype(dtype)


def scale_rows_cases(rng: Generator) -> Iterator[Case]:
    def given(x: Array, factor: Array, hint: str, remark: str = "", **budget: Any) -> Case:
        described, y = f"x of shape {x.shape}{remark}", {"y": x * factor[:, None]}
        return kernel_case(described, tiles.launch_scale_rows, (x, factor), y, hint, **budget)

    def case(shape: Shape, hint: str, dtype: str = "float32", **budget: Limit) -> Case:
        return given(sample(rng, shape, dtype), sample(rng, shape[:1], dtype), hint, "", **budget)

    yield case(
        (1, 3),
        "Each element is written once, as x times the row's factor. Do the 125 spare threads stay "
        "out of x and y? If warps or threads divide the row, does a share that is rounded down "
        "leave elements out? Is the factor loaded before its use?",
    )
    yield case(
        (1, 129),
        "A short row passes, and this one is longer than the block. Each column still needs "
        "exactly one thread. Does your step leave no gap or overlap, and your loop end just where "
        "the row does, with any count rounded up? If it is unrolled, the remainder needs a loop "
        "too.",
    )
    yield case(
        (1, 4500),
        "Each thread has 35 or 36 elements here. Does your code limit how many it can take? If the "
        "loop is unrolled, does its test cover the last element of a group, and does the remainder "
        "take all that are left?",
    )
    yield case(
        (3, 131),
        "One row passes, and here there are three. Each block has its own factor, and its row "
        "begins after all the columns of those before. Does a thread's step, or the end of its "
        "loop, wrongly depend on the blocks?",
    )
    hint = (
        "Here the factors are 0, 1 and −1, and x has zeros. y starts out as whatever was in "
        "memory, so does a shortcut for such a value still write every element?"
    )
    x = np.array([[2, -3], [0, 5], [7, 0]], "float32")
    yield given(x, np.array([0, 1, -1], "float32"), hint, ", with factors 0, 1 and −1")
    reads = Limit(2 * (128 + 4), f"{_SIDE_BY_SIDE} And is anything read more than once?")
    writes = _WRITES._replace(most=2 * 128)
    hint = f"These rows are an exact multiple of the block. {_NOTHING_LEFT}"
    yield case((2, 1024), hint, sectors_read=reads, sectors_written=writes, atomics=NO_ATOMICS)
    yield case((2, 131), DOUBLES, "float64")


def transpose_cases(rng: Generator) -> Iterator[Case]:
    def case(shape: Shape, hint: str, dtype: str = "float32", **budget: Any) -> Case:
        x = sample(rng, shape, dtype)
        launch = tiles.launch_transpose
        return kernel_case(f"x of shape {shape}", launch, (x,), {"y": x.T}, hint, **budget)

    one_edge = (
        "Here {} a multiple of 32, and {} not. Each load and each store needs both its row and "
        "its column inside the matrix. Does a shortcut for whole tiles test both edges? Does a "
        "loop mix up the tile's height and width?"
    )
    yield case(
        (32, 32),
        "This is one whole tile. With only 8 rows of threads, does each thread load four elements "
        "and store four? And are row and column swapped exactly once on the way from x to y?",
    )
    yield case(
        (64, 64),
        "One tile passes, and here there are four. A tile's corner moves by 32 for each block, "
        "though a block has 8 rows of threads, and in y its row and column are swapped. Is a row "
        "of the matrix taken to be 32 long?",
    )
    yield case(
        (32, 64),
        "Square matrices pass, and this one is wider than it is tall. How long is a row of x, and "
        "how long a row of y? And which of blockIdx.x and blockIdx.y counts along the columns?",
    )
    yield case(
        (2, 3),
        "Whole tiles pass, and this one has 2 rows in x, but 3 in y. Does the loop that stores run "
        "over all of y's rows? Has each load and store its own bounds check? A thread with nothing "
        "to load may still store, and comes to the barrier.",
    )
    yield case((64, 35), one_edge.format("rows is", "columns is"))
    yield case((35, 32), one_edge.format("columns is", "rows is"))
    yield case(
        (41, 70),
        "Here the last tiles are cut short at both edges, and in the corner the two differ. Are "
        "the height and the width of a tile swapped for y, and tested for each of a thread's rows?",
    )
    yield case(
        (64, 96),
        "These are two rows of three whole tiles. Where does each begin, in x and in y?",
        sectors_read=Limit(768, f"Each sector has to be read once. {_SIDE_BY_SIDE}"),
        sectors_written=_WRITES._replace(most=768),
        bank_conflicts=NO_CONFLICTS,
        atomics=NO_ATOMICS,
    )
    yield case((33, 5), DOUBLES, "float64")


def matmul_cases(rng: Generator) -> Iterator[Case]:
    def given(a: Array, b: Array, hint: str, remark: str = "", **budget: Any) -> Case:
        with np.errstate(invalid="ignore"):
            c = (a.astype(float)[:, :, None] * b).sum(1)
        described = f"a of shape {a.shape}, b of shape {b.shape}{remark}"
        return kernel_case(described, tiles.launch_matmul, (a, b), {"c": c}, hint, **budget)

    def case(sizes: Shape, hint: str, dtype: str = "float32", **budget: Limit) -> Case:
        a, b = sample(rng, sizes[:2], dtype), sample(rng, sizes[1:], dtype)
        return given(a, b, hint, "", **budget)

    spare = (
        "Here only {} is no multiple of 16. A thread with no element of c may still have one of "
        "{} to load, so each load needs its own bounds check. Is every slot that is read filled, "
        "and does the store test both row and column?"
    )
    yield case(
        (16, 16, 16),
        "This is one pair of whole tiles. Does a thread's sum start at 0, pair its row of a with "
        "its column of b over all 16 terms, and then replace what is in c, which starts out as "
        "whatever was in memory?",
    )
    yield case(
        (16, 32, 16),
        "One pair of tiles passes, and this sum runs over two. Does it carry over, and do both "
        "tiles move along the inner axis? A row of a is now longer than one of b or c: which "
        "length does each index use?",
    )
    yield case(
        (32, 16, 48),
        "One block passes, and here there are six. Which of blockIdx.x and blockIdx.y picks the "
        "rows of a, and which the columns of b? How long is a row of b, and of c?",
    )
    yield case(
        (16, 21, 16),
        "Here only inner is no multiple of 16. Does your loop reach the last, short pair of tiles? "
        "Their slots past the edge may not be loaded from a or b, nor keep what was in them: they "
        "hold 0, or go unused.",
    )
    yield case((3, 16, 16), spare.format("rows", "b"))
    yield case((16, 16, 3), spare.format("columns", "a"))
    yield case(
        (19, 5, 17),
        "Each size passes when it alone is cut short. Here all are, inner is less than one tile, "
        "and there are four blocks. Does each bounds check use the position in the whole matrix, "
        "and the size of that very axis?",
    )
    yield case(
        (1, 0, 2),
        "Here inner is 0, so a and b have nothing to read. A sum of no terms is 0, which still has "
        "to be written. Is your store inside the loop, or a first load outside it?",
    )
    a, b = (np.round(4 * sample(rng, shape)) / 4 for shape in [(1, 261), (261, 1)])  # exact sums
    hint = (
        "Two pairs of tiles pass, and this sum runs over 17. Does your code limit how long inner "
        "can be, or go wrong when it uses a tile's memory again?"
    )
    yield given(a, b, hint)
    a, b = np.ones((3, 32), "float32"), np.ones((32, 3), "float32")
    a[1, 5], b[7, 2], a[2, 7], b[5, 1] = -np.inf, np.inf, 0, 0
    hint = (
        "Finite elements pass, and here two are infinite. Does your sum subtract anything, as "
        "Kahan's compensation does? That gives ∞ − ∞, which is NaN. Or does it skip zeros, or "
        "replace what is not finite? A true 0 · ∞ has to give NaN."
    )
    yield given(a, b, hint, ", with ∞ and 0 in places")
    a, b = np.ones((2, 17), "float32"), np.ones((17, 3), "float32")
    a[1, [0, 5, 16]] = b[[0, 5, 16], 2] = np.inf
    hint = (
        "Infinities pass when inner fills whole tiles, and here it does not. 0 · ∞ is NaN, so the "
        "slots past the edge have to hold a plain 0 in both tiles, or go unused. Does one keep, "
        "repeat or multiply a real element?"
    )
    yield given(a, b, hint, ", with ∞ in places")
    reads = "A block needs each element of its rows of a and its columns of b only once."
    yield case(
        (32, 64, 32),
        "Here several blocks each need several pairs of whole tiles. Where does each tile begin?",
        sectors_read=Limit(1024, f"{reads} {_SIDE_BY_SIDE}"),
        sectors_written=_WRITES._replace(most=128),
        bank_conflicts=NO_CONFLICTS,
        atomics=NO_ATOMICS,
    )
    yield case((3, 18, 2), DOUBLES, "float64")


_SUM_OF_EACH_WARP = Kernel(
    "void sum_of_each_warp(const T* x, T* y, int first_warp)",
    lambda: (
        """
    int i = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x, warp = i / 32;
    y[i] = warp < first_warp ? x[i] : warp_sum(x[i]);
    """
    ),
    [WARP_SUM],
)


def warp_sum_cases(rng: Generator) -> Iterator[Case]:
    def case(described: str, x: Array, hint: str, first: int = 0, **budget: Any) -> Case:
        def launch(xp: Any, x: Array) -> Any:
            y = xp.empty(x.shape, x.dtype)
            _SUM_OF_EACH_WARP(1, x.shape[::-1], x, y, first)
            return y

        sums = x.reshape(-1, 32).copy()
        sums[first:] = sums[first:].sum(1, keepdims=True)
        outputs = {"what each thread gets": sums.reshape(x.shape)}
        return kernel_case(described, launch, (x,), outputs, hint, **budget)

    alone = "The other warps do not call your function here, so it cannot wait for them."
    fractions = (
        "Integers from 1 to 32 pass, and these are fractions of either sign. Does a value pass "
        "through an int, or does your code depend on its sign?"
    )
    hint = (
        "It takes five doublings to gather 32 values, with all 32 lanes in each mask. Does each "
        "round pass on the partial sum, and add what comes back? If the total ends up in one lane, "
        "which is that, and do the others get it?"
    )
    yield case("one warp, whose values are 1, 2, …, 32", np.arange(1, 33, dtype="float32"), hint)
    hint = (
        "Distinct values pass, and here all are equal. Does a lane compare values to learn whether "
        "it has a partner, or which lane it is? A shuffle can bring an equal value from another "
        "lane, and that counts too."
    )
    yield case("one warp, whose values are all 1", np.ones(32, "float32"), hint)
    yield case("one warp, with fractions", sample(rng, (32,)), fractions)
    hint = (
        "One warp passes, and here there are two, each with a sum of its own. Is threadIdx.x taken "
        "for the lane, or blockDim.x for the size of a warp? Do the warps share any memory?"
    )
    yield case("a block of 64 threads", sample(rng, (64,)), hint)
    hint = (
        "Blocks of one row pass. Here a warp runs on from one row into the next, so threadIdx.x "
        "alone does not give the lane. Which lane is each thread, if you need to know at all?"
    )
    yield case("a block of 48 × 2 threads", sample(rng, (2, 48)), hint)
    hint = (
        "Here the rows are shorter than a warp, which spans several of them. Does your code take "
        "the number of lanes from blockDim.x, or count the threads column by column?"
    )
    yield case("a block of 6 × 16 threads", sample(rng, (16, 6)), hint)
    hint = (
        "Blocks with two axes pass, and this one has three. If you work out the lane, does it "
        "count threadIdx.z, with a whole layer of threads for each step?"
    )
    yield case("a block of 4 × 3 × 8 threads", sample(rng, (8, 3, 4)), hint)
    yield case("two warps, of which only the second calls it", sample(rng, (64,)), alone, first=1)
    yield case(
        "one warp",
        sample(rng, (32,)),
        fractions,
        shared_requests=Limit(0, "Lanes can pass values to one another with no memory at all."),
        shuffles=Limit(6, "How could each shuffle double the number of values in a lane's sum?"),
    )
    yield case("one warp", sample(rng, (32,), "float64"), DOUBLES)


def _softmax(x: Array) -> Array:
    powers = np.exp(x.astype(float) - x.max(1, keepdims=True))
    return np.asarray(powers / powers.sum(1, keepdims=True))


def _log_of_softmax(xp: Any, x: Array) -> Any:
    return xp.log(rows.launch_softmax(xp, x))


def softmax_cases(rng: Generator) -> Iterator[Case]:
    def case(x: Array, hint: str, remark: str = "", **budget: Any) -> Case:
        described, y = f"x of shape {x.shape}{remark}", {"y": _softmax(x)}
        return kernel_case(described, rows.launch_softmax, (x,), y, hint, **budget)

    rising = np.linspace(-4, 4, 96, dtype="float32")[None]
    masked = sample(rng, (3, 70))
    masked[0, :40] = masked[1, 1:] = masked[2, ::2] = masked[2, 33] = -np.inf
    hint = (
        "Each lane has one score, which is its maximum, so its sum is 1. Is that scaled down to "
        "the warp's maximum before the lanes add up? And does the result use the maximum and the "
        "sum of the whole warp, for its own row?"
    )
    yield case(sample(rng, (4, 32)), hint)
    hint = (
        "Rows of 32 pass, and these have 3, so 29 lanes have no element. They still come to each "
        "shuffle: does what they bring leave the maximum and the sum as they are? And where does "
        "each row begin?"
    )
    yield case(sample(rng, (4, 3)), hint)
    hint = (
        "Four rows pass, and these need two blocks. Which row does each warp of the second have, "
        "and do the two with no row stay out of x and y?"
    )
    yield case(sample(rng, (6, 32)), hint)
    hint = (
        "Each lane has two or three elements now, and its first is its largest. Do both loops "
        "reach them all, and no more? Is a smaller score added relative to the maximum, which "
        "stays as it is?"
    )
    yield case(-rising[:, :70], hint, ", falling")
    hint = (
        "Falling scores pass, and here a lane's maximum grows with each element. Is the old sum "
        "scaled down every time, by a factor that uses the old maximum, and before the new term "
        "is added?"
    )
    yield case(rising[:, :70], hint, ", rising")
    hint = (
        "These scores are all equal. Does one that ties with the maximum, in its own lane or in "
        "another, still add its term, exactly once?"
    )
    yield case(np.zeros((1, 70), "float32"), hint, ", all 0")
    hint = (
        "These scores are far from 0, on both sides. Does exp get only differences, also where a "
        "sum is rescaled? And is the maximum really one of the scores, whatever it started as?"
    )
    yield case(sample(rng, (2, 40)) + np.array([[200], [-200]], "float32"), hint, ", near ±200")
    hint = (
        "Scores near ±200 pass. These are near a float's limits, so only their differences are "
        "safe to use. Does the maximum start below all of them? Is a score scaled first, or taken "
        "for −∞? Anything added to the maximum, such as the logarithm of the sum, is rounded away."
    )
    yield case(np.repeat(np.array([[3e38], [-3e38]], "float32"), 40, 1), hint, ", all ±3e38")
    hint = (
        "These scores lie far apart, so only the largest will do as the shift. Can any exp get a "
        "large positive difference, within a lane or between lanes?"
    )
    yield case(60 * rising, hint, ", rising from −240 to 240")
    hint = (
        "The large probabilities are right, and the tiny ones, whose logarithms are shown, are "
        "not. A float can hold them. Is an exponent clamped, a small term skipped, or a constant "
        "added?"
    )
    logs = {"ln y": np.log(_softmax(8 * rising))}
    described = "x of shape (1, 96), rising from −32 to 32"
    yield kernel_case(described, _log_of_softmax, (8 * rising,), logs, hint)
    hint = (
        "Some scores are −∞. Each adds nothing, and has 0 written for it. Does a lane go on to the "
        "finite ones after it? And if it has seen nothing else, what is −∞ − (−∞)?"
    )
    yield case(masked, hint, ", with −∞ in places")
    reads = f"One read of each score has to give both the maximum and the sum. {_SIDE_BY_SIDE}"
    yield case(
        sample(rng, (4, 256)),
        f"Each lane has exactly eight elements here, in no order. {_NOTHING_LEFT}",
        sectors_read=Limit(256, reads),
        sectors_written=_WRITES._replace(most=128),
        shared_requests=Limit(0, "A row may be too long for shared memory, and needs none."),
        atomics=NO_ATOMICS,
    )
    hint = "This row is very long. A lane cannot keep its elements, or assume how many it has."
    yield case(8 * sample(rng, (1, 9001)), hint)
    yield case(sample(rng, (5, 45), "float64"), DOUBLES)
    hint = (
        "Here all scores but the first lie far below the maximum, and a double still holds what "
        "they add to the sum. Is a small term skipped, or an exponent clamped?"
    )
    yield case(np.array([[0.0] + [-21.0] * 127]), hint, ", with 0 and then −21")
    hint = (
        "These doubles lie beyond any float, but two are finite, and have to share the "
        "probability. Does the maximum really start at −∞, and stay a T? Is a score below some "
        "threshold taken for −∞?"
    )
    yield case(np.array([[-1e300, -1e300, -np.inf]]), hint, ", near −1e300")
