"""What the check of 14.generate tries."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import product

import numpy as np
from numpy.random import Generator

from coursekit.checks.rules import leaf
from coursekit.checks.sweeps import sweep_of
from coursekit.model import Case, Observation, Probe
from minitorch import Tensor, is_grad_enabled, set_grad_enabled, tensor
from minitorch.devices import Array

from .tools import generate

_AS_IT_WAS = "Recording has to be left as the caller had it, on or off. A `with` block does that."


class _Writer:
    """A model whose scores depend on every token so far, even a 0, and a `pick` for it."""

    def __init__(self, dtype: str = "float64") -> None:
        self.table = leaf(np.eye(7, dtype=dtype))
        self.has_recorded = False
        self.picked_from: list[Array] = []

    def model(self, tokens: Tensor) -> Tensor:
        totals = (tokens + 1).cumsum(1)
        scores = self.table[(totals + 1) % 7] + totals.unsqueeze(-1)
        self.has_recorded |= scores.requires_grad
        return scores

    def pick(self, scores: Tensor) -> Tensor:
        self.picked_from.append(scores.array.copy())
        return (scores.argmax(1) + 2) % 7

    def write(self, tokens: Tensor, count: int) -> Tensor:
        return generate(self.model, tokens, count, lambda x: self.pick(x).to(tokens.dtype))


def generate_cases(rng: Generator) -> Iterator[Case]:
    """The cases of 14.generate, smallest first."""

    def case(start: Array, count: int) -> Case:
        return Case(f"tokens = {start.tolist()}, count = {count}", partial(_tokens, start, count))

    def prompt(*shape: int) -> Array:
        return rng.integers(1, 3, shape)

    yield case(prompt(1, 1), 1)
    yield Case(
        "what pick is given, for 1 story and count = 1",
        partial(_picks, prompt(1, 1), 1, "float32"),
        hint="The token is right, and this looks at the call of pick. Does it get the model's "
        "scores as they are, with no softmax, temperature, banned token or change of dtype?",
    )
    yield case(np.array([[3, 1]]), 1).hinting(
        "Here the prompt has two tokens, and with one it passes. Does the model see both, does "
        "pick get the last position's scores, and are both still in the result?"
    )
    yield case(np.array([[1]]), 3).hinting(
        "Here several tokens are generated, and one passes. Does the model run again for each, on "
        "the whole story so far, and is each new token added at the end?"
    )
    yield case(np.array([[0, 2]]), 3).hinting(
        "Here token 0 is in the prompt, and is picked too. It is a token like any other: does it "
        "end your loop, get left out, or mark a story as finished, so that only padding follows?"
    )
    yield case(np.array([[1, 1, 1], [2, 1, 2]]), 2).hinting(
        "This is the first case with several stories. Does each get its own new token, so that "
        "the N tokens from pick become one more column?"
    )
    yield case(prompt(1, 2), 0).hinting(
        "Here count is 0, so the result is the prompt as it came. Does your code count on at least "
        "one new token? Mind that a slice from -0 is everything, and one up to -0 is nothing."
    )
    yield case(np.array([[2**24 + 1]]), 1).hinting(
        "Small tokens pass, and this one is 2²⁴ + 1, which float32 cannot hold. Do the tokens pass "
        "through a float tensor, or a narrow type of integer, on the way?"
    )
    yield Case(
        "tokens = [[1]] in int32, count = 1",
        partial(_tokens, np.array([[1]], "int32"), 1),
        hint="Here the prompt and pick's tokens are int32, and the result has to be too. Does a "
        "step count on int64?",
    )
    yield Case(
        "what pick is given, for 2 stories and count = 2",
        partial(_picks, prompt(2, 3)),
        hint="The tokens are right, and this looks at the calls of pick. Is it called once for "
        "each new column, on the model's scores as they are, with no softmax or temperature?",
    )
    yield Case(
        "what pick is given, after a prompt of 1,100 tokens",
        partial(_picks, prompt(1, 1100)),
        hint="Here the story is long, and short ones pass. The model takes any length: does it "
        "still see the whole story?",
    )
    yield Case("the state that it leaves behind", partial(_recording, prompt(1, 2)))
    yield Case(
        "a pick that divides by a learned temperature",
        partial(_learned_pick, prompt(1, 2)),
        hint="The model records no graph, but pick has a parameter of its own, and does. Is "
        "recording off for its calls too?",
    )
    sizes = product((1, 2, 7), (1, 2), (0, 1, 3), (True, False))
    stories = (
        Case(
            f"{n} equal prompts of length {length}, count = {count}" + ", under no_grad()" * is_off,
            partial(_large_tokens, np.full((n, length), 2**24 + 1), count, is_off),
        )
        for n, length, count, is_off in sizes
    )
    yield sweep_of("sizes and grad modes together, with large tokens and a score of −∞", stories)


def _learned_pick(start: Array) -> Probe:
    temperature, recorded = leaf(2.0), []

    def pick(scores: Tensor) -> Tensor:
        cooled = scores / temperature
        recorded.append(cooled.requires_grad)
        return cooled.argmax(1)

    generate(_Writer().model, tensor(start), 2, pick)
    yield Observation("pick records a graph", any(recorded))


def _large_tokens(start: Array, count: int, is_off: bool) -> Probe:
    writer, given, banned = _Writer(), tensor(start), Tensor(np.array([-np.inf, *[0.1] * 6]))

    def pick(scores: Tensor) -> Tensor:  # like a sampler, it lets equal stories part
        return writer.pick(scores) + tensor(2**24 + np.arange(len(start)))

    with set_grad_enabled(not is_off):
        result = generate(lambda tokens: writer.model(tokens) + banned, given, count, pick)
        is_on = is_grad_enabled()
    yield Observation("the tokens", result, tolerance=0)
    yield Observation("the scores that pick got", np.array(writer.picked_from), tolerance=1e-12)
    yield from _habits(writer, result, np.array_equal(given.array, start))
    yield Observation("recording is on afterwards", is_on, _AS_IT_WAS, is_telling=True)


def _habits(writer: _Writer, result: Tensor, is_unchanged: bool) -> Probe:
    advice = "The result has to keep the prompt's dtype. Is a tensor converted, or made in another?"
    yield Observation("their dtype", str(result.dtype), advice, is_telling=True)
    advice = "Every call of the model has to run with recording off. Detaching later is too late."
    yield Observation("a graph is recorded", writer.has_recorded, advice, is_telling=True)
    advice = "The caller still needs the prompt. Build a new tensor."
    yield Observation("the prompt is left unchanged", is_unchanged, advice, is_telling=True)


def _tokens(start: Array, count: int) -> Probe:
    writer, given = _Writer(), tensor(start)
    result = writer.write(given, count)
    advice = (
        "The result is the whole prompt, and after it the tokens that pick chose, unchanged. Does "
        "your loop add exactly `count` columns, however long the prompt is?"
    )
    yield Observation("the tokens", result, advice)
    yield from _habits(writer, result, np.array_equal(given.array, start))


def _picks(start: Array, count: int = 2, dtype: str = "float64") -> Probe:
    writer = _Writer(dtype)
    writer.write(tensor(start), count)
    yield Observation("how often pick is called", len(writer.picked_from))
    yield Observation("the scores in its last call", writer.picked_from[-1])
    advice = "pick has to get the scores in the model's own dtype. Are they converted on the way?"
    yield Observation("their dtype", str(writer.picked_from[-1].dtype), advice, is_telling=True)


def _recording(start: Array) -> Probe:
    for was_on in (True, False):
        with set_grad_enabled(was_on):
            _Writer().write(tensor(start), 1)
            is_on = is_grad_enabled()
        label = f"recording is on afterwards, if it was {'on' if was_on else 'off'} before"
        yield Observation(label, is_on, _AS_IT_WAS)

    def failing(scores: Tensor) -> Tensor:
        raise LookupError

    with set_grad_enabled(True):
        with suppress(LookupError):
            generate(_Writer().model, tensor(start), 1, failing)
        is_on = is_grad_enabled()
    yield Observation("recording is on again after pick has raised an error", is_on, _AS_IT_WAS)
