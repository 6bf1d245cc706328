"""Other tests for `02.hypot`: thorough ones, and the ones with gaps that learners write."""

from coursekit.model import Mistake, Variant, edits_of

# For a test that lets each fault through. It may lack the input, or not look at the effect.
IGNORES_INCOMING = (
    "One backward ignores the incoming gradient, for one of its inputs. That shows only if you "
    "send in something other than ones, and then compare both gradients with values that you have "
    "worked out."
)
LOSES_SIGN = (
    "A rule with |a| in place of a would pass your test. Do you compare the gradients at a point "
    "with a negative coordinate, and with their signs kept?"
)
AVERAGES_INCOMING = (
    "One backward mixes up the elements of the incoming gradient, for one of its inputs. That "
    "shows only with several elements whose incoming gradients differ. Do you send those in, and "
    "compare each element of both gradients?"
)
CHANGES_INCOMING = (
    "One backward returns the right numbers, and changes the incoming gradient. Do you look at "
    "that very tensor afterwards, at points whose distance is not 1? Compare with a copy made "
    "before the call: Tensor(array), .array and detach() all share memory."
)
SWAPS_NEEDS = (
    "One version mixes up which input needs a gradient. That shows only if exactly one does. Do "
    "you try that, and does your test fail if that one's gradient is None?"
)
WIDENS = (
    "One version always returns float64. That shows only if you give it float32, and then compare "
    "the result's dtype with the inputs'. Do your inputs stay float32 on the way there?"
)
OVERFLOWS = (
    "One version overflows on the way to a result that would fit. Are your inputs so large that "
    "their squares overflow, in the dtype that they really have? Would an infinite result fail "
    "your assert?"
)
SHARES_STATE = (
    "One version keeps its tensors in a place that all calls share. Does a second forward come "
    "between a forward and its backward, whose gradients you then compare? Do its points have "
    "other slopes? Scaling a point leaves its slopes as they were."
)

_RIGHT = """
import numpy as np
import minitorch
from minitorch.autograd import Context

def test_hypot(candidate):
    a, b = minitorch.tensor([3.0, -8.0]), minitorch.tensor([4.0, 6.0])
    ctx = Context(candidate, (True, True))
    c = candidate.forward(ctx, a, b)
    assert np.allclose(c.array, [5, 10]) and c.dtype == a.dtype

    huge = candidate.forward(Context(candidate, (True, True)), a * 1e30, b * 1e30)
    assert np.allclose(huge.array, [5e30, 1e31])
    candidate.forward(Context(candidate, (True, True)), b, a)

    incoming = minitorch.tensor([10.0, 20.0])
    grad_a, grad_b = candidate.backward(ctx, incoming)
    assert np.allclose(grad_a.array, [6, -16]) and np.allclose(grad_b.array, [8, 12])
    assert incoming.tolist() == [10, 20]

    ctx = Context(candidate, (True, False))
    candidate.forward(ctx, a, b)
    grad_a, grad_b = candidate.backward(ctx, incoming)
    assert grad_a is not None
"""

ALTERNATIVES = edits_of(
    _RIGHT,
    Variant("tries one promise after another, in float32"),
    Variant(
        "tries the tiniest floats too",
        {
            "    huge =": "    tiny = minitorch.Tensor(np.array([1e-320]))\n"
            "    c = candidate.forward(Context(candidate, (True, True)), 3 * tiny, 4 * tiny)\n"
            "    assert np.allclose(c.array / tiny.array, 5)\n"
            "    huge ="
        },
    ),
    Variant(
        "goes through the engine, and measures the gradients",
        source="""
        import numpy as np
        from minitorch import Tensor
        from minitorch.autograd.core import call_backward

        def test_hypot(candidate):
            p, q, weights = np.random.default_rng(0).normal(size=(3, 20))
            a, b = Tensor(p).requires_grad_(), Tensor(q).requires_grad_()
            first, second = candidate.apply(a, Tensor(q)), candidate.apply(Tensor(-p), b)
            ((first + second) * Tensor(weights)).sum().backward()
            assert a.grad is not None and b.grad is not None
            for gradient, x, other in [(a.grad, p, q), (b.grad, q, p)]:
                measured = (np.hypot(x + 1e-6, other) - np.hypot(x - 1e-6, other)) / 2e-6
                np.testing.assert_allclose(gradient.array, weights * measured, atol=1e-7)

            incoming = Tensor(weights.copy())
            call_backward(candidate.apply(a, b).grad_fn, [incoming])
            assert (incoming.array == weights).all()

            huge = Tensor(np.float32([1e25]))
            c = candidate.apply(huge, huge)
            assert c.dtype == huge.dtype and np.isfinite(c.array).all()
        """,
    ),
)

MISTAKES = edits_of(
    _RIGHT,
    Mistake(
        "sends in only ones",
        {"[10.0, 20.0]": "[1.0, 1.0]", "[10, 20]": "[1, 1]"}
        | {"[6, -16]": "[0.6, -0.8]", "[8, 12]": "[0.8, 0.6]"},
        hint="Look at your incoming gradient. A factor of 1 can be lost without a trace, and equal "
        "elements can be mixed up without one. Which numbers would show both?",
    ),
    Mistake(
        "compares only the first gradient",
        {" and np.allclose(grad_b.array, [8, 12])": ""},
        hint=AVERAGES_INCOMING,
    ),
    Mistake(
        "tries only positive inputs",
        {"-8.0": "8.0", "-16": "16"},
        hint=LOSES_SIGN,
    ),
    Mistake(
        "never looks at the incoming gradient again",
        {"    assert incoming.tolist() == [10, 20]\n": ""},
        hint=CHANGES_INCOMING,
    ),
    Mistake(
        "runs each backward straight after its forward",
        {
            "    grad_a, grad_b = candidate.backward(ctx, incoming)\n    assert np": (
                "    candidate.forward(ctx, a, b)\n"
                "    grad_a, grad_b = candidate.backward(ctx, incoming)\n    assert np"
            )
        },
        hint=SHARES_STATE,
    ),
    Mistake(
        "demands None for a gradient that nobody needs",
        {"assert grad_a is not None": "assert grad_a is not None and grad_b is None"},
        hint="This version computes a gradient that nobody needs, which the promises allow. Does "
        "your test demand None there, or anything else that was never promised?",
    ),
    Mistake(
        "never tries large inputs",
        {"    assert np.allclose(huge.array, [5e30, 1e31])\n": ""},
        hint=OVERFLOWS,
    ),
    Mistake(
        "never looks at the dtype",
        {" and c.dtype == a.dtype": ""},
        hint=WIDENS,
    ),
    Mistake(
        "always asks for both gradients",
        {"(True, False)": "(True, True)"},
        hint=SWAPS_NEEDS,
    ),
)
