"""The cases of chapter 15's exercises on batches."""

import itertools
from collections.abc import Iterator, Sequence
from functools import partial, reduce

import numpy as np
from numpy.random import Generator

from coursekit.checks.rules import draw, leaf
from coursekit.checks.sweeps import sweep_of
from coursekit.model import Case, Observation, Probe
from minitorch import Tensor
from minitorch.autograd import grad
from minitorch.devices import Array, Shape
from minitorch.func.batching_rules import convolve_each, line_up
from minitorch.nn.functional import conv2d

from .cases import unchanged

_GRAPH = "Training goes through this rule too. Use tensor operations, and no .array or detach."


def _transposed(array: Array) -> Array:
    """The same values, with the first two axes the other way round in memory."""
    return array.swapaxes(0, 1).copy().swapaxes(0, 1)


def line_up_cases(rng: Generator) -> Iterator[Case]:
    """The cases of `15.line_up`."""

    def probe(arrays: Sequence[Array], is_batch: Sequence[bool]) -> Probe:
        leaves = {id(each): leaf(each) for each in arrays}
        operands = [leaves[id(each)] for each in arrays]
        given = list(operands)
        found = line_up(given, list(is_batch))
        yield Observation("the number of results", len(found), "Return one for each operand.")
        yield Observation("their shapes", ", ".join(str(x.shape) for x in found), is_context=True)
        total = reduce(lambda so_far, x: so_far * 2 + x, found)
        advice = "Write the shapes one under another, lined up on the right, as in chapter 04."
        yield Observation("the shape that they broadcast to", str(total.shape), advice)
        yield Observation("the result of an operation on them", total, advice)
        pairs = list(zip(found, operands, strict=True))
        is_small = all(a.numel() == b.numel() for a, b in pairs)
        is_view = all(np.shares_memory(a.array, b.array) for a, b in pairs if b.numel())
        advice = "Broadcasting does the repeating. Add axes of size 1, and copy or stretch nothing."
        yield Observation(
            "each is a view, of the same size", is_small and is_view, advice, is_telling=True
        )
        is_joined = all(a is b or a.grad_fn is not None for a, b in pairs)
        yield Observation("each keeps its graph", is_joined, _GRAPH, is_telling=True)
        advice = "Return a new list, even if no operand needs a change."
        yield Observation("the list is a new one", found is not given, advice, is_telling=True)
        is_kept = all(a is b for a, b in zip(given, operands, strict=True))
        is_kept &= [x.shape for x in operands] == [each.shape for each in arrays]
        advice = "The caller still needs its list and its tensors. Put new views into a new list."
        yield Observation("the list is left unchanged", is_kept, advice, is_telling=True)

    def case(*operands: tuple[Shape, bool], size: int = 2) -> Case:
        arrays = [draw(rng, (size, *shape) if own else shape) for shape, own in operands]
        text = " and ".join(
            f"{'a batch' if own else 'a shared tensor'} of shape {array.shape}"
            for array, (_, own) in zip(arrays, operands, strict=True)
        )
        return Case(text, partial(probe, arrays, [own for _, own in operands]))

    yield case(((3,), True), ((3,), True))
    hint = (
        "The shared tensor has as many axes as one example, so these broadcast as they are. Do "
        "you count a batch axis for it, which it does not have, or stretch it to the batch?"
    )
    yield case(((3,), True), ((3,), False)).hinting(hint)
    hint = (
        "The examples of one batch have fewer axes, so its batch axis would meet the other's "
        "elements. Does it get an axis of size 1, after its batch axis, from a tensor operation "
        "that keeps the graph?"
    )
    yield case(((2,), True), ((), True)).hinting(hint)
    hint = (
        "Here it is the first operand that has fewer axes. Do you find the most axes among all the "
        "operands, before you change any? And do the results keep their order?"
    )
    yield case(((), True), ((2,), True)).hinting(hint)
    hint = (
        "Here a shared tensor has more axes than an example, and as many as the batch. Do you "
        "leave out the batch axis before you compare, and count every axis of the shared one? Only "
        "is_batch tells which is which."
    )
    yield case(((), True), ((2,), False)).hinting(hint)
    hint = (
        "Here an example has axes of its own, and needs more. Broadcasting would put the new ones "
        "in front of the example's own. Are yours there, and still after the batch axis?"
    )
    yield case(((3,), True), ((3, 3), True)).hinting(hint)
    hint = (
        "Here the example with more axes starts with the smaller size. Only the number of axes "
        "decides what a batch needs. Do you go by its sizes, or compare the shapes themselves? "
        "`max` and `>` compare tuples size by size, from the left, and not by their lengths."
    )
    yield case(((3,), True), ((2, 3), True)).hinting(hint)
    hint = "Here more than one axis is missing. Do you add them all, each after the batch axis?"
    yield case(((3, 4, 2), False), ((2,), True)).hinting(hint)
    hint = (
        "An axis of size 1 counts like any other here, and has to stay. Do you squeeze it, or "
        "pick the operand with the largest sizes where you need the most axes?"
    )
    yield case(((1, 1), True), ((3,), True)).hinting(hint)
    hint = (
        "This shared tensor has only one element, but more axes than an example. The loop's "
        "result gets all those axes, so the batch has to make room for them. Do you take the "
        "tensor for a scalar, or leave out its axes of size 1?"
    )
    yield case(((3,), True), ((1, 1), False)).hinting(hint)
    hint = (
        "Here there are three operands, as for `where`. Each batch has to make room for the most "
        "axes among them all. Does any one go uncounted, or is a batch settled before a later "
        "operand is seen?"
    )
    three: list[tuple[Shape, bool]] = [((), True), ((3,), True), ((2, 3), False)]
    for start in range(3):
        yield case(*three[start:], *three[:start]).hinting(hint)
    hint = "Here there is one operand, as for `exp`. It needs no change, but the list is a new one."
    yield case(((3,), True)).hinting(hint)
    hint = "Here a batch has one example. Is it squeezed, or taken for shared? It is still a batch."
    yield case(((), True), ((3,), False), size=1).hinting(hint)
    hint = (
        "These examples have no elements, and their batch needs its new axis like any other. Do "
        "you skip an empty operand, or reshape with -1, which is then ambiguous?"
    )
    yield case(((0,), True), ((3, 1), False)).hinting(hint)
    hint = (
        "One tensor comes twice here, once as a batch and once shared. Do you look an operand up "
        "by its identity or its value, where only its position tells?"
    )
    twice = partial(probe, [draw(rng, (2,))] * 2, [True, False])
    yield Case("one tensor of shape (2,), as a batch and as shared", twice, hint=hint)
    hint = (
        "This batch is not contiguous. Adding an axis of size 1 needs no copy, even so. Do you "
        "call contiguous, or flatten it on the way?"
    )
    arrays = [_transposed(draw(rng, (2, 3))), draw(rng, (2, 3))]
    text = "a transposed batch of shape (2, 3) and a shared tensor of shape (2, 3)"
    yield Case(text, partial(probe, arrays, [True, False]), hint=hint)
    kinds = list(itertools.product([(), (2,), (3, 1), (2, 1, 2)], [False, True]))
    pairs = [pair for pair in itertools.product(kinds, kinds) if pair[0][1] or pair[1][1]]
    yield sweep_of("every pair of ranks", [case(*pair) for pair in pairs], "ranks and kinds")


def filters_cases(rng: Generator) -> Iterator[Case]:
    """The cases of `15.filters`."""

    def probe(x: Array, filters: Array, stride: int = 1, with_gradients: bool = False) -> Probe:
        calls = []

        def convolve(x: Tensor, filters: Tensor, groups: int) -> Tensor:
            calls.append(x.numel() + filters.numel())
            return conv2d(x, filters, stride=stride, groups=groups)

        tensors = leaf(x), leaf(filters)
        y = convolve_each(convolve, *tensors)
        advice = (
            "The result has all five axes (B, N, O, rows, columns), even those of size 1. Is one "
            "squeezed away, or are rows and columns taken from the images, which are larger?"
        )
        yield Observation("the shape of the result", str(y.shape), advice)
        advice = "Follow one number through each reshape. Are the axes that you merge neighbours?"
        yield Observation("the result", y, advice, 1e-9 if x.itemsize == 8 else 1e-5)
        yield Observation(
            "its dtype", str(y.dtype), "Is anything converted, or put into zeros?", is_telling=True
        )
        advice = "A loop is what the engine would do with no rule. One call can do it all."
        yield Observation("calls of convolve", len(calls), advice, is_telling=True)
        advice = "Give convolve each number once. Zeros or repeats make its work grow with B²."
        yield Observation("the numbers that convolve is given", sum(calls), advice, is_telling=True)
        yield Observation("the result has a graph", y.requires_grad, _GRAPH, is_telling=True)
        if not with_gradients:
            return
        found = grad((y * y).sum(), tensors, allow_unused=True)
        for name, gradient in zip(["x", "filters"], found, strict=True):
            yield Observation(f"the gradient for {name}", gradient, _GRAPH)
        yield unchanged((x, filters), tensors)

    def case(
        sizes: Shape,
        image: Shape = (3, 3),
        window: Shape = (2, 2),
        stride: int = 1,
        **options: bool,
    ) -> Case:
        b, n, c, o = sizes
        x, filters = draw(rng, (b, n, c, *image)), draw(rng, (b, o, c, *window))
        text = f"x of shape {x.shape}, and filters of shape {filters.shape}"
        text += f", with a stride of {stride}" * (stride > 1)
        return Case(text, partial(probe, x, filters, stride, **options))

    yield case((1, 1, 1, 1), with_gradients=True)
    hint = (
        "A square image passes, and here the result has more columns than rows. Do you read each "
        "of those two sizes from its own axis, or use one for both, or swap them?"
    )
    yield case((1, 1, 1, 1), (3, 4)).hinting(hint)
    hint = "A square filter passes, and this one is not. Is one size used for both of its sides?"
    yield case((1, 1, 1, 1), (3, 4), (1, 2)).hinting(hint)
    hint = (
        "The same shapes pass with a stride of 1. You are not told the stride, so the rows and "
        "columns cannot be worked out from H and h. Do you read them off what convolve returns?"
    )
    yield case((1, 1, 1, 1), (3, 4), (1, 2), stride=2).hinting(hint)
    for sizes, hint in {
        (2, 1, 1, 1): "Here there are two examples, and neither may see the other's filter. Does "
        "each become a group of channels, in a single call? Does the result come apart into B "
        "pieces of O channels, with B first? `split` takes the size of a piece, not their number.",
        (2, 2, 1, 1): "Here each example has two images. A reshape cannot move an axis. Do B and N "
        "change places before the merge, and again after the split?",
        (2, 1, 2, 1): "Here each image has two channels. Those of one group have to be neighbours, "
        "so B comes before C in the merge. Is the number of groups still B?",
        (2, 1, 1, 2): "Here each example has two filters. Those of one group are neighbours, in "
        "the filters and in the result's channels. Does B come before O in both places?",
        (1, 3, 1, 1): "Here there are more images than examples. Are B and N mixed up, in a shape "
        "or in the number of groups, or in a special case for one example?",
    }.items():
        yield case(sizes).hinting(hint)
    hint = (
        "Here B, N, C and O all differ, so a size in another's place shows. Write the shape beside "
        "each step. Are filters merged by O, and images by C?"
    )
    yield case((3, 2, 5, 4), with_gradients=True).hinting(hint)
    x, filters = draw(rng, (2, 2, 2, 3, 3)), draw(rng, (2, 2, 2, 2, 2))
    text = f"x of shape {x.shape}, and filters of shape {filters.shape}"
    hint = (
        "Each size passes alone, and here all four are 2. Does a permutation leave two of the axes "
        "in each other's places?"
    )
    yield Case(text, partial(probe, x, filters), hint=hint)
    hint = "These tensors are not contiguous. `view` cannot merge their axes, and `reshape` can."
    trial = partial(probe, _transposed(x), _transposed(filters))
    yield Case(f"{text}, both transposed", trial, hint=hint)
    yield Case(
        f"{text}, in float32", partial(probe, x.astype("float32"), filters.astype("float32"))
    )
    hint = (
        "Here some of B, N, C and O are 1, and others are not. Do you squeeze an axis, or take a "
        "shortcut when a size is 1? The result still has all five axes."
    )
    mixed = [(1, 2, 3, 2), (2, 1, 3, 2), (2, 3, 1, 2), (2, 3, 2, 1)]
    trials = [*map(case, mixed), case((2, 3, 2, 2), (2, 2))]
    yield sweep_of("sizes of 1 among larger ones", trials).hinting(hint)
