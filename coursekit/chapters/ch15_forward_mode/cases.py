"""The cases of chapter 15's exercises on tangents."""

import math
import operator
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator

from coursekit.checks.observations import show
from coursekit.checks.on_device import sample
from coursekit.checks.rules import draw, leaf
from coursekit.checks.sweeps import sweep_of
from coursekit.model import Case, Observation, Probe
from minitorch import Tensor
from minitorch.devices import Array, Shape
from minitorch.func import grad, jvp, vmap
from minitorch.func.tangent_rules import log_softmax_tangent, product_tangent
from minitorch.nn.functional import conv2d

from .passes import backward_passes, forward_passes
from .tools import Dual, forward_jacobian, gradient_and_curvature

_IN_TENSOR_OPERATIONS = (
    "The tangent is right, but a transform around this one cannot see how it was computed. Use "
    "tensor operations, with no .array and no detach, and skip nothing because its values are 0."
)
UNDER_GRAD = (
    "Alone it passes, and here a backward pass goes through it, which needs its graph. Is anything "
    "detached, computed under no_grad, or read with .item() or .array?"
)
_EPSILON = (
    "Write each operand as a + ȧε, and drop every term with ε². For a quotient, ask what gives the "
    "numerator when it is multiplied by the denominator."
)
_SHARED = (
    "Other operations still need the arguments. Make new tensors: `+=`, an assignment to elements "
    "and a method that ends in _ all change the old."
)


def constant(array: Any) -> Tensor:
    """A tensor of its own that needs no gradient."""
    return leaf(array, requires_grad=False)


def unchanged(arrays: Any, tensors: Any) -> Observation:
    """Whether each tensor still holds the values of the array that it was made from."""
    pairs = [(a, x) for a, x in zip(arrays, tensors, strict=True) if x is not None]
    is_kept = all(np.array_equal(a, x.array) for a, x in pairs)
    return Observation("the arguments are left unchanged", is_kept, _SHARED, is_telling=True)


def dual_cases(rng: Generator) -> Iterator[Case]:
    def probe(operation: Callable[..., Dual] | None, *numbers: tuple[float, float]) -> Probe:
        operands = [Dual(*each) for each in numbers]
        result = operation(*operands) if operation else operands.pop()
        yield Observation(
            "the result is a Dual", hasattr(result, "sin"), "Return a new Dual.", is_telling=True
        )
        yield Observation("the value", result.value, "The value is what plain numbers would give.")
        yield Observation("the tangent", result.tangent, _EPSILON)
        advice = "An operand may be used again, so the result has to be a new Dual."
        yield Observation(
            "it is a new one", all(result is not x for x in operands), advice, is_telling=True
        )
        is_kept = all((x.value, x.tangent) == n for x, n in zip(operands, numbers, strict=False))
        yield Observation("the operands are left unchanged", is_kept, advice, is_telling=True)

    def case(
        text: str, operation: Callable[..., Dual] | None, *numbers: tuple[float, float]
    ) -> Case:
        stated = [f"Dual({value:g}, {tangent:g})" for value, tangent in numbers]
        return Case(text.format(*stated), partial(probe, operation, *numbers))

    def number() -> tuple[float, float]:
        return float(draw(rng)), float(draw(rng))

    hint = "A new Dual keeps both its numbers as they are. Is one rounded, or replaced if it is 0?"
    for given in [number(), (0, 0)]:
        yield case("{}", None, given).hinting(hint)
    operations = {"+": operator.add, "*": operator.mul, "/": operator.truediv}
    for symbol, operation in operations.items():
        text = f"{{}} {symbol} {{}}"
        yield case(text, operation, (1.5, 0.25), (0.8, 1.75))
        hint = "Positive numbers pass. Does an abs, a root or a logarithm lose a sign here?"
        yield case(text, operation, (-1.5, -0.25), (-0.8, 1.75)).hinting(hint)
        hint = "One operand is a constant, so one term of the rule is 0. Is the other still whole?"
        yield case(text, operation, (1.5, 0.25), (0.8, 0)).hinting(hint)
        yield case(text, operation, (1.5, 0), (0.8, 1.75)).hinting(hint)
        yield case(text, operation, number(), number())
    hint = (
        "The value is the sine of the old value, in radians. The tangent has two factors: the "
        "slope at the old value, and the old tangent. Which of the two differs below?"
    )
    yield case("{}.sin()", lambda x: x.sin(), (0.75, number()[1])).hinting(hint)
    hint = "A rising sine passes, and here it falls. What is the sign of your slope?"
    yield case("{}.sin()", lambda x: x.sin(), (2.5, number()[1])).hinting(hint)
    hint = (
        "Angles from 0 to π pass, and here the angle and its sine are negative. Is a sign lost, or "
        "chosen by a test that holds only near 0?"
    )
    yield case("{}.sin()", lambda x: x.sin(), (-7.0, 1.5)).hinting(hint)
    hint = "Here a value is 0, and its tangent is not. Does anything divide by it, or skip it?"
    yield case("{}.sin()", lambda x: x.sin(), (0.0, 1.5)).hinting(hint)
    for symbol, operation in operations.items():
        yield case(f"{{}} {symbol} {{}}", operation, (0.0, 1.5), number()).hinting(hint)
        if symbol != "/":
            yield case(f"{{}} {symbol} {{}}", operation, number(), (0.0, 1.5)).hinting(hint)
    hint = (
        "Here the numbers are huge. A rule is exact: does yours take a small step, or reduce the "
        "angle with a rounded π?"
    )
    yield case("{}.sin()", lambda x: x.sin(), (1e9, 1e9)).hinting(hint)
    hint = (
        "Here some numbers are tiny, and the result is not. Is a small constant added to the "
        "denominator, or a small number rounded, clamped or taken for 0?"
    )
    yield case("{} / {}", operator.truediv, (3e-20, 5e-20), (2e-20, 1e-20)).hinting(hint)
    yield case("{} * {}", operator.mul, (3e-20, 5e-20), (2e20, 1e20)).hinting(hint)
    hint = (
        "The quotient and its tangent fit in a float, and the product of the two values does not. "
        "Is the numerator multiplied by the denominator or its conjugate, where a division would "
        "do?"
    )
    yield case("{} / {}", operator.truediv, (3e300, 5), (2e10, 0)).hinting(hint)
    hint = (
        "Each operation passes alone. Here one Dual is on both sides, where each side counts, and "
        "results are operands in turn. Is there a special case for a Dual with itself? Does a "
        "result keep two plain numbers, as any other Dual does?"
    )
    formula = "(x * x + x).sin() / x + x / x, for x = {}"
    yield case(formula, lambda x: (x * x + x).sin() / x + x / x, number()).hinting(hint)
    hint = (
        "These are integers, where a value may be 1, or equal to the other. Its tangent still "
        "counts, and the result is still a new Dual. Do you take a shortcut, or divide with //?"
    )
    pairs = [((3, 2), (1, 5)), ((1, 2), (3, 5)), ((3, 2), (3, 5)), ((3, 2), (1, 0))]
    pairs += [((0, 0), (3, 5)), ((3, 0), (2, 0))]
    trials = [case(f"{{}} {s} {{}}", f, *pair) for s, f in operations.items() for pair in pairs]
    trials += [case(f"{{}} {s} {{}}", operations[s], (3, 2), (0, 0)) for s in "+*"]
    yield sweep_of("small integers", trials).hinting(hint)


def product_cases(rng: Generator) -> Iterator[Case]:
    def probe(product: Callable[..., Tensor], arrays: list[Any]) -> Probe:
        calls: list[None] = []

        def counted(a: Tensor, b: Tensor) -> Tensor:
            calls.append(None)
            return product(a, b)

        tensors: Any = [None if each is None else constant(each) for each in arrays]
        advice = "Multiply out product(a + ȧε, b + ḃε) as you did for Dual, and keep the order."
        tangent = product_tangent(counted, *tensors)
        yield Observation("the tangent", tangent, advice, 1e-9 if arrays[0].itemsize == 8 else 1e-5)
        advice = "Something in your rule has another dtype. Do you start a sum from new zeros?"
        yield Observation(
            "its dtype", str(getattr(tangent, "dtype", None)), advice, is_telling=True
        )
        advice = "A product with zeros costs as much as any other. Compute none that you can skip."
        yield Observation("calls of product", len(calls), advice, is_telling=True)
        yield unchanged(arrays, tensors)

    def case(name: str, product: Any, a: Shape, b: Shape, moving: str = "ab") -> Case:
        arrays: list[Any] = [draw(rng, each) for each in (a, b, a, b)]
        arrays[2:] = [x if n in moving else None for n, x in zip("ab", arrays[2:], strict=True)]
        listed = ", ".join(
            f"{n} = {None if x is None else show(x)}"
            if x is None or x.ndim < 2
            else f"{n} of shape {x.shape}"
            for n, x in zip(["a", "b", "a_dot", "b_dot"], arrays, strict=True)
        )
        return Case(f"{name}, with {listed}", partial(probe, product, arrays))

    yield case("a * b", operator.mul, (), ())
    hint = (
        "Numbers pass, and these are vectors, so the tangent is a vector too. Is a tensor summed, "
        "or read as one number? Do you ask for a tangent's truth, or compare it with ==, where you "
        "mean to ask whether it is None?"
    )
    yield case("a * b", operator.mul, (2,), (2,)).hinting(hint)
    hint = (
        "This is the first product whose two sides cannot change places. Does each tangent stand "
        "where its own operand stood? And is `product` the only thing that multiplies?"
    )
    yield case("a @ b", operator.matmul, (2, 2), (2, 2)).hinting(hint)
    hint = (
        "One tangent is None, which stands for zeros, so its term is left out and costs no call. "
        "Is it the other term that you keep, with its two sides in their order?"
    )
    for moving in ["a", "b"]:
        yield case("a @ b", operator.matmul, (2, 2), (2, 2), moving).hinting(hint)
    hint = "Nothing moves here, so the result is None, and not 0 or a tensor. It costs no call."
    yield case("a @ b", operator.matmul, (2, 2), (2, 2), "").hinting(hint)
    hint = (
        "Here a, b and the product all have different shapes, and only `product` may join them. "
        "Do you add to zeros in the shape of an operand, or combine the operands themselves?"
    )
    for moving in ["ab", "a", "b"]:
        yield case("conv2d(a, b)", conv2d, (1, 2, 3, 4), (3, 2, 2, 2), moving).hinting(hint)
    single = [draw(rng, (2,)).astype("float32") for _ in range(4)]
    yield Case("a * b, in float32", partial(probe, operator.mul, single))
    hint = (
        "Here the operands are so large that adding a tangent to one changes nothing. Do you take "
        "a difference of two products? The rule needs no step along the tangents."
    )
    large = [draw(rng, (2,)) * each for each in (1e18, 1e18, 1, 1)]
    yield Case("a * b, for a and b near 1e18", partial(probe, operator.mul, large), hint=hint)

    def shared(names: str, arrays: list[Array]) -> Probe:
        tensors: dict[str, Any] = dict(zip("xyuv", map(constant, arrays), strict=True))
        given: Any = map(tensors.get, names.split(", "))
        yield Observation("the tangent", product_tangent(operator.matmul, *given))

    arrays = [draw(rng, (2, 2)) for _ in range(4)]
    one = "One matrix is on both sides, but each side has its own tangent. Is one used for both?"
    for names, hint in {
        "x, x, u, u": "Here one matrix is on both sides. For matrices, the two terms are still not "
        "equal: a_dot stands on the left, and b_dot on the right. Do you double one, factor the "
        "tangent out, or choose its side by testing which tensor an operand is?",
        "x, y, u, u": "Here both tangents are one matrix. It stands on the left in one term, and "
        "on the right in the other. Do you factor it out?",
        "x, x, u, v": one,
        "x, x, u, None": one,
    }.items():
        yield Case(
            f"a @ b, with a, b, a_dot, b_dot = {names}", partial(shared, names, arrays), hint=hint
        )

    def rule(moving: str, a: Tensor, b: Tensor, a_dot: Tensor, b_dot: Tensor) -> Any:
        tangents = a_dot if "a" in moving else None, b_dot if "b" in moving else None
        return product_tangent(operator.mul, a, b, *tangents)

    def second_order(moving: str, arrays: list[Array], directions: list[Array]) -> Probe:
        given = tuple(map(constant, arrays)), tuple(map(constant, directions))
        _, change = jvp(partial(rule, moving), *given)
        yield Observation("how the tangent changes with the arguments", change)

    def in_reverse(arrays: list[Array]) -> Probe:
        found = grad(lambda rows: rule("ab", *rows).sum())(constant(arrays))
        yield Observation("the gradients for a, b, a_dot and b_dot", found)

    cut = (
        "The tangent is right, but a transform around this one cannot see how it was computed. Is "
        "an argument or the result detached, or taken through .array, in this branch of your code?"
    )
    zeros = (
        "A term is 0 here, but it still has a slope, which the jvp around your rule needs. Do you "
        "skip it because of the values that a tensor holds? Only None may be skipped."
    )
    for moving, scales, remark, hint in [
        ("ab", (1, 1, 1, 1), "", cut),
        ("a", (1, 1, 1, 1), ", where b_dot is None", cut),
        ("b", (1, 1, 1, 1), ", where a_dot is None", cut),
        ("ab", (1, 1, 0, 0), ", and with tangents that hold zeros", zeros),
        ("ab", (0, 0, 1, 1), ", and with operands that hold zeros", zeros),
    ]:
        arrays = [draw(rng, (2,)) * each for each in scales]
        trial = partial(second_order, moving, arrays, [draw(rng, (2,)) for _ in arrays])
        yield Case(f"inside another jvp{remark}", trial, hint=hint)
    arrays = [draw(rng, (2,)) for _ in range(4)]
    yield Case("inside grad", partial(in_reverse, arrays), hint=UNDER_GRAD)


def log_softmax_cases(rng: Generator) -> Iterator[Case]:
    def probe(x: Array, x_dot: Array, axis: int, tolerance: float) -> Probe:
        y = constant(x).log_softmax(axis).array
        tensors = constant(y), constant(x_dot)
        with backward_passes() as backward, forward_passes() as forward:
            y_dot = log_softmax_tangent(*tensors, axis)
        advice = "Take the tangent of each step of the formula in turn, and then write it with y."
        yield Observation("the tangent", y_dot, advice, tolerance)
        yield Observation(
            "its dtype", str(y_dot.dtype), "Something in your rule is float64.", is_telling=True
        )
        advice = "The engine is not to find this tangent for you. Derive it, and write it out."
        yield Observation(
            "passes that it runs inside", len(backward) + len(forward), advice, is_telling=True
        )
        yield unchanged((y, x_dot), tensors)

    def case(x: Array, axis: int, dtype: str = "float64", speeds: Any = 1) -> Case:
        x, x_dot = x.astype(dtype), (draw(rng, x.shape) * speeds).astype(dtype)
        given = f"x = {show(x)}, x_dot = {show(x_dot)}" if x.ndim == 1 else f"shape {x.shape}"
        tolerance = 1e-9 if dtype == "float64" else 1e-5
        return Case(f"{given}, axis {axis}", partial(probe, x, x_dot, axis, tolerance))

    yield case(draw(rng, (3,)), 0)
    rows = (
        "A vector passes, and this has several rows. Each has its own sum, along `axis` alone. "
        "Does that sum keep its axis, so that it meets its own row?"
    )
    other = (
        "The last axis passes, and this is another one. Does every sum, softmax or unsqueeze in "
        "your rule use `axis`? If you move that axis away, do you move it back in the same way?"
    )
    one = (
        "One axis has size 1 here, and has to stay. Does a squeeze remove more than you meant, or "
        "is there a special case for a single class or row?"
    )
    negative = (
        "The same axis passes when it is counted from the front. Do you slice or count with a "
        "negative axis, drop its sign, or take every negative axis for the last?"
    )
    for shape, axis, hint in [
        ((3, 3), 1, rows),
        (
            (2, 3),
            1,
            "A square passes. Is a size read from the wrong axis, or a product transposed?",
        ),
        ((2, 3), 0, other),
        ((2, 3, 4), 2, "Matrices pass, and this has three axes. Does your rule count on two?"),
        ((2, 3, 4), 1, other),
        ((2, 3, 4), 0, other),
        ((2, 3, 4), -1, negative),
        ((2, 3, 4), -2, negative),
        ((1, 3), 1, one),
        ((2, 1), 1, one),
    ]:
        yield case(draw(rng, shape), axis).hinting(hint)
    hint = (
        "Here a probability is exactly 0. Does anything clamp it, divide by it or use its log? "
        "Such a class adds nothing to the sum, but its own output still has a tangent."
    )
    yield case(np.array([0.5, -math.inf, -1000.0, 1.25]), 0).hinting(hint)
    hint = (
        "One probability is tiny here, but its score moves so fast that it counts. Do you drop or "
        "clamp small probabilities, or add a small constant to them?"
    )
    yield case(np.array([0.5, -28.0, 1.25]), 0, speeds=[1, 1e6, 1]).hinting(hint)
    yield case(draw(rng, (2,)), 0, "float32")

    def second_order(arrays: list[Array]) -> Probe:
        x, x_dot, *directions = map(constant, arrays)
        rule = partial(log_softmax_tangent, axis=0)
        _, change = jvp(rule, (x - x.logsumexp(0), x_dot), tuple(directions))
        yield Observation(
            "how the tangent changes with the arguments", change, _IN_TENSOR_OPERATIONS
        )

    def in_reverse(arrays: list[Array]) -> Probe:
        def first(rows: Tensor) -> Tensor:
            return log_softmax_tangent(rows[0] - rows[0].logsumexp(0), rows[1], 0)[0]

        yield Observation("the gradients for x and x_dot", grad(first)(constant(arrays)))

    x, x_dot, u, v = (draw(rng, (3,)) for _ in range(4))
    # Along this direction y stays a log-softmax, so a rule that normalises it again agrees too.
    u = u - (np.exp(x) * u).sum() / np.exp(x).sum()
    yield Case("inside another jvp", partial(second_order, [x, x_dot, u, v]))
    hint = "x_dot is 0 here, but it still has a slope. Do you take a shortcut for zeros?"
    trial = partial(second_order, [x, 0 * x_dot, u, v])
    yield Case("inside another jvp, where x_dot holds zeros", trial, hint=hint)
    yield Case("inside grad", partial(in_reverse, [x, x_dot]), hint=UNDER_GRAD)


def on_device() -> dict[str, Any]:
    x, v, images, filters = (
        sample(*shape, requires_grad=False)
        for shape in [(3,), (1, 3), (2, 1, 1, 2, 2), (2, 1, 1, 1, 2)]
    )
    return {
        "a dual number's tangent": (Dual(0.5, 1) * Dual(2, 0)).tangent,
        "a Jacobian": forward_jacobian(lambda x: (x * x.sum()).log_softmax(0), x),
        "H v": gradient_and_curvature(lambda x: (x**3).sum(), x, v[0])[1],
        "a batch of convolutions": vmap(conv2d)(images, filters),
    }
