"""Whatever changes between two calls, the compiled function does what the plain one does."""

import copy
import json
import math
import random
import signal
import sys
import threading
import time
import types
from collections import deque

import numpy as np
import pytest

import minitorch
from coursekit import binding, catalog
from minitorch import Tensor, nn, ones, tensor
from minitorch.compiler.function import MAX_TRACES
from minitorch.compiler.trees import map_leaves
from minitorch.utils.checkpoint import checkpoint
from tests.support import ROOT, run

pytestmark = pytest.mark.usefixtures("numpy_only")

# Each defines f, and `call(f, n)` for the nth call. All that `state()` returns is compared too.
REPLAYED = {
    "a global number": "k = 1\nf = lambda x: x * k\ndef call(f, n):\n global k; k = n; return f(X)",
    "a number as an argument": "f = lambda x, k: x / math.sqrt(k + 1)\ncall = lambda f, n: f(X, "
    "k=n)",
    "a branch on a number": "f = lambda x, k: x + (k > 5) * k\ncall = lambda f, n: f(X, n)",
    "1 and 1.0": "f = lambda x, k: x * k\ncall = lambda f, n: f(X.long(), [1, 1.0, True][n % 3])",
    "zero's sign": "f = lambda x, k: x / (x * k)\ncall = lambda f, n: f(X, [0.0, -0.0][n % 2])",
    "an index": "M = minitorch.rand(2, 3, 4)\nf = lambda i: M[i, :, [0, 1]] * 1\n"
    "call = lambda f, n: f(n % 2)",
    "a list that is replaced": "pair = [0, 1.0]\n"
    "def f():\n global pair; pair = [pair[0] + 1, pair[1] / 2]; return X * pair[1]\n"
    "call = lambda f, n: (f(), pair)",
    "shapes": "f = lambda x: x.mean() + len(x)\ncall = lambda f, n: f(ones(1 + n % 2))",
    "dtypes": "f = lambda x: x / 3\ncall = lambda f, n: f(X.double() if n % 2 else X)",
    "strides": "f = lambda x: x.flatten() * 1\nM = X * X[:, None] + X\n"
    "call = lambda f, n: f(M.T if n % 2 else M)",
    "one tensor twice": "def f(a, b):\n a += 1; return a * b\n"
    "def call(f, n):\n a = X * n; return f(a, a if n % 2 else X * n)",
    "shared memory": "def f(a, b):\n a += 1; return a * b\n"
    "def call(f, n):\n a = X * n; return f(a, a.detach() if n == 4 else X * n)",
    "a global tensor": "w = X\nf = lambda: w * 2\ndef call(f, n):\n global w; w = X * n; return "
    "f()",
    "a counter": "c = types.SimpleNamespace(n=0)\ndef f():\n c.n += 1; return X * c.n, c.n\n"
    "state = lambda: c.n",
    "a carried tensor": "h = X\ndef f():\n global h; h = h * 2 + 1\nstate = lambda: h",
    "a module's attribute": "m = types.ModuleType('settings'); m.k = 1\nf = lambda: X * m.k\n"
    "def call(f, n):\n m.k = n // 3; return f()",
    "a class's attribute": "class C: k = 1\nf = lambda: X * C.k\n"
    "def call(f, n):\n C.k = n // 4; return f()",
    "__slots__": "class C: __slots__ = ('k',)\nc = C()\nf = lambda: X * c.k\n"
    "def call(f, n):\n c.k = n; return f()",
    "a helper": "g = lambda x: x\nf = lambda: g(X) * 2\n"
    "def call(f, n):\n global g\n if n == 5: g = lambda x: -x\n return f()",
    "a NumPy array": "a = np.ones(3)\nf = lambda: X * tensor(a)\n"
    "def call(f, n):\n a[0] = n // 4; return f()",
    "train and eval": "m = nn.Dropout(0.5)\nf = lambda: m(X) * 1\n"
    "def call(f, n):\n m.train(n % 3 > 0); return f()",
    "no_grad": "w = ones(3, requires_grad=True)\nf = lambda: w * X\n"
    "def call(f, n):\n with minitorch.set_grad_enabled(n % 2 > 0): return f().requires_grad",
    "freezing": "m = nn.Linear(3, 1)\ndef f():\n m.zero_grad(); m(X).sum().backward()\n"
    "def call(f, n):\n m.bias.requires_grad = n % 4 < 2; f(); return m.bias.grad",
    "accumulating": "w = ones(3, requires_grad=True)\nf = lambda: (w * X).sum().backward()\n"
    "state = lambda: w.grad",
    "a .grad that is kept": "w = ones(3, requires_grad=True)\n"
    "def f(x):\n w.grad = None; (w * x).sum().backward(); return w.grad\n"
    "call = lambda f, n: f(X * n)",
    "a new hook": "w = ones(3, requires_grad=True)\nf = lambda: (w * X).sum().backward()\n"
    "def call(f, n):\n n == 5 and w.register_hook(lambda g: -g); f(); return w.grad * 1",
    "an update through .data": "w = ones(3, requires_grad=True)\ndef f():\n w.data -= X\n"
    "state = lambda: (w, w._version > 0)",
    "a branch on a value": "f = lambda x: x * 2 if x.sum() > 0 else -x\n"
    "call = lambda f, n: f(X * (n % 3 - 1))",
    "a shape from values": "f = lambda x: x[x > 1].sum()\ncall = lambda f, n: f(X * (n % 2))",
    "a generator": "g = minitorch.Generator()\nf = lambda: minitorch.randn(2, generator=g) * 2\n"
    "def call(f, n):\n n % 4 or g.manual_seed(n); return f()",
    "a new tensor each time": "f = lambda: minitorch.zeros(2)\ncall = lambda f, n: f().add_(n)",
    "a compiled function inside": "k = 1\ng = minitorch.compile(lambda x: x * k)\n"
    "f = lambda: g(X) + 1\ndef call(f, n):\n global k; k = n; return f()",
    "a scheduler inside": "w = ones(3, requires_grad=True)\no = minitorch.optim.SGD([w], 1., 0.9)\n"
    "s = minitorch.optim.lr_scheduler.StepLR(o, 20)\n"
    "def f():\n o.zero_grad(); (w * X).sum().backward(); o.step(); s.step()\n"
    "state = lambda: (w, s.last_epoch, s.get_last_lr())",
    "a number that a node keeps": "w = nn.Parameter(-X)\n"
    "f = lambda k: nn.functional.leaky_relu(w, k)\n"
    "def call(f, n):\n w.grad = None; f(n / 4).sum().backward(); return w.grad",
    "a key of 1 and 1.0": "f = lambda d: [v * k for k, v in d.items()]\n"
    "call = lambda f, n: f({[1, 1.0][n % 2]: X.long()})",
    "a private slot": "class C:\n __slots__ = '__k'\n def get(c): return c.__k\n"
    "c = C()\nf = lambda: X * c.get()\ndef call(f, n):\n c._C__k = n; return f()",
    "getenv": "from os import environ as e, getenv\nf = lambda: X * int(getenv('SCALE'))\n"
    "def call(f, n):\n e['SCALE'] = str(n // 4); return f()\nstate = lambda: e.pop('SCALE')",
    "a module's new attribute": "m = types.ModuleType('m')\nf = lambda: X * getattr(m, 'k', 1)\n"
    "def call(f, n):\n n == 5 and setattr(m, 'k', 3); return f()",
    "an attribute that f makes": "m = types.ModuleType('m')\n"
    "def f(x):\n f.last = m.last = x * 2\ncall = lambda g, n: (g(X * n), f.last, m.last)",
    **{
        name: f"w = nn.Parameter(X * 1)\no = minitorch.optim.{name}([w])\n"
        "def f():\n o.zero_grad(); (w * w).sum().backward(); o.step()\nstate = lambda: w"
        for name in ("SGD", "Adam", "AdamW", "Adamax", "RMSprop", "Adagrad", "Adadelta")
    },
}
UNCOMPILED = {
    "reads a tensor's value": "f = lambda x: x * x.sum().item()\ncall = lambda f, n: f(X * n)",
    "calls .numpy()": "f = lambda x: tensor(x.numpy() * 2)\ncall = lambda f, n: f(X * n)",
    "not traced": "f = lambda x: x * np.asarray(x.array).sum()\ncall = lambda f, n: f(X * n)",
    "adds to log": "log = []\nf = lambda: log.append(X * len(log))\nstate = lambda: log",
    "leaves a new": "q = deque([{0: 0}], 1)\nf = lambda: q.append({0: q[0][0] + 1})\n"
    "state = lambda: q[0]",
    "np.random": "np.random.seed(0)\nf = lambda: X * np.random.rand()",
    "Python's random": "random.seed(0)\nf = lambda: X * random.randint(0, 99)",
    "rng has a state": "rng = np.random.default_rng(0)\nf = lambda: X * rng.random()",
    "batches has a state": "batches = iter(range(99))\nf = lambda: X * next(batches)",
    "g has a state": "import functools\ng = functools.cache(lambda: minitorch.rand(3))\n"
    "f = lambda: X * g()",
    "leaves the grad mode changed": "def f():\n minitorch.set_grad_enabled(False)\n"
    "def call(f, n):\n with minitorch.enable_grad(): f(); return minitorch.is_grad_enabled()",
    "adds to rates": "rates, c = [], types.SimpleNamespace(n=0)\n"
    "def f():\n c.n += 1; rates.append({'n': (c.n, [c.n / 2])})\nstate = lambda: rates",
    "calls time": "f = lambda: X * (time.time() > 0)",
    "changes the NumPy array": "a = np.ones(1)\ndef f():\n a[0] += 1; return X * a[0]",
    "shares memory": "a = np.ones(3)\nf = lambda: minitorch.from_numpy(a) * 2",
    "a list or a dict that it is given": "f = lambda xs: xs.append(X * 2)\n"
    "def call(f, n):\n xs = []; f(xs); return xs",
    "a view of an input": "f = lambda x: x[1:]\ndef call(f, n):\n x = X * 1; f(x).add_(n); "
    "return x",
    "another that is made from it": "def f(x):\n y = x * x; return y, y * 3\n"
    "def call(f, n):\n y, z = f(X.clone().requires_grad_()); return "
    "minitorch.autograd.grad(z.sum(), y)",
    "an earlier graph": "w = ones(3, requires_grad=True)\nf = lambda h: h.sum().backward()\n"
    "call = lambda f, n: f(w * n)\nstate = lambda: w.grad",
    "random number generator": "w = ones(3, requires_grad=True)\n"
    "f = lambda: checkpoint(nn.Dropout(), w).sum().backward()\nstate = lambda: w.grad",
    "in a way that is not traced": "def f(x):\n x.array.sort(); return x * 1\n"
    "call = lambda f, n: f(X * (4 - n))",
    "changes the array": "w = ones(3)\ndef f():\n w.data = w * 2\nstate = lambda: w",
    "registers a hook": "def f(x):\n y = x * 2; y.register_hook(lambda g: -g); return y\n"
    "def call(f, n):\n x = X.clone().requires_grad_(); f(x).sum().backward(); return x.grad",
    "a backward that stores": "m, seen, log = nn.Linear(3, 1), {'g': X}, []\n"
    "m.register_full_backward_hook(lambda _, i, o: seen.update(g=o[0] * 1) or log.append(o[0]))\n"
    "f = lambda: m(X)\ndef call(f, n):\n y = f(); old = seen['g']; (y * n).sum().backward()\n"
    " return old, seen['g']\nstate = lambda: log",
    "a backward that raises": "class G(minitorch.autograd.Function):\n"
    " forward = staticmethod(lambda ctx, x: ctx.save_for_backward(x) or x * 2)\n"
    " backward = staticmethod(lambda ctx, g: g * (2 // int(ctx.saved_tensors[0].any())))\n"
    "w = nn.Parameter(X * 1)\nf = lambda x: G.apply(w * x).sum()\n"
    "def call(f, n):\n y = f(X * n); n and y.backward()\nstate = lambda: w.grad",
    "none of its inputs": "f = lambda: (X.detach().requires_grad_() ** 2).sum()\n"
    "call = lambda f, n: f().requires_grad",
    "calls read": "import io\nfile = io.StringIO('0123456789')\nf = lambda: X * int(file.read(1))",
    "calls stat": "from pathlib import Path\nf = lambda: X * Path('.').exists()",
    "calls urandom": "f = lambda: X * (np.random.default_rng().random() < 2)",
    "calls seed": "f = lambda: X * (random.Random().random() < 2)",
    "calls globals": "f = lambda: X * globals()['k']\n"
    "def call(f, n):\n global k; k = n; return f()",
    "values has a state": "d = {}\nvalues = d.values()\nf = lambda: X * sum(values)\n"
    "def call(f, n):\n d[0] = n; return f()",
    "objects has a state": "objects = np.array([{}])\nf = lambda: X * objects[0]['k']\n"
    "def call(f, n):\n objects[0]['k'] = n; return f()",
    "a dict that was there before": "d = {'h': X}\nf = lambda: (d, X * 2)\n"
    "call = lambda f, n: f()[0] is d",
    "a new SimpleNamespace": "f = lambda k: types.SimpleNamespace(y=X * k, k=[k])\n"
    "call = lambda f, n: vars(f(n / 2))",
    "is also in a list": "f = lambda: X * a[0] + b[0]\n"
    "def call(f, n):\n global a, b; a = b = [n / 2]; return f()",
    "an attribute of a class": "class C: pass\ndef f(x):\n C.last = x * 2\n"
    "call = lambda f, n: (f(X * n), C.last)",
    "with a NumPy array": "a = np.ones(3)\nt = minitorch.from_numpy(a)\n"
    "def f(x):\n t.mul_(x); return x * float(a.sum())\ncall = lambda f, n: f(X ** (n > 4))",
}


def outcome(source, wrap):
    minitorch.manual_seed(0)
    names = {"__name__": "scenario", "X": tensor([1.0, 2.0, 3.0]), "state": lambda: None}
    names |= {"call": lambda f, n: f(), "checkpoint": checkpoint, "deque": deque, "ones": ones}
    names |= {each.__name__: each for each in (math, random, time, types, minitorch, tensor)}
    exec(source, names := names | {"np": np, "nn": nn})
    f = wrap(names["f"])
    with np.errstate(all="ignore"):
        results = [names["call"](f, n) for n in range(10)], names["state"]()
    return f, repr(
        map_leaves(
            lambda x: (type(x).__name__, x.detach() if isinstance(x, Tensor) else x), results
        )
    )


@pytest.mark.parametrize("name", REPLAYED)
def test_a_change_is_followed(name):
    compiled, got = outcome(REPLAYED[name], minitorch.compile)
    assert got == outcome(REPLAYED[name], lambda f: f)[1]
    assert compiled.counts["replayed"] >= 4, compiled.explain()


@pytest.mark.parametrize("reason", UNCOMPILED)
def test_what_a_replay_cannot_do_is_not_replayed_and_is_explained(reason):
    compiled, got = outcome(UNCOMPILED[reason], minitorch.compile)
    assert got == outcome(UNCOMPILED[reason], lambda f: f)[1]
    assert not compiled.counts["replayed"] and reason in compiled.explain()


def test_explain_gives_the_line_of_a_branch():
    compiled = minitorch.compile(lambda x: x + 1 if x > 0 else -x)
    line = sys._getframe().f_lineno - 1
    compiled(tensor(1.0)), compiled(tensor(-1.0))
    assert f"test_guards.py:{line} branches on a tensor's value" in compiled.explain()


def test_tracing_stops_in_the_end_and_says_so_once():
    compiled = minitorch.compile(lambda x: x.sum())
    with pytest.warns(UserWarning, match="will not trace") as warnings:
        assert [compiled(ones(n)).item() for n in range(30)] == list(range(30))
    assert len(warnings) == 1 and compiled.counts["traced"] == MAX_TRACES


def test_a_rerun_answer_takes_effect_and_so_does_a_rerun_pass():
    class Exp(minitorch.autograd.Function):
        @staticmethod
        def forward(ctx, x):
            return Tensor(x.array + 5)

    compiled, x = minitorch.compile(lambda x: x.exp().mean()), minitorch.zeros(2)
    answers = {"02.exp": (Exp, 5), "05.mean_over": (lambda x, axes, keepdim: x.sum(), 2)}
    for id, (answer, expected) in answers.items():
        assert [compiled(x).item() for _ in range(2)] == [1, 1]
        with binding.only({catalog.exercise(id): answer}):
            assert [compiled(x).item() for _ in range(2)] == [expected] * 2
    seen = []
    compiled(x), compiled(x)
    with binding.only({catalog.exercise("16.dead_code"): lambda p: seen.append(p) or p}):
        compiled(x), compiled(x)
    assert seen


def test_anomaly_mode_sees_every_operation():
    compiled = minitorch.compile(lambda x: (x.sqrt() * 0).sum().backward())
    with np.errstate(all="ignore"):
        for _ in range(2):
            compiled(minitorch.zeros(1, requires_grad=True))
        with minitorch.autograd.detect_anomaly(), pytest.raises(RuntimeError, match="Sqrt"):
            compiled(minitorch.zeros(1, requires_grad=True))


def test_a_trace_leaves_the_engine_as_it_was_and_other_threads_alone():
    before, seen = dict(vars(Tensor)), []

    def fail(x):
        thread = threading.Thread(target=lambda: seen.append(type((x * 2).array)))
        thread.start(), thread.join()
        raise KeyError

    with pytest.raises(KeyError):
        minitorch.compile(fail)(ones(2))
    assert seen == [np.ndarray] and vars(Tensor) == before and sys.getprofile() is None
    assert isinstance(math.sqrt, types.BuiltinFunctionType)


@pytest.mark.parametrize(("reads_clock_too", "replayed"), [(False, 2), (True, 0)])
def test_a_signal_handler_is_no_part_of_the_function_it_interrupts(reads_clock_too, replayed):
    ticks = []

    @minitorch.compile
    def step(x):
        signal.raise_signal(signal.SIGTERM)
        return x * (2 if not reads_clock_too or time.time() else 3)

    before = signal.signal(signal.SIGTERM, lambda *_: ticks.append(time.process_time()))
    try:
        results = [step(ones(1)).item() for _ in range(3)]
    finally:
        signal.signal(signal.SIGTERM, before)
    assert ticks and results == [2, 2, 2] and step.counts["replayed"] == replayed


def test_the_core_does_not_know_the_compiler():
    script = "import sys, minitorch; print([m for m in sys.modules if 'minitorch.compiler' in m])"
    assert run(sys.executable, "-c", script, cwd=ROOT).stdout.strip() == "[]"
    for name in ("tensor_base.py", "autograd/core.py"):
        assert "compile" not in (ROOT / "minitorch" / name).read_text(encoding="utf-8")


def test_only_a_function_or_a_module_can_be_compiled():
    with pytest.raises(TypeError, match="a function or a module"):
        minitorch.compile(nn.Linear)


def test_a_compiled_module_can_be_compiled_again_and_one_with_a_compiled_forward_copied():
    model = nn.Linear(3, 1, bias=False)
    twice = minitorch.compile(minitorch.compile(model))
    assert twice(ones(3)).item() == model(ones(3)).item()
    model.forward = minitorch.compile(model.forward)
    model(ones(3))
    other = copy.deepcopy(model)
    nn.init.ones_(other.weight)
    assert other(ones(3)).item() == 3 != model(ones(3)).item()


def test_a_library_that_refuses_the_stand_in_for_a_number_is_explained():
    compiled = minitorch.compile(lambda n: json.dumps(n))
    compiled(0)
    with pytest.raises(TypeError, match="pass int"):
        compiled(1)
