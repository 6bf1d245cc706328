"""Chapter 10: double backward."""

from pathlib import Path

from coursekit.model import Chapter, Exercise

from . import alternatives, cases, fixed_point, mistakes, product_cases, second_order
from .gradgradcheck_cases import gradgradcheck_cases

CHAPTER = Chapter(
    folder=Path(__file__).parent,
    title="Double backward",
    exercises=[
        Exercise(
            "10.derivative",
            "coursekit.chapters.ch10_double_backward.tools:derivative",
            cases.derivative_cases,
            mistakes.DERIVATIVE,
            alternatives.DERIVATIVE,
            needs_xp=True,
        ),
        Exercise(
            "10.gradgradcheck",
            "minitorch.autograd.gradcheck:backward_as_function",
            gradgradcheck_cases,
            mistakes.GRADGRADCHECK,
            alternatives.GRADGRADCHECK,
            needs_xp=True,
        ),
        Exercise(
            "10.sin_cos",
            "coursekit.chapters.ch10_double_backward.tools:SinCos",
            cases.sin_cos_cases,
            mistakes.SIN_COS,
            alternatives.SIN_COS,
            needs_xp=True,
            brief="Two outputs, sin x and cos x.",
        ),
        Exercise(
            "10.hvp",
            "minitorch.autograd.functional:hessian_times",
            product_cases.hvp_cases,
            mistakes.HVP,
            alternatives.HVP,
            needs_xp=True,
        ),
        Exercise(
            "10.jvp",
            "minitorch.autograd.functional:jacobian_times",
            product_cases.jvp_cases,
            mistakes.JVP,
            alternatives.JVP,
            needs_xp=True,
        ),
    ],
    on_device=cases.on_device,
    standalone=[second_order.SECOND_ORDER, fixed_point.FIXED_POINT],
)
