"""The challenge of chapter 10: the gradient of a fixed point, in constant memory."""

import weakref
from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np
from numpy.random import Generator

from coursekit.checks.adjusting import roughly
from coursekit.checks.observations import show
from coursekit.checks.rule_sweeps import Run, sweep_case
from coursekit.checks.rules import draw, leaf
from coursekit.model import Case, GetAnswer, Observation, Probe
from coursekit.standalone import Challenge
from minitorch import Tensor, zeros_like
from minitorch.autograd.core import count_consumers
from minitorch.devices import Array, Shape

from .fixed_point_variants import ALTERNATIVES, MISTAKES

_TOLERANCE, _MOST_ALIVE = 1e-8, 20
_STARTER = '''
from collections.abc import Callable

from minitorch import Tensor, enable_grad
from minitorch.autograd import Context, Function, grad


def fixed_point(step: Callable[..., Tensor], start: Tensor, *params: Tensor) -> Tensor:
    """The x with x = step(x, *params), which can be differentiated by the params."""
    raise NotImplementedError  # about 25 lines, with its helpers
'''
_UNSETTLED = (
    "The result is not the fixed point. Does each step start from the result of the last? Does the "
    "loop go on until the change is tiny, and compare the new x with an old one that is still kept?"
)
_FEEDBACK = (
    "A parameter moves one step's result, which moves the next, and so on. Take the differential "
    "of x = step(x, θ). Does the incoming gradient count once directly, and once more for each "
    "earlier step, with the right sign, until that sum settles?"
)
_TOO_SOON = (
    "This passes to two digits, so a loop stops too soon, or rounds to float32: forward's if the "
    "fixed point is off, or else backward's. Is its tolerance well below 10⁻⁸? The defaults of "
    "allclose are far looser, and so is a test of a squared change."
)
_GROWS = "Something is kept for each iteration. The gradient depends only on where they end."

_Step = Callable[..., Tensor]


def _cases(rng: Generator, answer: GetAnswer) -> Iterator[Case]:
    def probe(step: _Step, given: dict[str, Array], fixed: Sequence[str], seed: Array) -> Probe:
        leaves = {name: leaf(array, name not in fixed) for name, array in given.items()}
        x = answer()(step, *leaves.values())
        yield Observation("the fixed point", x, _UNSETTLED, _TOLERANCE)
        wanted = {name: each for name, each in leaves.items() if name not in fixed}
        if wanted:
            advice = (
                "The result has no graph. Is it detached, or are the parameters not its inputs?"
            )
            yield Observation("it requires gradients", x.requires_grad, advice, is_telling=True)
            x.backward(leaf(seed, False))
        start = leaves["start"]
        is_kept = np.array_equal(start.array, given["start"]) and start.grad_fn is None
        advice = "start belongs to the caller. Neither its values nor its flags may change."
        is_kept &= start.requires_grad == ("start" in wanted)
        yield Observation("start is unchanged", is_kept, advice, is_telling=True)
        for name, each in wanted.items():
            found = zeros_like(each) if each.grad is None else each.grad
            yield Observation(f"the gradient for {name}", found, _FEEDBACK, _TOLERANCE)

    def case(formula: str, step: _Step, fixed: Sequence[str] = ("start",), **given: Array) -> Case:
        seed = draw(rng, given["start"].shape)
        listed = ", ".join(
            f"{name} = {show(array)}" if array.ndim < 2 else f"{name} of shape {array.shape}"
            for name, array in [*given.items(), ("incoming gradient", seed)]
        )
        return Case(f"step = {formula}, with {listed}", partial(probe, step, given, fixed, seed))

    def related(values: Array, second: _Step) -> Probe:
        a = leaf(values)
        x = answer()(lambda x, a, b: a * x.cos() / 4 + b, leaf([0.0, 0.0], False), a, second(a))
        x.sum().backward()
        yield Observation("the gradient for a", a.grad, _FEEDBACK, _TOLERANCE)

    def summed(starts_at_a: bool) -> Probe:
        a = leaf([0.5, -1.0])
        answer()(halve, a if starts_at_a else leaf([0.0, 0.0], False), a).sum().backward()
        yield Observation("the gradient for a", a.grad, _FEEDBACK, _TOLERANCE)

    def mix(x: Tensor, a: Tensor, b: Tensor, c: Tensor) -> Tensor:
        return a * (x + x.mean()).sin() / 20 + b * c

    def combination(number: int) -> Run:
        shapes: list[Shape] = [(), (1,), (2, 3), (2, 1, 2)]
        constants = [["start"], ["a"], ["start", "b"], ["a", "c"], ["start", "a", "b"]]
        shape, fixed = shapes[number % 4], constants[number % 5]
        given = {"start": draw(rng, shape), "a": draw(rng), "b": draw(rng, shape), "c": draw(rng)}
        seed = draw(rng, shape)
        specials: list[tuple[str, list[Array]]] = [
            ("", []),
            (", b is 0", [given["b"]]),
            (", b and start are 0", [given["b"], given["start"]]),
            (", a is 0", [given["a"]]),
            (", the incoming gradient is 0", [seed]),
        ]
        special, zeroed = specials[number // 2]
        for each in zeroed:
            each[...] = 0
        described = f"x of shape {shape}, no gradient for {' or '.join(fixed)}{special}"
        return described, partial(probe, mix, given, fixed, seed)

    def two_calls() -> Probe:
        start, a = leaf([0.0, 0.0], False), leaf([0.5, -1.0])
        x = answer()(halve, start, a)
        answer()(lambda x, a: x / 4 - a, start, leaf([2.0, 3.0]))
        advice = "start belongs to the caller. An in-place update of x changes it too."
        yield Observation("start afterwards", start, advice)
        x.sum().backward()
        advice = (
            "The second call has affected the first. Is anything kept on a class or in a global?"
        )
        yield Observation("the gradient for a", a.grad, advice, _TOLERANCE)

    def two_passes() -> Probe:
        a = leaf([0.5, -1.0])
        total = answer()(lambda x, a: x / 16 + a, leaf([0.0, 0.0], False), a).sum()
        total.backward(retain_graph=True)
        total.backward()
        yield Observation("the gradient for a, after both", a.grad, tolerance=_TOLERANCE)

    def spiral(x: Tensor, b: Tensor) -> Tensor:
        return x @ Tensor(np.array([[0.52, 0.52], [-0.52, 0.52]])) + b

    def affine(x: Tensor, a: Tensor, b: Tensor) -> Tensor:
        return a * x + b

    def layer(x: Tensor, w: Tensor, b: Tensor) -> Tensor:
        return (x @ w + b).tanh()

    def halve(x: Tensor, a: Tensor) -> Tensor:
        return x / 2 + a

    w = draw(rng, (3, 3)) * [[1, 1, 1], [0.1, 1, 1], [0.1, 0.1, 1]]  # far from symmetric
    w *= 0.7 / np.linalg.norm(w, 2)
    zero, b = np.zeros(()), draw(rng, (3,)) / 4
    single = {"start": zero, "a": draw(rng)}
    negative = (
        "An incoming gradient of 1 passes, and this one is negative, as is every change in a "
        "backward loop. Does that loop stop by the size of a change, whatever its sign?"
    )
    for incoming, hint in [(1.0, _TOO_SOON), (-1.0, negative)]:
        described = f"start = 0, a = {show(single['a'])}, incoming gradient = {incoming:g}"
        run = partial(probe, halve, single, ["start"], np.array(incoming))
        if incoming > 0:
            yield roughly(Case(f"step = x / 2 + a, to two digits, with {described}", run), "", 1e-2)
        yield Case(f"step = x / 2 + a, with {described}", run, hint=hint)
    speeds, falling = Tensor(np.array([0.02, 0.4, 0.1])), {"start": b + 9, "a": b}
    yield Case(
        f"step = [0.02, 0.4, 0.1] * x + a, with a = {show(b)}, start = a + 9, "
        "incoming gradient = [-1, -1, -1]",
        partial(probe, lambda x, a: speeds * x + a, falling, ["start"], -np.ones(3)),
        hint="A single number passes. Here x is a vector, whose elements fall at different speeds, "
        "so each loop has to wait for the largest absolute change. Does a minimum, or an absolute "
        "value taken after the maximum, stop it early? Does a test, a seed or a slope assume one "
        "number?",
    )
    quick, slow = np.array([0.1, 0.2, -0.1]), np.array([0.1, 0.9, -0.5])
    yield case("a * x + 1", lambda x, a: a * x + 1, start=np.zeros(3), a=quick).hinting(
        "Here the parameter multiplies x, so its gradient depends on x, and has to be taken at the "
        "fixed point. Is it taken at start, or at an early iterate? Is the parameter assumed to be "
        "merely added?"
    )
    yield case("a * x + b", affine, start=np.zeros(3), a=quick, b=b).hinting(
        "Here there are two parameters, and each needs its own gradient, in its own place. Do both "
        "reach every step? Are their gradients swapped, or is a graph freed after the first?"
    )
    yield case("a * x + b", affine, start=np.zeros(3), a=slow, b=b).hinting(
        "Here one element needs over 200 iterations, and the result and the gradients still have "
        "to be right to 10⁻⁸. Does either loop have a cap, or too loose a tolerance? A last change "
        "of d can leave you 9d from the end."
    )
    opposite = np.array([1.0, -1.0])
    yield case("a * x + b", affine, start=np.zeros(2), a=np.array(0.6), b=opposite).hinting(
        "Here the elements move in opposite directions, and share one 0-d parameter. Can their "
        "changes cancel in your test for stopping? Does a's gradient add up over both?"
    )
    yield case("tanh(x @ w + b)", layer, start=np.zeros(3), w=w, b=b).hinting(
        "Linear steps that treat each element alone pass. This one is nonlinear, and mixes the "
        "elements. Is its Jacobian taken at the fixed point, as a whole matrix, and is it the "
        "transpose that carries gradients?"
    )
    ones = np.ones(2)
    yield Case(
        "step turns x by 45°, shrinks it and adds b = [1, 1], with an incoming gradient of [1, 1]",
        partial(probe, spiral, {"start": 0 * ones, "b": ones}, ["start"], ones),
        hint="This step spirals in. The distance shrinks every time, but one element's change may "
        "be 0 and then grow again, and so may the largest. Does a loop stop when a change fails to "
        "shrink, freeze an element, or extrapolate?",
    )
    mirrored = np.array([7.0, -3.5])
    yield case("x / 8 + a", lambda x, a: x / 8 + a, start=-mirrored, a=9 / 8 * mirrored).hinting(
        "Here the first step takes x to −x, which is just as large. Does your loop measure the "
        "size of the change, or only the change in size?"
    )
    yield Case(
        "step = x / 2 + a, where start, a and the incoming gradient are all 0",
        partial(probe, halve, {"start": zero, "a": zero}, ["start"], zero),
        hint="Here every value and every change is 0, and both loops still have to end, with "
        "zeros. Is a change compared with the size of the value, or with the change before, or is "
        "anything divided by its norm? That is 0 / 0, or 0 < 0.",
    )
    yield case("tanh(x @ w + b), w constant", layer, ("start", "w"), start=w[:2], w=w, b=b).hinting(
        "Here x is a matrix, and only the second parameter requires a gradient. Does anything "
        "assume a vector? Does each gradient stay in its parameter's place when one is skipped?"
    )
    yield case("x / 2 + a, from the fixed point", halve, start=2 * b, a=b).hinting(
        "Here start is the fixed point already, so nothing moves. The gradient is the same as "
        "from any other start. Does yours depend on how many iterations forward ran?"
    )
    yield case("x / 2 + a, where start requires gradients", halve, (), start=b + 9, a=b).hinting(
        "Here start requires gradients. It has no effect on where the loop ends, so it gets zeros "
        "or nothing. Does a gradient reach it, or does the loop's graph?"
    )
    nothing = case("x / 2 + a, where nothing does", halve, ("start", "a"), start=zero, a=draw(rng))
    yield nothing.hinting(
        "Here no tensor requires gradients. Does anything need the result to have a graph, such "
        "as a hook or a backward pass?"
    )
    yield Case(
        "step = x / 2 + a, and backward from the sum of x",
        partial(summed, False),
        hint="Here the incoming gradient comes from a sum, so it is a broadcast view, whose "
        "elements share their memory. It may only be read. Does your loop update it in place, as "
        "`+=` does, under any name?",
    )
    yield Case(
        "the second parameter is computed from the first",
        partial(related, draw(rng, (2,)), lambda a: a * a),
        hint="Here one parameter is no leaf: it is computed from the other. The outer backward "
        "pass will follow that link, which has to count once. Does your inner pass follow it too, "
        "free it, or read a .grad?",
    )
    yield Case(
        "one tensor is passed as both parameters",
        partial(related, draw(rng, (2,)), lambda a: a),
        hint="Here the same tensor is passed twice, and each use has a gradient of its own. Is "
        "each counted exactly once?",
    )
    yield Case("two calls with different steps, and then backward through the first", two_calls)
    yield Case(
        "a second backward pass through a retained graph",
        two_passes,
        hint="One backward pass is right, and here there are two. Does the first delete or change "
        "anything on ctx, free a graph that you kept, or remove a hook?",
    )
    yield Case(
        "step = x / 2 + a, where start is a itself",
        partial(summed, True),
        hint="Here one tensor is both start and a parameter. Does it get a parameter's gradient, "
        "with nothing added or taken away for being start?",
    )
    yield case("cos(x) / 4", lambda x: x.cos() / 4, start=b).hinting(
        "Here there are no parameters at all. Does anything need a first one?"
    )
    yield _cost_case(answer)
    things = "shapes and values, for step = a * sin(x + x.mean()) / 20 + b * c"
    yield sweep_case(things, map(combination, range(10)))


def _cost_case(answer: GetAnswer) -> Case:
    def measure(rate: float) -> tuple[int, int]:
        """The size of the graph, and the most results of step that were ever alive at once."""
        alive: list[weakref.ref[Array]] = []
        most = 0

        def step(x: Tensor, a: Tensor) -> Tensor:
            nonlocal most
            result = (rate * x + a).tanh()  # tanh saves its output, so any graph keeps it alive
            alive[:] = [each for each in alive if each() is not None] + [weakref.ref(result.array)]
            most = max(most, len(alive))
            return result

        x = answer()(step, leaf([0.0, 0.0], False), leaf([0.01, -0.02]))
        size = sum(1 + len(node.peek_saved() or ()) for node in count_consumers(x.grad_fn))
        x.sum().backward()
        return size, most

    def observations(is_constant: bool, is_frugal: bool) -> list[Observation]:
        return [
            Observation("the graph is no larger after many iterations", is_constant, _GROWS),
            Observation(f"at most {_MOST_ALIVE} results of step are kept alive", is_frugal, _GROWS),
        ]

    def probe() -> Probe:
        (few, _), (many, most) = measure(0.01), measure(0.85)
        yield from observations(many <= few, most <= _MOST_ALIVE)

    return Case("a step that settles quickly, and a slow one", probe, observations(True, True))


FIXED_POINT = Challenge(
    "10.fixed_point",
    "coursekit.chapters.ch10_double_backward.fixed_point_answer:fixed_point",
    _cases,
    MISTAKES,
    ALTERNATIVES,
    starter=_STARTER,
)
