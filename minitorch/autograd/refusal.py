"""The node that stops a second derivative at a backward marked `once_differentiable`."""

from minitorch.autograd.context import Context
from minitorch.autograd.graph import Gradients, Node, gradient_edge, layout_of
from minitorch.tensors import Tensor


class Refusal(Node):
    """It stands where the graph of that backward would, and leads to all that it depends on."""

    def __init__(self, ctx: Context, grads: Gradients, result: Tensor) -> None:
        self.culprit = ctx.function_class.__name__
        self.next_functions = (*ctx.next_functions, *map(gradient_edge, grads))
        self.output_layouts = (layout_of(result),)

    @classmethod
    def hung_on(cls, result: object, ctx: Context, grads: Gradients) -> object:
        if not isinstance(result, Tensor) or not result.is_floating_point():
            return result
        guarded = result.detach().requires_grad_()
        guarded.grad_fn = cls(ctx, grads, guarded)
        return guarded

    def name(self) -> str:
        return f"{self.culprit}BackwardOnce"

    def differentiate(self, grads: Gradients) -> Gradients:
        if grads[0] is None:
            return [None] * len(self.next_functions)
        raise RuntimeError(
            f"{self.culprit}.backward is marked once_differentiable, and cannot be differentiated "
            "twice. Write it in tensor operations, or as a second Function, and take the mark off."
        )
