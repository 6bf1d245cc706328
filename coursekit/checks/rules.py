"""Cases that every differentiation rule is put through, and small helpers for other probes."""

from collections.abc import Callable, Generator, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from coursekit.checks.observations import show
from coursekit.model import Case, Observation, Probe
from minitorch import Tensor, ones_like, zeros_like
from minitorch.autograd import Function, grad
from minitorch.autograd.core import AccumulateGrad, GraphRoot
from minitorch.devices import Array, Shape

Rule = Callable[..., Tensor]
_CHAIN_RULE = (
    "Work one entry out by hand: for each output that it feeds, the slope times that output's "
    "incoming gradient, all added up. If smaller cases pass, look for a lost transpose or axis."
)
_ONE_NODE = "Write forward and backward of a single Function, and leave its `apply` as it is."
_NO_AUTOGRAD = "The engine is not to find this gradient for you. Derive it, and write it out."
LEAVE_UNCHANGED = "Other nodes may still need those tensors. Make new ones: `*=` changes the old."
SECOND_ORDER_ADVICE = (
    "The gradient is right, but its own derivative is not. Of the tensors in forward, only its "
    "inputs and the very outputs that it returns have a graph. A copy, a view or a negation made "
    "there is a constant, and so is whatever passes through detach(), .array or a kernel. Does "
    "backward use one of those?"
)


class Attempt(NamedTuple):
    """What came of a call that may be refused."""

    result: Any
    message: str | None  # None if the call went through


def draw(rng: np.random.Generator, shape: Shape = ()) -> Array:
    """Short decimals of either sign, away from 0 and 1, where wrong rules look right."""
    sizes = np.where(
        rng.random(shape) < 0.5, rng.uniform(0.3, 0.8, shape), rng.uniform(1.2, 1.9, shape)
    )
    return np.asarray(np.round(sizes * rng.choice([-1, 1], shape), 2))


def leaf(array: Any, requires_grad: bool = True) -> Tensor:
    """A tensor of its own, so that no answer can spoil the inputs of another case."""
    return Tensor(np.array(array, order="K")).requires_grad_(requires_grad)


def attempt(
    action: Callable[[], object], advice: str = ""
) -> Generator[Observation, None, Attempt]:
    """Observe whether a call is refused. Errors that are no kind of refusal go on up."""
    result, message, ending = None, None, "no error"
    try:
        result = action()
    except NotImplementedError:
        raise
    except (RuntimeError, ValueError, AssertionError) as error:
        message = str(error)
        ending = f"raises {type(error).__name__}" + ("" if message else ", with no message")
    yield Observation("the message", message or "", is_context=True)
    yield Observation("the call", ending, advice)
    return Attempt(result, message)


def elementwise_cases(rule: Rule, names: Sequence[str], rng: np.random.Generator) -> Iterator[Case]:
    """Values and gradients on shapes from the smallest up, and then the habits of a good rule."""
    for shape in [(), (2,), (2, 3), (3, 1)]:
        yield rule_case(rule, {name: draw(rng, shape) for name in names}, draw(rng, shape))
    transposed = {name: draw(rng, (2, 3)).T for name in names}
    yield rule_case(rule, transposed, draw(rng, (2, 3)).T, "transposed arrays, ")
    yield from habit_cases(rule, {name: draw(rng, (2,)) for name in names}, rng)


def shaped_case(rule: Rule, remark: str, rng: np.random.Generator, **inputs: Array) -> Case:
    """A case for a rule whose output has a shape of its own."""
    shape = rule(*map(Tensor, inputs.values())).shape
    return rule_case(rule, inputs, draw(rng, shape[::-1]).T, f"{remark}, " if remark else "")


def habit_cases(rule: Rule, inputs: dict[str, Array], rng: np.random.Generator) -> Iterator[Case]:
    """It keeps float32, saves through the engine, and can be differentiated twice."""
    yield Case("float32 inputs", partial(_float32, rule, inputs))
    yield Case("what forward leaves on ctx", partial(attributes_probe, rule, inputs))
    incoming = draw(rng, rule(*map(Tensor, inputs.values())).shape)
    weights = [draw(rng, array.shape) for array in inputs.values()]
    probe = partial(_second_order, rule, inputs, incoming, weights)
    yield Case(f"differentiating the gradient, for {_listing(inputs)}", probe)


def one_function_case(rule: Rule, inputs: dict[str, Array]) -> Case:
    """The rule is a single node, and neither of its halves runs a backward pass of its own."""

    def probe() -> Probe:
        passes, begin = [], GraphRoot.__init__

        def counted(*args: Any, **kwargs: Any) -> None:
            passes.append(args)
            begin(*args, **kwargs)

        GraphRoot.__init__ = counted  # type: ignore[method-assign]
        try:
            y = rule(*map(leaf, inputs.values()))
            behind = [node for node, _ in y.grad_fn.next_functions if node] if y.grad_fn else []
            y.backward(ones_like(y))
        finally:
            GraphRoot.__init__ = begin  # type: ignore[method-assign]
        is_one = all(isinstance(node, AccumulateGrad) for node in behind)
        yield Observation("the graph has one node for it", is_one, _ONE_NODE)
        yield Observation("backward passes that it runs inside", len(passes) - 1, _NO_AUTOGRAD)

    expected = [
        Observation("the graph has one node for it", True, _ONE_NODE),
        Observation("backward passes that it runs inside", 0, _NO_AUTOGRAD),
    ]
    return Case("one Function, with no autograd inside it", probe, expected)


def one_sided_cases(
    product: type[Function],
    a: Array,
    b: Array,
    incoming: Array,
    *options: object,
    names: Sequence[str] = "ab",
) -> Iterator[Case]:
    """A product's backward skips the gradient that nobody needs."""

    def probe(needed: int) -> Probe:
        ctx = product.apply(leaf(a, needed == 0), leaf(b, needed == 1), *options).grad_fn
        gradients = product.backward(ctx, Tensor(incoming))
        yield Observation(f"the gradient for {names[needed]}", gradients[needed])
        advice = "Nobody needs this one. Each of a product's two gradients costs work, so skip it."
        yield Observation(
            f"what is returned for {names[1 - needed]}", gradients[1 - needed], advice
        )

    for needed, name in enumerate(names):
        yield Case(f"only {name} requires a gradient", partial(probe, needed))


def kernel_case(kernel: Callable[..., Array], description: str, *arguments: Any) -> Case:
    """A call of a kernel: raw arrays in, a raw array out, and nothing changed."""

    def probe() -> Probe:
        own = [np.array(a, order="K") if isinstance(a, np.ndarray) else a for a in arguments]
        result = kernel(np, *own)
        advice = "A kernel knows nothing of Tensors. It takes raw arrays, and returns one."
        yield Observation("the kind of result", type(result).__name__, advice, is_telling=True)
        yield Observation("the result", result)
        advice = (
            "The result keeps the dtype of the input. Does each array that you make get that one? "
            "Without a dtype xp.zeros makes float64, and float64 wins in a product."
        )
        yield Observation("its dtype", str(result.dtype), advice)
        yield Observation(
            "the arguments are left unchanged",
            all(np.array_equal(a, b) for a, b in zip(arguments, own, strict=True) if a is not b),
            "The caller still needs those arrays. Assigning into one changes it: make a new one.",
            is_telling=True,
        )

    return Case(description, probe)


def rule_case(rule: Rule, inputs: dict[str, Array], incoming: Array, remark: str = "") -> Case:
    """The rule's result on these inputs, and its gradients for this incoming one."""

    def probe() -> Probe:
        tensors = [leaf(array) for array in inputs.values()]
        output = rule(*tensors)
        yield Observation("the result of forward", output)
        if max(each.ndim for each in [incoming, *inputs.values()]) == 2:
            for name, array in [*inputs.items(), ("the incoming gradient", incoming)]:
                yield Observation(name, show(array).replace("\n", ""), is_context=True)
        advice = (
            "A result has no history if it is made outside a Function, or if it holds integers."
        )
        yield Observation("the result has a grad_fn", output.requires_grad, advice, is_telling=True)
        seed = leaf(incoming, requires_grad=False)
        gradients = grad(output, tensors, seed, allow_unused=True)
        for name, gradient in zip(inputs, gradients, strict=True):
            alike = inputs[name].shape == incoming.shape
            label = f"the gradient for {name}"
            yield Observation(label, gradient, _CHAIN_RULE, incoming=incoming if alike else None)
        before, after = [*inputs.values(), incoming], [*tensors, seed]
        yield Observation(
            "the inputs and the incoming gradient are left unchanged",
            all(np.array_equal(a, b.array) for a, b in zip(before, after, strict=True)),
            LEAVE_UNCHANGED,
            is_telling=True,
        )

    given = f", incoming gradient {show(incoming)}" if incoming.ndim < 2 else ""
    return Case(f"{remark}{_listing(inputs)}{given}", probe)


def _listing(inputs: dict[str, Array]) -> str:
    return ", ".join(
        f"{name} = {show(array)}" if array.ndim < 2 else f"{name} of shape {array.shape}"
        for name, array in inputs.items()
    )


def _float32(rule: Rule, inputs: dict[str, Array]) -> Probe:
    tensors = [leaf(array.astype(np.float32)) for array in inputs.values()]
    output = rule(*tensors)
    advice = (
        "Something in forward is float64, and has widened the result. A new array is, as from "
        "xp.eye or xp.zeros with no dtype, or from xp.where with two plain numbers. An array of "
        "integers widens too. A Python number that meets your array directly does not."
    )
    yield Observation("the dtype of the result", str(output.dtype), advice)
    gradients = grad(output, tensors, ones_like(output), allow_unused=True)
    yield Observation(
        "the gradients' dtypes", ", ".join(str(getattr(g, "dtype", g)) for g in gradients)
    )


def attributes_probe(rule: Rule, inputs: dict[str, Array]) -> Probe:
    """Observe the tensors and arrays that forward keeps on ctx without saving them."""
    ctx = rule(*map(leaf, inputs.values())).grad_fn
    kept = [name for name, value in vars(ctx).items() if isinstance(value, Tensor | np.ndarray)]
    yield Observation(
        "tensors or arrays kept as attributes",
        ", ".join(f"ctx.{name}" for name in kept) or "none",
        "The numbers come out right, but the engine does not know about what is kept that way. It "
        "cannot free it after backward, nor notice if it changes before. If it is an input or "
        "an output, which method of ctx would tell the engine? Anything else has no graph: work it "
        "out again in backward. If backward needs only a shape, keep that.",
    )


def _second_order(
    rule: Rule, inputs: dict[str, Array], incoming: Array, weights: list[Array]
) -> Probe:
    tensors = [leaf(array) for array in inputs.values()]
    seed = leaf(incoming)
    firsts = grad(rule(*tensors), tensors, seed, create_graph=True, allow_unused=True)
    live = [(g, Tensor(w)) for g, w in zip(firsts, weights, strict=True) if g is not None]
    live = [(g, w) for g, w in live if g.requires_grad]
    wrt = [*tensors, seed]
    seconds: Sequence[Tensor | None] = [None] * len(wrt)
    if live:
        seconds = grad([g for g, _ in live], wrt, [w for _, w in live], allow_unused=True)
    for name, tensor, second in zip([*inputs, "the incoming gradient"], wrt, seconds, strict=True):
        value = zeros_like(tensor) if second is None else second
        yield Observation(f"how the gradient changes with {name}", value, SECOND_ORDER_ADVICE)
