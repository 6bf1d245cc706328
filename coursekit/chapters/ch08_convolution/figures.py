"""The figures of chapter 08."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from coursekit.plotting import SIGNED, panels, plot_numbers, show
from minitorch import Tensor
from minitorch.devices import Array
from minitorch.kernels.windows import Window


def one_step(image: Array, filter: Array, at: tuple[int, int]) -> None:
    """A convolution, with one output and the patch behind it framed."""
    patches = np.lib.stride_tricks.sliding_window_view(image, filter.shape)
    left, middle, right = panels(3, 2.6, 2.5)
    cells = [(at[0] + a, at[1] + b) for a, b in np.ndindex(filter.shape)]
    plot_numbers(left, image, "an image", cells)
    plot_numbers(middle, filter, "a filter")
    plot_numbers(right, (patches * filter).sum((2, 3)), "their convolution", [at])
    show()


def windows(named: Mapping[str, Window], shape: tuple[int, int]) -> None:
    """The cells of each window at its first position, framed, and at its second, shaded."""
    for axes, (title, window) in zip(panels(len(named), 2.8, 2.3), named.items(), strict=True):
        down, across = window.dilation
        cells = [(a * down, b * across) for a, b in np.ndindex(window.size)]
        pixels = np.arange(shape[0] * shape[1]).reshape(shape)
        plot_numbers(axes, pixels, title, cells)
        shading = np.zeros(shape)
        for row, column in cells:
            shading[row, column + window.stride[1]] = pixels.max()
        axes.images[0].set_data(shading)
    show()


def numbers(named: Mapping[str, Array | Tensor]) -> None:
    """The first channel of each first sample."""
    for axes, (title, images) in zip(panels(len(named), 2.6, 2.4), named.items(), strict=True):
        plot_numbers(axes, (images.array if isinstance(images, Tensor) else images)[0, 0], title)
    show()


def pooling(x: Tensor, pooled: Tensor, size: int) -> None:
    """An image with its patches outlined, what is kept of it, and its gradient."""
    assert x.grad is not None
    named = {"x": x, "pooled": pooled, "gradient of x, for 10, 20, 30, 40": x.grad}
    for axes, (title, images) in zip(panels(3, 2.6, 2.4), named.items(), strict=True):
        plot_numbers(axes, images.array[0, 0], title)
        block = 1 if images is pooled else size
        for border in np.arange(block, images.shape[-1], block) - 0.5:
            axes.axhline(border, color="black")
            axes.axvline(border, color="black")
    show()


def pictures(named: Mapping[str, Tensor]) -> None:
    """The same for photos. One with negative values is drawn in blue above 0, and orange below."""
    for axes, (title, images) in zip(panels(len(named), 3, 2.3), named.items(), strict=True):
        _plot_channel(axes, images.array[0, 0], "gray", 98)
        axes.set_title(title, fontsize=11)
    show()


def filters(weight: Tensor, image: Tensor, responses: Tensor) -> None:
    """Each filter, above what it makes of one image."""
    count = len(weight)
    figure = panels(1, 0.55 * (count + 1), 1.5)[0].figure
    figure.clear()
    top, bottom = figure.subplots(2, count + 1)
    top[0].axis("off")
    _plot_channel(bottom[0], image.array[0], "gray_r")
    for number in range(count):
        _plot_channel(top[number + 1], weight.array[number, 0], None)
        _plot_channel(bottom[number + 1], responses.array[number], None)
        top[number + 1].set_title(str(number), fontsize=9)
    show()


def _plot_channel(axes: Any, values: Array, plain: str | None, percentile: float = 100) -> None:
    if plain and values.min() >= 0:
        axes.imshow(values, cmap=plain)
    else:
        limit = np.percentile(np.abs(values), percentile)
        axes.imshow(values, cmap=SIGNED, vmin=-limit, vmax=limit)
    axes.axis("off")
