"""The bug hunt of chapter 14: the student writes the test for causal attention."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import TypeAlias

from numpy.random import Generator

from coursekit.checks.hunts import IgnoresItsSeed, fault_label, hunt_cases
from coursekit.model import Case, GetAnswer, Observation, Probe
from coursekit.standalone import Hunt
from minitorch import Tensor, ones, where

from .leaks_variants import ALTERNATIVES, MISTAKES

_Attend: TypeAlias = Callable[[Tensor, Tensor, Tensor], Tensor]
_STARTER = '''
import minitorch


def test_attention(attend) -> None:
    """Fail an assert unless attend(query, key, value) is causal attention."""
    raise NotImplementedError  # about 15 lines
'''


def _scores(q: Tensor, k: Tensor) -> Tensor:
    return q @ k.mT / math.sqrt(q.shape[-1])


def _future(q: Tensor, first: int = 1) -> Tensor:
    return ones(q.shape[-2], q.shape[-2], device=q.device).triu(first).bool()


def _masked(q: Tensor, k: Tensor) -> Tensor:
    return _scores(q, k).masked_fill(_future(q), -math.inf)


def _plain(q: Tensor, k: Tensor, v: Tensor) -> Tensor:
    return _masked(q, k).softmax(-1) @ v


def _transposed(q: Tensor, k: Tensor, v: Tensor) -> Tensor:
    scores: Tensor = k @ (q * q.shape[-1] ** -0.5).mT
    return (v.mT @ scores.masked_fill(_future(q).T, -math.inf).softmax(-2)).mT


def _dividing_last(q: Tensor, k: Tensor, v: Tensor) -> Tensor:
    scores = _masked(q, k)
    powers = (scores - scores.amax(-1, keepdim=True).detach()).exp()
    return powers @ v / powers.sum(-1, keepdim=True)


def _one_step_ahead(q: Tensor, k: Tensor, v: Tensor) -> Tensor:
    return _scores(q, k).masked_fill(_future(q, 2), -math.inf).softmax(-1) @ v


def _down_the_columns(q: Tensor, k: Tensor, v: Tensor) -> Tensor:
    return _masked(q, k).softmax(-2) @ v


def _as_one_sequence(q: Tensor, k: Tensor, v: Tensor) -> Tensor:
    return _plain(q.flatten(0, -2), k.flatten(0, -2), v.flatten(0, -2)).reshape(v.shape)


def _with_a_finite_mask(q: Tensor, k: Tensor, v: Tensor) -> Tensor:
    """It leaks if the visible scores are very low, and also if a hidden one is very high."""
    scores = _scores(q, k)
    return where(_future(q), scores.relu() - 1e4, scores).softmax(-1) @ v


def _with_a_short_mask(q: Tensor, k: Tensor, v: Tensor) -> Tensor:
    hidden = _future(q)
    hidden[32:] = False
    return _scores(q, k).masked_fill(hidden, -math.inf).softmax(-1) @ v


def _scaled_by_the_values(q: Tensor, k: Tensor, v: Tensor) -> Tensor:
    return _plain(q * math.sqrt(q.shape[-1] / v.shape[-1]), k, v)


def _overflowing(q: Tensor, k: Tensor, v: Tensor) -> Tensor:
    powers = _masked(q, k).exp()
    return powers / powers.sum(-1, keepdim=True) @ v


def _with_constant_keys(q: Tensor, k: Tensor, v: Tensor) -> Tensor:
    return _plain(q, k.detach() + 0 * k, v)  # still in the graph, so that nothing raises


def _with_detached_keys(q: Tensor, k: Tensor, v: Tensor) -> Tensor:
    return _plain(q, k.detach(), v)


def _ignoring_its_seed(q: Tensor, k: Tensor, v: Tensor) -> Tensor:
    return IgnoresItsSeed.apply(_plain(q, k, v))


_RIGHT = {
    "the plain one": _plain,
    "one that works on transposed matrices": _transposed,
    "one that divides last, and so rounds differently": _dividing_last,
}
_CONSTANT_KEYS = "every result is right, but it would train wrongly"
# By name: the faulty version, and what to tell a test that lets it through.
_FAULTS = {
    "the mask is off by one": (
        _one_step_ahead,
        "This fault shows on almost any input with two positions or more. Does your test assert "
        "its comparison, against something that does not come from attend, and on values that "
        "differ from position to position?",
    ),
    "softmax runs along the wrong axis": (
        _down_the_columns,
        "This version is causal, but its weights are wrong. Does your test compare the numbers "
        "themselves with ones that you trust?",
    ),
    "one sample can see another": (
        _as_one_sequence,
        "A fault that mixes samples needs at least two, with different values. Does your test try "
        "that, and compare more than the first sample?",
    ),
    "the future leaks in at some positions only": (
        _with_a_short_mask,
        "A mask can be right up to some length only. Does your test try sequences as long as the "
        "description allows, and compare every position? The last one has no future to hide.",
    ),
    "the future leaks in, depending on the size of the scores": (
        _with_a_finite_mask,
        "The size of the scores matters: a finite mask hides the future only while they are small "
        "beside it. Do yours reach hundreds of thousands, of both signs, and do you compare the "
        "results there?",
    ),
    "the scale comes from the wrong tensor": (
        _scaled_by_the_values,
        "A wrong size is right by luck where two sizes are equal. Do d and E differ in your test, "
        "on scores that differ, and are mild enough for the scale to matter?",
    ),
    "some results are NaN": (
        _overflowing,
        "Are your scores large enough for exp to overflow, and does a NaN then reach an assert and "
        "fail it? Every comparison with NaN is false, so Python's max can drop it from a worst "
        "error. Asserting that no error is large lets it through, as does equal_nan.",
    ),
    _CONSTANT_KEYS: (
        _with_constant_keys,
        "Your test runs a backward pass, but misses a wrong gradient. Does it compare all three, "
        "on mild scores too? Or is a gradient compared with itself? A second backward adds into "
        "the same .grad tensor, even after zero_(), so keep a copy.",
    ),
    "one input gets no gradient at all": (
        _with_detached_keys,
        "This version cuts one input off from the graph. Does your test skip a gradient that is "
        "None, or catch the error about an unused input? A missing gradient counts as zeros, and "
        "has to be compared too.",
    ),
    "its gradients are right under one loss only": (
        _ignoring_its_seed,
        "This backward is right if the incoming gradient is all ones, as it is under a plain sum. "
        "Does your test try another?",
    ),
}
_NO_BACKWARD = (
    "Some faults leave every result right, and no backward pass of yours goes through attend. "
    "Do its inputs require gradients, and is it attend's result that you differentiate?"
)


def _cases(rng: Generator, answer: GetAnswer) -> Iterator[Case]:
    passes: list[Tensor] = []  # a tensor for each backward pass through a version

    def anonymous(version: _Attend) -> _Attend:
        def attend(query: Tensor, key: Tensor, value: Tensor) -> Tensor:
            result = version(query, key, value)
            if result.requires_grad:
                try:
                    result.register_hook(passes.append)
                except RuntimeError:  # vmap allows no hook, so assume that a pass follows
                    passes.append(result)
            return result

        return attend

    right = {name: anonymous(version) for name, version in _RIGHT.items()}
    faults = {name: anonymous(version) for name, (version, _) in _FAULTS.items()}
    advice = {name: words for name, (_, words) in _FAULTS.items()}
    *accepting, rejecting = hunt_cases(rng, answer, right, faults, advice)

    def with_cause(observations: Iterable[Observation]) -> Probe:
        for each in observations:
            if each.label == fault_label(_CONSTANT_KEYS):
                is_tried = bool(each.value or passes)
                yield Observation("your test differentiates attend", is_tried, _NO_BACKWARD)
            yield each

    def probe() -> Probe:
        passes.clear()
        yield from with_cause(rejecting.probe())

    yield from accepting
    yield replace(rejecting, probe=probe, expected=list(with_cause(rejecting.expected or ())))


LEAKS = Hunt(
    "14.leaks",
    f"{__package__}.leaks_answer:test_attention",
    _cases,
    MISTAKES,
    ALTERNATIVES,
    starter=_STARTER,
    given=["minitorch.func", "minitorch.vmap", "minitorch.autograd.forward_ad"],
)
