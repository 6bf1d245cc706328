"""Random programs that keep to a stage's interface, and away from kinks, poles and overflow."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import cycle
from typing import TypeAlias, TypeVar

import numpy as np

from . import oracle
from .programs import Array, Program, Step

T = TypeVar("T")
Shape: TypeAlias = tuple[int, ...]
_SHAPES: list[Shape] = [(), (1,), (3,), (2, 1), (1, 3), (2, 2), (2, 3), (3, 2), (2, 1, 3)]
_INDICES = ["0", "-1", "1:", "::-1", "[0, 0, 1]", "np.array([1, 1])", ":, 1", ":, [1, 0, 1]"]
_INDICES += ["[0, 1, 0], [1, 0, 1]"]
_TENTHS = np.array([tenths / 10 for tenths in range(4, 30) if tenths % 5])
_LARGEST, _FROM_POLE, _FROM_KINK = 20, 0.3, 0.05
_ATTEMPTS = 12  # at finding operands that suit an operation


@dataclass(frozen=True, eq=False)
class Language:
    """What a stage's programs may contain. In an operation, x and z are tensors, n a number."""

    operations: Sequence[str]
    broadcasts: bool = True
    has_no_grad: bool = False
    is_second_order: bool = False


_PAIRS = ["{x} + {z}", "{x} * {z}"] * 3
_NUMBERS = ["{x} + {n}", "{n} + {x}", "{x} * {n}", "{n} * {x}"]
_SHAPING = ["{x}.sum()", "{x}.sum(axis={axis})", "{x}.sum(axis={axis}, keepdims=True)"]
_SHAPING += ["{x}.sum(keepdims=True)", "{x} @ {z}", "{x} @ {z}", "{z} @ {x}"]
_ARITHMETIC = ["-{x}", "{x} - {z}", "{x} - {n}", "{n} - {x}", "{x} / {z}", "{x} / {n}", "{n} / {x}"]
_FUNCTIONS = ["{x}.exp()", "{x}.log()", "{x}.relu()", "{x}[{index}]", "{x}[{index}]"] * 2

GRAPH = Language(_PAIRS + _NUMBERS, broadcasts=False)
ARRAYS = Language([*GRAPH.operations, *_SHAPING])
FUNCTIONS = Language([*ARRAYS.operations, *_ARITHMETIC, *_FUNCTIONS], has_no_grad=True)
SECOND_ORDER = replace(FUNCTIONS, is_second_order=True)


def draw_leaves(rng: np.random.Generator, shapes: Mapping[str, Shape]) -> dict[str, Array]:
    """Positive numbers with one decimal. None is 1, and no two are equal, if there are few."""
    pool, leaves = cycle(rng.permutation(_TENTHS).tolist()), {}
    for name, shape in shapes.items():
        leaves[name] = np.fromiter(pool, float, math.prod(shape)).reshape(shape)
    return leaves


def random_program(rng: np.random.Generator, language: Language, length: int) -> Program:
    """A program of this many steps. Each uses the one before, and perhaps any earlier tensor."""
    program = Program({"v0": _leaf(rng, _pick(rng, _SHAPES))}, ())
    while len(program.steps) < length:
        operation = _pick(rng, language.operations)
        may_skip = language.has_no_grad and len(program.steps) < length - 1
        is_recorded = not (may_skip and rng.random() < 0.05)
        attempts = (
            _extended(rng, language, program, operation, is_recorded) for _ in range(_ATTEMPTS)
        )
        program = next(filter(is_fair, attempts), program)
    twice = _pick(rng, list(program.leaves)) if language.is_second_order else ""
    return replace(program, twice=twice).tidied()


def is_fair(program: Program) -> bool:
    """Does the interface say what this program does, and is that well conditioned?"""
    try:
        with np.errstate(all="ignore"):
            found = oracle.values(program)
    except (ValueError, IndexError):  # the shapes do not fit
        return False
    return all(_is_fair_step(step, found) for step in program.steps)


def _is_fair_step(step: Step, found: Mapping[str, Array]) -> bool:
    result, operands = found[step.name], [found[name] for name in step.operands]
    if not (0 < result.size <= 18 and np.abs(result).max() <= _LARGEST):
        return False
    if "@" in step.code:
        return all(each.ndim == 2 for each in operands)
    if "axis" in step.code:
        return operands[0].ndim > 0
    if "/" in step.code or "log" in step.code:
        return bool(np.abs(operands[-1]).min() >= _FROM_POLE)
    return "relu" not in step.code or bool(np.abs(operands[0]).min() >= _FROM_KINK)


def _extended(
    rng: np.random.Generator, language: Language, program: Program, operation: str, recorded: bool
) -> Program:
    leaves = dict(program.leaves)
    names = [*leaves, *(step.name for step in program.steps)]
    latest, other = names[-1], _pick(rng, names)
    if "{z}" in operation and rng.random() < 0.4:
        other = f"v{len(names)}"
        shape = _pick(rng, _SHAPES) if language.broadcasts else leaves["v0"].shape
        leaves[other] = _leaf(rng, shape)
    if "{z}" in operation and rng.random() < 0.5:
        latest, other = other, latest
    code = operation.format(
        x=latest,
        z=other,
        n=_pick(rng, [2, 3, 0.5, 1.5]),
        axis=rng.integers(-2, 3),
        index=_pick(rng, _INDICES),
    )
    return Program(leaves, (*program.steps, Step(f"s{len(names)}", code, recorded)))


def _leaf(rng: np.random.Generator, shape: Shape) -> Array:
    signs = np.where(rng.random(shape) < 0.25, -1, 1)
    return np.asarray(signs * rng.integers(4, 20, shape) / 10)


def _pick(rng: np.random.Generator, options: Sequence[T]) -> T:
    return options[int(rng.integers(len(options)))]
