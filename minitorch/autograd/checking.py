"""`gradcheck`: hold the gradients of a backward pass against finite differences."""

import warnings
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from minitorch.autograd.engine import as_tensors
from minitorch.autograd.grad_mode import enable_grad
from minitorch.autograd.partial import grad
from minitorch.autograd.views import has_repeats
from minitorch.creation import zeros_like
from minitorch.devices import Array
from minitorch.dtypes import float64
from minitorch.tensors import Tensor


class GradcheckError(RuntimeError):
    """Backward and finite differences disagree."""


def numerical_jacobian(f: Callable[[Array], Array], x: Array, step: float = 1e-6) -> Array:
    """Estimate J[i, j] = ∂f(x)ᵢ/∂xⱼ, where i and j count the elements in row-major order."""
    columns = []
    for j in range(x.size):
        nudge = np.zeros_like(x)
        nudge.flat[j] = step
        rise = f(x + nudge) - f(x - nudge)
        columns.append(np.ravel(rise) / (2 * step))
    return np.stack(columns, axis=1)


def analytical_jacobian(output: Tensor, x: Tensor) -> Array:
    """The same matrix by backward passes. A seed of zeros with a single 1 picks out one row."""
    rows = np.zeros((output.numel(), x.numel()))
    if output.requires_grad:
        for i in range(output.numel()):
            seed = zeros_like(output)
            seed.array.flat[i] = 1
            (row,) = grad(output, x, seed, retain_graph=True, allow_unused=True)
            if row is not None:
                rows[i] = row.array.ravel()
    return rows


def gradcheck(
    func: Callable[..., Any],
    inputs: Tensor | Sequence[Any],
    *,
    eps: float = 1e-6,
    atol: float = 1e-5,
    rtol: float = 1e-3,
    raise_exception: bool = True,
) -> bool:
    """Compare both Jacobians of `func(*inputs)`, for each input that requires gradients."""
    arguments = (inputs,) if isinstance(inputs, Tensor) else tuple(inputs)
    checked = {i: x for i, x in enumerate(arguments) if isinstance(x, Tensor) and x.requires_grad}
    if not checked:
        raise ValueError("gradcheck needs at least one input with requires_grad=True")
    for position, x in checked.items():
        if x.dtype is not float64:
            message = f"input {position} is {x.dtype}: finite differences need float64"
            warnings.warn(message, stacklevel=2)
        if has_repeats(x.array):
            raise RuntimeError(f"input {position} is expanded, so no element can move alone")

    def outputs() -> tuple[Tensor, ...]:
        with enable_grad():
            result = func(*arguments)
        return as_tensors(result, "the result of func")

    all_outputs = outputs()
    # Outputs without a graph are not differentiable by design. But if none has one, the function
    # has lost its graph, and is held to a Jacobian of zeros.
    numbers = [n for n, output in enumerate(all_outputs) if output.requires_grad]
    for number in numbers or [n for n, y in enumerate(all_outputs) if y.is_floating_point()]:
        output = all_outputs[number]
        for position, x in checked.items():
            if x.numel() == 0:
                continue
            at = partial(_evaluate_at, outputs, number, x)
            numerical = numerical_jacobian(at, x.array.copy(), eps)
            analytical = analytical_jacobian(output, x)
            wrong = np.argwhere(~np.isclose(analytical, numerical, rtol=rtol, atol=atol))
            if len(wrong):
                i, j = wrong[0]
                complaint = (
                    f"the derivative of output {number}{_element(i, output)} with respect to "
                    f"input {position}{_element(j, x)} is {analytical[i, j]:.6g} by backward, but "
                    f"{numerical[i, j]:.6g} by finite differences "
                    f"({len(wrong)} of {numerical.size} entries disagree)"
                )
            elif _ignores_its_seed(output, x):
                complaint = (
                    f"a gradient of zeros for output {number} gives input {position} a gradient "
                    "that is not zero: backward is not multiplied by its incoming gradient"
                )
            else:
                continue
            if raise_exception:
                raise GradcheckError(complaint)
            return False
    return True


def _ignores_its_seed(output: Tensor, x: Tensor) -> bool:
    """The Jacobian of a single number is seeded with 1, where that fault does not show."""
    if not output.requires_grad:
        return False
    (result,) = grad(output, x, zeros_like(output), retain_graph=True, allow_unused=True)
    return result is not None and bool(result.array.any())


def _evaluate_at(
    outputs: Callable[[], tuple[Tensor, ...]], number: int, x: Tensor, values: Array
) -> Array:
    """One output, with x holding other values for a moment. The function may reach x by any way."""
    original = x.array.copy()
    x.array[...] = values
    try:
        return outputs()[number].array.copy()
    finally:
        x.array[...] = original


def _element(flat_index: int, tensor: Tensor) -> str:
    index = [int(i) for i in np.unravel_index(flat_index, tensor.shape)]
    return f" at {index}" if index else ""
