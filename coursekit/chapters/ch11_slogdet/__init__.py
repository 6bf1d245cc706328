"""Chapter 11: a double backward by hand."""

from pathlib import Path

from coursekit.model import Chapter, Exercise

from . import alternatives, cases, cholesky, derive, mistakes, slogdet_mistakes
from .laplacian_cases import laplacian_cases

CHAPTER = Chapter(
    folder=Path(__file__).parent,
    title="A double backward by hand",
    exercises=[
        Exercise(
            "11.inverse",
            "minitorch.ops.linalg:Inverse",
            cases.inverse_cases,
            mistakes.INVERSE,
            alternatives.INVERSE,
            needs_xp=True,
            brief="Y = A⁻¹, for one matrix or a stack of them.",
        ),
        Exercise(
            "11.solve",
            "minitorch.ops.linalg:Solve",
            cases.solve_cases,
            mistakes.SOLVE,
            alternatives.SOLVE,
            needs_xp=True,
        ),
        Exercise(
            "11.slogdet",
            "minitorch.ops.linalg:Slogdet",
            cases.slogdet_cases,
            slogdet_mistakes.SLOGDET,
            alternatives.SLOGDET,
            needs_xp=True,
        ),
        Exercise(
            "11.slogdet_grad",
            "minitorch.ops.linalg:SlogdetGrad",
            cases.slogdet_grad_cases,
            slogdet_mistakes.SLOGDET_GRAD,
            alternatives.SLOGDET_GRAD,
            needs_xp=True,
            brief="The backward of Slogdet, as an operation: its output is the gradient of a.",
        ),
        Exercise(
            "11.laplacian",
            "coursekit.chapters.ch11_slogdet.tools:laplacian",
            laplacian_cases,
            mistakes.LAPLACIAN,
            alternatives.LAPLACIAN,
            needs_xp=True,
        ),
    ],
    on_device=cases.on_device,
    standalone=[derive.DERIVE, cholesky.CHOLESKY],
)
