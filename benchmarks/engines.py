"""`make bench`: forward and backward, compiled and not, beside PyTorch, peers and our release.

Each engine has a process of its own. Their gradients are compared first. Then they take turns for
ten rounds, and each one's least median counts, since PyTorch's own time swings widely.
"""

import argparse
import multiprocessing
import os
import statistics
import time
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import psutil

from benchmarks.release import LAST_RELEASE, extracted, import_engine_from
from benchmarks.workloads import ENGINES, PEERS, WORKLOADS

ROUNDS, SECONDS_A_TURN = 10, 0.25
RELEASE = "the release"
TARGETS = {"chain": 0.25, "mlp": 1.0, "cnn": 1.3, "slogdet2": 1.1, "transformer": 1.1}  # compiled
MAX_OTHERS_LOAD = 0.15  # of one core


class Figures(NamedTuple):
    seconds: float
    megabytes: float  # the process's peak, imports included


def serve(engine: str, workload: str, release: Path | None, line: Connection) -> None:
    if engine == RELEASE and release:
        import_engine_from(release)
        engine = "minitorch"
    step = ENGINES[engine][0](workload)
    for _ in range(3):  # so that the gradients of a compiled step come from its compiled code
        step()
    line.send([np.asarray(each) for each in step()])
    while line.recv():
        times, until = [], time.perf_counter() + SECONDS_A_TURN
        while (began := time.perf_counter()) < until:
            step()
            times.append(time.perf_counter() - began)
        line.send(statistics.median(times))
    line.send(_peak_megabytes())


def race(
    workload: str, engines: list[str], release: Path | None
) -> tuple[dict[str, Figures], float]:
    """Also how many cores were busy with other things, while ours rested between the rounds."""
    spawn, lines = multiprocessing.get_context("spawn"), {}
    engines = [*engines, RELEASE] if release else engines
    for engine in engines:
        lines[engine], theirs = spawn.Pipe()
        spawn.Process(target=serve, args=(engine, workload, release, theirs), daemon=True).start()
        theirs.close()
    expected, *others = (line.recv() for line in lines.values())
    for engine, gradients in zip(engines[1:], others, strict=True):
        for ours, right in zip(gradients, expected, strict=True):
            np.testing.assert_allclose(ours, right, 0, 2e-3 * np.abs(right).max(), err_msg=engine)

    best, loads = dict.fromkeys(engines, float("inf")), []
    for _ in range(ROUNDS):
        for engine, line in lines.items():
            line.send(True)
            best[engine] = min(best[engine], line.recv())
            time.sleep(0.15)  # until its threads have stopped spinning
        loads.append(sum(psutil.cpu_percent(0.2, percpu=True)) / 100)
    for line in lines.values():
        line.send(False)
    figures = {engine: Figures(best[engine], line.recv()) for engine, line in lines.items()}
    return figures, statistics.median(loads)


def summary(figures: dict[str, Figures], release: str) -> str:
    """Today's engine over the release's, and a student's engine over the plain one."""
    ours, parts = figures["minitorch"].seconds, []
    if RELEASE in figures:
        parts.append(f"{ours / figures[RELEASE].seconds:.2f} × the time of release {release}")
    if student := figures.get("a student's"):
        parts.append(f"with a student's answers, {student.seconds / ours:.2f} × the plain engine's")
    return "; ".join(parts)


def plot(results: dict[str, dict[str, Figures]], path: Path) -> None:
    from coursekit.plotting import BLUE, GREEN, GREY, ORANGE, RED, panels

    (axes,) = panels(1, 9, 3.6)
    styles: list[Any] = [
        ("minitorch", BLUE, ""),
        ("compiled", RED, "xx"),
        ("torch.compile", GREY, "--"),
        ("HIPS autograd", ORANGE, "//"),
        ("MyGrad", GREEN, ".."),
    ]
    for offset, (engine, colour, hatch) in enumerate(styles, start=-2):
        ratios = {
            place + 0.18 * offset: each[engine].seconds / each["PyTorch"].seconds
            for place, each in enumerate(results.values())
            if engine in each
        }
        bars = axes.bar(
            list(ratios), list(ratios.values()), 0.17, color=colour, hatch=hatch, label=engine
        )
        axes.bar_label(bars, fmt="%.2g", fontsize=8)
    axes.axhline(1, color=GREY, lw=1, zorder=0)
    axes.set_xticks(range(len(results)), list(results))
    axes.set(yscale="log", ylabel="time over PyTorch's", ylim=(0.02, None))
    axes.legend(frameon=False, loc="lower left", bbox_to_anchor=(0, 1), ncols=5)
    path.parent.mkdir(parents=True, exist_ok=True)
    axes.figure.savefig(path)


def _peak_megabytes() -> float:
    status = Path("/proc/self/status")
    if status.exists():
        return int(status.read_text().partition("VmHWM:")[2].split()[0]) / 1e3
    return psutil.Process().memory_info().rss / 1e6


def compare(options: argparse.Namespace, release: Path | None) -> None:
    results = {}
    for name in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):  # they would hold NumPy's back
        os.environ.pop(name, None)
    for workload in options.workloads:
        able = [name for name, (_, workloads) in ENGINES.items() if workload in workloads]
        engines = [each for each in able if not (options.no_peers and each in PEERS)]
        figures, load = race(workload, engines, release)
        results[workload], pytorch = figures, figures["PyTorch"].seconds
        warning = "" if load <= MAX_OTHERS_LOAD else " (the machine was busy with other work)"
        print(f"{workload}: {summary(figures, options.release)}{warning}")
        for engine, (seconds, megabytes) in figures.items():
            print(
                f"  {engine:15}{1e3 * seconds:9.2f} ms{seconds / pytorch:8.2f} ×{megabytes:7.0f} MB"
            )
        ratio, target = figures["compiled"].seconds / pytorch, TARGETS[workload]
        verdict = "no verdict" if warning else "met" if ratio <= target else "MISSED"
        print(f"  compiled, {ratio:.2f} × PyTorch's time, for a target of {target}: {verdict}")
    plot(results, options.plot)
    print(f"wrote {options.plot}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workloads", nargs="*", default=WORKLOADS, help=", ".join(WORKLOADS))
    parser.add_argument("--no-peers", action="store_true")
    parser.add_argument("--plot", type=Path, default=Path("dist/bench.png"))
    parser.add_argument("--release", default=LAST_RELEASE, help="the commit to time beside today")
    options = parser.parse_args()
    if not set(options.workloads) <= set(WORKLOADS):
        parser.error(f"the workloads are {', '.join(WORKLOADS)}")
    with extracted(options.release, "minitorch") as release:
        if release is None:
            print(f"git has no commit {options.release} here, so the release is not timed")
        compare(options, release)


if __name__ == "__main__":
    main()
