"""CUDA C as host C++: what it computes, and each fault that it finds, with every compiler here."""

import importlib.util
import shutil
import sys

import numpy as np
import pytest

from minitorch.backends import simulator as xp
from minitorch.backends.emulator import KernelError, NoCompiler, compiler, find_compiler
from minitorch.cuda import Kernel
from tests.cuda import functions

FOUND = {
    "g++": shutil.which("g++") and compiler.Compiler(("g++",), False),
    "clang++": shutil.which("clang++") and compiler.Compiler(("clang++",), True),
    "ziglang": importlib.util.find_spec("ziglang")
    and compiler.Compiler((sys.executable, "-m", "ziglang", "cc"), True),
}


@pytest.fixture(params=[name for name, found in FOUND.items() if found], scope="module")
def each_compiler(request):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(compiler, "find_compiler", lambda: FOUND[request.param])
        compiler._build_folder.cache_clear()
        yield
    compiler._build_folder.cache_clear()


def run(body, blocks=2, threads=4):
    x, y = xp.arange(8.0), xp.zeros(8)
    prelude = "int t = threadIdx.x, i = blockIdx.x * blockDim.x + t; __shared__ T s[4];\n"
    Kernel("void k(const T* x, T* y)", lambda: prelude + body)(blocks, threads, x, y)
    return y.tolist()


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_mathematical_functions(each_compiler, dtype):
    y = xp.full(len(functions.VALUES), functions.A, dtype)
    functions.KERNEL(1, 1, y)
    assert dict(zip(functions.VALUES, y.tolist(), strict=True)) == pytest.approx(functions.VALUES)


@pytest.mark.parametrize(
    "declaration", ["round(T* y)", "exp(T* y)", "hypot(T* x, T* y)", "fma(T* a, T* b, T* y)"]
)
def test_a_kernel_may_be_named_after_a_mathematical_function(each_compiler, declaration):
    arrays = [xp.zeros(1) for _ in range(declaration.count("*"))]
    Kernel(f"void {declaration}", lambda: "y[0] = round(exp(2.0));")(1, 1, *arrays)
    assert arrays[-1].tolist() == [7]


def test_blocks_barriers_and_atomics(each_compiler, simulation):
    assert run("s[t] = x[i]; __syncthreads(); y[i] = s[3 - t];") == [3, 2, 1, 0, 7, 6, 5, 4]
    assert simulation.launches[-1].writers["y"].tolist() == list(range(8))
    assert run("atomicAdd(&y[t % 2], max(x[i], 1.0));")[:3] == [13, 16, 0]
    assert run("T own[2] = {x[i], 1}; const T c[] = {2, 3}; y[i] = own[t % 2] * c[t % 2];")[:3] == [
        0,
        3,
        4,
    ]
    assert run("y[blockIdx.y * 4 + threadIdx.y * 2 + t] = gridDim.y;", (1, 2), (2, 2)) == [2] * 8


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("y[i + 1] = 0;", r"thread 3 of block 1 writes y\[8\], and y has 8 elements"),
        ("y[i] = x[i - 1];", r"thread 0 of block 0 reads x\[-1\]"),
        ("y[1LL << 40] = 0;", "writes memory far from any of its arrays"),
        ("s[t + 1] = 0;", r"past the end of an array.*\n  s\[t \+ 1\] = 0;"),
        ("s[t] = x[i]; y[i] = s[3 - t];", "race on shared memory.*no barrier between"),
        ("s[t] = 0; __syncthreads(); y[i] = s[0]; if (t == 3) s[0] = 1;", "race on shared"),
        ("if (t == 0) y[0] += 1;", r"race on y\[0\].*blocks run in no fixed order"),
        ("if (i) atomicAdd(y, 1.0); else y[0] = 0;", r"race on y\[0\]"),
        ("if (i < 4) s[t] = 1; y[i] = s[t];", "thread 0 of block 1 uses shared memory that no"),
        ("if (t) __syncthreads();", "not every thread"),
        ("if (t == 3) return; __syncthreads();", "not every thread"),
        ("while (true) {}", "loop that does not end"),
        ("for (;;) __syncthreads();", "loop that does not end"),
        ("y[i] = nothing;", r"does not compile: .*nothing.*\n  y\[i\] = nothing;"),
        ("if (t) {", "does not compile"),
    ],
)
def test_a_fault_is_named(each_compiler, body, message):
    with pytest.raises(KernelError, match=message):
        run(body)


def test_printf_reaches_pythons_stdout_even_before_a_fault(each_compiler, capsys):
    run('if (t == 3) printf("%d: %.1f\\n", (int)i, x[i]);')
    with pytest.raises(KernelError, match="out of range"):
        run('printf("before\\n"); y[-1] = 0;')
    assert capsys.readouterr().out == "3: 3.0\n7: 7.0\nbefore\n"


def test_a_compile_error_points_at_the_line_in_the_python_file():
    def body():
        return """
        y[0] = 1;
        y[0] = oops;
        """

    line = body.__code__.co_firstlineno + 3
    with pytest.raises(KernelError, match=rf"test_emulator.py:{line}:  y\[0\] = oops;"):
        Kernel("void k(T* y)", body)(1, 1, xp.zeros(1))


def test_like_cupys_a_raw_kernel_converts_nothing_and_ignores_strides():
    source = 'extern "C" __global__ void k(const float* x, float* y, float f) {'
    kernel = xp.RawKernel(source + "y[threadIdx.x] = f * x[threadIdx.x]; }", "k")
    x, y = xp.array([[1, 2], [3, 4]], "float32"), xp.zeros(4, "float32")
    kernel((1,), (4,), (x.T, y, np.float32(2)))
    assert y.tolist() == [2, 4, 6, 8]
    kernel((1,), (4,), (x, y, 2.0))
    assert y.tolist() == [0] * 4


@pytest.mark.parametrize(("blocks", "threads"), [(1, 1025), (1, 0), (10**6, 256)])
def test_a_launch_past_the_limits_is_refused(blocks, threads):
    with pytest.raises(KernelError, match=r"cannot launch|limited to"):
        run("", blocks, threads)


def test_with_no_compiler_it_says_what_to_install(monkeypatch):
    monkeypatch.setattr(shutil, "which", lambda name: None)
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    with pytest.raises(NoCompiler, match="pip install ziglang"):
        find_compiler.__wrapped__()
