"""The graph: nodes that turn gradients into gradients, and the edges between them.

Edges point one way, from an operation to the makers of its inputs. Nothing points back but weakly,
so a graph has no cycle, and is freed as soon as its last tensor is.
"""

from __future__ import annotations

import math
import weakref
from collections.abc import Callable, Sequence
from types import ModuleType
from typing import Any, TypeAlias

import numpy as np

from minitorch.autograd.grad_mode import is_grad_enabled
from minitorch.devices import Shape, place_name
from minitorch.dtypes import dtype_of
from minitorch.shapes import stretches_to
from minitorch.tensors import Tensor

Edge: TypeAlias = tuple["Node | None", int]  # a node, and which of its outputs is meant
Gradients: TypeAlias = Sequence[Tensor | None]  # None: no gradient came this way
Hook: TypeAlias = Callable[[Tensor], Tensor | None]
Layout: TypeAlias = tuple[Shape, Any, ModuleType]  # a tensor's shape, raw dtype and array module


def layout_of(tensor: Tensor) -> Layout:
    array = tensor.array
    return array.shape, array.dtype, np if type(array) is np.ndarray else tensor.xp


class Node:
    """One step of a backward pass: a gradient for each output in, one for each input out."""

    next_functions: tuple[Edge, ...] = ()  # for each input, where its gradient goes
    output_layouts: Sequence[Layout] = ()
    hooks: dict[int, dict[object, Hook]] | None = None  # by output
    fills_grad = False  # it runs a pass of its own, which adds to the .grad of tensors
    retained: tuple[weakref.ref[Tensor], ...] = ()  # outputs that asked to keep their gradient

    def name(self) -> str:
        return type(self).__name__

    def __repr__(self) -> str:
        return f"<{self.name()}>"

    @property
    def output_count(self) -> int:
        return len(self.output_layouts)

    def run(self, grads: Gradients) -> Gradients:
        """All that a backward pass does at this node."""
        if self.hooks is not None:
            grads = self.apply_hooks(grads)
        for reference in self.retained:
            tensor = reference()
            if tensor is not None and tensor.grad_fn is self:
                grad = grads[tensor.output_nr]
                if grad is not None:
                    accumulate(tensor, grad)
        return self.differentiate(grads)

    def apply_hooks(self, grads: Gradients) -> Gradients:
        if not self.hooks:
            return grads
        return [_through(self.hooks.get(index), grad) for index, grad in enumerate(grads)]

    def differentiate(self, grads: Gradients) -> Gradients:
        """The gradients of this node's inputs, one for each edge in `next_functions`."""
        raise NotImplementedError

    def release(self) -> None:
        """Let go of what was kept for the backward pass. Only a recorded operation keeps any."""

    def fit_to_edges(self, grads: Gradients) -> Gradients:
        """Give each gradient the shape and dtype of its input, so that no rule has to."""
        fitted: list[Tensor | None] = []
        for target, index in self.next_functions:
            grad = None if target is None else grads[len(fitted)]
            if target is not None and grad is not None:
                shape, dtype, xp = layout = target.output_layouts[index]
                array: Any = grad.array if isinstance(grad, Tensor) else None
                if (
                    type(array) is not xp.ndarray
                    or array.shape != shape
                    or array.dtype is not dtype
                ):
                    grad = self._fit(grads, len(fitted), layout)
            fitted.append(grad)
        return fitted

    def _fit(self, grads: Gradients, position: int, layout: Layout) -> Tensor:
        grad, (shape, dtype, xp) = grads[position], layout
        if not isinstance(grad, Tensor):
            raise TypeError(
                f"{self.name()} returned {type(grad).__name__} at index {position}: "
                "a gradient is a Tensor, or None"
            )
        if type(grad.array) is not xp.ndarray:
            raise RuntimeError(
                f"{self.name()} returned a gradient on {grad.device} at index {position}, "
                f"and that input is on {place_name(xp)}"
            )
        if not stretches_to(shape, grad.shape):
            raise RuntimeError(
                f"{self.name()} returned a gradient of shape {grad.shape} at index {position}, "
                f"which cannot be summed to that input's shape, {shape}. "
                + _likely_mend(self, grads, grad.shape, shape)
            )
        summed = grad.sum_to_size(shape)
        return summed if summed.array.dtype is dtype else summed.to(dtype_of(dtype))


class AccumulateGrad(Node):
    """Where a path ends: it adds what arrives to the `.grad` of a leaf, its `variable`."""

    def __init__(self, leaf: Tensor) -> None:
        self.variable = leaf
        self.output_layouts = (layout_of(leaf),)

    def run(self, grads: Gradients) -> Gradients:
        return self.differentiate(self.apply_hooks(grads))

    def apply_hooks(self, grads: Gradients) -> Gradients:
        return [_through(self.variable._hooks, grads[0])]

    def differentiate(self, grads: Gradients) -> Gradients:
        leaf, grad = self.variable, grads[0]
        if grad is not None and leaf.requires_grad:
            # In the leaf's own memory order, so that whatever view the leaf allows, .grad does.
            accumulate(leaf, grad.contiguous() if leaf.is_contiguous() else grad)
        return ()


def accumulate(leaf: Tensor, grad: Tensor) -> None:
    """Add grad to leaf.grad, which may be None, and which must own its memory."""
    if leaf.grad is None:
        leaf.grad = grad.clone()  # the same grad may be on its way to another leaf
    elif is_grad_enabled():
        leaf.grad = leaf.grad + grad  # a graph may have saved the old value: leave it alone
    else:
        leaf.grad += grad


def accumulator_of(leaf: Tensor) -> AccumulateGrad:
    """The node for a leaf. All uses of the leaf share it, so that their gradients meet there."""
    node = leaf._accumulator() if leaf._accumulator else None
    if node is None:
        node = AccumulateGrad(leaf)
        leaf._accumulator = weakref.ref(node)
    return node


def gradient_edge(argument: object) -> Edge:
    """Where the gradient of one argument of an operation should go: a pair (node, index)."""
    if not isinstance(argument, Tensor) or not argument.requires_grad:
        return None, 0
    if argument.grad_fn is None:
        return accumulator_of(argument), 0
    return argument.grad_fn, argument.output_nr


class HookHandle:
    """What `register_hook` returns. Its `remove()` takes the hook off again."""

    def __init__(self, hooks: dict[object, Hook], hook: Hook) -> None:
        self._hooks, self._key = hooks, object()
        hooks[self._key] = hook

    def remove(self) -> None:
        self._hooks.pop(self._key, None)


def register_hook(tensor: Tensor, hook: Hook) -> HookHandle:
    """Call `hook` with the tensor's whole gradient. If it returns a tensor, that one goes on."""
    if not tensor.requires_grad:
        raise RuntimeError("this tensor does not require gradients, so a hook would never run")
    node = tensor.grad_fn
    if node is None:
        if tensor._hooks is None:
            tensor._hooks = {}
        return HookHandle(tensor._hooks, hook)
    node.hooks = node.hooks or {}
    return HookHandle(node.hooks.setdefault(tensor.output_nr, {}), hook)


def retain_grad(tensor: Tensor) -> None:
    """Have `backward()` fill the `.grad` of a tensor that is not a leaf."""
    if not tensor.requires_grad:
        raise RuntimeError("this tensor does not require gradients, so it has none to retain")
    node = tensor.grad_fn
    if node is not None and not any(reference() is tensor for reference in node.retained):
        node.retained += (weakref.ref(tensor),)
        tensor.retains_grad = True


def _likely_mend(node: Node, grads: Gradients, given: Shape, wanted: Shape) -> str:
    for position, (target, index) in enumerate(node.next_functions):
        fits_there = target is not None and target.output_layouts[index][0] == given
        if fits_there and getattr(grads[position], "shape", None) != given:
            return f"It would fit index {position}: keep to the order of forward's arguments."
    if math.prod(given) == math.prod(wanted):
        if sorted(given) == sorted(wanted):
            return "Its axes are in another order: is a transpose missing, or one too many?"
        return "It has the right number of elements: reshape it."
    if given[: len(wanted)] == wanted:
        axes = tuple(range(len(wanted) - len(given), 0))
        return f"If forward spread that input over more axes, sum over them: .sum({axes})."
    if len(given) < len(wanted) or stretches_to(given, wanted):
        return "If forward reduced that input, put the lost axes back, and expand along them."
    return "Backward has to undo each change of shape that forward made."


def _through(hooks: dict[object, Hook] | None, grad: Tensor | None) -> Tensor | None:
    if not hooks or grad is None:
        return grad
    for hook in list(hooks.values()):  # a hook may remove itself
        replacement = hook(grad)
        if replacement is None:
            continue
        if not isinstance(replacement, Tensor):
            raise TypeError(f"a hook returns a Tensor or None, not {type(replacement).__name__}")
        if layout_of(replacement) != layout_of(grad):
            raise RuntimeError(
                f"a hook was given a gradient of shape {grad.shape} and {grad.dtype}, "
                f"and returned shape {replacement.shape} and {replacement.dtype}"
            )
        grad = replacement
    return grad
