"""Wrong walks of the graph that learners write in chapter 01, each with its hint."""

from coursekit.model import Mistake, edits_of

TOPOLOGICAL_ORDER = edits_of(
    """
    def topological_order(output):
        order = []
        opened = set()
        stack = [(output, False)]
        while stack:
            node, parents_listed = stack.pop()
            if parents_listed:
                order.append(node)
            elif node not in opened:
                opened.add(node)
                stack.append((node, True))
                for parent, _ in node.parents:
                    stack.append((parent, False))
        return order
    """,
    Mistake(
        "lists the output first",
        {"return order": "return order[::-1]"},
        hint="A node is listed before its parents, and it should wait for them. Is your whole list "
        "the wrong way round? If you use a stack, mind that it gives back first what was pushed "
        "last.",
    ),
    Mistake(
        "recurses",
        source="""
        def topological_order(output):
            order, seen = [], set()
            def visit(node):
                if node not in seen:
                    seen.add(node)
                    for parent, _ in node.parents:
                        visit(parent)
                    order.append(node)
            visit(output)
            return order
        """,
        hint="The order is right, but Python's recursion limit allows only about a thousand nested "
        "calls. What was each unfinished call remembering? A list can remember that too.",
    ),
    Mistake(
        "marks a node when it is pushed",
        source="""
        def topological_order(output):
            order, seen, stack = [], {output}, [(output, False)]
            while stack:
                node, finished = stack.pop()
                if finished:
                    order.append(node)
                    continue
                stack.append((node, True))
                for parent, _ in node.parents:
                    if parent not in seen:
                        seen.add(parent)
                        stack.append((parent, False))
            return order
        """,
        hint="A node is listed before a parent that two paths lead to. That happens when a parent "
        "is skipped for having been seen, while it is still waiting to be listed. Seen is not the "
        "same as listed: when may a parent be skipped?",
    ),
    Mistake(
        "reverses the order of discovery",
        source="""
        def topological_order(output):
            found, seen = [output], {output}
            for node in found:
                for parent, _ in node.parents:
                    if parent not in seen:
                        seen.add(parent)
                        found.append(parent)
            return found[::-1]
        """,
        hint="A node that a short path and a long one both lead to stands after one of its users. "
        "The moment at which a walk first finds a node does not settle its place. What has to be "
        "true before a node can be listed?",
    ),
    Mistake(
        "skips the task of listing an opened node",
        {"if parents_listed:": "if node in opened: continue\n        if parents_listed:"},
        hint="Nothing gets listed. Does your code ever reach the line that lists a node, and "
        "return that list? If you skip nodes that have been seen, mind that a node has always "
        "been seen by the time that you come back to list it.",
    ),
    Mistake(
        "searches a list",
        {"set()": "[]", "opened.add": "opened.append"},
        hint="The order is right on small graphs, but the work grows with the square of the "
        "number of nodes. `in` on a list compares with every entry, and a sweep over all nodes "
        "for each one is as slow. Which container knows at once whether it holds something?",
    ),
    Mistake(
        "takes a pair for a parent",
        {"parent, _ in": "parent in"},
        hint="What you took for a node is a tuple. Each entry of `parents` is a pair, (parent, "
        "slope), and only its first element is a node.",
        error="'tuple' object has no attribute 'parents'",
    ),
    Mistake(
        "forgets what it has opened",
        {"elif node not in opened:": "else:"},
        hint="A node that is used twice is listed twice. What should happen when your walk meets "
        "a node for the second time, even if the first visit is not finished?",
    ),
    Mistake(
        "recognises a node by its value",
        {
            "node not in opened": "node.value not in opened",
            "opened.add(node)": "opened.add(node.value)",
        },
        hint="Of two nodes with the same value, only one is listed. They are different nodes, and "
        "a set can tell them apart if it holds the nodes themselves.",
    ),
    Mistake(
        "skips parents whose slope is 0",
        {"parent, _ in node.parents": "parent in [p for p, slope in node.parents if slope]"},
        hint="A parent whose slope is 0 is missing, with all that it was made from. The order "
        "depends on the arrows alone, and not on the numbers that they carry.",
    ),
    Mistake(
        "counts users up, and arrows down",
        source="""
        def topological_order(output):
            waiting, found, backward = {}, [output], [output]
            for node in found:
                for parent in dict(node.parents):
                    found += [parent] * (parent not in waiting)
                    waiting[parent] = waiting.get(parent, 0) + 1
            for node in backward:
                for parent, _ in node.parents:
                    waiting[parent] -= 1
                    backward += [parent] * (waiting[parent] == 0)
            return backward[::-1]
        """,
        hint="A node that one user takes twice is listed too late: it has to stand before all its "
        "users. In a * a there is one user and there are two arrows. If you count uses, which do "
        "you count up, and which down?",
    ),
    Mistake(
        "searches the parents afresh at every return",
        source="""
        def topological_order(output):
            listed, path = {}, [output]
            while path:
                waiting = next((p for p, _ in path[-1].parents if p not in listed), None)
                if waiting is None:
                    listed[path.pop()] = True
                else:
                    path.append(waiting)
            return list(listed)
        """,
        hint="Each time your walk returns to a node, it goes through the parents from the start. "
        "For n parents that is about n² / 2 looks. Can it deal with them all in one visit, or "
        "remember where it stopped?",
    ),
    Mistake(
        "counts distinct pairs, not distinct parents",
        source="""
        def topological_order(output):
            found, users = [output], {output: set()}
            for node in found:
                for parent, _ in node.parents:
                    found += [parent] * (parent not in users)
                    users.setdefault(parent, set()).add(node)
            waiting = {node: len(set(node.parents)) for node in found}
            order = [node for node in found if not node.parents]
            for node in order:
                for user in users[node]:
                    waiting[user] -= 1
                    order += [user] * (waiting[user] == 0)
            return order
        """,
        hint="A node that takes one parent twice, with different slopes, is never listed. In a − "
        "a there are two distinct (parent, slope) pairs, and one distinct parent. Does the node "
        "wait for more parents than will ever report to it?",
    ),
    Mistake(
        "expands a node in every layer that reaches it",
        source="""
        def topological_order(output):
            distance, layer, steps = {}, {output}, 0
            while layer:
                distance |= dict.fromkeys(layer, steps)
                layer = {parent for node in layer for parent, _ in node.parents}
                steps += 1
            return sorted(distance, key=distance.get, reverse=True)
        """,
        hint="The order is right on small graphs, but here the work is quadratic. Do you expand a "
        "node again for each length of path that reaches it, as a walk by layers does? Could it "
        "wait until all its users are done?",
    ),
)

BACKPROPAGATE = edits_of(
    """
    from minitorch.scalar import topological_order

    def backpropagate(output):
        gradients = {output: 1.0}
        for node in reversed(topological_order(output)):
            for parent, slope in node.parents:
                gradients[parent] = gradients.get(parent, 0.0) + gradients[node] * slope
        return gradients
    """,
    Mistake(
        "overwrites",
        {"gradients.get(parent, 0.0) + ": ""},
        hint="This node is used twice, and only one of its uses counts in your table. What does "
        "the chain rule do with several paths?",
    ),
    Mistake(
        "passes on the slope alone",
        {"gradients[node] * slope": "slope"},
        hint="Next to the output you are right, and one step further back you are not. A slope "
        "says how a node moves with its parent. What says how the output moves with that node?",
    ),
    Mistake(
        "walks forward",
        {"reversed(topological_order(output))": "topological_order(output)"}
        | {"gradients[node]": "gradients.get(node, 0.0)"},
        hint="A node passed its gradient on before it had received any. Which node's gradient is "
        "known at the start, and where does it come in the order?",
    ),
    Mistake(
        "reads an entry that is not there yet",
        {"gradients.get(parent, 0.0)": "gradients[parent]"},
        hint="You looked up a node that has no entry yet. A parent has none before its first term "
        "arrives: what does a sum start from? A node whose turn it is has none if its turn came "
        "too early, or if a term was skipped for being 0.",
        error="KeyError",
    ),
    Mistake(
        "reads .grad",
        {"gradients[node] * slope": "node.grad * slope"},
        hint="Every gradient but the output's is 0. Do you multiply a slope by something that is "
        "still 0, such as .grad or the parent's own entry? Each term needs its user's gradient "
        "from this pass, and has to be stored in the table.",
    ),
    Mistake(
        "starts from the output's value",
        {"{output: 1.0}": "{output: output.value}"},
        hint="The table holds derivatives, not values. If the output grows by a little, by how "
        "much does the output grow?",
    ),
    Mistake(
        "follows every path",
        source="""
        def backpropagate(output):
            gradients, stack = {}, [(output, 1.0)]
            while stack:
                node, amount = stack.pop()
                gradients[node] = gradients.get(node, 0.0) + amount
                stack += [(parent, amount * slope) for parent, slope in node.parents]
            return gradients
        """,
        hint="Your sums are right, but they go path by path, and this graph has 2⁵⁰ of those. Let "
        "a node collect the gradient from each of its uses before it passes anything on. In which "
        "order is that possible?",
    ),
    Mistake(
        "keeps the first term",
        {"0.0) + gradients[node] * slope": "gradients[node] * slope)"},
        hint="Only the first term that reaches a node is kept, and later ones are dropped. The "
        "chain rule adds up a term for every use.",
    ),
    Mistake(
        "merges equal parents",
        {"in node.parents": "in dict(node.parents).items()"},
        hint="In a + a, only one of the two arrows counts in your table. A dict or a set of the "
        "parents merges them, and each has a term to add.",
    ),
    Mistake(
        "skips nodes whose gradient is 0",
        {"in node.parents": "in node.parents if gradients.get(node) else ()"},
        hint="The nodes behind a gradient of 0 have no entry. Their gradient is 0, and the table "
        "has to say so: every node that the output was made from is in it.",
    ),
)
