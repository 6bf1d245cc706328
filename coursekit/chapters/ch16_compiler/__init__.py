"""Chapter 16: a compiler."""

from pathlib import Path

from coursekit.model import Chapter, Exercise

from . import (
    alternatives,
    buffer_cases,
    cases,
    fusion_cases,
    guard_cases,
    mistakes,
    pass_cases,
    tracer_cases,
)
from .by_hand import BY_HAND
from .schedule import SCHEDULE

CHAPTER = Chapter(
    folder=Path(__file__).parent,
    title="A compiler",
    exercises=[
        Exercise(
            "16.tracer",
            "coursekit.chapters.ch16_compiler.tools:Tracer",
            tracer_cases.tracer_cases,
            mistakes.TRACER,
            alternatives.TRACER,
        ),
        Exercise(
            "16.guards",
            "minitorch.compiler.guards:signature",
            guard_cases.guard_cases,
            mistakes.GUARDS,
            alternatives.GUARDS,
        ),
        Exercise(
            "16.dead_code",
            "minitorch.compiler.passes.dead_code:remove_dead",
            pass_cases.dead_code_cases,
            mistakes.DEAD_CODE,
            alternatives.DEAD_CODE,
        ),
        Exercise(
            "16.repeats",
            "minitorch.compiler.passes.repeats:remove_repeats",
            pass_cases.repeat_cases,
            mistakes.REPEATS,
            alternatives.REPEATS,
        ),
        Exercise(
            "16.fusion",
            "minitorch.compiler.passes.fusion:can_share_loop",
            fusion_cases.fusion_cases,
            mistakes.FUSION,
            alternatives.FUSION,
        ),
        Exercise(
            "16.loop_body",
            "minitorch.compiler.statements:loop_body",
            cases.loop_body_cases,
            mistakes.LOOP_BODY,
            alternatives.LOOP_BODY,
            seconds=15,
            needs_compiler=True,
        ),
        Exercise(
            "16.buffers",
            "minitorch.compiler.passes.buffers:assign_offsets",
            buffer_cases.buffer_cases,
            mistakes.BUFFERS,
            alternatives.BUFFERS,
        ),
    ],
    standalone=[SCHEDULE, BY_HAND],
    on_device=cases.on_device,
)
