"""The half of a check that compares an answer's observations with the reference's.

It never runs a student's code, but only the reference and the known mistakes.
"""

import textwrap
import warnings
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, lru_cache

import numpy as np

from coursekit import binding
from coursekit.checks import localization, on_device, patterns, probing
from coursekit.checks.contrasts import contrast
from coursekit.checks.departures import Departures, Reference
from coursekit.checks.diagnoses import diagnose
from coursekit.checks.known_mistakes import KnownMistakes
from coursekit.checks.observations import (
    Failure,
    Observations,
    Outcome,
    show,
    unanswered,
)
from coursekit.checks.sweeps import Sweep, labels_by_trial
from coursekit.checks.verdict import CaseResult, Status, Verdict
from coursekit.errors import CannotCheck
from coursekit.model import SLOW_SECONDS, Case, Exercise, Observation
from coursekit.standalone import Stage
from minitorch.backends.emulator import NoCompiler, find_compiler
from minitorch.devices import Array

_QUICK_SECONDS = 10  # a check that is allowed longer is not run a second time, for its inputs


@lru_cache(maxsize=256)
def judge_for(exercise: Exercise, seed: int) -> "Judge":
    """The judge of an exercise, made once for each seed."""
    return Judge(exercise, seed)


class Judge:
    """Gives the verdicts on one exercise, for one seed."""

    def __init__(self, exercise: Exercise, seed: int) -> None:
        self.exercise, self.seed = exercise, seed
        if exercise.needs_compiler:
            try:
                find_compiler()
            except NoCompiler as error:
                raise CannotCheck(str(error)) from None
        self._reference = Reference(exercise, seed)
        self.cases, self.expected = self._reference.cases, self._reference.expected
        self._mistakes = KnownMistakes(self._reference)
        self._given: dict[str, Verdict] = {}  # by the digest of the observations
        self._trial_traits: dict[int, dict[str, set[patterns.Trait]]] = {}  # by case, then by name

    def verdict(
        self, observations: Observations, trace: Callable[[], Observations] | None = None
    ) -> Verdict:
        """Compare an answer's observations with the reference's, unless they were seen before.

        `trace` runs the answer once more, and is called only if that may locate a failure.
        """
        verdict = self._given.get(observations.digest) or self._verdict(observations)
        if observations.digest:
            self._given[observations.digest] = verdict
        return self.located(verdict, trace()) if trace and verdict.is_worth_tracing else verdict

    def located(self, verdict: Verdict, traced: Observations) -> Verdict:
        """The verdict with the branch that is to blame, if a traced run fails as the first did."""
        departures = self._reference.departures(traced)
        first = [(self.cases[number].description, label) for number, label in departures][:1]
        if traced.is_fatal or first != [(verdict.case, verdict.label)]:
            return verdict
        return replace(verdict, branch=localization.blame(self._reference, traced, departures))

    def accepts(self, observations: Observations) -> bool:
        """Would the verdict be a pass? This is quicker, as it explains no failure."""
        return observations.failure is None and not self._reference.departures(observations)

    def has_failed(self, so_far: Observations) -> bool:
        """Does the latest case rule out a pass, whatever the later ones show?"""
        return bool(self._reference.departures(so_far, only=len(so_far.outcomes) - 1))

    def _verdict(self, observations: Observations) -> Verdict:
        verdict, skipped = self._compare(observations), observations.skipped
        if skipped is None or verdict.passed or verdict.status == "blank":
            return verdict
        what = "It did not finish." if skipped.is_fatal else skipped.summary
        note = textwrap.indent(f"{skipped.lines}\n{what}", "  ")
        evidence = f"{verdict.evidence}\nbefore that, this line failed and was skipped\n{note}"
        # A time limit says nothing lasting about the answer, so such a verdict is tried again.
        status: Status = "timeout" if skipped.kind == "timeout" else verdict.status
        return replace(
            verdict, status=status, evidence=evidence, hint=skipped.advice or verdict.hint
        )

    def _compare(self, observations: Observations) -> Verdict:
        id, total = self.exercise.id, len(self.cases)
        if observations == unanswered():
            return blank(self.exercise)
        if failure := observations.failure:
            return _stopped_by(Verdict(id, "error", "it could not be checked"), failure)
        departures = self._reference.departures(observations)
        failing = {case for case, _ in departures}
        cases = tuple(CaseResult(c.description, n not in failing) for n, c in enumerate(self.cases))
        summary = f"{total - len(failing)} of {total} cases pass"
        if not departures:
            return Verdict(id, "passed", summary, cases=cases)
        is_unwritten = (isinstance(d, Failure) and d.kind == "blank" for d in departures.values())
        if all(is_unwritten) and len(departures) >= total - 1:  # a blank passes the static checks
            return blank(self.exercise)

        verdict = Verdict(id, "failed", summary, cases=cases)
        return self._explain(verdict, departures, observations)

    def _explain(
        self, verdict: Verdict, departures: Departures, observations: Observations
    ) -> Verdict:
        """The first departure is the evidence. The hint is the most specific one that fits."""
        (number, label), got = next(iter(departures.items()))
        case, observed = self.cases[number], self.expected[number][label]
        verdict = replace(verdict, case=case.description, label=label)
        if isinstance(got, Failure):
            verdict = _stopped_by(verdict, got)
            is_on_device = case.description == on_device.DESCRIPTION
            hint = verdict.hint or (on_device.ADVICE if is_on_device else case.hint)
            if verdict.hint and number > 0 and got.kind == "error" and not got.is_fatal:
                hint = f"{verdict.hint} {case.hint}".strip()  # why the earlier cases had no error
            verdict = replace(verdict, hint=hint)
        else:
            general = diagnose(observed, got, self._repeats(label, departures))
            text, marks = contrast(observed, got, self._inputs[number].arrays)
            verdict = replace(verdict, evidence=text, marks=marks, cause=f"wrong: {label}")
            verdict = replace(verdict, hint=_hint_for(observed, general, case, number == 0))
        if number < len(observations.outcomes):
            verdict = self._with_context(verdict, number, observations.outcomes[number])
        if case is not self.cases[-1]:  # the static checks run nothing
            verdict = replace(verdict, how_to_debug=_how_to_debug(self.exercise))
        if verdict.status != "timeout" and (mistake := self._mistakes.recognise(departures)):
            verdict = replace(verdict, hint=mistake.hint, mistake=mistake.name)
        if observations.is_fatal:  # the later cases never ran
            return verdict
        is_plain = case is not self.cases[-1] and case.description != on_device.DESCRIPTION
        if is_plain and not verdict.mistake and _can_be_traced(self.exercise):
            verdict = replace(verdict, is_worth_tracing=True)
        if isinstance(case, Sweep) and not verdict.mistake:
            return replace(verdict, pattern=self._pattern_in_sweep(case, departures))
        has_cause = bool(verdict.mistake or case.hint)
        return replace(verdict, pattern=self._pattern(departures, has_cause))

    def _with_context(self, verdict: Verdict, case: int, outcome: Outcome) -> Verdict:
        lines = [
            f"{label}: {show(outcome.values[label])}"
            for label, observed in self.expected[case].items()
            if observed.is_context and show(outcome.values.get(label, ""))
        ]
        return replace(verdict, context="\n".join(lines), printed=outcome.printed)

    def _pattern(self, departures: Departures, has_cause: bool) -> str:
        """What sets the cases that go wrong as the first does apart from those that do not."""
        (first, label), got = next(iter(departures.items()))
        failed = {case for case, _ in departures}
        tried = [n for n, inputs in enumerate(self._inputs) if inputs.traits]
        if isinstance(got, Failure):
            failing = {case for (case, _), each in departures.items() if isinstance(each, Failure)}
        else:
            failing = {case for case, each in departures if each == label}
            tried = [n for n in tried if label in self.expected[n]]
        shared = patterns.shared_by(
            [self._inputs[n].traits for n in tried if n in failing and first in tried],
            [self._inputs[n].traits for n in tried if n not in failed],
            has_cause,
        )
        wrong = {each for _, each in departures}
        halves = ("the result of forward", "the gradient for ")
        right = [n for n in self.expected[first] if n.startswith(halves) and n not in wrong]
        is_complete = not any(isinstance(each, Failure) for each in departures.values())
        if has_cause or not right or not is_complete:
            return shared
        return f"{shared} Right in every case: {'; '.join(right)}.".strip()

    def _pattern_in_sweep(self, sweep: Sweep, departures: Departures) -> str:
        """What sets the failing trials apart from the passing ones that are asked the same."""
        (number, label), got = next(iter(departures.items()))
        if isinstance(got, Failure):  # it ended the sweep, and one trial shows no pattern
            return ""
        if number not in self._trial_traits:
            inputs = self._inputs_of(list(sweep.trials.values()))
            pairs = zip(sweep.trials, inputs, strict=True)
            self._trial_traits[number] = {n: i.traits | patterns.named_traits(n) for n, i in pairs}
        trials = labels_by_trial(sweep, self.expected[number])
        asked = next((label.removesuffix(n) for n, each in trials.items() if label in each), "")
        failing, passing = [], []
        for name, labels in trials.items():
            wrong = [departures[number, each] for each in labels if (number, each) in departures]
            traits = self._trial_traits[number].get(name, set())
            if wrong:
                failing.append(traits)
            elif asked + name in labels:
                passing.append(traits)
            if any(isinstance(each, Failure) for each in wrong):
                break
        return patterns.shared_in_sweep(failing, passing)

    @cached_property
    def _inputs(self) -> list[patterns.Inputs]:
        return self._inputs_of(self.cases)

    def _inputs_of(self, cases: list[Case]) -> list[patterns.Inputs]:
        """For each case. A sweep has none, nor has a case on a device or with no reference."""

        def inputs_of(case: Case) -> patterns.Inputs:
            is_special = case is self.cases[-1] or case.description == on_device.DESCRIPTION
            is_special |= case.is_sweep
            if is_special or case.expected is not None or self.exercise.seconds > _QUICK_SECONDS:
                return patterns.Inputs()
            with probing.undisturbed():
                return patterns.inputs_of(case, self.exercise)

        with binding.only({}), warnings.catch_warnings(action="ignore"):
            return [inputs_of(case) for case in cases]

    def _repeats(self, label: str, departures: Departures) -> list[tuple[Array, Array]]:
        pairs = [
            (self.expected[case][label].value, got)
            for (case, each), got in departures.items()
            if each == label
        ]
        return [(a, b) for a, b in pairs if isinstance(a, np.ndarray) and isinstance(b, np.ndarray)]


def blank(exercise: Exercise) -> Verdict:
    """The verdict on an answer that has not been written."""
    is_stub = "NotImplementedError" in getattr(exercise, "starter", "NotImplementedError")
    task = (
        "Replace `raise NotImplementedError` with your code" if is_stub else "Edit the cell above"
    )
    return Verdict(
        exercise.id, "blank", "not answered yet", hint=f"{task}, and run both cells again."
    )


def _hint_for(observed: Observation, general: str, case: Case, is_first: bool) -> str:
    """For a wrong value. The hint of a first case or a sweep is broad, and follows a diagnosis."""
    if observed.is_telling:
        return observed.advice
    if general and case.hint and (is_first or case.is_sweep):
        return f"{general} {case.hint}"
    return case.hint or general or observed.advice


def _stopped_by(verdict: Verdict, failure: Failure) -> Verdict:
    evidence = "\n".join(filter(None, [failure.lines, failure.summary]))
    status: Status = "timeout" if failure.kind == "timeout" else "error"
    return replace(
        verdict, status=status, evidence=evidence, cause=failure.summary, hint=failure.advice
    )


def _is_in_c(exercise: Exercise) -> bool:
    return exercise.needs_compiler and exercise.name.endswith("_body")


def _can_be_traced(exercise: Exercise) -> bool:
    """Training is too slow to repeat. In a project's long code, some branch fits any failure."""
    is_long = exercise.seconds > SLOW_SECONDS or isinstance(exercise, Stage)
    return not (is_long or _is_in_c(exercise))


def _how_to_debug(exercise: Exercise) -> str:
    if _is_in_c(exercise):
        return 'To watch a thread: printf("%lld\\n", i); in the kernel, and run the check again.'
    return f'To step through this case: check("{exercise.id}", debug=True)'
