"""The sweeps that end chapter 08's checks: small windows, shapes, layouts and values together."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from numpy.random import Generator

from coursekit.checks.rule_sweeps import LAYOUTS, Run, Trial, laid_out, rule_sweep, sweep_case
from coursekit.checks.rules import Rule, draw, shaped_case
from coursekit.formulas import Choices
from coursekit.model import Case, Observation, Probe
from minitorch.devices import Array, Shape
from minitorch.kernels.windows import Pair, Window, add_patches
from minitorch.ops.images import Convolve, Enlarge, MaxPool

# Those that invite a shortcut: one cell, one position, and patches that tile the image, or nearly.
_SPECIAL: list[tuple[Shape, Window]] = [
    ((2, 2, 2, 3), Window((1, 1))),
    ((1, 1, 1, 1), Window((1, 1))),
    ((2, 2, 3, 4), Window((1, 1), (1, 2), (2, 2))),
    ((2, 2, 2, 3), Window((2, 3))),
    ((2, 2, 3, 4), Window((2, 3), (2, 2))),
    ((1, 2, 3, 3), Window((2, 2), dilation=(2, 2))),
    ((2, 2, 4, 6), Window((2, 3), (2, 3))),
    ((2, 1, 5, 4), Window((2, 2), (2, 2))),
    ((1, 2, 6, 6), Window((2, 2), (2, 2), (2, 2))),
    ((1, 1, 5, 5), Window((3, 3))),
]

SAME_DTYPE = (
    "The values are right, but every step has to keep the dtype of the patches. Which one changes "
    "it? Unless they are given a dtype, a sum along an axis widens small integers to 64 bits, and "
    "a new array is float64."
)
_ZEROS = (
    "Values other than 0 pass. A pixel or a weight of 0 adds nothing to the result, but it still "
    "has a gradient. Is it skipped or masked, or does backward divide by it?"
)


def slides(count: int) -> Iterator[tuple[Shape, Window]]:
    """The special windows, and then arbitrary ones, each with the shape of its images."""
    yield from _SPECIAL
    pick = Choices("08.slides", 0).pick
    for _ in range(count - len(_SPECIAL)):
        window = Window(*((pick([1, 2, 3]), pick([1, 2, 3])) for _ in range(3)))
        axes = zip(window.span, window.stride, strict=True)
        height, width = (span + pick(range(3 * stride)) for span, stride in axes)
        yield (pick([1, 2, 3]), pick([1, 2]), height, width), window


def sliding(window: Window) -> Rule:
    """The convolution with this window, as a rule of its tensors."""
    return lambda x, weight: Convolve.apply(x, weight, window)


def pooling(window: Window) -> Rule:
    """Max-pooling with this window, as a rule of its tensor."""
    return lambda x: MaxPool.apply(x, window)


def enlarging(block: Pair) -> Rule:
    """Upsampling by this block, as a rule of its tensor."""
    return lambda x: Enlarge.apply(x, block)


def values(rng: Generator, shape: Shape, kind: str) -> Array:
    """Values that are "random", "all 0", "all 1", "partly 0" or "partly −∞"."""
    array = draw(rng, shape)
    if kind.startswith("all"):
        array[...] = float(kind[-1])
    elif kind.startswith("partly"):
        array.flat[: (array.size + 1) // 2] = 0 if kind == "partly 0" else -np.inf
    return array


def factors(rng: Generator, choices: Choices, **shapes: Shape) -> tuple[dict[str, Array], str]:
    """Inputs of these shapes, now and then with special values, and those in words."""
    special = ["all 0", "all 1", "partly 0"]
    kinds = {name: choices.pick(["random"] * 5 + special) for name in shapes}
    inputs = {name: values(rng, shapes[name], kind) for name, kind in kinds.items()}
    return inputs, "".join(f", {n} is {kind}" for n, kind in kinds.items() if kind in special)


def special_value_cases(rule: Rule, rng: Generator) -> Iterator[Case]:
    """Zeros, and tiny and huge values, for a rule of two pixels and a filter of two cells."""
    x, weight = draw(rng, (1, 1, 1, 2)), draw(rng, (1, 1, 1, 2))
    remark = "one pixel is 0, and so is the whole filter"
    yield shaped_case(rule, remark, rng, x=x * [0, 1], weight=0 * weight).hinting(_ZEROS)
    remark = "x is all zeros"
    yield shaped_case(rule, remark, rng, x=0 * x, weight=weight).hinting(_ZEROS)
    remark = "pixels near 1e-12 and weights near 1e12"
    yield shaped_case(rule, remark, rng, x=1e-12 * x, weight=1e12 * weight).hinting(
        "Values near 1 pass, and these are tiny or huge. Is anything rounded, clamped or compared "
        "with a threshold? A convolution only multiplies and adds."
    )


def saved_view_case(rule: Rule, inputs: dict[str, Array], rng: Generator) -> Case:
    """Two derivatives on views, for a rule that has passed both on contiguous inputs."""
    return Trial(rule, inputs, "", "transposed").case(
        rng,
        "Here the inputs are transposed views, and the gradient is differentiated again, so it "
        "needs a graph back to those very tensors. Does forward save a contiguous copy in place of "
        "an input, or does backward copy one through a raw array? Neither copy has a graph.",
    )


def patch_view_sweep(probe: Callable[..., Probe]) -> Case:
    """`probe` takes the shape of a whole array, a window, a dtype, and what cuts the images out."""
    pick = Choices("08.patch_view", 0).pick
    runs: list[Run] = []
    for shape, window in slides(48):
        n, c, h, w = shape
        views: dict[str, tuple[Shape, Callable[[Array], Array]]] = {
            "contiguous": (shape, np.asarray),
            "transposed": (shape[::-1], np.transpose),
            "channels-last": ((n, h, w, c), lambda a: a.transpose(0, 3, 1, 2)),
            "some channels of larger": ((n, c + 1, h, w), lambda a: a[:, 1:]),
            "a crop of larger": ((n, c, h + 1, w + 2), lambda a: a[:, :, 1:, 1:-1]),
            "every other one of more": ((2 * n, c, h, w), lambda a: a[::2]),
            "flipped": (shape, np.flip),
            "mirrored": (shape, lambda a: a[..., ::-1]),
        }
        name, dtype = pick(list(views)), pick(["float64", "float32", "int16", "uint8"])
        whole, cut = views[name]
        described = f"{name} {dtype} images of shape {shape}, {window}"
        runs.append((described, partial(probe, whole, window, dtype, cut)))
    return sweep_case("windows, shapes, dtypes and layouts", runs)


def add_patches_sweep(rng: Generator) -> Case:
    """The sweep of 08.add_patches."""

    def probe(given: Array, layout: str, window: Window, shape: Shape) -> Probe:
        patches = laid_out(given, layout)
        images = add_patches(np, patches, window, shape)
        yield Observation("the result", images)
        yield Observation("its dtype", str(images.dtype), SAME_DTYPE, is_telling=True)
        advice = "The result has to be a new array. A reshape or a transpose may return a view."
        is_shared = np.may_share_memory(images, patches)
        yield Observation("it shares memory with patches", is_shared, advice, is_telling=True)
        advice = "The caller still needs patches. Adding into it, or into its view, changes it."
        is_same = np.array_equal(patches, given)
        yield Observation("patches is unchanged", is_same, advice, is_telling=True)

    pick = Choices("08.add_patches", 0).pick
    runs: list[Run] = []
    for shape, window in [*_SPECIAL, *slides(50)]:
        dtype, layout = pick(["float64", "float32", "int64", "int16"]), pick(LAYOUTS)
        layout = layout if len(runs) >= len(_SPECIAL) else "contiguous"
        sizes = (*shape[:2], *window.positions(shape), *window.size)
        patches = rng.integers(-9, 10, sizes).astype(dtype)
        described = f"{layout} {dtype} patches, {window}, shape = {shape}"
        if dtype == "float64" and pick([True, False]):
            patches.flat[0], described = np.inf, f"{described}, one cell is ∞"
        runs.append((described, partial(probe, patches, layout, window, shape)))
    return sweep_case("windows, shapes, dtypes and layouts", runs)


def convolve_sweep(rng: Generator) -> Case:
    """The sweep of 08.convolve."""
    choices, trials = Choices("08.convolve", 0), []
    for shape, window in slides(24):
        weight = (choices.pick([1, 2, 3]), shape[1], *window.size)
        inputs, special = factors(rng, choices, x=shape, weight=weight)
        trials.append(Trial(sliding(window), inputs, f"{window}{special}"))
    same = {"x": draw(rng, (2, 2, 2, 3))}
    whole = sliding(Window((2, 3)))
    trials.append(Trial(lambda x: whole(x, x), same, "x is the weight too"))
    return rule_sweep("windows, shapes, layouts and values", trials, rng)


def max_pool_sweep(rng: Generator) -> Case:
    """The sweep of 08.max_pool."""
    pick, trials = Choices("08.max_pool", 0).pick, []
    pools = {
        "many ties": [-1.0, 0, 1],
        "ties and −∞": [-np.inf, -np.inf, -2, -1],
        "nothing but −∞": [-np.inf],
        "nothing but 0": [0.0],
        "few ties": [float(each) for each in range(-50, 50)],
    }
    for shape, window in slides(32):
        name = pick([*pools, "many ties", "ties and −∞"])
        x = rng.choice(pools[name], shape)
        trials.append(Trial(pooling(window), {"x": x}, f"{window}, {name}"))
    for size in [(1, 260), (260, 1)]:
        x = np.zeros((2, 1, *size))
        x.flat[[2, 258, 517, 519]] = 1
        trials.append(Trial(pooling(Window(size)), {"x": x}, f"{Window(size)}, ties", order=1))
    return rule_sweep("windows, shapes, layouts and ties", trials, rng)


def enlarge_sweep(rng: Generator) -> Case:
    """The sweep of 08.enlarge."""
    pick, trials = Choices("08.enlarge", 0).pick, []
    for high, wide in [*np.ndindex(4, 4), *np.ndindex(3, 3), (0, 0), (16, 16)]:
        block = (high + 1, wide + 1)
        shape = tuple(pick([1, 2, 3] if high < 4 else [1]) for _ in range(4))
        kind = pick(["random", "random", "all 0", "partly −∞"])
        remark = f"block = {block}, x is {kind}"
        trials.append(Trial(enlarging(block), {"x": values(rng, shape, kind)}, remark))
    return rule_sweep("blocks, shapes, layouts and values", trials, rng)
