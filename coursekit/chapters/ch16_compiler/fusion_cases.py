"""The cases of fusion: pairs of instructions, with each kind of dependence between them."""

from collections.abc import Iterator
from functools import partial

from numpy.random import Generator

from coursekit.checks.sweeps import sweep_of
from coursekit.model import Case, Observation, Probe
from minitorch.compiler.passes import fusion

from . import faults, generated
from .programs import Listing

_EVERY_VIEW = (
    "One instruction sees the other's result through two views. One is equal to the written view, "
    "and the other overlaps it and is not. Does one safe view end your search, or hide the other? "
    "All have to be safe."
)
_PAIRS = {
    "a = exp(x); b = sin(y)": "These have the same shape, and no element in common, so nothing "
    "stands in the way. Do you say yes when no two views overlap?",
    "a = exp(x); b = sin(a)": "The second reads each element at the very index where the first "
    "writes it, which is safe. Is an overlap allowed if the two views are equal?",
    "a[:2] = exp(x[:2]); b[:2] = sin(a[:2])": "The two views of a are equal, but they are two "
    "objects. Do you compare views with ==, or with `is`? Nor need a view fill its buffer.",
    "a[:1] = exp(x[:1]); b[:1] = sin(a[:1])": "Longer views pass, and these have one element, and "
    "so a stride of 0. Do you take that for a reduction, or for broadcasting? Ask is_reduction.",
    "a = exp(x); b[:2] = sin(y[:2])": "These have no buffer in common, but one loop has only one "
    "length. Do you compare the shapes of the views, before any early yes?",
    "a = exp(x); B = sin(X)": "Both have four elements, but one is a vector and one a matrix. Do "
    "you compare the shapes, or only the sizes?",
    "a = exp(x); b[:1] = sin(y[:1])": "These shapes would broadcast, but in one loop the second "
    "instruction would run four times. They have to be equal.",
    "A = exp(X); B = sin(A.T)": "At index (0, 1), the second reads an element that the first "
    "writes at index (1, 0). The two views have one buffer, shape and offset. Do you compare "
    "them whole, strides included?",
    "A = exp(X); B = sin(X.T)": "The two see X in different ways, but neither changes it. Do you "
    "compare reads with reads? Only a write makes the order matter.",
    "a[:3] = exp(x[:3]); b[:3] = sin(a[1:])": "At each index, the second reads the next element, "
    "which is not written yet. Do you compare the views whole, offsets included?",
    "a[1:] = exp(x[:3]); b[:3] = sin(a[:3])": "The second reads what the first wrote one index "
    "earlier. That would be safe from left to right, but the loop may take any order.",
    "a[:2] = exp(x[:2]); b[:2] = sin(a[2:])": "They use one buffer, and no element in common. Do "
    "you ask whether the views overlap, or only whether they share a buffer?",
    "a = exp(x); b = where(x, y, a[::-1])": "Here the last of three inputs reads a in reverse, and "
    "one such clash rules fusion out. Do you look at every input, even after a safe one? If you "
    "test for overlap yourself, does that allow for a negative stride?",
    "a = exp(x); b = add(a, a[::-1])": _EVERY_VIEW,
    "a = exp(x); b = add(a[::-1], a)": _EVERY_VIEW,
    "a = exp(x); b = add(y, a[0])": "The second reads a[0] at every index, with a stride of 0. "
    "That view overlaps the written one and is not equal to it. Is it treated like any other?",
    "a = exp(x); x = sin(y)": "The second overwrites what the first reads, but at the same index, "
    "which is safe. Are equal views allowed in this direction too?",
    "A = exp(X.T); X = sin(B)": "This time it is the second that writes, and the first may not "
    "have read that element yet. Do you compare each one's output with the other's inputs?",
    "a = exp(x[::-1]); x = sin(a)": "The second reads a safely, but it also overwrites x, which "
    "the first reads in reverse. Do you say yes at the first safe pair of views?",
    "a = exp(x); a = sin(y)": "Both write each element of a at the same index, so the later write "
    "still wins. Are equal views allowed for two writes too?",
    "a[:3] = exp(x[:3]); a[1:] = sin(x[:3])": "Both write a[1], at different indices, so the wrong "
    "write could be the last. Do you compare the two outputs with each other?",
    "a[::2] = exp(x[:2]); a[1::2] = sin(x[2:])": "One writes the even elements, and one the odd, "
    "so they have none in common. Do you ask `overlaps`, or go by buffers or bounds?",
    "a = exp(x); a = add(a, y)": "The second changes in place what the first has just written, at "
    "the same index, which is safe. Do you refuse whatever reads its own output?",
    "s = sum(x); b = exp(x)": "The first is a reduction, but the second does not use its result, "
    "so they can share a loop. A reduction's output has the loop's shape, too.",
    "a = exp(x); s = sum(a)": "A sum can take each element as it is made. Equal views are unsafe "
    "only if their writer is a reduction. Do you ask that of the reader?",
    "s = sum(x); x = exp(y)": "The sum has read each element of x before it is overwritten, at "
    "the same index. Do you ask whether the writer is a reduction, or the reader?",
    "s = sum(x); b = divide(x, s)": "The views of s are equal, but the sum is not finished at "
    "index 0. Any use of a reduction's result rules fusion out. Do equal views pass, or get "
    "skipped, before you ask whether their writer is a reduction?",
    "s = max(x); b = divide(x, s)": "A sum passes, and a maximum is a reduction too. Do you ask "
    "is_reduction, or go by the name of the operation?",
    "b = divide(x, s); s = sum(y)": "The sum comes second, and changes s at every index, while the "
    "first still reads it. Do you ask is_reduction of whichever one writes, or only of the first?",
    "s = sum(x); t = sum(x)": "Two reductions with separate results do not disturb each other. Do "
    "you refuse them without a look at their views?",
    "s = sum(x); s = sum(y)": "Both sums add to s at every index, so their totals would mix. Equal "
    "outputs are safe only if neither is a reduction.",
    "a[0] = sum(x[:2]); b[:2] = exp(a[2:])": "The sum writes one element of a, and the second "
    "reads others. For a reduction too, do you ask whether the views overlap?",
}
_SWEEP = (
    "Take each instruction's output in turn, with every view of the other instruction. Which of "
    "those pairs does your code judge otherwise, or never reach? Look for an early return, or a "
    "special case."
)


def _probe(text: str) -> Probe:
    listing = Listing(text)
    if fusion.can_share_loop(*listing.instructions):
        found = "yes"
    else:
        reason = faults.against_fusion(listing)
        found = f"no: {reason}" if reason else "no"
    yield Observation("they can share a loop", found)


def fusion_cases(rng: Generator) -> Iterator[Case]:
    """A right no is shown with its reason, so that a wrong yes stands beside that."""

    def case(text: str) -> Case:
        return Case(f"the instructions {text}", partial(_probe, text))

    yield from (case(text).hinting(hint) for text, hint in _PAIRS.items())
    yield sweep_of("many pairs", map(case, generated.pairs(40))).hinting(_SWEEP)
