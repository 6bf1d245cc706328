"""What the checks of chapter 02 try on the functions that record a graph."""

from collections.abc import Iterator, Mapping
from functools import partial
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.random import Generator

from coursekit.checks.on_device import sample, with_gradients
from coursekit.checks.rules import draw, leaf
from coursekit.checks.sweeps import Chooser, sweep_of
from coursekit.model import Case, Observation, Probe
from minitorch import Tensor, set_grad_enabled
from minitorch.autograd import Context, Function, Node
from minitorch.autograd.core import (
    AccumulateGrad,
    accumulator_of,
    gradient_edge,
    record,
)
from minitorch.devices import Shape

from .mixed_cases import Weight, mixed_edges


class SumAndDouble(Function):
    """Two outputs of different shapes: x.sum() and 2x."""

    @staticmethod
    def forward(ctx: Context, x: Tensor) -> tuple[Tensor, Tensor]:
        return x.sum(), 2 * x

    @staticmethod
    def backward(ctx: Context, grad_sum: Tensor, grad_double: Tensor) -> Tensor:
        ctx.received = [grad_sum, grad_double]
        return grad_sum + 2 * grad_double


class Multiples(Function):
    """Three outputs of one shape: x, 2x and 3x."""

    @staticmethod
    def forward(ctx: Context, x: Tensor) -> tuple[Tensor, ...]:
        return 1 * x, 2 * x, 3 * x

    @staticmethod
    def backward(ctx: Context, first: Tensor, second: Tensor, third: Tensor) -> Tensor:
        ctx.received = [first, second, third]
        return first + 2 * second + 3 * third


def gradient_edge_cases(rng: Generator) -> Iterator[Case]:
    x, zero, used, frozen = leaf(draw(rng, (2,))), leaf(0.0), leaf(1.5), leaf(2.5)
    weight = Weight(np.ones(2)).requires_grad_()
    y = x.sin()
    _, second = SumAndDouble.apply(x)
    *_, third = Multiples.apply(x)
    leaves = [x, zero, used, frozen, weight]
    nodes: dict[Any, str] = {accumulator_of(each): "the leaf's AccumulateGrad" for each in leaves}
    nodes |= {each.grad_fn: "its grad_fn" for each in (y, second, third)}
    used.grad = leaf(3.0, False)
    frozen.requires_grad_(False)

    def case(description: str, argument: object, hint: str = "", *, recording: bool = True) -> Case:
        def probe() -> Probe:
            with set_grad_enabled(recording):
                edge = gradient_edge(argument)
            advice = "An edge is always a tuple (node, index). One that leads nowhere is (None, 0)."
            yield Observation("the edge", _edge(edge, nodes), advice)

        return Case(description, probe, hint=hint)

    no_tensor = (
        "This argument is no Tensor, though it is no number either. Do you test for the one type "
        "that can have a gradient, or for some of the many that cannot?"
    )
    constant = (
        "This is a Tensor whose gradient nobody wants, so its edge leads nowhere, like a number's. "
        "Which attribute says so?"
    )
    which_output = (
        "This tensor is not the first output of its node, and a first output passes. The index "
        "says which output it is: does the tensor know?"
    )
    yield case("the number 2.5", 2.5)
    yield case("a tuple, such as a shape", (2, 3), no_tensor)
    yield case("None", None, no_tensor)
    yield case("a raw array", np.ones(2), no_tensor)
    yield case(
        "a list of one leaf",
        [x],
        "This list holds a tensor, but it is no Tensor itself, so its edge leads nowhere. Do you "
        "look inside it?",
    )
    yield case("a tensor that does not require gradients", x.detach(), constant)
    yield case(
        "a leaf that requires gradients",
        x,
        "This is a leaf, so no call made it. Its edge leads to the one node that all its uses "
        "share, at index 0. Which function of the lesson finds that node?",
    )
    yield case(
        "the result of x.sin()",
        y,
        "This tensor was made by a recorded call, and leaves pass. Its gradient goes to the node "
        "of that very call. Which attribute holds it?",
    )
    yield case("the second output of a Function that has two", second, which_output)
    yield case("the third output of a Function that has three", third, which_output)
    yield case(
        "a leaf of shape () whose value is 0",
        zero,
        "This leaf is a single 0, and another leaf passes. An edge depends on neither the values "
        "nor the shape. Is the tensor itself used as a condition?",
    )
    yield case(
        "a leaf that has a .grad already",
        used,
        "This leaf has a .grad from an earlier pass, and one without passes. Its edge is the same: "
        ".grad and grad_fn are different things.",
    )
    yield case("a leaf that required gradients once, and does no longer", frozen, constant)
    yield case(
        "a leaf whose class is a subclass of Tensor",
        weight,
        "This leaf's class derives from Tensor, through another subclass. Does your test of the "
        "type accept subclasses, direct or not?",
    )
    yield case(
        "an object that is no Tensor, with an attribute requires_grad = True",
        SimpleNamespace(requires_grad=True, grad_fn=y.grad_fn, output_nr=0),
        "This object has a tensor's attributes, but it is no Tensor, so it has no gradient. Do you "
        "ask about its type, or only about its attributes?",
    )
    yield case(
        "the result of x.sin(), asked about while recording is off",
        y,
        "This tensor passes while recording is on. Its edge depends on the tensor alone: whether "
        "to record a call is for `apply` to decide.",
        recording=False,
    )
    yield mixed_edges()


def _edge(edge: Any, nodes: Mapping[Any, str]) -> str:
    if not isinstance(edge, tuple) or len(edge) != 2:
        return f"no pair, but {type(edge).__name__}"
    node, index = edge
    if isinstance(node, Node):
        other = "a new AccumulateGrad" if isinstance(node, AccumulateGrad) else "another node"
        return f"({nodes.get(node, other)}, {index})"
    return f"({None if node is None else type(node).__name__}, {index})"


def record_cases(rng: Generator) -> Iterator[Case]:
    values = draw(rng, (2,))

    def probe(inputs: str, dtypes: list[str], *marked: int, shape: Shape = (2,)) -> Probe:
        x = leaf(values)
        y, (_, z) = x.sin(), SumAndDouble.apply(x)
        nodes = {accumulator_of(x): "x's AccumulateGrad", y.grad_fn: "y.grad_fn"}
        nodes[z.grad_fn] = "z.grad_fn"
        known = {"x": x, "y": y, "z": z, "x.detach()": x.detach(), "2.5": 2.5, "None": None}
        known |= {"[x]": [x], "x.array": x.array}
        arguments = tuple(known[name] for name in inputs.split(", "))
        tensors = [each for each in arguments if isinstance(each, Tensor)]
        before = [(each.grad_fn, each.output_nr, each.requires_grad) for each in tensors]
        ctx = Context(Function, tuple(isinstance(a, Tensor) and a.requires_grad for a in arguments))
        outputs = tuple(Tensor(np.zeros(shape, dtype)) for dtype in dtypes)
        ctx.mark_non_differentiable(*(outputs[index] for index in marked))
        record(ctx, arguments, outputs)
        edges: Any = ctx.next_functions
        advice = "A generator or a map is used up after one reading. A tuple is not."
        yield Observation(
            "ctx.next_functions can be read twice", isinstance(edges, tuple | list), advice
        )
        listed = ", ".join(_edge(edge, nodes) for edge in edges) or "empty"
        yield Observation("ctx.next_functions", listed, "It holds each input's edge, in order.")
        for index, output in enumerate(outputs):
            made_by = "ctx" if output.grad_fn is ctx else str(output.grad_fn)
            advice = "The node is this one call, with all that it saved. The class is shared."
            yield Observation(f"outputs[{index}].grad_fn", made_by, advice)
            advice = "gradient_edge reads this when a later call uses the output."
            is_required = str(bool(output.requires_grad))
            yield Observation(f"outputs[{index}].requires_grad", is_required, advice)
            advice = "This is the output's position among the outputs, counted from 0."
            yield Observation(f"outputs[{index}].output_nr", str(output.output_nr), advice)
        yield Observation(
            "the inputs are left unchanged",
            [(each.grad_fn, each.output_nr, each.requires_grad) for each in tensors] == before,
            "An input has its own place in the graph. Only ctx and the outputs are to be changed.",
            is_telling=True,
        )

    def edges(inputs: str, remark: str, hint: str) -> Case:
        return Case(f"the inputs ({inputs}){remark}", partial(probe, inputs, floats), hint=hint)

    floats = ["float64"]
    in_order = (
        "Here there are two inputs, and one passes. Gradients are matched to edges by position, so "
        "each input has an edge, in the order of the arguments, even if two are the same."
    )
    placeholder = (
        "Here one argument needs no gradient. It keeps its position all the same, with the edge "
        "that leads nowhere, and the output still depends on the other."
    )
    left_out = (
        "Here one output is not differentiable, and ctx can tell you which. It stays exactly as it "
        "was. The others are still recorded, each with its position among all the outputs."
    )
    none_recorded = (
        "Here the only output is not differentiable. It stays exactly as it was, and the inputs "
        "have their edges all the same. Do you return before the edges are set, or record a "
        "single output without asking ctx?"
    )
    yield Case("one input, the leaf x, and one output", partial(probe, "x", floats))
    yield edges("y, x", ", where y = x.sin()", in_order)
    yield edges("x, x", "", in_order)
    yield edges("2.5, x", "", placeholder)
    yield edges("x, None", "", placeholder)
    yield edges("x.detach(), y", "", placeholder)
    yield edges(
        "x, [x]",
        "",
        "Here an argument is a list, and a number or None passes. It has one edge too, which leads "
        "nowhere. Do you put arguments in a dict or a set, which cannot hold a list, or look "
        "inside it?",
    )
    yield edges(
        "x, z",
        ", where z is the second output of its node",
        "Here an input is the second output of its own node, and first outputs pass. Does its edge "
        "keep the index that gradient_edge gives it?",
    )
    yield Case("two outputs", partial(probe, "x", floats * 2)).hinting(
        "Here there are two outputs, and one passes. Each is joined to the node, and each has to "
        "know its own position, even if their values are equal."
    )
    marked: list[int]
    for description, dtypes, marked in [
        ("two outputs, the first of integers", ["int64", "float32"], []),
        ("two outputs, the second of booleans", ["float64", "bool"], []),
        ("two outputs, the first marked by forward", floats * 2, [0]),
        ("three outputs, the second marked by forward", floats * 3, [1]),
        ("one output, of integers", ["int64"], []),
    ]:
        hint = left_out if len(dtypes) > 1 else none_recorded
        yield Case(description, partial(probe, "x", dtypes, *marked), hint=hint)

    choose, trials = Chooser(), []
    names = ["x", "y", "z", "x.detach()", "2.5", "None", "[x]", "x.array"]
    shapes: list[Shape] = [(), (0,), (1,), (2, 2)]
    for _ in range(28):
        others = [choose(names) for _ in range(choose([1, 2, 3]))]
        inputs = ", ".join([*others, choose("xyz")][:: choose([1, -1])])
        dtypes = [choose(["float64", "float32", "int64"]) for _ in range(choose([1, 2, 3, 4]))]
        marked, shape = [n for n in range(len(dtypes)) if choose([0, 0, 1])], choose(shapes)
        text = f"inputs ({inputs}), outputs ({', '.join(dtypes)}) of shape {shape}, {marked=}"
        trials.append(Case(text, partial(probe, inputs, dtypes, *marked, shape=shape)))
    features = "several inputs of every kind with several outputs, some not differentiable"
    yield sweep_of("many calls, with x, y and z as before", trials, features)


def on_device() -> dict[str, Any]:
    x, w = sample(2, 3), sample(3)
    return with_gradients((x.exp() * w).sigmoid(), x=x, w=w)
