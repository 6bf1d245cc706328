"""Known mistakes in `03.grad`, and other right answers."""

from coursekit.model import Mistake, Variant, edits_of

_BY_REVERSED_EDGES = """
    from collections import defaultdict

    from minitorch import ones_like
    from minitorch.autograd.core import GraphRoot, count_consumers, gradient_edge

    def gradients_of(output, inputs):
        root = GraphRoot(output, ones_like(output))
        wanted = [gradient_edge(each) for each in inputs]
        counts = count_consumers(root)
        consumers = defaultdict(list)
        for node in counts:
            for target, _ in node.next_functions:
                consumers[target].append(node)
        useful, stack = set(), [node for node, _ in wanted]
        while stack:
            for node in consumers[stack.pop()]:
                if node not in useful:
                    useful.add(node)
                    stack.append(node)
        totals, ready = {}, [root]
        while ready:
            node = ready.pop()
            if node not in useful:
                continue
            grads = node.run([totals.get((node, i)) for i in range(node.output_count)])
            for edge, grad in zip(node.next_functions, grads):
                if edge[0] is None:
                    continue
                if grad is not None:
                    totals[edge] = totals[edge] + grad if edge in totals else grad
                counts[edge[0]] -= 1
                if counts[edge[0]] == 0:
                    ready.append(edge[0])
        return [totals.get(edge) for edge in wanted]
"""

ALTERNATIVES = [
    Variant("searches the reversed graph, then counts down", source=_BY_REVERSED_EDGES),
    Variant(
        "runs propagate on stand-ins for the nodes",
        source="""
        from minitorch.autograd.core import GraphRoot, gradient_edge, propagate

        class StandIn:
            def __init__(self, node, stand_ins):
                self.node, self.output_count = node, node.output_count
                self.inbox = [None] * node.output_count
                edges = [(stand_ins.get(target), i) for target, i in node.next_functions]
                self.next_functions = edges if any(target for target, _ in edges) else []

            def run(self, inbox):
                self.inbox = inbox
                return self.node.run(inbox) if self.next_functions else []

        def gradients_of(output, inputs):
            root = GraphRoot(output, None)
            wanted = [gradient_edge(each) for each in inputs]
            stand_ins, seen, stack = {}, {None}, [(root, False)]
            while stack:
                node, is_finished = stack.pop()
                if is_finished:
                    stand_in = StandIn(node, stand_ins)
                    if stand_in.next_functions or any(node is each for each, _ in wanted):
                        stand_ins[node] = stand_in
                elif node not in seen:
                    seen.add(node)
                    stack += [(node, True), *((each, False) for each, _ in node.next_functions)]
            if root in stand_ins:
                propagate(stand_ins[root], True)
            return tuple(stand_ins[n].inbox[i] if n in stand_ins else None for n, i in wanted)
        """,
    ),
    Variant(
        "indexes next_functions afresh at every use",
        source="""
        from minitorch import ones_like
        from minitorch.autograd.core import count_consumers, gradient_edge

        def order_from(first):
            counts = count_consumers(first)
            order = [first]
            for node in order:
                for i in range(len(node.next_functions)):
                    if node.next_functions[i][0] != None:
                        target = node.next_functions[i][0]
                        counts[target] -= 1
                        if counts[target] == 0:
                            order.append(target)
            return order

        def gradients_of(output, inputs):
            order = order_from(output.grad_fn) if output.grad_fn else []
            ends = [gradient_edge(x)[0] for x in inputs]
            needed = set()
            for node in reversed(order):
                for i in range(len(node.next_functions)):
                    if node.next_functions[i][0] in ends or node.next_functions[i][0] in needed:
                        needed.add(node)
            totals = {gradient_edge(output): ones_like(output)}
            for node in order:
                if node in needed:
                    grads = node.run([totals.get((node, i)) for i in range(node.output_count)])
                    for i in range(len(node.next_functions)):
                        if node.next_functions[i][0] != None and grads[i] is not None:
                            so_far = totals.get(node.next_functions[i], 0)
                            totals[node.next_functions[i]] = so_far + grads[i]
            return [totals.get(gradient_edge(x)) for x in inputs]
        """,
    ),
]

MISTAKES = edits_of(
    _BY_REVERSED_EDGES,
    Mistake(
        "runs every rule",
        {
            "if node not in useful:\n            continue": "if not node.next_functions:\n"
            "            continue"
        },
        hint="The gradients are right, and some of the work was for nothing. Before the pass "
        "begins, can you tell from which nodes an input can be reached?",
    ),
    Mistake(
        "runs the inputs' own nodes",
        {"useful, stack = set(),": "useful, stack = {node for node, _ in wanted},"},
        hint="You ran an input's own node, and a leaf's node fills its .grad. Is a tensor's "
        "gradient what goes into its node, or what comes out?",
    ),
    Mistake(
        "stops at the first input on a path",
        {
            "node = ready.pop()\n        if node not in useful": "node = ready.pop()\n"
            "        if node not in useful or node in dict(wanted)"
        },
        hint="One input was made from another here, and your pass stopped at the first that it "
        "met. When does the node of an input have to run all the same?",
    ),
    Mistake(
        "reads the first slot of every inbox",
        {"[totals.get(edge) for edge in wanted]": "[totals.get((n, 0)) for n, _ in wanted]"},
        hint="Two of these inputs came out of one node, and you gave both the same gradient. "
        "gradient_edge returns a pair: what is its second element for?",
    ),
    Mistake(
        "adds in place",
        {
            "totals[edge] = totals[edge] + grad if edge in totals else grad": (
                "totals[edge] = totals[edge].add_(grad) if edge in totals else grad"
            )
        },
        hint="A sum hands one and the same tensor to both of its inputs. What does `+=` on the "
        "total for one of them do to the other's?",
    ),
    Mistake(
        "empties each inbox that it uses",
        {"totals.get((node, i))": "totals.pop((node, i), None)"},
        hint="This input's node had to run too. Is its inbox still there when you look for the "
        "result?",
    ),
    Mistake(
        "does not wait for every consumer",
        {
            "counts[edge[0]] -= 1\n            if counts[edge[0]] == 0:": (
                "if counts.pop(edge[0], None):"
            ),
        },
        hint="A gradient that came by the longer of two paths was lost. Does a node run when its "
        "first gradient arrives, or the pass skip one that is needed? Leaving nodes out does not "
        "change what the others have to wait for.",
    ),
    Mistake(
        "releases the nodes",
        {"        for edge, grad in": "        node.release()\n        for edge, grad in"},
        hint="The first call was right, and used the graph up. What does a second pass need that "
        "yours has let go of?",
        error="an earlier backward pass freed them",
    ),
    Mistake(
        "calls the engine's grad",
        source="""
        import minitorch

        def gradients_of(output, inputs):
            return minitorch.autograd.grad(output, inputs, create_graph=True, allow_unused=True)
        """,
        hint="That is the function which this challenge asks you to build. Run the nodes yourself.",
    ),
)
