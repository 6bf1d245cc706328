"""Saying where a line of code is, and whether it is the engine's or its user's."""

import sys
from pathlib import Path
from types import CodeType

_ENGINE = Path(__file__).parent


def is_engines(code: CodeType) -> bool:
    return Path(code.co_filename).is_relative_to(_ENGINE)


def is_hidden(code: CodeType) -> bool:
    """Does this function only pass a call on? IPython and pytest know such by the same mark."""
    return "__tracebackhide__" in code.co_varnames


def place(filename: str, line: int) -> str:
    """A notebook's cell by its number, and a file by the shortest path that leads to it."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if shell and (cell := shell.compile.format_code_name(filename)):
        return f"{cell[1]}:{line}"
    path = Path(filename)
    base = _ENGINE.parent if path.is_relative_to(_ENGINE) else Path.cwd()
    return f"{path.relative_to(base).as_posix() if path.is_relative_to(base) else path}:{line}"
