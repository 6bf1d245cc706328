"""Transfers, modules, optimizers and training on the device."""

import copy
import pickle

import numpy as np
import pytest

import minitorch
from minitorch import nn, optim
from minitorch.autograd import Function, gradcheck, gradgradcheck
from minitorch.nn import functional as F


def network():
    minitorch.manual_seed(0)
    return nn.Sequential(
        *(nn.Conv2d(1, 4, 3, padding=1), nn.BatchNorm2d(4), nn.ReLU(), nn.MaxPool2d(2)),
        *(nn.Flatten(), nn.Dropout(0.1), nn.Linear(36, 3)),
    )


def batch(device):
    minitorch.manual_seed(1)
    return minitorch.randn(8, 1, 6, 6, device=device), minitorch.randint(3, (8,), device=device)


def step(model, criterion, optimizer, inputs, labels):
    optimizer.zero_grad()
    loss = criterion(model(inputs), labels)
    loss.backward()
    nn.utils.clip_grad_norm_(model.parameters(), 1.0)
    optimizer.step()
    return loss.detach()


@pytest.mark.parametrize(
    "make",
    [
        lambda p: optim.SGD(p, 0.05, 0.9),
        lambda p: optim.Adam(p, eps=1e-4),
        lambda p: optim.AdamW(p, eps=1e-4),
    ],
)
def test_training_matches_the_cpu(make):
    def losses(device):
        model = network()
        optimizer = make(model.parameters())  # before the move, which must keep the parameters
        criterion = nn.CrossEntropyLoss(minitorch.tensor([1.0, 2, 3])).to(device)
        model, data = model.to(device), batch(device)
        return [step(model, criterion, optimizer, *data).item() for _ in range(20)]

    on_cpu = losses("cpu")
    assert on_cpu[-1] < 0.8 * on_cpu[0]
    np.testing.assert_allclose(losses("cuda"), on_cpu, atol=1e-4)


@pytest.mark.parametrize("options", [{}, {"label_smoothing": 0.1}, {"reduction": "sum"}])
def test_a_step_fetches_only_whether_the_labels_are_in_range(simulation, options):
    model, data = network().cuda(), batch("cuda")
    step(model, nn.CrossEntropyLoss(**options), optim.Adam(model.parameters()), *data)
    assert (simulation.copies_to_host, simulation.bytes_to_host) == (1, 1)


def test_finding_extremes_and_orders_fetches_nothing(simulation):
    x = minitorch.tensor([[1.0, 3.0, 2.0]], device="cuda")
    found = [x.max(1), x.min(1), x.topk(1), x.sort(1), x.median(1)]
    assert simulation.copies_to_host == 0
    assert [each.values.flatten()[0].item() for each in found] == [3, 1, 3, 1, 2]


def test_a_class_weight_left_on_the_host_raises_until_the_loss_is_moved():
    scores, labels = minitorch.zeros(1, 2).cuda(), minitorch.tensor([1]).cuda()
    criterion = nn.CrossEntropyLoss(weight=minitorch.tensor([1.0, 5.0]))
    assert not list(criterion.parameters())
    with pytest.raises(RuntimeError, match=r"weight on cpu.*move the module"):
        criterion(scores, labels)
    assert criterion.cuda()(scores, labels).item() == pytest.approx(np.log(2))
    assert nn.CrossEntropyLoss()(nn.Softmax(1)(scores), labels).is_cuda


@pytest.mark.parametrize("device", ["cpu", "cuda"])
@pytest.mark.parametrize("label", [-1, 3])
@pytest.mark.parametrize("loss", [F.nll_loss, F.cross_entropy, F.dice_loss])
def test_a_label_out_of_range_raises(device, label, loss):
    with pytest.raises(IndexError, match=f"target {label} is out of bounds"):
        loss(minitorch.zeros(1, 3, 1, device=device), minitorch.tensor([[label]], device=device))


@pytest.mark.parametrize("index", [[3], [-4], np.array([[0, 7]])])
def test_an_index_out_of_range_raises_where_cupy_would_wrap_it(index):
    x = minitorch.zeros(9, 3, device="cuda")
    for each in (index, minitorch.tensor(index, device="cuda")):
        with pytest.raises(IndexError, match="axis 1 with size 3"):
            x[None, ..., each]
        with pytest.raises(IndexError, match="axis 1 with size 3"):
            x[:, each] = 1


def test_a_transfer_is_twice_differentiable(leaf):
    def there_and_back(x):
        return (x.cuda().sin() * x.sum()).cpu() * x  # the sum is one number, and follows

    minitorch.manual_seed(0)
    assert gradcheck(there_and_back, leaf([1.0, 2])) and gradgradcheck(
        there_and_back, leaf([1.0, 2])
    )


def test_moving_a_module_takes_gradients_and_all_buffers_along():
    model = network()
    model(batch("cpu")[0]).sum().backward()
    before = list(model.parameters())
    model.to("cuda", minitorch.float64)
    assert all(a is b for a, b in zip(before, model.parameters(), strict=True))
    assert all(x.is_cuda for x in [*before, *(p.grad for p in before), *model.buffers()])
    assert model[1].num_batches_tracked.dtype is minitorch.int64
    assert not any(x.is_cuda for x in model.cpu().state_dict().values())


def test_states_load_across_devices():
    def stepped(device):
        model = network().to(device)
        optimizer = optim.SGD(model.parameters(), 0.1, 0.9)
        step(model, F.cross_entropy, optimizer, *batch(device))
        return model, optimizer

    (source, its_optimizer), (model, optimizer) = stepped("cpu"), stepped("cuda")
    model.load_state_dict(source.state_dict())
    optimizer.load_state_dict(its_optimizer.state_dict())
    assert all(state["momentum_buffer"].is_cuda for state in optimizer.state.values())
    for twin in (copy.deepcopy(model), pickle.loads(pickle.dumps(model))):
        assert twin[0].weight.is_cuda and twin[0].weight.tolist() == source[0].weight.tolist()


def test_a_saved_file_needs_no_gpu(tmp_path):
    pytest.importorskip("safetensors")
    minitorch.save({"x": minitorch.eye(2, device="cuda")}, tmp_path / "x")
    for device in ("cpu", "cuda"):
        loaded = minitorch.load(tmp_path / "x", None if device == "cpu" else device)["x"]
        assert (loaded.device.type, loaded.tolist()) == (device, [[1, 0], [0, 1]])


def test_a_change_through_an_expanded_view_is_noticed():
    x = minitorch.ones(2, device="cuda", requires_grad=True)
    y = x.exp()
    y.detach().expand(1, 2).zero_()
    with pytest.raises(RuntimeError, match="changed in place"):
        y.sum().backward()


def test_in_place_on_a_view_has_the_cpus_gradient():
    def gradient(device):
        x = minitorch.arange(6.0, device=device, requires_grad=True)
        y = (x * 1).reshape(2, 3)
        y.T[1:].mul_(x[:2])
        y.sum().backward()
        return x.grad.tolist()

    assert gradient("cuda") == gradient("cpu")


def test_nothing_comes_back_to_the_host_silently():
    class Astray(Function):
        @staticmethod
        def forward(ctx, x):
            return x + 1

        @staticmethod
        def backward(ctx, grad):
            return grad.cpu()

    x = minitorch.ones(1, device="cuda", requires_grad=True)
    assert repr(x) == "tensor([1.], device='cuda:0', requires_grad=True)"
    with pytest.raises(TypeError, match=r"cpu\(\)\.numpy"):
        np.asarray(x.detach())
    with pytest.raises(RuntimeError, match="AstrayBackward returned a gradient on cpu"):
        Astray.apply(x).backward()
    with pytest.raises(RuntimeError, match="must be on cuda"):
        x.grad = minitorch.ones(1)
    with pytest.raises(RuntimeError, match="cannot be written to cpu"):
        minitorch.zeros(()).add_(x.detach().sum())
    with pytest.raises(RuntimeError, match=r"index\.cpu"):
        minitorch.ones(2)[x.long()]
    with pytest.raises(RuntimeError, match="CUDA_VISIBLE_DEVICES=1"):
        x.to("cuda:1")
