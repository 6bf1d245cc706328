"""The challenge of chapter 12: several workers take the step that one large batch would give."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, TypeAlias

import numpy as np
from numpy.random import Generator

import minitorch
from coursekit.checks.rule_sweeps import FLOAT32_TOLERANCE
from coursekit.checks.rules import draw
from coursekit.model import Case, GetAnswer, Observation, Probe
from coursekit.standalone import Challenge
from minitorch import Tensor, nn
from minitorch.devices import Array
from minitorch.nn import functional as F

from .data_parallel_variants import ALTERNATIVES, MISTAKES

_Shard: TypeAlias = tuple[Array, Array, str]  # inputs, labels and a device
_STARTER = '''
from minitorch import Tensor
from minitorch.nn import functional as F


def parallel_step(workers: list[tuple], weight: Tensor) -> float:
    """One step of training for every (model, optimizer, inputs, labels). Return the loss."""
    raise NotImplementedError  # about 16 lines
'''
_AS_ONE_BATCH = (
    "Write the loss of the whole batch as a formula, with every sample in it. Which parts of that "
    "can a worker compute alone? And mind that `.to` makes no copy of a tensor that is already "
    "there, so two workers may hold one gradient."
)
_SECOND_STEP = "The first step is right. What is still in .grad when the second begins?"
_THE_LOSS = "Return the loss of the whole batch, from before the step, as a plain float."
_DATA_STAYS = (
    "Samples, labels and scores stay with their worker. Send only what has the same size however "
    "large the shard is."
)
_TWO_STEPS = (
    "One step passes, and here there are two. What does the first leave behind: in .grad, in your "
    "own variables, and in each optimizer's state?"
)
_UNEQUAL_SHARDS = (
    "Equal shards pass. These differ in size, and one has a label twice. Does each sample count "
    "alike, in the gradients and in the loss that you return?"
)
_CLASS_WEIGHTS = (
    "These are the first class weights that differ. They enter both the numerator and the "
    "denominator of the mean, for the gradients and for the loss that you return."
)
_IGNORED = (
    "One label is −100. It is no index into the weights, and adds nothing to the numerator or to "
    "the denominator of the mean. If you replace it, is that in a copy? The next step needs it."
)
_IDLE = (
    "One shard {}, so its own mean is 0 / 0. It adds nothing, but its worker still needs the "
    "others' gradients, and has to step with them."
)
_FIRST_EMPTY = (
    "An empty last shard passes, and here the first is empty. Its worker adds nothing, and still "
    "has to end up like the others. Do your totals start from its gradients, or is its model "
    "copied without a step?"
)
_STILL_IDLE = (
    "An empty shard passes for one step, and here there are two. Its worker was given the total "
    "gradient in the first. Is that cleared before the second, even though the worker is skipped?"
)
_FRACTIONS = (
    "These are the first class weights that are not integers, and their total has to keep all its "
    "digits. Is it rounded, to an integer or to float32?"
)
_TINY_WEIGHTS = (
    "These class weights are about 10⁻¹², and their scale has to cancel in the mean. Does an "
    "epsilon, a clamp or a threshold change the denominator?"
)
_THREE_WORKERS = (
    "Two workers pass, and here there are three, for two steps. Does each one's gradient enter the "
    "total once, and unchanged by what was stored for another?"
)
_DEVICES = (
    "These are the first workers on different devices, and the first is on the GPU. Are the class "
    "weights, the totals, the gradients and any new tensor each on the device where they are used? "
    "Is NumPy handed an array from the GPU?"
)
_IGNORED_ON_GPU = (
    "Two devices pass, and here a label on the GPU is −100. There, such an index wraps around with "
    "no error. Is it kept out of both the numerator and the denominator?"
)
_FLOAT32 = (
    "float64 passes, and these models are float32. Does a total or a factor of yours widen the "
    "gradients? Each has to keep its parameter's dtype."
)
_ONE_WORKER = (
    "With one worker, this is an ordinary step. Check in turn that backward runs, that the summed "
    "loss and its gradients are each divided once, that parameters of one shape are kept apart, "
    "that the optimizer steps, and that you return the loss from before, as a float."
)
_CLASS_ZERO = "Here one label is 0, which is a class like any other. Only −100 is ignored."
_CERTAIN = (
    "One shard has huge scores and a loss of exactly 0, and its weight still counts in the "
    "denominator. Is it skipped as if empty, or is its weight worked out from its loss? Or does an "
    "exp overflow, or is the logarithm of a probability of 0 taken?"
)
_NEW_BATCH = (
    "Two steps on one batch pass, and here the second step has other samples and labels. Is a "
    "shard, a share or the total weight remembered from the first call?"
)
_TAKING_TURNS = (
    "New batches pass, and here the workers take turns to be idle. An optimizer keeps state, so "
    "one that steps has to have seen every earlier step's gradient. Do the shards decide which "
    "optimizers step? Or is a worker's being idle remembered from another call?"
)
_ZERO_GRADIENT = (
    "In the second step every input is 0, and so is the first weight's gradient. An optimizer with "
    "momentum still moves that weight, unless its .grad is None. Is a gradient of zeros left out?"
)
_TWO_WORKERS = (
    "One worker passes, and here there are two, with one sample each. Is every gradient added up "
    "before any worker steps, divided once, and given to both? `.to` makes no copy on the same "
    "device, so both may hold one tensor."
)
_TOGETHER = (
    "Each feature here has passed alone: idle workers, ignored labels, a weight of 0, two devices "
    "and two steps. Which two of them does your code not allow for together?"
)


def _tensors(inputs: Array, labels: Array, device: str) -> tuple[Tensor, Tensor]:
    return Tensor(inputs.copy()).to(device), Tensor(labels.copy()).to(device)


def _workers(shards: Sequence[_Shard]) -> list[tuple[Any, ...]]:
    """Equal models, each with an optimizer whose steps are not linear in the gradient."""
    workers = []
    for inputs, labels, device in shards:
        minitorch.manual_seed(0)
        model = nn.Sequential(nn.Linear(2, 3), nn.LeakyReLU(0.5), nn.Linear(3, 3))
        model.to(device, Tensor(inputs).dtype)
        optimizer = minitorch.optim.Adam(model.parameters(), lr=0.1, eps=0.1)
        workers.append((model, optimizer, *_tensors(inputs, labels, device)))
    return workers


def _observe(step: int, loss: object, models: Sequence[nn.Module]) -> Probe:
    advice = _AS_ONE_BATCH if step == 1 else _SECOND_STEP
    is_precise = next(iter(models[0].parameters())).dtype == minitorch.float64
    observe = partial(Observation, tolerance=1e-9 if is_precise else FLOAT32_TOLERANCE)
    for number, model in enumerate(models):
        values = np.concatenate([p.detach().cpu().array.ravel() for p in model.parameters()])
        yield observe(f"worker {number}'s parameters after step {step}", values, advice)
    yield observe(f"the loss of step {step}", loss, _THE_LOSS)
    is_float = isinstance(loss, float | np.floating)
    yield Observation(f"the loss of step {step} is a float", is_float, _THE_LOSS, is_telling=True)


def _weight_after(step: int, weight: Array) -> Observation:
    advice = "The class weights are the caller's, and `.to` may make no copy. Do you change them?"
    return Observation(f"weight after step {step}", weight, advice, is_telling=True)


def _in_parallel(answer: GetAnswer, batches: list[list[_Shard]], weight: Array) -> Probe:
    """A step on each batch. One that comes again keeps its tensors, as the answer left them."""
    with minitorch.cuda.simulate():
        workers = _workers(batches[0])
        for step, shards in enumerate(batches, 1):
            if shards is not batches[0]:
                pairs = zip(workers, shards, strict=True)
                workers = [(*worker[:2], *_tensors(*shard)) for worker, shard in pairs]
            given = Tensor(weight.copy())
            loss = answer()(list(workers), given)
            yield _weight_after(step, given.array)
            yield from _observe(step, loss, [model for model, *_ in workers])


def _as_one_batch(batches: list[list[_Shard]], weight: Array) -> Probe:
    """What a right answer has to show, from plain training on all the shards together."""
    ((model, optimizer, *_),) = _workers([(*batches[0][0][:2], "cpu")])
    for step, shards in enumerate(batches, 1):
        inputs, labels, _ = zip(*shards, strict=True)
        x, y = _tensors(np.vstack(inputs), np.hstack(labels), "cpu")
        optimizer.zero_grad()
        loss = F.cross_entropy(model(x), y, Tensor(weight))
        loss.backward()
        optimizer.step()
        yield _weight_after(step, weight)
        yield from _observe(step, loss.item(), [model] * len(shards))


def _case(
    answer: GetAnswer, described: str, batches: list[list[_Shard]], weight: Array, hint: str
) -> Case:
    expected = list(_as_one_batch(batches, weight))
    return Case(described, partial(_in_parallel, answer, batches, weight), expected, hint=hint)


def _special_inputs(rng: Generator, answer: GetAnswer) -> Iterator[Case]:
    """Two workers on the CPU, with equal class weights."""

    def shard(*labels: int, size: float = 1) -> _Shard:
        return size * draw(rng, (len(labels), 2)), np.array(labels, "int64"), "cpu"

    far = np.array([[1e6, -1e6]])
    ((model, *_),) = _workers([shard(0)])
    certain = far, model(Tensor(far)).argmax(1).array, "cpu"
    first = [shard(0), shard(2)]
    for described, batches, hint in [
        ("the first shard's label gets the probability 1", [[certain, shard(1)]], _CERTAIN),
        ("the second step gets a new batch", [first, [shard(1, 2), shard(1)]], _NEW_BATCH),
        (
            "the second step gets inputs of 0",
            [first, [shard(0, size=0), shard(2, size=0)]],
            _ZERO_GRADIENT,
        ),
        (
            "three steps, with the first shard empty in step 2 and the other in step 3",
            [first, [shard(), shard(1)], [shard(2), shard()]],
            _TAKING_TURNS,
        ),
    ]:
        yield _case(answer, f"two workers on cpu, and {described}", batches, np.ones(3), hint)


def _traffic(step: Callable[..., object], size: int) -> int:
    """The bytes that cross in one step, with this many samples in each shard."""
    labels = np.arange(size, dtype="int64") % 3
    shards = [(np.ones((size, 2)), labels, device) for device in ("cpu", "cuda")]
    with minitorch.cuda.simulate():
        workers = _workers(shards)
        with minitorch.cuda.simulate() as traffic:
            step(workers, Tensor(np.ones(3)))
    return traffic.bytes_to_device + traffic.bytes_to_host


def _cases(rng: Generator, answer: GetAnswer) -> Iterator[Case]:
    equal, unequal = [1.0, 1.0, 1.0], [1.0, 2.0, 5.0]
    samples: list[tuple[list[tuple[list[int], str]], list[float], int, str]] = [
        ([([1, 2], "cpu")], equal, 1, _ONE_WORKER),
        ([([0, 2], "cpu")], equal, 1, _CLASS_ZERO),
        ([([0], "cpu"), ([2], "cpu")], equal, 1, _TWO_WORKERS),
        ([([0], "cpu"), ([2], "cpu")], equal, 2, _TWO_STEPS),
        ([([1], "cpu"), ([0, 2, 2], "cpu")], equal, 1, _UNEQUAL_SHARDS),
        ([([0, 0], "cpu"), ([1, 2], "cpu")], unequal, 1, _CLASS_WEIGHTS),
        ([([0, -100], "cpu"), ([1, 2], "cpu")], equal, 2, _IGNORED),
        ([([-100], "cpu"), ([1, 2], "cpu")], equal, 1, _IDLE.format("has only ignored labels")),
        ([([1, 2], "cpu"), ([], "cpu")], equal, 1, _IDLE.format("is empty")),
        ([([], "cpu"), ([1, 2], "cpu")], equal, 1, _FIRST_EMPTY),
        ([([1, 2], "cpu"), ([], "cpu")], equal, 2, _STILL_IDLE),
        ([([0], "cpu"), ([1, 2], "cpu")], [0.0, 2.0, 5.0], 1, _IDLE.format("has the weight 0")),
        ([([0], "cpu"), ([1, 2], "cpu")], [1.1, 2.3, 5.3], 1, _FRACTIONS),
        ([([0], "cpu"), ([1, 2], "cpu")], [1e-12, 2e-12, 5e-12], 1, _TINY_WEIGHTS),
        ([([0], "cpu"), ([1], "cpu"), ([2, 0], "cpu")], unequal, 2, _THREE_WORKERS),
        ([([0], "cpu"), ([1, 2], "cpu")], unequal, 1, _FLOAT32),
        ([([2, 0], "cuda"), ([1], "cpu")], unequal, 1, _DEVICES),
        ([([2, -100, 0], "cuda"), ([1], "cpu")], unequal, 1, _IGNORED_ON_GPU),
        ([([], "cuda"), ([-100, 0], "cpu"), ([2, -100, 1], "cuda")], [0.0, 2.0, 5.0], 2, _TOGETHER),
        ([([0, -100], "cuda"), ([1], "cpu"), ([-100], "cuda")], [0.0, 1e-30, 1.0], 1, _TOGETHER),
    ]
    for layout, weights, steps, hint in samples:
        dtype = "float32" if hint is _FLOAT32 else "float64"
        shards = [
            (draw(rng, (len(y), 2)).astype(dtype), np.array(y, "int64"), device)
            for y, device in layout
        ]
        listed = " and ".join(f"{labels} on {device}" for labels, device in layout)
        described = f"labels {listed}, weight = {weights}" + (", two steps" if steps > 1 else "")
        described += ", in float32" * (dtype == "float32")
        yield _case(answer, described, [shards] * steps, np.array(weights, dtype), hint)
    yield from _special_inputs(rng, answer)

    label = "no more bytes cross for larger shards"

    def probe() -> Probe:
        yield Observation(label, _traffic(answer(), 200) <= _traffic(answer(), 3))

    yield Case(
        "shards of 3 samples, and then of 200", probe, [Observation(label, True, _DATA_STAYS)]
    )


DATA_PARALLEL = Challenge(
    "12.data_parallel",
    f"{__package__}.data_parallel_answer:parallel_step",
    _cases,
    MISTAKES,
    ALTERNATIVES,
    starter=_STARTER,
)
