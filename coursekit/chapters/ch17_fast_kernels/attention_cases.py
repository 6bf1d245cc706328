"""What the checks of attention try, forward and backward. NumPy says what is right."""

from collections.abc import Callable, Iterator
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from coursekit.model import Case, GetAnswer
from minitorch.devices import Array
from minitorch.kernels.attention import launch_attention, launch_attention_backward

from .budgets import DOUBLES, FLOAT_TOLERANCE, NO_ATOMICS, Limit, kernel_case
from .cases import NO_CONFLICTS, sample

_SHARE = (
    "A block should fetch the {} that its threads share just once, coalesced, and a thread its "
    "own vectors just once. Does the line below fetch for each thread apart, or again in every "
    "round of a loop?"
)
_SKIP = "Does a block fetch {} that the mask hides from all its threads?"
_ONCE = "Keep each sum in the thread's own variables, and write it once, at the end."
_BARRIERS = (
    "A tile needs a barrier after it is filled, and one after it is used. Do you pass more than "
    "that, or one for each vector? Larger tiles need fewer barriers."
)
_ADVICE = {
    "out": "One key passes. Now each of two queries has to weight all five values, and vectors lie "
    "WIDTH elements apart. When the maximum grows, are the weighted sum and the total both scaled "
    "down, with the old maximum, before the new term is added? Do you divide just once?",
    "log_total": "out is right, and log_total is not. Each query's own element has to hold the "
    "natural logarithm of the true sum over its keys. If your total is relative to the maximum, is "
    "that added back, after the last key?",
    "grad_q": "A query sums all its keys, each times its score's gradient: the weight, times how "
    "far that weight's gradient exceeds the weighted mean of them all. Does that mean cover every "
    "key? Is each weight recovered with its own query's log_total, and are vectors taken WIDTH "
    "elements apart?",
    "grad_k": "grad_q is right, and grad_k is not. A key sums over the queries, each times its "
    "score's gradient. Does every term use that query's own log_total, out and grad_out, and does "
    "the sum start at 0?",
    "grad_v": "Only grad_v is wrong. A value sums grad_out over the queries, each times the weight "
    "itself. Is that the weight which that query gives to this key?",
}


class _Trial(NamedTuple):
    problems: int
    queries: int
    keys: int
    hint: str = ""
    backward_hint: str = ""  # where the other does not suit backward
    is_causal: int = 0
    levels: tuple[float, ...] = ()  # what each key's scores are near
    spread: float = 1  # a factor on the queries, and so on the scores
    is_double: bool = False
    tolerance: float = 0
    advice: dict[str, str] | None = None  # by output, in place of the hints


_FAR = (
    "Every score here is near {}, so exp may get only differences. Is the maximum one of the "
    "query's own scores, and not its starting value or an empty slot's? Does log_total avoid "
    "forming the true sum?"
)
_FAR_BACKWARD = (
    "Every score here is near {}, so exp may get only a score's difference from its query's "
    "log_total. Is either exponentiated alone, or does an empty slot count as a score of 0?"
)
_HUGE = (
    "These scores are finite, but far below {}, and have to count like any others. Does a large "
    "negative constant stand in for −∞, as a first maximum, a threshold or the score of a hidden "
    "key? Is a score clamped, or held in a narrower type?"
)
_FLOATS = [
    _Trial(
        1,
        1,
        1,
        "A single key has the weight 1, so out is its value, and log_total is its score, with no "
        "further scaling. Do you copy and use only as many keys as there are, and do the 63 "
        "threads with no query stay out of the arrays?",
        "A single key has the weight 1 whatever its score, so grad_v is grad_out, and softmax's "
        "two terms cancel in the others. Do your sums start at 0? Do you copy and use only the "
        "vectors that exist, and do spare threads stay out?",
    ),
    _Trial(1, 2, 5, advice=_ADVICE),
    _Trial(
        3,
        2,
        3,
        "One problem passes, and here there are three. Does every array move on to the block's "
        "problem, by its own length, queries or keys? log_total has one number where the others "
        "have WIDTH.",
    ),
    _Trial(
        1,
        8,
        70,
        "These keys fill several tiles, the last only in part. Do the maximum and both sums carry "
        "over, rescaled when a later tile raises the maximum? Do keys and values both move on, and "
        "is the rest of the last tile left out?",
        "These keys fill several tiles, the last only in part. Does a query's sum, and any mean "
        "that it uses, cover all of them? And the second block has keys but no query: does it "
        "still do their work?",
    ),
    _Trial(
        1,
        131,
        2,
        "These queries need three blocks. Does a thread's query count the blocks before it, in "
        "every array, and do the spare threads of the last still help to copy?",
        "These queries need three blocks, and only the first has keys. Does a key's sum run over "
        "all the queries, tile by tile, each with its own log_total? Do the blocks with no key "
        "still write grad_q?",
    ),
    _Trial(
        1,
        4,
        4,
        "This is the first causal case. Query i sees the keys 0 to i, its own included. Is the "
        "comparison strict or turned round, or does a hidden key still count in one of the sums?",
        is_causal=1,
    ),
    _Trial(
        1,
        4,
        4,
        "This passes when is_causal is 1, and here it is 2. Does any value but 0 turn the mask on?",
        is_causal=2,
    ),
    _Trial(
        1,
        70,
        70,
        "A short causal case passes, and this one has several tiles and two blocks. Does the mask "
        "compare positions in the whole sequence? Does a block skip only what all its threads can "
        "skip, and can a thread cope with a wholly hidden tile?",
        is_causal=1,
    ),
    _Trial(
        1,
        131,
        131,
        "Two causal blocks pass, and here there are three. Each may skip only what the mask hides "
        "from all its threads. Does that part move on by a whole block's length for each block "
        "before it? Does the mask still compare positions in the whole sequence?",
        is_causal=1,
    ),
    _Trial(
        2,
        66,
        35,
        "This causal case has fewer keys than queries. Query i still sees the keys from 0 to i, "
        "but only those that exist. Does a loop run past the last key, or is the mask aligned with "
        "the ends of the sequences?",
        is_causal=1,
    ),
    _Trial(
        2,
        3,
        67,
        "This causal case has more keys than queries. Query i still sees only the keys 0 to i. Is "
        "your mask aligned with the ends of the sequences, and not their starts?",
        "This causal case has more keys than queries, and query i still sees only the keys 0 to i. "
        "The gradients of unseen keys have to be written, as zeros. Does a thread or a whole block "
        "with such keys leave before that?",
        is_causal=1,
    ),
    _Trial(1, 2, 5, _FAR.format("128"), _FAR_BACKWARD.format("128"), levels=(128,) * 5),
    _Trial(1, 2, 5, _FAR.format("−128"), _FAR_BACKWARD.format("−128"), levels=(-128,) * 5),
    _Trial(
        1,
        2,
        70,
        "These scores lie far apart, so only the largest so far will do as the shift. Is yours the "
        "first score, or the maximum of one tile alone? Can any exp get a large positive number?",
        "These scores lie far apart, so most weights are 0 in a float. Do you divide by a weight, "
        "or can any exp get a large positive number?",
        levels=(-128,) * 33 + (0, 128, 128) + (-128,) * 34,
    ),
    _Trial(
        1,
        3,
        3,
        "The keys that the mask hides have by far the largest scores here. In a maximum, they make "
        "the visible weights underflow. In an exp, they overflow, and multiplying by 0 does not "
        "undo that. Are they kept out of both?",
        is_causal=1,
        levels=(0, 128, 256),
    ),
    _Trial(1, 2, 2, _HUGE.format("−1e30"), is_causal=1, levels=(-(2.0**121), -(2.0**120))),
]
# They share one compilation. The first forgives a float's rounding, and so tries the width alone.
_DOUBLES = [
    _Trial(
        2,
        33,
        33,
        "A WIDTH of 8 passes, and here it is 35. Is an array or a loop sized for less? Does your "
        "code assume that WIDTH is even, or that it divides the block's threads or a tile evenly?",
        is_causal=1,
        is_double=True,
        tolerance=FLOAT_TOLERANCE,
    ),
    _Trial(1, 8, 70, DOUBLES, spread=0.1, is_double=True),
    _Trial(
        1,
        8,
        70,
        "Doubles pass while the scores lie close together. Here some weights are tiny, and a "
        "double still holds what they add. Is a key far below the maximum skipped as negligible, "
        "a small weight dropped, or an exponent clamped?",
        spread=2,
        is_double=True,
    ),
    _Trial(
        1,
        2,
        2,
        _HUGE.format("any float"),
        is_causal=1,
        levels=(-(2.0**1001), -(2.0**1000)),
        is_double=True,
    ),
]
_LONG = (
    "Smaller cases pass. Here there are two full blocks, and every tile is whole. Does each block "
    "reach all that it needs, the last tile included, with nothing sized for shorter sequences?"
)


def _case(
    rng: Generator,
    trial: _Trial,
    backward: Callable[..., Any] | None = None,
    **budget: Limit,
) -> Case:
    dtype, width = ("float64", 35) if trial.is_double else ("float32", 8)
    q, grad_out = sample(rng, (2, trial.problems, trial.queries, width), dtype) / 2
    q = q * trial.spread
    k, v = sample(rng, (2, trial.problems, trial.keys, width), dtype)
    if trial.levels:  # in quarters, so that each score is exact in a float, in any order
        q, k, grad_out = np.round(4 * q) / 4, np.round(4 * k) / 4, grad_out / 64
        if min(trial.levels) < -1e30:  # such keys would magnify any rounding, so let there be none
            k, v, grad_out = np.zeros_like(k), np.round(4 * v) / 4, np.sign(grad_out)
        q[..., 0], k[..., 0] = 16, np.divide(trial.levels, 16)
    scores = q.astype(float) @ k.mT
    if trial.is_causal:
        scores = np.where(np.tri(trial.queries, trial.keys), scores, -np.inf)
    log_total = np.logaddexp.reduce(scores, axis=-1)
    weights = np.exp(scores - log_total[..., None])
    out = weights @ v
    described = (
        f"q of shape {q.shape}, k and v of shape {k.shape}{', causal' * bool(trial.is_causal)}"
    )
    levels = ", then ".join(f"{level:.3g}" for level, _ in groupby(trial.levels))
    described += f", with scores near {levels}" * bool(levels)
    described += ", with scores close together" * (trial.spread < 1)
    described += f", with is_causal = {trial.is_causal}" * (trial.is_causal > 1)
    if backward is None:
        outputs = {"out": out, "log_total": log_total}
        given: tuple[Any, ...] = q, k, v, trial.is_causal
    else:
        outputs = _gradients(q, k, v, weights, grad_out)
        given = q, k, v, out.astype(dtype), log_total.astype(dtype), grad_out, trial.is_causal
    launch = backward or launch_attention
    hint = trial.backward_hint if backward and trial.backward_hint else trial.hint
    return kernel_case(
        described, launch, given, outputs, hint, trial.advice, trial.tolerance, **budget
    )


def _gradients(q: Array, k: Array, v: Array, weights: Array, grad_out: Array) -> dict[str, Array]:
    grad_weights = grad_out.astype(float) @ v.mT
    grad_scores = weights * (grad_weights - (weights * grad_weights).sum(-1, keepdims=True))
    return {
        "grad_q": grad_scores @ k,
        "grad_k": grad_scores.mT @ q,
        "grad_v": weights.mT @ grad_out,
    }


def forward_cases(rng: Generator) -> Iterator[Case]:
    """The cases of 17.attention. Doubles come last, since they need a second compilation."""
    for trial in _FLOATS:
        yield _case(rng, trial)
    yield _case(
        rng,
        _Trial(1, 128, 256, _LONG),
        sectors_read=Limit(2048, _SHARE.format("keys and values")),
        sectors_written=Limit(1040, _ONCE),
        bank_conflicts=NO_CONFLICTS,
        barriers=Limit(100, _BARRIERS),
        atomics=NO_ATOMICS,
    )
    causal = _Trial(1, 128, 256, _LONG, is_causal=1)
    yield _case(rng, causal, sectors_read=Limit(1408, _SKIP.format("keys")))
    for trial in _DOUBLES:
        yield _case(rng, trial)


def backward_cases(rng: Generator, answer: GetAnswer) -> Iterator[Case]:
    """The same inputs for the challenge, with what a right forward would have returned."""

    def launch(*arguments: Any) -> Any:
        return launch_attention_backward(*arguments, body=answer())  # type: ignore[misc]

    for trial in _FLOATS:
        yield _case(rng, trial, launch)
    yield _case(
        rng,
        _Trial(1, 128, 128, _LONG),
        launch,
        sectors_read=Limit(12_000, _SHARE.format("vectors")),
        sectors_written=Limit(3072, _ONCE),
        barriers=Limit(200, _BARRIERS),
        atomics=NO_ATOMICS,
    )
    for trial in _DOUBLES:
        yield _case(rng, trial, launch)
