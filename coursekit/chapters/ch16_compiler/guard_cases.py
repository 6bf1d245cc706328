"""The cases of the guard: two calls, which differ in one respect or in none that matters."""

from collections.abc import Callable, Iterator
from functools import partial

from numpy.random import Generator

import minitorch
from coursekit.model import Case, Observation, Probe
from minitorch import Tensor, nn
from minitorch.compiler import guards
from minitorch.devices import Array


def _with_a_gradient(x: Tensor) -> Tensor:
    x = x.clone().requires_grad_()
    x.grad = minitorch.ones_like(x)
    return x


# By what follows the name of a 2 × 2 tensor of float64.
_MADE: dict[str, Callable[[Tensor], Tensor]] = {
    "": lambda x: x,
    ".T": lambda x: x.T,
    "[0]": lambda x: x[0],
    "[1]": lambda x: x[1],
    "[:1]": lambda x: x[:1],
    "[:, 0]": lambda x: x[:, 0],
    "[0, 0]": lambda x: x[0, 0],
    "[:1].expand(2, 2)": lambda x: x[:1].expand(2, 2),
    "[0, 0].expand(2, 3)": lambda x: x[0, 0].expand(2, 3),
    "[0, 0].expand(3, 2)": lambda x: x[0, 0].expand(3, 2),
    ".long()": lambda x: x.long(),
    ".float()": lambda x: x.float(),
    ".cuda()": lambda x: x.cuda(),
    ".clone()": lambda x: x.clone(),
    ".add_(1)": lambda x: x.add_(1),
    ".detach()": lambda x: x.detach(),
    ".requires_grad_()": lambda x: x.clone().requires_grad_(),
    ".requires_grad_() * 2": lambda x: x.clone().requires_grad_() * 2,
    " as a Parameter": nn.Parameter,
    " with a .grad": _with_a_gradient,
}
_EACH = (
    "With one tensor this difference is noticed, and here it is in one position of two. Does your "
    "key describe each tensor, or only the first, or the list as a whole?"
)
_ONLY = (
    "Both tensors require a gradient, and agree in all else that the text lists. Their history, "
    "their class and their .grad do not count. What more has got into your key?"
)
_OBJECT = (
    "Two tensors that share memory are still two objects. Do you tell tensors apart by their own "
    "identity, or by their array, their base or their address?"
)
_CALLS = [
    ("a", "b", "These differ only in their values, and in which objects they are, so their keys "
     "have to be equal. Does yours hold a tensor, an id, a generator, or a method that was never "
     "called?"),
    ("a", "a[:1]", "The shapes differ, and the strides do not. Is the whole shape in your key?"),
    ("a[0, 0].expand(2, 3)", "a[0, 0].expand(3, 2)", "These have the same strides, and equally "
     "many elements. Does your key hold the size of each axis, in order?"),
    ("a", "a.long()", "The dtypes differ, though both take eight bytes. Is the dtype itself in "
     "your key?"),
    ("a", "a.float()", "Both hold floating-point numbers, but of two precisions, and a trace fits "
     "only one. Does your key hold the dtype, or only its kind?"),
    ("a", "a.T", "The shapes are equal. What else does the address of element [i, j] depend on? "
     "The order of those numbers counts."),
    ("a.T", "a[:1].expand(2, 2)", "Neither is contiguous, and still their layouts differ. Does "
     "your key hold the strides themselves?"),
    ("a[0]", "a[:, 0]", "One vector has a stride of 1, and the other of 2. Does your key hold the "
     "strides themselves, or only their order?"),
    ("a[0, 0]", "b[0, 0]", "These have no axes, and differ only in their values. Does your key "
     "hold the value of a single number? It is an input like any other."),
    ("a", "a.add_(1)", "One of these has been changed in place, as a parameter is in every step. "
     "Only its values are new. Is its version in your key?"),
    ("a[0]", "a[1]", "These rows start at different places in memory, which does not count: "
     "batches are often slices of one tensor. Is an offset or an address in your key?"),
    ("a", "a.requires_grad_()", "Backward does other work for one of these than for the other. "
     "Does your key hold requires_grad? A leaf has no grad_fn to go by."),
    ("a.requires_grad_()", "a.requires_grad_() * 2", _ONLY),
    ("a.requires_grad_()", "a as a Parameter", _ONLY),
    ("a.requires_grad_()", "a with a .grad", _ONLY),
    ("a", "a.cuda()", "One of these is on the GPU, where a trace for the CPU cannot run. Is the "
     "device in your key?"),
    ("a and a.T", "a.T and a", "These are the same two kinds of tensor, in the other order, so the "
     "keys have to differ. Are the positions lost in a set, in a sort, or where the tensors' parts "
     "are combined?"),
    ("a and b", "a", "One call has more tensors. Does each position have its own part of the key, "
     "even if it is like another?"),
    ("a and b", "a and b.cuda()", _EACH),
    ("a and b", "a and b.float()", _EACH),
    ("a.requires_grad_() and b", "a and b.requires_grad_()", _EACH),
    ("a and a", "a and b", "One trace has a single input, and would never read b. Does your key "
     "say which positions hold the same object? Only identity tells, and == compares elements."),
    ("a and a.clone()", "a and b", "Two tensors with equal values are still two tensors. Do you "
     "compare their elements, where you mean their identity?"),
    ("a and a.detach()", "a and b", _OBJECT),
    ("a and a.T", "a and b.T", _OBJECT),
    ("a and a", "b and b", "Each call has one tensor twice, and which one does not matter. Does an "
     "id get into the key for a repeat?"),
    ("a and b and a", "a and b and c", "This repeat does not stand next to its twin. Is each "
     "tensor compared with all the earlier ones?"),
    ("a and a and b", "a and b and b", "Each has two distinct tensors, but not in the same places. "
     "Does your key say where the repeat is?"),
    ("a and b and a", "a and b and b", "In each, the third is a repeat, but not of the same one. "
     "Does your key say which position it repeats, or only that it does?"),
    ("a and b and c and b", "a and b and c and c", "The last tensor repeats the second in one "
     "call, and the third in the other. Does your key say which, even if it is not the first?"),
    ("a and a and b and b", "a and b and a and b", "Every tensor comes twice in each. Does your "
     "key say where, or only how often?"),
    ("a and b and a and c", "c and a and c and b", "The same positions hold the same object in "
     "both calls. Does your key depend on the order of the ids, or on an earlier call?"),
    ("no tensor", "no tensor", "A function may reach no tensor at all, and still needs a key. Does "
     "your code take the first of the list for granted?"),
]  # fmt: skip


def _probe(values: Array, *texts: str) -> Probe:
    with minitorch.cuda.simulate():
        calls = []
        for text in texts:
            bases = dict(zip("abc", map(minitorch.tensor, values), strict=True))
            names = [] if text == "no tensor" else text.split(" and ")
            calls.append([_MADE[name[1:]](bases[name[0]]) for name in names])
        keys = [guards.signature(each) for each in calls]
        yield Observation("the keys are equal", len(set(keys)) == 1)


def guard_cases(rng: Generator) -> Iterator[Case]:
    """Each call has tensors of its own, whatever their names."""
    values = rng.standard_normal((3, 2, 2))
    for first, second, hint in _CALLS:
        description = f"a call with {first}, and one with {second}"
        yield Case(description, partial(_probe, values, first, second), hint=hint)
