"""Stage 1: a byte-pair tokenizer. No case has a tie that changes what is expected."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import pairwise

from numpy.random import Generator

from coursekit.model import Case, GetAnswer, Observation
from coursekit.standalone import Stage

from . import tokenizer_variants as variants
from .probes import case

_STARTER = """
class Tokenizer:
    def __init__(self, text, vocab_size):
        raise NotImplementedError  # about 25 lines, with encode and decode
"""
_LEARNED = (
    "Each new token stands for the most frequent pair in the training text as it is by then, with "
    "all the earlier merges made. Are the counts brought up to date after each merge?"
)
_ENCODED = (
    "The right pairs are learned. A new text has to go through what the training text went "
    "through: the same merges, in the same order, each from left to right, wherever its pair "
    "occurs."
)
_FIRST = (
    "The first new token is number 256, and stands for the most frequent pair of neighbouring "
    "bytes. Is every pair counted, from the first to the last, and does learning go on until "
    "there are vocab_size tokens?"
)
_FIRST_MERGE = (
    "This is the first merge: token 256 has to be learned, encoded and decoded. Does a loop look "
    "past the last token for the second half of a pair? Is 256 taken for a byte, or a pair that "
    "was never learned looked up?"
)
_ENDS = (
    "Here the best pair wins by one, and stands at an end of the text. Does the count take in both "
    "the very first pair and the very last? Is the winner chosen by its count, and not by its "
    "position or its bytes?"
)
_ONCE = (
    "Every pair here occurs once. Learning goes on until there are vocab_size tokens, however "
    "rare the best pair is. Do you stop at a minimum count?"
)
_EVERYWHERE = (
    "One occurrence of the pair is merged. Here there are two, and both have to be. Does the merge "
    "go on to the end of the text, and keep its place as the list gets shorter?"
)
_SIDE_BY_SIDE = (
    "Occurrences that stand apart are merged. Here they touch, and each still has to be. If tokens "
    "are replaced as text, does one match use up a separator that the next one needs? If you loop, "
    "is a token skipped after a match?"
)
_WHOLE_TEXT = (
    "The pair is merged in longer texts. Here it is the whole text, which has to become a single "
    "token. Does encode stop, or never start, when only two tokens are left? Does it look for a "
    "pair when only one is?"
)
_OVERLAP = (
    "In aaa the pair a a counts twice, although only one of the two can be merged. Does your way "
    "of counting, such as str.count or a regular expression, skip overlapping matches?"
)
_RUN = (
    "In a run of one letter the pairs overlap. Merging goes from the left, and a byte that has "
    "been merged is used up. Does your loop move on by two after a match?"
)
_NESTED = (
    "The second token is made of the first and a byte, so learning and encoding both have to merge "
    "the result of a merge. Are pairs found afresh each time, can they hold a number above 255, "
    "and does decode expand a token all the way?"
)
_NESTED_RIGHT = (
    "A learned token works as the left half of a pair, and here it is the right half. If a pair "
    "is packed into one number, can that half exceed 255? Are both halves counted, merged and "
    "expanded alike?"
)
_ABSENT = (
    "The first merge finds nothing in this text, and the second still has to be made, with its own "
    "token number. Does encode stop as soon as one merge changes nothing, or number the tokens by "
    "the merges that it has made?"
)
_LONG = (
    "Short texts work, and this one has 1,800 bytes. Does a function call itself for each token, "
    "or is the text cut off or taken in chunks?"
)
_OLDER_WINS = (
    "Two merges compete for the b here, and the older one has to win. Does encode take the "
    "leftmost pair, the longest known piece or the newest merge instead?"
)
_WHOLE_TOKENS = (
    "The learned pair is 97, 10, and this text also has 97, 101. If tokens are written as digits "
    "and replaced as text, can a match begin or end inside a number?"
)
# Pairs that a learner's way of splitting, cleaning or searching a text would lose.
_ANY_BYTE = {
    "a ": "a space",
    " a": "a space",
    "a\n": "a newline",
    "\na": "a newline",
    "\r\t": "a carriage return and a tab",
    "Ab": "a capital letter",
    ".\\": "a dot and a backslash",
    "\0a": "the byte 0",
}
_DECODED = "Decoding expands each token into all of its bytes, in order, and then reads UTF-8."
_LOSSLESS = (
    "Any text has to come back exactly: one that is empty or a single byte, and one with unusual "
    "whitespace or unseen characters. Is anything stripped, split, normalized or left out on the "
    "way? Does encode need at least one pair?"
)


def _cases(rng: Generator, answer: GetAnswer) -> Iterator[Case]:
    def learning(
        training: str,
        merges: int,
        text: str,
        learned: str = _LEARNED,
        encoded: str = _ENCODED,
        expanded: str = _DECODED,
    ) -> Case:
        pairs = _pairs(training, merges)
        assert pairs is not None
        pieces, split = ["".join(pair) for pair in pairs], list(text)
        for pair in pairs:
            split = _merged(split, pair)
        tokens = [256 + pieces.index(each) if each in pieces else ord(each) for each in split]

        def run() -> Iterator[object]:
            tokenizer = answer()(training, 256 + merges)
            yield repr([tokenizer.decode([256 + n]) for n in range(merges)])
            yield _listed(tokenizer.encode(text))
            yield repr(tokenizer.decode(tokens))

        return case(
            f"Tokenizer({training!r}, {256 + merges})",
            run,
            Observation("the new tokens, each decoded alone", repr(pieces), learned),
            Observation(f"encode({text!r})", str(tokens), encoded),
            Observation("decoding the right tokens", repr(text), expanded),
            hint=learned if encoded == _ENCODED else encoded,
        )

    def only_bytes() -> Iterator[object]:
        tokenizer = answer()("abc", 256)
        tokens = tokenizer.encode("né")
        yield from (type(tokens).__name__, _listed(tokens), tokenizer.decode([110, 195, 169]))

    def round_trips() -> Iterator[object]:
        tokenizer = answer()("déjà vu, ∂y/∂x = ∂y/∂u · ∂u/∂x, déjà lu", 266)
        yield from (repr(tokenizer.decode(tokenizer.encode(each))) for each in unusual)

    def decoded(tokens: list[int]) -> Iterator[object]:
        yield answer()("abc", 256).decode(tokens.copy())

    def used_again() -> Iterator[object]:
        tokenizer, tokens = answer()("abab", 257), [256, 99]
        tokenizer.decode(tokens)
        tokenizer.encode("abc").append(100)
        yield from (_listed(tokens), _listed(tokenizer.encode("abc")))

    def two_tokenizers() -> Iterator[object]:
        first, _ = answer()("abab", 257), answer()("cdcd", 257)
        yield from (_listed(first.encode("abcd")), first.decode([256]))

    yield case(
        "a vocabulary of 256, with no merges",
        only_bytes,
        Observation("what encode returns", "list", "Return a plain list of integers."),
        Observation("encode('né')", "[110, 195, 169]", "The first 256 tokens are UTF-8's bytes."),
        Observation("decode([110, 195, 169])", "né", "One character can take several tokens."),
        hint="With no merges, encode gives a text's bytes in UTF-8, and decode reads them back "
        "together. Does your code need at least one merge, or decode each byte alone?",
    )
    yield learning("abab", 1, "cabba", _FIRST).hinting(_FIRST_MERGE)
    yield from (learning(each, 1, "abzy", _ENDS) for each in ("abzyzy", "zyabab", "zyzyab"))
    yield case(
        "Tokenizer('abcd', 257)",
        lambda: [len(answer()("abcd", 257).encode("abcd"))],
        Observation("the length of encode('abcd')", 3),
    ).hinting(_ONCE)
    yield learning("abab", 1, "abcab", encoded=_EVERYWHERE)
    yield learning("abab", 1, "ababab", encoded=_SIDE_BY_SIDE)
    yield learning("abab", 1, "ab", encoded=_WHOLE_TEXT)
    yield learning("aaa.aaa,bcbcbc", 1, "aaa aaaa", _OVERLAP, _RUN)
    for pair, what in _ANY_BYTE.items():
        hint = (
            f"Pairs of small letters work, and the most frequent pair here has {what}. Every byte "
            "counts alike. Is the text split, stripped or cleaned, is 0 taken for nothing, or "
            "does a regular expression treat this character specially?"
        )
        yield learning(f"{pair}x{pair}y{pair}zbcbc", 1, f"{pair}b{pair}", hint, hint, hint)
    yield learning("a\nxa\n", 1, "aea\n", _WHOLE_TOKENS, _WHOLE_TOKENS)
    yield learning("abc.abc,abc;ab", 2, "abcab", _NESTED)
    yield learning("cab.cab,cab;ab", 2, "cabab", _NESTED_RIGHT, _NESTED_RIGHT, _NESTED_RIGHT)
    yield learning("ab.ab,ab;cd-cd", 2, "cd", encoded=_ABSENT)
    yield learning("bc.bc,bc;bc ab-ab+ab", 2, "ababc", encoded=_OLDER_WINS)
    for length, merges in [(30, 3), (70, 5)]:
        while _pairs(training := _random_text(rng, length), merges) is None:
            pass
        yield learning(training, merges, _random_text(rng, 30))
    yield case(
        "Tokenizer('ééé', 257)",
        lambda: [_listed(answer()("ééé", 257).encode("é"))],
        Observation("encode('é')", "[256]"),
        hint="Here the training text is not ASCII, and a token may hold any bytes. Are the pairs "
        "counted in its UTF-8 bytes?",
    )
    yield case(
        "Tokenizer('abab', 257), on a long text",
        lambda: [len(answer()("abab", 257).encode("cab" * 600))],
        Observation("the length of encode('cab' * 600)", 1200),
    ).hinting(_LONG)
    unusual = ["", "a", " two  spaces\n\ta tab ", "∂u/∂y, déjà", "勾配\x00ÿ"]
    unusual += ["\ufeffe\u0301\r\n", "\U0001d11e"]
    yield case(
        "texts unlike the training text",
        round_trips,
        *(Observation(f"decode(encode({each!r}))", repr(each)) for each in unusual),
        hint=_LOSSLESS,
    )
    advice = (
        "Bytes that are not valid UTF-8 become the replacement character, and all the text around "
        "them stays. Do they raise an error, are they dropped, or is the whole text then read in "
        "another way?"
    )
    for broken in ([110, 195], [195, 169, 255, 110]):
        yield case(
            f"the tokens {broken}, which are not valid UTF-8",
            partial(decoded, broken),
            Observation(f"decode({broken})", bytes(broken).decode(errors="replace")),
            hint=advice,
        )
    yield case(
        "Tokenizer('abab', 257), used more than once",
        used_again,
        Observation(
            "the tokens [256, 99], after decode has read them",
            "[256, 99]",
            "The caller still needs that list. Does decode expand or use up the tokens in place?",
        ),
        Observation(
            "encode('abc'), after the caller has added to its first result",
            "[256, 99]",
            "Each call returns a list of its own. Is a result kept, and handed out again?",
        ),
    )
    yield case(
        "Tokenizer('abab', 257), after Tokenizer('cdcd', 257) has been made too",
        two_tokenizers,
        Observation("encode('abcd')", "[256, 99, 100]"),
        Observation("decode([256])", "ab"),
        hint="Making a second tokenizer must not change the first. Where does each keep what it "
        "learned?",
    )


def _listed(tokens: Iterable[int]) -> str:
    """As text, since what is said about two arrays that differ does not suit tokens."""
    return str([int(each) for each in tokens])


def _random_text(rng: Generator, length: int) -> str:
    return "".join(rng.choice(list("ab c"), length, p=[0.45, 0.3, 0.15, 0.1]))


def _pairs(text: str, count: int) -> list[tuple[str, str]] | None:
    """The pairs that byte-pair encoding learns from an ASCII text, or None if there is a tie."""
    split, pairs = list(text), []
    for _ in range(count):
        (pair, most), *others = Counter(pairwise(split)).most_common(2)
        if others and others[0][1] == most:
            return None
        pairs.append(pair)
        split = _merged(split, pair)
    return pairs


def _merged(split: list[str], pair: tuple[str, str]) -> list[str]:
    result: list[str] = []
    for piece in split:
        if result and (result[-1], piece) == pair:
            result[-1] += piece
        else:
            result.append(piece)
    return result


TOKENIZER = Stage(
    "p2.tokenizer",
    f"{__name__}_answer:Tokenizer",
    _cases,
    variants.MISTAKES,
    variants.ALTERNATIVES,
    starter=_STARTER,
    forbidden=["tokenizers", "tiktoken", "sentencepiece", "transformers"],
)
