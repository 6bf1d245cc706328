"""Chapter 08: convolution."""

from pathlib import Path

from coursekit.checks.static_checks import engine_names
from coursekit.model import Chapter, Exercise

from . import alternatives, cases, enlarge_cases, enlarge_mistakes, mistakes, stencil, transposed

CHAPTER = Chapter(
    folder=Path(__file__).parent,
    title="Convolution",
    exercises=[
        Exercise(
            "08.patch_view",
            "minitorch.kernels.windows:patch_view",
            cases.patch_view_cases,
            mistakes.PATCH_VIEW,
            alternatives.PATCH_VIEW,
            needs_xp=True,
        ),
        Exercise(
            "08.add_patches",
            "minitorch.kernels.windows:add_patches",
            cases.add_patches_cases,
            mistakes.ADD_PATCHES,
            alternatives.ADD_PATCHES,
            needs_xp=True,
            forbidden=engine_names("fold", "Fold"),
        ),
        Exercise(
            "08.convolve",
            "minitorch.ops.images:Convolve",
            cases.convolve_cases,
            mistakes.CONVOLVE,
            alternatives.CONVOLVE,
            needs_xp=True,
            brief="The convolution of images (N, C, H, W) with filters (F, C, height, width).",
            forbidden=engine_names("conv_transpose*", "ConvTranspose*", "ConvolveTransposed"),
        ),
        Exercise(
            "08.max_pool",
            "minitorch.ops.images:MaxPool",
            cases.max_pool_cases,
            mistakes.MAX_POOL,
            alternatives.MAX_POOL,
            needs_xp=True,
            brief="y is the largest cell of each patch.",
        ),
        Exercise(
            "08.enlarge",
            "minitorch.ops.images:Enlarge",
            enlarge_cases.enlarge_cases,
            enlarge_mistakes.ENLARGE,
            alternatives.ENLARGE,
            needs_xp=True,
            brief="Nearest-neighbour upsampling: each pixel of x becomes a block of y.",
        ),
    ],
    on_device=cases.on_device,
    standalone=[transposed.TRANSPOSED, stencil.STENCIL],
)
