"""The functions that three of chapter 10's checks differentiate. Each brings in one new thing."""

from collections.abc import Callable
from typing import NamedTuple

from minitorch import Tensor
from minitorch.devices import Shape


class Example(NamedTuple):
    """A function, the shape of each of its inputs, and the hint for an answer that fails here."""

    formula: str
    func: Callable[..., list[Tensor]]
    shapes: dict[str, Shape]
    hint: str = ""


_UNUSED = (
    "Here b has no effect, and the output is linear in a, so some gradients "
    "have no graph. Do those count as zeros, in their own places, with none dropped or None?"
)
SAVED_OUTPUT = Example(
    "[a.exp()]",
    lambda a: [a.exp()],
    {"a": (2,)},
    "a**3 passes, and exp differs in that its backward uses its own output. Does an output serve "
    "as its own seed? Then the second pass reaches it in two ways. Each seed has to be a new leaf, "
    "which nothing else leads to.",
)
EXAMPLES = [
    Example("[a**3]", lambda a: [a**3], {"a": (2,)}),
    Example(
        "[a * a.sum()]",
        lambda a: [a * a.sum()],
        {"a": (2,)},
        "An element-by-element function passes. Here each output depends on every element, so the "
        "derivatives form a full matrix. Is the vector used as a pass's seed, on the right side "
        "of that matrix, and not multiplied in afterwards?",
    ),
    Example(
        "[a * b.sin()]",
        lambda a, b: [a * b.sin()],
        {"a": (2,), "b": (2,)},
        "One input passes. Here there are two, of one shape, and one output. Are the lists kept "
        "in order, and split or paired by the right count? The inputs interact, so a pass has to "
        "cover them all.",
    ),
    Example(
        "[(a @ b).sin()]",
        lambda a, b: [(a @ b).sin()],
        {"a": (2, 3), "b": (3,)},
        "Vectors of one shape pass. Here a is a matrix, and the inputs and the output all differ "
        "in shape. Does anything assume a vector, as @ or len would? Does each seed have the shape "
        "of the tensor that its pass starts from?",
    ),
    Example(
        "[a**3, a.exp()]",
        lambda a: [a**3, a.exp()],
        {"a": (2,)},
        "One output passes, and here there are two, of one shape. Does each one count, with a "
        "seed of its own?",
    ),
    Example(
        "[a * b, a.exp()]",
        lambda a, b: [a * b, a.exp()],
        {"a": (), "b": (3,)},
        "Here a and the second output are 0-d, and a is broadcast. Does every part keep its own "
        "shape, and does every output count for every input?",
    ),
    Example("[2 * a], with b unused", lambda a, b: [2 * a], {"a": (2,), "b": (1,)}, _UNUSED),
    Example(
        "[b**3], with a unused",
        lambda a, b: [b**3],
        {"a": (2,), "b": (2,)},
        "Here the first input has no effect, and the second has. If a list is filtered, do the "
        "lists that go with it stay in step, and does the result get zeros in the right place?",
    ),
    Example(
        "[3 * a + b**3]",
        lambda a, b: [3 * a + b**3],
        {"a": (2,), "b": (2,)},
        "Here the output is linear in a alone, so a's gradient is a constant, and b's is not. If "
        "gradients with no graph are dropped, are their vectors dropped with them, or do the later "
        "pairs shift? Does one constant end the whole computation?",
    ),
    Example(
        "[a.detach().sum(), a**3]",
        lambda a: [a.detach().sum(), a**3],
        {"a": (2,)},
        "Here the first output is a constant, with no graph. Does it keep its place in every list "
        "that has an entry for each output, and count as zeros of its own shape?",
    ),
    Example(
        "[a.detach()]",
        lambda a: [a.detach()],
        {"a": (2,)},
        "Here nothing depends on any input, so there is no graph at all, and grad would refuse to "
        "start. Do you still return zeros, each in its own shape?",
    ),
    Example(
        "[y, y], where y = a**3",
        lambda a: [a**3] * 2,
        {"a": (2,)},
        "Here one tensor is both outputs. Does each place in the list count once, with a seed of "
        "its own? A set or a dictionary of the outputs would merge the two.",
    ),
    Example(
        "[b, y, y.sin()], where y = a * b * c",
        lambda a, b, c: [b, (y := a * b * c), y.sin()],
        {"a": (2,), "b": (2,), "c": (2,)},
        "Here there are three inputs and three outputs. The first output is the second input "
        "itself, with no grad_fn, and the last is computed from another output. Does a shortcut "
        "skip either, or pair an output with the input in the same position?",
    ),
]
