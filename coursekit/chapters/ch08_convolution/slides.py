"""The images and windows that chapter 08's checks share. Each brings in one new thing."""

from typing import NamedTuple

from minitorch.devices import Shape
from minitorch.kernels.windows import Window


class Slide(NamedTuple):
    """A window over images of one shape, and the hint for an answer that first fails here."""

    shape: Shape
    window: Window
    hint: str = ""
    filters: int = 1  # for a convolution


_ONE_WAY = (
    "These patches overlap {}, and leave gaps {}. A shared pixel has to count in each of its "
    "patches, and one in a gap in none. Does one axis decide how both are treated, as in a "
    "shortcut for separate patches? Comparing two tuples does not test both."
)
LEFT_OVER = (
    "Here the patches lie side by side, but the last row and column are in none. Only whole "
    "patches count, and the image keeps its size. Does a count of positions round down? Is the "
    "image's size taken from the patches, or does a shortcut assume that they tile it?"
)
SLIDES = [
    Slide((1, 1, 1, 2), Window((1, 2))),
    Slide(
        (1, 1, 1, 3),
        Window((1, 2)),
        "One position passes. Here the window has two, and the middle pixel lies in both patches. "
        "Is each position in its place, and does each one count in full, neither overwritten "
        "nor averaged?",
    ),
    Slide(
        (1, 1, 3, 3),
        Window((2, 2)),
        "Images of one row pass, and this is the first with several. Does down come before across "
        "everywhere, for positions and for cells? All is square here, so a swap raises no error. "
        "And does every row of cells count, where patches overlap going down?",
    ),
    Slide(
        (1, 1, 3, 4),
        Window((2, 2)),
        "Square images pass, and this one has 2 × 3 positions. Are the height and the width kept "
        "apart, wherever a shape is built or an axis is split?",
    ),
    Slide(
        (1, 1, 4, 4),
        Window((2, 3)),
        "Here a window of 2 × 3 cells has 3 × 2 positions: as many of each, in different shapes. "
        "Which numbers count cells and which count positions, and which of each pair is down?",
    ),
    Slide(
        (1, 1, 3, 6),
        Window((2, 2), stride=(1, 2)),
        "A stride of 1 passes. Here the stride is 1 down and 2 across. Is it used wherever the "
        "window's position matters, and there alone, with each of its numbers on its own axis?",
    ),
    Slide(
        (1, 1, 6, 2),
        Window((2, 1), stride=(2, 1)),
        "A stride across passes, and this is the first stride down. Do the rows use the stride's "
        "first number, as the columns use its second?",
    ),
    Slide((1, 1, 5, 5), Window((2, 2), stride=(2, 2)), LEFT_OVER),
    Slide(
        (1, 1, 2, 5),
        Window((2, 2), stride=(1, 3)),
        "Here the stride is larger than the window. The second patch still starts a full stride "
        "after the first, and the middle column takes no part. Does anything assume that "
        "neighbouring patches touch, or that every pixel lies in one?",
    ),
    Slide((1, 1, 5, 3), Window((2, 2), stride=(3, 1)), _ONE_WAY.format("across", "down")),
    Slide((1, 1, 3, 5), Window((2, 2), stride=(1, 3)), _ONE_WAY.format("down", "across")),
    Slide(
        (1, 1, 3, 4),
        Window((2, 2), dilation=(1, 2)),
        "This is the first dilated window: its cells are 1 pixel apart down, and 2 across. Does "
        "the dilation reach every step that places a cell or counts positions, on the right axis?",
    ),
    Slide(
        (1, 1, 6, 2),
        Window((3, 2), dilation=(2, 1)),
        "Dilation across passes. Here it is down, with three cells, which span five rows. Do the "
        "rows use the dilation's first number, and is the window's span told from its size?",
    ),
    Slide(
        (1, 1, 1, 7),
        Window((1, 2), stride=(1, 2), dilation=(1, 2)),
        "Stride and dilation each pass alone, and here they meet on one axis. Does each keep to "
        "its own job? These patches share pixels, although the stride equals the window's size.",
    ),
    Slide(
        (1, 1, 3, 3),
        Window((1, 1), stride=(2, 2)),
        "This window has a single cell, and a stride, so each patch is one pixel, and the pixels "
        "between take no part. Does a shortcut for that size forget the stride, does a loop skip "
        "the only cell, or does an axis of length 1 get dropped?",
    ),
    Slide(
        (1, 2, 2, 3),
        Window((2, 2)),
        "One channel passes, and this is the first case with two. Follow the channel axis through "
        "each step: does it stay in its place, and is no channel lost, mixed in or averaged?",
    ),
    Slide(
        (2, 1, 2, 3),
        Window((2, 2)),
        "One sample passes, and this is the first batch of two. Follow the sample axis through "
        "each step: does it stay in its place, and is no sample lost, mixed in or averaged?",
    ),
    Slide(
        (2, 2, 2, 3),
        Window((2, 2)),
        "Several samples pass, and so do several channels. Here there are two of each, so "
        "swapping those axes raises no error. Are they in the right order at every step? A "
        "reshape cannot swap them.",
        filters=2,
    ),
    Slide(
        (2, 3, 3, 4),
        Window((2, 3)),
        "Equal numbers of samples and channels pass, and here they differ. Does each size come "
        "from the axis that it belongs to?",
        filters=4,
    ),
    Slide(
        (2, 2, 7, 6),
        Window((3, 2), stride=(2, 3), dilation=(2, 1)),
        "Each option passes alone. Here size, stride and dilation all differ down and across, in a "
        "batch, and only the width has a pixel left over. Each axis needs its own numbers. Is one "
        "used in another's place, or is the leftover assumed to be the same on both?",
        filters=2,
    ),
]

NOT_CONTIGUOUS = (
    "Contiguous arrays pass, and this one is a view whose elements lie in another order in "
    "memory. Does anything rely on the memory layout, or write into a reshape, which may be a copy?"
)
