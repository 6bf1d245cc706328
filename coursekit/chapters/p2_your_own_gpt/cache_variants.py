"""Known mistakes and other right answers for `p2.cache`. Each brings a model with it."""

from coursekit.model import Mistake, Variant, edits_of

from .model_variants import PLAIN

_GROWING = f"""{PLAIN}

class CachedGPT(GPT):
    def step(self, tokens, cache):
        cache = cache or dict(seen=0)
        start, count = cache["seen"], tokens.shape[1]
        h = self.words(tokens) + self.places.weight[start : start + count]
        for n, block in enumerate(self.blocks):
            new = block.norm1(h)
            keys, values = block.split(block.k(new)), block.split(block.v(new))
            if start:
                keys = minitorch.cat([cache[n][0], keys], 2)
                values = minitorch.cat([cache[n][1], values], 2)
            cache[n] = keys, values
            match = block.split(block.q(new)) @ keys.mT / keys.shape[-1] ** 0.5
            match = match + minitorch.full(match.shape[-2:], -1e9).triu(start + 1)
            h = h + block.out((match.softmax(-1) @ values).transpose(1, 2).flatten(2))
            h = h + block.down(block.up(block.norm2(h)).relu())
        cache["seen"] += count
        return self.head(self.norm(h)), cache
"""
_PREALLOCATED = f"""{PLAIN}

class CachedGPT(GPT):
    def step(self, tokens, cache):
        context, width = self.places.weight.shape
        at, store = cache or (0, minitorch.zeros(len(self.blocks), 2, len(tokens), context, width))
        found = []
        for column in tokens.split(1, dim=1):
            h = self.words(column) + self.places.weight[at]
            for block, (keys, values) in zip(self.blocks, store):
                new = block.norm1(h)
                keys[:, at : at + 1], values[:, at : at + 1] = block.k(new), block.v(new)
                query = block.split(block.q(new))
                match = query @ block.split(keys).mT / query.shape[-1] ** 0.5
                weights = match.masked_fill(minitorch.arange(context) > at, -1e9).softmax(-1)
                h = h + block.out((weights @ block.split(values)).reshape(h.shape))
                h = h + block.down(block.up(block.norm2(h)).relu())
            found.append(self.head(self.norm(h)))
            at += 1
        return minitorch.cat(found, 1), (at, store)
"""
_TOKENS_ONLY = f"""{PLAIN}

class CachedGPT(GPT):
    def step(self, tokens, cache):
        everything = tokens if cache is None else minitorch.cat([cache, tokens], 1)
        return self(everything)[:, -tokens.shape[1] :], everything
"""
SECOND_CALL = (
    "The second call is the first to read the cache. Its token has to attend to the old one and "
    "itself, as position 1 of the text. Do its position and its mask know that? Are the cached "
    "keys and values those that forward would use, old before new?"
)
SEVERAL_NEW = (
    "Single new tokens work. When several follow a cache, each has to see all the old keys, its "
    "own, and no later one. Is a mask applied, with its diagonal shifted by the cache's length? "
    "Are the keys and values in the order that the mask assumes, old before new?"
)

ALTERNATIVES = [
    Variant("changes a dictionary in place", source=_GROWING),
    Variant("fills one tensor of the context's size, a token at a time", source=_PREALLOCATED),
]
MISTAKES = edits_of(
    _GROWING,
    Mistake(
        "counts positions or mask from 0 in every call",
        {"weight[start : start + count]": "weight[:count]"},
        hint=SECOND_CALL,
    ),
    Mistake(
        "masks only in the first call",
        {".triu(start + 1)": ".triu(99 if start else 1)"},
        hint=SEVERAL_NEW,
    ),
    Mistake(
        "shares one entry among the blocks",
        {
            "for n, block in enumerate(self.blocks):": (
                "for n, block in ((0, b) for b in self.blocks):"
            )
        },
        hint=(
            "It works with one block. Do two blocks have the same keys for a token, and does the "
            "position move on once in a call, and not in every block?"
        ),
    ),
    Mistake(
        "keeps the cache on the model",
        {
            "cache = cache or dict(seen=0)": (
                "cache = self.kept = self.kept if cache else dict(seen=0)"
            )
        },
        hint="One text works, and two get mixed up. Something about the text is kept on the model, "
        "or in an object that all caches share.",
    ),
    Mistake(
        "remembers only the tokens",
        source=_TOKENS_ONLY,
        hint="The logits are right, but the old tokens go through the whole model again. What does "
        "a new token need from them, in each block?",
    ),
)
