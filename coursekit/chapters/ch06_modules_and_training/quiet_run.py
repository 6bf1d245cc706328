"""The bug hunt 06.quiet_run: a training run with three faults, none of which raises.

Each fault has a case of its own, so an answer that reaches the target around one still fails.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np
from numpy.random import Generator

from coursekit.model import Case, GetAnswer, Mistake, Observation, Probe, Variant, edits_of
from coursekit.standalone import Hunt

from .evidence import Log, leaves_behind, wave, weights_behind

_STARTER = '''
from collections.abc import Callable

from minitorch import Tensor, nn, optim


class CurveFitter(nn.Module):
    """A network of seven layers from one number to one number, with its loss and its loop."""

    def __init__(self) -> None:
        super().__init__()
        self.first = nn.Linear(1, 32)
        self.middle = [nn.Linear(32, 32) for _ in range(5)]
        self.last = nn.Linear(32, 1)
        for layer in self.middle:
            nn.init.fan_uniform_(layer.weight, fan=layer.weight.numel(), gain=2**0.5)

    def forward(self, x: Tensor) -> Tensor:
        for layer in [self.first, *self.middle]:
            x = layer(x).relu()
        return self.last(x)

    def loss(self, x: Tensor, y: Tensor) -> Tensor:
        """The mean squared error, for x of shape (N, 1) and y of shape (N,)."""
        errors = self(x) - y
        return (errors**2).mean()

    def fit(self, x: Tensor, y: Tensor, steps: int, watch: Callable[[Tensor], None]) -> None:
        """Train on all the points at once. `watch` is shown each loss, after its backward."""
        optimizer = optim.SGD(self.parameters(), lr=0.003, momentum=0.9)
        for _ in range(steps):
            optimizer.zero_grad()
            loss = self.loss(x, y)
            loss.backward()
            watch(loss)
            optimizer.step()
'''
_STEPS, _TARGET = 400, 0.05
_FADING = (
    "The middle layers do not start at Kaiming's scale, so each changes the size of the signal, "
    "and of the gradient on its way back. What decides that scale, and what should it be for relu?"
)
_STILL = (
    "Some parameters are never trained or saved. Look at how far each layer has moved. Does the "
    "optimizer know of every layer? Print the names in the model's state_dict()."
)
_FLAT = (
    "With y of shape (N,), as its docstring says, `loss` is least for a flat line. A repair in "
    "`fit` does not change that. Work out the loss for two points by hand, and print the shape of "
    "each value on the way."
)


def _cases(rng: Generator, answer: GetAnswer) -> Iterator[Case]:
    phase = round(float(rng.uniform(0, 1)), 2)
    yield Case("a new model", partial(_start, answer))
    yield Case("3 steps, on 64 points", partial(_steps, answer, phase))
    yield Case("the loss of a new model, on 64 points", partial(_loss, answer, phase, 64))
    hint = (
        "With 64 points the loss is right, and it has to be for any number. Is that 64 written "
        "into a reshape, or into the denominator?"
    )
    yield Case("the loss of a new model, on 5 points", partial(_loss, answer, phase, 5), hint=hint)
    hint = (
        "This batch has one point, so the loss is that point's squared error. Does a squeeze "
        "remove the batch axis along with the other? Does a branch, or the denominator, need more "
        "than one point?"
    )
    yield Case("the loss of a new model, on 1 point", partial(_loss, answer, phase, 1), hint=hint)
    description = f"{_STEPS} steps, on 64 points of sin(4x + {phase})"
    yield Case(description, partial(_run, answer, phase), list(_outcome(0)))


def _start(answer: GetAnswer) -> Probe:
    weights = weights_behind(answer()()(wave(4)[0]))
    shapes = ", ".join(str(each.shape) for each in weights)
    advice = "Forward has to run seven separate layers, as it did. Is one skipped, or used twice?"
    yield Observation("the shapes of its weights", shapes, advice)
    middle = [each.array for each in weights[1:-1]]
    factors = [each.shape[1] * float((each**2).mean()) / 2 for each in middle]
    listed = ", ".join(f"{each:.2g}" for each in factors)
    yield Observation("their factors on the signal's mean square", listed, is_context=True)
    is_kept = all(1 / 1.5 < each < 1.5 for each in factors)
    yield Observation("the middle layers keep the signal's mean square", is_kept, _FADING)
    advice = "Kaiming initialization draws from a range that reaches as far below 0 as above it."
    is_centred = all(abs(each.mean()) <= 0.25 * each.std() for each in middle)
    yield Observation("their weights are centred on 0", is_centred, advice)


def _steps(answer: GetAnswer, phase: float) -> Probe:
    model, log, (x, y) = answer()(), Log(), wave(64, phase)
    leaves = leaves_behind(model(x))
    starts = [each.array.copy() for each in leaves]
    model.fit(x, y, 3, log.note)
    advice = "Take as many steps as you are asked to, and call watch once in each."
    yield Observation("the losses shown to watch", len(log.losses), advice)
    advice = "watch has to see each loss after its backward, and before the gradients are cleared."
    yield Observation("watch sees gradients", all(map(any, log.gradient_norms)), advice)
    has_moved = all((a.array != b).any() for a, b in zip(leaves, starts, strict=True))
    yield Observation("training moves every weight and bias", has_moved, _STILL)
    saved = [each.array for each in model.state_dict().values()]
    is_whole = all(any(np.array_equal(w.array, each) for each in saved) for w in leaves)
    yield Observation("every weight and bias is in its state_dict", is_whole, _STILL)


def _loss(answer: GetAnswer, phase: float, count: int) -> Probe:
    model, (x, y) = answer()(), wave(count, phase)
    for weight in weights_behind(model(x)):  # so that predictions differ, however it has started
        weight.array[...] = 1 / weight.shape[1]
    predictions = model(x).array.ravel()
    error = float(((predictions - y.array) ** 2).mean())
    of_all_pairs = float(((predictions[:, None] - y.array) ** 2).mean())
    loss = model.loss(x, y).item()
    is_right = abs(loss - error) < 1e-4 * error
    is_flat = not is_right and abs(loss - of_all_pairs) < 1e-4 * error
    yield Observation("the loss", f"got {loss:.4g}, expected {error:.4g}", is_context=True)
    yield Observation("a flat line is the best fit under this loss", is_flat, _FLAT)
    advice = "The loss is the mean of N squares: one for each prediction, less its own target."
    yield Observation("it is the mean squared error of the predictions", is_right, advice)


def _run(answer: GetAnswer, phase: float) -> Probe:
    model, (x, y) = answer()(), wave(101, phase)
    model.fit(*wave(64, phase), _STEPS, lambda loss: None)
    yield from _outcome(float(((model(x).array.ravel() - y.array) ** 2).mean()))


def _outcome(error: float) -> Probe:
    yield Observation("the mean squared error, on new points", f"{error:.3g}", is_context=True)
    advice = (
        "The start, the registered layers and the loss are right, yet the run does not fit. The "
        "loop, its settings and the activations were sound as handed out. Did you change one?"
    )
    yield Observation(f"that is under {_TARGET}", error < _TARGET, advice)


_LIST = "[nn.Linear(32, 32) for _ in range(5)]"
_FIX_FAN = {"layer.weight.numel()": "32"}
_FIX_LIST = {_LIST: f"nn.ModuleList({_LIST})"}
_FIX_SHAPE = {"self(x) - y": "self(x) - y.reshape(-1, 1)"}
_ADAM = {"SGD(self.parameters(), lr=0.003, momentum=0.9)": "Adam(self.parameters(), lr=0.005)"}
_BY_HAND = "[*self.parameters(), *(p for each in self.middle for p in each.parameters())]"

_MISTAKES = edits_of(
    _STARTER,
    Mistake("leaves the weights too small", _FIX_LIST | _FIX_SHAPE, hint=_FADING),
    Mistake("leaves the layers in a plain list", _FIX_FAN | _FIX_SHAPE, hint=_STILL),
    Mistake("leaves the loss to broadcast", _FIX_FAN | _FIX_LIST, hint=_FLAT),
    Mistake(
        "covers up the small weights with Adam",
        _FIX_LIST | _FIX_SHAPE | _ADAM,
        hint="The middle layers start at the wrong scale, even if the run reaches its target in "
        "spite of that. Compare the layers' gradients at the first step. Which variance does "
        "Kaiming initialization give a layer of this fan-in, before a relu?",
    ),
    Mistake(
        "hands the optimizer the missing layers",
        _FIX_FAN | _FIX_SHAPE | {"self.parameters()": _BY_HAND},
        hint="Every layer trains now, but a checkpoint would still lack some of them. Which dict "
        "does `register` put a list into? The model itself has to know its children.",
    ),
)
_ALTERNATIVES = edits_of(
    _STARTER,
    Variant("uses a ModuleList, and a column of targets", _FIX_FAN | _FIX_LIST | _FIX_SHAPE),
    Variant(
        "registers by name, draws normal weights, flattens in forward, and uses Adam",
        _ADAM
        | {
            "for layer in self.middle:": "for n, layer in enumerate(self.middle):\n"
            "            setattr(self, f'middle{n}', layer)",
            "nn.init.fan_uniform_(layer.weight, fan=layer.weight.numel(), gain=2**0.5)": (
                "layer.weight.detach().normal_(0, 0.25)"
            ),
            "return self.last(x)": "return self.last(x).flatten()",
        },
    ),
)

QUIET_RUN = Hunt(
    "06.quiet_run",
    f"{__name__}_answer:CurveFitter",
    _cases,
    _MISTAKES,
    _ALTERNATIVES,
    seconds=20,
    starter=_STARTER,
)
