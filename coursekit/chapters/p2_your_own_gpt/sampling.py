"""Stage 5: sampling. It is handed models whose probabilities are known."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator

from coursekit.model import Case, GetAnswer, Observation
from coursekit.standalone import Stage
from minitorch import Tensor, is_grad_enabled
from minitorch.devices import Array

from . import sampling_variants as variants
from .probes import CHAPTER_14, case, holds

_STARTER = """
def sample(model, tokens, count, *, context, temperature, top_p):
    raise NotImplementedError  # about 15 lines
"""
_ROWS, _TOLERANCE = 1500, 0.05  # over five standard deviations, for every share
_CHANCES = np.array([0.4, 0.25, 0.2, 0.1, 0.05])
_ALL_KEPT = (
    "At top_p=1 every token can be drawn, even if rounding leaves the last running total just "
    "under 1, so that no total reaches or exceeds top_p. Where does your nucleus end then?"
)
_DRAW = f"{_ALL_KEPT} Does each row get a uniform draw of its own, compared with running totals?"
_SHARES = (
    "Every token is drawn, but each has to come up with its softmax probability. Is the random "
    "number uniform, and compared with running totals? If you sort, is the drawn place turned back "
    "into its token?"
)
_TEMPERATURE = (
    "A temperature of 1 works. Any other divides the logits, once, before softmax. Do you "
    "multiply by it, apply it to the probabilities, or limit its range?"
)
_NUCLEUS = (
    "The nucleus is the fewest tokens, likeliest first, whose total reaches top_p, so it is never "
    "empty. Is the token that crosses top_p in it? Can a token outside it be drawn, through a "
    "logit of 0 or a draw beyond its total? Is it renormalized?"
)
_RATIOS = (
    "The right tokens are drawn, but they do not keep their ratios. The nucleus's own total is "
    "above top_p and below 1. Does the draw range over exactly that total, and weigh each token "
    "by its probability?"
)
_BOTH = (
    "The temperature and top_p each work alone. Together, the temperature acts first and only "
    "once, and the nucleus is chosen from the probabilities that it gives."
)
_OVERFLOW = (
    "Divided by this temperature, the logits are far beyond what exp can hold. Is each row's own "
    "largest subtracted first? Raising probabilities to the power 1 / temperature fails too: it "
    "rounds them all to 0."
)
# A temperature, a top_p, how many of the likeliest tokens those two keep, and the advice.
_SETTINGS = [
    (1, 1, 5, _DRAW),
    (0.5, 1, 5, _TEMPERATURE),
    (3, 1, 5, _TEMPERATURE),
    (1, 0.7, 3, _NUCLEUS),
    (1, 0.3, 1, _NUCLEUS),
    (0.5, 0.7, 2, _BOTH),
]
# A count, a context, and what the result demands. The prompt has two tokens.
_GREEDY = [
    (
        1,
        8,
        "At a temperature of 0, each row gains the token with the largest logit, in a new column. "
        "The model may be a plain function. Do you read the last position's logits? Does the model "
        "see the whole of this short prompt, with no padding?",
    ),
    (
        0,
        8,
        "With count=0, the tokens come back as they are. Is a token drawn before the count is "
        "looked at? Is an empty list of new tokens joined? Does a slice use -count, which is the "
        "start when count is 0?",
    ),
    (
        3,
        8,
        "One new token is right, and three are not. This text fits the context, so each call of "
        "the model has to see all of it: the whole prompt and every token added so far. Are old "
        "tokens dropped before the context is full, or new ones left out?",
    ),
    (
        1,
        3,
        "The prompt is one token shorter than the context, so the model has to see all of it. Is "
        "it cut too soon? Can the start of your slice be negative, and so count from the end?",
    ),
    (
        5,
        3,
        "The text outgrows the context here. At every step the model sees exactly the latest "
        "`context` tokens, while the result keeps them all.",
    ),
    (
        2,
        1,
        "Here the prompt is already longer than the context. Is it cut for the very first call of "
        "the model, and kept whole in the result?",
    ),
]
_EACH_DRAW = (
    "Greedy decoding follows a text, and sampling does not, although each nucleus here is one "
    "token. Does every draw use new logits, from the last position of the latest `context` "
    "tokens, and a new nucleus?"
)
_TWO_OR_TIED = "2, or all 4 if ties are kept"


def _cases(rng: Generator, answer: GetAnswer) -> Iterator[Case]:
    prompt = rng.integers(1, 10, size=(2, 2))
    ranks = rng.permutation(5)
    # The first tokens are not the likeliest ones, and sorting is not its own inverse.
    while ranks[0] < 2 or (ranks[ranks[:3]] == range(3)).any():
        ranks = rng.permutation(5)

    def call(model: Callable[[Tensor], Tensor], rows: Array, count: int, **settings: float) -> Any:
        usual = {"context": 8, "temperature": 1.0, "top_p": 1.0}
        return answer()(model, Tensor(rows.copy()), count, **usual | settings)

    def adding(count: int, context: int, hint: str, temperature: float = 0) -> Case:
        expected, top_p = prompt, 0.5 if temperature else 1.0
        for _ in range(count):
            expected = np.column_stack([expected, (expected[:, -context:] + 1).sum(1) % 11])

        def run() -> Iterator[object]:
            recording = []

            def model(tokens: Tensor) -> Tensor:
                recording.append(is_grad_enabled())
                return Tensor(3 * np.eye(11, dtype=np.float32)[(tokens.array + 1).cumsum(1) % 11])

            result = call(
                model, prompt, count, context=context, temperature=temperature, top_p=top_p
            )
            yield from (type(result).__name__, str(result.dtype), str(result.tolist()))
            yield from (not any(recording), is_grad_enabled())

        return case(
            f"tokens={prompt.tolist()}, {count=}, {context=}, {temperature=}, {top_p=}, and a "
            "model that favours the sum of the tokens that it sees plus their number, modulo 11",
            run,
            Observation("the kind of result", "Tensor", "Return the tokens as one tensor."),
            Observation("its dtype", str(Tensor(prompt).dtype), "Tokens are integers."),
            Observation("the result", str(expected.tolist())),
            holds("recording is off while the model runs", "Nothing here will be differentiated."),
            holds("recording is on again afterwards", "Leave recording as the caller had it."),
            hint=hint,
        )

    def drawn(table: Array, rows: Array, count: int, **settings: float) -> Array:
        logits = Tensor((np.log(table) + 2).astype(np.float32))
        return np.asarray(call(lambda tokens: logits[tokens], rows, count, **settings).array)

    def shares(temperature: float, top_p: float) -> Iterator[object]:
        rows = np.zeros((_ROWS, 1), np.int64)
        new = drawn(_CHANCES[None, ranks], rows, 1, temperature=temperature, top_p=top_p)[:, -1]
        yield from (str(np.unique(new).tolist()), np.bincount(new, minlength=5) / _ROWS)

    def two_kinds() -> Iterator[object]:
        table = np.array([[0.05, 0.9, 0.05], [0.45, 0.1, 0.45]])
        new = drawn(table, np.arange(100)[:, None] % 2, 1, top_p=0.8)[:, -1]
        yield from (str(np.unique(new[kind::2]).tolist()) for kind in (0, 1))

    def exactly_top_p() -> Iterator[object]:
        logits, rows = Tensor(np.zeros((4, 4), np.float32)), np.zeros((100, 1), np.int64)
        new = call(lambda tokens: logits[tokens], rows, 1, top_p=0.5).array[:, -1]
        count = len(np.unique(new))
        yield _TWO_OR_TIED if count in (2, 4) else str(count)

    def tokens_from(logits: list[list[float]], rows: int = 100, **settings: float) -> list[str]:
        """For each list of logits, the tokens that its rows get."""
        table, kinds = Tensor(np.array(logits, np.float32)), len(logits)
        prompts = np.arange(rows * kinds)[:, None] % kinds
        new = call(lambda tokens: table[tokens], prompts, 1, **settings).array[:, -1]
        return [str(np.unique(new[kind::kinds]).tolist()) for kind in range(kinds)]

    def near_tie(gap: float, temperature: float) -> list[str]:
        return tokens_from([[0, gap]], temperature=temperature)

    def rounded_totals() -> Iterator[object]:
        tables = [np.linspace(1, 0.9, size)[None] for size in range(5, 31)]
        rows = np.zeros((20, 1), np.int64)
        yield all(len(np.unique(drawn(table, rows, 1)[:, -1])) > 1 for table in tables)

    def long_tail() -> Iterator[object]:
        table = np.linspace(1, 0.9, 100)[None]
        yield bool(drawn(table / table.sum(), np.zeros((80, 1), np.int64), 1).max() >= 70)

    def two_calls() -> Iterator[object]:
        table, rows = np.full((1, 4), 0.25), np.zeros((20, 1), np.int64)
        yield not np.array_equal(drawn(table, rows, 1), drawn(table, rows, 1))

    def one_row() -> Iterator[object]:
        yield len(np.unique(drawn(np.full((3, 3), 1 / 3), np.array([[0]]), 60)[0, 1:]))

    yield from (adding(*each) for each in _GREEDY)
    for temperature, top_p, kept, advice in _SETTINGS:
        weights = (_CHANCES[ranks] ** (1 / temperature)) * (ranks < kept)
        expected = weights / weights.sum()
        # A token as rare as 1 in 110 is missing from all rows about once in a million runs.
        which = str(np.flatnonzero(expected).tolist())
        ratios = {_DRAW: _SHARES, _NUCLEUS: _RATIOS}.get(advice, advice)
        yield case(
            f"{_ROWS} rows with probabilities {_CHANCES[ranks].tolist()}, {temperature=}, {top_p=}",
            partial(shares, temperature, top_p),
            Observation("the tokens that are drawn", which),
            Observation("each token's share of the rows", expected, ratios, _TOLERANCE),
            hint=advice,
        )
        if advice == _DRAW:  # whether those five add up to 1 is luck, and later cases rely on it
            yield case(
                "calls on 20 rows, with 5 to 30 tokens that are almost equally likely, top_p=1",
                rounded_totals,
                holds("every call draws more than one token"),
                hint=_ALL_KEPT,
            )
    yield case(
        "two kinds of row in one batch, with top_p=0.8",
        two_kinds,
        Observation("tokens drawn from [0.05, 0.9, 0.05]", "[1]"),
        Observation("tokens drawn from [0.45, 0.1, 0.45]", "[0, 2]"),
        hint="Here the rows' nuclei differ in size. Each row has an order and a nucleus of its "
        "own. Is one row's used for them all, or are they taken to be equally long?",
    )
    yield case(
        "100 rows with four tokens of probability 0.25 each, top_p=0.5",
        exactly_top_p,
        Observation("how many different tokens are drawn", _TWO_OR_TIED),
        hint="Here the tokens are tied, and two add up to exactly top_p. That is enough for the "
        "nucleus. Is a third one added, or is a tied token that it needs left out?",
    )
    yield case(
        "100 rows with the logits [0, 1e-20], temperature=0",
        partial(near_tie, 1e-20, 0),
        Observation("the tokens that are drawn", "[1]"),
        hint="Here two logits are nearly tied, and greedy decoding still always takes the larger. "
        "Is a temperature of 0 replaced by a small one? Do you compare probabilities, which "
        "softmax has rounded to a tie?",
    )
    yield case(
        "100 rows with the logits [0, 0.005], temperature=0.01",
        partial(near_tie, 0.005, 0.01),
        Observation("the tokens that are drawn", "[0, 1]"),
        hint="Here the temperature is small, but the logits are so close that both tokens stay "
        "likely. Is only a temperature of exactly 0 treated as greedy?",
    )
    yield case(
        "100 rows each with the logits [20, 20, 19, 20, 20] and [-21, -20, -20, -20, -20], "
        "temperature=0.01",
        partial(tokens_from, [[20, 20, 19, 20, 20], [-21, -20, -20, -20, -20]], temperature=0.01),
        Observation("tokens drawn from the first", "[0, 1, 3, 4]"),
        Observation("tokens drawn from the second", "[1, 2, 3, 4]"),
    ).hinting(_OVERFLOW)
    yield adding(5, 3, _EACH_DRAW, temperature=1)
    yield case(
        "80 rows with 100 tokens that are almost equally likely, top_p=1",
        long_tail,
        holds("any of the 30 least likely is drawn"),
        hint="Five tokens work, and here there are a hundred. Only top_p rules a token out. Do you "
        "sort only a fixed number of them, or drop those below some probability? Can rounding "
        "leave their total short of 1?",
    )
    yield case(
        "two calls on the same 20 rows, with four tokens that are equally likely",
        two_calls,
        holds("the results differ", "Every call needs new draws. Is a seed set inside sample?"),
    )
    yield case(
        "one row, count=60, and three tokens that are equally likely",
        one_row,
        Observation("how many of the three are drawn", 3),
    ).hinting(
        "Each new token needs a new draw, and there is only one row here. Is one random number "
        "used for every step, or does a squeeze remove the axis of rows?"
    )


SAMPLING = Stage(
    "p2.sampling",
    f"{__name__}_answer:sample",
    _cases,
    variants.MISTAKES,
    variants.ALTERNATIVES,
    seconds=15,
    starter=_STARTER,
    forbidden=[CHAPTER_14],
)
