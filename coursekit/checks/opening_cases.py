"""Two cases to open the check of a rule with, which tell a fault of sign from any other."""

import numpy as np
from numpy.random import Generator

from coursekit.checks.adjusting import roughly
from coursekit.checks.rules import Rule, rule_case
from coursekit.model import Case
from minitorch import Tensor
from minitorch.devices import Array

_NEGATIVE = (
    "The same input passes with a small, positive incoming gradient, and this one is large and "
    "negative. Backward has to be linear in it. Does a gradient pass through abs, relu, a clamp or "
    "a test of its sign?"
)


def opening_cases(rule: Rule, remark: str, rng: Generator, **inputs: Array) -> tuple[Case, Case]:
    """One input, with a small positive incoming gradient and then with a large negative one.

    Later cases draw their signs at random, so their hints could not name a fault of sign.
    """
    shape = rule(*map(Tensor, inputs.values())).shape
    incoming = np.asarray(np.round(rng.uniform(0.3, 0.8, shape), 2))
    described = f"a negative incoming gradient, {remark}, "
    negative = rule_case(rule, inputs, np.asarray(-100 * incoming), described)
    # The larger gradient magnifies a stray epsilon, which is no fault of sign.
    return rule_case(rule, inputs, incoming, f"{remark}, "), roughly(negative, _NEGATIVE, 1e-3)
