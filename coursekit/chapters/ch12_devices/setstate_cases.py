"""The pickles that the check of 12.setstate tries."""

import pickle
from collections.abc import Iterator
from functools import partial
from itertools import product
from typing import Any

import numpy as np
from numpy.random import Generator

import minitorch
from coursekit.checks.sweeps import sweep_of
from coursekit.model import Case, Observation, Probe
from minitorch import nn


def setstate_cases(rng: Generator) -> Iterator[Case]:
    """The cases of 12.setstate, smallest first."""

    def probe(dim: Any, training: bool = False, has_more: bool = False) -> Probe:
        layer = nn.Softmax(None if isinstance(dim, str) else dim).train(training)
        if dim == "missing":
            del layer.dim
        if has_more:
            layer.temperature = 0
            layer.register_buffer("table", minitorch.ones(2))
        loaded = pickle.loads(pickle.dumps(layer))
        advice = "A saved dim comes back as it was. A missing one gets the default of __init__."
        yield Observation("dim", repr(vars(loaded).get("dim", "missing")), advice)
        advice = "All that is in the state has to come back as it was saved, and nothing be reset."
        yield Observation("training", getattr(loaded, "training", "missing"), advice)
        yield Observation("the layer's attributes", ", ".join(sorted(vars(loaded))), advice)
        yield Observation("its buffers", ", ".join(loaded._buffers) or "none", advice)

    dim = int(rng.integers(1, 4))
    yield Case(f"Softmax(dim={dim}), saved in eval mode", partial(probe, dim))
    for other, kind in [(0, "0, which is false in an `if`"), (-1, "negative"), (None, "None")]:
        hint = f"The saved dim is {kind}. Whatever was saved has to come back unchanged."
        yield Case(f"Softmax(dim={other}), saved in eval mode", partial(probe, other), hint=hint)
    hint = "The saved dim is a NumPy integer, and no int. Whatever its type, it has to come back."
    yield Case("Softmax(dim=np.int64(1))", partial(probe, np.int64(1)), hint=hint)
    hint = "This layer was saved in training mode, and has to come back in it."
    yield Case("a Softmax, saved in training mode", partial(probe, dim, True), hint=hint)
    hint = (
        "This state has no dim. The layer gets the dim that Softmax() has today, and all else as "
        "it was saved, which includes its eval mode."
    )
    yield Case("a Softmax that was saved without dim", partial(probe, "missing"), hint=hint)
    hint = (
        "This layer was given an attribute and a buffer after it was made. Restore every entry of "
        "the state, whatever its name and value, and do not start the registries afresh."
    )
    for saved in (dim, "missing"):
        described = f"a Softmax with an attribute and a buffer of its own, whose dim is {saved}"
        yield Case(described, partial(probe, saved, has_more=True), hint=hint)
    hint = (
        "This layer has attributes that are None, false or empty, and one whose name begins with "
        "an underscore. Each was saved, so each has to come back as it was."
    )
    yield Case("a Softmax with many kinds of attribute", partial(_restored, dim, False), hint=hint)
    hint = (
        "This old layer has no dim, and attributes with names such as axis and _dim. None of them "
        "stands in for it, and each has to come back as it was."
    )
    described = "a Softmax without dim, with many kinds of attribute"
    yield Case(described, partial(_restored, "missing", False), hint=hint)
    hint = (
        "This layer was given a function and a plain tensor. Are entries of the state filtered by "
        "their type, or tested with `if` or `==`? Each comes back as it was, under its own name."
    )
    yield Case("a Softmax that holds a function and a tensor", _other_values, hint=hint)
    hint = (
        "Here two layers of one pickle share a parameter, and pickle keeps it shared. The objects "
        "in the state are already the layer's own. Do you copy them?"
    )
    yield Case(
        "a Softmax that shares a parameter with another layer", partial(_tied, False), hint=hint
    )
    hint = "A layer with a dim passes, and this one has none. Is its state copied on that path?"
    described = "a Softmax without dim that shares a parameter with another layer"
    yield Case(described, partial(_tied, True), hint=hint)
    hint = (
        "A shared parameter passes, and here two layers share a dict, a list and a set. Pickle "
        "keeps those shared too. Do you copy the containers that are in the state?"
    )
    yield Case("a Softmax that shares containers with another layer", _tied_containers, hint=hint)
    layers = (
        Case(f"dim is {saved}, training is {training}", partial(_restored, saved, training))
        for saved, training in product(("missing", None, 0), (True, False))
    )
    yield sweep_of("dims and modes together, with many kinds of attribute", layers)


def _other_values() -> Probe:
    layer = nn.Softmax(0)
    layer.hook, layer.mask = abs, minitorch.ones(2)
    loaded = vars(pickle.loads(pickle.dumps(layer)))
    yield Observation("the function is there", loaded.get("hook") is abs)
    yield Observation("the tensor", loaded.get("mask", "missing"))


def _tied(is_old: bool) -> Probe:
    layer, other = nn.Softmax(0), nn.Linear(1, 1)
    if is_old:
        del layer.dim
    layer.scale = other.weight
    layer, other = pickle.loads(pickle.dumps((layer, other)))
    yield Observation("they still share it", layer.scale is other.weight)


def _tied_containers() -> Probe:
    shared: dict[str, object] = {"dict": {"rate": 1}, "list": [1], "set": {1}}
    layers = nn.Softmax(0), nn.Softmax(1)
    for each in layers:
        vars(each).update(shared)
    first, second = map(vars, pickle.loads(pickle.dumps(layers)))
    for name in shared:
        yield Observation(f"they still share the {name}", first[name] is second[name])


def _restored(dim: int | str | None, training: bool) -> Probe:
    layer = nn.Softmax(None if isinstance(dim, str) else dim)
    if dim == "missing":
        del layer.dim
    extras: dict[str, object] = {
        "note": None,
        "is_tuned": False,
        "label": "",
        "history": [],
        "_dim": 2,
        "axis": 1,
    }
    vars(layer).update(extras)
    layer.register_buffer("table", minitorch.ones(2), persistent=False)
    layer.register_buffer("no_table", None)
    layer.scale = nn.Parameter(minitorch.ones(1), requires_grad=False)
    layer.train(training)
    layer.child = nn.Softmax(0).train(not training)
    loaded = pickle.loads(pickle.dumps(layer))
    for name in ("dim", "training", *extras):
        yield Observation(name, repr(vars(loaded).get(name, "missing")))
    yield Observation("its buffers", ", ".join(loaded._buffers))
    yield Observation("the state_dict's keys", ", ".join(loaded.state_dict()))
    yield Observation("its parameter is frozen", not loaded.scale.requires_grad)
    advice = "A child keeps the mode that it was saved in. train() and eval() set every child's."
    yield Observation(
        "its child is in training mode", loaded.child.training, advice, is_telling=True
    )
