"""Wrong answers to chapter 16 that learners write, each with its hint."""

from coursekit.model import Mistake, edits_of

TRACER = edits_of(
    """
    from numpy.lib.mixins import NDArrayOperatorsMixin

    class Tracer(NDArrayOperatorsMixin):
        def __init__(self, value, tape):
            self.value, self.tape = value, tape

        def __array_ufunc__(self, ufunc, method, *operands, **options):
            if method != "__call__" or options:
                return NotImplemented
            values = [x.value if isinstance(x, Tracer) else x for x in operands]
            result = Tracer(ufunc(*values), self.tape)
            self.tape.append((ufunc, operands, result))
            return result

        def __bool__(self):
            self.tape.append((bool, (self,), bool(self.value)))
            return bool(self.value)
    """,
    Mistake(
        "records the values",
        {"(ufunc, operands, result)": "(ufunc, values, result)"},
        hint="A replay gives the old result, whatever its inputs. Your steps hold the operands' "
        "values, which replay takes for constants. They have to say where each value came from.",
    ),
    Mistake(
        "does not record a branch",
        {"self.tape.append((bool, (self,), bool(self.value)))": "pass"},
        hint="A replay follows the recorded branch even when the function would not. The answer "
        "that Python got from __bool__ has to be on the tape, for replay to compare.",
    ),
    Mistake(
        "ignores options",
        {" or options": ""},
        hint="x += 1 arrives as np.add(x, 1, out=x), and your tracer accepts it. A step has no "
        "place for out=, whether you drop it or pass it on. Refuse a call that has options.",
    ),
    Mistake(
        "copies the tape",
        {"= value, tape": "= value, list(tape)"},
        hint="The tape stays empty. Every step has to go into the very list that was given, which "
        "all tracers share. Is the step appended at all? Do you copy the list, build a longer one "
        "in its place, or replace it since an empty list is false?",
    ),
    Mistake(
        "makes arrays of the numbers",
        {"else x for": "else np.asarray(x) for"},
        imports="import numpy as np",
        hint="A plain number has widened the result. As a Python number it adapts to the array's "
        "dtype, but as an array or a NumPy scalar it has 64 bits of its own. The ufunc has to get "
        "it as it came.",
    ),
    Mistake(
        "takes every operand for a tracer",
        {"x.value if isinstance(x, Tracer) else x": "x.value"},
        hint="An operand may be a plain number, as in 2 - x, which has no value attribute.",
        error="has no attribute 'value'",
    ),
)

GUARDS = edits_of(
    """
    def signature(tensors):
        ids = [id(t) for t in tensors]
        parts = [(t.shape, t.stride(), t.dtype, t.is_cuda, t.requires_grad) for t in tensors]
        return tuple(parts), tuple(ids.index(each) for each in ids)
    """,
    Mistake(
        "keeps the ids",
        {"tuple(ids.index(each) for each in ids)": "tuple(ids)"},
        hint="Two calls with new tensors never have the same key, so every batch would be traced "
        "again. The key may say which tensors of one call are the same, but not which they are. "
        "Does it hold an id, an address, a tensor, or a method that was never called?",
    ),
    Mistake(
        "forgets the strides",
        {"t.stride(), ": ""},
        hint="A tensor and its transpose get the same key. The program has their strides built in.",
    ),
    Mistake(
        "only asks whether it is contiguous",
        {"t.stride()": "t.is_contiguous()"},
        hint="All tensors that are not contiguous look alike to your key. Their strides may "
        "differ.",
    ),
    Mistake(
        "forgets requires_grad",
        {", t.requires_grad": ""},
        hint="Freezing a parameter leaves your key as it was, and the replay would go on "
        "training it.",
    ),
    Mistake(
        "forgets that a tensor may come twice",
        {", tuple(ids.index(each) for each in ids)": ""},
        hint="f(a, a) and f(a, b) get the same key, but the trace of the first has only one input.",
    ),
    Mistake(
        "counts the distinct tensors",
        {"tuple(ids.index(each) for each in ids)": "len(set(ids))"},
        hint="Your key says how many tensors are distinct, and not which positions are the same "
        "one.",
    ),
    Mistake(
        "returns a list",
        {"tuple(parts)": "parts"},
        hint="The key has to be hashable, so it can hold tuples, and no list, set or dict.",
        error="unhashable",
    ),
)

DEAD_CODE = edits_of(
    """
    def remove_dead(program):
        needed, kept = set(program.visible), []
        for each in reversed(program.instructions):
            if each.has_effect or each.writes & needed:
                needed |= each.reads
                kept.append(each)
        return program.with_instructions(kept[::-1])
    """,
    Mistake(
        "leaves the instructions reversed",
        {"kept[::-1]": "kept"},
        hint="The right instructions are kept, but they come out last first.",
    ),
    Mistake(
        "starts from the outputs alone",
        {"program.visible": "program.outputs"},
        hint="A write to an input has gone. That is how an optimizer's step reaches the "
        "parameters.",
    ),
    Mistake(
        "drops effects",
        {"each.has_effect or ": ""},
        hint="A check or a draw has gone, because nothing reads its result. Look at has_effect.",
    ),
    Mistake(
        "takes each write for the whole buffer",
        {"needed |= each.reads": "needed = needed - each.writes | each.reads"},
        hint="You keep only the last write before a read. It may fill just a part of the "
        "buffer, so "
        "the earlier writes are needed as well.",
    ),
    Mistake(
        "keeps whatever anything reads",
        {"set(program.visible)": "program.visible.union(*(i.reads for i in program.instructions))"},
        hint="You keep an instruction if any other reads its result, even a dead one, or an "
        "earlier "
        "one. Only a later instruction that is kept makes it needed.",
    ),
)

REPEATS = edits_of(
    """
    from minitorch.compiler.passes.repeats import is_shareable

    def remove_repeats(program):
        seen, new, kept = {}, {}, []
        for original in program.instructions:
            each = original.renamed(new)
            key = each.recipe
            if is_shareable(original, program) and key in seen:
                new |= {a.buffer: b.buffer for a, b in zip(each.outputs, seen[key].outputs)}
                continue
            seen = {k: i for k, i in seen.items() if not i.reads & each.writes}
            if is_shareable(original, program):
                seen[key] = each
            kept.append(each)
        return program.with_instructions(kept)
    """,
    Mistake(
        "does not rename",
        {"kept.append(each)": "kept.append(original)"},
        hint="The repeat has gone, but later instructions still read its buffer, which nothing "
        "writes now. They have to read the first result. Does `renamed` get a dict of buffers, not "
        "views, from the removed one to the kept one? Do you keep the copy that it returns?",
    ),
    Mistake(
        "compares before renaming",
        {"each.recipe": "original.recipe"},
        hint="You find the first repeat, and miss those that are made from it. Their recipes are "
        "equal only after renaming.",
    ),
    Mistake(
        "overlooks writes",
        {" if not i.reads & each.writes": ""},
        hint="You reuse a result although its input was changed in place in between. The recipe "
        "names the buffers that are read, and says nothing of what they hold.",
    ),
    Mistake(
        "forgets everything at a write to an input",
        {"not i.reads & each.writes": "not each.writes & (i.reads | program.visible)"},
        hint="That is safe, but it misses repeats. A write spoils only the results that were "
        "computed from the buffer that it changes.",
    ),
    Mistake(
        "remembers what is not shareable",
        {"if is_shareable(original, program):": "if True:"},
        hint="A result that is not shareable stands in for a later one. Both have to be shareable: "
        "the one that goes, and the one that stays.",
    ),
)

FUSION = edits_of(
    """
    def can_share_loop(first, second):
        for a, b in [(first, second), (second, first)]:
            out = a.outputs[0]
            for view in b.inputs + b.outputs:
                if view.overlaps(out) and (view != out or a.is_reduction):
                    return False
        return first.outputs[0].shape == second.outputs[0].shape
    """,
    Mistake(
        "ignores the shapes",
        {"first.outputs[0].shape == second.outputs[0].shape": "True"},
        hint="Two instructions of different shapes have no common index to loop over.",
    ),
    Mistake(
        "looks only at what the first writes",
        {", (second, first)": ""},
        hint="In one loop, the second instruction's early indices come before the first one's late "
        "ones. So what the second writes can spoil what the first has yet to read.",
    ),
    Mistake(
        "looks only at reads",
        {"b.inputs + b.outputs": "b.inputs"},
        hint="Two writes to one element have an order too, and a shared loop can reverse it.",
    ),
    Mistake(
        "compares buffers",
        {"view.overlaps(out)": "view.buffer is out.buffer"},
        hint="That is safe, but too strict: two views of one buffer may have no element in common.",
    ),
    Mistake(
        "is content with one equal view",
        {"view != out or": "out not in b.inputs + b.outputs or"},
        hint="You say yes once some view equals the written one. But another view of the same "
        "instruction overlaps it and is not equal. Every view that overlaps has to be equal.",
    ),
    Mistake(
        "takes a reduction for elementwise",
        {" or a.is_reduction": ""},
        hint="A reduction writes one element at many indices, so even an equal view of its result "
        "would see a total that is not finished.",
    ),
)

LOOP_BODY = edits_of(
    """
    from minitorch.compiler.statements import c_type, expression

    def loop_body(members, stored, element):
        names, lines = {}, []
        for n, member in enumerate(members):
            out = member.outputs[0]
            operands = [names[v] if v in names else element(v) for v in member.inputs]
            lines.append(f"{c_type(out)} v{n} = {expression(member, operands)};")
            names[out] = f"v{n}"
            if out in stored:
                lines.append(f"{element(out)} = v{n};")
        return lines
    """,
    Mistake(
        "makes every variable a float",
        {"{c_type(out)}": "float"},
        hint="Only about seven digits are right. A variable needs the type of its own view.",
    ),
    Mistake(
        "stores everything",
        {"if out in stored:": "if True:"},
        hint="You ask for the place in memory of a value that has none. Only the views in stored "
        "are written there. The others are read from their variables, which you find by the view "
        "itself and not by its id.",
        error="has no memory",
    ),
    Mistake(
        "keeps the first variable of a view",
        {'names[out] = f"v{n}"': 'names.setdefault(out, f"v{n}")'},
        hint="After a change in place, you still read the old value. A view's variable is that of "
        "its latest write.",
    ),
    Mistake(
        "leaves out a semicolon",
        {"= v{n};": "= v{n}"},
        hint="Your C does not compile, since a statement does not end as it should. Each ends with "
        "a semicolon. Is one missing, or is what stands before it incomplete, as with an unclosed "
        "bracket?",
        error="does not compile.*expected.*;",
    ),
    Mistake(
        "numbers the variables by the views so far",
        {
            "names[v] if v in names else element(v)": "names.setdefault(v, element(v))",
            "v{n} = {expression": "v{(n := len(names))} = {expression",
        },
        hint="Your C declares one variable twice. When a view is written again, a name that comes "
        "from the view, or from the number of views so far, is not a new one.",
        error="redefinition of|conflicting types",
    ),
    Mistake(
        "sorts the stores as text",
        {
            "names, lines = {}, []": "names, lines, stores = {}, [], []",
            'lines.append(f"{element(out)}': 'stores.append(f"{element(out)}',
            "return lines": "return lines + sorted(stores)",
        },
        hint="Memory ends with the tenth value, and not the last. Are the stores, or the names of "
        "the variables, sorted or compared as text? There, 10 comes before 9.",
    ),
)

BUFFERS = edits_of(
    """
    def assign_offsets(sizes, lives):
        offsets = {}
        for buffer, size in sizes.items():
            life, start = lives[buffer], 0
            rivals = [
                b for b in offsets if lives[b].start < life.stop and life.start < lives[b].stop
            ]
            for rival in sorted(rivals, key=offsets.get):
                if start + size > offsets[rival]:
                    start = max(start, offsets[rival] + sizes[rival])
            offsets[buffer] = start
        return offsets
    """,
    Mistake(
        "never reuses space",
        {" if lives[b].start < life.stop and life.start < lives[b].stop": ""},
        hint="The plan is safe, but each buffer has space of its own. One whose life is over is no "
        "obstacle any more.",
    ),
    Mistake(
        "frees a buffer one instruction early",
        {"life.start < lives[b].stop": "life.start < lives[b].stop - 1"},
        hint="A result is put over a buffer that the same instruction still reads. A matrix "
        "product "
        "would overwrite its own operand. The last position of a range is part of the life.",
    ),
    Mistake(
        "looks only at the moment of birth",
        {"lives[b].start < life.stop and life.start < lives[b].stop": "life.start in lives[b]"},
        hint="You avoid the buffers that are alive when this one is born. One that you placed "
        "earlier may also be born during its life.",
    ),
    Mistake(
        "does not ask whether it fits",
        {"start + size > offsets[rival]": "start >= offsets[rival]"},
        hint="A buffer starts in a free gap, and runs on into its neighbour. The gap has to "
        "hold all of it.",
    ),
)
