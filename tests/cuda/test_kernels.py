"""The CUDA C kernels beside the array code, and the launcher's refusals."""

import numpy as np
import pytest

import minitorch
from minitorch.autograd import gradgradcheck
from minitorch.cuda import Kernel
from minitorch.kernels import cuda, launching
from minitorch.kernels.dice import dice_sums
from minitorch.kernels.nll import nll_backward, nll_forward
from minitorch.nn import functional as F

each_size = pytest.mark.parametrize("size", [0, 1, 255, 256, 257, 1000])
each_dtype = pytest.mark.parametrize("dtype", ["float32", "float64"])


def assert_same(xp, on_device, on_host, *arguments):
    # Every second element of a longer array, so that nothing arrives contiguous.
    spaced = [
        xp.asarray(np.repeat(a, 2, 0))[::2] if isinstance(a, np.ndarray) else a for a in arguments
    ]
    found, expected = on_device(xp, *spaced), on_host(np, *arguments)
    pairs = zip(found, expected, strict=True) if isinstance(found, tuple) else [(found, expected)]
    for ours, right in pairs:
        assert (ours.shape, ours.dtype) == (right.shape, right.dtype)
        np.testing.assert_allclose(ours.get(), right, 200 * np.finfo(right.dtype).eps, 1e-30)


@each_size
@each_dtype
def test_softplus(xp, size, dtype):
    x = np.random.default_rng(0).normal(0, 50, size).astype(dtype)
    x[1:3] = [np.inf, -np.inf][: len(x[1:3])]
    assert_same(xp, cuda.launch_softplus, lambda np, x: np.logaddexp(x, 0), x)


@each_size
@each_dtype
@pytest.mark.parametrize(("classes", "ignored"), [(1, -100), (3, 2)])
def test_nll(xp, size, dtype, classes, ignored):
    rng = np.random.default_rng(0)
    target, weight = rng.integers(0, classes, size), rng.random(classes).astype(dtype)
    target[2::5] = ignored
    rows = rng.normal(size=(size, classes)).astype(dtype)
    rows[target == ignored] = np.inf
    assert_same(xp, cuda.launch_nll_forward, nll_forward, rows, target, weight, ignored)
    assert_same(xp, cuda.launch_nll_backward, nll_backward, rows[:, 0], target, weight, ignored)


@each_size
@each_dtype
@pytest.mark.parametrize("squared", [False, True])
def test_dice_sums(xp, size, dtype, squared):
    p, g = np.random.default_rng(0).random((2, 3, size)).astype(dtype)
    assert_same(xp, cuda.launch_dice_sums, dice_sums, p, g, squared)


def test_dice_sums_with_more_rows_than_a_grid_can_have(xp, monkeypatch):
    monkeypatch.setattr(cuda, "_MAX_GRID_HEIGHT", 2)
    assert_same(xp, cuda.launch_dice_sums, dice_sums, *np.arange(30.0).reshape(2, 5, 3), True)


def test_the_losses_launch_them_and_have_second_derivatives(monkeypatch):
    launched, launch = set(), Kernel.__call__
    monkeypatch.setattr(
        launching.Kernel, "__call__", lambda k, *a: launched.add(k.name) or launch(k, *a)
    )
    minitorch.manual_seed(0)
    x = minitorch.randn(2, 2, dtype=minitorch.float64, device="cuda", requires_grad=True)
    labels, masks = minitorch.tensor([1, -100], device="cuda"), (x > 0).double()
    assert gradgradcheck(F.cross_entropy, (x, labels))
    assert gradgradcheck(F.binary_cross_entropy_with_logits, (x, masks))
    assert gradgradcheck(lambda x: F.dice_loss(x, masks, from_logits=True), x)
    assert launched == {"softplus", "nll_forward", "nll_backward", "dice_sums"}


FILL = Kernel(
    "void fill(T* y, T value, int n)", lambda: "if (threadIdx.x < n) y[threadIdx.x] = value;"
)


@each_dtype
def test_the_launcher_gives_numbers_their_declared_types(xp, dtype):
    y = xp.zeros(3, dtype)
    FILL(1, 4, y, 2.5, 2)
    assert y.tolist() == [2.5, 2.5, 0]


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        (lambda xp: (xp.zeros(2), 1.0), TypeError, "was given 2 arguments"),
        (lambda xp: (np.zeros(2), 1.0, 2), TypeError, "y must be a raw array on the GPU"),
        (lambda xp: (minitorch.zeros(2).cuda(), 1.0, 2), TypeError, "y must be a raw array"),
        (lambda xp: (xp.zeros(2, "int64"), 1.0, 2), TypeError, "y must hold float32"),
        (lambda xp: (xp.zeros(4)[::2], 1.0, 2), ValueError, "y must be contiguous"),
        (lambda xp: (xp.zeros(2), xp.zeros(()), 2), TypeError, "value must be a number"),
        (lambda xp: (xp.zeros(2), 1.0, 2.0), TypeError, "n must be a number that fits int32"),
        (lambda xp: (xp.zeros(2), 1.0, 2**40), OverflowError, "int32"),
    ],
)
def test_the_launcher_refuses(xp, arguments, error, message):
    with pytest.raises(error, match=message):
        FILL(1, 2, *arguments(xp))
