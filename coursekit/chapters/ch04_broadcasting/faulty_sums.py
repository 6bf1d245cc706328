"""The bug hunt of chapter 04: a test that tells right versions of `sum_to_size` from wrong ones."""

from collections.abc import Callable, Iterator

from numpy.random import Generator

from coursekit.checks.hunts import hunt_cases
from coursekit.model import Case, GetAnswer, Mistake, Variant, edits_of
from coursekit.standalone import Hunt
from minitorch import Tensor
from minitorch.shapes import Shape

SumToSize = Callable[[Tensor, Shape], Tensor]

_STARTER = '''
import numpy as np

from minitorch import Tensor


def test_sum_to_size(candidate):
    """Fail an assertion unless candidate(grad, shape) is a right sum_to_size."""
    raise NotImplementedError  # about 15 lines
'''


def _axes(grad: Tensor, shape: Shape) -> tuple[list[int], list[int]]:
    """The axes of grad that were added, and those that were stretched."""
    added = grad.ndim - len(shape)
    stretched = [axis for axis, size in enumerate(shape, added) if size != grad.shape[axis]]
    return list(range(added)), stretched


def _summed(grad: Tensor, axes: list[int]) -> Tensor:
    return grad.sum(axes, keepdim=True) if axes else grad


def _at_once(grad: Tensor, shape: Shape) -> Tensor:
    added, stretched = _axes(grad, shape)
    return grad if grad.shape == shape else _summed(grad, added + stretched).reshape(shape)


def _axis_by_axis(grad: Tensor, shape: Shape) -> Tensor:
    added, stretched = _axes(grad, shape)
    for axis in reversed(stretched):
        grad = grad.sum(axis, keepdim=True)
    for _ in added:
        grad = grad.sum(0)
    return grad.clone()


def _by_size(grad: Tensor, shape: Shape) -> Tensor:
    if grad.ndim > len(shape) and grad.shape[: len(shape)] == shape:
        return grad.sum(list(range(len(shape), grad.ndim)))
    return _at_once(grad, shape)


def _one_kind(grad: Tensor, shape: Shape) -> Tensor:
    added, stretched = _axes(grad, shape)
    return grad.sum(added) if added else _summed(grad, stretched)


def _first_stretched(grad: Tensor, shape: Shape) -> Tensor:
    added, stretched = _axes(grad, shape)
    grad = _summed(grad, stretched[:1])
    return grad.sum(added) if added else grad


def _only_longer(grad: Tensor, shape: Shape) -> Tensor:
    added, stretched = _axes(grad, shape)
    grad = _summed(grad, [axis for axis in stretched if grad.shape[axis] > 1])
    return grad.sum(added) if added else grad


def _by_count(grad: Tensor, shape: Shape) -> Tensor:
    result = _at_once(grad, shape)
    return grad if grad.numel() == result.numel() > 0 else result


def _empty_list(grad: Tensor, shape: Shape) -> Tensor:
    return grad.sum([], keepdim=True) if grad.shape == shape else _at_once(grad, shape)


def _detached(grad: Tensor, shape: Shape) -> Tensor:
    return _at_once(grad.detach(), shape)


def _into_first_row(grad: Tensor, shape: Shape) -> Tensor:
    result = _at_once(grad, shape)
    if grad.ndim > len(shape) and grad.shape[0] > 1:
        grad.array[0] = grad.array.sum(0)
    return result


def _anonymous(versions: dict[str, SumToSize]) -> dict[str, SumToSize]:
    """The same versions, all under one function name, and taking a list for a shape too."""

    def disguise(version: SumToSize) -> SumToSize:
        def sum_to_size(grad: Tensor, shape: Shape) -> Tensor:
            return version(grad, tuple(shape))

        return sum_to_size

    return {name: disguise(version) for name, version in versions.items()}


_RIGHT = _anonymous({"one sum, and no needless copy": _at_once, "axis by axis": _axis_by_axis})
# By name: the version, and the advice for a test that lets it through.
_PLANTED: dict[str, tuple[SumToSize, str]] = {
    "takes an axis for another that looks like it": (
        _by_size,
        "A version that sums over the wrong axis gets past your test. On which shapes would that "
        "still give the right shape? And do you compare each element, on values whose two sums "
        "differ?",
    ),
    "handles each kind of axis only by itself": (
        _one_kind,
        "Broadcasting can add an axis, and it can stretch one. Does any one of your inputs need "
        "both at once, and do you assert the result's shape there?",
    ),
    "stops looking for axes too soon": (
        _first_stretched,
        "A version that deals with only the first of several axes gets past your test. How many "
        "axes are stretched in any one of your inputs, at most? And do you assert the result's "
        "shape there?",
    ),
    "assumes that stretching makes an axis longer": (
        _only_longer,
        "A fault at the very edge of the rule gets past your test. To which sizes can a 1 stretch? "
        "Do you try that on a stretched axis, and assert the result's shape there?",
    ),
    "takes a shortcut that keeps the values, and not the shape": (
        _by_count,
        "Two shapes can differ, and still have equally many elements. Is there such a pair among "
        "your inputs? And do you assert the shape itself? np.allclose and == broadcast, so they do "
        "not.",
    ),
    "does something where there is nothing to do": (
        _empty_list,
        "Does every one of your inputs have an axis to sum over? Which pairs of shapes have none? "
        "A gradient of one element would hide this fault.",
    ),
    "gives the right numbers, which cannot be differentiated again": (
        _detached,
        "A result with no graph gets past your test. Does the grad that you pass require "
        "gradients, and do you assert that the result does?",
    ),
    "gives the right result, and changes memory that it was only to read": (
        _into_first_row,
        "A version that writes into grad gets past your test. Do you compare grad afterwards with "
        "a real copy, made before the call, and on every input? Tensor(array), detach() and .array "
        "make no copy.",
    ),
}
_FAULTS = _anonymous({name: version for name, (version, _) in _PLANTED.items()})


def _cases(rng: Generator, answer: GetAnswer) -> Iterator[Case]:
    advice = {name: words for name, (_, words) in _PLANTED.items()}
    return hunt_cases(rng, answer, _RIGHT, _FAULTS, advice)


_BY_COUNTING_COPIES = """
    import numpy as np

    from minitorch import Tensor

    def test_sum_to_size(candidate):
        pairs = [((2,), (2,)), ((2, 2), (2,)), ((1, 2), (2,)), ((2, 3, 4), (3, 1))]
        pairs += [((2, 3), (1, 1))]
        pairs += [((0,), (1,))]
        for large, shape in pairs:
            values = np.random.default_rng(0).normal(size=large)
            size = int(np.prod(shape))
            owners = np.broadcast_to(np.arange(size).reshape(shape), large)
            expected = np.bincount(owners.ravel(), values.ravel(), size).reshape(shape)
            grad = Tensor(values.copy()).requires_grad_()
            result = candidate(grad, shape)
            assert result.shape == shape
            assert np.allclose(result.array, expected)
            assert result.requires_grad
            assert (grad.array == values).all()
"""

_MISTAKES = edits_of(
    _BY_COUNTING_COPIES,
    Mistake(
        "fills the gradient with ones",
        {"np.random.default_rng(0).normal(size=large)": "np.ones(large)"},
        hint="A sum over the wrong axis gets past your test. On which shapes could two axes be "
        "confused at all? And with your values, would their two sums differ?",
    ),
    Mistake(
        "leaves the shape to allclose",
        {"        assert result.shape == shape\n": ""},
        hint="Some results with the wrong shape get through. np.allclose and == broadcast their "
        "arguments, so they do not compare shapes. And have you tried the sizes 0 and 1?",
    ),
    Mistake(
        "never tries a size of 0",
        {"    pairs += [((0,), (1,))]\n": ""},
        hint="A fault at the very edge of the rule gets past your test. To which sizes can a 1 "
        "stretch? And would your assertions notice a wrong shape there?",
    ),
    Mistake(
        "looks only at the numbers of the result",
        {"        assert result.requires_grad\n": "", "(grad.array == values).all()": "True"},
        hint="Your inputs find every wrong number. The description makes two more promises, which "
        "are not about the values of the result.",
    ),
    Mistake(
        "compares grad with its own memory",
        {"Tensor(values.copy())": "Tensor(values)"},
        hint="A version that changes grad gets past your test. Compare grad afterwards with a "
        "copy made beforehand, on several kinds of shape. Tensor(array) makes no copy, so that "
        "array changes with it.",
    ),
    Mistake(
        "never looks for a graph",
        {"        assert result.requires_grad\n": ""},
        hint="A version whose result has no graph gets past your test. Does your grad require "
        "gradients, and do you ask whether the result does?",
    ),
    Mistake(
        "demands a new tensor",
        {"assert result.requires_grad": "assert result.grad_fn is not None"},
        hint="Your test rejects a right version. Where there is nothing to sum, it may return "
        "grad itself, which as a leaf has no grad_fn. Assert only what is promised, and allow for "
        "rounding.",
    ),
    Mistake(
        "demands grad itself",
        {"assert result.requires_grad": "assert result is grad or large != shape"},
        hint="Your test rejects a right version, which always returns a new tensor. Where there "
        "is nothing to sum, grad itself and a copy are both right. Assert only what is promised, "
        "and allow for rounding.",
    ),
)

FAULTY_SUMS = Hunt(
    "04.faulty_sums",
    f"{__package__}.faulty_sums_answer:test_sum_to_size",
    _cases,
    _MISTAKES,
    [Variant("counts the copies of each element", source=_BY_COUNTING_COPIES)],
    starter=_STARTER,
)
