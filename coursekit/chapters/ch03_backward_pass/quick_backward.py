"""The bug hunt of chapter 03: a backward pass that is right on chains and trees alone."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from coursekit.chapters.ch02_tensors_and_functions.cases import SumAndDouble
from coursekit.checks.observations import show
from coursekit.checks.rules import attempt, draw, leaf
from coursekit.checks.sweeps import sweep_of
from coursekit.model import Case, GetAnswer, Mistake, Observation, Probe, Variant, edits_of
from coursekit.standalone import Hunt
from minitorch import Tensor, is_grad_enabled, ones_like, set_grad_enabled
from minitorch.autograd import Node
from minitorch.autograd.core import Gradients

from . import programs
from .cases import Block
from .passes import large_graph_cases, own_work_case

_STARTER = '''
from minitorch import set_grad_enabled


def quick_order(first):
    """This node and every node behind it, in the order in which they are to run."""
    order, seen = [first], {first}
    for node in order:  # the list grows as we go
        for target, _ in node.next_functions:
            if target is not None and target not in seen:
                seen.add(target)
                order.append(target)
    return order


def quick_send(mail, node, grads):
    """Send the gradients that a node has returned along its edges."""
    by_edge = dict(zip(node.next_functions, grads, strict=True))
    for edge, grad in by_edge.items():
        if grad is None:
            continue
        if edge in mail:
            mail[edge] += grad
        else:
            mail[edge] = grad


def quick_backward(output, seed):
    """Do what output.backward(seed) does, for an output that is not a leaf."""
    mail = {(output.grad_fn, output.output_nr): seed}
    with set_grad_enabled(False):
        for node in quick_order(output.grad_fn):
            inbox = [mail.pop((node, index), None) for index in range(node.output_count)]
            quick_send(mail, node, node.run(inbox))
            node.release()
'''

_EQUAL_EDGES = (
    "A node has two edges to one place here, and each of its two gradients has to get there, "
    "exactly once. Print what quick_send is given, and what it goes on to deliver."
)
_TOO_EARLY = (
    "A short path and a long path lead to one node here, and what came by the long one was lost. "
    "Print the order of the nodes. Has each of them heard from all its consumers when it runs?"
)
_SHARED = (
    "A gradient changed after it had been sent, though nothing more was sent along its edge. What "
    "does addition's backward return, and who else is holding that tensor?"
)
_SWITCH = "The recording switch has to be as the caller left it."
_CHAIN = (
    "The pass that you were given gets this chain right, so one of your changes is the cause. Does "
    "each node take its own mail, run before it is released, and send its results on?"
)
_CONSTANT = (
    "Here an operand is a constant, so one edge leads to None, and its gradient is None. Do you "
    "skip just that edge, in every loop, and keep each other result with its own edge?"
)
_TOTAL = (
    "Here several gradients are sent along one edge, and its mail has to be their total. Does one "
    "overwrite another, or get counted twice? Is each sum a new tensor?"
)
_IN_PLACE = (
    "Here a sum hands one tensor to both its edges, and more is then sent along one of them. Is "
    "anything added in place to a tensor that another edge holds too?"
)
_NEVER = (
    "This node never ran. Is it in your order? If you count down, does every edge count, even two "
    "from one node, just as they do in count_consumers? Does a loop end early?"
)
_TWICE = (
    "This node ran more than once. It belongs in the order once, after its last consumer. Is it "
    "listed for each edge that leads to it, or before its count is down to 0?"
)
_EARLY = (
    "This node ran before one of its consumers, so a gradient came too late for it. Print your "
    "order. Does it start at the output, and list each node after its last consumer, however long "
    "the path through that one?"
)
_SLOTS = (
    "Here a node has two outputs. Each has its own edge and its own total, but it is one node, "
    "which runs once, after the consumers of both."
)
_UNRELEASED = (
    "Every node has to be released, even one that no gradient reaches. Does your loop skip a node "
    "that has no mail, or end before it has been through all the nodes?"
)
_NONE = (
    "Here a rule returns None. That adds nothing to the total on its edge, and takes nothing from "
    "it. The node at the end of that edge still has to run."
)


def _watch_runs(nodes: list[Node]) -> list[Node]:
    """A list to which each of the nodes adds itself whenever it runs."""
    ran: list[Node] = []

    def run(node: Node, inbox: Gradients) -> Gradients:
        ran.append(node)
        return Node.run(node, inbox)

    for node in nodes:
        programs.intercept(node, "run", run)
    return ran


def _order_faults(nodes: list[Node], ran: list[Node]) -> list[str]:
    """A node that ran twice, one that ran before a consumer, and one that never ran."""
    twice = (node for node in ran if ran.count(node) > 1)
    early = (to for n, node in enumerate(ran) for to, _ in node.next_functions if to in ran[:n])
    never = (node for node in nodes if node not in ran)
    return [next((node.name() for node in each if node), "none") for each in (twice, early, never)]


def _on_the_order(faults: list[str]) -> Probe:
    labels = ["ran more than once", "ran before a consumer", "never ran"]
    for label, fault, advice in zip(labels, faults, [_TWICE, _EARLY, _NEVER], strict=True):
        yield Observation(f"a node that {label}", fault, advice, is_telling=True)


def _cases(rng: Generator, answer: GetAnswer) -> Iterator[Case]:
    first, second, incoming = draw(rng, (3, 2))

    def case(text: str, build: Callable[[Tensor, Tensor], Tensor], hint: str) -> Case:
        def is_right(a: Tensor, b: Tensor) -> bool:
            twins = leaf(first), leaf(second)
            build(*twins).backward(leaf(incoming, False))
            return all(
                got.grad is None
                if twin.grad is None
                else got.grad is not None and np.allclose(got.grad.array, twin.grad.array)
                for got, twin in zip((a, b), twins, strict=True)
            )

        def probe() -> Probe:
            a, b, seed = leaf(first), leaf(second), leaf(incoming, False)
            values = ", ".join(map(show, (first, second, incoming)))
            yield Observation("a, b and the seed", values, is_context=True)
            nodes = programs.nodes_behind(y := build(a, b))
            ran = _watch_runs(nodes)
            try:
                answer()(y, seed)
            except RuntimeError:  # as when a node is run again after its release
                yield from _on_the_order(_order_faults([], ran))
                raise
            # An odd order is no fault in itself: it only explains a wrong gradient.
            faults, no_faults = _order_faults(nodes, ran), ["none"] * 3
            yield from _on_the_order(no_faults if faults == no_faults or is_right(a, b) else faults)
            yield Observation("a.grad", a.grad)
            yield Observation("b.grad", b.grad)
            yield Observation("the seed, afterwards", seed, _SHARED, is_telling=True)

        return Case(text, probe, hint=hint)

    def failing() -> Probe:
        y, seed = leaf(first).sin(), leaf(incoming, False)
        y.backward(seed)
        yield from attempt(lambda: answer()(y, seed))
        yield Observation("recording is on afterwards", is_grad_enabled())

    def unreached() -> Probe:
        a = leaf(first)
        nodes = programs.nodes_behind(y := Block.apply(a.sin()) + a)
        answer()(y, leaf(incoming, False))
        yield Observation("nodes that still hold saved tensors", programs.holding(nodes))

    def two_graphs() -> Probe:
        a = leaf(first)
        for y in [a.sin(), a.exp()]:
            answer()(y, leaf(incoming, False))
        yield Observation("a.grad", a.grad)

    def afterwards() -> Probe:
        a, seed = leaf(first), leaf(incoming, False)
        y = a.sin()
        answer()(y, seed)
        yield Observation("recording is on afterwards", is_grad_enabled(), _SWITCH)
        advice = "An ordinary backward pass is not recorded."
        yield Observation("a.grad has a graph", getattr(a.grad, "requires_grad", None), advice)
        yield from attempt(lambda: y.backward(seed), "The first pass should have freed the graph.")

    def differentiate(output: Tensor, x: Tensor) -> Tensor | None:
        answer()(output, ones_like(output))
        return x.grad

    def added_to() -> Probe:
        a = leaf(first)
        y, a.grad = a.sin(), leaf(second, False)
        with set_grad_enabled(False):
            answer()(y, leaf(incoming, False))
            is_on = is_grad_enabled()
        yield Observation("a.grad", a.grad, "A pass adds to .grad. The leaf's node does that.")
        yield Observation("recording is on afterwards", is_on, _SWITCH)

    def both_outputs(a: Tensor, b: Tensor) -> Tensor:
        total, double = SumAndDouble.apply(a)
        return total * double.sin()

    def tangle(a: Tensor, b: Tensor) -> Tensor:
        h = (a * b).sin()
        return ((h + b) + (h + a)) + h * (h * h).exp()

    yield case("y = a.exp().sin()", lambda a, b: a.exp().sin(), _CHAIN)
    yield case(
        "y = a.sin() * b.exp()",
        lambda a, b: a.sin() * b.exp(),
        "A chain passes, and here a node has two edges. Does each of its results go along the edge "
        "at the same position?",
    )
    yield case("y = (3 * a).sin()", lambda a, b: (3 * a).sin(), _CONSTANT)
    yield case("y = a.sin() * a.cos()", lambda a, b: a.sin() * a.cos(), _TOTAL)
    yield case("y = a * a", lambda a, b: a * a, _EQUAL_EDGES)
    yield case(
        "y = a / a",
        lambda a, b: a / a,
        "Here a node has two edges to one place, and unlike in a * a, their gradients differ. Is "
        "each delivered, or does one stand in for both?",
    )
    yield case("y = a * a.sin()", lambda a, b: a * a.sin(), _TOTAL)
    yield case("y = a.sin().exp() * a", lambda a, b: a.sin().exp() * a, _TOTAL)
    yield case("h = a.exp(); y = h * h.sin()", lambda a, b: (h := a.exp()) * h.sin(), _TOTAL)
    yield case(
        "h = a.exp(); y = h * h + a.sin().sin().sin()",
        lambda a, b: (h := a.exp()) * h + a.sin().sin().sin(),
        _TOTAL,
    )
    yield case("y = (a + b) + (b + a)", lambda a, b: (a + b) + (b + a), _IN_PLACE)
    yield case("y = ((a + b) + a).sin()", lambda a, b: ((a + b) + a).sin(), _IN_PLACE)
    yield case(
        "y = a.sin() * 0",
        lambda a, b: a.sin() * 0,
        "Here the gradients are all zeros. That is a value like any other, and differs from None. "
        "Does a test of yours skip it?",
    )
    yield case(
        "y = a.sum() * b",
        lambda a, b: a.sum() * b,
        "Here an operand is broadcast. node.run sums each gradient back to its input's shape. Do "
        "you run the nodes through it, or call their rules directly?",
    )
    yield case(
        "the second output of a node that has two", lambda a, b: SumAndDouble.apply(a)[1], _SLOTS
    )
    yield case("p, q = f(a); y = p * q.sin()", both_outputs, _SLOTS)
    yield case(
        "y = f(a) * a.sin(), where the backward of f returns None",
        lambda a, b: Block.apply(a) * a.sin(),
        _NONE,
    )
    yield case(
        "y = a.sin() * f(a), where the backward of f returns None",
        lambda a, b: a.sin() * Block.apply(a),
        _NONE,
    )
    yield case("h = (a * b).sin(); y = ((h + b) + (h + a)) + h * (h * h).exp()", tangle, _TOTAL)
    yield Case("y = a.sin(), where a has a .grad already, and recording is off", added_to)
    yield Case("y = a.sin(), and then a second pass", afterwards)
    yield Case("y = f(a.sin()) + a, where the backward of f returns None", unreached).hinting(
        "Here no gradient reaches one node. The whole graph is freed all the same. Do you skip the "
        "release of a node that has no mail?"
    )
    yield Case("a pass from a.sin(), and then one from a.exp()", two_graphs).hinting(
        "One pass is right, and here two graphs share a leaf. Does the first leave something "
        "behind, in a default argument, in a global variable, or on the nodes?"
    )
    yield Case("a pass over a graph that has been freed", failing).hinting(
        "Here a rule raises a RuntimeError. As with output.backward, that has to reach the caller, "
        "and the grad mode has to be as it was. Is the mode put back even after an error?"
    )
    yield from large_graph_cases(differentiate, first[0])
    advice = "Fix this loop, and do not call another."
    yield own_work_case(differentiate, "minitorch.autograd.core:propagate", advice)

    def any_graph(program: str) -> Case:
        def probe() -> Probe:
            a, b, seed = leaf(first), leaf(second), leaf(incoming, False)
            y = programs.run(program, a, b)["y"]
            nodes = programs.nodes_behind(y)
            answer()(y, seed)
            yield Observation("a.grad", a.grad)
            yield Observation("b.grad", b.grad)
            yield Observation("the seed, afterwards", seed, _SHARED, is_telling=True)
            label = "nodes that still hold saved tensors"
            yield Observation(label, programs.holding(nodes), _UNRELEASED, is_telling=True)

        return Case(program, probe)

    trials = map(any_graph, programs.programs(27))
    yield sweep_of(programs.DESCRIPTION, trials, programs.FEATURES)


_FIX_EDGES = {
    "    by_edge = dict(zip(node.next_functions, grads, strict=True))\n": "",
    "by_edge.items()": "zip(node.next_functions, grads)",
}
_FIX_SUM = {"mail[edge] += grad": "mail[edge] = mail[edge] + grad"}
_OLD_ORDER = _STARTER[_STARTER.index("    order, seen =") : _STARTER.index("\n\n\ndef quick_send")]
_FIX_ORDER = {
    _OLD_ORDER: """\
    finished, seen, stack = [], {None}, [(first, False)]
    while stack:
        node, is_finished = stack.pop()
        if is_finished:
            finished.append(node)
        elif node not in seen:
            seen.add(node)
            stack += [(node, True), *((target, False) for target, _ in node.next_functions)]
    return finished[::-1]"""
}
_DEPTH_FIRST = {
    _OLD_ORDER: """\
    order, seen, stack = [], {None}, [first]
    while stack:
        node = stack.pop()
        if node not in seen:
            seen.add(node)
            order.append(node)
            stack += [target for target, _ in node.next_functions]
    return order"""
}

_MISTAKES = edits_of(
    _STARTER,
    Mistake("leaves equal edges merged", _FIX_ORDER | _FIX_SUM, hint=_EQUAL_EDGES),
    Mistake("leaves the order breadth first", _FIX_EDGES | _FIX_SUM, hint=_TOO_EARLY),
    Mistake("leaves the sum in place", _FIX_EDGES | _FIX_ORDER, hint=_SHARED),
    Mistake(
        "lists the nodes as a depth-first search meets them",
        _FIX_EDGES | _FIX_SUM | _DEPTH_FIRST,
        hint="Going deep first does not help: a node is still listed when its first consumer "
        "leads you to it. After which of its consumers does it belong?",
    ),
    Mistake(
        "calls the engine's pass",
        source="def quick_backward(output, seed):\n    output.backward(seed)",
        hint="That is a right pass, but it is the engine's. The faults are still to be found.",
    ),
)
_REPAIRED = Variant("sorts by depth-first search", _FIX_EDGES | _FIX_SUM | _FIX_ORDER, _STARTER)
_COPIES = {"mail[edge] = grad": "mail[edge] = grad.clone()", ": seed}": ": seed.clone()}"}

QUICK_BACKWARD = Hunt(
    "03.quick_backward",
    f"{__package__}.quick_backward_answer:quick_backward",
    _cases,
    _MISTAKES,
    [
        _REPAIRED,
        replace(_REPAIRED, name="adds in place to copies", edits=_FIX_EDGES | _FIX_ORDER | _COPIES),
    ],
    starter=_STARTER,
    forbidden=["sys.setrecursionlimit"],
)
