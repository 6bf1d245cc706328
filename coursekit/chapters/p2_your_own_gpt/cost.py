"""Stage 3: counting. What is expected is measured, on a skeleton of a GPT that the engine runs."""

from collections.abc import Iterator
from functools import partial

from numpy.random import Generator

from coursekit.model import Case, GetAnswer, Observation
from coursekit.standalone import Stage
from minitorch import Tensor, zeros

from . import cost_variants as variants
from .probes import case
from .tools import counting

_STARTER = """
def cost(vocab_size, context, width, heads, depth, batch):
    raise NotImplementedError  # about 12 lines
"""
_ADVICE = {
    "weights": "List every table and matrix with its shape, and no biases or norms.",
    "forward_flops": "List every product with the shapes of its operands. A term takes two FLOPs.",
    "backward_flops": (
        "What does each operand's gradient cost? Both need one, even in attention, and even in "
        "the first product, whose input comes from the tables."
    ),
    "state_bytes": "Which numbers are kept for each weight, and how many bytes does each take?",
    "activation_bytes": (
        "List every product's operands, less weights and repeats. The logits are no operand, nor "
        "is what enters softmax or the nonlinearity."
    ),
}
# Each trial changes one size of the one before, so that a failure is owed to that size.
_CHANGES: list[tuple[dict[str, int], str]] = [
    ({}, "With no blocks, there are two tables and a separate output matrix."),
    ({"context": 3}, "One position is right, and three are not. What is there for each position?"),
    ({"batch": 2}, "One row is right, and two are not. Rows share the weights, and nothing else."),
    (
        {"depth": 1, "context": 1, "batch": 1},
        "It is right with no blocks. A block has four square matrices, the MLP's two, and two "
        "products with no weights.",
    ),
    (
        {"context": 3},
        "A block is right for one position, and not for three. Every query meets every key, even "
        "a masked one: what grows with the square of the context?",
    ),
    ({"batch": 2}, "A block is right for one row. Each row has attention of its own."),
    (
        {"heads": 3},
        "One head is right, and three are not. They divide the width, and each has its own scores.",
    ),
    ({"depth": 2}, "One block is right, and two are not. What is in every block, and what is not?"),
]
_HUGE = {"vocab_size": 50257, "context": 2047, "width": 12288, "heads": 96, "depth": 96, "batch": 3}
_HUGE_COUNTS = {
    "weights": 175_206_445_056,
    "forward_flops": 2_203_307_434_893_312,
    "backward_flops": 4_406_614_869_786_624,
    "state_bytes": 2_803_303_120_896,
    "activation_bytes": 753_474_170_880,
}
_TOO_LARGE = (
    "Small models are right, and this one is too large to build. Do its counts pass through "
    "float32 or a 32-bit integer, are they rounded, or is a small term left out?"
)


def _cases(rng: Generator, answer: GetAnswer) -> Iterator[Case]:
    def run(sizes: dict[str, int]) -> Iterator[object]:
        counts = answer()(**sizes)
        yield from (counts[key] for key in _ADVICE)

    def missing(sizes: dict[str, int]) -> Iterator[object]:
        counts = answer()(**sizes)
        yield ", ".join(key for key in _ADVICE if key not in counts) or "none"

    def draw(low: int, high: int) -> int:
        return int(rng.integers(low, high))

    sizes = {"vocab_size": 5, "context": 1, "width": 6, "heads": 1, "depth": 0, "batch": 1}
    yield case(
        "the dictionary, with depth=0",
        partial(missing, sizes),
        Observation("the keys that it lacks", "none"),
        hint="cost returns a dictionary with the five keys of the table, even with no blocks. Is "
        "each key spelled as it is there? Does anything divide by depth, or need a first block?",
    )
    trials = [(sizes := sizes | change, remark) for change, remark in _CHANGES]
    for heads in (2, 4):
        drawn = {"vocab_size": draw(20, 60), "context": draw(5, 12), "width": heads * draw(3, 7)}
        drawn |= {"heads": heads, "depth": draw(2, 5), "batch": draw(3, 5)}
        trials.append((drawn, "Smaller sizes are right. Does one size stand in for another?"))
    for sizes, remark in trials:
        measured = _measure(**sizes)
        yield case(
            _listing(sizes),
            partial(run, sizes),
            *(Observation(key, measured[key], f"{remark} {each}") for key, each in _ADVICE.items()),
        )
    expected = (Observation(key, count) for key, count in _HUGE_COUNTS.items())
    yield case(_listing(_HUGE), partial(run, _HUGE), *expected).hinting(_TOO_LARGE)


def _listing(sizes: dict[str, int]) -> str:
    return ", ".join(f"{name}={size}" for name, size in sizes.items())


def _measure(
    vocab_size: int, context: int, width: int, heads: int, depth: int, batch: int
) -> dict[str, int]:
    """Run the products of a GPT, with nothing between them, and note what they take."""
    weights: dict[int, Tensor] = {}
    operands: dict[int, Tensor] = {}

    def matrix(rows: int, columns: int) -> Tensor:
        weight = zeros(rows, columns, requires_grad=True)
        return weights.setdefault(id(weight), weight)

    def times(a: Tensor, b: Tensor) -> Tensor:
        operands.update({id(each): each for each in (a, b) if id(each) not in weights})
        return a @ b

    def per_head(x: Tensor) -> Tensor:
        return times(x, matrix(width, width)).reshape(batch, context, heads, -1).transpose(1, 2)

    with counting() as forward:
        x = matrix(vocab_size, width)[zeros(batch, context).long()] + matrix(context, width)
        for _ in range(depth):
            found = times(times(per_head(x), per_head(x).mT), per_head(x))
            x = times(found.transpose(1, 2).flatten(2), matrix(width, width))
            x = times(times(x, matrix(width, 4 * width)), matrix(4 * width, width))
        logits = times(x, matrix(width, vocab_size))
    with counting() as backward:
        logits.sum().backward()
    copies = len(["weight", "gradient", "exp_avg", "exp_avg_sq"])
    return {
        "weights": sum(each.numel() for each in weights.values()),
        "forward_flops": forward.flops,
        "backward_flops": backward.flops,
        "state_bytes": copies * sum(each.array.nbytes for each in weights.values()),
        "activation_bytes": sum(each.array.nbytes for each in operands.values()),
    }


COST = Stage(
    "p2.cost",
    f"{__name__}_answer:cost",
    _cases,
    variants.MISTAKES,
    variants.ALTERNATIVES,
    starter=_STARTER,
)
