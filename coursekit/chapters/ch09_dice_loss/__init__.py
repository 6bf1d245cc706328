"""Chapter 09: Dice loss."""

from pathlib import Path

from coursekit.model import Chapter, Exercise

from . import alternatives, cases, mask_cases, mistakes, tversky

CHAPTER = Chapter(
    folder=Path(__file__).parent,
    title="Dice loss",
    exercises=[
        Exercise(
            "09.coefficient",
            "minitorch.ops.dice:dice_coefficient",
            cases.coefficient_cases,
            mistakes.COEFFICIENT,
            alternatives.COEFFICIENT,
            needs_xp=True,
        ),
        Exercise(
            "09.convict",
            "coursekit.chapters.ch09_dice_loss.suspects:passes_gradcheck",
            cases.convict_cases,
            mistakes.CONVICT,
            alternatives.CONVICT,
        ),
        Exercise(
            "09.dice",
            "minitorch.ops.dice:Dice",
            cases.dice_cases,
            mistakes.DICE,
            alternatives.DICE,
            needs_xp=True,
            brief="The Dice coefficient of each row, as a single node of the graph.",
        ),
        Exercise(
            "09.mask_rows",
            "minitorch.nn.functional.segmentation:mask_rows",
            mask_cases.mask_rows_cases,
            mistakes.MASK_ROWS,
            alternatives.MASK_ROWS,
            needs_xp=True,
        ),
        Exercise(
            "09.class_masks",
            "minitorch.nn.functional.segmentation:class_masks",
            mask_cases.class_masks_cases,
            mistakes.CLASS_MASKS,
            alternatives.CLASS_MASKS,
            needs_xp=True,
        ),
    ],
    on_device=cases.on_device,
    standalone=[tversky.TVERSKY],
)
