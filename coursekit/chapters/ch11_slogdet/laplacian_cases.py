"""What the check of 11.laplacian tries."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from numpy.random import Generator

from coursekit.checks.effort import no_loop_case
from coursekit.checks.observations import show
from coursekit.checks.rules import draw, leaf
from coursekit.model import Case, Observation, Probe
from minitorch import Tensor, ones_like
from minitorch.devices import Array, Shape

from .combinations import laplacian_sweep
from .tools import laplacian


def laplacian_cases(rng: Generator) -> Iterator[Case]:
    """The cases of 11.laplacian, smallest first."""

    def probe(
        f: Callable[[Tensor], Tensor], values: Array, has_grad: bool = False, is_leaf: bool = True
    ) -> Probe:
        x = leaf(values) if is_leaf else 1 * leaf(values)
        x.grad = ones_like(x) if has_grad else None
        y = f(x)
        result = laplacian(y, x)
        advice = (
            "The result has to have exactly the shape of y, its axes of size 1 included. Does a "
            "squeeze or a sum without a dim remove those too? Or is the axis of the coordinates "
            "left over, or are the rows left flattened?"
        )
        shape = getattr(result, "shape", y.shape)  # what is no tensor fails on its value
        yield Observation("its shape", str(shape), advice, is_telling=True)
        advice = (
            "Is each slope differentiated once more, by its own coordinate? Are those terms simply "
            "added, with their signs, and with no square or factor?"
        )
        tolerance = 1e-4 if values.dtype == np.float32 else 1e-9
        yield Observation("the result", result, advice, tolerance)
        advice = "The result has the wrong dtype. Start the total, and each seed, in that of y."
        yield Observation("its dtype", str(result.dtype), advice, is_telling=True)
        advice = "x.grad has changed. backward() fills it, and clearing it loses what it held."
        yield Observation("x.grad afterwards", x.grad if is_leaf else None, advice, is_telling=True)

    def with_parameter() -> Probe:
        x, w = leaf([[0.5, 2.0]]), leaf(1.5)
        laplacian(w * cubes(x), x)
        yield Observation("w.grad afterwards", w.grad)

    def in_float32(values: Array) -> Probe:
        yield from probe(cubes, values)
        for each in probe(lambda x: x.sum(-1), values):
            yield each.labelled(f"{each.label}, for y = x.sum(-1)")

    def cubes(x: Tensor) -> Tensor:
        return (x**3).sum(-1)

    def tangled(x: Tensor) -> Tensor:
        return (x * x).sum(-1).sin()

    mixed = (
        "This is the first y with mixed derivatives, by xᵢ and then by another xⱼ. They have no "
        "part in the Laplacian. Which entries of the Hessian does each of your passes add up?"
    )
    rows = (
        "One row of two coordinates passes. Here there are several rows of three, and each has its "
        "own Laplacian, with a term for every coordinate. Which axis do you loop over, how far, "
        "and which do you sum? Does each seed cover every row, with nothing averaged?"
    )
    axes = "However many axes x has, the coordinates are on the last. Here it has {}."
    one = "Each row has one coordinate here. That axis of size 1 is summed away like any other."
    linear = (
        "This y is linear in {}, so a slope is a constant, which may have no graph. Its second "
        "derivative is 0, and every other coordinate still counts. pull_back gives such zeros."
    )
    samples: list[tuple[str, Callable[[Tensor], Tensor], Shape, str]] = [
        ("(x**3).sum(-1)", cubes, (1, 2), ""),
        ("x.sum(-1) ** 3", lambda x: x.sum(-1) ** 3, (1, 2), mixed),
        ("(x * x).sum(-1).sin()", tangled, (2, 3), rows),
        ("(x * x).sum(-1).sin()", tangled, (3, 2, 4), axes.format("three")),
        ("(x * x).sum(-1).sin()", tangled, (2,), axes.format("one, and y has none")),
        ("(x**3).sum(-1)", cubes, (3, 1), one),
        ("x.sum(-1)", lambda x: x.sum(-1), (2, 3), linear.format("x")),
        ("x₀ + x₁³", lambda x: x[..., 0] + x[..., 1] ** 3, (2, 2), linear.format("x₀")),
    ]
    for number, (formula, f, shape, hint) in enumerate(samples):
        x = draw(rng, shape)
        if number < 2:  # second derivatives of both signs, and then positive ones
            x = np.abs(x) * [1, 1 if number else -1]
        given = f"= {show(x)}" if x.size < 3 else f"of shape {shape}"
        yield Case(f"y = {formula}, x {given}", partial(probe, f, x), hint=hint)
    zero = (
        "Here {} 0, and the second derivatives are not. Is a coordinate or a row skipped because "
        "of its values, or is anything divided by them? A slope that is 0 at these points may "
        "still change."
    )
    for points, hint in [
        ([[0, 0.5], [0, 0.9]], zero.format("one coordinate and its slope are")),
        ([[0, 0], [0.4, 0.9]], zero.format("one row's y and its slopes are")),
        (
            [[0.4, 0.9], [0.4, 0.9]],
            "Here both rows are the same, and so are their slopes. Is y taken for linear because "
            "of that, or are equal rows merged? Only the graph can tell that a slope is constant.",
        ),
    ]:
        described = f"y = (x * x).sum(-1).sin(), x = {points}"
        yield Case(described, partial(probe, tangled, np.array(points)), hint=hint)
    yield Case(
        "y = (x**3).sum(-1), x = [[0, 0.5], [0.4, 0.9]]",
        partial(probe, cubes, np.array([[0, 0.5], [0.4, 0.9]])),
        hint="Here a second derivative is 0 in one row, and not in the other. Does one row decide "
        "for them all that a coordinate can be skipped?",
    )
    yield Case(
        "x was computed from another tensor",
        partial(probe, cubes, draw(rng, (2, 3)), is_leaf=False),
        hint="A leaf passes, and this x is not a leaf. Is it detached or copied, or is its .grad "
        "read? The graph of y leads to x itself.",
    )
    hint = "y has a parameter besides x. backward() fills the .grad of every leaf that it reaches."
    yield Case("y = w * (x**3).sum(-1), where w requires gradients", with_parameter, hint=hint)
    hint = "x has a .grad from before the call. It must not enter the result, and must be kept."
    yield Case("x.grad is all ones", partial(probe, cubes, draw(rng, (2, 3)), True), hint=hint)
    yield Case("float32", partial(in_float32, draw(rng, (2, 3)).astype("float32")))
    yield no_loop_case("rows", lambda n: list(probe(tangled, np.ones((n, 2)))))
    yield laplacian_sweep(rng)
