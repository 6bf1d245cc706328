"""The sweeps that end chapter 10's checks: small graphs, shapes, dtypes and values together."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import product

import numpy as np
from numpy.random import Generator

from coursekit.checks.rule_sweeps import (
    FLOAT32_TOLERANCE,
    Run,
    Trial,
    laid_out,
    rule_sweep,
    sweep_case,
)
from coursekit.checks.rules import LEAVE_UNCHANGED, Rule, draw, leaf
from coursekit.formulas import Choices
from coursekit.model import Case, Observation, Probe
from minitorch import Tensor, stack
from minitorch.autograd.grad import pull_back
from minitorch.devices import Array, Shape

from .examples import Example
from .probes import DTYPE, UNWANTED_GRAPH
from .tools import SinCos

_SHAPES: list[Shape] = [(), (1,), (2,), (2, 1), (2, 2)]  # any two of them broadcast
_CURVES: dict[str, Rule] = {
    "x itself": lambda x, w: x,
    "x.detach()": lambda x, w: x.detach(),
    "w * x.detach()": lambda x, w: w * x.detach(),
    "x + w": lambda x, w: x + w,
    "w * x * x": lambda x, w: w * x * x,
    "exp(w * x)": lambda x, w: (w * x).exp(),
}
# An output, from the inputs and the output before it, y. For the first output, y is a.
_TERMS: dict[str, Rule] = {
    "b": lambda a, b, c, y: b,
    "y": lambda a, b, c, y: y,
    "sin(y)": lambda a, b, c, y: y.sin(),
    "y * c": lambda a, b, c, y: y * c,
    "a + b": lambda a, b, c, y: a + b,
    "a * b * c": lambda a, b, c, y: a * b * c,
    "c * c.sum()": lambda a, b, c, y: c * c.sum(),
    "b.detach()": lambda a, b, c, y: b.detach(),
    "a.double()**3": lambda a, b, c, y: a.double() ** 3,
}


def slopes_of(results: Sequence[Tensor], of: Sequence[Tensor]) -> list[Tensor]:
    """How a nonlinear function of the results changes with each of these tensors."""
    return list(pull_back(results, of, [each.detach() + 1 for each in results], False))


def has_graph(parts: Sequence[Tensor], outputs: Sequence[Tensor], inputs: Sequence[Tensor]) -> bool:
    """The part for an output that is an input is exempt: it may be that input's own vector."""
    exempt = [n for n, y in enumerate(outputs) if any(y is x for x in inputs)]
    return any(part.requires_grad for n, part in enumerate(parts) if n not in exempt)


def graphs(count: int) -> Iterator[Example]:
    """Functions of three inputs, with one to four outputs that may share or repeat tensors."""

    def func(terms: list[str], *inputs: Tensor) -> list[Tensor]:
        outputs = [inputs[0]]
        for term in terms:
            outputs.append(_TERMS[term](*inputs, outputs[-1]))
        return outputs[1:]

    pick = Choices("10.graphs", 0).pick
    chosen = [[pick(list(_TERMS)) for _ in range(1 + n % 4)] for n in range(count - 3)]
    for terms in [["b.detach()"], ["a + b"], ["b", "y"], *chosen]:
        shapes = {name: pick(_SHAPES) for name in "abc"}
        note = " (y is the entry before, or else a)" if "y" in "".join(terms) else ""
        formula = f"[{', '.join(terms)}]{note}, shapes {shapes}"
        yield Example(formula, partial(func, terms), shapes)


def derivative_sweep(probe: Callable[..., Probe], rng: Generator) -> Case:
    """`probe` takes a function of x and w, their values, an order, and whether x is a leaf."""
    pick = Choices("10.derivative", 0).pick
    runs: list[Run] = []
    for (formula, f), order in product(_CURVES.items(), [0, 1, 2, 3, 5]):
        shape, is_zero, is_leaf = pick(_SHAPES), pick([False, False, True]), pick([True, False])
        x = np.asarray(draw(rng, shape[::-1]).T * (not is_zero))
        described = f"y = {formula}, order = {order}, x of shape {shape}"
        described += is_zero * ", all 0" + (not is_leaf) * ", no leaf"
        runs.append((described, partial(probe, f, x, draw(rng), order, is_leaf)))
    return sweep_case("functions, orders and points", runs)


def sin_cos_sweep(rng: Generator) -> Case:
    """The sweep of 10.sin_cos."""
    uses: dict[str, Rule] = {
        "only the sine is used": lambda x: SinCos.apply(x)[0],
        "only the cosine is used": lambda x: SinCos.apply(x)[1],
        "both outputs, stacked": lambda x: stack(SinCos.apply(x)),
        "both outputs, cosine first": lambda x: stack(SinCos.apply(x)[::-1]),
    }
    pick, trials = Choices("10.sin_cos", 0).pick, []
    for (use, rule), size in product(uses.items(), [0, 1e-9, 4, 1e7, 1e18, 1e30]):
        x = np.asarray(size * draw(rng, pick(_SHAPES)))
        trials.append(Trial(rule, {"x": x}, f"{use}, angles near {size:g}"))
    return rule_sweep("outputs, angles, shapes and layouts", trials, rng)


def product_sweep(times: Callable[..., Sequence[Tensor]], rng: Generator, of_a_loss: bool) -> Case:
    """`times` takes the outputs, the inputs, the vectors and create_graph."""

    def probe(example: Example, at: list[Array], by: list[Array], kind: str, graph: bool) -> Probe:
        is_precise = all(each.dtype == np.float64 for each in at)
        observe = partial(Observation, tolerance=1e-9 if is_precise else FLOAT32_TOLERANCE)
        inputs = [1 * leaf(each) if kind == "no input is a leaf" else leaf(each) for each in at]
        vectors = [leaf(laid_out(each, "transposed")) for each in by]
        if kind == "the vectors are the inputs":
            vectors = list(inputs)
        before = [(each, each.array.copy()) for each in [*inputs, *vectors]]
        outputs = example.func(*inputs)
        results = times(outputs, inputs, vectors, graph)
        dtypes = ", ".join(str(each.dtype) for each in results)
        yield observe("the parts' dtypes", dtypes, DTYPE, is_telling=True)
        for number, part in enumerate(results):
            yield observe(f"part {number}", part)
        is_kept = all(np.array_equal(each.array, values) for each, values in before)
        label = "the inputs and the vectors are left unchanged"
        yield observe(label, is_kept, LEAVE_UNCHANGED, is_telling=True)
        if not graph:
            found = has_graph(results, [] if of_a_loss else outputs, inputs)
            yield observe("it has a graph", found, UNWANTED_GRAPH, is_telling=True)
            return
        names = [*"abc", *(f"vectors[{i}]" for i in range(3))]
        for name, slope in zip(names, slopes_of(results, [*inputs, *vectors]), strict=True):
            yield observe(f"how it changes with {name}", slope)

    pick = Choices("10.products", 0).pick
    kinds = ["ordinary values", "no input is a leaf", "a is 0", "the vector for c is 0"]
    kinds += [] if of_a_loss else ["the vectors are the inputs"]
    runs: list[Run] = []
    for example, graph in product(graphs(16), [False, True]):
        kind, narrow = pick(kinds), pick(["", "", "a", "bc", "abc"])
        at, by = (
            [
                draw(rng, shape).astype("float32" if name in narrow else "float64")
                for name, shape in example.shapes.items()
            ]
            for _ in range(2)
        )
        at[0] *= kind != "a is 0"
        by[2] *= kind != "the vector for c is 0"
        described = f"{'the sum of ' * of_a_loss}{example.formula}, {kind}, create_graph = {graph}"
        described += f", float32 for {' and '.join(narrow)}" if narrow else ""
        runs.append((described, partial(probe, example, at, by, kind, graph)))
    return sweep_case("graphs, shapes, dtypes and values", runs).hinting(
        "Each feature passes alone, and several meet in the input below. Does your code treat a "
        "constant, a repeated output or a tensor of zeros specially? If one list is filtered or "
        "searched, does every list that goes with it stay in step?"
    )
