"""Work that is the same for a whole class, done once in the server so that its forks inherit it."""

import gc
from contextlib import suppress

from coursekit.answers.loader import program_in
from coursekit.answers.program import prelude
from coursekit.building.answer_cells import solved_cell
from coursekit.checks import probing
from coursekit.model import SLOW_SECONDS, Case, Exercise
from minitorch.backends.emulator import KernelError, NoCompiler, compiler


class Preparation:
    """The server never runs the cases that it keeps, so each child gets an untouched copy."""

    def __init__(self) -> None:
        self._cases: dict[tuple[Exercise, int], list[Case] | None] = {}

    def cases(self, exercise: Exercise, seed: int) -> list[Case] | None:
        """None the first time: one student's own answers would gain nothing by it."""
        key = exercise, seed
        if exercise.needs_compiler:
            with suppress(NoCompiler, KernelError):  # the child will report it
                compiler.compiled_runtime(compiler.find_compiler())
        if key not in self._cases:
            self._cases[key] = None
            prelude(exercise)  # read the engine's source once, not in every child
        elif self._cases[key] is None and _is_worth_preparing(exercise):
            # On cases of its own, the reference imports and caches what every answer would.
            probing.observe_program(exercise, program_in(solved_cell(exercise), exercise), seed)
            self._cases[key] = probing.running_cases(exercise, seed)
            gc.collect()
        gc.freeze()  # or each child's collector would touch, and so copy, all that is loaded
        return self._cases[key]


def _is_worth_preparing(exercise: Exercise) -> bool:
    """A personal problem differs by student, and training or compiling outweighs all the rest."""
    is_slow = exercise.seconds > SLOW_SECONDS or exercise.needs_compiler
    return exercise.variant is None and not is_slow
