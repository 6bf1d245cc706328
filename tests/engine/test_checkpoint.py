"""Checkpointing changes no gradient. The parity suite runs these on PyTorch."""

import gc
import importlib
import weakref

import pytest

each_kind = pytest.mark.parametrize("reentrant", [True, False])


@pytest.fixture
def checkpoint(torch):
    return importlib.import_module(f"{torch.__name__}.utils.checkpoint").checkpoint


@each_kind
def test_a_checkpoint_replays_dropout_and_leaves_the_stream_alone(torch, checkpoint, reentrant):
    def run(call):
        torch.manual_seed(0)
        layer, x = torch.nn.Linear(8, 8), torch.randn(4, 8, requires_grad=True)

        def block(x, p):
            return torch.nn.functional.dropout(layer(x).tanh(), p)

        y = call(block, call(block, x, 0.5), 0.25)
        between = torch.rand(1)
        (y**2).sum().backward()
        return x.grad, layer.weight.grad, between, torch.rand(1)

    plain = run(lambda f, *args: f(*args))
    kept = run(lambda *args: checkpoint(*args, use_reentrant=reentrant))
    assert all(torch.allclose(a, b, atol=1e-6) for a, b in zip(plain, kept, strict=True))


@each_kind
def test_a_checkpoint_keeps_nothing_from_inside(checkpoint, leaf, reentrant):
    inside = []

    def block(x):
        hidden = x * 2
        inside.append(weakref.ref(hidden))
        return hidden.sin()

    gc.disable()
    try:
        y = checkpoint(block, leaf(1.0), use_reentrant=reentrant)
        assert inside[0]() is None
        y.backward()
        assert len(inside) == 2 and inside[1]() is None
    finally:
        gc.enable()


def test_only_the_kind_that_is_not_reentrant_works_with_grad(torch, checkpoint, leaf):
    x, w = leaf([1.0, 2.0]), leaf(3.0)
    with pytest.raises(RuntimeError, match="use_reentrant"):
        torch.autograd.grad(checkpoint(lambda x: x * w, x, use_reentrant=True).sum(), x)
    assert w.grad is None

    def several(x, power):
        return (x * w).exp().sin(), x**power

    assert torch.autograd.gradgradcheck(
        lambda x, _: checkpoint(several, x / 4, power=3, use_reentrant=False), (x, w)
    )
