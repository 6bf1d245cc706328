"""What the check of 10.gradgradcheck tries."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np
from numpy.random import Generator

from coursekit.checks.adjusting import telling
from coursekit.checks.rule_sweeps import Run, sweep_case
from coursekit.checks.rules import (
    draw,
    leaf,
)
from coursekit.model import Case, Observation, Probe
from minitorch import Tensor
from minitorch.autograd.gradcheck import backward_as_function
from minitorch.devices import Array

from .combinations import (
    graphs,
    slopes_of,
)
from .examples import EXAMPLES, Example
from .probes import NO_GRAPH, parts


def gradgradcheck_cases(rng: Generator) -> Iterator[Case]:
    """The cases of 10.gradgradcheck."""

    def about_seeds(seeds: Sequence[Tensor]) -> Probe:
        values = np.concatenate([each.array.ravel() for each in seeds])
        advice = (
            "Two elements of the seeds are equal. Is a seed constant, rounded or reused, or the "
            "generator reset for each? Do numbered ramps share an end, or overlap because an "
            "offset does not count all the earlier outputs? Fresh draws from all real numbers do "
            "not repeat."
        )
        yield telling("the seeds' values all differ", len(np.unique(values)) == len(values), advice)
        advice = (
            "A seed has the wrong dtype. Each takes that of its own output, and not of an input or "
            "the default, float32: a nudge of 10⁻⁶ needs the output's own precision."
        )
        yield telling("the seeds' dtypes", ", ".join(str(s.dtype) for s in seeds), advice)

    def probe(func: Callable[..., list[Tensor]], names: list[str], *points: list[Array]) -> Probe:
        inputs = [leaf(each) for each in points[0]]
        gradients, arguments = backward_as_function(func, inputs)
        advice = (
            "The list of inputs is the caller's, and `+=` or extend changes it. Make a new one."
        )
        yield telling("the length of inputs afterwards", len(inputs), advice)
        shapes = [getattr(each, "shape", type(each).__name__) for each in arguments]
        advice = (
            "The arguments are one flat list: the inputs, and then a seed for every output, even a "
            "constant or a repeated one. Each seed has exactly its output's shape, even if that "
            "is 0-d."
        )
        yield telling("the arguments' shapes", str(shapes), advice)
        advice = "gradcheck is to try the backward at the caller's own inputs: they come first."
        pairs = zip(points[0], arguments, strict=False)
        yield telling(
            "they start with the inputs", all((a == b.array).all() for a, b in pairs), advice
        )
        advice = (
            "gradcheck nudges only what requires gradients, and every argument is to be tested, "
            "even the seed of an output that requires none."
        )
        for name, part in [("inputs", arguments[: len(names)]), ("seeds", arguments[len(names) :])]:
            is_tested = all(each.requires_grad for each in part)
            yield telling(f"the {name} require gradients", is_tested, advice)
        yield from about_seeds(arguments[len(names) :])
        gradients(*arguments)
        others = [leaf(each) for each in points[1]]
        results = gradients(*others)
        advice = (
            "Your function is called at new arguments here. Does it run func on the inputs that it "
            "is given? Do the incoming gradients that it is given seed the pass just as they are, "
            "with nothing averaged, and no factor applied twice?"
        )
        yield from parts(results, [f"{name}, at other arguments" for name in names], advice)
        for number, slope in enumerate(slopes_of(results, others)):
            yield Observation(f"how the gradients change with argument {number}", slope, NO_GRAPH)

    def seeds_for(func: Callable[..., list[Tensor]], values: Array) -> Probe:
        _, arguments = backward_as_function(func, [leaf(values)])
        yield from about_seeds(arguments[1:])

    def called_again(is_nudged: bool) -> Probe:
        a, seed = leaf([0.5, 2.0]), leaf([1.5, -0.7])
        gradients, _ = backward_as_function(lambda a: [a.exp()], [a])
        gradients(a, seed)
        a.array[0] += is_nudged / 4
        yield Observation("the gradient for a, from the second call", gradients(a, seed)[0])

    def called_on(make: Callable[[], list[Tensor]]) -> Probe:
        gradients, _ = backward_as_function(lambda a: [a**3, a.exp()], [leaf([0.5, 2.0])])
        arguments = make()
        results = gradients(*arguments)
        yield Observation("the gradient for a", results[0])
        for number, slope in enumerate(slopes_of(results, arguments)):
            yield Observation(f"how it changes with argument {number}", slope)

    def run(example: Example, times: float = 1) -> Run:
        formula, func, shapes, _ = example
        given = [draw(rng, shape) for shape in shapes.values()]
        outputs = [each.array for each in func(*map(Tensor, given))]
        others = [draw(rng, each.shape) for each in given]
        others += [np.asarray(times * draw(rng, each.shape)) for each in outputs]
        described = f"func returns {formula}" + ("" if times else ", incoming gradients of 0")
        return described, partial(probe, func, list(shapes), given, others)

    first, *rest = EXAMPLES
    yield Case(*run(first))
    yield Case(
        "the seeds, where func returns two outputs of two elements each",
        partial(seeds_for, lambda a: [a**3, a.exp()], draw(rng, (2,))),
    )
    yield Case(
        "the seeds, where func returns three outputs of two elements each",
        partial(seeds_for, lambda a: [a**3, a.exp(), a.sin()], np.array([0.5, 2.0])),
    )
    for each in rest:
        yield Case(*run(each), hint=each.hint)
    yield Case(
        "your function is called twice on the same tensors",
        partial(called_again, False),
        hint="Calls on fresh tensors pass, and here the same ones come twice. Does the first call "
        "leave something behind, such as a .grad that the second adds to, or a freed graph?",
    )
    yield Case(
        "your function is called on the inputs themselves, before and after a nudge in place",
        partial(called_again, True),
        hint="Here the tensors are the same objects as before, and their values have changed. Are "
        "outputs or gradients kept from earlier? Every call has to run func afresh.",
    )
    rows = draw(rng, (3, 2))
    yield Case(
        "func returns [a**3, a.exp()], and no argument of your function is a leaf",
        partial(called_on, lambda: [1 * leaf(row) for row in rows]),
        hint="Leaves pass, and these arguments were computed from other tensors. Are they detached "
        "or copied, or is their .grad read? The results' graph has to lead to them.",
    )
    for name, factors in {"the first is": [[1], [0], [1]], "both are": [[1], [0], [0]]}.items():
        yield Case(
            f"func returns [a**3, a.exp()], and of the incoming gradients {name} 0",
            partial(called_on, partial(lambda values: list(map(leaf, values)), rows * factors)),
            hint="Here an incoming gradient is all zeros. Is its output left out of the pass? It "
            "adds 0 to the gradients, but they still change with it.",
        )
    yield Case(
        "func returns two outputs of 500 elements each",
        partial(seeds_for, lambda a: [a**3, a.exp()], draw(rng, (500,))),
    )
    yield Case(
        "a is float32, and func returns [a**3, a.double()**2]",
        partial(seeds_for, lambda a: [a**3, a.double() ** 2], np.ones(2, "float32")),
    )
    runs = [run(each, times=number % 4 != 3) for number, each in enumerate(graphs(17))]
    yield sweep_case("graphs and shapes", runs)
