"""Other answers to `02.apply`: right ones, and the wrong ones that learners write."""

from coursekit.model import Mistake, Variant, edits_of

_RIGHT = """
from minitorch import Tensor
from minitorch.autograd import Context, is_grad_enabled, no_grad
from minitorch.autograd.core import layout_of, record

def plain_apply(function, *inputs):
    flags = [isinstance(x, Tensor) and x.requires_grad for x in inputs]
    ctx = Context(function, tuple(flags))
    with no_grad():
        result = function.forward(ctx, *inputs)
    is_single = not isinstance(result, tuple)
    results = [result] if is_single else list(result)
    if not all(isinstance(each, Tensor) for each in results):
        raise TypeError("forward must return Tensors")
    outputs = tuple(each.detach() for each in results)
    if True in flags and is_grad_enabled():
        ctx.output_count = len(outputs)
        ctx.output_layouts = [layout_of(each) for each in outputs]
        record(ctx, inputs, outputs)
    return outputs[0] if is_single else outputs
"""
_FORWARD = "with no_grad():\n        result = function.forward(ctx, *inputs)"

ALTERNATIVES = edits_of(
    _RIGHT,
    Variant("detaches the outputs"),
    Variant(
        "hands forward constants, and leaves the switch alone",
        {
            _FORWARD: "bare = [Tensor(x.array) if isinstance(x, Tensor) else x for x in inputs]\n"
            "    result = function.forward(ctx, *bare)"
        },
    ),
)

MISTAKES = edits_of(
    _RIGHT,
    Mistake(
        "records what forward does inside",
        {_FORWARD: "result = function.forward(ctx, *inputs)"},
        hint="The gradients are right, but forward's own operations have built a second graph, "
        "which nobody will run. What could keep them from being recorded?",
    ),
    Mistake(
        "records the very tensors that forward returns",
        {"each.detach() for": "each for"},
        hint="Forward returned a tensor that was in use already, and recording has overwritten "
        "its history. Each output needs a Tensor of its own. Can two Tensors hold the same array?",
    ),
    Mistake(
        "records only if all inputs need a gradient",
        {"True in flags": "all(flags)"},
        hint="One input is a constant, and the other still needs its gradient. How many inputs "
        "does it take for a call to be worth recording?",
    ),
    Mistake(
        "records calls on constants",
        {"True in flags and ": ""},
        hint="No input needs a gradient, yet the result has a node, which keeps all that forward "
        "saved. When can a call be left out of the graph?",
    ),
    Mistake(
        "ignores no_grad",
        {" and is_grad_enabled()": ""},
        hint="An input requires a gradient, but the caller has turned recording off. That switch "
        "does nothing by itself: who has to look at it?",
    ),
    Mistake(
        "takes every argument for a tensor",
        {"isinstance(x, Tensor) and ": ""},
        hint="Not every argument is a tensor: think of the exponent in x ** 3. Does it need a "
        "gradient?",
        error="object has no attribute 'requires_grad'",
    ),
    Mistake(
        "unwraps a tuple of one",
        {"outputs[0] if is_single": "outputs[0] if len(outputs) == 1"},
        hint="This forward returned a tuple of one, and its caller will unpack it. What decides "
        "the form of your result: the number of outputs, or the form of forward's?",
    ),
    Mistake(
        "makes a new tensor only for an input",
        {"each.detach() for": "each.detach() if any(each is x for x in inputs) else each for"},
        hint="Forward returned the same new tensor twice, and one object cannot have two values "
        "of output_nr. Each output needs a Tensor of its own, whether or not it was an input.",
    ),
    Mistake(
        "keeps layouts only for outputs of floats",
        {"in outputs]": "in outputs if each.is_floating_point()]"},
        hint="An output of integers has no layout in your list, so the later ones have moved up. "
        "The engine looks a layout up by the output's position among all the outputs.",
    ),
    Mistake(
        "makes new tensors only if the call is recorded",
        {
            "    outputs = tuple(each.detach() for each in results)\n"
            "    if True in flags and is_grad_enabled():\n": "    outputs = tuple(results)\n"
            "    if True in flags and is_grad_enabled():\n"
            "        outputs = tuple(each.detach() for each in results)\n"
        },
        hint="A call that is not recorded hands back forward's own tensors. One of those may be "
        "an input that requires a gradient. Every output needs a new Tensor, recorded or not.",
    ),
    Mistake(
        "goes by the attribute, and not by the type",
        {"isinstance(x, Tensor) and x.requires_grad": 'getattr(x, "requires_grad", False)'},
        hint="This argument has an attribute requires_grad, but it is no Tensor. As in "
        "gradient_edge, only a Tensor can need a gradient. Do you ask about its type, or only "
        "about its attributes?",
    ),
    Mistake(
        "runs forward twice on constants",
        {_FORWARD: f"if not any(flags):\n        function.forward(ctx, *inputs)\n    {_FORWARD}"},
        hint="Here no input needs a gradient, and forward ran twice. It may be slow, or have "
        "effects, so it has to run once. Does your branch for such a call run it, and then go on "
        "to the usual path?",
    ),
)
