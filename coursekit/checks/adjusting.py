"""Adjusting a ready-made case: how closely it compares, and what it advises.

Ordinary cases compare roughly, so that a stray epsilon first fails the case whose hint names it.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from coursekit.model import Case, Observation, Probe
from minitorch import Tensor

_PRECISE = (
    "This case compares float64 results to 13 digits, and the earlier ones to 4. Is a small "
    "constant added to a logarithm's argument or to a denominator, or is something clamped, "
    "rounded, or converted to float32? The exact formula needs none of that."
)


def telling(label: str, value: object, advice: str) -> Observation:
    """An observation whose advice is shown in place of its case's hint."""
    return Observation(label, value, advice, is_telling=True)


def roughly(case: Case, hint: str = "", tolerance: float = 1e-4) -> Case:
    """The same case, with a tolerance that float32 meets too."""

    def probe() -> Probe:
        for each in case.probe():
            yield replace(each, tolerance=tolerance)

    return replace(case, probe=probe, hint=hint)


def precisely(case: Case, tolerance: float = 1e-13) -> Case:
    """The same case, with a tolerance that only float64 and the exact formula meet."""
    return roughly(case, _PRECISE, tolerance)


def in_parts(case: Case, label: str, parts: Mapping[str, tuple[Any, str]]) -> Case:
    """The same case, which first compares parts of one gradient, each of which isolates a term.

    `parts` holds an index and advice, by the words that say where the part lies.
    """

    def probe() -> Probe:
        for each in case.probe():
            if each.label == label:
                for where, (index, advice) in parts.items():
                    part = each.value.array[index] if isinstance(each.value, Tensor) else None
                    yield Observation(f"{label}, {where}", part, advice, each.tolerance)
            yield each

    return replace(case, probe=probe)


def advising(case: Case, advice: dict[str, str]) -> Case:
    """The same case, with other advice for the observations that have these labels."""

    def probe() -> Probe:
        for each in case.probe():
            yield replace(each, advice=advice.get(each.label, each.advice))

    return replace(case, probe=probe)
