"""The activations, as modules. They have no parameters."""

from typing import Any

from minitorch.nn import functional
from minitorch.nn.layers import Layer
from minitorch.tensors import Tensor


class ReLU(Layer):
    def __init__(self, inplace: bool = False) -> None:
        super().__init__()
        self.inplace = inplace

    def forward(self, input: Tensor) -> Tensor:
        return functional.relu(input, self.inplace)


class LeakyReLU(Layer):
    def __init__(self, negative_slope: float = 0.01, inplace: bool = False) -> None:
        super().__init__()
        self.negative_slope, self.inplace = negative_slope, inplace

    def forward(self, input: Tensor) -> Tensor:
        return functional.leaky_relu(input, self.negative_slope, self.inplace)


class GELU(Layer):
    def __init__(self, approximate: str = "none") -> None:
        super().__init__()
        self.approximate = approximate

    def forward(self, input: Tensor) -> Tensor:
        return functional.gelu(input, self.approximate)


class Sigmoid(Layer):
    def forward(self, input: Tensor) -> Tensor:
        return functional.sigmoid(input)


class Tanh(Layer):
    def forward(self, input: Tensor) -> Tensor:
        return functional.tanh(input)


class _AlongAxis(Layer):
    def __init__(self, dim: int | None = None) -> None:
        super().__init__()
        self.dim = dim

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Take on the attributes of a pickled layer. An old one may have been saved without dim."""
        vars(self).update(state)
        if "dim" not in state:
            self.dim = None


class Softmax(_AlongAxis):
    def forward(self, input: Tensor) -> Tensor:
        return functional.softmax(input, self.dim)


class LogSoftmax(_AlongAxis):
    def forward(self, input: Tensor) -> Tensor:
        return functional.log_softmax(input, self.dim)
