"""Layers and losses as plain functions, with no parameters of their own."""

from minitorch.nn.functional.classification import (
    cross_entropy,
    nll_loss,
    nll_loss_with_base,
    one_hot,
)
from minitorch.nn.functional.convolution import avg_pool2d, conv2d, max_pool2d
from minitorch.nn.functional.layers import (
    dropout,
    gelu,
    leaky_relu,
    linear,
    log_softmax,
    relu,
    softmax,
)
from minitorch.nn.functional.normalization import batch_norm, layer_norm
from minitorch.nn.functional.pointwise import (
    binary_cross_entropy,
    binary_cross_entropy_with_logits,
    l1_loss,
    mse_loss,
    smooth_l1_loss,
)
from minitorch.nn.functional.resizing import interpolate
from minitorch.nn.functional.segmentation import dice_loss
from minitorch.nn.functional.sequences import embedding, scaled_dot_product_attention
from minitorch.ops import sigmoid, tanh

__all__ = [
    "avg_pool2d",
    "batch_norm",
    "binary_cross_entropy",
    "binary_cross_entropy_with_logits",
    "conv2d",
    "cross_entropy",
    "dice_loss",
    "dropout",
    "embedding",
    "gelu",
    "interpolate",
    "l1_loss",
    "layer_norm",
    "leaky_relu",
    "linear",
    "log_softmax",
    "max_pool2d",
    "mse_loss",
    "nll_loss",
    "nll_loss_with_base",
    "one_hot",
    "relu",
    "scaled_dot_product_attention",
    "sigmoid",
    "smooth_l1_loss",
    "softmax",
    "tanh",
]
