"""Stage 2: the model. It is judged by its properties, so any design that has them passes."""

import math
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator

from coursekit.model import Case, GetAnswer, Observation
from coursekit.standalone import Stage
from minitorch import Tensor, cat, no_grad
from minitorch.nn import functional as F
from minitorch.optim import Adam

from . import model_variants as variants
from .probes import (
    CHAPTER_14,
    READY_MADE,
    case,
    holds,
    left_operands,
    perturbed,
    random_tokens,
    same,
)

_STARTER = """
from minitorch import nn


class GPT(nn.Module):
    def __init__(self, vocab_size, context, width, heads, depth):
        raise NotImplementedError  # about 35 lines, with forward and a class for the block
"""
_SIZES = {"vocab_size": 23, "context": 7, "width": 32, "heads": 4, "depth": 2}
_COPY_SIZES = {"vocab_size": 4, "context": 4, "heads": 2, "depth": 1}
COPY_STEPS, COPY_BATCH, COPY_TARGET = 50, 16, 0.7
_REPEATABLE = (
    "In eval mode, the logits depend on the tokens of that call alone. Is a mask or a list of "
    "positions kept from an earlier call? Does dropout ignore self.training?"
)
_SEES_THE_FUTURE = (
    "A position depends on those after it, or on how many there are. Are exactly the later keys "
    "set to -inf, before a softmax over the keys? Does a norm or a scale use the length?"
)
_ONE_HEAD = (
    "Here there is a single head, and rows of every length up to the context. All of those have to "
    "work. Does a squeeze remove the axis of heads, or is one axis taken for another?"
)
_MIXED_HEADS = (
    "One head is causal, and four are not. Splitting and joining the heads each take a transpose "
    "as well as a reshape. Does the mask still lie on the two axes of positions?"
)


def _cases(rng: Generator, answer: GetAnswer) -> Iterator[Case]:
    tokens = random_tokens(rng, 23, 3, 7)
    examples = Tensor(rng.integers(4, size=(COPY_STEPS + 10, COPY_BATCH, 4)))

    many_rows = random_tokens(rng, 23, 12, 7)

    def make(**sizes: int) -> Any:
        return answer()(**_SIZES | sizes)

    def shapes() -> Iterator[object]:
        model = make()
        yield from (str(tuple(model(each).shape)) for each in (tokens, tokens[:1, :1]))
        yield np.isfinite(model(tokens).array).all()
        classes = (cls for part in model.modules() for cls in type(part).__mro__)
        yield not any(cls.__module__.startswith(CHAPTER_14) for cls in classes)

    def other_sizes() -> Iterator[object]:
        model = make(vocab_size=3, context=40, width=12, heads=3, depth=1)
        yield str(tuple(model(Tensor(np.arange(40)[None] % 3).long()).shape))

    def growing() -> Iterator[object]:
        model = perturbed(make(depth=1))
        first, longer = model(tokens[:1, :2]), model(tokens)
        yield str(tuple(longer.shape))
        yield same(model(tokens[:1, :2]), first)

    def block_size() -> Iterator[object]:
        one, three = (sum(p.numel() for p in make(depth=n).parameters()) for n in (1, 3))
        share = (three - one) / 2 / 32**2
        yield "8 to 16" if 8 <= share <= 16 else f"{share:.2f}"

    def causal(heads: int) -> Iterator[object]:
        model = perturbed(make(heads=heads))
        whole = model(tokens)
        yield all(same(model(tokens[:, :n]), whole[:, :n]) for n in range(1, 7))

    def independent() -> Iterator[object]:
        model = perturbed(make())
        yield same(cat([model(tokens[n : n + 1]) for n in range(3)]), model(tokens))

    def reads_back() -> Iterator[object]:
        model = perturbed(make(depth=1))
        last, changes = model(tokens)[:, -1], Tensor(tokens.xp.eye(7, dtype=int))
        yield not any(same(model((tokens + each) % 23)[:, -1], last) for each in changes)
        yield not same(model(tokens[:, [5, 4, 3, 2, 1, 0, 6]])[:, -1], last)

    def uses_heads() -> Iterator[object]:
        one, four = perturbed(make(heads=1)), perturbed(make(heads=4))
        layouts = [{name: p.shape for name, p in each.state_dict().items()} for each in (one, four)]
        if layouts[0] == layouts[1]:
            four.load_state_dict(one.state_dict())
        yield not same(four(tokens), one(tokens))

    def residual() -> Iterator[object]:
        model = perturbed(make())
        with no_grad():
            for parameter in model.parameters():
                if parameter.ndim > 1 and 23 not in parameter.shape:
                    parameter.zero_()
        yield not same(model((tokens + 1) % 23), model(tokens))

    def weighted_mean() -> Iterator[object]:
        model = perturbed(make(depth=1))
        with no_grad():
            for parameter in model.parameters():
                if 7 in parameter.shape:
                    parameter.zero_()
        with left_operands() as operands:
            logits = model(tokens[:, [0] * 7])
        vectors = [x.reshape(3, 7, 32) for x in operands if x.shape[-1] == 32 and x.size == 21 * 32]
        # A fixed positional encoding cannot be zeroed, and then this shows nothing either way.
        are_alike = bool(vectors) and np.allclose(vectors[0], vectors[0][:, :1], atol=1e-5)
        yield not are_alike or same(logits, logits[:, [0] * 7])

    def nonlinear() -> Iterator[object]:
        model = perturbed(make(depth=1))
        with left_operands() as operands:
            model(many_rows)
        # An affine function of 32 numbers has a rank of at most 33, however wide it is.
        matrices = [x.reshape(-1, x.shape[-1]) for x in operands if np.isfinite(x).all()]
        hidden = [x for x in matrices if len(x) == many_rows.numel() and x.shape[1] > 33]
        spectra = [np.linalg.svd(x, compute_uv=False) for x in hidden]
        yield not hidden or any(each[33] > 1e-5 * each[0] for each in spectra)

    def gradients() -> Iterator[object]:
        model = perturbed(make())
        _loss(model, tokens, (tokens + 1) % 23).backward()
        yield ", ".join(name for name, p in model.named_parameters() if p.grad is None) or "none"

    def first_loss() -> Iterator[object]:
        logits = make(width=64)(tokens)
        loss = -logits.log_softmax(-1).mean().item()  # what random targets cost, on average
        yield "below 4.14" if loss < math.log(23) + 1 else f"{loss:.2f}"

    def copies() -> Iterator[object]:
        yield copy_loss(make(**_COPY_SIZES), examples) < COPY_TARGET

    advice = "Every position of every row gets a logit for each token, even if N or L is 1."
    listing = ", ".join(f"{name}={size}" for name, size in _SIZES.items())
    yield case(
        f"GPT({listing}), which later cases vary",
        shapes,
        Observation("the shape of the logits, for tokens of shape (3, 7)", "(3, 7, 23)", advice),
        Observation("the shape of the logits, for tokens of shape (1, 1)", "(1, 1, 23)", advice),
        holds(
            "the logits are finite",
            "Does the mask's -inf go straight into a softmax, and does every query see at least "
            "its own key? 0 times -inf is NaN too.",
        ),
        holds("it has no part of chapter 14's model", "Write the block and the model yourself."),
        hint="The model has to take tokens of shape (N, L), for any L from 1 to context. Do the "
        "shapes fit where the heads are split and joined? Do the mask and the positions go by L? "
        "Does a squeeze remove an axis of size 1?",
    )
    yield case(
        "vocab_size=3, context=40, width=12, heads=3",
        other_sizes,
        Observation("the shape of the logits, for tokens of shape (1, 40)", "(1, 40, 3)"),
    ).hinting(
        "The first sizes work, and these do not. Is a length or a number of heads fixed in your "
        "code, or does one size stand in for another, as vocab_size for context?"
    )
    yield case(
        "a short row, then a larger batch, and the short row again, in eval mode",
        growing,
        Observation("the shape of the logits, for tokens of shape (3, 7)", "(3, 7, 23)"),
        holds("the short row gets the same logits both times", _REPEATABLE),
    ).hinting(_REPEATABLE)
    advice = (
        "A standard block has four square matrices, and an MLP four times as wide. Do the heads "
        "divide the width among them? Does each block have parameters of its own, which "
        "`parameters()` finds?"
    )
    yield case(
        "depth=1, and depth=3",
        block_size,
        Observation("the parameters that a block adds, in units of width²", "8 to 16", advice),
    )
    for heads, advice, hint in [(1, _SEES_THE_FUTURE, _ONE_HEAD), (4, _MIXED_HEADS, "")]:
        claim = holds("the logits stay the same when later tokens are cut off", advice)
        yield case(f"causality, with heads={heads}", partial(causal, heads), claim, hint=hint)
    advice = "Something mixes the rows of a batch. Look at each reshape, and each softmax or mean."
    yield case(
        "three rows, together and one by one", independent, holds("the logits agree", advice)
    )
    yield case(
        "the last position's logits, with depth=1",
        reads_back,
        holds(
            "every token affects them",
            "A query has to see its own key and all before it. Does the mask hide too much? Do "
            "the weights multiply the values, and is attention's result used?",
        ),
        holds(
            "the order of the earlier tokens affects them",
            "Attention has to be able to tell the positions apart. Is each encoded differently, "
            "and does that reach the queries and keys?",
        ),
    )
    advice = "The number of heads makes no difference. Each head needs a softmax of its own."
    yield case(
        "the same parameters, with heads=1 and heads=4",
        uses_heads,
        holds("the logits differ", advice),
    )
    advice = "A block whose matrices are zero should pass its input on, by residual connections."
    yield case(
        "zeros in every matrix that has no axis of vocab_size",
        residual,
        holds("the logits still depend on the tokens", advice),
    )
    yield case(
        "one token repeated, with zeros for the positional embeddings",
        weighted_mean,
        holds("all positions get the same logits", variants.NO_SOFTMAX),
    )
    yield case(
        "the MLP's hidden layer, for 84 tokens",
        nonlinear,
        holds("it is more than a linear function of its input", variants.NO_ACTIVATION),
    )
    advice = (
        "The logits do not depend on these parameters. Is a layer never called, or its result not "
        "passed on to the next? Does the path leave the graph, as through NumPy?"
    )
    yield case(
        "one backward pass",
        gradients,
        Observation("parameters with no gradient", "none", advice),
        hint="This is the first backward pass, and it has to get from the logits to every "
        "parameter. Is a tensor that it needs changed in place, as by += or masked_fill_? Does the "
        "path leave the graph, as through NumPy?",
    )
    advice = "A fresh model should be close to uniform. Why do its logits start so large?"
    yield case(
        "a fresh model, with width=64",
        first_loss,
        Observation("its loss on random targets, where ln 23 is 3.14", "below 4.14", advice),
    )
    advice = (
        "It has the other properties, but learns slowly or not at all. Are its outputs plain "
        "logits? Do the tokens and the positions start at about the same size?"
    )
    yield case(
        f"{COPY_STEPS} steps of Adam, at learning to name the token before the present one",
        copies,
        holds(f"the loss on new rows falls below {COPY_TARGET}", advice),
        hint="One backward pass works, and here there are many, in training mode. Each call has to "
        "build a graph of its own. Is a tensor that is computed from parameters kept from "
        "__init__, or from an earlier call?",
    )


def copy_loss(model: Any, examples: Tensor) -> float:
    """Train on the first batches to name each token's predecessor, and test on the others."""
    before = [0, *range(examples.shape[-1] - 1)]
    optimizer = Adam(model.parameters(), lr=0.005)
    for batch in examples[:COPY_STEPS]:
        optimizer.zero_grad()
        _loss(model, batch, batch[:, before]).backward()
        optimizer.step()
    model.eval()
    unseen = examples[COPY_STEPS:].flatten(0, 1)
    return float(_loss(model, unseen, unseen[:, before]).item())


def _loss(model: Any, tokens: Tensor, targets: Tensor) -> Tensor:
    return F.cross_entropy(model(tokens).flatten(0, 1), targets.flatten())


MODEL = Stage(
    "p2.model",
    f"{__name__}_answer:GPT",
    _cases,
    variants.MISTAKES,
    variants.ALTERNATIVES,
    seconds=20,
    starter=_STARTER,
    has_mutants=False,
    forbidden=[
        CHAPTER_14,
        *READY_MADE,
        ".scaled_dot_product_attention",
        ".causal_weights",
        "minitorch.nn.functional.sequences.scaled_dot_product_attention",
        "minitorch.nn.functional.sequences.causal_weights",
    ],
)
