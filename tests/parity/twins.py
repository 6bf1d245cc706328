"""Our own losses, written again in PyTorch's operations, so that its autograd is their oracle."""

import functools

import torch
from torch.nn import functional


def dice_loss(
    p, g, *, squared=True, smooth=1e-6, per_sample=True, from_logits=False, reduction="mean"
):
    has_channels = p.ndim > 3 or g.ndim < p.ndim
    if g.ndim < p.ndim and p.shape[1] > 1:
        g = functional.one_hot(g, p.shape[1]).movedim(-1, 1)
        p = p.softmax(1) if from_logits else p
    elif from_logits:
        p = p.sigmoid()
    g = g.reshape(p.shape).to(p.dtype)
    axes = [0] * (p.ndim == 1 or not per_sample) + list(range(1 + has_channels, p.ndim))
    power = 2 if squared else 1
    loss = 1 - (2 * (p * g).sum(axes) + smooth) / ((p**power + g**power).sum(axes) + smooth)
    return loss if reduction == "none" else getattr(loss, reduction)()


def DiceLoss(**options):
    module = torch.nn.Module()
    module.forward = functools.partial(dice_loss, **options)
    return module


def nll_loss_with_base(input, target, index_base, weight=None, ignore_index=-100, reduction="mean"):
    classes = torch.where(target == ignore_index, -100, target - index_base)
    return functional.nll_loss(input, classes, weight, reduction=reduction)
