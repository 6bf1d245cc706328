"""Small graphs in which shared nodes, several outputs, zeros and None meet, for any pass."""

from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import Any

from coursekit.checks.sweeps import Chooser
from minitorch import Tensor
from minitorch.autograd import Context, Function, Node
from minitorch.autograd.core import Gradients, count_consumers

DESCRIPTION = "many small graphs; split has three outputs, and the backward of pick(u, v, n) "
DESCRIPTION += "returns None for all but input n"
FEATURES = "shared nodes, equal edges, several outputs, zeros, and rules that return None"
_STEPS = [
    "{} + {}",
    "{} + {}",
    "{} * {}",
    "{0} + {0}",
    "{}.sin()",
    "0 * {}",
    "pick({}, {}, 0)",
    "pick({}, {}, 1)",
    "pick({0}, {0}, 0)",
    "pick({}, {}, None)",
    "split({})",
]


class _Split(Function):
    @staticmethod
    def forward(ctx: Context, x: Tensor) -> tuple[Tensor, ...]:
        ctx.save_for_backward(x)
        return x * x, 2 * x, -x

    @staticmethod
    def backward(ctx: Context, first: Tensor, second: Tensor, third: Tensor) -> Tensor:
        return first * 2 * ctx.saved_tensors[0] + 2 * second - third


class _Pick(Function):
    @staticmethod
    def forward(ctx: Context, u: Tensor, v: Tensor, picked: int | None) -> Tensor:
        ctx.save_for_backward(u)
        ctx.picked = picked
        return u + v

    @staticmethod
    def backward(ctx: Context, grad_y: Tensor) -> tuple[Tensor | None, ...]:
        return tuple(grad_y if n == ctx.picked else None for n in range(3))


def programs(count: int) -> Iterator[str]:
    """Each leads from the leaves a and b to y, and need not use all that it makes."""
    choose = Chooser()
    yield "c, d, e = split(a); g = pick(d, b, 1); y = g + a"  # no gradient reaches split
    for _ in range(count - 1):
        names, fresh, lines = ["a", "b"], iter("cdeghijkmnpqrst"), []
        for _ in range(choose([2, 3, 4])):
            step = choose([*_STEPS, "split({})"]).format(choose(names[-3:]), choose(names))
            made = [next(fresh) for _ in range(3 if "split" in step else 1)]
            lines.append(f"{', '.join(made)} = {step}")
            names += made
        last = choose(["{} + {} + {}", "{} * {} + {}", "{2} + ({1} + {0})", "split({} * {})[2]"])
        yield "; ".join([*lines, f"y = {last.format(names[-1], names[-2], choose(names))}"])


def run(program: str, a: Tensor, b: Tensor) -> dict[str, Tensor]:
    """Every tensor of the program, by name."""
    made: dict[str, Any] = {"a": a, "b": b}
    exec(program, {"split": _Split.apply, "pick": _Pick.apply}, made)
    return made


def nodes_behind(output: Tensor) -> list[Node]:
    """The output's node, and all that it leads to."""
    return list(count_consumers(output.grad_fn)) if output.grad_fn else []


def intercept(node: Node, method: str, watcher: Callable[[Any, Gradients], Gradients]) -> None:
    """Have this node call `watcher(node, grads)` in place of one of its methods."""
    if isinstance(node, Context):
        # An attribute with a method's name would get the blame for any error in the answer.
        node.__class__ = _intercepted(method)
        vars(node)["watcher"] = watcher
    else:
        vars(node)[method] = partial(watcher, node)


@cache
def _intercepted(method: str) -> type[Context]:
    return type("Context", (Context,), {method: lambda node, grads: node.watcher(node, grads)})


def holding(nodes: list[Node]) -> str:
    """The names of the nodes that hold saved tensors."""
    return ", ".join(sorted(node.name() for node in nodes if node.peek_saved())) or "none"
