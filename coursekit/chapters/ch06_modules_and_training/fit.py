"""The challenge 06.fit: a whole training loop, judged by what the model that it trains sees."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator

from coursekit.checks.static_checks import engine_names
from coursekit.datasets import digits
from coursekit.model import Case, GetAnswer, Observation, Probe
from coursekit.standalone import Challenge
from minitorch import Tensor, is_grad_enabled, nn, no_grad, zeros
from minitorch.devices import Array

from .fit_variants import ALTERNATIVES, MISTAKES

_STARTER = '''
from minitorch import Tensor, nn, no_grad, optim, randperm


def fit(
    model: nn.Module, train_x: Tensor, train_y: Tensor, val_x: Tensor, val_y: Tensor, epochs: int
) -> list[float]:
    """Train the model, leave it at its best epoch, and return each epoch's validation accuracy."""
    raise NotImplementedError  # about 20 lines
'''
_TRAINING, _VALIDATION = 71, 263  # primes, so that a last batch is never full
_USUAL = [26, 130, 210, 170, 190]  # the best is not the last rise
_TARGET = 0.93


class _Scripted(nn.Module):
    """A model that notes how it is used. After n epochs, `right[n]` validation samples are right.

    After the epoch `overconfident`, its scores are so large that its validation loss is the worst.
    """

    def __init__(self, images: Array, labels: Array, right: list[int], overconfident: int) -> None:
        super().__init__()
        self.layer, self.labels = nn.Linear(64, 10), labels
        self.right, self.overconfident = right, overconfident
        self.margin = 1  # of its guess over the other scores, on a validation sample
        self.register_buffer("samples_seen", zeros(()))
        self.numbers = {image.tobytes(): number for number, image in enumerate(images)}
        self.visits: Counter[int] = Counter()
        self.modes: dict[str, set[str]] = {"training": set(), "validation": set()}
        self.weights_after: dict[int, Array] = {}  # by epoch
        self.weights_at_backward = self.layer.weight.array.copy()
        self.is_label_raised: list[bool] = []  # by each sample's gradient, in the order of training
        self.validation_is_recorded = self.has_stale_gradients = False
        self.version_at_backward = self.lost_gradients = 0
        self.has_accumulated = False
        self.layer.weight.register_post_accumulate_grad_hook(self._after_accumulating)

    def forward(self, x: Tensor) -> Tensor:
        scores: Tensor = self.layer(x)
        numbers = np.array([self.numbers.get(row.tobytes(), -1) for row in x.array.reshape(-1, 64)])
        if numbers.max() >= _TRAINING:
            return scores * 0 + self._validate(numbers).reshape(scores.shape)
        if is_grad_enabled():
            self.modes["training"].add(_mode(self))
            self.visits.update(numbers.tolist())
            self.samples_seen.add_(len(numbers))
            scores.register_hook(partial(self._before_accumulating, numbers))
        return scores

    def weights(self) -> Array:
        """A copy of all its parameters, in one array."""
        return np.concatenate([each.array.ravel() for each in self.parameters()])

    def _validate(self, numbers: Array) -> Tensor:
        epoch = min(self.visits.total() // _TRAINING, len(self.right) - 1)
        self.modes["validation"].add(_mode(self))
        self.validation_is_recorded |= is_grad_enabled()
        self.weights_after.setdefault(epoch, self.weights())
        is_wrong = numbers - _TRAINING >= self.right[epoch]
        scores = np.eye(10, dtype=np.float32)[(self.labels[numbers] + is_wrong) % 10]
        return Tensor(scores * (50 if epoch == self.overconfident else self.margin))

    def _before_accumulating(self, numbers: Array, gradient: Tensor) -> None:
        """Adding up several batches' gradients is fine. Keeping them beyond a step is not."""
        weight = self.layer.weight
        has_stepped = not np.array_equal(weight.array, self.weights_at_backward)
        has_gradient = weight.grad is not None and bool(weight.grad.array.any())
        self.has_stale_gradients |= has_stepped and has_gradient
        is_written = has_stepped or weight._version != self.version_at_backward
        self.lost_gradients += self.has_accumulated and not (is_written or has_gradient)
        self.version_at_backward = weight._version
        self.weights_at_backward = weight.array.copy()
        raised = gradient.array.reshape(-1, 10).argmin(axis=1)
        self.is_label_raised += (raised == self.labels[numbers]).tolist()

    def _after_accumulating(self, weight: Tensor) -> None:
        self.has_accumulated = True


class _Classifier(nn.Module):
    """The network for the digits. It remembers its first training batch."""

    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            nn.Linear(64, 64), nn.ReLU(), nn.Dropout(0.1), nn.Linear(64, 10)
        )
        self.first_batch: Array | None = None

    def forward(self, x: Tensor) -> Any:
        if self.first_batch is None and is_grad_enabled():
            self.first_batch = x.array.copy()
        return self.layers(x)


def _mode(model: nn.Module) -> str:
    if any(each.training != model.training for each in model.modules()):
        return "a mixture, as its layers have not all been switched"
    return "training" if model.training else "evaluation"


def _cases(rng: Generator, answer: GetAnswer) -> Iterator[Case]:
    images = rng.random((_TRAINING + _VALIDATION, 64), dtype=np.float32)
    labels = rng.integers(0, 10, len(images))

    def probe(
        look: Callable[[_Scripted, Any], Probe],
        right: list[int],
        sure: int = -1,
        *,
        validation: int = _VALIDATION,
        is_training: bool = False,
    ) -> Probe:
        model = _Scripted(images, labels, right, sure).train(is_training)
        x, y = Tensor(images.copy()), Tensor(labels.copy())
        held_out = slice(_TRAINING, _TRAINING + validation)
        split = x[:_TRAINING], y[:_TRAINING], x[held_out], y[held_out]
        history = answer()(model, *split, len(right) - 1)
        is_same = np.array_equal(x.array, images) and np.array_equal(y.array, labels)
        advice = "The data belongs to the caller. Shuffle indices, and not the tensors in place."
        yield Observation("the data is left unchanged", is_same, advice, is_telling=True)
        yield from look(model, history)

    def one_left_over() -> Probe:
        model, x, y = _Scripted(images, labels, _USUAL, -1), Tensor(images), Tensor(labels)
        answer()(model, *(each.clone() for each in (x[:65], y[:65], x[-9:], y[-9:])), 1)
        yield Observation("the samples that it trains on", len(model.visits))

    def equal_scores() -> Probe:
        model, x, y = _Scripted(images, labels, _USUAL, -1), Tensor(images), Tensor(labels)
        model.margin = 0
        split = x[:_TRAINING], y[:_TRAINING], x[_TRAINING:], y[_TRAINING:]
        history = answer()(model, *(each.clone() for each in split), 1)
        yield Observation("the accuracies that it returns", str(history), is_context=True)
        yield Observation("the accuracy is about one in ten", 0 < history[0] < 0.3)

    def ending(description: str, right: list[int], hint: str, sure: int = -1) -> Case:
        return Case(description, partial(probe, _ending, right, sure), hint=hint)

    run = f"4 epochs, on {_TRAINING} training and {_VALIDATION} validation samples"
    yield Case(f"{run}: training", partial(probe, _training, _USUAL))
    yield Case("2 epochs: validation", partial(probe, _validation, [26, 130, 210]))
    hint = (
        "Each accuracy is measured afresh, after its own epoch's training: the validation samples "
        "whose highest score is at their label, over the number of validation samples, unrounded. "
        "Check that moment, the denominator, the axis of argmax, and that no count is carried "
        "over."
    )
    few = partial(probe, _accuracies, [1, 5, 3], validation=7)
    yield Case("2 epochs, with 7 validation samples", few, hint=hint)
    hint = (
        "With 7 validation samples the accuracies are right, and here there are many. Each sample "
        "has to count equally. Do you average the accuracies of batches, of which the last is "
        "smaller? Or leave out that batch, or measure only a part?"
    )
    many = partial(probe, _accuracies, [26, 210])
    yield Case(f"1 epoch, with {_VALIDATION} validation samples", many, hint=hint)
    hint = (
        "Here a sample's ten scores are all equal, and it still has exactly one guess. Do you "
        "compare that guess with the label? Comparing the label's score with the others makes "
        "every tie right, or every tie wrong."
    )
    yield Case("1 epoch, with tied scores", equal_scores, hint=hint)
    yield Case(f"{run}: the end", partial(probe, _ending, _USUAL))
    hint = (
        "Here the model arrives in training mode, and in evaluation mode it passes. It has to "
        "leave in evaluation mode either way. Do you restore the mode that it came in?"
    )
    arriving = partial(probe, _ending, [26, 130], is_training=True)
    yield Case("1 epoch, on a model in training mode", arriving, hint=hint)
    hint = (
        "With the usual batch sizes, the last batch here has a single sample. It is trained on "
        "like any other. Is a small batch skipped, or does it lose its axis?"
    )
    yield Case("1 epoch, on 65 training samples", one_left_over, hint=hint)
    hint = (
        "Here the last epoch is the best, so the model has to end as that epoch left it. Is it "
        "compared with the others, as each earlier one is? Is a copy made only once a worse epoch "
        "follows?"
    )
    yield ending("2 epochs, of which the last is best", [26, 100, 200], hint)
    hint = (
        "Here the first epoch is the best, and each later one is worse. All the epochs still have "
        "to run, and the first has to be a candidate like any other."
    )
    yield ending("12 epochs, of which the first is best", [26, *range(200, 80, -10)], hint)
    hint = "Here the best epoch wins by one sample. Is an accuracy rounded, or a margin required?"
    yield ending("3 epochs, with nearly equal accuracies", [26, 199, 200, 199], hint)
    hint = "Here the most accurate epoch has the worst validation loss. Best means most accurate."
    yield ending("2 epochs, of which the first is overconfident", [26, 200, 150], hint, sure=1)
    hint = (
        "Here the only epoch gets nothing right, and the untrained model does better. That epoch "
        "is still the best one. What does your record start from?"
    )
    yield ending("1 epoch, with an accuracy of 0", [26, 0], hint)
    hint = "Here the first epoch gets everything right. All the epochs still have to run."
    yield ending("2 epochs, of which the first is perfect", [26, _VALIDATION, 200], hint)
    expected = list(_outcome(accuracy=1, is_sorted=False))
    yield Case("10 epochs on the digits, sorted by label", partial(_digits, answer), expected)


def _training(model: _Scripted, history: Any) -> Probe:
    advice = (
        "The model has to see the samples as they are given. Are they scaled, or is noise added?"
    )
    yield Observation("it trains on altered samples", model.visits[-1] > 0, advice)
    visits = [model.visits[number] for number in range(_TRAINING)]
    yield Observation(
        "the fewest and the most recorded passes of a training sample",
        [min(visits), max(visits)],
        "Each sample goes through the model once in each epoch. Does every epoch run, and every "
        "batch, even a short last one? Do batches overlap, draw with replacement, or mix in "
        "validation samples? Any other look at the training samples belongs under no_grad.",
    )
    advice = (
        "The model may arrive in either mode, and validation switches it. train() and eval() reach "
        "every layer, and assigning to `training` does not."
    )
    modes = " and ".join(sorted(model.modes["training"]))
    yield Observation("the model's mode on training batches", modes, advice)
    advice = "Backward adds to .grad, so the gradients have to be cleared for every step."
    yield Observation("gradients are left from an earlier step", model.has_stale_gradients, advice)
    advice = (
        "Each batch needs a backward pass, on a loss that compares each sample's scores with its "
        "own label. Are the samples and the labels picked with the same indices?"
    )
    is_paired = sum(model.is_label_raised[:_TRAINING]) > _TRAINING / 2
    yield Observation("the gradients favour each sample's own label", is_paired, advice)
    advice = (
        "The first epoch pairs each sample with its own label, and the second does not. Is one "
        "tensor shuffled again from its shuffled order, and the other from the original?"
    )
    is_paired = sum(model.is_label_raised[_TRAINING : 2 * _TRAINING]) > _TRAINING / 3
    yield Observation("they do so in the second epoch", is_paired, advice, is_suspect=True)
    advice = "The weights never change. Are the gradients still there when the optimizer steps?"
    versions = {each.tobytes() for each in model.weights_after.values()}
    is_still = len(versions) == 1 < len(model.weights_after)
    yield Observation("the weights are the same after every epoch", is_still, advice)
    advice = (
        "Some batches teach the model nothing: their gradients are cleared before any step has "
        "used them. Is the step inside the loop over batches? If you add up several batches, does "
        "the last, incomplete group get a step?"
    )
    yield Observation("gradients are cleared with no step", model.lost_gradients > 2, advice)


def _validation(model: _Scripted, history: Any) -> Probe:
    modes = " and ".join(sorted(model.modes["validation"])) or "it never saw them"
    advice = "Validation has to measure the model as it will be used."
    yield Observation("the model's mode on validation samples", modes, advice)
    advice = "No gradient may come from these samples, so they need no graph."
    yield Observation("validation is recorded", model.validation_is_recorded, advice)
    advice = "Return a list with one plain float for each epoch. A tensor's .item() gives one."
    yield Observation("it returns a list", isinstance(history, list), advice)
    yield Observation("the length of the list", str(len(history)), advice)
    is_plain = all(isinstance(each, int | float | np.number) for each in history)
    yield Observation("its entries are plain numbers", is_plain, advice)


def _accuracies(model: _Scripted, history: Any) -> Probe:
    yield Observation("the accuracies that it returns", history, tolerance=1e-6)


def _ending(model: _Scripted, history: Any) -> Probe:
    advice = "Run every epoch, and return one accuracy for each."
    yield Observation("the validation accuracies", history, advice, tolerance=1e-6)
    final = model.weights()
    epochs = [str(n) for n, weights in model.weights_after.items() if (weights == final).all()]
    advice = (
        "The caller's own model has to end with all the weights of its best epoch. Is each "
        "accuracy compared with the best so far, and is a copy made just then?"
    )
    yield Observation("the epoch whose weights it ends with", ", ".join(epochs) or "none", advice)
    advice = (
        "The buffers belong to the best epoch too. state_dict() has them, and parameters() not."
    )
    is_whole = str(int(model.samples_seen.item()) // _TRAINING) in epochs
    yield Observation("its buffers are from the same epoch", is_whole, advice)
    yield Observation("the model's mode", _mode(model), "Leave it in evaluation mode.")
    advice = "Recording has been left switched off. A `with` block would have restored it."
    yield Observation("recording is still on", is_grad_enabled(), advice, is_telling=True)


def _digits(answer: GetAnswer) -> Probe:
    x, y, test_x, test_y = digits()
    order = Tensor(300 + np.argsort(y.array[300:], kind="stable"))
    model = _Classifier()
    answer()(model, x[order], y[order], x[:300], y[:300], 10)
    with no_grad():
        accuracy = (model.eval()(test_x).argmax(dim=1) == test_y).float().mean().item()
    first = model.first_batch
    is_sorted = first is not None and np.array_equal(first, x[order].array[: len(first)])
    yield from _outcome(accuracy, is_sorted)


def _outcome(accuracy: float, is_sorted: bool) -> Probe:
    yield Observation("held-out digits that are right", f"{accuracy:.1%}", is_context=True)
    advice = "Look at the accuracies that you return. Are they still rising, or jumping about?"
    yield Observation(f"that is at least {_TARGET:.0%}", accuracy >= _TARGET, advice)
    yield Observation(
        "it falls short, on unshuffled samples", is_sorted and accuracy < _TARGET, advice
    )


FIT = Challenge(
    "06.fit",
    f"{__name__}_answer:fit",
    _cases,
    MISTAKES,
    ALTERNATIVES,
    seconds=20,
    starter=_STARTER,
    given=["coursekit.student.progress", "coursekit.progress"],
    forbidden=engine_names("DataLoader", "*Sampler"),
    has_mutants=False,
)
