"""What the checks of `06.register` and `06.find_parameters` try."""

from collections.abc import Callable, Iterator
from functools import partial, reduce
from itertools import product
from typing import Any

import numpy as np
from numpy.random import Generator

import minitorch
from coursekit.chapters.ch05_reductions_and_matmul.sweeping import Trial, sweep
from coursekit.model import Case, Observation, Probe
from minitorch.nn import Module, Parameter, Sequential
from minitorch.nn.module import find_parameters, register

_DICTS = ("_parameters", "_modules", "_buffers", "__dict__")


class _SpecialParameter(Parameter):
    pass


def _parameter(value: float = 0) -> Parameter:
    return Parameter(minitorch.zeros(2) + value)


_VALUES: dict[str, Callable[[], Any]] = {
    "a number": lambda: float("3.5"),  # a new object each time
    "a Parameter": _parameter,
    "a Module": Module,
    "a plain tensor": lambda: minitorch.zeros(2),
    "a plain tensor that requires gradients": lambda: minitorch.zeros(2, requires_grad=True),
    "a frozen Parameter": lambda: _parameter().requires_grad_(False),
    "an instance of a subclass of Parameter": lambda: _SpecialParameter(minitorch.zeros(2)),
    "a Sequential with one layer": lambda: Sequential(Module()),
    "an empty Sequential": Sequential,
    "a list of Modules": lambda: [Module()],
    "the class Module itself": lambda: Module,
    "0": lambda: 0,
    "None": lambda: None,
}
_USUAL = dict(zip(_DICTS, ["a Parameter", "a Module", "a plain tensor", "a number"], strict=True))


def _assignment(kind: str, held_in: str = "", old: str = "", name: str = "w") -> Probe:
    module, value = Module(), _VALUES[kind]()
    if held_in:
        getattr(module, held_in).update({name: _VALUES[old](), "later": None})
    register(module, name, value)
    holding = [each for each in _DICTS if name in getattr(module, each)]
    advice = "The name belongs in exactly one dict. Which row of the lesson's table fits the value?"
    yield Observation(f"the dicts that hold {name}", ", ".join(holding) or "none", advice)
    advice = (
        "The name is in the right dict, but not with the very object that was assigned. Is that "
        "copied, detached or wrapped? Or is the old object kept, or written into?"
    )
    yield Observation(
        f"module.{name} is the value", getattr(module, name, ...) is value, advice, is_telling=True
    )
    if held_in:
        order = [each for each in getattr(module, held_in) if each in (name, "later")]
        order = sorted(order) if held_in == "__dict__" else order  # where order does not matter
        yield Observation(f"the names in {held_in}", ", ".join(order) or "none")


def _two_names(kind: str) -> Probe:
    module, value = Module(), _VALUES[kind]()
    for name in "vw":
        register(module, name, value)
    for each in _DICTS:
        names = [name for name in getattr(module, each) if name in ("v", "w")]
        yield Observation(f"the names in {each}", ", ".join(names) or "none")


def register_cases(rng: Generator) -> Iterator[Case]:
    """The cases of 06.register, smallest first."""
    by_type = "Only the type marks a parameter. Does your choice of dict depend on requires_grad?"
    subclass = (
        "The value's class is a subclass, so it belongs in the same dict as an instance of its "
        "base class. Does your test of its type accept subclasses? Or does another test, such as "
        "one for containers, catch it first?"
    )
    is_false = "This value counts as false in an `if`, but it has to be stored like any other."
    hints = {
        "a plain tensor": "A plain tensor under a new name is an ordinary attribute. It is no "
        "parameter, and only register_buffer makes a new buffer.",
        "a plain tensor that requires gradients": by_type,
        "a frozen Parameter": by_type,
        "an instance of a subclass of Parameter": subclass,
        "a Sequential with one layer": subclass,
        "an empty Sequential": is_false,
        "a list of Modules": "A list is not a Module, whatever it holds: it is an ordinary value.",
        "the class Module itself": "This value can be called, and has a forward, but it is no "
        "instance of Module. Do you go by its type, or by what it can do?",
        "0": is_false,
        "None": "None is stored like any other value, even under a new name. Does a test of yours "
        "take it for false, or mix it up with a name that is absent, as a default of None does?",
    }
    for kind in _VALUES:
        yield Case(f"module.w = {kind}", partial(_assignment, kind), hint=hints.get(kind, ""))
    hint = "Here the name starts with an underscore, which makes no difference to where it belongs."
    yield Case("module._w = a Parameter", partial(_assignment, "a Parameter", name="_w"), hint=hint)

    def again(kind: str, held_in: str, hint: str, old: str = "") -> Case:
        old = old or _USUAL[held_in]
        description = f"module.w = {kind}, when w was {old} in {held_in}"
        return Case(description, partial(_assignment, kind, held_in, old), hint=hint)

    for held_in, kind in _USUAL.items():
        hint = (
            f"The name is in {held_in} already, and stays there. The new object has to replace the "
            "old one, at the same position. Removing a key and adding it again moves it to the end."
        )
        yield again(kind, held_in, hint)
    hint = "The name exists already, but not as a buffer. Only a name in _buffers stays a buffer."
    yield again("a plain tensor", "__dict__", hint, "a plain tensor")
    hint = "A buffer stays a buffer, even if its new value requires gradients."
    yield again("a plain tensor that requires gradients", "_buffers", hint)
    for held_in in reversed(_DICTS):
        for belongs_in in ("_parameters", "_modules", "__dict__"):
            if belongs_in != held_in and (held_in, belongs_in) != ("_buffers", "__dict__"):
                hint = (
                    f"Here the name has to move from {held_in} to {belongs_in}. Does this value's "
                    "type decide where it goes, and is the name removed from every other dict?"
                )
                yield again(_USUAL[belongs_in], held_in, hint)
    hint = (
        "Here the name's old value is None. The name is in that dict all the same. Do you ask "
        "whether the key is there, or look at its value?"
    )
    yield again("a plain tensor", "_buffers", hint, "None")
    for held_in in _DICTS:
        yield again("a Parameter", held_in, hint, "None")
    hint = "One object is assigned to two names, as in weight tying. Both names have to keep it."
    for kind in ("a Parameter", "a Module"):
        yield Case(f"module.v = module.w = {kind}", partial(_two_names, kind), hint=hint)
    hint = "A buffer that is set to None is still a buffer, ready for its next tensor."
    yield again("None", "_buffers", hint)
    hint = "Only a Parameter or a Module takes a name out of _buffers. Do you demand a tensor?"
    yield again("a number", "_buffers", hint)
    hint = "A plain tensor is no parameter, whatever the name held. Only a buffer keeps its kind."
    yield again("a plain tensor", "_parameters", hint)
    yield sweep("the kind of value, and where and what the name was before", _reassignments())


def _reassignments() -> Iterator[Trial]:
    kinds = [kind for kind in _VALUES if kind != "the class Module itself"]
    for held_in, usual in _USUAL.items():
        for old, kind in product([usual, "None"], kinds):
            is_emptied = held_in in ("_parameters", "_modules") and kind == "None"
            probe = _held_once if is_emptied else _assignment
            name = f"module.w = {kind}, when w was {old} in {held_in}"
            yield name, partial(probe, kind, held_in, old)


def _held_once(kind: str, held_in: str, old: str) -> Probe:
    """For a change of kind in which the lesson leaves the choice of dict open."""
    module, value = Module(), _VALUES[kind]()
    getattr(module, held_in)["w"] = _VALUES[old]()
    register(module, "w", value)
    yield Observation("dicts that hold w", sum("w" in getattr(module, each) for each in _DICTS))
    yield Observation("module.w is the value", getattr(module, "w", ...) is value)


def _module(**members: Any) -> Module:
    module = Module()
    for name, member in members.items():
        setattr(module, name, member)
    return module


def _search(module: Module) -> Probe:
    before = [list(each._parameters) for each in module.modules()]
    found = find_parameters(module)
    advice = "Return a dict from each dotted name to its parameter."
    yield Observation("the result is a dict", isinstance(found, dict), advice, is_telling=True)
    advice = "A module's own parameters go by their plain names. Each call starts from nothing."
    yield Observation("its names", ", ".join(found) or "none", advice)
    reached: list[object] = [reduce(getattr, name.split("."), module) for name in found]
    is_same = all(a is b for a, b in zip(reached, found.values(), strict=True))
    advice = "An optimizer needs the parameter itself: not a copy, and not a detached tensor."
    yield Observation("each name leads to that very parameter", is_same, advice)
    is_new = found is not module._parameters
    is_new &= before == [list(each._parameters) for each in module.modules()]
    advice = "The module's own dict must be neither changed nor returned. Start from a new one."
    yield Observation(
        "the dict is new, and the registries are as they were", is_new, advice, is_telling=True
    )


def _searches() -> Probe:
    module = _module(w=_parameter())
    yield Observation("the names, the first time", ", ".join(find_parameters(module)))
    yield Observation("the names, the second time", ", ".join(find_parameters(module)))
    del module._parameters["w"]
    module.x = _parameter(1)
    yield Observation("the names, with x in place of w", ", ".join(find_parameters(module)))


def find_parameters_cases(rng: Generator) -> Iterator[Case]:
    """The cases of 06.find_parameters, smallest first."""
    values = iter(range(1, 100))

    def new() -> Parameter:
        return _parameter(next(values))

    def case(description: str, module: Module, hint: str = "") -> Case:
        return Case(description, partial(_search, module), hint=hint)

    yield case("a module with a parameter w", _module(w=new()))
    hint = (
        "Here there are several calls, and a single one passes. Each has to list just what the "
        "module holds at that moment. Does anything outlive a call, such as a cache, or a default "
        "argument that is a set or a dict?"
    )
    yield Case("a module with w, twice; then with x in place of w", _searches, hint=hint)
    hint = (
        "There are two parameters now. Both are listed, in the order of the registry. Does the "
        "search end after the first, or sort the names?"
    )
    yield case("the parameters w and then b", _module(w=new(), b=new()), hint)
    hint = (
        "This module has no parameters, so the result is a new, empty dict. Does an early return "
        "give something else, or does your code rely on a first entry?"
    )
    yield case("an empty module", Module(), hint)
    hint = "These are two objects with equal values, so they are not tied. What do you compare?"
    yield case("the parameters w and b, both 0", _module(w=_parameter(), b=_parameter()), hint)
    memory = minitorch.zeros(2)
    hint = "These are two Parameter objects, although they share memory. Tied means one object."
    twins = _module(w=Parameter(memory), b=Parameter(memory))
    yield case("the parameters w and b, made from one tensor", twins, hint)
    hint = "A frozen parameter is still a parameter. Does requires_grad affect what you list?"
    yield case("a frozen parameter w", _module(w=new().requires_grad_(False)), hint)
    hint = "This parameter has no elements, and still counts. Do you test its size, or for None?"
    yield case("a parameter w of shape (0,)", _module(w=Parameter(minitorch.zeros(0))), hint)

    hint = "This module has a child. Its parameter is listed after the child's name and a dot."
    yield case("a child a with a w", _module(a=_module(w=new())), hint)
    hint = (
        "Here two children each have a parameter named w. They are different parameters, each "
        "named after its own child alone, and the children come in the order of the registry."
    )
    siblings = _module(b=_module(w=new()), a=_module(w=new()))
    yield case("children b and then a, each with a w", siblings, hint)
    hint = "Here a module has both kinds of member. Its own parameters come before its children's."
    both = _module(a=_module(w=new()), v=new())
    yield case("a child a with a w, and then a parameter v", both, hint)
    hint = (
        "This tree is deeper, and the modules on the way have no parameters of their own. A name "
        "holds the whole path, from the top down."
    )
    yield case("only a.b.c.w", _module(a=_module(b=_module(c=_module(w=new())))), hint)
    hint = (
        "Here a child has both a parameter and a child, and one name occurs twice on the path. "
        "Does the search go on below a module that has parameters? And is every part of the path "
        "kept?"
    )
    yield case("a.w, and a.a.w", _module(a=_module(w=new(), a=_module(w=new()))), hint)
    hint = "This model is in evaluation mode, which has no effect on what its parameters are."
    yield case("a child a with a w, after eval()", _module(a=_module(w=new())).eval(), hint)
    hint = "The branches differ in depth. All of one child's parameters come before the next's."
    uneven = _module(a=_module(b=_module(w=new())), c=_module(w=new()))
    yield case("a.b.w, and then c.w", uneven, hint)
    hint = "Some names here start with an underscore. They are listed like any others."
    yield case("_v, and _a._w", _module(_v=new(), _a=_module(_w=new())), hint)

    tied, shared = new(), _module(w=new())
    for description, where, module in [
        ("w and v", "within one module", _module(w=tied, v=tied)),
        ("a.w and b.w", "in two children", _module(a=_module(w=tied), b=_module(w=tied))),
        ("w and a.w", "in a module and its child", _module(w=tied, a=_module(w=tied))),
        ("a.b.w and c.w", "at two depths", _module(a=_module(b=shared), c=_module(w=shared.w))),
    ]:
        hint = (
            f"Here one parameter has two names, {where}. It is listed once, under the name that "
            "comes first in the order of the search, however long that name is."
        )
        yield case(f"one parameter, as both {description}", module, hint)
    hint = "Here a whole module is reached twice. Its parameters go by the first path alone."
    twice = _module(a=shared, b=_module(c=shared))
    yield case("one module with a w, as both a and b.c", twice, hint)
    hint = (
        "Here a module is a child of the root, and also lies deeper, under an earlier child. Depth "
        "first, the deeper path comes first. Is a module marked as seen before its turn?"
    )
    deep_first = _module(a=_module(c=shared), b=shared)
    yield case("one module with a w, as both a.c and b", deep_first, hint)
    hint = (
        "Here new parameters follow a tied one. Only the repeats are left out, and each of the "
        "others keeps its own name. Does a repeat end the search or rule out its whole module? Do "
        "names and parameters stay paired after it?"
    )
    more = _module(u=tied, v=tied, w=new(), a=_module(v=tied, w=new()))
    yield case("one parameter as u, v and a.v, and others as w and a.w", more, hint)

    no_bias, no_child, others, childless = Module(), Module(), Module(), Sequential()
    no_bias.register_parameter("bias", None)
    no_child.add_module("nothing", None)
    others.register_buffer("count", minitorch.zeros(1))
    no_bias.w, no_child.a, childless.w = new(), _module(w=new()), new()
    others.plain, others.listed = minitorch.zeros(1, requires_grad=True), [new()]
    hint = "An entry of {} is None here. Skip that entry, and go on with the ones after it."
    yield case("a bias that is None, and then w", no_bias, hint.format("_parameters"))
    yield case("a child that is None, and then a.w", no_child, hint.format("_modules"))
    hint = "None of these is in _parameters or _modules, the only two dicts to search."
    yield case("a buffer, a plain tensor, and a list that holds a Parameter", others, hint)
    hint = "This child has length 0, so it counts as false in an `if`. But it is not None."
    yield case("a child a, which is an empty Sequential with a w", _module(a=childless), hint)
    yield sweep("shared modules, tied and frozen parameters, None and depth", _small_models())


def _small_models() -> Iterator[Trial]:
    """Each module takes its members from those made before it, so that many are shared."""
    choices = np.random.RandomState(0)
    for _ in range(39):
        frozen = _VALUES["a frozen Parameter"]()
        parameters = {"p": _parameter(), "q": _parameter(), "frozen": frozen, "None": None}
        modules: dict[str, Module | None] = {"None": None}
        lines = []
        for name in ("m1", "m2", "m3", "root"):
            module = Sequential() if name == "m1" else Module()
            members = []
            for key in "wv"[: choices.randint(1 if name == "m1" else 0, 3)]:
                which = str(choices.choice([*parameters, "new", "new"]))
                module.register_parameter(key, parameters.get(which, _parameter()))
                members.append(f"{key}={which}")
            for key in "bac"[: len(modules) - 1]:
                which = str(choices.choice(list(modules)))
                module.add_module(key, modules[which])
                members.append(f"{key}={which}")
            modules[name] = module
            lines.append(f"{name}({', '.join(members)})")
        yield ", ".join(reversed(lines)), partial(_search, module)
