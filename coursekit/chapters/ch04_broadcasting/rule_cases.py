"""Cases that the rules of chapters 04 and 05 share."""

from collections.abc import Callable

from numpy.random import Generator

from coursekit.checks.adjusting import advising
from coursekit.checks.rules import Rule, draw, leaf
from coursekit.model import Case, Observation, Probe
from minitorch import Tensor, ones_like
from minitorch.autograd import grad
from minitorch.devices import Array

from . import case_hints as hints


def by_halves(case: Case, forward: str, **gradients: str) -> Case:
    """A rule's case, with its own advice for forward and for each named input's gradient.

    Unlike a hint, such advice is shown only for the value that is wrong.
    """
    advice = {f"the gradient for {name}": each for name, each in gradients.items()}
    return advising(case, advice | {"the result of forward": forward})


def reuse_case(rule: Rule, x: Array, other_call: Callable[[], object], rng: Generator) -> Case:
    """What forward leaves for backward survives another call, and a first backward pass."""
    incoming = draw(rng, rule(Tensor(x)).shape)

    def probe() -> Probe:
        tensor = leaf(x)
        y = rule(tensor)
        other_call()
        for label in ("the gradient for x", "the gradient for x, the second time"):
            yield Observation(label, grad(y, tensor, leaf(incoming, False), retain_graph=True)[0])

    return Case("two calls, and then two backward passes for the first", probe, hint=hints.REUSE)


def only_w_case(rule: Rule, inputs: dict[str, Array], others: dict[str, Array]) -> Case:
    """For a formula of x and w, used as a layer is: x is data, and other calls intervene."""

    def probe() -> Probe:
        w = leaf(inputs["w"])
        y = rule(leaf(inputs["x"], False), w)
        rule(*map(leaf, others.values()))
        yield Observation("the gradient for w", grad(y, w, ones_like(y), allow_unused=True)[0])

    return Case("only w requires a gradient, and another call follows", probe, hint=hints.ONLY_W)
