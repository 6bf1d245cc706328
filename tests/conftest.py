"""This file loads with NumPy and pytest alone, which may be all that a GPU machine has."""

from contextlib import suppress

import pytest

import minitorch

with suppress(ImportError):
    from hypothesis import settings

    settings.register_profile(
        "seeded", derandomize=True, deadline=None, max_examples=60, database=None
    )
    settings.load_profile("seeded")


@pytest.fixture
def torch():
    """The engine under test. The parity suite runs the same tests with PyTorch in its place."""
    return minitorch


@pytest.fixture
def fresh_session():
    """Let a test call start, @answer and check, and leave the reference engine behind."""
    from coursekit import binding
    from coursekit.student.session import session

    with binding.only({}):
        yield session
    session.answers.clear()
    session.folder = None


@pytest.fixture
def leaf(torch):
    return lambda data: torch.tensor(data, dtype=torch.float64, requires_grad=True)
