"""What the checks of chapter 14's layers try."""

from collections.abc import Iterator
from functools import partial
from itertools import product
from typing import Any

import numpy as np
from numpy.random import Generator

from coursekit.checks.effort import no_loop_case
from coursekit.checks.on_device import sample, with_gradients
from coursekit.checks.rules import Rule, draw, habit_cases, leaf, shaped_case
from coursekit.checks.sweeps import sweep_of
from coursekit.model import Case, Observation, Probe
from minitorch import Tensor, tensor
from minitorch.devices import Array, Shape
from minitorch.nn import functional as F
from minitorch.nn.functional.normalization import standardize
from minitorch.nn.functional.sequences import causal_weights, look_up
from minitorch.utils.checkpoint import Checkpoint

from .probes import (
    composed,
    in_every_order,
    precision_cases,
    shape_case,
    standardizing_cases,
    unrecorded_case,
)
from .tools import generate, multi_head

_CONSTANT = (
    "Here the vector is constant, so the result is 0, but its gradient is neither 0 nor infinite. "
    "Does a mask or a special case set the result to 0? Or is a root or a norm taken before eps is "
    "added, at a variance of 0, where its slope is infinite?"
)


def look_up_cases(rng: Generator) -> Iterator[Case]:
    def of(tokens: Any, padding: int | None) -> Rule:
        return lambda weight: look_up(weight, Tensor(np.array(tokens, "int64")), padding)

    def case(tokens: Any, padding: int | None) -> Case:
        remark = f"tokens = {tokens}, padding = {padding}"
        return shaped_case(of(tokens, padding), remark, rng, weight=draw(rng, (3, 2)))

    yield composed(
        case([2], None),
        "Each token selects its row of weight, and adds one axis to the shape.",
        "weight",
    )
    yield case([1, 0, 1], None).hinting(
        "Here there are several tokens, and no padding. Does each get its row, in the order given? "
        "Does token 0 count like any other, and a repeated token collect both gradients?"
    )
    yield case([2, 1], 2).hinting(
        "This is the first case with a padding token. Its row is returned unchanged, and only its "
        "gradient is blocked. Is the choice made by each token's value, and for its whole row?"
    )
    remark = "tokens = [2, 1], padding = 2, all rows equal"
    yield shaped_case(of([2, 1], 2), remark, rng, weight=np.ones((3, 2))).hinting(
        "Here another token's row holds the same numbers as the padding's, and still gets its "
        "gradient. Is the padding found by comparing tokens, or by the values in its row?"
    )
    yield Case(
        "tokens = [1, 0], padding = 1, whose row is [1.5e308, 1e-300]",
        _extreme_padding,
        hint="Here the padding's row has to come back exactly, and its gradient has to be exactly "
        "0. Is the row added to and subtracted from, which can overflow or round? Is its gradient "
        "only made small?",
    )
    yield case([2, 2], 2).hinting(
        "Here every token is padding. The result still has a graph, and the gradient is all "
        "zeros. Does a shortcut detach the whole result, or does a step need a real token?"
    )
    yield case([0, 1, 0], 0).hinting(
        "Here the padding token is 0, and it occurs twice. Is 0 told apart from None, and is "
        "every occurrence blocked, and no other token?"
    )
    yield case([0, 2, 2], 1).hinting(
        "Here the padding token does not occur, so every token's row gets its gradient. Is "
        "`padding` compared with the tokens' values, for equality?"
    )
    for tokens in ([[1, 2, 0], [0, 0, 1]], [[[1, 2], [0, 0]], [[2, 0], [1, 1]]], 2):
        yield case(tokens, 1).hinting(
            f"Here tokens has {np.ndim(tokens)} axes, and with one axis it passes. Does every step "
            "work for any number of axes, with the new axis at the very end?"
        )
    remark = "tokens = [2], padding = 1"
    yield shaped_case(of([2], 1), remark, rng, weight=draw(rng, (3, 1))).hinting(
        "Here there is one token, and a row has one entry. Do both axes of size 1 survive? A "
        "squeeze that names no axis drops them all."
    )
    yield case([], None).hinting(
        "Here there are no tokens, and the result still has a last axis as long as a row. Does "
        "that size come from weight? A -1 in a reshape cannot be worked out from 0 elements."
    )
    yield shaped_case(
        lambda weight: of([0, 1], 0)(weight) + weight * weight,
        "look_up(weight, [0, 1], 0) + weight * weight",
        rng,
        weight=draw(rng, (2, 3)),
    ).hinting(
        "Here weight is used a second time, as in weight tying, and the padding's row should get "
        "that gradient. Does your code block only its own path, and leave weight itself alone?"
    )
    yield from habit_cases(of([1, 0], 0), {"weight": draw(rng, (2, 2))}, rng)
    yield no_loop_case("tokens", lambda n: of([0] * n, 0)(leaf(np.ones((2, 2)))))

    def combined() -> Iterator[Case]:
        layouts: list[Any] = [0, 2, [], [0], [2, 2], [[0], [2]], [[2, 0], [0, 1]]]
        for tokens, padding, width in product(layouts, (None, 0, 2), (1, 2)):
            remark = f"tokens = {tokens}, padding = {padding}, rows of {width}"
            yield from in_every_order(
                of(tokens, padding), remark, rng, weight=draw(rng, (3, width))
            )
        remark = "tokens = [299, 43], padding = 299"
        yield from in_every_order(of([299, 43], 299), remark, rng, weight=draw(rng, (300, 1)))

    yield sweep_of("shapes and paddings together", combined())


def _extreme_padding() -> Probe:
    weight = leaf([[1, 2], [1.5e308, 1e-300]])
    rows = look_up(weight, tensor([1, 0]), 1)
    yield Observation("the padding's row", rows[0], tolerance=0)
    rows.backward(Tensor(np.full((2, 2), 0.3)))
    found = None if weight.grad is None else weight.grad[1]
    yield Observation("the gradient for the padding's row", found, tolerance=0)


def standardize_cases(rng: Generator) -> Iterator[Case]:
    def with_eps(eps: float) -> Rule:
        return lambda x: standardize(x, eps)

    def case(shape: Shape, eps: float) -> Case:
        x = draw(rng, shape[::-1]).T + 4 * np.arange(shape[-1])
        return shaped_case(with_eps(eps), f"eps = {eps}", rng, x=x)

    yield from standardizing_cases(standardize, draw(rng, (3,)) + 4 * np.arange(3))
    advice = "The mean and the variance are right. Is the sign flipped, or the order changed?"
    yield composed(case((3,), 7.3), advice, "x")  # large enough to show if eps is rounded
    yield case((3,), 0).hinting(
        "Here eps is 0, and others pass. Is 0 used as it is given, with no default or lower limit "
        "in its place?"
    )
    yield case((3, 3), 0.1).hinting(
        "This is the first case with several vectors. Are the mean and the variance both taken "
        "for each row alone, and does each keep its axis, so that it lines up with its row?"
    )
    yield case((2, 3, 4), 0.1).hinting(
        "Here x has three axes, all of different sizes. Is every mean taken along the last axis, "
        "and is every count the size of that axis?"
    )
    yield shaped_case(with_eps(0.1), "eps = 0.1", rng, x=np.full(4, 2.0)).hinting(_CONSTANT)
    yield case((2, 1), 0.1).hinting(
        "Here each vector has one entry, so it is constant, and the result is zeros in the shape "
        "of x. Does an axis of size 1 survive? Does a shortcut skip such a vector, or anything "
        "divide by one less than the count?"
    )
    yield from precision_cases(standardize, rng)
    yield from habit_cases(with_eps(0.1), {"x": draw(rng, (3,))}, rng)

    def combined() -> Iterator[Case]:
        shapes: list[Shape] = [(1,), (2,), (1, 3), (3, 1), (3, 3), (2, 1, 4), (2, 2, 1, 3)]
        for shape, (eps, constant) in product(shapes, [(0, None), (5, None), (0.1, 0), (1e-3, 2)]):
            x = draw(rng, shape) + 5 * np.arange(shape[-1])
            remark = f"x of shape {shape}, eps = {eps}"
            if constant is not None:
                x[(0,) * (x.ndim - 1)] = constant
                remark += f", the first vector all {constant}"
            if eps > 0 or shape[-1] > 1:
                yield from in_every_order(with_eps(eps), remark, rng, x=x)

    yield sweep_of("shapes, eps and constant vectors together", combined())


def attention_cases(rng: Generator) -> Iterator[Case]:
    def scaled(scale: float) -> Rule:
        return lambda query, key: causal_weights(query, key, scale)

    def case(queries: Shape, keys: Shape, scale: float) -> Case:
        query, key = draw(rng, queries), draw(rng, keys)
        return shaped_case(scaled(scale), f"scale = {scale}", rng, query=query, key=key)

    hint = (
        "The result needs a row for each query and a column for each key. Do the scores come from "
        "one matrix product, is the mask a boolean matrix of their shape, and does the features' "
        "axis of size 1 survive until then?"
    )
    remark = "scale = 1, query and key of shape (2, 1)"
    yield shape_case(scaled(1), remark, hint, *draw(rng, (2, 2, 1)))
    advice = (
        "Row 0 should be [1, 0]: if not, look at the mask. Row 1 sees both keys, so it is softmax "
        "of query 1's plain dot products with them: if not, look at the scores and softmax's axis."
    )
    yield composed(case((2, 1), (2, 1), 1), advice, "query", "key")
    yield case((2, 1), (2, 1), 0.3).hinting(
        "Here the scale is not 1, and with 1 it passes. Are the scores multiplied by the given "
        "scale, exactly once, and before softmax?"
    )
    yield case((3, 2), (3, 2), 0.3).hinting(
        "Here there are three positions, and two features. Is all of the future masked, and does "
        "anything but the given scale depend on the number of features?"
    )
    yield case((1, 2), (1, 2), 0.3).hinting(
        "Here there is one position, so the result is a 1 × 1 matrix that holds 1, and the "
        "gradients are zeros. Do axes of size 1 survive? Does a shortcut return the scores "
        "themselves, or a constant with no graph?"
    )
    for shape in [(3, 3, 2), (2, 2, 4, 3)]:
        yield case(shape, shape, 0.3).hinting(
            "Here batch axes stand in front, and each matrix has to get the weights that it would "
            "get alone. Do the transpose, the mask's sizes and softmax all count their axes from "
            "the end? If you merge the batch axes, do they all come back?"
        )
    for queries, keys in [(2, 4), (4, 2)]:
        yield case((queries, 3), (keys, 3), 0.3).hinting(
            f"Here there are {queries} queries and {keys} keys, and equal numbers pass. Does the "
            "mask have a row for each query and a column for each key, both counted from 0?"
        )
    yield _scores_case([0, 1, 0]).hinting(
        "Here some scores are exactly 0, which is a score like any other. Is the mask decided by "
        "the positions alone, or by the scores' values?"
    )
    yield _scores_case([1002, 1000, 1001]).hinting(
        "Here the scores are large, and only their differences should matter. Can exp overflow, "
        "or is a score clamped on the way?"
    )
    yield _scores_case([1, 2, 5000]).hinting(
        "Here a future key's score is far above the visible ones, and still has to have no effect "
        "on them. Is the future masked before any maximum, sum or softmax is taken? Is its score "
        "replaced, or only lowered by a fixed amount?"
    )
    yield _scores_case([1, 2, 1e30]).hinting(
        "Here a future key's score is 10³⁰, and still has to have no effect. Is it replaced, or "
        "only lowered by a finite amount? Is a row's maximum, or its mean, taken before the future "
        "is masked? Subtracting that rounds the visible scores to one number."
    )
    yield _scores_case([-1e300] * 3).hinting(
        "Here the real scores are hugely negative. Whatever masks the future has to be lower "
        "still, and the visible scores must not all underflow to a weight of 0."
    )
    yield from habit_cases(scaled(0.5), {"query": draw(rng, (2, 2)), "key": draw(rng, (2, 2))}, rng)
    yield Case(
        "the last digits of the weights",
        partial(_exact_weights, draw(rng, (3, 2))),
        hint="Here the future's weights have to be exactly 0, and each row has to add up to 1 to "
        "14 digits. Softmax needs no epsilon and no lower limit: does either take part?",
    )
    yield no_loop_case("positions", lambda n: scaled(1)(*[leaf(np.ones((n, 2)))] * 2))
    yield case((1, 2), (3, 2), 0.3).hinting(
        "Here there is one query, and three keys. It is query 0, so it sees key 0 alone. Is the "
        "mask applied however few queries there are?"
    )
    yield Case(
        "300 positions",
        _long_mask,
        hint="Short sequences pass, and this one is long. Query i sees all the keys up to i. Does "
        "your mask have a fixed size or a window, or count positions in a narrow type?",
    )
    for scale in (0, -0.5):
        yield case((3, 2), (3, 2), scale).hinting(
            f"Here the scale is {scale}. Is it used as it is given, and before the future is "
            "masked? −∞ times 0 is NaN, and times a negative number it is +∞."
        )

    def combined() -> Iterator[Case]:
        sizes = [(1, 1), (1, 3), (3, 1), (2, 3), (3, 2)]
        batches: list[Shape] = [(), (2, 1)]
        for (queries, keys), batch, scale in product(sizes, batches, (0, -1.5)):
            query, key = draw(rng, (*batch, queries, 2)), draw(rng, (*batch, keys, 2))
            remark = f"query of shape {query.shape}, key of shape {key.shape}, scale = {scale}"
            yield from in_every_order(scaled(scale), remark, rng, query=query, key=key)
        for name, x in [("one tensor", draw(rng, (2, 3, 2))), ("zeros", np.zeros((3, 2)))]:
            remark = f"{name} as both query and key"
            yield from in_every_order(lambda x: scaled(0.5)(x, x), remark, rng, x=x)
        for dtype, huge in [("float64", 1.5e308), ("float32", 3e38)]:
            for scores in ([-huge] * 3, [-1000, 0, huge], [huge, 1, 2]):
                yield _scores_case(scores, dtype, -1)

    yield sweep_of("sizes, scales and extreme scores together", combined())


def _long_mask() -> Probe:
    weights = causal_weights(leaf(np.ones((300, 1))), leaf(np.ones((300, 1))), 1)
    yield Observation("how many keys each query sees", (weights > 0).sum(-1))


def _scores_case(scores: list[float], dtype: str = "float64", scale: int = 1) -> Case:
    def probe() -> Probe:
        query, key = leaf(np.ones((3, 1), dtype)), leaf(scale * np.array(scores, dtype)[:, None])
        weights = causal_weights(query, key, scale)
        yield Observation("the weights", weights, tolerance=1e-9 if dtype == "float64" else 1e-5)
        weights[-1, 0].backward()
        finite = all(x.grad is not None and np.isfinite(x.grad.array).all() for x in (query, key))
        advice = (
            "The weights are right, but a gradient is not finite. Does a hidden score reach exp, "
            "and get masked only afterwards? Backward then multiplies its ∞ by 0."
        )
        yield Observation("the gradients are finite", finite, advice, is_telling=True)

    remark = "" if scale == 1 else f", in {dtype}, with scale = {scale}"
    return Case(f"every query gives the three keys the scores {scores}{remark}", probe)


def _exact_weights(vectors: Array) -> Probe:
    weights = causal_weights(leaf(vectors), leaf(vectors), 0.5)
    yield Observation("the weight on later positions", weights.triu(1).sum(), tolerance=0)
    yield Observation("the sum of each row", weights.sum(-1), tolerance=1e-14)


def multi_head_cases(rng: Generator) -> Iterator[Case]:
    def split_in(heads: int) -> Rule:
        return lambda mixed: multi_head(mixed, heads)

    def case(shape: Shape, heads: int) -> Case:
        return shaped_case(split_in(heads), f"heads = {heads}", rng, mixed=draw(rng, shape))

    hint = (
        "This case asks only for the shape (N, L, D). The last axis of mixed holds 3 · heads · d "
        "numbers. Does every reshape keep them all, and are the heads joined side by side? After "
        "a transpose, view may refuse what reshape can do."
    )
    yield shape_case(split_in(2), "heads = 2, mixed of shape (3, 5, 24)", hint, np.ones((3, 5, 24)))
    hint = (
        "Larger sizes give the right shape, and here there is one sample, one head and one "
        "feature. Does every axis of size 1 survive? A squeeze that names no axis drops them all. "
        "Or is a size taken for granted?"
    )
    yield shape_case(split_in(1), "heads = 1, mixed of shape (1, 2, 3)", hint, np.ones((1, 2, 3)))
    advice = (
        "With one head, position 0 sees only itself, and returns its own value. Are the thirds of "
        "the last axis passed on as query, key and value, in that order, and is is_causal given "
        "by name?"
    )
    yield composed(case((1, 2, 3), 1), advice, "mixed")
    yield case((1, 2, 6), 1).hinting(
        "Here query, key and value have two features each, and with one it passes. Is each a "
        "contiguous third of the last axis, and are the scores scaled exactly once?"
    )
    yield case((1, 3, 6), 2).hinting(
        "This is the first case with two heads. Does each attend by itself over the positions, "
        "with its own slice of each third, and with the scale for one head's width?"
    )
    yield case((1, 4, 18), 2).hinting(
        "Here each head has three features, and with one it passes. A head's features are "
        "neighbours. Is that so both where you split the last axis and where you join it?"
    )
    yield case((3, 5, 24), 2).hinting(
        "This is the first case with several samples. Do the samples stay apart from one another "
        "and from the heads, in every reshape?"
    )
    yield case((2, 4, 18), 3).hinting(
        "Here there are three heads, and two pass. Does anything assume their number, or confuse "
        "it with the three parts, query, key and value?"
    )
    yield case((2, 1, 12), 2).hinting(
        "Here there is one position, as when a model starts to write, so each head returns its own "
        "value. Does the positions' axis survive? Does a shortcut return another third of mixed, "
        "or leave the heads unjoined?"
    )
    yield from habit_cases(split_in(2), {"mixed": draw(rng, (1, 2, 6))}, rng)
    yield no_loop_case("heads", lambda n: split_in(n)(leaf(np.ones((1, 2, 3 * n)))))
    yield unrecorded_case(split_in(2), "heads = 2", mixed=draw(rng, (1, 3, 6)))

    def combined() -> Iterator[Case]:
        sizes = [*product((1, 2), (1, 2), (1, 2), (1, 2)), (3, 3, 3, 3), (2, 3, 4, 1)]
        for samples, length, heads, width in sizes:
            mixed = draw(rng, (3 * heads * width, length, samples)).T
            remark = f"a transposed mixed of shape {mixed.shape}, heads = {heads}"
            yield from in_every_order(split_in(heads), remark, rng, mixed=mixed)

    yield sweep_of("sizes together", combined())


def on_device() -> dict[str, Any]:
    table, tokens = sample(4, 6), tensor([[1, 0, 3]], device="cuda")

    def model(tokens: Tensor) -> Tensor:
        rows = F.layer_norm(F.embedding(tokens, table, 0), (6,))
        return Checkpoint.apply(lambda x: multi_head(x, 2), rows)

    longer = generate(model, tokens, 2, lambda scores: scores.argmax(1))
    return with_gradients(model(tokens), table=table) | {"the tokens": longer}
