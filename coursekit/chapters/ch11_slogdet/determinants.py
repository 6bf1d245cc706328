"""The two outputs of 11.slogdet, and the matrices on which a home-made determinant fails."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from coursekit.checks.adjusting import telling
from coursekit.checks.rules import leaf
from coursekit.model import Case, Observation, Probe
from minitorch.devices import Array
from minitorch.ops.linalg import Slogdet


def outputs_probe(a: Array) -> Probe:
    """Observe what forward gives for these matrices."""
    sign, log = Slogdet.apply(leaf(a))
    advice = "For each matrix it is +1 or −1, as its determinant is positive or negative."
    yield Observation("the first output, the sign", sign, advice)
    advice = "For each matrix it is the natural logarithm of the determinant's absolute value."
    tolerance = 1e-5 if a.dtype == np.float32 else 1e-9  # right answers round differently
    yield Observation("the second output, ln |det|", log, advice, tolerance)
    advice = "Both outputs are floats, of the dtype of a. That includes the sign."
    yield telling("their dtypes", f"{sign.dtype}, {log.dtype}", advice)
    advice = "A floating-point output gets a graph, unless forward marks that very Tensor."
    yield telling("the sign requires gradients", sign.requires_grad, advice)
    advice = "Only the sign is constant. The logarithm has a gradient, so it stays unmarked."
    yield telling("ln |det| requires gradients", log.requires_grad, advice)


def sign_cases() -> Iterator[Case]:
    """Matrices whose diagonal does not outweigh the rest."""
    yield Case(
        "[[1, 2], [3, 1]] and [[1, -2], [3, 1]]",
        partial(outputs_probe, np.array([[[1.0, 2], [3, 1]], [[1, -2], [3, 1]]])),
        hint="Matrices with a large diagonal pass. In these, elimination swaps the rows, and the "
        "second has complex eigenvalues. Does the sign come from a diagonal alone? Each swap or "
        "reflection flips it. Is an eigenvalue's imaginary part dropped?",
    )


def range_cases() -> Iterator[Case]:
    """Determinants that underflow, although a test or a rescaling is there to prevent it."""
    plain = np.array([[3.0, 1, 0.5], [-1, 4, 1], [0.5, 1, 2]])
    yield Case(
        "a matrix whose determinant is about 2 · 10⁻³²³",
        partial(outputs_probe, 1e-108 * plain),
        hint="This determinant is not quite 0 as a float, but has hardly a digit left. Is it used "
        "whenever it is finite and not 0? Its logarithm has to be found without forming it.",
    )
    yield Case(
        "a 3 × 3 matrix with two rows times 10⁻²⁰⁰",
        partial(outputs_probe, plain * [[1], [1e-200], [1e-200]]),
        hint="A matrix that is tiny all over passes. Here only two rows are. Is the matrix divided "
        "by its largest entry or its norm, and the determinant taken then? That still underflows, "
        "as does any product of pivots. A sum of logarithms does not.",
    )
    yield Case(
        "a 100 × 100 matrix of ones, with 1.0001 on its diagonal",
        partial(outputs_probe, 1 + 1e-4 * np.eye(100)),
        hint="Every entry is near 1, and the determinant is still 10⁻³⁹⁴. Are rows or columns "
        "rescaled, and the determinant taken then? Bringing the entries near 1 does not keep it "
        "in range, so never form it. Or does a large matrix take another path?",
    )
