"""Chapter 15: forward mode and vmap."""

from pathlib import Path

from coursekit.model import Chapter, Exercise

from . import alternatives, batching_cases, cases, derive, mistakes, nested, transform_cases

_TOOLS = "coursekit.chapters.ch15_forward_mode.tools"

CHAPTER = Chapter(
    folder=Path(__file__).parent,
    title="Forward mode and vmap",
    exercises=[
        Exercise(
            "15.dual",
            f"{_TOOLS}:Dual",
            cases.dual_cases,
            mistakes.DUAL,
            alternatives.DUAL,
        ),
        Exercise(
            "15.product",
            "minitorch.func.tangent_rules:product_tangent",
            cases.product_cases,
            mistakes.PRODUCT,
            alternatives.PRODUCT,
            needs_xp=True,
            brief="The tangent of `product(a, b)`. A tangent of None stands for zeros.",
        ),
        Exercise(
            "15.log_softmax",
            "minitorch.func.tangent_rules:log_softmax_tangent",
            cases.log_softmax_cases,
            mistakes.LOG_SOFTMAX,
            alternatives.LOG_SOFTMAX,
            needs_xp=True,
            brief="The tangent of y = log_softmax(x, axis), from y and the tangent of x.",
        ),
        Exercise(
            "15.line_up",
            "minitorch.func.batching_rules:line_up",
            batching_cases.line_up_cases,
            mistakes.LINE_UP,
            alternatives.LINE_UP,
            needs_xp=True,
        ),
        Exercise(
            "15.filters",
            "minitorch.func.batching_rules:convolve_each",
            batching_cases.filters_cases,
            mistakes.FILTERS,
            alternatives.FILTERS,
            needs_xp=True,
            brief="Example b's images with example b's filters, for all b, in one convolution.",
        ),
        Exercise(
            "15.jacobian",
            f"{_TOOLS}:forward_jacobian",
            transform_cases.jacobian_cases,
            mistakes.JACOBIAN,
            alternatives.JACOBIAN,
            needs_xp=True,
        ),
        Exercise(
            "15.hvp",
            f"{_TOOLS}:gradient_and_curvature",
            transform_cases.hvp_cases,
            mistakes.HVP,
            alternatives.HVP,
            needs_xp=True,
        ),
    ],
    on_device=cases.on_device,
    standalone=[derive.DERIVE, nested.NESTED],
)
