"""The engine and the simulator, held to the installed CuPy and to NVIDIA's compiler."""

import ast
import re
from pathlib import Path

import pytest
from cupy_backends.cuda.libs import nvrtc

from benchmarks import kernel_versions
from minitorch.backends.simulator.api import cupy_signatures
from minitorch.cuda import DeviceFunction, Kernel
from minitorch.kernels import attention, cuda, rows, tiles
from minitorch.kernels.launching import MIXED_TYPES
from tests.cuda import functions
from tests.cuda.cupy_api import cupy, find, parameters
from tests.cuda.test_warps_and_costs import BODIES

ROOT = Path(__file__).parents[2]


def uses_of_the_array_module():
    """Each `xp.name` or `x.xp.name` in the engine, with the keywords that it is called with."""
    for path in (ROOT / "minitorch").rglob("*.py"):
        nodes = list(ast.walk(ast.parse(path.read_text(encoding="utf-8"))))
        keywords = {n.func: [k.arg for k in n.keywords] for n in nodes if isinstance(n, ast.Call)}
        for node in (each for each in nodes if isinstance(each, ast.Attribute)):
            _, found, name = f".{ast.unparse(node)}".rpartition(".xp.")
            if found and name.replace(".", "").isidentifier():
                yield name, keywords.get(node, [])


def test_every_name_and_keyword_in_the_engine_is_cupys():
    uses = list(uses_of_the_array_module())
    assert {"add.at", "linalg.slogdet", "RawKernel"} <= {name for name, _ in uses}
    for name, keywords in uses:
        thing = find(cupy, name)
        assert not keywords or set(keywords) <= set(parameters(thing)), name


def test_the_simulator_offers_nothing_that_cupy_lacks():
    """This covers the arrays' methods too, since the engine's tests run on the simulator."""
    assert len(cupy_signatures()) > 400
    for name, own in cupy_signatures().items():
        assert set(own) <= set(parameters(find(cupy, name))), name


def compiled(source, prelude=MIXED_TYPES):
    """The PTX. By default, the source has the prelude with which a `Kernel` is launched."""
    program = nvrtc.createProgram(prelude + source, "kernel.cu", [], [])
    try:
        nvrtc.compileProgram(program, ["-arch=compute_75"])
        return nvrtc.getPTX(program).decode()
    finally:
        nvrtc.destroyProgram(program)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize(
    "kernel", [k for k in vars(cuda).values() if isinstance(k, Kernel)], ids=lambda k: k.name
)
def test_nvrtc_compiles_the_engines_kernels(kernel, dtype):
    assert f".entry {kernel.name}(" in compiled(kernel.source(dtype))


def test_nvrtc_compiles_chapter_13s_answers_and_has_every_word_of_the_emulator():
    pytest.importorskip("psutil", reason="the course itself is not installed")
    from coursekit import binding, catalog
    from coursekit.answers.loader import program_in
    from coursekit.building.answer_cells import solved_cell, variant_cell
    from coursekit.chapters.ch13_cuda_kernels.tools import COUNT_CLASSES

    kernels = [COUNT_CLASSES, *(k for k in vars(cuda).values() if isinstance(k, Kernel))]
    for kernel in kernels:
        exercise = catalog.exercise(f"13.{kernel.name}")
        others = [variant_cell(exercise, each) for each in exercise.alternatives]
        for cell in [solved_cell(exercise), *others]:
            with binding.only({exercise: program_in(cell, exercise).load()}):
                assert all(".entry" in compiled(kernel.source(d)) for d in ("float32", "float64"))

    header = (ROOT / "minitorch/backends/emulator/cuda.h").read_text(encoding="utf-8")
    calls = [f"{n}(y[0]) + {n}f(y[0])" for n in re.findall(r"OF_ONE\((?!name)(\w+)", header)]
    calls += [f"{n}(y[0], y[1])" for n in re.findall(r"OF_TWO\((?!name)(\w+)", header)]
    calls += ["max(y[0], 0.0)", "min(y[0], 0.f)", "abs(y[0])", "isnan(y[0])", "isinf(y[0])"]
    words = Kernel("void k(T* y)", lambda: f"y[0] = {' + '.join(calls)};")
    assert len(calls) > 15 and all(
        ".entry" in compiled(words.source(d)) for d in ("float32", "float64")
    )


FAST = [k for module in (rows, tiles) for k in vars(module).values() if isinstance(k, Kernel)]
FAST += [
    attention.kernel_for(attention.MAX_WIDTH, *each)
    for each in [
        (attention.FORWARD, attention.attention_body),
        (attention.BACKWARD, attention.attention_backward_body),
    ]
]


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("kernel", FAST, ids=lambda k: k.name)
def test_nvrtc_compiles_the_fast_kernels_and_their_tiles_fit_in_shared_memory(kernel, dtype):
    ptx = compiled(kernel.source(dtype))
    sizes = [int(each) for each in re.findall(r"\.shared .*\.b8 \w+\[(\d+)\]", ptx)]
    assert f".entry {kernel.name}(" in ptx and sum(sizes) <= 48 * 1024
    assert bool(sizes) == ("__shared__" in kernel.source(dtype))


def test_nvrtc_has_the_emulators_warp_functions_and_compiles_the_slower_versions():
    others = [each for each in vars(kernel_versions).values() if isinstance(each, Kernel)]
    assert len(others) == 4 and all(
        ".entry" in compiled(k.source()) for k in [BODIES.kernel, *others]
    )


def test_nvrtc_compiles_chapter_17s_other_right_answers():
    pytest.importorskip("psutil", reason="the course itself is not installed")
    from coursekit import catalog
    from coursekit.answers.loader import program_in
    from coursekit.building.answer_cells import variant_cell

    by_name = {f"{kernel.name}_body": kernel for kernel in FAST}
    for item in (each for each in catalog.chapter("17").checked if each.needs_compiler):
        for other in item.alternatives:
            body = program_in(variant_cell(item, other), item).load()
            kernel = Kernel(
                "void k(T* y)", lambda: "y[0] = f(y[0]);", DeviceFunction("T f(T value)", body)
            )
            if like := by_name.get(item.name):
                kernel = Kernel(like.declaration, body, like.helpers)
            assert ".entry" in compiled(kernel.source()), other.name


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_nvrtc_has_the_functions_that_the_emulator_is_tried_on(dtype):
    assert ".entry" in compiled(functions.KERNEL.source(dtype))


def test_nvrtc_can_refuse():
    with pytest.raises(nvrtc.NVRTCError):
        compiled(Kernel("void k(T* y)", lambda: "y[0] = oops;").source())
