"""Stage 6: the key-value cache. It is held to its own model's logits, and its work is counted."""

from collections.abc import Iterator
from functools import lru_cache, partial
from itertools import accumulate, pairwise
from typing import Any

from numpy.random import Generator

from coursekit.model import Case, GetAnswer, Observation
from coursekit.standalone import Stage
from minitorch import cat, no_grad

from . import cache_variants as variants
from .probes import CHAPTER_14, READY_MADE, case, holds, perturbed, random_tokens, same
from .tools import counting

_STARTER = """
class CachedGPT(GPT):
    def step(self, tokens, cache):
        raise NotImplementedError  # about 20 lines
"""
_AGREES = "the logits are those of model(tokens)"
_CONTEXT = 36
_SIZES = {"vocab_size": 37, "context": _CONTEXT, "width": 16, "heads": 2}
# The lengths of the pieces, the rows, the depth, and what sets the case apart from those before it.
_PIECES = [
    (
        [1],
        3,
        1,
        "With one token and a cache of None, step has to do just what forward does, and return the "
        "logits and a cache. Is None provided for? Is a norm, a residual connection, the MLP or "
        "the position's embedding left out or misplaced?",
    ),
    (
        [1],
        3,
        1,
        "The first text was right, and this is a second on the same model. A cache of None starts "
        "afresh. Is something left on the model, or in an object that all caches share?",
    ),
    (
        [3],
        3,
        1,
        "One token is right, and three are not. Each needs its own position, and may see no later "
        "token. Does the mask have the rows for positions 0 to 2? Are the scores scaled, and the "
        "heads split and joined, as in forward?",
    ),
    ([1, 1], 3, 1, variants.SECOND_CALL),
    (
        [1, 1, 1],
        3,
        1,
        "The second call is right, and the third is not. Does the returned cache hold the old "
        "keys and values as well as the new, and count all the tokens so far? Does the mask let "
        "the new token see every one of them?",
    ),
    (
        [3, 1],
        3,
        1,
        "Single tokens are right, and here the first piece has three. Does the position move on "
        "by the length of a piece, and are all of its keys and values kept?",
    ),
    ([2, 2], 3, 1, variants.SEVERAL_NEW),
    ([1, 3], 3, 1, variants.SEVERAL_NEW),
    (
        [1, 3, 2],
        3,
        1,
        "The first two pieces are right, and the third is not. Does the count of tokens grow by "
        "the length of every piece, and are all its keys and values kept? Do the positions and the "
        "mask go by that whole count?",
    ),
    (
        [1, 1],
        1,
        1,
        "Three rows work, and one does not. The axis of rows has to stay, even with size 1. Does a "
        "squeeze remove it, or is it taken for another axis?",
    ),
    (
        [1, 1],
        3,
        3,
        "One block is right, and three are not. Does each keep keys and values of its own, made "
        "from its own input? Does the position move on once in a call, and not in every block?",
    ),
    (
        [1, 1, 2],
        3,
        3,
        "Three blocks are right for single tokens, and not for a piece of two. Does every block "
        "get the same mask? Is its offset read from a part of the cache that an earlier block has "
        "already made longer?",
    ),
]


def _cases(rng: Generator, answer: GetAnswer) -> Iterator[Case]:
    tokens = random_tokens(rng, 37, 3, _CONTEXT)

    @lru_cache
    def make(depth: int) -> Any:
        return perturbed(answer()(**_SIZES, depth=depth))

    def causal() -> list[object]:
        with no_grad():
            return [same(make(1)(tokens[:, :2]), make(1)(tokens[:, :4])[:, :2])]

    def in_pieces(lengths: list[int], rows: int, depth: int) -> list[object]:
        model, cache, found = make(depth), None, []
        with no_grad():
            for start, end in pairwise(accumulate(lengths, initial=0)):
                logits, cache = model.step(tokens[:rows, start:end], cache)
                found.append(logits)
            shapes = [str(tuple(each.shape)) for each in found]
            return [", ".join(shapes), same(cat(found, 1), model(tokens[:rows, : sum(lengths)]))]

    def two_texts() -> list[object]:
        model, first, second = make(1), tokens[:1, :4], tokens[1:2, :3]
        with no_grad():
            caches = [model.step(text[:, :-1], None)[1] for text in (first, second)]
            pairs = zip((first, second), caches, strict=True)
            last = [model.step(text[:, -1:], cache)[0] for text, cache in pairs]
            crossed, _ = model.step(first[:, 3:], model.step(second, None)[1])
            expected = cat([model(text)[:, -1:] for text in (first, second)])
            return [same(cat(last), expected), not same(crossed, last[0])]

    def work() -> list[object]:
        model = make(3)
        with no_grad():
            with counting() as whole:
                expected = model(tokens)[:, -1:]
            _, cache = model.step(tokens[:, :-1], None)
            with counting() as last:
                logits, _ = model.step(tokens[:, -1:], cache)
        share = _CONTEXT * last.flops / max(whole.flops, 1)
        return [same(logits, expected), "at most 2" if 0 < share <= 2 else f"{share:.1f}"]

    yield case(
        "the model itself, with no call of step",
        causal,
        holds(
            "the logits stay the same when later tokens are cut off",
            "A cache needs a model that is causal, and has no dropout in eval mode. If you "
            "changed GPT for this stage, run the check of p2.model again.",
        ),
        hint="CachedGPT has to be made and called just as GPT is. Does it inherit from your GPT, "
        "and pass on all five sizes? If you changed GPT, run the check of p2.model again.",
    )
    for number, (lengths, rows, depth, hint) in enumerate(_PIECES, 1):
        yield case(
            f"text {number}: N={rows}, in pieces of length {lengths}, with depth={depth}",
            partial(in_pieces, lengths, rows, depth),
            Observation(
                "the shapes of the logits",
                ", ".join(f"({rows}, {each}, 37)" for each in lengths),
                "Return logits for each of the new tokens, and for no others. They have three "
                "axes, even if N or L is 1.",
            ),
            holds(_AGREES),
            hint=hint,
        )
    yield case(
        "two texts, each with a cache of its own, taking turns",
        two_texts,
        holds(_AGREES),
        holds("earlier tokens affect the logits", "The model has to attend to what came before."),
        hint="One text works, and here two of different lengths take turns. Each step has to go by "
        "its own cache alone. Are the keys, the values or the count of tokens kept on the model?",
    )
    advice = "What is computed again for the old tokens? Products are counted at the engine's @."
    yield case(
        f"the last token of a context of {_CONTEXT}",
        work,
        holds(_AGREES),
        Observation("its FLOPs, in units of F / context", "at most 2", advice),
        hint="Short texts are right, and this one fills the context. The cache has to take that "
        "many tokens. Is a length fixed in your code, or is the cache taken for full one token too "
        "early?",
    )


CACHE = Stage(
    "p2.cache",
    f"{__name__}_answer:CachedGPT",
    _cases,
    variants.MISTAKES,
    variants.ALTERNATIVES,
    starter=_STARTER,
    forbidden=[CHAPTER_14, *READY_MADE],
)
