"""Where the negative log-likelihood is really computed. There are N samples and C classes."""

from types import ModuleType

from minitorch.devices import Array


def nll_forward(
    xp: ModuleType, log_probs: Array, target: Array, weight: Array, ignore_index: int
) -> Array:
    """For each sample n with target t: −weight[t] · log_probs[n, t], or 0 if t is ignored."""
    kept = target != ignore_index
    classes = xp.where(kept, target, 0)  # an ignored target need not be a class at all
    picked = log_probs[xp.arange(len(target)), classes]
    losses: Array = weight[classes] * xp.where(kept, -picked, 0)
    return losses


def nll_backward(
    xp: ModuleType, grad_losses: Array, target: Array, weight: Array, ignore_index: int
) -> Array:
    """The gradient for log_probs, of shape (N, C), given one for each of the N losses."""
    kept = target != ignore_index
    classes = xp.where(kept, target, 0)
    grad: Array = xp.zeros((len(target), len(weight)), grad_losses.dtype)
    grad[xp.arange(len(target)), classes] = weight[classes] * xp.where(kept, -grad_losses, 0)
    return grad
