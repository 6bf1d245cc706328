"""Other designs for `01.value`: right ones, and the wrong ones that learners write."""

from coursekit.model import Mistake, Variant, edits_of

_OPERATIONS = """
import math

def wrap(x):
    return x if isinstance(x, Value) else Value(x)

class Value:
    def __init__(self, value, parents=()):
        self.value, self.grad, self.parents = value, 0.0, parents

    def __add__(self, other):
        other = wrap(other)
        return Value(self.value + other.value, [(self, 1), (other, 1)])

    def __sub__(self, other):
        other = wrap(other)
        return Value(self.value - other.value, [(self, 1), (other, -1)])

    def __mul__(self, other):
        other = wrap(other)
        return Value(self.value * other.value, [(self, other.value), (other, self.value)])

    def __radd__(self, other):
        return self + other

    def __rmul__(self, other):
        return self * other

    def __rsub__(self, other):
        return wrap(other) - self

    def tanh(self):
        y = math.tanh(self.value)
        return Value(y, [(self, 1 - y**2)])
"""
_COUNTING = f"""{_OPERATIONS}
    def backward(self):
        uses, found = {{}}, [self]
        for node in found:
            for parent, _ in node.parents:
                if parent not in uses:
                    found.append(parent)
                uses[parent] = uses.get(parent, 0) + 1
        table, ready = {{self: 1.0}}, [self]
        for node in ready:
            if not node.parents:
                node.grad += table[node]
            for parent, slope in node.parents:
                table[parent] = table.get(parent, 0.0) + table[node] * slope
                uses[parent] -= 1
                if uses[parent] == 0:
                    ready.append(parent)
"""

ALTERNATIVES = [
    Variant("counts each node's uses, and gives only leaves a grad", source=_COUNTING),
    Variant(
        "builds tanh from exp, as micrograd does",
        {"math.tanh(self.value)": "((e := math.exp(2 * self.value)) - 1) / (e + 1)"},
        _COUNTING,
    ),
    Variant(
        "keeps one tape of closures",
        source="""
        import math

        TAPE = []

        def number(x):
            return getattr(x, "value", x)

        def step(value, inputs, rule):
            result = Value(value)
            TAPE.append((result, inputs, rule))
            return result

        class Value:
            def __init__(self, value):
                self.value, self.grad = value, 0

            def __add__(a, b):
                return step(a.value + number(b), (a, b), lambda g: (g, g))

            def __mul__(a, b):
                return step(a.value * number(b), (a, b), lambda g: (g * number(b), g * a.value))

            __radd__, __rmul__ = __add__, __mul__

            def __sub__(a, b):
                return a + -1 * b

            def __rsub__(a, b):
                return b + -1 * a

            def tanh(a):
                return step(math.tanh(a.value), (a,), lambda g: (g / math.cosh(a.value) ** 2,))

            def backward(self):
                pending = {self: 1}
                for result, inputs, rule in reversed(TAPE):
                    if result in pending:
                        for x, share in zip(inputs, rule(pending.pop(result))):
                            if isinstance(x, Value):
                                pending[x] = pending.get(x, 0) + share
                for leaf, gradient in pending.items():
                    leaf.grad += gradient
        """,
    ),
]

MISTAKES = edits_of(
    _COUNTING,
    Mistake(
        "takes 3 - a for a - 3",
        {"wrap(other) - self": "self - other"},
        hint="With a plain number on the left, Python calls __rsub__, where self is the operand on "
        "the right. For + and * the order does not matter. Does it here?",
    ),
    Mistake(
        "has no method for a number on the left",
        {"def __radd__(self, other):\n        return self + other\n": ""},
        hint="A plain number does not know what to do with a Value, so Python asks the operand on "
        "the right. Which method does it look for there, and does yours take both int and float?",
        error=r"unsupported operand type.*'(int|float)' and 'Value'",
    ),
    Mistake(
        "takes every operand for a Value",
        {"x if isinstance(x, Value) else Value(x)": "x"},
        hint="The other operand is a plain number here. Could you turn it into a Value first, so "
        "that the rest of the method need not care?",
        error=r"'(int|float)' object has no attribute '(?!backward)",
    ),
    Mistake(
        "overwrites",
        {"table.get(parent, 0.0) + ": ""},
        hint="A node is used twice here, and only one of its uses counts. What does the chain rule "
        "do with several paths?",
    ),
    Mistake(
        "forgets earlier passes",
        {"node.grad += ": "node.grad = "},
        hint="One pass is right, but the second has replaced the first one's gradients. What is "
        "backward to do with a grad that is there already?",
    ),
    Mistake(
        "keeps a pass's gradients in the nodes",
        {
            "table, ready = {self: 1.0}, [self]": "self.grad, ready = 1.0, [self]",
            "if not node.parents:\n                node.grad += table[node]\n            ": "",
            "table[parent] = table.get(parent, 0.0) + table[node]": "parent.grad += node.grad",
        },
        hint="The first pass is right. In the second, a node in the middle still holds its "
        "gradient from the first, and sends that down again. Where else could one pass keep its "
        "gradients?",
    ),
    Mistake(
        "follows every path",
        source=f"""{_OPERATIONS}
    def backward(self):
        stack = [(self, 1.0)]
        while stack:
            node, share = stack.pop()
            node.grad += share
            stack += [(parent, share * slope) for parent, slope in node.parents]
""",
        hint="Your sums are right, but they go path by path, and this graph has 2⁵⁰ of those. In "
        "which order could each node collect all of its gradient before it passes any on?",
    ),
    Mistake(
        "recurses",
        source=f"""{_OPERATIONS}
    def backward(self):
        table = {{}}
        def visit(node):
            if node not in table:
                for parent, _ in node.parents:
                    visit(parent)
                table[node] = 0.0
        visit(self)
        table[self] = 1.0
        for node in reversed(table):
            node.grad += table[node]
            for parent, slope in node.parents:
                table[parent] += table[node] * slope
""",
        hint="The gradients are right, but Python allows only about a thousand calls inside one "
        "another. What was each unfinished call remembering? A list can remember that too.",
    ),
    Mistake(
        "gives both sides of a difference the slope 1",
        {"(other, -1)": "(other, 1)"},
        hint="The right operand of a subtraction has the wrong sign in its gradient. When b "
        "grows, which way does a − b move?",
    ),
    Mistake(
        "puts the input in the slope of tanh",
        {"1 - y**2": "1 - self.value**2"},
        hint="The slope of tanh is computed from its input. Is your formula about the number that "
        "goes in, or the one that comes out?",
    ),
    Mistake(
        "searches a list for the nodes that it has met",
        {"parent not in uses": "parent not in found"},
        hint="Small graphs pass, but on a long chain backward has to look at each node only a few "
        "times. Do you search a list of nodes, which compares with every entry? What would find "
        "one at a glance?",
    ),
)
