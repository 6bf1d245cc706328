"""The cases of chapter 15's exercises that stack one transform on another."""

from collections.abc import Callable, Iterator
from functools import partial

from numpy.random import Generator

from coursekit.checks.observations import show
from coursekit.checks.rules import draw
from coursekit.model import Case, Observation, Probe
from minitorch import Tensor, ones_like, stack
from minitorch.devices import Array, Shape
from minitorch.func import grad, jvp, vmap

from .cases import UNDER_GRAD, constant, unchanged
from .passes import backward_passes
from .tools import forward_jacobian, gradient_and_curvature

_Function = Callable[[Tensor], Tensor]
_DETACHED = (
    "Alone it passes, and here forward mode differentiates your Jacobian, so x brings a tangent "
    "that has to reach the result. Is anything detached, copied into a new tensor, or read with "
    ".item() or .array?"
)
_UNDER_VMAP = (
    "Alone it passes, and here one argument stands for several examples. Does your code branch on "
    "a tensor's values, read them with .item() or .array, or write them into a new tensor?"
)
_TRANSPOSED = (
    "The same shape passes when x is contiguous, and its layout in memory must not change the "
    "result. Does a tensor that is made like x inherit that layout? Do you flatten with `view`, or "
    "write through a reshape, which is then a copy?"
)


def _counting(f: _Function, calls: list[None]) -> _Function:
    def counted(x: Tensor) -> Tensor:
        calls.append(None)
        return f(x)

    return counted


def _cubic(x: Tensor) -> Tensor:
    return x[0] ** 2 * x[1]


def _jacobian(f: _Function, x: Array) -> Probe:
    calls: list[None] = []
    given = constant(x)
    with backward_passes() as passes:
        jacobian = forward_jacobian(_counting(f, calls), given)
    advice = "The output's axes come first, and then those of x."
    yield Observation("the shape of the Jacobian", str(jacobian.shape), advice)
    advice = (
        "Each direction has a single 1, and jvp's second result for it is a column. Are your "
        "directions the rows of an identity matrix, and is x the point?"
    )
    yield Observation("the Jacobian", jacobian, advice, 1e-9 if x.itemsize == 8 else 1e-5)
    advice = "Make the directions in the dtype of x, and do not convert the result."
    yield Observation("its dtype", str(jacobian.dtype), advice, is_telling=True)
    advice = "One call can carry all the directions. Nor is one needed for the output's shape."
    yield Observation("calls of f", len(calls), advice, is_telling=True)
    yield Observation(
        "backward passes", len(passes), "Use forward mode, whatever the shapes.", is_telling=True
    )
    yield unchanged([x], [given])


_ONE = (
    "An axis of size 1 is an axis like any other, and the Jacobian keeps it. Do you squeeze, or "
    "treat a single element as if it had no axes?"
)
_JACOBIANS: list[tuple[str, _Function, Shape, str]] = [
    ("x * x", lambda x: x * x, (2,), ""),
    ("x * x[0]", lambda x: x * x[0], (2,), "A symmetric Jacobian passes, and this one is not. One "
     "jvp gives a column. Does the batch axis end up last, by a move and not by a reshape?"),
    ("x[1:] * x[0]", lambda x: x[1:] * x[0], (3,), "Here there are more inputs than outputs. Is "
     "there one direction for each input, and is the output's size read off the result?"),
    ("(x * x).sum()", lambda x: (x * x).sum(), (3,), "Here the output has no axes, so the Jacobian "
     "has only those of x. Does your code count on an output axis, to transpose or to reshape?"),
    ("(x * x).sum(1)", lambda x: (x * x).sum(1), (2, 3), "Here x is a matrix. Is there a direction "
     "for each element, in the shape of x? Do its two axes come last, in their own order?"),
    ("x[:, None] * x[:2]", lambda x: x[:, None] * x[:2], (3,), "Here the output is a matrix. The "
     "batch axis has to move to the end, past both its axes. Do you swap it with the last one, or "
     "reverse all the axes?"),
    ("x.T @ x[:, :2]", lambda x: x.T @ x[:, :2], (2, 3), "Here x and the output are both matrices, "
     "and each pair of axes keeps its order. Which axes does your permutation put first?"),
    ("x * x.sum(0)", lambda x: x * x.sum(0), (2, 3, 2), "Here x and the output have three axes "
     "each, so the Jacobian has six, with each three in their own order. Does a reshape or a "
     "permutation count on two at most?"),
    ("x.sin()", Tensor.sin, (), "Here x has no axes, and so one direction. The Jacobian gets no "
     "axis from it, so the batch axis has to go. Is the last reshape skipped for so few axes? Do "
     "you use len(x), or a slice up to -x.ndim, which is then 0?"),
    ("(x * x).expand(2)", lambda x: (x * x).expand(2), (), "Here x has no axes, and the output has "
     "one. Does the batch axis go, and the output's stay?"),
    ("x * x", lambda x: x * x, (1,), _ONE),
    ("(x * x).sum(1)", lambda x: (x * x).sum(1), (1, 2), _ONE),
    ("ones_like(x)", ones_like, (2,), "This output does not depend on x, so its Jacobian is all "
     "zeros, in the usual shape. Is there a special case for that?"),
]  # fmt: skip


def jacobian_cases(rng: Generator) -> Iterator[Case]:
    """The cases of `15.jacobian`."""

    def case(text: str, f: _Function, x: Array, remark: str = "") -> Case:
        given = f"x = {show(x)}" if x.ndim < 2 else f"x of shape {x.shape}"
        return Case(f"f(x) = {text}, at {given}{remark}", partial(_jacobian, f, x))

    for text, f, shape, hint in _JACOBIANS:
        yield case(text, f, draw(rng, shape)).hinting(hint)
    x = draw(rng, (3, 2)).T
    yield case("(x * x).sum(1)", lambda x: (x * x).sum(1), x, ", transposed").hinting(_TRANSPOSED)
    yield case("x * x[0]", lambda x: x * x[0], draw(rng, (2,)).astype("float32"), ", in float32")

    first, points = partial(forward_jacobian, _cubic), draw(rng, (3, 2))

    def inside(transformed: _Function, x: Array) -> Probe:
        yield Observation("the result", transformed(constant(x)))

    stacked: list[tuple[str, _Function, Array, str]] = [
        ("applied to itself", lambda x: forward_jacobian(first, x), points[0], _DETACHED),
        ("the gradient of its sum", grad(lambda x: first(x).sum()), points[0], UNDER_GRAD),
        ("at three points, under vmap", vmap(first), points, _UNDER_VMAP),
    ]
    for text, transformed, x, hint in stacked:
        yield Case(f"{text}, for x[0] ** 2 * x[1]", partial(inside, transformed, x), hint=hint)


def _hvp(loss: _Function, x: Array, v: Array, unit: float = 1) -> Probe:
    calls: list[None] = []
    tensors = constant(x), constant(v)
    with backward_passes() as passes:
        gradient, curvature = gradient_and_curvature(_counting(loss, calls), *tensors)
    tolerance = 1e-9 if x.itemsize == 8 else 1e-5
    advice = "The gradient comes first, and then H v. Is it the gradient, and is it taken at x?"
    yield Observation("the gradient", gradient, advice, tolerance)
    advice = "H v is how fast some function changes along v. Which function?"
    label = "H v" if unit == 1 else f"H v, in units of {unit:g}"
    yield Observation(label, curvature / unit, advice, tolerance)
    advice = "Both results have the dtype of x. Is anything converted?"
    yield Observation(
        "their dtypes", f"{gradient.dtype} and {curvature.dtype}", advice, is_telling=True
    )
    advice = "One run can give both results. What does jvp return besides the tangent?"
    yield Observation("calls of the loss", len(calls), advice, is_telling=True)
    advice = "Forward mode can differentiate the one backward pass that gives the gradient."
    yield Observation("backward passes", len(passes), advice, is_telling=True)
    yield unchanged((x, v), tensors)
    is_plain = not any(each.requires_grad or each.grad is not None for each in tensors)
    advice = "x and v are the caller's. `grad` from minitorch.func needs no change to them."
    yield Observation(
        "they still require no gradient, and have none", is_plain, advice, is_telling=True
    )


def _waves(x: Tensor) -> Tensor:
    return (x @ x.T).sin().sum()


_LOSSES: list[tuple[str, _Function, Shape, str]] = [
    ("x**3", lambda x: x**3, (), ""),
    ("x[0] ** 2 * x[1]", _cubic, (2,), "One number passes, and for a vector H is a matrix. v has "
     "to be the direction of the jvp. Do you multiply by it afterwards, or sum a result?"),
    ("(x @ x.T).sin().sum()", _waves, (2, 3), "A vector passes, and here x is a matrix. The loss "
     "needs that shape, and both results have it. Is anything flattened, or multiplied with @?"),
    ("(x @ x.T).sin().sum()", _waves, (1, 3), "Here x has an axis of size 1, and both results have "
     "to keep it. Do you squeeze them, or treat a single row as a vector?"),
    ("3 * x.sum()", lambda x: 3 * x.sum(), (2,), "This loss has no curvature, so its gradient does "
     "not depend on x, and H v is all zeros. Do you get None, or an error, for a missing tangent?"),
]  # fmt: skip


def hvp_cases(rng: Generator) -> Iterator[Case]:
    """The cases of `15.hvp`."""

    def case(text: str, loss: _Function, x: Array, v: Array, unit: float = 1) -> Case:
        given = f"x = {show(x)}, v = {show(v)}" if x.ndim < 2 else f"shape {x.shape}"
        return Case(f"the loss {text}, for {given}", partial(_hvp, loss, x, v, unit))

    for text, loss, shape, hint in _LOSSES:
        yield case(text, loss, draw(rng, shape), draw(rng, shape)).hinting(hint)
    x, v = draw(rng, (2, 3, 2))
    yield case("(x @ x.T).sin().sum(), transposed", _waves, x.T, v.T).hinting(_TRANSPOSED)
    x, v = draw(rng, (2, 2))
    cubic = partial(case, "x[0] ** 2 * x[1]", _cubic)
    hint = (
        "Here v is 0, and so is H v, but the gradient is not. Do you divide by the length of v, or "
        "take a shortcut for zeros?"
    )
    yield cubic(x, 0 * v).hinting(hint)
    hint = (
        "Here v is tiny, and H v is exactly in proportion. Is v normalised with a small constant, "
        "or taken for 0? Forward mode needs no step size."
    )
    yield cubic(x, 1e-20 * v, 1e-20).hinting(hint)
    single = partial(_hvp, _cubic, x.astype("float32"), v.astype("float32"))
    yield Case("the loss x[0] ** 2 * x[1], in float32", single)

    at, directions = partial(gradient_and_curvature, _cubic), draw(rng, (3, 2))

    def in_forward_mode() -> Probe:
        point, direction = constant(x), constant(v)
        _, changes = jvp(at, (point, direction), tuple(map(constant, directions[:2])))
        yield Observation("how the gradient changes with x", changes[0])
        yield Observation("how H v changes with x and v", changes[1])

    def in_reverse() -> Probe:
        found = grad(lambda rows: stack(at(*rows)).sum())(constant([x, v]))
        yield Observation("the gradients of the sum of both results, for x and v", found)

    def batched() -> Probe:
        rows = vmap(lambda v: at(constant(x), v)[1])(constant(directions))
        yield Observation("H v for several v", rows)

    hint = (
        "Alone it passes. To a transform around yours, x and v may both move, and both results "
        "move with them. Is any of the four detached, or read with .item() or .array?"
    )
    yield Case("inside another jvp", in_forward_mode, hint=hint)
    yield Case("inside grad", in_reverse, hint=UNDER_GRAD)
    yield Case("inside vmap", batched, hint=_UNDER_VMAP)
