"""Double backward and linear algebra, by known values. The parity suite runs these on PyTorch."""

import math

import numpy as np
import pytest


def cube(torch, saves_intermediate=False, decorate=lambda backward: backward):
    class Cube(torch.autograd.Function):
        @staticmethod
        def forward(ctx, x):
            ctx.save_for_backward(x, x * x)
            return x**3

        @staticmethod
        @decorate
        def backward(ctx, grad):
            x, square = ctx.saved_tensors
            return 3 * grad * (square if saves_intermediate else x * x)

    return Cube.apply


def test_a_saved_intermediate_passes_gradcheck_and_fails_gradgradcheck(torch, leaf):
    x, stale = leaf([1.0, 2.0]), cube(torch, saves_intermediate=True)
    assert torch.autograd.gradcheck(stale, x) and torch.autograd.gradgradcheck(cube(torch), x)
    assert not torch.autograd.gradgradcheck(stale, x, raise_exception=False)
    assert not torch.autograd.gradgradcheck(stale, x, leaf([1.0, 3.0]), raise_exception=False)
    assert x.grad is None


def test_once_differentiable_gives_a_gradient_and_refuses_a_second(torch, leaf):
    x, once = leaf([1.0, 2.0]), cube(torch, decorate=torch.autograd.function.once_differentiable)
    (slope,) = torch.autograd.grad((once(x) ** 2).sum(), x, create_graph=True)
    assert slope.tolist() == [6, 192]
    with pytest.raises(RuntimeError, match="once_differentiable"):
        slope.sum().backward()


def test_grad_can_fill_in_zeros_and_leaves_retained_gradients_alone(torch, leaf):
    x, unused = leaf(2.0), leaf([1.0, 1.0])
    found = torch.autograd.grad(x * x, [x, unused], leaf(3.0), materialize_grads=True)
    assert [each.tolist() for each in found] == [12, [0, 0]] and x.grad is None


def askers_slogdet(torch, stage):
    """A slogdet whose backward is a second Function, at each stage of its repair."""
    inv = torch.linalg.inv

    def widen(bar):
        return bar if stage == 1 else bar[..., None, None]

    class Second(torch.autograd.Function):
        @staticmethod
        def forward(ctx, a, sign_bar, bar):
            ctx.save_for_backward(a, bar)
            return widen(bar) * inv(a).mT

        @staticmethod
        def backward(ctx, g):
            a, bar = ctx.saved_tensors
            product = g.mT @ inv(a).mT
            for_bar = {2: product, 3: product.sum((-2, -1)), 4: (g * inv(a).mT).sum((-2, -1))}
            return -widen(bar) * (inv(a).mT @ product), None, for_bar.get(stage)

    class First(torch.autograd.Function):
        @staticmethod
        def forward(ctx, a):
            ctx.save_for_backward(a)
            return tuple(torch.slogdet(a))

        @staticmethod
        def backward(ctx, sign_bar, bar):
            return Second.apply(*ctx.saved_tensors, sign_bar, bar)

    return lambda a: First.apply(a)[1]


def matrices(torch, *shape):
    noise = np.random.default_rng(0).normal(0, 0.3, shape)
    return torch.from_numpy(noise + 2 * np.eye(shape[-1])).requires_grad_()


def second_derivative(torch, logabsdet, a, power=2):
    loss = (logabsdet(a) if power == 1 else logabsdet(a) ** power).sum()
    (slope,) = torch.autograd.grad(loss, a, create_graph=True)
    return torch.autograd.grad((slope**2).sum(), a)[0].numpy()


def test_stage_1_fails_to_broadcast(torch):
    with pytest.raises(RuntimeError, match=r"\b4\b.*\b6\b"):
        second_derivative(torch, askers_slogdet(torch, 1), matrices(torch, 4096, 4, 6, 6))


def test_stage_2_is_rejected_at_index_2(torch):
    with pytest.raises(RuntimeError, match=r"(?=.*index 2)(?=.*4096, 4, 6, 6).*4096, 4[\])]"):
        second_derivative(torch, askers_slogdet(torch, 2), matrices(torch, 4096, 4, 6, 6))


@pytest.mark.parametrize("stage", [3, None])
def test_stage_3_passes_gradcheck_and_is_wrong(torch, stage):
    wrong, a = askers_slogdet(torch, stage), matrices(torch, 2, 3, 3)
    assert torch.autograd.gradcheck(wrong, a)
    assert not torch.autograd.gradgradcheck(wrong, a, raise_exception=False)
    right = second_derivative(torch, lambda a: torch.slogdet(a)[1], a)
    assert not np.allclose(second_derivative(torch, wrong, a), right, rtol=1e-2)


def test_stage_4_is_right(torch):
    right, a = askers_slogdet(torch, 4), matrices(torch, 2, 3, 3)
    assert torch.autograd.gradgradcheck(right, a)
    expected = second_derivative(torch, lambda a: torch.slogdet(a)[1], a)
    np.testing.assert_allclose(second_derivative(torch, right, a), expected, rtol=1e-10)


@pytest.mark.parametrize("stage", [3, None])
def test_under_a_plain_sum_the_wrong_stages_look_right(torch, stage):
    a = matrices(torch, 2, 3, 3)
    expected = second_derivative(torch, askers_slogdet(torch, 4), a, power=1)
    found = second_derivative(torch, askers_slogdet(torch, stage), a, power=1)
    np.testing.assert_allclose(found, expected)


@pytest.mark.filterwarnings("error")
def test_a_singular_matrix_spoils_only_its_own_slogdet(torch, leaf):
    a = leaf([[[1.0, 2], [2, 4]], [[0, 2], [1, 0]]])
    sign, logabsdet = torch.linalg.slogdet(a)
    assert (sign.tolist(), logabsdet.tolist()) == ([0, -1], [-math.inf, math.log(2)])
    logabsdet.sum().backward()
    assert not a.grad[0].isfinite().any() and a.grad[1].tolist() == [[0, 0.5], [1, 0]]


def test_a_singular_matrix_has_no_inverse(torch, leaf):
    a = leaf([[[1.0, 0], [0, 1]], [[1, 2], [2, 4]]])
    for action in (torch.linalg.inv, lambda a: torch.linalg.solve(a, a)):
        with pytest.raises(torch.linalg.LinAlgError, match=r"\b1\b.*singular"):
            action(a)


def test_the_determinant_of_a_singular_matrix_has_its_cofactors_for_a_gradient(torch, leaf):
    a = leaf([[1.0, 2, 3], [2, 4, 6], [1, 0, 1]])
    (slope,) = torch.autograd.grad(torch.linalg.det(a), a, create_graph=True)
    expected = [[4, 4, -4], [-2, -2, 2], [0, 0, 0]]
    np.testing.assert_allclose(slope.detach().numpy(), expected, atol=1e-12)
