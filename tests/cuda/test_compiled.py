"""`minitorch.compile` on the device: fused loops are CUDA kernels, and the rest is replayed."""

import pytest

import minitorch
from minitorch.compiler.loops import cuda_source
from minitorch.compiler.operations import ELEMENTWISE
from minitorch.compiler.passes import fuse
from minitorch.compiler.program import Instruction, Program
from minitorch.ops.losses import Softplus
from tests.compiler.programs import assert_close, compare_on
from tests.compiler.test_values import compare_training


@pytest.mark.parametrize("seed", [0])
def test_random_programs(seed):
    compare_on(seed, "cuda")


def test_adam_with_dropout_and_batch_norm_without_kernels(gpu):
    if gpu is not None:
        gpu.kernels = False
    compare_training(lambda p: minitorch.optim.AdamW(p, 0.01), 10, "cuda")


def test_a_fused_loop_is_one_launch_and_the_engines_own_kernels_are_replayed(simulation):
    def f(x):
        return Softplus.apply((x.T * 2 + x[:, 0]).tanh())

    compiled = minitorch.compile(f)
    compiled(minitorch.randn(40, 9, device="cuda"))
    x = minitorch.randn(40, 9, device="cuda")
    simulation.launches.clear()
    copies, got = simulation.copies_to_host, compiled(x)
    assert [each.name for each in simulation.launches] == ["loop", "softplus"]
    assert simulation.copies_to_host == copies
    assert_close(got, f(x), 1e-6)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_nvrtc_compiles_every_operation(dtype):
    pytest.importorskip("cupy_backends.cuda.libs.nvrtc")
    from minitorch.compiler import View
    from tests.cuda.test_against_cupy import compiled

    numbers = [float("nan"), float("-inf"), 1e-40]
    constants = [View.constant(minitorch.full((3,), x).numpy().astype(dtype)) for x in numbers]
    members = []
    for position, (op, (kinds, template)) in enumerate(ELEMENTWISE.items()):
        operands = [View.new((3,), dtype if "f" in kinds else "int32") for _ in range(3)]
        operands[1] = constants[position % 3] if "f" in kinds else operands[1]
        count = sum(f"{{{n}}}" in template for n in range(3))
        out = View.new((3,), operands[0].dtype)
        members.append(Instruction(op, (out,), tuple(operands[:count])))
    (loop,) = fuse(Program(members, (), [each.outputs[0].buffer for each in members])).instructions
    assert ".entry loop(" in compiled(cuda_source(loop, "loop"), prelude="")
