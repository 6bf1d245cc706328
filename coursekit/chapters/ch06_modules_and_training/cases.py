"""What the checks of `06.fan_uniform` and `06.linear` try, and the run on a simulated GPU."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator

import minitorch
from coursekit.chapters.ch05_reductions_and_matmul.sweeping import (
    DTYPES,
    Trial,
    combinations,
    sweep,
)
from coursekit.checks.on_device import sample, with_gradients
from coursekit.checks.rules import draw, leaf
from coursekit.model import Case, Observation, Probe
from minitorch import Tensor, is_grad_enabled, nn, no_grad, optim
from minitorch.autograd import grad
from minitorch.devices import Shape
from minitorch.nn import Linear, Parameter
from minitorch.nn.init import fan_uniform_

_SIX_DIGITS = 1e-5  # for float32
_SAME_TENSOR = "Return the very tensor that you filled: not a new one, and not a detached view."


def _spread(label: str, tensor: Tensor, variance: float, too_wide_or_narrow: str) -> Probe:
    """Is this a uniform draw of that variance? It has 20,000 numbers or more."""
    values = tensor.array.astype(np.float64)
    sizes, found = np.abs(values), float((values**2).mean())
    advice = "It has to start as a random draw, but it holds only zeros."
    yield Observation(f"{label} has been filled", bool(values.any()), advice)
    advice = "Each element needs a draw of its own, with no rounding and no broadcasting."
    is_varied = len(np.unique(values.ravel()[:2000])) > 1900
    yield Observation(f"the elements of {label} differ", is_varied, advice)
    advice = "The range has to reach as far below 0 as above it."
    yield Observation(f"{label} is centred on 0", abs(values.mean()) < 0.05 * found**0.5, advice)
    advice = (
        "In a uniform draw, every part of the range is equally likely. A normal draw is not so."
    )
    is_uniform = abs((sizes < sizes.max() / 2).mean() - 0.5) < 0.03
    yield Observation(f"{label} is drawn uniformly", is_uniform, advice)
    yield Observation(
        f"the variance of {label}", f"got {found:.3g}, expected {variance:.3g}", is_context=True
    )
    ratio = round(float(sizes.max() / np.sqrt(3 * variance)), 3)
    yield Observation(f"the range of {label}, over the right one", ratio, too_wide_or_narrow, 1e-3)


def _filling(make: Callable[[], Tensor], fan: float, gain: float) -> Probe:
    tensor = make()
    memory, requires_grad = tensor.array, tensor.requires_grad
    result = fan_uniform_(tensor, fan, gain)
    yield Observation(
        "it returns the tensor that it was given", result is tensor, _SAME_TENSOR, is_telling=True
    )
    advice = "The caller, and any view, still look at the old memory. Write into that."
    is_in_place = tensor.array is memory and bool(memory.any())
    yield Observation("it is filled in place", is_in_place, advice)
    advice = (
        "The range has the wrong width. Which variance does the layer need, and what is the "
        "variance of a uniform draw from your range? If it is very close, is the draw shifted or "
        "rescaled afterwards?"
    )
    yield from _spread("the tensor", tensor, gain**2 / fan, advice)
    advice = "Filling must not change whether a tensor is trained."
    yield Observation(
        "requires_grad is as it was", tensor.requires_grad == requires_grad, advice, is_telling=True
    )
    advice = "Recording has been left switched off. A `with` block would have restored it."
    yield Observation("recording is still on", is_grad_enabled(), advice, is_telling=True)


def _fresh_draws(make: Callable[[], Tensor]) -> Probe:
    minitorch.manual_seed(1)
    first, second = make(), make()
    advice = "Two layers would start alike. Is a seed set, or a draw reused, on each call?"
    yield Observation("two calls give different values", not first.equal(second), advice)
    minitorch.manual_seed(1)
    advice = "Take the random numbers from minitorch, so that one seed repeats a whole run."
    yield Observation("manual_seed repeats them", first.equal(make()), advice)


def fan_uniform_cases(rng: Generator) -> Iterator[Case]:
    def zeros(*shape: int) -> Callable[[], Tensor]:
        return lambda: minitorch.zeros(shape)

    def case(
        kind: str, make: Callable[[], Tensor], fan: float, gain: float, hint: str = ""
    ) -> Case:
        probe = partial(_filling, make, fan, gain)
        return Case(f"{kind}, fan = {fan}, gain = {gain:.4g}", probe, hint=hint)

    def no_gain() -> Probe:
        yield Observation("the result", fan_uniform_(minitorch.tensor([1.0, np.nan]), 4, 0))

    def lone_elements() -> Probe:
        sizes = {round(abs(fan_uniform_(minitorch.zeros(1), 4, 1).item()), 5) for _ in range(8)}
        yield Observation("their sizes vary", len(sizes) > 4 and not np.isnan([*sizes]).any())

    def not_recording() -> Probe:
        with no_grad():
            fan_uniform_(minitorch.zeros(3, requires_grad=True), 4, 1)
            is_on = is_grad_enabled()
        yield Observation("recording is on afterwards", is_on)

    matrix, square = "zeros of shape (150, 150)", zeros(150, 150)
    yield case(matrix, square, 150, 1)
    yield Case(
        "several calls", partial(_fresh_draws, lambda: fan_uniform_(minitorch.zeros(9), 4, 1))
    )
    hint = (
        "Here each tensor has one element, which is still a free draw from the whole range. Is "
        "the draw centred or rescaled by its own mean or variance, or taken from a fixed grid? "
        "The variance only has to be right on average."
    )
    yield Case("8 calls, on one element each", lone_elements, hint=hint)
    hint = (
        "Here fan is not the size of an axis. Does the range come from the argument alone, and "
        "exactly? An added constant, a clamp or an integer division shows at the extremes."
    )
    for fan in (int(rng.integers(8, 12)), 1, 10**9):
        yield case(matrix, square, fan, 1, hint)
    hint = "This fan is no integer, and any positive number is allowed. Is it rounded, or clamped?"
    for fraction in (0.25, 2.5, 1e-12):
        yield case(matrix, square, fraction, 1, hint)
    hint = "A gain of 1 is right. The mean square has to grow by the square of any other gain."
    for gain in (2, 0.5):
        yield case(matrix, square, 150, gain, hint)
    hint = "Only the shape is new here. It has no effect on the range, and every element is filled."
    for shape in [(22_500,), (30, 25, 30)]:
        yield case(f"zeros of shape {shape}", zeros(*shape), 150, 1, hint)
    hint = "This tensor holds values already, as one from empty() may. They must be overwritten."
    yield case("a tensor full of NaN", lambda: square() + np.nan, 150, 1, hint)
    hint = (
        "A gain of 0 asks for zeros. Is 0 taken for a missing argument, clamped, or a reason to "
        "return early? And multiplying the old values by 0 does not remove a NaN."
    )
    yield Case("the tensor [1, nan], fan = 4, gain = 0", no_gain, hint=hint)
    hint = "This tensor is not contiguous, so reshaping it makes a copy. Write into it as it is."
    yield case("a transposed tensor", lambda: square().T, 150, 1, hint)
    hint = "This tensor is float64. It has to keep its dtype, and its memory."
    yield case("a float64 tensor", lambda: square().double(), 150, 1, hint)
    hint = (
        "This tensor is a leaf that requires gradients. Filling it must not be recorded, and it "
        "has to require gradients afterwards too."
    )
    yield case("a Parameter", lambda: Parameter(square()), 150, 1, hint)
    hint = "Here the caller has switched recording off. It has to be off afterwards too."
    yield Case("a call under no_grad()", not_recording, hint=hint)
    yield sweep("layouts, dtypes, old values, a gain of 0, and recording", _fillings())


_VIEWS: dict[str, Any] = {
    "...": ...,
    ":, ::2": np.s_[:, ::2],
    "::-1, 1:": np.s_[::-1, 1:],
    "1, 2, ...": np.s_[1, 2, ...],
    ":0": np.s_[:0],
}


def _fillings() -> Iterator[Trial]:
    flags = [True, False]
    for each in combinations(48, _VIEWS, DTYPES, [(4, 0), (0.5, 3), (1, 1)], flags, flags):
        view, dtype, (fan, gain), requires_grad, is_on = each
        name = f"[{view}] of a {dtype} matrix of NaN, requires_grad = {requires_grad}"
        yield f"{name}, fan = {fan}, gain = {gain}, recording = {is_on}", partial(_fill_view, *each)


def _fill_view(
    view: str, dtype: str, settings: tuple[float, float], requires_grad: bool, is_on: bool
) -> Probe:
    (fan, gain), memory = settings, np.full((20, 20), np.nan, dtype)
    tensor = Tensor(memory[_VIEWS[view]]).requires_grad_(requires_grad)
    with minitorch.set_grad_enabled(is_on):
        result = fan_uniform_(tensor, fan, gain)
        is_still_on = is_grad_enabled()
    yield Observation(
        "it returns the tensor that it was given", result is tensor, _SAME_TENSOR, is_telling=True
    )
    yield Observation("recording is on afterwards", is_still_on)
    yield Observation("requires_grad", tensor.requires_grad)
    yield Observation("elements of the matrix that were filled", np.isfinite(memory).sum())
    sizes, bound = np.abs(memory[np.isfinite(memory)]), gain * (3 / fan) ** 0.5
    yield Observation("they are within the range", (sizes <= 1.001 * bound).all())
    yield Observation("any is not 0", sizes.any())
    if sizes.size > 100:
        yield Observation("they reach the ends of the range", sizes.max() >= 0.85 * bound)


def _layout(has_bias: Any) -> Probe:
    layer = Linear(3, 2) if has_bias else Linear(3, 2, bias=has_bias)
    parameters = sorted(layer.named_parameters())
    shapes = [f"{name} {each.shape}" for name, each in parameters]
    advice = (
        "Only a Parameter is registered. Take the names and the shapes from the lesson's table."
    )
    yield Observation("its parameters", ", ".join(shapes) or "none", advice)
    advice = "A new layer's parameters are float32, and require gradients."
    is_usual = all(p.requires_grad and p.dtype is minitorch.float32 for _, p in parameters)
    yield Observation("they are trainable, and float32", is_usual, advice)
    if not has_bias:
        yield Observation("layer.bias", getattr(layer, "bias", "not set"))
    arrays = [p.array for _, p in parameters]
    is_shared = len(arrays) == 2 and np.shares_memory(arrays[0], arrays[1])
    advice = "The bias is a view of the weight, so a step on one would move the other."
    yield Observation("they share memory", is_shared, advice)
    sizes = [getattr(layer, name, "not set") for name in ("in_features", "out_features")]
    advice = "Layer prints these two attributes. Keep each argument under its own name."
    yield Observation("in_features and out_features", str(sizes), advice)


def _starting_values(inputs: int, outputs: int, has_bias: bool) -> Probe:
    advice = (
        "The range has the wrong width. The weight and the bias both start within ±1/√n, where n "
        "is the layer's number of inputs. That is not the bias's own length. Which fan and "
        "which gain give that bound?"
    )
    parameters = dict(Linear(inputs, outputs, has_bias).named_parameters())
    for name, parameter in sorted(parameters.items()):
        yield from _spread(name, parameter, 1 / (3 * inputs), advice)
    if has_bias:
        is_copied = all(each in parameters["weight"].array for each in parameters["bias"].array[:5])
        advice = "The bias repeats numbers from the weight. It needs a draw of its own."
        yield Observation("the bias is taken from the weight", is_copied, advice)


def _zero_parameters() -> Probe:
    layer = Linear(2, 2)
    parameters = dict(sorted(layer.named_parameters()))
    for parameter in parameters.values():
        parameter.array[...] = 0
    output = layer(minitorch.tensor([[1.0, 2.0]]))
    gradients = grad(output.sum(), parameters.values(), allow_unused=True)
    for name, gradient in zip(parameters, gradients, strict=True):
        yield Observation(f"the gradient for {name}", gradient)


def _second_call() -> Probe:
    layer, x = Linear(2, 2), minitorch.tensor([[1.0, 2.0]])
    layer(x)
    layer.weight = Parameter(minitorch.tensor([[1.0, 2.0], [3.0, 4.0]]))
    layer.bias = Parameter(minitorch.tensor([10.0, 20.0]))
    yield Observation("the second output", layer(x))


def _new_bias(had_bias: bool) -> Probe:
    layer, x = Linear(2, 2, had_bias), minitorch.tensor([[1.0, 2.0]])
    layer(x)
    with no_grad():
        layer.weight.copy_(minitorch.tensor([[1.0, 2.0], [3.0, 4.0]]))
    layer.bias = None if had_bias else Parameter(minitorch.tensor([10.0, 20.0]))
    yield Observation("the second output", layer(x))


def _fresh_layers() -> Probe:
    yield from _fresh_draws(lambda: Linear(3, 3).weight)
    for each in _fresh_draws(lambda: dict(Linear(3, 3).named_parameters())["bias"]):
        yield each.labelled(f"for the bias, {each.label}")


def linear_cases(rng: Generator) -> Iterator[Case]:
    def case(
        shape: Shape, outputs: int, hint: str = "", has_bias: bool = True, dtype: str = "float32"
    ) -> Case:
        x, incoming = (draw(rng, each).astype(dtype) for each in [shape, (*shape[:-1], outputs)])
        values = {"bias": draw(rng, (outputs,)), "weight": draw(rng, (outputs, shape[-1]))}
        tolerance = _SIX_DIGITS if dtype == "float32" else 1e-12

        def probe() -> Probe:
            layer = Linear(shape[-1], outputs, has_bias)
            layer = layer if dtype == "float32" else layer.double()
            inputs = dict(sorted(layer.named_parameters()), input=leaf(x))
            for name, parameter in layer.named_parameters():
                parameter.array[...] = values[name]
            output = layer(inputs["input"])
            advice = (
                "Each output is the input times one row of the weight, summed, plus one bias. Is "
                "the weight really transposed, even if it is square? A reshape does not do that. "
                "And is the bias added once, along the last axis?"
            )
            yield Observation("the output", output, advice, tolerance)
            advice = "Whatever goes through .array, .data or detach() gets no gradient."
            yield Observation(
                "the output has a grad_fn", output.requires_grad, advice, is_telling=True
            )
            gradients = grad(output, inputs.values(), Tensor(incoming), allow_unused=True)
            for name, gradient in zip(inputs, gradients, strict=True):
                yield Observation(f"the gradient for {name}", gradient, advice, tolerance)

        layer = f"Linear({shape[-1]}, {outputs}, bias={has_bias})"
        return Case(f"{layer} on a {dtype} input of shape {shape}", probe, hint=hint)

    yield Case("Linear(3, 2)", partial(_layout, True))
    hint = "With bias=False, the attribute bias exists, and is None. Note that False is not None."
    yield Case("Linear(3, 2, bias=False)", partial(_layout, False), hint=hint)
    yield case((2, 2), 2)
    hint = (
        "Here the batch size and the numbers of inputs and outputs all differ. The output needs a "
        "row for each sample and a column for each output. Is one size used for another? @ sums "
        "over its left side's last axis and its right side's first: both must count the inputs."
    )
    yield case((4, 3), 2, hint)
    hint = (
        "This layer's bias is None, so the output is the same product with nothing added. Does "
        "forward use the bias all the same, or does its branch for no bias compute something else?"
    )
    yield case((4, 3), 2, hint, has_bias=False)
    hint = "An axis has size 1 here. It stays in the output: only the last axis changes its size."
    yield case((1, 3), 2, hint)
    yield case((4, 1), 1, hint)
    hint = "This input is one sample, with no batch axis. The output has no batch axis either."
    yield case((3,), 2, hint)
    hint = (
        "This input has more than two axes. Only the last holds features, and the others keep "
        "their sizes and their order. Does anything in forward assume a matrix?"
    )
    for shape in [(3, 3, 3), (2, 4, 3), (2, 1, 4, 3)]:
        yield case(shape, 2, hint)
    hint = (
        "This batch has no samples. The output has none either, and still has its features. A -1 "
        "in a reshape cannot be worked out beside a size of 0."
    )
    yield case((0, 3), 2, hint)
    hint = (
        "Here the weight and the bias are all zeros, and they still need their gradients. Is a "
        "term skipped because of its values? Only a bias of None is absent."
    )
    yield Case("Linear(2, 2), with all parameters 0", _zero_parameters, hint=hint)
    hint = "The parameters are replaced between the calls. Does forward read them afresh each time?"
    yield Case("two calls, with a new weight and bias for the second", _second_call, hint=hint)
    hint = (
        "Between two calls, the weight is changed in place, and the bias {}. Does forward go by "
        "the attributes as they are now, or by something that it noted earlier?"
    )
    for had_bias, change in [(False, "is added"), (True, "is set to None")]:
        description = f"Linear(2, 2, bias={had_bias}), whose bias {change} later"
        yield Case(description, partial(_new_bias, had_bias), hint=hint.format(change))
    hint = (
        "This layer has been through .double(), so its output and gradients need all the digits of "
        "float64. Does forward convert anything to float32, or use a tensor that was made before "
        "the conversion, in place of the parameter?"
    )
    yield case((4, 3), 2, hint, dtype="float64")
    yield Case(
        "the starting values of Linear(5, 20000)", partial(_starting_values, 5, 20_000, True)
    )
    yield Case(
        "the starting values of Linear(400, 50, bias=False)",
        partial(_starting_values, 400, 50, False),
        hint="This layer has no bias, and more inputs than outputs. Its weight is still filled, "
        "from a range that depends on the number of inputs alone.",
    )
    yield Case("several new layers", _fresh_layers)
    hint = "This argument counts as false, and is not False itself. Do you compare with `is`?"
    yield Case("Linear(3, 2, bias=0)", partial(_layout, 0), hint=hint)
    batches = [(), (1,), (0,), (2, 1), (1, 0, 2)]
    cases = [
        case((*batch, inputs), outputs, "", has_bias, dtype)
        for batch, inputs, outputs, has_bias, dtype in combinations(
            32, batches, [1, 2], [1, 2], [True, False], DTYPES
        )
    ]
    trials = [(each.description, each.probe) for each in cases]
    yield sweep("batch axes, sizes of 0 and 1, the bias and the dtype", trials)


def on_device() -> dict[str, Any]:
    model = nn.Sequential(nn.Linear(3, 2)).double().cuda()
    start = {"0.weight": sample(2, 3).detach(), "0.bias": sample(2).detach()}
    fan_uniform_(model[0].weight, 3, 1.0)
    model.load_state_dict(start)
    parameters = list(model.parameters())
    for optimizer in (optim.SGD(parameters, 0.1, momentum=0.9), optim.Adam(parameters)):
        for _ in range(2):
            optimizer.zero_grad()
            with_gradients(model(sample(4, 3)))
            optimizer.step()
    return dict(model.state_dict())
