"""Known mistakes in the challenge `10.fixed_point`, and other right answers."""

from coursekit.model import Mistake, Variant, edits_of

_BY_SERIES = """
from minitorch import enable_grad
from minitorch.autograd import Function
from minitorch.autograd.grad import pull_back

def run(step, x, params):
    for _ in range(1000):
        new = step(x, *params)
        if abs(new.array - x.array).max() < 1e-11:
            break
        x = new
    return new

class Implicit(Function):
    @staticmethod
    def forward(ctx, step, start, *params):
        ctx.step, x = step, run(step, start, params)
        ctx.save_for_backward(x, *params)
        return x

    @staticmethod
    def backward(ctx, g):
        x, *params = [t.detach().requires_grad_() for t in ctx.saved_tensors]
        with enable_grad():
            y = ctx.step(x, *params)
        total = term = g
        while abs(term.array).max() > 1e-11:
            (term,) = pull_back([y], [x], [term], False)
            total = total + term
        return (None, None, *pull_back([y], params, [total], False))

def fixed_point(step, start, *params):
    return Implicit.apply(step, start, *params)
"""

_BY_JACOBIAN = """
import numpy as np
from minitorch import Tensor, no_grad
from minitorch.autograd import Function, functional

class Feedback(Function):
    @staticmethod
    def forward(ctx, y, matrix):
        ctx.save_for_backward(matrix)
        return y.clone()

    @staticmethod
    def backward(ctx, g):
        matrix = ctx.saved_tensors[0].array
        return Tensor(np.linalg.solve(matrix.T, g.array.ravel()).reshape(g.shape)), None

def fixed_point(step, start, *params):
    with no_grad():
        x, moved = start, 1
        while moved > 1e-12:
            new = step(x, *params)
            x, moved = new, (new - x).abs().max().item()
    constants, n = [each.detach() for each in params], x.numel()
    jacobian = functional.jacobian(lambda x: step(x, *constants), x).array.reshape(n, n)
    return Feedback.apply(step(x, *params), Tensor(np.eye(n) - jacobian))
"""

_BY_HOOK = """
from minitorch import no_grad
from minitorch.autograd import grad

def fixed_point(step, start, *params):
    x = start
    with no_grad():
        for _ in range(230):
            x = step(x, *params)
    result = step(x, *params)
    probe = x.detach().requires_grad_()
    moved = step(probe, *[each.detach() for each in params])

    def correct(g):
        u = g
        for _ in range(230):
            u = g + grad(moved, probe, u, retain_graph=True)[0]
        return u

    if result.requires_grad:
        result.register_hook(correct)
    return result
"""

ALTERNATIVES = [
    Variant("adds up a series", source=_BY_SERIES),
    Variant("records one step, and solves with its Jacobian", source=_BY_JACOBIAN),
    Variant("corrects the gradient in a hook, with a fixed number of steps", source=_BY_HOOK),
]

MISTAKES = edits_of(
    _BY_SERIES,
    Mistake(
        "unrolls the loop",
        {"Implicit.apply(step, start, *params)": "run(step, start, params)"},
        hint="The gradients are right, but the graph grows with the number of iterations. That is "
        "the cost to avoid. Which equation holds at the end, however you got there?",
    ),
    Mistake(
        "unrolls the loop inside backward",
        {
            "y = ctx.step(x, *params)": "y = run(ctx.step, 0 * x.detach(), params)",
            "while abs(term.array).max() > 1e-11": "while False",
        },
        hint="The graph is small, but the iterations are all kept somewhere else, so the memory is "
        "only spent at another time. The graph of one step, at the fixed point, is enough.",
    ),
    Mistake(
        "differentiates the last step alone",
        {"[total], False": "[g], False"},
        hint="That is the gradient of one step, with its x held constant. But that x is the fixed "
        "point too, and moves with the parameters.",
    ),
    Mistake(
        "leaves the first term out",
        {"total = term = g": "total, term = 0 * g, g"},
        hint="You have the paths through earlier steps. A parameter also reaches the result "
        "directly, through the last one.",
    ),
    Mistake(
        "stops when the largest change fails to shrink",
        {
            "    for _ in range(1000):": "    last = float('inf')\n    for _ in range(1000):",
            "if abs(new.array - x.array).max() < 1e-11:": (
                "if not 1e-11 < (moved := abs(new.array - x.array).max()) < last:"
            ),
            "x = new": "x, last = new, moved",
        },
        hint="Your loop stops as soon as the largest change fails to shrink. That is not always "
        "rounding noise: a contraction shrinks the distance, and one element's change may still "
        "grow. Go on until the change itself is tiny.",
    ),
    Mistake(
        "keeps the parameters' own graphs",
        {
            "[t.detach().requires_grad_() for t in ctx.saved_tensors]": "[\n"
            "t if n and t.requires_grad else t.detach().requires_grad_()\n"
            "for n, t in enumerate(ctx.saved_tensors)]"
        },
        hint="A path is counted twice. Your inner pass goes on from one parameter to the one that "
        "it was made from, and the outer pass will do so again. Where should the inner one end?",
    ),
    Mistake(
        "solves with the Jacobian, not its transpose",
        {"matrix.T": "matrix"},
        source=_BY_JACOBIAN,
        hint="It is right while each element keeps to itself. J takes changes forward. Which "
        "matrix takes gradients backward?",
    ),
)
