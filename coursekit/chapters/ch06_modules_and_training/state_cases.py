"""What the check of `06.load_state` tries."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from numpy.random import Generator

from coursekit.chapters.ch05_reductions_and_matmul.sweeping import Trial, combinations, sweep
from coursekit.checks.rules import attempt, draw, leaf
from coursekit.model import Case, Observation, Probe
from minitorch import Tensor, is_grad_enabled, set_grad_enabled
from minitorch.devices import Array, Shape
from minitorch.nn.state import load_state


def _loads(own: dict[str, Tensor], state: dict[str, Tensor]) -> Probe:
    tensors, saved = dict(own), {name: each.array.copy() for name, each in state.items()}
    memories = {name: each.array for name, each in own.items()}
    flags = [each.requires_grad for each in own.values()]
    load_state(own, state)
    is_intact = all(name in state and (state[name].array == saved[name]).all() for name in saved)
    advice = "The checkpoint may be loaded again. Read from state, and write only into own."
    yield Observation("state is left as it was", is_intact, advice, is_telling=True)
    for name, tensor in tensors.items():
        advice = "Each of own's tensors has to get the values that state holds under the same name."
        yield Observation(f"the values of {name!r}", tensor, advice, tolerance=0)
        advice = (
            "A module hands you views of its tensors. Only a write into that memory reaches it."
        )
        yield Observation(f"the memory that {name!r} had", memories[name], advice, tolerance=0)
    advice = (
        "A write through .array or .data is hidden from the engine, so a graph that saved the old "
        "values would use the new ones with no error. Use an in-place tensor operation."
    )
    is_counted = all(each._version for each in tensors.values())
    yield Observation(
        "the change is counted in their versions", is_counted, advice, is_telling=True
    )
    is_kept = flags == [each.requires_grad for each in tensors.values()] and is_grad_enabled()
    advice = "Training goes on after loading. Switch recording off only while you copy."
    yield Observation("requires_grad and recording are as they were", is_kept, advice)


def _refuses(own: dict[str, Tensor], state: dict[str, Tensor], *culprits: str) -> Probe:
    before = [each.array.copy() for each in own.values()]
    advice = (
        "This checkpoint does not fit, so raise a RuntimeError. Compare the names in both "
        "directions, and the shapes of every pair."
    )
    _, message = yield from attempt(lambda: load_state(own, state), advice)
    if message is not None:
        advice = "Put the name at fault in the message. If it is not your message, copy_ raised it."
        is_named = any(each in message for each in culprits)
        yield Observation(f"the message names {' or '.join(map(repr, culprits))}", is_named, advice)
        is_same = all((a == b.array).all() for a, b in zip(before, own.values(), strict=True))
        advice = "Something was copied before the error was raised. When is it safe to begin?"
        yield Observation("own's values are left as they were", is_same, advice)
        advice = (
            "The values are as they were, but something was written, and a graph that saved those "
            "tensors now refuses to run. Do you copy as you go, and undo it at a fault? When is it "
            "safe to begin?"
        )
        is_written = any(each._version for each in own.values())
        yield Observation("own's versions have risen", is_written, advice, is_telling=True)
        advice = "The error left recording switched off. A `with` block would have restored it."
        yield Observation("recording is still on", is_grad_enabled(), advice, is_telling=True)


def load_state_cases(rng: Generator) -> Iterator[Case]:
    """The cases of 06.load_state, smallest first."""

    def tensors(**arrays: Array) -> dict[str, Tensor]:
        return {name: leaf(array, False) for name, array in arrays.items()}

    def loading(description: str, old: Array, new: Array, hint: str) -> Case:
        return Case(description, lambda: _loads(tensors(w=old), tensors(w=new)), hint=hint)

    a, b = draw(rng, (2,)), draw(rng, (2,)) + 4
    c, d = a + 8, b + 8
    yield Case(
        "two tensors", lambda: _loads(tensors(first=a, second=b), tensors(first=c, second=d))
    )
    yield Case(
        "two tensors, which state lists in the other order",
        lambda: _loads(tensors(first=a, second=b), tensors(second=d, first=c)),
        hint="The two dicts list their names in different orders. Pair the tensors by name.",
    )
    hint = (
        "Here a tensor requires gradients. Loading is no part of a computation, so it must not be "
        "recorded, and afterwards own's tensor requires gradients exactly if it did before."
    )
    yield Case(
        "own's w requires gradients", lambda: _loads({"w": leaf(a)}, tensors(w=c)), hint=hint
    )
    yield Case("the saved w does", lambda: _loads(tensors(w=a), {"w": leaf(c)}), hint=hint)
    hint = "This tensor has no axes, so it has no length, and cannot be sliced or looped over."
    yield loading("a tensor of shape ()", np.array(1.5), np.array(0.0), hint)
    hint = "This tensor is not contiguous, so reshaping it makes a copy. Write into it as it is."
    yield loading("a transposed matrix", draw(rng, (2, 3)).T, draw(rng, (3, 2)) + 4, hint)
    hint = "The saved values differ very slightly from the old. They must still be copied exactly."
    yield loading("saved values within 1e-12 of the old ones", a, a + 1e-12, hint)
    hint = "The old values are huge or NaN. Overwrite them: arithmetic on them cannot remove them."
    yield loading("old values of 1e20 and NaN", np.array([1e20, np.nan]), c, hint)
    hint = "Only the dtypes differ here, so the checkpoint fits. The model keeps its own dtype."
    yield loading("a float64 checkpoint, for a float32 model", a.astype(np.float32), c, hint)
    hint = (
        "Here a tensor holds integers, as a count of steps does. It is loaded like any other, "
        "exactly. Is it skipped or refused for its dtype, or does it pass through a float?"
    )
    yield loading("int64 tensors", np.array([0, 1]), np.array([2**53 + 1, -1]), hint)
    yield loading("an int64 checkpoint, for a float64 model", a, np.array([3, -4]), hint)

    def refusal(description: str, culprits: str, hint: str = "", **shapes: Shape) -> Case:
        def probe() -> Probe:
            state = {name: leaf(np.full(shape, 9.0), False) for name, shape in shapes.items()}
            return _refuses(tensors(first=a, second=b), state, *culprits.split())

        return Case(description, probe, hint=hint)

    yield refusal("state has no 'first'", "first", second=(2,))
    yield refusal("state has no 'second'", "second", first=(2,))
    yield refusal("state also has a 'third'", "third", first=(2,), second=(2,), third=(2,))
    yield refusal("'first' has shape (3,), and needs (2,)", "first", first=(3,), second=(2,))
    yield refusal("'second' has shape (3,), and needs (2,)", "second", first=(2,), second=(3,))
    hint = "Both dicts have two entries here, but not the same names. Compare the names themselves."
    yield refusal("state has 'third' for 'second'", "second third", hint, first=(2,), third=(2,))
    yield refusal("state is empty", "first second", "An empty checkpoint lacks every name.")
    yield Case(
        "own is empty, and state has a 'first'",
        lambda: _refuses({}, tensors(first=a), "first"),
        hint="This model has no tensors, so every name in the checkpoint is unexpected.",
    )

    hint = (
        "These names have dots. A name is compared, and reported, as a whole. Is a prefix "
        "stripped, or only one part of it used?"
    )
    yield Case(
        "state has 'module.layer.w' beside 'layer.w'",
        lambda: _refuses(
            {"layer.w": leaf(a)}, {"layer.w": leaf(c), "module.layer.w": leaf(d)}, "module.layer.w"
        ),
        hint=hint,
    )

    def mismatch(saved: Shape, needed: Shape, remark: str) -> Case:
        def probe() -> Probe:
            own = tensors(first=a, second=np.zeros(needed))
            return _refuses(own, tensors(first=c, second=np.ones(saved)), "second")

        hint = f"{remark} The whole shapes have to be equal, and you have to check before any copy."
        return Case(f"'second' has shape {saved}, and needs {needed}", probe, hint=hint)

    yield mismatch((1,), (2,), "This saved tensor would broadcast, so copy_ does not object.")
    yield mismatch((2, 4), (2, 3), "These shapes differ only on the last axis.")
    yield mismatch((4, 3), (2, 3), "These shapes differ only on the first axis.")
    remark = "These shapes agree as far as the shorter one goes, which is where zip stops."
    yield mismatch((3,), (3, 3), remark)
    yield mismatch((0, 3), (0, 2), "These tensors have no elements, and their shapes still count.")
    pairs: list[tuple[Shape, Shape]] = [((3, 2), (2, 3)), ((6,), (2, 3))]
    pairs += [((2,), (1, 2)), ((2,), (2, 1)), ((), (1,))]
    for saved, needed in pairs:
        yield mismatch(saved, needed, "These tensors have equally many elements, in other shapes.")
    yield Case(
        "saved values of NaN, 0 and −∞",
        partial(_among_three, (2,), "float64", "", "second", True),
        hint="Here the saved values are NaN, 0 and −∞. The checkpoint fits, so they have to be "
        "copied like any others. Is a value refused, replaced or skipped?",
    )
    yield Case(
        "a call under no_grad()",
        partial(_among_three, (2,), "float64", "", "second", False),
        hint="Here the caller has switched recording off. The values are loaded all the same, and "
        "it has to be off afterwards too. Do you switch it on at the end, whatever it was before?",
    )
    yield sweep("shapes, dtypes, recording, and which name is at fault", _checkpoints())


def _checkpoints() -> Iterator[Trial]:
    yield "two empty dicts", partial(_loads, {}, {})
    shapes, dtypes = [(), (1,), (0, 2), (2, 3)], ["float64", "float32", "int64"]
    faults = ["", "", "is missing", "is unexpected", "has one more axis", "is renamed"]
    names = ["first", "second", "third"]
    for each in combinations(57, shapes, dtypes, faults, names, [True, False]):
        shape, dtype, fault, name, is_on = each
        what = f"{name!r} {fault}" if fault else "all fit"
        words = f"three {dtype} tensors of shape {shape}, {what}, recording = {is_on}"
        yield words, partial(_among_three, *each)


def _among_three(shape: Shape, dtype: str, fault: str, name: str, is_on: bool) -> Probe:
    is_float = dtype != "int64"
    values = [np.nan, 0, -np.inf] if is_float else [2**53 + 1, 0, -1]
    saved = dict(zip(["third", "first", "second"], values, strict=True))
    state = {key: leaf(np.full(shape, value, dtype), False) for key, value in saved.items()}
    own = {key: leaf(np.full(shape, 7, dtype, "F"), is_float) for key in sorted(saved)}
    if fault == "is unexpected":
        del own[name]
    elif fault == "has one more axis":
        state[name] = state[name][..., None]
    elif fault == "is missing":
        del state[name]
    elif fault == "is renamed":
        state[f"old.{name}"] = state.pop(name)
    tensors, keys = dict(own), list(state)
    with set_grad_enabled(is_on):
        _, message = yield from attempt(lambda: load_state(own, state))
        is_still_on = is_grad_enabled()
    yield Observation("recording is on afterwards", is_still_on)
    yield Observation("the message has the name at fault", name in (message or ""))
    yield Observation("state has the names that it had", list(state) == keys)
    for key, tensor in tensors.items():
        words = f"{tensor.array.tolist()}, {tensor.dtype}, requires_grad={tensor.requires_grad}"
        yield Observation(f"{key!r} afterwards", words)
