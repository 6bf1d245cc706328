"""The engine with every safeguard taken out, to show what the exercises' structure costs alone.

It still calls what students write: `record`, `gradient_edge`, `call_backward`, `check_versions`,
`propagate` and the rules. It has no type promotion, broadcasting, views, hooks or devices, and does
not check what a rule returns. So it can run `chain`, and must be used for nothing else.
"""

from typing import Any

from minitorch import Tensor
from minitorch.autograd.context import Context, Unrecorded, call_backward
from minitorch.autograd.function import record
from minitorch.autograd.grad_mode import mode
from minitorch.ops.arithmetic import Add, Mul
from minitorch.ops.elementwise import Tanh


def strip() -> None:
    def recorded(function: Any, *inputs: Tensor) -> Any:
        ctx = Context(function, (True, True))
        result = function.forward(ctx, *inputs)
        record(ctx, inputs, (result,))
        ctx.pack((result,))
        return result

    def add(a: Tensor, b: Tensor) -> Any:
        return recorded(Add, a, b) if mode.enabled else Tensor(a.array + b.array)

    def mul(a: Tensor, b: Tensor) -> Any:
        return recorded(Mul, a, b) if mode.enabled else Mul.forward(Unrecorded(), a, b)

    tensor: Any = Tensor
    context: Any = Context
    tensor.__add__, tensor.__mul__, tensor.tanh = add, mul, lambda x: recorded(Tanh, x)
    context.run, context.output_count = call_backward, 1
