"""Made-up stories, a word to a token, whose ends depend on their beginnings."""

import itertools
import random
from collections.abc import Sequence

import minitorch
from minitorch import Tensor

OWNERS = ["ana", "bo", "cy", "dee", "eli", "fay"]
FINDERS = ["gus", "hal", "ivy", "jo", "kit"]
COLOURS = ["red", "blue", "green", "grey", "pink"]
THINGS = ["cup", "hat", "key", "book", "kite", "drum"]
PLACES = ["", "at school", "in the old barn"]
_PLOT = "^ {0} lost a {2} {3} {4} . then {1} found the {2} {3} and gave it to {0} ."
_TEXTS = [
    _PLOT.format(*each) for each in itertools.product(OWNERS, FINDERS, COLOURS, THINGS, PLACES)
]
WORDS = ["_", *sorted({word for text in _TEXTS for word in text.split()})]  # 0 is the padding


def stories() -> tuple[Tensor, Tensor]:
    """All 2,700, shuffled and padded: 2,400 to train on, and 300 to hold out."""
    rows = [[WORDS.index(word) for word in text.split()] for text in _TEXTS]
    random.Random(0).shuffle(rows)
    longest = max(map(len, rows))
    tokens = minitorch.tensor([row + [0] * (longest - len(row)) for row in rows])
    return tokens[:2400], tokens[2400:]


def as_text(tokens: Tensor | Sequence[int]) -> str:
    """Up to the second full stop, where a story ends."""
    text = " ".join(WORDS[token] for token in tokens)
    return (
        "".join(f"{sentence}." for sentence in text.split(".")[:2]) if text.count(".") > 1 else text
    )
