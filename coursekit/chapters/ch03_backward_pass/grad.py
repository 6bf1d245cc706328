"""The challenge of chapter 03: `autograd.grad`, running only the nodes that it needs."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator

from coursekit.chapters.ch02_tensors_and_functions.cases import SumAndDouble
from coursekit.checks.observations import show
from coursekit.checks.rules import attempt, draw, leaf
from coursekit.checks.sweeps import Chooser, sweep_of
from coursekit.model import Case, GetAnswer, Observation, Probe
from coursekit.standalone import Challenge
from minitorch import Tensor, is_grad_enabled, set_grad_enabled
from minitorch.autograd import Context, Node
from minitorch.autograd.core import Gradients, count_consumers, gradient_edge

from . import grad_variants, programs
from .cases import Block
from .passes import HALF_RECORDED, KEEP_EITHER_GRAPH, large_graph_cases, own_work_case

# From the leaves a and b, to the output and the inputs to ask about.
Build = Callable[[Tensor, Tensor], tuple[Tensor, list[Tensor]]]

_STARTER = '''
from minitorch import Tensor, ones_like
from minitorch.autograd.core import count_consumers, gradient_edge


def gradients_of(output: Tensor, inputs: list[Tensor]) -> list[Tensor | None]:
    """The gradient of output with respect to each input, or None where none arrives."""
    raise NotImplementedError  # about 25 lines
'''
_GRADS = "The gradients are to be returned, and nothing else. Which nodes write to a .grad?"
_NEEDLESS = "Nothing that this rule returns can reach an input. How could you know that beforehand?"
_TWICE = (
    "One pass serves all the inputs, and each node waits for all its gradients. Do you start a "
    "pass for each input, or run a node once for each gradient that arrives?"
)
_GRADIENT = (
    "An input's gradient is the total that arrives at its edge, or None if nothing does. The "
    "results stand in the order of the inputs."
)
_KIND = (
    "A gradient has its input's dtype, and with recording on, a graph if it depends on a leaf. Is "
    "the seed a constant of the output's dtype? Are the sums tensor operations, and is the switch "
    "left alone?"
)
_ORDER = (
    "Here a short path and a long one lead to one node. It has to run once, on the total from "
    "both, and all that it sends has to arrive. Does it run before its last consumer, or does the "
    "pass skip it or end too soon?"
)
_TWO_ARRIVALS = (
    "Here gradients reach the input by a short path and a long one, and its result has to be their "
    "total. Does the pass end, or take the result, as soon as something has arrived? Is the longer "
    "path skipped, or does one gradient overwrite the other?"
)
_NEEDED = (
    "Here the sine's node reaches a only through the node of h, which the output also reaches "
    "directly. Both have to run, the sine's first. Is a node marked as needed before all those "
    "behind it are settled? Does one run before its last consumer, or the pass end too soon?"
)
_ONE_BRANCH = (
    "Here only one of two branches leads to the input. The other's rules do not run, and a still "
    "gets its whole gradient. Does the pass end at a node that it skips, or look up an entry that "
    "such a node never got?"
)
_SHARED = (
    "Here a sum hands one tensor to both its edges, and only a gets a second gradient. Each input "
    "needs its own complete total. Adding in place would change b's too: is each total a new "
    "tensor? Is a result taken before its last gradient arrives?"
)
_CONSTANT = (
    "Here an operand is a constant, so one edge leads to None, and its gradient is None. Do you "
    "skip just that edge, in every loop, and keep each other result with its own edge?"
)
_NONE = (
    "Here a rule returns None. That adds nothing to a total, and takes nothing from it, but the "
    "node behind it must not be left waiting. An input that gets nothing else has None."
)
_AMONG = (
    "Here the output is one of several inputs, and alone it passes. Each of the others still has "
    "its own gradient, or None. Does a shortcut for the output answer for them too, or end the "
    "pass?"
)
_SLOTS = (
    "Here a node has two outputs. Each has an edge and a total of its own, which is None if "
    "nothing arrives there. Do you keep the index of every edge and input? Does one slot stand for "
    "the whole node, as when you decide whether it runs?"
)
_ITSELF = (
    "Here the output is an input too, and it may be a leaf, with no grad_fn. Its gradient is the "
    "seed, in its own shape and dtype, and no rule has to run for that."
)


def _watch_rules(output: Tensor) -> list[Node]:
    """A list to which each rule's node behind output adds itself whenever it runs."""
    ran: list[Node] = []

    def differentiate(node: Context, grads: Gradients) -> Gradients:
        ran.append(node)
        return Context.differentiate(node, grads)

    for node in count_consumers(output.grad_fn) if output.grad_fn else ():
        if isinstance(node, Context):
            programs.intercept(node, "differentiate", differentiate)
    return ran


def _kinds(results: Gradients) -> str:
    return str([None if g is None else (str(g.dtype), g.requires_grad) for g in results])


def _cases(rng: Generator, answer: GetAnswer) -> Iterator[Case]:
    first, second = draw(rng, (2,))
    row, column = draw(rng, (3,)), draw(rng, (2, 1))

    def case(text: str, build: Build, idle: Sequence[str] = (), values: Any = None) -> Case:
        """`idle` names the operations whose rules need not run."""

        def probe() -> Probe:
            a, b = map(leaf, values or (first, second))
            shown = f"{show(a.array)} and {show(b.array)}".replace("\n", "")
            yield Observation("a and b", shown, is_context=True)
            output, inputs = build(a, b)
            ran = _watch_rules(output)
            results = answer()(output, inputs)
            count = len(results) if isinstance(results, list | tuple) else "it is no list"
            yield Observation("the length of the result", count, "There is one for each input.")
            is_repeated = len(set(ran)) < len(ran)
            yield Observation("a rule ran more than once", is_repeated, _TWICE, is_telling=True)
            for position, result in enumerate(results):
                yield Observation(f"the gradient for input {position}", result, _GRADIENT)
            is_clean = a.grad is b.grad is None
            yield Observation("every .grad is still None", is_clean, _GRADS, is_telling=True)
            names = {node.name() for node in ran}
            needless = ", ".join(sorted(n for n in names if n.removesuffix("Backward") in idle))
            label = "rules that ran needlessly"
            yield Observation(label, needless or "none", _NEEDLESS, is_telling=True)
            label = "each result's dtype, and whether it has a graph"
            yield Observation(label, _kinds(results), _KIND, is_telling=True)

        return Case(text, probe)

    def then_backward() -> Probe:
        a, b = leaf(first), leaf(second)
        a.grad = leaf(5.0, False)
        y = (a * b).sin()
        yield Observation("the gradient for a", answer()(y, [a])[0])
        yield Observation("a.grad, which was 5", a.grad, _GRADS)
        yield from attempt(y.backward, "The caller may still want to use this graph.")

    def twice(build: Callable[[Tensor], Tensor]) -> Probe:
        a = leaf(first)
        (slope,) = answer()(build(a), [a])
        advice = "Recording was on. A gradient that is made with tensor operations has a graph."
        yield Observation("the gradient has a graph", slope.requires_grad, advice)
        if slope.requires_grad:
            yield Observation("the second derivative", answer()(slope, [a])[0], advice)

    def switched_off() -> Probe:
        a = leaf(first)
        y = a.sin() * a
        with set_grad_enabled(False):
            (slope,) = answer()(y, [a])
            is_on = is_grad_enabled()
        yield Observation("the gradient for a", slope)
        yield Observation("it has a graph", getattr(slope, "requires_grad", None))
        yield Observation("recording is on afterwards", is_on)

    def again() -> Probe:
        a, b = leaf(first), leaf(second)
        y = a.sin() * b.exp()
        for name, each in [("a", a), ("b", b), ("a, again", a)]:
            yield Observation(f"the gradient for {name}", answer()(y, [each])[0])

    def unused_output(a: Tensor, b: Tensor) -> tuple[Tensor, list[Tensor]]:
        total, double = SumAndDouble.apply(a)
        return double.sin(), [total, double]

    def differentiate(output: Tensor, x: Tensor) -> Any:
        return answer()(output, [x])[0]

    def both_outputs(asked: str, a: Tensor, b: Tensor) -> tuple[Tensor, list[Tensor]]:
        p, q = SumAndDouble.apply(a * b)
        return p.sin() * q, [{"p": p, "q": q, "a": a}[name] for name in asked]

    yield case("a.sin(), for [a]", lambda a, b: (a.sin(), [a])).hinting(
        "This graph has one rule. The pass starts with ones at the output's edge, and the rule's "
        "node takes a list with a slot for each output. The result is what then arrives at a's "
        "edge. Which step goes wrong?"
    )
    yield case("a.sin().exp().cos(), for [a]", lambda a, b: (a.sin().exp().cos(), [a])).hinting(
        "One rule passes, and this is a chain. A node is needed if an input lies any number of "
        "steps behind it. Do you decide that from the inputs' end, and run the nodes from the "
        "output's?"
    )
    yield case("a * b, for [b, a]", lambda a, b: (a * b, [b, a])).hinting(
        "Here a node has two edges, and there are two inputs. Does each of its results go along "
        "the edge at the same position? Is your list in the order of `inputs`?"
    )
    yield case("a.sin() * 3, for [a]", lambda a, b: (a.sin() * 3, [a])).hinting(_CONSTANT)
    yield case("3 / a, for [a]", lambda a, b: (3 / a, [a])).hinting(_CONSTANT)
    yield case("a * b, for [b, a, b]", lambda a, b: (a * b, [b, a, b])).hinting(
        "Here an input is listed twice. It gets its whole gradient in both positions. Does a dict "
        "or a pop lose one of them?"
    )
    yield case("a.sin(), for [a, b]", lambda a, b: (a.sin(), [a, b])).hinting(
        "Here the output does not depend on b, so b's node is not in the graph at all. Its entry "
        "is None, and not zeros or an error."
    )
    yield case("a.sin() * 0, for [a]", lambda a, b: (a.sin() * 0, [a])).hinting(
        "Here the output and a gradient are 0. That differs from None. Is a tensor used as a "
        "condition, as in `if grad` or `grad or ...`? Is the seed computed from the output's value?"
    )
    yield case(
        "a * b.sin(), for [b, a]", lambda a, b: (a * b.sin(), [b, a]), values=(first, first)
    ).hinting(
        "Here two inputs have equal values. They are different tensors, but `==`, `in` and "
        "`.index` on a list compare values. What tells them apart?"
    )
    yield case("a.sin(), for [b]", lambda a, b: (a.sin(), [b]), ["Sin"])
    yield case("a * a * 3, for [a]", lambda a, b: (a * a * 3, [a])).hinting(
        "Here one node has two edges to the same place. Each delivers a gradient, and the two are "
        "added. Does a dict or a set merge the edges, or does one gradient overwrite the other?"
    )
    yield case(
        "a.sin() * b.exp(), for [a]", lambda a, b: (a.sin() * b.exp(), [a]), ["Exp"]
    ).hinting(_ONE_BRANCH)
    yield case(
        "a.sin() * (3 * b).exp(), for [a]", lambda a, b: (a.sin() * (3 * b).exp(), [a]), ["Exp"]
    ).hinting(_ONE_BRANCH)
    yield case("h = a.exp(); h.sin(), for [h]", lambda a, b: ((h := a.exp()).sin(), [h]), ["Exp"])
    yield case(
        "h = a.exp(); h.sin(), for [h, a]", lambda a, b: ((h := a.exp()).sin(), [h, a])
    ).hinting(
        "Here one input is made from the other, so the node of h has to run too. Does your pass "
        "go on past an input, and keep what arrived there?"
    )
    yield case("y = a.sin(), for [y]", lambda a, b: (y := a.sin(), [y]), ["Sin"]).hinting(_ITSELF)
    yield case("the leaf a itself, for [a]", lambda a, b: (a, [a])).hinting(_ITSELF)
    yield case("y = a.sin(), for [y, a]", lambda a, b: (y := a.sin(), [y, a])).hinting(_AMONG)
    yield case("the leaf a itself, for [b, a]", lambda a, b: (a, [b, a])).hinting(_AMONG)
    yield case("a * a.sin(), for [a]", lambda a, b: (a * a.sin(), [a])).hinting(_TWO_ARRIVALS)
    yield case(
        "h = a.exp(); h * (h * a), for [a]", lambda a, b: ((h := a.exp()) * (h * a), [a])
    ).hinting(_ORDER)
    yield case(
        "h = a.exp(); (h * a) * h, for [a]", lambda a, b: (((h := a.exp()) * a) * h, [a])
    ).hinting(_ORDER)
    yield case(
        "h = a.exp(); h * h.sin(), for [a]", lambda a, b: ((h := a.exp()) * h.sin(), [a])
    ).hinting(_NEEDED)
    yield case(
        "h = a.exp(); h.sin() * h, for [a]", lambda a, b: ((h := a.exp()).sin() * h, [a])
    ).hinting(_NEEDED)
    yield case("(a + b) + a, for [a, b]", lambda a, b: ((a + b) + a, [a, b])).hinting(_SHARED)
    yield case("p, q = f(a * b); p.sin() * q, for [q, p]", partial(both_outputs, "qp")).hinting(
        _SLOTS
    )
    yield case("p, q = f(a * b); p.sin() * q, for [q, p, a]", partial(both_outputs, "qpa")).hinting(
        "Asking for q and p passes. Here a is asked for too, so the node of f has to run on both "
        "its totals, and both are still results afterwards. Does it wait for both slots, and get "
        "both? Is either lost when you free its inbox?"
    )
    yield case("p, q = f(a * b); p.sin() * q, for [q, a]", partial(both_outputs, "qa")).hinting(
        "This graph passes if both outputs of f are asked for, and here only q is. The node of f "
        "runs for a's sake, so it needs p's gradient too. Do you drop that gradient, or skip the "
        "rule that sends it?"
    )
    yield case("p, q = f(a); q.sin(), for [p, q]", unused_output, ["SumAndDouble"])
    yield case(
        "the second of two outputs of one node, for [a]",
        lambda a, b: (SumAndDouble.apply(a)[1], [a]),
    ).hinting(_SLOTS)
    yield case(
        "f(a.sin()) * b + f(b), for [a, b], where the backward of f returns None",
        lambda a, b: (Block.apply(a.sin()) * b + Block.apply(b), [a, b]),
    ).hinting(_NONE)
    yield case(
        "f(a) + a.sin(), for [a], where the backward of f returns None",
        lambda a, b: (Block.apply(a) + a.sin(), [a]),
    ).hinting(_NONE)
    yield case(
        "(a * b).sum(), for [a, b]", lambda a, b: ((a * b).sum(), [a, b]), values=(row, 2 * row)
    ).hinting(
        "Here the inputs have several elements, and single numbers pass. Is a tensor used as a "
        "condition, or compared with `==` or `in`? Does the seed have the output's shape?"
    )
    yield case(
        "(a * b).sum(), with broadcasting, for [a, b]",
        lambda a, b: ((a * b).sum(), [a, b]),
        values=(row, column),
    ).hinting(
        "Here the inputs are broadcast, and equal shapes pass. node.run sums each gradient back to "
        "its input's shape. Do you run the nodes through it, or call their rules directly?"
    )
    yield case(
        "an output of shape (1, 1), for itself", lambda a, b: (a, [a]), values=([[first]], second)
    ).hinting(_ITSELF)
    yield Case("three calls on the graph of a.sin() * b.exp()", again).hinting(
        "One call passes, and here there are several on one graph. Does a call release the nodes, "
        "or leave something behind for the next?"
    )
    yield Case("a.sin() * a, for [a], with recording off", switched_off).hinting(
        "Here the caller has turned recording off. The gradient is the same, but it has no graph, "
        "and the switch stays off. Does your code set the switch?"
    )
    yield Case("y = (a * b).sin(), for [a], and then y.backward()", then_backward)
    yield Case("the gradient of the gradient of a.sin() * a", partial(twice, lambda a: a.sin() * a))
    for text, build in HALF_RECORDED.items():
        probe = partial(twice, build)
        yield Case(f"the gradient of the gradient of {text}", probe, hint=KEEP_EITHER_GRAPH)
    yield from large_graph_cases(differentiate, first)
    advice = "The engine's grad is what you are to build here."
    yield own_work_case(differentiate, "minitorch.autograd.grad:grad", advice)

    def any_graph(program: str, names: list[str], dtype: str, recording: bool) -> Probe:
        a, b = leaf(np.array(first, dtype)), leaf(np.array(second, dtype))
        made = programs.run(program, a, b)
        inputs, nodes = [made[name] for name in names], programs.nodes_behind(made["y"])
        ran, saved = _watch_rules(made["y"]), programs.holding(nodes)
        with set_grad_enabled(recording):
            results = answer()(made["y"], inputs)
            is_on = is_grad_enabled()
        for position, result in enumerate(results):
            tolerance = 1e-4 if dtype == "float32" else 1e-9
            yield Observation(f"the gradient for input {position}", result, tolerance=tolerance)
        label = "each result's dtype, and whether it has a graph"
        yield Observation(label, _kinds(results), _KIND, is_telling=True)
        ends = {gradient_edge(each)[0] for each in inputs}
        needless = [node for node in ran if ends.isdisjoint(count_consumers(node).keys() - {node})]
        yield Observation("a rule ran needlessly", bool(needless), _NEEDLESS, is_telling=True)
        is_repeated = len(set(ran)) < len(ran)
        yield Observation("a rule ran more than once", is_repeated, _TWICE, is_telling=True)
        is_clean = a.grad is b.grad is None and programs.holding(nodes) == saved
        yield Observation("every .grad and saved tensor is as it was", is_clean)
        yield Observation("recording is on afterwards", is_on)

    choose, trials = Chooser(), []
    for program in programs.programs(40):
        made = [name for line in program.split("; ") for name in line.split(" = ")[0].split(", ")]
        names = [choose(["a", "b", *made]) for _ in range(choose([0, 1, 1, 2, 2, 3, 3, 4]))]
        dtype, recording = choose(["float64", "float64", "float32"]), choose([True, True, False])
        text = f"{program}, in {dtype}, with the inputs [{', '.join(names)}] and {recording=}"
        trials.append(Case(text, partial(any_graph, program, names, dtype, recording)))
    yield sweep_of(programs.DESCRIPTION, trials, programs.FEATURES)


GRAD = Challenge(
    "03.grad",
    f"{__package__}.grad_answer:gradients_of",
    _cases,
    grad_variants.MISTAKES,
    grad_variants.ALTERNATIVES,
    starter=_STARTER,
    forbidden=["sys.setrecursionlimit"],
)
