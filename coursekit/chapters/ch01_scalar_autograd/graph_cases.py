"""What the checks of chapter 01 try on the two walks over a graph."""

import math
from collections.abc import Callable, Iterator
from functools import partial

from numpy.random import Generator

from coursekit.checks.adjusting import advising
from coursekit.checks.effort import Budget
from coursekit.checks.rules import draw
from coursekit.checks.sweeps import Chooser, sweep_of
from coursekit.model import Case, Observation, Probe
from minitorch import Scalar, scalar

Graph = dict[str, Scalar]  # by name, in the order of making; the last is the output
_parents = vars(Scalar)["parents"].__get__  # as node.parents, but it costs the budget no look

_MISSING = (
    "Follow your code on this graph by hand. The output and the leaves belong in the list, and so "
    "do two nodes of equal value. A node that has been seen has still to be listed."
)
_LEFT_OVER = "A pair or a value is no node. And is anything left over from an earlier call?"
_TWO_PATHS = (
    "Here a short path and a long one lead to the same node, and simpler graphs pass. That node "
    "has to stand before all of its users in the order, and so hear from all of them before it "
    "passes a gradient on, whichever path reaches it first."
)
UNEVEN = (
    "Here one operand is a leaf, and the other is two steps from one. Both branches have to be "
    "followed to their ends, in order. Does a loop stop at the first leaf, or when one branch "
    "ends? If you sort by depth, does a node's come from all its operands?"
)
MANY_LENGTHS = (
    "Here paths of many different lengths lead to each node, and the work grew too fast. Do you "
    "visit a node again in every layer that reaches it, or whenever you find a longer path to it? "
    "Its own edges need following only once."
)
_ZERO = (
    "Here a value, a slope or a gradient is exactly 0. Such a node is part of the graph like any "
    "other, and so is all that it was made from. Does a test of yours take 0 for missing, as `if` "
    "and `or` do, or skip what contributes nothing?"
)


def topological_order_cases(rng: Generator) -> Iterator[Case]:
    """The cases of 01.topological_order, smallest first."""
    *cases, sweep = _graph_cases(rng, _order, scalar.topological_order)
    yield from cases
    yield Case("one sum of 500 different leaves", _wide_order).hinting(
        "Here one node has 500 parents, and each that you pass over counts as a look. You can "
        "afford only a few passes over them in all. Do you go through them again whenever you "
        "come back to the node, or whenever one of them is finished?"
    )
    yield sweep


def backpropagate_cases(rng: Generator) -> Iterator[Case]:
    """The cases of 01.backpropagate, smallest first."""
    return _graph_cases(rng, _gradients, scalar.backpropagate)


def _graph_cases(
    rng: Generator, probe: Callable[[Graph, Budget], Probe], walk: Callable[[Scalar], object]
) -> Iterator[Case]:
    a, b = abs(float(draw(rng))) + 2, float(draw(rng))

    def case(program: str, hint: str = "") -> Case:
        return Case(program, partial(probe, *_graph(program.split("; "))), hint=hint)

    yield case(f"a = {a:g}")
    one_step = (
        "This node is one step from the output, so its gradient is just the slope in its own pair. "
        "Does its entry start from 0, and get the output's gradient times that slope? The slope is "
        "stored, so you need no node's value."
    )
    two_steps = (
        "One step passes, and this node is two from the output. Its gradient is its slope times "
        "that of c. Do you multiply by the entry of c, and has c got its own entry by then?"
    )
    product = f"a = {a:g}; b = {b}; c = a * b"
    yield advising(case(product), dict.fromkeys(["∂c/∂a", "∂c/∂b"], one_step))
    yield advising(case(f"{product}; d = c * 3"), dict.fromkeys(["∂d/∂a", "∂d/∂b"], two_steps))
    yield case(f"a = {a:g}; b = a * 0; c = b + 1", _ZERO)
    yield case(
        f"a = {a:g}; b = a + a",
        "Here one node is both parents of another, and distinct parents pass. It is one node, to "
        "be dealt with once, but there are two arrows, and each of them counts.",
    )
    yield case(
        f"a = {a:g}; b = a - a",
        "Unlike in a + a, the two slopes differ here, and they cancel. It is still one node, and "
        "each arrow counts with its own slope and sign. Do you collect or count (parent, slope) "
        "pairs where you mean nodes, keep only one slope, or treat a total of 0 specially?",
    )
    for last in ("c * d", "d * c"):
        yield case(f"a = {a:g}; b = a * 3; c = b * 5; d = {b}; e = {last}", UNEVEN)
    yield case(f"a = {a:g}; b = a * 3; c = a * b", _TWO_PATHS)
    yield case(f"a = {a:g}; b = a * 3; c = b * a", _TWO_PATHS)
    yield case(f"a = {b}; b = a * 3; c = b * 5; d = c * 2; e = b * d", _TWO_PATHS)
    yield case(f"a = {b}; b = a * 3; c = b * 5; d = c * 2; e = d * b", _TWO_PATHS)
    yield case(
        f"a = {b}; b = {b}; c = a * 3; d = b * 3; e = c + d",
        "Here different nodes have equal values. They are still different nodes. Does your code "
        "recognise a node by its value, or by how it prints?",
    )
    yield case(f"a = {a:g}; b = a * 3; c = b * 0; d = c + 1", _ZERO)
    yield case(f"a = {a:g}; b = a * 3; c = b * -1; d = b + c", _ZERO)
    yield case(
        f"a = {a:g}; b = a * 1e20; c = b * 1e-20; d = c * 3",
        "Here one slope is huge and the next is tiny, and their product is ordinary. Is anything "
        "rounded, clipped, or skipped for being below a threshold?",
    )
    yield case(
        f"a = {a:g}; b = a * 3; c = {b}; d = a + b + c",
        "Here one step has three parents, and steps with one or two pass. Does your code go "
        "through all of `parents`, however many there are?",
    )
    for last in ("b + c", "c + b"):
        yield case(
            f"a = {a:g}; b = a * 3; c = a * a; d = {last}",
            "Here one node uses a twice, and another uses it too. Each kind of sharing passes "
            "alone. a is dealt with once, and all three arrows count. If you count uses, do you "
            "count up and down in the same unit: both by arrows, or both by users?",
        )
    yield case(
        "a = inf; b = nan; c = a + b; d = c + a",
        "Here some values are infinite, or NaN, which is not even equal to itself. Only the "
        "arrows and their slopes matter. Does your code look at the values?",
    )

    def again(graph: Graph, budget: Budget) -> Probe:
        budget.run(partial(walk, graph["c"]))
        if isinstance(earlier := walk(graph["d"]), list | dict):
            earlier.clear()  # it is the caller's own
        yield from probe(graph, budget)

    def with_grads(graph: Graph, budget: Budget) -> Probe:
        for node in graph.values():
            node.grad = 7.0
        yield from probe(graph, budget)

    lines = [f"a = {a:g}", f"b = {b}", "c = a * b", "d = c * 3"]
    yield Case(
        f"{'; '.join(lines)}, after earlier calls on c and on d",
        partial(again, *_graph(lines)),
        hint="A first call on this graph passes, and this is a later one. Does a call leave "
        "something behind, in a default argument, in a global variable, or in the nodes?",
    )
    yield Case(
        f"{'; '.join(lines)}, where every .grad is 7 already",
        partial(with_grads, *_graph(lines)),
        hint="This graph passes while every .grad is 0, and here an earlier pass has left numbers "
        "in them. Your function should neither read .grad nor change it.",
    )

    # The wiring is fixed, so that a private seed changes values alone.
    tangle = [f"n{i} = {value}" for i, value in enumerate(draw(rng, (3,)))]
    tangle += [
        f"n{i} = n{i - 1 - i % 2} {'+*'[i % 3 == 0]} n{i * 7 % (i - 1)}" for i in range(3, 13)
    ]
    tangle += ["n13 = n12 + n11"]
    yield Case("a tangle of 14 nodes", partial(probe, *_graph(tangle)), hint=_TWO_PATHS)
    diamonds = [f"n0 = {b}"] + [f"n{i} = n{i - 1} + n{i - 1}" for i in range(1, 51)]
    yield Case("x = x + x, 50 times over", partial(probe, *_graph(diamonds)))
    forks = [f"n0 = {b}"]
    for i in range(1, 51):
        forks += [f"l{i} = n{i - 1} + 1", f"r{i} = n{i - 1} + 2", f"n{i} = l{i} + r{i}"]
    yield Case("x = (x + 1) + (x + 2), 50 times over", partial(probe, *_graph(forks)))
    chain = [f"n0 = {b}"] + [f"n{i} = n{i - 1} + 1" for i in range(1, 3000)]
    yield Case(
        "a chain of 3,000 operations",
        partial(probe, *_graph(chain)),
        hint="Small graphs pass, and this one is 3,000 deep. Does your code stop at some depth, "
        "search a list, or go over all the nodes again for each one that it finishes?",
    )
    ladder = ["n0 = 1", "n1 = 1"] + [f"n{i} = n{i - 2} + n{i - 1}" for i in range(2, 130)]
    yield Case("a, b = b, a + b, 128 times over", partial(probe, *_graph(ladder))).hinting(
        MANY_LENGTHS
    )
    choose = Chooser()
    programs = dict.fromkeys(_small_program(choose, b) for _ in range(40))
    features = "repeated parents, shared nodes, three parents, and slopes that are 0 or negative"
    yield sweep_of("many small graphs", map(case, programs), features)


def _small_program(choose: Chooser, value: float) -> str:
    """The last step takes in every node that is still unused."""
    lines, unused = [f"a = {value}", f"b = {choose([0, value, 2])}"], ["a", "b"]
    for count in range(2, choose([4, 5, 6])):
        p, q, r = (choose("abcdef"[:count]) for _ in range(3))
        factor = choose([0, -1, 3])
        step = choose([f"{p} + {q}", f"{p} * {q}", f"{p} + {q} + {r}", f"{p} * {factor}"])
        lines.append(f"{'abcdef'[count]} = {step}")
        unused = [name for name in unused if name not in step] + ["abcdef"[count]]
    terms = [*unused, choose("abcd")][:: choose([1, -1])]
    return "; ".join([*lines, f"y = {' + '.join(terms)}"])


def _graph(lines: list[str]) -> tuple[Graph, Budget]:
    """Build lines such as "c = a * b". A number is no node: it only gives a slope or an offset."""
    budget = Budget(len(lines))
    watched = budget.watching(Scalar, "parents")
    graph: Graph = {}
    for line in lines:
        name, _, *terms = line.split()
        operands = terms[::2]
        values = [graph[each].value if each in graph else float(each) for each in operands]
        if "*" in terms:  # of two factors
            value, slopes = math.prod(values), values[::-1]
        elif "-" in terms:  # of two operands
            value, slopes = values[0] - values[1], [1.0, -1.0]
        else:
            value, slopes = sum(values), [1.0] * len(values)
        named = zip(operands, slopes, strict=True)
        graph[name] = watched(value, tuple((graph[n], slope) for n, slope in named if n in graph))
    return graph, budget


def _state(graph: Graph) -> list[tuple[object, ...]]:
    """All that the nodes hold."""
    return [(node.value, node.grad, [*_parents(node)]) for node in graph.values()]


def _some(names: list[str]) -> str:
    return ", ".join(names[:15]) + ", ..." * (len(names) > 15)


class _WatchedPairs(tuple[tuple[Scalar, float], ...]):
    """Parents, of which each costs a look whenever a loop passes it."""

    def __iter__(self) -> Iterator[tuple[Scalar, float]]:
        for pair in super().__iter__():
            _ = pair[0].parents
            yield pair


def _wide_order() -> Probe:
    names = [f"n{i}" for i in range(500)]
    graph, budget = _graph([*(f"{name} = 1" for name in names), f"y = {' + '.join(names)}"])
    graph["y"].parents = _WatchedPairs(graph["y"].parents)
    return _order(graph, budget)


def _order(graph: Graph, budget: Budget) -> Probe:
    names, before = {node: name for name, node in graph.items()}, _state(graph)
    effort, order = budget.run(partial(scalar.topological_order, [*names][-1]))
    yield effort
    if not effort.value:
        return
    yield Observation("the type of the result", type(order).__name__, "Return a list.")
    listed = [names.get(item, "?") if isinstance(item, Scalar) else "?" for item in order]
    yield Observation("your list", _some(listed), is_context=True)
    yield Observation(
        "it holds nodes of this graph, and nothing else", "?" not in listed, _LEFT_OVER
    )
    place = {name: listed_at for listed_at, name in reversed(list(enumerate(listed)))}
    missing = [name for name in graph if name not in place]
    yield Observation("nodes that are missing", _some(missing) or "none", _MISSING)
    yield Observation(
        "no node is listed twice",
        len(place) == len(listed),
        "A node is listed once, however often your walk meets it. Which visit should list it?",
    )
    yield Observation(
        "every node comes after its parents",
        all(
            place.get(names[parent], -1) < place.get(name, len(listed))
            for name, node in graph.items()
            for parent, _ in _parents(node)
        ),
        "Follow your code on this graph by hand. When a node joins the list, what makes sure that "
        "all its parents are there already?",
    )
    advice = "The output is made from every other node, so it has to wait for them all."
    yield Observation("the output comes last", listed[-1:] == [*graph][-1:], advice)
    advice = "The caller still needs the graph. Keep your notes in a set or a dict of your own."
    yield Observation(
        "the nodes are left unchanged", _state(graph) == before, advice, is_telling=True
    )


def _gradients(graph: Graph, budget: Budget) -> Probe:
    *_, (output_name, output) = graph.items()
    before, grads = _state(graph), [node.grad for node in graph.values()]
    effort, table = budget.run(partial(scalar.backpropagate, output))
    yield effort
    if not effort.value:
        return
    yield Observation(
        "the result is a dict", isinstance(table, dict), "The table is what you return."
    )
    advice = "A key is a node itself, not its value or id. Is anything left from an earlier call?"
    yield Observation("its keys are the nodes", set(table) <= set(graph.values()), advice)
    advice = (
        "Every node has an entry, from the output to the leaves. Work this one out by hand: for "
        "each use of the node, the user's gradient times the slope, all added up."
    )
    shown = list(graph.items())[:14]
    uses_of: dict[Scalar, list[tuple[Scalar, float]]] = {node: [] for _, node in shown}
    for child in graph.values():
        for parent, slope in _parents(child):
            uses_of.get(parent, []).append((child, slope))
    for name, node in reversed(shown):
        uses = uses_of[node]
        parts = [table.get(child, 0.0) * slope for child, slope in uses] if len(uses) > 1 else []
        yield Observation(
            f"∂{output_name}/∂{name}", table.get(node, "no entry"), advice, parts=parts
        )
    yield Observation("every node has an entry", len(table) == len(graph), advice)
    yield Observation(
        "every .grad is left alone",
        [node.grad for node in graph.values()] == grads,
        "Scalar.backward adds your table to .grad. If you do too, it is counted twice.",
    )
    advice = "A second pass may need this graph. Leave each node's value and parents as they are."
    yield Observation(
        "the nodes are left unchanged", _state(graph) == before, advice, is_telling=True
    )
