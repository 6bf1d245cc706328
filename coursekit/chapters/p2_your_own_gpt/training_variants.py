"""Known mistakes and other right answers for `p2.training`."""

from coursekit.model import Mistake, Variant, edits_of

from .training_hints import TRAINING_MODE

_WITH_SLICES = """
import minitorch
from minitorch.nn import functional as F


def train(model, optimizer, tokens, *, steps, batch, context, warmup, max_norm):
    model.train()
    peaks, losses = [group["lr"] for group in optimizer.param_groups], []
    for step in range(steps):
        starts = minitorch.randint(len(tokens) - context, (batch,)).tolist()
        x = minitorch.stack([tokens[at : at + context] for at in starts])
        y = minitorch.stack([tokens[at + 1 : at + context + 1] for at in starts])
        optimizer.zero_grad()
        loss = F.cross_entropy(model(x).flatten(0, 1), y.flatten())
        loss.backward()
        live = [p for p in model.parameters() if p.grad is not None]
        norm = sum((p.grad**2).sum().item() for p in live) ** 0.5
        for p in live:
            p.grad = p.grad * min(1, max_norm / (norm + 1e-6))
        share = (step + 1) / warmup if step < warmup else (steps - step) / (steps - warmup + 1)
        for group, peak in zip(optimizer.param_groups, peaks):
            group["lr"] = peak * share
        optimizer.step()
        losses.append(loss.item())
    return losses
"""
_WITH_A_SCHEDULER = """
import minitorch
from minitorch.nn import functional as F
from minitorch.optim.lr_scheduler import LambdaLR


def train(model, optimizer, tokens, *, steps, batch, context, warmup, max_norm):
    model.train()
    for group in optimizer.param_groups:
        group.pop("initial_lr", None)
    rates = LambdaLR(optimizer, lambda n: min((n + 1) / warmup, (steps - n) / (steps + 1 - warmup)))
    losses = []
    for _ in range(steps):
        at = minitorch.randint(len(tokens) - context, (batch, 1)) + minitorch.arange(context)
        loss = F.cross_entropy(model(tokens[at]).flatten(0, 1), tokens[at + 1].flatten())
        optimizer.zero_grad()
        loss.backward()
        grads = [p.grad for p in model.parameters() if p.grad is not None]
        norm = minitorch.stack([grad.norm() for grad in grads]).norm()
        for grad in grads:
            grad.mul_((max_norm / (norm + 1e-6)).clamp(max=1.0))
        optimizer.step()
        rates.step()
        losses.append(loss.item())
    return losses
"""
_WITH_NUMPY = """
import numpy as np

import minitorch


def train(model, optimizer, tokens, *, steps, batch, context, warmup, max_norm):
    rng, losses = np.random.default_rng(1), []
    windows = np.lib.stride_tricks.sliding_window_view(tokens.numpy(), context + 1)
    shares = [*np.linspace(0, 1, warmup + 1)[1:], *np.linspace(1, 0, steps - warmup + 2)[1:-1]]
    rates = np.outer(shares, [group["lr"] for group in optimizer.param_groups])
    model.train()
    for row in rates.tolist():
        for group, rate in zip(optimizer.param_groups, row):
            group["lr"] = rate
        drawn = minitorch.tensor(rng.choice(windows, batch))
        loss = -model(drawn[:, :-1]).log_softmax(-1).gather(-1, drawn[:, 1:, None]).mean()
        loss.backward()
        grads = [p.grad for p in model.parameters() if p.grad is not None]
        excess = minitorch.cat([each.flatten() for each in grads]).norm().item() / max_norm
        for each in grads:
            each /= max(excess, 1)
        optimizer.step()
        model.zero_grad()
        losses.append(loss.item())
    return losses
"""

ALTERNATIVES = [
    Variant("stacks slices of the text", source=_WITH_SLICES),
    Variant("plans its rates, draws with NumPy, and clears after the step", source=_WITH_NUMPY),
    Variant("leaves the rates to LambdaLR, and clips in place", source=_WITH_A_SCHEDULER),
]
MISTAKES = edits_of(
    _WITH_SLICES,
    Mistake(
        "trains each position to name its own token",
        {"tokens[at + 1 : at + context + 1]": "tokens[at : at + context]"},
        hint="Your loss is not the mean cross-entropy of predicting the next token. Write out one "
        "row and its targets, one above the other: is each target right, even the last? Does the "
        "loss take plain logits, lined up with those targets, and average over all of them?",
    ),
    Mistake(
        "leaves the inner modules in eval mode",
        {"model.train()": "model.training = True"},
        hint=TRAINING_MODE,
    ),
    Mistake(
        "never clears the gradients",
        {"optimizer.zero_grad()": "pass"},
        hint="The losses are right, but the optimizer does not find the gradient of this step's "
        "loss alone. What does backward do with a `.grad` that is already there? Is every one "
        "cleared in each step, and does backward start from the loss that you return?",
    ),
    Mistake(
        "never draws the last row",
        {"len(tokens) - context,": "len(tokens) - context - 1,"},
        hint="The text's last token is never a target. Can randint return its upper limit?",
    ),
    Mistake(
        "starts the warm-up at 0",
        {"(step + 1) / warmup": "step / warmup"},
        hint="Your first step has a rate of 0, and so is wasted. The warm-up is one step late.",
    ),
    Mistake(
        "ends the decay at 0",
        {"(steps - step) / (steps - warmup + 1)": "(steps - step - 1) / (steps - warmup)"},
        hint="Your last step has a rate of 0, and so is wasted. The line reaches 0 one step later.",
    ),
    Mistake(
        "schedules only the first group",
        {"zip(optimizer.param_groups, peaks)": "zip(optimizer.param_groups[:1], peaks)"},
        hint="Group 0 is right. Every group has a rate, and a peak, of its own.",
    ),
    Mistake(
        "clips only the first group",
        {"in model.parameters() if": 'in optimizer.param_groups[0]["params"] if'},
        hint="With one parameter group it is right. The norm is that of all groups together.",
    ),
    Mistake(
        "scales the rate that it set before",
        {"peak * share": 'group["lr"] * share'},
        hint="Each step scales the previous step's learning rate, so the factors multiply. Once "
        "you have set a group's rate, where is its peak?",
    ),
    Mistake(
        "clips each parameter alone",
        {"(norm + 1e-6)": "(p.grad.norm().item() + 1e-6)"},
        hint="Clipping has changed the gradient's direction. To keep it, how many different "
        "factors can there be?",
    ),
    Mistake(
        "lengthens short gradients",
        {"min(1, max_norm / (norm + 1e-6))": "(max_norm / (norm + 1e-6))"},
        hint="Gradients with a norm below max_norm have to arrive unchanged, and yours do not. Are "
        "they scaled up to it, although it is only a limit? Or does backward start from a multiple "
        "of the mean loss, such as the sum?",
    ),
    Mistake(
        "keeps the losses as tensors",
        {"losses.append(loss.item())": "losses.append(loss)"},
        hint="The result has to be a list with one Python float for each step. A NumPy array or a "
        "float32 is no such float, and a tensor also keeps its graph's nodes alive. What do you "
        "keep of each loss, and in what?",
    ),
)
