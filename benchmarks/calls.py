"""Where a step's time goes, beside the arithmetic: into calls of Python functions."""

import cProfile
import inspect

from benchmarks.workloads import with_pytorchs_api
from coursekit import catalog


def exercise_code() -> set[object]:
    targets = [each.engine_object() for each in catalog.exercises().values()]
    members = [m for t in targets for m in (vars(t).values() if inspect.isclass(t) else [t])]
    functions = [getattr(each, "__func__", each) for each in members]
    return {each.__code__ for each in functions if inspect.isfunction(each)}


def main() -> None:
    print("calls of Python functions in one step")
    for workload in ("chain", "mlp"):
        step = with_pytorchs_api("minitorch", workload)
        step()
        with cProfile.Profile() as profile:
            step()
        calls = [each for each in profile.getstats() if not isinstance(each.code, str)]
        own = sum(each.callcount for each in calls if each.code in exercise_code())
        print(f"  {workload:8}{sum(each.callcount for each in calls):7,}, {own:,} of exercises")


if __name__ == "__main__":
    main()
