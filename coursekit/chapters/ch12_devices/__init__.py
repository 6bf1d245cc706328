"""Chapter 12: devices."""

from pathlib import Path

from coursekit.model import Chapter, Exercise

from . import alternatives, cases, count_right_mistakes, mistakes
from .convert_cases import convert_cases
from .count_right_cases import count_right_cases
from .data_parallel import DATA_PARALLEL
from .setstate_cases import setstate_cases

CHAPTER = Chapter(
    folder=Path(__file__).parent,
    title="Devices",
    exercises=[
        Exercise(
            "12.dispatch",
            "minitorch.devices:gpu_module",
            cases.dispatch_cases,
            mistakes.DISPATCH,
            alternatives.DISPATCH,
        ),
        Exercise(
            "12.transfer",
            "minitorch.ops.transfer:Transfer",
            cases.transfer_cases,
            mistakes.TRANSFER,
            alternatives.TRANSFER,
            brief="y = x, held by the array module xp.",
        ),
        Exercise(
            "12.together",
            "minitorch.ops.transfer:bring_together",
            cases.together_cases,
            mistakes.TOGETHER,
            alternatives.TOGETHER,
            brief="a and b, which are on different devices, on one device, if the rules allow it.",
        ),
        Exercise(
            "12.convert",
            "minitorch.nn.module:convert_tensors",
            convert_cases,
            mistakes.CONVERT,
            alternatives.CONVERT,
            brief="Convert all the tensors that the module holds, in place.",
        ),
        Exercise(
            "12.setstate",
            "minitorch.nn.activations:_AlongAxis.__setstate__",
            setstate_cases,
            mistakes.SETSTATE,
            alternatives.SETSTATE,
        ),
        Exercise(
            "12.count_right",
            "coursekit.chapters.ch12_devices.tools:count_right",
            count_right_cases,
            count_right_mistakes.COUNT_RIGHT,
            alternatives.COUNT_RIGHT,
        ),
    ],
    standalone=[DATA_PARALLEL],
)
