"""Views and in-place changes. The parity suite runs all of it on PyTorch too."""

from itertools import repeat

import pytest


@pytest.mark.parametrize(
    "way", [lambda y: y, lambda y: y[0], lambda y: y.reshape(2, 1), lambda y: y.detach()]
)
def test_changing_a_saved_tensor_is_noticed(torch, leaf, way):
    y = leaf([1.0, 2.0]).exp()
    with torch.no_grad():
        way(y).add_(1)
    with pytest.raises(RuntimeError, match="Exp"):
        y.sum().backward()


def test_in_place_on_a_result_rewrites_its_history(leaf):
    x, w = leaf([1.0, 2.0]), leaf([3.0, 5.0])
    y = x + 1
    y.retain_grad()
    y *= w
    y += y
    y.sum().backward()
    assert (x.grad.tolist(), w.grad.tolist(), y.grad.tolist()) == ([6, 10], [4, 6], [1, 1])


def test_a_running_total_joins_the_graph(torch, leaf):
    x, total = leaf(2.0), torch.zeros(())
    for _ in range(3):
        total += x * x
    total.backward()
    assert (total.dtype, x.grad.item()) == (torch.float32, 12)


@pytest.mark.parametrize("way", [lambda x: x, lambda x: x[:1]])
def test_a_leaf_changes_in_place_only_without_recording(torch, leaf, way):
    x = leaf([1.0, 2.0])
    with pytest.raises(RuntimeError, match="leaf"):
        way(x).sub_(1)
    with torch.no_grad():
        way(x).sub_(1)
    assert x.is_leaf and x.tolist()[0] == 0


def test_a_view_made_before_an_in_place_change_follows_it(torch, leaf):
    x, w = leaf([1.0, 2.0, 3.0]), leaf(10.0)
    base = x * 1
    head, tail = base[:2], base[1:]
    head.mul_(w)
    tail.sum().backward()
    assert (tail.tolist(), x.grad.tolist(), w.grad.item()) == ([20, 3], [0, 10, 1], 2)


def test_a_buffer_filled_by_assignment_joins_the_graph(torch, leaf):
    x, buffer = leaf([1.0, 2.0]), torch.zeros(3, 2, dtype=torch.float64)
    column = buffer[:, 1]
    for row in range(3):
        buffer[row] = x ** (row + 1)
    buffer[0, 1] = 0
    column.sum().backward()
    assert x.grad.tolist() == [0, 2 * 2 + 3 * 4]


def test_a_view_of_a_leaf_that_is_itself_a_view_is_guarded(torch):
    x = torch.zeros(4).view(2, 2).requires_grad_()
    with pytest.raises(RuntimeError):
        x[0] += 1


def test_the_old_idiom_stretches_the_incoming_gradient_without_a_copy(torch, leaf):
    class Total(torch.autograd.Function):
        @staticmethod
        def forward(ctx, x):
            ctx.save_for_backward(x)
            return (x * x).sum()

        @staticmethod
        def backward(ctx, grad_output):
            grad_input = 2 * ctx.saved_tensors[0]
            grad_output_expanded = grad_output.view(*repeat(1, grad_input.dim()))
            return grad_input.mul_(grad_output_expanded.expand_as(grad_input))

    x = leaf([[1.0, 2.0, 3.0]])
    (5 * Total.apply(x)).backward()
    assert x.grad.tolist() == [[10, 20, 30]]
    assert torch.ones(3, 1).expand(2, 3, 4).stride() == (0, 1, 0)


def test_a_grad_allows_the_views_that_its_leaf_allows(torch):
    weight = torch.ones(2, 3, requires_grad=True)
    (torch.ones(4, 3) @ weight.T).sum().backward()
    assert weight.grad.view(-1).tolist() == [4] * 6


@pytest.mark.parametrize("rows", [4, 400])
def test_a_product_with_a_large_transposed_weight(torch, rows):
    x = (torch.arange(rows * 300.0).reshape(rows, 300) % 7).requires_grad_()
    weight = (torch.arange(200 * 300.0).reshape(200, 300) % 5).requires_grad_()
    seed = torch.arange(rows * 200.0).reshape(rows, 200) % 3
    product = x @ weight.T
    product.backward(seed)
    a, b, g = (each.detach().numpy() for each in (x, weight, seed))
    for found, right in [(product, a @ b.T), (x.grad, g @ b), (weight.grad, g.T @ a)]:
        assert found.view(-1).tolist() == right.ravel().tolist()


def test_data_changes_a_leaf_without_recording(torch, leaf):
    x = leaf([1.0, 2.0])
    (x * x).sum().backward()
    x.data -= 0.5 * x.grad.data
    assert x.is_leaf and x.tolist() == [0, 0]
    x.grad, x.data = None, torch.ones(3)
    x.sum().backward()
    assert (x.grad.shape, x.grad.dtype) == ((3,), torch.float32)


def test_a_tensor_that_served_as_a_slices_end_or_an_axis_may_change_afterwards(torch, leaf):
    x, i = leaf([[1.0, 2.0], [3.0, 4.0]]), torch.tensor(0)
    y = x[i : i + 1].sum() + (x.sum(i) * torch.tensor([10, 100])).sum()
    i += 1
    y.backward()
    assert x.grad.tolist() == [[11, 101], [10, 100]]
