"""Wrong answers to chapter 02 that learners write, each with its hint."""

from coursekit.model import Mistake, edits_of

_RAW_ARRAYS = (
    "The gradient is right, but no graph records how it was computed. That happens when backward "
    "works on raw arrays, or on detached tensors. Chapter 10 differentiates your backward, and "
    "would get zero. Can it use tensor operations alone?"
)

EXP = edits_of(
    """
    from minitorch import Tensor
    from minitorch.autograd import Function

    class Exp(Function):
        @staticmethod
        def forward(ctx, x):
            y = Tensor(x.xp.exp(x.array))
            ctx.save_for_backward(y)
            return y

        @staticmethod
        def backward(ctx, grad_y):
            (y,) = ctx.saved_tensors
            return grad_y * y
    """,
    Mistake(
        "ignores the incoming gradient",
        {"grad_y * y": "y"},
        hint="That is ∂y/∂x, and backward is asked for ∂L/∂x. One of its arguments has not been "
        "used: what does it tell you?",
    ),
    Mistake(
        "multiplies by the input",
        {"save_for_backward(y)": "save_for_backward(x)"},
        hint="Your slope is x itself. What is the derivative of eˣ, and which tensor in forward "
        "already holds it?",
    ),
    Mistake(
        "computes backward on raw arrays",
        {"grad_y * y": "Tensor(grad_y.array * y.array)"},
        hint=_RAW_ARRAYS,
    ),
    Mistake(
        "saves a second wrapper of the output",
        {"save_for_backward(y)": "save_for_backward(Tensor(y.array))"},
        hint="Backward's slope has the right numbers, but the engine cannot tell that it depends "
        "on x, so a second derivative would be 0. Is the tensor that backward uses an input, or "
        "the very Tensor that forward returns? A copy, or one rebuilt from .array, has no graph.",
    ),
    Mistake(
        "does not unpack saved_tensors",
        {"(y,) = ": "y = "},
        hint="saved_tensors is a tuple, even when one tensor was saved. What is y, in backward?",
    ),
    Mistake(
        "saves nothing",
        {"ctx.save_for_backward(y)": "pass"},
        hint="saved_tensors holds what forward handed to save_for_backward, and no more.",
        error="saved_tensors.*\n.*(not enough values|index out of range)",
    ),
    Mistake(
        "takes xp for a module of its own",
        {"x.xp.exp": "xp.exp"},
        hint="xp is not imported from anywhere. Each tensor carries the module for its own array.",
        error="name 'xp' is not defined",
    ),
    Mistake(
        "calls NumPy by name",
        {"x.xp.exp": "np.exp"},
        imports="import numpy as np",
        hint="Every number is right. But np is the array module for the CPU alone, and x may one "
        "day live on a GPU. Which attribute of x gives the right module?",
    ),
    Mistake(
        "takes exp of the output",
        {"grad_y * y": "grad_y * y.exp()"},
        hint="exp has been applied twice in your slope. Is the tensor that you saved the input, "
        "or already the output?",
    ),
)

_SAVE_BOTH = {"a if need_b else None, b if need_a else None": "a, b"}
MUL = edits_of(
    """
    from minitorch import Tensor
    from minitorch.autograd import Function

    class Mul(Function):
        @staticmethod
        def forward(ctx, a, b):
            need_a, need_b = ctx.needs_input_grad
            ctx.save_for_backward(a if need_b else None, b if need_a else None)
            return Tensor(a.array * b.array)

        @staticmethod
        def backward(ctx, grad_c):
            a, b = ctx.saved_tensors
            need_a, need_b = ctx.needs_input_grad
            grad_a = grad_c * b if need_a else None
            grad_b = grad_c * a if need_b else None
            return grad_a, grad_b
    """,
    Mistake(
        "gives each input the other's gradient",
        _SAVE_BOTH | {"grad_c * b if": "a * grad_c if", "grad_c * a if": "b * grad_c if"},
        hint="Each gradient is built from its own input. If a moves, which number decides how far "
        "a · b moves?",
    ),
    Mistake(
        "ignores the incoming gradient",
        {"grad_c * b": "b", "grad_c * a": "a"},
        hint="Those are the slopes that you stored in chapter 01. There, backpropagate multiplied "
        "them by something. Here that is backward's own job.",
    ),
    Mistake(
        "saves in two calls",
        {"a if need_b else None, b if need_a else None": "a)\n        ctx.save_for_backward(b"},
        hint="Backward expects more tensors than were saved. saved_tensors holds only what the "
        "last call of save_for_backward was given: a second call replaces the first. Does every "
        "path through forward save as many as backward reads?",
        error="saved_tensors.*\n.*(not enough values|index out of range)",
    ),
    Mistake(
        "computes gradients that nobody needs",
        _SAVE_BOTH
        | {"grad_c * b if need_a else None": "grad_c * b"}
        | {"grad_c * a if need_b else None": "grad_c * a"},
        hint="The gradient that was needed is right, and the other is wasted work: for a large "
        "constant, half of all the work. What on ctx says which inputs need one?",
    ),
    Mistake(
        "computes backward on raw arrays",
        {
            "grad_c * b": "Tensor(grad_c.array * b.array)",
            "grad_c * a": "Tensor(grad_c.array * a.array)",
        },
        hint=_RAW_ARRAYS,
    ),
    Mistake(
        "saves each input for its own gradient",
        {"(a if need_b": "(a if need_a", ", b if need_a": ", b if need_b"},
        hint="Backward met None where it needed a saved tensor. Only one input needs a gradient "
        "here. Which input's value does that gradient use: its own, or the other's?",
        error=r"\*: 'Tensor' and 'NoneType'|\*: 'NoneType' and 'Tensor'|a number, not NoneType",
    ),
    Mistake(
        "swaps the two flags",
        _SAVE_BOTH
        | {
            "b if need_a else None\n": "b if need_b else None\n",
            "a if need_b else None\n": "a if need_a else None\n",
        },
        hint="The gradient that is needed is skipped, and the other is computed. Which flag of "
        "needs_input_grad belongs to which of the gradients that you return?",
    ),
    Mistake(
        "returns zeros for a gradient that nobody needs",
        {
            "grad_c * b if need_a else None": "grad_c * b if need_a else grad_c * 0",
            "grad_c * a if need_b else None": "grad_c * a if need_b else grad_c * 0",
        },
        hint="An input that needs no gradient gets zeros from you. They cost as much memory as a "
        "real gradient. What does Div return in that place?",
    ),
    Mistake(
        "takes two tensors on one array for one tensor",
        {
            "return Tensor(": "ctx.is_square = a.array is b.array\n        return Tensor(",
            "return grad_a, grad_b": "return grad_a, grad_a if ctx.is_square else grad_b",
        },
        hint="The gradients go wrong when both inputs hold the same array. They are still two "
        "tensors, and only one of them may need a gradient. Does a shortcut use one's gradient or "
        "flag for both? The general rule covers this case.",
    ),
    Mistake(
        "asks the tensors which gradients are needed",
        _SAVE_BOTH
        | {
            "saved_tensors\n        need_a, need_b = ctx.needs_input_grad": "saved_tensors\n"
            "        need_a, need_b = a.requires_grad, b.requires_grad"
        },
        hint="ctx.needs_input_grad asks for both gradients, and you return None, as if a tensor's "
        "requires_grad decided. That flag can change after forward, and is not set in a call by "
        "hand. Ask ctx.",
    ),
)

_STABLE = "x.xp.where(x.array >= 0, 1, small) / (1 + small)"
SIGMOID = edits_of(
    """
    from minitorch import Tensor
    from minitorch.autograd import Function

    class Sigmoid(Function):
        @staticmethod
        def forward(ctx, x):
            small = x.xp.exp(-x.xp.abs(x.array))
            y = Tensor(x.xp.where(x.array >= 0, 1, small) / (1 + small))
            ctx.save_for_backward(y)
            return y

        @staticmethod
        def backward(ctx, grad_y):
            (y,) = ctx.saved_tensors
            return grad_y * y * (1 - y)
    """,
    Mistake(
        "uses the textbook formula alone",
        {_STABLE: "1 / (1 + x.xp.exp(-x.array))"},
        hint="The result is right, but something on the way overflowed, as e¹⁰⁰⁰ does. float32 "
        "overflows from about e⁸⁹ on. Can you arrange that exp never sees a positive number, in "
        "forward or in backward?",
    ),
    Mistake(
        "computes both forms in full, then chooses",
        {
            _STABLE: "x.xp.where(x.array >= 0, 1 / (1 + x.xp.exp(-x.array)), "
            "x.xp.exp(x.array) / (1 + x.xp.exp(x.array)))"
        },
        hint="The result is right, but a step in forward overflows, even if its value is then "
        "discarded. `where`, for one, chooses only after both forms were computed for all "
        "elements. Is there one exponential that is safe everywhere, and from which both forms "
        "can be built?",
    ),
    Mistake(
        "swaps the two forms",
        {">= 0": "< 0"},
        hint="This is the sigmoid of −x. Try one positive x by hand: which of your two forms gives "
        "more than ½ there?",
    ),
    Mistake(
        "divides infinity by infinity",
        {_STABLE: "x.xp.exp(x.array) / (1 + x.xp.exp(x.array))"},
        hint="Your result is NaN for a large positive x, as from ∞ / ∞ or 0 · ∞. eˣ / (1 + eˣ), "
        "for one, is safe only for negative x. Each of the two forms is good on one side of zero.",
    ),
    Mistake(
        "forgets the sign of x",
        {"x.xp.where(x.array >= 0, 1, small)": "1"},
        hint="This is the sigmoid of |x|: right for positive x, and its mirror image for negative "
        "x. The two forms share their denominator. Do they share their numerator?",
    ),
    Mistake(
        "puts the input in the rule",
        {"save_for_backward(y)": "save_for_backward(x)"},
        hint="A sigmoid's slope lies between 0 and ¼, and yours need not. Is your formula in "
        "terms of the input, or of the output? Which of them did you save?",
    ),
    Mistake(
        "clips the input",
        {"x.xp.abs(x.array)": "x.xp.abs(x.xp.clip(x.array, -10, 10))"},
        hint="The input is clipped, so every x beyond ±10 gets the result and the slope of ±10. "
        "That avoids the overflow by changing the function. Each of the two forms is safe on one "
        "side of zero, with no clipping.",
    ),
    Mistake(
        "uses the slope of tanh",
        {"y * (1 - y)": "(1 - y * y)"},
        hint="That is the slope of tanh, which runs from −1 to 1. The sigmoid's slope is at most "
        "¼, and goes to 0 as its output goes to 0. Derive it with the quotient rule.",
    ),
    Mistake(
        "overflows in backward",
        {
            "save_for_backward(y)": "save_for_backward(x)",
            "(y,) = ctx": "(x,) = ctx",
            "y * (1 - y)": "(-x).exp() / (1 + (-x).exp()) ** 2",
        },
        hint="Forward is safe, but backward overflows, and divides ∞ by ∞. The slope can be "
        "written with the output alone, which always lies between 0 and 1.",
    ),
    Mistake(
        "assigns into a NumPy scalar",
        {
            "y = Tensor(": "top = 0 * small + 1\n        top[x.array < 0] = small[x.array < 0]\n"
            "        y = Tensor(",
            "x.xp.where(x.array >= 0, 1, small)": "top",
        },
        hint="For an x of shape (), NumPy's arithmetic gives a scalar and not an array, and "
        "nothing can be assigned into that. `where` picks by a mask for every shape.",
        error="does not support item assignment",
    ),
)

GRADIENT_EDGE = edits_of(
    """
    from minitorch import Tensor
    from minitorch.autograd.core import accumulator_of

    def gradient_edge(argument):
        if not isinstance(argument, Tensor) or not argument.requires_grad:
            return None, 0
        if argument.grad_fn is None:
            return accumulator_of(argument), 0
        return argument.grad_fn, argument.output_nr
    """,
    Mistake(
        "always says output 0",
        {"argument.output_nr": "0"},
        hint="It is the right node, but that node made two tensors, and takes a gradient for each. "
        "Does the tensor know which of them it is?",
    ),
    Mistake(
        "gives a leaf no node",
        {"accumulator_of(argument), 0": "None, 0"},
        hint="No operation made a leaf, so it has no grad_fn. Yet its gradient is the very one "
        "that we want. Which node is there to receive it?",
    ),
    Mistake(
        "gives a constant a node",
        {" or not argument.requires_grad": ""},
        hint="This tensor has no grad_fn, like a parameter, but nobody asked for its gradient. "
        "What tells the two apart?",
    ),
    Mistake(
        "takes every argument for a tensor",
        {"not isinstance(argument, Tensor) or ": ""},
        hint="An attribute was read from an argument that is no tensor: think of the exponent in "
        "x ** 2. Which question has to be asked first?",
    ),
    Mistake(
        "makes a new node for a leaf",
        {"accumulator_of(argument)": "AccumulateGrad(argument)"},
        imports="from minitorch.autograd.core import AccumulateGrad",
        hint="The leaf gets a new AccumulateGrad each time that it is used. All its uses have to "
        "share one, so that their gradients meet there. Which function of the lesson finds it?",
    ),
    Mistake(
        "accepts only direct subclasses",
        {"not isinstance(argument, Tensor)": "Tensor not in (cls, *cls.__bases__)"}
        | {"(argument):": "(argument):\n    cls = type(argument)"},
        hint="An instance of a subclass of a subclass of Tensor was taken for no tensor. Comparing "
        "its type, or that type's direct bases, misses it. Which test follows inheritance all the "
        "way up?",
    ),
)

RECORD = edits_of(
    """
    from minitorch.autograd.core import gradient_edge

    def record(ctx, inputs, outputs):
        ctx.next_functions = tuple([gradient_edge(argument) for argument in inputs])
        for index, output in enumerate(outputs):
            if ctx.is_differentiable(output):
                output.grad_fn = ctx
                output.output_nr = index
                output.requires_grad = True
    """,
    Mistake(
        "leaves out inputs that need no gradient",
        {"in inputs]": "in inputs if getattr(argument, 'requires_grad', False)]"},
        hint="Backward returns one gradient for each argument, and they are matched to the edges "
        "by position. What happens to the later positions when one edge is left out?",
    ),
    Mistake(
        "does not pass requires_grad on",
        {"\n            output.requires_grad = True": ""},
        hint="The output knows its node, but the next operation will take it for a constant, and "
        "the graph will stop there. What does gradient_edge look at first?",
    ),
    Mistake(
        "asks about a position, not an output",
        {"is_differentiable(output)": "is_differentiable(index)"},
        hint="is_differentiable wants the output tensor itself.",
        error="is_differentiable.*\n.*no attribute 'array'",
    ),
    Mistake(
        "does not number the outputs",
        {"\n            output.output_nr = index": ""},
        hint="The second output has the output_nr 0, like the first, so both gradients would "
        "arrive in one slot. Where does an output's position come from?",
    ),
    Mistake(
        "records outputs that have no gradient",
        {"ctx.is_differentiable(output)": "True"},
        hint="Some outputs stay out of the graph: a position or a count has no derivative. "
        "ctx can tell you which.",
    ),
    Mistake(
        "numbers only the differentiable outputs",
        {"enumerate(outputs)": "enumerate(filter(ctx.is_differentiable, outputs))"},
        hint="The outputs are numbered after some have been filtered out. Backward takes a "
        "gradient for every output, so one that is not differentiable still takes up a position.",
    ),
    Mistake(
        "stops at the first output that has no gradient",
        {"ctx.is_differentiable(output)": "all(map(ctx.is_differentiable, outputs[: index + 1]))"},
        hint="An output that is not differentiable keeps those after it out of the graph too. "
        "Does your loop skip that one output, or stop there?",
    ),
    Mistake(
        "looks at the dtype alone",
        {"ctx.is_differentiable(output)": "output.array.dtype.kind == 'f'"},
        hint="An output that forward marked as not differentiable was recorded. Its dtype is a "
        "float like any other's, so the dtype cannot tell you. Which method of ctx can?",
    ),
)

CALL_BACKWARD = edits_of(
    """
    def call_backward(ctx, grads):
        filled = [ctx.zero_gradient(i) if grad is None else grad for i, grad in enumerate(grads)]
        result = ctx.function_class.backward(ctx, *filled)
        input_grads = result if isinstance(result, tuple) else (result,)
        if len(input_grads) != len(ctx.next_functions):
            raise RuntimeError(
                f"{ctx.name()} returned {len(input_grads)} gradients for {len(ctx.next_functions)} "
                "inputs: return a tuple with a gradient, or None, for each argument of forward"
            )
        return input_grads
    """,
    Mistake(
        "splits a single gradient into its elements",
        {"(result,)": "tuple(result)", "len(input_grads) != len(ctx.next_functions)": "False"},
        hint="tuple(tensor) takes a tensor apart, row by row. You want one that holds it whole.",
    ),
    Mistake(
        "wraps the result whenever there is one input",
        {
            "isinstance(result, tuple)": "len(ctx.next_functions) > 1",
            "len(input_grads) != len(ctx.next_functions)": "False",
        },
        hint="This rule has one input, and made a tuple of one itself, which is now wrapped twice. "
        "Ask about the result, not about the inputs.",
    ),
    Mistake(
        "passes the gradients as one list",
        {"*filled": "filled"},
        hint="backward takes each gradient as an argument of its own, and got the whole list.",
        error="not list|'list' (object|and)|missing 1 required positional",
    ),
    Mistake(
        "hands None to backward",
        {"ctx.zero_gradient(i) if grad is None else grad": "grad"},
        hint="A rule is plain arithmetic, and cannot take None. If the loss does not depend on an "
        "output, what is its gradient, as a tensor?",
    ),
    Mistake(
        "fills every gap with the first output's zeros",
        {"zero_gradient(i)": "zero_gradient(0)"},
        hint="Those zeros have the shape of another output. Each gap has its own.",
    ),
    Mistake(
        "does not count the gradients",
        {"len(input_grads) != len(ctx.next_functions)": "False"},
        hint="This backward returned the wrong number of gradients, and no error was raised. They "
        "would travel along the wrong edges. Count what it returned before you pad or cut "
        "anything. What on ctx has one entry for each input?",
    ),
    Mistake(
        "lets extra gradients through",
        {"len(input_grads) != len": "len(input_grads) < len"},
        hint="Too few gradients are refused, and too many are let through. Either is a faulty "
        "rule, so the two counts have to be equal.",
    ),
    Mistake(
        "raises another kind of error",
        {"RuntimeError": "ValueError"},
        hint="The faulty rule is noticed, but with a ValueError. Callers of the engine expect a "
        "RuntimeError, as in PyTorch.",
    ),
    Mistake(
        "fills every gap with the first gap's zeros",
        {"zero_gradient(i)": "zero_gradient([g is None for g in grads].index(True))"},
        hint="The zeros for the first gap are used for the later gaps too. Outputs may differ in "
        "shape and dtype, so each gap needs those of its own output.",
    ),
)
