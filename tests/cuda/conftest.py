"""These tests run on the simulator. With MINITORCH_TEST_GPU=1, they run on a real GPU or fail."""

import os

import pytest

import minitorch
from minitorch.devices import module_for

ON_A_REAL_GPU = os.environ.get("MINITORCH_TEST_GPU") == "1"


@pytest.fixture(autouse=True)
def gpu():
    """The simulation, or None on a real GPU."""
    if ON_A_REAL_GPU:
        minitorch.zeros(1).cuda()  # raises, with the reason, where there is none
        yield None
    else:
        with minitorch.cuda.simulate(kernels=True) as simulation:
            yield simulation


@pytest.fixture
def xp(gpu):
    return module_for("cuda")


@pytest.fixture
def simulation():
    """For what only the simulator can show, whichever device the other tests use."""
    with minitorch.cuda.simulate(kernels=True) as running:
        yield running
