"""A sweep: one case of many small trials, which combine what earlier cases try one at a time."""

import random
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from coursekit.model import Case, Observation, Probe

T = TypeVar("T")
_STOPPED = "it stopped at"


class Chooser:
    """Choices that are the same in every check, so that a private seed changes values alone."""

    def __init__(self) -> None:
        self._stream = random.Random(0)

    def __call__(self, options: Sequence[T]) -> T:
        return options[int(self._stream.random() * len(options))]


@dataclass(frozen=True)
class Sweep(Case):
    """A case that keeps its trials, by name, so that a diagnosis can tell them apart."""

    trials: Mapping[str, Case] = field(kw_only=True)


def sweep_of(description: str, trials: Iterable[Case], features: str = "their features") -> Case:
    """All the trials as one case. Each label names its trial, and so does an error's context."""
    named: dict[str, Case] = {}
    for number, trial in enumerate(trials, 1):
        named[trial.description + f" (trial {number})" * (trial.description in named)] = trial

    def probe() -> Probe:
        for name, trial in named.items():
            yield Observation(_STOPPED, name, is_context=True)
            for each in trial.probe():
                if not each.is_context:
                    yield each.labelled(f"{each.label}, for {name}")
        yield Observation(_STOPPED, "", is_context=True)  # an empty context is not shown

    hint = (
        f"The simpler cases pass, and this one combines {features}. Which of them meet in the "
        "input below? Look for a shortcut or a special case in your code that this input takes."
    )
    return Sweep(description, probe, hint=hint, is_sweep=True, trials=named)


def labels_by_trial(case: Case, observed: Mapping[str, Observation]) -> dict[str, list[str]]:
    """The labels that are compared, by their trial's name. A plain case is one nameless trial."""
    names = case.trials if isinstance(case, Sweep) else {}
    grouped: dict[str, list[str]] = {}
    for label in (label for label, each in observed.items() if not each.is_context):
        endings = (label[each.end() :] for each in re.finditer(", for ", label))
        grouped.setdefault(next((each for each in endings if each in names), ""), []).append(label)
    return grouped
