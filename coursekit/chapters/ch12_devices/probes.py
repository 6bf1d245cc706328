"""What the cases of chapter 12 share."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import minitorch
from coursekit.model import Case, Probe


def simulated_case(
    description: str, probe: Callable[..., Probe], *arguments: Any, hint: str = ""
) -> Case:
    """A case whose probe runs with the simulator in the place of a GPU."""

    def within() -> Probe:
        with minitorch.cuda.simulate():
            yield from probe(*arguments)

    return Case(description, within, hint=hint)


def on_the_simulator(case: Case) -> Case:
    """The same for a case that is made already, so that an answer may call `.cuda()` in it."""
    return replace(case, probe=simulated_case(case.description, case.probe).probe)
