"""The one loader of saved answers: for `check`, `start`, `score` and the grader alike.

It takes the last `@answer` of each id, and only the statements and files that this answer depends
on. Nothing else in the notebook is ever run.
"""

from __future__ import annotations

import builtins
import re
from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from typing import Any

from coursekit import catalog
from coursekit.answers import repeats
from coursekit.answers.cells import Cell
from coursekit.answers.dependencies import Index, Limits, Slice, is_other_answer
from coursekit.answers.effects import effects_of
from coursekit.answers.modules import Modules, ReadFile
from coursekit.answers.program import Piece, Program, Role, prelude
from coursekit.answers.syntax import MARKER, Statement, course_call, is_blank, statements
from coursekit.answers.written import (
    WRITTEN_HEADING,
    WRITTEN_PLACEHOLDER,
    WrittenAnswers,
    written_answers,
)
from coursekit.model import Exercise

__all__ = ["WRITTEN_HEADING", "WRITTEN_PLACEHOLDER", "SavedAnswers", "program_in"]

_MAX_QUOTED = 50_000  # characters in a Markdown cell that may be an answer


class SavedAnswers:
    """The answers among some cells. `read_file` gives the Python files beside them."""

    def __init__(self, cells: Sequence[Cell], read_file: ReadFile = lambda path: None) -> None:
        self.cells = repeats.settle(cells)
        self.read_file = read_file
        self._code: dict[int, tuple[Statement, ...]] = {}  # by the cell's number
        self._answers: dict[str, tuple[int, Statement]] = {}  # by id, with the cell's number
        self._repeated: dict[str, tuple[int, Statement]] = {}
        self._programs: dict[tuple[Exercise, bool], Program] = {}
        for number, cell in enumerate(self.cells, start=1):
            if "answer" in cell.source:
                self._find_answers(number, cell)

    def _find_answers(self, number: int, cell: Cell) -> None:
        if cell.is_code:
            code = statements(cell.source)
        elif len(cell.source) <= _MAX_QUOTED and MARKER.search(cell.source):
            code = statements(re.sub(r"(?m)^(```|~~~).*$", "", cell.source))
        else:
            return
        for statement in code:
            for id in filter(
                None, [statement.answers, *statement.markers[1:], *statement.inner_answers]
            ):
                # Markdown may be an answer cell turned over by a stray key, or a mere quotation.
                # Likewise a block may hold the answer, or an old attempt under `if False:`.
                is_certain = cell.is_code and id in (statement.answers, *statement.markers)
                if not catalog.find(id):
                    continue
                if repeats.is_repeat(cell) and self._is_written(id):
                    self._repeated[id] = number, statement
                elif is_certain or not self._is_written(id):
                    self._answers[id] = number, statement
                    self._code[number] = code

    @property
    def ids(self) -> list[str]:
        """The exercises that have an `@answer` here, blank or not."""
        return list(self._answers)

    def statement(self, id: str) -> Statement | None:
        """The definition that counts for an exercise."""
        return self._answers[id][1] if id in self._answers else None

    def cell_number(self, id: str) -> int | None:
        """The cell that this definition stands in, counted from 1."""
        return self._answers[id][0] if id in self._answers else None

    def is_answered(self, id: str) -> bool:
        """Has anything been written in place of the exercise's blank, or changed in its starter?"""
        if not self._is_written(id):
            return False
        exercise = catalog.exercise(id)
        program = None if exercise.in_engine else self.program(exercise)
        return not (program and program.is_unanswered)

    def _is_written(self, id: str) -> bool:
        statement = self.statement(id)
        return statement is not None and not is_blank(statement)

    def variants(self) -> dict[str, int]:
        """By id, the numbers of the personal problems."""
        programs = (self.program(e) for e in map(catalog.exercise, self.ids) if e.variant)
        return {p.exercise_id: p.variant for p in programs if p and type(p.variant) is int}

    def written(self) -> dict[str, str]:
        """The answers in words, by question, in Markdown. One that was left alone is empty."""
        return dict(self._written.by_question)

    def unplaced(self) -> list[str]:
        """Text near a question that may be the student's, and is in none of the answers."""
        return list(self._written.unplaced)

    def program(self, exercise: Exercise, *, is_history: bool = False) -> Program | None:
        """The answer to an exercise, with all that it depends on.

        With `is_history`, the cells are those that a kernel has run, and every one of them counts.
        """
        if exercise.id not in self._answers:
            return None
        if (exercise, is_history) not in self._programs:
            program = self._program(exercise, self._answers[exercise.id], is_history)
            if repeated := self._repeated.get(exercise.id):
                copy = self._program(exercise, repeated, is_history)
                program = program if repeats.is_outdated(copy, program, self.cells) else copy
            self._programs[exercise, is_history] = program
        return self._programs[exercise, is_history]

    def to_json(self) -> dict[str, Any]:
        """All that it takes to read these answers again: the cells, and the files that they use."""
        for id in self.ids:
            self.program(catalog.exercise(id))
        cells = [{"source": c.source, "is_code": c.is_code, "id": c.id} for c in self.cells]
        return {"cells": cells, "files": self._modules.files_read()}

    @staticmethod
    def from_json(data: dict[str, Any]) -> SavedAnswers:
        """The inverse of `to_json`."""
        return SavedAnswers([Cell(**cell) for cell in data["cells"]], dict(data["files"]).get)

    @cached_property
    def _written(self) -> WrittenAnswers:
        return written_answers(self.cells, {id.partition(".")[0] for id in self._answers})

    @cached_property
    def _modules(self) -> Modules:
        return Modules(self.cells, self.read_file)

    @cached_property
    def _statements(self) -> list[tuple[int, Statement]]:
        return [
            (number, statement)
            for number, cell in enumerate(self.cells, start=1)
            for statement in self._code.get(number) or statements(cell.source * cell.is_code)
        ]

    @cached_property
    def _index(self) -> Index | None:
        try:
            return Index(
                [statement for _, statement in self._statements], self._modules, self._demos()
            )
        except RecursionError:  # hundreds of functions that call one another in a chain
            return None

    def _demos(self) -> set[int]:
        """The places of the statements in cells that begin with `needs`, and hold no answer."""
        first = dict(reversed(self._statements))
        cells = {n for n, each in first.items() if (course_call(each.node) or [""])[0] == "needs"}
        cells -= self._code.keys()
        return {place for place, (number, _) in enumerate(self._statements) if number in cells}

    def _program(
        self, exercise: Exercise, answer: tuple[int, Statement], is_history: bool
    ) -> Program:
        key = answer[0], answer[1].line, answer[1].text
        root = [(number, each.line, each.text) for number, each in self._statements].index(key)
        if self._index is None:
            return Program(exercise.id, (Piece(*key, "answer"),))
        end = len(self._statements)
        limits = Limits(end, end) if is_history else self._limits(root, exercise.id)
        needed = Slice(self._index, root, limits, _given(exercise))
        pieces, code = [], []
        for place in needed.in_order():
            number, statement = self._statements[place]
            role: Role = "required" if needed.is_required(place) else "optional"
            if place != root and is_other_answer(statement):
                pieces.append(Piece(number, statement.line, _import_of(statement)))
            else:
                role = "answer" if place == root else role
                pieces.append(Piece(number, statement.line, statement.text, role))
                code.append(statement)
        return Program(exercise.id, tuple(pieces), tuple(self._modules.needed_by(code).items()))

    def _limits(self, root: int, id: str) -> Limits:
        """An answer looks as far as its check. Without one, a name reused below is ignored."""
        cell = self._statements[root][0]
        following = list(self._until_next_answer(root))
        for place in following:
            if course_call(self._statements[place][1].node) == ("check", id):
                return Limits(place, place)
        markdown = (n for n in range(cell, len(self.cells)) if not self.cells[n].is_code)
        last_cell = next(markdown, len(self.cells))
        rest = (p for p in range(root, len(self._statements)) if self._statements[p][0] == cell)
        own_end = max(rest) + 1
        adjacent = [place + 1 for place in following if self._statements[place][0] <= last_cell]
        return Limits(own_end, max([own_end, *adjacent]))

    def _until_next_answer(self, root: int) -> Iterator[int]:
        cell = self._statements[root][0]
        for place in range(root + 1, len(self._statements)):
            number, statement = self._statements[place]
            if number != cell and number in self._code:
                return
            yield place
            if (course_call(statement.node) or [""])[0] == "score":
                return


def program_in(cell_source: str, exercise: Exercise) -> Program:
    """The program in a single answer cell."""
    program = SavedAnswers([Cell(cell_source, is_code=True)]).program(exercise)
    assert program is not None
    return program


@cache
def _given(exercise: Exercise) -> set[str]:
    names = {name for each in statements(prelude(exercise)) for name in effects_of(each).binds}
    # IPython adds these to the builtins, and a notebook must read the same with it and without.
    return names | (vars(builtins).keys() - {"_", "display", "get_ipython", "__IPYTHON__"})


def _import_of(answer: Statement) -> str:
    """Another exercise's answer is never run. Its name stands for the engine's object."""
    exercise = catalog.exercise(answer.answers or "")
    name = getattr(answer.node, "name", exercise.name)
    alias = "" if name == exercise.name else f" as {name}"
    return f"from {exercise.module} import {exercise.name}{alias}"
