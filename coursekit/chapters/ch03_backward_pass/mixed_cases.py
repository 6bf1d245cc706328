"""The last case of the checks in `cases.py`, in which each exercise's features meet."""

from collections.abc import Callable
from functools import partial
from itertools import product
from typing import Any

import numpy as np
from numpy.random import Generator

from coursekit.checks.rules import attempt, draw, leaf
from coursekit.checks.sweeps import Chooser, sweep_of
from coursekit.model import Case, Observation, Probe
from minitorch import Tensor, is_grad_enabled, no_grad, set_grad_enabled
from minitorch.autograd import grad
from minitorch.autograd.core import accumulate, seed_gradient
from minitorch.autograd.gradcheck import numerical_jacobian
from minitorch.devices import Array, Shape

OWN_MEMORY = (
    "The tensor that arrived may be on its way to another leaf too, so .grad needs memory of its "
    "own. detach, reshape and contiguous may all share memory with the original."
)
KEEP_X = (
    "The caller still needs x exactly as it was. Do you nudge x itself, or a view of it? Undoing "
    "a step by arithmetic rounds the element, and a view of it does not keep its old value."
)


def mixed_seeds() -> Case:
    """The sweep of 03.seed_gradient."""

    def probe(shape: Shape, given: Shape | None, role: str, dtype: str, recording: bool) -> Probe:
        output = leaf(np.zeros(shape, dtype), role != "constant")
        output = output.sin() if role == "result" else output
        values = {"float32": np.nan, "float64": 0}[dtype]
        gradient = None if given is None else Tensor(np.full(given, values))
        with set_grad_enabled(recording):
            observations = list(attempt(lambda: seed_gradient(output, gradient)))
        yield from observations
        if observations[-1].value != "no error":
            return
        seed = seed_gradient(output, gradient)
        if gradient is not None:
            yield Observation("the seed is the very tensor that was given", seed is gradient)
            return
        yield Observation("the seed", seed)
        yield Observation("its dtype", str(seed.dtype))
        yield Observation("it requires gradients", seed.requires_grad)

    choose, trials = Chooser(), []
    shapes: list[Shape] = [(), (1,), (1, 1, 1), (0,), (1, 0), (2, 1)]
    for shape, role in product(shapes, ["result", "leaf", "constant"]):
        for given in dict.fromkeys([None, shape, shape[::-1], choose(shapes), (*shape, 1)]):
            dtype, recording = choose(["float32", "float64"]), choose([True, True, False])
            how = "no gradient" if given is None else f"a gradient of shape {given}"
            text = f"a {dtype} {role} of shape {shape}, {how}, {recording=}"
            trials.append(Case(text, partial(probe, shape, given, role, dtype, recording)))
    features = "shapes with one element or none, leaves, constants, dtypes and odd gradients"
    return sweep_of("many requests", trials, features)


def mixed_arrivals(rng: Generator) -> Case:
    """The sweep of 03.accumulate."""

    def probe(start: Array, steps: list[tuple[str, bool]]) -> Probe:
        x = leaf(start)
        tensors = {
            "constant": leaf(start + start, False),
            "zeros": leaf(np.zeros_like(start), False),
            "expanded": leaf(start.sum(), False).expand(start.shape),
            "x.sin()": x.sin(),
            "x - x.detach()": x - x.detach(),
            "x": x,
        }
        kept = [(each, each.array.copy()) for each in tensors.values()]
        for n, (name, recording) in enumerate(steps, 1):
            earlier = x if x.grad is None else x.grad
            values = earlier.array.copy()
            with set_grad_enabled(recording):
                accumulate(x, tensors[name])
            yield Observation(f"leaf.grad after arrival {n}", x.grad, tolerance=1e-5)
            if recording and n > 1:
                is_kept = np.array_equal(earlier.array, values)
                yield Observation(f"arrival {n} leaves the old .grad unchanged", is_kept)
        assert x.grad is not None
        yield Observation("its dtype", str(x.grad.dtype))
        shared = any(np.shares_memory(x.grad.array, each.array) for each, _ in kept)
        label = "it shares memory with a gradient that arrived"
        yield Observation(label, shared, OWN_MEMORY, is_telling=True)
        yield Observation("it can be changed in place", x.grad.array.flags.writeable)
        is_kept = all(np.array_equal(each.array, old) for each, old in kept)
        yield Observation("the gradients that arrived are unchanged", is_kept)
        if all(recording for _, recording in steps):
            yield Observation("it has a graph", x.grad.requires_grad)
            if x.grad.requires_grad:
                (derivative,) = grad(x.grad.sum(), x, allow_unused=True)
                yield Observation("its derivative", derivative, tolerance=1e-5)

    choose, trials = Chooser(), []
    names = ["constant", "zeros", "expanded", "x.sin()", "x - x.detach()", "x"]
    shapes: list[Shape] = [(), (1,), (2,), (2, 3), (0,)]
    sequences = [*([name] for name in names), *map(list, product(names, names))]
    for n, sequence in enumerate(sequences + [[choose(names) for _ in "abc"] for _ in range(18)]):
        is_recorded = 6 <= n < len(sequences)
        steps = [(name, is_recorded or choose([True, False])) for name in sequence]
        start = draw(rng, choose(shapes)).astype(choose(["float64", "float32"]))
        listed = ", then ".join(f"{name} ({'on' if on else 'off'})" for name, on in steps)
        text = f"a {start.dtype} leaf x of shape {start.shape}: {listed}"
        trials.append(Case(text, partial(probe, start, steps)))
    features = "zeros, graphs, views, shapes and dtypes, with recording on or off"
    return sweep_of("many arrivals, each with recording on or off", trials, features)


class _Interrupt(BaseException):
    """Like KeyboardInterrupt, it is no Exception."""


def mixed_blocks() -> Case:
    """The sweep of 03.no_grad."""

    def probe(
        between: bool | None, inside: bool | None, error: type[BaseException] | None
    ) -> Probe:
        outer, inner = no_grad(), no_grad()
        for turn, before in enumerate([True, False, True], 1):
            set_grad_enabled(before)
            states, escaped = [], False
            try:
                with outer:
                    states.append(is_grad_enabled())
                    if between is not None:
                        set_grad_enabled(between)
                    try:
                        with no_grad() if turn == 2 else inner:
                            states.append(is_grad_enabled())
                            if inside is not None:
                                set_grad_enabled(inside)
                            if error is not None:
                                raise error
                    finally:
                        states.append(is_grad_enabled())
            except (StopIteration, _Interrupt):
                escaped = True
            label = f"the switch in each block and after each, in turn {turn}"
            yield Observation(label, str([*states, is_grad_enabled()]))
            yield Observation(f"an exception gets out, in turn {turn}", escaped)

    settings = {None: "leaves the switch", True: "turns it on", False: "turns it off"}
    errors: list[type[BaseException] | None] = [None, StopIteration, _Interrupt]
    trials = (
        Case(
            f"an outer block that {settings[between]}, and an inner one that {settings[inside]}"
            + (f" and raises {error.__name__}" if error else ""),
            partial(probe, between, inside, error),
        )
        for between, inside, error in product(settings, settings, errors)
    )
    text = "two nested blocks, used in three turns: with recording on, off and on before them"
    return sweep_of(text, trials, "nesting, reuse, exceptions and blocks that set the switch")


def _first_element(x: Array) -> Array:
    index: Any = (0,) * x.ndim + (...,)
    view: Array = np.asarray(x)[index]
    return view


def mixed_jacobians(rng: Generator) -> Case:
    """The sweep of 03.numerical_jacobian."""

    def probe(f: Callable[[Array], Array], start: Array, step: float) -> Probe:
        x = start.copy(order="K")
        jacobian = numerical_jacobian(f, x, step)
        yield Observation("the Jacobian", jacobian, tolerance=1e-7)
        yield Observation("its dtype", str(getattr(jacobian, "dtype", None)))
        yield Observation("x is unchanged", np.array_equal(x, start), KEEP_X, is_telling=True)

    functions: dict[str, Callable[[Array], Array]] = {
        "x": lambda x: x,
        "x.T": lambda x: x.T,
        "(x³).T": lambda x: np.asarray(x**3).T,
        "the sum of x³": lambda x: np.asarray((x**3).sum()),
        "the first element of x, as a view": _first_element,
        "zeros of shape (2, 1)": lambda x: np.zeros((2, 1)),
        "an array of shape (2, 0)": lambda x: np.zeros((2, 0)),
    }
    choose, trials = Chooser(), []
    shapes: list[Shape] = [(), (1, 1), (3, 1), (2, 2), (2, 3, 2)]
    for shape, (name, f) in product(shapes, functions.items()):
        start = draw(rng, shape[::-1]).T * choose([0, 1, 1, 1])
        step = choose([1e-3, 0.25, 2])
        text = f"f(x) = {name}, a transposed x of shape {shape}, {step=}"
        trials.append(Case(text, partial(probe, f, np.asarray(start), step)))
    features = "views, transposes, zeros, and shapes with many axes or none"
    return sweep_of("many functions and shapes", trials, features)
