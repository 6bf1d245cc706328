"""Cases for a kernel that has to be right, and may have a budget for what it costs."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from coursekit.model import Case, Observation, Probe
from minitorch.backends import simulator as xp
from minitorch.backends.costs import Costs
from minitorch.backends.emulator import KernelError
from minitorch.backends.simulation import Launch
from minitorch.cuda import simulate
from minitorch.devices import Array

FLOAT_TOLERANCE = 5e-5
DOUBLES = (
    "Floats pass, and here T is double. Does every value stay a T, with no float variable, cast or "
    "tile on the way, and no function for floats, such as expf?"
)
_UNWRITTEN = "the outputs with elements that nobody wrote"
_WHO_WRITES = (
    "Part of an output holds whatever was in that memory. Which thread should have written it, "
    "and which condition or index kept it from doing so?"
)
_WHERE = "where it goes"
_GAPS = "never written"
_SHOWN_LINES = 3
# For each field of Costs that can have a budget: its label, and how a line's share is worded.
_WORDS = {
    "sectors_read": ("sectors read", "reads {:,} sectors"),
    "sectors_written": ("sectors written", "writes {:,} sectors"),
    "shared_requests": ("requests to shared memory", "makes {:,} requests to shared memory"),
    "bank_conflicts": ("bank conflicts", "has {:,} bank conflicts"),
    "barriers": ("barriers passed", "is passed {:,} times"),
    "shuffles": ("shuffles", "makes {:,} shuffles"),
    "atomics": ("atomic adds", "makes {:,} atomic adds"),
}


class Limit(NamedTuple):
    """The most that one count may be, and what to think about if it is more."""

    most: int
    advice: str


NO_ATOMICS = Limit(0, "Give each element of the result to one thread, which then simply writes it.")


def kernel_case(
    described: str,
    launch: Callable[..., Any],
    given: Sequence[Any],
    outputs: Mapping[str, Array],
    hint: str,
    advice: Mapping[str, str] | None = None,
    tolerance: float = 0,
    **budget: Limit,
) -> Case:
    """`launch` takes xp and what is `given`, and returns the outputs, or the only one.

    The budget's keys are fields of `Costs`, and those of `advice` are outputs. In a case that has
    either, the hint stands back for the advice on the count or the output that is wrong.
    """
    is_double = given[0].dtype == np.float64
    tolerance = tolerance or (1e-10 if is_double else FLOAT_TOLERANCE)
    expected = [Observation(_UNWRITTEN, "none", _WHO_WRITES)]
    for name, each in outputs.items():
        expected.append(Observation(name, each, (advice or {}).get(name, hint), tolerance))
    expected += [Observation(label, "", is_context=True) for label in (_GAPS, _WHERE)]
    for name, limit in budget.items():
        over = f"The numbers are right, but the kernel is over its budget. {limit.advice}"
        expected.append(Observation(_WORDS[name][0], f"at most {limit.most:,}", over))
    described = f"{'doubles, ' * is_double}{described}{', within the budget' * bool(budget)}"
    probe = partial(_probe, launch, given, [*outputs], budget)
    return Case(described, probe, expected, hint="" if budget or advice else hint)


def where_it_goes(launch: Launch, count: str) -> str:
    """The lines that add most to one of the counts, in words."""
    spent = [(line, costs) for line, costs in launch.by_line.items() if getattr(costs, count)]
    spent.sort(key=lambda pair: -getattr(pair[1], count))
    return "".join(
        f"\n  line {line} {_share(costs, count)}\n      {_text(launch, line)}"
        for line, costs in spent[:_SHOWN_LINES]
    )


def _share(costs: Costs, count: str) -> str:
    spent = getattr(costs, count)
    fewest = getattr(costs, count.replace("sectors", "fewest"))
    return str(_WORDS[count][1].format(spent) + f" where {fewest:,} would do" * (fewest < spent))


def _text(launch: Launch, line: int) -> str:
    return launch.source.split("\n")[line - 1].strip()[:100]


def _gaps(launch: Launch, name: str) -> str:
    places = np.argwhere(launch.writers[name] < 0).tolist()
    ends = f"{name}{places[0]}" + f" to {name}{places[-1]}" * (len(places) > 1)
    return f"{len(places):,} of {launch.writers[name].size:,} elements, {ends}"


def _probe(
    launch: Callable[..., Any], given: Sequence[Any], names: list[str], budget: dict[str, Limit]
) -> Probe:
    with simulate(kernels=True) as simulation:
        try:
            found = launch(xp, *(xp.array(a) if isinstance(a, np.ndarray) else a for a in given))
        except KernelError as error:
            if error.launch and (line := error.access_line):
                error.args = (f"{error}\n  line {line}:  {_text(error.launch, line)}",)
            raise
    record = simulation.launches[-1]
    unwritten = [name for name in record.outputs if (record.writers[name] < 0).any()]
    yield Observation(_UNWRITTEN, ", ".join(unwritten) or "none")
    yield Observation(_GAPS, _gaps(record, unwritten[0]) if unwritten else "")
    yield from map(Observation, names, found if isinstance(found, tuple) else [found])
    spent = {name: getattr(record.costs, name) for name in budget}
    over = [name for name in budget if spent[name] > budget[name].most]
    yield Observation(_WHERE, where_it_goes(record, over[0]) if over else "")
    for name, limit in budget.items():
        said = f"{spent[name]:,}" if name in over else f"at most {limit.most:,}"
        yield Observation(_WORDS[name][0], said)
