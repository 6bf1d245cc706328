"""The modules that the check of 12.convert tries."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import product

import numpy as np
from numpy.random import Generator

import minitorch
from coursekit.checks.rules import draw
from coursekit.checks.sweeps import sweep_of
from coursekit.model import Case, Observation, Probe
from minitorch import Tensor, nn
from minitorch.devices import Array, Shape
from minitorch.nn.module import convert_tensors

from .probes import simulated_case


def _with_gradients() -> nn.Module:
    layer = nn.Linear(2, 1)
    layer(minitorch.ones(2)).backward()
    return layer


def _with_zero_gradients() -> nn.Module:
    layer = nn.Linear(1, 1)
    (0 * layer(minitorch.ones(1))).backward()
    return layer


def _frozen() -> nn.Module:
    layer = nn.Linear(2, 1)
    layer.weight.requires_grad_(False)
    layer(minitorch.ones(2)).backward()
    return layer


def _with_buffer(values: Array, persistent: bool = True) -> nn.Module:
    module = nn.Module()
    module.register_buffer("table", Tensor(values.copy()), persistent)
    return module


def _with_none_first() -> nn.Module:
    module = nn.Module()
    module.register_parameter("no_scale", None)
    module.register_buffer("no_table", None)
    module.add_module("no_layer", None)
    module.scale = nn.Parameter(minitorch.ones(2))
    module.register_buffer("table", minitorch.ones(2))
    module.add_module("layer", nn.Linear(2, 1))
    return module


def _with_a_child() -> nn.Module:
    module = _with_buffer(np.ones(2))
    module.scale, module.layer = nn.Parameter(minitorch.ones(2)), nn.Linear(2, 1)
    return module


def _tied() -> nn.Module:
    first, second = _with_gradients(), nn.Linear(2, 1)
    second.weight = first.weight
    return nn.Sequential(first, second)


def _frozen_after_backward() -> nn.Module:
    return _with_gradients().requires_grad_(False)


def _with_shared_buffer() -> nn.Module:
    modules, table = [nn.Module(), nn.Module()], minitorch.ones(2)
    for each in modules:
        each.register_buffer("table", table)
    return nn.Sequential(*modules)


def _partly_moved() -> nn.Module:
    return nn.Sequential(nn.Linear(2, 1).cuda(), nn.Linear(2, 1), _with_buffer(np.ones(2)))


def _on_one_array() -> nn.Module:
    first, second = nn.Linear(2, 1), nn.Linear(2, 1)
    second.weight.data = first.weight.data
    return nn.Sequential(first, second)


def _with_empty_tensors() -> nn.Module:
    module = _with_buffer(np.zeros(0))
    module.scale = nn.Parameter(minitorch.zeros(0))
    return module


def _combined(shape: Shape, device: str, is_frozen: bool, has_grad: bool) -> nn.Module:
    """Two modules, of which one is used twice, share a float64 parameter and a float32 buffer."""
    scale = nn.Parameter(Tensor(np.full(shape, 0.5)).to(device))
    scale.grad = minitorch.ones_like(scale) if has_grad else None
    scale.requires_grad_(not is_frozen)
    first, second, table = nn.Module(), nn.Module(), minitorch.zeros(shape, device=device)
    for each in (first, second):
        each.scale = scale
        each.register_buffer("table", table, persistent=each is second)
        each.register_buffer("no_table", None)
    return nn.Sequential(nn.Sequential(), first.eval(), nn.Sequential(second, first))


def _entries(module: nn.Module) -> str:
    """The names in all registries, with those that hold None."""
    registries = (r for m in module.modules() for r in (m._parameters, m._buffers, m._modules))
    return ", ".join(name for registry in registries for name in sorted(registry))


def convert_cases(rng: Generator) -> Iterator[Case]:
    """The cases of 12.convert, smallest first."""

    def probe(make: Callable[[], nn.Module], convert: Callable[[Tensor], Tensor]) -> Probe:
        module = make()
        before = [(each, each.requires_grad) for each in module.parameters()]
        convert_tensors(module, convert)
        advice = "Each entry stays under its own name, in the registry of the module that has it."
        yield Observation("the registered names", _entries(module), advice)
        named: dict[str, Tensor] = dict(module.named_parameters())
        for path, owner in module.named_modules():  # named_buffers lists a shared buffer once
            own = owner.named_buffers(recurse=False)
            named |= {f"{path}.{name}".lstrip("."): each for name, each in own}
        tensors = named | {f"{name}.grad": each.grad for name, each in named.items()}
        advice = "Each parameter, gradient and buffer has to hold what convert returns for it."
        for name, each in tensors.items():
            kind = None if each is None else f"{each.dtype} on {each.device}"
            yield Observation(name, kind, advice)
            yield Observation(f"the values of {name}", each, advice, tolerance=1e-6)
        same = [id(each) for each, _ in before] == [id(each) for each in module.parameters()]
        advice = "An optimizer holds the old objects. Change what each holds, and keep the object."
        yield Observation(
            "the parameters are the same objects as before", same, advice, is_telling=True
        )
        advice = "A parameter stays a leaf, and requires gradients only if it did before."
        as_before = all(p.is_leaf and p.requires_grad == required for p, required in before)
        yield Observation(
            "they are leaves, with requires_grad as before", as_before, advice, is_telling=True
        )
        advice = "register_buffer makes a buffer persistent, unless told otherwise."
        yield Observation(
            "the state_dict's keys", ", ".join(sorted(module.state_dict())), advice, is_telling=True
        )
        advice = "Each module stays in the mode that it was in. Is train() or eval() called?"
        modes = ", ".join("train" if each.training else "eval" for each in module.modules())
        yield Observation("the modules' modes", modes, advice, is_telling=True)

    weight = np.abs(draw(rng, (2,)))
    modules: dict[str, tuple[Callable[[], nn.Module], str]] = {
        "a Linear": (lambda: nn.Linear(2, 1), ""),
        "a Linear, after backward": (
            _with_gradients,
            "These parameters have gradients, which the next step() needs. Each has to be kept, "
            "and converted along with its parameter.",
        ),
        "a CrossEntropyLoss with a weight": (
            lambda: nn.CrossEntropyLoss(Tensor(weight.copy())),
            "This module has no parameter, and one buffer. The converted tensor has to take the "
            "buffer's place in its registry, and stay a buffer.",
        ),
        "a CrossEntropyLoss with no weight": (
            nn.CrossEntropyLoss,
            "This module's one buffer is None. The entry stays, and stays None.",
        ),
        "a buffer of integers": (
            lambda: _with_buffer(np.arange(2)),
            "This buffer holds integers. It goes through convert like every other tensor.",
        ),
        "a Linear with no bias": (
            lambda: nn.Linear(2, 2, bias=False),
            "One parameter is None here. The entry stays, and stays None. Is it given to convert, "
            "or asked for its .grad?",
        ),
        "a Linear with no bias and a BatchNorm1d, two levels down": (
            lambda: nn.Sequential(nn.Sequential(nn.Linear(2, 2, bias=False), nn.BatchNorm1d(2))),
            "These tensors lie two levels down, and all have to be converted. Do you reach every "
            "depth, and store each buffer in the module that owns it?",
        ),
        "two modules whose buffers have the same name": (
            lambda: nn.Sequential(_with_buffer(weight), _with_buffer(weight + 1)),
            "These two modules have no parameters, and each has a buffer of the same name. Both "
            "have to be converted, and each keeps its own values.",
        ),
        "a module with a parameter, a buffer and a child": (
            _with_a_child,
            "This module has a child, and tensors of its own as well. Are all three converted, or "
            "do you stop at the first kind that you find, or visit only modules with no children?",
        ),
        "a module whose registries each begin with None": (
            _with_none_first,
            "A parameter, a buffer and a child module are None here. Each stays as it is, and the "
            "entries after it still have to be converted.",
        ),
        "a Linear whose weight is frozen": (
            _frozen,
            "This weight does not require gradients, and only the bias has one. A frozen "
            "parameter is converted like any other, and stays frozen.",
        ),
        "a Linear whose gradients are 0": (
            _with_zero_gradients,
            "These gradients are 0, which is false in an `if`. Only None means that there is none.",
        ),
        "a buffer that is not persistent": (
            lambda: _with_buffer(weight, persistent=False),
            "This buffer is in _buffers, but not in state_dict(). It has to be converted, and stay "
            "out of state_dict(): registering it again would put it in.",
        ),
        "two Linears that share a weight": (
            _tied,
            "Two layers hold the same parameter, which has a gradient. They have to share it "
            "afterwards too, with its gradient converted.",
        ),
        "a Linear that was frozen after backward": (
            _frozen_after_backward,
            "These parameters are frozen, and still have gradients from before. Only .grad says "
            "whether there is one to convert.",
        ),
        "two modules that share a buffer": (
            _with_shared_buffer,
            "One tensor is a buffer of two modules. Each has an entry of its own for it, and both "
            "entries have to be replaced.",
        ),
        "two different parameters that hold one array": (
            _on_one_array,
            "These are two objects with the same memory. Converting one does not change the "
            "other. Is a tensor skipped because its array or its values were seen before?",
        ),
        "a Sequential whose first layer is on the GPU already": (
            _partly_moved,
            "The first parameters need no conversion, and the later tensors do. Does one tensor "
            "decide for the whole module, or end your loop?",
        ),
        "a BatchNorm1d in eval mode": (
            lambda: nn.BatchNorm1d(2).eval(),
            "Training mode passes, and this module is in eval mode. Its tensors are converted all "
            "the same, and its mode stays as it is.",
        ),
        "a parameter and a buffer with no elements": (
            _with_empty_tensors,
            "These tensors are empty, and still have a device and a dtype. Is one skipped for its "
            "size? Only None is left as it is.",
        ),
    }
    for name, (make, hint) in modules.items():
        described = f"{name}, with Tensor.cuda to convert"
        yield simulated_case(described, probe, make, Tensor.cuda, hint=hint)
    yield simulated_case(
        "a Linear after backward, and a buffer, with Tensor.double to convert",
        probe,
        lambda: nn.Sequential(_with_gradients(), _with_buffer(weight.astype("float32"))),
        Tensor.double,
        hint="Here convert changes the dtype, and not the device. Does every parameter, gradient "
        "and buffer go through convert itself, wherever it is already?",
    )
    conversions: dict[str, Callable[[Tensor], Tensor]] = {
        "cuda": Tensor.cuda,
        "cpu": Tensor.cpu,
        "double": Tensor.double,
        "float": Tensor.float,
    }
    shapes: list[Shape] = [(), (0,), (2, 1)]
    flags = (False, True)
    combined = []
    for shape, name, is_frozen, has_grad in product(shapes, conversions, flags, flags):
        device = "cuda" if name in ("cpu", "float") else "cpu"
        described = f".{name}() of shared tensors of shape {shape} on {device}"
        described += ", frozen" * is_frozen + ", with a gradient" * has_grad
        make = partial(_combined, shape, device, is_frozen, has_grad)
        combined.append(simulated_case(described, probe, make, conversions[name]))
    yield sweep_of("sharing, freezing, shapes and conversions together", combined)
