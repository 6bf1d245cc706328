"""What a learner is told about an answer that is no known mistake."""

from dataclasses import replace
from functools import partial

import numpy as np
import pytest

from coursekit import catalog
from coursekit.answers.loader import program_in
from coursekit.checks.diagnoses import diagnose
from coursekit.checks.judging import Judge
from coursekit.checks.observations import Observations, Outcome, plain
from coursekit.checks.probing import observe, observe_program
from coursekit.model import Case, Mistake, Observation
from minitorch import shapes
from tests.support import edited, verdict_on


@pytest.mark.parametrize(
    ("id", "edits", "words"),
    [
        ("02.exp", {"grad_y * y": "-grad_y * y"}, "sign is flipped"),
        ("02.exp", {"grad_y * y": "3 * grad_y * y"}, "3 times the right one"),
        ("02.sigmoid", {"grad_y * y": "y"}, "as if the incoming gradient were 1"),
        ("02.exp", {"x.xp.exp(x.array)": "x.exp().array"}, "calls itself through the engine"),
        ("01.multiply", {"a.value * b.value": "(a * b).value"}, "calls itself through the engine"),
        ("02.exp", {"x.xp.exp(x.array)": "x.xp.exp(x)"}, "A Tensor and a raw array"),
        (
            "02.exp",
            {"        return y": "        ctx.run = abs\n        return y"},
            "ctx.run hides",
        ),
        ("02.exp", {"def backward": "def backwards"}, "no method named backward"),
        ("02.exp", {"return grad_y * y": "raise NotImplementedError"}, "as it was handed out"),
        ("02.exp", {"return grad_y * y": "return grad_y.mul_(y)"}, "`*=` changes the old"),
        ("02.exp", {"exp(x.array)": "exp(x.array.astype(float))"}, "widened the result"),
        ("01.tanh", {"((x, 1 - y * y),)": "(x, 1 - y * y)"}, "needs its comma"),
        ("01.tanh", {"math.tanh": "tanhh"}, "Check the spelling"),
        ("01.tanh", {"math.tanh(x.value)": "math.tanh(x)"}, "wants a plain number"),
        ("01.numerical_derivative", {"(2 * step)": "(2 * h)"}, "was given f, x, step"),
        ("01.topological_order", {"= set()": "= {}"}, "An empty set is set()"),
        ("02.call_backward", {"len(ctx.next_functions):": "len(grads):"}, "not for each output"),
        ("03.propagate", {"waiting_for[target] -= 1": "pass"}, "It never became ready"),
        ("03.accumulate", {"leaf.grad.add_(grad)": "pass"}, "overwritten"),
    ],
)
def test_general_diagnoses(id, edits, words):
    verdict = verdict_on(id, edited(id, edits))
    assert not verdict.passed
    assert words in " ".join(str(verdict).split())


@pytest.mark.parametrize(
    ("expected", "got", "words"),
    [
        ([[1, 2], [3, 4]], [[1, 3], [2, 4]], "transposed"),
        ([[3], [7]], [3, 7], "their shape is not"),
        ([[3], [7]], [[1, 2], [3, 4]], "summed away"),
        ([1, 2], [1, np.nan], "NaN"),
    ],
)
def test_diagnoses_of_arrays(expected, got, words):
    assert words in diagnose(Observation("it", plain(np.array(expected))), plain(np.array(got)), [])


def test_a_failure_shows_the_smallest_case_the_students_line_and_what_was_printed():
    cell = edited(
        "01.power", {"    return": "    print('slope', slope)\n    1 / x.value\n    return"}
    )
    text = str(verdict_on("01.power", cell))
    assert "\n\nSmallest failure: x = 0, exponent = 2\n" in text
    assert "in power:  1 / x.value" in text and "your code printed\n    slope 0.0" in text
    assert "coursekit" not in text


def test_an_error_never_gets_the_advice_that_is_meant_for_a_wrong_value():
    verdict = verdict_on(
        "01.topological_order", edited("01.topological_order", {"[(output, False)]": "1 / 0"})
    )
    assert (verdict.cause, verdict.hint) == ("ZeroDivisionError: division by zero", "")


def test_a_known_mistake_is_recognised_by_its_error_in_other_code():
    cell = edited(
        "01.backpropagate", {"reversed(topological_order(output))": "topological_order(output)"}
    )
    assert verdict_on("01.backpropagate", cell).mistake == "reads an entry that is not there yet"


def test_a_variable_left_over_from_a_demonstration_is_named_as_the_cause():
    cell = edited(
        "02.exp", {"(y,) = ctx.saved_tensors": "pass"}, "import minitorch\ny = minitorch.ones(2)"
    )
    assert "an earlier cell left behind" in verdict_on("02.exp", cell).hint
    constant = "import minitorch\nONE = minitorch.ones(())"
    assert verdict_on("02.sigmoid", edited("02.sigmoid", {"(1 - y)": "(ONE - y)"}, constant)).passed


def test_a_known_mistake_is_recognised_beside_a_second_fault():
    cell = edited("02.exp", {"grad_y * y": "y", "x.xp.exp": "np.exp"}, "import numpy as np")
    assert verdict_on("02.exp", cell).mistake == "ignores the incoming gradient"


@pytest.mark.parametrize(
    ("imports", "call", "passes"),
    [
        ("from numpy import exp as e", "e", False),
        ("import numpy\ndef helper(a):\n    return numpy.exp(a)", "helper", False),
        ("import numpy as np", "(lambda a: np.e**a)", True),
    ],
)
def test_numpy_is_found_through_aliases_and_helpers(imports, call, passes):
    assert verdict_on("02.exp", edited("02.exp", {"x.xp.exp": call}, imports)).passed == passes


@pytest.mark.parametrize(
    "definition",
    [
        "class Exp(original.Exp): pass",
        "class Exp(Function):\n    forward, backward = original.Exp.forward, original.Exp.backward",
    ],
)
def test_handing_the_exercise_back_to_the_engine_earns_nothing(definition):
    cell = f'import minitorch.ops.elementwise as original\n@answer("02.exp")\n{definition}'
    assert verdict_on("02.exp", cell).status == "error"


def test_observations_cross_as_json_unchanged():
    values = {
        "a": np.array([[np.nan, np.inf]]),
        "b": np.zeros((0, 2)),
        "c": "∂",
        "d": np.array(0.1),
    }
    (outcome,) = Observations.from_json(Observations([Outcome(values)]).to_json()).outcomes
    for label, value in values.items():
        np.testing.assert_array_equal(outcome.values[label], value, strict=True)


@pytest.mark.parametrize("text", ["", "[]", '{"outcomes": [{"values": {"a": [[9], []]}}]}'])
def test_malformed_observations_are_an_error(text):
    assert Observations.from_json(text).failure.kind == "error"


@pytest.mark.parametrize("digits", ["", "00", "0" * 15, "0" * 32, "z" * 16])
def test_an_array_whose_bytes_do_not_fit_is_an_error(digits):
    text = Observations([Outcome({"a": np.zeros(1)})]).to_json()
    assert Observations.from_json(text).failure is None
    assert Observations.from_json(text.replace("0" * 16, digits)).failure.kind == "error"


def test_an_answer_cannot_claim_the_verdict_on_other_observations():
    exercise = catalog.exercise("01.tanh")
    judge, program = Judge(exercise, 0), program_in(edited(exercise.id, {}), exercise)
    right = Observations.from_json(observe_program(exercise, program, 0).to_json())
    assert judge.verdict(right).passed
    claim = Observations(right.outcomes[:1], digest=right.digest)
    assert not judge.verdict(Observations.from_json(claim.to_json())).passed


def test_a_shared_error_names_no_mistake_if_the_answer_fails_in_other_cases_too():
    def raising(condition):
        return {"    y = ": f"    assert not ({condition})\n    y = "}

    known = Mistake("refuses 0", raising("x.value == 0"), hint="Why not 0?")
    exercise = replace(catalog.exercise("01.tanh"), mistakes=[known])

    def mistake_in(condition):
        program = program_in(edited("01.tanh", raising(condition)), exercise)
        return Judge(exercise, 0).verdict(observe_program(exercise, program, 0)).mistake

    assert mistake_in("not x.value") == "refuses 0"
    assert mistake_in("x.value == 0 or x.value > 100") == ""


def hint_for(wrong, observation):
    """On two cases, of which the second has a hint, and is the one that `wrong` fails."""

    def cases(rng):
        for size, hint in [(1, ""), (2, "Here there are two.")]:
            yield Case(f"{size}", partial(probe, size), hint=hint)

    def probe(size):
        yield replace(observation, value=shapes.contiguous_strides((size,)))

    exercise = replace(catalog.exercise("04.contiguous_strides"), cases=cases, mistakes=[])
    observed = observe(exercise, lambda shape: (1,) if shape == (1,) else wrong(), 0)
    return Judge(exercise, 0).verdict(observed).hint


def test_telling_advice_takes_the_place_of_the_hint_of_a_case():
    observation = Observation("the strides", None, "Its own advice.")
    assert hint_for(lambda: (7,), observation) == "Here there are two."
    assert hint_for(lambda: (7,), replace(observation, is_telling=True)) == "Its own advice."


def test_the_advice_on_an_error_is_followed_by_the_hint_of_its_case():
    hint = hint_for(lambda: {}.add(1), Observation("the strides", None))
    assert hint == "{} is an empty dict. An empty set is set(). Here there are two."


def test_a_constant_factor_keeps_the_advice_of_its_observation():
    right = np.array([1.0, 2.0])
    hint = diagnose(
        Observation("", right, "Count each sample once."), 3 * right, [(right, 3 * right)]
    )
    assert hint == "Every wrong value is 3 times the right one. Count each sample once."
