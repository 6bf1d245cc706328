"""Reading tables however a spreadsheet saved them, and writing ones that it will not run."""

import codecs
import csv
import io
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from coursekit.errors import CourseError

MAX_BYTES = 20_000_000
Cell = str | float


@dataclass(frozen=True)
class Row:
    where: str  # for messages
    cells: Mapping[str, str]  # by the column's name in lower case

    def __getitem__(self, column: str) -> str:
        return self.cells.get(column, "")

    def error(self, problem: str) -> CourseError:
        return CourseError(f"{self.where}: {problem}")


@dataclass(frozen=True)
class Sheet:
    """A table as it was found, so that it can be written back in the same form."""

    header: list[str]
    lines: dict[int, list[str]]  # by line number; each as long as the header, or longer
    delimiter: str
    encoding: str


def column_name(text: str) -> str:
    return " ".join(text.casefold().replace("_", " ").split())


def read_text(path: Path) -> tuple[str, str]:
    """The text, and its encoding."""
    if path.stat().st_size > MAX_BYTES:
        raise CourseError(f"{path} is larger than the limit of {MAX_BYTES // 10**6} MB")
    data = path.read_bytes()
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise CourseError(f"{path} is an Excel workbook: save it as CSV")
    encoding = "utf-8-sig" if data.startswith(codecs.BOM_UTF8) else "utf-8"
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        encoding = "utf-16"
    try:
        return data.decode(encoding), encoding
    except UnicodeDecodeError:
        return data.decode("cp1252", errors="replace"), "cp1252"


def read_sheet(path: Path, *required: str) -> Sheet:
    """The header is the first row that has these columns. Titles above it are passed over."""
    text, encoding = read_text(path)
    text = text.replace("\0", "").rstrip("\x1a")
    found = []
    for delimiter in ",;\t|":
        reader = csv.reader(
            io.StringIO(text, newline=None), delimiter=delimiter, skipinitialspace=True
        )
        try:
            rows = {}
            for row in reader:
                rows[reader.line_num] = [cell.strip() for cell in row]
        except csv.Error as error:
            raise CourseError(f"{path}, line {reader.line_num}: {error}") from None
        for line, header in rows.items():
            if set(map(column_name, required)) <= set(map(column_name, header)):
                below = {
                    n: row + [""] * (len(header) - len(row)) for n, row in rows.items() if n > line
                }
                kept = {n: row for n, row in below.items() if any(row) and row != header}
                found.append(Sheet(header, kept, delimiter, encoding))
                break
    if not found:
        raise CourseError(f"{path} needs a header row with these columns: {', '.join(required)}")
    sheet = max(found, key=lambda each: len(each.header))
    if any("\n" in cell for row in sheet.lines.values() for cell in row) or text.count('"') % 2:
        _require_closed_quotes(path, text, sheet.delimiter)
    return sheet


def read_rows(path: Path, *required: str) -> list[Row]:
    """An absent or empty file has none."""
    if not path.exists() or not read_text(path)[0].strip():
        return []
    sheet, rows = read_sheet(path, *required), []
    names = [column_name(each) for each in sheet.header]
    if twice := [name for name in required if names.count(name) > 1]:
        raise CourseError(f"{path} has two columns called {twice[0]}")
    for line, cells in sheet.lines.items():
        row = Row(f"{path}, line {line}", dict(zip(names, map(_as_typed, cells), strict=False)))
        if any(cells[len(names) :]):
            raise row.error(f"more cells than columns: put quotes round any {sheet.delimiter!r}")
        if any("\n" in row[name] for name in required if name != "reason"):
            raise row.error("a cell runs over several lines: is a closing quote missing?")
        rows.append(row)
    return rows


def as_number(text: str) -> float | None:
    """With a decimal point or a decimal comma. Points are small, so neither marks thousands."""
    return (
        float(text.replace(",", "."))
        if re.fullmatch(r"\+?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d\d?)?", text)
        else None
    )


def show_number(value: float) -> str:
    return f"{round(value, 2) + 0:.10g}"


def to_csv(rows: Iterable[Sequence[Cell]], delimiter: str = ",") -> str:
    buffer = io.StringIO()
    csv.writer(buffer, delimiter=delimiter).writerows([inert(cell) for cell in row] for row in rows)
    return buffer.getvalue()


def inert(value: Cell) -> str:
    """A spreadsheet would run text that looks like a formula. After an apostrophe it stays text."""
    if not isinstance(value, str):
        return show_number(value)
    is_formula = value.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{value}" if is_formula and not re.fullmatch(r"-[\d.]*", value) else value


def _require_closed_quotes(path: Path, text: str, delimiter: str) -> None:
    """An open quote would swallow the rows below it."""
    lines = io.StringIO(text, newline=None)
    reader, last = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True), 0
    try:
        for _ in reader:
            last = reader.line_num
    except csv.Error:
        raise CourseError(f"{path}, line {last + 1}: is a closing quote missing?") from None


def _as_typed(cell: str) -> str:
    """Without the two ways of telling a spreadsheet that a cell is text."""
    return re.sub(r"""^'(?=[-+=@\d])|^="(.*)"$""", r"\1", cell)
