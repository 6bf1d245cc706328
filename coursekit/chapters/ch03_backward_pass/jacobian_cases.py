"""What the check of 03.numerical_jacobian tries."""

from collections.abc import Callable, Iterator

import numpy as np
from numpy.random import Generator

from coursekit.checks.observations import show
from coursekit.checks.rules import draw
from coursekit.model import Case, Observation, Probe
from minitorch.autograd.gradcheck import numerical_jacobian
from minitorch.devices import Array

from .mixed_cases import KEEP_X, mixed_jacobians


def numerical_jacobian_cases(rng: Generator) -> Iterator[Case]:
    """The cases of 03.numerical_jacobian, smallest first."""

    def case(
        text: str,
        f: Callable[[Array], Array],
        start: Array,
        *step: float,
        tolerance: float = 1e-7,
        drift: float = 1e-9,
    ) -> Case:
        def probe() -> Probe:
            x = start.copy(order="K")
            advice = (
                "It has two axes, with a row for each output and a column for each input. Work out "
                "one entry by hand: which element moves, how far, and over what distance?"
            )
            yield Observation("the Jacobian", numerical_jacobian(f, x, *step), advice, tolerance)
            yield Observation("x, afterwards", x, KEEP_X, drift, is_telling=True)

        return Case(f"f(x) = {text}, at x = {show(start.tolist())}".replace("\n", ""), probe)

    the_step = (
        "Here the step is large, so the result shows just where f was called, and it is compared "
        "to ten digits. Is each element moved by exactly `step` each way, whatever its size? Does "
        "everything stay in float64?"
    )
    two_axes = (
        "Here x or the output has another number of axes than one. The Jacobian is still a matrix, "
        "with output.size rows and x.size columns, and f still takes an array of x's own shape. "
        "Do you rely on len(), on shape[0] or on squeeze?"
    )
    row_major = (
        "Here an array is transposed, so its order in memory is not row-major. Elements are still "
        "numbered row after row. And ravel or reshape may give a copy of such an array: does your "
        "nudge reach the array that f is given?"
    )
    yield case("x²", lambda x: x**2, draw(rng, (1,)))
    yield case(
        "[x₀ · x₁, 3 · x₁, x₀²]",
        lambda x: np.stack([x[0] * x[1], 3 * x[1], x[0] ** 2]),
        draw(rng, (2,)),
    )
    for start, step in [(draw(rng, (2,)), 0.25), (np.array([0.0, 20.3]), 0.1)]:
        yield case(f"x³ with step = {step}", lambda x: x**3, start, step, tolerance=1e-10).hinting(
            the_step
        )
    yield case(
        "the sum of x², which has shape ()", lambda x: np.asarray((x**2).sum()), draw(rng, (3,))
    ).hinting(two_axes)
    yield case(
        "sin x, for an x of shape (), and 0 for any other shape",
        lambda x: np.asarray(np.sin(x) * (np.ndim(x) == 0)),
        draw(rng),
    ).hinting(
        "Here x has no axes. It has one element, so one column, and f still takes an array of "
        "shape (). Do you rely on len() or shape[0], or add an axis, as ascontiguousarray and "
        "atleast_1d do?"
    )
    yield case(
        "the sum of x² along each row", lambda x: (x**2).sum(axis=1), draw(rng, (2, 3))
    ).hinting(
        "Here x is a matrix, and vectors pass. Each of its elements gets a column, in row-major "
        "order. Does each nudge move just one element, and does f get an array of x's own shape?"
    )
    yield case("x * [[1], [2]]", lambda x: x * np.array([[1], [2]]), draw(rng, (3,))).hinting(
        "Here the output is a matrix, and vectors pass. Each of its elements gets a row of the "
        "Jacobian, in row-major order. Is it flattened, and in that order?"
    )
    yield case("x², where x is a transposed array", lambda x: x**2, draw(rng, (3, 2)).T).hinting(
        row_major
    )
    yield case("(x²).T", lambda x: (x**2).T, draw(rng, (2, 3))).hinting(row_major)
    yield case("x[::-1], a view of x", lambda x: x[::-1], draw(rng, (3,))).hinting(
        "This f returns a view of its argument, which changes when the argument does. Is an array "
        "that you gave to f, or got from it, changed while you still need the result?"
    )
    yield case("x[:2], a contiguous view of x", lambda x: x[:2], np.array([0.5, -2, 3])).hinting(
        "A reversed view passes, and this one is contiguous, so ravel and reshape do not copy it. "
        "Is each of the two results of f copied, or used up, before you change or restore its "
        "argument?"
    )
    yield case("an array with no elements", lambda x: np.zeros(0), draw(rng, (2,))).hinting(
        "This output has no elements, so the Jacobian has no rows. It still has a column for each "
        "element of x. Is its shape inferred from the entries, as by a reshape with -1 or from an "
        "empty list of rows? Does a shortcut return early?"
    )
    start = draw(rng, (2,))
    yield case(
        "10⁻¹² · x² with step = 0.25", lambda x: 1e-12 * x**2, start, 0.25, tolerance=1e-19
    ).hinting(
        "Here the entries are tiny, but not 0. Is anything rounded, or compared with a threshold?"
    )
    yield case(
        "tanh(10¹² · x) with step = 1e-12", lambda x: np.tanh(1e12 * x), np.zeros(1), 1e-12
    ).hinting(
        "Here the step is tiny and the slope is huge. Is there a limit on either, or a small "
        "constant added to the denominator? Use the step as it is given."
    )
    yield case("x + 10¹⁰ with step = 1e-300", lambda x: x + 1e10, np.zeros(1), 1e-300).hinting(
        "Here f is large and the step is tiny, so a value of f divided by the step would "
        "overflow. Their difference does not. Do you subtract the two values first, and divide "
        "afterwards?"
    )
    yield case("3x", lambda x: 3 * x, np.array([1e-20, 0.1]), drift=0).hinting(
        "Here x has a tiny element, and has to come back exactly as it was. In floating point, "
        "adding a step and subtracting it again does not restore a number. Do you change x itself?"
    )
    yield case("x³ with step = 1e-17", lambda x: x**3, np.array([2.0]), 1e-17).hinting(
        "Here the step is so small that x + step rounds to x, so the estimate is 0. Do you divide "
        "by a distance that was rounded, or enlarge the step?"
    )
    start, text = np.array([1e-20, 2.0]), "tanh(10²⁰ · x₀) · x₁ with step = 0.25"
    yield case(text, lambda x: np.tanh(1e20 * x[:1]) * x[1], start, 0.25).hinting(
        "Here the second column depends on a tiny x₀. Is each element exactly as it was when the "
        "next one is nudged? Undoing a step by arithmetic rounds it."
    )
    yield mixed_jacobians(rng)
