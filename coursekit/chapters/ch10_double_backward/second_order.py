"""The bug hunt of chapter 10: a test for rules that are right at first order only."""

from functools import partial

from coursekit.checks.hunts import hunt_cases
from coursekit.model import Mistake, Variant, edits_of
from coursekit.standalone import Hunt

from .swishes import ADVICE, FAULTS, RIGHT

_STARTER = '''
from collections.abc import Callable

import minitorch
from minitorch import Tensor
from minitorch.autograd.grad import pull_back


def test_second_order(swish: Callable[..., Tensor]) -> None:
    """Fail an assert if swish(x, beta) has a wrong second derivative."""
    raise NotImplementedError  # about 15 lines
'''

_BY_DIFFERENCES = """
import numpy as np
from minitorch import Tensor
from minitorch.autograd.grad import pull_back

def test_second_order(swish):
    rng = np.random.default_rng(0)
    x, beta, g = np.array([[0.0, 0.9, -1.4], [1.3, -0.6, 0.8], [0.7, 1.8, -0.4]])
    alone = [((x, beta, g), [0]), ((x, beta, g), [1])]
    for point, wanted in [((x, beta, g), [0, 1]), ((x, beta, 0 * g), [0, 1]), *alone]:
        free = [*wanted, 2]
        weights = [Tensor(rng.normal(size=3)) for _ in wanted]

        def mixture(arrays):
            t = [Tensor(a.copy()).requires_grad_(n in free) for n, a in enumerate(arrays)]
            firsts = pull_back([swish(t[0], t[1])], [t[n] for n in wanted], [t[2]], True)
            return t, firsts, sum((f.array * w.array).sum() for f, w in zip(firsts, weights))

        t, firsts, _ = mixture(point)
        seconds = pull_back(firsts, [t[n] for n in free], weights, False)
        for n, second in zip(free, seconds):
            move = rng.uniform(0.5, 1.5, 3)
            up, down = (
                mixture([a + h * move * (k == n) for k, a in enumerate(point)])[2]
                for h in (1e-5, -1e-5)
            )
            assert abs((up - down) / 2e-5 - (second.array * move).sum()) < 1e-6
"""

_BY_GRADCHECK = """
import minitorch
from minitorch.autograd import gradcheck
from minitorch.autograd.grad import pull_back

def test_second_order(swish):
    def gradients(x, beta, g):
        return pull_back([swish(x, beta)], [t for t in (x, beta) if t.requires_grad], [g], True)

    for values, learned in [((0.0, 1.2, 0.7), "xb"), ((0.8, -1.3, 0.0), "xb"),
                            ((-0.6, 0.9, 1.4), "xb"), ((0.8, 1.3, 0.7), "x"),
                            ((0.8, 1.3, 0.7), "b")]:
        x, beta, g = (minitorch.tensor([v]).double().requires_grad_() for v in values)
        arguments = (x.requires_grad_("x" in learned), beta.requires_grad_("b" in learned), g)
        assert gradcheck(gradients, arguments, raise_exception=False)
"""

_MISTAKES = edits_of(
    _BY_DIFFERENCES,
    Mistake(
        "tries ordinary numbers only",
        {"[[0.0, 0.9": "[[0.5, 0.9", "((x, beta, 0 * g), [0, 1]), ": ""},
        hint="Your test misses the faults that show only at a special value, where a guard or a "
        "shortcut applies. Which value gets special treatment, in an input and in a gradient? Do "
        "you try it in each alone, while the others are ordinary?",
    ),
    Mistake(
        "never differentiates by the incoming gradient",
        {"free = [*wanted, 2]": "free = wanted"},
        hint="Your test misses a wrong slope by the incoming gradient. That is a backward pass's "
        "third argument, beside x and beta, and moves too under a nonlinear loss. Do you "
        "differentiate by it, and compare that slope even when it is missing or None?",
    ),
    Mistake(
        "seeds the second pass with ones",
        {"rng.normal(size=3)": "np.ones(3)"},
        hint="Your second pass starts from a plain sum. A backward that forgets to multiply by its "
        "incoming gradient is right for just that seed.",
    ),
    Mistake(
        "always wants both gradients",
        {", *alone]": "]"},
        hint="Your test misses the faults that show when only one input requires gradients. A "
        "backward can see which do, in ctx.needs_input_grad, and may run other code for each "
        "choice. Do you try each alone, at ordinary values, with no flag left set by an earlier "
        "trial?",
    ),
    Mistake(
        "tries no negative number",
        {"-1.4]": "1.4]", "-0.6": "0.6"},
        hint="A sigmoid that never overflows has two branches, and your test misses a fault in "
        "one. Does the product of beta and x take both signs, where the incoming gradient is not "
        "0?",
    ),
    Mistake(
        "takes NaN for close enough",
        {"assert abs(": "assert not abs(", "< 1e-6": "> 1e-6"},
        hint="Your test accepts a second derivative that is NaN. Every comparison with NaN is "
        "false, so it is never too far off, and some functions skip it. Do you assert that every "
        "entry is close, or only that none is far?",
    ),
    Mistake(
        "allows no rounding",
        {"< 1e-6": "== 0"},
        hint="Your test rejects a right version. Two right ways to compute a number seldom agree "
        "to the last bit: use float64, and a tolerance. And does it ask only for what is promised?",
    ),
)

SECOND_ORDER = Hunt(
    "10.second_order",
    "coursekit.chapters.ch10_double_backward.second_order_answer:test_second_order",
    partial(hunt_cases, right=RIGHT, faults=FAULTS, advice=ADVICE),
    _MISTAKES,
    [
        Variant("by finite differences, along random directions", source=_BY_DIFFERENCES),
        Variant("by gradcheck on the backward pass", source=_BY_GRADCHECK),
    ],
    starter=_STARTER,
    forbidden=["minitorch.autograd.gradcheck.gradgradcheck", ".gradgradcheck"],
)
