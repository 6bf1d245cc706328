"""Known mistakes and other right answers for `p2.tokenizer`."""

from coursekit.model import Mistake, Variant, edits_of

_WITH_LISTS = """
from collections import Counter


def merge(ids, pair, token):
    result, i = [], 0
    while i < len(ids):
        if i + 1 < len(ids) and (ids[i], ids[i + 1]) == pair:
            result.append(token)
            i += 2
        else:
            result.append(ids[i])
            i += 1
    return result


class Tokenizer:
    def __init__(self, text, vocab_size):
        self.merges, self.vocab = {}, {n: bytes([n]) for n in range(256)}
        ids = list(text.encode())
        for token in range(256, vocab_size):
            counts = Counter(zip(ids, ids[1:]))
            pair = max(sorted(counts), key=counts.get)
            self.merges[pair] = token
            self.vocab[token] = self.vocab[pair[0]] + self.vocab[pair[1]]
            ids = merge(ids, pair, token)

    def encode(self, text):
        tokens = list(text.encode("utf-8"))
        for pair, token in self.merges.items():
            tokens = merge(tokens, pair, token)
        return tokens

    def decode(self, tokens):
        return b"".join(self.vocab[each] for each in tokens).decode(errors="replace")
"""
_EARLIEST_PAIR_FIRST = """
import numpy as np


class Tokenizer:
    def __init__(self, text, vocab_size):
        self.pairs = []
        ids = list(text.encode())
        while 256 + len(self.pairs) < vocab_size:
            codes = np.array(ids[:-1]) * vocab_size + ids[1:]
            self.pairs.append(divmod(int(np.bincount(codes).argmax()), vocab_size))
            ids = self.apply(ids, len(self.pairs) - 1)

    def apply(self, ids, number):
        out = []
        for each in ids:
            out.append(each)
            if tuple(out[-2:]) == self.pairs[number]:
                out[-2:] = [256 + number]
        return out

    def encode(self, text):
        ids = list(text.encode())
        while found := set(zip(ids, ids[1:])) & set(self.pairs):
            ids = self.apply(ids, min(map(self.pairs.index, found)))
        return ids

    def expand(self, token):
        if token < 256:
            return [token]
        return [byte for half in self.pairs[token - 256] for byte in self.expand(half)]

    def decode(self, tokens):
        return bytes(b for token in tokens for b in self.expand(token)).decode("utf-8", "replace")
"""
_IN_ORDER = """\
        for pair, token in self.merges.items():
            tokens = merge(tokens, pair, token)
"""
_BY_COUNT = """\
        while known := [pair for pair in zip(tokens, tokens[1:]) if pair in self.merges]:
            pair = max(known, key=known.count)
            tokens = merge(tokens, pair, self.merges[pair])
"""

ALTERNATIVES = [
    Variant("merges in lists", source=_WITH_LISTS),
    Variant("takes the earliest pair present, and decodes by recursion", {}, _EARLIEST_PAIR_FIRST),
]
MISTAKES = edits_of(
    _WITH_LISTS,
    Mistake(
        "starts from characters",
        {'list(text.encode("utf-8"))': "[ord(each) for each in text]"},
        hint="You start from the numbers of characters, of which there are over a million. Which "
        "256 things can spell any text?",
    ),
    Mistake(
        "loses the last token",
        {"while i < len(ids):": "while i < len(ids) - 1:"},
        hint="The end of the text goes missing. The last token begins no pair: what becomes of it?",
    ),
    Mistake(
        "never merges the training text",
        {"ids = merge(ids, pair, token)": "pass"},
        hint="You learn the same pair again and again. What should have happened to the training "
        "text, and to the old counts, before the next pair is chosen?",
    ),
    Mistake(
        "counts no pair that has a newline",
        {"Counter(zip(ids, ids[1:]))": "Counter(p for p in zip(ids, ids[1:]) if 10 not in p)"},
        hint="No pair with a newline is learned, and a newline is a byte like any other. Is the "
        "text split into lines, or searched with a regular expression, whose dot matches no "
        "newline?",
    ),
    Mistake(
        "encodes by the new text's own counts",
        {_IN_ORDER: _BY_COUNT},
        hint="The right pairs are learned, but where two compete for a letter, the wrong one "
        "wins. Do you go by position, by length or by the new text's counts? Which would "
        "have won in the training text?",
    ),
    Mistake(
        "decodes each token alone",
        {
            'b"".join(self.vocab[each] for each in tokens).decode(errors="replace")': (
                '"".join(self.vocab[each].decode(errors="replace") for each in tokens)'
            )
        },
        hint="A token can hold a part of a character, which means nothing alone. At what point is "
        "it safe to turn bytes into text?",
    ),
    Mistake(
        "refuses bytes that are no text",
        {'errors="replace"': ""},
        hint="A model can write bytes that are not valid UTF-8, and decode has to survive them. "
        "Read what `bytes.decode` can do about errors.",
        error="UnicodeDecodeError",
    ),
)
