"""Chapter 07: losses."""

from pathlib import Path

from coursekit.model import Chapter, Exercise

from . import (
    alternatives,
    cases,
    fused,
    index_base_cases,
    kernel_cases,
    kernel_mistakes,
    mistakes,
    quiet_loss,
)

CHAPTER = Chapter(
    folder=Path(__file__).parent,
    title="Losses",
    exercises=[
        Exercise(
            "07.log_softmax",
            "minitorch.ops.probabilities:LogSoftmax",
            cases.log_softmax_cases,
            mistakes.LOG_SOFTMAX,
            alternatives.LOG_SOFTMAX,
            needs_xp=True,
            brief="y = ln softmax(x), along one axis.",
        ),
        Exercise(
            "07.nll_forward",
            "minitorch.kernels.nll:nll_forward",
            kernel_cases.nll_forward_cases,
            kernel_mistakes.NLL_FORWARD,
            alternatives.NLL_FORWARD,
            needs_xp=True,
            brief="The weighted negative log-likelihood of each of the N samples.",
        ),
        Exercise(
            "07.nll_backward",
            "minitorch.kernels.nll:nll_backward",
            kernel_cases.nll_backward_cases,
            kernel_mistakes.NLL_BACKWARD,
            alternatives.NLL_BACKWARD,
            needs_xp=True,
        ),
        Exercise(
            "07.weighted_mean",
            "minitorch.nn.functional.classification:weighted_mean",
            cases.weighted_mean_cases,
            mistakes.WEIGHTED_MEAN,
            alternatives.WEIGHTED_MEAN,
            needs_xp=True,
            brief="The mean of losses that are weighted already, as one number.",
        ),
        Exercise(
            "07.cross_entropy",
            "minitorch.nn.functional.classification:soft_cross_entropy",
            cases.cross_entropy_cases,
            mistakes.CROSS_ENTROPY,
            alternatives.CROSS_ENTROPY,
            needs_xp=True,
            brief="The cross-entropy of each row of scores, for a target of probabilities.",
        ),
        Exercise(
            "07.index_base",
            "minitorch.nn.functional.classification:nll_loss_with_base",
            index_base_cases.index_base_cases,
            mistakes.INDEX_BASE,
            alternatives.INDEX_BASE,
            needs_xp=True,
            brief="`nll_loss`, for data whose classes are numbered from `index_base`.",
        ),
    ],
    on_device=cases.on_device,
    standalone=[quiet_loss.QUIET_LOSS, fused.FUSED],
)
