"""The rows of the table of operations for losses, images and sequences."""

from tests.engine.samples import I, S, T, V

REDUCTIONS = ("mean", "sum", "none", "other")
MATRIX, TURNED, SINGLE = T((2, 3)), T((2, 3), transposed=True), T((2, 3), "float32")
CHANCES, WEIGHT = T((2, 3), probability=True), T((3,), positive=True, constant=True)

ERRORS = [S(x, x) for x in (T(), T((1,)), T((0, 2)), TURNED)] + [
    S(SINGLE, SINGLE, reduction="none")
]
ERRORS += [S(MATRIX, T((3,)), reduction=each) for each in REDUCTIONS]
ERRORS += [S(MATRIX, TURNED, False), S(MATRIX, TURNED, reduce=False), S(MATRIX, T((2,)))]
ERRORS += [S(V([1, 2]), V([1, 3])), S(SINGLE, T((2, 3), "int64"), reduction="sum")]

SCORES, CLASSES, MAPS = T((4, 3)), I([0, 2, 1, 2]), I([[0, 1, 2, -100], [2, 2, 0, 1]])
CLASSIFIED = [S(SCORES, CLASSES, WEIGHT, reduction=each) for each in REDUCTIONS]
CLASSIFIED += [S(T((2, 3, 4), transposed=True), MAPS, WEIGHT, reduction=r) for r in REDUCTIONS]
CLASSIFIED += [S(T((3,)), I(1), reduction=each) for each in REDUCTIONS]
CLASSIFIED += [S(T((1, 2, 2, 1, 2)), I([[[[0, 1]], [[1, 1]]]]), reduction="none")]
CLASSIFIED += [S(SCORES, CLASSES, WEIGHT, None, 2), S(SCORES, I([0, 7, 7, 1]), ignore_index=7)]
CLASSIFIED += [
    S(SCORES, CLASSES, None, False),
    S(SCORES, CLASSES, reduce=False),
    S(SINGLE, I([0, 1])),
]
CLASSIFIED += [S(SCORES, I([-100] * 4), reduction="sum"), S(T((0, 3)), I([]), reduction="sum")]
CLASSIFIED += [S(SCORES, V([0, 2, 1, 2], "uint8"))]
# Refused:
CLASSIFIED += [S(SCORES, I([0, 1, 2, each])) for each in (3, -1)]
CLASSIFIED += [S(SCORES, V([0, 1, 2, 0], each)) for each in ("float64", "int32", "bool")]
CLASSIFIED += [S(SCORES, I([0, 1])), S(SCORES, I([[0], [1], [2], [0]])), S(T((2, 3, 5)), MAPS)]
CLASSIFIED += [S(SCORES, CLASSES, T((2,), constant=True)), S(SCORES, CLASSES, T((3,)))]
CLASSIFIED += [S(SINGLE, I([0, 1]), WEIGHT)]

SOFT = [S(SCORES, I([0, -100, 1, 2]), WEIGHT, label_smoothing=0.3, reduction=r) for r in REDUCTIONS]
SOFT += [S(MATRIX, CHANCES, WEIGHT, label_smoothing=0.3, reduction=each) for each in REDUCTIONS]
SOFT += [S(T((2, 3, 4)), MAPS, label_smoothing=1.0), S(T((3,)), I(2), label_smoothing=0.1)]
SOFT += [S(T(shape), T(shape, probability=True)) for shape in [(3,), (2, 3, 2, 2)]]
SOFT += [S(MATRIX, V([[0, 1, 0], [0.5, 0.5, 0]])), S(V([[1000, 0], [0, -1000]]), I([1, 1]))]
SOFT += [S(MATRIX, CHANCES, ignore_index=1), S(MATRIX, T((2, 3), "int64"))]
SOFT += [S(SCORES, CLASSES, label_smoothing=1.5)]

ANSWERS = T((2, 3), probability=True, constant=True)
BINARY = [S(CHANCES, ANSWERS, WEIGHT, reduction=each) for each in REDUCTIONS]
BINARY += [
    S(T(probability=True), T(probability=True, constant=True)),
    S(CHANCES, ANSWERS, None, False),
]
BINARY += [
    S(CHANCES, T((3,))),
    S(CHANCES, T((2, 3), "bool")),
    S(CHANCES, ANSWERS, T((2,), constant=True)),
]

PIXELS, MASKS = T((2, 3, 2, 2), probability=True), T((2, 3, 2, 2), "bool")
LABELS = I([[[0, 1], [1, 1]], [[2, 0], [0, 1]]])
PAIRS = [(T((4,), probability=True), I([1, 0, 1, 0])), (CHANCES, ANSWERS), (CHANCES, CHANCES)]
PAIRS += [(PIXELS, MASKS), (PIXELS, LABELS), (T((2, 1, 3), probability=True), ANSWERS)]
PAIRS += [
    (T((2, 3, 2), probability=True), each) for each in (T((2, 3, 2), "bool"), I([[0, 2]] * 2))
]
OPTIONS = [{}, {"squared": False, "smooth": 1, "reduction": "none"}, {"from_logits": True}]
OPTIONS += [{"per_sample": False, "smooth": 0, "reduction": each} for each in ("none", "sum")]

LOSSES = {
    "mse_loss": ERRORS,
    "l1_loss": ERRORS,
    "smooth_l1_loss": ERRORS + [S(MATRIX, TURNED, beta=each) for each in (0, 2.5, -1)],
    "nll_loss": CLASSIFIED,
    "cross_entropy": CLASSIFIED + SOFT,
    "nll_loss_with_base": [
        S(SCORES, I([1, 3, -100, 2]), 1, WEIGHT),
        S(SCORES, I([1, 3, 0, 2]), 1, ignore_index=0, reduction="none"),
        S(SCORES, CLASSES, 1),
    ],
    "binary_cross_entropy": [*BINARY, S(MATRIX, ANSWERS), S(CHANCES, MATRIX)],
    "binary_cross_entropy_with_logits": [
        *BINARY,
        S(TURNED, CHANCES, WEIGHT, pos_weight=T((2, 1), positive=True, constant=True)),
        S(V([-1000, 0, 1000]), T(values=[1, 0.5, 1], constant=True), reduction="none"),
    ],
    "dice_loss": [S(*pair, **options) for pair in PAIRS for options in OPTIONS],
    "one_hot": [
        *(S(x, n) for x in (CLASSES, LABELS, I(1), I([])) for n in (-1, 4)),
        *(S(CLASSES, 2), S(I([-1])), S(V([1]))),
    ],
}

IMAGE, WIDE, NONE = T((1, 2, 4, 3)), T((2, 1, 3, 5), transposed=True), T((0, 2, 4, 3))
FILTERS, CHANNELS = T((3, 2, 2, 2)), T((2,), positive=True, constant=True)
POOLED = [
    S(IMAGE, 2),
    S(WIDE, (2, 3), 1),
    S(WIDE, 3, (1, 2), 1),
    S(T((2, 3, 3)), 2, padding=(0, 1)),
]
POOLED += [S(IMAGE, (4, 3)), S(WIDE, (3, 3), (1, 3)), S(NONE, 2), S(T((1, 1, 2, 2), "float32"), 2)]
POOLED += [
    S(WIDE, k, s, p, ceil_mode=True) for k, s, p in [(2, 2, 0), (2, 2, 1), (3, 3, 1), (4, 2, 0)]
]
POOLED += [S(V([[[1, 3, 3], [3, 3, 0]]]), 2, 1), S(IMAGE, 5), S(IMAGE, 2, 0), S(IMAGE, 2, 1, 2)]
MEANS = T((2,), constant=True)

IMAGES = {
    "conv2d": [
        S(IMAGE, FILTERS, T((3,))),
        S(WIDE, T((2, 1, 2, 3)), None, (2, 1), (1, 0)),
        S(WIDE, T((1, 1, 2, 2), transposed=True), stride=(1, 2), padding=1, dilation=(1, 3)),
        S(T((2, 4, 3, 2)), T((4, 2, 2, 1)), T((4,)), groups=2),
        S(IMAGE, T((2, 1, 3, 3)), padding="same", groups=2),
        S(IMAGE, T((1, 2, 2, 3)), padding="same", dilation=(3, 1)),
        S(T((2, 4, 3)), T((1, 2, 4, 3)), padding="valid"),
        S(T((1, 1, 1, 1)), T((1, 1, 1, 1))),
        S(NONE, FILTERS),
        S(T((1, 1, 2, 2), "float32"), T((1, 1, 1, 2), "float32")),
        *(S(IMAGE, T(shape)) for shape in [(3, 1, 2, 2), (3, 2, 5, 2), (3, 2, 2)]),
        *(S(IMAGE, FILTERS, **o) for o in [{"stride": 0}, {"padding": -1}, {"groups": 2}]),
        S(IMAGE, FILTERS, stride=2, padding="same"),
        S(IMAGE, FILTERS, T((2,))),
        S(T((1, 2, 4, 3), "float32"), FILTERS),
        S(MATRIX, FILTERS),
    ],
    "max_pool2d": [*POOLED, S(WIDE, 2, 1, 1, 2), S(WIDE, 2, 3, 0, (1, 2), True)],
    "avg_pool2d": [
        *POOLED,
        *(S(WIDE, 3, 2, 1, each, False) for each in (False, True)),
        *(S(WIDE, 2, ceil_mode=True, divisor_override=each) for each in (3, 0)),
    ],
    "interpolate": [
        *(S(WIDE, scale_factor=each) for each in (1, 2, (3, 1), 1.7, 0.5)),
        *(S(WIDE, each) for each in (4, (6, 10), (7, 2), 0, (1, 2, 3))),
        *(S(WIDE, size, None, "bilinear", a) for size in [(5, 7), (1, 3)] for a in (None, True)),
        *(S(IMAGE, None, factor, "bilinear", a) for factor in (2, 1.4) for a in (False, True)),
        *(S(T((1, 2, 3)), 5, mode=each) for each in ("nearest", "linear", "bilinear")),
        S(T((1, 1, 2, 2, 2)), scale_factor=1.5, mode="trilinear"),
        S(T((1, 1, 2, 2), "float32"), 3, mode="bilinear"),
        *(S(IMAGE), S(IMAGE, 2, 2), S(IMAGE, 2, align_corners=True), S(MATRIX, 2)),
    ],
    "batch_norm": [
        *(S(x, None, None, T((2,)), T((2,)), True) for x in (IMAGE, T((4, 2)), T((2, 2, 3)))),
        S(IMAGE, MEANS, CHANNELS, T((2,)), T((2,))),
        S(WIDE, None, None, training=True, eps=0.5),
        S(IMAGE, MEANS, CHANNELS, training=True),
        *(S(IMAGE, None, None), S(WIDE, MEANS, CHANNELS), S(T((1, 2)), None, None, training=True)),
    ],
}

TABLE_OF_ROWS, HEADS = T((4, 3)), T((2, 2, 3, 4))
SEEN = V([[True, False, True], [False, False, False], [True, True, False]], "bool")
SEQUENCES = {
    "embedding": [
        *(S(I([[0, 3], [3, 1]]), TABLE_OF_ROWS, padding) for padding in (None, 3, -1, 4)),
        *(S(tokens, TURNED) for tokens in (I(1), V([1], "int32"), I([2]), I([-1]), V([0]))),
    ],
    "gelu": [
        *(S(x, approximate=a) for x in (T(), T((0, 2)), TURNED, SINGLE) for a in ("none", "tanh")),
        S(V([-40, -8, -4, -1e-9, 0, 3, 6, 40])),
        *(S(T((2,), "int64")), S(MATRIX, approximate="other")),
    ],
    "layer_norm": [
        *(
            S(MATRIX, (3,)),
            S(TURNED, (2, 3), MATRIX, TURNED, 0.5),
            S(SINGLE, [3]),
            S(T((0, 2)), (2,)),
        ),
        *(S(HEADS, (4,), T((4,))), S(MATRIX, (2,)), S(MATRIX, (3,), T((2,)))),
    ],
    "scaled_dot_product_attention": [
        # Narrower values keep PyTorch from its fused kernel, which has no second derivative.
        *(S(HEADS, HEADS, T((2, 2, 3, 1)), is_causal=each) for each in (False, True)),
        *(S(T((n, 3)), TABLE_OF_ROWS, T((4, 2)), is_causal=True, scale=0.3) for n in (2, 5)),
        *(S(T((3, 2)), T((3, 2)), T((3, 1)), mask) for mask in (SEEN, T((3, 3)))),
        *(S(SINGLE, SINGLE, SINGLE, is_causal=True), S(MATRIX, T((2, 4)), MATRIX)),
    ],
}
