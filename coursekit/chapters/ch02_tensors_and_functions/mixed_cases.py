"""The last case of each check on recording and running a node, in which its features meet."""

from functools import partial
from itertools import product
from typing import Any

import numpy as np

from coursekit.checks.rules import attempt, leaf
from coursekit.checks.sweeps import Chooser, sweep_of
from coursekit.model import Case, Observation, Probe
from minitorch import Tensor, set_grad_enabled
from minitorch.autograd import Context, Function
from minitorch.autograd.core import accumulator_of, call_backward, gradient_edge
from minitorch.devices import Array


class _Parameter(Tensor):
    """A subclass of Tensor, as a network's parameters will be."""


class Weight(_Parameter):
    """A Tensor too, though that is not among its direct bases."""


class Uneven(Function):
    """Four outputs, each with a shape or a dtype of its own. Backward returns what it is told."""

    @staticmethod
    def forward(ctx: Context, *inputs: object) -> tuple[Tensor, ...]:
        arrays: list[Array] = [np.ones(()), np.ones(3), np.ones(3, np.float32), np.ones((2, 1))]
        return tuple(map(Tensor, arrays))

    @staticmethod
    def backward(ctx: Context, *grads: Tensor) -> Any:
        ctx.received = grads
        return ctx.result


def mixed_edges() -> Case:
    """The sweep of 02.gradient_edge."""

    def probe(cls: type[Tensor], role: str, values: list[float], *, recording: bool) -> Probe:
        tensor = cls(np.array(values)).requires_grad_(role != "constant")
        if role != "constant" and not values:
            tensor.grad = Tensor(np.array(values))
        if role == "third output":
            tensor.grad_fn, tensor.output_nr = Context(Function, ()), 2
        with set_grad_enabled(recording):
            node, index = gradient_edge(tensor)
        right = accumulator_of(tensor) if role == "leaf" else tensor.grad_fn
        yield Observation("the edge has the right node", node is right)
        yield Observation("its index", index)

    def nowhere(argument: object) -> Probe:
        yield Observation("the edge is (None, 0)", gradient_edge(argument) == (None, 0))

    trials = [
        Case(
            f"a new {role} of class {cls.__name__}, holding {values}, with {recording=}",
            partial(probe, cls, role, values, recording=recording),
        )
        for cls, role, values, recording in product(
            [Tensor, Weight], ["constant", "leaf", "third output"], [[np.nan], []], [True, False]
        )
    ]
    others = {"the class Tensor": Tensor, "True": True}
    trials += [Case(text, partial(nowhere, each)) for text, each in others.items()]
    features = "subclasses, leaves that were never used, odd values, a .grad and the switch"
    return sweep_of("many arguments", trials, features)


def uneven_trial(used: tuple[int, ...], arguments: str, returned: str) -> Case:
    """An argument is x, which needs a gradient, a constant c, or 2. A result is g, 0 or None."""

    def probe() -> Probe:
        known = {"x": leaf([1.0, 2.0]), "c": leaf([1.0, 2.0], False), "2": 2}
        outputs = Uneven.apply(*(known[name] for name in arguments.split()))
        ctx: Any = outputs[0].grad_fn
        # g has a broadcast shape. To sum it is the engine's job, later on.
        made = {"g": leaf(np.ones((3, 2))).sin(), "0": leaf([0.0, 0.0], False), "None": None}
        ctx.result = tuple(made[name] for name in returned.split())
        grads = [leaf(y.array * n) if n in used else None for n, y in enumerate(outputs)]
        result, refusal = yield from attempt(lambda: call_backward(ctx, list(grads)))
        if refusal is not None or len(ctx.result) != len(ctx.next_functions):
            return
        for n, each in enumerate(ctx.received):
            yield Observation(f"what backward received for output {n}", each)
            state = f"{each.dtype}, {'with' if each.requires_grad else 'without'} a graph"
            yield Observation(f"the kind of tensor that it received for output {n}", state)
        is_same = isinstance(result, tuple) and [*map(id, result)] == [*map(id, ctx.result)]
        advice = (
            "Hand on just what the rule returned, in a tuple. Do you copy, sum or convert a "
            "gradient, or put None for one that is 0 or not needed, or zeros for a None?"
        )
        label = "the result is a tuple of the rule's own gradients"
        yield Observation(label, is_same, advice, is_telling=True)

    listed = [", ".join(each.split()) for each in (arguments, returned)]
    text = f"four unlike outputs, of which {[*used]} are used, the arguments ({listed[0]})"
    return Case(f"{text}, and a rule that returns ({listed[1]})", probe)


def mixed_rules() -> Case:
    """The sweep of 02.call_backward."""
    choose, trials = Chooser(), []
    for flags in product([True, False], repeat=4):
        used = tuple(n for n in range(4) if flags[n])
        arguments = choose(["x", "x x", "c x", "x 2", "2 x c", "x c 2 x"])
        count = len(arguments.split())
        for length in (count, choose([0, count - 1, count + 1])):
            returned = " ".join(choose(["g", "0", "None"]) for _ in range(length))
            trials.append(uneven_trial(used, arguments, returned))
    features = "unused outputs, arguments that need no gradient, zeros, None and faulty rules"
    return sweep_of("many rules, where x needs a gradient and c is a constant", trials, features)
