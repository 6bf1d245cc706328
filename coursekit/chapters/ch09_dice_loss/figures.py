"""The figures of chapter 09, and its made-up scans."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

import minitorch
from coursekit.plotting import BLUE, GREEN, GREY, ORANGE, panels, show
from minitorch import Tensor

_STYLES = [(ORANGE, "--"), (BLUE, "-"), (GREEN, ":")]


def scans(count: int, seed: int, side: int = 24) -> tuple[Tensor, Tensor]:
    """Noisy images with one or two spots and a streak, and masks of the spots alone."""
    rng = np.random.default_rng(seed)
    down, across = np.mgrid[:side, :side]
    images, masks = np.zeros((2, count, 1, side, side), "float32")
    for image, mask in zip(images, masks, strict=True):
        for row, column in rng.uniform(2, side - 3, (rng.integers(1, 3), 2)):
            mask[0, np.hypot(down - row, across - column) < rng.uniform(1.2, 2)] = 1
        angle, (row, column) = rng.uniform(0, np.pi), rng.uniform(4, side - 4, 2)
        streak = np.abs((down - row) * np.cos(angle) + (across - column) * np.sin(angle)) < 0.9
        image[0] = np.maximum(mask[0], streak) + rng.normal(0, 0.3, (side, side))
    return minitorch.tensor(images), minitorch.tensor(masks)


def gallery(rows: Mapping[str, Tensor], count: int = 7) -> None:
    """The first few images of each batch, as a row. White is 1, and black is 0."""
    figure = panels(1, 1.1 * count + 1, 1.1 * len(rows))[0].figure
    figure.clear()
    grid = figure.subplots(len(rows), count, squeeze=False)
    for row, (title, images) in zip(grid, rows.items(), strict=True):
        for axes, image in zip(row, images.array, strict=False):
            axes.imshow(image[0], cmap="gray", vmin=0, vmax=1)
            axes.set(xticks=[], yticks=[])
        row[0].set_ylabel(title, rotation=0, ha="right", va="center")
    show()


def along_one_pixel(
    dice: Callable[..., Tensor], soft: Callable[..., Tensor], p: Tensor, g: Tensor, pixel: int
) -> None:
    """What forward returns as one pixel moves, and the slopes that backward claims."""

    def at(value: float, dice: Callable[..., Tensor] = dice) -> tuple[float, float]:
        moved = p.detach().clone()
        moved[pixel] = value
        result = dice(moved.requires_grad_(), g)
        result.backward()
        assert moved.grad is not None
        return result.item(), moved.grad[pixel].item()

    (axes,) = panels(width=5.2, height=2.8)
    values = np.linspace(0, 1, 201)
    axes.plot(values, [at(each)[0] for each in values], ".", ms=3, color=BLUE, label="forward")
    axes.plot(
        values, [at(v, soft)[0] for v in values], "--", color=GREY, label="the soft coefficient"
    )
    for number, value in enumerate([0.1, 0.3, 0.7, 0.9]):
        (height, slope), near = at(value), np.array([-0.08, 0.08])
        label = None if number else "the slope by backward"
        axes.plot(value + near, height + slope * near, color=ORANGE, lw=2, label=label)
    axes.set(xlabel=f"p[{pixel}]", ylabel="D")
    axes.legend(frameon=False, loc="lower right")
    show()


def scores(histories: Mapping[str, Sequence[Sequence[float]]], every: int) -> None:
    """A line for each seed."""
    (axes,) = panels(width=6, height=3.2)
    for (name, runs), (colour, line) in zip(histories.items(), _STYLES, strict=False):
        for number, run in enumerate(runs):
            steps = every * np.arange(1, len(run) + 1)
            axes.plot(steps, run, line, color=colour, label=None if number else name)
    axes.set(xlabel="step", ylabel="Dice score on held-out scans", ylim=(-0.03, 1))
    axes.legend(frameon=False, loc="upper left", ncols=3)
    show()
