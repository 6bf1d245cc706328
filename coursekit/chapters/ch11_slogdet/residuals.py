"""The ill-conditioned systems that the check of 11.solve tries."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from numpy.random import Generator

from coursekit.checks.rules import draw, leaf
from coursekit.model import Case, Observation, Probe
from minitorch.devices import Array
from minitorch.ops.linalg import Solve


def residual_cases(rng: Generator) -> Iterator[Case]:
    """Elimination leaves residuals of 10⁻¹⁶ here, and a product with the inverse ones of 10⁻⁴."""

    def probe(*systems: tuple[Array, Array]) -> Probe:
        residuals = [a @ Solve.apply(leaf(a), leaf(b)).detach().array - b for a, b in systems]
        largest = np.max([np.abs(each).max() for each in residuals])
        yield Observation("the largest entry of |A X − B|", f"{largest:.0e}", is_context=True)
        yield Observation("it is below 1e-10", largest < 1e-10)

    hilbert = 1 / (np.arange(10) + np.arange(1, 11)[:, None])
    b = hilbert @ draw(rng, (10, 3))
    yield Case(
        "the 10 × 10 matrix with entries 1 / (i + j + 1)",
        partial(probe, (hilbert, b)),
        hint="This matrix is ill-conditioned: close to singular. Elimination still satisfies "
        "A X = B to the last digits. A product with the inverse does not, nor does a solution in "
        "float32.",
    )
    others = [b[:, :1], hilbert, np.tile(b, 40)]
    yield Case(
        "the same matrix, with 1, 10 and 120 columns in B, and as a stack",
        partial(probe, *((hilbert, each) for each in others), (hilbert[None], b[None])),
        hint="The residual is small for one matrix and three columns, and not here. Does the shape "
        "of an input choose another path, which forms the inverse? Eliminate for every shape.",
    )
    small = [np.outer(hilbert[2, :n], hilbert[6, :n]) * 30 + 1e-12 * np.eye(n) for n in (2, 3)]
    yield Case(
        "nearly singular matrices of 2 × 2 and 3 × 3",
        partial(probe, *((a, a @ draw(rng, (len(a), 3))) for a in small)),
        hint="The residual is small for a large symmetric matrix, and not for these. Do small or "
        "unsymmetric ones take another path? A closed form, such as Cramer's rule, loses as many "
        "digits as the inverse does.",
    )
