"""Chapter 13: CUDA kernels."""

from pathlib import Path

from coursekit.model import Chapter, Exercise

from . import alternatives, cases, dice_mistakes, mistakes
from .nll_cases import nll_backward_cases, nll_forward_cases
from .prefix_sum import PREFIX_SUM

CHAPTER = Chapter(
    folder=Path(__file__).parent,
    title="CUDA kernels",
    exercises=[
        Exercise(
            "13.softplus",
            "minitorch.kernels.cuda:softplus_body",
            cases.softplus_cases,
            mistakes.SOFTPLUS,
            alternatives.SOFTPLUS,
            needs_compiler=True,
            seconds=15,
        ),
        Exercise(
            "13.launch",
            "minitorch.kernels.cuda:launch_softplus",
            cases.launch_cases,
            mistakes.LAUNCH,
            alternatives.LAUNCH,
            needs_compiler=True,
            seconds=15,
            needs_xp=True,
        ),
        Exercise(
            "13.nll_forward",
            "minitorch.kernels.cuda:nll_forward_body",
            nll_forward_cases,
            mistakes.NLL_FORWARD,
            alternatives.NLL_FORWARD,
            needs_compiler=True,
            seconds=15,
        ),
        Exercise(
            "13.nll_backward",
            "minitorch.kernels.cuda:nll_backward_body",
            nll_backward_cases,
            mistakes.NLL_BACKWARD,
            alternatives.NLL_BACKWARD,
            needs_compiler=True,
            seconds=15,
        ),
        Exercise(
            "13.count_classes",
            "coursekit.chapters.ch13_cuda_kernels.tools:count_classes_body",
            cases.count_classes_cases,
            mistakes.COUNT_CLASSES,
            alternatives.COUNT_CLASSES,
            needs_compiler=True,
            seconds=15,
        ),
        Exercise(
            "13.dice_sums",
            "minitorch.kernels.cuda:dice_sums_body",
            cases.dice_sums_cases,
            dice_mistakes.DICE_SUMS,
            alternatives.DICE_SUMS,
            needs_compiler=True,
            seconds=15,
        ),
    ],
    standalone=[PREFIX_SUM],
)
