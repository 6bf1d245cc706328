"""Wrong answers to the two walks over the graph in chapter 03, each with its hint."""

from coursekit.model import Mistake, edits_of

COUNT_CONSUMERS = edits_of(
    """
    def count_consumers(root):
        counts = {root: 0}
        stack = [root]
        while stack:
            for target, _ in stack.pop().next_functions:
                if target is None:
                    continue
                if target not in counts:
                    counts[target] = 0
                    stack.append(target)
                counts[target] += 1
        return counts
    """,
    Mistake(
        "counts only the first edge",
        {"counts[target] = 0": "counts[target] = 1", "\n            counts[target] += 1": ""},
        hint="Every node that is reached gets 1, however many edges lead to it. Exploring a node "
        "happens once. Does counting?",
    ),
    Mistake(
        "explores a node once for each edge",
        {"\n                stack.append(target)": "\n            stack.append(target)"},
        hint="The shared node has the right count, and the one behind it has too many: you are "
        "counting paths, not edges. How often should a node's own edges be looked at?",
    ),
    Mistake(
        "counts None as a node",
        source="""
        def count_consumers(root):
            counts, stack = {root: 0}, [root]
            while stack:
                for target, _ in stack.pop().next_functions:
                    if target is not None and target not in counts:
                        stack.append(target)
                    counts[target] = counts.get(target, 0) + 1
            return counts
        """,
        hint="An input that needs no gradient has the edge (None, 0). It is a placeholder, and "
        "leads to no node.",
    ),
    Mistake(
        "follows an edge to None",
        {"if target is None:": "if False:"},
        hint="An input that needs no gradient has the edge (None, 0). The edge is a pair like any "
        "other: it is its first element that is None.",
        error="'NoneType' object has no attribute 'next_functions'",
    ),
    Mistake(
        "takes an edge for a node",
        {"target, _ in": "target in"},
        hint="What you took for a node is a tuple. Each edge is a pair, (node, index).",
        error="'tuple' object has no attribute 'next_functions'",
    ),
    Mistake(
        "leaves out the root",
        {"{root: 0}": "{}"},
        hint="No edge leads to the root, but it is a node of the graph, and its count is a number.",
    ),
    Mistake(
        "counts consumers, not edges",
        {"in stack.pop().next_functions": "in set(stack.pop().next_functions)"},
        hint="Two equal edges from one node are counted as one, as a set or a dict would merge "
        "them. In x + x, each of the two delivers a gradient, and the node has to wait for both.",
    ),
    Mistake(
        "stops at an edge to None",
        {"continue": "break"},
        hint="The edges that come after an edge to None are never looked at. Should that edge end "
        "the loop, or only its own turn?",
    ),
)

PROPAGATE = edits_of(
    """
    from minitorch.autograd.core import count_consumers

    def propagate(root, retain_graph):
        waiting_for = count_consumers(root)
        inbox = {root: []}
        ready = [root]
        while ready:
            node = ready.pop()
            input_grads = node.run(inbox.pop(node))
            if not retain_graph:
                node.release()
            for (target, index), grad in zip(node.next_functions, input_grads, strict=True):
                if target is None:
                    continue
                slots = inbox.setdefault(target, [None] * target.output_count)
                if grad is not None:
                    so_far = slots[index]
                    slots[index] = grad if so_far is None else so_far + grad
                waiting_for[target] -= 1
                if waiting_for[target] == 0:
                    ready.append(target)
    """,
    Mistake(
        "overwrites a slot",
        {"grad if so_far is None else so_far + grad": "grad"},
        hint="Two edges lead to one slot here, and only one of their gradients survives. What did "
        "backpropagate do when a node was used twice?",
    ),
    Mistake(
        "adds in place",
        {"so_far + grad": "so_far.add_(grad)"},
        hint="The sum was written into a tensor that is not yours. Add's backward hands the very "
        "same tensor to both its inputs, so `+=` on one of them changes the other. Which way of "
        "adding leaves both terms alone?",
    ),
    Mistake(
        "runs a node for every gradient",
        source="""
        def propagate(root, retain_graph):
            stack, ran = [(root, [])], []
            while stack:
                node, grads = stack.pop()
                ran.append(node)
                for (target, index), grad in zip(node.next_functions, node.run(grads)):
                    if target is not None:
                        slots = [None] * target.output_count
                        slots[index] = grad
                        stack.append((target, slots))
            if not retain_graph:
                for node in ran:
                    node.release()
        """,
        hint="This node ran once for each path that reaches it. The sum comes out right, but the "
        "work doubles with every diamond. What should a node wait for?",
    ),
    Mistake(
        "does not count a None",
        {"if target is None:": "if target is None or grad is None:"},
        hint="A node is still waiting. One of its consumers has run, and had no gradient to give. "
        "Is that edge ever going to deliver anything else?",
    ),
    Mistake(
        "puts every gradient in slot 0",
        {"so_far = slots[index]": "index = 0\n                so_far = slots[index]"},
        hint="This node has two outputs, and the gradient of the second reached it as that of the "
        "first. An edge is a pair: what is its second element for?",
    ),
    Mistake(
        "sizes an inbox by the sender",
        {"target.output_count": "node.output_count"},
        hint="An index ran past the end of a list, most likely an inbox with too few slots. It "
        "needs one for each output of the node that receives it. That is not the sender's number, "
        "nor the number of edges, and it is not always 1.",
        error="IndexError: list (assignment )?index out of range",
    ),
    Mistake(
        "starts the slots at 0",
        {"[None] *": "[0] *"},
        hint="A slot that nothing reached holds the number 0, which is no tensor. What does "
        "node.run expect to find in an empty slot?",
    ),
    Mistake(
        "releases too early",
        {"input_grads = ": "retain_graph or node.release()\n        input_grads = "},
        hint="There was no earlier pass: this one ran a node that it had already released. Either "
        "the release comes before the run, or the node runs more than once, without waiting for "
        "all its edges.",
        error="an earlier backward pass freed them",
    ),
    Mistake(
        "never frees",
        {"not retain_graph": "False"},
        hint="The second pass worked, so the first must have kept every saved tensor, though "
        "nobody asked it to. When is a node done with them?",
    ),
    Mistake(
        "always frees",
        {"not retain_graph": "True"},
        hint="The caller asked to retain the graph, and the saved tensors were freed all the same.",
    ),
    Mistake(
        "lets None replace a gradient",
        {
            "if grad is not None:": "if True:",
            "if so_far is None": "if so_far is None or grad is None",
        },
        hint="A None that arrives later wipes out the gradient that was in the slot. None means "
        "that this edge has nothing to add, so the slot should stay as it is.",
    ),
    Mistake(
        "adds raw arrays",
        {"so_far + grad": "Tensor(so_far.array + grad.array)"},
        imports="from minitorch import Tensor",
        hint="The total in a slot has the right numbers, but no graph, so it cannot be "
        "differentiated again. Raw arrays and detached tensors have no history. Add the tensors "
        "themselves.",
    ),
    Mistake(
        "adds raw arrays when the newcomer is a constant",
        {
            "so_far + grad": "so_far + grad if grad.requires_grad else "
            "Tensor(so_far.array + grad.array)"
        },
        imports="from minitorch import Tensor",
        hint="A total loses its graph when a constant gradient is added to it. Do you add raw "
        "arrays whenever the newcomer has no graph? What is in the slot already may have one.",
    ),
    Mistake(
        "stops at an edge to None",
        {"continue": "break"},
        hint="The edges that come after an edge to None never report, so their nodes never run. "
        "Should that edge end the loop over the edges, or only its own turn?",
    ),
    Mistake(
        "gives a node that nothing reached a single slot",
        {
            "inbox.pop(node)": "inbox.pop(node, [None])",
            "            slots = inbox.setdefault(target, [None] * target.output_count)\n"
            "            if grad is not None:\n": "            if grad is not None:\n"
            "                slots = inbox.setdefault(target, [None] * target.output_count)\n",
        },
        hint="A node that no gradient reached is run on an inbox of one slot. It may have several "
        "outputs, and needs a None for each.",
    ),
)
