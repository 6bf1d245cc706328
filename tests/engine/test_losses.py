"""Known values of the losses and the pooling. The parity suite runs these on PyTorch too."""

import math

import pytest

ROWS = [[2.0, 1, 0], [0, 1, 3], [1, 1, 1]]


def test_the_nll_mean_divides_by_the_weights_of_the_kept_targets(torch):
    log_probs, target = torch.tensor(ROWS).log_softmax(1), torch.tensor([0, 2, -100])
    weight = torch.tensor([1.0, 2, 3])
    assert torch.nn.NLLLoss(weight)(log_probs, target).item() == pytest.approx(0.2293, abs=5e-5)
    each = torch.nn.NLLLoss(weight, reduction="none")(log_probs, target)
    assert each.tolist() == pytest.approx([0.4076, 0.5095, 0], abs=5e-5)


def test_an_index_base_shifts_the_ignored_index_too(torch):
    log_probs, weight = torch.tensor(ROWS).log_softmax(1), torch.tensor([1.0, 2, 3])
    for ignored in (-100, 0, 2):
        target = torch.tensor([1, 3, ignored])
        loss = torch.nn.functional.nll_loss_with_base(log_probs, target, 1, weight, ignored)
        assert loss.item() == pytest.approx(0.2293, abs=5e-5)


def test_one_sample_may_have_its_class_in_a_vector(torch):
    assert torch.nn.NLLLoss()(torch.tensor([-1.0, -2.0]), torch.tensor([1])).item() == 2


def test_v_nets_dice_and_its_gradient(torch, leaf):
    p = leaf([0.9, 0.2, 0.6, 0.1])
    dice = 1 - torch.nn.DiceLoss()(p, torch.tensor([1, 0, 1, 0]))
    dice.backward()
    assert dice.item() == pytest.approx(0.931677, abs=5e-7)
    assert p.grad.tolist() == pytest.approx([0.1003, -0.1157, 0.2739, -0.0579], abs=5e-5)


@pytest.mark.parametrize("squared", [True, False])
def test_a_correct_empty_mask_has_no_dice_loss(torch, leaf, squared):
    p = leaf([0.0, 0.0])
    loss = torch.nn.functional.dice_loss(p, torch.zeros(2), squared=squared)
    loss.backward()
    assert loss.item() == 0 and p.grad.isfinite().all()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("smoothing", [0, 0.1])
def test_with_every_target_ignored(torch, leaf, smoothing):
    for reduction, expected in [("mean", math.nan), ("sum", 0)]:
        x = leaf(ROWS)
        criterion = torch.nn.CrossEntropyLoss(reduction=reduction, label_smoothing=smoothing)
        loss = criterion(x, torch.tensor([-100] * 3))
        loss.backward()
        assert loss.item() == pytest.approx(expected, nan_ok=True)
        assert x.grad.tolist() == [[0] * 3] * 3


@pytest.mark.parametrize("wrong", [-1, 3])
def test_a_target_outside_the_classes(torch, wrong):
    target = torch.tensor([0, wrong, 1])
    for criterion in (torch.nn.NLLLoss(), torch.nn.CrossEntropyLoss()):
        with pytest.raises(IndexError, match=f"arget {wrong} is out of bounds"):
            criterion(torch.tensor(ROWS), target)
    with pytest.raises(RuntimeError):
        torch.nn.functional.one_hot(target, 3)


@pytest.mark.filterwarnings("error")
def test_extreme_scores_and_classes_that_are_ruled_out(torch, leaf):
    assert torch.tensor([1000.0, 0]).log_softmax(0).tolist() == [0, -1000]
    x = leaf([[1000.0, 0], [-math.inf, 5], [-math.inf, 5]])
    losses = torch.nn.functional.cross_entropy(x, torch.tensor([1, 1, -100]), reduction="none")
    losses.sum().backward()
    assert (losses.tolist(), x.grad.tolist()) == ([1000, 0, 0], [[1, -1], [0, 0], [0, 0]])


@pytest.mark.filterwarnings("error")
def test_binary_cross_entropy_of_a_certain_prediction(torch, leaf):
    p = leaf([0.0, 0.0, 1.0, 1.0])
    losses = torch.nn.BCELoss(reduction="none")(p, torch.tensor([0, 1, 0, 1]).double())
    losses.sum().backward()
    assert losses.tolist() == [0, 100, 100, 0]
    assert p.grad.tolist() == pytest.approx([0, -1e12, 1e12, 0])


@pytest.mark.parametrize(
    ("flags", "reduction"),
    [({"size_average": False}, "sum"), ({"reduce": False}, "none"), ({"reduce": True}, "mean")],
)
def test_the_old_flags_warn_and_still_work(torch, flags, reduction):
    x, target = torch.tensor(ROWS), torch.tensor([0, 1, 2])
    with pytest.warns(UserWarning, match=f"reduction='{reduction}'"):
        assert torch.nn.NLLLoss(**flags).reduction == reduction
    with pytest.warns(UserWarning, match=f"reduction='{reduction}'"):
        old = torch.nn.functional.cross_entropy(x, target, **flags)
    assert old.equal(torch.nn.functional.cross_entropy(x, target, reduction=reduction))


def test_a_losss_weights_are_buffers(torch):
    criterion = torch.nn.BCEWithLogitsLoss(torch.ones(2), pos_weight=torch.ones(2)).double()
    assert not list(criterion.parameters())
    assert list(criterion.state_dict()) == ["weight", "pos_weight"]
    assert criterion.weight.dtype == criterion.pos_weight.dtype == torch.float64


def test_max_pooling_gives_a_tie_to_the_first_and_adds_where_windows_overlap(torch, leaf):
    x = leaf([[[1.0, 3, 3], [3, 3, 0]]])
    torch.nn.functional.max_pool2d(x, 2, stride=1).sum().backward()
    assert x.grad.tolist() == [[[0, 2, 0], [0, 0, 0]]]
