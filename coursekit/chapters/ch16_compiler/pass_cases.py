"""The cases of the two passes that remove instructions."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial

from numpy.random import Generator

from coursekit.checks.sweeps import sweep_of
from coursekit.model import Case, Observation, Probe
from minitorch.compiler import Instruction, Program
from minitorch.compiler.passes import dead_code, repeats

from . import faults, generated
from .programs import Listing

_DEAD = {
    "a = exp(x); out = sin(x)": "",
    "a = exp(x); out = sin(a)": "The output is not made from the input directly. What does a "
    "needed instruction need in its turn? And do those that you keep come out in their old order?",
    "a = exp(x); b = sin(a); c = cos(b); out = sin(c)": "Here need has to travel back through "
    "three instructions. In which direction do you walk, and does the set grow as you go?",
    "a = exp(x); b = sin(a); c = cos(b); out = sin(x)": "Here a and b are read, but only by "
    "instructions that are dead themselves, so the whole chain has to go. Do you count the reads "
    "of those that you drop, or stop removing too soon?",
    "a = exp(x); b = sin(x); c = cos(x); out = where(a, b, c)": "A needed instruction needs all "
    "of its inputs, and this one has three. Do you follow each, and keep their writers in order?",
    "a = exp(x); out = sin(a); out2 = cos(a)": "Two outputs need the same instruction. Do you "
    "start from every output, and keep each instruction once?",
    "a = exp(y); x = add(x, a)": "This program has no outputs, but its caller will see x change, "
    "so both instructions stay. Do the inputs count as visible, even with no output? And is all "
    "that a change in place reads needed?",
    "a = exp(x); check(a); out = sin(x)": "A check writes nothing, but it may raise, so it stays. "
    "Do you ask has_effect? And does an instruction that stays for its effect still need what it "
    "reads?",
    "a = inv(x); out = sin(x)": "Nobody reads a, but inv may raise, so it stays. An instruction "
    "with a result can have an effect too. Do you ask has_effect, or guess from something else?",
    "r = random(); b = sin(r); out = random()": "Nobody needs r. But without that draw, the next "
    "one would give other numbers, so it stays. That is no reason to keep what reads its result.",
    "a = copy(0); a[:2] = exp(x[:2]); out = sin(a)": "Two instructions write a, and the later "
    "fills only a part. Does a buffer stop being needed at a write, or do you remember only one "
    "writer for each?",
    "out = exp(x); out = exp(x)": "Both instructions write a visible buffer, so both stay, though "
    "they are alike. Does an output stop being needed at its last write? Or do you merge repeats, "
    "which is another pass's job?",
    "a = exp(x); a = cos(x); out = sin(a)": "This time the later write fills all of a. Even so, "
    "the exercise takes no write to undo an earlier one. Do you look at how much is written?",
    "a[:2] = exp(x[:2]); out[:2] = sin(a[2:])": "The write and the read use different parts of a. "
    "The exercise goes by buffers, so the write is needed. Do you compare views?",
    "a = exp(x); out = sin(a); a = cos(x)": "The last write to a comes after the last read of it, "
    "so nobody sees it. Only a later reader makes a write needed. Do you keep every writer of a "
    "needed buffer, wherever it stands?",
    "a = exp(x); a = add(a, y); out = sin(x)": "The change in place reads a, but nothing after it "
    "does. Does an instruction count as its own reader?",
    "a = exp(x); a = inv(a); out = sin(x)": "inv stays for its effect, and it reads the buffer "
    "that it writes. Is what it reads needed, even then?",
    "a = exp(x); a = inv(y); out = sin(x)": "inv stays for its effect, and nobody reads a. Does "
    "what a kept instruction writes become needed, where only what it reads should?",
    "a, b = pair(x); c, d = pair(y); out = add(a, d)": "These instructions have two results each, "
    "of which one is used. Any one is enough. Do you ask for all, or look at only one of them?",
    "a, b = pair(x); c = exp(a); out = sin(b)": "The pair stays for b. That does not make its "
    "other result needed, or what reads it. Does need flow only from a reader back to a writer?",
    "; ".join(["b = cos(x)"] * 3 + ["a = exp(x)"] + ["c = cos(y)"] * 6 + ["out = sin(a)"]): "Short "
    "programs pass, and this one keeps positions 3 and 10. Do they come out in their old order? A "
    "set has no order, even one of integers, and as text 10 comes before 3.",
    "a = exp(x); b = sin(a)": "All of this is dead, so the result has no instructions. Is the "
    "last one always kept, or an empty list taken for a failure?",
    "": "A program may have no instructions. Does your code take a last one for granted?",
}
_REPEATS = {
    "a = exp(x); b = exp(x); out = add(a, b)": "",
    "a = exp(x); b = sin(x); c = exp(y); out = add(b, c)": "Nothing is repeated here, so nothing "
    "goes, even if it is dead. Does your key hold both the operation and what it reads?",
    "a = subtract(x, y); b = subtract(y, x); out = add(a, b)": "These read the same buffers in "
    "another order, and give other numbers. `reads` is a set. Does your key hold the recipe?",
    "a[:2] = exp(x[:2]); b[:2] = exp(x[2:]); out = add(a, b)": "These read different parts of one "
    "buffer. Does your key hold the recipe, which has the views, or only their buffers?",
    "a = copy(x); n = copy(x); out = add(a, n)": "n holds integers, so these copies give different "
    "numbers. The recipe also has the dtype and the layout of the result. Does your key?",
    "a = copy(2); b = copy(2); out = add(a, b)": "These read only a constant, and are repeats like "
    "any others. Do you pass over copies, or instructions that read nothing that was written?",
    "a = exp(x); b = exp(x); c = sin(a); d = sin(b); out = add(c, d)": "The sines differ as they "
    "are written, and are the same once b has become a. Do you rename an instruction before you "
    "make its key?",
    "a = exp(x); b = exp(x); c = exp(x); out = add(b, c)": "The same work is done three times, and "
    "both repeats have to lead to the first. Does a removed instruction take the first one's "
    "place in your records, or does a new renaming replace the old?",
    "a = exp(x); x = add(x, y); b = exp(x); out = add(a, b)": "The two exponentials look the same, "
    "but x changes between them, so both have to stay. Does that write count, though it is in "
    "place and not shareable? Is it noted for the buffer x, and looked up when b is compared with "
    "a?",
    "a = exp(x); x = sin(y); b = exp(x); out = add(a, b)": "x is overwritten here by an "
    "instruction that does not read it. Does every write count, or only a change in place?",
    "a = exp(x); x[:2] = sin(y[:2]); b = exp(x); out = add(a, b)": "Only a part of x is written "
    "here, through another view. Do you keep track of writes by buffer, or by view?",
    "a = exp(x); x = inv(y); b = exp(x); out = add(a, b)": "Here an instruction with an effect "
    "writes x. Is its write counted like any other?",
    "a = exp(x); y = add(y, x); b = exp(x); out = add(a, b)": "Something is written between the "
    "two exponentials, but nothing that they read. Does a write spoil only the results that were "
    "computed from its buffer?",
    "a = exp(x); b = sin(a); x = cos(y); c = sin(a); out = add(b, c)": "x changes, but a was "
    "computed before that, and keeps its values, so c repeats b. Does a write spoil only what "
    "reads its buffer directly, or also what was made from that?",
    "a = exp(x); check(y); b = exp(x); out = add(a, b)": "The check between the two exponentials "
    "has an effect, but writes nothing. Do you forget earlier results at an effect?",
    "a = exp(x); b = exp(x); x = sin(y); out = add(a, b)": "x is written only after both "
    "exponentials. Do you go by the writes so far, or by all the writes of the program?",
    "a = add(x, y); y = sin(x); b = add(x, y); out = add(a, b)": "Here it is the second operand "
    "that changes between the two sums. Do you keep track of every buffer that is read?",
    "a = where(x, x, y); y = sin(x); b = where(x, x, y); out = add(a, b)": "Here it is the last of "
    "three operands that changes. Do you keep track of them all?",
    "a = exp(x); x = sin(y); b = exp(x); c = exp(x); out = add(b, c)": "After the write, b is new "
    "work, and c repeats b, so only c goes. Does b take the place of the stale a in your records? "
    "Or does a write also spoil results that are computed after it?",
    "a = exp(x); x = sin(y); b = exp(x); x = cos(y); c = exp(x); out = where(a, b, c)": "x changes "
    "twice here, so all three results differ. Do you count its writes, or only note that it has "
    "been written?",
    "a = exp(x); b = add(a, y); y = sin(y); c = add(a, y); out = add(b, c)": "y changes between "
    "the sums, so both have to stay. Their other operand is a temporary, with a write of its own. "
    "Can that hide the write to y, as when a key holds only the greatest count of writes? Each "
    "buffer has to count.",
    "a = exp(x); b, x = pair(y); c = exp(x); out = add(a, c)": "Between the two exponentials, an "
    "instruction writes two buffers. Do you count the write to each, or only to the first?",
    "a = random(); b = random(); out = add(a, b)": "Two draws have equal recipes, and are not the "
    "same draw. Do you ask is_shareable?",
    "a = exp(x); out = exp(x); b = exp(x); out2 = sin(b)": "The caller needs out to be written. It "
    "is not shareable, so it neither goes nor stands for another. And a still stands for b.",
    "a = exp(x); b = exp(x); a = add(a, y); out = add(a, b)": "a is changed later, so it cannot "
    "stand for b. Do you ask is_shareable of the instruction that stays, too?",
    "a = exp(x); b = exp(x); b = add(b, y); out = add(a, b)": "b is changed later, and a must not "
    "be. Do you ask is_shareable of the instruction that goes?",
    "out = exp(x); a = exp(x); b = exp(x); out2 = add(a, b)": "The first exponential is not "
    "shareable, so a stays, and stands for b. Does the first one keep a out of your records?",
    "a = exp(x); b = exp(x); x = copy(b)": "The copy is not shareable, and still has to read a in "
    "place of b. Is every instruction renamed, whether it is shareable or not?",
    "a = exp(x); check(a); check(a)": "A check that has passed once will pass again, so it is "
    "shareable, though it has an effect and no output. Do you leave that to is_shareable?",
    "a, b = pair(x); c, d = pair(x); out = add(c, d)": "This repeat has two results. Is each "
    "replaced by the first instruction's result in the same position? `writes` is a set, with no "
    "order.",
    "a = inv(x); b = inv(x); out = add(a, b)": "inv may raise, but the second would do as the "
    "first did, so it is shareable. Do you leave that to is_shareable, or ask has_effect?",
    "a = copy(0); b = exp(a); a[:2] = copy(x[:2]); c = exp(a); out = add(b, c)": "What changes "
    "between the two exponentials is a temporary here. Do you count writes to inputs alone?",
    "a = exp(x); b = exp(x); c = add(a, y); y = sin(y); d = add(b, y); e = add(a, y); "
    "out = where(c, d, e)": "Once b has become a, all three sums look alike. But y changes after "
    "c, so d stays, and e goes as a repeat of d. Do you look for writes, or count them, on the "
    "buffers of the renamed instruction?",
    "": "A program may have no instructions. Does your code take a first one for granted?",
}

_Run = Callable[[Program], Program]
_Diagnose = Callable[[Listing, Sequence[Instruction]], str]


def _after(run: _Run, diagnose: _Diagnose, advice: str, text: str) -> Probe:
    listing = Listing(text)
    program, result = listing.program, run(listing.program)
    yield Observation(
        "what is returned", type(result).__name__, "Use program.with_instructions.", is_telling=True
    )
    is_sequence = isinstance(result.instructions, Sequence)
    remark = "An iterator, such as `reversed` gives, is used up by its first reader. Make a list."
    yield Observation(
        "its instructions are a list or a tuple", is_sequence, remark, is_telling=True
    )
    found = listing.text_of(result.instructions)
    yield Observation("your program", found, is_context=True)
    yield Observation("the fault", diagnose(listing, result.instructions), advice)
    yield Observation("the instructions", found, advice)
    is_same = (result.inputs, result.outputs) == (program.inputs, program.outputs)
    yield Observation(
        "it has the same inputs and outputs",
        is_same,
        "Use program.with_instructions.",
        is_telling=True,
    )
    yield Observation(
        "the given program is unchanged",
        tuple(program.instructions) == listing.instructions,
        "Build a new list: the compiler still needs the program that it gave you.",
        is_telling=True,
    )


def _cases(
    probe: Callable[[str], Probe], hinted: Mapping[str, str], others: Iterable[str], hint: str
) -> Iterator[Case]:
    def case(text: str) -> Case:
        return Case(f"the program {text or 'with no instructions'}", partial(probe, text))

    yield from (case(text).hinting(each) for text, each in hinted.items())
    yield sweep_of("many short programs", map(case, others)).hinting(hint)


def dead_code_cases(rng: Generator) -> Iterator[Case]:
    """Programs with dead code, and with code that only looks dead."""
    advice = (
        "Go from the end, with the visible buffers as the needed ones. An instruction stays if it "
        "writes one of those. Do you compare buffers with buffers, and not with views?"
    )
    hint = (
        "The fault below names the last instruction that you get wrong. Go from the end up to "
        "it, and compare the buffers that are needed there with your own set."
    )
    probe = partial(_after, dead_code.remove_dead, faults.in_dead_code, advice)
    return _cases(probe, _DEAD, generated.programs(20, 7), hint)


def repeat_cases(rng: Generator) -> Iterator[Case]:
    """Programs with repeats, and with work that only looks repeated."""
    advice = (
        "There are three steps: find that the second recipe is known, note that the buffer b is "
        "replaced by the buffer a, and rename each later instruction. `renamed` takes a dict of "
        "buffers, not of views, and returns a copy."
    )
    hint = (
        "The fault below names the first instruction that you get wrong. Go from the top down to "
        "it. What do your records of results, of renamings and of writes hold by then?"
    )
    probe = partial(_after, repeats.remove_repeats, faults.in_repeats, advice)
    return _cases(probe, _REPEATS, generated.programs(20, 8, repeating=True), hint)
