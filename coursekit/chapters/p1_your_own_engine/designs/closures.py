"""An engine in which each result holds closures that push its gradient to its parents."""

from coursekit.model import Mistake, Variant

from .. import advice, second_advice, training_advice
from .design import Design

_SORT = """\
    order, opened, stack = [], set(), [(root, False)]
    while stack:
        node, is_done = stack.pop()
        if is_done:
            order.append(node)
        elif node not in opened:
            opened.add(node)
            stack.append((node, True))
            stack.extend((parent, False) for parent in node.parents)
"""
_RECURSIVE_SORT = """\
    order, opened = [], set()

    def visit(node):
        if node not in opened:
            opened.add(node)
            for parent in node.parents:
                visit(parent)
            order.append(node)

    visit(root)
"""
_SOURCE = (
    """\
from contextlib import contextmanager

import numpy as np


class Tensor:
    recording = True

    def __init__(self, data, parents=(), pushes=()):
        self.data = np.array(data, dtype=float)
        self.grad = self.incoming = None
        self.parents, self.pushes = (parents, pushes) if Tensor.recording else ((), ())

    @staticmethod
    @contextmanager
    def no_grad():
        before = Tensor.recording
        Tensor.recording = False
        try:
            yield
        finally:
            Tensor.recording = before

    def receive(self, g):
        for _ in range(g.data.ndim - self.data.ndim):
            g = g.sum(0)
        for axis in range(self.data.ndim):
            if self.data.shape[axis] < g.data.shape[axis]:
                g = g.sum(axis, True)
        self.incoming = g if self.incoming is None else self.incoming + g

    def unary(self, data, rule):
        return Tensor(data, [self], [lambda g: self.receive(rule(g))])

    def __add__(self, other):
        other = lift(other)
        pushes = [lambda g, each=each: each.receive(g) for each in (self, other)]
        return Tensor(self.data + other.data, [self, other], pushes)

    def __mul__(self, other):
        other = lift(other)

        def push(g):
            self.receive(g * other)
            other.receive(g * self)

        return Tensor(self.data * other.data, [self, other], [push])

    def __matmul__(self, other):
        def push(g):
            self.receive(g @ other.flip())
            other.receive(self.flip() @ g)

        return Tensor(self.data @ other.data, [self, other], [push])

    __radd__, __rmul__ = __add__, __mul__

    def __pow__(self, n):
        return self.unary(self.data**n, lambda g: g * n * self ** (n - 1))

    def __neg__(self):
        return self.unary(-self.data, lambda g: -g)

    def __sub__(self, other):
        return self + -lift(other)

    def __rsub__(self, other):
        return lift(other) - self

    def __truediv__(self, other):
        return self * lift(other) ** -1

    def __rtruediv__(self, other):
        return lift(other) / self

    def flip(self):
        return self.unary(self.data.T, Tensor.flip)

    def insert_axis(self, axis):
        return self.unary(np.expand_dims(self.data, axis), lambda g: g.sum(axis))

    def sum(self, axis=None, keepdims=False):
        def rule(g):
            if axis is not None and not keepdims:
                g = g.insert_axis(axis)
            return g + np.zeros(self.data.shape)

        return self.unary(self.data.sum(axis, keepdims=keepdims), rule)

    def exp(self):
        return self.unary(np.exp(self.data), lambda g: g * self.exp())

    def log(self):
        return self.unary(np.log(self.data), lambda g: g / self)

    def relu(self):
        return self * (self.data > 0)

    def __getitem__(self, index):
        def rule(g):
            total = np.zeros(self.data.shape)
            np.add.at(total, index, g.data)
            return g.unary(total, lambda gg: gg[index])

        return self.unary(self.data[index], rule)

    def backward(self):
        with Tensor.no_grad():
            found = sweep(self)
        for leaf, g in found.items():
            leaf.grad = g.data + (0 if leaf.grad is None else leaf.grad)


def lift(x):
    return x if isinstance(x, Tensor) else Tensor(x)


def sweep(root):
"""
    + _SORT
    + """\
    root.incoming, found = Tensor(np.ones(root.data.shape)), {}
    for node in reversed(order):
        g, node.incoming = node.incoming, None
        if g is not None and not node.parents:
            found[node] = g
        for push in node.pushes:
            push(g)
    return found


def grad(output, inputs):
    found = sweep(output)
    return [found[x] if x in found else Tensor(0 * x.data) for x in inputs]


class SGD:
    def __init__(self, parameters, lr, momentum):
        self.parameters, self.lr, self.momentum = parameters, lr, momentum
        self.speeds = [0] * len(parameters)

    def zero_grad(self):
        for p in self.parameters:
            p.grad = None

    def step(self):
        for n, p in enumerate(self.parameters):
            if p.grad is not None:
                self.speeds[n] = self.momentum * self.speeds[n] + p.grad
                p.data -= self.lr * self.speeds[n]


def train(images, labels):
    rng = np.random.default_rng(1)
    w1, w2 = Tensor(rng.normal(0, 0.2, (64, 80))), Tensor(rng.normal(0, 0.1, (80, 10)))
    b1, b2 = Tensor(np.zeros(80)), Tensor(np.zeros(10))

    def model(x):
        return (x @ w1 + b1).relu() @ w2 + b2

    optimizer = SGD([w1, b1, w2, b2], lr=0.2, momentum=0.9)
    for _ in range(300):
        rows = rng.integers(len(labels), size=100)
        odds = model(Tensor(images[rows])).exp()
        chances = odds[np.arange(100), labels[rows]] / odds.sum(axis=1)
        optimizer.zero_grad()
        (-chances.log().sum() / 100).backward()
        optimizer.step()
    return model
"""
)

_RESTORING = "        try:\n            yield\n        finally:\n            Tensor.rec"
_PATH_BY_PATH = """\
    found, stack = {}, [(output, Tensor(np.ones(output.data.shape)))]
    while stack:
        node, g = stack.pop()
        if not node.parents:
            found[node] = found.get(node, 0) + g
        for push in node.pushes:
            push(g)
        for parent in dict.fromkeys(node.parents):
            stack.append((parent, parent.incoming))
            parent.incoming = None
"""
_FAULTS = {
    1: [
        Mistake("a late-binding closure", {"g, each=each:": "g:"}, hint=advice.SUM_OF_TWO),
        Mistake(
            "= for +=",
            {"g if self.incoming is None else self.incoming + g": "g"},
            hint=advice.OVERWRITTEN,
        ),
        Mistake(
            "stale gradients",
            {"g, node.incoming = node.incoming, None": "g = node.incoming"},
            hint=advice.STALE,
        ),
        Mistake("a recursive sort", {_SORT: _RECURSIVE_SORT}, hint=advice.RECURSION),
    ],
    2: [
        Mistake(
            "the summed axis is not put back",
            {"g = g.insert_axis(axis)": "pass"},
            hint=advice.SUM_AXIS,
        ),
    ],
    3: [
        Mistake("2 - a as a - 2", {"lift(other) - self": "self - other"}, hint=advice.REFLECTED),
        Mistake(
            "no_grad is not restored after an error",
            {_RESTORING: "        yield\n        Tensor.rec"},
            hint=advice.NO_GRAD_AFTER_ERROR,
        ),
    ],
    4: [
        Mistake(
            "the step makes a new tensor",
            {"p.data -= self.lr": "p = p - self.lr"},
            hint=training_advice.STEP,
        ),
        Mistake(
            "momentum as a running mean",
            {"[n] + p.grad": "[n] + (1 - self.momentum) * p.grad"},
            hint=training_advice.MOMENTUM,
        ),
        Mistake(
            "the first velocity is .grad itself",
            {
                "[0] * len(parameters)": "{}",
                "self.speeds[n] = self.momentum * self.speeds[n] + p.grad": (
                    "old = self.speeds.get(n); self.speeds[n] = np.asarray(p.grad) "
                    "if old is None else np.add(self.momentum * old, p.grad, out=old)"
                ),
            },
            hint=training_advice.KEPT_GRADIENT,
        ),
        Mistake(
            "a step with no gradient drops the velocity",
            {"lr * self.speeds[n]": "lr * self.speeds[n]\n            else: self.speeds[n] = 0"},
            hint=training_advice.MISSED_STEP,
        ),
    ],
    5: [
        Mistake(
            "raw arrays in backward",
            {"(g * other)": "(g * other.data)", "(g * self)": "(g * self.data)"},
            hint=second_advice.RAW_ARRAYS,
        ),
        Mistake(
            "exp's slope is a raw array",
            {"g * self.exp()": "g * np.exp(self.data)"},
            hint=second_advice.RAW_SLOPE,
        ),
        Mistake(
            "grad walks every path",
            {"    found = sweep(output)\n": _PATH_BY_PATH},
            hint=second_advice.GRAD_EVERY_PATH,
        ),
    ],
}
CLOSURES = Design("closures", _SOURCE, _FAULTS)

# No more than stage 1 asks for: gradients start as zeros, and results have a .grad too.
FIRST_STAGE_ONLY = Variant(
    "closures that add to .grad in place",
    source="""\
import itertools

import numpy as np

clock = itertools.count()


class Value:
    def __init__(self, data, parents=()):
        self.data, self.grad = data, np.zeros_like(data)
        self.parents, self.born, self.push = parents, next(clock), lambda: None

    def add_grad(self, g):
        if self.grad is None:
            self.grad = np.zeros_like(self.data)
        self.grad += g

    def like(self, x):
        return x if isinstance(x, Value) else Value(np.full_like(self.data, x))

    def __add__(self, other):
        other = self.like(other)
        out = Value(self.data + other.data, (self, other))
        out.push = lambda: (self.add_grad(out.grad), other.add_grad(out.grad))
        return out

    def __mul__(self, other):
        other = self.like(other)
        out = Value(self.data * other.data, (self, other))

        def push():
            self.add_grad(out.grad * other.data)
            other.add_grad(out.grad * self.data)

        out.push = push
        return out

    __radd__, __rmul__ = __add__, __mul__

    def backward(self):
        seen, stack = {self}, [self]
        while stack:
            new = set(stack.pop().parents) - seen
            seen |= new
            stack += new
        self.add_grad(np.ones_like(self.data))
        for node in sorted(seen, key=lambda node: -node.born):
            node.push()


def stage_1():
    return Value
""",
)
