"""The bug hunt of chapter 02: the student writes the test for a Function with two inputs."""

from collections.abc import Iterator
from dataclasses import replace
from enum import Enum

import numpy as np
from numpy.random import Generator

from coursekit.checks.hunts import hunt_cases
from coursekit.model import Case, GetAnswer, Observation, Probe
from coursekit.standalone import Hunt
from minitorch import Tensor
from minitorch.autograd import Context, Function

from . import hypot_variants as variants

_STARTER = '''
import numpy as np

from minitorch import Tensor
from minitorch.autograd import Context


def test_hypot(candidate):
    """Assert that the candidate keeps every promise of Hypot."""
    raise NotImplementedError  # about 20 lines
'''
_FIRST = (
    "This version is right, so look at the line that failed. Is your expected value right, and "
    "found without overflow? Does your tolerance suit float32, and large numbers? And a tensor's "
    ".dtype never equals one of NumPy's: compare .array.dtype with those."
)
_FRUGAL = (
    "You accept one right version, and not this one. It rounds differently, and returns None for "
    "a gradient that nobody needs. Do you compare with == or too tight a tolerance, or use a "
    "gradient that you did not ask for?"
)
_NOT_PROMISED = (
    "Your test rejects a right version, and gives it an input about which nothing is promised. "
    "Any result is allowed there. Does the line that failed use that input?"
)
Calls = list[tuple[Tensor, Tensor]]


class _Fault(Enum):
    """The value is what a student reads when their test lets the fault through."""

    IGNORES_INCOMING = "backward lacks a factor of the chain rule"
    LOSES_SIGN = "a gradient has the wrong sign for some inputs"
    AVERAGES_INCOMING = "backward lets one element affect another"
    CHANGES_INCOMING = "backward changes something that is not its own"
    SWAPS_NEEDS = "backward sometimes skips a gradient that is needed"
    WIDENS = "the result sometimes has the wrong dtype"
    OVERFLOWS = "forward fails on the way to a result that would fit"
    SHARES_STATE = "one call disturbs another"


_ADVICE = {
    _Fault.IGNORES_INCOMING: variants.IGNORES_INCOMING,
    _Fault.LOSES_SIGN: variants.LOSES_SIGN,
    _Fault.AVERAGES_INCOMING: variants.AVERAGES_INCOMING,
    _Fault.CHANGES_INCOMING: variants.CHANGES_INCOMING,
    _Fault.SWAPS_NEEDS: variants.SWAPS_NEEDS,
    _Fault.WIDENS: variants.WIDENS,
    _Fault.OVERFLOWS: variants.OVERFLOWS,
    _Fault.SHARES_STATE: variants.SHARES_STATE,
}


def _candidate(
    calls: Calls, fault: _Fault | None = None, *, is_frugal: bool = False
) -> type[Function]:
    """A class named Hypot. A frugal one scales by hand, and skips gradients that nobody needs."""
    latest: list[Tensor] = []

    class Hypot(Function):
        @staticmethod
        def forward(ctx: Context, a: Tensor, b: Tensor) -> Tensor:
            xp, p, q = a.xp, a.array, b.array
            calls.append((a, b))
            if fault is _Fault.OVERFLOWS:
                c = Tensor(xp.sqrt(p * p + q * q))
            elif fault is _Fault.WIDENS:
                c = Tensor(xp.hypot(p, q).astype("float64"))
            elif is_frugal:
                larger = xp.maximum(abs(p), abs(q))
                c = Tensor(larger * xp.sqrt((p / larger) ** 2 + (q / larger) ** 2))
                if c.array.dtype == np.float64:  # so that the last digit differs even at (3, 4)
                    c = Tensor(c.array * (1 - 2**-53))
            else:
                c = Tensor(xp.hypot(p, q))
            ctx.save_for_backward(a, b, c)
            latest[:] = a, b, c
            return c

        @staticmethod
        def backward(ctx: Context, grad_c: Tensor) -> tuple[Tensor | None, Tensor | None]:
            a, b, c = latest if fault is _Fault.SHARES_STATE else ctx.saved_tensors
            need_a, need_b = ctx.needs_input_grad if is_frugal else (True, True)
            match fault:  # two of them spoil one gradient each, so that a test has to look at both
                case _Fault.IGNORES_INCOMING:
                    return a / c, grad_c * (b / c)
                case _Fault.LOSES_SIGN:
                    a, b = a.abs(), b.abs()
                case _Fault.AVERAGES_INCOMING:
                    return grad_c * (a / c), grad_c.mean() * (b / c)
                case _Fault.CHANGES_INCOMING if grad_c.array.flags.writeable:
                    grad_c.array /= c.array
                    return grad_c * a, grad_c * b
                case _Fault.SWAPS_NEEDS:
                    need_b, need_a = ctx.needs_input_grad
            return grad_c * (a / c) if need_a else None, grad_c * (b / c) if need_b else None

    return Hypot


def _not_promised(a: Tensor, b: Tensor) -> str:
    """What puts these inputs outside the promises, if anything does."""
    if a.shape != b.shape or a.dtype != b.dtype:
        return "inputs that differ in shape or dtype"
    if a.array.dtype not in (np.float32, np.float64):
        return f"inputs of {a.array.dtype}"
    with np.errstate(all="ignore"):
        distance = np.hypot(a.array, b.array)
    if not np.isfinite(distance).all():
        return f"a point whose distance does not fit in {a.array.dtype}"
    return "" if distance.all() else "the origin"


def _watching_inputs(case: Case, calls: Calls, hint: str) -> Case:
    """A right version's case, which puts a rejection down to a forbidden input if there is one."""

    def probe() -> Probe:
        calls.clear()
        *context, outcome = case.probe()
        is_rejected = outcome.value != "accepts it"
        found = (_not_promised(a, b) for a, b in calls if is_rejected)
        yield from context
        label = "inputs that the promises do not cover"
        yield Observation(label, next(filter(None, found), "none"), _NOT_PROMISED, is_telling=True)
        yield outcome

    return replace(case, probe=probe, hint=hint)


def _cases(rng: Generator, answer: GetAnswer) -> Iterator[Case]:
    calls: Calls = []
    frugal = _candidate(calls, is_frugal=True)
    right = {
        "it always computes both gradients": _candidate(calls),
        "it rounds differently, and skips gradients that nobody needs": frugal,
    }
    faults = {fault.value: _candidate([], fault) for fault in _Fault}
    advice = {fault.value: words for fault, words in _ADVICE.items()}
    *accepting, rejecting = hunt_cases(rng, answer, right, faults, advice)
    for case, hint in zip(accepting, [_FIRST, _FRUGAL], strict=True):
        yield _watching_inputs(case, calls, hint)
    yield rejecting


HYPOT = Hunt(
    "02.hypot",
    f"{__name__}_answer:test_hypot",
    _cases,
    variants.MISTAKES,
    variants.ALTERNATIVES,
    starter=_STARTER,
)
