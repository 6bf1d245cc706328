"""Where a step's time goes: the same arithmetic in NumPy by hand, and the calls around it."""

import cProfile
import inspect
import timeit
from collections.abc import Callable
from typing import Any

import numpy as np

from benchmarks.workloads import data, with_pytorchs_api
from coursekit import catalog


def chain_by_hand() -> Callable[[], Any]:
    (x,), steps, _ = data("chain")

    def step() -> Any:
        ys = [x]
        for _ in range(steps):
            ys.append(np.tanh(ys[-1] * x + x))
        grad, total = np.ones_like(x), np.zeros_like(x)
        for y, before in zip(ys[:0:-1], ys[-2::-1], strict=True):
            inner = grad * (1 - y * y)
            total, grad = total + inner + inner * before, inner * x
        return [total + grad]

    return step


def mlp_by_hand() -> Callable[[], Any]:
    (w1, b1, w2, b2), x, labels = data("mlp")

    def step() -> Any:
        hidden = np.maximum(x @ w1.T + b1, 0)
        scores = hidden @ w2.T + b2
        grad = np.exp(scores - scores.max(1, keepdims=True))
        grad /= grad.sum(1, keepdims=True) * len(x)
        grad[np.arange(len(x)), labels] -= 1 / len(x)
        inner = (grad @ w2) * (hidden > 0)
        return [inner.T @ x, inner.sum(0), grad.T @ hidden, grad.sum(0)]

    return step


def exercise_code() -> set[object]:
    targets = [each.engine_object() for each in catalog.exercises().values()]
    members = [m for t in targets for m in (vars(t).values() if inspect.isclass(t) else [t])]
    functions = [getattr(each, "__func__", each) for each in members]
    return {each.__code__ for each in functions if inspect.isfunction(each)}


def main() -> None:
    print("where the time goes")
    for workload, by_hand in [("chain", chain_by_hand()), ("mlp", mlp_by_hand())]:
        step = with_pytorchs_api("minitorch", workload)
        for ours, right in zip(step(), by_hand(), strict=True):
            np.testing.assert_allclose(ours, right, 1e-3, 1e-6)
        rounds = [[timeit.timeit(f, number=10) for f in (step, by_hand)] for _ in range(60)]
        whole, numpys = np.min(rounds, axis=0)
        with cProfile.Profile() as profile:
            step()
        calls = [each for each in profile.getstats() if not isinstance(each.code, str)]
        own = sum(each.callcount for each in calls if each.code in exercise_code())
        print(
            f"  {workload:8}the same arithmetic by hand takes {numpys / whole:.0%} of our time. "
            f"The rest is {sum(each.callcount for each in calls):,} calls of Python functions, "
            f"{own:,} of them of exercises."
        )


if __name__ == "__main__":
    main()
