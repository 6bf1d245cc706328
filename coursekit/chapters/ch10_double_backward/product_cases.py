"""What the checks of 10.hvp and 10.jvp try."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator

from coursekit.checks.effort import no_loop_case
from coursekit.checks.observations import show
from coursekit.checks.rules import (
    draw,
    leaf,
)
from coursekit.model import Case, Observation, Probe
from minitorch import Tensor, stack
from minitorch.autograd.functional import hessian_times, jacobian_times
from minitorch.devices import Array, Shape

from .combinations import (
    has_graph,
    product_sweep,
    slopes_of,
)
from .examples import EXAMPLES, SAVED_OUTPUT, Example
from .probes import NO_GRAPH, UNWANTED_GRAPH, parts, untouched_grads

_Prepare = Callable[..., tuple[list[Tensor], list[Tensor]]]  # from leaves, the inputs and vectors


def _product_cases(rng: Generator, of_a_loss: bool) -> Iterator[Case]:
    def product(
        outputs: list[Tensor], inputs: list[Tensor], vectors: list[Tensor], graph: bool = False
    ) -> Sequence[Tensor]:
        if of_a_loss:
            loss = stack([each.sum() for each in outputs]).sum()
            return hessian_times(loss, inputs, vectors, graph)
        return jacobian_times(outputs, inputs, vectors, graph)

    def probe(func: Any, given: dict[str, Array], moves: list[Array], create_graph: bool) -> Probe:
        inputs, vectors = [leaf(a) for a in given.values()], [leaf(a) for a in moves]
        for name, array in [*given.items(), *((f"vectors[{i}]", v) for i, v in enumerate(moves))]:
            yield Observation(name, show(array).replace("\n", ""), is_context=True)
        outputs = func(*inputs)
        names = list(given) if of_a_loss else [f"output {n}" for n in range(len(outputs))]
        results = product(outputs, inputs, vectors, create_graph)
        advice = (
            "Check where each of the two passes starts, where it ends and what seeds it. The first "
            "has to be recorded. v seeds the second just as it is, neither normalized nor "
            "averaged, and the result needs no further factor."
        )
        yield from parts(results, names, advice)
        if create_graph:
            for name, slope in zip(
                [*given, *(f"vectors[{i}]" for i in range(len(moves)))],
                slopes_of(results, [*inputs, *vectors]),
                strict=True,
            ):
                yield Observation(f"how it changes with {name}", slope, NO_GRAPH)
        else:
            found = has_graph(results, [] if of_a_loss else outputs, inputs)
            yield Observation("it has a graph", found, UNWANTED_GRAPH, is_telling=True)

    def case(example: Example, create_graph: bool, a_times: float = 1, v_times: float = 1) -> Case:
        given = {name: a_times * draw(rng, shape) for name, shape in example.shapes.items()}
        moves = [v_times * draw(rng, shape) for shape in example.shapes.values()]
        subject = "loss is the sum of all in" if of_a_loss else "outputs ="
        described = f"{subject} {example.formula}, create_graph = {create_graph}"
        return Case(described, partial(probe, example.func, given, moves, create_graph))

    def of_two(at: Sequence[Array], prepare: _Prepare) -> Probe:
        a, b, u, v = leaves = [leaf(each) for each in at]
        inputs, vectors = prepare(a, b, u, v)
        a, b = inputs
        results = product([a * b * b, a * a], inputs, vectors, True)
        yield from parts(results, "ab" if of_a_loss else ["output 0", "output 1"], "")
        for name, slope in zip("abuv", slopes_of(results, leaves), strict=True):
            yield Observation(f"how it changes with {name}", slope)

    def two_input_case(remark: str, prepare: _Prepare, hint: str, zeroed: int = -1) -> Case:
        at = [(number != zeroed) * draw(rng, (2,)) for number in range(4)]
        subject = "loss is the sum of all in" if of_a_loss else "outputs ="
        described = f"{subject} [a * b * b, a * a], vectors = [u, v], create_graph = True, {remark}"
        return Case(described, partial(of_two, at, prepare), hint=hint)

    def grads() -> Probe:
        a, w, v = leaf([0.5, 2.0]), leaf(1.5), leaf([1.0, -3.0])
        yield from untouched_grads(
            [a, w, v], lambda: [product([w * a**3], [a], [v], graph) for graph in (False, True)]
        )

    def in_float32() -> Probe:
        a, b, c = inputs = [leaf(np.ones(2, dtype)) for dtype in ("float32", "float64", "float32")]
        outputs = [a**3, b**3, a.double(), 2 * c, a.detach(), b.detach()]
        results = product(outputs, inputs, [each.detach() + 1 for each in inputs])
        yield Observation("the parts' dtypes", ", ".join(str(r.dtype) for r in results))

    def of_shape(shape: Shape) -> Probe:
        a = leaf([0.5, 2.0])
        results = hessian_times((a**3).sum().reshape(shape), [a], [a.detach() + 1], False)
        yield from parts(results, ["a"], "")

    def of_size(size: int) -> None:
        a = leaf(np.ones(size))
        product([a * a.sum()], [a], [a.detach() + 1])

    for each in EXAMPLES if of_a_loss else [EXAMPLES[0], SAVED_OUTPUT, *EXAMPLES[1:]]:
        yield case(each, False).hinting(each.hint)
    for each in EXAMPLES:
        yield case(each, True).hinting(
            "This passes without a graph, and here the caller asks for one. It has to lead to the "
            "inputs and to the vectors. Are both passes recorded, with nothing detached?"
        )
    bowl = Example("[a * a + a**3]", lambda a: [a * a + a**3], {"a": (2,)})
    yield case(bowl, True, a_times=0).hinting(
        "At this point the outputs and their gradient are 0, and their next derivatives are not. "
        "Does anything skip a tensor because its values are 0, or divide by them?"
    )
    yield case(bowl, True, v_times=0).hinting(
        "Here v is all zeros. The product is 0, but it still changes with v. Does anything skip "
        "a vector of zeros, or divide by its length?"
    )
    yield two_input_case(
        "b is 0",
        lambda a, b, u, v: ([a, b], [u, v]),
        "Here one input is 0, and so is its gradient, while the other's is not. Is a part left out "
        "of a pass because its values are 0? They still have slopes.",
        zeroed=1,
    )
    yield two_input_case(
        "v is 0",
        lambda a, b, u, v: ([a, b], [u, v]),
        "Here one of the vectors is all zeros, and the other is not. Is it left out of a pass? It "
        "adds nothing to the product, but the result's graph still has to lead to it.",
        zeroed=3,
    )
    yield two_input_case(
        "u and v are constants",
        lambda a, b, u, v: ([a, b], [u.detach(), v.detach()]),
        "Here no vector requires gradients. The result still changes with the inputs, so it needs "
        "its graph. Does anything but create_graph decide whether the last pass is recorded?",
    )
    yield two_input_case(
        "no input or vector is a leaf",
        lambda a, b, u, v: ([1 * a, 1 * b], [1 * u, 1 * v]),
        "Leaves pass, and these inputs and vectors were computed from other tensors. Is any of "
        "them detached or copied, or is its .grad read? Each has to enter the passes as it is.",
    )
    if not of_a_loss:
        yield two_input_case(
            "but the vectors given are a and b themselves",
            lambda a, b, u, v: ([a, b], [a, b]),
            "Here the vectors are the inputs, so the result changes with each in two ways. Is a "
            "vector detached, or does a pass end at a tensor that it should only be seeded with?",
        )
    yield case(bowl, False, a_times=1e12, v_times=1e-12).hinting(
        "Here v is tiny and the derivatives are huge. Is anything clamped, compared with a "
        "threshold or estimated by a finite step?"
    )
    if of_a_loss:
        for shape in [(1,), (1, 1)]:
            hint = "A 0-d loss passes, and this one has axes. Does its seed take its shape from it?"
            yield Case(f"a loss of shape {shape}", partial(of_shape, shape), hint=hint)
    hint = (
        "Here two dtypes meet, and some parts are 0. Does each seed, and each tensor of zeros, "
        "take its dtype from the very output or input that it belongs to?"
    )
    yield Case("the inputs are float32, float64 and float32", in_float32, hint=hint)
    yield Case("the .grad of an input, of a vector and of another parameter", grads)
    yield no_loop_case("elements", of_size).hinting(
        "The values are right, but the work in Python grows with the number of elements, as when "
        "the matrix is built row by row. Two backward passes are enough, with v as a seed."
    )
    yield product_sweep(product, rng, of_a_loss)


def hvp_cases(rng: Generator) -> Iterator[Case]:
    """The cases of 10.hvp."""
    return _product_cases(rng, of_a_loss=True)


def jvp_cases(rng: Generator) -> Iterator[Case]:
    """The cases of 10.jvp."""
    return _product_cases(rng, of_a_loss=False)
