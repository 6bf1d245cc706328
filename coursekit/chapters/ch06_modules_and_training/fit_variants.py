"""Known mistakes, and other right answers, for 06.fit."""

from coursekit.model import Mistake, Variant, edits_of

_WITH_MOMENTUM = """
from minitorch import arange, nn, no_grad, optim, randperm

def fit(model, train_x, train_y, val_x, val_y, epochs):
    optimizer = optim.SGD(model.parameters(), lr=0.2, momentum=0.9)
    history, record = [], -1
    for _ in range(epochs):
        model.train()
        order = randperm(len(train_x))
        for start in range(0, len(order), 64):
            batch = order[start : start + 64]
            loss = nn.functional.cross_entropy(model(train_x[batch]), train_y[batch])
            loss.backward()
            optimizer.step()
            model.zero_grad()
        model.eval()
        with no_grad():
            guesses = model(val_x).argmax(1)
        history.append((guesses == val_y).sum().item() / len(val_y))
        if history[-1] > record:
            record = history[-1]
            best = {name: each.clone() for name, each in model.state_dict().items()}
    model.load_state_dict(best)
    return history
"""
_WITH_COPIES = """
import copy
import random

import minitorch
from minitorch import nn, optim

def measure(model, x, y):
    model.train(False)
    with minitorch.no_grad():
        guesses = minitorch.cat([model(part).argmax(-1) for part in x.split(16)])
    return (guesses == y).float().mean().item()

def fit(model, train_x, train_y, val_x, val_y, epochs):
    optimizer = optim.AdamW(model.parameters(), lr=0.02)
    order, shuffler, copies, history = list(range(len(train_x))), random.Random(0), [], []
    measure(model, val_x, val_y)
    for _ in range(epochs):
        model.train(True)
        shuffler.shuffle(order)
        for start in range(0, len(order), 64):
            optimizer.zero_grad(set_to_none=False)
            batch = order[start : start + 64]
            for half in filter(None, (batch[:32], batch[32:])):
                nn.CrossEntropyLoss()(model(train_x[half]), train_y[half]).backward()
            optimizer.step()
        measure(model, train_x, train_y)
        history.append(measure(model, val_x, val_y))
        copies.append(copy.deepcopy(model))
    model.load_state_dict(copies[history.index(max(history))].state_dict())
    measure(model, val_x, val_y)
    return history
"""

ALTERNATIVES = [
    Variant("uses momentum, and clears after the step", source=_WITH_MOMENTUM),
    Variant("accumulates two batches, and copies the whole model", source=_WITH_COPIES),
]
MISTAKES = edits_of(
    _WITH_MOMENTUM,
    Mistake(
        "switches to training mode only once",
        {
            "    for _ in range(epochs):\n        model.train()": "    model.train()\n"
            "    for _ in range(epochs):"
        },
        hint="Some training batches run in evaluation mode. Which mode does validation leave the "
        "model in, for the next epoch?",
    ),
    Mistake(
        "validates in training mode",
        {"model.eval()": "pass", "load_state_dict(best)": "load_state_dict(best); model.eval()"},
        hint="Validation runs in training mode. no_grad stops the recording, but dropout goes on "
        "dropping: the mode has a switch of its own.",
    ),
    Mistake(
        "keeps views of the best weights",
        {"each.clone()": "each"},
        hint="The model ends with its last weights, and not its best. Did you keep copies, and not "
        "views that later steps wrote into? Only when the record was beaten? And did you load them "
        "into the caller's own model?",
    ),
    Mistake(
        "does not shuffle",
        {"= randperm(": "= arange("},
        hint="The samples are not shuffled. They come sorted, so each epoch ends on nothing but "
        "nines. What does the model learn from those last steps?",
    ),
    Mistake(
        "takes steps that are too short",
        {"lr=0.2": "lr=0.005"},
        hint="The model misses the target. Does every batch mix the classes, and lead to a step? "
        "If so, look at the accuracies that you return. If they are still rising, the steps are "
        "too short or too few. If they jump about, the steps are too long.",
    ),
    Mistake(
        "skips a batch of one sample",
        {"range(0, len(order), 64)": "range(0, len(order) - 1, 64)"},
        hint="A last batch of a single sample is left out. Every sample is trained on in every "
        "epoch, however few share its batch.",
    ),
    Mistake(
        "counts every tied score as a guess",
        {
            "guesses = model(val_x).argmax(1)": "scores = model(val_x)",
            "guesses == val_y": "scores[arange(len(val_y)), val_y] == scores.amax(1)",
        },
        hint="With all its scores equal, a sample still has exactly one guess, which is right "
        "about one time in ten. Do you compare that guess with the label? Comparing the label's "
        "score with the others makes every tie right, or every tie wrong.",
    ),
)
