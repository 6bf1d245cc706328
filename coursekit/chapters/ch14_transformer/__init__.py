"""Chapter 14: a transformer."""

from pathlib import Path

from coursekit.checks.static_checks import engine_names
from coursekit.model import Chapter, Exercise

from . import alternatives, cases, checkpoint_mistakes, generate_mistakes, mistakes
from .checkpoint_cases import checkpoint_cases
from .generate_cases import generate_cases
from .layer_norm import LAYER_NORM
from .leaks import LEAKS

READY_MADE_ATTENTION = engine_names("MultiheadAttention", "multi_head_attention*", "Transformer*")

CHAPTER = Chapter(
    folder=Path(__file__).parent,
    title="A transformer",
    exercises=[
        Exercise(
            "14.look_up",
            "minitorch.nn.functional.sequences:look_up",
            cases.look_up_cases,
            mistakes.LOOK_UP,
            alternatives.LOOK_UP,
            needs_xp=True,
        ),
        Exercise(
            "14.standardize",
            "minitorch.nn.functional.normalization:standardize",
            cases.standardize_cases,
            mistakes.STANDARDIZE,
            alternatives.STANDARDIZE,
            brief="Layer norm along the last axis, without its learned scale and shift.",
            needs_xp=True,
            forbidden=engine_names("group_norm", "instance_norm", "GroupNorm", "InstanceNorm*"),
        ),
        Exercise(
            "14.attention",
            "minitorch.nn.functional.sequences:causal_weights",
            cases.attention_cases,
            mistakes.ATTENTION,
            alternatives.ATTENTION,
            needs_xp=True,
            forbidden=READY_MADE_ATTENTION,
        ),
        Exercise(
            "14.multi_head",
            "coursekit.chapters.ch14_transformer.tools:multi_head",
            cases.multi_head_cases,
            mistakes.MULTI_HEAD,
            alternatives.MULTI_HEAD,
            needs_xp=True,
            forbidden=READY_MADE_ATTENTION,
        ),
        Exercise(
            "14.generate",
            "coursekit.chapters.ch14_transformer.tools:generate",
            generate_cases,
            generate_mistakes.GENERATE,
            alternatives.GENERATE,
            needs_xp=True,
        ),
        Exercise(
            "14.checkpoint",
            "minitorch.utils.checkpoint:Checkpoint",
            checkpoint_cases,
            checkpoint_mistakes.CHECKPOINT,
            alternatives.CHECKPOINT,
            brief="y = function(*inputs), as one node that keeps nothing from inside the function.",
            needs_xp=True,
        ),
    ],
    standalone=[LAYER_NORM, LEAKS],
    on_device=cases.on_device,
)
