"""Judging a test that a student has written, on right versions and on planted faults."""

from collections.abc import Callable, Iterator, Mapping, Set
from typing import Any

import numpy as np

from coursekit.checks.failures import students_line
from coursekit.model import Case, GetAnswer, Observation, Probe
from minitorch import Tensor, ones_like
from minitorch.autograd import Context, Function

_TOO_STRICT = (
    "Your test rejects code that is right. Check your own expected value on the line that failed. "
    "Give only inputs that the description allows, assert only what it promises, and allow for "
    "rounding."
)
_TOO_LAX = (
    "Each fault in that list shows on some input that your test never tries, or in some way that "
    "it never looks at. What would tell it from a right version?"
)
_NEARLY_ALL = (
    "Nearly all the faults get past your test. Does it call the version that it is given on "
    "several kinds of input, and fail an assert on a wrong result? A return inside the loop, a "
    "print or an `except` would hide the failures."
)


class IgnoresItsSeed(Function):
    """A fault to plant: the identity, with a backward that is right under a plain sum alone."""

    @staticmethod
    def forward(ctx: Context, x: Tensor) -> Tensor:
        return x.clone()

    @staticmethod
    def backward(ctx: Context, seed: Tensor) -> Tensor:
        return ones_like(seed)


def hunt_cases(
    rng: np.random.Generator,
    answer: GetAnswer,
    right: Mapping[str, Any],
    faults: Mapping[str, Any],
    advice: Mapping[str, str] | None = None,
) -> Iterator[Case]:
    """The answer is called on one candidate at a time, and rejects it by raising.

    The student reads a fault's name when their test lets it through. So the name says what kind
    of thing is wrong, and leaves the input that shows it to be found. `advice` holds, by a
    fault's name, what to tell a test that lets it through before any other.
    """

    def accepts(candidate: Any) -> Callable[[], Probe]:
        def probe() -> Probe:
            rejection = _rejection(answer(), candidate, AssertionError)
            yield Observation("your test said", rejection or "", is_context=True)
            outcome = "accepts it"
            if rejection is not None:  # a known mistake must not be taken for one that rejects all
                others = [each for each in right.values() if each is not candidate]
                is_alone = any(_rejection(answer(), each, Exception) is None for each in others)
                outcome = "rejects it" + ("" if is_alone else ", and every other right version")
            yield Observation("your test", outcome, _TOO_STRICT)

        return probe

    for name, candidate in right.items():
        yield Case(f"a right version: {name}", accepts(candidate))

    everything = [*faults.items(), *right.items()]
    order = rng.permutation(len(everything))  # so that a test cannot go by the order of its calls

    def findings(passed: Set[str]) -> Probe:
        missed = [name for name in faults if name in passed]
        if advice:
            yield Observation("all the faults that get through", "; ".join(missed), is_context=True)
            caught = len(faults) - len(missed)
            yield Observation("it catches more than two faults", caught > 2, _NEARLY_ALL)
            for name, words in advice.items():
                yield Observation(fault_label(name), name not in missed, words)
        listed = "\n".join(missed) or "none"
        yield Observation("planted faults that it lets through", listed, _TOO_LAX)
        yield Observation("it still accepts the right ones", right.keys() <= passed, _TOO_STRICT)

    def rejects() -> Probe:
        tried = (everything[n] for n in order)
        yield from findings({name for name, f in tried if not _rejection(answer(), f, Exception)})

    expected = list(findings(right.keys()))
    yield Case(f"{len(faults)} planted faults, among the right versions", rejects, expected)


def fault_label(name: str) -> str:
    """The label of the observation on one planted fault."""
    return f"it catches the fault “{name}”"


def _rejection(test: Callable[[Any], object], candidate: Any, kind: type[Exception]) -> str | None:
    """What the test said against the candidate. A test that returns False rejects it too."""
    try:
        result = test(candidate)
    except kind as error:
        said = f"{type(error).__name__}: {error}".removesuffix(": ")
        return f"{said}\n  {students_line(error)}".rstrip()
    return "it returned False" if isinstance(result, bool | np.bool_) and not result else None
