"""The simulated array module refuses what CuPy refuses, and shares its silent differences."""

import numpy as np
import pytest

from minitorch.backends import simulator as xp


@pytest.mark.parametrize(
    "action",
    [
        np.asarray,
        np.exp,
        np.sum,
        range,
        lambda x: x + np.ones(2),
        lambda x: np.ones(2) + x,
        lambda x: x * [1, 2],
        lambda x: np.ones(3)[x.astype(int)],
        lambda x: xp.exp([1.0]),
        lambda x: xp.sum([1.0]),
        lambda x: xp.concatenate([x, np.ones(2)]),
        lambda x: x.__setitem__(..., np.ones(2)),
        lambda x: xp.exp(x, where=x > 0),
        lambda x: x.max(initial=0),
        lambda x: xp.take(x, x.astype(int), mode="clip"),
        lambda x: xp.sort(x, stable=True),
        lambda x: xp.indices((2,), sparse=True),
        lambda x: xp.lib.stride_tricks.as_strided(x, writeable=False),
        lambda x: xp.clip(x, 0),
        lambda x: xp.add.at(x.astype("uint8"), [0], 1),
    ],
)
def test_it_refuses(action):
    with pytest.raises((TypeError, IndexError)):
        action(xp.ones(2))


@pytest.mark.parametrize("name", ["errstate", "vecdot", "unstack", "random"])
def test_it_lacks(name):
    with pytest.raises(AttributeError, match=f"has no {name}"):
        getattr(xp, name)


@pytest.mark.filterwarnings("error")
def test_silent_differences():
    x = xp.arange(3.0)
    assert x[xp.array([4, -5])].tolist() == x.take(xp.array([4, -5])).tolist() == [1, 1]
    assert all(type(each) is xp.ndarray for each in (x.sum(), x[0], np.float64(2) * x))
    assert xp.log(x).tolist()[0] == -np.inf and xp.isnan(xp.empty(2)).all()
    x[[0, 0]] = xp.array([7.0, 8.0])
    assert x[0] == 7  # NumPy's winner is the last
    xp.broadcast_to(x, (2, 3))[1, 1] = 5
    assert x[1] == 5
    assert not xp.isfinite(xp.linalg.inv(xp.ones((2, 2)))).any()
    assert type(xp.linalg.slogdet(xp.eye(2))) is tuple
    assert (xp.ones((2, 3, 4)).transpose(1, 0, 2) + 1).flags.c_contiguous
    assert xp.lib.stride_tricks.sliding_window_view(xp.ones((4, 5)), (2, 3), (1, 0)).shape == (
        3,
        3,
        2,
        3,
    )
    with pytest.raises(ValueError, match="does not broadcast"):
        xp.linalg.solve(xp.eye(2), xp.ones((3, 2, 1)))


def test_strides_cannot_leave_the_array():
    with pytest.raises(ValueError, match="out of the array"):
        xp.lib.stride_tricks.as_strided(xp.ones(4), (3,), (16,))


def test_it_counts_copies(simulation):
    x = xp.asarray(np.ones(10)) + xp.zeros(10)
    assert x.sum() > 0 and x.get().shape == (10,)
    assert (simulation.copies_to_device, simulation.bytes_to_device) == (1, 80)
    assert (simulation.copies_to_host, simulation.bytes_to_host) == (2, 81)
