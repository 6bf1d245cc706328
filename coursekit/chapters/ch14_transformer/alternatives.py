"""Right answers to chapter 14 that are written differently from the reference."""

from coursekit.model import Variant

LOOK_UP = [
    Variant(
        "blends in a detached copy",
        source="""
        def look_up(weight, tokens, padding):
            is_real = (tokens != (-1 if padding is None else padding))[..., None]
            return weight[tokens] * is_real + weight.detach()[tokens] * ~is_real
        """,
    ),
]

STANDARDIZE = [
    Variant(
        "with var",
        source="""
        def standardize(x, eps):
            spread = x.var(-1, correction=0, keepdim=True) + eps
            return (x - x.mean(-1).unsqueeze(-1)) * spread**-0.5
        """,
    ),
]

ATTENTION = [
    Variant(
        "compares positions",
        imports="from minitorch import arange, where",
        source="""
        def causal_weights(query, key, scale):
            asking, answering = (arange(x.shape[-2], device=x.device) for x in (query, key))
            scores = (scale * query) @ key.transpose(-1, -2)
            return where(answering <= asking[:, None], scores, -float("inf")).log_softmax(-1).exp()
        """,
    ),
]

MULTI_HEAD = [
    Variant(
        "by chunks",
        source="""
        def multi_head(mixed, heads):
            n, length = mixed.shape[:2]
            parts = [x.reshape(n, length, heads, -1).transpose(1, 2) for x in mixed.chunk(3, -1)]
            found = scaled_dot_product_attention(*parts, is_causal=True)
            return found.permute(0, 2, 1, 3).reshape(n, length, -1)
        """,
    ),
]

GENERATE = [
    Variant(
        "recursive",
        source="""
        def generate(model, tokens, count, pick):
            if count == 0:
                return tokens
            with no_grad():
                longer = cat((tokens, pick(model(tokens)[:, -1, :])[:, None]), 1)
            return generate(model, longer, count - 1, pick)
        """,
    ),
]

CHECKPOINT = [
    Variant(
        "walks back from an inner product",
        {
            "y.backward(grad_y)": "    (y * grad_y).sum().backward()",
            "(x.requires_grad)": "(x.is_floating_point())",
        },
    ),
]
