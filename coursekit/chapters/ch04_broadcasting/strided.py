"""The challenge of chapter 04: map, zip and reduce over a flat buffer, by strides.

The elements are letters, and `f` joins them, so a wrong result shows which elements were read, and
in which order.
"""

import operator
from collections.abc import Iterator
from functools import partial
from string import ascii_lowercase
from typing import Any

from numpy.random import Generator

from coursekit.checks.rules import attempt
from coursekit.checks.sweeps import Chooser, sweep_of
from coursekit.model import Case, GetAnswer, Observation, Probe
from coursekit.standalone import Challenge
from minitorch.shapes import Shape

from . import strided_variants
from .mixed_cases import broadcast_from, some_shape

Layout = tuple[Shape, Shape, int]  # shape, strides, offset

_STARTER = '''
from minitorch.shapes import broadcast_shapes, contiguous_strides, expanded_strides


class Strided:
    """Three loops over views. Each returns a view of a new buffer."""

    @staticmethod
    def map(f, x):
        """f of each element of x."""
        raise NotImplementedError  # about 8 lines, with a helper for all three

    @staticmethod
    def zip(f, a, b):
        """f of each element of a and its partner in b, with broadcasting."""
        raise NotImplementedError  # about 6 lines

    @staticmethod
    def reduce(f, x, axis, start):
        """The elements along an axis, combined by f. That axis stays, with size 1."""
        raise NotImplementedError  # about 7 lines
'''
_FORM = "A view is a tuple of four: a list, a shape, a stride for each axis, and an offset."
_HIDDEN = (
    "f was given an element that the view does not show, and may not be defined there. Does it "
    "run over the whole buffer, or on positions that are worked out wrongly?"
)
_INPUTS = (
    "An input's buffer was changed, or returned as the result's. Other views may share it, so the "
    "result needs a list of its own, even an empty one."
)
_SHAPE = "map keeps the shape, zip broadcasts the two, and reduce leaves its axis with size 1."
_SHOWN = (
    "The letters show which elements f was given, and in which order. Check the positions that "
    "you read, the order of f's arguments, and that the result's strides describe its new buffer."
)
_CLASH = "These shapes do not broadcast, so zip has to raise a RuntimeError, with a message."
_TWO_AXES = (
    "This method meets two axes here for the first time. Each index has its own stride, and the "
    "result's strides have to describe the order in which you fill its buffer."
)
_AGAIN = (
    "This is a second call, on a longer row. Is anything left from an earlier call, such "
    "as a list that is a default argument, or one that is global?"
)
_MORE_AXES = (
    "This is the first view with three axes, and it is contiguous. A step along the first axis "
    "skips a block made of both the others. Check how you list the indices, and the result's "
    "strides."
)
_ORDER = (
    "Here the order in memory is not row-major. Each view is read by its own strides, and the "
    "result's strides have to describe its new buffer."
)
_OFFSET = (
    "Here a view does not begin at position 0. Its offset counts once in every position, and the "
    "result's new buffer has an offset of its own."
)
_GAPS = (
    "Here the view skips elements of its buffer. Only its strides say where a row begins, and "
    "where the next element is."
)
_BACKWARDS = (
    "Here a stride is negative, so a step moves towards the start of the buffer. Is its sign kept? "
    "If you use a slice, mind that a stop below 0 counts from the end of the list."
)
_REPEATS = (
    "Here a stride is 0, so several indices show one element. Each of them counts, and a range or "
    "a slice cannot have a step of 0."
)
_SINGLE = "Here a shape is (). Such a view has no axes, and exactly one element, at its offset."
_EMPTY = (
    "Here a size is 0, so the view shows no elements, and none may be read. The result still needs "
    "a new list, and its shape follows the usual rule, in which a 1 can stretch to 0."
)
_BROADCAST = (
    "Here the two shapes differ. Both operands are read in the broadcast shape, lined up by their "
    "last axes, and f still gets the element of a first."
)
_STRETCHED = (
    "Here an operand has size 1 on an axis where the other is longer. Every index along that axis "
    "reads its one element, whatever its stride says. Only the shapes tell you that. And does each "
    "later axis still get its own stride?"
)
_ADDED_ONE = (
    "Here the shapes differ only by an axis of size 1, so the numbers of elements are equal. The "
    "result still has the broadcast shape, with as many axes as the longer one."
)
_GROUPING = (
    "Here f shows how its calls are nested, which joined letters hide. f need not be associative: "
    "it gets `start` and the first element, then that result and the second. Is `start` brought in "
    "last, or the line combined in pairs?"
)
_OTHER_AXES = (
    "Here there is more than one line to reduce. Each begins afresh from `start`, steps by the "
    "stride of the given axis, and goes to its own place in the result."
)
_THREE_AXES = (
    "Here there are three axes, two of the same size, in another order in memory. The axis is "
    "chosen by its number, each is read by its own stride, and the other two keep their order in "
    "the result."
)
_SHORT_LINES = (
    "Here each line has one element, or none. It still begins from `start`, and the axis has size "
    "1 in the result."
)
_ANY_VALUES = (
    "Here some elements, or `start`, are 0, None or a list, and letters pass. They are values like "
    "any other. Is one tested for truth, compared with None, taken apart, or used as a key?"
)
_ARRAYS = ["numpy", "minitorch.tensors", "minitorch.creation", "minitorch.ops"]
_ARRAYS += ["minitorch.Tensor", "minitorch.tensor", "minitorch.as_tensor"]


def _nested(buffer: list[Any], shape: Shape, strides: Shape, offset: int) -> str:
    """What a view shows, written as nested lists, with ? for a position outside the buffer."""
    if not shape:
        return str(buffer[offset]) if 0 <= offset < len(buffer) else "?"
    starts = (offset + i * strides[0] for i in range(shape[0]))
    return f"[{', '.join(_nested(buffer, shape[1:], strides[1:], each) for each in starts)}]"


def _is_a_view(result: Any) -> bool:
    if not isinstance(result, tuple | list) or len(result) != 4:
        return False
    buffer, shape, strides, offset = result
    if not isinstance(shape, tuple | list) or not isinstance(strides, tuple | list):
        return False
    are_integers = all(isinstance(each, int) for each in [*shape, *strides, offset])
    return isinstance(buffer, list) and len(shape) == len(strides) and are_integers


def _cases(rng: Generator, answer: GetAnswer) -> Iterator[Case]:
    shift = int(rng.integers(26))
    letters = (ascii_lowercase[shift:] + ascii_lowercase[:shift])[:12]
    buffers = [letters, letters.upper()]

    def case(method: str, remark: str, *layouts: Layout, axis: int | None = None) -> Case:
        def probe() -> Probe:
            views = [(list(buffers[n]), *layout) for n, layout in enumerate(layouts)]
            for name, view in zip("ab" if method == "zip" else "x", views, strict=True):
                text = f"(list({''.join(view[0])!r}), {', '.join(map(str, view[1:]))})"
                yield Observation(name, f"{text}, which shows {_nested(*view)}", is_context=True)
            shown = "".join(_nested(*view) for view in views)
            given: set[str] = set()

            def f(*elements: str) -> str:
                given.update(elements)
                return "".join(elements) + "'" * (method == "map")

            options = () if axis is None else (axis, "_")
            result = getattr(answer(), method)(f, *views, *options)
            yield Observation("the result is a view", _is_a_view(result), _FORM, is_telling=True)
            if not _is_a_view(result):
                return
            yield Observation("its shape", str(tuple(result[1])), _SHAPE)
            yield Observation("what it shows", _nested(*result), _SHOWN)
            hidden = sorted(given & set("".join(buffers)) - set(shown))
            yield Observation(
                "f was given what no view shows", bool(hidden), _HIDDEN, is_telling=True
            )
            untouched = all(
                view[0] == list(buffers[n]) and view[0] is not result[0]
                for n, view in enumerate(views)
            )
            yield Observation(
                "the inputs' buffers are left alone", untouched, _INPUTS, is_telling=True
            )

        along = "" if axis is None else f" along axis {axis}, starting from '_',"
        does = "adds a ' to its letter" if method == "map" else "joins its arguments"
        return Case(f"{method}{along} on {remark}, where f {does}", probe)

    def clash(shape: Shape, strides: Shape) -> Probe:
        a, b = (list(letters), *matrix), (list(letters), shape, strides, 0)
        yield from attempt(lambda: answer().zip(operator.add, a, b), _CLASH)

    def nesting() -> Probe:
        result = answer().reduce("({} {})".format, (list(letters), (4,), (1,), 0), 0, "_")
        yield Observation("what it shows", _nested(*result))

    def any_values() -> Probe:
        x = ([0, None, [1, 2]], *row)
        yield Observation("map", _nested(*answer().map(lambda p: [p], x)))
        yield Observation("zip", _nested(*answer().zip(lambda p, q: [p, q], x, x)))
        for start in (0, None):
            result = answer().reduce(lambda p, q: [p, q], x, 0, start)
            yield Observation(f"reduce, starting from {start}", _nested(*result))

    row: Layout = ((3,), (1,), 0)
    matrix: Layout = ((2, 3), (3, 1), 0)
    transposed: Layout = ((2, 3), (1, 2), 0)
    single: Layout = ((), (), 4)
    permuted: Layout = ((2, 3, 2), (1, 4, 2), 0)
    empty: Layout = ((2, 0), (1, 1), 0)
    yield case("map", "a row", row)
    yield case("map", "a longer row", ((4,), (1,), 0)).hinting(_AGAIN)
    yield case("map", "a matrix", matrix).hinting(_TWO_AXES)
    yield case("map", "three axes", ((2, 3, 2), (6, 2, 1), 0)).hinting(_MORE_AXES)
    yield case("map", "a transposed matrix", transposed).hinting(_ORDER)
    yield case("map", "later rows", ((2, 3), (3, 1), 3)).hinting(_OFFSET)
    yield case("map", "a slice", ((2, 2), (4, 2), 1)).hinting(_GAPS)
    yield case("map", "a reversed row", ((3,), (-1,), 2)).hinting(_BACKWARDS)
    yield case("map", "an expanded row", ((2, 3), (0, 1), 0)).hinting(_REPEATS)
    yield case("map", "three permuted axes", permuted).hinting(_ORDER)
    yield case("map", "the shape ()", single).hinting(_SINGLE)
    yield case("map", "no elements", empty).hinting(_EMPTY)
    yield case("zip", "two rows", row, row)
    yield case("zip", "two matrices", matrix, matrix).hinting(_TWO_AXES)
    yield case("zip", "two later rows", ((3,), (1,), 3), ((3,), (1,), 6)).hinting(_OFFSET)
    yield case("zip", "two matrices with different strides", matrix, transposed).hinting(_ORDER)
    yield case("zip", "a matrix and a row", matrix, ((3,), (2,), 1)).hinting(_BROADCAST)
    yield case("zip", "a row and a matrix", row, matrix).hinting(_BROADCAST)
    yield case("zip", "one row of a matrix, and all", ((1, 3), (3, 1), 0), matrix).hinting(
        _STRETCHED
    )
    yield case("zip", "a column and a row", ((3, 1), (3, 1), 2), row).hinting(_STRETCHED)
    yield case("zip", "the shapes (3,) and (1, 3)", row, ((1, 3), (3, 1), 0)).hinting(_ADDED_ONE)
    yield case("zip", "three axes and two", permuted, ((3, 1), (1, 1), 0)).hinting(_BROADCAST)
    yield case("zip", "the shape () and a row", single, row).hinting(_SINGLE)
    yield case("zip", "no elements and one", empty, ((1,), (1,), 0)).hinting(_EMPTY)
    yield Case("zip on the shapes (2, 3) and (2,)", partial(clash, (2,), (1,)))
    yield Case("zip on the shapes (2, 3) and (3, 2)", partial(clash, (3, 2), (2, 1)))
    yield case("reduce", "a row", row, axis=0)
    yield Case(
        "reduce on a row of four, where f puts brackets round a pair", nesting, hint=_GROUPING
    )
    yield case("reduce", "a matrix", matrix, axis=0).hinting(_OTHER_AXES)
    yield case("reduce", "a matrix", matrix, axis=1).hinting(_OTHER_AXES)
    yield case("reduce", "a transposed matrix", transposed, axis=1).hinting(_ORDER)
    yield case("reduce", "later rows", ((2, 3), (3, 1), 3), axis=0).hinting(_OFFSET)
    yield case("reduce", "a slice", ((2, 2), (4, 2), 1), axis=1).hinting(_GAPS)
    yield case("reduce", "a reversed slice", ((2, 2), (4, -2), 2), axis=1).hinting(_BACKWARDS)
    yield case("reduce", "an expanded row", ((2, 3), (0, 1), 0), axis=0).hinting(_REPEATS)
    for axis in range(3):
        yield case("reduce", "three permuted axes", permuted, axis=axis).hinting(_THREE_AXES)
    yield case("reduce", "an axis of size 1", ((2, 1), (3, 1), 0), axis=1).hinting(_SHORT_LINES)
    yield case("reduce", "an axis of size 0", empty, axis=1).hinting(_SHORT_LINES)
    yield case("reduce", "no lines", empty, axis=0).hinting(_EMPTY)
    text = "the row [0, None, [1, 2]], where f puts its arguments in a list"
    yield Case(text, any_values, hint=_ANY_VALUES)

    def one_buffer() -> Probe:
        x = (list(letters), (2, 2), (2, 1), 0)
        others = {"x": x, "x.T": (x[0], (2, 2), (1, 2), 0), "later rows": (*x[:3], 4)}
        for name, other in others.items():
            yield Observation(f"x with {name}", _nested(*answer().zip(operator.add, x, other)))

    yield Case("zip on two views of one buffer, where f joins its arguments", one_buffer).hinting(
        "Here both operands have the same buffer. Each is still read by its own strides and offset."
    )
    yield Case("zip on the shapes (2, 3) and (0,)", partial(clash, (0,), (1,))).hinting(
        "A size of 0 does not broadcast with 3, so zip has to raise, though there is nothing to "
        "compute. Do you return before the shapes are compared, or does your comparison treat a 0 "
        "like a 1 or a missing axis?"
    )

    def no_buffer() -> Probe:
        x: tuple[Any, ...] = ([], (0,), (0,), 0)
        yield Observation("what it shows", _nested(*answer().reduce(operator.add, x, 0, "_")))

    yield Case("reduce on ([], (0,), (0,), 0), starting from '_'", no_buffer).hinting(
        "Here the line is empty, its stride is 0, and the buffer is empty too. The result is just "
        "`start`. Is an element read before it is known that the line has one?"
    )
    choose, trials = Chooser(), []
    for method in ["map", "zip", "reduce"] * 13:
        shape = some_shape(choose, 3) or (1,) * (method == "reduce")
        shapes = [broadcast_from(choose, shape) for _ in "ab"] if method == "zip" else [shape]
        layouts = [_some_layout(choose, each) for each in shapes]
        along = choose(range(len(shape))) if method == "reduce" else None
        trials.append(case(method, " and ".join(map(str, layouts)), *layouts, axis=along))
    features = "offsets, strides that are 0 or negative, and sizes that are 0 or 1"
    yield sweep_of("many views, each given as (shape, strides, offset)", trials, features)


def _some_layout(choose: Chooser, shape: Shape) -> Layout:
    """A layout that stays within a buffer of 12."""
    while True:
        strides = tuple(choose([0, 1, 1, -1, 2, -2, 3, 4]) for _ in shape)
        reaches = [max(size - 1, 0) * stride for size, stride in zip(shape, strides, strict=True)]
        low, high = sum(min(each, 0) for each in reaches), sum(max(each, 0) for each in reaches)
        if high - low < 12:
            return shape, strides, choose(range(-low, 12 - high))


STRIDED = Challenge(
    "04.strided",
    f"{__package__}.strided_answer:Strided",
    _cases,
    strided_variants.MISTAKES,
    strided_variants.ALTERNATIVES,
    forbidden=_ARRAYS,
    starter=_STARTER,
)
