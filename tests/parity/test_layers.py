"""Each module beside PyTorch's: its results, gradients and state, in training and after it."""

import pytest
import torch as pytorch

import minitorch
from tests.engine.samples import I, S, T
from tests.parity.comparing import assert_same

MATRIX, IMAGES, CHANCES = T((2, 3)), T((2, 4, 6, 5)), T((2, 3), probability=True)
WEIGHT = T((3,), positive=True, constant=True)
CLASSIFIED = S(T((3, 3)), I([2, 0, 1]))
# By class: what it is called with, and then each way to build it.
MODULES = {
    "AvgPool2d": [S(IMAGES), S(2), S(3, 2, 1, True, False), S(2, divisor_override=3)],
    "BCELoss": [S(CHANCES, CHANCES), S(), S(WEIGHT, None, False)],
    "BCEWithLogitsLoss": [S(MATRIX, CHANCES), S(), S(WEIGHT, reduction="sum", pos_weight=WEIGHT)],
    "BatchNorm1d": [S(T((4, 3))), S(3), S(3, 0.1, None), S(3, track_running_stats=False)],
    "BatchNorm2d": [S(IMAGES), S(4), S(4, momentum=0.5, affine=False)],
    "Conv2d": [S(IMAGES), S(4, 2, 3), S(4, 6, (3, 2), (2, 1), (1, 2), (1, 2), 2, False)],
    "CrossEntropyLoss": [CLASSIFIED, S(reduction="sum"), S(WEIGHT, None, 0, label_smoothing=0.2)],
    "DiceLoss": [
        S(MATRIX, CHANCES),
        S(from_logits=True, squared=False, smooth=1, reduction="none"),
        S(from_logits=True, per_sample=False),
    ],
    "Dropout": [S(MATRIX), S(p=1)],
    "Embedding": [S(I([[0, 2], [2, 1]])), S(3, 2), S(3, 2, -1)],
    "GELU": [S(MATRIX), S(), S("tanh")],
    "LayerNorm": [S(MATRIX), S(3), S((2, 3), 0.1, bias=False), S([3], elementwise_affine=False)],
    "Flatten": [S(MATRIX), S(start_dim=0)],
    "Identity": [S(MATRIX), S()],
    "L1Loss": [S(MATRIX, MATRIX), S(), S(False)],
    "LeakyReLU": [S(MATRIX), S(negative_slope=0.3, inplace=True)],
    "Linear": [S(MATRIX), S(in_features=3, out_features=2)],
    "LogSoftmax": [S(MATRIX), S(dim=0)],
    "MSELoss": [S(MATRIX, MATRIX), S(reduction="none"), S(reduce=True)],
    "MaxPool2d": [S(IMAGES), S(2), S((3, 2), 1, 1, 2), S(2, ceil_mode=True)],
    "NLLLoss": [CLASSIFIED, S(), S(WEIGHT, ignore_index=1), S(WEIGHT, False)],
    "ReLU": [S(MATRIX), S(inplace=True)],
    "Sigmoid": [S(MATRIX), S()],
    "SmoothL1Loss": [S(MATRIX, MATRIX), S(), S(reduction="none", beta=2.5)],
    "Softmax": [S(MATRIX), S(dim=-1)],
    "Tanh": [S(MATRIX), S()],
    "Upsample": [S(IMAGES), S(scale_factor=2), S((7, 3), None, "bilinear", True)],
}


def test_every_layer_has_a_row():
    classes = {name for name in minitorch.nn.__all__ if name[0].isupper()}
    assert classes - {"Module", "ModuleList", "Parameter", "Sequential"} == MODULES.keys()


@pytest.mark.filterwarnings("ignore:size_average")
@pytest.mark.parametrize("name", MODULES)
def test_layers(name):
    def results(torch, call, construction):
        args, kwargs, _ = construction.build(torch)
        layer = getattr(torch.nn, name)(*args, **kwargs).double()
        for parameter in layer.parameters():
            parameter.data.copy_(torch.arange(parameter.numel()).double().cos().view_as(parameter))
        (x, *others), _, _ = call.build(torch)
        seen = []
        for scale, training in [(1, True), (0.5, True), (1, False)]:
            y = layer.train(training)(x * scale if x.requires_grad else x, *others)
            seen += [
                y,
                torch.autograd.grad(y.sin().sum(), [x] * x.requires_grad + [*layer.parameters()]),
            ]
        return seen, list(layer.state_dict()), dict(layer.state_dict())

    call, *constructions = MODULES[name]
    for each in constructions:
        assert_same(results(minitorch, call, each), results(pytorch, call, each))
