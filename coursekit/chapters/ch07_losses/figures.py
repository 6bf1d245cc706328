"""The figures of chapter 07."""

from collections.abc import Mapping, Sequence

import numpy as np

from coursekit.plotting import BLUE, GREY, ORANGE, panels, plot_numbers, show
from minitorch import Tensor


def from_scores_to_loss(scores: Sequence[float], target: int) -> None:
    left, middle, right = panels(3, 2.9, 2.5)
    probabilities = np.exp(scores) / np.exp(scores).sum()
    colours = [ORANGE if each == target else BLUE for each in range(len(scores))]
    for axes, values, name in [(left, scores, "score"), (middle, probabilities, "probability")]:
        axes.bar_label(axes.bar(range(len(scores)), values, color=colours), fmt="%.2f")
        axes.set(xlabel="class", ylabel=name, xticks=range(len(scores)))
    p, own = np.linspace(0.02, 1, 99), probabilities[target]
    right.plot(p, -np.log(p), color=GREY)
    right.plot(own, -np.log(own), "o", color=ORANGE)
    right.annotate(f"{-np.log(own):.2f}", (own, -np.log(own)), (6, 6), textcoords="offset points")
    right.set(xlabel="probability of the target", ylabel="loss")
    show()


def tables(named: Mapping[str, Tensor], target: Tensor) -> None:
    """Matrices with a row for each sample. The target classes are framed."""
    marked = [(row, each) for row, each in enumerate(target.tolist()) if each >= 0]
    for axes, (title, values) in zip(panels(len(named), 3, 2.4), named.items(), strict=True):
        plot_numbers(axes, values.array, title, marked)
        axes.set(xlabel="class", ylabel="sample")
    show()


def confusions(guesses: Mapping[str, Tensor], truth: Tensor) -> None:
    for axes, (title, guessed) in zip(panels(2, 3.8, 3.7), guesses.items(), strict=True):
        counts = np.zeros((10, 10))
        np.add.at(counts, (truth.array, guessed.array), 1)
        plot_numbers(axes, counts, title, [(8, 8)], hide_zeros=True)
        axes.set(xlabel="guess", ylabel="true digit")
    show()
