"""Wrong answers to 14.checkpoint, each with its hint."""

from coursekit.model import Mistake, edits_of

CHECKPOINT = edits_of(
    """
    from minitorch import enable_grad
    from minitorch.autograd import Function, once_differentiable
    from minitorch.random import random_state, replaying

    class Checkpoint(Function):
        @staticmethod
        def forward(ctx, function, *inputs):
            ctx.function, ctx.random_state = function, random_state()
            ctx.save_for_backward(*inputs)
            return function(*inputs)

        @staticmethod
        @once_differentiable
        def backward(ctx, grad_y):
            leaves = [x.detach().requires_grad_(x.requires_grad) for x in ctx.saved_tensors]
            with enable_grad(), replaying(ctx.random_state):
                y = ctx.function(*leaves)
            y.backward(grad_y)
            return None, *(each.grad for each in leaves)
    """,
    Mistake(
        "draws new random numbers",
        {", replaying(ctx.random_state)": ""},
        hint="The second run dropped other elements than the first, so this is the gradient of "
        "another function. It has to start from the state before the first run.",
    ),
    Mistake(
        "runs again without recording",
        {"enable_grad(), ": ""},
        hint="The inner pass starts from a tensor with no graph. Recording is off in a backward, "
        "so the second run needs enable_grad(), as does anything computed from its result, such "
        "as a sum. No sum is needed if the incoming gradient is the inner pass's seed.",
        error="has no graph",
    ),
    Mistake(
        "does not detach the inputs",
        {"x.detach().requires_grad_(x.requires_grad) for x": "x for x"},
        hint="The inner pass runs on into the outer graph, which will be walked again. Give it "
        "leaves of its own to stop at.",
    ),
    Mistake(
        "forgets the parameters",
        {
            "y.backward(grad_y)": "found = grad(y, [x for x in leaves if x.requires_grad], grad_y)",
            "*(each.grad for each in leaves)": "*(*found, None)[: len(leaves)]",
        },
        imports="from minitorch.autograd import grad",
        hint="The inputs' gradients are right. But the function also uses parameters that you were "
        "never given, and only backward() reaches those.",
    ),
    Mistake(
        "saves the random state after the first run",
        {
            "return function(*inputs)": "y = function(*inputs)\n"
            "        ctx.random_state = random_state()\n        return y"
        },
        hint="The second run goes on from where the first one ended. Save the random state before "
        "it.",
    ),
    Mistake(
        "asks no leaf for a gradient",
        {".requires_grad_(x.requires_grad)": ""},
        hint="No gradient comes back for the inputs. Do the new leaves require gradients, which a "
        "detached tensor does not, and does backward return the .grad of those same leaves?",
    ),
    Mistake(
        "asks every leaf for a gradient",
        {"requires_grad_(x.requires_grad)": "requires_grad_()"},
        hint="An integer input is asked for a gradient, and cannot have one. Ask only where the "
        "input itself requires one.",
    ),
    Mistake(
        "ignores the incoming gradient",
        {"y.backward(grad_y)": "y.backward(grad_y * 0 + 1)"},
        hint="The inner pass starts from ones, as for a plain sum, and ignores the incoming "
        "gradient. The chain rule needs that as the inner pass's seed.",
    ),
    Mistake(
        "applies the incoming gradient afterwards",
        {
            "y.backward(grad_y)": "y.backward(grad_y * 0 + 1)",
            "(each.grad for": "(None if each.grad is None else each.grad * grad_y for",
        },
        hint="The incoming gradient is multiplied in after the inner pass. That misses the "
        "parameters, and suits only elementwise functions. It has to be the inner pass's seed.",
    ),
    Mistake(
        "returns only the gradients that exist",
        {"for each in leaves)": "for each in leaves if each.requires_grad)"},
        hint="Backward returns too few entries. It needs one for every argument of forward, with "
        "None where there is no gradient.",
    ),
    Mistake(
        "gives the inner pass no seed",
        {"y.backward(grad_y)": "y.backward()"},
        hint="The inner pass is given no seed. The function's result is not the loss: which "
        "gradient has arrived for it from the outer pass?",
    ),
    Mistake(
        "skips a result with no grad_fn",
        {"y.backward(grad_y)": "if y.grad_fn is not None:\n            y.backward(grad_y)"},
        hint="No gradient comes back if the function returns its input as it is. That result is a "
        "leaf: it has no grad_fn, but it requires a gradient, and backward() gives it one.",
    ),
    Mistake(
        "runs again in float64",
        {"x.detach()": "(x.double() if x.requires_grad else x).detach()"},
        hint="The second run gets float64 for a float32 input. It has to repeat the first run "
        "exactly, so each new leaf keeps its input's dtype.",
    ),
    Mistake(
        "widens the result",
        {"return function(*inputs)": "return function(*inputs).double()"},
        hint="The function gives float32 here, and your result is float64. Forward has to return "
        "the function's result as it is.",
    ),
    Mistake(
        "widens the inputs in forward",
        {"function(*inputs)": "function(*(x.double() if x.requires_grad else x for x in inputs))"},
        hint="The first run gets float64 for a float32 input. Forward has to pass the inputs on "
        "as they are.",
    ),
)
