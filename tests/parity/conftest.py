import pytest
import torch as pytorch

from tests.parity import twins


@pytest.fixture(autouse=True)
def our_own_losses(monkeypatch):
    for twin in (twins.dice_loss, twins.nll_loss_with_base):
        monkeypatch.setattr(pytorch.nn.functional, twin.__name__, twin, raising=False)
    monkeypatch.setattr(pytorch.nn, "DiceLoss", twins.DiceLoss, raising=False)


@pytest.fixture
def torch():
    return pytorch
