"""Saying in words where a pass has gone wrong: at which instruction, and against which rule."""

from collections.abc import Sequence
from itertools import combinations

from minitorch.compiler import Buffer, Instruction
from minitorch.compiler.passes.repeats import is_shareable

from .programs import Listing

NONE = "none"


def _quoted(listing: Listing, instruction: Instruction) -> str:
    return f"`{listing.text_of([instruction])}`"


def _first(buffers: frozenset[Buffer]) -> str:
    return min(buffer.name for buffer in buffers)


def _strays(listing: Listing, found: Sequence[Instruction]) -> str:
    """An instruction that is not the program's own, or that comes twice."""
    for number, each in enumerate(found):
        if each not in listing.instructions:
            return f"{_quoted(listing, each)} is none of the instructions that you were given"
        if each in found[:number]:
            return f"{_quoted(listing, each)} comes twice"
    return ""


def in_dead_code(listing: Listing, found: Sequence[Instruction]) -> str:
    """The last instruction that is wrongly kept or removed, since earlier faults follow from it."""
    given, visible = listing.instructions, listing.program.visible
    if not all(each in given for each in found):  # they may be copies, which their text judges
        return NONE
    if stray := _strays(listing, found):
        return stray
    later: list[Instruction] = []
    for each in reversed(given):
        readers = [other for other in later if other.reads & each.writes]
        reason = ""
        if each.has_effect:
            reason = "it has an effect"
        elif each.writes & visible:
            reason = f"it writes {_first(each.writes & visible)}, which is visible"
        elif readers:
            name = _first(readers[-1].reads & each.writes)
            reason = f"{_quoted(listing, readers[-1])} is needed, and reads {name} later"
        if reason and each not in found:
            return f"{_quoted(listing, each)} has gone, but {reason}"
        if not reason and each in found:
            return (
                f"{_quoted(listing, each)} is kept, but it has no effect, writes nothing visible, "
                "and no later needed instruction reads what it writes"
            )
        later += [each] if reason else []
    return NONE if list(found) == later[::-1] else "the right instructions are in the wrong order"


def _not_shareable(listing: Listing, each: Instruction) -> str:
    if is_shareable(each, listing.program):
        return ""
    visible = each.writes & listing.program.visible
    why = "random" if each.is_random else "visible" if visible else "written again elsewhere"
    return f"is not shareable, since its result is {why}"


def _obstacle(listing: Listing, each: Instruction, kept: list[Instruction], twin: int) -> str:
    """Why the kept instruction at that position, which has its recipe, cannot stand for it."""
    if reason := _not_shareable(listing, each):
        return f"it {reason}"
    if reason := _not_shareable(listing, kept[twin]):
        return f"{_quoted(listing, kept[twin])} {reason}"
    for other in kept[twin:]:
        if changed := other.writes & each.reads:
            earlier = _quoted(listing, kept[twin])
            return f"{_quoted(listing, other)} has written {_first(changed)} since {earlier}"
    return ""


def in_repeats(listing: Listing, found: Sequence[Instruction]) -> str:
    """The first instruction that is wrongly kept, removed or renamed."""
    new: dict[Buffer, Buffer] = {}
    kept: list[Instruction] = []
    recipes: list[object] = []
    for original in listing.instructions:
        each, text = original.renamed(new), _quoted(listing, original)
        recipe = each.recipe
        twins = [n for n, other in enumerate(recipes) if other == recipe]
        obstacles = [_obstacle(listing, each, kept, n) for n in twins]
        rest = found[len(kept) :]
        is_kept = bool(rest) and (rest[0].op, rest[0].outputs) == (each.op, each.outputs)
        if "" in obstacles:
            twin = kept[twins[obstacles.index("")]]
            if is_kept and each.outputs:
                renamed = "" if each is original else "once its operands are renamed, "
                return f"{text} is kept, but {renamed}it repeats {_quoted(listing, twin)}"
            new |= {a.buffer: b.buffer for a, b in zip(each.outputs, twin.outputs, strict=True)}
            continue
        if not is_kept:
            if any(other.writes == each.writes and other.op == each.op for other in rest):
                return NONE  # it is out of place, which the instructions show
            reason = obstacles[-1] if twins else "no earlier instruction has its recipe"
            return f"{text} has gone, but {reason}"
        if rest[0].inputs != each.inputs:
            return f"{_quoted(listing, rest[0])} stands where {_quoted(listing, each)} has to"
        kept.append(each)
        recipes.append(recipe)
    return NONE


def against_fusion(listing: Listing) -> str:
    """Why the listing's two instructions cannot share a loop, or nothing if they can."""
    first, second = listing.instructions
    shapes = [each.outputs[0].shape for each in (first, second)]
    if shapes[0] != shapes[1]:
        return f"their shapes are {shapes[0]} and {shapes[1]}"
    for who, writer, other in [("first", first, second), ("second", second, first)]:
        (out,) = writer.outputs
        for verb, view in [*(("reads", v) for v in other.inputs), ("writes", other.outputs[0])]:
            if (writer.is_reduction or view != out) and view.overlaps(out):
                target, use = listing.name_of(out), f"the other {verb} {listing.name_of(view)}"
                if writer.is_reduction:
                    return f"the {who} adds to {target} at every index, and {use}"
                return f"the {who} writes {target}, and {use}, which overlaps it and is not equal"
    return ""


def in_order(listing: Listing, found: Sequence[Instruction]) -> str:
    """An instruction that is lost or added, or two that have changed places and must not."""
    if stray := _strays(listing, found):
        return stray
    place = {each: number for number, each in enumerate(found)}
    if lost := [each for each in listing.instructions if each not in place]:
        return f"{_quoted(listing, lost[0])} is missing"
    for a, b in combinations(listing.instructions, 2):
        if place[a] < place[b]:
            continue
        if common := a.writes & b.reads:
            reason = f"it reads {_first(common)}, which that one writes"
        elif common := a.reads & b.writes:
            reason = f"it overwrites {_first(common)}, which that one has yet to read"
        elif common := a.writes & b.writes:
            reason = f"both write {_first(common)}"
        elif a.has_effect and b.has_effect:
            reason = "both have effects"
        else:
            continue
        return f"{_quoted(listing, b)} has moved ahead of {_quoted(listing, a)}, but {reason}"
    return NONE
