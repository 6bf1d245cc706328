"""What the checks of chapter 04 try. Where sizes are the input, the seed draws them."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator

from coursekit.checks.observations import show
from coursekit.checks.on_device import sample, with_gradients
from coursekit.checks.rules import Rule, attempt, draw, habit_cases, leaf, shaped_case
from coursekit.checks.sweeps import Chooser, sweep_of
from coursekit.model import Case, Observation, Probe
from minitorch import Tensor
from minitorch.autograd import Function, grad
from minitorch.devices import Array, Shape
from minitorch.ops.reductions import sum_to_size
from minitorch.ops.shape import Permute, Reshape
from minitorch.shapes import broadcast_shapes, contiguous_strides, expanded_strides

from . import case_hints as hints
from .mixed_cases import broadcast_from, mixed_permutes, mixed_reshapes, mixed_sums, some_shape
from .rule_cases import by_halves, reuse_case

_AXES = (
    "Print grad.shape after each sum. A sum without keepdim renumbers the axes behind it, a sum "
    "over an empty list sums everything, and the result needs exactly the input's shape."
)
_TOTALS = "Each element of the result is the sum of the gradients of all its copies."
_REFUSAL = "These shapes do not broadcast. Raise a RuntimeError, with a message that says why."


def _sizes(rng: Generator) -> list[int]:
    """Three different sizes above 1, the smallest first."""
    return [int(rng.integers(low, low + 2)) for low in (2, 4, 6)]


def _tuple(label: str, result: object, advice: str = "") -> Probe:
    yield Observation("your result", repr(result), is_context=True)
    advice_on_type = "Return a tuple, on every path. A list is never equal to a shape."
    yield Observation(
        "the type of the result", type(result).__name__, advice_on_type, is_telling=True
    )
    assert isinstance(result, tuple | list)
    yield Observation(
        "it holds integers",
        all(hasattr(n, "__index__") for n in result),
        "Some entries are not integers. / gives floats, and so does np.prod of an empty tuple.",
        is_telling=True,
    )
    yield Observation(label, str(tuple(int(n) for n in result)), advice)


def _unread(shape: Shape, strides: Any) -> Any:
    """With no elements, nothing is ever read, so any integer will do for a stride."""
    if 0 in shape and isinstance(strides, tuple):
        return tuple(0 * each for each in strides)
    return strides


def broadcast_shapes_cases(rng: Generator) -> Iterator[Case]:
    def fits(a: Shape, b: Shape) -> Probe:
        advice = "These do broadcast. Two sizes fit if they are equal, or if either is 1 or absent."
        shape, refusal = yield from attempt(lambda: broadcast_shapes(a, b), advice)
        if refusal is None:
            yield from _tuple(
                "the shape", shape, "Where two sizes are equal, the result has that size."
            )

    def clashes(a: Shape, b: Shape) -> Probe:
        yield from attempt(lambda: broadcast_shapes(a, b), _REFUSAL)

    i, j, k = _sizes(rng)
    large = 1000 + k
    fitting: list[tuple[Shape, Shape, str]] = [
        ((i,), (i,), ""),
        ((1,), (i,), hints.ONE_ON_THE_LEFT),
        ((i,), (1,), hints.ONE_ON_THE_RIGHT),
        ((1,), (1,), hints.BOTH_ONE),
        ((i, j), (i, j), hints.EQUAL_PAIRS),
        ((i, j), (j,), hints.SHORTER_SHAPE),
        ((j,), (i, j), hints.SHORTER_FIRST),
        ((k, j, i), (i,), hints.MUCH_SHORTER),
        ((k,), (i, j, k), hints.MUCH_SHORTER),
        ((), (), hints.EMPTY_SHAPE),
        ((), (i,), hints.EMPTY_SHAPE),
        ((i, j), (), hints.EMPTY_SHAPE),
        ((i, 1), (1, j), hints.EACH_STRETCHES),
        ((j, 1), (j,), hints.EACH_STRETCHES),
        ((i, 1, k), (j, 1), hints.EACH_STRETCHES),
        ((j,), (1, j), hints.LEADING_ONES),
        ((1, 1), (1,), hints.LEADING_ONES),
        ((j,), (1, 1), hints.ONE_ELEMENT),
        ((1, 1), (j,), hints.ONE_ELEMENT),
        ((1,), (), hints.ONE_ELEMENT),
        ((), (1,), hints.ONE_ELEMENT),
        ((large,), (int(str(large)),), hints.LARGE_SIZES),  # equal, and two objects
        ((0,), (1,), hints.ZERO_SIZE),
        ((1, i), (0, 1), hints.ZERO_SIZE),
        ((0, 0), (0,), hints.ZERO_SIZE),
    ]
    clashing: list[tuple[Shape, Shape, str]] = [
        ((j,), (k,), ""),
        ((k,), (j,), ""),
        ((j, i), (k, i), hints.CLASH_OF_ONE_PAIR),
        ((i, j), (i, k), hints.CLASH_OF_ONE_PAIR),
        ((i, j), (i,), hints.CLASH_WHEN_ALIGNED),
        ((j, i), (k, 1), hints.CLASH_BEHIND),
        ((1, j), (i, k), hints.CLASH_BEHIND),
        ((2 * i,), (i,), hints.CLASH_OF_MULTIPLES),
        ((i, j), (j, i), hints.CLASH_OF_EQUAL_COUNTS),
        ((0,), (i,), hints.CLASH_WITH_ZERO),
        ((i,), (0,), hints.CLASH_WITH_ZERO),
    ]
    for probe, samples in [(fits, fitting), (clashes, clashing)]:
        for a, b, hint in samples:
            yield Case(f"shapes {a} and {b}", partial(probe, a, b), hint=hint)

    choose, huge = Chooser(), 10**17
    pairs: list[tuple[Shape, Shape]] = [((huge,), (huge + 1,)), ((huge + 1, 1), (huge,))]
    for _ in range(39):
        a = some_shape(choose, 5)
        pairs.append((a, some_shape(choose, 3)))
        pairs.append((broadcast_from(choose, a), broadcast_from(choose, a)))
    trials = []
    for a, b in dict.fromkeys(pairs):
        is_fit = all(m == n or 1 in (m, n) for m, n in zip(a[::-1], b[::-1], strict=False))
        trials.append(Case(f"shapes {a} and {b}", partial(fits if is_fit else clashes, a, b)))
    features = "missing axes with sizes that are 0, 1, equal, different or huge"
    yield sweep_of("many pairs of shapes", trials, features)


def contiguous_strides_cases(rng: Generator) -> Iterator[Case]:
    def probe(shape: Shape) -> Probe:
        advice = "There is one stride for each axis, and strides count elements, not bytes."
        yield from _tuple("the strides", _unread(shape, contiguous_strides(shape)), advice)

    i, j, k = _sizes(rng)
    samples: list[tuple[Shape, str]] = [
        ((j,), ""),
        ((i, j), hints.TWO_AXES),
        ((j, i), hints.WIDE_FIRST),
        ((i, j, k), hints.MORE_AXES),
        ((k, i, 9, j), hints.MORE_AXES),
        ((j, i, i, j), hints.EQUAL_SIZES),
        ((i, 1, k), hints.SIZE_ONE),
        ((1, j, 1), hints.SIZE_ONE),
        ((), hints.NO_STRIDES),
        ((0, j), hints.EMPTY_TENSOR),
        ((i, 0, j), hints.EMPTY_TENSOR),
        ((i, 2**27 + 1, 2**27 + 1, 3), hints.HUGE_STRIDES),
    ]
    for shape, hint in samples:
        yield Case(f"shape {shape}", partial(probe, shape), hint=hint)
    choose = Chooser()
    shapes = dict.fromkeys(some_shape(choose, 6) for _ in range(60))
    trials = (Case(f"shape {shape}", partial(probe, shape)) for shape in shapes)
    yield sweep_of("many shapes", trials, "many axes with sizes that are 0, 1 or equal")


def expanded_strides_cases(rng: Generator) -> Iterator[Case]:
    def probe(shape: Shape, strides: Shape, target: Shape) -> Probe:
        result = _unread(target, expanded_strides(shape, strides, target))
        if isinstance(result, tuple) and len(result) == len(target):
            # Along an axis that still has size 1 nobody ever steps, so any stride will do.
            result = tuple(0 if n == 1 else step for n, step in zip(target, result, strict=True))
        advice = "There is one stride for each axis of target. An unchanged axis keeps its own."
        yield from _tuple("the strides", result, advice)

    i, j, k = _sizes(rng)
    samples: list[tuple[Shape, Shape, Shape, str]] = [
        ((i,), (1,), (i,), ""),
        ((1,), (1,), (i,), hints.STRETCHED),
        ((i, j), (j, 1), (i, j), hints.UNCHANGED),
        ((i, i), (i, 1), (i, i), hints.EQUAL_SIZES),
        ((j,), (1,), (i, j), hints.ADDED),
        ((i,), (1,), (i, i), hints.ADDED_OF_EQUAL_SIZE),
        ((i, 1), (1, 1), (i, j), hints.PARTLY_STRETCHED),
        ((1, j), (j, 1), (i, j), hints.PARTLY_STRETCHED),
        ((1, j), (j, 1), (j, j), hints.PARTLY_STRETCHED),
        ((j, 1), (1, 1), (i, j, k), hints.ADDED_AND_STRETCHED),
        ((1, j), (j, 1), (1, i, j), hints.ADDED_AND_STRETCHED),
        ((k,), (1,), (i, j, k), hints.SEVERAL_ADDED),
        ((1, j, 1), (j, 1, 1), (i, j, k), hints.SEVERAL_STRETCHED),
        ((i, i), (i, 1), (i, i, i), hints.ADDED_OF_EQUAL_SIZE),
        ((j,), (1,), (1, j), hints.ADDED_OF_SIZE_ONE),
        ((), (), (i, j), hints.ALL_ADDED),
        ((j, i), (1, j), (j, i), hints.NOT_CONTIGUOUS),
        ((j, i), (1, j), (k, j, i), hints.NOT_CONTIGUOUS),
        ((i, 1), (2 * k, 2), (1, i, j), hints.NOT_CONTIGUOUS),
        ((i, j), (0, 1), (k, i, j), hints.ODD_STRIDES),
        ((j,), (-1,), (i, j), hints.ODD_STRIDES),
        ((1000 + j,), (1,), (1000 + j,), hints.LARGE_SIZES),  # equal, and two objects
    ]
    for shape, strides, target, hint in samples:
        text = f"shape {shape} with strides {strides}, expanded to {target}"
        yield Case(text, partial(probe, shape, strides, target), hint=hint)
    choose, trials = Chooser(), {}
    for _ in range(78):
        target = some_shape(choose, 5)
        shape = broadcast_from(choose, target)
        strides = tuple(choose([0, 1, 1, -1, 2, -3, 6]) for _ in shape)
        text = f"shape {shape} with strides {strides}, expanded to {target}"
        trials[text] = Case(text, partial(probe, shape, strides, target))
    features = "added and stretched axes with equal sizes, and strides that are 0 or negative"
    yield sweep_of("many expansions", trials.values(), features)


def sum_to_size_cases(rng: Generator) -> Iterator[Case]:
    def case(large: Shape, small: Shape, hint: str = "", is_transposed: bool = False) -> Case:
        values = draw(rng, large[::-1]).T if is_transposed else draw(rng, large)

        def probe() -> Probe:
            if len(large) <= 2:
                yield Observation("grad", show(values).replace("\n", ""), is_context=True)
            gradient = leaf(values, False)
            result = sum_to_size(gradient, small)
            advice = "Return a Tensor, even for the shape ()."
            yield Observation(
                "the type of the result", type(result).__name__, advice, is_telling=True
            )
            yield Observation("the result's shape", str(result.shape), _AXES)
            yield Observation("the result", result, _TOTALS)
            is_same = np.array_equal(gradient.array, values)
            yield Observation("grad is unchanged", is_same, hints.GRAD_CHANGED, is_telling=True)

        kind = "transposed gradient" if is_transposed else "gradient"
        text = f"a {kind} of shape {large}, for an input of shape {small}"
        return Case(text, probe, hint=hint)

    values, incoming = draw(rng, (2, 2, 3)), draw(rng, (2, 1))

    def in_float32() -> Probe:
        result = sum_to_size(leaf(values.astype(np.float32), False), (2, 1))
        yield Observation("the dtype of the result", str(result.dtype), hints.OTHER_DTYPE)

    def recorded() -> Probe:
        gradient = leaf(values)
        result = sum_to_size(gradient, (2, 1))
        advice = "Whatever passes through .array or .detach() loses its graph."
        yield Observation("the result has a grad_fn", result.requires_grad, advice)
        if result.requires_grad:
            yield Observation("its derivative", grad(result, gradient, Tensor(incoming))[0], advice)

    def empty() -> Probe:
        result = sum_to_size(leaf(np.zeros((0, 3), np.float32)), (1, 3))
        yield Observation("the dtype of the result", str(result.dtype))
        yield Observation("the result has a grad_fn", result.requires_grad)

    i, j = 2, int(rng.integers(3, 5))
    yield case((j,), ())
    yield case((j,), (1,), hints.ONLY_STRETCHED)
    yield case((i, j), (j,), hints.ONLY_ADDED)
    yield case((i, j), (i, 1), hints.ONE_OF_TWO_STRETCHED)
    yield case((i, j), (1, j), hints.ONE_OF_TWO_STRETCHED)
    yield case((i, j), (i, j), hints.NOT_BROADCAST)
    yield case((i, j), (1, 1), hints.ALL_STRETCHED)
    yield case((i, i), (i,), hints.SQUARE)
    yield case((i, j, 5), (j, 5), hints.THREE_AXES)
    yield case((i, j, 5), (j, 1), hints.BOTH_KINDS)
    yield case((i, j, 5), (1, 5), hints.BOTH_KINDS)
    yield case((i, 5, j), (j,), hints.TWO_ADDED)
    yield case((i, 5, j), (j,), hints.TRANSPOSED_GRADIENT, is_transposed=True)
    yield case((i, j, 5), (1, j, 1), hints.TWO_STRETCHED)
    yield case((i, i, i), (1, i), hints.BOTH_KINDS_OF_EQUAL_SIZE)
    yield case((1, j), (j,), hints.NOTHING_TO_ADD_UP)
    yield case((i, 1, j), (1, j), hints.ONE_STAYS_ONE)
    yield case((), (), hints.NOT_BROADCAST)
    yield case((300,), (300,), hints.LARGE_SIZES)
    yield case((0, j), (1, j), hints.STRETCHED_TO_ZERO)
    yield case((0, j), (j,), hints.EMPTY_INPUT)
    yield case((i, 0), (0,), hints.EMPTY_INPUT)
    yield Case("a float32 gradient", in_float32)
    yield Case("a gradient that itself requires gradients", recorded)
    yield Case("a float32 gradient of shape (0, 3), with a graph", empty, hint=hints.EMPTY_SUM)
    yield mixed_sums(rng)


def reshape_cases(rng: Generator) -> Iterator[Case]:
    def to(shape: Shape) -> Rule:
        return partial(_apply, Reshape, shape)

    samples: list[tuple[Shape, Shape, str]] = [
        ((4,), (2, 2), ""),
        ((2, 3), (6,), ""),
        ((2, 3), (3, 2), hints.SAME_RANK),
        ((2, 3, 2), (4, 3), hints.JOINED_AXES),
        ((3,), (3, 1), hints.AXIS_OF_ONE),
        ((1, 3), (3,), hints.AXIS_OF_ONE),
        ((2, 3), (2, 3), hints.SAME_SHAPE),
        ((), (1, 1), hints.RESHAPE_NO_AXES),
        ((1,), (), hints.RESHAPE_NO_AXES),
        ((0, 3), (2, 0), hints.NO_ELEMENTS),
        ((3, 0), (0,), hints.LATER_ZERO),
    ]
    for old, new, hint in samples:
        case = shaped_case(to(new), f"to shape {new}", rng, x=draw(rng, old)).hinting(hint)
        yield by_halves(case, hints.RESHAPE_FORWARD, x=hints.RESHAPE_BACKWARD)
    case = shaped_case(to((6,)), "a transposed array to shape (6,)", rng, x=draw(rng, (3, 2)).T)
    yield case.hinting(hints.TRANSPOSED_INPUT)
    yield _is_a_view(to((3, 2)), "contiguous", draw(rng, (2, 3)))
    yield reuse_case(to((3, 2)), draw(rng, (2, 3)), lambda: to((4,))(leaf(np.eye(2))), rng)
    yield from habit_cases(to((3, 2)), {"x": draw(rng, (2, 3))}, rng)
    yield mixed_reshapes(to, rng)


def permute_cases(rng: Generator) -> Iterator[Case]:
    def by(order: Shape) -> Rule:
        return partial(_apply, Permute, order)

    samples: list[tuple[Shape, Shape, str]] = [
        ((2, 3), (1, 0), ""),
        ((2, 2), (1, 0), hints.SQUARE_SWAP),
        ((2, 3), (0, 1), hints.IDENTITY),
        ((2, 3, 4), (0, 2, 1), hints.SWAP_OF_THREE),
        ((2, 3, 4), (1, 2, 0), hints.CYCLE),
        ((2, 3, 4), (2, 0, 1), hints.OTHER_CYCLE),
        ((2, 3, 4), (2, 1, 0), hints.REVERSAL),
        ((2, 2, 2), (2, 0, 1), hints.CYCLE_OF_EQUAL_SIZES),
        ((2, 3, 4, 5), (1, 2, 3, 0), hints.FOUR_AXES),
        ((2, 1, 3, 4), (3, 0, 1, 2), hints.FOUR_AXES),
        ((2, 1, 3, 4), (2, 0, 3, 1), hints.FOUR_AXES),
    ]
    for shape, order, hint in samples:
        case = shaped_case(by(order), f"order {order}", rng, x=draw(rng, shape)).hinting(hint)
        yield by_halves(case, hints.PERMUTE_FORWARD, x=hints.PERMUTE_BACKWARD)
    yield _is_a_view(by((1, 0)), "contiguous", draw(rng, (2, 3)))
    yield _is_a_view(by((1, 0)), "transposed", draw(rng, (3, 2)).T)
    yield shaped_case(by(()), "order ()", rng, x=draw(rng)).hinting(hints.NO_AXES)
    yield reuse_case(by((1, 2, 0)), draw(rng, (2, 3, 2)), lambda: by((1, 0))(leaf(np.eye(2))), rng)
    yield from habit_cases(by((1, 0)), {"x": draw(rng, (2, 3))}, rng)
    yield mixed_permutes(by, rng)


def _apply(function: type[Function], option: Shape, x: Tensor) -> Any:
    return function.apply(x, option)


def _is_a_view(rule: Rule, layout: str, values: Array) -> Case:
    def probe() -> Probe:
        x = Tensor(np.array(values, order="K")[...])  # itself a view, as many tensors are
        shared = np.shares_memory(rule(x).array, x.array)
        yield Observation("the result shares the memory of x", shared, hints.COPIED)

    return Case(f"a {layout} x of shape {values.shape}", probe)


def on_device() -> dict[str, Any]:
    x, w = sample(2, 3), sample(2, 1)
    result = (x * w).reshape(3, 2, 1).expand(3, 2, 2).permute(2, 0, 1)
    return with_gradients(result, x=x, w=w) | {"the strides of x": x.stride()}
