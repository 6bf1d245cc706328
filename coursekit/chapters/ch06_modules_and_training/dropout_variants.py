"""Known mistakes, and other right answers, for 06.dropout."""

from coursekit.model import Mistake, Variant, edits_of

_BY_A_MASK = """
import numpy as np
from minitorch import Tensor, nn, rand

class Dropout(nn.Module):
    def __init__(self, p, shared_axes=()):
        super().__init__()
        if p < 0 or p > 1:
            raise ValueError("p must be between 0 and 1")
        self.p, self.shared_axes = p, shared_axes

    def forward(self, x):
        if not self.training:
            return x
        if self.p == 1:
            return x * 0
        shape = list(x.shape)
        for axis in self.shared_axes:
            shape[axis] = 1
        mask = (rand(shape) > self.p).float()
        return x * (mask / (1 - self.p))
"""
_BY_FILLING = """
import minitorch

class Dropout(minitorch.nn.Module):
    def __init__(self, p, shared_axes=()):
        if not 0 <= p <= 1:
            raise ValueError(p)
        super().__init__()
        self.dropout, self.axes = p, shared_axes
        self.scale = 1 / (1 - p) if p < 1 else 0

    def forward(self, x):
        if self.training:
            first = tuple(slice(1 if axis in self.axes else None) for axis in range(x.ndim))
            dropped = minitorch.rand_like(x)[first] < self.dropout
            return (x * self.scale).masked_fill(dropped, 0)
        return x.clone()
"""

ALTERNATIVES = [
    Variant("scales a float32 mask", source=_BY_A_MASK),
    Variant("fills in zeros, from a slice of a full draw", source=_BY_FILLING),
]
MISTAKES = edits_of(
    _BY_A_MASK,
    Mistake(
        "drops in evaluation mode too",
        {"not self.training": "False"},
        hint="Elements are still dropped after eval(). Which attribute do train() and eval() set, "
        "and does forward read it on every call?",
    ),
    Mistake(
        "does not scale the survivors",
        {"(mask / (1 - self.p))": "mask"},
        hint="The survivors are not scaled, so on average the next layer gets less in training "
        "than in evaluation. What must a survivor be worth, to make up for the calls in which it "
        "is 0?",
    ),
    Mistake(
        "divides by p",
        {"(1 - self.p)": "(self.p or 1)"},
        hint="The survivors are divided by p, which is right only at 0.5. With p = 0.2, in what "
        "share of the calls does an element survive?",
    ),
    Mistake(
        "keeps with probability p",
        {"> self.p": "< self.p"},
        hint="p is the chance of being dropped. You have made it the chance of surviving.",
    ),
    Mistake(
        "divides by zero at p = 1",
        {"self.p == 1": "False"},
        hint="At p = 1 the output is NaN, and has to be all zeros. There are no survivors to "
        "scale. Is something divided by 1 − p all the same?",
    ),
    Mistake(
        "draws from NumPy",
        {"rand(shape)": "Tensor(np.random.random(shape))"},
        hint="minitorch.manual_seed does not repeat your masks, so a run with this layer could not "
        "be repeated. It seeds minitorch's own random numbers, and not NumPy's or Python's.",
    ),
    Mistake(
        "draws for every element of a shared axis",
        {"shape[axis] = 1": "pass"},
        hint="The elements along a shared axis still get separate draws, and one draw has to serve "
        "them all. What shape of mask would broadcasting stretch in that way?",
    ),
    Mistake(
        "scales before it masks",
        {"x * (mask / (1 - self.p))": "x / (1 - self.p) * mask"},
        hint="A huge element that is dropped comes out as NaN, and has to be 0. That happens when "
        "it overflows to infinity before it is masked, since infinity times 0 is NaN. Which step "
        "should come first?",
    ),
)
