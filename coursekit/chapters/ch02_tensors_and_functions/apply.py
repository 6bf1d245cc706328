"""The challenge of chapter 02: `Function.apply`, without the engine's safeguards."""

from collections.abc import Callable, Iterator
from functools import partial
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.random import Generator

from coursekit.checks.observations import show
from coursekit.checks.rules import draw, leaf
from coursekit.checks.sweeps import Chooser, sweep_of
from coursekit.model import Case, GetAnswer, Probe
from coursekit.standalone import Challenge
from minitorch import Tensor
from minitorch.ops.arithmetic import Mul, Pow
from minitorch.ops.elementwise import Exp

from . import apply_probes as probes
from .apply_probes import Apply, function_of
from .apply_variants import ALTERNATIVES, MISTAKES
from .mixed_cases import Weight

_STARTER = '''
from minitorch import Tensor
from minitorch.autograd import Context, is_grad_enabled, no_grad
from minitorch.autograd.core import layout_of, record


def plain_apply(function, *inputs):
    """Do what `function.apply(*inputs)` does."""
    raise NotImplementedError  # about 15 lines
'''
_OWN_PLACE = (
    "Forward returns one of its inputs here, and that passes for a leaf that needs a gradient. "
    "Any other input has to stay as it was too. Does every output get a Tensor of its own?"
)


def _cases(rng: Generator, answer: GetAnswer) -> Iterator[Case]:
    x, w, incoming = draw(rng, (3, 2))

    def case(description: str, probe: Callable[[Apply, Tensor], Probe], hint: str = "") -> Case:
        description = f"{description}, where x = {show(x)}"
        return Case(description, lambda: probe(answer(), leaf(x)), hint=hint)

    reverse = function_of("Reverse", lambda x: x, lambda grad: -grad)
    total = function_of("Total", lambda x: x.sum(), lambda grad: grad.expand(2))
    listed = function_of("Listed", lambda x, axes: x * axes.count(1), lambda grad: (2 * grad, None))
    doubled = function_of("Doubled", lambda x, _: 2 * x, lambda grad: (2 * grad, None))
    one_flag = (
        "Here one input needs a gradient and the other does not. One is enough for the call to be "
        "recorded, wherever it stands. Do you ask each argument, and allow for one that is no "
        "tensor?"
    )
    calls: dict[str, tuple[Callable[[Apply, Tensor], Any], str]] = {
        "plain_apply(Exp, x)": (
            lambda apply, x: apply(Exp, x),
            "This call has to be recorded. Is the switch read while you have it off? Is the node "
            "the very ctx that forward was given, with what it saved? Is the tensor that you "
            "return the one that you recorded?",
        ),
        "plain_apply(Mul, x, x)": (
            lambda apply, x: apply(Mul, x, x),
            "A call with one input passes, and here there are two. Forward takes them as separate "
            "arguments, and each has a flag and an edge, even if they are the same tensor.",
        ),
        "plain_apply(Mul, constant, x)": (lambda apply, x: apply(Mul, leaf(w, False), x), one_flag),
        "plain_apply(Pow, x, 3)": (lambda apply, x: apply(Pow, x, 3), one_flag),
        "a forward that is given x and the list [1, 1]": (
            lambda apply, x: apply(listed, x, [1, 1]),
            "Here an argument is a list, and a number passes. Forward gets it as it is. Do you "
            "convert it, or put the arguments in a dict or a set, which cannot hold a list?",
        ),
        "a forward that is given x and an object that is no Tensor, with requires_grad = True": (
            lambda apply, x: apply(doubled, x, SimpleNamespace(requires_grad=True)),
            "Here an argument has an attribute requires_grad, but it is no Tensor, so it needs no "
            "gradient. Do you ask about its type, or only about its attributes?",
        ),
        "plain_apply(Exp, plain_apply(Exp, x))": (
            lambda apply, x: apply(Exp, apply(Exp, x)),
            "Here the input is the result of another call, and a leaf passes. It needs a gradient "
            "too: which attribute says so? And does each call get a ctx of its own?",
        ),
        "a forward that returns x.sum()": (
            lambda apply, x: apply(total, x),
            "Here the output has no axes, and its input has one. It is still one output, with a "
            "layout of its own. Do you take its len(), or use an input's shape?",
        ),
        "a forward that returns x itself": (
            lambda apply, x: apply(reverse, x),
            "Here forward returns its own input. The output is recorded like any other, and the "
            "input stays as it was, so they have to be two Tensors.",
        ),
    }
    for description, (call, hint) in calls.items():
        yield case(description, partial(probes.one_output, call, incoming), hint)
    yield case(
        "plain_apply(Exp, x), in float32",
        lambda apply, x: probes.kind_of(apply(Exp, leaf(x.array.astype(np.float32)))),
        "Here the input is float32, and float64 passes. The output keeps the dtype that forward "
        "gave it. Is its array converted when you wrap it?",
    )
    yield case(
        "a forward that takes and returns an instance of a subclass of Tensor",
        lambda apply, x: probes.kind_of(apply(reverse, Weight(x.array).requires_grad_())),
        "This tensor's class derives from Tensor, through another subclass. Do your tests of the "
        "type accept subclasses, direct or not, for inputs and for outputs?",
    )
    yield case(
        "a forward that returns its input, which is x.sin()", probes.returns_result, _OWN_PLACE
    )
    yield case("a forward that returns its input, a constant", probes.returns_constant, _OWN_PLACE)
    yield case(
        "plain_apply(Exp, x), with no gradient required for x",
        probes.constant,
        "Here no input needs a gradient, so there is no node, and the output requires no "
        "gradient. Forward still runs with a ctx, and its result comes back in the same form. "
        "Does your path for an unrecorded call do all of that?",
    )
    yield case("plain_apply(Exp, x), inside `with no_grad():`", probes.switched_off)
    unrecorded = (
        "This call is not recorded, and forward returns a tensor that requires a gradient. No "
        "output may require one, and that tensor has to stay as it is. Does a shortcut hand back "
        "forward's own result?"
    )
    yield case(
        "a forward that returns x, inside `with no_grad():`", probes.same_while_off, unrecorded
    )
    yield case("a forward that is given a constant, and returns x", probes.from_outside, unrecorded)
    yield case("a forward that uses tensor operations", probes.inside_forward)

    tuples = {
        "(2 * x,)": function_of("Double", lambda x: (2 * x,), lambda g: 2 * g),
        "(x.sum(), 2 * x)": function_of("Both", lambda x: (x.sum(), 2 * x), lambda s, g: s + 2 * g),
        "(x, x)": function_of("Twice", lambda x: (x, x), lambda g, h: g + 3 * h),
        "(y, y), for y = 2 * x": function_of(
            "Shared", lambda x: (2 * x,) * 2, lambda g, h: g + 3 * h
        ),
    }
    for returned, function in tuples.items():
        yield case(
            f"a forward that returns {returned}", partial(probes.several, function, incoming)
        )
    every_member = (
        "One member of this tuple is no Tensor, which is a TypeError. Do you test every member, "
        "and before you use any of its attributes?"
    )
    faulty: dict[str, tuple[Callable[[Tensor], Any], str]] = {
        "returns a raw array": (
            lambda x: x.array,
            "A raw array is no Tensor, so this has to raise a TypeError. Do you test the result's "
            "type before you wrap it, or use any of its attributes?",
        ),
        "returns (x, 2.5)": (lambda x: (x, 2.5), every_member),
        "returns (None, x)": (lambda x: (None, x), every_member),
        "returns the list [x, x]": (
            lambda x: [x, x],
            "Only a tuple counts as several outputs, so a list has to raise a TypeError, even one "
            "of Tensors. Do you accept lists, or make a tuple of whatever is no Tensor?",
        ),
        "raises ZeroDivisionError": (
            lambda x: 1 / 0,
            "Forward's own error has to reach the caller as it is. Do you catch it, or turn it "
            "into another kind?",
        ),
    }
    for description, (forward, hint) in faulty.items():
        probe = partial(probes.refused, function_of("Faulty", forward))
        yield case(f"a forward that {description}", probe, hint)
    yield case(
        "a forward that is given a constant, and returns a raw array",
        lambda apply, x: probes.refused(
            function_of("Faulty", lambda x: x.array), apply, x.detach()
        ),
        "This forward is refused if its input needs a gradient, and here none does. Its result is "
        "checked whether or not the call is recorded. Do you return early?",
    )
    yield case(
        "a forward that returns a raw array, inside `with no_grad():`",
        partial(probes.refused_while_off, function_of("Faulty", lambda x: x.array)),
        "This forward is refused while recording is on, and here it is off. Its result is checked "
        "whether or not the call is recorded, and recording is still off afterwards.",
    )
    yield case(
        "a forward that raises ZeroDivisionError, inside `with no_grad():`",
        partial(probes.refused_while_off, function_of("Faulty", lambda x: 1 / 0)),
        "Here recording was off before forward raised. The switch goes back to how it was, which "
        "need not be on.",
    )
    ranked = function_of("Ranked", lambda x: (x.argmax(), 2 * x), lambda _, g: 2 * g)
    yield case(
        "a forward that returns (x.argmax(), 2 * x)",
        partial(probes.several, ranked, incoming),
        "Here the first output is an integer, which has no gradient. `record` leaves it as it is, "
        "and so should you. It still counts in output_count, and has its layout in output_layouts.",
    )

    def trial(arguments: list[str], results: list[str], *, recording: bool) -> Case:
        text = f"f({', '.join(arguments)}), which returns ({', '.join(results)}), {recording=}"
        return Case(text, lambda: probes.any_call(answer(), leaf(x), arguments, results, recording))

    choose, trials = Chooser(), []
    for n in range(38):
        arguments = [choose(["x", "h", "c", "c", "2", "None"]) for _ in range(choose([1, 2, 3]))]
        kinds = [*arguments, "new", "new", "total", "integers", "outside"]
        results = [choose(kinds) for _ in range(choose([1, 2, 3, 4]))]
        trials.append(trial(arguments, results, recording=n % 4 > 0))
    yield sweep_of(
        "many calls, on a leaf x, h = x.sin() and a constant c; `outside` is a leaf but no input",
        trials,
        "every kind of input and of output, calls that are not recorded, and faulty results",
    )


APPLY = Challenge(
    "02.apply",
    f"{__name__}_answer:plain_apply",
    _cases,
    MISTAKES,
    ALTERNATIVES,
    starter=_STARTER,
    forbidden=[".apply", "minitorch.autograd.views", ".track_outputs"],
)
