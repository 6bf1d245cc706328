"""What the check of 14.checkpoint tries."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from typing import Any

import numpy as np
from numpy.random import Generator

import minitorch
from coursekit.checks.rules import draw, leaf
from coursekit.checks.sweeps import sweep_of
from coursekit.model import Case, Observation, Probe
from minitorch import Tensor, tensor
from minitorch.devices import Array
from minitorch.nn import functional as F
from minitorch.utils.checkpoint import Checkpoint

_INPUTS = (
    "The inner pass starts from the incoming gradient, and stops at new leaves. Backward returns "
    "their gradients, in the order of forward's arguments. Does each new leaf require a gradient "
    "whenever its input does, whether or not that input has a grad_fn?"
)
_PARAMETERS = (
    "The function uses w, which is no input. The inner pass has to add to its .grad, exactly once, "
    "starting from the incoming gradient."
)
_CALLS = "The function runs once in forward, with recording off, and once in backward, with it on."
_STREAM = (
    "Later draws differ from those with no checkpoint. Does the first run advance the random "
    "stream as usual, and does each backward leave the stream where it found it?"
)
_DTYPES = (
    "Both runs have to compute just what the function would with no checkpoint, in the same "
    "dtypes. Is an input, a new leaf or the result converted?"
)
_KEPT = "A checkpoint is there to save memory. It keeps no tensor on ctx, in forward or backward."


def checkpoint_cases(rng: Generator) -> Iterator[Case]:
    """The cases of 14.checkpoint, smallest first."""

    def case(description: str, result: Callable[..., Tensor], passes: int = 1) -> Case:
        return Case(description, partial(_gradients, result, draw(rng, (3, 8)), passes))

    formula = "sin(a * w) * b, of the inputs a and b"
    yield Case(formula, partial(_one_call, draw(rng, (4, 2))))
    yield Case(
        f"{formula}, where b is constant",
        partial(_one_call, draw(rng, (4, 2)), needs_b=False),
        hint="Here one input needs no gradient. The function still has to get it, and backward has "
        "to return None in its place. Is it left out, is its missing .grad used, or are the flags "
        "for which inputs need gradients off by one?",
    )
    yield Case(
        "dropout(sin(a * w) * b), of the inputs a and b",
        partial(_one_call, draw(rng, (4, 12)), drops=True),
        hint="Here the function draws random numbers. Does its first run advance the stream as "
        "usual? Does the second start from the state that the first started from, and is the "
        "stream put back afterwards?",
    )
    yield Case(
        "a[tokens] ** 2, where a is float32 and the input tokens holds integers", _with_tokens
    )
    yield case(
        "a function of three inputs, of which the first is constant",
        lambda a, b: Checkpoint.apply(lambda c, a, b: c * a * b.sin(), b.detach(), a, b),
    ).hinting(
        "Here there are three inputs, and the first needs no gradient. Does every input keep its "
        "place, both in the second call and in what backward returns?"
    )
    yield case(
        "a function that does not use its input b",
        lambda a, b: Checkpoint.apply(lambda b, a: a.sin(), b, a),
    ).hinting(
        "Here one input is not used, so its .grad stays None, as with no checkpoint. What does "
        "your backward return for a leaf that the inner pass never reached?"
    )
    yield case(
        "a checkpoint whose result is multiplied by 0",
        lambda a, b: Checkpoint.apply(lambda a, b: a * b.sin(), a, b) * 0,
    ).hinting(
        "Here the incoming gradient is all zeros, and so is each input's. Only an unused input "
        "gets None. Is the inner pass skipped, or a gradient dropped, because of its values?"
    )
    yield case(
        "a function that gets a as both of its inputs",
        lambda a, b: Checkpoint.apply(lambda x, y: x * y.sin(), a, a) * b,
    ).hinting(
        "Here one tensor is both inputs. The outer pass adds up the two gradients that you "
        "return. Does each hold the contribution of its own argument alone?"
    )
    yield case(
        "two checkpoints in a row, each with dropout",
        lambda a, b: Checkpoint.apply(_dropped, Checkpoint.apply(lambda a: _dropped(a + 1), a)) * b,
    ).hinting(
        "Here two checkpoints are in one graph, and one alone passes. Does each keep its function "
        "and its random state on its own ctx?"
    )
    yield case(
        "two backward passes, with retain_graph=True",
        lambda a, b: Checkpoint.apply(lambda a, b: _dropped(a * b), a, b),
        passes=2,
    ).hinting(
        "Here backward runs twice on one graph. Each run has to replay forward's random numbers, "
        "and return only its own gradients. Does the first use up or overwrite anything on ctx, or "
        "leave a gradient behind for the second to find?"
    )
    yield case(
        "a function that returns its input as it is",
        lambda a, b: Checkpoint.apply(lambda x: x, a) * b,
    ).hinting(
        "Here the function returns its input, as dropout does in eval mode. In the second run that "
        "is a leaf, with no grad_fn. Does the incoming gradient still reach it?"
    )
    kinds = ("as usual", "with b constant", "with a as b", "with a seed of 0", "twice", "for 0-d a")
    calls = (
        Case(f"{formula}, {kind}", partial(_combined, function, kind, draw(rng, (4, 4))))
        for (formula, function), kind in product(_FUNCTIONS.items(), kinds)
    )
    yield sweep_of("functions of the inputs a and b and a parameter w, in several uses", calls)


def _dropped(x: Tensor) -> Tensor:
    return F.dropout(x.sin(), 0.25)


_FUNCTIONS: dict[str, Callable[..., Tensor]] = {
    "a itself": lambda a, b, w: a,
    "w itself": lambda a, b, w: w,
    "a view of a": lambda a, b, w: a[None],
    "sin(w) * b": lambda a, b, w: w.sin() * b,
    "sum(dropout(a * w) * b)": lambda a, b, w: (_dropped(a * w) * b).sum(),
    "a checkpoint inside": lambda a, b, w: Checkpoint.apply(_dropped, _dropped(a * w)) * b,
}


def _combined(function: Callable[..., Tensor], kind: str, values: Array) -> Probe:
    a = leaf(values[0, 0] if kind == "for 0-d a" else values[0])
    b = a if kind == "with a as b" else leaf(values[1], kind != "with b constant")
    w, calls = leaf(values[2]), []

    def watched(a: Tensor, b: Tensor) -> Tensor:
        calls.append(minitorch.is_grad_enabled())
        return function(a, b, w)

    y = Checkpoint.apply(watched, a, b)
    yield Observation("the result", y)
    seed = np.resize(values[3] * (kind != "with a seed of 0"), y.array.size).reshape(y.shape)
    for _ in range(2 if kind == "twice" else 1):
        minitorch.rand(1)
        y.backward(Tensor(seed.copy()), retain_graph=True)
    for name, each in zip("abw", (a, b, w), strict=True):
        yield Observation(f"the gradient for {name}", each.grad)
    yield Observation("whether each call was recorded", str(calls), _CALLS, is_telling=True)
    yield Observation("the next random number", minitorch.rand(1), _STREAM, is_telling=True)
    yield Observation("tensors kept as attributes of ctx", _kept(y.grad_fn), _KEPT, is_telling=True)


def _kept(node: Any) -> str:
    """The attributes that an answer has given the node, and that hold a tensor or an array."""

    def holds(value: object) -> bool:
        if isinstance(value, dict):  # a random state may be a dict of arrays
            return any(isinstance(each, Tensor) for each in value.values())
        if isinstance(value, list | tuple):
            return any(map(holds, value))
        return isinstance(value, Tensor | np.ndarray)

    own = {name: value for name, value in vars(node).items() if not name.startswith("_")}
    return ", ".join(name for name, value in own.items() if holds(value)) or "none"


def _one_call(values: Array, needs_b: bool = True, drops: bool = False) -> Probe:
    a, b, w, calls = leaf(values[0]), leaf(values[1], needs_b), leaf(values[2]), []

    def function(a: Tensor, b: Tensor) -> Tensor:
        calls.append(minitorch.is_grad_enabled())
        return F.dropout((a * w).sin() * b, 0.5, training=drops)

    y = Checkpoint.apply(function, a * 2, b)
    yield Observation("the result", y, "Forward returns what the function gives for the inputs.")
    minitorch.rand(3)
    y.backward(Tensor(values[3].copy()))
    yield Observation("the gradient for a", a.grad, _INPUTS)
    yield Observation("the gradient for b", b.grad, _INPUTS)
    yield Observation("the gradient for the parameter w", w.grad, _PARAMETERS)
    yield Observation(
        "whether each call of the function was recorded", str(calls), _CALLS, is_telling=True
    )
    yield Observation("the next random number", minitorch.rand(1), _STREAM, is_telling=True)


def _with_tokens() -> Probe:
    a, dtypes = leaf(np.array([1, 2], "float32")), []

    def function(a: Tensor, tokens: Tensor) -> Tensor:
        dtypes.append(str(a.dtype))
        return a[tokens] ** 2

    y = Checkpoint.apply(function, a, tensor([0, 0]))
    node: Any = y.grad_fn
    advice = (
        "Pass every input to save_for_backward, and nothing else. Then the engine can free them, "
        "and notices if one is changed before backward."
    )
    yield Observation("how many tensors are saved for backward", len(node.saved_tensors), advice)
    is_itself = any(np.shares_memory(each.array, a.array) for each in node.saved_tensors)
    advice = "A copy costs memory, and hides a later change to the input. Save the input itself."
    yield Observation("what is saved shares its memory with the input", is_itself, advice)
    yield Observation("tensors kept as attributes of ctx", _kept(node), _KEPT, is_telling=True)
    y.sum().backward()
    yield Observation("the dtype of a in each call", ", ".join(dtypes), _DTYPES, is_telling=True)
    yield Observation("the dtype of the result", str(y.dtype), _DTYPES, is_telling=True)
    advice = "An input that holds integers has no gradient, but the function still needs it."
    yield Observation("the gradient for a", a.grad, advice)


def _gradients(result: Callable[..., Tensor], values: Array, passes: int) -> Probe:
    a, b = leaf(values[0]), leaf(values[1])
    y = result(a, b)
    for _ in range(passes):
        y.backward(Tensor(values[2].copy()), retain_graph=passes > 1)
    yield Observation("the gradient for a", a.grad)
    yield Observation("the gradient for b", b.grad)
