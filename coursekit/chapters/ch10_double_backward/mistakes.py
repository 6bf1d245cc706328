"""Wrong answers to chapter 10 that learners write, each with its hint."""

from coursekit.model import Mistake, edits_of

DERIVATIVE = edits_of(
    """
    from minitorch import ones_like, zeros_like
    from minitorch.autograd import grad

    def derivative(y, x, order=1):
        for _ in range(order):
            if not y.requires_grad:
                return zeros_like(x)
            (slope,) = grad(y, x, ones_like(y), create_graph=True, allow_unused=True)
            y = zeros_like(x) if slope is None else slope
        return y
    """,
    Mistake(
        "records no backward pass",
        {"create_graph=True": "retain_graph=True"},
        hint="The first slope is right, but it has no graph, so it cannot be differentiated. Is "
        "the pass recorded, and its result not detached? Keeping the old graph is one thing, and "
        "making a new one another.",
    ),
    Mistake(
        "records all passes but the last",
        {
            "for _ in": "for step in",
            "create_graph=True": "create_graph=step < order - 1, retain_graph=True",
        },
        hint="The value is right, but the result has no graph. It is to become part of a loss, so "
        "even the last pass has to be recorded, and its result must not be detached.",
    ),
    Mistake(
        "gives no seed",
        {"ones_like(y), ": ""},
        hint="y has several elements, so the pass needs a gradient to start from. Which one gives "
        "each x the slope of its own y?",
        error="needs a gradient to start from",
    ),
    Mistake(
        "differentiates a constant",
        {"not y.requires_grad": "False"},
        hint="A pass was started from a tensor with no graph, which grad refuses. A constant, such "
        "as the slope of 3x or your own zeros, has none. Is that tested before every pass?",
        error="has no graph",
    ),
    Mistake(
        "expects x in every derivative",
        {", allow_unused=True": ""},
        hint="The slope of w · x is w, which has a graph, but not one that leads to x. grad takes "
        "that for a mistake, unless it is told otherwise.",
        error="do not depend on input",
    ),
    Mistake(
        "returns None for zeros",
        {"zeros_like(x) if slope is None else slope": "slope"},
        hint="A None has taken the place of a tensor. For an input that it never reaches, grad "
        "gives None. As a derivative, what is that?",
        error="'NoneType' object has no attribute 'requires_grad'",
    ),
    Mistake(
        "takes a leaf for a constant",
        {"not y.requires_grad": "y.grad_fn is None"},
        hint="A leaf was taken for a constant. x itself has no grad_fn, and its slope is 1. What "
        "tells the two apart?",
    ),
    Mistake(
        "makes one pass too many",
        {"range(order)": "range(order + 1)"},
        hint="That is the derivative of the next order. Order 0 needs no pass at all.",
    ),
    Mistake(
        "catches every error",
        source="""
        from minitorch import ones_like, zeros_like
        from minitorch.autograd import grad

        def derivative(y, x, order=1):
            for _ in range(order):
                try:
                    (y,) = grad(y, x, ones_like(y), create_graph=True)
                except RuntimeError:
                    return zeros_like(x)
            return y
        """,
        hint="A real error was swallowed, and the caller got a wrong derivative with no warning. "
        "An `except` catches more than the two cases that mean zero. Test for those two, and let "
        "every error through.",
    ),
    Mistake(
        "differentiates the mean",
        {"ones_like(y), ": "ones_like(y) / y.numel(), "},
        hint="Each pass divides by the number of points, as the gradient of a mean does. Each "
        "point is to get the whole slope of its own y.",
    ),
    Mistake(
        "makes the zeros like y",
        {"zeros_like(x) if slope": "zeros_like(y) if slope"},
        hint="Where the graph does not lead to x, your zeros have the dtype of y. A derivative "
        "has the dtype of x, even when it is 0.",
    ),
)

SIN_COS = edits_of(
    """
    from minitorch import Tensor
    from minitorch.autograd import Function

    class SinCos(Function):
        @staticmethod
        def forward(ctx, x):
            sin, cos = Tensor(x.xp.sin(x.array)), Tensor(x.xp.cos(x.array))
            ctx.save_for_backward(sin, cos)
            return sin, cos

        @staticmethod
        def backward(ctx, grad_sin, grad_cos):
            sin, cos = ctx.saved_tensors
            return grad_sin * cos - grad_cos * sin
    """,
    Mistake(
        "ignores the second output's gradient",
        {" - grad_cos * sin": ""},
        hint="The cosine's incoming gradient is ignored. The cosine is an output now, and the "
        "second derivative of the sine arrives through it.",
    ),
    Mistake(
        "adds both terms",
        {"cos - grad_cos": "cos + grad_cos"},
        hint="The cosine's term has the wrong sign. What is the slope of the cosine?",
    ),
    Mistake(
        "returns other tensors than it saved",
        {"return sin, cos": "return Tensor(sin.array), Tensor(cos.array)"},
        hint="The second derivative is lost. Did you save two tensors and return two others, with "
        "the same values? Only those that are returned get a graph, and only tensor operations "
        "keep it.",
    ),
    Mistake(
        "returns a gradient for each output",
        {"cos - grad_cos": "cos, -grad_cos"},
        hint="Backward takes a gradient for each output, and returns one for each input. x has "
        "reached the loss by two paths: what happens to their gradients?",
        error="returned 2 gradients",
    ),
    Mistake(
        "unpacks the outputs in the wrong order",
        {"sin, cos = ctx": "cos, sin = ctx"},
        hint="In backward the sine and the cosine have changed places. Each output's incoming "
        "gradient meets the other output, and saved tensors come back in the order of saving.",
    ),
)

GRADGRADCHECK = edits_of(
    """
    from minitorch import randn_like
    from minitorch.autograd.functional import pull_back

    def backward_as_function(func, inputs):
        seeds = [randn_like(y).requires_grad_() for y in func(*inputs)]

        def gradients(*arguments):
            xs, incoming = arguments[: len(inputs)], arguments[len(inputs) :]
            return pull_back(func(*xs), xs, incoming, create_graph=True)

        return gradients, [*inputs, *seeds]
    """,
    Mistake(
        "seeds with ones",
        {"randn_like(y)": "ones_like(y)"},
        imports="from minitorch import ones_like",
        hint="Some elements of your seeds are equal. A backward that mixes up its elements then "
        "looks right. Draw them all at random.",
    ),
    Mistake(
        "leaves the seeds constant",
        {".requires_grad_()": ""},
        hint="Your seeds do not require gradients, so gradcheck will not nudge them. Under a "
        "nonlinear loss the incoming gradient moves too, so that slope has to be tested.",
    ),
    Mistake(
        "shapes the seeds like the inputs",
        {"for y in func(*inputs)": "for y in inputs"},
        hint="Your seeds follow the inputs. A seed is the incoming gradient of an output, so each "
        "output has one, of its own shape.",
    ),
    Mistake(
        "uses the outer inputs",
        {"pull_back(func(*xs), xs,": "pull_back(func(*inputs), inputs,"},
        hint="Your function gives the gradients at the original inputs, whatever it is called "
        "with. It has to run func afresh, on its own arguments.",
    ),
    Mistake(
        "uses the outer seeds",
        {"xs, incoming, create": "xs, seeds, create"},
        hint="Your function always uses the seeds that you drew. Those are only the values to try "
        "it on: take the incoming gradients from its arguments.",
    ),
    Mistake(
        "records no backward pass",
        {"create_graph=True": "create_graph=False"},
        hint="The gradients are right, but they have no graph, and gradcheck has to differentiate "
        "them. Is the pass recorded, and is its result returned as it is?",
    ),
    Mistake(
        "passes the inputs as one argument",
        {"func(*xs)": "func(xs)"},
        hint="func takes each input as an argument of its own: unpack them with *.",
        error=r"pow\(\): 'tuple' and 'int'",
    ),
    Mistake(
        "calls grad",
        {"pull_back(func(*xs), xs, incoming,": "grad(func(*xs), xs, incoming,"},
        imports="from minitorch.autograd import grad",
        hint="An input is unused here, and its gradient should be zeros. pull_back sees to that.",
    ),
    Mistake(
        "cuts the arguments in half",
        {
            "arguments[: len(inputs)], arguments[len(inputs) :]": (
                "arguments[: len(arguments) // 2], arguments[len(arguments) // 2 :]"
            )
        },
        hint="func gets too few inputs here, where there are two inputs and one output. The "
        "arguments are cut after as many as there are inputs, which need not be half of them.",
    ),
)

_FIRST_UNRECORDED = (
    "All zeros: the second pass found no graph to walk. The first has to be recorded, whatever "
    "the caller wants of the result."
)
_LAST_PASS = "vectors, create_graph=create_graph)"
_ALWAYS = (
    "The values are right, but they have a graph, and this caller asked for none. Whether the last "
    "step is recorded is the caller's choice."
)

HVP = edits_of(
    """
    from minitorch import ones_like
    from minitorch.autograd.functional import pull_back

    def hessian_times(loss, inputs, vectors, create_graph):
        gradients = pull_back([loss], inputs, [ones_like(loss)], create_graph=True)
        return pull_back(gradients, inputs, vectors, create_graph=create_graph)
    """,
    Mistake(
        "records the first pass only on request",
        {"create_graph=True": "create_graph=create_graph"},
        hint=_FIRST_UNRECORDED,
    ),
    Mistake("always records the second pass", {_LAST_PASS: "vectors, True)"}, hint=_ALWAYS),
    Mistake(
        "never records the second pass",
        {_LAST_PASS: "vectors, False)"},
        hint="The values are right, but they have no graph, and this caller asked for one.",
    ),
    Mistake(
        "multiplies by v afterwards",
        {
            "return pull_back(": "return [s * v for v, s in zip(vectors, pull_back(",
            _LAST_PASS: "list(map(ones_like, gradients)), create_graph))]",
        },
        hint="That is right only if H is diagonal. A seed of ones has added up H's rows before v "
        "could weigh them: v belongs in the pass.",
    ),
    Mistake(
        "passes tensors for lists",
        {"[loss], inputs, [ones_like(loss)]": "loss, inputs, ones_like(loss)"},
        hint="pull_back takes lists, even of one tensor.",
        error="0-d tensor has no length",
    ),
    Mistake(
        "treats each input alone",
        {
            "pull_back(gradients, inputs, vectors, create_graph=create_graph)": "[\n"
            "pull_back([g], [x], [v], create_graph)[0] "
            "for g, x, v in zip(gradients, inputs, vectors)]"
        },
        hint="The gradient of a also changes when b moves. One pass, from all the gradients to "
        "all the inputs, collects those mixed terms.",
    ),
    Mistake(
        "detaches the vectors",
        {_LAST_PASS: "[v.detach() for v in vectors], create_graph)"},
        hint="The result's graph does not lead to the vectors. Hv changes with v too, so v has to "
        "enter the recorded pass as it is, not detached.",
    ),
)

JVP = edits_of(
    """
    from minitorch import zeros_like
    from minitorch.autograd.functional import pull_back

    def jacobian_times(outputs, inputs, vectors, create_graph):
        seeds = [zeros_like(y, requires_grad=True) for y in outputs]
        gradients = pull_back(outputs, inputs, seeds, create_graph=True)
        return pull_back(gradients, seeds, vectors, create_graph=create_graph)
    """,
    Mistake(
        "returns the vector-Jacobian product",
        {"pull_back(gradients, seeds, vectors,": "pull_back(outputs, inputs, vectors,"},
        hint="That is Jᵀv, which equals Jv only if J is symmetric. v has the inputs' shapes, and "
        "cannot seed the outputs.",
    ),
    Mistake(
        "differentiates by the inputs again",
        {"gradients, seeds, vectors": "gradients, inputs, vectors"},
        hint="Every result is 0, so the second pass finds nothing that depends on where it ends. "
        "Is the first pass recorded, with nothing detached? And does the second end at u, the "
        "first one's seeds, and not at the inputs?",
    ),
    Mistake(
        "leaves the seeds constant",
        {", requires_grad=True": ""},
        hint="A pass was asked to end at a tensor that requires no gradients. The second pass ends "
        "at the seeds of the first, so those have to require them.",
        error="does not require gradients",
    ),
    Mistake(
        "records the first pass only on request",
        {"create_graph=True": "create_graph=create_graph"},
        hint=_FIRST_UNRECORDED,
    ),
    Mistake("always records the second pass", {_LAST_PASS: "vectors, True)"}, hint=_ALWAYS),
    Mistake(
        "takes the outputs for u",
        {"[zeros_like(y, requires_grad=True) for y in outputs]": "outputs"},
        hint="The outputs are part of the first graph, and J may depend on them. u has to be new "
        "leaves, which nothing else leads to.",
    ),
    Mistake(
        "shapes u like the inputs",
        {"for y in outputs": "for y in inputs"},
        hint="A pass from the outputs was seeded with a tensor for each input. Its seed u has a "
        "part for each output, in that output's shape.",
    ),
    Mistake(
        "takes a second derivative",
        {
            "zeros_like(y, requires_grad=True)": "(zeros_like(y) + 1).requires_grad_()",
            "gradients, seeds, vectors": "gradients, inputs, vectors",
        },
        hint="Your second pass ends at the inputs, which gives a second derivative, Hv. You want "
        "the slope of Jᵀu as u changes.",
    ),
    Mistake(
        "never records the second pass",
        {_LAST_PASS: "vectors, False)"},
        hint="The values are right, but they have no graph, and this caller asked for one.",
    ),
    Mistake(
        "shares a seed between equal outputs",
        {
            "seeds = [zeros_like(y, requires_grad=True) for y in outputs]": (
                "by_id = {id(y): zeros_like(y, requires_grad=True) for y in outputs}\n"
                "    seeds = [by_id[id(y)] for y in outputs]"
            )
        },
        hint="A tensor that stands twice in outputs gets twice its Jv, because both places share "
        "one part of u. Each place in the list needs a part of its own.",
    ),
)
