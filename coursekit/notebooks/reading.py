"""From a file to its cells. Outputs, tags and metadata are not read: editors lose them."""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from coursekit.notebooks.listing import File, Unreadable, on_disk

MAX_BYTES = 50_000_000  # a solved chapter, with its figures, is under 1 MB
MAX_CODE = 1_000_000  # characters in all cells together; a chapter has about 30,000


@dataclass(frozen=True)
class Cell:
    source: str
    is_code: bool
    id: str = ""


def read_cells(path: Path) -> list[Cell]:
    return cells_in(contents(on_disk(path, path.name)))


def contents(file: File) -> bytes:
    if file.size > MAX_BYTES:
        raise Unreadable(f"is larger than the limit of {MAX_BYTES // 10**6} MB")
    return file.read()


def cells_in(data: bytes) -> list[Cell]:
    document = read_json(data)
    if isinstance(document, dict) and "worksheets" in document:
        raise Unreadable("is in notebook format 3: open it in Jupyter and save it again")
    if not isinstance(document, dict) or not isinstance(document.get("cells"), list):
        raise Unreadable("is JSON, but not a notebook: it has no list of cells")
    cells = [_cell(raw) for raw in document["cells"]]
    if sum(len(cell.source) for cell in cells if cell.is_code) > MAX_CODE:
        raise Unreadable(f"holds more than the limit of {MAX_CODE:,} characters of code")
    return cells


def read_json(data: bytes) -> Any:
    if data.startswith(b"PK"):
        raise Unreadable("is a zip archive, not a notebook: end its name in .zip")
    if data.startswith(b"%PDF"):
        raise Unreadable("is a PDF, not a notebook")

    encoding = json.detect_encoding(data)  # it knows byte-order marks and UTF-16
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError:
        text = data.decode("cp1252", errors="replace")  # as an old Windows editor saves it
    text = text.strip()
    if not text:
        raise Unreadable("is empty")
    if not text.startswith(("{", "[")):
        kind = "a web page" if text.startswith("<") else "not JSON"
        raise Unreadable(f"is not a notebook: it is {kind}")
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        if error.pos >= len(text) or error.msg.startswith("Unterminated"):
            raise Unreadable(f"is cut short, at line {error.lineno}") from None
        raise Unreadable(f"is damaged at line {error.lineno}: {error.msg}") from None
    except (RecursionError, ValueError):
        raise Unreadable("is not a notebook: its JSON is past Python's limits") from None


def _cell(raw: Any) -> Cell:
    if not isinstance(raw, dict):
        return Cell("", is_code=False)
    source = raw.get("source")
    lines = source if isinstance(source, list) else [source]
    text = "".join(line for line in lines if isinstance(line, str))
    text = re.sub(r"\r\n?", "\n", text).encode("utf-8", errors="replace").decode()
    return Cell(text, raw.get("cell_type", "code") == "code", str(raw.get("id", "")))
