"""Chapter 02: tensors and functions."""

from pathlib import Path

from coursekit.model import Chapter, Exercise

from . import alternatives, apply, call_backward_cases, cases, hypot, mistakes, rule_cases

CHAPTER = Chapter(
    folder=Path(__file__).parent,
    title="Tensors and functions",
    exercises=[
        Exercise(
            "02.exp",
            "minitorch.ops.elementwise:Exp",
            rule_cases.exp_cases,
            mistakes.EXP,
            alternatives.EXP,
            brief="y = eˣ, for each element.",
            needs_xp=True,
        ),
        Exercise(
            "02.mul",
            "minitorch.ops.arithmetic:Mul",
            rule_cases.mul_cases,
            mistakes.MUL,
            alternatives.MUL,
            brief="c = a · b, for each element.",
            needs_xp=True,
        ),
        Exercise(
            "02.sigmoid",
            "minitorch.ops.elementwise:Sigmoid",
            rule_cases.sigmoid_cases,
            mistakes.SIGMOID,
            alternatives.SIGMOID,
            brief="y = 1 / (1 + e⁻ˣ), for each element, with no overflow.",
            needs_xp=True,
        ),
        Exercise(
            "02.gradient_edge",
            "minitorch.autograd.core:gradient_edge",
            cases.gradient_edge_cases,
            mistakes.GRADIENT_EDGE,
            alternatives.GRADIENT_EDGE,
        ),
        Exercise(
            "02.record",
            "minitorch.autograd.core:record",
            cases.record_cases,
            mistakes.RECORD,
            alternatives.RECORD,
            brief="Join one call to the graph, with ctx as its node.",
        ),
        Exercise(
            "02.call_backward",
            "minitorch.autograd.core:call_backward",
            call_backward_cases.call_backward_cases,
            mistakes.CALL_BACKWARD,
            alternatives.CALL_BACKWARD,
            needs_xp=True,
        ),
    ],
    borrows=[
        "03.no_grad",
        "03.seed_gradient",
        "03.count_consumers",
        "03.propagate",
        "03.accumulate",
        "04.broadcast_shapes",
        "04.expanded_strides",
        "04.reshape",
        "05.check_versions",
        "05.sum",
    ],
    on_device=cases.on_device,
    standalone=[hypot.HYPOT, apply.APPLY],
)
