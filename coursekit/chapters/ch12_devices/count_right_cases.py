"""What the check of 12.count_right tries."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from typing import Any

import numpy as np
from numpy.random import Generator

import minitorch
from coursekit.checks.observations import show
from coursekit.checks.sweeps import sweep_of
from coursekit.model import Case, Observation, Probe
from minitorch import Tensor, nn
from minitorch.devices import Array
from minitorch.ops.indexing import without_bounds_check

from .count_right_mistakes import WAITS
from .tools import count_right

_ONE_NUMBER = (
    "The count is right, but more than one number crosses to the host. Add everything up on the "
    "device, and bring back only the total."
)
_CPU_ALONE = 'Here `device` is the CPU, and the GPU is used. Does your code say "cuda" or .cuda()?'


def _is_an_int(count: object) -> Observation:
    advice = "Return a plain int for any number of batches, even none: no tensor, and no float."
    is_int = isinstance(count, int | np.integer)
    return Observation("the result is an int", is_int, advice, is_telling=True)


def _width_of_count() -> Probe:
    with minitorch.cuda.simulate() as traffic:
        count_right(nn.Sequential(), [(minitorch.eye(2), minitorch.arange(2))] * 2, "cuda")
    yield Observation("the count is kept in 64 bits", traffic.bytes_to_host >= 8)


def _without_parameters() -> Probe:
    with minitorch.cuda.simulate():
        count = count_right(nn.Sequential(), [(minitorch.eye(2), minitorch.arange(2))], "cuda")
    yield Observation("the count", count)


def _what_it_leaves() -> Probe:
    model = nn.Linear(2, 2).eval()
    with minitorch.enable_grad():
        count_right(model, [(minitorch.eye(2), minitorch.arange(2))], "cpu")
        is_recording = minitorch.is_grad_enabled()
    advice = (
        "The model came in eval mode, and is left in training mode. That is the caller's choice."
    )
    yield Observation("the model is still in eval mode", not model.training, advice)
    advice = "Recording is left off, so the caller's next backward would fail. Use a `with` block."
    yield Observation("gradients are still recorded", is_recording, advice)


class _Pooled(nn.Module):
    """The scores of a sequence are the sum of those of its steps."""

    def __init__(self) -> None:
        super().__init__()
        self.scale = nn.Parameter(minitorch.ones(()))

    def forward(self, steps: Tensor) -> Tensor:
        return self.scale * steps.sum(1)


def _count_of_sequences(lengths: list[int]) -> Probe:
    batches = [(minitorch.eye(3)[:, None].repeat(1, n, 1), minitorch.arange(3)) for n in lengths]
    with minitorch.cuda.simulate():
        count = count_right(_Pooled().cuda(), batches, "cuda")
    yield Observation("the count", count)


def _few_tokens() -> Probe:
    with minitorch.cuda.simulate():
        batch = minitorch.arange(3), minitorch.tensor([0, 2, 2])
        count = count_right(_Table(np.eye(3)).cuda(), [batch], "cuda")
    yield Observation("the count", count)


class _Table(nn.Module):
    """A row of scores for each token. Unlike an Embedding, it copies nothing to the host."""

    def __init__(self, scores: Array) -> None:
        super().__init__()
        self.scores = nn.Parameter(Tensor(scores))

    def forward(self, tokens: Tensor) -> Tensor:
        return without_bounds_check(self.scores)[tokens]


def _count_of_tokens(sizes: list[int], device: str) -> Probe:
    """The inputs are integers, there are 300 classes, and most scores are −∞."""
    tokens = np.arange(sum(sizes)) % 3
    scores = np.full((3, 300), -np.inf)
    scores[[0, 1, 2], [299, 0, 43]] = -1, 0, np.inf
    labels = np.resize([299, 0, 299, 43, 0], len(tokens))
    with minitorch.cuda.simulate() as traffic:
        batches = zip(Tensor(tokens).split(sizes), Tensor(labels).split(sizes), strict=True)
        count = count_right(_Table(scores).to(device), batches, device)
    yield Observation("the count", count)
    yield _is_an_int(count)
    yield Observation(
        "it copies one number at most", traffic.bytes_to_host <= 8, _ONE_NUMBER, is_telling=True
    )


def count_right_cases(rng: Generator) -> Iterator[Case]:
    """The cases of 12.count_right, smallest first."""

    def probe(
        sizes: list[int], device: str, scores: Array, labels: Array, pack: Callable[..., Any]
    ) -> Probe:
        with minitorch.cuda.simulate() as traffic:
            classes = scores.shape[1]
            model = nn.Sequential(nn.Linear(classes, classes)).double()
            weights = {"0.weight": minitorch.eye(classes), "0.bias": minitorch.zeros(classes)}
            model.load_state_dict(weights)
            batches = zip(Tensor(scores).split(sizes), Tensor(labels).split(sizes), strict=True)
            count = count_right(model.to(device), pack(batches), device)
        yield _is_an_int(count)
        if device == "cpu":
            is_used = traffic.copies_to_host + traffic.copies_to_device > 0
            yield Observation("it uses the GPU", is_used, _CPU_ALONE, is_telling=True)
        yield Observation("copies to the host", traffic.copies_to_host, is_context=True)
        advice = (
            "Every sample of every batch counts once, if its highest score is at its label. "
            "`batches` can be gone through only once."
        )
        yield Observation("the count", count, advice)
        yield Observation(
            "it copies to the host once at most",
            traffic.copies_to_host <= 1,
            WAITS,
            is_telling=True,
        )
        yield Observation(
            "it copies one number at most", traffic.bytes_to_host <= 8, _ONE_NUMBER, is_telling=True
        )

    def case(
        sizes: list[int],
        hint: str = "",
        device: str = "cuda",
        classes: int = 3,
        scores: tuple[str, float, float] = ("", 0, 1),  # a remark, the lowest, and the step
        pack: Callable[..., Any] = iter,
    ) -> Case:
        remark, lowest, step = scores
        ranks = rng.permuted(np.tile(np.arange(classes), (sum(sizes), 1)), axis=1)
        ranks += np.arange(sum(sizes))[:, None] % 2
        labels = (ranks.argmax(1) + (np.arange(sum(sizes)) % 3 == 1)) % classes
        given = partial(probe, sizes, device, lowest + float(step) * ranks, labels, pack)
        remark += ", in a list" if pack is list else ""
        return Case(f"batches of {sizes}, {classes} classes{remark}, on {device}", given, hint=hint)

    yield case([4], device="cpu")
    yield case([4])
    yield case([3, 3, 2])
    yield case([], "There are no batches, so the loop never runs. What is the total then?")
    yield case([2, 1], "The last batch holds one sample. Its axis of size 1 has to survive.")
    yield case([2, 0, 2], "One batch is empty. It adds 0, and the batches after it still count.")
    yield case([3], "There is only one class, and the scores still have two axes.", classes=1)
    hint = "These counts are large. Are they added up exactly, as integers that are wide enough?"
    yield case([400, 49], hint)
    hint = (
        "All scores are near −1000. Only their order matters, and exp, sigmoid, abs or a clamp "
        "would lose it."
    )
    yield case([6, 6], hint, scores=(", scores near −1000", -1000, 1))
    hint = (
        "These scores differ by 10⁻⁹, and one is still the highest. Rounding them, to float32 for "
        "example, or comparing with a tolerance, would make them tie."
    )
    yield case([6, 6], hint, scores=(", scores that nearly tie", 1, 1e-9))
    hint = "With two classes there are still two scores. Is one of them compared with a threshold?"
    yield case([6], hint, classes=2)
    hint = (
        "Here `batches` is a list, and no iterator. Each of its batches still has to count once. "
        "Do you call next() on it, or expect a second loop to resume where the first stopped?"
    )
    yield case([3, 3, 2], hint, pack=list)
    yield Case(
        "a model with no parameters",
        _without_parameters,
        hint="This model has no parameters, and its guesses count like any other's. Do you ask it "
        "for a device or a dtype? The device is an argument, and the inputs have the right dtype "
        "already.",
    )
    yield Case(
        "the inputs are integer tokens",
        _few_tokens,
        hint="These inputs are a vector of integers, which the model looks up. Are they converted "
        "to floats, reshaped, or expected to have a second axis? Change only their device.",
    )
    yield Case(
        "inputs of shape (3, 2, 3), and then (3, 4, 3)",
        partial(_count_of_sequences, [2, 4]),
        hint="These inputs are sequences, of another length in each batch. Are they flattened, or "
        "are the batches joined? The model takes each batch as it comes.",
    )
    yield Case(
        "300 classes, most of whose scores are −∞",
        partial(_count_of_tokens, [2], "cuda"),
        hint="Here labels reach 299, and most scores are −∞. Are labels or guesses narrowed to 8 "
        "bits? Are scores subtracted, normalized or multiplied by a mask, which gives NaN?",
    )
    yield Case("the model's mode and the grad mode afterwards", _what_it_leaves)
    yield Case(
        "the number that is copied to the host",
        _width_of_count,
        hint="These counts are right, but the total has 32 bits or fewer, so a large one would not "
        "be: in float32, 2²⁴ + 1 is 2²⁴. Which dtype does your total have?",
    )
    layouts: list[list[int]] = [[], [0], [0, 0], [1], [0, 1, 4], [1, 5, 0], [300], [1] * 40]
    counts = (
        Case(f"batches of {show(sizes)}, on {device}", partial(_count_of_tokens, sizes, device))
        for sizes, device in product(layouts, ("cpu", "cuda"))
    )
    yield sweep_of("sizes and devices together, for integer inputs and 300 classes", counts)
