"""What the checks of chapter 03 try, apart from the two walks over the graph."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator

import minitorch
from coursekit.checks.adjusting import advising
from coursekit.checks.observations import show
from coursekit.checks.on_device import sample, with_gradients
from coursekit.checks.rules import attempt, draw, leaf
from coursekit.model import Case, Observation, Probe
from minitorch import Tensor, is_grad_enabled, no_grad, set_grad_enabled
from minitorch.autograd import Context, Function, grad
from minitorch.autograd.core import accumulate, seed_gradient
from minitorch.devices import Array, Shape

from .mixed_cases import OWN_MEMORY, mixed_arrivals, mixed_blocks, mixed_seeds

_AS_IT_IS = "A caller who gives a gradient gets that very tensor back: no copy, and no conversion."
_KEEP_THE_GRAPH = (
    "Operations are recorded here, so the total has to keep the graph of every term. Raw arrays "
    "and detached tensors have none."
)


def seed_gradient_cases(rng: Generator) -> Iterator[Case]:
    def returns(output: Tensor, gradient: Tensor | None) -> Probe:
        advice = "This request makes sense. Which of your tests refuses it, and is that test right?"
        seed, refusal = yield from attempt(lambda: seed_gradient(output, gradient), advice)
        if refusal is not None:
            return
        yield Observation("the type of the seed", type(seed).__name__, "Return a Tensor.")
        advice = "A seed that you make is ∂L/∂L, with the shape and dtype of the output."
        if not output.shape:
            yield Observation("the seed's shape", str(seed.shape), advice)
        yield Observation("the seed", seed, advice if gradient is None else _AS_IT_IS)
        yield Observation("its dtype", str(seed.dtype), advice if gradient is None else _AS_IT_IS)
        advice = "Hand a given gradient on as it is. A seed that you make needs no gradient."
        yield Observation("it requires gradients", seed.requires_grad, advice)
        if gradient is not None:
            yield Observation("it is the very tensor that was given", seed is gradient, _AS_IT_IS)

    def refuses(output: Tensor, gradient: Tensor | None) -> Probe:
        yield from attempt(lambda: seed_gradient(output, gradient))

    def case(
        probe: Callable[..., Probe], shape: Shape, given: Shape | None = None, hint: str = ""
    ) -> Case:
        gradient = None if given is None else leaf(draw(rng, given), given == (2, 3))
        how = "no gradient" if given is None else f"a gradient of shape {given}"
        output = leaf(draw(rng, shape)).sin()
        description = f"an output of shape {shape}, and {how}"
        return Case(description, partial(probe, output, gradient), hint=hint)

    one_element = (
        "This output has axes, but only one element, and shape () passes. It has a natural seed, "
        "and that has the output's own shape. Do you count axes, or elements?"
    )
    no_seed = (
        "This output does not hold exactly one number, so with no gradient it has to raise a "
        "RuntimeError. Does your test count all the elements, and refuse 0 of them too?"
    )
    misfit = (
        "The gradient's shape is not the output's, so this has to raise a RuntimeError. It is not "
        "enough that they have equal sizes, agree on some axes, or broadcast. Do you compare the "
        "whole shapes, for every output?"
    )
    no_graph = (
        "This output does not require gradients, so no pass could reach a leaf. That is a "
        "RuntimeError, whether or not a gradient is given. Does your test come before every return?"
    )
    advice = (
        "The seed is 1, in the output's own shape. This output has no axes, and a seed of shape "
        "(1,) has one. Is yours made from a list or a length, or from the output's value?"
    )
    yield advising(case(returns, ()), {"the seed's shape": advice, "the seed": advice})
    yield Case("a float32 output", partial(returns, leaf(np.float32(2)).sin(), None))
    yield Case(
        "a leaf, which has no grad_fn, as the output", partial(returns, leaf(2.0), None)
    ).hinting(
        "This output is a leaf, and the result of an operation passes. A leaf has no grad_fn, yet "
        "its gradient with respect to itself is 1. Which attribute says that a pass makes sense?"
    )
    for value in (0.0, np.inf):
        yield Case(
            f"an output whose value is {value:g}", partial(returns, -leaf(-value), None)
        ).hinting(
            "Other values pass, and the seed does not depend on the output's value. Is yours "
            "computed from it, or is the output used as a condition?"
        )
    yield case(returns, (1,), hint=one_element)
    yield case(returns, (1, 1), hint=one_element)
    yield case(returns, (), ())
    yield case(returns, (3,), (3,))
    yield case(returns, (2, 3), (2, 3))
    yield Case("a gradient that is 0", partial(returns, leaf(2.0).sin(), leaf(0.0, False))).hinting(
        "This gradient is 0, and others pass. It is still the caller's choice. Do you ask whether "
        "it is None, or whether it is true?"
    )
    single = leaf(np.float32(2), False)
    yield Case(
        "a float32 gradient for a float64 output", partial(returns, leaf(2.0).sin(), single)
    ).hinting(
        "This gradient has another dtype than the output, and its shape fits. Hand it on as it "
        "is: the engine converts it later."
    )
    yield case(returns, (0,), (0,)).hinting(
        "This output has no elements, and the gradient fits it. The number of elements matters "
        "only when no gradient is given."
    )
    for shape in [(3,), (1, 3), (3, 1), (0,)]:
        yield case(refuses, shape, hint=no_seed)
    yield case(refuses, (1, 0)).hinting(
        "This output has an axis of length 1 and one of length 0, so it has no elements, and "
        "needs a RuntimeError. Does your test multiply all the sizes, or look at one, such as the "
        "longest?"
    )
    misfits: list[tuple[Shape, Shape]] = [
        ((3,), (2,)),
        ((2, 3), (3, 2)),
        ((2, 3), (6,)),
        ((2, 3), (3,)),
        ((2, 3), (2,)),
        ((2, 3), (2, 1)),
        ((3,), (3, 1)),
        ((3,), ()),
        ((), (1,)),
        ((1,), ()),
    ]
    for shape, given in misfits:
        yield case(refuses, shape, given, misfit)
    constant = Tensor(draw(rng))
    description = "an output that does not require gradients"
    yield Case(description, partial(refuses, constant, None), hint=no_graph)
    probe = partial(refuses, constant, constant)
    yield Case(f"{description}, and a gradient", probe, hint=no_graph)
    yield mixed_seeds()


class Block(Function):
    """The identity, with a backward that returns None."""

    @staticmethod
    def forward(ctx: Context, x: Tensor) -> Tensor:
        return x.clone()

    @staticmethod
    def backward(ctx: Context, grad_y: Tensor) -> None:
        return None


def accumulate_cases(rng: Generator) -> Iterator[Case]:
    start, first, second = draw(rng, (3, 2))

    def adds(arrivals: list[Array], *, recording: bool = False, tolerance: float = 1e-9) -> Probe:
        x, grads = leaf(np.ones_like(arrivals[0])), [leaf(each, False) for each in arrivals]
        with set_grad_enabled(recording):  # it is off in an ordinary backward pass
            for each in grads:
                accumulate(x, each)
        advice = "It has to be a Tensor that holds the sum of all that has arrived."
        parts = arrivals if len(arrivals) > 1 else ()
        yield Observation("leaf.grad", x.grad, advice, tolerance, parts=parts)
        advice = "A gradient has the dtype of its leaf. New tensors are float32 by default."
        yield Observation("its dtype", str(getattr(x.grad, "dtype", None)), advice)
        shared = x.grad is not None and any(np.shares_memory(x.grad.array, g.array) for g in grads)
        label = "it shares memory with a gradient that arrived"
        yield Observation(label, shared, OWN_MEMORY, is_telling=True)
        advice = "Others may hold a gradient that arrives. Never add into it."
        afterwards = np.stack([g.array for g in grads])
        yield Observation(
            "the gradients that arrived, afterwards", afterwards, advice, is_telling=True
        )
        yield Observation(
            "the leaf's own values", x, "Only its .grad is to be changed.", is_telling=True
        )

    def repeated(*, is_cleared: bool) -> Probe:
        x, arriving = leaf(start), leaf(first, False)
        with set_grad_enabled(False):
            accumulate(x, arriving)
            if is_cleared:
                x.grad = None
            accumulate(x, arriving)
        yield Observation("leaf.grad", x.grad)

    def zeroed() -> Probe:
        a, b = leaf(start), leaf(start)
        ((a + b) * Tensor(first)).sum().backward()
        assert a.grad is not None
        a.grad.zero_()
        yield Observation("b.grad", b.grad, OWN_MEMORY)

    def recorded(*have_graphs: bool) -> Probe:
        x = leaf(start)
        for has_graph in have_graphs:
            arriving = x.sin() if has_graph else leaf(second, False)
            accumulate(x, arriving)
        yield Observation("leaf.grad", x.grad, "It is the sum of all that has arrived, as before.")
        assert x.grad is not None
        shared = np.shares_memory(x.grad.array, arriving.array)
        yield Observation("it shares memory with a gradient that arrived", shared, OWN_MEMORY)
        label = "leaf.grad keeps the graph of what arrived"
        yield Observation(label, x.grad.requires_grad, _KEEP_THE_GRAPH)
        if x.grad.requires_grad:
            (derivative,) = grad(x.grad, x, Tensor(first), allow_unused=True)
            yield Observation("the derivative of leaf.grad", derivative, _KEEP_THE_GRAPH)

    def saved_meanwhile(*, have_graphs: bool) -> Probe:
        x = leaf(start)
        accumulate(x, x.sin() if have_graphs else leaf(first, False))
        earlier = x.grad
        accumulate(x, x.sin() if have_graphs else leaf(second, False))
        yield Observation("the tensor that was leaf.grad before the second", earlier)

    yield Case(f"{show(first)} arrives at a leaf with no .grad", partial(adds, [first]))
    yield Case(f"{show(first)} arrives, then {show(second)}", partial(adds, [first, second]))
    yield Case("three gradients arrive", partial(adds, [first, second, start]))
    yield Case("two float32 gradients arrive", partial(adds, [np.array([1, 2], np.float32)] * 2))
    yield Case(
        "two gradients of shape () arrive", partial(adds, [np.array(2.0), np.array(3.0)])
    ).hinting(
        "These gradients have no axes, and their total has to be a Tensor of shape () too. Does "
        "your copy add an axis, as ascontiguousarray does? Do you slice with [:], or take len(), "
        "both of which need one?"
    )
    zero = (
        "Here a gradient, or the total so far, is all zeros. That is a value like any other, and "
        "differs from None. Does a test of yours skip it, or take it for missing?"
    )
    yield Case("zeros arrive at a leaf with no .grad", partial(adds, [0 * first]), hint=zero)
    yield Case("zeros arrive, then another gradient", partial(adds, [0 * first, first]), hint=zero)
    tiny = partial(adds, [first * 1e-20, start * 1e-20], tolerance=1e-30)
    yield Case("two tiny gradients arrive", tiny).hinting(
        "These gradients are tiny, but not 0. Is anything rounded, or compared with a threshold?"
    )
    yield Case("the same tensor arrives twice", partial(repeated, is_cleared=False)).hinting(
        "Different tensors add up, and here the same one arrives twice. Each arrival counts."
    )
    yield Case(
        ".grad is set to None between two arrivals", partial(repeated, is_cleared=True)
    ).hinting(
        "Here the owner has cleared .grad, so the total starts again. Do you keep a total or a "
        "flag anywhere but in .grad itself?"
    )
    yield Case("a backward pass through a + b, then a.grad.zero_()", zeroed)
    yield Case(
        "a constant arrives while operations are recorded", partial(adds, [first], recording=True)
    )
    yield Case("a gradient that has a grad_fn arrives", partial(recorded, True))
    yield Case("two gradients that have a grad_fn arrive", partial(recorded, True, True))
    yield Case(
        "a gradient that has a grad_fn arrives, then a constant", partial(recorded, True, False)
    )
    yield Case(
        "a constant arrives, then a gradient that has a grad_fn", partial(recorded, False, True)
    )

    def zeros_with_a_graph() -> Probe:
        x = leaf(start)
        accumulate(x, x.sin())
        accumulate(x, x - x.detach())
        assert x.grad is not None
        yield Observation("the derivative of leaf.grad", grad(x.grad.sum(), x)[0])

    yield Case("x.sin() arrives, then zeros that depend on x", zeros_with_a_graph).hinting(
        "Here the second gradient is all zeros, and has a graph. It leaves the total's values as "
        "they are, but not its derivative. Is a gradient skipped for being 0?"
    )
    for what, have_graphs in [("gradients", True), ("constants", False)]:
        yield Case(
            f"two {what} arrive while operations are recorded",
            partial(saved_meanwhile, have_graphs=have_graphs),
            hint="The old .grad has changed. While operations are recorded, a node may have saved "
            "it, whether or not any gradient has a graph. What decides whether you add in place?",
        )
    yield mixed_arrivals(rng)


def no_grad_cases(rng: Generator) -> Iterator[Case]:
    x = leaf(draw(rng))

    def plain(before: bool) -> Probe:
        set_grad_enabled(before)
        with no_grad():
            inside = x.sin().requires_grad
        advice = "__enter__ has to set the switch to off, whatever it was."
        yield Observation("recording, inside the block", inside, advice)
        advice = "__exit__ has to put back what __enter__ found, whether that was on or off."
        yield Observation("recording, after the block", is_grad_enabled(), advice)

    def switched_inside(before: bool) -> Probe:
        set_grad_enabled(before)
        with no_grad():
            set_grad_enabled(True)
        yield Observation("recording, after the block", is_grad_enabled())

    def reused() -> Probe:
        block = no_grad()
        for turn, before in enumerate([True, False, True], 1):
            set_grad_enabled(before)
            with block:
                inside = is_grad_enabled()
            yield Observation(f"recording, inside block {turn}", inside)
            yield Observation(f"recording, after block {turn}", is_grad_enabled())

    def nested() -> Probe:
        with no_grad():
            with no_grad():
                pass
            between = is_grad_enabled()
        yield Observation("recording, after the inner block", between)
        yield Observation("recording, after the outer block", is_grad_enabled())

    def failing(before: bool) -> Probe:
        def fail() -> None:
            with no_grad():
                raise ValueError("on purpose")

        set_grad_enabled(before)
        advice = "The block's own exception has to get out. A true value from __exit__ swallows it."
        yield from attempt(fail, advice)
        advice = "The switch goes back to how it was, whether or not the block raised."
        yield Observation("recording, after the block", is_grad_enabled(), advice)

    def made_early() -> Probe:
        block = no_grad()
        yield Observation("recording, once it is made", is_grad_enabled())
        set_grad_enabled(False)
        with block:
            pass
        yield Observation("recording, after the block", is_grad_enabled())

    def decorating() -> Probe:
        inside = no_grad()(is_grad_enabled)()
        yield Observation("recording, inside the function", inside)
        yield Observation("recording, after the call", is_grad_enabled())

    yield Case("one block", partial(plain, True))
    yield Case("one block, with recording off before it", partial(plain, False))
    yield Case("one block inside another", nested).hinting(
        "One block passes, and here two are open at once. Each has to put back what it found. Is "
        "your saved mode kept in a place that both share?"
    )
    for before in (True, False):
        state = f"with recording {'on' if before else 'off'} before it"
        yield Case(f"a block in which a ValueError is raised, {state}", partial(failing, before))
        yield Case(
            f"a block that turns recording on, {state}",
            partial(switched_inside, before),
            hint="Here the block's own code changes the switch. Does __exit__ always set it to "
            "what __enter__ found, or does it assume that the switch is still off?",
        )
    yield Case(
        "block = no_grad(), then recording is turned off, then `with block:`",
        made_early,
        hint="Here the object is made some time before its block begins. Making it should neither "
        "read the switch nor set it. Which method runs when the block begins?",
    )
    yield Case(
        "one object, in three blocks: with recording on, off and on before them", reused
    ).hinting(
        "Here one object is used for several blocks in turn. Each has to turn recording off, and "
        "put back the mode from just before that block. Does __enter__ read the switch anew each "
        "time, or is something left over from the block before, or used up by it?"
    )
    yield Case("@no_grad() on a function", decorating).hinting(
        "A `with` block passes. Decorating comes from the base class, GradMode, which copies your "
        "object and enters the copy. Does your class still derive from it, and leave __call__ be?"
    )
    yield mixed_blocks()


def on_device() -> dict[str, Any]:
    x = sample(3)
    with minitorch.no_grad():
        target = x * 2
    (x * target).sum().backward()
    is_right = minitorch.autograd.gradcheck(minitorch.tanh, sample(2))
    return with_gradients(x * x + x, x=x) | {"gradcheck passes": is_right}
