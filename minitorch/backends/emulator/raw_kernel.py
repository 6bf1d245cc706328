"""`cupy.RawKernel` for the simulator. Like CuPy's, it passes its arguments on as they are."""

import math
import re
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np

from minitorch.backends import simulation
from minitorch.backends.costs import Costs
from minitorch.backends.declarations import declared, outputs
from minitorch.backends.emulator.compiler import KernelError, build
from minitorch.backends.emulator.faults import LaunchLayout, Reply, fault_in, race_in

MAX_THREADS = 2**21  # in one launch; about a second's worth
MAX_ARGUMENTS = 32
MAX_SHARED_BYTES = 48 * 1024  # what every GPU gives a block without being asked for more
_ALIGNMENT = 256  # of what cudaMalloc returns
_GAP = 1 << 14  # bytes around each array, so that a stray index does not land in the next one
_SECONDS = 60


class RawKernel:
    """The kernel called `name` in `code`. Launch it with `kernel(grid, block, args)`.

    Unlike a GPU, it raises KernelError on a data race, an access out of range or an endless loop.
    """

    def __init__(self, code: str, name: str) -> None:
        self.code, self.name = code, name
        self._parameters = [each.name for each in declared(code, name).parameters]

    def __call__(
        self, grid: Sequence[int], block: Sequence[int], args: Sequence[Any], *, shared_mem: int = 0
    ) -> None:
        """`shared_mem` is the size of each block's `extern __shared__` array, in bytes."""
        grid, block = _as_dim3(grid), _as_dim3(block)
        _require_launchable(grid, block)
        if not 0 <= shared_mem <= MAX_SHARED_BYTES:
            raise KernelError(f"shared_mem is 0 to {MAX_SHARED_BYTES:,} bytes, not {shared_mem:,}")
        if len(args) != len(self._parameters) or len(args) > MAX_ARGUMENTS:
            raise TypeError(f"{self.name} has {len(self._parameters)} parameters, not {len(args)}")
        call = ", ".join(f"Argument{{{position}}}" for position in range(len(args)))
        # Under its own name, a kernel such as `round` would compete with the function of that name.
        renamed = re.sub(rf"(\bvoid\s+){self.name}\b", r"\1emulated_kernel", self.code)
        program = build(renamed, f"::emulated_kernel({call})")

        table, offsets, size = _lay_out(dict(zip(self._parameters, args, strict=True)))
        named = zip(self._parameters, args, strict=True)
        arrays = {name: value._values for name, value in named if name in offsets}
        arena = np.zeros(size, np.uint8)
        for name, values in arrays.items():
            _arena_view(arena, offsets[name], values)[...] = _in_memory_order(values)
        lines = self.code.count("\n") + 1
        sizes = [*grid, *block, len(args), size, shared_mem, lines, "__syncwarp" in self.code]
        request = np.concatenate([sizes, table.ravel()]).astype(np.int64)
        output = _execute(program, request.tobytes() + arena.tobytes())

        header = 8 * (len(Reply._fields) + (lines + 1) * len(fields(Costs)))
        reply, by_line = _read_header(output[:header].view(np.int64))
        scene = LaunchLayout(math.prod(block), arrays, offsets)
        writers, written = output[header + size :].view(np.int32), {}
        for name, values in arrays.items():
            first, step = offsets[name] // 4, max(values.itemsize // 4, 1)
            written[name] = writers[first::step][: values.size].reshape(values.shape).copy()
            written[name] -= 1
        launch = simulation.Launch(
            self.name,
            math.prod(grid),
            math.prod(block),
            written,
            reply.busiest,
            reply.atomics,
            outputs(self.code, self.name),
            self.code,
            None if reply.is_too_long else by_line,
        )
        if fault := fault_in(reply, scene):
            fault.launch, fault.race = launch, race_in(reply, scene)
            fault.access_line = reply.access_line
            raise fault
        for name, values in arrays.items():
            if (written[name] >= 0).any():
                _in_memory_order(values)[...] = _arena_view(output[header:], offsets[name], values)
        for each in simulation.running:
            each.launches.append(launch)


def _read_header(numbers: Any) -> tuple[Reply, dict[int, Costs]]:
    """The reply, and the costs of each line that has any."""
    rows = numbers[len(Reply._fields) :].reshape(-1, len(fields(Costs))).tolist()
    by_line = {line: Costs(*row) for line, row in enumerate(rows) if any(row)}
    return Reply(*numbers[: len(Reply._fields)].tolist()), by_line


def _as_dim3(sizes: Sequence[int]) -> tuple[int, ...]:
    return (*sizes, 1, 1, 1)[:3]


def _require_launchable(grid: Sequence[int], block: Sequence[int]) -> None:
    if min(*grid, *block) < 1 or math.prod(block) > 1024 or max(grid[1:]) > 65535:
        raise KernelError(f"a GPU cannot launch a grid of {grid} with blocks of {block}")
    if math.prod(grid) * math.prod(block) > MAX_THREADS:
        raise KernelError(f"without a GPU, a launch is limited to {MAX_THREADS:,} threads")


def _lay_out(arguments: dict[str, Any]) -> tuple[Any, dict[str, int], int]:
    """The runtime's table of arguments, each array's offset in the arena, and the arena's size."""
    table, offsets, size = np.zeros((MAX_ARGUMENTS, 3), np.int64), {}, _GAP
    starts: dict[tuple[int, int], int] = {}  # an array that is passed twice is laid out once
    for row, (name, value) in zip(table, arguments.items(), strict=False):
        if isinstance(value, int | float | np.generic):  # an int is a long long, a float a double
            row[0] = np.frombuffer(np.asarray(value).tobytes().ljust(8, b"\0"), np.int64)[0]
        elif hasattr(value, "_values") and value.itemsize >= 4:
            data = value.data
            shift = (data.ptr - data.mem.ptr) % _ALIGNMENT  # a view may start within a sector
            offsets[name] = starts.setdefault((data.ptr, value.nbytes), size + shift)
            row[1:] = offsets[name], value.nbytes
            size += -(-(shift + value.nbytes) // _ALIGNMENT) * _ALIGNMENT + _GAP
        else:
            raise TypeError(f"{name} must be a number, or a device array of 4- or 8-byte numbers")
    return table, offsets, size


def _in_memory_order(values: Any) -> Any:
    """The elements in memory order, as a kernel sees them: it gets an address and no strides."""
    if values.flags.c_contiguous or values.flags.f_contiguous:
        return values.ravel("K")
    raise KernelError("an array is not contiguous, so the kernel would read the wrong memory")


def _arena_view(arena: Any, offset: int, values: Any) -> Any:
    return arena[offset : offset + values.nbytes].view(values.dtype)


def _execute(program: Path, request: bytes) -> Any:
    with tempfile.TemporaryDirectory(dir=program.parent) as folder:
        paths = Path(folder, "request"), Path(folder, "reply")
        paths[0].write_bytes(request)
        try:
            process = subprocess.run(
                [program, *paths],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                timeout=_SECONDS,
                encoding="utf-8",
                errors="replace",
            )
        except subprocess.TimeoutExpired:
            raise KernelError(f"the kernel was still running after {_SECONDS} s") from None
        print(process.stdout, end="")  # what printf wrote, to where a notebook will show it
        if process.returncode:
            raise KernelError("the kernel crashed. Is an integer divided by zero?")
        return np.fromfile(paths[1], np.uint8)
