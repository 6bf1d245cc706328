"""Behaviour that other engines got wrong. The parity suite runs all of it on PyTorch too."""

import copy
import gc
import pickle
import threading
import warnings
import weakref

import numpy as np
import pytest


@pytest.fixture
def no_collector():
    gc.disable()
    yield
    gc.enable()


@pytest.fixture
def pair(torch):
    class Pair(torch.autograd.Function):
        received = None

        @staticmethod
        def forward(ctx, x):
            return 2 * x, x.sum()

        @staticmethod
        def backward(ctx, first, second):
            Pair.received = first.tolist(), second.tolist()
            return 2 * first + second

    return Pair


@pytest.mark.parametrize("diamonds", [2, 50])
def test_diamonds(leaf, diamonds):
    a = top = leaf(1.0)
    for _ in range(diamonds):
        top = top + top
    top.backward()
    assert a.grad.item() == 2**diamonds


def test_gradcheck_convicts_a_loss_that_ignores_its_incoming_gradient(torch, leaf):
    class Total(torch.autograd.Function):
        forward = staticmethod(lambda ctx, x: x.sum())
        backward = staticmethod(lambda ctx, grad: torch.ones(2).double())

    with pytest.raises(RuntimeError, match="not multiplied by"):
        torch.autograd.gradcheck(Total.apply, leaf([1.0, 2.0]))


def test_a_chain_of_100_000_runs_and_is_deleted_without_recursion(leaf):
    a = top = leaf(1.0)
    for _ in range(100_000):
        top = top * a
    top.backward()
    del top
    assert a.grad.item() == 100_001


def test_a_second_pass_raises_only_if_it_needs_freed_tensors(leaf):
    a = leaf(3.0)
    product, total = a * a, a + a
    product.backward()
    with pytest.raises(RuntimeError, match="retain_graph"):
        product.backward()
    a.grad = None
    total.backward()
    total.backward()
    assert a.grad.item() == 4


def test_a_retained_graph_gives_exactly_twice_the_gradient(leaf):
    a = leaf(3.0)
    y = (a * a) * a
    y.backward(retain_graph=True)
    y.backward()
    assert a.grad.item() == 54


def test_the_seed_is_one_or_is_given(torch, leaf):
    x = leaf([1.0, 2.0, 3.0])
    with pytest.raises(RuntimeError):
        (x**2).backward()
    with pytest.raises(RuntimeError):
        (x**2).backward(torch.ones(2))
    with pytest.raises(RuntimeError):
        torch.ones(1).backward()
    (x**2).backward(torch.tensor([10.0, 0.0, -1.0]))
    assert x.grad.tolist() == [20, 0, -6]


def test_a_leaf_is_its_own_output(leaf):
    x = leaf([[2.0]])
    x.backward()
    assert x.grad.tolist() == [[1]]


def test_a_repeated_index_counts_twice(leaf):
    x = leaf([1.0, 2.0])
    x[[0, 0]].sum().backward()
    assert x.grad.tolist() == [2, 0]


def test_each_gradient_has_its_inputs_shape(torch):
    a, b = torch.ones(4, 1, requires_grad=True), torch.ones(1, 4, requires_grad=True)
    (a * b).sum().backward()
    assert (a.grad.tolist(), b.grad.tolist()) == ([[4]] * 4, [[4] * 4])


def test_four_derivatives_of_a_gaussian_at_zero(torch, leaf):
    x = leaf(0.0)
    y, derivatives = (-(x**2)).exp(), []
    for _ in range(4):
        (y,) = torch.autograd.grad(y, x, create_graph=True)
        derivatives.append(y.item())
    assert derivatives == [0, -2, 0, 12]


@pytest.mark.filterwarnings("error")
def test_powers_at_zero(leaf):
    x, y, base, exponent = leaf(0.0), leaf(2.0), leaf(0.0), leaf(0.0)
    (x**0 + 0**y + base**exponent).backward()
    assert [each.grad.item() for each in (x, y, base, exponent)] == [0, 0, 0, 0]


def test_sigmoid_far_from_zero(torch):
    x = torch.tensor([-1000.0, 1000.0], requires_grad=True)
    with warnings.catch_warnings(action="error"):
        y = x.sigmoid()
        y.sum().backward()
    assert (y.tolist(), x.grad.tolist()) == ([0, 1], [0, 0])


def test_float32_stays_float32(torch, leaf):
    x, wide = torch.ones(2, requires_grad=True), leaf(2.0)
    for other in (torch.tensor([1, 2]), np.float64(2), wide):
        assert (x * other).dtype == (x / other).dtype == (x**other).dtype == torch.float32
    assert (torch.tensor(1.0) * wide).dtype == torch.float64
    (x * wide).sum().backward()
    assert (x.grad.dtype, wide.grad.dtype) == (torch.float32, torch.float64)


def test_a_numpy_scalar_on_the_left_keeps_the_graph(torch):
    x = torch.ones(2, requires_grad=True)
    y = np.float64(3) * x
    y.sum().backward()
    assert (y.dtype, x.grad.tolist()) == (torch.float32, [3, 3])


@pytest.mark.parametrize("use", [lambda x: np.ones(2) * x, np.exp, np.asarray])
def test_numpy_never_drops_the_graph_silently(leaf, use):
    with pytest.raises((TypeError, RuntimeError)):
        use(leaf([1.0, 2.0]))


def test_each_grad_is_writable_and_its_own(torch, leaf):
    a, b = leaf([1.0, 2.0]), leaf([3.0, 4.0])
    (a + b).sum().backward()
    a.grad.zero_()
    assert (a.grad.tolist(), b.grad.tolist()) == ([0, 0], [1, 1])
    seed, c = torch.ones(2, dtype=torch.float64), leaf([1.0, 2.0])
    c.backward(seed)
    c.backward(seed)
    assert (seed.tolist(), c.grad.tolist()) == ([1, 1], [2, 2])


def test_a_graph_is_freed_without_the_cycle_collector(torch, leaf, no_collector):
    w = leaf([1.0, 2.0])
    hidden = (w * 2).exp()
    hidden.retain_grad()
    loss = (hidden.tanh() * hidden).reshape(2, 1).sum()
    watched = weakref.ref(hidden), weakref.ref(w)
    loss.backward(retain_graph=True)
    del hidden, loss, w
    assert [each() for each in watched] == [None, None]


def test_an_unused_or_deleted_output_gets_zeros(leaf, pair):
    first, second = pair.apply(leaf([1.0, 2.0]))
    first.sum().backward()
    assert pair.received == ([1, 1], 0)
    del first
    second.backward()
    assert pair.received == ([0, 0], 1)


def test_a_saved_intermediate_passes_gradcheck_and_loses_the_second_derivative(torch, leaf):
    class Square(torch.autograd.Function):
        @staticmethod
        def forward(ctx, x):
            ctx.save_for_backward(2 * x)
            return x * x

        @staticmethod
        def backward(ctx, grad):
            return grad * ctx.saved_tensors[0]

    def first_derivative(x):
        return torch.autograd.grad(Square.apply(x).sum(), x, create_graph=True)[0] + x

    assert torch.autograd.gradcheck(Square.apply, (leaf([1.0, 2.0]),))
    assert not torch.autograd.gradcheck(
        first_derivative, (leaf([1.0, 2.0]),), raise_exception=False
    )


def test_the_call_hangs_its_ctx_on_the_output(torch, leaf):
    class Scale(torch.autograd.Function):
        @staticmethod
        def forward(ctx, x, constant, factor):
            contexts.append(ctx)
            count = torch.zeros(1)
            ctx.mark_non_differentiable(count)
            return x * factor, count

        @staticmethod
        def backward(ctx, grad, _):
            return grad * 7, None, None

    contexts, x = [], leaf(1.0)
    y, count = Scale.apply(x, torch.ones(()), 2)
    assert y.grad_fn is contexts[0] and y.grad_fn.name() == "ScaleBackward"
    assert y.grad_fn.needs_input_grad == (True, False, False)
    assert y.grad_fn.next_functions[0][0].variable is x
    assert not count.requires_grad
    (3 * y).backward()
    assert x.grad.item() == 21


def test_a_function_that_returns_its_input_leaves_it_a_leaf(torch, leaf):
    class Reverse(torch.autograd.Function):
        @staticmethod
        def forward(ctx, x):
            return x

        @staticmethod
        def backward(ctx, grad):
            return -grad

    x = leaf(1.0)
    (Reverse.apply(x) + 3 * x).backward()
    assert x.is_leaf and x.grad.item() == 2


def test_hooks_see_the_whole_gradient_once_and_may_replace_it(leaf):
    x, seen = leaf(3.0), []
    y = x * x
    y.retain_grad()
    y.register_hook(lambda grad: grad * 10)
    y.register_hook(lambda grad: grad + 1).remove()
    x.register_hook(lambda grad: seen.append(grad.item()))
    (y + y).backward()
    assert (y.grad.item(), x.grad.item(), seen) == (20, 120, [120])


def test_grad_runs_only_what_it_needs_and_leaves_dot_grad_alone(torch, leaf):
    x, other = leaf(2.0), leaf(1.0)
    hidden, aside = x * x, other.exp()
    y = hidden * hidden + aside
    assert torch.autograd.grad(y, hidden)[0].item() == 8
    assert x.grad is None
    hidden.backward()  # neither of these was run, so neither was freed
    aside.backward()
    assert x.grad.item() == 4


def test_grad_of_an_unused_input(torch, leaf):
    x, unused = leaf(2.0), leaf(1.0)
    with pytest.raises(RuntimeError, match="allow_unused"):
        torch.autograd.grad(x * x, (x, unused))
    used, nothing = torch.autograd.grad(x * x, (x, unused), allow_unused=True)
    assert (used.item(), nothing) == (4, None)


@pytest.mark.filterwarnings("ignore:Using backward")
def test_create_graph_gives_dot_grad_a_graph(torch, leaf):
    x = leaf(2.0)
    (x**3).backward(create_graph=True)
    assert torch.autograd.grad(x.grad, x)[0].item() == 12


def test_grad_modes_nest_decorate_and_survive_errors(torch, leaf):
    x = leaf(1.0)

    @torch.no_grad()
    def countdown(n):
        return countdown(n - 1) if n else x * 2

    assert not countdown(2).requires_grad and torch.is_grad_enabled()
    with pytest.raises(ValueError), torch.no_grad():
        with torch.enable_grad():
            assert (x * 2).requires_grad
        assert not (x * 2).requires_grad
        raise ValueError
    quiet = torch.set_grad_enabled(False)(lambda: x * 2)
    assert torch.is_grad_enabled() and not quiet().requires_grad


def test_each_thread_has_its_own_mode(torch):
    modes = []
    with torch.no_grad():
        thread = threading.Thread(target=lambda: modes.append(torch.is_grad_enabled()))
        thread.start()
        thread.join()
    assert modes == [True]


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))])
def test_a_copy_of_a_leaf_is_a_leaf_of_its_own(leaf, duplicate):
    x = leaf(2.0)
    y = x * x
    twin = duplicate(x)
    (y + 3 * twin).backward()
    assert (x.grad.item(), twin.grad.item(), twin.dtype) == (4, 3, x.dtype)


def test_a_matrix_times_a_vector_gives_the_matrix_an_outer_product(torch, leaf):
    matrix, vector = leaf([[1.0, 2.0], [3.0, 4.0]]), leaf([5.0, 7.0])
    (matrix @ vector).backward(torch.tensor([1.0, 10.0]))
    assert (matrix.grad.tolist(), vector.grad.tolist()) == ([[5, 7], [50, 70]], [31, 42])
    with pytest.raises(RuntimeError):
        torch.ones(2) @ vector  # float32 and float64


@pytest.mark.parametrize(
    ("largest", "gradient"),
    [
        (lambda x: x.max(), [0.5, 0, 0.5]),
        (lambda x: x.amax(0), [0.5, 0, 0.5]),
        (lambda x: x[0].maximum(x[2]), [0.5, 0, 0.5]),
        (lambda x: x.max(0).values, [1, 0, 0]),
    ],
)
def test_ties(leaf, largest, gradient):
    x = leaf([3.0, 1.0, 3.0])
    largest(x).backward()
    assert x.grad.tolist() == gradient


@pytest.mark.filterwarnings("error")
def test_the_norm_of_zeros_has_gradient_zero(leaf):
    x = leaf([0.0, 0.0])
    (x.norm() + x.norm(1) + x.norm(3) + x.std()).backward()
    assert x.grad.tolist() == [0, 0]


@pytest.mark.filterwarnings("error")
def test_log_softmax_of_large_scores(torch):
    assert torch.nn.functional.log_softmax(torch.tensor([1000.0, 0.0]), 0).tolist() == [0, -1000]


def test_the_old_constructor_makes_float32_from_a_list(torch):
    assert (torch.Tensor([1, 2]).dtype, torch.Tensor([1, 2]).tolist()) == (torch.float32, [1, 2])
