"""Cases for any backward pass that a student writes outside the engine."""

import traceback
from collections.abc import Callable, Iterator
from functools import partial
from typing import TypeAlias

from coursekit.chapters.ch01_scalar_autograd.graph_cases import MANY_LENGTHS
from coursekit.checks.effort import Budget
from coursekit.checks.rules import leaf
from coursekit.model import Case, Observation, Probe
from minitorch import Tensor
from minitorch.autograd import Context, Function
from minitorch.autograd.core import count_consumers

# Runs the answer on an output of one element, and gives the gradient that it finds for a leaf.
Differentiate: TypeAlias = Callable[[Tensor, Tensor], Tensor | None]

# A sum hands the constant seed on, so one gradient of x has a graph and the other has none.
HALF_RECORDED: dict[str, Callable[[Tensor], Tensor]] = {
    "(x + 1) + x.sin()": lambda x: (x + 1) + x.sin(),
    "x.sin() + (x + 1)": lambda x: x.sin() + (x + 1),
}
KEEP_EITHER_GRAPH = (
    "Here a constant gradient meets one that has a graph. Their total needs that graph, whichever "
    "arrives first. Do you add raw arrays, or detach, after a look at only one of the two?"
)


def large_graph_cases(differentiate: Differentiate, start: float) -> Iterator[Case]:
    """The pass copes with a deep graph, and with one that has far more paths than nodes."""

    def deep() -> Probe:
        x = y = leaf(start)
        for _ in range(1200):
            y = -y
        yield Observation("the gradient of x", differentiate(y.sin(), x))

    def diamonds() -> Probe:
        x = y = leaf(start)
        for _ in range(30):
            y = y.sin() + y.cos() * 2
        yield _effort(differentiate, y, x)

    def ladder() -> Probe:
        # As many edges per node as the diamonds have, so that a pass with linear work fits both.
        x = y = leaf(start)
        for _ in range(70):
            y = y + y.sin()
        yield _effort(differentiate, y, x)

    yield Case("a chain of 1,200 operations", deep).hinting(
        "Small graphs pass, and this one is 1,200 deep. Does your code stop at some depth?"
    )
    yield Case("30 diamonds in a row", diamonds)
    yield Case("y = y + y.sin(), 70 times over", ladder, hint=MANY_LENGTHS)


def _effort(differentiate: Differentiate, y: Tensor, x: Tensor) -> Observation:
    assert y.grad_fn is not None
    nodes = [node for node in count_consumers(y.grad_fn) if isinstance(node, Context)]
    budget = Budget(len(nodes))
    watched = budget.watching(Context, "next_functions")
    for node in nodes:
        node.__class__ = watched
    return budget.run(partial(differentiate, y, x))[0]


def own_work_case(differentiate: Differentiate, ready_made: str, advice: str) -> Case:
    """No rule is reached through the function `ready_made`, which is given as module:name."""

    def probe() -> Probe:
        callers: set[str] = set()

        class Witness(Function):
            @staticmethod
            def forward(ctx: Context, x: Tensor) -> Tensor:
                return x.clone()

            @staticmethod
            def backward(ctx: Context, grad_y: Tensor) -> Tensor:
                for frame, _ in traceback.walk_stack(None):
                    callers.add(f"{frame.f_globals.get('__name__')}:{frame.f_code.co_name}")
                return grad_y

        x = leaf(1.0)
        differentiate(Witness.apply(x), x)
        yield Observation("it leaves the work to the engine", ready_made in callers, advice)

    return Case("a rule that looks at who is running it", probe)
