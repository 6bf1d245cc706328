"""Known mistakes and other right answers for `p2.model`."""

from coursekit.model import Mistake, Variant, edits_of

PLAIN = """
import minitorch
from minitorch import nn


class Block(nn.Module):
    def __init__(self, width, heads):
        super().__init__()
        self.heads = heads
        self.q, self.k, self.v, self.out = (nn.Linear(width, width) for _ in range(4))
        self.norm1, self.norm2 = nn.LayerNorm(width), nn.LayerNorm(width)
        self.up, self.down = nn.Linear(width, 4 * width), nn.Linear(4 * width, width)

    def split(self, x):
        return x.reshape(len(x), x.shape[1], self.heads, -1).transpose(1, 2)

    def forward(self, x):
        normed = self.norm1(x)
        q, k, v = (self.split(layer(normed)) for layer in (self.q, self.k, self.v))
        scores = q @ k.mT / q.shape[-1] ** 0.5
        scores = scores.masked_fill(minitorch.ones(scores.shape[-2:]).triu(1).bool(), -1e9)
        x = x + self.out((scores.softmax(-1) @ v).transpose(1, 2).reshape(x.shape))
        return x + self.down(self.up(self.norm2(x)).relu())


class GPT(nn.Module):
    def __init__(self, vocab_size, context, width, heads, depth):
        super().__init__()
        self.words, self.places = nn.Embedding(vocab_size, width), nn.Embedding(context, width)
        self.blocks = nn.ModuleList([Block(width, heads) for _ in range(depth)])
        self.norm, self.head = nn.LayerNorm(width), nn.Linear(width, vocab_size)

    def forward(self, tokens):
        x = self.words(tokens) + self.places.weight[: tokens.shape[1]]
        for block in self.blocks:
            x = block(x)
        return self.head(self.norm(x))
"""
_ROTARY = """
import numpy as np

import minitorch
from minitorch import nn


def rms(x):
    return x / ((x * x).mean(-1, keepdim=True) + 1e-6).sqrt()


def rotated(x):
    half = x.shape[-1] // 2
    angles = minitorch.tensor(np.outer(range(x.shape[1]), 100 ** -(np.arange(half) / half))).float()
    a, b, cos, sin = x[..., :half], x[..., half:], angles.cos(), angles.sin()
    return minitorch.cat([a * cos - b * sin, a * sin + b * cos], -1)


class Block(nn.Module):
    def __init__(self, width, heads):
        super().__init__()
        size = 3 * width // heads
        self.heads = nn.ModuleList([nn.Linear(width, size, bias=False) for _ in range(heads)])
        self.out = nn.Linear(width, width, bias=False)
        self.up, self.down = nn.Linear(width, 4 * width), nn.Linear(2 * width, width)
        nn.init.zeros_(self.out.weight)

    def forward(self, x):
        found, mask = [], minitorch.full((x.shape[1], x.shape[1]), -1e9).triu(1)
        for head in self.heads:
            q, k, v = head(rms(x)).chunk(3, -1)
            found.append((rotated(q) @ rotated(k).mT * q.shape[-1] ** -0.5 + mask).softmax(-1) @ v)
        x = x + self.out(minitorch.cat(found, -1))
        gate, value = self.up(rms(x)).chunk(2, -1)
        return x + self.down(gate * gate.sigmoid() * value)


class GPT(nn.Module):
    def __init__(self, vocab_size, context, width, heads, depth):
        super().__init__()
        self.table = nn.Parameter(0.02 * minitorch.randn(vocab_size, width))
        self.blocks = nn.Sequential(*(Block(width, heads) for _ in range(depth)))

    def forward(self, tokens):
        return rms(self.blocks(self.table[tokens])) @ self.table.T
"""
_BLOCKS = "nn.ModuleList([Block(width, heads) for _ in range(depth)])"
_TIED = {
    "self.norm, self.head = nn.LayerNorm(width), nn.Linear(width, vocab_size)": (
        "self.norm = nn.LayerNorm(width)"
    ),
    "self.head(self.norm(x))": "self.norm(x) @ self.words.weight.T",
}
NO_SOFTMAX = (
    "Attention is not a weighted mean here: all its values are equal, and yet its result changes "
    "with the position. Does a softmax over the keys make each query's weights add up to 1?"
)
NO_ACTIVATION = (
    "The MLP's hidden layer is a linear function of its input, so its two layers can do no more "
    "than one. Is there an activation function between them, and is its result used?"
)

ALTERNATIVES = edits_of(
    PLAIN,
    Variant("has three projections, and leaves every layer as it starts"),
    Variant("has rotary positions, RMS norm, a gated MLP, and a loop over heads", source=_ROTARY),
    Variant(
        "normalises after each half, with dropout",
        {
            "normed = self.norm1(x)": "normed = nn.functional.dropout(x, 0.1, self.training)",
            "return x + self.down(self.up(self.norm2(x)).relu())": (
                "x = self.norm1(x)\n        return self.norm2(x + self.down(self.up(x).relu()))"
            ),
        },
    ),
    Variant(
        "ties the output to small embeddings, as GPT-2 does",
        _TIED
        | {
            f"self.blocks = {_BLOCKS}": f"self.blocks = {_BLOCKS}\n"
            "        for each in self.parameters():\n"
            "            if each.ndim == 2:\n"
            "                nn.init.normal_(each, std=0.02)"
        },
    ),
)
MISTAKES = edits_of(
    PLAIN,
    Mistake(
        "lets a position see the future",
        {".triu(1)": ".triu(99)"},
        hint="A position's logits depend on the tokens after it, or on how many there are. Is the "
        "future masked before a softmax, and does that run over the keys? Does a norm, a scale or "
        "a position's encoding use the length?",
    ),
    Mistake(
        "splits the heads by a reshape alone",
        {"x.shape[1], self.heads, -1).transpose(1, 2)": "self.heads, x.shape[1], -1)"},
        hint="One head is causal, and several are not. Splitting and joining the heads must not "
        "mix the positions. A reshape keeps row-major order, so it cannot bring the heads in front "
        "of them: check both the split and the join, and the axes of the mask.",
    ),
    Mistake(
        "has no positions",
        {
            "self.words, self.places = nn.Embedding(vocab_size, width), "
            "nn.Embedding(context, width)": "self.words = nn.Embedding(vocab_size, width)",
            " + self.places.weight[: tokens.shape[1]]": "",
        },
        hint="Your model ignores the order of the earlier tokens. A weighted mean does not know "
        "the order of its terms: does each position get an encoding of its own, and does attention "
        "see it?",
    ),
    Mistake(
        "hides its blocks from parameters(), or repeats one",
        {_BLOCKS: "[Block(width, heads) for _ in range(depth)]"},
        hint="A greater depth brings no more parameters. Do you make `depth` blocks, each an "
        "object of its own, and can a Module see into the container that holds them?",
    ),
    Mistake(
        "has no residual connections",
        {"x = x + self.out(": "x = self.out(", "return x + self.down(": "return self.down("},
        hint="With these matrices at zero, nothing of the tokens reaches the logits. Residual "
        "connections have to carry them past every one. Does each half of a block add its result "
        "to its input? Is there a further matrix outside the blocks, with no way round it?",
    ),
    Mistake(
        "ties the output to embeddings of variance 1",
        _TIED,
        hint="The first logits are huge. If the table of embeddings also scores the tokens, each "
        "logit is a sum of `width` products with its entries. How large do those start?",
    ),
    Mistake(
        "returns probabilities",
        {"self.head(self.norm(x))": "self.head(self.norm(x)).softmax(-1)"},
        hint="Your model has the other properties, but its loss stays high. The usual cause is a "
        "softmax at the end: cross_entropy applies its own. Otherwise, look at the initial sizes.",
    ),
    Mistake(
        "has no softmax",
        {"-1e9": "0", "scores.softmax(-1)": "scores"},
        hint=NO_SOFTMAX,
    ),
    Mistake("has no activation function", {".relu()": ""}, hint=NO_ACTIVATION),
)
