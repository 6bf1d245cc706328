"""What the reference does on each case, and where an answer departs from that."""

import warnings
from dataclasses import replace

from coursekit import binding
from coursekit.checks import probing
from coursekit.checks.observations import Failure, Observations, Outcome, Value, agree, plain
from coursekit.model import Case, Exercise, Observation

# Where and how an answer departs from the reference: by (case, label), the value that it gave
# there, or the failure that stopped it there.
Departures = dict[tuple[int, str], Value | Failure]
_NOT_REACHED = Failure("error", "The check could not get this far.")


class Reference:
    """One exercise's cases for one seed, with the observations that are expected of each."""

    def __init__(self, exercise: Exercise, seed: int) -> None:
        self.exercise, self.seed = exercise, seed
        self.cases = probing.cases(exercise, None, seed)
        with binding.only({}), warnings.catch_warnings(action="ignore"):
            self.expected = [_expectations(case) for case in self.cases]

    def departures(self, observations: Observations, only: int | None = None) -> Departures:
        """In the order of the cases, but for likely causes, which come first.

        `only` is the number of one case to look at.
        """
        departures: Departures = {}
        for case, expected in enumerate(self.expected):
            if only not in (None, case):
                continue
            outcomes = observations.outcomes
            outcome = outcomes[case] if case < len(outcomes) else Outcome()
            for label, observed in expected.items():
                if label not in outcome.values:
                    departures[case, label] = outcome.failure or _NOT_REACHED
                    break
                got = outcome.values[label]
                if not observed.is_context and not agree(observed.value, got, observed.tolerance):
                    departures[case, label] = got
            else:
                if outcome.failure:  # after its last observation
                    departures.setdefault((case, label), outcome.failure)
        suspects: Departures = {
            key: got
            for key, got in departures.items()
            if self.expected_at(key).is_suspect and not isinstance(got, Failure)
        }
        return suspects | departures if len(suspects) < len(departures) else {}

    def expected_at(self, key: tuple[int, str]) -> Observation:
        """By the number of its case, and its label."""
        case, label = key
        return self.expected[case][label]


def _expectations(case: Case) -> dict[str, Observation]:
    with probing.undisturbed():
        found = case.probe() if case.expected is None else case.expected
        return {each.label: replace(each, value=plain(each.value)) for each in found}
