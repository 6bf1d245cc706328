"""`grad`: a backward pass that returns the gradients you name, and leaves every `.grad` alone.

It runs the ordinary loop, on stand-ins for just those nodes that lead to a named tensor.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from minitorch.autograd.engine import GraphRoot, as_tensors, count_consumers, run_pass
from minitorch.autograd.graph import Gradients, Node, gradient_edge
from minitorch.creation import zeros_like
from minitorch.tensors import Tensor


def grad(
    outputs: Tensor | Sequence[Tensor],
    inputs: Tensor | Iterable[Tensor],
    grad_outputs: Tensor | Gradients | None = None,
    retain_graph: bool | None = None,
    create_graph: bool = False,
    *,
    allow_unused: bool | None = None,
    materialize_grads: bool = False,
) -> tuple[Tensor | None, ...]:
    """The gradient of `outputs` with respect to each of `inputs`, leaves or not.

    An input that they do not depend on is an error. With `allow_unused` its gradient is None, and
    with `materialize_grads`, zeros.
    """
    if materialize_grads and allow_unused is False:
        raise ValueError("materialize_grads is for unused inputs, so allow_unused cannot be False")
    root, inputs = GraphRoot(outputs, grad_outputs), as_tensors(inputs, "the inputs")
    wanted = []
    for position, tensor in enumerate(inputs):
        node, index = gradient_edge(tensor)
        if node is None:
            raise RuntimeError(f"input {position} does not require gradients")
        wanted.append((node, index))
    if not wanted:
        raise RuntimeError("grad needs at least one input")

    stand_ins = _stand_ins(root, [node for node, _ in wanted])
    if root in stand_ins:
        run_pass(stand_ins[root], retain_graph, create_graph)

    results = [stand_ins[node].received.get(index) for node, index in wanted]
    for position, result in enumerate(results):
        if result is None and materialize_grads:
            results[position] = zeros_like(inputs[position], requires_grad=create_graph)
        elif result is None and not allow_unused:
            raise RuntimeError(
                f"the outputs do not depend on input {position}; "
                "pass allow_unused=True to get None for it"
            )
    return tuple(results)


class _StandIn(Node):
    """Takes a node's place for one pass. It runs the node only if something behind it is wanted."""

    def __init__(self, node: Node, wanted: bool) -> None:
        self.node = node
        self.wanted = wanted
        self.output_layouts = node.output_layouts
        self.received: dict[int, Tensor | None] = {}

    def run(self, grads: Gradients) -> Gradients:
        grads = self.node.apply_hooks(grads)
        if self.wanted:
            self.received = dict(enumerate(grads))
        if self.next_functions and self.node.fills_grad:
            raise RuntimeError("grad() cannot pass this checkpoint: give it use_reentrant=False")
        return self.node.differentiate(grads) if self.next_functions else ()

    def release(self) -> None:
        if self.next_functions:
            self.node.release()


def _stand_ins(root: Node, wanted: list[Node]) -> dict[Node, _StandIn]:
    """A stand-in for each wanted node, and for each node on a path from root to one of them."""
    consumers: dict[Node | None, list[Node]] = defaultdict(list)
    for node in count_consumers(root):
        for target, _ in node.next_functions:
            consumers[target].append(node)

    stand_ins = {node: _StandIn(node, wanted=True) for node in wanted}
    stack = list(stand_ins)
    while stack:
        for node in consumers[stack.pop()]:
            if node not in stand_ins:
                stand_ins[node] = _StandIn(node, wanted=False)
                stack.append(node)

    for node, stand_in in stand_ins.items():
        edges = [(target and stand_ins.get(target), i) for target, i in node.next_functions]
        if any(target is not None for target, _ in edges):
            stand_in.next_functions = tuple(edges)
    return stand_ins
