"""What the checks of chapter 12 try. They use the simulator, whether or not there is a GPU."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import product
from types import ModuleType
from typing import Any

import numpy as np
from numpy.random import Generator

import minitorch
from coursekit.checks.rules import attempt, draw, habit_cases, leaf, rule_case
from coursekit.checks.sweeps import sweep_of
from coursekit.model import Case, Observation, Probe
from minitorch import Tensor
from minitorch.autograd import grad
from minitorch.backends import simulator
from minitorch.devices import Array, Shape, gpu_module
from minitorch.ops.transfer import Transfer, bring_together

from .probes import on_the_simulator, simulated_case


@contextmanager
def _in_place_of_cupy(module: ModuleType | None) -> Iterator[list[str]]:
    """Whatever is really installed, CuPy is this module, or absent. Yields the imports tried."""
    tried: list[str] = []

    class Absent:
        @staticmethod
        def find_spec(name: str, *details: Any) -> None:
            if name == "cupy":
                tried.append(name)
                raise ModuleNotFoundError("No module named 'cupy'", name=name)

    real = sys.modules.pop("cupy", None)
    sys.modules.update({"cupy": module} if module else {})
    sys.meta_path.insert(0, Absent)
    try:
        yield tried
    finally:
        sys.meta_path.remove(Absent)
        sys.modules.pop("cupy", None)
        sys.modules.update({"cupy": real} if real else {})


def dispatch_cases(rng: Generator) -> Iterator[Case]:
    cupy: Any = ModuleType("cupy")
    cupy.ndarray = type("ndarray", (), {"__module__": "cupy._core"})

    def probe(value: object, loaded: ModuleType | None) -> Probe:
        message = ""
        with _in_place_of_cupy(loaded) as tried:
            try:
                found = gpu_module(value)
                ending = found.__name__ if isinstance(found, ModuleType) else f"returns {found!r}"
            except TypeError as error:
                ending, message = "raises TypeError", str(error)
        yield Observation("the message", message, is_context=True)
        advice = "Return the module itself, of those in GPU_MODULES, whose ndarray this is."
        yield Observation("the module", ending, advice)
        advice = "Even an import that fails costs time. Look only at what is loaded already."
        yield Observation("it tries to import CuPy", bool(tried), advice, is_telling=True)

    simulated, stream = simulator.zeros(2), type("Stream", (), {"__module__": "cupy.cuda"})()
    both = (
        "CuPy has been imported since the last call, and the simulator is still there. Look at "
        "what is loaded on every call, and ask each module whether this is one of its arrays."
    )
    refuse = "{} It is an instance of no GPU module's ndarray, so it has to raise TypeError."
    alike = {"__module__": "cupyish", "__cuda_array_interface__": {}, "device": 0, "get": None}
    foreign = type("ndarray", (), alike)()
    neighbour = type("ufunc", (), {"__module__": cupy.ndarray.__module__})()
    beside = "Its class is defined beside ndarray. Do you compare the classes, or their modules?"
    any_shape = "Only an array's class says whose it is. Its shape and its values do not."
    samples: list[tuple[str, object, ModuleType | None, str]] = [
        ("a simulated array", simulated, None, ""),
        ("a simulated array", simulated, cupy, both),
        ("an array of CuPy's", cupy.ndarray(), cupy, both),
        ("a list", [1.0], cupy, refuse.format("This is no array at all.")),
        ("a list", [1.0], None, refuse.format("This is no array, and one module is absent.")),
        ("a NumPy array", np.ones(2), cupy, refuse.format("This ndarray is on the host.")),
        ("a Tensor on the GPU", Tensor(simulated), cupy, refuse.format("This wraps an array.")),
        ("a Stream of CuPy's", stream, cupy, refuse.format("CuPy has other classes too.")),
        ("a ufunc of CuPy's", neighbour, cupy, refuse.format(beside)),
        ("CuPy's class ndarray itself", cupy.ndarray, cupy, refuse.format("This is a class.")),
        ("None", None, None, refuse.format("This is None, and so is a missing module.")),
        ("a NumPy scalar", np.float32(1), None, refuse.format("This number is on the host.")),
        ("another library's GPU array", foreign, cupy, refuse.format("This only looks like one.")),
        ("an empty simulated array", simulator.zeros(0), cupy, any_shape),
        ("a simulated 0 with no axes", simulator.zeros(()), None, any_shape),
    ]
    for name, value, loaded, hint in samples:
        described = f"{name}, with {'CuPy imported' if loaded else 'no CuPy installed'}"
        yield Case(described, partial(probe, value, loaded), hint=hint)


def _exact_transfer(values: Array, view: Callable[[Any], Any], to_gpu: bool) -> Probe:
    source, target = (np, simulator) if to_gpu else (simulator, np)
    x = Tensor(view(source.array(values))).requires_grad_(values.dtype.kind == "f")
    y = Transfer.apply(x, target)
    yield Observation("the result", f"{y.dtype} on {y.device}: {y.array.tolist()}, {y.shape}")
    if x.requires_grad:
        seed = Tensor(view(target.array(-values))).requires_grad_()
        (found,) = grad(y, [x], seed, create_graph=True)
        yield Observation("the gradient", found)
        advice = (
            "The gradient's values are right, but it has no graph. Does backward take a shortcut "
            "for this input, through new zeros, .item() or a raw array? Every path has to record."
        )
        has_graph = getattr(found, "requires_grad", False)
        yield Observation("the gradient has a graph", has_graph, advice, is_telling=True)


def _transfer_sweep() -> Iterator[Case]:
    floats = [[0, np.inf, 0.1], [np.nan, 1e-40, -2]]
    arrays = [np.array(floats, dtype) for dtype in ("float64", "float32")]
    arrays += [np.array([[0, 2**53 + 1, -1], [3, 4, 5]]), np.eye(2, 3, dtype=bool)]
    views: dict[str, Callable[[Any], Any]] = {
        "a 0 with no axes": lambda a: a[0, :1].reshape(()),
        "shape (1, 1)": lambda a: a[:1, 1:2],
        "shape (0, 3)": lambda a: a[:0],
        "transposed": lambda a: a.T,
        "every second column backwards": lambda a: a[:, ::-2],
    }
    for values, (name, view), to_gpu in product(arrays, views.items(), (True, False)):
        described = f"{values.dtype}, {name}, to the {'GPU' if to_gpu else 'host'}"
        yield simulated_case(described, _exact_transfer, values, view, to_gpu)


def transfer_cases(rng: Generator) -> Iterator[Case]:
    def probe(values: Array, source: ModuleType, target: ModuleType) -> Probe:
        x = Tensor(source.asarray(values.copy())).requires_grad_(values.dtype.kind == "f")
        y = Transfer.apply(x, target)
        advice = "The result's array has to belong to xp, the array module of the destination."
        yield Observation("the device of the result", str(y.device), advice)
        advice = "A transfer changes the device, and nothing else: no shape, dtype or value."
        yield Observation("the dtype of the result", str(y.dtype), advice)
        yield Observation("the result", y, advice)
        if x.requires_grad:
            y.backward(Tensor(target.asarray(values + 1)))
            advice = "The gradient is the incoming one, unchanged, on the device that x is on."
            yield Observation("the gradient", x.grad, advice)

    def there_and_back(x: Tensor) -> Tensor:
        return Transfer.apply(Transfer.apply(x, simulator).sin(), np)

    back = (
        "The way to the GPU passes, and this is the way to the host. Which module does the copying "
        "now, and where does the gradient have to go?"
    )
    yield simulated_case("shape (2,), to the GPU", probe, draw(rng, (2,)), np, simulator)
    yield simulated_case(
        "shape (2,), to the host", probe, draw(rng, (2,)), simulator, np, hint=back
    )
    no_axes = (
        "This tensor has no axes, so its copy and its gradient have none. Does a step, in either "
        "direction, add an axis, as ascontiguousarray does, or index along one?"
    )
    integers = (
        "These are integers, as labels are, and a copy keeps their dtype. Are they converted, or "
        "rebuilt from a list or in a new array, which has a default dtype?"
    )
    empty = (
        "This tensor has no elements, and a copy in either direction still has its shape and "
        "dtype. Is the array rebuilt from its values, as through tolist(), which forgets the axes "
        "after an empty one? Or does an empty array take a path of its own?"
    )
    samples = [
        (draw(rng), no_axes),
        (draw(rng, (1, 3)), "This tensor has two axes, one of size 1. Its copy keeps both."),
        (np.array([3, 0], "int32"), integers),
        (np.zeros((0, 3), "int32"), empty),  # with no backward, which goes the other way
        (np.zeros((0, 3)), empty),
        (np.array([True, False]), "Integers pass, and these are booleans. They stay booleans."),
    ]
    for values, hint in samples:
        for to, modules in [("GPU", (np, simulator)), ("host", (simulator, np))]:
            described = f"{values.dtype} of shape {values.shape}, to the {to}"
            yield simulated_case(described, probe, values, *modules, hint=hint)
    remark = "to the GPU, through sin, and back: "
    round_trip = rule_case(there_and_back, {"x": draw(rng, (2, 3))}, draw(rng, (2, 3)), remark)
    yield on_the_simulator(round_trip).hinting(
        "Here one graph holds two transfers, and each gradient has to go back to its own source. "
        "Does each call keep that on its own ctx?"
    )
    turned = {"x": draw(rng, (3, 2)).T}
    round_trip = rule_case(there_and_back, turned, draw(rng, (2, 3)), f"{remark}transposed ")
    yield on_the_simulator(round_trip).hinting(
        "Here x is a transposed view, and each element has to keep its index. Does the copy rely "
        "on the order of the elements in memory?"
    )
    yield from map(on_the_simulator, habit_cases(there_and_back, {"x": draw(rng, (2,))}, rng))
    for name, values, hint in [
        (
            "the integer 2⁵³ + 1",
            np.array([2**53 + 1]),
            "Small integers pass, and no float can hold this one. Does it become one on the way?",
        ),
        (
            "∞ and NaN",
            np.array([np.inf, np.nan]),
            "Finite values pass. A copy keeps ∞ and NaN too. Is anything replaced or tested?",
        ),
        (
            "zeros, with an incoming gradient of zeros",
            np.zeros(2),
            "Other values pass, and these are all 0. Are new zeros made in place of a copy? Those "
            "have no graph, and a gradient of 0 still has a slope.",
        ),
    ]:
        for to_gpu in (True, False):
            described = f"{name}, to the {'GPU' if to_gpu else 'host'}"
            yield simulated_case(described, _exact_transfer, values, lambda a: a, to_gpu, hint=hint)
    yield sweep_of("dtypes, layouts and directions together, with 0, ∞ and NaN", _transfer_sweep())


def together_cases(rng: Generator) -> Iterator[Case]:
    def probe(*given: tuple[Array, str], has_graph: bool = True) -> Probe:
        leaves = [leaf(values, has_graph and values.dtype.kind == "f") for values, _ in given]
        pair = [each.to(device) for each, (_, device) in zip(leaves, given, strict=True)]
        advice = (
            "A tensor may move only if it is on the host and has no axes, whether it is a or b, "
            "and whatever the other's shape. Any other pair raises RuntimeError."
        )
        devices = [each.device for each in pair]
        with minitorch.cuda.simulate() as traffic:
            result, message = yield from attempt(lambda: bring_together(*pair), advice)
        advice = (
            "A value has left the GPU, which the first rule forbids. .cpu(), .item() and an `if` "
            "on a value all copy it, and so does printing a tensor in a message."
        )
        yield Observation(
            "it copies to the host", traffic.copies_to_host > 0, advice, is_telling=True
        )
        if message is not None:
            advice = "The message has to include the .device of a, and that of b."
            names_both = all(each.type in message for each in devices)
            yield Observation("it names both devices", names_both, advice, is_telling=True)
            advice = "A tensor is copied before the pair is refused. Decide first, and then move."
            yield Observation(
                "it copies to the GPU", traffic.bytes_to_device > 0, advice, is_telling=True
            )
            return
        advice = "The caller's tensor has moved. Return a copy, and leave its .data as it is."
        has_stayed = [each.device for each in pair] == devices
        yield Observation(
            "a and b themselves stay where they were", has_stayed, advice, is_telling=True
        )
        advice = "No value may leave the GPU unasked, so both have to end up there."
        yield Observation("the devices", ", ".join(str(each.device) for each in result), advice)
        advice = "Only a device changes. Each keeps its place in the pair, its shape and its dtype."
        yield Observation("the dtypes", ", ".join(str(each.dtype) for each in result), advice)
        for name, each in zip("ab", result, strict=True):
            yield Observation(f"what is returned for {name}", each, advice)
        for each in result:
            if each.requires_grad:
                each.sum().backward()
        advice = (
            "The moved tensor has lost its graph, as a detached or a newly made one does. The "
            "number may be a parameter, such as a learned temperature. Move the tensor itself."
        )
        reached = all(each.grad is not None for each in leaves if each.requires_grad)
        yield Observation("gradients reach both a and b", reached, advice, is_telling=True)

    an_axis = "The tensor on the host has {}, but it has an axis, so it could be a batch: raise."
    a_zero = "The number on the host is 0. Its value has no say in whether it moves."
    a_tie = (
        "Here neither tensor has axes, so their shapes cannot tell which one moves. Do you ask "
        "which is on the host, for both orders?"
    )
    shapes: list[tuple[Shape, Shape, str]] = [((), (2,), ""), ((2,), (2,), ""), ((), (), a_tie)]
    shapes += [((2,), (), ""), ((), (1, 2), "")]
    samples = [(draw(rng, host), draw(rng, gpu), hint) for host, gpu, hint in shapes]
    samples += [
        (draw(rng, (1,)), draw(rng, (2,)), an_axis.format("only one element")),
        (np.zeros(0), draw(rng, (1,)), an_axis.format("no elements")),
        (np.zeros(()), draw(rng, (2,)), a_zero),
        (draw(rng), draw(rng, (2,)).astype("float32"), ""),
        (np.array(3, "int64"), draw(rng, (2,)), ""),
    ]

    def in_both_orders(host: Array, gpu: Array, hint: str = "") -> Iterator[Case]:
        both = [(host, "cpu"), (gpu, "cuda")]
        for pair in (both, both[::-1]):
            a, b = (f"{x.dtype} of shape {x.shape} on {device}" for x, device in pair)
            yield simulated_case(f"a is {a}, b is {b}", probe, *pair, hint=hint)

    for sample in samples:
        yield from in_both_orders(*sample)
    hint = (
        "Here the number on the host needs no gradient. It keeps its dtype and all its digits "
        "even so. Is it rebuilt from a Python number, which gets the default dtype?"
    )
    for number in (np.array(0.1), np.array(3, "int32")):
        both = [(number, "cpu"), (np.ones(2), "cuda")]
        for name, pair in [("a", both), ("b", both[::-1])]:
            described = f"{name} is a constant {number.dtype} of shape () on cpu"
            yield simulated_case(described, partial(probe, has_graph=False), *pair, hint=hint)
    hosts = [np.array(True), np.array(0), np.array(np.inf, "float32")]
    hosts += [np.ones((1, 1), "int64"), np.ones(0)]
    gpus = [np.array(0), np.array(0.5, "float32"), np.ones(0), np.ones((1, 1), bool)]
    pairs = (case for pair in product(hosts, gpus) for case in in_both_orders(*pair))
    yield sweep_of("shapes, dtypes and orders together", pairs)
