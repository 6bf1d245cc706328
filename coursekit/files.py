"""Writing files so that an interruption never leaves half of one."""

import os
from pathlib import Path


def write_atomically(path: Path, content: str | bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{os.getpid()}.partial")
    try:
        # A file's name or a notebook's text may hold code points that UTF-8 cannot encode.
        data = content.encode("utf-8", errors="replace") if isinstance(content, str) else content
        partial.write_bytes(data)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
