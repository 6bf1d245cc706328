"""Tests for 14.leaks that are too lax or too strict, and other good ones."""

from coursekit.model import Mistake, Variant, edits_of

_AGAINST_A_LOOP = """
import numpy as np

import minitorch


def one_position_at_a_time(q, k, v):
    result = np.zeros(v.shape)
    for n, i in np.ndindex(*q.shape[:2]):
        scores = k[n, : i + 1] @ q[n, i] / np.sqrt(q.shape[2])
        powers = np.exp(scores - scores.max())
        result[n, i] = powers @ v[n, : i + 1] / powers.sum()
    return result


def test_attention(attend):
    rng = np.random.default_rng(0)
    samples, features = 2, 3
    for length, size in [(4, 1), (40, 1), (6, 300)]:
        q, k = size * rng.normal(size=(2, samples, length, 2))
        v = rng.normal(size=(samples, length, features))
        got = attend(*map(minitorch.tensor, (q, k, v))).numpy()
        assert np.allclose(got, one_position_at_a_time(q, k, v), atol=1e-6)
    small = [minitorch.tensor(each, requires_grad=True) for each in rng.normal(size=(3, 1, 2, 1))]
    assert minitorch.autograd.gradcheck(attend, small)
"""

_UNDER_A_PLAIN_SUM = """\
right = minitorch.nn.functional.scaled_dot_product_attention(*small, is_causal=True)
    found, wanted = (minitorch.autograd.grad(y.sum(), small) for y in (attend(*small), right))
    assert all(map(minitorch.allclose, found, wanted))"""

_SKIPPING_NONE = """\
right = minitorch.nn.functional.scaled_dot_product_attention(*small, is_causal=True)
    both, seed = (attend(*small), right), minitorch.randn_like(right)
    found, wanted = (minitorch.autograd.grad(y, small, seed, allow_unused=True) for y in both)
    assert all(a is None or minitorch.allclose(a, b) for a, b in zip(found, wanted))"""

_WITH_ITSELF = """\
minitorch.nn.functional.scaled_dot_product_attention(*small, is_causal=True).sum().backward()
    wanted = [each.grad.zero_() for each in small]
    attend(*small).sum().backward()
    assert all(minitorch.allclose(each.grad, right) for each, right in zip(small, wanted))"""

ALTERNATIVES = [
    Variant(
        "as the last hint has it, on a seed where no visible score is low enough to leak",
        source="""
        import minitorch
        from minitorch.nn import functional as F


        def test_attention(attend):
            minitorch.manual_seed(16)
            for size in (1, 300):
                q, k = (size * minitorch.randn(2, 64, 4).double() for _ in range(2))
                v, incoming = (minitorch.randn(2, 64, 3).double() for _ in range(2))
                inputs = [each.requires_grad_() for each in (q, k, v)]
                both = attend(*inputs), F.scaled_dot_product_attention(*inputs, is_causal=True)
                gradients = (minitorch.autograd.grad(y, inputs, incoming) for y in both)
                for found, wanted in [both, *zip(*gradients)]:
                    assert minitorch.allclose(found, wanted, atol=1e-6)
        """,
    ),
    Variant(
        "also compares gradients under vmap",
        source=_AGAINST_A_LOOP
        + """
    def slopes(f):
        return minitorch.func.vmap(minitorch.func.grad(lambda x: f(x, x, x).sin().sum()))(batch)

    def trusted(*inputs):
        return minitorch.nn.functional.scaled_dot_product_attention(*inputs, is_causal=True)

    batch = minitorch.randn(2, 1, 3, 2).double()
    assert minitorch.allclose(slopes(attend), slopes(trusted), atol=1e-6)
""",
    ),
    Variant("against a loop in NumPy, and finite differences", source=_AGAINST_A_LOOP),
    Variant(
        "by properties, and one example worked by hand",
        source="""
        import math

        import minitorch


        def test_attention(attend):
            def close(a, b):
                return minitorch.allclose(a, b, atol=1e-6)

            q, k, v = (minitorch.randn(2, 64, 2).double() for _ in range(3))
            whole = attend(q, k, v)
            assert close(whole[:, :50], attend(q[:, :50], k[:, :50], v[:, :50])), "the future"
            assert close(whole[1:], attend(q[1:], k[1:], v[1:])), "another sample"

            ones = minitorch.ones(1, 2, 4).double()
            values = minitorch.tensor([[[0.0], [1.0]]]).double()
            assert close(attend(500 * ones, -500 * ones, values), values / 2), "equal scores"

            keys = (ones * values).requires_grad_()
            second, share = attend(ones, keys, values)[0, 1, 0], 1 / (1 + math.exp(-2))
            assert abs(second.item() - share) < 1e-6, "the scores 0 and 2"
            (2 * second).backward()
            assert abs(keys.grad[0, 1, 0].item() - share * (1 - share)) < 1e-6
        """,
    ),
]

MISTAKES = edits_of(
    _AGAINST_A_LOOP,
    Mistake(
        "tries only one sample",
        {"samples, features = 2, 3": "samples, features = 1, 3"},
        hint="A fault that mixes things up needs at least two of them, with different values. "
        "Which axis has the size 1 in all your inputs, or only repeats itself, or is compared at "
        "its first index alone?",
    ),
    Mistake(
        "gives all three inputs one shape",
        {"samples, features = 2, 3": "samples, features = 2, 2"},
        hint="Where two sizes are equal, code that takes the wrong one is right by luck. Which "
        "sizes may differ? Do they in your test, on several positions whose scores differ, and are "
        "mild enough for the scale to matter?",
    ),
    Mistake(
        "tries only short sequences",
        {"(40, 1), ": ""},
        hint="Code can be right up to some size that its author had in mind. How long a sequence "
        "does the description allow? Does your test try that, and compare every position, not just "
        "the first few or the last?",
    ),
    Mistake(
        "tries only mild scores",
        {", (6, 300)": ""},
        hint="The size of the scores matters, and plain random inputs give scores near 0. Does "
        "your test try huge ones, and assert on the results there? Where does exp overflow, and "
        "when is a very negative number not negative enough to hide a key?",
    ),
    Mistake(
        "never looks at a gradient",
        {"assert minitorch.autograd.gradcheck(attend, small)": "pass"},
        hint="No backward pass of yours goes through attend, and some faults leave every result "
        "right. What else does training take from attention, and for which of its inputs?",
    ),
    Mistake(
        "compares a gradient with itself",
        {"assert minitorch.autograd.gradcheck(attend, small)": _WITH_ITSELF},
        hint="Your test runs a backward pass, but no wrong gradient makes it fail. Is the "
        "comparison asserted, on mild scores too? Or is a gradient compared with itself? A second "
        "backward fills the same .grad tensor, even after zero_(), so keep a copy.",
    ),
    Mistake(
        "differentiates only a plain sum",
        {"assert minitorch.autograd.gradcheck(attend, small)": _UNDER_A_PLAIN_SUM},
        hint="Under a plain sum, the incoming gradient is all ones. Which fault would that hide?",
    ),
    Mistake(
        "skips a gradient that is None",
        {"assert minitorch.autograd.gradcheck(attend, small)": _SKIPPING_NONE},
        hint="Your test catches a wrong gradient, but not a missing one. Does it skip a gradient "
        "that is None, or catch the error about an unused input? A missing one counts as zeros.",
    ),
    Mistake(
        "allows for no rounding",
        {"atol=1e-6": "rtol=0, atol=0"},
        hint="Your test rejects right versions. They add and divide in different orders, so their "
        "last digits differ: do you compare within a tolerance? If so, check what the failing line "
        "expects, with its scale, its mask and its dtype.",
    ),
)
