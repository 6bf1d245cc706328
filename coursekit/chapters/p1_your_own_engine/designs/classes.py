"""An engine with a class for each operation, whose nodes run from a heap, the youngest first."""

from coursekit.model import Mistake

from .. import advice, second_advice, training_advice
from .design import Design

_SOURCE = """\
import heapq

import numpy as np


class NoGrad:
    depth = 0

    def __enter__(self):
        NoGrad.depth += 1

    def __exit__(self, *error):
        NoGrad.depth -= 1


class Function:
    def __init__(self, *options):
        self.options = options

    def __call__(self, *inputs):
        self.inputs = [x if isinstance(x, Tensor) else Tensor(x) for x in inputs]
        out = Tensor(self.forward(*(x.data for x in self.inputs), *self.options))
        if not NoGrad.depth:
            out.creator, out.level = self, 1 + max(x.level for x in self.inputs)
        return out


class Add(Function):
    def forward(self, a, b):
        return a + b

    def backward(self, g, a, b):
        return g, g


class Mul(Function):
    def forward(self, a, b):
        return a * b

    def backward(self, g, a, b):
        return g * b, g * a


class Div(Function):
    def forward(self, a, b):
        return a / b

    def backward(self, g, a, b):
        return g / b, -g * a / (b * b)


class MatMul(Function):
    def forward(self, a, b):
        return a @ b

    def backward(self, g, a, b):
        return g @ Transpose()(b), Transpose()(a) @ g


class Transpose(Function):
    def forward(self, x):
        return x.T

    def backward(self, g, x):
        return [Transpose()(g)]


class Sum(Function):
    def forward(self, x, axes, shape):
        return x.sum(axes).reshape(shape)

    def backward(self, g, x, axes, shape):
        return [Spread(axes, x.data.shape)(g)]


class Spread(Function):
    def forward(self, x, axes, shape):
        kept = [1 if axis in axes else size for axis, size in enumerate(shape)]
        return np.broadcast_to(x.reshape(kept), shape)

    def backward(self, g, x, axes, shape):
        return [Sum(axes, x.data.shape)(g)]


class Exp(Function):
    def forward(self, x):
        return np.exp(x)

    def backward(self, g, x):
        return [g * x.exp()]


class Log(Function):
    def forward(self, x):
        return np.log(x)

    def backward(self, g, x):
        return [g / x]


class Relu(Function):
    def forward(self, x):
        return np.maximum(x, 0)

    def backward(self, g, x):
        return [g * (x.data > 0)]


class Gather(Function):
    def forward(self, x, index):
        return x[index]

    def backward(self, g, x, index):
        return [Scatter(index, x.data.shape)(g)]


class Scatter(Function):
    def forward(self, x, index, shape):
        out = np.zeros(shape)
        np.add.at(out, index, x)
        return out

    def backward(self, g, x, index, shape):
        return [g[index]]


class Tensor:
    __slots__ = ("creator", "data", "grad", "level")
    no_grad = NoGrad

    def __init__(self, data):
        self.data, self.grad, self.creator, self.level = np.asarray(data, float), None, None, 0

    def __add__(self, other): return Add()(self, other)
    def __radd__(self, other): return Add()(other, self)
    def __mul__(self, other): return Mul()(self, other)
    def __rmul__(self, other): return Mul()(other, self)
    def __truediv__(self, other): return Div()(self, other)
    def __rtruediv__(self, other): return Div()(other, self)
    def __neg__(self): return Mul()(self, -1)
    def __sub__(self, other): return Add()(self, -other)
    def __rsub__(self, other): return Add()(other, -self)
    def __matmul__(self, other): return MatMul()(self, other)
    def __getitem__(self, index): return Gather(index)(self)
    def exp(self): return Exp()(self)
    def log(self): return Log()(self)
    def relu(self): return Relu()(self)

    def sum(self, axis=None, keepdims=False):
        axes = tuple(range(self.data.ndim)) if axis is None else (axis % self.data.ndim,)
        return Sum(axes, self.data.sum(axes, keepdims=keepdims).shape)(self)

    def backward(self):
        with NoGrad():
            arrived = propagate(self)
        for leaf, g in arrived.items():
            leaf.grad = g.data.copy() if leaf.grad is None else leaf.grad + g.data


def fit(g, shape):
    if g.data.shape == shape:
        return g
    padded = (1,) * (g.data.ndim - len(shape)) + shape
    return Sum(tuple(axis for axis, size in enumerate(padded) if size == 1), shape)(g)


def propagate(output):
    grads = {output: Tensor(np.ones_like(output.data))}
    heap, seen = [(0, 0, output)], {output}
    while heap:
        node = heapq.heappop(heap)[2]
        if f := node.creator:
            for x, g in zip(f.inputs, f.backward(grads[node], *f.inputs, *f.options)):
                g = fit(g, x.data.shape)
                grads[x] = grads[x] + g if x in grads else g
                if x not in seen:
                    seen.add(x)
                    heapq.heappush(heap, (-x.level, len(seen), x))
    return {x: g for x, g in grads.items() if x.creator is None}


def grad(output, inputs):
    arrived = propagate(output)
    return [arrived.get(x) or Tensor(np.zeros_like(x.data)) for x in inputs]


class SGD:
    def __init__(self, parameters, lr, momentum):
        self.parameters, self.lr, self.momentum, self.moves = parameters, lr, momentum, {}

    def zero_grad(self):
        for p in self.parameters:
            p.grad = np.zeros_like(p.data)

    def step(self):
        for p in self.parameters:
            self.moves[p] = self.momentum * self.moves.get(p, 0) - self.lr * p.grad
            p.data = p.data + self.moves[p]


class Network:
    def __init__(self, sizes, rng):
        pairs = list(zip(sizes, sizes[1:]))
        self.weights = [Tensor(rng.uniform(-1, 1, pair) * (3 / pair[0]) ** 0.5) for pair in pairs]
        self.biases = [Tensor(np.zeros((1, size))) for size in sizes[1:]]

    def __call__(self, x):
        for depth, (weight, bias) in enumerate(zip(self.weights, self.biases)):
            x = (x.relu() if depth else x) @ weight + bias
        return x


def train(images, labels):
    rng = np.random.default_rng(2)
    model, targets = Network([64, 96, 10], rng), np.eye(10)[labels]
    optimizer = SGD(model.weights + model.biases, lr=0.05, momentum=0.9)
    for _ in range(15):
        for rows in np.array_split(rng.permutation(len(labels)), 25):
            miss = model(Tensor(images[rows])) - Tensor(targets[rows])
            optimizer.zero_grad()
            ((miss * miss).sum() / len(rows)).backward()
            optimizer.step()
    return model
"""

_FAULTS = {
    1: [
        Mistake("no topological order", {"(-x.level, len": "(0, len"}, hint=advice.ORDER),
        Mistake(
            "no reflected product",
            {"    def __rmul__(self, other): return Mul()(other, self)\n": ""},
            hint=advice.NUMBER_ON_LEFT,
        ),
        Mistake(
            "a second pass replaces the first",
            {" if leaf.grad is None else leaf.grad + g.data": ""},
            hint=advice.ACCUMULATE,
        ),
        Mistake(
            "adding in place to a shared gradient",
            {
                "grads[x] = grads[x] + g if x in grads else g": (
                    "if x in grads:\n"
                    "                    grads[x].data += g.data\n"
                    "                else:\n"
                    "                    grads[x] = g"
                )
            },
            hint=advice.SHARED_ARRAY,
        ),
    ],
    2: [
        Mistake(
            "broadcasting is not undone",
            {"g = fit(g, x.data.shape)": "pass"},
            hint=advice.ADDED_AXIS,
        ),
        Mistake("a lost transpose", {"g @ Transpose()(b)": "g @ b"}, hint=advice.MATMUL),
    ],
    3: [
        Mistake(
            "repeated indices",
            {"np.add.at(out, index, x)": "out[index] += x"},
            hint=advice.REPEATED_INDEX,
        ),
        Mistake(
            "leaving no_grad always switches recording on",
            {"NoGrad.depth -= 1": "NoGrad.depth = 0"},
            hint=advice.NESTED_NO_GRAD,
        ),
    ],
    4: [
        Mistake(
            "zero_grad leaves stale gradients",
            {"p.grad = np.zeros_like(p.data)": "p.grad = 0 if p.grad is None else p.grad"},
            hint=training_advice.ZERO_GRAD,
        ),
        Mistake(
            "the weights start at zero",
            {"rng.uniform(-1, 1, pair)": "np.zeros(pair)"},
            hint=training_advice.NOT_LEARNING,
        ),
    ],
    5: [
        Mistake(
            "scattering is not recorded",
            {"Scatter(index, x.data.shape)(g)": "Tensor(Scatter(index, x.data.shape)(g).data)"},
            hint=second_advice.RAW_SCATTER,
        ),
        Mistake(
            "no gradient for an unused input",
            {"arrived.get(x) or Tensor(np.zeros_like(x.data))": "arrived[x]"},
            hint=second_advice.GRAD_UNUSED,
        ),
    ],
}
CLASSES = Design("classes", _SOURCE, _FAULTS)
