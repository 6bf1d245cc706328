"""The Tensor: an array, and a note of where it came from.

Its methods hand the work on to `minitorch.ops` and `minitorch.autograd`, which are built on this
file. They are looked up at the time of the call, so that imports still run one way.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from types import ModuleType
from typing import TYPE_CHECKING, Any, TypeAlias, Union, cast

import numpy as np

import minitorch
from minitorch import devices, dtypes, versions
from minitorch.devices import Array, DeviceLike, Shape, array_module, module_for, on_host
from minitorch.shapes import Dims, as_axis, as_shape, contiguous_strides

if TYPE_CHECKING:
    from weakref import ref

    from minitorch.autograd.graph import AccumulateGrad, Hook, HookHandle, Node
    from minitorch.linalg import SignAndLog
    from minitorch.ops.extremes import Found

Number: TypeAlias = float
Operand: TypeAlias = Union["Tensor", float]


class Tensor:
    """An n-dimensional array that can take part in a graph of operations."""

    # The defaults live on the class, so that making a tensor costs one store.
    grad_fn: Node | None = None  # the node that made this tensor; None for a leaf
    output_nr = 0  # which of that node's outputs this is
    retains_grad = False
    _requires_grad = False
    _grad: Tensor | None = None
    _accumulator: ref[AccumulateGrad] | None = None  # a leaf's node, while some graph holds it
    _hooks: dict[object, Hook] | None = None  # a leaf's; any other tensor's are on its grad_fn
    _base: Tensor | None = None  # for a view, the tensor whose memory it looks at
    _is_plain_view = False
    _views: list[ref[Tensor]] | None = None

    __array_ufunc__ = None  # NumPy defers to our operators, so it cannot drop the graph

    def __init__(self, array: Array) -> None:
        """Wrap an array, without copying it. To copy or convert data, use `minitorch.tensor`."""
        self.array: Array = array if type(array) is np.ndarray else _as_array(array)

    # What it holds

    @property
    def xp(self) -> ModuleType:
        """The array module for this tensor's device. Operations call `x.xp.exp`, not `np.exp`."""
        return np if type(self.array) is np.ndarray else array_module(self.array)

    @property
    def shape(self) -> Shape:
        return self.array.shape

    @property
    def ndim(self) -> int:
        return self.array.ndim

    @property
    def dtype(self) -> dtypes.dtype:
        return dtypes.dtype_of(self.array.dtype)

    @property
    def device(self) -> devices.device:
        return devices.device_of(self.xp)

    @property
    def is_cuda(self) -> bool:
        return type(self.array) is not np.ndarray

    def dim(self) -> int:
        return self.array.ndim

    def size(self, dim: int | None = None) -> Any:
        return self.shape if dim is None else self.shape[as_axis(dim, self.ndim)]

    def stride(self, dim: int | None = None) -> Any:
        """How many elements of memory one step along each axis moves."""
        if self.is_contiguous():  # NumPy's strides are arbitrary where a size is 0 or 1
            strides = contiguous_strides(tuple(size or 1 for size in self.shape))
        else:
            strides = tuple(step // self.array.itemsize for step in self.array.strides)
        return strides if dim is None else strides[as_axis(dim, self.ndim)]

    def is_contiguous(self) -> bool:
        return self.array.flags.c_contiguous

    def numel(self) -> int:
        return self.array.size

    def is_floating_point(self) -> bool:
        return self.array.dtype.kind == "f"

    def item(self) -> Any:
        if self.array.size != 1:
            raise RuntimeError(f"a tensor of {self.array.size} elements is not one number")
        return self.array.item()

    def tolist(self) -> Any:
        return self.array.tolist()

    def numpy(self) -> Array:
        if self._requires_grad:
            raise RuntimeError("NumPy cannot follow the graph: use tensor.detach().numpy()")
        if self.is_cuda:
            raise TypeError("NumPy cannot read the GPU's memory: use tensor.cpu().numpy()")
        return self.array

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return np.array(self.numpy(), dtype=dtype, copy=copy)

    def __bool__(self) -> bool:
        return bool(self.item())

    def __int__(self) -> int:
        return int(self._one_number())

    def __float__(self) -> Number:
        return float(self._one_number())

    def _one_number(self) -> Any:
        if self.array.size != 1:  # the same refusal as item()'s, of the type that PyTorch uses here
            raise ValueError(f"a tensor of {self.array.size} elements is not one number")
        return self.array.item()

    def __index__(self) -> int:
        if self.is_floating_point() or self.array.size != 1:
            raise TypeError("only a tensor of one whole number can serve as an index")
        return int(self.item())

    def __contains__(self, value: Operand) -> bool:
        return bool((self == value).any())

    def __format__(self, spec: str) -> str:
        return format(self.item(), spec) if self.ndim == 0 else object.__format__(self, spec)

    def __len__(self) -> int:
        if self.ndim == 0:
            raise TypeError("a 0-d tensor has no length, and cannot be iterated")
        return self.shape[0]

    def __iter__(self) -> Iterator[Tensor]:
        return (self[index] for index in range(len(self)))

    def __repr__(self) -> str:
        values = on_host(self.array)
        parts = [np.array2string(values, precision=4, separator=", ", prefix="tensor(")]
        if self.is_cuda:
            parts.append(f"device='{self.device}'")
        if self.dtype not in (dtypes.float32, dtypes.int64, dtypes.bool_):
            parts.append(f"dtype={self.dtype}")
        if self.grad_fn is not None:
            parts.append(f"grad_fn={self.grad_fn}")
        elif self._requires_grad:
            parts.append("requires_grad=True")
        return f"tensor({', '.join(parts)})"

    def __getstate__(self) -> dict[str, Any]:
        """A copy is a new leaf. It must not inherit this tensor's place in any graph."""
        if self.grad_fn is not None:
            raise RuntimeError("only a leaf can be copied or pickled: use tensor.detach().clone()")
        links = ("_accumulator", "_hooks", "_base", "_is_plain_view", "_views")
        return {name: value for name, value in vars(self).items() if name not in links}

    # Its place in the graph

    @property
    def requires_grad(self) -> bool:
        return self._requires_grad

    @requires_grad.setter
    def requires_grad(self, wanted: bool) -> None:
        if wanted and self.array.dtype.kind != "f":
            raise RuntimeError(f"only floating-point tensors can have gradients, not {self.dtype}")
        if not wanted and self.grad_fn is not None:
            raise RuntimeError("only a leaf can stop requiring gradients: use tensor.detach()")
        self._requires_grad = bool(wanted)

    def requires_grad_(self, requires_grad: bool = True) -> Tensor:
        self.requires_grad = requires_grad
        return self

    @property
    def grad(self) -> Tensor | None:
        return self._grad

    @grad.setter
    def grad(self, grad: Tensor | None) -> None:
        if grad is not None:
            if not isinstance(grad, Tensor):
                raise TypeError(f".grad must be a Tensor or None, not {type(grad).__name__}")
            if grad.shape != self.shape or grad.array.dtype != self.array.dtype:
                raise RuntimeError(
                    f".grad must match its tensor: expected shape {self.shape} and {self.dtype}, "
                    f"got shape {grad.shape} and {grad.dtype}"
                )
            if type(grad.array) is not type(self.array):
                raise RuntimeError(f".grad must be on {self.device}, and is on {grad.device}")
        self._grad = grad

    @property
    def is_leaf(self) -> bool:
        return self.grad_fn is None

    @property
    def _version(self) -> int:
        return versions.version(self.array)

    @property
    def data(self) -> Tensor:
        return self.detach()

    @data.setter
    def data(self, other: Tensor) -> None:
        """Look at other memory from now on, and stay the same object."""
        if not isinstance(other, Tensor):
            raise TypeError(f".data must be a Tensor, not {type(other).__name__}")
        if self._requires_grad and not other.is_floating_point():
            raise RuntimeError(f"a tensor that requires gradients cannot hold {other.dtype}")
        if other.array is not self.array:
            minitorch.autograd.views.part_from_views(self)
            if (other.shape, other.dtype, other.xp) != (self.shape, self.dtype, self.xp):
                self._accumulator = None  # it expects gradients of the old kind
            self.array = other.array

    def detach(self) -> Tensor:
        """The same memory, outside the graph."""
        return Tensor(self.array)

    def backward(
        self,
        gradient: Tensor | None = None,
        retain_graph: bool | None = None,
        create_graph: bool = False,
    ) -> None:
        minitorch.autograd.backward(self, gradient, retain_graph, create_graph)

    def register_hook(self, hook: Hook) -> HookHandle:
        return minitorch.autograd.graph.register_hook(self, hook)

    def retain_grad(self) -> None:
        minitorch.autograd.graph.retain_grad(self)

    # Operators

    def __add__(self, other: Operand) -> Tensor:
        return minitorch.ops.add(self, other)

    def __radd__(self, other: Operand) -> Tensor:
        return minitorch.ops.add(other, self)

    def __sub__(self, other: Operand) -> Tensor:
        return minitorch.ops.sub(self, other)

    def __rsub__(self, other: Operand) -> Tensor:
        return minitorch.ops.sub(other, self)

    def __mul__(self, other: Operand) -> Tensor:
        return minitorch.ops.mul(self, other)

    def __rmul__(self, other: Operand) -> Tensor:
        return minitorch.ops.mul(other, self)

    def __truediv__(self, other: Operand) -> Tensor:
        return minitorch.ops.div(self, other)

    def __rtruediv__(self, other: Operand) -> Tensor:
        return minitorch.ops.div(other, self)

    def __floordiv__(self, other: Operand) -> Tensor:
        return minitorch.ops.floor_divide(self, other)

    def __rfloordiv__(self, other: Operand) -> Tensor:
        return minitorch.ops.floor_divide(other, self)

    def __mod__(self, other: Operand) -> Tensor:
        return minitorch.ops.remainder(self, other)

    def __rmod__(self, other: Operand) -> Tensor:
        return minitorch.ops.remainder(other, self)

    def __pow__(self, other: Operand) -> Tensor:
        return minitorch.ops.pow(self, other)

    def __rpow__(self, other: Operand) -> Tensor:
        return minitorch.ops.pow(other, self)

    def __matmul__(self, other: Tensor) -> Tensor:
        return minitorch.ops.matmul(self, other)

    def __neg__(self) -> Tensor:
        return minitorch.ops.neg(self)

    def __abs__(self) -> Tensor:
        return minitorch.ops.abs(self)

    def __invert__(self) -> Tensor:
        return minitorch.ops.invert(self)

    def __and__(self, other: Operand) -> Tensor:
        return minitorch.ops.bitwise("bitwise_and", self, other)

    def __or__(self, other: Operand) -> Tensor:
        return minitorch.ops.bitwise("bitwise_or", self, other)

    def __xor__(self, other: Operand) -> Tensor:
        return minitorch.ops.bitwise("bitwise_xor", self, other)

    def __eq__(self, other: Any) -> Tensor:  # type: ignore[override]
        return minitorch.ops.eq(self, other) if _is_operand(other) else NotImplemented

    def __ne__(self, other: Any) -> Tensor:  # type: ignore[override]
        return minitorch.ops.ne(self, other) if _is_operand(other) else NotImplemented

    def __lt__(self, other: Operand) -> Tensor:
        return minitorch.ops.lt(self, other)

    def __le__(self, other: Operand) -> Tensor:
        return minitorch.ops.le(self, other)

    def __gt__(self, other: Operand) -> Tensor:
        return minitorch.ops.gt(self, other)

    def __ge__(self, other: Operand) -> Tensor:
        return minitorch.ops.ge(self, other)

    def __hash__(self) -> int:
        return id(self)

    def __getitem__(self, index: Any) -> Tensor:
        return minitorch.ops.getitem(self, index)

    def __setitem__(self, index: Any, value: Operand) -> None:
        minitorch.ops.setitem(self, index, value)

    # Element by element

    def add(self, other: Operand, *, alpha: Number = 1) -> Tensor:
        return minitorch.ops.add(self, other, alpha=alpha)

    def sub(self, other: Operand, *, alpha: Number = 1) -> Tensor:
        return minitorch.ops.sub(self, other, alpha=alpha)

    def mul(self, other: Operand) -> Tensor:
        return minitorch.ops.mul(self, other)

    def div(self, other: Operand) -> Tensor:
        return minitorch.ops.div(self, other)

    def eq(self, other: Operand) -> Tensor:
        return minitorch.ops.eq(self, other)

    def ne(self, other: Operand) -> Tensor:
        return minitorch.ops.ne(self, other)

    def lt(self, other: Operand) -> Tensor:
        return minitorch.ops.lt(self, other)

    def le(self, other: Operand) -> Tensor:
        return minitorch.ops.le(self, other)

    def gt(self, other: Operand) -> Tensor:
        return minitorch.ops.gt(self, other)

    def ge(self, other: Operand) -> Tensor:
        return minitorch.ops.ge(self, other)

    def pow(self, exponent: Operand) -> Tensor:
        return minitorch.ops.pow(self, exponent)

    def neg(self) -> Tensor:
        return minitorch.ops.neg(self)

    def abs(self) -> Tensor:
        return minitorch.ops.abs(self)

    def sign(self) -> Tensor:
        return minitorch.ops.sign(self)

    def exp(self) -> Tensor:
        return minitorch.ops.exp(self)

    def log(self) -> Tensor:
        return minitorch.ops.log(self)

    def log1p(self) -> Tensor:
        return minitorch.ops.log1p(self)

    def sqrt(self) -> Tensor:
        return minitorch.ops.sqrt(self)

    def sin(self) -> Tensor:
        return minitorch.ops.sin(self)

    def cos(self) -> Tensor:
        return minitorch.ops.cos(self)

    def tanh(self) -> Tensor:
        return minitorch.ops.tanh(self)

    def sigmoid(self) -> Tensor:
        return minitorch.ops.sigmoid(self)

    def relu(self) -> Tensor:
        return minitorch.ops.relu(self)

    def isnan(self) -> Tensor:
        return minitorch.ops.isnan(self)

    def isfinite(self) -> Tensor:
        return minitorch.ops.isfinite(self)

    def logical_not(self) -> Tensor:
        return minitorch.ops.logical_not(self)

    def maximum(self, other: Tensor) -> Tensor:
        return minitorch.ops.maximum(self, other)

    def minimum(self, other: Tensor) -> Tensor:
        return minitorch.ops.minimum(self, other)

    def logical_and(self, other: Tensor) -> Tensor:
        return minitorch.ops.logical_and(self, other)

    def logical_or(self, other: Tensor) -> Tensor:
        return minitorch.ops.logical_or(self, other)

    def logical_xor(self, other: Tensor) -> Tensor:
        return minitorch.ops.logical_xor(self, other)

    def clamp(self, min: Operand | None = None, max: Operand | None = None) -> Tensor:
        return minitorch.ops.clamp(self, min, max)

    def masked_fill(self, mask: Tensor, value: Operand) -> Tensor:
        return minitorch.ops.masked_fill(self, mask, value)

    def where(self, condition: Tensor, other: Operand) -> Tensor:
        return minitorch.ops.where(condition, self, other)

    def equal(self, other: Tensor) -> bool:
        return minitorch.ops.equal(self, other)

    def allclose(
        self, other: Tensor, rtol: Number = 1e-5, atol: Number = 1e-8, equal_nan: bool = False
    ) -> bool:
        return minitorch.ops.allclose(self, other, rtol, atol, equal_nan)

    # Reductions

    def sum(
        self, dim: Dims = None, keepdim: bool = False, *, dtype: dtypes.dtype | None = None
    ) -> Tensor:
        return minitorch.ops.sum(self, dim, keepdim, dtype=dtype)

    def mean(
        self, dim: Dims = None, keepdim: bool = False, *, dtype: dtypes.dtype | None = None
    ) -> Tensor:
        return minitorch.ops.mean(self, dim, keepdim, dtype=dtype)

    def cumsum(self, dim: int, *, dtype: dtypes.dtype | None = None) -> Tensor:
        return minitorch.ops.cumsum(self, dim, dtype=dtype)

    def amax(self, dim: Dims = None, keepdim: bool = False) -> Tensor:
        return minitorch.ops.amax(self, dim, keepdim)

    def amin(self, dim: Dims = None, keepdim: bool = False) -> Tensor:
        return minitorch.ops.amin(self, dim, keepdim)

    def any(self, dim: Dims = None, keepdim: bool = False) -> Tensor:
        return minitorch.ops.any(self, dim, keepdim)

    def all(self, dim: Dims = None, keepdim: bool = False) -> Tensor:
        return minitorch.ops.all(self, dim, keepdim)

    def max(self, dim: int | Tensor | None = None, keepdim: bool = False) -> Any:
        return minitorch.ops.max(self, dim, keepdim)

    def min(self, dim: int | Tensor | None = None, keepdim: bool = False) -> Any:
        return minitorch.ops.min(self, dim, keepdim)

    def argmax(self, dim: int | None = None, keepdim: bool = False) -> Tensor:
        return minitorch.ops.argmax(self, dim, keepdim)

    def argmin(self, dim: int | None = None, keepdim: bool = False) -> Tensor:
        return minitorch.ops.argmin(self, dim, keepdim)

    def var(
        self,
        dim: Dims = None,
        unbiased: bool | None = None,
        keepdim: bool = False,
        *,
        correction: Number | None = None,
    ) -> Tensor:
        return minitorch.ops.var(self, dim, unbiased, keepdim, correction=correction)

    def std(
        self,
        dim: Dims = None,
        unbiased: bool | None = None,
        keepdim: bool = False,
        *,
        correction: Number | None = None,
    ) -> Tensor:
        return minitorch.ops.std(self, dim, unbiased, keepdim, correction=correction)

    def norm(
        self, p: Number | str | None = "fro", dim: Dims = None, keepdim: bool = False
    ) -> Tensor:
        return minitorch.ops.norm(self, p, dim, keepdim)

    def logsumexp(self, dim: Dims, keepdim: bool = False) -> Tensor:
        return minitorch.ops.logsumexp(self, dim, keepdim)

    def softmax(self, dim: int) -> Tensor:
        return minitorch.ops.softmax(self, dim)

    def log_softmax(self, dim: int) -> Tensor:
        return minitorch.ops.log_softmax(self, dim)

    def topk(self, k: int, dim: int = -1, largest: bool = True, sorted: bool = True) -> Found:
        return minitorch.ops.topk(self, k, dim, largest, sorted)

    def sum_to_size(self, *size: int | Sequence[int]) -> Tensor:
        return minitorch.ops.checked_sum_to_size(self, as_shape(size))

    # Shapes

    def view(self, *size: int | Sequence[int]) -> Tensor:
        return minitorch.ops.view(self, as_shape(size))

    def reshape(self, *size: int | Sequence[int]) -> Tensor:
        return minitorch.ops.reshape(self, as_shape(size))

    def expand(self, *size: int | Sequence[int]) -> Tensor:
        return minitorch.ops.expand(self, as_shape(size))

    def repeat(self, *size: int | Sequence[int]) -> Tensor:
        return minitorch.ops.repeat(self, as_shape(size))

    def permute(self, *dims: int | Sequence[int]) -> Tensor:
        return minitorch.ops.permute(self, as_shape(dims))

    def view_as(self, other: Tensor) -> Tensor:
        return minitorch.ops.view(self, other.shape)

    def expand_as(self, other: Tensor) -> Tensor:
        return minitorch.ops.expand(self, other.shape)

    def flatten(self, start_dim: int = 0, end_dim: int = -1) -> Tensor:
        return minitorch.ops.flatten(self, start_dim, end_dim)

    def squeeze(self, dim: Dims = None) -> Tensor:
        return minitorch.ops.squeeze(self, dim)

    def unsqueeze(self, dim: int) -> Tensor:
        return minitorch.ops.unsqueeze(self, dim)

    def transpose(self, dim0: int, dim1: int) -> Tensor:
        return minitorch.ops.transpose(self, dim0, dim1)

    def t(self) -> Tensor:
        return minitorch.ops.t(self)

    @property
    def T(self) -> Tensor:
        return minitorch.ops.permute(self, range(self.ndim)[::-1])

    @property
    def mT(self) -> Tensor:
        return minitorch.ops.matrix_transpose(self)

    def split(self, split_size: int | Sequence[int], dim: int = 0) -> tuple[Tensor, ...]:
        return minitorch.ops.split(self, split_size, dim)

    def chunk(self, chunks: int, dim: int = 0) -> tuple[Tensor, ...]:
        return minitorch.ops.chunk(self, chunks, dim)

    def unbind(self, dim: int = 0) -> tuple[Tensor, ...]:
        return minitorch.ops.unbind(self, dim)

    def gather(self, dim: int, index: Tensor) -> Tensor:
        return minitorch.ops.gather(self, dim, index)

    def tril(self, diagonal: int = 0) -> Tensor:
        return minitorch.ops.tril(self, diagonal)

    def triu(self, diagonal: int = 0) -> Tensor:
        return minitorch.ops.triu(self, diagonal)

    # Matrices

    def matmul(self, other: Tensor) -> Tensor:
        return minitorch.ops.matmul(self, other)

    def mm(self, mat2: Tensor) -> Tensor:
        return minitorch.ops.mm(self, mat2)

    def bmm(self, mat2: Tensor) -> Tensor:
        return minitorch.ops.bmm(self, mat2)

    def dot(self, tensor: Tensor) -> Tensor:
        return minitorch.ops.dot(self, tensor)

    def outer(self, vec2: Tensor) -> Tensor:
        return minitorch.ops.outer(self, vec2)

    def det(self) -> Tensor:
        return minitorch.linalg.det(self)

    def slogdet(self) -> SignAndLog:
        return minitorch.linalg.slogdet(self)

    # Changes in place

    def add_(self, other: Operand, *, alpha: Number = 1) -> Tensor:
        return minitorch.ops.update(self, minitorch.ops.add, other, alpha=alpha)

    def sub_(self, other: Operand, *, alpha: Number = 1) -> Tensor:
        return minitorch.ops.update(self, minitorch.ops.sub, other, alpha=alpha)

    def mul_(self, other: Operand) -> Tensor:
        return minitorch.ops.update(self, minitorch.ops.mul, other)

    def div_(self, other: Operand) -> Tensor:
        return minitorch.ops.update(self, minitorch.ops.div, other)

    def pow_(self, exponent: Operand) -> Tensor:
        return minitorch.ops.update(self, minitorch.ops.pow, exponent)

    def neg_(self) -> Tensor:
        return minitorch.ops.update(self, minitorch.ops.neg)

    def abs_(self) -> Tensor:
        return minitorch.ops.update(self, minitorch.ops.abs)

    def exp_(self) -> Tensor:
        return minitorch.ops.update(self, minitorch.ops.exp)

    def sqrt_(self) -> Tensor:
        return minitorch.ops.update(self, minitorch.ops.sqrt)

    def tanh_(self) -> Tensor:
        return minitorch.ops.update(self, minitorch.ops.tanh)

    def sigmoid_(self) -> Tensor:
        return minitorch.ops.update(self, minitorch.ops.sigmoid)

    def relu_(self) -> Tensor:
        return minitorch.ops.update(self, minitorch.ops.relu)

    def clamp_(self, min: Operand | None = None, max: Operand | None = None) -> Tensor:
        return minitorch.ops.update(self, minitorch.ops.clamp, min, max)

    def masked_fill_(self, mask: Tensor, value: Operand) -> Tensor:
        return minitorch.ops.update(self, minitorch.ops.masked_fill, mask, value)

    def copy_(self, other: Operand) -> Tensor:
        return minitorch.ops.update(self, minitorch.ops.overwrite, other)

    def fill_(self, value: Operand) -> Tensor:
        if isinstance(value, Tensor) and value.ndim != 0:
            raise RuntimeError(f"fill_ takes one number, not shape {value.shape}: use copy_")
        return self.copy_(value)

    def zero_(self) -> Tensor:
        return self.copy_(0)

    def uniform_(self, a: Number = 0, b: Number = 1) -> Tensor:
        if a > b:
            raise RuntimeError(f"the range from {a} to {b} is empty")
        return self.copy_(a + (b - a) * minitorch.rand_like(self))

    def normal_(self, mean: Number = 0, std: Number = 1) -> Tensor:
        if std < 0:
            raise RuntimeError(f"a standard deviation cannot be negative: {std}")
        return self.copy_(mean + std * minitorch.randn_like(self))

    def __iadd__(self, other: Operand) -> Tensor:
        return minitorch.ops.update(self, minitorch.ops.add, other)

    def __isub__(self, other: Operand) -> Tensor:
        return minitorch.ops.update(self, minitorch.ops.sub, other)

    def __imul__(self, other: Operand) -> Tensor:
        return minitorch.ops.update(self, minitorch.ops.mul, other)

    def __itruediv__(self, other: Operand) -> Tensor:
        return minitorch.ops.update(self, minitorch.ops.div, other)

    def __ipow__(self, other: Operand) -> Tensor:
        return minitorch.ops.update(self, minitorch.ops.pow, other)

    def __ifloordiv__(self, other: Operand) -> Tensor:
        return minitorch.ops.update(self, minitorch.ops.floor_divide, other)

    def __imod__(self, other: Operand) -> Tensor:
        return minitorch.ops.update(self, minitorch.ops.remainder, other)

    def __iand__(self, other: Operand) -> Tensor:
        return minitorch.ops.update(self, Tensor.__and__, other)

    def __ior__(self, other: Operand) -> Tensor:
        return minitorch.ops.update(self, Tensor.__or__, other)

    def __ixor__(self, other: Operand) -> Tensor:
        return minitorch.ops.update(self, Tensor.__xor__, other)

    # Copies and conversions. The last three come last, since they hide Python's own names.

    def clone(self) -> Tensor:
        return minitorch.ops.clone(self)

    def contiguous(self) -> Tensor:
        return minitorch.ops.contiguous(self)

    def to(
        self, device: DeviceLike | dtypes.dtype | Tensor = None, dtype: dtypes.dtype | None = None
    ) -> Tensor:
        """As `to(dtype)`, `to(device)`, `to(device, dtype)` or `to(other_tensor)`."""
        if isinstance(device, dtypes.dtype | Tensor) and dtype is not None:
            raise TypeError("to() was given two dtypes")
        if isinstance(device, Tensor):
            dtype, device = device.dtype, device.device
        elif isinstance(device, dtypes.dtype):
            device, dtype = None, device
        moved = self if device is None else minitorch.ops.transfer(self, module_for(device))
        return moved if dtype is None else minitorch.ops.cast(moved, dtype)

    def cpu(self) -> Tensor:
        return self.to("cpu")

    def cuda(self) -> Tensor:
        return self.to("cuda")

    def double(self) -> Tensor:
        return self.to(dtypes.float64)

    def long(self) -> Tensor:
        return self.to(dtypes.int64)

    def float(self) -> Tensor:
        return self.to(dtypes.float32)

    def int(self) -> Tensor:
        return self.to(dtypes.int32)

    def bool(self) -> Tensor:
        return self.to(dtypes.bool_)


def _is_operand(value: object) -> bool:
    return isinstance(value, Tensor | int | float | np.generic | np.ndarray)


def _as_array(value: object) -> Array:
    if isinstance(value, np.generic | np.ndarray):  # NumPy answers 0-d arrays with scalars
        return np.asarray(value)
    if devices.is_on_gpu(value):
        return cast(Array, value)
    if isinstance(value, list):  # PyTorch's old spelling of tensor(data), always in float32
        return minitorch.tensor(value, dtype=dtypes.float32).array
    if isinstance(value, Tensor):
        raise TypeError("Tensor() wraps a raw array, and this is a Tensor already")
    raise TypeError(
        f"Tensor() wraps a raw array, not a {type(value).__name__}: use minitorch.tensor(data)"
    )
