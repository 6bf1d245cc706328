"""The challenge of chapter 16: an order of the instructions that needs little memory."""

import re
from collections.abc import Iterator
from functools import partial

from numpy.random import Generator

from coursekit.checks.sweeps import sweep_of
from coursekit.model import Case, GetAnswer, Mistake, Observation, Probe, Variant, edits_of
from coursekit.standalone import Challenge

from . import faults, generated
from .programs import Listing, most_alive

_STARTER = '''
from minitorch.compiler import Program


def schedule(program: Program) -> Program:
    """The same instructions, in an order that keeps few temporaries alive at once."""
    raise NotImplementedError  # about 20 lines
'''
_EXPECTED = {
    "it has the same inputs and outputs": True,
    "the fault in your order": faults.NONE,
    "the temporaries that are alive at once": "few enough",
}


def _terms(count: int, op: str = "exp(x)") -> list[str]:
    return [f"e{n} = {op}" for n in range(count)]


def _running_sum(order: list[int]) -> list[str]:
    lines = [f"t1 = add(e{order[0]}, e{order[1]})"]
    lines += [f"t{n} = add(e{order[n]}, t{n - 1})" for n in range(2, len(order))]
    return [*lines, f"out = copy(t{len(order) - 1})"]


def _probe(answer: GetAnswer, text: str, allowed: int | None) -> Probe:
    listing = Listing(text)
    program, result = listing.program, answer()(listing.program)
    order = list(result.instructions)
    yield Observation("your order", listing.text_of(order), is_context=True)
    same, fault, alive = _EXPECTED
    yield Observation(same, (result.inputs, result.outputs) == (program.inputs, program.outputs))
    yield Observation(fault, faults.in_order(listing, order))
    count = 0 if allowed is None else most_alive(program.with_instructions(order))
    yield Observation(alive, _EXPECTED[alive] if count <= (allowed or 0) else f"{count} of them")


def _case(
    answer: GetAnswer,
    text: str,
    allowed: int | None = None,
    description: str = "",
    *,
    advice: str = "",
) -> Case:
    """`advice` is for a fault in the order, where the case's hint is about memory."""
    same, fault, alive = _EXPECTED
    expected = [Observation("your order", "", is_context=True)]
    expected += [
        Observation(same, _EXPECTED[same], "Use program.with_instructions.", is_telling=True),
        Observation(fault, _EXPECTED[fault], advice, is_telling=bool(advice)),
        Observation(alive, _EXPECTED[alive]),
    ]
    bound = "" if allowed is None else f", where {allowed} may be alive"
    return Case((description or text) + bound, partial(_probe, answer, text, allowed), expected)


_READERS = (
    "Several instructions read the buffer before it is overwritten, and the write has to wait for "
    "every one of them. Do you remember all the readers since the last write, or only one?"
)
# Only the order is judged in these, and each tempts a search to break one rule.
_ORDERS = {
    "a = exp(x); out = sin(a)": "Only one order is possible here. Is an instruction emitted once, "
    "after those that it must follow? And is the result made by program.with_instructions?",
    "a = exp(x); b = sin(x); out = cos(b)": "Nothing needs a, and still its instruction has to "
    "stay. Does your search start from every instruction that is left, or only from some?",
    "a = exp(x); a = add(a, y); out = sin(a)": "One instruction reads and writes the same buffer. "
    "Does it wait for itself? And does the sine wait for both writes?",
    "a, b = pair(x); c = exp(b); out = sin(c)": "This instruction has two results, and only its "
    "second is read. Do you look at all that an instruction writes?",
    "a = exp(x); b = where(x, y, a); out = sin(b)": "Here a result is read as the last of three "
    "operands. Do you look at all that an instruction reads?",
    "a = exp(x); b = sin(x); x = cos(b); out = add(x, a)": _READERS,
    "a = sin(x); b = exp(x); x = cos(a); out = add(x, b)": _READERS,
    "a = exp(x); b = sin(a); c = cos(y); d = cos(c); a = cos(d); out = add(b, a)": "Here it is a "
    "temporary that is overwritten after a read. That write has to wait for the reader, just as a "
    "write to an input does.",
    "a = inv(x); b = exp(y); c = sin(b); check(c); d = random(); out = add(a, d)": "These effects "
    "are of different kinds, and have no buffer in common. Do any two with has_effect keep their "
    "order, however far apart they stand?",
}
_BROKEN = (
    "The fault below is in the instructions, and not in their memory. Each has to come exactly "
    "once, even if it is like another, or is reached twice, and only after all that it must follow."
)
_SWEEP = (
    "The fault below names the instructions, and the rule that they break. Where does your code "
    "record that kind of dependence? Could a later instruction overwrite the record, or the "
    "search pass it by?"
)


def _cases(rng: Generator, answer: GetAnswer) -> Iterator[Case]:
    tree = [f"e{16 + n} = add(e{2 * n}, e{2 * n + 1})" for n in range(15)]
    total = "; ".join(_terms(4) + _running_sum([0, 1, 2, 3]))
    mirrored = re.sub(r"add\((\w+), (\w+)\)", r"add(\2, \1)", total)
    rules: list[tuple[str, int, str]] = [
        ("a = exp(x); x = copy(y); b = sin(x); c = sin(b); out = add(a, c)", 3,
         "The exponential has to read x before the copy overwrites it. Does a write wait for the "
         "earlier reads of its buffer, and a read for the earlier write, even of an input?"),
        ("a = copy(0); b = exp(x); c = sin(b); a[:2] = copy(c[:2]); out = sin(a)", 3,
         "Two instructions write a, and neither reads it. The later write has to stay the later, "
         "though its view is another. Do you order two writes to one buffer?"),
        ("a = random(); b = random(); c = sin(b); d = sin(c); out = add(a, d); check(x)", 3,
         "The draws and the check have no buffer in common, but all have effects. Does each wait "
         "for the effects before it, and is the check kept, though it writes nothing?"),
    ]  # fmt: skip
    bounds: list[tuple[str, str, int, str]] = [
        ("", total, 3,
         "The terms need not all wait in memory. Is each made only just before its use? Of two "
         "operands, the deeper has to be made first. And two reads of x put no order on them."),
        ("", mirrored, 3,
         "The same sum passes with the operands of each add the other way round. Do you choose "
         "what to make first by its depth, or by its place among the operands?"),
        ("", "; ".join([*_terms(4), "check(x)", *_running_sum([0, 1, 2, 3])]), 3,
         "The same sum passes without the check. An effect keeps its order only with other "
         "effects. Do you treat it as a barrier for all instructions?"),
        ("twelve terms, which are then added up in a shuffled order",
         "; ".join(_terms(12) + _running_sum(rng.permutation(12).tolist())), 3,
         "The terms are not used in the order in which they are written. Do you make the one that "
         "is needed next, or break ties by position? Is depth counted along the longest path?"),
        ("sixteen terms, added in pairs, and those sums in pairs, and so on",
         "; ".join([*_terms(16), *tree, "out = copy(e30)"]), 6,
         "Finish one half of this tree before you begin the other. Does your search go depth "
         "first, or level by level?"),
        ("six temporaries, each of which leads to an output of its own",
         "; ".join(_terms(6) + [f"out{n} = sin(e{n})" for n in range(6)]), 1,
         "No one instruction comes after all the others here. Do you finish each chain before you "
         "begin the next, by starting again from the deepest instruction that is left?"),
    ]  # fmt: skip
    orders = [_case(answer, text).hinting(hint) for text, hint in _ORDERS.items()]
    yield from orders[:5]
    yield from (_case(answer, text, allowed).hinting(hint) for text, allowed, hint in rules)
    yield from orders[5:]
    for description, text, allowed, hint in bounds:
        yield _case(answer, text, allowed, description, advice=_BROKEN).hinting(hint)
    trials = [_case(answer, text) for text in generated.programs(25, 7)]
    yield sweep_of("many short programs", trials).hinting(_SWEEP)


_RIGHT = """
def schedule(program):
    given, done = list(program.instructions), []

    def visit(each):
        for other in reversed(given[: given.index(each)]):
            is_needed = other.writes & each.reads or other.writes & each.writes
            is_needed = is_needed or other.reads & each.writes
            if is_needed or (other.has_effect and each.has_effect):
                if other not in done:
                    visit(other)
        done.append(each)

    for last in reversed(given):
        if last not in done:
            visit(last)
    return program.with_instructions(done)
"""
_MISTAKES = edits_of(
    _RIGHT,
    Mistake(
        "makes the shallow operand first",
        {"reversed(given[: given.index(each)])": "given[: given.index(each)]"},
        hint="The order is right, but the terms still wait in memory. When an instruction needs "
        "two "
        "results, the one that you make first is alive for all the work on the other.",
    ),
    Mistake(
        "lets a write pass a read",
        {"is_needed or other.reads & each.writes": "is_needed"},
        hint="An instruction now reads a buffer after a later one has overwritten it. A write "
        "has to "
        "wait for the earlier reads of its buffer, though it uses no result of theirs.",
    ),
    Mistake(
        "remembers one reader",
        {
            "is_needed or other.reads & each.writes": "is_needed or any(\n"
            "                not any(b in i.reads for i in given[given.index(other) + 1 : n])\n"
            "                for b in other.reads & each.writes\n"
            "            )",
            "def visit(each):": "def visit(each):\n        n = given.index(each)",
        },
        hint="A write waits for the latest reader of its buffer, and passes an earlier one. "
        "Readers have no order among themselves, so the write has to wait for each of them.",
    ),
    Mistake(
        "reorders effects",
        {" or (other.has_effect and each.has_effect)": ""},
        hint="Two draws or checks have changed places, so each would get the other's numbers, or "
        "another error would be raised. Instructions with effects keep their order.",
    ),
)

SCHEDULE = Challenge(
    "16.schedule",
    f"{__package__}.schedule_answer:schedule",
    _cases,
    _MISTAKES,
    [Variant("recurses into the latest dependence first", source=_RIGHT)],
    starter=_STARTER,
)
