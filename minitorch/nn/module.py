"""Module: a tree of layers that knows where all its tensors are.

Each module files what is assigned to it on one of four shelves: `_parameters`, `_modules`,
`_buffers` (tensors that are saved but not trained), and the ordinary `__dict__`.
"""

from __future__ import annotations

import textwrap
from collections.abc import Callable, Iterator, Mapping
from typing import Any, Self, TypeVar

from minitorch import dtypes
from minitorch.creation import empty
from minitorch.devices import DeviceLike
from minitorch.nn.parameter import Parameter
from minitorch.nn.state import IncompatibleKeys, load_state
from minitorch.nn.utils import clear_gradients
from minitorch.tensors import Tensor

_SHELVES = ("_parameters", "_buffers", "_modules")
T = TypeVar("T")


class Module:
    training: bool
    _parameters: dict[str, Parameter | None]
    _buffers: dict[str, Tensor | None]
    _modules: dict[str, Module | None]
    _unsaved_buffers: set[str]

    def __init__(self) -> None:
        vars(self).update({shelf: {} for shelf in _SHELVES}, training=True, _unsaved_buffers=set())

    def forward(self, *args: Any, **kwargs: Any) -> Any:
        raise NotImplementedError(f"{type(self).__name__} has no method named forward")

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self.forward(*args, **kwargs)

    # Registration

    def __setattr__(self, name: str, value: Any) -> None:
        is_registered = isinstance(value, Parameter | Module)
        if "_parameters" not in vars(self):
            if is_registered:
                raise AttributeError(f"call super().__init__() before assigning self.{name}")
            object.__setattr__(self, name, value)
        elif isinstance(getattr(type(self), name, None), property):
            object.__setattr__(self, name, value)
        elif value is None and (shelf := self._shelf_with(name)):
            shelf[name] = None  # an empty place, such as a missing bias, stays registered
        else:
            self._require_same_kind(name, value)
            register(self, name, value)

    def __getattr__(self, name: str) -> Any:
        """Python calls this only for names that it does not find in the ordinary way."""
        if shelf := self._shelf_with(name):
            return shelf[name]
        raise AttributeError(f"{type(self).__name__} has no attribute {name!r}")

    def __delattr__(self, name: str) -> None:
        if shelf := self._shelf_with(name):
            del shelf[name]
            self._unsaved_buffers.discard(name)
        else:
            object.__delattr__(self, name)

    def register_parameter(self, name: str, param: Parameter | None) -> None:
        self._put("_parameters", name, param, Parameter)

    def register_buffer(self, name: str, tensor: Tensor | None, persistent: bool = True) -> None:
        self._put("_buffers", name, tensor, Tensor)
        (self._unsaved_buffers.discard if persistent else self._unsaved_buffers.add)(name)

    def add_module(self, name: str, module: Module | None) -> None:
        self._put("_modules", name, module, Module)

    def _put(self, shelf: str, name: str, value: object, kind: type) -> None:
        if shelf not in vars(self):
            raise AttributeError(f"call super().__init__() before registering {name}")
        if value is not None and not isinstance(value, kind):
            raise TypeError(f"{name} must be a {kind.__name__} or None, not {type(value).__name__}")
        if not name or "." in name or (hasattr(self, name) and name not in vars(self)[shelf]):
            raise KeyError(f"the name {name!r} is empty, holds a dot, or is taken")
        vars(self)[shelf][name] = value

    def _shelf_with(self, name: str) -> dict[str, Any] | None:
        for shelf in _SHELVES:
            if name in vars(self).get(shelf, ()):  # while unpickling, there are no shelves yet
                return vars(self)[shelf]  # type: ignore[no-any-return]
        return None

    def _require_same_kind(self, name: str, value: object) -> None:
        """A plain tensor in a parameter's place would silently stop being trained."""
        allowed: dict[str, tuple[type, ...]] = {
            "_parameters": (Parameter,),
            "_modules": (Module, Parameter),
            "_buffers": (Tensor, Module),
        }
        for shelf, kinds in allowed.items():
            if name in vars(self)[shelf] and not isinstance(value, kinds):
                raise TypeError(
                    f"{name} must stay a {kinds[0].__name__}, not {type(value).__name__}"
                )

    # The tree

    def named_modules(self, remove_duplicate: bool = True) -> Iterator[tuple[str, Module]]:
        """This module and all below it, parents first."""
        seen = set()
        stack = [("", self)]
        while stack:
            path, module = stack.pop()
            if id(module) not in seen or not remove_duplicate:
                seen.add(id(module))
                yield path, module
                below = reversed(module._modules.items())
                stack += [(_join(path, name), each) for name, each in below if each is not None]

    def modules(self) -> Iterator[Module]:
        return (module for _, module in self.named_modules())

    def named_children(self) -> Iterator[tuple[str, Module]]:
        return _first_of_each(self._modules)

    def children(self) -> Iterator[Module]:
        return (child for _, child in self.named_children())

    def named_parameters(self, *, recurse: bool = True) -> Iterator[tuple[str, Parameter]]:
        return iter(find_parameters(self).items()) if recurse else _first_of_each(self._parameters)

    def parameters(self, recurse: bool = True) -> Iterator[Parameter]:
        return (parameter for _, parameter in self.named_parameters(recurse=recurse))

    def named_buffers(self, *, recurse: bool = True) -> Iterator[tuple[str, Tensor]]:
        modules = self.named_modules() if recurse else [("", self)]
        found = {_join(path, n): b for path, module in modules for n, b in module._buffers.items()}
        return _first_of_each(found)

    def buffers(self, recurse: bool = True) -> Iterator[Tensor]:
        return (buffer for _, buffer in self.named_buffers(recurse=recurse))

    def apply(self, fn: Callable[[Module], object]) -> Self:
        for child in self.children():
            child.apply(fn)
        fn(self)
        return self

    # All its tensors at once

    def state_dict(self) -> dict[str, Tensor]:
        """Every parameter and buffer, under every name that it has. These are not copies."""
        return {
            _join(path, name): tensor.detach()
            for path, module in self.named_modules(remove_duplicate=False)
            for name, tensor in (module._parameters | module._buffers).items()
            if tensor is not None and name not in module._unsaved_buffers
        }

    def load_state_dict(
        self, state_dict: Mapping[str, Tensor], strict: bool = True
    ) -> IncompatibleKeys:
        if not isinstance(state_dict, Mapping):
            raise TypeError(f"expected a dict of tensors, not {type(state_dict).__name__}")
        own = self.state_dict()
        missing = [name for name in own if name not in state_dict]
        unexpected = [name for name in state_dict if name not in own]
        if not strict:
            own = {name: tensor for name, tensor in own.items() if name in state_dict}
            state_dict = {name: state_dict[name] for name in own}
        for name in own.keys() & state_dict.keys():
            if not isinstance(state_dict[name], Tensor):
                raise RuntimeError(
                    f"{name} must be a Tensor, not {type(state_dict[name]).__name__}"
                )
        load_state(own, state_dict)
        return IncompatibleKeys(missing, unexpected)

    def zero_grad(self, set_to_none: bool = True) -> None:
        clear_gradients(self.parameters(), set_to_none)

    def requires_grad_(self, requires_grad: bool = True) -> Self:
        for parameter in self.parameters():
            parameter.requires_grad = requires_grad
        return self

    def train(self, mode: bool = True) -> Self:
        if not isinstance(mode, bool):
            raise ValueError(f"the mode is True or False, not {mode!r}")
        self.training = mode
        for child in self.children():
            child.train(mode)
        return self

    def eval(self) -> Self:
        return self.train(False)

    def to(
        self, device: DeviceLike | dtypes.dtype = None, dtype: dtypes.dtype | None = None
    ) -> Self:
        """Move every parameter, gradient and buffer, in place. Only floats change their dtype."""
        if not empty(0).to(device, dtype).is_floating_point():
            raise TypeError("a module can be converted only to a floating-point dtype")
        where = None if isinstance(device, dtypes.dtype) else device
        convert_tensors(
            self, lambda x: x.to(device, dtype) if x.is_floating_point() else x.to(where)
        )
        return self

    def cuda(self) -> Self:
        return self.to("cuda")

    def cpu(self) -> Self:
        return self.to("cpu")

    def double(self) -> Self:
        return self.to(dtypes.float64)

    def float(self) -> Self:
        return self.to(dtypes.float32)

    # Printing

    def extra_repr(self) -> str:
        return ""

    def __repr__(self) -> str:
        lines = self.extra_repr().splitlines()
        if len(lines) <= 1 and not self._modules:
            return f"{type(self).__name__}({''.join(lines)})"
        lines += [f"({name}): {child!r}" for name, child in self._modules.items()]
        body = textwrap.indent("\n".join(lines), "  ")
        return f"{type(self).__name__}(\n{body}\n)"


def register(module: Module, name: str, value: object) -> None:
    """Carry out `module.name = value`: file it on its shelf, and take the name off the others."""
    shelf: dict[str, Any] = vars(module)
    if isinstance(value, Parameter):
        shelf = module._parameters
    elif isinstance(value, Module):
        shelf = module._modules
    elif name in module._buffers:
        shelf = module._buffers
    for other in (module._parameters, module._modules, module._buffers, vars(module)):
        if other is not shelf:
            other.pop(name, None)
    shelf[name] = value


def find_parameters(module: Module) -> dict[str, Parameter]:
    """Every parameter of module and of all modules below it, once, by its first dotted name."""
    candidates = list(module._parameters.items())
    for child_name, child in module._modules.items():
        if child is not None:
            candidates += [(f"{child_name}.{n}", p) for n, p in find_parameters(child).items()]
    found, seen = {}, set()
    for name, parameter in candidates:
        if parameter is not None and id(parameter) not in seen:
            seen.add(id(parameter))
            found[name] = parameter
    return found


def convert_tensors(module: Module, convert: Callable[[Tensor], Tensor]) -> None:
    """Put convert(t) in the place of each parameter, gradient and buffer t, at any depth."""
    for parameter in module.parameters():
        grad = parameter.grad
        parameter.data = convert(parameter.data)  # the same object: an optimizer may hold it
        parameter.grad = None if grad is None else convert(grad)
    for each in module.modules():
        for name, buffer in each._buffers.items():
            if buffer is not None:
                each._buffers[name] = convert(buffer)


def _join(path: str, name: str) -> str:
    return f"{path}.{name}" if path else name


def _first_of_each(named: Mapping[str, T | None]) -> Iterator[tuple[str, T]]:
    seen = set()
    for name, item in named.items():
        if item is not None and id(item) not in seen:
            seen.add(id(item))
            yield name, item
