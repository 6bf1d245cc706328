"""Every check, held against the reference and the blank. `tests/slow` adds its known mistakes."""

import ast
import builtins
import re
import sys
from dataclasses import replace

import pytest

import minitorch
from coursekit import catalog
from coursekit.answers.loader import program_in
from coursekit.building import answer_cells
from coursekit.building.answer_cells import (
    answer_cell,
    blank_cell,
    definition,
    solved_cell,
    variant_cell,
)
from coursekit.checks import on_device, watchdog
from coursekit.checks.judging import judge_for
from coursekit.checks.probing import observe_program
from coursekit.errors import CourseError
from coursekit.model import Variant
from minitorch.autograd import Function
from tests.support import ROOT, edited, run, verdict_on

EXERCISES = list(catalog.exercises().values())
SEEDS = [0, 1, 2**60 + 7]
each_exercise = pytest.mark.parametrize("exercise", EXERCISES, ids=lambda each: each.id)


@each_exercise
def test_the_reference_passes_as_many_cases_on_every_seed(exercise):
    verdicts = {verdict_on(exercise.id, solved_cell(exercise), seed) for seed in SEEDS}
    assert [verdict.status for verdict in verdicts] == ["passed"]


@each_exercise
def test_the_blank_is_called_blank(exercise):
    assert verdict_on(exercise.id, blank_cell(exercise)).status == "blank"


def reworded(source):
    """The same code with every local renamed, its layout and quotes changed, and a comment."""
    tree = ast.parse(source)
    names = [node for node in ast.walk(tree) if isinstance(node, ast.Name)]
    arguments = {node.arg for node in ast.walk(tree) if isinstance(node, ast.arg)}
    assigned = {name.id for name in names if isinstance(name.ctx, ast.Store)} - arguments
    for name in names:
        name.id += "_renamed" if name.id in assigned else ""
    return ast.unparse(tree) + "  # a new comment"


def moved_elsewhere(source):
    """A reference that shares no text, and no imported name, with today's."""
    return f"def {ast.parse(source).body[0].name}(*arguments):\n    return _moved(*arguments)"


@each_exercise
@pytest.mark.parametrize("edit", [reworded, moved_elsewhere])
def test_mistakes_and_alternatives_do_not_depend_on_the_references_text(
    exercise, edit, monkeypatch
):
    variants = [*exercise.mistakes, *exercise.alternatives]
    before, solved = [variant_cell(exercise, each) for each in variants], solved_cell(exercise)
    monkeypatch.setattr(answer_cells, "definition", lambda target: edit(definition(target)))
    exercise = replace(exercise)  # a new object, whose import lines are not cached
    assert solved_cell(exercise) != solved
    assert [variant_cell(exercise, each) for each in variants] == before


def test_a_variant_with_no_source_edits_the_reference():
    exercise = catalog.exercise("01.tanh")
    cell = variant_cell(exercise, Variant("sinh", {"math.tanh": "math.sinh"}))
    assert cell == solved_cell(exercise).replace("math.tanh", "math.sinh")
    with pytest.raises(CourseError, match="must occur exactly once"):
        variant_cell(exercise, Variant("stale", {"math.cosh": "math.sinh"}))


def test_a_source_with_no_import_lines_gets_those_of_the_reference_that_it_uses():
    variant = Variant("bare", source="def tanh(x):\n    return math.tanh(x)")
    cell = variant_cell(catalog.exercise("01.tanh"), variant)
    assert cell == f'import math\n\n\n@answer("01.tanh")\n{variant.source}'


@each_exercise
def test_an_exercise_is_complete(exercise):
    assert re.fullmatch(r"\d\d\.\w+", exercise.id) and not hasattr(builtins, exercise.name)
    assert exercise in catalog.chapter(exercise.chapter).exercises
    assert len({mistake.hint for mistake in exercise.mistakes}) == len(exercise.mistakes) >= 2
    assert exercise.alternatives
    assert 3 <= len(definition(exercise.target).splitlines()) <= 30
    if exercise.chapter != "12":  # there, choosing the array module is the subject
        assert exercise.needs_xp or not re.search(r"\bxp\.", definition(exercise.target))


RULES = [e for e in EXERCISES if Function in getattr(e.engine_object(), "__mro__", ())]
RULES = [each for each in RULES if "@once_differentiable" not in definition(each.target)]


@pytest.mark.parametrize("exercise", RULES, ids=lambda each: each.id)
def test_a_backward_that_drops_to_raw_arrays_fails_and_is_told_why(exercise):
    source = definition(exercise.target).replace("def backward(", "def in_tensors(")
    source += f"""
    @staticmethod
    def backward(ctx, *grads):
        found = {exercise.name}.in_tensors(ctx, *grads)
        found = found if isinstance(found, tuple) else (found,)
        return tuple(None if each is None else Tensor(each.array) for each in found)
    """
    verdict = verdict_on(exercise.id, answer_cell(exercise, source))
    assert verdict.status == "failed" and verdict.case.startswith("differentiating the gradient")
    assert re.search("[Cc]hapter 10|second derivative|own derivative|third", verdict.hint)


@pytest.mark.parametrize(
    "exercise",
    [e for e in EXERCISES if e.chapter not in ("01", "12", "13", "17")],
    ids=lambda each: each.id,
)
def test_the_case_on_the_simulated_gpu_reaches_the_answer(exercise, monkeypatch):
    monkeypatch.setattr(watchdog, "_INTERVAL", 0.001)  # wherever the watchdog interrupts it
    outcomes = observe_program(exercise, program_in(blank_cell(exercise), exercise), 0).outcomes
    descriptions = [case.description for case in judge_for(exercise, 0).cases]
    assert outcomes[descriptions.index(on_device.DESCRIPTION)].failure.kind == "blank"


@pytest.mark.parametrize(
    ("id", "edits"),
    [
        ("02.exp", {"x.xp.exp": "sys.modules['numpy'].exp"}),
        (
            "03.seed_gradient",
            {"ones_like(output)": "minitorch.ones(output.shape).to(output.dtype)"},
        ),
        ("05.scatter", {"x.xp.zeros": "sys.modules['numpy'].zeros"}),
        (
            "07.log_softmax",
            {"keepdims=True)\n        y": "keepdims=True, initial=-1e30)\n        y"},
        ),
        ("08.add_patches", {"xp.zeros": "sys.modules['numpy'].zeros"}),
    ],
)
def test_an_answer_that_needs_the_cpu_fails_in_its_own_chapter(id, edits):
    verdict = verdict_on(id, edited(id, edits, "import sys\nimport minitorch"))
    assert verdict.case == on_device.DESCRIPTION and "xp" in verdict.hint


def test_finding_an_item_imports_no_later_chapter():
    code = "import sys; from coursekit import catalog; print(catalog.exercise('01.tanh').name)"
    code += "; print(any('chapters.ch02' in name for name in sys.modules))"
    assert run(sys.executable, "-c", code, cwd=ROOT).stdout.split() == ["tanh", "False"]


def test_a_check_leaves_the_random_numbers_as_they_were():
    minitorch.manual_seed(7)
    expected = minitorch.rand(2).tolist()
    minitorch.manual_seed(7)
    assert verdict_on("06.fan_uniform", solved_cell(catalog.exercise("06.fan_uniform"))).passed
    assert (minitorch.initial_seed(), minitorch.rand(2).tolist()) == (7, expected)
