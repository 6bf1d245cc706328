"""What the checks of chapter 03 try on the two walks over the graph."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import cycle, pairwise

from numpy.random import Generator

from coursekit.chapters.ch01_scalar_autograd.graph_cases import MANY_LENGTHS
from coursekit.chapters.ch02_tensors_and_functions.cases import SumAndDouble
from coursekit.checks.effort import Budget
from coursekit.checks.observations import show
from coursekit.checks.rules import attempt, draw, leaf
from coursekit.checks.sweeps import Chooser, sweep_of
from coursekit.model import Case, Observation, Probe
from minitorch import Tensor
from minitorch.autograd import Node, backward, grad
from minitorch.autograd.core import Gradients, count_consumers, gradient_edge, propagate

from . import programs
from .cases import Block
from .passes import HALF_RECORDED, KEEP_EITHER_GRAPH

_TWO_PATHS = (
    "Here a short path and a long one lead to the same node, and simpler graphs pass. It has to "
    "wait until every edge that leads to it has reported, and then run once, on the total."
)
_ONE_OF_TWO = (
    "Here only one of a node's two outputs is used. Its gradient goes into the slot that the edge "
    "names, and the other slot stays None. Look at how you make and fill the slots: are they one "
    "shared list, as [[]] * n gives, padded with zeros, or wrongly indexed?"
)
_NONE = (
    "Here a rule returns None along an edge that leads to a node. That adds nothing to the slot, "
    "and takes nothing from it. But the edge has reported, and the node still runs, on a full "
    "list of slots, even if all are None."
)


def count_consumers_cases(rng: Generator) -> Iterator[Case]:
    """The cases of 03.count_consumers, smallest first."""

    def probe(wiring: dict[str, list[str]], *, is_repeated: bool = False) -> Probe:
        """A target is a node's name, "None", or as in "A[1]", a name and the index of an output."""
        budget = Budget(len(wiring))
        watched = budget.watching(Node, "next_functions")
        nodes: dict[str, Node] = {name: watched() for name in wiring}
        edges = {
            name: tuple((nodes.get(t.removesuffix("[1]")), int("[1]" in t)) for t in targets)
            for name, targets in wiring.items()
        }
        for name, node in nodes.items():
            node.next_functions = edges[name]
        effort, counts = budget.run(partial(count_consumers, nodes["root"]))
        yield effort
        if not effort.value:
            return
        if is_repeated:
            if isinstance(counts, dict):
                counts.clear()  # it is the caller's own
            counts = count_consumers(nodes["root"])
        yield Observation("the result is a dict", isinstance(counts, dict), "Return the counts.")
        advice = (
            "An edge is a pair, and its first element may be None. Only nodes are counted, and "
            "none is left over from an earlier call."
        )
        yield Observation("every key is a node", set(counts) <= set(nodes.values()), advice)
        advice = "Each node has an entry, from the root to the last: the edges that lead to it."
        for name in [*wiring][:5] + [*wiring][-1:] * (len(wiring) > 5):
            yield Observation(f"the count for {name}", counts.get(nodes[name], "no entry"), advice)
        unchanged = all(node.next_functions == edges[name] for name, node in nodes.items())
        advice = "The pass has yet to follow these edges. Only read them."
        yield Observation("the edges are left unchanged", unchanged, advice, is_telling=True)

    def case(hint: str = "", **targets: str) -> Case:
        wiring = {name: each.split() for name, each in targets.items()}
        edges = [f"{name} → {target}" for name, each in wiring.items() for target in each]
        description = f"the edges {', '.join(edges)}" if edges else "root alone"
        return Case(description, partial(probe, wiring), hint=hint)

    nowhere = (
        "Here an edge leads to None. It is no node, so it gets no entry, and the edges before and "
        "after it count as usual. Do you skip just that edge?"
    )
    shared = (
        "Here several nodes have an edge to the same node. Every one of those edges counts, even "
        "if the node has been seen, but its own edges are followed only once."
    )
    yield case(root="")
    yield case(root="A", A="B", B="")
    yield case(nowhere, root="None A", A="")
    yield case(nowhere, root="A None B", A="None", B="")
    yield case(
        "Here one node has two edges to the same node. Each will deliver a gradient, so each "
        "counts, but the node behind them is explored once. Does a set or a dict merge them?",
        root="A A",
        A="B",
        B="",
    )
    yield case(shared, root="A B", A="B", B="C", C="")
    yield case(shared, root="B A", A="B", B="C", C="")
    yield case(shared, root="A B C", A="C", B="A C", C="D", D="")
    yield case(
        "Here edges lead to different outputs of one node: A[1] is its second. It is still one "
        "node, with one count, and its own edges count once. Does the index affect your code?",
        root="A A[1]",
        A="B[1]",
        B="",
    )
    yield Case(
        "the edges root → A, A → B, counted for the second time",
        partial(probe, {"root": ["A"], "A": ["B"], "B": []}, is_repeated=True),
        hint="A first call on this graph passes. Does it leave something behind, in a default "
        "argument, in a global variable, or on the nodes?",
    )
    deep = (
        "Small graphs pass, and this one is 3,000 deep. Does your code stop at some depth, or "
        "search a list where a dict would do?"
    )
    for description, length, width, hint in [
        ("50 diamonds in a row", 50, 2, ""),
        ("3,000 nodes in a chain", 3000, 1, deep),
    ]:
        names = ["root", *(f"node {i}" for i in range(1, length + 1))]
        long = {name: [to] * width for name, to in pairwise(names)}
        yield Case(description, partial(probe, long | {names[-1]: []}), hint=hint)
    forks: dict[str, list[str]] = {"root": ["top 0"]}
    for i in range(50):
        sides = [f"left {i}", f"right {i}"]
        forks |= {f"top {i}": sides} | {side: [f"top {i + 1}"] for side in sides}
    yield Case("50 diamonds in a row, each of four nodes", partial(probe, forks | {"top 50": []}))
    rungs = ["root", *(f"node {i}" for i in range(1, 130))]
    ladder = {name: rungs[i + 1 : i + 3] for i, name in enumerate(rungs)}
    yield Case("130 nodes with edges to the next two", partial(probe, ladder), hint=MANY_LENGTHS)

    choose, trials = Chooser(), []
    for _ in range(30):
        names = ["root", "A", "B", "C", "D"]
        wiring: dict[str, list[str]] = {name: [] for name in names}
        for n, name in enumerate(names[1:], 1):
            for _ in range(choose([1, 2, 3])):
                edges = wiring[choose(names[:n])]
                for target in [name + choose(["", "", "[1]"]), *["None"] * choose([0, 0, 0, 1])]:
                    edges.insert(choose(range(len(edges) + 1)), target)
        trials.append(case("", **{name: " ".join(each) for name, each in wiring.items()}))
    features = "equal edges, shared nodes, second outputs and edges to None"
    yield sweep_of("many small graphs", trials, features)


def _watched_pass(output: Tensor, seed: Tensor, **options: bool) -> Probe:
    """Run backward, and observe how each node was called."""
    assert output.grad_fn is not None
    runs = dict.fromkeys(count_consumers(output.grad_fn), 0)
    misfits: list[str] = []
    empty_slots: list[int] = []

    def run(node: Node, inbox: Gradients) -> Gradients:
        runs[node] += 1
        if len(inbox) == node.output_count and all(isinstance(g, Tensor | None) for g in inbox):
            empty_slots.append(sum(each is None for each in inbox))
            return Node.run(node, inbox)
        misfits.append(f"{node.name()} was given [{', '.join(type(g).__name__ for g in inbox)}]")
        return [None] * len(node.next_functions)

    for node in runs:
        programs.intercept(node, "run", run)
    output.backward(seed, **options)  # type: ignore[arg-type]
    yield Observation(
        "inboxes that do not fit their node",
        misfits[0] if misfits else "none",
        "An inbox has one slot for each output of the node that receives it, whether many "
        "gradients arrive or none. A slot holds a Tensor, or else None. When do you make an "
        "inbox, and what decides its length?",
        is_telling=True,
    )
    yield Observation(
        "a node that ran more than once",
        next((node.name() for node, count in runs.items() if count > 1), "none"),
        "Each node runs once, when all its edges have reported. Is this one made ready for each "
        "edge, left among the ready nodes after its run, or also run outside your loop?",
    )
    yield Observation(
        "a node that never ran",
        next((node.name() for node, count in runs.items() if count == 0), "none"),
        "It never became ready, or your loop did not get to it. Whose count goes down when an "
        "edge reports, and does every edge? Is a ready node skipped, or does the loop end while "
        "one is left?",
    )
    advice = "A slot holds None if no gradient was sent to it, and otherwise a tensor."
    yield Observation("slots that held None", sum(empty_slots), advice)


def propagate_cases(rng: Generator) -> Iterator[Case]:
    """The cases of 03.propagate, smallest first."""
    start, incoming = draw(rng, (2, 2))

    def case(text: str, build: Callable[[Tensor], Tensor], hint: str = "") -> Case:
        def probe() -> Probe:
            x, seed = leaf(start), leaf(incoming, False)
            yield Observation(
                "x and the seed", f"{show(start)} and {show(incoming)}", is_context=True
            )
            yield from _watched_pass(build(x), seed)
            advice = "Each result of a node goes along the edge at its own position, unchanged."
            yield Observation("x.grad", x.grad, advice)
            advice = "A gradient that arrives may be shared. Never change one in place."
            yield Observation("the seed, afterwards", seed, advice, is_telling=True)

        return Case(text, probe, hint=hint)

    def twice(retain_graph: bool) -> Probe:
        x = leaf(start)
        y = x.sin() + x
        y.backward(leaf(incoming, False), retain_graph=retain_graph)
        advice = "A node is released after it has run, unless retain_graph is true."
        yield from attempt(lambda: y.backward(leaf(incoming, False)), advice)
        if retain_graph:
            advice = "Each pass starts afresh. Is a count, an inbox or an edge left changed?"
            yield Observation("x.grad", x.grad, advice)

    def releases(*, retain_graph: bool, create_graph: bool = False) -> Probe:
        x = leaf(start)
        y = (x.exp().sin() + Block.apply(x.cos())) * x
        assert y.grad_fn is not None
        nodes = list(count_consumers(y.grad_fn))
        y.backward(leaf(incoming, False), retain_graph=retain_graph, create_graph=create_graph)
        holding = sorted(node.name() for node in nodes if node.peek_saved())
        yield Observation("nodes that still hold saved tensors", ", ".join(holding) or "none")

    def two_seeds() -> Probe:
        x = leaf(start)
        h = x.sin()
        backward([h, h.exp()], [leaf(incoming, False), leaf(start, False)])
        yield Observation("x.grad", x.grad)

    def second_order(build: Callable[[Tensor], Tensor]) -> Probe:
        x = leaf(start)
        (first,) = grad(build(x), x, leaf(incoming, False), create_graph=True)
        has_graph = first is not None and first.requires_grad
        advice = "Here the pass itself is recorded, and a sum of raw arrays has no graph."
        yield Observation("the gradient can be differentiated in turn", has_graph, advice)
        if first is not None and has_graph:
            yield Observation("the second derivative", grad(first.sum(), x)[0], advice)

    def chain(x: Tensor) -> Tensor:
        for _ in range(1200):
            x = -x
        return x

    def both(x: Tensor) -> Tensor:
        total, double = SumAndDouble.apply(x)
        return total * double

    def uneven(x: Tensor) -> Tensor:
        total, double = SumAndDouble.apply(x)
        return double * double + double.sin() * total

    def twice_each(x: Tensor) -> Tensor:
        total, double = SumAndDouble.apply(x)
        return (total + double) + (total + double)

    meet = (
        "Here several gradients are sent to one slot, and chains pass. The slot needs their total, "
        "in a new tensor, since each may be shared. The node runs once, after the last edge."
    )
    slots = (
        "Here both outputs of a node are used. Each slot needs the total of just the gradients "
        "whose edges name it. Are the slots in order, and does the node wait for the edges to both?"
    )
    yield case("y = x.sin()", lambda x: x.sin())
    yield case(
        "y = (3 * x).sin()",
        lambda x: (3 * x).sin(),
        "Here a node has two inputs and one output, and one of its edges leads to None. Do you "
        "skip just that edge? Does its inbox have a slot for each output, and does each result go "
        "along its own edge?",
    )
    yield case(
        "y = (c / x).sin() * c, for a constant c",
        lambda x: (Tensor(start * 2) / x).sin() * Tensor(start * 2),
        "Here some edges lead to None, before or after one that leads to a node. Skip just those, "
        "and keep each other result with the edge at its own position.",
    )
    yield case("y = x + x", lambda x: x + x, meet)
    yield case("y = x.sin() + x.cos()", lambda x: x.sin() + x.cos(), meet)
    yield case("y = (x + x) + (x + x.sin())", lambda x: (x + x) + (x + x.sin()), meet)
    yield case("h = x.exp(); y = h * h.sin()", lambda x: (h := x.exp()) * h.sin(), _TWO_PATHS)
    yield case("h = x.exp(); y = h.sin() * h", lambda x: (h := x.exp()).sin() * h, _TWO_PATHS)
    of_two = "output of a node that has two"
    yield case(f"the second {of_two}", lambda x: SumAndDouble.apply(x)[1], _ONE_OF_TWO)
    yield case(f"the first {of_two}", lambda x: SumAndDouble.apply(x)[0] * x, _ONE_OF_TWO)
    yield case("the product of both outputs of one node", both, slots)
    yield case("two outputs of one node, the second used three times", uneven, slots)
    yield case(
        "y = (u + v) + (u + v), for the two outputs u and v of one node",
        twice_each,
        "Here two slots of one node each get two gradients, and each needs its own total. The "
        "first to reach a slot may be shared, whatever the other slot holds by then. Do you ever "
        "add in place, or decide what to do with one slot by looking at another?",
    )
    yield case(
        "y = x.sin() * 0",
        lambda x: x.sin() * 0,
        "Here the gradients are all zeros. That is a value like any other, and differs from None. "
        "Does a test of yours skip it?",
    )
    yield case(
        "y = (x * 1e20).clone() * 1e-20",
        lambda x: (x * 1e20).clone() * 1e-20,
        "Here a gradient is tiny on its way, and ordinary at the end. Is anything rounded, or "
        "skipped for being below a threshold?",
    )
    blocked = "where the backward of f returns None"
    yield case(f"y = f(x), {blocked}", Block.apply, _NONE)
    yield case(f"y = f(x) + x, {blocked}", lambda x: Block.apply(x) + x, _NONE)
    yield case(f"y = x + f(x.sin()), {blocked}", lambda x: x + Block.apply(x.sin()), _NONE)
    yield case(
        f"y = f(x) + x.sin().exp(), {blocked}", lambda x: Block.apply(x) + x.sin().exp(), _NONE
    )
    yield case(
        f"y = x.sin().exp() + f(x), {blocked}", lambda x: x.sin().exp() + Block.apply(x), _NONE
    )
    yield case(
        f"y = x + f(u), for one of a node's two outputs u, {blocked}",
        lambda x: x + Block.apply(SumAndDouble.apply(x)[0]),
        "Here no gradient reaches a node with two outputs. It still runs, on an inbox with a slot "
        "for each. Is an inbox made only when a gradient arrives?",
    )
    yield Case("h = x.sin(); one pass from both h and h.exp()", two_seeds).hinting(
        "Here the root has two edges and two seeds, and one output was made from the other. Each "
        "seed travels along its own edge, and the node of h has to wait for its seed and for "
        "h.exp(). Is the root treated like any other node?"
    )
    yield Case("two passes, the first with retain_graph=True", partial(twice, True))
    yield Case("two passes, the first with retain_graph=False", partial(twice, False))
    for retain_graph, create_graph in [(True, False), (False, False), (False, True)]:
        yield Case(
            f"y = (x.exp().sin() + f(x.cos())) * x, {blocked}, "
            f"with {retain_graph=}, {create_graph=}",
            partial(releases, retain_graph=retain_graph, create_graph=create_graph),
            hint="Here each node is looked at after the pass. retain_graph alone decides whether "
            "they are released, and it holds for all of them, even one that no gradient reached.",
        )
    yield Case(
        "a second derivative of y = x.sin() * x", partial(second_order, lambda x: x.sin() * x)
    )
    for text, build in HALF_RECORDED.items():
        probe = partial(second_order, build)
        yield Case(f"a second derivative of y = {text}", probe, hint=KEEP_EITHER_GRAPH)
    yield case(
        "a chain of 1,200 operations",
        chain,
        "Small graphs pass, and this one is 1,200 deep. Does your loop stop at some depth?",
    )

    def own_root() -> Probe:
        x = leaf(start)
        runs: list[Gradients] = []

        class Root(Node):
            def differentiate(self, grads: Gradients) -> Gradients:
                runs.append(grads)
                return [leaf(incoming, False), None, None, leaf(start, False)]

        root, edge = Root(), gradient_edge(x.sin())
        root.next_functions = (edge, (None, 0), edge, edge)
        root.save_for_backward(x)
        propagate(root, False)
        yield Observation("how often the root ran", len(runs))
        yield Observation("x.grad", x.grad)
        yield Observation("nodes that still hold saved tensors", programs.holding([root]))

    yield Case("a root with a saved tensor, three equal edges and one to None", own_root).hinting(
        "Here the root has a saved tensor, equal edges, and None among its results. Like any "
        "node, it runs once and is released, and each of its edges reports and adds its gradient, "
        "if it has one. Does the root take another path through your code?"
    )

    def any_graph(program: str, retain_graph: bool, create_graph: bool) -> Probe:
        a, b, seed = leaf(start), leaf(incoming), leaf(start + 3, False)
        y = programs.run(program, a, b)["y"]
        nodes = programs.nodes_behind(y)
        yield from _watched_pass(y, seed, retain_graph=retain_graph, create_graph=create_graph)
        yield Observation("the seed, afterwards", seed)
        yield Observation("nodes that still hold saved tensors", programs.holding(nodes))
        for name, each in [("a", a), ("b", b)]:
            yield Observation(f"{name}.grad", each.grad)
        if retain_graph and create_graph:
            has_graph = a.grad is not None and a.grad.requires_grad
            yield Observation("a.grad has a graph", has_graph)
            if a.grad is not None and has_graph:
                (second,) = grad(a.grad.sum(), a, allow_unused=True)
                yield Observation("the second derivative", second)

    modes = cycle([(False, False), (True, True), (False, False), (True, False), (False, True)])
    trials = (
        Case(
            f"{program}, with {retain_graph=}, {create_graph=}",
            partial(any_graph, program, retain_graph, create_graph),
        )
        for program, (retain_graph, create_graph) in zip(programs.programs(40), modes, strict=False)
    )
    yield sweep_of(programs.DESCRIPTION, trials, programs.FEATURES)
