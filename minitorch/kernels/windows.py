"""A window that slides over images of shape (N, C, H, W): looking through it, and adding back."""

from types import ModuleType
from typing import NamedTuple, TypeAlias

from minitorch.devices import Array, Shape

Pair: TypeAlias = tuple[int, int]  # down, then across


class Window(NamedTuple):
    size: Pair
    stride: Pair = (1, 1)  # pixels from one position of the window to the next
    dilation: Pair = (1, 1)  # pixels from one of its cells to the next

    @property
    def span(self) -> Pair:
        """How many pixels it covers, from its first cell to its last."""
        down, across = (d * (k - 1) + 1 for k, d in zip(self.size, self.dilation, strict=True))
        return down, across

    def positions(self, shape: Shape) -> Pair:
        """How many times it fits into images of this shape, down and across."""
        axes = zip(shape[-2:], self.span, self.stride, strict=True)
        rows, columns = ((length - span) // stride + 1 for length, span, stride in axes)
        return rows, columns


def patch_view(xp: ModuleType, images: Array, window: Window) -> Array:
    """A view in which [n, c, i, j] is the patch under the window at its position (i, j)."""
    shape = (*images.shape[:2], *window.positions(images.shape), *window.size)
    sample, channel, down, across = images.strides
    between_patches = (down * window.stride[0], across * window.stride[1])
    within_a_patch = (down * window.dilation[0], across * window.dilation[1])
    strides = (sample, channel, *between_patches, *within_a_patch)
    view: Array = xp.lib.stride_tricks.as_strided(images, shape, strides)
    return view


def add_patches(xp: ModuleType, patches: Array, window: Window, shape: Shape) -> Array:
    """Images of this shape, in which each pixel is the sum of the patches' cells that cover it."""
    images: Array = xp.zeros(shape, patches.dtype)
    places = patch_view(xp, images, window)
    for a in range(window.size[0]):
        for b in range(window.size[1]):
            places[..., a, b] += patches[..., a, b]  # one cell never meets a pixel twice
    return images
