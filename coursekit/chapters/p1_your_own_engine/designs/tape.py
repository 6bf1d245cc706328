"""An engine whose tensors know nothing of a graph. One tape lists the operations as they ran."""

from coursekit.model import Mistake

from .. import advice, second_advice, training_advice
from .design import Design

_SOURCE = """\
from contextlib import contextmanager

import numpy as np

TAPE = []
PAUSES = []


def place(x, index, shape):
    positions = np.arange(int(np.prod(shape))).reshape(shape)[index]
    return np.bincount(np.ravel(positions), np.ravel(x), int(np.prod(shape))).reshape(shape)


FORWARD = {
    "add": np.add,
    "sub": np.subtract,
    "mul": np.multiply,
    "div": np.divide,
    "dot": np.matmul,
    "exp": np.exp,
    "log": np.log,
    "relu": lambda x: np.where(x > 0, x, 0),
    "T": np.transpose,
    "view": lambda x, shape: np.reshape(x, shape),
    "total": lambda x, axes: np.sum(x, axes, keepdims=True),
    "take": lambda x, index: x[index],
    "place": place,
}
BACKWARD = {
    "add": lambda g, y, a, b: (g, g),
    "sub": lambda g, y, a, b: (g, -g),
    "mul": lambda g, y, a, b: (g * b, g * a),
    "div": lambda g, y, a, b: (g / b, -g * y / b),
    "dot": lambda g, y, a, b: (g @ run("T", b), run("T", a) @ g),
    "exp": lambda g, y, x: [g * y],
    "log": lambda g, y, x: [g / x],
    "relu": lambda g, y, x: [g * np.sign(y.data)],
    "T": lambda g, y, x: [run("T", g)],
    "view": lambda g, y, x, shape: [run("view", g, shape=x.data.shape)],
    "total": lambda g, y, x, axes: [g * np.ones(x.data.shape)],
    "take": lambda g, y, x, index: [run("place", g, index=index, shape=x.data.shape)],
    "place": lambda g, y, x, index, shape: [g[index]],
}


def run(name, *inputs, **options):
    inputs = [x if isinstance(x, Tensor) else Tensor(x) for x in inputs]
    y = Tensor(FORWARD[name](*[x.data for x in inputs], **options))
    if not PAUSES:
        TAPE.append((name, y, inputs, options))
    return y


def operator(name):
    return lambda *inputs: run(name, *inputs)


def reflected(name):
    return lambda right, left: run(name, left, right)


def reduce_to(g, shape):
    if g.data.shape == shape:
        return g
    extra = g.data.ndim - len(shape)
    stretched = [extra + axis for axis, size in enumerate(shape) if size == 1]
    return run("view", run("total", g, axes=(*range(extra), *stretched)), shape=shape)


def rewind(output):
    table = {id(output): (output, Tensor(np.ones(output.data.shape)))}
    for name, y, inputs, options in TAPE[::-1]:
        if id(y) not in table:
            continue
        shares = BACKWARD[name](table.pop(id(y))[1], y, *inputs, **options)
        for x, share in zip(inputs, shares):
            share = reduce_to(share, x.data.shape)
            table[id(x)] = x, table[id(x)][1] + share if id(x) in table else share
    return table


class Tensor:
    def __init__(self, data):
        self.data, self.grad = np.array(data, dtype=np.float64), None

    __add__, __radd__ = operator("add"), reflected("add")
    __sub__, __rsub__ = operator("sub"), reflected("sub")
    __mul__, __rmul__ = operator("mul"), reflected("mul")
    __truediv__, __rtruediv__ = operator("div"), reflected("div")
    __matmul__, exp, log, relu = map(operator, ["dot", "exp", "log", "relu"])

    def __neg__(self):
        return 0 - self

    def __getitem__(self, index):
        return run("take", self, index=index)

    def sum(self, axis=None, keepdims=False):
        kept = run("total", self, axes=axis)
        return kept if keepdims else run("view", kept, shape=kept.data.squeeze(axis).shape)

    @classmethod
    @contextmanager
    def no_grad(cls):
        PAUSES.append(True)
        try:
            yield
        finally:
            PAUSES.pop()

    def backward(self):
        with self.no_grad():
            for leaf, g in rewind(self).values():
                leaf.grad = g.data.copy() if leaf.grad is None else leaf.grad + g.data
        TAPE.clear()


def grad(output, inputs):
    table = rewind(output)
    return [table[id(x)][1] if id(x) in table else Tensor(np.zeros(x.data.shape)) for x in inputs]


class SGD:
    def __init__(self, parameters, lr, momentum):
        self.pairs = [(p, np.zeros(p.data.shape)) for p in parameters]
        self.lr, self.momentum = lr, momentum

    def zero_grad(self):
        for p, _ in self.pairs:
            p.grad = None

    def step(self):
        for p, velocity in self.pairs:
            velocity *= self.momentum
            velocity += 0 if p.grad is None else p.grad
            p.data -= self.lr * velocity


def train(images, labels):
    rng = np.random.default_rng(3)
    shapes = {"w": (64, 48), "b": (48,), "v": (48, 10), "c": (10,)}
    p = {name: Tensor(0.1 * rng.standard_normal(shape)) for name, shape in shapes.items()}

    def model(x):
        return ((x - 0.3) @ p["w"] + p["b"]).relu() @ p["v"] + p["c"]

    optimizer = SGD(list(p.values()), lr=0.5, momentum=0.9)
    for _ in range(80):
        scores = model(Tensor(images))
        log_chances = scores - scores.exp().sum(axis=1, keepdims=True).log()
        (log_chances * np.eye(10)[labels] / -len(labels)).backward()
        optimizer.step()
        optimizer.zero_grad()
    return model
"""

_FAULTS = {
    1: [
        Mistake(
            "a tape that is never cleared", {"        TAPE.clear()\n": ""}, hint=advice.NEVER_FREED
        ),
        Mistake(
            "only the entries that are used leave the tape",
            {
                "name, y, inputs, options in TAPE[::-1]:": (
                    "at, (name, y, inputs, options) in [*enumerate(TAPE)][::-1]:"
                ),
                "            continue\n": "            continue\n        del TAPE[at]\n",
                "        TAPE.clear()\n": "",
            },
            hint=advice.UNUSED_NEVER_FREED,
        ),
        Mistake(
            "every entry is seeded",
            {"            continue\n": "            table[id(y)] = y, Tensor(1 + 0 * y.data)\n"},
            hint=advice.UNRELATED,
        ),
        Mistake("float32", {"np.float64": "np.float32"}, hint=advice.FLOAT64),
    ],
    2: [
        Mistake(
            "only added axes are summed",
            {
                'run("view", run("total", g, axes=(*range(extra), *stretched)), shape=shape)': (
                    "Tensor(g.data.sum(tuple(range(extra))))"
                )
            },
            hint=advice.STRETCHED_AXIS,
        ),
    ],
    3: [
        Mistake("the tape ignores no_grad", {"if not PAUSES:": "if True:"}, hint=advice.NO_GRAD),
        Mistake("relu passes everything", {"[g * np.sign(y.data)]": "[g]"}, hint=advice.RELU),
    ],
    4: [
        Mistake(
            "a step on a gradient of None",
            {"0 if p.grad is None else p.grad": "p.grad"},
            hint=training_advice.UNUSED_PARAMETER,
        ),
        Mistake(
            "a summed loss, at the rate for a mean",
            {" / -len(labels)": " * -1"},
            hint=training_advice.DIVERGED,
        ),
        Mistake(
            "the model is returned with recording off",
            {"    return model\n": "    return Tensor.no_grad()(model)\n"},
            hint=training_advice.DETACHED_MODEL,
        ),
    ],
    5: [
        Mistake(
            "grad clears the tape",
            {"    table = rewind(output)\n": "    table = rewind(output)\n    TAPE.clear()\n"},
            hint=second_advice.GRAD_AGAIN,
        ),
        Mistake(
            "a gradient of zeros is skipped",
            {"if id(y) not in table:": "if id(y) not in table or not table[id(y)][1].data.any():"},
            hint=second_advice.ZERO_WITH_A_SLOPE,
        ),
        Mistake(
            "broadcasting is undone on raw arrays",
            {'run("total", g, axes': 'run("total", g.data, axes'},
            hint=second_advice.RAW_BROADCAST,
        ),
    ],
}
TAPE = Design("a tape", _SOURCE, _FAULTS)
